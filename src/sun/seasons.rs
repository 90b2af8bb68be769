use super::{Sun, TimeOutOfRange};

const DAY: f64 = 86_400_000.0;

/// A year's March equinox, June solstice, September equinox and December solstice in Unix milliseconds: the
/// instants at which the sun crosses the equator or turns back. They are within ten minutes of an almanac's.
pub fn seasons(year: i32) -> Result<[f64; 4], TimeOutOfRange> {
    let new_year = f64::from(year.saturating_sub(1970)) * 365.2425 * DAY;
    let north = |time: f64| Sun::at_unix_ms(time).map(|sun| sun.direction().z);
    let mut instants = [78.0, 171.0, 265.0, 354.0].map(|day| new_year + day * DAY);
    for (quarter, instant) in instants.iter_mut().enumerate() {
        let measure = |time: f64| match quarter % 2 {
            0 => north(time),
            _ => Ok(north(time + DAY)? - north(time - DAY)?),
        };
        // The measure is nearly straight around its zero, so Newton's method needs few steps.
        for _ in 0..3 {
            let here = measure(*instant)?;
            *instant -= here / (measure(*instant + DAY)? - here) * DAY;
        }
    }
    Ok(instants.map(f64::round))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seasons_of_2026_match_the_almanac() {
        let almanac = ["2026-03-20T14:46Z", "2026-06-21T08:24Z", "2026-09-23T00:05Z", "2026-12-21T20:50Z"];
        for (found, stated) in seasons(2026).unwrap().into_iter().zip(almanac) {
            let minutes = (found - stated.parse::<jiff::Timestamp>().unwrap().as_millisecond() as f64) / 60_000.0;
            assert!(minutes.abs() < 10.0, "{stated}: {minutes}");
        }
    }
}
