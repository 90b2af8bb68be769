//! Sunshine on a panel under a clear sky.
//!
//! The sky is that of Ineichen and Perez (2002), with the air mass of Kasten and Young (1989). It falls on the panel
//! as in Hay and Davies (1980): part of the diffuse light comes from around the sun, the rest evenly from the sky.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{SunPosition, pressure_ratio};
use crate::geo::Degrees;

/// Watts a square metre above the atmosphere, at the earth's mean distance from the sun.
const SOLAR_CONSTANT: f64 = 1366.1;

/// A flat panel, and the air and ground around it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Panel {
    /// From 0° (flat) to 90° (upright).
    pub tilt: Degrees,
    /// Where it faces, clockwise from north.
    pub azimuth: Degrees,
    /// Linke turbidity: about 2 in clean mountain air, 3 by default, 5 in haze.
    pub turbidity: f64,
    /// The share of light that the ground reflects: 0.2 by default, about 0.7 for snow.
    pub albedo: f64,
}

/// Watts a square metre on a panel with nothing around it, by where they come from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Irradiance {
    /// From the sun's disc and the sky right around it.
    pub sun: f64,
    /// From the rest of the sky.
    pub sky: f64,
    /// From the ground.
    pub ground: f64,
}

impl Panel {
    /// A panel in ordinary air over ordinary ground.
    pub fn new(tilt: Degrees, azimuth: Degrees) -> Self {
        Self { tilt, azimuth, turbidity: 3.0, albedo: 0.2 }
    }

    /// What reaches the panel `height` metres above sea level, from an apparent `sun`, on a day of the year (from 1).
    pub fn irradiance(&self, sun: SunPosition, height: f64, day: f64) -> Irradiance {
        let (altitude, up) = (sun.altitude.0, sun.altitude.radians().sin());
        if altitude <= 0.0 {
            return Irradiance::default();
        }
        // Spencer's (1971) series for the earth's distance from the sun.
        let (sin, cos) = (TAU * (day - 1.0) / 365.0).sin_cos();
        let nearness =
            1.00011 + 0.034221 * cos + 0.00128 * sin + 0.000719 * (cos * cos - sin * sin) + 0.000154 * sin * cos;
        let outside = SOLAR_CONSTANT * nearness;
        let air_mass =
            pressure_ratio(height) / pressure_ratio(0.0) / (up + 0.50572 * (altitude + 6.07995).powf(-1.6364));

        let (fh1, fh2) = ((-height / 8000.0).exp(), (-height / 1250.0).exp());
        let (cg1, cg2) = (5.09e-5 * height + 0.868, 3.92e-5 * height + 0.0387);
        let global = cg1 * outside * up * (-cg2 * air_mass * (fh1 + fh2 * (self.turbidity - 1.0))).exp();
        let beam = (0.664 + 0.163 / fh1) * outside * (-0.09 * air_mass * (self.turbidity - 1.0)).exp();
        let beam_share = 1.0 - (0.1 - 0.2 * (-self.turbidity).exp()) / (0.1 + 0.882 / fh1);
        let beam = beam.min(global * beam_share / up);
        let diffuse = global - beam * up;

        let (facing, level) = (self.normal().dot(direction(sun.altitude, sun.azimuth)).max(0.0), self.normal().z);
        let around_sun = beam / outside;
        Irradiance {
            sun: facing * (beam + diffuse * around_sun / up.max(0.01745)),
            sky: diffuse * (1.0 - around_sun).max(0.0) * (1.0 + level) / 2.0,
            ground: global * self.albedo * (1.0 - level) / 2.0,
        }
    }

    /// The share of the panel's even sky light that passes a skyline, given at equal steps from north.
    pub fn sky_share(&self, skyline: &[Degrees]) -> f64 {
        let (mut open, mut passing) = (0.0, 0.0);
        let normal = self.normal();
        for (step, edge) in skyline.iter().enumerate() {
            let azimuth = Degrees(step as f64 * 360.0 / skyline.len() as f64);
            for altitude in (0..90).map(f64::from) {
                let ray = direction(Degrees(altitude + 0.5), azimuth);
                let weight = normal.dot(ray).max(0.0) * ray.truncate().length();
                open += weight;
                passing += weight * (altitude + 1.0 - edge.0).clamp(0.0, 1.0);
            }
        }
        passing / open
    }

    fn normal(&self) -> DVec3 {
        direction(Degrees(90.0 - self.tilt.0), self.azimuth)
    }
}

/// East, north and up.
fn direction(altitude: Degrees, azimuth: Degrees) -> DVec3 {
    let ((up, level), (east, north)) = (altitude.radians().sin_cos(), azimuth.radians().sin_cos());
    DVec3::new(level * east, level * north, up)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_panel_in_a_30_degree_bowl_sees_three_quarters_of_the_sky() {
        let share = Panel::new(Degrees(0.0), Degrees(0.0)).sky_share(&[Degrees(30.0); 36]);
        assert!((share - 0.75).abs() < 1e-3, "{share}");
    }
}
