//! Elevation rasters and point clouds as a surface. They are read piece by piece, so their size does not set the memory needed.

mod ascii_grid;
mod band;
mod census;
mod cloud;
mod data_grids;
mod facts;
mod file;
mod foreign;
mod geotiff;
mod header;
mod hgt;
mod input;
mod lerc;
mod mosaic;
mod options;
mod own_grid;
mod pixels;
mod remote;
mod sidecars;
mod warp;
mod world_canopy;

use std::{io, path::Path, sync::Arc};

use self::{
    cloud::{Cloud, GRIDDED_CLOUD},
    header::{Described, unusable},
    mosaic::Mosaic,
};
pub use self::{
    file::{RasterFile, rasters_at},
    foreign::{ForeignGrid, ForeignRaster},
    options::{Progress, RasterOptions},
    own_grid::OwnGrid,
    world_canopy::WorldCanopy,
};
use super::{FileInfo, FormatError, invalid};
use crate::{
    geo::{DataGrid, TileId, TileRange},
    terrain::{
        Coverage, Surface, Task, Terrain, TerrainError, Tile,
        town::{CloudPart, RasterTiles},
    },
};

/// One or more rasters, or the files of a point cloud. Where rasters overlap, the first that has ground counts.
///
/// As a [`Surface`] a cloud has the top of everything. [`Rasters::terrain`] keeps its parts apart.
#[derive(Clone)]
pub struct Rasters {
    layer: Arc<Layer>,
    is_stepped: bool,
}

enum Layer {
    Mosaic(Box<Mosaic>),
    Cloud(Box<Cloud>),
}

impl Rasters {
    /// Reads and checks the headers, and grids a cloud. Sidecars may be among the files. The error names the file and
    /// the cause.
    pub fn open(files: Vec<RasterFile>, options: &RasterOptions) -> Result<Self, FormatError> {
        Ok(Self::open_layers(vec![files], options)?.remove(0))
    }

    /// Opens several sets of files that share their `options`, so that each option reaches only the files that it is
    /// meant for. Where that is in doubt, the first set has a warning.
    pub fn open_layers(layers: Vec<Vec<RasterFile>>, options: &RasterOptions) -> Result<Vec<Self>, FormatError> {
        let (mut described, mut warnings) = (Vec::new(), vec![Vec::new(); layers.len()]);
        for (layer, files) in layers.into_iter().enumerate() {
            let mut files = file::with_their_sidecars(files).map_err(invalid)?;
            let clouds = files.iter().filter(|file| file.is_named_as_cloud()).count();
            if (1..files.len()).contains(&clouds) {
                files.retain(|file| !file.is_named_as_cloud());
                warnings[layer].push(format!(
                    "{clouds} files of points beside the rasters are left out; give them as a layer of their own"
                ));
            }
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
            let own: Vec<_> = described.extract_if(.., |(own, _)| *own == layer).map(|(_, raster)| raster).collect();
            let layer = match !own.is_empty() && own.iter().all(Described::is_cloud) {
                true => {
                    let files = own.into_iter().filter_map(Described::into_cloud).collect();
                    Layer::Cloud(Box::new(Cloud::open(files, options, warnings)?))
                }
                false => Layer::Mosaic(Box::new(Mosaic::open(own, options.is_surface, warnings)?)),
            };
            Ok(Self::of(layer))
        };
        warnings.into_iter().enumerate().map(open).collect()
    }

    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    fn of(layer: Layer) -> Self {
        Self { layer: Arc::new(layer), is_stepped: false }
    }

    /// The same with level pixels instead of interpolation, which would give each crown of a canopy a sloping skirt.
    pub fn stepped(&self) -> Self {
        Self { is_stepped: true, ..self.clone() }
    }

    /// Its terrain. That of a cloud has bare ground, solids, crowns and open bridges.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub fn terrain(&self) -> Terrain {
        Terrain::of_rasters(Arc::new(self.clone()), self.coverage_of_parts(), self.may_have_decks())
    }

    /// Its coverage as [`Terrain::of_rasters`] takes it.
    pub(crate) fn coverage_of_parts(&self) -> Coverage {
        Coverage { is_cloud: self.cloud().is_some(), ..self.coverage().clone() }
    }

    pub(crate) fn may_have_decks(&self) -> bool {
        self.cloud().is_some_and(Cloud::may_have_decks)
    }

    fn cloud(&self) -> Option<&Cloud> {
        if let Layer::Cloud(cloud) = &*self.layer { Some(cloud) } else { None }
    }

    /// Whether it is a point cloud.
    pub fn is_cloud(&self) -> bool {
        self.cloud().is_some()
    }

    /// What was understood of its files.
    pub fn info(&self) -> FileInfo {
        match &*self.layer {
            Layer::Mosaic(mosaic) => mosaic.info(),
            Layer::Cloud(cloud) => cloud.info(),
        }
    }

    /// Why the rasters may lie or be scaled wrongly, and which were left out.
    pub fn warnings(&self) -> &[String] {
        match &*self.layer {
            Layer::Mosaic(mosaic) => &mosaic.warnings,
            Layer::Cloud(cloud) => &cloud.warnings,
        }
    }

    /// The files on a disk that heights are read from, and their sidecars.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let files: Vec<_> = match &*self.layer {
            Layer::Mosaic(mosaic) => mosaic.rasters.iter().map(|raster| &raster.header.file).collect(),
            Layer::Cloud(cloud) => cloud.files.iter().collect(),
        };
        files.into_iter().flat_map(RasterFile::paths)
    }

    /// The name of the file in a folder of tiles that [`Rasters::write_cloud`] is to fill.
    pub const GRIDDED_CLOUD: &str = GRIDDED_CLOUD;

    /// Writes the cells of a cloud as a file that opens without gridding. Rasters write nothing.
    pub fn write_cloud(&self, output: &mut dyn io::Write) -> io::Result<()> {
        self.cloud().map_or(Ok(()), |cloud| cloud.write_grid(output))
    }

    /// The zoom whose texels are just smaller than the finest pixels. The coverage reaches two zooms further.
    pub fn pixel_zoom(&self) -> u8 {
        self.coverage().max_zoom.saturating_sub(warp::EXTRA_ZOOMS)
    }

    /// For each file, the tiles at `zoom` that it touches.
    pub fn ranges(&self, zoom: u8) -> impl Iterator<Item = TileRange> {
        let areas = match &*self.layer {
            Layer::Mosaic(mosaic) => mosaic.rasters.iter().map(|raster| raster.area).collect(),
            Layer::Cloud(cloud) => cloud.areas(),
        };
        areas.into_iter().map(move |area| TileRange::covering(area, zoom))
    }

    /// The heights of a tile at any zoom: interpolated where pixels are larger than texels, and averaged where not.
    /// This cannot wait for a server, as [`Surface::tile`] does.
    pub fn make_tile(&self, id: TileId) -> Result<Tile, TerrainError> {
        self.draw(None, None, id)
    }

    /// On a raster's own `grid`, its cells are copied as they are.
    fn draw(&self, part: Option<CloudPart>, grid: Option<&DataGrid>, id: TileId) -> Result<Tile, TerrainError> {
        match &*self.layer {
            Layer::Mosaic(mosaic) => mosaic.tile(grid, id, self.is_stepped),
            Layer::Cloud(cloud) => {
                cloud.tile(part, grid, id).map_err(|reason| TerrainError::of_source(&cloud.coverage.name, reason))
            }
        }
    }
}

impl RasterTiles for Rasters {
    fn tile_of(
        &self,
        part: Option<CloudPart>,
        grid: Option<DataGrid>,
        id: TileId,
    ) -> Task<'_, Result<Tile, TerrainError>> {
        let rasters = self.clone();
        Box::pin(async move { remote::fetching(move || rasters.draw(part, grid.as_ref(), id)).await? })
    }
}

impl Surface for Rasters {
    fn coverage(&self) -> &Coverage {
        match &*self.layer {
            Layer::Mosaic(mosaic) => &mosaic.coverage,
            Layer::Cloud(cloud) => &cloud.coverage,
        }
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { Ok(Some(Arc::new(self.tile_of(None, None, id).await?))) })
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { Ok(Some(Arc::new(self.tile_of(None, Some(grid.clone()), id).await?))) })
    }
}
