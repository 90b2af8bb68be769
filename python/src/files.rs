//! The way to a scene: what Python lends to the library, and the building of a spec.

use std::{
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use pyo3::{buffer::PyBuffer, prelude::*};
use pythonize::{depythonize, pythonize};
use shadecast::{
    formats::{ForeignRaster, RasterFile, RasterOptions, Rasters, rasters_at},
    glam::UVec2,
    scene::{self, Heights, Layer, Opener, SceneError, SceneSpec, Source},
    terrain::{OpenOptions, TerrainError},
};

use crate::{
    error::{Error, Result, invalid},
    raster::Grid,
    scene::Scene,
    work::wait,
};

/// Heights that Python reads.
#[derive(FromPyObject)]
pub struct Pixels {
    name: String,
    grid: Grid,
    chunk: [u32; 2],
    /// From the first column and row of a piece, and its columns and rows, to its float32 numbers.
    read: Py<PyAny>,
    no_data: Option<f64>,
    scale: Option<f64>,
    offset: Option<f64>,
    unit: String,
    credit: String,
}

#[pyclass(frozen, module = "shadecast._native")]
pub struct Files(Mutex<scene::Files>);

impl Files {
    fn own(&self) -> MutexGuard<'_, scene::Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Opens the `files` in memory, and those at some `addresses`.
    fn lend_rasters(
        &self,
        py: Python<'_>,
        mut files: Vec<RasterFile>,
        addresses: Vec<PathBuf>,
        layer: Heights,
    ) -> Result<Heights> {
        let mut options = RasterOptions::default();
        (options.crs, options.unit, options.is_surface) = (layer.crs.clone(), layer.z_unit, layer.surface);
        options.cache = self.own().tile_options();
        let rasters = wait(py, async || {
            for address in addresses {
                files.push(RasterFile::open(address, &options.cache).await?);
            }
            Ok(Rasters::open(files, &options).map_err(SceneError::of_rasters)?)
        })?;
        Ok(self.own().lend_rasters(&layer.source.name, rasters).into())
    }
}

#[pymethods]
impl Files {
    #[new]
    fn new(offline: bool, cache_dir: Option<PathBuf>) -> Self {
        let mut options = OpenOptions::default();
        options.offline = offline;
        options.cache_dir = cache_dir.or_else(|| Some(dirs::cache_dir()?.join("shadecast")));
        Self(Mutex::new(scene::Files::new(options)))
    }

    /// The source of a preset, a path or a URL.
    #[staticmethod]
    fn source_at<'py>(py: Python<'py>, address: &str) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, &Source::at(address))?)
    }

    /// The source that stands for some bytes.
    fn lend<'py>(&self, py: Python<'py>, name: String, content: Vec<u8>) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.own().lend((name, content), Vec::new()))?)
    }

    /// The same layer of heights with its rasters open, so that their errors come now. It has `pixels`, if any are
    /// given, and else what is at its address.
    fn open<'py>(&self, layer: &Bound<'py, PyAny>, pixels: Option<Pixels>) -> Result<Bound<'py, PyAny>> {
        let (py, layer) = (layer.py(), depythonize::<Heights>(layer)?);
        let addresses = if pixels.is_none() { rasters_at(layer.source.address.as_ref()) } else { Vec::new() };
        let files: Vec<_> = pixels.into_iter().map(Pixels::into_file).collect();
        let is_tiled = files.is_empty() && addresses.is_empty();
        Ok(pythonize(py, &if is_tiled { layer } else { self.lend_rasters(py, files, addresses, layer)? })?)
    }

    /// What is understood of the file at an address, and the same as text.
    fn info<'py>(&self, address: String, options: &Bound<'py, PyAny>) -> Result<(Bound<'py, PyAny>, String)> {
        let (py, options) = (options.py(), depythonize::<scene::InfoOptions>(options)?);
        let mut files = std::mem::take(&mut *self.own());
        let info = wait(py, async move || Ok(files.info(&address, &options).await?))?;
        Ok((pythonize(py, &info)?, info.to_string()))
    }

    /// The scene of a spec, which adds to the one that is `saved` in a file, if there is one.
    fn build(&self, spec: &Bound<'_, PyAny>, saved: Option<PathBuf>) -> Result<Scene> {
        let (given, mut files) = (depythonize::<SceneSpec>(spec)?, std::mem::take(&mut *self.own()));
        wait(spec.py(), async move || {
            let saved = saved.map(|path| files.open_saved(&path)).transpose()?.unwrap_or_default();
            let (spec, doubts) =
                saved.merged_with(given).map_err(|error| invalid(format!("{error}; give it as dem")))?;
            spec.foliage.completed().map_err(invalid)?;
            let built = scene::build(&spec, &mut files).await.map_err(|error| explained(error, &spec))?;
            Ok(Scene::new(built.with_warnings(doubts), saved, files.paths_read()))
        })
    }
}

/// Outlines that make no sense are a bad value, whereas tiles that cannot be had are an `OSError`.
fn explained(error: SceneError, spec: &SceneSpec) -> Error {
    let is_file =
        |name: &str| spec.layers.iter().any(|it| matches!(it, Layer::Buildings(file) if file.source.name == name));
    match &error {
        SceneError::Terrain(TerrainError::Buildings { name, .. }) if is_file(name) => invalid(error),
        SceneError::Terrain(TerrainError::Trees { .. } | TerrainError::Proposal(_)) => invalid(error),
        _ => error.into(),
    }
}

impl Pixels {
    fn into_file(self) -> RasterFile {
        let Self { name, grid, chunk, read, no_data, scale, offset, unit, credit } = self;
        let read = move |origin: UVec2, size: UVec2| {
            let numbers = |py: Python<'_>| {
                let piece = read.bind(py).call1((origin.x, origin.y, size.x, size.y));
                piece.and_then(|piece| PyBuffer::<f32>::get(&piece)?.to_vec(py)).map_err(|error| error.to_string())
            };
            // Work that was interrupted may outlast the interpreter.
            Python::try_attach(numbers).unwrap_or_else(|| Err("Python has ended".into()))
        };
        let mut raster = ForeignRaster::new(grid.into(), chunk.into(), read);
        (raster.no_data, raster.scale, raster.offset, raster.unit, raster.credit) =
            (no_data, scale, offset, unit, credit);
        RasterFile::foreign(&name, raster)
    }
}
