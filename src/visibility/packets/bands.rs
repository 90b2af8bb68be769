//! The altitudes that crowns and overhangs cover along each ray. The result does not depend on the order of meeting.

use fearless_simd::mask32x16;

use crate::visibility::lanes::*;

/// The slope of the zenith. A band that a ray does not have begins and ends there.
pub const ZENITH: f32 = 1e5;

pub trait Bands<S: Simd> {
    /// Covers the slopes from `low` to `high` for some rays.
    fn add(&mut self, rays: mask32x16<S>, low: Vector<S>, high: Vector<S>);

    /// Adds the lower and the upper edge of each band above a skyline to `edges`. Slopes below `least` do not matter.
    fn edges(&mut self, skyline: Vector<S>, least: f32, edges: &mut Vec<Lanes>);
}

/// For one sun: a single band around all that reaches into the slopes at which it may stand.
pub struct AroundSun<S: Simd> {
    low: Vector<S>,
    high: Vector<S>,
    highest_sun: f32,
}

impl<S: Simd> AroundSun<S> {
    #[inline(always)]
    pub fn new(simd: S, highest_sun: f32) -> Self {
        Self { low: Vector::splat(simd, ZENITH), high: Vector::splat(simd, -ZENITH), highest_sun }
    }
}

impl<S: Simd> Bands<S> for AroundSun<S> {
    #[inline(always)]
    fn add(&mut self, rays: mask32x16<S>, low: Vector<S>, high: Vector<S>) {
        let rays = rays & low.simd_lt(self.highest_sun);
        self.low = rays.select(low.at_most(self.low), self.low);
        self.high = rays.select(high.at_least(self.high), self.high);
    }

    #[inline(always)]
    fn edges(&mut self, skyline: Vector<S>, _: f32, edges: &mut Vec<Lanes>) {
        let shows = self.high.simd_gt(skyline);
        if shows.any_true() {
            let none = Vector::splat(skyline.simd, ZENITH);
            edges.push(Lanes(*shows.select(self.low.at_least(skyline), none)));
            edges.push(Lanes(*shows.select(self.high.at_most(ZENITH), none)));
        }
    }
}

/// For a sector: a bit for each of 128 steps from the horizontal to the zenith, which are 0.4° to 0.9° high. Edges are
/// rounded to the nearest step, so their errors cancel from sector to sector. The topmost is exact.
pub struct AllAltitudes<S: Simd> {
    bits: [u128; LANES],
    /// The latest band, which is not among the bits yet. Whatever touches it only makes it taller.
    low: Vector<S>,
    high: Vector<S>,
    top: Vector<S>,
}

const STEPS: f32 = u128::BITS as f32;

/// The number of the step that begins nearest to each slope.
#[inline(always)]
fn steps<S: Simd>(slopes: Vector<S>) -> [i32; LANES] {
    let slopes = slopes.at_least(0.0).at_most(ZENITH);
    *(slopes * STEPS / (slopes + 1.0) + 0.5).whole_and_fraction(STEPS).0
}

/// The bits of the steps from one on.
#[inline(always)]
fn from(step: i32) -> u128 {
    u128::MAX.unbounded_shl(step as u32)
}

impl<S: Simd> AllAltitudes<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let none = Vector::splat(simd, -ZENITH);
        Self { bits: [0; LANES], low: none, high: none, top: none }
    }

    /// Puts the latest band of some rays among their bits.
    #[inline(always)]
    fn settle(&mut self, rays: mask32x16<S>) {
        let mut lanes = (rays & self.high.simd_gt(0.0)).to_bitmask();
        if lanes != 0 {
            let (low, high) = (steps(self.low), steps(self.high));
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                self.bits[lane] |= from(low[lane]) & !from(high[lane]);
                lanes &= lanes - 1;
            }
        }
    }
}

impl<S: Simd> Bands<S> for AllAltitudes<S> {
    #[inline(always)]
    fn add(&mut self, rays: mask32x16<S>, low: Vector<S>, high: Vector<S>) {
        let touches = low.simd_le(self.high) & high.simd_ge(self.low);
        self.settle(rays & !touches);
        self.low = rays.select(touches.select(low.at_most(self.low), low), self.low);
        self.high = rays.select(touches.select(high.at_least(self.high), high), self.high);
        self.top = rays.select(high.at_least(self.top), self.top);
    }

    #[inline(always)]
    fn edges(&mut self, skyline: Vector<S>, least: f32, edges: &mut Vec<Lanes>) {
        let shows = self.top.simd_gt(skyline);
        if shows.all_false() {
            return;
        }
        self.settle(shows);
        let (first, lowest, highest) = (edges.len(), steps(skyline.at_least(least)), steps(self.top));
        let (skyline, top) = (*skyline, *self.top.at_most(ZENITH));
        for lane in (0..LANES).filter(|&lane| top[lane] > skyline[lane]) {
            let mut edge = first;
            let mut add = |slope: f32| {
                edges.resize(edges.len().max(edge + 1), Lanes([ZENITH; LANES]));
                edges[edge].0[lane] = slope;
                edge += 1;
            };
            let mut bits = self.bits[lane] & from(lowest[lane]);
            if lowest[lane] >= highest[lane] {
                [skyline[lane], top[lane]].into_iter().for_each(&mut add);
            }
            while bits != 0 {
                let start = bits.trailing_zeros() as i32;
                let end = start + (bits >> start).trailing_ones() as i32;
                let slope = |step: i32| step as f32 / (STEPS - step as f32);
                add(if start == lowest[lane] { skyline[lane] } else { slope(start) });
                add(if end == highest[lane] { top[lane] } else { slope(end) });
                bits &= from(end);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn degrees<S: Simd>(simd: S, skyline: f32, bands: &[[f32; 2]]) -> Vec<f32> {
        let slope = |degrees: f32| Vector::splat(simd, degrees.to_radians().tan());
        let (mut all, mut edges) = (AllAltitudes::new(simd), Vec::new());
        bands.iter().for_each(|&[low, high]| all.add(mask32x16::splat(simd, true), slope(low), slope(high)));
        all.edges(slope(skyline), 0.0, &mut edges);
        edges.iter().map(|edge| edge.0[3].atan().to_degrees()).collect()
    }

    #[test]
    fn bands_join_where_they_meet_in_any_order_and_end_at_the_skyline() {
        let mut bands = [[50.0, 70.3], [2.0, 20.0], [35.0, 52.0], [15.0, 25.0], [-3.0, 4.0]];
        let found = dispatch!(Level::new(), simd => degrees(simd, 10.1, &bands));
        let errors: Vec<_> =
            found.iter().zip([10.1, 25.0, 35.0, 70.3]).map(|(ours, true_edge)| (ours - true_edge).abs()).collect();
        assert!(found.len() == 4 && errors[0].max(errors[3]) < 1e-4 && errors[1].max(errors[2]) < 0.45, "{found:?}");
        bands.reverse();
        assert_eq!(dispatch!(Level::new(), simd => degrees(simd, 10.1, &bands)), found);
    }
}
