//! Where each format keeps its station, its times and its numbers.

use serde_json::Value;

use super::{FormatError, Stamp, Station, Year, decimal_mark, invalid, parse_number};
use crate::formats::records::{SEPARATORS, each_record};

/// The header is among so many rows.
const HEAD: usize = 40;

const UNKNOWN: &str = "it is not an EPW, PVGIS TMY or TMY3 weather file";

/// Column names, and the columns of EPW, in the order of the quantities.
const PVGIS: [&str; 5] = ["G(h)", "Gb(n)", "Gd(h)", "T2m", "WS10m"];
const TMY3: [&str; 5] = ["GHI (W", "DNI (W", "DHI (W", "Dry-bulb (C", "Wspd (m"];
const EPW: [usize; 5] = [13, 14, 15, 6, 21];

/// PVGIS's name for the hours from a time stamp to the instant that its light belongs to.
const OFFSET: &str = "Irradiance Time Offset";

type Row = Vec<String>;

/// How the rows below a header are read.
struct Layout {
    station: Station,
    columns: [usize; 5],
    stamp: Box<StampOf>,
}

type StampOf = dyn Fn(&Row) -> Option<Stamp>;

/// EPW, TMY3, or PVGIS's CSV.
pub fn table(text: &str) -> Result<(Station, Year), FormatError> {
    for separator in SEPARATORS {
        let (mut rows, mut head) = (each_record(text, separator), Vec::new());
        let layout = rows.by_ref().take(HEAD).find_map(|(_, row)| {
            head.push(row);
            layout(&head)
        });
        let Some(Layout { station, columns, stamp }) = layout.transpose()? else { continue };
        let mut records = each_record(text, separator).skip(head.len());
        let mark = records.find_map(|(_, row)| columns.iter().find_map(|&column| decimal_mark(row.get(column)?)));
        let mut year = Year::new(&station, mark);
        // Units may stand beneath the header.
        for (line, row) in
            rows.skip_while(|(_, row)| stamp(row).is_none() && row.iter().all(|cell| parse_number(cell).is_none()))
        {
            // PVGIS ends with a legend.
            if stamp(&row).is_none() && year.records.len() == 8760 * year.records_an_hour {
                break;
            }
            year.add(format!("line {line}"), stamp(&row), columns.map(|column| row.get(column).map(String::as_str)))?;
        }
        return Ok((station, year));
    }
    Err(invalid(UNKNOWN))
}

fn begins(cell: &str, start: &str) -> bool {
    cell.get(..start.len()).is_some_and(|cell| cell.eq_ignore_ascii_case(start))
}

/// The layout, if the last of these rows is the last of a header.
fn layout(head: &[Row]) -> Option<Result<Layout, FormatError>> {
    let (last, before) = head.split_last().filter(|(last, _)| last.len() > 2)?;
    let number = |row: &Row, column: usize| parse_number(row.get(column)?);
    // `Elevation (m): 250.0`, perhaps with a decimal comma that has cut it in two.
    let stated = |name: &str| {
        let mut cells = before.iter().find(|row| row.iter().any(|cell| begins(cell, name)))?.clone();
        cells.retain(|cell| !cell.is_empty());
        parse_number(cells.join(",").rsplit_once(':')?.1.trim_start_matches(','))
    };
    let named = |names: [&str; 5]| {
        let mut columns = [0; 5];
        for (column, name) in columns.iter_mut().zip(names) {
            let missing = || invalid(format!("its header has no column {}", name.split(' ').next().unwrap_or(name)));
            *column = last.iter().position(|cell| begins(cell, name)).ok_or_else(missing)?;
        }
        Ok(columns)
    };
    // EPW and TMY3 give a name, and have records that end at their hour of standard time.
    let located = |row: &Row, [lat, lon, zone, elevation]: [usize; 4]| Station {
        name: row.get(1).cloned().unwrap_or_default(),
        lat: number(row, lat),
        lon: number(row, lon),
        elevation: number(row, elevation),
        starts: number(row, zone).filter(|zone| zone.abs() <= 14.0).map(|zone| -zone).into_iter().collect(),
        records_an_hour: 1,
    };
    if begins(&last[0], "DATA PERIODS") {
        let mut station = located(before.iter().find(|row| begins(&row[0], "LOCATION"))?, [6, 7, 8, 9]);
        station.records_an_hour = number(last, 2).map_or(1, |count| count as usize);
        if !60usize.is_multiple_of(station.records_an_hour) {
            return Some(Err(invalid("its DATA PERIODS line must give 1 to 60 records an hour")));
        }
        // PVGIS counts its offset from a record's end. It states a time zone, but writes some files in UTC.
        if let Some(offset) = stated(OFFSET) {
            station.starts = station.starts.iter().chain(&[0.0]).map(|start| start + offset + 0.5).collect();
        }
        let stamp = |row: &Row| {
            let part = |column: usize| parse_number(row.get(column)?).map(|number| number as i32);
            Some([part(1)?, part(2)?, part(3)?.saturating_sub(1)])
        };
        return Some(Ok(Layout { station, columns: EPW, stamp: Box::new(stamp) }));
    }
    let column = |name: &str| last.iter().position(|cell| begins(cell, name));
    if let Some((date, time)) = column("Date (MM/DD").zip(column("Time (HH")) {
        let station =
            located(before.iter().rfind(|row| (3..6).all(|column| number(row, column).is_some()))?, [4, 5, 3, 6]);
        let stamp = Box::new(move |row: &Row| tmy3_stamp(row.get(date)?, row.get(time)?));
        return Some(named(TMY3).map(|columns| Layout { station, columns, stamp }));
    }
    column("time(UTC)").map(|time| {
        let station = pvgis_station([stated("Longitude"), stated("Latitude"), stated("Elevation"), stated(OFFSET)]);
        Ok(Layout { station, columns: named(PVGIS)?, stamp: Box::new(move |row| pvgis_stamp(row.get(time)?)) })
    })
}

fn integers(text: &str) -> Vec<i32> {
    text.split(|mark: char| !mark.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
}

/// `01/31/1988` and `24:00`, or what a spreadsheet makes of them.
fn tmy3_stamp(date: &str, time: &str) -> Option<Stamp> {
    let hour = *integers(time).first()?;
    let hour = if hour == 0 { 23 } else { hour - 1 };
    match integers(date)[..] {
        [1000..=9999, month, day] | [month, day, _] => Some([month, day, hour]),
        _ => None,
    }
}

/// `20180131:2300`.
fn pvgis_stamp(text: &str) -> Option<Stamp> {
    let [date @ 10_000_000..100_000_000, time] = integers(text)[..] else { return None };
    Some([date / 100 % 100, date % 100, time / 100])
}

/// A value of PVGIS belongs to its time stamp plus the offset, and holds for half an hour to either side.
fn pvgis_station([lon, lat, elevation, offset]: [Option<f64>; 4]) -> Station {
    // Without an offset, values are those of the full hour or the means of the hour that follows it.
    let starts = offset.map_or(vec![-0.5, 0.0], |offset| vec![offset - 0.5]);
    Station { name: "PVGIS".into(), lon, lat, elevation, starts, records_an_hour: 1 }
}

/// PVGIS's JSON.
pub fn json(text: &str) -> Result<(Station, Year), FormatError> {
    let file: Value =
        serde_json::from_str(text).map_err(|error| invalid(format!("line {} is not valid JSON", error.line())))?;
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let stated = |name| parse_number(&cell(&file["inputs"]["location"][name]));
    let station = pvgis_station(["longitude", "latitude", "elevation", "irradiance_time_offset"].map(stated));
    let mut year = Year::new(&station, Some('.'));
    for (index, record) in file["outputs"]["tmy_hourly"].as_array().ok_or(invalid(UNKNOWN))?.iter().enumerate() {
        let (stamp, cells) = (pvgis_stamp(&cell(&record["time(UTC)"])), PVGIS.map(|name| cell(&record[name])));
        year.add(format!("record {}", index + 1), stamp, cells.each_ref().map(|cell| Some(cell.as_str())))?;
    }
    Ok((station, year))
}
