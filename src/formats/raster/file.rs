//! A raster's file, on a disk, in memory or on a server, with its sidecars.

use std::{
    io::{BufReader, Cursor},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    ForeignRaster,
    cloud::GRIDDED_CLOUD,
    header::Described,
    input::Input,
    remote::{RemoteFile, RemoteInput, fetching},
    sidecars,
};
use crate::{
    geo::HeightUnit,
    terrain::{OpenOptions, TerrainError, http::Http, name_of},
};

const RASTER_ENDINGS: [&str; 5] = [".tif", ".tiff", ".asc", ".hgt", ".hgt.zip"];
const CLOUD_ENDINGS: [&str; 2] = [".las", ".laz"];

/// A GeoTIFF, an Esri ASCII grid, an SRTM `.hgt` file, which may be zipped, or LAS, LAZ or COPC. It may also be a
/// sidecar of one of those: an `.aux.xml`, a `.prj`, a world file or a `.msk`.
#[derive(Clone)]
pub struct RasterFile {
    pub(super) name: String,
    pub(super) content: Content,
    /// Stands in for the content.
    pub(super) foreign: Option<Arc<ForeignRaster>>,
    pub(super) sidecars: Vec<RasterFile>,
    pub(super) crs: Option<String>,
    pub(super) unit: Option<HeightUnit>,
}

#[derive(Clone)]
pub enum Content {
    Disk(PathBuf),
    Memory(Shared),
    Remote(Arc<RemoteFile>),
}

#[derive(Clone)]
pub struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Content {
    pub fn open(&self) -> Result<Box<dyn Input>, String> {
        Ok(match self {
            Self::Disk(path) => Box::new(BufReader::new(std::fs::File::open(path).map_err(|error| error.to_string())?)),
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
            Self::Remote(file) => Box::new(RemoteInput { file: file.clone(), position: 0 }),
        })
    }

    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Remote(_))
    }
}

impl RasterFile {
    /// The file at a path, with the sidecars beside it. They must stay there while they are in use.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        let alone = |path: PathBuf| {
            Self::new(&path.file_name().unwrap_or_default().to_string_lossy(), Content::Disk(path.clone()))
        };
        let path = path.into();
        let file = alone(path.clone());
        let beside = sidecars::names(&file.name).map(|name| path.with_file_name(name));
        Self { sidecars: beside.filter(|path| path.is_file()).map(alone).collect(), ..file }
    }

    /// The file at a path, or a cloud-optimised GeoTIFF or COPC at a URL. Of those it fetches only the header.
    pub async fn open(address: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, TerrainError> {
        let Some(url) = url_in(address.as_ref()) else { return Ok(Self::at(address.as_ref())) };
        let http = Http::new(options).map_err(|failure| failure.of_source(&name_of(url)))?;
        Self::fetch(http, url, options).await
    }

    pub(super) async fn fetch(http: Http, url: &str, options: &OpenOptions) -> Result<Self, TerrainError> {
        let name = name_of(url);
        let remote = RemoteFile::open(http, url, options).await.map_err(|failure| failure.of_source(&name))?;
        let file = Self::new(&name, Content::Remote(remote));
        // What is wrong with it is said when it is opened.
        let ahead = file.clone();
        fetching(move || Described::read(ahead.clone()).ok()?.into_cloud()?.2.look_ahead().ok()).await?;
        Ok(file)
    }

    /// A file that has been read. Its name says where an `.hgt` file lies, and which raster a sidecar belongs to.
    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Self {
        Self::new(name, Content::Memory(Shared(Arc::new(bytes))))
    }

    /// A raster that another library reads.
    pub fn foreign(name: &str, raster: ForeignRaster) -> Self {
        Self { foreign: Some(Arc::new(raster)), ..Self::in_memory(name, Vec::new()) }
    }

    fn new(name: &str, content: Content) -> Self {
        Self { name: name.into(), content, foreign: None, sidecars: Vec::new(), crs: None, unit: None }
    }

    /// This file with a CRS that replaces whatever it states: `EPSG:25830`, a PROJ string or WKT.
    pub fn with_crs(self, crs: &str) -> Self {
        Self { crs: Some(crs.into()), ..self }
    }

    /// This file with a unit of heights that replaces whatever it states.
    pub fn with_unit(self, unit: HeightUnit) -> Self {
        Self { unit: Some(unit), ..self }
    }

    pub(super) fn is_named_as_cloud(&self) -> bool {
        ends_in(&self.name, &CLOUD_ENDINGS)
    }

    /// Its own path and those of its sidecars, if they are on a disk.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(self).chain(&self.sidecars).filter_map(|file| match &file.content {
            Content::Disk(path) => Some(&**path),
            Content::Memory(_) | Content::Remote(_) => None,
        })
    }
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.to_lowercase().ends_with(ending))
}

fn url_in(address: &Path) -> Option<&str> {
    address.to_str().filter(|text| text.starts_with("http://") || text.starts_with("https://"))
}

/// The rasters or the files of points that a path or a URL names: itself, or those in a folder. There are none if it
/// is to be read as tiles.
pub fn rasters_at(path: &Path) -> Vec<PathBuf> {
    let is_one = |name: &str| ends_in(name, &RASTER_ENDINGS) || ends_in(name, &CLOUD_ENDINGS);
    let is_itself = match url_in(path) {
        Some(url) => {
            !url.contains('{')
                && url.split(['?', '#']).next().is_some_and(|name| is_one(name) || ends_in(name, &[".vrt"]))
        }
        None => path.is_file() && !ends_in(&path.to_string_lossy(), &["json", ".pmtiles"]),
    };
    if is_itself {
        return vec![path.into()];
    } else if path.join("tiles.json").exists() {
        return Some(path.join(GRIDDED_CLOUD)).filter(|cloud| cloud.exists()).into_iter().collect();
    }
    // macOS leaves a hidden `._` file beside each that it copies to a foreign disk.
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    let shown =
        entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path());
    let mut rasters: Vec<_> = shown.filter(|path| is_one(&path.to_string_lossy()) && !path.is_dir()).collect();
    rasters.sort();
    rasters
}

/// The rasters among some files, each with those of the others that are its sidecars.
pub fn with_their_sidecars(files: Vec<RasterFile>) -> Result<Vec<RasterFile>, String> {
    let (others, mut rasters): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| sidecars::kind_of(&file.name).is_some());
    for other in others {
        let belongs =
            |raster: &&mut RasterFile| sidecars::names(&raster.name).any(|name| name.eq_ignore_ascii_case(&other.name));
        let owners: Vec<_> = rasters.iter_mut().filter(belongs).collect();
        if owners.is_empty() {
            return Err(format!(
                "{} only describes a raster; give it together with the raster of that name",
                other.name
            ));
        }
        owners.into_iter().for_each(|raster| raster.sidecars.push(other.clone()));
    }
    Ok(rasters)
}
