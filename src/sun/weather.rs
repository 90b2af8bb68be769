//! A year of real weather, which stands for every year.

use jiff::{
    Timestamp,
    civil::{Date, date},
    tz::Offset,
};

use super::{SunPosition, Sunshine};
use crate::geo::LonLat;

const DAY: i64 = 86_400_000;
const YEAR: i64 = 365 * DAY;

/// The sun takes so many milliseconds to pass a degree of longitude.
const PER_DEGREE: f64 = 240_000.0;

/// Weather from more metres away, or from more metres higher or lower, gets a warning.
const FAR: (f64, f64) = (50_000.0, 500.0);

/// What holds through one interval of a [`Weather`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WeatherRecord {
    /// Global horizontal irradiance in W/m².
    pub global: f32,
    /// Direct normal irradiance in W/m².
    pub beam: f32,
    /// Diffuse horizontal irradiance in W/m².
    pub diffuse: f32,
    /// Of the air, in °C.
    pub temperature: f32,
    /// In m/s, 10 m above the ground.
    pub wind: f32,
}

/// 365 days of weather at one station. 29 February has the weather of the 28th.
#[derive(Clone, Debug, PartialEq)]
pub struct Weather {
    name: String,
    position: LonLat,
    elevation: f64,
    /// Milliseconds from the new year in UTC to the start of the first record.
    start: i64,
    records: Vec<WeatherRecord>,
    /// What its reader derived, bridged or assumed.
    notes: Vec<String>,
}

impl Weather {
    /// Weather whose first record begins `start` hours after the new year in UTC. There must be one record for each
    /// hour of 365 days, or for each of the equal parts of an hour. An unknown `elevation` is NaN.
    pub fn new(name: &str, position: LonLat, elevation: f64, start: f64, records: Vec<WeatherRecord>) -> Option<Self> {
        let each_hour = records.len() / 8760;
        let is_year = records.len() == each_hour * 8760 && 60usize.is_multiple_of(each_hour) && start.abs() <= 48.0;
        let start = (start * 3.6e6).round() as i64;
        is_year.then(|| Self { name: name.into(), position, elevation, start, records, notes: Vec::new() })
    }

    /// The same weather with sentences about how it was made, which join its [warnings](Weather::warnings).
    pub fn with_notes(self, notes: Vec<String>) -> Self {
        Self { notes, ..self }
    }

    /// The station's name, or nothing.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it was observed.
    pub fn position(&self) -> LonLat {
        self.position
    }

    /// The station's height above sea level in metres, or NaN.
    pub fn elevation(&self) -> f64 {
        self.elevation
    }

    /// The same weather for a place to the east or west: each record holds at the same solar time as at the station.
    pub fn for_place(&self, place: LonLat) -> Self {
        let east = (place.lon - self.position.lon + 180.0).rem_euclid(360.0) - 180.0;
        // Whole minutes keep the times of an hourly table plain.
        Self { start: self.start - (east * PER_DEGREE / 60_000.0).round() as i64 * 60_000, ..self.clone() }
    }

    /// The record that holds at an instant of any year.
    pub fn at(&self, time: Timestamp) -> WeatherRecord {
        self.find(time.as_millisecond()).0
    }

    /// The light at an instant in Unix milliseconds, at which the sun stands at `sun`.
    pub fn sunshine(&self, milliseconds: f64, sun: SunPosition) -> Sunshine {
        let (WeatherRecord { global, beam, diffuse, .. }, day) = self.find(milliseconds as i64);
        Sunshine::observed(sun, day as f64 + 1.0, [beam, diffuse, global].map(f64::from))
    }

    /// The first instant from `milliseconds` on at which an hour of records begins, and the length of a record.
    pub(crate) fn next_hour(&self, milliseconds: i64) -> (i64, i64) {
        (milliseconds + (self.start - milliseconds).rem_euclid(3_600_000), YEAR / self.records.len() as i64)
    }

    /// The record at an instant in Unix milliseconds, and the days from the new year to it.
    pub(crate) fn find(&self, milliseconds: i64) -> (WeatherRecord, i64) {
        let own = milliseconds.saturating_sub(self.start);
        let today = Timestamp::from_millisecond(own).map_or(Date::ZERO, |own| Offset::UTC.to_datetime(own).date());
        let day = i64::from(today.day_of_year_no_leap().unwrap_or(date(1, 2, 28).day_of_year())) - 1;
        (self.records[((day * DAY + own.rem_euclid(DAY)) * self.records.len() as i64 / YEAR) as usize], day)
    }

    /// By how many hours the middle of the days' light comes after the station's mean solar noon. In sound files
    /// that is within half an hour.
    pub fn noon_error(&self) -> f64 {
        let step = (YEAR / self.records.len() as i64) as f64;
        let after_noon = self.start as f64 + step / 2.0 + self.position.lon * PER_DEGREE - DAY as f64 / 2.0;
        let light = self.records.iter().enumerate().map(|(index, record)| {
            let turn = (after_noon + index as f64 * step) / DAY as f64;
            glam::DVec2::from_angle(turn * std::f64::consts::TAU) * f64::from(record.global)
        });
        light.sum::<glam::DVec2>().to_angle().to_degrees() / 15.0
    }

    /// Why this weather may not be that of a place so many metres above sea level, which may be NaN. What was
    /// derived or bridged in its file comes last.
    pub fn warnings(&self, place: LonLat, elevation: f64) -> Vec<String> {
        let (away, higher, late) = (self.position.distance(place), elevation - self.elevation, self.noon_error());
        let far = (away > FAR.0)
            .then(|| format!("the weather is from {:.0} km away; take a file from nearer by", away / 1000.0));
        let high = (higher.abs() > FAR.1).then(|| {
            let side = if higher > 0.0 { "lower" } else { "higher" };
            format!("the weather is from {:.0} m {side} than this place, where clouds may differ", higher.abs())
        });
        let shifted = (late.abs() > 0.75).then(|| {
            format!("the weather's noon is {late:+.1} h from the sun's; check the file's time zone and longitude")
        });
        [far, high, shifted].into_iter().flatten().chain(self.notes.iter().cloned()).collect()
    }

    /// The start and the records as [`Weather::new`] takes them, and the notes.
    #[cfg(all(any(feature = "web-answers", feature = "web-files"), target_arch = "wasm32"))]
    pub(crate) fn parts(&self) -> (f64, &[WeatherRecord], &[String]) {
        (self.start as f64 / 3.6e6, &self.records, &self.notes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each record's global irradiance is its number. The station keeps the clock of UTC+1.
    fn counting() -> Weather {
        let records = (0..8760).map(|hour| WeatherRecord { global: hour as f32, ..WeatherRecord::default() });
        Weather::new("", LonLat { lon: 15.0, lat: 47.0 }, 500.0, -1.0, records.collect()).unwrap()
    }

    #[test]
    fn a_record_holds_on_its_date_in_every_year() {
        let weather = counting();
        let hour = |time: &str| weather.at(time.parse().unwrap()).global;
        assert_eq!([hour("2025-12-31T23:00Z"), hour("2025-12-31T22:59Z")], [0.0, 8759.0]);
        assert_eq!([hour("2026-03-01T11:30Z"), hour("2028-03-01T11:30Z")], [59.0 * 24.0 + 12.0; 2]);
        assert_eq!(hour("2028-02-29T11:30Z"), hour("2028-02-28T11:30Z"));
    }

    #[test]
    fn notes_end_the_warnings() {
        let weather = counting().with_notes(vec!["20 °C is assumed".into(), "a gap is bridged".into()]);
        assert!(weather.warnings(weather.position(), 500.0).ends_with(&weather.notes));
    }

    #[test]
    fn weather_from_afar_keeps_its_solar_time_and_is_warned_of() {
        let (weather, west) = (counting(), LonLat { lon: 0.0, lat: 47.0 });
        assert_eq!(weather.for_place(west).at("2026-01-01T12:30Z".parse().unwrap()).global, 12.0);
        let warnings = weather.warnings(west, 1700.0);
        assert!(warnings[0].contains("1136 km away") && warnings[1].contains("1200 m lower"), "{warnings:?}");
    }
}
