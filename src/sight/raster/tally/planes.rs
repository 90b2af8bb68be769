//! Sector by sector, for probes: hours, each month's energy and the sky component, on each point's own plane.
//!
//! As in [`energy`](super::energy), light from one sector has a part from above and a part along the level. A table of
//! the two serves every plane, an upright one too. Its columns are the lanes of one vector.

use glam::{Vec2, Vec3};

use super::{
    Adder, Batch, BlockSky, BlockSun, Counter, Direction, Layer, SunSample, Taken,
    sectors::{Altitudes, Sector, even_sky_above, sum_downward},
    tables, taken_by,
};
use crate::{
    geo::Degrees,
    sight::raster::Sky,
    sun::{SunPosition, refraction},
    terrain::Foliage,
    visibility::{lanes::*, rays::overcast_above},
};

/// The columns that follow those of the twelve months.
const SKY_COMPONENT: usize = 12;
const HOURS: usize = 13;
/// The energy of all months. Its sum is that under a flat horizon.
const OPEN: usize = 14;

/// Only even sky light comes from sectors without sun. In a narrow street that still changes within a few degrees.
const SUNLESS_WIDTH: f64 = 3.0;

/// A clear sky is brighter higher up. That is measured over so many metres.
const CLIMB: f64 = 200.0;

/// The light from above, and along the level.
type Row = [[f32; LANES]; 2];

/// What a probe gathers in a period.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gathered {
    /// Of direct sun.
    pub hours: f32,
    /// kWh/m² in each month. All is in the first, unless the schedule sums months apart.
    pub energy: [f32; 12],
    /// The same in all months together, under a flat horizon.
    pub open_energy: f32,
    /// Of an upright plane, in percent, with trees as they are when the period begins.
    pub sky_component: f32,
}

pub struct Planes {
    directions: Vec<Direction>,
    /// For each direction, its radians and its suns.
    sectors: Vec<(f32, Vec<Sunlight>)>,
    altitudes: Altitudes,
    /// For each layer, the columns of the even and of the overcast sky above each row, for a sector of one radian.
    sky_above: [Vec<Row>; 4],
    /// For each month, what open level ground reflects.
    reflected: [f32; 12],
    /// The metres above the sea for which the tables are made, and the share of energy that each further one adds.
    level: f32,
    gain: f32,
    /// Each point's normal, and its shield.
    planes: Vec<(Vec3, Vec2)>,
}

/// The light from one sun and right around it.
struct Sunlight {
    row: usize,
    month: usize,
    hours: f32,
    /// In kWh/m², from above and along the level.
    parts: [f32; 2],
    taken: Taken,
}

impl Planes {
    /// Sectors with sun are `width` degrees wide. Without a `sky` it counts hours alone. `level` is about that of the points.
    pub fn new(
        block_sky: &BlockSky,
        foliage: Option<Foliage>,
        (samples, width, sky): (&[SunSample], f64, Option<&Sky>),
        (planes, level): (Vec<(Vec3, Vec2)>, f64),
    ) -> Self {
        let seen = BlockSun::all(samples, block_sky, foliage, false);
        let in_leaf = foliage
            .zip(seen.first())
            .is_none_or(|(foliage, first)| foliage.in_leaf_under(first.sample.sun, block_sky.centre));
        // Rows are then 0.2° apart at an altitude of 30°.
        let (sky, altitudes) = (sky.map(|sky| sky.over(block_sky.centre)), Altitudes::new(block_sky, 512));
        let light_at = |level: f64, &BlockSun { sample, sun, .. }: &BlockSun| {
            let altitude = Degrees(sun.altitude.0 + refraction(sun.altitude, level).0);
            let light = sky.as_ref().map(|sky| sky.sunshine(sample.time, SunPosition { altitude, ..sun }, level));
            (light.unwrap_or_default(), altitude)
        };
        let global_at = |level: f64| seen.iter().step_by(7).map(|seen| light_at(level, seen).0.global).sum::<f64>();
        let gain = ((global_at(level + CLIMB) + 1e-9) / (global_at(level) + 1e-9) - 1.0) / CLIMB;

        let mut sectors = Sector::all(seen, width, SUNLESS_WIDTH);
        sectors.retain(|sector| sky.is_some() || !sector.seen.is_empty());
        let (mut even, mut reflected) = ([[0.0; 12]; 4], [0.0; 12]);
        let mut sunlight = |seen @ BlockSun { sample, sun, taken }: &BlockSun| {
            let ((light, altitude), month) = (light_at(level, seen), sample.band.min(11));
            let ((up, along), kilowatt_hours) = (altitude.radians().sin_cos(), sample.hours / 1000.0);
            for (sums, share) in even.iter_mut().zip(taken) {
                sums[month] += (light.even() * kilowatt_hours) as f32 * share;
            }
            reflected[month] += (light.global * sky.as_ref().map_or(0.0, |sky| sky.albedo) * kilowatt_hours) as f32;
            let parts = [up, along].map(|part| (part * light.with_the_sun(up) * kilowatt_hours) as f32);
            Sunlight { row: altitudes.below(sun.altitude), month, hours: sample.hours as f32, parts, taken: *taken }
        };
        let of_sector =
            |sector: &Sector| (sector.width.to_radians() as f32, sector.seen.iter().map(&mut sunlight).collect());
        let lit = sectors.iter().map(of_sector).collect();

        let overcast = taken_by(foliage, in_leaf, false);
        let sky_above = |layer: usize, altitude: Degrees| {
            let mut row = even_sky_above(altitude)
                .map(|part| each(|lane| even[layer].get(lane).map_or(0.0, |even| even * part as f32)));
            row.iter_mut().for_each(|columns| columns[OPEN] = columns.iter().sum());
            row[1][SKY_COMPONENT] = overcast_above(altitude.radians()) as f32 * overcast[layer];
            row
        };
        let rows = |layer| (0..altitudes.count).map(|row| sky_above(layer, Degrees(altitudes.of(row)))).collect();
        Self {
            directions: sectors.iter().map(|sector| sector.direction(block_sky, block_sky.lowest_sun)).collect(),
            sectors: lit,
            altitudes,
            sky_above: std::array::from_fn(rows),
            reflected,
            level: level as f32,
            gain: gain as f32,
            planes,
        }
    }

    /// For each row, the light that comes from above it in a sector.
    fn table(&self, sector: usize, layer: Layer) -> Vec<Row> {
        let ((width, suns), mut table) = (&self.sectors[sector], vec![[[0.0; LANES]; 2]; self.altitudes.count]);
        for sun in suns {
            let taken = sun.taken[layer as usize];
            table[sun.row][0][HOURS] += sun.hours * taken;
            for (columns, part) in table[sun.row].iter_mut().zip(sun.parts) {
                [sun.month, OPEN].into_iter().for_each(|column| columns[column] += part * taken);
            }
        }
        let cells = table.as_flattened_mut().as_flattened_mut();
        sum_downward(cells, 2 * LANES);
        let sky_above = self.sky_above[layer as usize].as_flattened().as_flattened();
        cells.iter_mut().zip(sky_above).for_each(|(cell, sky)| *cell += sky * width);
        table
    }

    /// What a point has gathered, by its sums and its metres above the sea.
    pub fn finish(&self, point: usize, sums: &[f32; LANES], level: f32) -> Gathered {
        let (ground_share, brighter) = ((1.0 - self.planes[point].0.z) / 2.0, 1.0 + self.gain * (level - self.level));
        let energy = |from_sky: f32, reflected: f32| (from_sky.max(0.0) + reflected * ground_share) * brighter;
        Gathered {
            hours: sums[HOURS].max(0.0),
            energy: std::array::from_fn(|month| energy(sums[month], self.reflected[month])),
            open_energy: energy(sums[OPEN], self.reflected.iter().sum()),
            sky_component: sums[SKY_COMPONENT].max(0.0),
        }
    }
}

impl Counter for Planes {
    fn directions(&self) -> &[Direction] {
        &self.directions
    }

    fn empty(&self) -> &[f32] {
        &[0.0; LANES]
    }

    fn adder(&self, directions: &[usize], layers: &[Layer]) -> Adder<'_> {
        let tables = tables(directions, layers, |sector, layer| self.table(sector, layer));
        Box::new(move |batch, sums| dispatch!(Level::new(), simd => add(simd, self, &tables, batch, sums)))
    }
}

/// The slope up to which planes hide the sky from themselves, if their normals reach so far `ahead` and so far `up`.
/// A normal of no length hides nothing above the horizon.
#[inline(always)]
pub(super) fn own_skyline<S: Simd>(ahead: Vector<S>, up: Vector<S>) -> Vector<S> {
    (-ahead - 1e-6) / up.at_least(1e-6)
}

#[inline(always)]
fn add<S: Simd>(simd: S, planes: &Planes, tables: &[Vec<Row>], batch: &Batch<'_>, sums: &mut [f32]) {
    let is_hours = Lanes(each(|lane| f32::from(lane == HOURS))).load(simd);
    for (group, sums) in sums.as_chunks_mut::<LANES>().0.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let local_sky = batch.ground.block_sky.local_sky(simd, batch.axis, &batch.groups[group]);
        let own = each(|lane| planes.planes[batch.numbers[group * LANES + lane] as usize]);
        let [east, north, up] = [0, 1, 2].map(|axis| Lanes(each(|lane| own[lane].0[axis])));
        let shield = [0, 1].map(|axis| Lanes(each(|lane| own[lane].1[axis])));
        let mut open = each(|lane| sums[lane][OPEN]);
        for skyline in batch.skylines {
            let (heading, table) = (skyline.heading, &tables[skyline.table]);
            let ahead = east.load(simd) * heading.x + north.load(simd) * heading.y;
            let behind = own_skyline(ahead, up.load(simd));
            let shielded = shield[0].load(simd) * heading.x + shield[1].load(simd) * heading.y;
            let slopes =
                skyline.slopes[group].load(simd).at_least(behind).at_least(shielded.above(0.0, shielded, -1.0));
            let (rows, ahead) = (planes.altitudes.nearest(local_sky.threshold(slopes, heading)), *ahead);
            for (lane, sums) in sums.iter_mut().enumerate() {
                let [above, along] = &table[rows[lane] as usize];
                // Hours count in full on any plane.
                let light = Vector::from_slice(simd, above) * is_hours.at_least(up.0[lane])
                    + Vector::from_slice(simd, along) * ahead[lane];
                (Vector::from_slice(simd, sums) + light * skyline.sign).store_slice(sums);
            }
            if skyline.layer == Layer::Ground {
                let rows = planes.altitudes.nearest(local_sky.threshold(behind.at_least(0.0), heading));
                for (lane, open) in open.iter_mut().enumerate() {
                    let [above, along] = &table[rows[lane] as usize];
                    *open += above[OPEN] * up.0[lane] + along[OPEN] * ahead[lane];
                }
            }
        }
        sums.iter_mut().zip(open).for_each(|(sums, open)| sums[OPEN] = open);
    }
}
