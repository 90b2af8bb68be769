//! Elevation rasters as a surface. They are read piece by piece, so their size does not set the memory needed.

mod ascii_grid;
mod band;
mod census;
mod data_grids;
mod facts;
mod file;
mod foreign;
mod geotiff;
mod header;
mod hgt;
mod options;
mod own_grid;
mod pixels;
mod sidecars;
mod warp;

use std::{
    io::{Read, Seek},
    sync::Arc,
};

use self::{
    census::Census,
    header::{Described, Header, unusable},
    pixels::{ChunkCache, Overview},
};
pub use self::{
    file::{RasterFile, rasters_at},
    foreign::{ForeignGrid, ForeignRaster},
    options::RasterOptions,
    own_grid::OwnGrid,
};
use super::{FormatError, as_html, invalid};
use crate::{
    geo::{Area, Bounds, DataGrid, HeightUnit, TILE_SIZE, TileId, TileRange, texels_at},
    platform::offload,
    terrain::{Coverage, Surface, Task, TerrainError, Tile, TileJson},
};

/// So many rasters of a layer have several pieces checked when they are opened. The others have one.
const THOROUGHLY_CHECKED: usize = 4;

trait Input: Read + Seek {}
impl<T: Read + Seek> Input for T {}

struct Raster {
    header: Header,
    area: Area,
    overview: Overview,
}

/// One or more rasters as a [`Surface`]. Where they overlap, the first that has ground counts.
#[derive(Clone)]
pub struct Rasters(Arc<Mosaic>, IsStepped);

type IsStepped = bool;

struct Mosaic {
    rasters: Vec<Raster>,
    coverage: Coverage,
    chunks: ChunkCache,
    warnings: Vec<String>,
}

impl Rasters {
    /// Reads and checks the headers. Sidecars may be among the files. The error names the file and the cause.
    pub fn open(files: Vec<RasterFile>, options: &RasterOptions) -> Result<Self, FormatError> {
        Ok(Self::open_layers(vec![files], options)?.remove(0))
    }

    /// Opens several sets of files that share their `options`, so that each option reaches only the files that it is
    /// meant for. Where that is in doubt, the first set has a warning.
    pub fn open_layers(layers: Vec<Vec<RasterFile>>, options: &RasterOptions) -> Result<Vec<Self>, FormatError> {
        let (mut described, mut warnings) = (Vec::new(), vec![Vec::new(); layers.len()]);
        for (layer, files) in layers.into_iter().enumerate() {
            let files = file::with_their_sidecars(files).map_err(invalid)?;
            let is_alone = files.len() == 1;
            for file in files {
                let name = file.name.clone();
                let raster = Described::read(file).map_err(|reason| invalid(unusable(&name, &reason)))?;
                let reason = "it is a result of Shadecast's, and holds no heights";
                match raster.facts.is_result {
                    true if is_alone => return Err(invalid(unusable(&name, reason))),
                    true => warnings[layer].push(format!("{name} is left out: {reason}")),
                    false => described.push((layer, raster)),
                }
            }
        }
        let doubts = options.apply(&mut described)?;
        warnings.iter_mut().take(1).for_each(|first| first.extend(doubts.clone()));
        let open = |(layer, warnings)| {
            let own = described.extract_if(.., |(own, _)| *own == layer).map(|(_, raster)| raster);
            Mosaic::open(own.collect(), options.is_surface, warnings).map(|mosaic| Self(Arc::new(mosaic), false))
        };
        warnings.into_iter().enumerate().map(open).collect()
    }

    /// The same with level pixels instead of interpolation, which would give each crown of a canopy a sloping skirt.
    pub fn stepped(&self) -> Self {
        Self(self.0.clone(), true)
    }

    /// Why the rasters may lie or be scaled wrongly, and which were left out.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The files on a disk that heights are read from, and their sidecars.
    pub fn paths(&self) -> impl Iterator<Item = &std::path::Path> {
        self.0.rasters.iter().flat_map(|raster| raster.header.file.paths())
    }

    /// The zoom whose texels are just smaller than the finest pixels. The coverage reaches two zooms further.
    pub fn pixel_zoom(&self) -> u8 {
        self.0.coverage.max_zoom.saturating_sub(warp::EXTRA_ZOOMS)
    }

    /// For each raster, the tiles at `zoom` that it touches.
    pub fn ranges(&self, zoom: u8) -> impl Iterator<Item = TileRange> {
        self.0.rasters.iter().map(move |raster| TileRange::covering(raster.area, zoom))
    }

    /// The heights of a tile at any zoom: interpolated where pixels are larger than texels, and averaged where not.
    pub fn make_tile(&self, id: TileId) -> Result<Tile, TerrainError> {
        self.make_tile_on(None, id)
    }

    /// The same on a raster's own grid, if one is given. Its own cells are then copied as they are.
    pub(crate) fn make_tile_on(&self, grid: Option<&DataGrid>, id: TileId) -> Result<Tile, TerrainError> {
        let mut heights = vec![f32::NAN; TILE_SIZE * TILE_SIZE];
        for (index, raster) in self.0.rasters.iter().enumerate() {
            let window = |level, corners| self.0.chunks.window(index, raster, level, corners);
            let drawn = warp::draw(raster, (grid, id), &mut heights, self.1, window);
            drawn.map_err(|reason| TerrainError::of_source(&raster.header.file.name, reason))?;
        }
        Ok(Tile::new(heights))
    }
}

impl Mosaic {
    fn open(described: Vec<Described>, is_surface: bool, mut warnings: Vec<String>) -> Result<Self, FormatError> {
        let (mut rasters, mut max_zoom, chunks) = (Vec::new(), 0, ChunkCache::default());
        let mut coarsest_cell = 0.0;
        let (mut credits, mut doubts) = (Vec::new(), Vec::new());
        let mut censuses = Vec::new();
        let mut zooms = Vec::new();
        for (index, raster) in described.into_iter().enumerate() {
            let (name, facts) = (raster.file.name.clone(), &raster.facts);
            let odd_unit = facts.unit.clone().and_then(Result::err).filter(|_| facts.height_unit().is_none());
            let odd_unit = odd_unit.map(|unit| format!("its unit {unit:?} is not known, and is taken for metres"));
            let header = raster.finish()?;
            let (area, zoom, cell) =
                warp::locate(&header).map_err(|reason| FormatError::Crs(unusable(&name, &reason)))?;
            let pixel =
                area.centre.to_lon_lat().metres_per_unit().x / texels_at(zoom.saturating_sub(warp::EXTRA_ZOOMS));
            // The tiles of one survey all have the same to say.
            for doubt in odd_unit.into_iter().chain(header.crs.doubt(pixel).map(String::from)) {
                if !doubts.contains(&doubt) {
                    warnings.push(format!("{name}: {doubt}"));
                    doubts.push(doubt);
                }
            }
            let credit = as_html(header.credit.trim());
            credits.extend((!credit.is_empty() && !credits.contains(&credit)).then_some(credit));
            let raster = Raster { header, area, overview: Overview::default() };
            if raster.header.file.foreign.is_none() {
                let census = Census::of(&raster.header, index < THOROUGHLY_CHECKED);
                censuses.push((name.clone(), census.map_err(|reason| invalid(unusable(&name, &reason)))?));
            }
            max_zoom = zoom.clamp(max_zoom, TileJson::MAX_ZOOM);
            coarsest_cell = cell.max(coarsest_cell);
            zooms.push(zoom);
            rasters.push(raster);
        }
        warnings.extend(check_heights(&censuses)?);
        let bounds = rasters.iter().map(|raster| Bounds::of(raster.area)).reduce(Bounds::union);
        let (Some(bounds), Some(first)) = (bounds, rasters.first()) else {
            return Err(invalid("no raster of heights was given"));
        };
        let coverage = Coverage {
            name: match rasters.len() - 1 {
                0 => first.header.file.name.clone(),
                more => format!("{} and {more} more", first.header.file.name),
            },
            attribution: credits.join(", "),
            center: Some(bounds.view()),
            bounds: Some(bounds),
            max_zoom,
            data_zoom: Some(max_zoom.saturating_sub(warp::EXTRA_ZOOMS)),
            has_walls: max_zoom >= Coverage::ZOOM_OF_WALLS,
            is_surface,
            cell_size: Some((coarsest_cell * 100.0).round() / 100.0),
            grids: data_grids::of(rasters.iter().zip(zooms)),
            ..Coverage::default()
        };
        Ok(Self { rasters, coverage, chunks, warnings })
    }
}

/// Refuses named rasters whose numbers are no heights in metres, and warns of the first that has a few such.
fn check_heights(censuses: &[(String, Census)]) -> Result<Option<String>, FormatError> {
    let has_ground = censuses.iter().any(|(_, census)| census.has_ground());
    let mut warning = None;
    for (name, census) in censuses {
        let Some(finding) = census.finding() else { continue };
        if !has_ground || census.is_in_another_unit() {
            return Err(FormatError::HeightUnit(unusable(name, &finding)));
        }
        warning = warning.or(Some(format!("{name}: some pixels are taken for voids: {finding}")));
    }
    Ok(warning)
}

impl Surface for Rasters {
    fn coverage(&self) -> &Coverage {
        &self.0.coverage
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        let rasters = self.clone();
        Box::pin(offload(move || rasters.make_tile(id).map(|tile| Some(Arc::new(tile)))))
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        let (rasters, grid) = (self.clone(), grid.clone());
        Box::pin(offload(move || rasters.make_tile_on(Some(&grid), id).map(|tile| Some(Arc::new(tile)))))
    }
}
