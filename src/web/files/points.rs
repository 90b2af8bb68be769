//! Tables of points, lines and polygons.

use js_sys::{Float64Array, Uint8Array, Uint32Array};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{
    formats::{BadRow, PointReader, PointTable, RowFormat, TableOptions},
    geo::texels_at,
    sight::MAX_EXPOSED_PLACES,
    web::{
        records::{PositionColumns, RowPlaces},
        thrown::Thrown,
        values::{Js, given},
    },
};

/// The names of the columns that hold longitudes and latitudes.
#[derive(Serialize, Deserialize, Tsify)]
pub struct CoordinateColumns {
    lng: String,
    lat: String,
}

/// How a table is read.
#[derive(Default, Deserialize, Tsify)]
#[serde(default)]
pub struct TableReading {
    /// The names of a table's coordinate columns. If absent, they are found by their usual names.
    columns: Option<CoordinateColumns>,
    /// Such as `windows-1252`, for a file that declares none and is not UTF-8. Its error has the code `encoding`.
    encoding: Option<String>,
    /// Whether GeoJSON's lines and polygons are rows too, at their middles, rather than bad rows.
    shapes: Option<bool>,
    /// The layer of a GeoPackage or a ZIP archive, if several fit. Without it, the error has the code `layer-unknown`.
    layer: Option<String>,
    /// The CRS of a CSV's coordinates, or one in place of that of a file of features. Such a file that names none
    /// has an error with the code `crs-unknown`.
    crs: Option<String>,
}

#[wasm_bindgen]
pub struct WebPointReader(PointReader);

#[wasm_bindgen]
impl WebPointReader {
    /// Its error has the cells of the first few rows as `samples`.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: Vec<u8>, reading: Ts<TableReading>) -> Result<WebPointReader, Thrown> {
        let TableReading { columns, encoding, shapes, crs, .. } = given(reading)?;
        let columns = columns.as_ref().map(|names| [names.lng.as_str(), names.lat.as_str()]);
        let options = TableOptions {
            columns,
            encoding: encoding.as_deref(),
            shapes: shapes == Some(true),
            in_model: false,
            crs: crs.as_deref(),
        };
        let mut samples = Vec::new();
        match PointReader::open(bytes, options, &mut samples) {
            Ok(reader) => Ok(Self(reader)),
            Err(error) => Err(Thrown::from(error).with("samples", serde_wasm_bindgen::to_value(&samples)?)),
        }
    }

    /// Reads so many more rows. Gives the share that is done, or nothing at the end.
    pub fn advance(&mut self, rows: usize) -> Result<Option<f64>, Thrown> {
        Ok(self.0.advance(rows)?)
    }

    pub fn finish(self) -> Result<WebPointTable, Thrown> {
        Ok(WebPointTable(self.0.finish()?))
    }
}

/// What it takes to parse a row's text without the rest of its file. Only the module reads its members.
#[derive(Serialize, Deserialize, Tsify)]
#[serde(transparent)]
#[tsify(type = "object")]
pub struct RowParsing(RowFormat);

/// What the page keeps of a table. `PointTable` in `www/src/headless/points.ts` says what each member means.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TableFacts {
    lng: Js<Float64Array>,
    lat: Js<Float64Array>,
    columns: Vec<String>,
    bad_rows: Vec<BadRow>,
    bad_row_count: usize,
    warnings: Vec<String>,
    has_shapes: bool,
    #[tsify(optional)]
    coordinate_columns: Option<CoordinateColumns>,
    /// The file in UTF-8, and the offset in it of each row, for `parseRow`.
    text: Js<Uint8Array>,
    starts: Js<Uint32Array>,
    parsing: RowParsing,
}

#[wasm_bindgen]
pub struct WebPointTable(pub(super) PointTable);

#[wasm_bindgen]
impl WebPointTable {
    pub fn facts(&self) -> Result<Ts<TableFacts>, Thrown> {
        let table = &self.0;
        let [lng, lat] = table.coordinates().map(Js::of);
        let (bad_rows, bad_row_count) = table.bad_rows();
        let (text, starts, format) = table.excerpts();
        let facts = TableFacts {
            lng,
            lat,
            columns: table.columns().into(),
            bad_rows: bad_rows.into(),
            bad_row_count,
            warnings: table.warnings().into(),
            has_shapes: table.has_shapes(),
            coordinate_columns: table
                .coordinate_columns()
                .map(|[lng, lat]| CoordinateColumns { lng: lng.into(), lat: lat.into() }),
            text: Js::of(text.as_bytes()),
            starts: Js::of(starts),
            parsing: RowParsing(format),
        };
        Ok(facts.into_ts()?)
    }

    pub fn heights(&self, column: &str, otherwise: f64) -> Result<Vec<f64>, Thrown> {
        Ok(self.0.heights(column, otherwise)?)
    }

    /// The places that stand for the rows at a terrain zoom.
    pub fn places(&self, zoom: u8) -> Result<Ts<RowPlaces>, Thrown> {
        let table = &self.0;
        let mut places = Vec::new();
        let mut firsts = vec![0];
        for row in 0..table.len() {
            places.extend(table.places(row, table.position(row).metres_per_unit().x / texels_at(zoom)));
            if places.len() > MAX_EXPOSED_PLACES {
                return Err(Thrown::new("these rows stand for more than 16 million places; split the table up"));
            }
            firsts.push(places.len() as u32);
        }
        let is_line = |row| u8::from(table.shape(row).is_some_and(|shape| shape.is_line()));
        let lines = (0..table.len()).map(is_line).collect();
        Ok(RowPlaces { positions: PositionColumns::of(&places), firsts: Js::of(&firsts), lines }.into_ts()?)
    }

    /// One column's cells in some rows. A row that ends before the column has an empty cell there.
    pub fn cells(&self, column: usize, from: usize, to: usize) -> Vec<String> {
        self.0.rows(from..to).map(|row| row.into_iter().nth(column).unwrap_or_default()).collect()
    }

    /// Those cells as numbers, or NaN.
    pub fn numbers(&self, column: usize, from: usize, to: usize) -> Vec<f64> {
        self.cells(column, from, to).iter().map(|cell| self.0.number_in(cell).unwrap_or(f64::NAN)).collect()
    }
}

/// The attributes of the row with which `text` begins.
#[wasm_bindgen(js_name = parseRow)]
pub fn parse_row(parsing: Ts<RowParsing>, text: Vec<u8>) -> Result<Vec<String>, Thrown> {
    Ok(parsing.to_rust()?.0.cells(String::from_utf8(text)?))
}
