//! GeoParquet, with geometries in WKB, in GeoArrow's lists or in Parquet's own types.

use serde_json::{Value, json};

use super::{
    Feature, Format, Layer, MAX_VECTOR_SIZE, Visit, check_columns,
    containers::{Cell, Containers},
    damaged,
    geojson::add_coordinates,
    geometry::Geometry,
    too_large, wkb,
};
use crate::formats::{FormatError, MAX_POINTS, invalid};

pub fn layer<'a>(name: &str, bytes: &[u8], containers: &dyn Containers) -> Result<Layer<'a>, FormatError> {
    if let Some(lack) = containers.lack() {
        return Err(invalid(lack));
    }
    let file = containers.parquet(bytes).map_err(|cause| damaged(Format::GeoParquet, cause))?;
    if file.unpacked_size() > MAX_VECTOR_SIZE {
        return Err(too_large("unpacked, it is"));
    } else if let Some(column) = file.interval_column() {
        return Err(invalid(format!("its column {column:.60} holds intervals; save that as text, or leave it out")));
    }
    let columns = file.columns();
    check_columns(columns.len())?;

    let described = file.geo().and_then(|text| serde_json::from_str(&text).ok());
    let geo = described.or_else(|| file.typed_geometry().map(description_of)).unwrap_or_default();
    let primary = geo["primary_column"].as_str().unwrap_or("geometry");
    let Some(position) = columns.iter().position(|name| name == primary) else {
        return Err(invalid("it is Parquet without a column of geometries; save it as GeoParquet or as CSV"));
    };
    let column = &geo["columns"][primary];
    let crs = match column.get("crs") {
        None if column.is_object() => Some("OGC:CRS84".into()),
        stated => stated.and_then(name_of),
    };
    let encoding = column["encoding"].as_str().unwrap_or("WKB").to_owned();

    let features = move |visit: Visit<'_>| {
        // A few bytes can stand for any number of equal rows.
        let mut count = 0;
        let mut take = |mut row: Vec<Cell>| {
            let geometry = match row.get_mut(position).map(std::mem::take) {
                Some(Cell::Null) => Some(Geometry::default()),
                Some(Cell::Bytes(bytes)) => wkb::read(&bytes),
                Some(Cell::Json(json)) => of_lists(&encoding, &json),
                _ => None,
            };
            let cells = columns.iter().map(String::as_str).zip(row).enumerate().filter(|(at, _)| *at != position);
            count += 1;
            count <= MAX_POINTS && visit(Feature { geometry, cells: cells.map(|(_, cell)| cell).collect() })
        };
        file.rows(&mut take).map_err(|cause| damaged(Format::GeoParquet, cause))?;
        if count > MAX_POINTS { Err(invalid("it has more than 16 million rows; split it up")) } else { Ok(()) }
    };
    Ok(Layer { name: name.into(), crs, warnings: Vec::new(), features: Box::new(features) })
}

/// The metadata that GeoParquet would have for a column of one of Parquet's own types.
fn description_of((name, crs): (String, Option<String>)) -> Value {
    let crs = crs.filter(|crs| !crs.is_empty()).map_or("OGC:CRS84".into(), |crs| crs.replace("srid:", "EPSG:"));
    json!({ "primary_column": name, "columns": { name: { "crs": serde_json::from_str(&crs).unwrap_or(json!(crs)) } } })
}

fn of_lists(encoding: &str, json: &str) -> Option<Geometry> {
    let mut geometry = Geometry::default();
    add_coordinates(encoding, &serde_json::from_str(json).ok()?, &mut geometry).map(|()| geometry)
}

/// The code of a CRS in PROJJSON, or that of its horizontal part, or else its name. Early files have WKT instead.
fn name_of(crs: &Value) -> Option<String> {
    let code = |crs: &Value| {
        let id = crs.get("id").or(crs["ids"].get(0))?;
        Some(format!("{}:{}", id["authority"].as_str()?, id["code"].to_string().trim_matches('"')))
    };
    let coded = [&crs["components"][0], &crs["source_crs"], crs].into_iter().find_map(code);
    coded.or(crs.as_str().or(crs["name"].as_str()).map(String::from))
}
