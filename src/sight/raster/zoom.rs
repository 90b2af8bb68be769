//! How fine the terrain under a raster is.

use glam::{DVec2, UVec2};

use super::plan::block_side;
use crate::{
    geo::{Cells, Grid, TileRange, texels_at, zoom_for},
    sight::SightError,
    terrain::{Coverage, Terrain},
    visibility::{CLOSE_VIEW, Patch},
};

/// How many zooms finer than the cells the terrain may be, unless the raster is small. Each quadruples the work.
const MAX_EXTRA_ZOOM: u8 = 4;
const MAX_BLOCKS: f64 = 256.0;

/// The limits on extra zooms and on blocks for the zoom that numbers get by default.
const USUAL_EXTRA_ZOOM: u8 = 2;
const USUAL_BLOCKS: f64 = 128.0;

/// The most tiles that a raster asks a service for in order to be finer than its cells. Places have the same limit.
pub const MAX_TILES: f64 = 5000.0;

/// Texels of about 30 m, the resolution of worldwide elevation. Many tile sets go finer without knowing more.
const COMMON_ZOOM: u8 = 12;

/// A cell that is about so many times as wide as those of the data holds their mean.
const LARGE_CELL: f64 = 2.9;

/// The terrain zoom at which an image is made: the `wanted` one if the terrain has a use for it. By default it is
/// the one that matches the pixels, and in a close view of lidar or buildings the one with four texels or more to a
/// pixel.
pub fn terrain_zoom(terrain: &Terrain, grid: Grid, wanted: Option<u8>) -> Result<u8, SightError> {
    let cells = grid.into();
    checked(terrain, &cells, wanted.unwrap_or_else(|| for_pictures(terrain, &cells)))
}

fn of_cells(cells: &Cells) -> u8 {
    zoom_for(cells.cell().element_product().sqrt())
}

fn blocks(cells: &Cells, zoom: u8) -> f64 {
    (cells.size().as_dvec2() * cells.cell() * texels_at(zoom) / block_side(zoom)).ceil().element_product()
}

/// The zoom whose texels are about as fine as the elevation itself.
pub fn of_data(terrain: &Terrain) -> u8 {
    terrain.coverage().data_zoom.unwrap_or(terrain.bare().coverage().max_zoom.min(COMMON_ZOOM))
}

pub fn for_pictures(terrain: &Terrain, cells: &Cells) -> u8 {
    let &Coverage { max_zoom: detail, has_walls, .. } = terrain.coverage();
    // Dividing by nearly 4 √2 rounds a quarter of a cell up to the next zoom.
    let quarter = zoom_for(cells.cell().element_product().sqrt() / 5.6);
    match of_cells(cells) {
        zoom @ CLOSE_VIEW.. if has_walls => detail.clamp(zoom, quarter),
        zoom => zoom,
    }
}

/// Averaged heights are too sunny, so numbers take the data's own zoom as far as the work allows, and over a worldwide
/// service as far as [`MAX_TILES`] does.
pub fn for_numbers(terrain: &Terrain, cells: &Cells) -> u8 {
    let (usual, finest, coverage) = (for_pictures(terrain, cells), of_data(terrain), terrain.coverage());
    let is_own = coverage.bounds.is_some_and(|bounds| bounds.east - bounds.west < 90.0) || coverage.data_zoom.is_some();
    // Blocks reach beyond the cells, and their coarser rings add a third.
    let tiles = |zoom| (TileRange::covering(cells.area(), zoom).size().as_dvec2() + 8.0).element_product() * 4.0 / 3.0;
    let is_affordable = |&zoom: &u8| {
        let is_little_work = zoom <= of_cells(cells) + USUAL_EXTRA_ZOOM || blocks(cells, zoom) <= USUAL_BLOCKS;
        is_little_work && (is_own || tiles(zoom) <= MAX_TILES)
    };
    (usual..=finest).rev().find(is_affordable).unwrap_or(usual)
}

/// Far beyond the terrain's detail, texels add only smoothness. A sum of many sweeps has that at one zoom less.
pub fn for_sums(terrain: &Terrain, usual: u8) -> u8 {
    let &Coverage { max_zoom: detail, has_walls, .. } = terrain.coverage();
    usual - u8::from(!has_walls && usual > detail + 1)
}

/// `zoom`, or the finest that is of use if that is coarser. One that would be too much work is refused.
pub fn checked(terrain: &Terrain, cells: &Cells, zoom: u8) -> Result<u8, SightError> {
    let zoom = Patch::new(cells.area(), zoom, terrain.coverage().max_zoom).zoom;
    let finest = of_cells(cells) + MAX_EXTRA_ZOOM;
    if zoom > finest && blocks(cells, zoom) > MAX_BLOCKS {
        let reason = format!("zoom {zoom} is too fine for these pixels; give {finest} at most, or a larger size");
        return Err(SightError::OutOfRange(reason));
    }
    Ok(zoom)
}

/// The points along each side of a cell that is so many of the data's cells `across`: one, or in a large cell one for
/// each of those.
pub fn parts(across: DVec2) -> UVec2 {
    if across.element_product().sqrt() < LARGE_CELL { UVec2::ONE } else { across.round().as_uvec2().max(UVec2::ONE) }
}
