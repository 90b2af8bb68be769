//! Opens the layers of a scene from disks, from servers and from memory.

mod disk;
mod error;
mod info;
mod vectors;

use std::{
    collections::HashMap,
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::future::try_join_all;

pub use self::{
    disk::read_limited,
    error::{Remedy, SceneError},
};
use super::{Heights, ModelSpec, NamedFile, Opener, PlacedModel, SavedScene, Source, UpAxis};
use crate::{
    formats::{
        FormatError, MAX_MODEL_SIZE, MAX_WEATHER_SIZE, Model, ModelOptions, RasterFile, RasterOptions, Rasters,
        WorldCanopy, rasters_at, read_weather,
    },
    geo::LonLat,
    sight::{Options, elevations},
    sun::Weather,
    terrain::{OpenOptions, Ranges, Task, Terrain, TileSet, VectorOptions},
};

/// The [`Opener`] of a native program. An address is a preset, a path, a URL, or that of something which it was lent.
#[derive(Default)]
pub struct Files {
    options: OpenOptions,
    /// For CityJSON or a file of features that has no usable CRS, and whose layer gives none.
    pub fallback_crs: Option<String>,
    lent: HashMap<String, Lent>,
    read: Vec<PathBuf>,
}

enum Lent {
    Files(Vec<NamedFile>),
    Rasters(Rasters),
}

impl Files {
    /// `options` say how tiles are fetched and cached.
    pub fn new(options: OpenOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// The source for one layer that stands for files in memory. The first is the layer's own, and any others are its
    /// sidecars or buffers.
    pub fn lend(&mut self, file: NamedFile, beside: Vec<NamedFile>) -> Source {
        self.lend_as(file.0.clone(), Lent::Files(std::iter::once(file).chain(beside).collect()))
    }

    /// The source for one layer that stands for rasters which are open already.
    pub fn lend_rasters(&mut self, name: &str, rasters: Rasters) -> Source {
        self.lend_as(name.into(), Lent::Rasters(rasters))
    }

    fn lend_as(&mut self, name: String, lent: Lent) -> Source {
        let address = format!("lent:{}", self.lent.len());
        self.lent.insert(address.clone(), lent);
        Source { address, name }
    }

    /// Reads a saved scene, and takes over its files.
    pub fn open_saved(&mut self, path: &Path) -> Result<SavedScene, SceneError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let file = File::open(path).map_err(|error| SceneError::of_io(path, &error))?;
        self.read.push(path.into());
        let mut saved = SavedScene::read(&name, BufReader::new(file))
            .map_err(|error| SceneError::of_file(path.display(), error))?;
        self.lent.extend(saved.files.drain(..).map(|(address, files)| (address, Lent::Files(files))));
        Ok(saved)
    }

    /// The files on a disk that have been read or opened so far, but for tiles.
    pub fn paths_read(&self) -> &[PathBuf] {
        &self.read
    }

    /// A layer's own file, of no more than `limit` bytes, and those that were lent beside it.
    fn take(&mut self, source: &Source, limit: u64) -> Result<(Vec<u8>, Vec<NamedFile>), SceneError> {
        if let Some(Lent::Files(files)) = self.lent.get_mut(&source.address)
            && !files.is_empty()
        {
            let (_, bytes) = files.remove(0);
            return Ok((bytes, std::mem::take(files)));
        }
        self.read.push(source.address.clone().into());
        Ok((read_limited(source.address.as_ref(), limit)?, Vec::new()))
    }

    /// The name by which an error tells the user which file is meant.
    fn shown<'a>(&self, source: &'a Source) -> &'a str {
        if self.lent.contains_key(&source.address) { &source.name } else { &source.address }
    }
}

impl Opener for Files {
    type Error = SceneError;

    fn tile_options(&self) -> OpenOptions {
        self.options.clone()
    }

    async fn heights(
        &mut self,
        layer: &Heights,
        tile_options: &OpenOptions,
        is_canopy: bool,
    ) -> Result<(Terrain, Vec<String>), SceneError> {
        let Source { address, name } = &layer.source;
        if let Some(canopy) = WorldCanopy::at(address, tile_options).filter(|_| is_canopy) {
            return Ok((Terrain::new(canopy?), vec![WorldCanopy::WARNING.into()]));
        }
        let (crs, cache) = (layer.crs.clone(), tile_options.clone());
        let options = RasterOptions { crs, unit: layer.z_unit, is_surface: layer.surface, cache, ..Default::default() };
        let rasters = match self.lent.get_mut(address) {
            Some(Lent::Rasters(rasters)) => Ok(rasters.clone()),
            Some(Lent::Files(files)) if files.first().is_some_and(|(_, bytes)| bytes.starts_with(b"PMTiles")) => {
                let archive = Arc::new(InMemory(files.remove(0).1));
                return Ok((Terrain::new(TileSet::open_archive(name, archive, tile_options).await?), Vec::new()));
            }
            Some(Lent::Files(files)) => Rasters::open(
                files.drain(..).map(|(name, bytes)| RasterFile::in_memory(&name, bytes)).collect(),
                &options,
            ),
            None => match rasters_at(address.as_ref()) {
                paths if paths.is_empty() => return Ok((Terrain::open(address, tile_options).await?, Vec::new())),
                paths => {
                    let files = try_join_all(paths.iter().map(|path| RasterFile::open(path, tile_options))).await?;
                    Rasters::open(files, &options)
                }
            },
        };
        let rasters = rasters.map_err(SceneError::of_rasters)?;
        self.read.extend(rasters.paths().map(Path::to_path_buf));
        let warnings = rasters.warnings().into();
        Ok((if is_canopy { rasters.stepped() } else { rasters }.terrain(), warnings))
    }

    async fn geojson(
        &mut self,
        source: &Source,
        options: &VectorOptions,
    ) -> Result<(Vec<u8>, Vec<String>), SceneError> {
        self.vectors(source, options).map(|vectors| (vectors.geojson, vectors.warnings))
    }

    async fn model(&mut self, layer: &ModelSpec, ground: &Terrain) -> Result<(PlacedModel, Vec<String>), SceneError> {
        let ModelSpec { source, crs, at, turn, raise, scale, up, .. } = layer.clone();
        let (bytes, mut beside) = self.take(&source, MAX_MODEL_SIZE)?;
        if !self.lent.contains_key(&source.address) {
            for (name, path) in disk::buffers_of(source.address.as_ref(), &bytes) {
                beside.push((name, read_limited(&path, MAX_MODEL_SIZE)?));
                self.read.push(path);
            }
        }
        let failed = |error| SceneError::of_model(self.shown(&source), error);
        let at = at.map(|at| LonLat::new(at.lon, at.lat)).transpose();
        let at = at.map_err(|error| failed(FormatError::Invalid(error.to_string())))?;
        let [y_up, z_up] = [UpAxis::Y, UpAxis::Z].map(|axis| up == Some(axis));
        let read =
            |crs| Model::read(&source.name, &bytes, &beside, &ModelOptions { crs, at, turn, raise, scale, y_up, z_up });
        let mut model = match read(crs.clone()) {
            Err(FormatError::Crs(_)) if crs.is_none() && self.fallback_crs.is_some() => read(self.fallback_crs.clone()),
            read => read,
        }
        .map_err(failed)?;
        model.settle(&elevations(ground, &model.probes(), &Options::default()).await?);
        let placed = PlacedModel {
            geojson: model.to_geojson().into_bytes().into(),
            is_located: model.is_located(),
            count: model.count(),
            summary: model.summary().into(),
            up: if model.is_z_up() { UpAxis::Z } else { UpAxis::Y },
            middle: model.middle(),
            windows: model.windows(),
            frame: model.frame(),
            bounds: model.bounds(),
        };
        Ok((placed, model.warnings().into()))
    }

    async fn weather(&mut self, source: &Source) -> Result<Weather, SceneError> {
        let (bytes, _) = self.take(source, MAX_WEATHER_SIZE)?;
        read_weather(&bytes).map_err(|error| SceneError::of_file(self.shown(source), error))
    }
}

struct InMemory(Vec<u8>);

impl Ranges for InMemory {
    fn read(&self, offset: u64, length: u64) -> Task<'_, Result<Vec<u8>, String>> {
        let [start, end] = [offset, offset.saturating_add(length)].map(|at| at.min(self.0.len() as u64) as usize);
        Box::pin(async move { Ok(self.0[start..end].into()) })
    }
}
