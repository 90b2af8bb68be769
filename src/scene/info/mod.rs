//! What is understood of a file, before it is part of any scene. Each kind goes through the reader that a scene uses.

mod kind;
mod parts;

use std::io::Cursor;

use serde::Deserialize;

pub(crate) use self::{kind::FileKind, parts::of_tiles};
use super::{NamedFile, SavedScene};
use crate::formats::{FileInfo, FormatError, MAX_MODEL_SIZE, MAX_TEXT_SIZE, MAX_WEATHER_SIZE, Model, ModelOptions};

/// What a file may fail to say itself.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct InfoOptions {
    /// Replaces its CRS.
    pub crs: Option<String>,
    /// The unit of a raster's heights.
    pub z_unit: Option<crate::geo::HeightUnit>,
    /// One layer of a GeoPackage or a ZIP archive, rather than all.
    pub layer: Option<String>,
    /// That of a table, a track or a Shapefile, such as `windows-1252`.
    pub encoding: Option<String>,
    /// A table's columns of longitudes and of latitudes.
    pub columns: Option<[String; 2]>,
}

impl FileKind {
    /// The most bytes of a file that [`FileKind::info`] takes.
    pub fn limit(self) -> u64 {
        match self {
            Self::Model => MAX_MODEL_SIZE,
            Self::Weather => MAX_WEATHER_SIZE,
            _ => MAX_TEXT_SIZE,
        }
    }

    /// What is in a file that is read whole. Rasters, tiles and features have readers of their own on each platform.
    pub fn info(
        self,
        (name, bytes): NamedFile,
        beside: &[NamedFile],
        options: &InfoOptions,
    ) -> Result<FileInfo, FormatError> {
        match self {
            Self::Scene => Ok(SavedScene::read(&name, Cursor::new(bytes))?.info()),
            Self::Model => {
                Model::info_of(&name, &bytes, beside, &ModelOptions { crs: options.crs.clone(), ..Default::default() })
            }
            Self::Gpx => parts::of_gpx(bytes, options),
            // A table of places may have a column of light too.
            Self::Weather => parts::of_weather(&bytes).or_else(|error| parts::of_table(bytes, options).or(Err(error))),
            _ => parts::of_table(bytes, options),
        }
    }
}
