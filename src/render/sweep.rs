//! Where the lines of the shadow ceiling run. Pure: `docs/architecture.md` explains the passes that follow them.

use glam::DVec2;

use crate::{
    geo::{Degrees, EARTH_RADIUS, OPTICAL_RADIUS, sea_horizon_slope},
    sun::{Sun, refraction},
    visibility::{HeightRange, Patch, Ring},
};

/// Samples in one segment of the ceiling, one texel apart.
pub const SEGMENT_LENGTH: usize = 8;

/// Lines toward one sun over a patch.
///
/// The sun's frame has its origin at the patch's centre and is measured in texels: `a` runs toward the sun, `b` to
/// its right. A line that follows the true azimuth is a parabola there, named by the `v` at which it crosses `a = 0`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// The unit vector along `a` on the Mercator square. Its `perp()` is the one along `b`.
    pub forward: DVec2,
    /// Line `v` is `b = v * (1 + bend.x * a) + bend.y * a²`.
    pub bend: DVec2,
    /// The length of a texel along `a` at the centre.
    pub metres_per_texel: f64,
    /// The sun's true altitude at the centre. It grows by `1 / EARTH_RADIUS` radians with each metre sunward.
    pub altitude: Degrees,
    /// The unit vector along the patch's width, in the sun's frame.
    pub axis: DVec2,
    /// Half the size of the padded patch.
    pub half_size: DVec2,
    /// Half the size of the box around it in the sun's frame: the grid spans `a` and `v` from minus this.
    pub half_grid: DVec2,
    /// The rings' parts of the lines, finest first, without those that cannot shade the patch under this sun.
    pub legs: Vec<Leg>,
    /// The most texels that the finest leg matters for. A line that grazes the patch stays long in its ring.
    pub longest_leg: f64,
}

/// The part of the lines beyond the padded patch that lies in one ring.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    /// The index of the ring.
    pub ring: usize,
    /// The ring's texel in the patch's texels: the distance between samples, and between lines.
    pub step: f64,
    /// Samples begin where a line leaves the padded patch, grown by so many texels.
    pub from: f64,
    /// They end where it leaves the patch grown by so many.
    pub to: f64,
    /// Line `i` has `v = i * step - half_grid.y`.
    pub lines: usize,
}

impl Sweep {
    /// The sweep for suns within `spread` of this one's apparent altitude. There is none for a wide patch, nor for
    /// one that lies wholly in the night.
    pub fn new(patch: &Patch, rings: &[Ring], range: &HeightRange, sun: Sun, spread: Degrees) -> Option<Self> {
        let centre = patch.area.centre.to_lon_lat();
        let position = sun.true_position(centre);
        let metre = centre.metre_toward(position.azimuth) * patch.texels();
        let (forward, metres_per_texel) = (metre.normalize(), metre.length_recip());
        let axis = DVec2::new(patch.area.right.dot(forward), patch.area.right.dot(forward.perp()));
        let half_size = patch.area.half_size * patch.texels() + patch.padding();
        let half_grid = axis.abs() * half_size.x + axis.perp().abs() * half_size.y;

        let top = range.highest.iter().fold(range.lowest, |top, &height| top.max(height));
        let across = Degrees::from_radians(1.2 * half_grid.x * metres_per_texel / EARTH_RADIUS).0;
        let slope = |offset: f64, height: f64| {
            let altitude = Degrees(position.altitude.0 + offset * across);
            (altitude.0 + refraction(altitude, height).0 + offset * spread.0).clamp(-89.0, 89.0).to_radians().tan()
        };
        if patch.is_wide() || !top.is_finite() || slope(1.0, range.lowest) < sea_horizon_slope(top) {
            return None;
        }
        // The distance at which the lowest ray from the lowest ground has climbed to `height`.
        let lowest_ray = slope(-1.0, top);
        let reach_to = |height: f64| {
            let rise = (height - range.lowest).max(0.0);
            1.2 * OPTICAL_RADIUS * ((lowest_ray.powi(2) + 2.0 * rise / OPTICAL_RADIUS).sqrt() - lowest_ray)
                / metres_per_texel
        };

        let mut legs = Vec::new();
        let mut from = 0.0;
        for (index, (ring, &highest)) in rings.iter().zip(&range.highest).enumerate() {
            let step = f64::from(1 << (patch.zoom - ring.tiles.zoom));
            // Rings overlap a little, since their lines leave the finer one at slightly different places.
            let (start, to) = (f64::max(from - 4.0 * step, 0.0), ring.reach.min(reach_to(highest) + step));
            if index == 0 || to > from {
                legs.push(Leg { ring: index, step, from: start, to, lines: (2.0 * half_grid.y / step) as usize + 2 });
            }
            from = ring.reach;
        }
        let grazing = (legs[0].to / axis.abs().min_element()).min(2.0 * (half_grid.x + legs[0].to));
        Some(Self {
            forward,
            bend: DVec2::new(-forward.y, forward.x / 2.0) * patch.convergence(),
            metres_per_texel,
            altitude: position.altitude,
            axis,
            half_size,
            half_grid,
            legs,
            longest_leg: grazing.min(reach_to(range.highest[0])),
        })
    }
}

/// The same sums as in `shaders/_sweep.glsl`, so that a test can follow the lines.
#[cfg(test)]
impl Sweep {
    /// `(a, b)` at `a` on line `v`. `forward.rotate` turns it back into texels east and south.
    pub fn on_line(&self, a: f64, v: f64) -> DVec2 {
        DVec2::new(a, v * (1.0 + self.bend.x * a) + self.bend.y * a * a)
    }

    /// The line through `(a, b)`.
    pub fn line_through(&self, at: DVec2) -> f64 {
        (at.y - self.bend.y * at.x * at.x) / (1.0 + self.bend.x * at.x)
    }

    /// How many metres nearer to the sun than the centre `(a, b)` lies on the ground, to second order.
    pub fn sunward(&self, at: DVec2) -> f64 {
        let DVec2 { x: a, y: b } = at;
        self.metres_per_texel * (a * (1.0 + 2.0 * self.bend.y * b) + self.bend.x * (b * b - a * a) / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        geo::{Area, LonLat, Mercator},
        sun::SunPosition,
    };

    #[test]
    fn lines_follow_the_true_azimuth_and_altitude_for_fifty_kilometres() {
        let place = LonLat { lon: 11.0, lat: 60.0 };
        let area = Area { centre: place.to_mercator(), half_size: DVec2::splat(1e-3), right: DVec2::from_angle(0.4) };
        let patch = Patch::new(area, 12, 12);
        let rings = patch.rings();
        let range = HeightRange { lowest: 0.0, highest: vec![3000.0; rings.len()] };
        for azimuth in [0.0, 45.0, 90.0, 200.0, 300.0] {
            let sun = Sun::standing(SunPosition { altitude: Degrees(1.0), azimuth: Degrees(azimuth) }, place);
            let sweep = Sweep::new(&patch, &rings, &range, sun, Degrees(0.0)).unwrap();
            let ground = |at| Mercator(area.centre.0 + sweep.forward.rotate(at) / patch.texels());
            let (here, next) = (sweep.on_line(2600.0, 700.0), sweep.on_line(2601.0, 700.0));
            let seen = sun.true_position(ground(here).to_lon_lat());
            let stray =
                (ground(next).0 - ground(here).0).angle_to(ground(here).to_lon_lat().metre_toward(seen.azimuth));
            let altitude = sweep.altitude.0 + (sweep.sunward(here) / EARTH_RADIUS).to_degrees();
            assert!(stray.to_degrees().abs() < 0.007, "{azimuth}: {stray}");
            assert!((altitude - seen.altitude.0).abs() < 0.002, "{azimuth}: {altitude} {seen:?}");
            assert!((sweep.line_through(here) - 700.0).abs() < 1e-9);
        }
    }
}
