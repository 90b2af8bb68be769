//! Sector by sector: the sun keeps returning to the same azimuths, so one skyline serves all its visits to a sector.
//! A table says what it delivers there above each altitude.

use std::f64::consts::{FRAC_PI_4, PI};

use super::{
    Adder, Batch, BlockSky, BlockSun, Counter, Counting, Direction, Ground, Kernel, Layer, Lookup, Taken, Tally, tables,
};
use crate::{
    geo::Degrees,
    visibility::{lanes::*, sweeps::Aim},
};

/// Neighbouring sectors that the sun never enters are joined up to this width. Only even sky light comes from them.
pub(super) const SUNLESS_WIDTH: f64 = 15.0;

pub(super) struct Sector {
    pub seen: Vec<BlockSun>,
    /// Its middle and its width in degrees.
    middle: f64,
    pub width: f64,
}

impl Sector {
    /// The whole compass in sectors of `width` degrees, each with the suns in it. Those without any are joined up to
    /// `sunless_width`.
    pub fn all(seen: Vec<BlockSun>, width: f64, sunless_width: f64) -> Vec<Self> {
        let count = (360.0 / width) as usize;
        let mut suns = vec![Vec::new(); count];
        seen.into_iter().for_each(|seen| suns[(seen.sun.azimuth.0 / width) as usize % count].push(seen));
        let mut sectors: Vec<Self> = Vec::new();
        for (index, seen) in suns.into_iter().enumerate() {
            match sectors.last_mut() {
                Some(last) if last.seen.is_empty() && seen.is_empty() && last.width + width <= sunless_width => {
                    (last.middle, last.width) = (last.middle + width / 2.0, last.width + width);
                }
                _ => sectors.push(Self { seen, middle: (index as f64 + 0.5) * width, width }),
            }
        }
        sectors
    }

    /// The sweep toward the mean azimuth of its suns, for skylines down to a true altitude at the block's centre.
    pub fn direction(&self, block_sky: &BlockSky, lowest: Degrees) -> Direction {
        let sum: f64 = self.seen.iter().map(|seen| seen.sun.azimuth.0).sum();
        let azimuth = Degrees(if self.seen.is_empty() { self.middle } else { sum / self.seen.len() as f64 });
        Direction { azimuth, aim: Aim::Sector(self.width), least: block_sky.least_slope(lowest), is_alone: false }
    }
}

/// The altitudes of a table's rows. They crowd toward the horizon, where most skylines lie.
#[derive(Clone, Copy)]
pub(super) struct Altitudes {
    lowest: f32,
    scale: f32,
    pub count: usize,
}

impl Altitudes {
    pub fn new(block_sky: &BlockSky, count: usize) -> Self {
        let lowest = block_sky.lowest_sun.0 as f32;
        Self { lowest, scale: (count - 1) as f32 / (90.0 - lowest).sqrt(), count }
    }

    pub fn lookup(&self) -> Lookup {
        Lookup {
            lowest_altitude: self.lowest,
            altitude_scale: self.scale,
            rows: self.count as u32,
            ..Lookup::default()
        }
    }

    /// The altitude of a row in degrees.
    pub fn of(&self, row: usize) -> f64 {
        f64::from((row as f32 / self.scale).powi(2) + self.lowest)
    }

    /// The highest row that lies below a sun.
    pub fn below(&self, altitude: Degrees) -> usize {
        (((altitude.0 as f32 - self.lowest).sqrt() * self.scale) as usize).min(self.count - 2)
    }

    /// The rows nearest to some altitudes in degrees.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, altitudes: Vector<S>) -> [i32; LANES] {
        let rows = (altitudes - self.lowest).at_least(0.0).sqrt() * self.scale + 0.5;
        *rows.whole_and_fraction(self.count as f32 - 1.0).0
    }
}

/// Turns what lies just above each row of a table into all that lies above it.
pub(super) fn sum_downward(table: &mut [f32], columns: usize) {
    for row in (1..table.len() / columns).rev() {
        let (lower, upper) = table[(row - 1) * columns..].split_at_mut(columns);
        lower.iter_mut().zip(upper).for_each(|(lower, upper)| *lower += *upper);
    }
}

/// The light from one radian of an even sky above an altitude, as shares of the whole sky's on open level ground: on a
/// level surface, and on an upright one that faces it.
pub(super) fn even_sky_above(altitude: Degrees) -> [f64; 2] {
    // The integrals of sin h cos h and of cos² h, up to the zenith.
    let h = altitude.radians().max(0.0);
    [h.cos().powi(2) / 2.0, FRAC_PI_4 - h / 2.0 - (2.0 * h).sin() / 4.0].map(|part| part / PI)
}

/// Hours of sun, in so many bands.
pub struct Hours<const BANDS: usize> {
    sectors: Vec<Sector>,
    directions: Vec<Direction>,
    altitudes: Altitudes,
}

impl<const BANDS: usize> Hours<BANDS> {
    pub(super) fn new(block_sky: &BlockSky, seen: Vec<BlockSun>, width: f64) -> Self {
        let sectors: Vec<_> =
            Sector::all(seen, width, SUNLESS_WIDTH).into_iter().filter(|sector| !sector.seen.is_empty()).collect();
        let lowest = |sector: &Sector| Degrees(sector.seen.iter().fold(90.0, |low, seen| seen.sun.altitude.0.min(low)));
        let directions = sectors.iter().map(|sector| sector.direction(block_sky, lowest(sector))).collect();
        // Rows are then 0.03° apart at the horizon, and 0.1° at an altitude of 30°.
        Self { sectors, directions, altitudes: Altitudes::new(block_sky, 1024) }
    }

    /// For each row, the hours for which the sun stands above it in a sector.
    fn table(&self, sector: usize, layer: Layer) -> Vec<[f32; BANDS]> {
        let mut table = vec![[0.0; BANDS]; self.altitudes.count];
        for BlockSun { sample, sun, taken } in &self.sectors[sector].seen {
            table[self.altitudes.below(sun.altitude)][sample.band] += sample.hours as f32 * taken[layer as usize];
        }
        sum_downward(table.as_flattened_mut(), BANDS);
        table
    }
}

impl<const BANDS: usize> Counter for Hours<BANDS> {
    fn directions(&self) -> &[Direction] {
        &self.directions
    }

    fn empty(&self) -> &[f32] {
        &[0.0; BANDS]
    }

    fn adder(&self, directions: &[usize], layers: &[Layer]) -> Adder<'_> {
        let tables = tables(directions, layers, |sector, layer| self.table(sector, layer));
        Box::new(
            move |batch, sums| dispatch!(Level::new(), simd => add_hours(simd, self.altitudes, &tables, batch, sums)),
        )
    }
}

impl<const BANDS: usize> Tally for Hours<BANDS> {
    fn kernel(&self) -> (Kernel, Lookup) {
        (Kernel::Hours, self.altitudes.lookup())
    }

    fn counting(&self, direction: usize, layers: &[Layer]) -> (Counting, Vec<Vec<f32>>) {
        (Counting::default(), tables(&[direction], layers, |sector, layer| self.table(sector, layer).into_flattened()))
    }

    fn finish(&self, _: &Ground, _: usize, sums: &[f32], bands: &mut [f32]) {
        bands.iter_mut().zip(sums).for_each(|(hours, sum)| *hours = sum.max(0.0));
    }
}

#[inline(always)]
fn add_hours<S: Simd, const BANDS: usize>(
    simd: S,
    altitudes: Altitudes,
    tables: &[Vec<[f32; BANDS]>],
    batch: &Batch<'_>,
    sums: &mut [f32],
) {
    let mut counted: Vec<_> =
        batch.skylines.iter().map(|skyline| (&tables[skyline.table][..], skyline.sign, [0; LANES])).collect();
    for (group, sums) in sums.as_chunks_mut::<BANDS>().0.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let local_sky = batch.ground.block_sky.local_sky(simd, batch.axis, &batch.groups[group]);
        for (skyline, (.., rows)) in batch.skylines.iter().zip(&mut counted) {
            *rows = altitudes.nearest(local_sky.threshold(skyline.slopes[group].load(simd), skyline.heading));
        }
        // Point by point, since plain loads are quicker than a vector's gather.
        for (lane, sums) in sums.iter_mut().enumerate() {
            let own = counted.iter().fold([0.0; BANDS], |own, (table, sign, rows)| {
                let hours = table[rows[lane] as usize];
                std::array::from_fn(|band| own[band] + hours[band] * sign)
            });
            sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
        }
    }
}

/// The share of an even sky's light that reaches a level surface. Above an altitude `h`, that is `cos² h`.
pub struct SkyView {
    directions: Vec<Direction>,
    taken: Taken,
}

impl SkyView {
    pub(super) fn new(block_sky: &BlockSky, width: f64, taken: Taken) -> Self {
        let least = block_sky.least_slope(Degrees(0.0));
        let toward = |index| Direction {
            azimuth: Degrees((f64::from(index) + 0.5) * width),
            aim: Aim::Sector(width),
            least,
            is_alone: false,
        };
        Self { directions: (0..(360.0 / width) as u32).map(toward).collect(), taken }
    }
}

impl Counter for SkyView {
    fn directions(&self) -> &[Direction] {
        &self.directions
    }

    fn empty(&self) -> &[f32] {
        &[0.0]
    }

    fn adder(&self, _: &[usize], _: &[Layer]) -> Adder<'_> {
        Box::new(|batch, sums| dispatch!(Level::new(), simd => add_sky(simd, self.taken, batch, sums)))
    }
}

impl Tally for SkyView {
    fn kernel(&self) -> (Kernel, Lookup) {
        (Kernel::Sky, Lookup::default())
    }

    fn counting(&self, _: usize, _: &[Layer]) -> (Counting, Vec<Vec<f32>>) {
        (Counting { weights: self.taken, ..Counting::default() }, Vec::new())
    }

    fn finish(&self, _: &Ground, _: usize, sums: &[f32], bands: &mut [f32]) {
        bands[0] = sums[0].max(0.0) / self.directions.len() as f32;
    }
}

#[inline(always)]
fn add_sky<S: Simd>(simd: S, taken: Taken, batch: &Batch<'_>, sums: &mut [f32]) {
    for (group, sums) in sums.chunks_exact_mut(LANES).enumerate() {
        let mut sum = Vector::splat(simd, 0.0);
        for skyline in batch.skylines {
            let slope = skyline.slopes[group].load(simd).at_least(0.0);
            sum += taken[skyline.layer as usize] * skyline.sign / (slope * slope + 1.0);
        }
        (Vector::from_slice(simd, sums) + sum).store_slice(sums);
    }
}
