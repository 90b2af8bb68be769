//! What the rows above a weather file's records say of its station.

use super::{Station, columns::plain, stamps::minutes_ahead};
use crate::formats::points::parse_number;

/// The rows above the names of the columns.
#[derive(Clone, Copy)]
pub struct Header<'a>(pub &'a [Vec<String>]);

impl Header<'_> {
    /// The station of EPW, whose `LOCATION` row has it in fixed places.
    pub fn epw_station(self) -> Option<Station> {
        let mut station = fixed(self.0.iter().find(|row| plain(&row[0]) == "location")?, [6, 7, 8, 9]);
        // PVGIS states a time zone, but writes some files in UTC.
        station.stamp_to_middle = self.number(&["irradiance time offset"]);
        station.zones.extend(station.stamp_to_middle.map(|_| 0.0));
        Some(station)
    }

    /// The station of any other table: by the names of its facts, or else from the first row of TMY3.
    pub fn station(self) -> Station {
        let is_tmy3 =
            |row: &&Vec<String>| (3..6).all(|column| row.get(column).and_then(|cell| parse_number(cell)).is_some());
        let lat = self.number(&["latitude", "lat"]);
        if let (None, Some(row)) = (lat, self.0.iter().rfind(is_tmy3)) {
            return fixed(row, [4, 5, 3, 6]);
        }
        let in_seconds = self.number(&["utc_offset_seconds"]).map(|seconds| seconds / 3600.0);
        let zone = in_seconds.or_else(|| self.texts(&["time zone", "timezone", "tz"]).find_map(|text| zone_of(&text)));
        let is_universal = self.mentions("in utc") || self.mentions("universal time");
        let name =
            self.texts(&["city", "site name", "site", "source"]).find(|name| name.chars().any(char::is_alphabetic));
        Station {
            name: name.unwrap_or_default().trim_end_matches(',').chars().take(80).collect(),
            lat,
            lon: self.number(&["longitude", "lon", "long", "lng"]),
            elevation: self.number(&["elevation", "altitude", "elev"]),
            zones: Vec::from_iter(zone.or(is_universal.then_some(0.0)).filter(|zone| zone.abs() <= 14.0)),
            stamp_to_middle: self.number(&["irradiance time offset"]),
            has_sums: false,
        }
    }

    /// The number that is stated under one of some names in lower case.
    pub fn number(self, names: &[&str]) -> Option<f64> {
        self.texts(names).find_map(|text| leading_number(&text))
    }

    fn mentions(self, words: &str) -> bool {
        self.0.iter().flatten().any(|cell| cell.to_ascii_lowercase().contains(words))
    }

    /// What may be stated under some names: beneath one in a row of names, or else after it in its own row.
    fn texts(self, names: &[&str]) -> impl Iterator<Item = String> {
        names.iter().flat_map(move |name| {
            self.0.iter().enumerate().filter_map(move |(index, row)| {
                let is_name = |cell: &String| cell.starts_with(char::is_alphabetic);
                let has_names = row.iter().filter(|cell| is_name(cell)).count() > 2;
                match row.iter().position(|cell| cell.eq_ignore_ascii_case(name)).filter(|_| has_names) {
                    Some(column) => self.0.get(index + 1)?.get(column).cloned(),
                    // A decimal comma may have cut the number in two.
                    None => after(&row.join(","), name).filter(|_| !has_names).map(String::from),
                }
            })
        })
    }
}

fn fixed(row: &[String], [lat, lon, zone, elevation]: [usize; 4]) -> Station {
    let number = |column: usize| parse_number(row.get(column)?);
    Station {
        name: row.get(1).cloned().unwrap_or_default(),
        lat: number(lat),
        lon: number(lon),
        elevation: number(elevation),
        zones: Vec::from_iter(number(zone).filter(|zone| zone.abs() <= 14.0)),
        ..Station::default()
    }
}

/// What follows a name in a line such as `Elevation (m): 250`, `#Site;Graz` or `Elevation of the region = 15 m`.
fn after<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let lower = line.to_ascii_lowercase();
    let is_word = |&at: &usize| {
        !lower[..at].ends_with(char::is_alphabetic) && !lower[at + name.len()..].starts_with(char::is_alphabetic)
    };
    let rest = line[lower.match_indices(name).map(|(at, _)| at).find(is_word)? + name.len()..].trim_start();
    let rest = if rest.starts_with(['(', '[']) { rest.split_once([')', ']'])?.1 } else { rest };
    let rest = rest.trim_start_matches([':', '=', ',', ';', ' ', '\t']);
    let worded = rest.split_once('=').filter(|_| rest.starts_with(char::is_alphabetic));
    Some(worded.map_or(rest, |(_, value)| value.trim_start()))
}

/// The number that a text begins with. South and west are below zero.
fn leading_number(text: &str) -> Option<f64> {
    let end = text.find(|mark: char| !mark.is_ascii_digit() && !"+-−.,".contains(mark)).unwrap_or(text.len());
    let number = parse_number(text[..end].trim_end_matches(','))?;
    let side = text[end..].split(|mark: char| !mark.is_ascii_alphabetic()).find(|word| !word.is_empty());
    let is_negative = side.is_some_and(|side| ["s", "w", "south", "west"].contains(&&*side.to_ascii_lowercase()));
    Some(if is_negative { -number.abs() } else { number })
}

/// Hours ahead of UTC from the likes of `-7`, `5.5`, `UTC` and `GMT+05:30`.
fn zone_of(text: &str) -> Option<f64> {
    let lower = text.trim_end_matches(',').to_ascii_lowercase();
    let offset = lower.trim_start_matches("utc").trim_start_matches("gmt").trim_start();
    match minutes_ahead(offset).filter(|_| offset.contains(':')) {
        Some(minutes) => Some(f64::from(minutes) / 60.0),
        None if offset.is_empty() && !lower.is_empty() => Some(0.0),
        None => leading_number(offset),
    }
}
