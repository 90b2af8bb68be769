//! Sun by sun, for probes: the time in the sun, and the first and the last of it.

use glam::Vec3;

use super::{
    Adder, Batch, BlockSky, BlockSun, Counter, Direction, Layer, SunSample, planes::own_skyline, suns::doubtful,
};
use crate::{geo::Degrees, terrain::Foliage, visibility::lanes::*};

/// A point's sums: its hours of sun, and the hours from the period's start to its first and to its last sun.
pub const SUMS: [f32; 3] = [0.0, f32::MAX, f32::MIN];

pub struct Moments {
    seen: Vec<BlockSun>,
    directions: Vec<Direction>,
    doubtful: Vec<[f32; 2]>,
    /// In Unix milliseconds.
    start: f64,
    /// That of each point, or none if no point lies on a face.
    normals: Vec<Vec3>,
}

impl Moments {
    pub fn new(
        block_sky: &BlockSky,
        foliage: Option<Foliage>,
        (samples, start): (&[SunSample], i64),
        mut normals: Vec<Vec3>,
    ) -> Self {
        let seen = BlockSun::all(samples, block_sky, foliage, false);
        if normals.iter().all(|&normal| normal == Vec3::ZERO) {
            normals.clear();
        }
        Self {
            directions: seen.iter().map(|seen| block_sky.toward(seen.sun, Degrees(0.0), false)).collect(),
            doubtful: seen.iter().map(|seen| doubtful(block_sky, seen)).collect(),
            seen,
            start: start as f64,
            normals,
        }
    }
}

impl Counter for Moments {
    fn directions(&self) -> &[Direction] {
        &self.directions
    }

    fn empty(&self) -> &[f32] {
        &SUMS
    }

    fn adder(&self, _: &[usize], _: &[Layer]) -> Adder<'_> {
        Box::new(move |batch, sums| dispatch!(Level::new(), simd => add(simd, self, batch, sums)))
    }

    fn merge(&self, sums: &mut [f32], others: &[f32]) {
        sums.as_chunks_mut().0.iter_mut().zip(others.as_chunks().0).for_each(|(sums, &other)| join(sums, other));
    }
}

#[inline(always)]
fn join(sums: &mut [f32; 3], [hours, first, last]: [f32; 3]) {
    *sums =
        [sums[0] + hours, if first < sums[1] { first } else { sums[1] }, if last > sums[2] { last } else { sums[2] }];
}

#[inline(always)]
fn add<S: Simd>(simd: S, moments: &Moments, batch: &Batch<'_>, sums: &mut [f32]) {
    let zero = Vector::splat(simd, 0.0);
    for (group, sums) in sums.as_chunks_mut().0.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let local_sky = batch.ground.block_sky.local_sky(simd, batch.axis, &batch.groups[group]);
        let normals = (!moments.normals.is_empty()).then(|| {
            let normals = each(|lane| moments.normals[batch.numbers[group * LANES + lane] as usize]);
            [0, 1, 2].map(|axis| Lanes(each(|lane| normals[lane][axis])))
        });
        let (mut lit, mut hours) = (zero, zero);
        let (mut first, mut last) = (Vector::splat(simd, SUMS[1]), Vector::splat(simd, SUMS[2]));
        for (index, skyline) in batch.skylines.iter().enumerate() {
            let BlockSun { sample, sun, taken } = &moments.seen[skyline.direction];
            let weight = taken[skyline.layer as usize] * skyline.sign;
            let mut slopes = skyline.slopes[group].load(simd);
            if let Some([east, north, up]) = &normals {
                slopes = slopes.at_least(own_skyline(
                    east.load(simd) * skyline.heading.x + north.load(simd) * skyline.heading.y,
                    up.load(simd),
                ));
            }
            let [middle, reach] = moments.doubtful[skyline.direction];
            let above = slopes - middle;
            lit += match reach.is_finite() && (above * above).simd_lt(reach).all_false() {
                true => above.above(0.0, 0.0, weight),
                false => (sun.altitude.0 as f32 - local_sky.threshold(slopes, skyline.heading)).above(0.0, weight, 0.0),
            };
            // The edges of a sun's bands follow its skyline, and all of them count before its light is added.
            if batch.skylines.get(index + 1).is_none_or(|next| next.layer == Layer::Ground) {
                let lit = std::mem::replace(&mut lit, zero).at_least(0.0).at_most(1.0);
                let middle = (sample.time - moments.start) / 3.6e6;
                hours += lit * sample.hours as f32;
                first = first.at_most(lit.above(0.5, (middle - sample.hours / 2.0) as f32, SUMS[1]));
                last = last.at_least(lit.above(0.5, (middle + sample.hours / 2.0) as f32, SUMS[2]));
            }
        }
        let (hours, first, last) = (*hours, *first, *last);
        sums.iter_mut().enumerate().for_each(|(lane, sums)| join(sums, [hours[lane], first[lane], last[lane]]));
    }
}
