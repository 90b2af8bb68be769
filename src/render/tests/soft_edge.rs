use glam::DVec2;

use super::Site;
use crate::{
    geo::{Degrees, LonLat, Mercator, OPTICAL_RADIUS},
    sun::DISC_RADIUS,
};

/// Two ridges across the morning sun, with waving crests.
fn ridges(at: DVec2) -> f64 {
    let ridge = |east: f64, height: f64| height * (-((at.x - east) / 500.0).powi(2)).exp();
    ridge(2500.0, 420.0 + 60.0 * (at.y / 500.0).sin()) + ridge(7000.0, 1150.0 + 150.0 * (at.y / 800.0).cos())
}

/// The share of the sun's disc above the skyline, from the hills' own formula in steps of 5 m and the area of a segment.
fn by_brute_force(from: DVec2, altitude: Degrees, azimuth: Degrees) -> f64 {
    let toward = DVec2::from(azimuth.radians().sin_cos());
    let slope =
        |metres: f64| (ridges(from + toward * metres) - ridges(from)) / metres - metres / (2.0 * OPTICAL_RADIUS);
    let skyline = (1..3000).map(|step| slope(5.0 * f64::from(step))).fold(0.0, f64::max).atan();
    let clearance = ((altitude.radians() - skyline) / DISC_RADIUS.radians()).clamp(-1.0, 1.0);
    0.5 + (clearance * (1.0 - clearance * clearance).sqrt() + clearance.asin()) / std::f64::consts::PI
}

#[test]
fn the_soft_edge_shows_the_share_of_the_disc_that_brute_force_finds() {
    let origin = LonLat { lon: 11.0, lat: 47.0 };
    let mut site = Site::new(origin, 14, 256, ridges);
    site.look(13.0, [320, 200]);
    for (altitude, azimuth) in [(9.0, 90.0), (10.0, 105.0), (8.0, 70.0)] {
        let sun = site.sun(altitude, azimuth, 0.0);
        let picture = site.shade(sun);
        let mut errors = Vec::new();
        // Under the last sun, both ridges hide part of the disc from the top rows.
        for index in (0..320 * 200).step_by(23).chain(0..320 * 3) {
            let Mercator(centre) = picture.grid.centre([index % 320, index / 320].into());
            let from = (centre - origin.to_mercator().0) * origin.metres_per_unit() * DVec2::new(1.0, -1.0);
            let seen = sun.position(Mercator(centre).to_lon_lat(), ridges(from));
            let (truth, drawn) =
                (by_brute_force(from, seen.altitude, seen.azimuth), f64::from(picture.shares[index as usize]));
            if [truth, drawn].iter().any(|share| (0.01..0.99).contains(share)) || (truth - drawn).abs() > 0.01 {
                errors.push((truth - drawn).abs());
            }
        }
        let (mean, worst) =
            (errors.iter().sum::<f64>() / errors.len() as f64, errors.iter().copied().fold(0.0, f64::max));
        assert!(
            errors.len() > 100 && mean < 0.017 && worst < 0.042,
            "{} in the edge: {mean}, at worst {worst}",
            errors.len()
        );
    }
}
