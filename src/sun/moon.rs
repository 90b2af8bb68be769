//! The moon, and the choice between it and the sun.

use std::{f64::consts::TAU, fmt, str::FromStr};

use glam::{DMat3, DVec3};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Sun, SunPosition, TimeOutOfRange, lunar_series, position::delta_t};
use crate::geo::{Degrees, EARTH_RADIUS, LonLat};

const RADIUS_KM: f64 = 1737.4;

/// What casts the shadows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Body {
    /// The sun.
    #[default]
    Sun,
    /// The moon, whatever its phase and by day too.
    Moon,
}

/// A name that is neither `sun` nor `moon`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the body must be 'sun' or 'moon'")]
pub struct UnknownBody;

impl Body {
    /// Its light at an instant, for whatever takes a [`Sun`].
    pub fn at(self, time: Timestamp) -> Result<Sun, TimeOutOfRange> {
        self.at_unix_ms(time.as_millisecond() as f64)
    }

    /// Its light so many milliseconds after 1970-01-01T00:00Z.
    pub fn at_unix_ms(self, milliseconds: f64) -> Result<Sun, TimeOutOfRange> {
        match self {
            Self::Sun => Sun::at_unix_ms(milliseconds),
            Self::Moon => Moon::at_unix_ms(milliseconds).map(Moon::light),
        }
    }
}

impl FromStr for Body {
    type Err = UnknownBody;

    fn from_str(name: &str) -> Result<Self, UnknownBody> {
        [Self::Sun, Self::Moon].into_iter().find(|body| name.eq_ignore_ascii_case(&body.to_string())).ok_or(UnknownBody)
    }
}

impl fmt::Display for Body {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Self::Sun { "sun" } else { "moon" })
    }
}

/// The moon at one instant. Eclipses are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moon {
    /// Earth-fixed, in kilometres from the earth's centre.
    centre: DVec3,
    /// Turns of ecliptic longitude ahead of the sun: 0 when new, a half when full.
    age: f64,
    lit_share: f64,
}

impl Moon {
    /// The moon at an instant in the years 1000 to 2999.
    pub fn at(time: Timestamp) -> Result<Self, TimeOutOfRange> {
        Self::at_unix_ms(time.as_millisecond() as f64)
    }

    /// The moon so many milliseconds after 1970-01-01T00:00Z.
    pub fn at_unix_ms(milliseconds: f64) -> Result<Self, TimeOutOfRange> {
        let days = milliseconds / 86_400_000.0 - 10_957.5;
        let centuries = (days + delta_t(milliseconds)? / 86_400.0) / 36_525.0;
        let moon = lunar_series::ecliptic(centuries);

        // Nutation by its largest term; the next is 0.0004°. Sidereal time is Meeus's equation 12.4.
        let (sin_node, cos_node) = (125.044_52 - 1_934.136_261 * centuries).to_radians().sin_cos();
        let nutation = (-17.2 / 3600.0 * sin_node).to_radians();
        let obliquity = (23.439_291 - 0.013_004_2 * centuries + 9.2 / 3600.0 * cos_node).to_radians();
        let sidereal = (280.460_618_37 + 360.985_647_366_29 * days + 0.000_387_933 * centuries.powi(2)).to_radians();
        let to_earth = DMat3::from_rotation_z(-sidereal - nutation * obliquity.cos())
            * DMat3::from_rotation_x(obliquity)
            * DMat3::from_rotation_z(moon.longitude + nutation);
        let (north, level) = moon.latitude.sin_cos();

        // The angle at the moon between the earth and the sun, which is 149.6 million km away (Meeus, 48.3).
        let ahead = moon.longitude - moon.sun_longitude;
        let elongation = (level * ahead.cos()).acos();
        let phase_angle = elongation.sin().atan2(moon.kilometres / 149.6e6 - elongation.cos());
        Ok(Self {
            centre: to_earth * DVec3::new(level, 0.0, north) * moon.kilometres,
            age: (ahead / TAU).rem_euclid(1.0),
            lit_share: (1.0 + phase_angle.cos()) / 2.0,
        })
    }

    /// The moon as a source of light: it has the moon's direction and parallax, and goes wherever a [`Sun`] does.
    /// Its positions take the earth as a sphere, and so are up to 0.004° off those of [`Moon::position`].
    pub fn light(self) -> Sun {
        Sun::toward(self.centre, EARTH_RADIUS / 1000.0 / self.centre.length())
    }

    /// Where its centre would be seen from sea level at `place` without an atmosphere.
    pub fn true_position(self, place: LonLat) -> SunPosition {
        self.seen_from(place).true_position(place)
    }

    /// Where its centre is seen from `height` metres above sea level at `place`, with the sun's refraction.
    pub fn position(self, place: LonLat, height: f64) -> SunPosition {
        self.seen_from(place).position(place, height)
    }

    /// The width of its disc as seen from `place`.
    pub fn diameter(self, place: LonLat) -> Degrees {
        Degrees::from_radians(2.0 * (RADIUS_KM / self.way_from(place).length()).asin())
    }

    /// The share of its disc that is lit, from 0 to 1.
    pub fn lit_share(self) -> f64 {
        self.lit_share
    }

    /// The name of its phase. New, full and the quarters each last a day either side of their instant.
    pub fn phase(self) -> &'static str {
        const EXACT: [&str; 4] = ["new moon", "first quarter", "full moon", "last quarter"];
        const BETWEEN: [&str; 4] = ["waxing crescent", "waxing gibbous", "waning gibbous", "waning crescent"];
        let quarters = 4.0 * self.age;
        if (quarters - quarters.round()).abs() < 4.0 / 29.53 {
            EXACT[quarters.round() as usize % 4]
        } else {
            BETWEEN[quarters as usize % 4]
        }
    }

    fn way_from(self, place: LonLat) -> DVec3 {
        self.centre - place.to_earth_fixed() / 1000.0
    }

    fn seen_from(self, place: LonLat) -> Sun {
        Sun::toward(self.way_from(place), 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// At the greatest eclipse of 8 April 2024, near Nazas in Mexico, the moon covered the sun.
    #[test]
    fn the_moon_covers_the_sun_in_a_total_eclipse() {
        let (time, place) = ("2024-04-08T18:17:20Z".parse().unwrap(), LonLat { lon: -104.14, lat: 25.29 });
        let (moon, sun) = (Moon::at(time).unwrap(), Sun::at(time).unwrap().true_position(place));
        for seen in [moon.true_position(place), moon.light().true_position(place)] {
            assert!(seen.separation(sun).0 < 0.01, "{seen:?} {sun:?}");
        }
        assert!(moon.lit_share() < 0.001 && moon.phase() == "new moon");
        assert!((moon.diameter(place).0 - 0.563).abs() < 0.0005);
    }

    #[test]
    fn phases_follow_each_other_through_a_month() {
        let phase = |day: u8| Moon::at(format!("2026-03-{day:02}T12:00Z").parse().unwrap()).unwrap().phase();
        let names = [3, 7, 11, 15, 19, 22, 25, 29].map(phase).join(", ");
        let all = "full moon, waning gibbous, last quarter, waning crescent, new moon, waxing crescent, first quarter, \
                   waxing gibbous";
        assert_eq!(names, all);
        assert_eq!(Moon::at_unix_ms(f64::NAN), Err(TimeOutOfRange));
    }
}
