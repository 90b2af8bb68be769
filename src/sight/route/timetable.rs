//! When each point of a route is reached.

use jiff::Timestamp;

use crate::sight::SightError;

/// How fast someone moves. The time for the distance and the time for the ascent are added.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Pace {
    /// Kilometres an hour on the level.
    pub speed: f64,
    /// Metres of ascent an hour. Infinity leaves climbing out.
    pub climb: f64,
}

impl Default for Pace {
    /// Naismith's rule for walkers.
    fn default() -> Self {
        Self { speed: 5.0, climb: 600.0 }
    }
}

impl Pace {
    pub(crate) fn check(self) -> Result<(), SightError> {
        let is_sound = (0.1..=1000.0).contains(&self.speed) && self.climb >= 10.0;
        is_sound
            .then_some(())
            .ok_or_else(|| SightError::OutOfRange("a pace must be 0.1 to 1,000 km/h, and climb at least 10 m/h".into()))
    }
}

/// Where a route's times come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// When its first point is left.
    pub start: Timestamp,
    /// Without one, the route keeps its recorded timing if that is usable, and the default pace if not.
    pub pace: Option<Pace>,
}

/// Why a track's own times are not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TimeProblem {
    /// It has none, or none at its start or end.
    #[error("the track has no times from start to end")]
    Missing,
    /// They lie before there was satellite navigation, or far in the future.
    #[error("the track is dated {0}, which cannot be right")]
    Year(i16),
    /// They stand still or run backward.
    #[error("the track's times do not run forward")]
    Order,
    /// They mean more than 1,000 km/h, or more than a year on the way.
    #[error("the track's times give an impossible speed")]
    Speed,
}

/// Ups and downs of less than this many metres are taken for the terrain's noise.
const LEAST_ASCENT: f64 = 5.0;

/// The start, and the milliseconds after it at which each point was reached. Gaps are filled by distance.
pub(super) fn recorded(times: &[Option<Timestamp>], distances: &[f64]) -> Result<(Timestamp, Vec<f64>), TimeProblem> {
    let (Some(&Some(start)), Some(&Some(end))) = (times.first(), times.last()) else {
        return Err(TimeProblem::Missing);
    };
    for year in [start, end].map(|time| jiff::tz::Offset::UTC.to_datetime(time).year()) {
        if !(1990..=2100).contains(&year) {
            return Err(TimeProblem::Year(year));
        }
    }
    let (mut elapsed, mut last) = (vec![0.0; times.len()], 0);
    for (index, time) in times.iter().enumerate().filter_map(|(index, time)| Some((index, (*time)?))) {
        let (now, before) = ((time.as_millisecond() - start.as_millisecond()) as f64, elapsed[last]);
        // Receivers correct their clocks by a few seconds now and then.
        if now < before - 60_000.0 {
            return Err(TimeProblem::Order);
        }
        for between in last + 1..index {
            let share = (distances[between] - distances[last]) / (distances[index] - distances[last]).max(1e-9);
            elapsed[between] = before + (now - before).max(0.0) * share;
        }
        (elapsed[index], last) = (now.max(before), index);
    }
    match elapsed[last] / 3_600_000.0 {
        0.0 => Err(TimeProblem::Order),
        hours if distances[last] / hours > 1e6 || hours > 366.0 * 24.0 => Err(TimeProblem::Speed),
        _ => Ok((start, elapsed)),
    }
}

/// The milliseconds after the start at which each point is reached at a pace. Unknown elevations count as level.
pub(super) fn paced(pace: Pace, distances: &[f64], elevations: &[f64]) -> Result<Vec<f64>, SightError> {
    pace.check()?;
    let (mut ascent, mut level, mut before) = (0.0, f64::NAN, (f64::NAN, f64::NAN));
    let hours = distances.iter().zip(elevations).map(|(&distance, &elevation)| {
        // Another height at the same distance is the start of another part of the route.
        if distance == before.0 && elevation != before.1 {
            level = elevation;
        }
        before = (distance, elevation);
        if (elevation - level).abs() >= LEAST_ASCENT || elevation.is_nan() || level.is_nan() {
            ascent += (elevation - level).max(0.0);
            level = elevation;
        }
        distance / 1000.0 / pace.speed + ascent / pace.climb
    });
    Ok(hours.map(|hours| hours * 3_600_000.0).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minutes(minutes: [Option<i64>; 3]) -> Result<Vec<f64>, TimeProblem> {
        let times = minutes.map(|at| Some(Timestamp::from_second(1_800_000_000 + at? * 60).unwrap()));
        Ok(recorded(&times, &[0.0, 1000.0, 40_000.0])?.1.iter().map(|elapsed| elapsed / 60_000.0).collect())
    }

    #[test]
    fn a_missing_time_is_filled_in_by_distance() {
        assert_eq!(minutes([Some(0), None, Some(400)]), Ok(vec![0.0, 10.0, 400.0]));
    }

    #[test]
    fn absurd_times_are_named() {
        assert_eq!(minutes([None, Some(1), Some(2)]), Err(TimeProblem::Missing));
        assert_eq!(minutes([Some(0), Some(90), Some(60)]), Err(TimeProblem::Order));
        assert_eq!(minutes([Some(0); 3]), Err(TimeProblem::Order));
        assert_eq!(minutes([Some(0), Some(0), Some(1)]), Err(TimeProblem::Speed));
        assert_eq!(minutes([Some(-30_000_000); 3]), Err(TimeProblem::Year(1970)));
    }

    #[test]
    fn ascent_takes_time_but_descent_noise_and_unknown_ground_do_not() {
        let elevations = [500.0, 502.0, 500.0, 1100.0, 300.0, f64::NAN, 2000.0];
        let elapsed = paced(Pace::default(), &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 5000.0], &elevations).unwrap();
        assert_eq!(elapsed.last(), Some(&7_200_000.0));
    }
}
