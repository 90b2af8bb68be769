use wasm_bindgen::prelude::*;

use super::thrown::{set, thrown};
use crate::{
    formats::{ExportFormat, Exporter, PointReader, PointTable, TableOptions},
    geo::texels_at,
    sight::{Columns, Exposure, MAX_EXPOSED_PLACES, Stand},
    sun::SunState,
};

#[wasm_bindgen]
pub struct WebPointReader(PointReader);

#[wasm_bindgen]
impl WebPointReader {
    #[wasm_bindgen(constructor)]
    pub fn new(
        bytes: Vec<u8>,
        lon: Option<String>,
        lat: Option<String>,
        encoding: Option<String>,
        shapes: bool,
    ) -> Result<WebPointReader, JsValue> {
        let (columns, mut samples) = (lon.as_deref().zip(lat.as_deref()).map(Into::into), Vec::new());
        let opened =
            PointReader::open(bytes, TableOptions { columns, encoding: encoding.as_deref(), shapes }, &mut samples);
        let samples = || samples.iter().cloned().map(JsValue::from).collect::<js_sys::Array>();
        opened.map(Self).map_err(thrown).inspect_err(|error| set(error, "samples", samples()))
    }

    pub fn advance(&mut self, rows: usize) -> Result<Option<f64>, JsValue> {
        self.0.advance(rows).map_err(thrown)
    }

    pub fn finish(self) -> Result<WebPointTable, JsValue> {
        self.0.finish().map(WebPointTable).map_err(thrown)
    }
}

#[wasm_bindgen]
pub struct WebPointTable(PointTable);

#[wasm_bindgen]
impl WebPointTable {
    /// The longitudes for axis 0, and else the latitudes.
    pub fn coordinates(&self, axis: usize) -> js_sys::Float64Array {
        self.0.coordinates()[axis.min(1)].into()
    }

    pub fn columns(&self) -> Vec<String> {
        self.0.columns().into()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().into()
    }

    #[wasm_bindgen(js_name = hasShapes)]
    pub fn has_shapes(&self) -> bool {
        self.0.has_shapes()
    }

    pub fn heights(&self, column: &str, otherwise: f64) -> Result<Vec<f64>, JsValue> {
        self.0.heights(column, otherwise).map_err(thrown)
    }

    /// The longitudes and latitudes that stand for the rows at a terrain zoom, where each row's begin, and
    /// 1 for each row that is a line.
    #[wasm_bindgen(unchecked_return_type = "[Float64Array, Float64Array, Uint32Array, Uint8Array]")]
    pub fn places(&self, zoom: u8) -> Result<js_sys::Array, JsError> {
        let (mut coordinates, mut firsts) = ((Vec::new(), Vec::new()), vec![0]);
        for row in 0..self.0.len() {
            let places = self.0.places(row, self.0.position(row).metres_per_unit().x / texels_at(zoom));
            coordinates.extend(places.iter().map(|place| (place.lon, place.lat)));
            if coordinates.0.len() > MAX_EXPOSED_PLACES {
                return Err(JsError::new("these rows stand for more than 16 million places; split the table up"));
            }
            firsts.push(coordinates.0.len() as u32);
        }
        let [lon, lat] = [coordinates.0, coordinates.1].map(|degrees| js_sys::Float64Array::from(&degrees[..]));
        let is_line = |row| self.0.shape(row).is_some_and(|shape| shape.is_line()).into();
        let lines: Vec<u8> = (0..self.0.len()).map(is_line).collect();
        Ok(js_sys::Array::of4(
            &lon,
            &lat,
            &js_sys::Uint32Array::from(&firsts[..]),
            &js_sys::Uint8Array::from(&lines[..]),
        ))
    }

    /// JSON: the first bad rows, and the number of them all.
    #[wasm_bindgen(js_name = badRows)]
    pub fn bad_rows(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.bad_rows())?)
    }

    pub fn row(&self, row: usize) -> Option<Vec<String>> {
        self.0.rows([row]).next()
    }

    /// One column's cells in some rows.
    pub fn cells(&self, column: usize, from: usize, to: usize) -> Vec<String> {
        self.0.rows(from..to).map(|row| row.into_iter().nth(column).unwrap_or_default()).collect()
    }

    /// The same as numbers, or NaN.
    pub fn numbers(&self, column: usize, from: usize, to: usize) -> Vec<f64> {
        self.cells(column, from, to).iter().map(|cell| self.0.number_in(cell).unwrap_or(f64::NAN)).collect()
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct WebExporter {
    exporter: Exporter,
    /// For hours.
    columns: Option<Columns>,
    /// The text before the first row.
    pub head: String,
}

impl WebExporter {
    fn adding(table: &WebPointTable, geojson: bool, names: &[&str], columns: Option<Columns>) -> Self {
        let format = if geojson { ExportFormat::GeoJson } else { ExportFormat::Csv };
        let (exporter, head) = Exporter::adding(&table.0, format, names);
        Self { exporter, columns, head }
    }
}

fn exposures(numbers: &[f64]) -> impl Iterator<Item = Exposure> {
    numbers.as_chunks().0.iter().map(|&numbers| Exposure::from_numbers(numbers))
}

#[wasm_bindgen]
impl WebExporter {
    #[wasm_bindgen(js_name = ofStates)]
    pub fn of_states(table: &WebPointTable, geojson: bool, has_stands: bool) -> Self {
        Self::adding(table, geojson, &[Stand::COLUMN, "in_sun"][usize::from(!has_stands)..], None)
    }

    /// `numbers` has those of each row's `Exposure`.
    #[wasm_bindgen(js_name = ofHours)]
    pub fn of_hours(table: &WebPointTable, geojson: bool, numbers: &[f64]) -> Self {
        let columns = Columns::of(exposures(numbers), table.0.has_shapes());
        Self::adding(table, geojson, &columns.names(), Some(columns))
    }

    /// `clock` writes a time.
    pub fn hours(&mut self, table: &WebPointTable, rows: &[u32], numbers: &[f64], clock: js_sys::Function) -> String {
        let clock = |time: jiff::Timestamp| {
            let text = clock.call1(&JsValue::UNDEFINED, &(time.as_millisecond() as f64).into());
            text.ok().and_then(|text| text.as_string()).unwrap_or_default()
        };
        let cells =
            self.columns.into_iter().flat_map(|columns| exposures(numbers).map(move |row| columns.cells(&row, clock)));
        self.exporter.answers(&table.0, rows.iter().map(|&row| row as usize).zip(cells))
    }

    /// `stands` is empty unless the export has their column.
    pub fn points(&mut self, table: &WebPointTable, rows: &[u32], states: &[u8], stands: &[u8]) -> String {
        let cells = |index: usize| {
            let state = [SunState::Shade, SunState::Sun].get(usize::from(states[index])).copied().unwrap_or_default();
            let stand = stands.get(index).map(|&code| Stand::ALL.get(usize::from(code)).map(|stand| stand.name()));
            stand.map(Into::into).into_iter().chain([state.in_sun().into()]).collect()
        };
        self.exporter
            .answers(&table.0, (0..rows.len().min(states.len())).map(|index| (rows[index] as usize, cells(index))))
    }

    pub fn end(self) -> String {
        self.exporter.end().into()
    }
}

#[wasm_bindgen]
impl WebPointTable {
    /// The text in UTF-8, the offset of each row, and the `format` for `parseRow`.
    #[wasm_bindgen(unchecked_return_type = "[Uint8Array, Uint32Array, string]")]
    pub fn excerpts(&self) -> Result<js_sys::Array, JsError> {
        let (text, starts, format) = self.0.excerpts();
        let (text, starts) = (js_sys::Uint8Array::from(text.as_bytes()), js_sys::Uint32Array::from(starts));
        Ok(js_sys::Array::of3(&text, &starts, &serde_json::to_string(&format)?.into()))
    }
}

/// The attributes of the row with which `text` begins.
#[wasm_bindgen(js_name = parseRow)]
pub fn parse_row(format: &str, text: Vec<u8>) -> Result<Vec<String>, JsError> {
    Ok(serde_json::from_str::<crate::formats::RowFormat>(format)?.cells(String::from_utf8(text)?))
}
