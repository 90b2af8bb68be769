use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DMat3, DVec2};

use super::{Sun, TimeOutOfRange};

const DAY: f64 = 86_400_000.0;
const YEAR: f64 = 365.2425 * DAY;
/// 2000-01-01T12:00Z, from which the series below count.
const J2000: f64 = 946_728_000_000.0;
/// The tilt of the earth's axis, in radians. Its drift does not move the longitudes 0°, 90°, 180° and 270°.
const OBLIQUITY: f64 = 0.409_09;

/// A year's March equinox, June solstice, September equinox and December solstice in Unix milliseconds. As in almanacs,
/// they are the instants at which the sun's apparent longitude is 0°, 90°, 180° and 270°. They are within half a minute
/// of an almanac's, as far as the earth's rotation is known.
pub fn seasons(year: i32) -> Result<[f64; 4], TimeOutOfRange> {
    let new_year = f64::from(year.saturating_sub(1970)) * YEAR;
    let mut instants = [78.0, 171.0, 265.0, 354.0].map(|day| new_year + day * DAY);
    for (quarter, instant) in (0..).zip(&mut instants) {
        let wanted = DVec2::from_angle(f64::from(quarter) * FRAC_PI_2);
        // The sun keeps within 3.4% of its mean pace, so each step leaves a thirtieth of the error.
        for _ in 0..5 {
            let found = on_ecliptic(*instant)?;
            *instant += found.perp_dot(wanted).atan2(found.dot(wanted)) / TAU * YEAR;
        }
    }
    Ok(instants.map(f64::round))
}

/// The sun's direction in the plane of the ecliptic, with x toward the true equinox.
fn on_ecliptic(time: f64) -> Result<DVec2, TimeOutOfRange> {
    let earth_fixed = Sun::at_unix_ms(time)?.direction();
    Ok((DMat3::from_rotation_x(-OBLIQUITY) * DMat3::from_rotation_z(sidereal_angle(time)) * earth_fixed).truncate())
}

/// How far Greenwich has turned past the true equinox, in radians: the IAU's 1982 mean sidereal time, and nutation.
fn sidereal_angle(time: f64) -> f64 {
    let days = (time - J2000) / DAY;
    let centuries = days / 36_525.0;
    let mean =
        280.460_618_37 + 360.985_647_366_29 * days + centuries.powi(2) * (0.000_387_933 - centuries / 38_710_000.0);
    // The four largest terms in longitude: arcseconds, phase in degrees, and degrees a century. They follow the moon's
    // node, the sun and the moon. The others add up to less than 0.5″, which the sun covers in 12 seconds.
    let terms = [
        (-17.2, 125.045, -1934.136),
        (0.206, 250.089, -3868.273),
        (-1.319, 200.933, 72_001.54),
        (-0.227, 76.633, 962_535.763),
    ];
    let nutation: f64 =
        terms.iter().map(|(size, phase, rate)| size * (phase + rate * centuries).to_radians().sin()).sum();
    (mean + nutation / 3600.0 * OBLIQUITY.cos()).to_radians()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The instants are from JPL's DE421, by Skyfield's `almanac.seasons`.
    #[test]
    fn the_seasons_match_the_almanac_to_a_quarter_of_a_minute() {
        for (year, almanac) in [
            (1900, ["03-21T01:39:00", "06-21T21:39:46", "09-23T12:20:10", "12-22T06:41:33"]),
            (1950, ["03-21T04:35:07", "06-21T23:36:00", "09-23T14:43:32", "12-22T10:13:18"]),
            (1988, ["03-20T09:38:36", "06-21T03:56:31", "09-22T19:28:50", "12-21T15:27:52"]),
            (2017, ["03-20T10:28:38", "06-21T04:24:09", "09-22T20:01:48", "12-21T16:27:57"]),
            (2026, ["03-20T14:45:57", "06-21T08:24:30", "09-23T00:05:13", "12-21T20:50:14"]),
        ] {
            for (found, stated) in seasons(year).unwrap().into_iter().zip(almanac) {
                let stated: jiff::Timestamp = format!("{year}-{stated}Z").parse().unwrap();
                let seconds = (found - stated.as_millisecond() as f64) / 1000.0;
                assert!(seconds.abs() < 15.0, "{stated}: {seconds} s");
            }
        }
    }

    /// This needs no almanac: it holds only if the sidereal angle is the one that the sun's position was made with.
    #[test]
    fn the_sun_is_over_the_equator_at_the_equinoxes_of_any_century() {
        for year in (1001..2999).step_by(37) {
            let [march, _, september, _] = seasons(year).unwrap();
            for instant in [march, september] {
                let north = Sun::at_unix_ms(instant).unwrap().direction().z;
                let arcseconds = north.to_degrees() * 3600.0;
                assert!(arcseconds.abs() < 1.0, "{year}: {arcseconds}″");
            }
        }
    }
}
