//! Buildings and trees on a map: met exactly, by a **packet** of sixteen parallel rays from neighbouring points.
//!
//! Sweeps find the ground's skyline. A packet begins with that, and then meets, nearest first:
//!
//! | What | Through | In |
//! |---|---|---|
//! | Walls, roofs, raised parts and crowns, with their own shapes | Bounding volume hierarchies (BVHs) | [`parts`], [`beam`] |
//! | The crowns of a raster | A march over its texels | [`woods`] |
//!
//! What stands on the ground raises the skyline. What has sky beneath it covers **bands** of altitude above that:
//! see [`bands`]. Positions are in metres east and south of the block's centre, and heights in metres above the sea.

mod bands;
mod beam;
mod footing;
mod load;
mod parts;
mod woods;

use glam::{DVec2, Vec2};

pub use self::{bands::ZENITH, footing::Footing, parts::Bvhs, woods::Woods};
use self::{
    bands::{AllAltitudes, AroundSun, Bands},
    beam::Beam,
};
use super::{
    lanes::*,
    sweeps::{Aim, Direction},
};
use crate::geo::Mercator;

/// The numbers that the GPU's rays share with these, as WGSL writes them.
pub fn shared_constants() -> [(&'static str, String); 7] {
    [
        ("ZENITH", format!("{ZENITH:?}")),
        ("NEAREST", format!("{:?}", beam::NEAREST)),
        ("GROUNDED", format!("{:?}", parts::GROUNDED)),
        ("WALL", format!("{}u", parts::Part::WALL)),
        ("ROUND", format!("{}u", parts::Part::ROUND)),
        ("DEEPEST", parts::DEEPEST.to_string()),
        ("SQUARE", format!("{}u", woods::SQUARE)),
    ]
}

/// How much light something stops. Each kind stops all that the later ones do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// The ground, and whatever reaches down to it.
    Ground,
    /// Balconies, bridges and other solids with sky beneath them.
    Solids,
    Evergreens,
    Crowns,
}

/// The metres in which a block's buildings and trees are placed.
#[derive(Clone, Copy)]
pub struct Frame {
    pub centre: Mercator,
    /// In a Mercator unit, eastward and southward.
    pub metres: DVec2,
}

impl Frame {
    pub fn around(centre: Mercator) -> Self {
        Self { centre, metres: centre.to_lon_lat().metres_per_unit() }
    }

    /// The metres east and south to the nearest copy of a Mercator position.
    #[inline]
    pub fn offset(&self, position: DVec2) -> Vec2 {
        let step = position - self.centre.0;
        (step.with_x(step.x - step.x.round()) * self.metres).as_vec2()
    }
}

/// Sixteen eyes.
#[derive(Clone, Copy, Default)]
pub struct Packet {
    pub east: Lanes,
    pub south: Lanes,
    pub eye: Lanes,
}

/// The buildings and trees that can shade some points.
pub struct Obstacles {
    pub bvhs: Bvhs,
    pub woods: Option<Woods>,
    /// [`Layer::Ground`], and then each layer whose bands are needed.
    pub layers: Vec<Layer>,
}

/// What a packet sees toward one azimuth.
#[derive(Default)]
pub struct Seen {
    /// The skyline. Then, for each layer, the lower and the upper edge of each band that it or an earlier layer covers.
    pub slopes: Vec<Lanes>,
    pub layers: Vec<Layer>,
}

impl Obstacles {
    /// Adds to what is `seen` all that a packet meets toward a direction, above the `skyline` of the ground.
    #[inline(always)]
    pub fn look<S: Simd>(&self, simd: S, packet: &Packet, heading: Heading, skyline: &Lanes, seen: &mut Seen) {
        let skyline = skyline.load(simd);
        match heading.direction.aim {
            Aim::Sun { hiding, .. } => {
                let bands = AroundSun::new(simd, hiding as f32);
                self.trace(Beam::new(packet, heading, skyline, hiding as f32, bands), seen)
            }
            Aim::Sector(_) => self.trace(Beam::new(packet, heading, skyline, ZENITH, AllAltitudes::new(simd)), seen),
        }
    }

    #[inline(always)]
    fn trace<S: Simd, B: Bands<S>>(&self, mut beam: Beam<S, B>, seen: &mut Seen) {
        let mut trees = self.bvhs.trees.iter().peekable();
        for &layer in &self.layers {
            while let Some(tree) = trees.next_if(|tree| tree.layer == layer) {
                beam.meet(&self.bvhs, tree);
            }
            match (layer, &self.woods) {
                (Layer::Evergreens, Some(woods)) if woods.has_evergreens => woods.march(&mut beam, true),
                (Layer::Crowns, Some(woods)) => woods.march(&mut beam, false),
                _ => {}
            }
            if layer == Layer::Ground {
                seen.slopes.push(Lanes(*beam.skyline));
            } else {
                beam.bands.edges(beam.skyline, beam.least, &mut seen.slopes);
            }
            seen.layers.resize(seen.slopes.len(), layer);
        }
    }
}

/// A direction, with its unit vector east and south.
#[derive(Clone, Copy)]
pub struct Heading {
    direction: Direction,
    toward: Vec2,
}

impl From<Direction> for Heading {
    fn from(direction: Direction) -> Self {
        let (east, north) = direction.azimuth.radians().sin_cos();
        Self { direction, toward: Vec2::new(east as f32, -north as f32) }
    }
}
