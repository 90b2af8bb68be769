//! Energy on each point's own slope, sector by sector.
//!
//! Light from one sector is a vector with two parts: `up`, and `level` along the sector. On ground that rises by `g`
//! toward it, that light counts `(up - g * level) * cos(tilt)`. So a table of the two parts serves every slope.

use super::{
    Adder, Batch, BlockSky, BlockSun, Counter, Counting, Direction, Ground, Kernel, Layer, Lookup, Taken, Tally,
    sectors::{Altitudes, SUNLESS_WIDTH, Sector, even_sky_above, sum_downward},
    tables,
};
use crate::{
    geo::Degrees,
    sight::raster::Sky,
    sun::{SunPosition, refraction},
    visibility::lanes::*,
};

/// A clear sky is brighter higher up. Tables are made for levels so many metres apart, and blended.
pub const LEVEL: f64 = 500.0;

/// The columns when months are not summed apart.
const DIRECT: usize = 0;
const DIFFUSE: usize = 1;

/// `up` and `level` in kWh/m², for each column.
type Row<const COLUMNS: usize> = [[f32; COLUMNS]; 2];

/// With two columns it sums direct and diffuse energy; with more, each month's.
pub struct EnergyTally<const COLUMNS: usize> {
    directions: Vec<Direction>,
    widths: Vec<f64>,
    /// For each sector and level, the light of each sun.
    suns: Vec<Vec<Vec<Sunlight>>>,
    altitudes: Altitudes,
    lowest_level: f64,
    /// For each layer, level and column, what the layer takes of the even sky's light on open level ground.
    even: [Vec<[f64; COLUMNS]>; 4],
    /// For each level and column, what such ground reflects.
    reflected: Vec<[f64; COLUMNS]>,
    /// For each row, `up` and `level` of the even sky above it, for a sector of one radian.
    sky_above: Vec<[f64; 2]>,
}

/// The light from one sun and right around it.
struct Sunlight {
    row: usize,
    band: usize,
    /// The sine and the cosine of its apparent altitude.
    parts: [f32; 2],
    /// In kWh/m² on a surface that faces it.
    beam: f32,
    halo: f32,
    taken: Taken,
}

impl<const COLUMNS: usize> EnergyTally<COLUMNS> {
    pub(super) fn new(block_sky: &BlockSky, seen: Vec<BlockSun>, width: f64, sky: &Sky) -> Self {
        let (sky, lowest_level) = (sky.over(block_sky.centre), (block_sky.eyes[0] / LEVEL).floor());
        let levels = ((block_sky.eyes[1] / LEVEL).floor() - lowest_level) as usize + 2;
        // Rows are then 0.4° apart at an altitude of 30°. Low suns bring little, and the roundings cancel.
        let (sectors, altitudes) = (Sector::all(seen, width, SUNLESS_WIDTH), Altitudes::new(block_sky, 256));
        let mut reflected = vec![[0.0; COLUMNS]; levels];
        let mut even = std::array::from_fn(|_| reflected.clone());
        let mut sunlight = |level: usize, BlockSun { sample, sun, taken }: &BlockSun| {
            let height = (lowest_level + level as f64) * LEVEL;
            let altitude = Degrees(sun.altitude.0 + refraction(sun.altitude, height).0);
            let light = sky.sunshine(sample.time, SunPosition { altitude, ..*sun }, height);
            let ((up, along), kilowatt_hours) = (altitude.radians().sin_cos(), sample.hours / 1000.0);
            let column = if COLUMNS == 2 { DIFFUSE } else { sample.band };
            for (sums, share) in even.iter_mut().zip(*taken) {
                sums[level][column] += light.even() * kilowatt_hours * f64::from(share);
            }
            reflected[level][column] += light.global * sky.albedo * kilowatt_hours;
            Sunlight {
                row: altitudes.below(sun.altitude),
                band: sample.band,
                taken: *taken,
                parts: [up as f32, along as f32],
                beam: (light.beam * kilowatt_hours) as f32,
                halo: ((light.with_the_sun(up) - light.beam) * kilowatt_hours) as f32,
            }
        };
        let mut of_sector = |sector: &Sector| {
            (0..levels).map(|level| sector.seen.iter().map(|seen| sunlight(level, seen)).collect()).collect()
        };
        let suns = sectors.iter().map(&mut of_sector).collect();
        Self {
            directions: sectors.iter().map(|sector| sector.direction(block_sky, Degrees(0.0))).collect(),
            widths: sectors.iter().map(|sector| sector.width.to_radians()).collect(),
            sky_above: (0..altitudes.count).map(|row| even_sky_above(Degrees(altitudes.of(row)))).collect(),
            suns,
            altitudes,
            lowest_level,
            even,
            reflected,
        }
    }

    /// For each level and row, the light that comes from above that row in a sector.
    fn table(&self, sector: usize, layer: Layer) -> Vec<Row<COLUMNS>> {
        let (even, width) = (&self.even[layer as usize], self.widths[sector]);
        let mut table = vec![[[0.0; COLUMNS]; 2]; self.reflected.len() * self.altitudes.count];
        for ((rows, suns), even) in table.chunks_mut(self.altitudes.count).zip(&self.suns[sector]).zip(even) {
            for sun in suns {
                let (direct, diffuse) = if COLUMNS == 2 { (DIRECT, DIFFUSE) } else { (sun.band, sun.band) };
                for (sums, part) in rows[sun.row].iter_mut().zip(sun.parts.map(|part| part * sun.taken[layer as usize]))
                {
                    sums[direct] += sun.beam * part;
                    sums[diffuse] += sun.halo * part;
                }
            }
            sum_downward(rows.as_flattened_mut().as_flattened_mut(), 2 * COLUMNS);
            for (sums, part) in rows.as_flattened_mut().iter_mut().zip(self.sky_above.as_flattened()) {
                sums.iter_mut().zip(even).for_each(|(sum, even)| *sum += (even * part * width) as f32);
            }
        }
        table
    }

    /// The level below each eye, and the share of the way to the next.
    #[inline(always)]
    fn level<S: Simd>(&self, eyes: Vector<S>) -> ([i32; LANES], [f32; LANES]) {
        let levels = eyes * LEVEL.recip() as f32 - self.lowest_level as f32;
        let (below, share) = levels.whole_and_fraction(self.reflected.len() as f32 - 1.001);
        (*below, *share)
    }
}

impl<const COLUMNS: usize> Counter for EnergyTally<COLUMNS> {
    fn directions(&self) -> &[Direction] {
        &self.directions
    }

    fn empty(&self) -> &[f32] {
        &[0.0; COLUMNS]
    }

    fn adder(&self, directions: &[usize], layers: &[Layer]) -> Adder<'_> {
        let tables = tables(directions, layers, |sector, layer| self.table(sector, layer));
        Box::new(move |batch, sums| dispatch!(Level::new(), simd => add(simd, self, &tables, batch, sums)))
    }
}

impl<const COLUMNS: usize> Tally for EnergyTally<COLUMNS> {
    fn kernel(&self) -> (Kernel, Lookup) {
        let (lowest_level, levels) = (self.lowest_level as f32, self.reflected.len() as u32);
        (Kernel::Energy, Lookup { lowest_level, levels, ..self.altitudes.lookup() })
    }

    fn counting(&self, direction: usize, layers: &[Layer]) -> (Counting, Vec<Vec<f32>>) {
        let table = |sector, layer| self.table(sector, layer).into_flattened().into_flattened();
        (Counting::default(), tables(&[direction], layers, table))
    }

    fn finish(&self, ground: &Ground, point: usize, sums: &[f32], bands: &mut [f32]) {
        let cos_tilt = (1.0 + ground.gradients[point].length_squared()).sqrt().recip();
        let at =
            (f64::from(ground.eyes[point]) / LEVEL - self.lowest_level).clamp(0.0, self.reflected.len() as f64 - 1.001);
        let (below, above, share) =
            (&self.reflected[at as usize], &self.reflected[at as usize + 1], at - (at as usize) as f64);
        let reflected =
            |column: usize| (below[column] + (above[column] - below[column]) * share) as f32 * (1.0 - cos_tilt) / 2.0;
        let from_sky = |column: usize| (sums[column] * cos_tilt).max(0.0);
        if COLUMNS == 2 {
            let parts = [from_sky(DIRECT), from_sky(DIFFUSE), reflected(DIFFUSE)];
            bands[0] = parts.iter().sum();
            bands[1..].copy_from_slice(&parts);
        } else {
            bands.iter_mut().enumerate().for_each(|(month, total)| *total = from_sky(month) + reflected(month));
        }
    }
}

#[inline(always)]
fn add<S: Simd, const COLUMNS: usize>(
    simd: S,
    energy: &EnergyTally<COLUMNS>,
    tables: &[Vec<Row<COLUMNS>>],
    batch: &Batch<'_>,
    sums: &mut [f32],
) {
    let (rows_per_level, mut seen) =
        (energy.altitudes.count, vec![([0; LANES], Lanes::default()); batch.skylines.len()]);
    for (group, sums) in sums.as_chunks_mut::<COLUMNS>().0.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let local_sky = batch.ground.block_sky.local_sky(simd, batch.axis, &batch.groups[group]);
        let (level, share) = energy.level(batch.groups[group].eye.load(simd));
        let gradients = each(|lane| batch.ground.gradients[batch.numbers[group * LANES + lane] as usize]);
        let east = Lanes(each(|lane| gradients[lane].x)).load(simd);
        let north = Lanes(each(|lane| -gradients[lane].y)).load(simd);
        for (skyline, seen) in batch.skylines.iter().zip(&mut seen) {
            let heading = skyline.heading;
            // A slope hides from itself whatever lies behind it.
            let rise = east * heading.x + north * heading.y;
            let rows =
                energy.altitudes.nearest(local_sky.threshold(skyline.slopes[group].load(simd).at_least(rise), heading));
            *seen = (rows, Lanes(*(rise - local_sky.lean[0] * heading.x - local_sky.lean[1] * heading.y)));
        }
        for (lane, sums) in sums.iter_mut().enumerate() {
            // For the level below and the one above, each part of the light.
            let mut light = [[[0.0; COLUMNS]; 2]; 2];
            for (skyline, (rows, rise)) in batch.skylines.iter().zip(&seen) {
                let table = &tables[skyline.table];
                let row = level[lane] as usize * rows_per_level + rows[lane] as usize;
                let weights = [[skyline.sign; COLUMNS], [rise.0[lane] * skyline.sign; COLUMNS]];
                for (sums, row) in light.iter_mut().zip([&table[row], &table[row + rows_per_level]]) {
                    let parts = row.as_flattened().iter().zip(weights.as_flattened());
                    sums.as_flattened_mut()
                        .iter_mut()
                        .zip(parts)
                        .for_each(|(sum, (part, weight))| *sum += part * weight);
                }
            }
            for (column, sum) in sums.iter_mut().enumerate() {
                let (below, above) =
                    (light[0][0][column] - light[0][1][column], light[1][0][column] - light[1][1][column]);
                *sum += below + (above - below) * share[lane];
            }
        }
    }
}
