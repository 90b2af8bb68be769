//! How fine the terrain under a raster is.

use glam::UVec2;

use crate::{
    geo::{Cells, Grid, texels_at, zoom_for},
    sight::SightError,
    terrain::{Coverage, Terrain},
    visibility::{Block, Patch},
};

/// How many zooms finer than the cells the terrain may be, unless the raster is small. Each quadruples the work.
const MAX_EXTRA_ZOOM: u8 = 4;
const MAX_BLOCKS: f64 = 256.0;

/// The limits on extra zooms and on blocks for the zoom that numbers get by default.
const USUAL_EXTRA_ZOOM: u8 = 2;
const USUAL_BLOCKS: f64 = 128.0;

/// A sweep may place the edge of a wall's shadow a texel or two off. From cells of this zoom on, that shows.
pub const CLOSE_VIEW: u8 = 15;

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
    (cells.size().as_dvec2() * cells.cell() * texels_at(zoom) / Block::side(zoom)).ceil().element_product()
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

/// Averaged heights are too sunny, so numbers take the data's own zoom as far as the work allows. A worldwide service
/// would have to send sixteen times the tiles for that, and is left at the zoom of the cells.
pub fn for_numbers(terrain: &Terrain, cells: &Cells) -> u8 {
    let (usual, coverage) = (for_pictures(terrain, cells), terrain.coverage());
    let is_regional = coverage.bounds.is_some_and(|bounds| bounds.east - bounds.west < 90.0);
    let finest = if is_regional || coverage.data_zoom.is_some() { of_data(terrain) } else { usual };
    let is_affordable = |&zoom: &u8| zoom <= of_cells(cells) + USUAL_EXTRA_ZOOM || blocks(cells, zoom) <= USUAL_BLOCKS;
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

/// The points along each side of a cell: one, or one for each of the data's cells in a large one.
pub fn parts(terrain: &Terrain, cells: &Cells, zoom: u8) -> UVec2 {
    let across = cells.cell() * texels_at(zoom.min(of_data(terrain)));
    if across.element_product().sqrt() < LARGE_CELL { UVec2::ONE } else { across.round().as_uvec2().max(UVec2::ONE) }
}
