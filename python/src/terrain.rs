//! Terrains from sources and from arrays, and terrains made of others.

use std::path::PathBuf;

use pyo3::{buffer::PyBuffer, prelude::*};
use shadecast::{
    formats::{ForeignRaster, HeightUnit, RasterFile, RasterOptions, Rasters, full_text, rasters_at},
    geo::{Bounds, TileId},
    glam::UVec2,
    terrain::{self, Buildings, Foliage, OpenOptions, TileJson, TileStore, Trees, Under},
};

use crate::{
    error::{Result, invalid},
    raster::Grid,
    work::wait,
};

#[pyclass(frozen, module = "shadecast._native")]
pub struct Terrain {
    pub own: terrain::Terrain,
    /// What is in doubt about it and its layers.
    #[pyo3(get)]
    warnings: Vec<String>,
}

/// How sources are opened.
#[derive(FromPyObject)]
pub struct Opening {
    offline: bool,
    below_sea_level: bool,
    surface: bool,
    cache_dir: Option<PathBuf>,
    feet: Option<bool>,
    /// Whether a raster's pixels are level, as those of a canopy are.
    stepped: bool,
}

impl Opening {
    fn of_tiles(&self) -> OpenOptions {
        let mut options = OpenOptions::default();
        (options.offline, options.below_sea_level, options.surface) =
            (self.offline, self.below_sea_level, self.surface);
        options.cache_dir = self.cache_dir.clone().or_else(|| Some(dirs::cache_dir()?.join("shadecast")));
        options
    }

    fn rasters(&self, files: Vec<RasterFile>) -> Result<Terrain> {
        let mut options = RasterOptions::default();
        options.is_surface = self.surface;
        options.unit = self.feet.map(|feet| if feet { HeightUnit::Feet } else { HeightUnit::Metres });
        let rasters = Rasters::open(files, &options)?;
        let rasters = if self.stepped { rasters.stepped() } else { rasters };
        Ok(Terrain { warnings: rasters.warnings().to_vec(), own: terrain::Terrain::new(rasters) })
    }
}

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

/// What is absent has its usual value.
#[derive(FromPyObject)]
pub struct Crowns {
    trunk: Option<f64>,
    transmission: Option<[f64; 2]>,
    leaves: Option<String>,
}

impl Terrain {
    fn wooded(&self, trees: Trees, crowns: Crowns, doubts: &[String]) -> Result<Self> {
        let mut foliage = Foliage::default();
        foliage.trunk = crowns.trunk.unwrap_or(foliage.trunk);
        foliage.transmission = crowns.transmission.unwrap_or(foliage.transmission);
        foliage.leaves = crowns.leaves.as_deref().map(Foliage::parse_leaves).transpose().map_err(invalid)?;
        foliage.check().map_err(invalid)?;
        let doubts = Vec::from_iter(doubts.iter().chain(trees.warnings()).cloned().chain(self.own.surface_warning()));
        Ok(self.layered(self.own.with_trees(trees, foliage)?, &doubts))
    }

    fn layered(&self, own: terrain::Terrain, doubts: &[String]) -> Self {
        Self { own, warnings: [&self.warnings, doubts].concat() }
    }

    fn built_up(&self, buildings: Buildings) -> Self {
        let doubts = Vec::from_iter(buildings.warnings().iter().cloned().chain(self.own.surface_warning()));
        self.layered(self.own.with_buildings(buildings), &doubts)
    }
}

#[pymethods]
impl Terrain {
    /// Whatever `--dem` takes.
    #[staticmethod]
    fn of_source(py: Python<'_>, source: &str, opening: Opening) -> Result<Self> {
        wait(py, async || match rasters_at(source.as_ref()) {
            paths if paths.is_empty() => {
                Ok(Self { own: terrain::Terrain::open(source, &opening.of_tiles()).await?, warnings: Vec::new() })
            }
            paths => opening.rasters(paths.into_iter().map(RasterFile::at).collect()),
        })
    }

    #[staticmethod]
    fn of_pixels(py: Python<'_>, pixels: Pixels, opening: Opening) -> Result<Self> {
        let Pixels { name, grid, chunk, read, no_data, scale, offset, unit, credit } = pixels;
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
        wait(py, async || opening.rasters(vec![RasterFile::foreign(&name, raster)]))
    }

    fn over(&self, wide: &Self) -> Self {
        wide.layered(self.own.over(&wide.own), &self.warnings)
    }

    fn with_heights(&self, heights: &Self, on_ground: bool) -> Self {
        let doubts = Vec::from_iter(heights.warnings.iter().cloned().chain(self.own.surface_warning()));
        self.layered(self.own.with_heights(&heights.own, if on_ground { Under::Ground } else { Under::Top }), &doubts)
    }

    /// `geojson` is in WGS84.
    fn with_buildings(&self, py: Python<'_>, geojson: &[u8], height: Option<f64>, field: Option<&str>) -> Result<Self> {
        let read = || Buildings::from_geojson_with_field("the table", geojson, height, field);
        Ok(self.built_up(py.detach(read).map_err(invalid)?))
    }

    fn with_building_tiles(&self, py: Python<'_>, source: &str, height: Option<f64>, opening: Opening) -> Result<Self> {
        wait(py, async || Ok(self.built_up(Buildings::open_tiles(source, 14, height, &opening.of_tiles()).await?)))
    }

    /// `geojson` is in WGS84.
    fn with_trees(&self, py: Python<'_>, geojson: &[u8], crowns: Crowns) -> Result<Self> {
        self.wooded(py.detach(|| Trees::from_geojson("the table", geojson)).map_err(invalid)?, crowns, &[])
    }

    fn with_canopy(&self, heights: &Self, crowns: Crowns) -> Result<Self> {
        self.wooded(Trees::of_canopy(heights.own.clone()), crowns, &heights.warnings)
    }

    #[getter]
    fn credit(&self) -> String {
        full_text(&self.own.coverage().attribution)
    }

    #[getter]
    fn bounds(&self) -> Option<[f64; 4]> {
        self.own.coverage().bounds.map(Bounds::to_array)
    }

    /// The zoom whose texels are about as fine as its data.
    #[getter]
    fn data_zoom(&self) -> u8 {
        self.own.coverage().data_zoom.unwrap_or(self.own.coverage().max_zoom)
    }

    /// The description of the tiles that `tile` gives.
    #[getter]
    fn tile_json(&self) -> String {
        serde_json::to_string(&TileJson::of(self.own.coverage())).unwrap_or_default()
    }

    /// A Terrarium PNG.
    fn tile(&self, py: Python<'_>, z: u8, x: u32, y: u32) -> Result<Vec<u8>> {
        if z > TileJson::MAX_ZOOM || x.max(y) >> z > 0 {
            return Err(invalid(format!("there is no tile {z}/{x}/{y}")));
        }
        wait(py, async || Ok(self.own.read(TileId { z, x, y }).await?.unwrap_or_default()))
    }
}
