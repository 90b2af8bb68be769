//! Which interval of a year of 365 days each record of a weather file stands for.

use std::f64::consts::TAU;

use glam::DVec2;
use jiff::civil::Date;

use super::{FormatError, Row, Station, invalid};
use crate::geo::LonLat;

/// In minutes.
const DAY: i32 = 24 * 60;
const YEAR: i32 = 365 * DAY;
const LONGEST_RECORD: i32 = 6 * 60;

/// 29 February gets the number of 1 March, counted from 0.
const LEAP_DAY: i32 = 59;

/// Records that follow one another without a gap, for a year or more.
pub struct Calendar {
    /// The minutes in a record.
    pub step: i32,
    /// The place of the first row among the records of a year.
    pub first: usize,
    /// Hours from the new year in UTC to the start of a year's first record. [`Calendar::set_clock`] finds it.
    pub start: f64,
    /// Minutes from the new year to the stamp of a year's first record.
    first_stamp: i32,
}

impl Calendar {
    /// Checks that the rows follow one another, and drops those of 29 February.
    pub fn of(rows: &mut Vec<Row>) -> Result<Self, FormatError> {
        let [month, day] = date_order(rows);
        let mut times = Vec::with_capacity(rows.len());
        for Row { spot, stamp, .. } in rows.iter() {
            let day =
                day_of_year(stamp.date[month], stamp.date[day]).ok_or_else(|| spot.error("it has no such date"))?;
            times.push(day * DAY + stamp.minute - stamp.ahead.unwrap_or(0));
        }
        let step = usual_step(&times)?;
        let mut kept: Vec<Row> = Vec::with_capacity(rows.len());
        for (row, &time) in rows.iter().zip(&times) {
            let due = ((i64::from(times[0]) + kept.len() as i64 * i64::from(step)) % i64::from(YEAR)) as i32;
            let is_a_day_early = (due - time).rem_euclid(YEAR) == DAY;
            let follows_leap_day =
                kept.last().is_some_and(|last| [last.stamp.date[month], last.stamp.date[day]] == [2, 29]);
            if is_a_day_early && follows_leap_day {
                kept.truncate(kept.len().saturating_sub((DAY / step) as usize));
            // A spreadsheet turns 24:00 into 0:00 of the same day.
            } else if (due - time) % YEAR != 0 && !(is_a_day_early && row.stamp.minute == 0) {
                let due = describe(due + row.stamp.ahead.unwrap_or(0));
                let rule = format!("records must follow every {step} minutes, without summer time");
                return Err(row.spot.error(format!("the record of {due} is due here; {rule}")));
            }
            kept.push(*row);
        }
        if let Some(last) = kept.last().filter(|_| kept.len() < (YEAR / step) as usize) {
            let hours = kept.len() as i32 * step / 60;
            return Err(invalid(format!("it ends at {}, after {hours} of a year's 8760 hours", last.spot)));
        }
        *rows = kept;
        // A file that begins one record after midnight stamps the ends of its records.
        let stamps_ends = rows[0].stamp.minute == step;
        let first_stamp = times[0].rem_euclid(step) + if stamps_ends { step } else { 0 };
        let first = ((times[0] - first_stamp).rem_euclid(YEAR) / step) as usize;
        Ok(Self { step, first, start: 0.0, first_stamp })
    }

    pub fn records_a_year(&self) -> usize {
        (YEAR / self.step) as usize
    }

    /// Finds when the year's first record starts. Where the file leaves that open, the sun decides. Returns whether the
    /// file's days then are those of the sun.
    pub fn set_clock(&mut self, station: &Station, place: LonLat, rows: &[Row], notes: &mut Vec<String>) -> bool {
        let (length, stamp) = (f64::from(self.step) / 60.0, rows[0].stamp);
        // Hours from the start of a record to its stamp.
        let lags = match station.stamp_to_middle {
            Some(offset) => vec![length / 2.0 - offset],
            None if stamp.minute == self.step => vec![length],
            None if stamp.minute % self.step != 0 => vec![length / 2.0],
            None => vec![length / 2.0, 0.0, length],
        };
        let first_stamp = f64::from(self.first_stamp) / 60.0;
        let by_the_sun = first_stamp + self.hours_to_the_sun(place, rows, first_stamp);
        let zones = if stamp.ahead.is_some() { &[0.0][..] } else { &station.zones };
        let starts = zones.iter().flat_map(|zone| lags.iter().map(move |lag| first_stamp - lag - zone));
        let distance = |start: f64| ((start - by_the_sun + 12.0).rem_euclid(24.0) - 12.0).abs();
        self.start = starts.min_by(|a, b| distance(*a).total_cmp(&distance(*b))).unwrap_or_else(|| {
            notes.push("the weather file states no time zone, so its clock is set by its dawns and dusks".into());
            (by_the_sun * 12.0).round() / 12.0
        });
        distance(self.start) <= 0.75
    }

    /// By how many hours a `start` must move for the middle between dawn and dusk to be the mean solar noon.
    fn hours_to_the_sun(&self, place: LonLat, rows: &[Row], start: f64) -> f64 {
        /// More W/m² count no more, so that cloudy afternoons do not shift the noon.
        const DAYLIGHT: f64 = 100.0;
        let length = f64::from(self.step) / 60.0;
        let east = (place.lon + 180.0).rem_euclid(360.0) - 180.0;
        let light = rows.iter().enumerate().map(|(index, row)| {
            let middle = start + ((self.first + index) as f64 + 0.5) * length;
            DVec2::from_angle((middle - 12.0) / 24.0 * TAU) * super::light::on_level_ground(row).min(DAYLIGHT)
        });
        let hours = -light.sum::<DVec2>().to_angle().to_degrees() / 15.0 - east / 15.0;
        // Of the shifts that lie a day apart, this is the one nearest to the place's own time.
        hours - 24.0 * ((hours + east / 15.0) / 24.0).round()
    }
}

/// The places of the month and the day in the file's dates. In a whole year, only the day passes 12.
fn date_order(rows: &[Row]) -> [usize; 2] {
    let most_pass = |limit: i32| 2 * rows.iter().filter(|row| row.stamp.date[0] > limit).count() > rows.len();
    if most_pass(31) {
        [1, 2]
    } else if most_pass(12) {
        [1, 0]
    } else {
        [0, 1]
    }
}

/// From 0.
fn day_of_year(month: i32, day: i32) -> Option<i32> {
    if [month, day] == [2, 29] {
        return Some(LEAP_DAY);
    }
    Some(i32::from(Date::new(2001, month.try_into().ok()?, day.try_into().ok()?).ok()?.day_of_year()) - 1)
}

/// The median of the minutes from one record to the next.
fn usual_step(times: &[i32]) -> Result<i32, FormatError> {
    let mut steps: Vec<_> = times.windows(2).map(|pair| (pair[1] - pair[0]).rem_euclid(YEAR)).collect();
    steps.sort_unstable();
    let step = *steps.get(steps.len() / 2).ok_or_else(|| invalid("it ends after its header; it must hold a year"))?;
    let fits = step > 0 && step <= LONGEST_RECORD && DAY % step == 0 && (60 % step == 0 || step % 60 == 0);
    let rule = "they must be equal parts of an hour, or 1, 2, 3, 4 or 6 hours, from the earliest on";
    fits.then_some(step).ok_or_else(|| invalid(format!("its records are {step} minutes apart; {rule}")))
}

/// Such as `2 January, 3:00`.
fn describe(minute: i32) -> String {
    let minute = minute.rem_euclid(YEAR);
    let date = Date::constant(2001, 1, 1).with().day_of_year((minute / DAY + 1) as i16).build().unwrap_or_default();
    format!("{}, {}:{:02}", date.strftime("%-d %B"), minute % DAY / 60, minute % 60)
}
