//! The options for times, periods and time zones.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
pub use shadecast::query::{Clock, When};
use shadecast::{
    geo::LonLat,
    query,
    sight::{ClockHours, Span},
};

use crate::usage;

/// A [`When`], which may also be `now`, or name its zone in brackets.
fn parse_when(text: &str) -> Result<When, String> {
    match text.parse::<ZonedDateTime>() {
        Ok(time) => Ok(When::Instant(time.timestamp())),
        Err(_) if text.trim() == "now" => Ok(When::Instant(Timestamp::now())),
        Err(_) if text.contains('[') => {
            Err("give a real time with its zone, such as 2026-12-21T14:30[Europe/Vienna]".into())
        }
        Err(_) => text.parse(),
    }
}

/// A [`When`] that has a time of day.
pub fn parse_time(text: &str) -> Result<When, String> {
    match parse_when(text)? {
        When::Day(day) => Err(format!("add a time of day, such as {day}T14:30")),
        time => Ok(time),
    }
}

/// A [`When`] that stands for its day.
pub fn parse_day(text: &str) -> Result<When, String> {
    match text.parse() {
        _ if text == "today" => parse_when("now"),
        Ok(day @ When::Day(_)) => Ok(day),
        _ => Err("give a real date as year-month-day, such as 2026-12-21, or `today`".into()),
    }
}

/// Which clock a time without an offset is read on.
#[derive(clap::Args)]
pub struct ZoneChoice {
    /// The time zone, such as Europe/Vienna or UTC [default: that of the place]
    #[arg(long, value_name = "ZONE", value_parser = parse_zone)]
    timezone: Option<TimeZone>,
}

fn parse_zone(name: &str) -> Result<TimeZone, String> {
    TimeZone::get(name).map_err(|_| "give a name from the IANA database, such as Europe/Vienna".into())
}

impl ZoneChoice {
    /// The name of the zone that applies at a place.
    pub fn name_at(&self, place: LonLat) -> &str {
        static FINDER: LazyLock<tzf_rs::EmbeddedFinder> = LazyLock::new(tzf_rs::EmbeddedFinder::new);
        match &self.timezone {
            Some(zone) => zone.iana_name().unwrap_or("UTC"),
            None => FINDER.get_tz_name((place.lon + 180.0).rem_euclid(360.0) - 180.0, place.lat),
        }
    }

    pub fn zone_at(&self, place: LonLat) -> Result<TimeZone> {
        let zone = TimeZone::get(self.name_at(place)).ok();
        zone.with_context(|| format!("no time zone is known at {},{}; give --timezone", place.lon, place.lat))
    }

    pub fn at(&self, place: LonLat) -> Result<Clock> {
        let zone = self.zone_at(place)?;
        Ok(Clock::new(self.name_at(place), move |instant| zone.to_offset(instant)))
    }
}

/// An instant as a picture's caption has it, with the zone's abbreviation.
pub fn captioned(instant: Timestamp, zone: &TimeZone) -> String {
    instant.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

/// A day, or a period of up to a year.
#[derive(clap::Args)]
pub struct Period {
    /// The place's own day, such as 2026-12-21, or `today`
    #[arg(long, value_name = "D", value_parser = parse_day, required_unless_present = "from", conflicts_with_all = ["from", "to"])]
    date: Option<When>,
    /// The start of a period: a time, or a day from its start
    #[arg(long, value_name = "T", value_parser = parse_when, requires = "to")]
    from: Option<When>,
    /// Its end: a time, or a day to its end
    #[arg(long, value_name = "T", value_parser = parse_when, requires = "from")]
    to: Option<When>,
}

impl Period {
    pub fn is_given(&self) -> bool {
        self.date.or(self.from).is_some()
    }

    pub fn is_one_day(&self) -> bool {
        self.date.is_some()
    }

    pub fn given(&self) -> Result<query::Period> {
        let from = self.date.or(self.from).ok_or_else(|| usage("give --date, or --from and --to"))?;
        Ok(query::Period { from, to: self.to })
    }

    pub fn span(&self, clock: &Clock) -> Result<Span> {
        Ok(clock.span(self.given()?)?)
    }
}

/// The clock times of each day that count.
#[derive(clap::Args)]
pub struct Between {
    /// Count only these clock times of each day, such as 09:00-17:00
    #[arg(long = "between", value_name = "HH:MM-HH:MM")]
    pub hours: Option<ClockHours>,
}

impl Between {
    /// The parts of a period that count.
    pub fn spans(&self, period: Span, clock: &Clock) -> Result<Vec<Span>> {
        Ok(self.hours.map_or(Ok(vec![period]), |hours| hours.spans(period, |at| clock.offset(at)))?)
    }
}
