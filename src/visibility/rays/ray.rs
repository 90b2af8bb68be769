//! A line of sight on the Mercator square.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::{
    geo::{Degrees, LonLat, Mercator, OPTICAL_RADIUS, texels_at},
    visibility::{MAX_REACH, Patch, Ring},
};

/// The great circle that leaves a place toward an azimuth, as a parabola on the Mercator square.
#[derive(Clone, Copy)]
pub struct Ray {
    origin: DVec2,
    per_metre: DVec2,
    per_square_metre: DVec2,
}

impl Ray {
    /// The ray from `origin`, which is `place` on the Mercator square.
    pub fn new(origin: Mercator, place: LonLat, azimuth: Degrees) -> Self {
        let per_metre = place.metre_toward(azimuth);
        let convergence = place.lat.to_radians().sin() * TAU;
        let per_square_metre = per_metre.rotate(DVec2::new(-per_metre.y, per_metre.x)) * convergence / 2.0;
        Self { origin: origin.0, per_metre, per_square_metre }
    }

    /// The position so many metres along.
    pub fn at(&self, metres: f64) -> DVec2 {
        self.origin + (self.per_metre + self.per_square_metre * metres) * metres
    }

    /// The Mercator step of its first metre.
    pub fn heading(&self) -> DVec2 {
        self.per_metre
    }

    /// The metres along the ray that each ring serves.
    pub fn ring_ranges(&self, patch: &Patch, rings: &[Ring]) -> impl Iterator<Item = (f64, f64)> {
        let texel = self.texel(patch.zoom);
        rings.iter().scan(patch.lead() * texel, move |from, ring| {
            let to = (ring.reach * texel).min(MAX_REACH).max(*from);
            Some((std::mem::replace(from, to), to))
        })
    }

    /// The length of a texel along the ray in metres.
    pub fn texel(&self, zoom: u8) -> f64 {
        self.per_metre.length_recip() / texels_at(zoom)
    }
}

/// The distance beyond which a line that leaves an eye at `slope` stays above ground `rise` metres higher.
pub fn clears_after(rise: f64, slope: f64) -> f64 {
    let square = slope * slope + 2.0 * rise / OPTICAL_RADIUS;
    if square > 0.0 { OPTICAL_RADIUS * (square.sqrt() - slope) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_keeps_to_its_great_circle_for_a_hundred_kilometres() {
        let place = LonLat { lon: 11.0, lat: 60.0 };
        let end = Mercator(Ray::new(place.to_mercator(), place, Degrees(70.0)).at(100_000.0)).to_lon_lat();
        // The direct geodesic problem on WGS84, as PROJ solves it.
        let truth = LonLat { lon: 12.69943, lat: 60.29614 };
        let miss = ((end.to_mercator().0 - truth.to_mercator().0) * truth.metres_per_unit()).length();
        assert!(miss < 30.0, "{miss}");
    }
}
