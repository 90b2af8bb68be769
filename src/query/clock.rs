//! Times and days as people write them, on the clock of a place.

use std::{str::FromStr, sync::Arc};

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime},
    tz::Offset,
};
use serde::Deserialize;

use super::{QueryError, invalid};
use crate::{
    sight::Span,
    sun::{Sun, TimeOutOfRange},
    terrain::Shareable,
};

/// No zone changes its offset twice within this time, or by more than it.
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// A time that may still need its place's zone. It is read from ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum When {
    /// A time with its offset.
    Instant(Timestamp),
    /// What the place's clock shows.
    Clock(DateTime),
    /// A whole day of the place's.
    Day(Date),
}

impl FromStr for When {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let parsed = match text.contains(['T', 't', ' ']) {
            true => text.parse().map(Self::Instant).or_else(|_| text.parse().map(Self::Clock)),
            false => text.parse().map(Self::Day),
        };
        parsed
            .map_err(|_| "give a real date and time in ISO 8601, such as 2026-12-21T14:30 or 2026-12-21T13:30Z".into())
    }
}

impl TryFrom<String> for When {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map_err(|remedy| format!("{text:.40} is no time; {remedy}"))
    }
}

/// From the start of `from` to the end of `to`, a year at most.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub struct Period {
    /// A day or a time.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "string | Date"))]
    pub from: When,
    /// The same. Without it, the period is the day of `from`.
    #[serde(default)]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "string | Date"))]
    pub to: Option<When>,
}

/// A zone's offset from UTC at any instant.
pub trait Offsets: Fn(Timestamp) -> Offset + Shareable {}
impl<T: Fn(Timestamp) -> Offset + Shareable> Offsets for T {}

/// A place's clock. The caller brings the zone's rules, since a browser has its own.
#[derive(Clone)]
pub struct Clock {
    name: String,
    offsets: Arc<dyn Offsets>,
}

impl Clock {
    /// `name` is the zone's, such as `Europe/Vienna`.
    #[cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
    pub fn new(name: &str, offsets: impl Offsets + 'static) -> Self {
        Self { name: name.into(), offsets: Arc::new(offsets) }
    }

    /// The name of its zone.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its offset from UTC at an instant.
    pub fn offset(&self, instant: Timestamp) -> Offset {
        (self.offsets)(instant)
    }

    /// What it shows at an instant.
    pub fn shows(&self, instant: Timestamp) -> DateTime {
        self.offset(instant).to_datetime(instant)
    }

    /// The day that it shows at an instant.
    pub fn date(&self, instant: Timestamp) -> Date {
        self.shows(instant).date()
    }

    /// An instant in ISO 8601, to the second and with its offset.
    pub fn iso(&self, instant: Timestamp) -> String {
        let offset = self.offset(instant);
        // An offset leaves out its minutes if they are 0.
        let minutes = if offset.seconds() % 3600 == 0 { ":00" } else { "" };
        format!("{:.0}{offset}{minutes}", offset.to_datetime(instant))
    }

    /// The instant of a time, or that at which a day begins. A time that the clocks skip or repeat is refused.
    pub fn instant(&self, when: When) -> Result<Timestamp, QueryError> {
        let instant = match when {
            When::Instant(instant) => Ok(instant),
            When::Day(day) => self.readings(day.into())?[0].to_timestamp(day.into()),
            When::Clock(time) => match self.readings(time)? {
                [before, after] if before == after => before.to_timestamp(time),
                [before, after] => {
                    return Err(invalid(format!(
                        "the clocks change around {time} in {}; add {before} or {after}",
                        self.name
                    )));
                }
            },
        };
        let instant = instant.map_err(|_| TimeOutOfRange)?;
        Sun::at(instant)?;
        Ok(instant)
    }

    /// The offset at which it shows a time, twice; or, where the clocks change, the offsets before and after.
    fn readings(&self, time: DateTime) -> Result<[Offset; 2], TimeOutOfRange> {
        let about = Offset::UTC.to_timestamp(time).map_err(|_| TimeOutOfRange)?;
        Sun::at(about)?;
        let offsets = [about - DAY, about + DAY].map(|instant| self.offset(instant));
        let holds = |offset: Offset| offset.to_timestamp(time).is_ok_and(|instant| self.offset(instant) == offset);
        Ok(match offsets.map(holds) {
            [true, false] => [offsets[0]; 2],
            [false, true] => [offsets[1]; 2],
            _ => offsets,
        })
    }

    /// From midnight to midnight, which may be 23 or 25 hours.
    pub fn day(&self, day: Date) -> Result<Span, QueryError> {
        let next = day.tomorrow().map_err(|_| TimeOutOfRange)?;
        Ok(Span { start: self.instant(When::Day(day))?, end: self.instant(When::Day(next))? })
    }

    /// From one New Year to the next.
    pub fn year(&self, year: i16) -> Result<Span, QueryError> {
        let new_year = |year| self.instant(When::Day(Date::new(year, 1, 1).map_err(|_| TimeOutOfRange)?));
        Ok(Span { start: new_year(year)?, end: new_year(year.saturating_add(1))? })
    }

    /// A span cut at each midnight.
    pub fn days(&self, span: Span) -> Result<Vec<Span>, QueryError> {
        let (mut days, mut start) = (Vec::new(), span.start);
        while start < span.end {
            let end = self.day(self.date(start))?.end.min(span.end);
            days.push(Span { start, end });
            start = end;
        }
        Ok(days)
    }

    /// The instants of a period.
    pub fn span(&self, period: Period) -> Result<Span, QueryError> {
        let start = self.instant(period.from)?;
        let span = match period.to {
            None => self.day(self.date(start))?,
            Some(When::Day(last)) => Span { start, end: self.day(last)?.end },
            Some(end) => Span { start, end: self.instant(end)? },
        };
        match span.hours() / 24.0 {
            ..=0.0 => Err(invalid("the end of a period must be later than its start")),
            367.0.. => Err(invalid("a period may last a year at most")),
            _ => Ok(span),
        }
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use jiff::tz::{AmbiguousOffset, TimeZone};

    use super::*;

    /// Havana skips and repeats midnight, Lord Howe moves by half an hour, and Kiritimati is 14 hours ahead.
    #[test]
    fn every_half_hour_of_a_year_is_read_as_the_zone_database_reads_it() {
        for name in ["UTC", "Europe/Vienna", "America/Havana", "Australia/Lord_Howe", "Pacific/Kiritimati"] {
            let zone = TimeZone::get(name).unwrap();
            let rules = zone.clone();
            let clock = Clock::new(name, move |instant| rules.to_offset(instant));
            for step in 0..365 * 48 {
                let time = jiff::civil::date(2026, 1, 1).at(0, 0, 0, 0) + SignedDuration::from_mins(30 * step);
                let is_clear =
                    matches!(zone.to_ambiguous_timestamp(time).offset(), AmbiguousOffset::Unambiguous { .. });
                let theirs = zone.to_timestamp(time).unwrap();
                assert_eq!(clock.instant(When::Clock(time)).ok(), is_clear.then_some(theirs), "{time} in {name}");
                if step % 48 == 0 {
                    let shown = theirs.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string();
                    assert_eq!(clock.iso(theirs + SignedDuration::from_millis(900)), shown);
                    assert_eq!(clock.instant(When::Day(time.date())), Ok(theirs), "{time} in {name}");
                }
            }
        }
    }
}
