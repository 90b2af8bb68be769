//! GeoJSON as a layer, for when it is described, given a CRS, or written in another format.

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{
    Feature, Layer, Visit,
    containers::Cell,
    geometry::{Corner, Geometry},
    placing::is_in_degrees,
};
use crate::{
    formats::{FormatError, binary, invalid, points::members_of, projected},
    terrain::VectorOptions,
};

/// Whether the options have a CRS that this GeoJSON must be read in.
pub fn needs_crs(bytes: &[u8], options: &VectorOptions) -> bool {
    let is_lost = || {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let is_projected = projected::first_position(&text).is_some_and(|first| !is_in_degrees(first));
        is_projected && !projected::crs_of(&text).is_ok_and(|(crs, _)| crs.is_some())
    };
    options.crs.is_some() || (options.fallback_crs.is_some() && is_lost())
}

pub fn layer<'a>(name: &str, bytes: &'a [u8]) -> Result<Layer<'a>, FormatError> {
    if let Some((kind, _)) = binary::kind_of(bytes) {
        return Err(projected::not_features(kind));
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let (crs, warnings) = match projected::crs_of(&text) {
        Ok((None, warnings)) => (Some("EPSG:4326".into()), warnings),
        _ => (projected::stated(&text), Vec::new()),
    };
    Ok(Layer { name: name.into(), crs, warnings, features: Box::new(move |visit| each(&text, visit)) })
}

/// Of a collection, a list, or a feature or a geometry on each line.
fn each(text: &str, visit: Visit<'_>) -> Result<(), FormatError> {
    #[derive(Deserialize)]
    struct Collection<'a> {
        #[serde(borrow)]
        features: Vec<&'a RawValue>,
    }
    for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let document = document.map_err(|error| match error.is_eof() {
            true => invalid("the GeoJSON is cut short"),
            false => invalid(format!("it is not GeoJSON ({error})")),
        })?;
        let listed = match document.get() {
            list if list.starts_with('[') => serde_json::from_str(list),
            object => serde_json::from_str(object).map(|Collection { features }| features),
        };
        for feature in listed.unwrap_or_else(|_| vec![document]) {
            let (members, properties) = members_of(feature.get(), 0);
            let member = |wanted: &str| members.iter().find(|(name, _)| name == wanted).map(|(_, json)| *json);
            let is_bare = member("coordinates").or(member("geometries")).is_some();
            let json = if is_bare { feature.get() } else { member("geometry").unwrap_or("null") };
            let mut geometry = Geometry::default();
            let is_sound = serde_json::from_str(json).ok().and_then(|value| add(&value, &mut geometry)).is_some();

            let mut cells: Vec<_> = properties.iter().map(|(name, json)| (&**name, cell_of(json))).collect();
            if let Some(id) = member("id").map(cell_of) {
                match cells.iter().find(|(name, _)| *name == "id") {
                    None => cells.insert(0, ("id", id)),
                    Some((_, own)) if *own != id => cells.insert(0, ("feature_id", id)),
                    Some(_) => {}
                }
            }
            if !visit(Feature { geometry: is_sound.then_some(geometry), cells }) {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn cell_of(json: &str) -> Cell {
    match serde_json::from_str(json) {
        Ok(Value::Null) | Err(_) => Cell::Null,
        Ok(Value::Bool(flag)) => Cell::Flag(flag),
        Ok(Value::String(text)) => Cell::Text(text),
        Ok(Value::Number(_)) if json.contains(['.', 'e', 'E']) => json.parse().map_or(Cell::Null, Cell::Real),
        // A whole number with too many digits keeps them as text.
        Ok(Value::Number(_)) => json.parse().map_or_else(|_| Cell::Text(json.into()), Cell::Integer),
        Ok(_) => Cell::Json(json.into()),
    }
}

/// `None` if it is no geometry.
fn add(value: &Value, geometry: &mut Geometry) -> Option<()> {
    match value["type"].as_str() {
        _ if value.is_null() => Some(()),
        Some("GeometryCollection") => value["geometries"].as_array()?.iter().try_for_each(|part| add(part, geometry)),
        kind => add_coordinates(kind?, &value["coordinates"], geometry),
    }
}

/// `kind` is such as `MultiPolygon`, in any letter case. A corner is a list, or has the members `x`, `y` and `z` as in
/// GeoArrow. One that is neither becomes NaN.
pub fn add_coordinates(kind: &str, coordinates: &Value, geometry: &mut Geometry) -> Option<()> {
    fn list<T>(value: &Value, item: impl Fn(&Value) -> T) -> Vec<T> {
        value.as_array().into_iter().flatten().map(item).collect()
    }
    let corner = |value: &Value| {
        // Some exports write numbers as text.
        let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let axis = |(index, name): (usize, &str)| value.get(index).or(value.get(name)).and_then(number);
        Corner::from([(0, "x"), (1, "y"), (2, "z")].map(|each| axis(each).unwrap_or(f64::NAN)))
    };
    let line = |value: &Value| list(value, corner);
    let polygon = |value: &Value| list(value, line);
    let kind = kind.to_ascii_lowercase();
    geometry.is_multiple |= kind.starts_with("multi");
    match &*kind {
        _ if coordinates.as_array().is_some_and(Vec::is_empty) => {}
        "point" => geometry.points.push(corner(coordinates)),
        "multipoint" => geometry.points.extend(line(coordinates)),
        "linestring" => geometry.lines.push(line(coordinates)),
        "multilinestring" => geometry.lines.extend(polygon(coordinates)),
        "polygon" => geometry.polygons.push(polygon(coordinates)),
        "multipolygon" => geometry.polygons.extend(list(coordinates, polygon)),
        _ => return None,
    }
    Some(())
}
