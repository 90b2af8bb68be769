//! Shade and hours of sun for every pixel of an image: the shadow ceiling, on the CPU.

mod block;
mod ceiling;
mod mosaic;
mod pixels;
mod schedule;

pub use block::{BlockShader, BlockTerrain};
use jiff::Timestamp;
pub use schedule::{MAX_INSTANTS, Schedule};

use super::SightError;
pub use crate::sweep::Grid;
use crate::{
    platform::offload,
    sun::Sun,
    sweep::Patch,
    terrain::{Coverage, Terrain},
};

/// The most pixels that are held in memory at once. The `shadecast` program writes larger images piece by piece.
const MAX_PIXELS: u64 = 1 << 26;

/// How many zooms finer than the pixels the terrain may be, unless the image is small. Each quadruples the work.
const MAX_EXTRA_ZOOM: u8 = 4;

/// A march may place the edge of a wall's shadow two texels off. From pixels of this zoom on, that shows.
const CLOSE_VIEW: u8 = 15;

/// The terrain zoom at which an image is made: the `wanted` one if the terrain has a use for it. By default it is
/// the one that matches the pixels, and in a close view of lidar or buildings the one with four texels or more to a
/// pixel.
pub fn terrain_zoom(terrain: &Terrain, grid: Grid, wanted: Option<u8>) -> Result<u8, SightError> {
    let &Coverage { max_zoom: detail, has_walls, .. } = terrain.coverage();
    // Dividing by nearly 4 √2 rounds a quarter of a pixel up to the next zoom.
    let quarter = Patch::zoom_for(grid.pixel_size().element_product().sqrt() / 5.6);
    let usual = match grid.zoom() {
        zoom @ CLOSE_VIEW.. if has_walls => detail.clamp(zoom, quarter),
        zoom => zoom,
    };
    let patch = Patch::new(grid.area, wanted.unwrap_or(usual), detail);
    let (zoom, finest) = (patch.zoom, grid.zoom() + MAX_EXTRA_ZOOM);
    if zoom > finest && (2.0 * grid.area.half_size * patch.texels() / 1024.0).ceil().element_product() > 256.0 {
        let reason = format!("zoom {zoom} is too fine for these pixels; give {finest} at most, or a larger size");
        return Err(SightError::OutOfRange(reason));
    }
    Ok(zoom)
}

/// 1 where the centre of the sun shows, 0 where it does not and NaN on unknown ground, row by row from the north.
///
/// `zoom` is the terrain zoom; [`terrain_zoom`] gives the one that matches the pixels. `progress` hears the share done.
pub async fn shade_raster(
    terrain: &Terrain,
    grid: Grid,
    zoom: u8,
    time: Timestamp,
    progress: impl FnMut(f64),
) -> Result<Vec<f32>, SightError> {
    hours_raster(terrain, grid, zoom, &Schedule::moment(Sun::at(time)?), progress).await
}

/// Hours of direct sun, or NaN on unknown ground. Otherwise as [`shade_raster`].
pub async fn hours_raster(
    terrain: &Terrain,
    grid: Grid,
    zoom: u8,
    schedule: &Schedule,
    mut progress: impl FnMut(f64),
) -> Result<Vec<f32>, SightError> {
    let (suns, count) = (schedule.suns(), grid.size.as_u64vec2().element_product());
    if !(1..=MAX_PIXELS).contains(&count) {
        return Err(SightError::OutOfRange("a raster must have from 1 to 8,192 x 8,192 pixels".into()));
    }
    let zoom = terrain_zoom(terrain, grid, Some(zoom))?;
    let (mut values, mut done) = (vec![f32::NAN; count as usize], 0.0);
    for block in grid.blocks(zoom, terrain.coverage().max_zoom) {
        let ground = BlockTerrain::load(terrain, block.clone()).await?;
        let (mut shader, ground) = offload(move || (BlockShader::new(&ground), ground)).await;
        for &(sun, hours) in suns {
            shader = offload(move || {
                shader.add_hours(sun, hours);
                shader
            })
            .await;
            done += f64::from(block.pixels.size.element_product()) / (count as f64 * suns.len() as f64);
            progress(done.min(1.0));
        }
        let mut hours = shader.take_hours();
        ground.apply_cover(&mut hours);
        for (y, row) in (block.offset.y..).zip(hours.chunks(block.pixels.size.x as usize)) {
            values[(y * grid.size.x + block.offset.x) as usize..][..row.len()].copy_from_slice(row);
        }
    }
    Ok(values)
}
