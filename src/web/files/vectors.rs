//! Files of features. JavaScript has SQLite and Parquet, and hands over their cells.

use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{
    formats::{
        FileInfo, VectorFile, VectorLayer, VectorOptions,
        vectors::{
            containers::{Cell, Containers, Database, Parquet, Rows},
            writer,
        },
    },
    web::{
        records::PlainGeoJson,
        thrown::{Thrown, message_of},
        values::{Js, each_to_js, given},
    },
};

#[wasm_bindgen(typescript_custom_section)]
const CONTAINERS: &str = r"
/** A whole number is a `bigint`. A list or a record is its JSON, as the only item of an array. */
export type Cell = null | boolean | bigint | number | string | Uint8Array | [json: string];

export interface Cursor {
  /** The next row, or nothing after the last. */
  next(): Cell[] | undefined;
}

export interface Statement extends Cursor {
  run(parameters: Cell[]): void;
  free(): void;
}

export interface Sqlite {
  prepare(sql: string): Statement;
  export(): Uint8Array;
  close(): void;
}

/** Opens a database in memory, which is new if there are no bytes. */
export type OpenSqlite = (bytes: Uint8Array) => Sqlite;

export interface ParquetFile {
  /** The metadata under that key. */
  geo?: string;
  columns: string[];
  /** The name and the CRS of the first column that has one of Parquet's own types of geometry. */
  typedName?: string;
  typedCrs?: string;
  unpackedSize: number;
  rows(): Cursor;
}";

#[wasm_bindgen]
extern "C" {
    type Cursor;
    #[wasm_bindgen(method, catch)]
    fn next(this: &Cursor) -> Result<Option<Array>, JsValue>;

    #[wasm_bindgen(extends = Cursor)]
    type Statement;
    #[wasm_bindgen(method, catch)]
    fn run(this: &Statement, parameters: Array) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn free(this: &Statement);

    type Sqlite;
    #[wasm_bindgen(method, catch)]
    fn prepare(this: &Sqlite, sql: &str) -> Result<Statement, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn export(this: &Sqlite) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method)]
    fn close(this: &Sqlite);

    #[wasm_bindgen(typescript_type = "OpenSqlite")]
    pub type OpenSqlite;
    #[wasm_bindgen(method, catch)]
    fn call(this: &OpenSqlite, receiver: JsValue, bytes: &[u8]) -> Result<Sqlite, JsValue>;

    #[wasm_bindgen(typescript_type = "ParquetFile")]
    pub type ParquetFile;
    #[wasm_bindgen(method, getter)]
    fn geo(this: &ParquetFile) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn columns(this: &ParquetFile) -> Vec<String>;
    #[wasm_bindgen(method, getter, js_name = typedName)]
    fn typed_name(this: &ParquetFile) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = typedCrs)]
    fn typed_crs(this: &ParquetFile) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = unpackedSize)]
    fn unpacked_size(this: &ParquetFile) -> f64;
    #[wasm_bindgen(method, js_name = rows)]
    fn cursor(this: &ParquetFile) -> Cursor;
}

fn cell_of(value: JsValue) -> Cell {
    if let Some(text) = value.as_string() {
        Cell::Text(text)
    } else if let Some(number) = value.as_f64() {
        Cell::Real(number)
    } else if let Some(flag) = value.as_bool() {
        Cell::Flag(flag)
    } else if let Some(bytes) = value.dyn_ref::<Uint8Array>() {
        Cell::Bytes(bytes.to_vec())
    } else if let Some(json) = value.dyn_ref::<Array>() {
        json.get(0).as_string().map_or(Cell::Null, Cell::Json)
    } else {
        i64::try_from(value).map_or(Cell::Null, Cell::Integer)
    }
}

fn value_of(cell: Cell) -> JsValue {
    match cell {
        Cell::Null => JsValue::NULL,
        Cell::Flag(flag) => flag.into(),
        Cell::Integer(number) => number.into(),
        Cell::Real(number) => number.into(),
        Cell::Text(text) | Cell::Json(text) => text.into(),
        Cell::Bytes(bytes) => Uint8Array::from(&bytes[..]).into(),
    }
}

fn visit_rows(cursor: &Cursor, visit: Rows<'_>) -> Result<(), String> {
    while let Some(row) = cursor.next().map_err(message_of)? {
        if !visit(row.iter().map(cell_of).collect()) {
            break;
        }
    }
    Ok(())
}

/// Closes its database when it goes.
struct Connection(Sqlite);

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Connection {
    fn with(&self, sql: &str, work: impl FnOnce(&Statement) -> Result<(), String>) -> Result<(), String> {
        let statement = self.0.prepare(sql).map_err(message_of)?;
        let outcome = work(&statement);
        statement.free();
        outcome
    }
}

impl Database for Connection {
    fn query(&self, sql: &str, visit: Rows<'_>) -> Result<(), String> {
        self.with(sql, |statement| visit_rows(statement, visit))
    }

    fn execute(&self, sql: &str, parameters: &mut dyn Iterator<Item = Vec<Cell>>) -> Result<(), String> {
        let mut lists = parameters.map(|cells| cells.into_iter().map(value_of).collect());
        self.with(sql, |statement| lists.try_for_each(|list| statement.run(list).map_err(message_of)))
    }

    fn into_bytes(self: Box<Self>) -> Result<Vec<u8>, String> {
        self.0.export().map_err(message_of)
    }
}

impl Parquet for Rc<ParquetFile> {
    fn geo(&self) -> Option<String> {
        ParquetFile::geo(self)
    }

    fn columns(&self) -> Vec<String> {
        ParquetFile::columns(self)
    }

    fn typed_geometry(&self) -> Option<(String, Option<String>)> {
        Some((self.typed_name()?, self.typed_crs()))
    }

    fn unpacked_size(&self) -> u64 {
        ParquetFile::unpacked_size(self) as u64
    }

    fn rows(&self, visit: Rows<'_>) -> Result<(), String> {
        visit_rows(&self.cursor(), visit)
    }
}

/// What JavaScript has loaded for one file.
struct Lent {
    sqlite: Option<OpenSqlite>,
    parquet: Option<Rc<ParquetFile>>,
}

impl Containers for Lent {
    fn database(&self, bytes: Vec<u8>) -> Result<Box<dyn Database>, String> {
        let open = self.sqlite.as_ref().ok_or("SQLite is not loaded")?;
        Ok(Box::new(Connection(open.call(JsValue::NULL, &bytes).map_err(message_of)?)))
    }

    fn parquet(&self, _: &[u8]) -> Result<Box<dyn Parquet>, String> {
        Ok(Box::new(self.parquet.clone().ok_or("Parquet is not loaded")?))
    }
}

/// Whether a file's first and last bytes are those of a binary file of features.
#[wasm_bindgen(js_name = isVectorFile)]
pub fn is_vector_file(ends: &[u8]) -> bool {
    VectorFile::recognises(ends)
}

/// The files that belong to a file of features.
#[wasm_bindgen]
#[derive(Default)]
pub struct WebSidecars(Vec<(String, Vec<u8>)>);

#[wasm_bindgen]
impl WebSidecars {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.push((name, bytes));
    }

    pub fn open(self, name: &str, bytes: Vec<u8>) -> Result<WebVectorFile, Thrown> {
        Ok(WebVectorFile(Some(VectorFile::open(name, bytes, self.0)?)))
    }
}

/// It is empty once it has been read.
#[wasm_bindgen]
pub struct WebVectorFile(Option<VectorFile>);

#[wasm_bindgen]
impl WebVectorFile {
    #[wasm_bindgen(getter, js_name = needsSqlite)]
    pub fn needs_sqlite(&self) -> bool {
        self.0.as_ref().is_some_and(|file| file.needs()[0])
    }

    #[wasm_bindgen(getter, js_name = needsParquet)]
    pub fn needs_parquet(&self) -> bool {
        self.0.as_ref().is_some_and(|file| file.needs()[1])
    }

    pub fn lend(&mut self, sqlite: Option<OpenSqlite>, parquet: Option<ParquetFile>) -> Result<(), Thrown> {
        self.file()?.set_containers(Box::new(Lent { sqlite, parquet: parquet.map(Rc::new) }));
        Ok(())
    }

    pub fn layers(&mut self, options: Ts<VectorOptions>) -> Result<Vec<Ts<VectorLayer>>, Thrown> {
        each_to_js(self.file()?.layers(&given(options)?)?)
    }

    pub fn info(&mut self, options: Ts<VectorOptions>) -> Result<Ts<FileInfo>, Thrown> {
        Ok(self.file()?.info(&given(options)?)?.into_ts()?)
    }

    pub fn read(&mut self, options: Ts<VectorOptions>) -> Result<Ts<PlainGeoJson>, Thrown> {
        let vectors = self.0.take().ok_or_else(spent)?.read(&given(options)?)?;
        Ok(PlainGeoJson { bytes: Js::of(&vectors.geojson), warnings: vectors.warnings }.into_ts()?)
    }

    fn file(&mut self) -> Result<&mut VectorFile, Thrown> {
        self.0.as_mut().ok_or_else(spent)
    }
}

fn spent() -> Thrown {
    Thrown::new("the file has been read already")
}

#[wasm_bindgen(js_name = writeGeoPackage, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
pub fn write_geopackage(sqlite: OpenSqlite, layer: &str, geojson: &[u8]) -> Result<Vec<u8>, Thrown> {
    Ok(writer::write_with(&Lent { sqlite: Some(sqlite), parquet: None }, layer, geojson)?)
}
