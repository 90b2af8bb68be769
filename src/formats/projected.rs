//! GeoJSON that names a CRS in its `crs` member, as QGIS and `ogr2ogr` write it.

use std::fmt::Write;

use glam::DVec2;
use serde_json::Value;

use super::{
    FormatError,
    crs::{Crs, Definition},
    invalid,
};

/// The member is looked for within so many bytes of either end.
const REACH: usize = 1 << 14;

pub(super) const FEET: &str = "its CRS is in feet, so heights that name no unit are read as feet; if they are metres, end the \
    height field's name in :m, as in height:m, or give the features a height_unit of m";

/// The offset of the value of each member called `name`, which includes its quotes.
fn values<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> {
    text.match_indices(name).filter_map(|(at, _)| {
        Some(text.len() - text[at + name.len()..].trim_start().strip_prefix(':')?.trim_start().len())
    })
}

pub(super) fn stated(text: &str) -> Option<String> {
    let boundary = |from: usize| (from..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len());
    [&text[..boundary(REACH)], &text[boundary(text.len().saturating_sub(REACH))..]].into_iter().find_map(|part| {
        values(part, "\"crs\"").find_map(|at| {
            let member: Value = serde_json::Deserializer::from_str(&part[at..]).into_iter().next()?.ok()?;
            let (name, code) = (&member["properties"]["name"], &member["properties"]["code"]);
            name.as_str().or(code.as_str()).map(String::from).or(code.as_u64().map(|code| code.to_string()))
        })
    })
}

/// The first two numbers of a list such as `1, "2", 3`.
fn pair(list: &str) -> Option<DVec2> {
    let mut numbers = list
        .split([',', ']'])
        .map(|number| number.trim_matches(|mark: char| mark.is_whitespace() || "[\"".contains(mark)).parse());
    Some(DVec2::new(numbers.next()?.ok()?, numbers.next()?.ok()?))
}

pub(super) fn first_position(text: &str) -> Option<DVec2> {
    values(text, "\"coordinates\"").find_map(|at| pair(&text[at..]))
}

/// The refusal of a file that is of some other `kind`.
pub(super) fn not_features(kind: &str) -> FormatError {
    invalid(format!("it is {kind}; give GeoJSON, a GeoPackage, a Shapefile, FlatGeobuf or GeoParquet"))
}

/// The CRS of a file's coordinates, unless they are longitudes and latitudes in WGS84, and what is in doubt.
pub(super) fn crs_of(text: &str) -> Result<(Option<Crs>, Vec<String>), FormatError> {
    let definition =
        stated(text).map(|name| Definition::parse(&name)).filter(|own| !own.as_ref().is_ok_and(Definition::is_wgs84));
    let first = definition.as_ref().and_then(|_| first_position(text));
    let (Some(definition), Some(first)) = (definition, first) else { return Ok((None, Vec::new())) };
    let crs = definition.and_then(|definition| definition.around(first));
    // Files are often converted to degrees by a program that leaves their member as it was.
    if first.x.abs() <= 180.0 && first.y.abs() <= 90.0 && !crs.as_ref().is_ok_and(Crs::is_geographic) {
        return Ok((None, vec!["its coordinates are taken for WGS84 degrees, although it names another CRS".into()]));
    }
    let advice = |reason: String| {
        invalid(format!("{}; save the file in WGS84 (EPSG:4326)", reason.split(';').next().unwrap_or_default()))
    };
    let crs = crs.map_err(advice)?;
    let doubts = crs.doubt(0.0).map(String::from).into_iter().collect();
    Ok((Some(crs), doubts))
}

/// GeoJSON in UTF-8 and WGS84 from a file that may name another CRS, and warnings if its place is in doubt.
pub fn geojson_in_degrees(bytes: Vec<u8>) -> Result<(Vec<u8>, Vec<String>), FormatError> {
    if let Some((kind, _)) = super::binary::kind_of(&bytes) {
        return Err(not_features(kind));
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let (crs, mut warnings) = crs_of(&text)?;
    let is_in_feet = || stated(&text).is_some_and(|name| Definition::parse(&name).is_ok_and(|own| own.is_in_feet()));
    let counts_feet = crs.is_some() && is_in_feet() && values(&text, "\"height_unit\"").next().is_none();
    let converted = match (crs, text) {
        (Some(crs), text) if counts_feet => {
            warnings.push(FEET.into());
            Some(in_degrees(&text, &crs).replacen('{', r#"{"height_unit":"ft","#, 1))
        }
        (Some(crs), text) => Some(in_degrees(&text, &crs)),
        (None, std::borrow::Cow::Owned(text)) => Some(text),
        _ => None,
    };
    Ok((converted.map_or(bytes, String::into_bytes), warnings))
}

/// The text with each position in its `coordinates` replaced. One that the CRS cannot place stays as it is.
pub(super) fn in_degrees(text: &str, crs: &Crs) -> String {
    let (mut converted, mut copied) = (String::with_capacity(text.len()), 0);
    for start in values(text, "\"coordinates\"").filter(|&at| text[at..].starts_with('[')) {
        let (mut depth, mut innermost) = (0, None);
        for (at, bracket) in text[start..].match_indices(['[', ']']).map(|(at, bracket)| (start + at, bracket)) {
            if bracket == "[" {
                (depth, innermost) = (depth + 1, Some(at + 1).filter(|&from| from >= copied));
                continue;
            }
            if let Some(from) = innermost.take()
                && let Some(place) = pair(&text[from..at]).and_then(|position| crs.to_lon_lat(position))
            {
                let _ = write!(converted, "{}{:.9},{:.9}", &text[copied..from], place.lon, place.lat);
                copied = at;
            }
            depth -= 1;
            if depth == 0 {
                break;
            }
        }
    }
    converted + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(crs: &str, coordinates: &str) -> Result<(Value, Vec<String>), FormatError> {
        let text =
            format!(r#"{{"coordinates" : {coordinates},"crs":{{"type":"name","properties":{{"name":"{crs}"}}}}}}"#);
        let (bytes, warnings) = geojson_in_degrees(text.into())?;
        Ok((serde_json::from_slice::<Value>(&bytes).unwrap()["coordinates"].take(), warnings))
    }

    #[test]
    fn positions_in_a_named_crs_become_degrees() {
        let (line, warnings) = convert("urn:ogc:def:crs:EPSG::25832", "[[500000, 0, 9], [\"500000\", 0]]").unwrap();
        assert_eq!((line, warnings), (serde_json::json!([[9.0, 0.0], [9.0, 0.0]]), vec![]));
        let (point, warnings) = convert("EPSG:3857", "[11,47]").unwrap();
        assert!(point == serde_json::json!([11, 47]) && warnings[0].contains("taken for WGS84"));
        assert!(convert("EPSG:1", "[500000,0]").unwrap_err().to_string().contains("EPSG:1 is not known; save"));
    }
}
