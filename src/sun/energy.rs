//! Sunshine on a panel.
//!
//! A clear sky is that of Ineichen and Perez (2002), with the air mass of Kasten and Young (1989). Light falls on the
//! panel as in Hay and Davies (1980): part of the diffuse light comes from around the sun, the rest evenly.

use std::{f64::consts::TAU, ops::Range};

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

impl Irradiance {
    /// From all three.
    pub fn total(self) -> f64 {
        self.sun + self.sky + self.ground
    }
}

/// The light before it falls on a panel, in watts a square metre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sunshine {
    /// From the sun's disc, on a surface that faces it.
    pub beam: f64,
    /// From the sky, on level ground.
    pub diffuse: f64,
    /// From both, on level ground.
    pub global: f64,
    /// The share of the diffuse light that comes from right around the sun.
    pub around_sun: f64,
}

impl Sunshine {
    /// A clear sky of a Linke `turbidity`, `height` metres above sea level, on a day of the year (from 1).
    pub fn clear(sun: SunPosition, height: f64, day: f64, turbidity: f64) -> Self {
        let (altitude, up, outside) = (sun.altitude.0, sun.altitude.radians().sin(), Self::above_the_air(day));
        if altitude <= 0.0 {
            return Self::default();
        }
        let air_mass =
            pressure_ratio(height) / pressure_ratio(0.0) / (up + 0.50572 * (altitude + 6.07995).powf(-1.6364));
        let (fh1, fh2) = ((-height / 8000.0).exp(), (-height / 1250.0).exp());
        let (cg1, cg2) = (5.09e-5 * height + 0.868, 3.92e-5 * height + 0.0387);
        let global = cg1 * outside * up * (-cg2 * air_mass * (fh1 + fh2 * (turbidity - 1.0))).exp();
        let beam = (0.664 + 0.163 / fh1) * outside * (-0.09 * air_mass * (turbidity - 1.0)).exp();
        let beam_share = 1.0 - (0.1 - 0.2 * (-turbidity).exp()) / (0.1 + 0.882 / fh1);
        let beam = beam.min(global * beam_share / up);
        Self { beam, diffuse: global - beam * up, global, around_sun: beam / outside }
    }

    /// The means of an interval, at one of its instants on a day of the year (from 1). While the sun is down, only the
    /// diffuse light is left.
    pub fn observed(sun: SunPosition, day: f64, [beam, diffuse, global]: [f64; 3]) -> Self {
        let beam = if sun.altitude.0 > 0.0 { beam } else { 0.0 };
        Self { beam, diffuse, global, around_sun: beam / Self::above_the_air(day) }
    }

    /// What comes from the sun and from right around it, on a surface that faces it. `up` is the sine of its altitude.
    pub fn with_the_sun(self, up: f64) -> f64 {
        // The sine of 1°, so that the light stays finite at the horizon.
        self.beam + self.diffuse * self.around_sun / up.max(0.01745)
    }

    /// What comes evenly from the rest of the sky, on level ground.
    pub fn even(self) -> f64 {
        self.diffuse * (1.0 - self.around_sun).max(0.0)
    }

    /// Watts a square metre above the atmosphere on a day of the year, by Spencer's (1971) series.
    pub(crate) fn above_the_air(day: f64) -> f64 {
        let (sin, cos) = (TAU * (day - 1.0) / 365.0).sin_cos();
        SOLAR_CONSTANT
            * (1.00011 + 0.034221 * cos + 0.00128 * sin + 0.000719 * (cos * cos - sin * sin) + 0.000154 * sin * cos)
    }
}

/// The watts that a system of 1 kW peak delivers with `light` W/m² on it, of which `passed` get through its glass, in
/// air of a `temperature` and a `wind`.
///
/// Power and the inverter follow PVWatts (Dobos 2014), with the standard module of its version 8. The cells'
/// temperature follows Faiman (2008).
pub(crate) fn photovoltaic_power(light: f64, passed: f64, temperature: f64, wind: f64) -> f64 {
    /// Crystalline silicon loses this share for each kelvin above 25 °C.
    const PER_KELVIN: f64 = 0.0037;
    /// Dirt, wiring, mismatch and the like.
    const SYSTEM_LOSS: f64 = 0.14;
    /// The most watts that the inverter delivers, and its nominal efficiency.
    const INVERTER: f64 = 1000.0 / 1.2;
    const EFFICIENCY: f64 = 0.96;
    let cells = temperature + light / (25.0 + 6.84 * wind);
    let direct_current = passed * (1.0 - PER_KELVIN * (cells - 25.0)) * (1.0 - SYSTEM_LOSS);
    // An inverter uses some power itself, which counts most in dim light.
    let load = direct_current * EFFICIENCY / INVERTER;
    let delivered = (0.9858 * load - 0.0162 * load * load - 0.0059) / 0.9637;
    INVERTER * delivered.clamp(0.0, 1.0)
}

/// The share of light that gets through a module's glass, relative to light that meets it squarely. `cosine` is that
/// of the angle of incidence.
///
/// Fresnel's equations give what the anti-reflective coating and the glass reflect, for both polarisations. The glass
/// absorbs a little along the ray, as in De Soto, Klein and Beckman (2006).
fn through_glass(cosine: f64) -> f64 {
    /// The refractive indices of air, the coating and the glass.
    const INDICES: [f64; 3] = [1.0, 1.29, 1.526];
    /// An extinction of 4 a metre, over 2 mm.
    const ABSORPTION: f64 = 4.0 * 0.002;
    let transmitted = |cosine: f64| {
        let cosines = INDICES.map(|index| (1.0 - (1.0 - cosine * cosine) / (index * index)).sqrt());
        let across = [0, 1, 2].map(|layer| INDICES[layer] * cosines[layer]);
        let along = [0, 1, 2].map(|layer| cosines[layer] / INDICES[layer]);
        let passing = |[air, coating, glass]: [f64; 3]| {
            let [outer, inner] = [(air, coating), (coating, glass)].map(|(a, b)| ((a - b) / (a + b)).powi(2));
            // Light also goes to and fro within the coating.
            (1.0 - outer) * (1.0 - inner) / (1.0 - outer * inner)
        };
        (passing(across) + passing(along)) * (-ABSORPTION / cosines[2]).exp()
    };
    if cosine > 0.0 { transmitted(cosine.min(1.0)) / transmitted(1.0) } else { 0.0 }
}

impl Panel {
    /// A panel in ordinary air over ordinary ground.
    pub fn new(tilt: Degrees, azimuth: Degrees) -> Self {
        Self { tilt, azimuth, turbidity: 3.0, albedo: 0.2 }
    }

    /// What reaches the panel of the `light` of an apparent `sun`.
    pub fn catches(&self, sun: SunPosition, light: Sunshine) -> Irradiance {
        let (normal, toward) = (self.normal(), direction(sun.altitude, sun.azimuth));
        Irradiance {
            sun: normal.dot(toward).max(0.0) * light.with_the_sun(toward.z),
            sky: light.even() * (1.0 + normal.z) / 2.0,
            ground: light.global * self.albedo * (1.0 - normal.z) / 2.0,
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

    /// The share of the light from around the `sun` that its glass lets through.
    pub(crate) fn glass_passes_sun(&self, sun: SunPosition) -> f64 {
        through_glass(self.normal().dot(direction(sun.altitude, sun.azimuth)))
    }

    /// The share of the even light from between two whole degrees of altitude that its glass lets through: the mean
    /// over all directions, as in Marion (2017).
    pub(crate) fn glass_passes_even(&self, altitudes: Range<i32>) -> f64 {
        let (mut arriving, mut passing) = (0.0, 0.0);
        let normal = self.normal();
        for altitude in altitudes {
            for azimuth in (0..360).step_by(3) {
                let ray = direction(Degrees(f64::from(altitude) + 0.5), Degrees(azimuth.into()));
                let weight = normal.dot(ray).max(0.0) * ray.truncate().length();
                arriving += weight;
                passing += weight * through_glass(normal.dot(ray));
            }
        }
        if arriving > 0.0 { passing / arriving } else { 0.0 }
    }

    /// Why its numbers make no sense, if they do not.
    pub fn check(&self) -> Result<(), &'static str> {
        let within = |value: f64, least, most| (least..=most).contains(&value);
        if !(within(self.tilt.0, 0.0, 90.0) && within(self.azimuth.0, 0.0, 360.0)) {
            return Err("a panel's tilt must be 0 to 90°, and its azimuth 0 to 360°");
        }
        let sound = within(self.turbidity, 1.0, 10.0) && within(self.albedo, 0.0, 1.0);
        sound.then_some(()).ok_or("turbidity must be 1 to 10, and albedo 0 to 1")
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
    fn glass_reflects_as_in_pvlib() {
        // By `pvlib.iam.physical` and `marion_diffuse`, with `n_ar=1.29`.
        for (angle, share) in
            [(0.0, 1.0000), (45.0, 0.9917), (60.0, 0.9609), (75.0, 0.8124), (85.0, 0.4363), (100.0, 0.0000)]
        {
            assert!((through_glass(f64::to_radians(angle).cos()) - share).abs() < 1e-4, "{angle}");
        }
        let panel = Panel::new(Degrees(30.0), Degrees(90.0));
        assert!((panel.glass_passes_even(0..90) - 0.9658).abs() < 1e-4);
        assert!((panel.glass_passes_even(-90..0) - 0.7919).abs() < 1e-4);
    }

    #[test]
    fn the_inverter_idles_in_dim_light_and_limits_bright_light() {
        let power = |light| photovoltaic_power(0.0, light, 25.0, 0.0);
        // By `pvlib.inverter.pvwatts`.
        assert!((power(100.0) - 79.21).abs() < 0.01);
        assert_eq!([power(0.0), power(5.0), power(1200.0)], [0.0, 0.0, 1000.0 / 1.2]);
    }

    #[test]
    fn a_flat_panel_in_a_30_degree_bowl_sees_three_quarters_of_the_sky() {
        let share = Panel::new(Degrees(0.0), Degrees(0.0)).sky_share(&[Degrees(30.0); 36]);
        assert!((share - 0.75).abs() < 1e-9, "{share}");
    }
}
