use glam::DVec3;
use jiff::Timestamp;
use serde::Serialize;
use solar_positioning::{Location, SolarPositions, delta_t, time::JulianDate};

use super::refraction;
use crate::geo::{Degrees, LonLat};

/// Half of the 0.53° that the sun's disc spans.
pub const DISC_RADIUS: Degrees = Degrees(0.265);

/// The earth's radius in astronomical units.
const PARALLAX: f64 = 4.2635e-5;

/// The sun at one instant. Making it runs SPA once; each place then costs a few multiplications.
/// [`Moon::light`](super::Moon::light) makes one that stands where the moon does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// In Unix milliseconds, unless it was placed by hand.
    time: Option<f64>,
    direction: DVec3,
    /// The earth's radius as a share of the distance.
    parallax: f64,
}

/// The centre of the sun's disc in a place's sky.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SunPosition {
    /// Above the horizontal.
    pub altitude: Degrees,
    /// Clockwise from north, 0 to 360.
    pub azimuth: Degrees,
}

/// A time for which the sun's position is not computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the time must lie in the years 1000 to 2999")]
pub struct TimeOutOfRange;

impl Sun {
    /// The sun at an instant in the years 1000 to 2999.
    pub fn at(time: Timestamp) -> Result<Self, TimeOutOfRange> {
        Self::at_unix_ms(time.as_millisecond() as f64)
    }

    /// The sun so many milliseconds after 1970-01-01T00:00Z.
    pub fn at_unix_ms(milliseconds: f64) -> Result<Self, TimeOutOfRange> {
        let days = milliseconds / 86_400_000.0;
        // Where the equator meets the prime meridian, up, east and north are the earth-fixed axes.
        let seen = JulianDate::new(days + 2_440_587.5, delta_t(milliseconds)?)
            .and_then(|date| {
                SolarPositions::new().at_from_julian(date, Location { latitude: 0.0, longitude: 0.0 }, 0.0, None)
            })
            .map_err(|_| TimeOutOfRange)?;
        let (up, level) = seen.elevation_angle().to_radians().sin_cos();
        let (east, north) = seen.azimuth().to_radians().sin_cos();
        Ok(Self::toward(DVec3::new(up + PARALLAX, level * east, level * north), PARALLAX).timed(milliseconds))
    }

    /// The sun that stands at a true altitude and azimuth in the sky of `place`, whatever the calendar allows.
    pub fn standing(position: SunPosition, place: LonLat) -> Self {
        Self::toward(place.local_axes() * (position.vector() + DVec3::Z * PARALLAX), PARALLAX)
    }

    /// The sun that lies along an earth-fixed vector.
    pub(super) fn toward(direction: DVec3, parallax: f64) -> Self {
        Self { time: None, direction: direction.normalize(), parallax }
    }

    /// The earth's radius as a share of the distance: the radians by which it stands lower on the horizon.
    pub(crate) fn parallax(self) -> f64 {
        self.parallax
    }

    /// The unit vector from the earth's centre to the sun: x through (0°, 0°), y through (90° E, 0°), z north.
    pub fn direction(self) -> DVec3 {
        self.direction
    }

    /// Its instant in Unix milliseconds. One from [`Sun::standing`] has none.
    pub fn time(self) -> Option<f64> {
        self.time
    }

    pub(super) fn timed(self, milliseconds: f64) -> Self {
        Self { time: Some(milliseconds), ..self }
    }

    /// Where the sun would be seen from `place` without an atmosphere.
    pub fn true_position(self, place: LonLat) -> SunPosition {
        self.seen_toward(place.local_axes().transpose() * self.direction)
    }

    /// What gives the true position of many suns at one place, if that is above an altitude.
    pub(crate) fn above(lowest: Degrees, place: LonLat) -> impl Fn(Self) -> Option<SunPosition> {
        let (to_local, least) = (place.local_axes().transpose(), lowest.radians().sin());
        move |sun| {
            Some(to_local * sun.direction)
                .filter(|local| local.z - sun.parallax > least)
                .map(|local| sun.seen_toward(local))
        }
    }

    /// Its true position, if it lies in a direction east, north and up from the earth's centre.
    fn seen_toward(self, local: DVec3) -> SunPosition {
        SunPosition {
            altitude: Degrees::from_radians((local.z - self.parallax).atan2(local.truncate().length())),
            azimuth: Degrees(local.x.atan2(local.y).to_degrees().rem_euclid(360.0)),
        }
    }

    /// Where the sun is seen from `height` metres above sea level at `place`, refraction included.
    pub fn position(self, place: LonLat, height: f64) -> SunPosition {
        let SunPosition { altitude, azimuth } = self.true_position(place);
        SunPosition { altitude: Degrees(altitude.0 + refraction(altitude, height).0), azimuth }
    }
}

impl SunPosition {
    /// The unit vector toward it: east, north and up.
    pub fn vector(self) -> DVec3 {
        let (up, level) = self.altitude.radians().sin_cos();
        let (east, north) = self.azimuth.radians().sin_cos();
        DVec3::new(level * east, level * north, up)
    }

    /// The angle between two places in the sky.
    pub fn separation(self, other: Self) -> Degrees {
        Degrees::from_radians(2.0 * (self.vector().distance(other.vector()) / 2.0).min(1.0).asin())
    }
}

/// The seconds by which terrestrial time is ahead of universal time at an instant in Unix milliseconds.
pub(super) fn delta_t(milliseconds: f64) -> Result<f64, TimeOutOfRange> {
    let year = Some(1970.0 + milliseconds / 86_400_000.0 / 365.2425).filter(|year| (1000.0..3000.0).contains(year));
    year.and_then(|year| delta_t::estimate(year).ok()).ok_or(TimeOutOfRange)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reda and Andreas (2008), table A5.1. Its air (820 hPa, 11 °C) refracts 0.0001° more than the standard one.
    #[test]
    fn the_sun_matches_the_published_spa_example() {
        let sun = Sun::at("2003-10-17T12:30:30-07:00".parse().unwrap()).unwrap();
        let seen = sun.position(LonLat { lon: -105.1786, lat: 39.742_476 }, 1830.14);
        assert!((90.0 - seen.altitude.0 - 50.111_62).abs() < 1.2e-4, "{seen:?}");
        assert!((seen.azimuth.0 - 194.340_24).abs() < 5e-5, "{seen:?}");
    }

    #[test]
    fn refraction_keeps_its_value_below_the_horizon() {
        assert_eq!(refraction(Degrees(-0.9), 0.0), refraction(Degrees(-30.0), 0.0));
        assert!((refraction(Degrees(-0.9), 0.0).0 - 0.62).abs() < 0.001);
    }

    #[test]
    fn a_placed_sun_stands_where_it_was_put() {
        let place = LonLat { lon: 170.0, lat: -45.0 };
        let seen =
            Sun::standing(SunPosition { altitude: Degrees(4.0), azimuth: Degrees(300.0) }, place).true_position(place);
        assert!((seen.altitude.0 - 4.0).abs() < 1e-5 && (seen.azimuth.0 - 300.0).abs() < 1e-9);
    }

    #[test]
    fn times_beyond_the_range_are_refused() {
        assert_eq!(Sun::at_unix_ms(f64::NAN), Err(TimeOutOfRange));
        assert_eq!(Sun::at("3001-01-01T00:00Z".parse().unwrap()), Err(TimeOutOfRange));
    }
}
