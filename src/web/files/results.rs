//! Tables of roofs, facades and streets, from files and to them.

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{
    formats::read_result,
    results::{About, Cells, FeatureCollection, map_page, write_csv},
    web::thrown::Thrown,
};

/// A table that was read.
#[derive(Serialize, Tsify)]
#[tsify(hashmap_as_object)]
#[serde(rename_all = "camelCase")]
pub struct ReadResult {
    #[tsify(type = "FeatureCollection<Record<string, string | number | undefined>>")]
    table: FeatureCollection<Cells>,
    /// The rows that have no geometry.
    left_out: usize,
}

#[wasm_bindgen(js_name = readResult)]
pub fn read(bytes: Vec<u8>) -> Result<Ts<ReadResult>, Thrown> {
    let (table, left_out) = read_result(bytes)?;
    Ok(ReadResult { table, left_out }.into_ts()?)
}

/// Each of `rows` is JSON: its cells and, if it has one, its geometry.
#[wasm_bindgen(js_name = rowsAsCsv, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
pub fn rows_as_csv(rows: &str) -> Result<Vec<u8>, Thrown> {
    #[derive(Deserialize)]
    struct Row {
        properties: Cells,
        geometry: Option<crate::results::Geometry>,
    }
    let (rows, mut text) = (from_json::<Vec<Row>>(rows)?, Vec::new());
    let written = write_csv(&mut text, rows.iter().map(|row| (&row.properties, row.geometry.as_ref())));
    written.map(|()| text).map_err(|error| Thrown::new(&error.to_string()))
}

/// Both are JSON.
#[wasm_bindgen(js_name = resultAsPage)]
pub fn result_as_page(table: String, about: &str) -> Result<String, Thrown> {
    Ok(map_page(&read_result(table.into())?.0, &from_json::<About>(about)?))
}

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Thrown> {
    serde_json::from_str(text).map_err(|error| Thrown::new(&format!("The table cannot be written: {error}.")))
}
