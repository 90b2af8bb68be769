//! Instants, periods and time zones.

use std::sync::LazyLock;

use pyo3::prelude::*;
use shadecast::{
    jiff::{Timestamp, tz::TimeZone},
    query::Clock,
    sight::{ClockHours, Schedule, Span},
    sun::{Sun, TimeOutOfRange},
};

use crate::error::{Result, invalid};

/// The IANA name of the zone at each longitude and latitude.
#[pyfunction]
pub fn zones_at(py: Python<'_>, places: Vec<[f64; 2]>) -> Vec<&'static str> {
    static FINDER: LazyLock<tzf_rs::EmbeddedFinder> = LazyLock::new(tzf_rs::EmbeddedFinder::new);
    let zone = |[lon, lat]: [f64; 2]| FINDER.get_tz_name((lon + 180.0).rem_euclid(360.0) - 180.0, lat);
    py.detach(|| places.into_iter().map(zone).collect())
}

pub fn clock_of(zone: &str) -> Result<Clock> {
    let rules = TimeZone::get(zone).map_err(invalid)?;
    Ok(Clock::new(zone, move |instant| rules.to_offset(instant)))
}

pub fn instant(milliseconds: i64) -> Result<Timestamp> {
    Timestamp::from_millisecond(milliseconds).map_err(|_| invalid(TimeOutOfRange))
}

pub fn sun_at(milliseconds: i64) -> Result<Sun> {
    Sun::at(instant(milliseconds)?).map_err(invalid)
}

#[derive(FromPyObject)]
pub struct Period {
    start: i64,
    end: i64,
    zone: String,
    /// The clock times of each day that count.
    between: Option<String>,
}

impl Period {
    pub fn span(&self) -> Result<Span> {
        Ok(Span { start: instant(self.start)?, end: instant(self.end)? })
    }

    fn clock(&self) -> Result<(TimeZone, Option<ClockHours>)> {
        let zone = TimeZone::get(&self.zone).map_err(invalid)?;
        Ok((zone, self.between.as_deref().map(str::parse).transpose()?))
    }

    /// The parts of it that count.
    pub fn spans(&self) -> Result<Vec<Span>> {
        let (span, (zone, hours)) = (self.span()?, self.clock()?);
        Ok(hours.map_or(Ok(vec![span]), |hours| hours.spans(span, |at| zone.to_offset(at)))?)
    }

    /// `needs_clock` says that its months or its clock times are asked for.
    pub fn schedule(&self, step: Option<f64>, needs_clock: bool) -> Result<Schedule> {
        let (mut schedule, (zone, hours)) = (Schedule::new(self.span()?, step)?, self.clock()?);
        if needs_clock || hours.is_some() {
            schedule = schedule.on_clock(|at| zone.to_offset(at));
        }
        Ok(if let Some(hours) = hours { schedule.between(hours)? } else { schedule })
    }
}
