//! Which markers of a large set can be seen from straight above. Pure.
//!
//! In a crowd, later markers wholly cover most of the others. So the map is cut into squares, and in each the markers are
//! laid on a bitmap from the topmost down: one that touches no open texel is left out, and once none is open so are all
//! the rest. Squares are anchored to the world, so a pan sifts only those that come into view.
//!
//! A result also holds while the markers grow against the map. If later discs cover a disc, they still do when all
//! centres move closer, unless they are smaller than it; a margin on the larger markers allows for that.

use std::collections::HashMap;

use glam::{DVec2, I64Vec2, IVec2};

use super::{
    Look, MarkerSet,
    order::Order,
    search::ground_under,
    set::UNITS,
    stamp::{CORNER, Cover, PHASES, SIDE, Stamp, WAIST},
};
use crate::render::Camera;

/// Markers are sifted anew so many times while their size against the map doubles.
const LEVELS: f64 = 4.0;

/// The most texels in the largest marker's radius. With its corners and its margin it still fits a stamp.
const MAX_RADIUS: f64 = 14.0;

/// A smaller marker, in CSS pixels of radius, is nearly all soft edge, and is taken to cover nothing.
const LEAST_COVERING: f64 = 2.0;

/// Sifting more than this many would take longer than to draw them.
pub const MAX_KEPT: usize = 500_000;

/// It is quicker to try fewer markers than the box around them.
const WORTH_A_BOX: usize = 8;

/// A square's column and row.
pub type Region = (i32, i32);

/// How large markers are against the map, in steps. While it stays the same, so does what they cover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gauge {
    /// Positions' units in a texel, which is a CSS pixel or a little less unless markers are very large.
    texel: f64,
    /// The least and the greatest radius in texels.
    radii: [f64; 2],
    /// Whether markers of an opaque colour hide those under them, and whether all colours are opaque.
    solid: bool,
    high_contrast: bool,
}

impl Gauge {
    /// There is none unless the whole view has one scale.
    pub fn new(camera: &Camera, set: &MarkerSet, look: &Look, solid: bool) -> Option<Self> {
        let caster = camera.caster();
        let corners = [DVec2::NEG_ONE, DVec2::ONE].map(|clip| caster.pixel_size(caster.hit(caster.ray(clip), 0.0)));
        let level =
            camera.globe.is_none() && camera.exaggeration == 0.0 && (corners[0] / corners[1] - 1.0).abs() < 0.01;
        let [least, greatest] = set.sizes().map(|size| look.radius(size));
        let radius = greatest.ceil().min(MAX_RADIUS);
        let on_map = (((greatest * corners[0] * UNITS).log2() * LEVELS).floor() / LEVELS).exp2();
        level.then_some(Self {
            texel: on_map / radius,
            radii: [(2.0 * radius * least / greatest).floor() / 2.0, radius],
            solid: solid && greatest >= LEAST_COVERING,
            high_contrast: look.high_contrast,
        })
    }

    /// The squares on which a marker in view may stand, in any copy of the world.
    pub fn regions(&self, camera: &Camera) -> Vec<Region> {
        let (min, max) = ground_under(camera, DVec2::ZERO, camera.size);
        let (side, margin) = (self.texel * f64::from(SIDE) / UNITS, self.texel * 2.0 * self.radii[1] / UNITS);
        let (min, max) = (min - margin, max + margin);
        let mut regions = Vec::new();
        for world in min.x.floor() as i32..=max.x.floor() as i32 {
            let within = |corner: DVec2| {
                (corner - DVec2::X * f64::from(world)).clamp(-DVec2::splat(margin), DVec2::splat(1.0 + margin))
            };
            let [from, to] = [min, max].map(|corner| (within(corner) / side).floor().as_ivec2());
            regions.extend((from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| (x, y))));
        }
        regions.sort_unstable();
        regions.dedup();
        regions
    }

    /// How far a marker of some radius shows, in texels. Its outline is one pixel soft, of which a quarter is too faint to miss.
    fn outer(&self, radius: f64, shaped: bool) -> f64 {
        let margin = ((1.0 / LEVELS).exp2() - 1.0) * (radius - self.radii[0]);
        radius * if shaped { CORNER } else { 1.0 } + 0.25 + margin
    }

    /// `share` is a marker's radius over the largest one's.
    fn stamp(&self, share: f64, shaped: bool, opaque: bool) -> Stamp {
        let (radius, covers) = (share * self.radii[1], self.solid && (opaque || self.high_contrast));
        let inner = radius * if shaped { WAIST } else { 1.0 } - 0.5;
        Stamp::new(self.outer(radius, shaped), if covers { inner } else { 0.0 })
    }
}

/// What has been sifted of one set with one style.
#[derive(Default)]
pub struct Sieve {
    /// For each colour of the palette.
    opaque: Vec<bool>,
    gauge: Option<Gauge>,
    /// By size, whether it is more than a circle, and whether it is opaque.
    stamps: Vec<Option<Stamp>>,
    /// The ranks of the markers that show in each square.
    sifted: HashMap<Region, Vec<u32>>,
}

impl Sieve {
    pub fn new(colours: &[[u8; 4]]) -> Self {
        Self { opaque: colours.iter().map(|&[.., alpha]| alpha == u8::MAX).collect(), ..Self::default() }
    }

    /// The markers that show in some squares, in the order to draw them. There are none if they are too many to matter.
    pub fn sift(
        &mut self,
        set: &MarkerSet,
        order: &Order,
        look: &Look,
        gauge: Gauge,
        regions: &[Region],
    ) -> Option<Vec<u32>> {
        if self.sifted.len() > 4 * regions.len() {
            self.sifted.retain(|region, _| regions.contains(region));
        }
        // A bit for each rank puts the squares' markers in order, and names each once.
        let (mut kept, mut count) = (vec![0u64; set.records().len().div_ceil(64)], 0);
        for &region in regions {
            let ranks = self.ranks(set, order, look, gauge, region);
            ranks.iter().for_each(|&rank| kept[rank as usize / 64] |= 1 << (rank % 64));
            count += ranks.len();
            if count > MAX_KEPT {
                return None;
            }
        }
        let mut markers = Vec::with_capacity(count + 1);
        for (first, mut bits) in (0..).step_by(64).zip(kept) {
            while bits != 0 {
                markers.push(order.marker(first + bits.trailing_zeros()));
                bits &= bits - 1;
            }
        }
        Some(markers)
    }

    /// Those of the markers that show in one square, which is sifted only once.
    pub fn ranks(&mut self, set: &MarkerSet, order: &Order, look: &Look, gauge: Gauge, region: Region) -> &[u32] {
        if self.gauge.replace(gauge) != Some(gauge) {
            self.sifted.clear();
            self.stamps = std::iter::repeat_with(|| None).take(4 << u8::BITS).collect();
        }
        if !self.sifted.contains_key(&region) {
            let ranks = self.sift_region(set, order, look, gauge, region);
            self.sifted.insert(region, ranks);
        }
        &self.sifted[&region]
    }

    fn sift_region(&mut self, set: &MarkerSet, order: &Order, look: &Look, gauge: Gauge, region: Region) -> Vec<u32> {
        let origin = IVec2::from(region).as_dvec2() * f64::from(SIDE) * gauge.texel;
        let reach = gauge.outer(gauge.radii[1], set.is_shaped()).ceil() as i32;
        let [min, max] =
            [-reach, SIDE + reach + 1].map(|texels| (origin + f64::from(texels) * gauge.texel).as_i64vec2());
        let per_unit = f64::from(PHASES) / gauge.texel;
        let parts = |at: I64Vec2| {
            ((at.as_dvec2() - origin) * per_unit).floor().clamp(DVec2::splat(-1e6), DVec2::splat(1e6)).as_ivec2()
        };
        let (mut cover, mut ranks, largest) = (Cover::new(), Vec::new(), look.radius(set.sizes()[1]));
        for bin in order.bins_from_top(min, max) {
            if cover.open == 0 || ranks.len() > MAX_KEPT {
                break;
            }
            let corners = || (parts(bin.min) / PHASES - reach - 1, parts(bin.max) / PHASES + reach + 1);
            if bin.ranks.len() >= WORTH_A_BOX && cover.is_covered(corners().0, corners().1) {
                continue;
            }
            for rank in bin.ranks.clone().rev() {
                let [x, y, _, symbol] = set.records()[order.marker(rank) as usize];
                let at = I64Vec2::new(x.into(), y.into());
                if symbol == 0 || at.cmplt(min).any() || at.cmpgt(max).any() {
                    continue;
                }
                let [colour, size, shape, _] = symbol.to_le_bytes();
                let opaque = self.opaque.get(usize::from(colour)) == Some(&true);
                let stamp = self.stamps[4 * usize::from(size) + 2 * usize::from(shape > 0) + usize::from(opaque)]
                    .get_or_insert_with(|| gauge.stamp(look.radius(size) / largest, shape > 0, opaque));
                if cover.slip_under(stamp, parts(at)) {
                    ranks.push(rank);
                }
            }
        }
        ranks
    }
}
