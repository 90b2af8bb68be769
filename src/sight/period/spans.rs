//! The spans of time in which the sun stands above something.

use jiff::Timestamp;

use crate::{
    geo::{Degrees, LonLat},
    sight::SightError,
    sun::{Body, Sun, SunPath},
};

/// The time between two instants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// Its first instant.
    pub start: Timestamp,
    /// The instant at which it is over.
    pub end: Timestamp,
}

impl Span {
    /// Its length in hours.
    pub fn hours(self) -> f64 {
        (self.end.as_millisecond() - self.start.as_millisecond()) as f64 / 3_600_000.0
    }

    /// Its ends in Unix milliseconds, if it runs forward for at most a year.
    pub(crate) fn checked(self) -> Result<(i64, i64), SightError> {
        if (0.0..=367.0 * 24.0).contains(&self.hours()) {
            Ok((self.start.as_millisecond(), self.end.as_millisecond()))
        } else {
            Err(SightError::OutOfRange("a period must end after it starts, and last a year at most".into()))
        }
    }
}

/// The true altitude of the sun's centre at an almanac's sunrise, when its upper edge meets a flat horizon.
const SUNRISE_ALTITUDE: Degrees = Degrees(-0.8333);

/// Neither the sun nor the moon moves faster across the sky, in degrees a millisecond.
const FASTEST: f64 = 0.26 / 60_000.0;

/// Sun or shade that lasts for less than this many milliseconds may be missed.
const SHORTEST_STEP: i64 = 30_000;

/// From sunrise to sunset over a flat horizon, as almanacs give them, cut to `period`.
pub fn flat_spans(place: LonLat, period: Span) -> Result<Vec<Span>, SightError> {
    spans_above(place, period, SUNRISE_ALTITUDE)
}

/// When within `period` the true altitude of the sun's centre exceeds `altitude`: -6° gives civil dawn to dusk.
pub fn spans_above(place: LonLat, period: Span, altitude: Degrees) -> Result<Vec<Span>, SightError> {
    body_above(Body::Sun, place, period, altitude)
}

/// From moonrise to moonset over a flat horizon, by the sun's rule for the upper edge, cut to `period`.
pub fn flat_moon_spans(place: LonLat, period: Span) -> Result<Vec<Span>, SightError> {
    body_above(Body::Moon, place, period, SUNRISE_ALTITUDE)
}

fn body_above(body: Body, place: LonLat, period: Span, altitude: Degrees) -> Result<Vec<Span>, SightError> {
    find(body, period, |sun| {
        let clearance = sun.true_position(place).altitude.0 - altitude.0;
        (clearance > 0.0, clearance.abs())
    })
}

/// The spans in which `judge` holds, to the second. It also says by how many degrees the body must at least move
/// before that can change.
pub(crate) fn find(body: Body, period: Span, judge: impl Fn(Sun) -> (bool, f64)) -> Result<Vec<Span>, SightError> {
    let (start, end) = period.checked()?;
    let path = SunPath::of(body, start as f64, end as f64)?;
    let judge = |time: i64| judge(path.at(time as f64));
    let (mut time, (mut lit, mut margin)) = (start, judge(start));
    let mut edges = if lit { vec![start] } else { Vec::new() };
    while time < end {
        // Steps end on the clock's half minutes, so that a day has the same spans within any period.
        let safe = time + ((margin / FASTEST) as i64).max(SHORTEST_STEP);
        let next = (safe - safe.rem_euclid(SHORTEST_STEP)).min(end);
        let was_lit = lit;
        (lit, margin) = judge(next);
        if lit != was_lit {
            let (mut before, mut after) = (time, next);
            while after - before > 1000 {
                let middle = before + (after - before) / 2000 * 1000;
                let middle = middle.max(before + 1000);
                *(if judge(middle).0 == was_lit { &mut before } else { &mut after }) = middle;
            }
            edges.push(after);
        }
        time = next;
    }
    edges.extend(lit.then_some(end));
    let instant = |milliseconds| Timestamp::from_millisecond(milliseconds).unwrap_or(period.end);
    let spans = edges.chunks_exact(2).filter(|ends| ends[0] < ends[1]);
    Ok(spans.map(|ends| Span { start: instant(ends[0]), end: instant(ends[1]) }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(start: &str, end: &str) -> Span {
        Span { start: start.parse().unwrap(), end: end.parse().unwrap() }
    }

    /// Reda and Andreas (2008), table A5.1, gives 06:12:43 for this sunrise.
    #[test]
    fn sunrise_matches_the_published_spa_example() {
        let day = span("2003-10-17T00:00-07:00", "2003-10-18T00:00-07:00");
        let spans = flat_spans(LonLat { lon: -105.1786, lat: 39.742_476 }, day).unwrap();
        let published: Timestamp = "2003-10-17T06:12:43-07:00".parse().unwrap();
        assert!(spans.len() == 1 && (spans[0].start.as_second() - published.as_second()).abs() <= 3, "{spans:?}");
    }

    #[test]
    fn the_midnight_sun_fills_the_day_and_the_polar_night_has_none() {
        let place = LonLat { lon: 12.0, lat: 79.1 };
        let june = span("2026-06-21T00:00Z", "2026-06-22T00:00Z");
        assert_eq!(flat_spans(place, june).unwrap(), [june]);
        assert_eq!(flat_spans(place, span("2026-12-21T00:00Z", "2026-12-22T00:00Z")).unwrap(), []);
    }

    #[test]
    fn backward_and_endless_periods_are_refused() {
        for period in [span("2026-06-22T00:00Z", "2026-06-21T00:00Z"), span("2026-01-01T00:00Z", "2028-01-01T00:00Z")] {
            assert!(matches!(flat_spans(LonLat { lon: 0.0, lat: 0.0 }, period), Err(SightError::OutOfRange(_))));
        }
    }
}
