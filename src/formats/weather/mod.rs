//! A year of weather from an EPW, PVGIS TMY or TMY3 file.

mod layouts;
#[cfg(test)]
mod tests;

use jiff::civil::Date;

use super::{
    FormatError, invalid,
    points::{parse_grouped, parse_number},
};
use crate::{
    geo::LonLat,
    sun::{Weather, WeatherRecord},
};

/// The largest weather file in bytes: that is a record for every minute.
pub const MAX_WEATHER_SIZE: u64 = 100_000_000;

/// What the five numbers of a record are called, and what they may be. Sensors read a little below zero at night.
const QUANTITIES: [(&str, f64, f64); 5] = [
    ("global irradiance", -20.0, 2000.0),
    ("direct irradiance", -20.0, 1500.0),
    ("diffuse irradiance", -20.0, 1500.0),
    ("air temperature", -95.0, 70.0),
    ("wind speed", 0.0, 120.0),
];

/// What a file says before its records.
#[derive(Default)]
struct Station {
    name: String,
    lon: Option<f64>,
    lat: Option<f64>,
    elevation: Option<f64>,
    /// Hours from the new year in UTC to the start of the first record. Where a format leaves that open, there are
    /// several, and the sun decides.
    starts: Vec<f64>,
    records_an_hour: usize,
}

/// The month, the day, and the hour from 0 to 23 in which a record lies.
type Stamp = [i32; 3];

/// The decimal mark that a number shows. In `1,022` it may as well stand between thousands.
fn decimal_mark(cell: &str) -> Option<char> {
    let readings = [false, true].map(|decimal_comma| parse_grouped(cell, decimal_comma));
    let is_clear = matches!(readings, [Some(_), None] | [None, Some(_)])
        || readings[0].is_some_and(|one| readings[1] == Some(one));
    cell.chars().rev().find(|mark| matches!(mark, '.' | ',')).filter(|_| is_clear)
}

/// The records of a file so far, each of which must follow the one before.
struct Year {
    records: Vec<WeatherRecord>,
    records_an_hour: usize,
    /// The file's decimal mark. If it has none, both stand between thousands.
    mark: Option<char>,
    /// Where the last record stands, such as `line 9`.
    last: String,
}

impl Year {
    fn new(station: &Station, mark: Option<char>) -> Self {
        Self { records: Vec::new(), records_an_hour: station.records_an_hour, mark, last: "the header".into() }
    }

    /// `cells` are in the order of [`QUANTITIES`].
    fn add(&mut self, place: String, stamp: Option<Stamp>, cells: [Option<&str>; 5]) -> Result<(), FormatError> {
        self.last = place;
        let wrong = |reason: String| invalid(format!("{}: {reason}", self.last));
        let [month, day, hour] = stamp.ok_or_else(|| wrong("its date and time cannot be read".into()))?;
        if [month, day] == [2, 29] {
            return Ok(());
        }
        let hours = self.records.len() / self.records_an_hour;
        let due = Date::constant(2001, 1, 1).with().day_of_year((hours / 24 + 1) as i16).build();
        let due = due.map_err(|_| wrong("the year is over; the file must hold one year".into()))?;
        if [month, day, hour] != [due.month().into(), due.day().into(), hours as i32 % 24] {
            let (date, hour) = (due.strftime("%-d %B"), hours % 24);
            return Err(wrong(format!("the record for {date}, {hour}:00 to {}:00, is due here", hour + 1)));
        }
        let mut numbers = [0.0; 5];
        for ((number, cell), (name, least, most)) in numbers.iter_mut().zip(cells).zip(QUANTITIES) {
            let cell = cell.ok_or_else(|| wrong(format!("it is cut short before the {name}")))?;
            let decimal_comma = self.mark.map_or(cell.contains('.'), |mark| mark == ',');
            *number =
                parse_grouped(cell, decimal_comma).filter(|value| (least..=most).contains(value)).ok_or_else(|| {
                    wrong(format!("the {name} \"{cell:.20}\" marks a gap, or is no number from {least} to {most}"))
                })? as f32;
        }
        let [global, beam, diffuse] = [0, 1, 2].map(|index| numbers[index].max(0.0) + 0.0);
        self.records.push(WeatherRecord { global, beam, diffuse, temperature: numbers[3], wind: numbers[4] });
        Ok(())
    }

    fn finish(self, station: Station) -> Result<Weather, FormatError> {
        let position = match station.lon.zip(station.lat) {
            Some((lon, lat)) if lon.abs() <= 360.0 && lat.abs() <= 90.0 => LonLat { lon, lat },
            _ => return Err(invalid("its header gives no latitude and longitude")),
        };
        let hours = self.records.len() / self.records_an_hour;
        if self.records.len() < 8760 * self.records_an_hour {
            return Err(invalid(format!("it ends at {}, after {hours} of a year's 8760 hours", self.last)));
        }
        if self.records.iter().all(|record| record.global == 0.0) {
            return Err(invalid("it has no sunlight all year"));
        }
        let elevation = station.elevation.unwrap_or(f64::NAN);
        let starting = |&start: &f64| Weather::new(&station.name, position, elevation, start, self.records.clone());
        let readings = station.starts.iter().filter_map(starting);
        let best = readings.min_by(|a, b| a.noon_error().abs().total_cmp(&b.noon_error().abs()));
        best.ok_or_else(|| invalid("its header gives no usable time zone"))
    }
}

/// Reads a year of weather: EPW, a PVGIS typical meteorological year as CSV or JSON, or TMY3. The error names the line.
pub fn read_weather(bytes: &[u8]) -> Result<Weather, FormatError> {
    if bytes.len() as u64 > MAX_WEATHER_SIZE {
        return Err(invalid("it is larger than 100 MB, which no year of weather is"));
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(invalid("it is a workbook or an archive; unpack it, and give the .epw or .csv file"));
    }
    // Only the station's name can be other than ASCII.
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let (station, year) =
        if text.trim_start().starts_with('{') { layouts::json(&text) } else { layouts::table(&text) }?;
    year.finish(station)
}
