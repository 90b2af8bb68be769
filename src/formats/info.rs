//! What a reader understood of a file, in one shape for every format.

use serde::{Deserialize, Serialize};

/// What was understood of a file, or of several that are one layer. The texts are for people.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct FileInfo {
    /// Such as `GeoPackage` or `LAZ 1.4`.
    pub format: String,
    /// A line for each kind of thing in it, such as `494 buildings, 312 with a height`.
    pub contents: Vec<String>,
    /// West, south, east and north, in degrees. A file that does not say where it lies has none.
    pub bounds: Option<[f64; 4]>,
    /// Such as `EPSG:2154`.
    pub crs: Option<String>,
    /// Such as `metres, with heights in feet`.
    pub units: Option<String>,
    /// Such as `cells of 0.5 m`.
    pub resolution: Option<String>,
    /// What was left out or assumed, with its count.
    pub warnings: Vec<String>,
}

/// Such as `1 window` or `12,500 triangles`.
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    let mut digits = count.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    format!("{digits} {}", if count == 1 { one } else { many })
}
