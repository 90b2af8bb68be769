//! A year of weather from the files that installers download.
//!
//! | Step | Module |
//! |---|---|
//! | A file becomes a [`Station`] and its [`Row`]s | `layouts`, with `header`, `columns` and `stamps` |
//! | The rows are put in order, and on the sun's clock | `calendar` |
//! | The three kinds of light are checked and completed | `light` |
//! | Gaps in temperature and wind are bridged | `air` |

mod air;
mod calendar;
mod columns;
mod header;
mod layouts;
mod light;
mod stamps;
#[cfg(test)]
mod tests;

use self::{calendar::Calendar, columns::Quantity, stamps::Stamp};
use super::{FormatError, invalid};
use crate::{
    geo::LonLat,
    sun::{Weather, WeatherRecord},
};

/// The largest weather file in bytes: that is a record for every minute.
pub const MAX_WEATHER_SIZE: u64 = 100_000_000;

/// What a file says before its records.
#[derive(Default)]
struct Station {
    name: String,
    lon: Option<f64>,
    lat: Option<f64>,
    elevation: Option<f64>,
    /// Hours by which its clock may be ahead of UTC. If there are several or none, the sun decides.
    zones: Vec<f64>,
    /// Hours from a time stamp to the middle of its record.
    stamp_to_middle: Option<f64>,
    /// Whether its light is Wh/m² in each record, and not a mean in W/m².
    has_sums: bool,
}

/// Where a record stands in its file.
#[derive(Clone, Copy)]
enum Spot {
    Line(usize),
    Record(usize),
}

impl Spot {
    fn error(self, reason: impl std::fmt::Display) -> FormatError {
        invalid(format!("{self}: {reason}"))
    }
}

impl std::fmt::Display for Spot {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Line(number) => write!(out, "line {number}"),
            Self::Record(number) => write!(out, "record {number}"),
        }
    }
}

/// One record of a file.
#[derive(Clone, Copy)]
struct Row {
    spot: Spot,
    stamp: Stamp,
    /// For each [`Quantity`], with NaN for a gap or a column that the file lacks.
    values: [f64; Quantity::ALL.len()],
}

impl Row {
    fn get(&self, quantity: Quantity) -> f64 {
        self.values[quantity as usize]
    }
}

/// Reads a year of weather: EPW, TMY3, NSRDB or SAM, SolarAnywhere, PVGIS as CSV or JSON, or a table like those. What
/// it derives or bridges is among the weather's [warnings](Weather::warnings). The error names the line.
pub fn read_weather(bytes: &[u8]) -> Result<Weather, FormatError> {
    if bytes.len() as u64 > MAX_WEATHER_SIZE {
        return Err(invalid("it is larger than 100 MB; download fewer years, or longer records"));
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(invalid("it is a workbook or an archive; unpack it, and give the .epw or .csv file"));
    }
    // Only the station's name and the signs in units can be other than ASCII.
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let (station, mut rows) =
        if text.trim_start().starts_with('{') { layouts::json(&text) } else { layouts::table(&text) }?;
    let position = match station.lon.zip(station.lat) {
        Some((lon, lat)) if lon.abs() <= 360.0 && lat.abs() <= 90.0 => LonLat { lon, lat },
        _ => {
            let remedy = "put lines such as `Latitude: 47.3` and `Longitude: 11.4` at its top";
            return Err(invalid(format!("its header gives no latitude and longitude; {remedy}")));
        }
    };
    let mut notes = Vec::new();
    let mut calendar = Calendar::of(&mut rows)?;
    let is_on_time = calendar.set_clock(&station, position, &rows, &mut notes);
    let elevation = station.elevation.unwrap_or(f64::NAN);
    let sky = light::Sky { calendar: &calendar, position, elevation, is_on_time };
    let light = sky.complete(&rows, station.has_sums, &mut notes)?;
    let temperatures = air::bridged(&rows, Quantity::Temperature, calendar.step, &mut notes)?;
    let winds = air::bridged(&rows, Quantity::Wind, calendar.step, &mut notes)?;

    // Records of several hours have been cut into hours.
    let parts = light.len() / rows.len();
    let records = light.iter().enumerate().map(|(index, light)| {
        [light.global, light.beam, light.diffuse, temperatures[index / parts], winds[index / parts]]
    });
    let year = mean_year(records, calendar.first * parts, calendar.records_a_year() * parts);
    if light.len() >= year.len() + year.len() / 100 {
        let years = light.len() as f64 / year.len() as f64;
        notes.push(format!("the weather file holds {years:.1} years, so each record is the mean of its date and time"));
    }
    let weather = Weather::new(&station.name, position, elevation, calendar.start, year);
    Ok(weather.ok_or_else(|| invalid("its header gives no usable time zone"))?.with_notes(notes))
}

/// The mean of all records that fall on each of the `length` places of a year. The first falls on `first`.
fn mean_year(records: impl Iterator<Item = [f64; 5]>, first: usize, length: usize) -> Vec<WeatherRecord> {
    let mut places = vec![([0.0; 5], 0.0); length];
    for (index, record) in records.enumerate() {
        let (sums, count) = &mut places[(first + index) % length];
        sums.iter_mut().zip(record).for_each(|(sum, value)| *sum += value);
        *count += 1.0;
    }
    let mean = |(sums, count): ([f64; 5], f64)| {
        let [global, beam, diffuse, temperature, wind] = sums.map(|sum| (sum / count) as f32);
        WeatherRecord { global, beam, diffuse, temperature, wind }
    };
    places.into_iter().map(mean).collect()
}
