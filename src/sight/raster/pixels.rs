//! How far the sun stands above each pixel's skyline: a look at the ceiling, and a short march up to it.

use multiversion::multiversion;

use super::{
    ceiling::{CELL, Ceiling, Frame, drop_at},
    mosaic::{LANES, Lanes, Mosaic, greater, lanes, mix, split},
};
use crate::{
    geo::{Degrees, EARTH_RADIUS, OPTICAL_RADIUS},
    sun::{pressure_ratio, refraction},
    sweep::Sweep,
};

/// A pixel marches this many texels, and takes the ceiling from a cell that begins within the last two.
const MARCH: usize = 2 + CELL;

/// What sixteen pixels of a row keep from sun to sun.
#[derive(Clone, Copy, Default)]
pub struct Ground {
    pub height: Lanes,
    /// The air pressure there as a share of that at sea level, which scales refraction.
    pressure: Lanes,
    /// The slope of the sea-level horizon.
    dip: Lanes,
}

impl Ground {
    pub fn new(height: Lanes) -> Self {
        // The standard atmosphere's (1 - u)^5.256, to within 0.1% up to 9,000 m.
        let pressure = lanes(|lane| {
            let u = 2.255_77e-5 * greater(height[lane], -11_000.0);
            1.0 + u * (-5.255_88 + u * (11.184 + u * (-12.138 + u * 6.845)))
        });
        let dip = lanes(|lane| -(greater(height[lane], 0.0) * (2.0 / OPTICAL_RADIUS) as f32).sqrt());
        Self { height, pressure, dip }
    }
}

/// The sun's apparent slope across a patch, texel by texel sunward.
pub struct Slopes {
    /// Without air, and what the air at sea level adds.
    table: Vec<[f32; 2]>,
    middle: f32,
}

impl Slopes {
    pub fn new(sweep: &Sweep) -> Self {
        let middle = (1.2 * sweep.half_grid.x).ceil();
        let slopes = |texel: usize| {
            let metres = (texel as f64 - middle) * sweep.metres_per_texel;
            let altitude = Degrees(sweep.altitude.0 + (metres / EARTH_RADIUS).to_degrees());
            let [airless, at_sea] = [0.0, refraction(altitude, 0.0).0]
                .map(|lift| (altitude.0 + lift).clamp(-89.0, 89.0).to_radians().tan());
            [airless as f32, (at_sea - airless) as f32]
        };
        Self { table: (0..=2 * middle as usize).map(slopes).collect(), middle: middle as f32 }
    }

    /// The slope at the patch's centre, seen from `height`.
    pub fn at_centre(&self, height: f64) -> f64 {
        let [airless, lift] = self.table[self.middle as usize].map(f64::from);
        airless + lift * pressure_ratio(height) / pressure_ratio(0.0)
    }
}

/// One sun over the pixels of a block.
pub struct Pass<'a> {
    pub frame: Frame,
    pub ceiling: &'a Ceiling,
    pub slopes: &'a Slopes,
    pub mosaic: &'a Mosaic,
    /// Texels from a pixel to the first ground that can shade it.
    pub lead: f32,
    /// The lowest ground in the patch.
    pub lowest: f32,
    /// A sun that is hidden by more than this many radians need not be placed more exactly.
    pub depth: f32,
}

/// Calls `apply` with each item of `row` and the radians by which the sun clears the skylines of its pixels.
/// `east` and `south` are in texels from the patch's centre.
#[multiversion(targets("x86_64+avx2"))]
pub fn shade_row<T>(
    pass: &Pass<'_>,
    (east, south): (&[Lanes], f32),
    ground: &[Ground],
    row: &mut [T],
    apply: impl Fn(&mut T, &Lanes),
) {
    for ((east, ground), item) in east.iter().zip(ground).zip(row) {
        apply(item, &pass.clearance(east, south, ground));
    }
}

impl Pass<'_> {
    #[inline(always)]
    fn clearance(&self, east: &Lanes, south: f32, ground: &Ground) -> Lanes {
        let Frame { forward, bend, metres_per_texel, half_grid } = self.frame;
        let a = lanes(|lane| east[lane] * forward.x + south * forward.y);
        let b = lanes(|lane| south * forward.x - east[lane] * forward.y);
        let v = lanes(|lane| (b[lane] - bend.y * a[lane] * a[lane]) / (1.0 + bend.x * a[lane]));
        let here = lanes(|lane| self.frame.sunward(a[lane], b[lane]));

        let (mut texel, mut left, mut right, mut share) = ([0; LANES], [0; LANES], [0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            let middle = self.slopes.middle;
            texel[lane] = split(here[lane] * metres_per_texel.recip() + middle + 0.5, 2.0 * middle).0;
            let cell = split((a[lane] + half_grid.x + self.lead + MARCH as f32 - 0.5) / CELL as f32, 1e6).0;
            let line;
            (line, share[lane]) = split(v[lane] + half_grid.y, 1e6);
            (left[lane], right[lane]) = (self.ceiling.index(line, cell), self.ceiling.index(line + 1, cell));
        }
        let sun = lanes(|lane| self.slopes.table.get(texel[lane] as usize).copied().unwrap_or_default());
        let slope = lanes(|lane| sun[lane][0] + sun[lane][1] * ground.pressure[lane]);
        let [left, right] = [lanes(|lane| self.ceiling.get(left[lane])), lanes(|lane| self.ceiling.get(right[lane]))];

        // By how much the skyline's slope exceeds the sun's.
        let mut over = lanes(|lane| {
            let (height, slope) = (ground.height[lane], slope[lane]);
            // A line without ground in reach counts as just below all ground, not as infinitely deep.
            let floor = self.lowest - height - 1.0 - (self.lead + 8.0) * metres_per_texel * greater(slope, 0.0);
            let above_ray = |[top, sunward]: [f32; 2]| {
                let distance = greater(sunward - here[lane], metres_per_texel);
                (greater(top - height - distance * slope - drop_at(distance), floor), distance)
            };
            let (left, right) = (above_ray(left[lane]), above_ray(right[lane]));
            greater(mix(left.0, right.0, share[lane]) / mix(left.1, right.1, share[lane]), ground.dip[lane] - slope)
        });
        let radians = lanes(|lane| -1.0 / (1.0 + slope[lane] * slope[lane]));

        if (0..LANES).fold(false, |open, lane| open | (over[lane] * radians[lane] > -self.depth)) {
            let sideways = lanes(|lane| v[lane] * bend.x + 2.0 * bend.y * a[lane]);
            let step_east = lanes(|lane| forward.x - forward.y * sideways[lane]);
            let step_south = lanes(|lane| forward.y + forward.x * sideways[lane]);
            let texel = lanes(|lane| metres_per_texel * (1.0 + 2.0 * bend.y * b[lane] - bend.x * a[lane]));
            for step in 0..MARCH {
                let texels = self.lead + step as f32;
                let heights = self.mosaic.sample(
                    &lanes(|lane| east[lane] + step_east[lane] * texels),
                    &lanes(|lane| south + step_south[lane] * texels),
                );
                over = lanes(|lane| {
                    let distance = texel[lane] * texels;
                    let rise = heights[lane] - ground.height[lane] - drop_at(distance);
                    greater(over[lane], rise / distance - slope[lane])
                });
            }
        }
        lanes(|lane| over[lane] * radians[lane])
    }
}
