//! The rays of a skyline, numbered clockwise from north.

use crate::geo::Degrees;

/// A skyline's rays in each degree of azimuth. The sun needs about a minute from one to the next.
pub const RAYS_PER_DEGREE: usize = 4;

/// The rays of a skyline.
pub const RAYS: usize = 360 * RAYS_PER_DEGREE;

pub fn azimuth_of(ray: usize) -> Degrees {
    Degrees(ray as f64 / RAYS_PER_DEGREE as f64)
}

/// The rays to either side of an azimuth, and how far it is from the first to the second.
pub fn rays_around(azimuth: Degrees) -> ([usize; 2], f64) {
    let at = azimuth.0.rem_euclid(360.0) * RAYS_PER_DEGREE as f64;
    ([0, 1].map(|next| (at as usize + next) % RAYS), at.fract())
}

pub fn nearest_ray(azimuth: Degrees) -> usize {
    let (rays, share) = rays_around(azimuth);
    rays[usize::from(share >= 0.5)]
}
