//! The squares of the world in which a view's markers are sifted, and how finely. Pure.
//!
//! If later discs cover a disc, they still do when all centres move closer. So a square is sifted with markers a little
//! smaller than they are against the map. A tilted view also squeezes the ground one way. Where a unit of ground becomes
//! between `least` and `most` pixels, discs of `least / most²` units for each pixel of radius are small enough.

use std::ops::Range;

use glam::{DVec2, DVec4, I64Vec2, IVec2, Vec4Swizzles};

use super::{set::UNITS, stamp::SIDE};
use crate::{geo::Mercator, render::Camera};

/// Markers are sifted anew so many times while their size against the map doubles.
const LEVELS: u8 = 4;

/// Squares reach beyond the view by this share of its longer side, and so serve until it has moved that far.
const LEEWAY: f64 = 0.04;

/// Near the horizon squares become countless, and hide next to nothing.
const MAX_SQUARES: usize = 1024;

/// Here a texel is as fine as a marker's position, and a finer one would tell nothing more.
const MAX_ZOOM: u8 = 24;

/// A tile of the world, with a bitmap over it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    /// Its texels halve with every [`LEVELS`] of these.
    level: u8,
    /// By so many levels at most, the markers on the screen are larger than those that are sifted.
    pub slack: u8,
    tile: IVec2,
}

/// The factor that so many levels make.
pub fn growth(levels: f64) -> f64 {
    (levels / f64::from(LEVELS)).exp2()
}

/// The levels that make up a factor. Rounding must not tip a whole number of them over from frame to frame.
fn levels_in(factor: f64) -> u8 {
    (f64::from(LEVELS) * factor.log2() - 0.05).ceil() as u8
}

impl Square {
    fn zoom(self) -> u8 {
        self.level.div_ceil(LEVELS)
    }

    /// Texels along each side.
    pub fn side(self) -> u32 {
        (f64::from(SIDE) / growth((LEVELS * self.zoom() - self.level).into())).ceil() as u32
    }

    /// Positions' units in a texel.
    pub fn texel(self) -> f64 {
        UNITS / f64::from(1 << self.zoom()) / f64::from(self.side())
    }

    /// In positions' units.
    pub fn corner(self) -> DVec2 {
        self.tile.as_dvec2() * UNITS / f64::from(1 << self.zoom())
    }
}

/// A flat map's view of a set of markers.
pub struct View<'a> {
    pub camera: &'a Camera,
    /// The copies of the world that are drawn, from the one around the camera.
    pub copies: Range<i32>,
    /// The least and the greatest position of any marker.
    pub bounds: [I64Vec2; 2],
    /// How many CSS pixels a marker reaches from its centre.
    pub reach: f64,
    /// The CSS pixels of a marker's radius that one texel stands for.
    pub texel: f64,
    /// Whether all markers have one size and one shape, and so need no slack.
    pub alike: bool,
    /// Whether each square is to be sifted at its finest level. It then keeps more markers, and serves a whole zoom.
    pub zooming: bool,
}

impl View<'_> {
    /// The squares on which a marker in view may stand. There are none if they are too many or too fine.
    pub fn squares(&self) -> Option<Vec<Square>> {
        let ends = [f64::from(self.copies.start) - 0.5, f64::from(self.copies.end) - 0.5];
        let [west, east] = ends.map(|end| (self.camera.origin.0.x + end).floor() as i32);
        let mut squares = Vec::new();
        // Markers poke over the edges of their world, into the eight tiles around it.
        for (world, index) in (west..=east).flat_map(|world| (0..9).map(move |index| (world, index))) {
            self.divide(world, 0, IVec2::new(index % 3, index / 3) - 1, &mut squares)?;
        }
        Some(squares)
    }

    /// Adds a tile if its bitmap is fine enough, or else its quarters.
    fn divide(&self, world: i32, zoom: u8, tile: IVec2, squares: &mut Vec<Square>) -> Option<()> {
        const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
        let size = 1.0 / f64::from(1 << zoom);
        // No stamp reaches a quarter of a tile.
        let [min, max] = [-0.25, 1.25].map(|end| ((tile.as_dvec2() + end) * size * UNITS).as_i64vec2());
        let is_empty = min.cmpgt(self.bounds[1]).any() || max.cmplt(self.bounds[0]).any();
        let ground = |corner: IVec2| (tile + corner).as_dvec2() * size + DVec2::X * f64::from(world);
        let clips = CORNERS.map(|corner| self.camera.matrix * ground(corner).extend(0.0).extend(1.0));
        if is_empty || self.is_outside(clips) {
            return Some(());
        } else if squares.len() == MAX_SQUARES || zoom > MAX_ZOOM {
            return None;
        }

        let (mut finest, mut coarsest) = (f64::INFINITY, 0.0f64);
        for [least, most] in clips.map(|clip| self.scales(clip)) {
            (finest, coarsest) = (finest.min(least / (most * most)), coarsest.max(1.0 / least));
        }
        let is_ahead = clips.iter().all(|clip| clip.w > 0.0);
        let level = if is_ahead { levels_in(1.0 / (f64::from(SIDE) * self.texel * finest)) } else { u8::MAX };
        if level > LEVELS * zoom {
            return CORNERS
                .into_iter()
                .try_for_each(|quarter| self.divide(world, zoom + 1, 2 * tile + quarter, squares));
        }
        let level = level.max((LEVELS * zoom).saturating_sub(if self.zooming { 0 } else { LEVELS - 1 }));
        let slack = levels_in(coarsest * self.texel * f64::from(SIDE) * growth(level.into())).max(1);
        squares.push(Square { level, slack: if self.alike { 0 } else { slack }, tile });
        Some(())
    }

    /// Whether the corners all lie beyond one edge of the view and its leeway.
    fn is_outside(&self, clips: [DVec4; 4]) -> bool {
        let edge = 1.0 + 2.0 * (LEEWAY * self.camera.size.max_element() + 2.0 * self.reach) / self.camera.size;
        [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y]
            .into_iter()
            .any(|outward| clips.iter().all(|clip| (clip.xy() / edge).dot(outward) > clip.w))
    }

    /// The least and the most CSS pixels that a Mercator unit makes at a point: the projection's singular values.
    fn scales(&self, clip: DVec4) -> [f64; 2] {
        let Camera { matrix, size, .. } = self.camera;
        let slope = |axis: DVec4| (axis.xy() - clip.xy() / clip.w * axis.w) / clip.w * size / 2.0;
        let [x, y] = [matrix.x_axis, matrix.y_axis].map(slope);
        let [turned, mirrored] = [x + y.perp(), x - y.perp()].map(|sum| sum.length() / 2.0);
        [(turned - mirrored).abs(), turned + mirrored]
    }
}

/// Whether the ground in the corners of one view is still within the [`LEEWAY`] of them in another.
pub fn is_near(before: &Camera, now: &Camera) -> bool {
    let (caster, [was, is]) = (before.caster(), [before, now].map(Camera::projector));
    [DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0), DVec2::ONE].into_iter().all(|corner| {
        let ray = caster.ray(corner);
        let ground = Mercator(before.origin.0 + caster.ground(ray, caster.hit(ray, 0.0)));
        was(ground, 0.0)
            .zip(is(ground, 0.0))
            .is_some_and(|(was, is)| was.distance(is) < LEEWAY * before.size.max_element())
    })
}

/// Whether the middle of one view has another scale than that of the other.
pub fn is_zooming(before: &Camera, now: &Camera) -> bool {
    let scale = |camera: &Camera| {
        let caster = camera.caster();
        caster.pixel_size(caster.hit(caster.ray(DVec2::ZERO), 0.0))
    };
    (scale(before) / scale(now) - 1.0).abs() > 1e-4
}
