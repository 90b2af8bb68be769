//! GeoJSON, one feature at a time: a collection, a bare list, or a feature on each line.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    Field, Found, MAX_COLUMNS, PointTable,
    export::add_member,
    geometry::{self, Geometry},
};
use crate::{
    formats::{FormatError, crs::Crs, invalid, line_at},
    geo::Shape,
};

/// What a GeoJSON file has besides points and their properties.
#[derive(Default)]
pub struct Extras {
    /// The members of the collection but for its type and its features, as JSON, each with a comma after it.
    pub members: String,
    pub crs: Option<Crs>,
    pub has_altitudes: bool,
    /// Whether any geometry is not a point.
    pub has_shapes: bool,
}

#[derive(Deserialize)]
struct Feature<'a> {
    #[serde(borrow)]
    geometry: Option<&'a RawValue>,
    #[serde(borrow)]
    properties: Option<Properties<'a>>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
}

/// Names with the JSON of their values.
pub type Members<'a> = Vec<(Cow<'a, str>, &'a str)>;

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
    fn at(text: &'a str, start: usize) -> Option<Self> {
        serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok()
    }

    /// The id, and then the properties. It is `feature_id` if one of those is another `id`.
    fn attributes(self) -> impl Iterator<Item = (Name<'a>, &'a RawValue)> {
        let properties = self.properties.unwrap_or_default().0;
        let named = |id: &'a RawValue| {
            let is_taken = properties.iter().any(|(Name(name), own)| name == "id" && own.get() != id.get());
            (Name(if is_taken { "feature_id" } else { "id" }.into()), id)
        };
        self.id.map(named).into_iter().chain(properties)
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

/// Keeps a collection's members from `offset` on. Returns where its features begin, or else where it ends.
fn keep_members(text: &str, mut offset: usize, kept: &mut String) -> Result<Result<usize, usize>, FormatError> {
    while !text[skip(text, offset)..].starts_with('}') {
        let (Name(name), end) = value(text, skip(text, offset))?;
        offset = skip(text, end);
        if name == "features" && text[offset..].starts_with('[') {
            return Ok(Ok(offset + 1));
        }
        let (member, end) = value::<&RawValue>(text, offset)?;
        if name != "type" {
            add_member(kept, &name, member.get());
        }
        offset = end;
    }
    Ok(Err(skip(text, offset) + 1))
}

/// Where the features begin, and whether they are in a list.
pub fn open(text: &str, start: usize, extras: &mut Extras) -> Result<(usize, bool), FormatError> {
    let (start, mut members) = (skip(text, start), String::new());
    if text[start..].starts_with('[') {
        return Ok((start + 1, true));
    }
    let Ok(features) = keep_members(text, start + 1, &mut members)? else { return Ok((start, false)) };
    extras.members = members;
    Ok((features, true))
}

/// Reads what follows the last feature of a list, which ends at `offset`.
pub fn close(text: &str, offset: usize, extras: &mut Extras) -> Result<(), FormatError> {
    let after = skip(text, skip(text, offset) + 1);
    let end = if text[after..].starts_with(['"', '}']) {
        keep_members(text, after, &mut extras.members)?
    } else {
        Err(after)
    };
    match end.unwrap_or_else(|end| end) {
        end if text[end..].contains(['{', '[']) => Err(invalid(format!(
            "more features follow the first list, from line {}; merge them",
            line_at(text.as_bytes(), end)
        ))),
        _ => Ok(()),
    }
}

/// The first feature from `offset` on. Properties that are new are added to the columns. With `shapes`, a line or a
/// polygon has the position of its middle.
pub fn next(table: &mut PointTable, offset: usize, listed: bool, shapes: bool) -> Result<Option<Found>, FormatError> {
    let PointTable { text, columns, geojson, .. } = table;
    let start = skip(text, offset);
    if if listed { text[start..].starts_with(']') } else { start == text.len() } {
        return Ok(None);
    }
    let (raw, end) = value::<&RawValue>(text, start)?;
    let Ok(feature) = serde_json::from_str::<Feature>(raw.get()) else {
        return Ok(Some(Found { start, end, position: Err("it is not a GeoJSON feature".into()) }));
    };
    let position = feature.geometry.map(RawValue::get).ok_or("it has no geometry".to_owned()).and_then(|json| {
        let point = Geometry::parse(json)?.point();
        geojson.has_altitudes |= point.as_ref().is_ok_and(|[_, _, altitude]| !altitude.is_empty());
        geojson.has_shapes |= point.is_err();
        match (point, &geojson.crs) {
            (Ok([lon, lat, _]), None) => super::parse_position(lon, lat),
            (Err(_), crs) if shapes => geometry::middle(&geometry::shape(json, crs.as_ref())?),
            (_, crs) => geometry::position(json, crs.as_ref()),
        }
    });
    for (Name(name), _) in feature.attributes() {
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
pub fn cells(text: &str, start: usize, columns: &[String]) -> Vec<Field> {
    let mut cells = vec![Field::default(); columns.len()];
    for (Name(name), raw) in Feature::at(text, start).into_iter().flat_map(Feature::attributes) {
        if let Some(index) = columns.iter().position(|column| *column == name) {
            cells[index] = match raw.get() {
                "null" => Field::default(),
                json if json.starts_with('"') => {
                    Field { text: serde_json::from_str(json).unwrap_or_else(|_| json.into()), is_json: false }
                }
                json => Field { text: json.into(), is_json: true },
            };
        }
    }
    cells
}

/// What the feature at `start` has under `geometry_z` and `geometry` in a CSV, where the table needs those columns.
pub fn geometry_cells(table: &PointTable, start: usize) -> impl Iterator<Item = &str> {
    let Extras { has_altitudes, has_shapes, .. } = table.geojson;
    let json = (has_altitudes || has_shapes).then(|| Feature::at(&table.text, start)?.geometry).flatten();
    let json = json.map_or("", RawValue::get);
    let (altitude, shape) =
        Geometry::parse(json).and_then(|own| own.point()).map_or(("", json), |point| (point[2], ""));
    [has_altitudes.then_some(altitude), has_shapes.then_some(shape)].into_iter().flatten()
}

/// The geometry of the feature at `start`, unless that is a point.
pub fn shape(table: &PointTable, start: usize) -> Option<Shape> {
    let json = Feature::at(&table.text, start)?.geometry?.get();
    Geometry::parse(json).ok()?.point().err().and(geometry::shape(json, table.geojson.crs.as_ref()).ok())
}

/// The members of the feature at `start` but for its type, and apart from them its properties. What is no object
/// becomes a property.
pub fn members(text: &str, start: usize) -> (Members<'_>, Members<'_>) {
    fn of(json: &str) -> Option<Members<'_>> {
        Some(
            serde_json::from_str::<Properties>(json)
                .ok()?
                .0
                .into_iter()
                .map(|(Name(name), raw)| (name, raw.get()))
                .collect(),
        )
    }
    let json = value::<&RawValue>(text, start).map_or("null", |(raw, _)| raw.get());
    let mut members = of(json).unwrap_or_else(|| vec![("properties".into(), json)]);
    let properties = members.iter().find(|(name, json)| name == "properties" && *json != "null");
    let properties =
        properties.map_or(Vec::new(), |&(_, json)| of(json).unwrap_or_else(|| vec![("value".into(), json)]));
    members.retain(|(name, _)| name != "type" && name != "properties");
    if members.iter().all(|(name, _)| name != "geometry") {
        members.push(("geometry".into(), "null"));
    }
    (members, properties)
}
