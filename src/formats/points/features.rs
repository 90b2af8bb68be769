//! GeoJSON points, one feature at a time: a collection, a bare list, or a feature on each line.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{Cell, Found, coordinates};
use crate::formats::{FormatError, invalid, line_at};

/// The most distinct properties in a file.
const MAX_COLUMNS: usize = 2000;

#[derive(Deserialize)]
struct Feature<'a> {
    #[serde(borrow)]
    geometry: Option<Geometry<'a>>,
    #[serde(borrow)]
    properties: Option<Properties<'a>>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Geometry<'a> {
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    coordinates: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in the file's order.
#[derive(Default)]
struct Properties<'a>(Vec<(Name<'a>, &'a RawValue)>);

impl<'de: 'a, 'a> Deserialize<'de> for Properties<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Properties::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Properties<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut members: M) -> Result<Self, M::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl<'a> Feature<'a> {
    fn position(&self) -> Result<[f64; 2], String> {
        let geometry = self.geometry.as_ref().ok_or("it has no geometry")?;
        let list = geometry.coordinates.map_or("", RawValue::get);
        if geometry.kind != "Point" && (geometry.kind != "MultiPoint" || list.matches('[').count() != 2) {
            return Err(format!("it is a {:.40}, not a Point", geometry.kind));
        }
        let mut parts =
            list.split(',').map(|part| part.trim_matches(|mark: char| "[]\"".contains(mark) || mark.is_whitespace()));
        coordinates::parse_position(parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
    }

    /// The id, and then the properties, of which one may take its place.
    fn members(self) -> impl Iterator<Item = (Name<'a>, &'a RawValue)> {
        self.id.map(|id| (Name("id".into()), id)).into_iter().chain(self.properties.unwrap_or_default().0)
    }
}

/// The JSON value at `offset`, and where it ends.
fn value<'a, T: Deserialize<'a>>(text: &'a str, offset: usize) -> Result<(T, usize), FormatError> {
    let mut values = serde_json::Deserializer::from_str(&text[offset..]).into_iter();
    match values.next() {
        Some(Ok(value)) => Ok((value, offset + values.byte_offset())),
        Some(Err(error)) if !error.is_eof() => {
            Err(invalid(format!("line {} is not valid JSON", line_at(text.as_bytes(), offset) + error.line() - 1)))
        }
        _ => Err(invalid("the GeoJSON is cut short")),
    }
}

/// The offset after any white space and separators.
fn skip(text: &str, offset: usize) -> usize {
    text.len() - text[offset..].trim_start_matches([' ', '\t', '\r', '\n', ',', ':', '\u{1e}']).len()
}

/// Where the features begin, and whether they are in a list.
pub fn open(text: &str, start: usize) -> Result<(usize, bool), FormatError> {
    let start = skip(text, start);
    let mut offset = start + 1;
    while text[start..].starts_with('{') && !text[skip(text, offset)..].starts_with('}') {
        let (Name(name), end) = value(text, skip(text, offset))?;
        offset = skip(text, end);
        if name == "features" && text[offset..].starts_with('[') {
            return Ok((offset + 1, true));
        }
        offset = value::<IgnoredAny>(text, offset)?.1;
    }
    Ok(if text[start..].starts_with('[') { (start + 1, true) } else { (start, false) })
}

/// The first feature from `offset` on. Properties that are new are added to `columns`.
pub fn next(text: &str, offset: usize, listed: bool, columns: &mut Vec<String>) -> Result<Option<Found>, FormatError> {
    let start = skip(text, offset);
    if if listed { text[start..].starts_with(']') } else { start == text.len() } {
        return Ok(None);
    }
    let (raw, end) = value::<&RawValue>(text, start)?;
    let Ok(feature) = serde_json::from_str::<Feature>(raw.get()) else {
        return Ok(Some(Found { start, end, position: Err("it is not a GeoJSON feature".into()) }));
    };
    let position = feature.position();
    for (Name(name), _) in feature.members() {
        if !columns.iter().any(|column| *column == name) {
            if columns.len() == MAX_COLUMNS {
                return Err(invalid(format!("its features have more than {MAX_COLUMNS} different properties")));
            }
            columns.push(name.into_owned());
        }
    }
    Ok(Some(Found { start, end, position }))
}

/// The cells of the feature at `start`, one for each column.
pub fn cells(text: &str, start: usize, columns: &[String]) -> Vec<Cell> {
    let mut cells = vec![Cell::default(); columns.len()];
    let feature = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Feature>().next();
    for (Name(name), raw) in feature.and_then(Result::ok).into_iter().flat_map(Feature::members) {
        if let Some(index) = columns.iter().position(|column| *column == name) {
            cells[index] = match raw.get() {
                "null" => Cell::default(),
                json if json.starts_with('"') => {
                    Cell { text: serde_json::from_str(json).unwrap_or_else(|_| json.into()), is_json: false }
                }
                json => Cell { text: json.into(), is_json: true },
            };
        }
    }
    cells
}
