//! What a file of features may fail to say itself.

use serde::{Deserialize, Serialize};

/// How a GeoPackage, a Shapefile, FlatGeobuf, GeoParquet or GeoJSON is read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct VectorOptions {
    /// What the features are for, which decides the layers that fit.
    pub purpose: Purpose,
    /// The name of the layer. If absent, it is the only one that fits.
    pub layer: Option<String>,
    /// Replaces the file's own CRS.
    pub crs: Option<String>,
    /// For a file that has no usable CRS.
    pub fallback_crs: Option<String>,
    /// Replaces that of a Shapefile's text, such as `windows-1252`.
    pub encoding: Option<String>,
}

/// What features are read for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Purpose {
    /// A table of any geometries.
    #[default]
    Shapes,
    /// A table of points.
    Points,
    /// Polygons with heights.
    Buildings,
    /// Points with heights, or else polygons of woods.
    Trees,
    /// Lines to walk on, with stops and playgrounds.
    Streets,
}

impl VectorOptions {
    /// The options for a purpose, with a layer and a CRS if those are given.
    pub fn new(purpose: Purpose, layer: Option<&str>, crs: Option<&str>) -> Self {
        Self { purpose, layer: layer.map(String::from), crs: crs.map(String::from), ..Self::default() }
    }
}

impl Purpose {
    /// Whether every row is kept with all its cells.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Shapes | Self::Points)
    }
}
