//! Files of features: GeoPackage, Shapefile, FlatGeobuf, GeoParquet, OpenStreetMap's PBF and GeoJSON, also in a ZIP archive.
//!
//! Each format only lists its [`Layer`]s. One of those is chosen and becomes GeoJSON in WGS84, which the readers of
//! buildings, trees, streets and tables take.

mod archive;
mod choice;
pub(crate) mod containers;
mod dbf;
mod fgb;
mod geojson;
mod geometry;
mod geopackage;
mod geoparquet;
#[cfg(all(feature = "containers", not(target_arch = "wasm32")))]
mod linked;
mod osm;
mod placing;
mod shp;
mod text;
mod wkb;
pub(crate) mod writer;

use serde::Serialize;

use self::{
    containers::{Cell, Containers, Linked},
    geometry::Geometry,
    placing::Placing,
};
pub use self::{
    geometry::GeometryKind,
    writer::{MAX_GEOPACKAGE_TEXT, write_geopackage},
};
use super::{FileInfo, FormatError, geojson_in_degrees, invalid};
use crate::{results::ResultKind, terrain::VectorOptions};

/// The most bytes of a file of features, with its sidecars and once it is unpacked.
pub const MAX_VECTOR_SIZE: u64 = 500_000_000;

/// The most columns of a layer.
const MAX_COLUMNS: usize = 1990;

/// The most layers that a message or a description names.
const MAX_LISTED: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    GeoPackage,
    Shapefile,
    FlatGeobuf,
    GeoParquet,
    Osm,
    GeoJson,
}

impl Format {
    /// Whatever has none of the binary formats' first bytes may be GeoJSON.
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            _ if bytes.starts_with(b"SQLite format 3\0") => Self::GeoPackage,
            [0, 0, 0x27, 0x0a, ..] => Self::Shapefile,
            [b'f', b'g', b'b', 3, ..] => Self::FlatGeobuf,
            [b'P', b'A', b'R', b'1', 0x15, ..] => Self::GeoParquet,
            _ if bytes.get(4..15) == Some(b"\n\tOSMHeader") => Self::Osm,
            _ => Self::GeoJson,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::GeoPackage => "GeoPackage",
            Self::Shapefile => "Shapefile",
            Self::FlatGeobuf => "FlatGeobuf",
            Self::GeoParquet => "GeoParquet",
            Self::Osm => "OpenStreetMap PBF",
            Self::GeoJson => "GeoJSON",
        }
    }
}

/// One feature as its file has it.
struct Feature<'a> {
    /// `None` if it is damaged.
    geometry: Option<Geometry>,
    cells: Vec<(&'a str, Cell)>,
}

/// Takes a feature, and says whether it wants the next.
type Visit<'a> = &'a mut dyn FnMut(Feature<'_>) -> bool;

/// Goes through a layer's features from the first on.
type Features<'a> = Box<dyn Fn(Visit<'_>) -> Result<(), FormatError> + 'a>;

/// Features with one CRS.
struct Layer<'a> {
    name: String,
    /// A code, WKT or a PROJ string.
    crs: Option<String>,
    /// What its format's reader left out or assumed.
    warnings: Vec<String>,
    features: Features<'a>,
}

/// A layer of a [`VectorFile`], going by its first features.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct VectorLayer {
    /// What [`VectorOptions::layer`] chooses it by.
    pub name: String,
    /// The kinds of geometry in it, the commonest first. An empty layer has none.
    pub kinds: Vec<GeometryKind>,
    /// Whether it says where it lies, in a way that is known here.
    pub has_crs: bool,
    /// What its rows are, if it is a table of roofs, facades or streets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<ResultKind>,
}

/// The features of one layer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vectors {
    /// In UTF-8 and WGS84. That of a binary format has each feature on the line of its number.
    pub geojson: Vec<u8>,
    /// What was left out or assumed.
    pub warnings: Vec<String>,
}

/// A file of features with its sidecars, or a ZIP archive of such files.
pub struct VectorFile {
    /// Names with contents. Unless it is zipped, the first is the file itself.
    members: Vec<(String, Vec<u8>)>,
    is_zipped: bool,
    containers: Box<dyn Containers>,
}

impl VectorFile {
    /// The endings of a Shapefile's other files, and of the changes that a GeoPackage has not yet taken in.
    pub const SIDECARS: [&str; 5] = ["dbf", "shx", "prj", "cpg", "gpkg-wal"];

    /// Whether these are the bytes of a GeoPackage, a Shapefile, FlatGeobuf, GeoParquet or OpenStreetMap's PBF, or of
    /// a ZIP archive that holds one of the first three.
    pub fn recognises(bytes: &[u8]) -> bool {
        Format::of(bytes) != Format::GeoJson || archive::holds_features(bytes)
    }

    /// Whether a file of this name is taken to hold features rather than a raster.
    pub fn is_named(name: &str) -> bool {
        let name = name.to_lowercase();
        let endings = ["json", "jsonl", ".geojsons", ".gpkg", ".shp", ".shz", ".fgb", "parquet", ".osm.pbf", ".zip"];
        endings.iter().any(|ending| name.ends_with(ending)) && !name.ends_with(".hgt.zip")
    }

    /// Unpacks the file if it is an archive. `beside` are its sidecars, by their names.
    pub fn open(name: &str, bytes: Vec<u8>, beside: Vec<(String, Vec<u8>)>) -> Result<Self, FormatError> {
        let is_zipped = bytes.starts_with(b"PK\x03\x04");
        let members = match is_zipped {
            true => archive::unpack(&bytes)?,
            false => std::iter::once((name.into(), bytes)).chain(beside).collect(),
        };
        if members.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>() > MAX_VECTOR_SIZE {
            return Err(too_large("it is"));
        }
        if !is_zipped && Self::SIDECARS.contains(&&*ending_of(name)) {
            return Err(invalid("it is only a part; give the .shp or the .gpkg, with its other parts beside it"));
        }
        Ok(Self { members, is_zipped, containers: Box::new(Linked) })
    }

    /// The same file, read through a host's SQLite and Parquet.
    #[cfg(all(feature = "web-files", target_arch = "wasm32"))]
    pub(crate) fn set_containers(&mut self, containers: Box<dyn Containers>) {
        self.containers = containers;
    }

    /// Whether it takes SQLite to read it, and whether it takes Parquet.
    #[cfg(all(feature = "web-files", target_arch = "wasm32"))]
    pub(crate) fn needs(&self) -> [bool; 2] {
        [Format::GeoPackage, Format::GeoParquet].map(|format| self.datasets().any(|(.., own)| own == format))
    }

    /// Its layers, in the file's order.
    pub fn layers(&self, options: &VectorOptions) -> Result<Vec<VectorLayer>, FormatError> {
        self.open_layers(options)?.iter().map(|layer| VectorLayer::of(layer, options)).collect()
    }

    /// Checks that the layer which [`VectorFile::read`] takes is whole, for another reader. It gives that layer's name
    /// if there are others, and warnings.
    pub fn check(&self, options: &VectorOptions) -> Result<(Option<String>, Vec<String>), FormatError> {
        let (layer, has_others) = self.chosen(options)?;
        (layer.features)(&mut |_| true)?;
        Ok((has_others.then_some(layer.name), layer.warnings))
    }

    /// One layer as GeoJSON. A file that is GeoJSON stays as it is, but for its CRS.
    pub fn read(mut self, options: &VectorOptions) -> Result<Vectors, FormatError> {
        if self.is_zipped || Self::recognises(&self.members[0].1) || geojson::needs_crs(&self.members[0].1, options) {
            return self.rewritten(options);
        }
        let (geojson, warnings) = geojson_in_degrees(self.members.swap_remove(0).1)?;
        Ok(Vectors { geojson, warnings })
    }

    /// As [`VectorFile::read`], but GeoJSON too is written anew, with its rings closed and without the bad ones.
    pub fn rewritten(&self, options: &VectorOptions) -> Result<Vectors, FormatError> {
        text::geojson_of(&self.chosen(options)?.0, options)
    }

    /// What is in its layers, or in the one that `options` name. A layer without a usable CRS has no bounds.
    pub fn info(&self, options: &VectorOptions) -> Result<FileInfo, FormatError> {
        let layers = if options.layer.is_some() { vec![self.chosen(options)?.0] } else { self.open_layers(options)? };
        let mut formats: Vec<_> = self.datasets().map(|(.., format)| format.name()).collect();
        formats.sort();
        formats.dedup();
        let format = formats.join(" and ") + if self.is_zipped { ", zipped" } else { "" };
        Ok(FileInfo { format, ..placing::census(&layers, options)? })
    }

    /// The layer that is meant, and whether there are others.
    fn chosen(&self, options: &VectorOptions) -> Result<(Layer<'_>, bool), FormatError> {
        let mut layers = self.open_layers(options)?;
        let is_osm = self.datasets().all(|(.., format)| format == Format::Osm);
        if let Some(usual) = osm::layer_for(options.purpose).filter(|_| is_osm && options.layer.is_none()) {
            layers.retain(|layer| layer.name == usual);
        }
        let count = layers.len();
        let mut layer = layers.swap_remove(choice::among(&layers, options)?);
        if count > 1 && options.layer.is_none() {
            layer.warnings.push(format!("of its {count} layers, only {:.60} is read", layer.name));
        }
        Ok((layer, count > 1))
    }

    /// The members that hold features.
    fn datasets(&self) -> impl Iterator<Item = (&str, &[u8], Format)> {
        let is_dataset = |index: usize, name: &str| if self.is_zipped { archive::is_dataset(name) } else { index == 0 };
        let datasets = self.members.iter().enumerate().filter(move |(index, (name, _))| is_dataset(*index, name));
        datasets.map(|(_, (name, bytes))| (name.as_str(), bytes.as_slice(), Format::of(bytes)))
    }

    /// The file that has the name of `own` but for its ending.
    fn sidecar(&self, own: &str, ending: &str) -> Option<&[u8]> {
        let fits = |name: &str| !self.is_zipped || stem_of(name).to_lowercase() == stem_of(own).to_lowercase();
        let found = self.members.iter().find(|(name, _)| ending_of(name) == ending && fits(name));
        found.map(|(_, bytes)| bytes.as_slice())
    }

    fn open_layers(&self, options: &VectorOptions) -> Result<Vec<Layer<'_>>, FormatError> {
        let mut layers = Vec::new();
        for (path, bytes, format) in self.datasets() {
            let name = stem_of(path).rsplit(['/', '\\']).next().unwrap_or_default();
            let sidecar = |ending: &str| self.sidecar(path, ending);
            let found = match format {
                Format::GeoPackage => geopackage::layers(bytes, sidecar("gpkg-wal"), &*self.containers)?,
                Format::Shapefile => vec![shp::layer(name, bytes, &sidecar, options)?],
                Format::FlatGeobuf => vec![fgb::layer(name, bytes)?],
                Format::GeoParquet => vec![geoparquet::layer(name, bytes, &*self.containers)?],
                Format::Osm => osm::layers(bytes)?,
                Format::GeoJson => vec![geojson::layer(name, bytes)?],
            };
            layers.extend(found.into_iter().map(|layer| (path, layer)));
        }
        // Agencies give the files in each folder of an archive the same names.
        let names: Vec<_> = layers.iter().map(|(_, layer)| layer.name.clone()).collect();
        for (path, layer) in &mut layers {
            if names.iter().filter(|name| **name == layer.name).count() > 1 {
                let is_named_after_file = stem_of(path).ends_with(&layer.name);
                layer.name = if is_named_after_file { (*path).into() } else { format!("{path}/{}", layer.name) };
            }
        }
        Ok(layers.into_iter().map(|(_, layer)| layer).collect())
    }
}

impl VectorLayer {
    fn of(layer: &Layer, options: &VectorOptions) -> Result<Self, FormatError> {
        let sample = choice::Sample::of(layer)?;
        Ok(Self {
            name: layer.name.clone(),
            has_crs: Placing::of(layer, sample.middle, options).is_ok(),
            kinds: sample.kinds,
            result: sample.result,
        })
    }
}

fn stem_of(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// In lower case, and without its dot.
fn ending_of(name: &str) -> String {
    name.rsplit_once('.').map_or(String::new(), |(_, ending)| ending.to_lowercase())
}

/// `subject` is such as `it is`.
fn too_large(subject: &str) -> FormatError {
    invalid(format!("{subject} larger than 500 MB; cut it down to the area, as with ogr2ogr -spat"))
}

fn damaged(format: Format, cause: impl std::fmt::Display) -> FormatError {
    invalid(format!("the {} is damaged or cut short ({:.200}); get it again", format.name(), cause.to_string()))
}

fn check_columns(count: usize) -> Result<(), FormatError> {
    match count {
        ..=MAX_COLUMNS => Ok(()),
        _ => Err(invalid(format!("it has more than {MAX_COLUMNS} columns; keep those that you need"))),
    }
}
