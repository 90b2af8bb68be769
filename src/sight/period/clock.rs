//! A period as a place's clock sees it.

use std::{fmt, str::FromStr};

use jiff::{Timestamp, tz::Offset};

use crate::sight::{SightError, Span};

const MINUTE: i64 = 60_000;
const DAY: i64 = 1440 * MINUTE;

/// The same clock times of each day, written `09:00-17:30`. If they end before they start, they run through midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockHours {
    /// Minutes after midnight.
    from: i64,
    to: i64,
}

impl FromStr for ClockHours {
    type Err = SightError;

    fn from_str(text: &str) -> Result<Self, SightError> {
        let minutes = |time: &str| {
            let (hour, minute) = time.trim().split_once(':').unwrap_or((time.trim(), "0"));
            let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok()?);
            Some(i64::from(hour) * 60 + i64::from(minute)).filter(|&minutes| minute < 60 && minutes <= 1440)
        };
        let ends = text.split_once(['-', '–']).and_then(|(from, to)| minutes(from).zip(minutes(to)));
        let hours = ends.filter(|(from, to)| from != to && *from < 1440).map(|(from, to)| Self { from, to });
        hours.ok_or_else(|| SightError::OutOfRange("give two different clock times, such as 09:00-17:30".into()))
    }
}

impl fmt::Display for ClockHours {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:02}:{:02}-{:02}:{:02}", self.from / 60, self.from % 60, self.to / 60, self.to % 60)
    }
}

impl ClockHours {
    /// The parts of a period that lie within these times, on a `clock` that gives its offset from UTC at any instant.
    /// None runs past midnight.
    pub fn spans(self, period: Span, clock: impl Fn(Timestamp) -> Offset) -> Result<Vec<Span>, SightError> {
        let instant = |time| Timestamp::from_millisecond(time).unwrap_or(period.end);
        let parts = ClockSpan::days(period.checked()?, clock).into_iter().flat_map(|day| self.within(day));
        Ok(parts.map(|part| Span { start: instant(part.start), end: instant(part.end) }).collect())
    }

    pub(crate) fn within(self, day: ClockSpan) -> impl Iterator<Item = ClockSpan> {
        let midnight = day.start - (day.start + day.offset).rem_euclid(DAY);
        let parts =
            if self.from < self.to { [(self.from, self.to), (0, 0)] } else { [(0, self.to), (self.from, 1440)] };
        let cut = move |(from, to): (i64, i64)| ClockSpan {
            start: day.start.max(midnight + from * MINUTE),
            end: day.end.min(midnight + to * MINUTE),
            ..day
        };
        parts.map(cut).into_iter().filter(|part| part.start < part.end)
    }
}

/// A span in which a place's clock keeps one offset from UTC. Times are Unix milliseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClockSpan {
    pub start: i64,
    pub end: i64,
    /// How far the clock is ahead of UTC.
    pub offset: i64,
}

impl ClockSpan {
    /// A period cut at each midnight, and wherever the clocks change.
    pub fn days((mut start, last): (i64, i64), clock: impl Fn(Timestamp) -> Offset) -> Vec<Self> {
        let offset_at =
            |time| Timestamp::from_millisecond(time).map_or(0, |time| i64::from(clock(time).seconds()) * 1000);
        let mut days = Vec::new();
        while start < last {
            let offset = offset_at(start);
            let mut end = last.min(start + DAY - (start + offset).rem_euclid(DAY));
            let mut unchanged = if offset_at(end - 1) == offset { end - 1 } else { start };
            while end - unchanged > 1 {
                let middle = unchanged + (end - unchanged) / 2;
                *(if offset_at(middle) == offset { &mut unchanged } else { &mut end }) = middle;
            }
            days.push(Self { start, end, offset });
            start = end;
        }
        days
    }

    /// What the clock shows at an instant, in minutes after midnight.
    pub fn clock_minutes(self, time: f64) -> f64 {
        (time + self.offset as f64).rem_euclid(DAY as f64) / MINUTE as f64
    }

    /// The clock's date at the start.
    pub fn date(self) -> jiff::civil::Date {
        Offset::UTC.to_datetime(Timestamp::from_millisecond(self.start + self.offset).unwrap_or_default()).date()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clock_hours_follow_the_clock_when_it_changes_and_through_midnight() {
        let change: Timestamp = "2026-03-29T01:00Z".parse().unwrap();
        let vienna = |at| Offset::from_seconds(if at < change { 3600 } else { 7200 }).unwrap();
        let days = Span { start: "2026-03-27T23:00Z".parse().unwrap(), end: "2026-03-29T22:00Z".parse().unwrap() };
        let spans = |text: &str| text.parse::<ClockHours>().unwrap().spans(days, vienna).unwrap();
        let starts: Vec<_> = spans("9:00-17:30").iter().map(|span| span.start.to_string()).collect();
        assert_eq!(starts, ["2026-03-28T08:00:00Z", "2026-03-29T07:00:00Z"]);
        let hours = |text| spans(text).iter().map(|span| span.hours()).sum::<f64>();
        assert_eq!([hours("9:00-17:30"), hours("00:00-24:00"), hours("22-6")], [17.0, 47.0, 15.0]);
        assert!(["9", "09:00-09:00", "9:60-10", "9-25", "a-b"].iter().all(|text| text.parse::<ClockHours>().is_err()));
    }
}
