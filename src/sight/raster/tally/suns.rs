//! Sun by sun: each has its own sweep, and either clears a point's skyline or does not.

use std::f32::consts::PI;

use super::{
    Adder, Batch, BlockSky, BlockSun, Counter, Counting, Direction, Ground, Kernel, Layer, Lookup, Measure, Tally,
};
use crate::{geo::Degrees, sun::DISC_RADIUS, visibility::lanes::*};

pub struct Suns {
    seen: Vec<BlockSun>,
    directions: Vec<Direction>,
    /// For each sun, as [`doubtful`] gives it.
    doubtful: Vec<[f32; 2]>,
    sum: Kernel,
}

/// The range of slopes in which a skyline needs the exact test against a sun: its middle, and the square of half its width.
pub(super) fn doubtful(block_sky: &BlockSky, seen: &BlockSun) -> [f32; 2] {
    let (least, most) = (block_sky.least_slope(seen.sun.altitude), block_sky.hiding_slope(seen.sun.altitude));
    // A low sun may be behind the sea's horizon, which is no part of a skyline.
    [(least + most) / 2.0, if least > 0.0 { ((most - least) / 2.0).powi(2) } else { f64::INFINITY }]
        .map(|value| value as f32)
}

impl Suns {
    /// A soft edge on open ground takes two sweeps, unless there `are_walls`, whose own shadows are sharp.
    pub(super) fn new(block_sky: &BlockSky, seen: Vec<BlockSun>, measure: &Measure, are_walls: bool) -> Self {
        // The occluders for the disc's lower edge are those that hide a part of it. Those for its upper edge hide all.
        let (sum, edges): (_, &[f64]) = match measure {
            Measure::Shade { soft: true, .. } => (Kernel::Disc, if are_walls { &[-1.0] } else { &[-1.0, 1.0] }),
            Measure::Light(_) => (Kernel::FirstAndLast, &[0.0]),
            _ => (Kernel::Seconds, &[0.0]),
        };
        let is_alone = matches!(measure, Measure::Shade { .. });
        let toward = |seen: BlockSun| {
            edges.iter().map(move |edge| (seen, block_sky.toward(seen.sun, Degrees(edge * DISC_RADIUS.0), is_alone)))
        };
        let (seen, directions): (Vec<_>, _) = seen.into_iter().flat_map(toward).unzip();
        Self { doubtful: seen.iter().map(|seen| doubtful(block_sky, seen)).collect(), directions, seen, sum }
    }
}

impl Counter for Suns {
    fn directions(&self) -> &[Direction] {
        &self.directions
    }

    fn empty(&self) -> &[f32] {
        if self.sum == Kernel::FirstAndLast { &[f32::MAX, f32::MIN] } else { &[0.0] }
    }

    fn adder(&self, _: &[usize], _: &[Layer]) -> Adder<'_> {
        Box::new(move |batch, sums| dispatch!(Level::new(), simd => add(simd, self, batch, sums)))
    }

    fn merge(&self, sums: &mut [f32], others: &[f32]) {
        for (index, (sum, &other)) in sums.iter_mut().zip(others).enumerate() {
            *sum = match self.sum {
                Kernel::FirstAndLast if index % 2 == 0 => sum.min(other),
                Kernel::FirstAndLast | Kernel::Disc => sum.max(other),
                _ => *sum + other,
            };
        }
    }
}

impl Tally for Suns {
    fn kernel(&self) -> (Kernel, Lookup) {
        (self.sum, Lookup::default())
    }

    fn counting(&self, direction: usize, _: &[Layer]) -> (Counting, Vec<Vec<f32>>) {
        let BlockSun { sample, sun, taken } = self.seen[direction];
        let clock = [-30.0, 30.0].map(|minutes| (sample.clock + sample.hours * minutes) as f32);
        let (altitude, seconds) = (sun.altitude.0 as f32, (sample.hours * 3600.0) as f32);
        (Counting { weights: taken, tables: [0; 4], altitude, seconds, clock }, Vec::new())
    }

    fn finish(&self, _: &Ground, _: usize, sums: &[f32], bands: &mut [f32]) {
        match self.sum {
            Kernel::Seconds => bands[0] = sums[0] / 3600.0,
            Kernel::Disc => bands[0] = if self.seen.is_empty() { 0.0 } else { 1.0 - sums[0] },
            Kernel::FirstAndLast if sums[0] <= sums[1] => bands[..2].copy_from_slice(sums),
            _ => {}
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, suns: &Suns, batch: &Batch<'_>, sums: &mut [f32]) {
    let zero = Vector::splat(simd, 0.0);
    for (group, sums) in sums.chunks_exact_mut(LANES * suns.empty().len()).enumerate() {
        let local_sky = batch.ground.block_sky.local_sky(simd, batch.axis, &batch.groups[group]);
        let mut sum = zero;
        let (mut earliest, mut latest) = (Vector::splat(simd, f32::MAX), Vector::splat(simd, f32::MIN));
        let mut lit = zero;
        for (index, skyline) in batch.skylines.iter().enumerate() {
            let BlockSun { sample, sun, taken } = &suns.seen[skyline.direction];
            let weight = taken[skyline.layer as usize] * skyline.sign;
            let slopes = skyline.slopes[group].load(simd);
            let [middle, reach] = suns.doubtful[skyline.direction];
            let above = slopes - middle;
            if reach.is_finite() && (above * above).simd_lt(reach).all_false() {
                lit += above.above(0.0, 0.0, weight);
            } else {
                let clearance = sun.altitude.0 as f32 - local_sky.threshold(slopes, skyline.heading);
                lit += match suns.sum {
                    Kernel::Disc => Lanes(clearance.to_array().map(disc_share)).load(simd) * weight,
                    _ => clearance.above(0.0, weight, 0.0),
                };
            }
            // The edges of a sun's bands follow its skyline, and all of them count before its light is added.
            if batch.skylines.get(index + 1).is_some_and(|next| next.layer != Layer::Ground) {
                continue;
            }
            let lit = std::mem::replace(&mut lit, zero).at_least(0.0).at_most(1.0);
            match suns.sum {
                Kernel::Seconds => sum += lit * (sample.hours * 3600.0) as f32,
                Kernel::Disc => sum = sum.at_least(1.0 - lit),
                _ => {
                    let half_step = sample.hours * 30.0;
                    earliest = earliest.at_most(lit.above(0.5, (sample.clock - half_step) as f32, f32::MAX));
                    latest = latest.at_least(lit.above(0.5, (sample.clock + half_step) as f32, f32::MIN));
                }
            }
        }
        if suns.sum == Kernel::FirstAndLast {
            // Each point's first and last light lie side by side.
            let (low, high) = sums.split_at_mut(LANES);
            let (first, last) = Vector::from_slice(simd, low).deinterleave(Vector::from_slice(simd, high));
            let both = first.at_most(earliest).interleave(last.at_least(latest));
            both.0.store_slice(low);
            both.1.store_slice(high);
        } else if suns.sum == Kernel::Disc {
            sum.at_least(Vector::from_slice(simd, sums)).store_slice(sums);
        } else {
            (Vector::from_slice(simd, sums) + sum).store_slice(sums);
        }
    }
}

/// The share of the sun's disc that shows when its centre clears a straight skyline by so many degrees.
fn disc_share(clearance: f32) -> f32 {
    match clearance / DISC_RADIUS.0 as f32 {
        ..=-1.0 => 0.0,
        1.0.. => 1.0,
        x => 0.5 + (x * (1.0 - x * x).sqrt() + x.asin()) / PI,
    }
}
