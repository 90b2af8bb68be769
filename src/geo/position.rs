use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::{GeoError, MAX_LATITUDE};

/// Of the WGS84 ellipsoid.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// An angle in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Degrees(pub f64);

impl Degrees {
    /// The angle of so many radians.
    pub fn from_radians(radians: f64) -> Self {
        Self(radians.to_degrees())
    }

    /// The angle in radians.
    pub fn radians(self) -> f64 {
        self.0.to_radians()
    }

    /// The nearest of the eight points of the compass to this azimuth, such as `north-east`.
    pub fn compass_point(self) -> &'static str {
        const POINTS: [&str; 8] =
            ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
        POINTS[(self.0.rem_euclid(360.0) / 45.0).round() as usize % 8]
    }
}

/// A WGS84 position in degrees. Longitudes past ±180 name copies of the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LonLat {
    /// Degrees east of Greenwich.
    pub lon: f64,
    /// Degrees north of the equator.
    pub lat: f64,
}

impl LonLat {
    /// A position that is checked to lie on the map.
    pub fn new(lon: f64, lat: f64) -> Result<Self, GeoError> {
        if !lon.is_finite() {
            Err(GeoError::Longitude(lon))
        } else if lat.abs() <= MAX_LATITUDE + 1e-6 {
            Ok(Self { lon, lat })
        } else {
            Err(GeoError::Latitude(lat))
        }
    }

    /// The great-circle distance to another place in metres.
    pub fn distance(self, to: Self) -> f64 {
        let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let across = self.lat.to_radians().cos() * to.lat.to_radians().cos() * haversine(to.lon - self.lon);
        2.0 * super::EARTH_RADIUS * (haversine(to.lat - self.lat) + across).sqrt().min(1.0).asin()
    }

    /// The position on the Web Mercator square.
    pub fn to_mercator(self) -> Mercator {
        let north = self.lat.clamp(-MAX_LATITUDE, MAX_LATITUDE).to_radians().sin().atanh();
        Mercator(DVec2::new(self.lon / 360.0 + 0.5, 0.5 - north / TAU))
    }

    /// Metres on the WGS84 ellipsoid that one Mercator unit spans here, along x and along y.
    /// The two differ by up to 0.7%, because Web Mercator projects the ellipsoid as if it were a sphere.
    pub fn metres_per_unit(self) -> DVec2 {
        let (sin, cos) = self.lat.to_radians().sin_cos();
        let w = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
        DVec2::new(1.0, (1.0 - ECCENTRICITY_SQUARED) / w) * (TAU * EQUATORIAL_RADIUS * cos / w.sqrt())
    }

    /// Metres from the earth's centre to the WGS84 ellipsoid here: x through (0°, 0°), y through (90° E, 0°), z north.
    pub(crate) fn to_earth_fixed(self) -> DVec3 {
        let (sin, cos) = self.lat.to_radians().sin_cos();
        let radius = EQUATORIAL_RADIUS / (1.0 - ECCENTRICITY_SQUARED * sin * sin).sqrt();
        (DVec2::from_angle(self.lon.to_radians()) * cos).extend((1.0 - ECCENTRICITY_SQUARED) * sin) * radius
    }

    /// The direction in which another place lies, clockwise from north, on the WGS84 ellipsoid.
    pub fn azimuth_to(self, to: Self) -> Degrees {
        let local = self.local_axes().transpose() * (to.to_earth_fixed() - self.to_earth_fixed());
        Degrees(local.x.atan2(local.y).to_degrees().rem_euclid(360.0))
    }

    /// East, north and up here, as earth-fixed columns.
    pub(crate) fn local_axes(self) -> glam::DMat3 {
        let (sin_lon, cos_lon) = self.lon.to_radians().sin_cos();
        let (sin_lat, cos_lat) = self.lat.to_radians().sin_cos();
        glam::DMat3::from_cols(
            DVec3::new(-sin_lon, cos_lon, 0.0),
            DVec3::new(-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat),
            DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat),
        )
    }

    /// The Mercator offset of one metre toward `azimuth` (clockwise from north).
    pub fn metre_toward(self, azimuth: Degrees) -> DVec2 {
        let (sin, cos) = azimuth.radians().sin_cos();
        DVec2::new(sin, -cos) / self.metres_per_unit()
    }
}

/// A position on the Web Mercator square: x runs from 0 to 1 eastward, y from 0 to 1 southward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mercator(pub DVec2);

impl Mercator {
    /// The position in degrees.
    pub fn to_lon_lat(self) -> LonLat {
        LonLat { lon: self.0.x * 360.0 - 180.0, lat: (PI - TAU * self.0.y).sinh().atan().to_degrees() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_survives_the_round_trip_through_mercator() {
        let back = LonLat { lon: 540.25, lat: -47.3 }.to_mercator().to_lon_lat();
        assert!((back.lon - 540.25).abs() < 1e-10 && (back.lat + 47.3).abs() < 1e-10);
    }

    #[test]
    fn a_degree_at_45_north_has_its_wgs84_length() {
        let at = LonLat { lon: 0.0, lat: 45.0 };
        let degree = at.metres_per_unit() / 360.0;
        assert!((degree.x - 78_847.0).abs() < 1.0);
        assert!((degree.y / at.lat.to_radians().cos() - 111_132.0).abs() < 1.0);
    }

    #[test]
    fn poles_and_nan_are_refused() {
        assert_eq!(LonLat::new(0.0, 90.0), Err(GeoError::Latitude(90.0)));
        assert!(LonLat::new(f64::NAN, 0.0).is_err() && LonLat::new(0.0, f64::NAN).is_err());
    }
}
