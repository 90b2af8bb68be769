//! SQLite and Parquet, as far as GeoPackage and GeoParquet need them. The whole program links both, and in a browser
//! JavaScript has them. Either only hands over cells.

/// A value in a row.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Null,
    Flag(bool),
    Integer(i64),
    Real(f64),
    Text(String),
    /// A list or a record.
    Json(String),
    Bytes(Vec<u8>),
}

impl Cell {
    /// A number with the digits that single precision has, and no more: 12.3 rather than 12.300000190734863.
    pub fn of_single(number: f32) -> Self {
        number.to_string().parse().map_or(Self::Null, Self::Real)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Takes a row, and says whether it wants the next.
pub type Rows<'a> = &'a mut dyn FnMut(Vec<Cell>) -> bool;

/// Errors are the container's own words.
pub trait Containers {
    /// Why this build has neither.
    fn lack(&self) -> Option<&'static str> {
        None
    }

    /// A database in memory, which is new if there are no bytes.
    fn database(&self, bytes: Vec<u8>) -> Result<Box<dyn Database>, String>;

    fn parquet(&self, bytes: &[u8]) -> Result<Box<dyn Parquet>, String>;
}

pub trait Database {
    fn query(&self, sql: &str, visit: Rows<'_>) -> Result<(), String>;

    /// Runs one statement for each list of parameters.
    fn execute(&self, sql: &str, parameters: &mut dyn Iterator<Item = Vec<Cell>>) -> Result<(), String>;

    fn into_bytes(self: Box<Self>) -> Result<Vec<u8>, String>;
}

pub trait Parquet {
    /// The metadata under the key `geo`.
    fn geo(&self) -> Option<String>;

    fn columns(&self) -> Vec<String>;

    /// The name and the CRS of the first column that has one of Parquet's own types of geometry.
    fn typed_geometry(&self) -> Option<(String, Option<String>)>;

    /// The name of a column that has intervals, on which the native reader panics.
    fn interval_column(&self) -> Option<String> {
        None
    }

    /// About the bytes of its values once they are unpacked, by its own account.
    fn unpacked_size(&self) -> u64;

    fn rows(&self, visit: Rows<'_>) -> Result<(), String>;
}

/// Those that this build links, if it links any.
pub struct Linked;

#[cfg(not(all(feature = "containers", not(target_arch = "wasm32"))))]
impl Containers for Linked {
    fn lack(&self) -> Option<&'static str> {
        Some(
            "this build has no GeoPackage and no GeoParquet; use the app, or get the whole program with `cargo install \
             --path .` or `pip install .` (in a crate of your own, turn on the feature `containers`)",
        )
    }

    fn database(&self, _: Vec<u8>) -> Result<Box<dyn Database>, String> {
        Err("SQLite is not linked".into())
    }

    fn parquet(&self, _: &[u8]) -> Result<Box<dyn Parquet>, String> {
        Err("Parquet is not linked".into())
    }
}
