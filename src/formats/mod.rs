//! Users' files: tables, features, GPX tracks, rasters, point clouds, models, weather, and GeoTIFF to write.

mod binary;
mod crs;
mod geotiff;
mod gpx;
mod info;
mod model;
mod points;
mod projected;
mod qgis;
mod raster;
mod records;
mod result;
mod text;
mod track;
mod units;
pub(crate) mod vectors;
mod weather;

pub use geotiff::{CogWriter, GeoTiffWriter, Georeference, Labels, Sample, TileSamples};
pub use info::FileInfo;
pub(crate) use info::counted;
#[cfg(feature = "web-files")]
pub(crate) use model::IfcFile;
pub use model::{MAX_MODEL_SIZE, Model, ModelFrame, ModelOptions};
#[cfg(feature = "web-files")]
pub(crate) use points::excerpt::RowFormat;
pub use points::{BadRow, ExportFormat, Exporter, MAX_POINTS, PointReader, PointTable, TableOptions};
pub use projected::geojson_in_degrees;
pub use qgis::qgis_style;
pub use raster::{
    ForeignGrid, ForeignRaster, OwnGrid, Progress, RasterFile, RasterOptions, Rasters, WorldCanopy, rasters_at,
};
pub use result::read_result;
pub use text::MAX_TEXT_SIZE;
use text::{content_start, line_at, text_of};
pub use track::Track;
pub use vectors::{
    GeometryKind, MAX_GEOPACKAGE_TEXT, MAX_VECTOR_SIZE, VectorFile, VectorLayer, Vectors, write_geopackage,
};
pub use weather::{MAX_WEATHER_SIZE, read_weather};

pub use crate::{
    geo::HeightUnit,
    terrain::{Purpose, VectorOptions, as_html, full_text, plain_text},
};

/// Why a file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The coordinate columns must be named, since none or several have a usual name.
    #[error("{}", describe_columns(columns, lon, lat))]
    Columns {
        /// All columns.
        columns: Vec<String>,
        /// Those that could hold longitudes.
        lon: Vec<String>,
        /// Those that could hold latitudes.
        lat: Vec<String>,
    },
    /// The file's encoding must be named.
    #[error("line {line} is not {tried} text")]
    Encoding {
        /// The first line that cannot be read, from 1.
        line: usize,
        /// The encoding that it is not in.
        tried: &'static str,
    },
    /// A file's CRS is missing, or is of no use. Giving one may help.
    #[error("{0}")]
    Crs(String),
    /// One of a file's layers must be chosen. The text lists them.
    #[error("{0}")]
    Layer(String),
    /// The unit of a raster's heights must be given.
    #[error("{0}")]
    HeightUnit(String),
    /// The cause and, where there is one, the remedy.
    #[error("{0}")]
    Invalid(String),
}

fn describe_columns(columns: &[String], lon: &[String], lat: &[String]) -> String {
    match [("longitude", lon), ("latitude", lat)].into_iter().find(|(_, names)| names.len() > 1) {
        Some((what, names)) => format!("the {what} could be in any of the columns {}", names.join(", ")),
        None if columns.first().is_some_and(|name| name == "column 1") => {
            format!("it has no header, so its columns go by their numbers, 1 to {}", columns.len())
        }
        None => {
            let shown: String = columns.join(", ").chars().take(300).collect();
            format!("there are no longitude and latitude columns among: {shown}")
        }
    }
}

fn invalid(reason: impl ToString) -> FormatError {
    FormatError::Invalid(reason.to_string())
}
