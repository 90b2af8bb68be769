//! The raster engine: a terrain, a grid of cells and a measure in; finished windows of that grid out.
//!
//! | Noun | Is | In |
//! |---|---|---|
//! | Cell | One of the caller's, in any coordinate system | [`Cells`](crate::geo::Cells) |
//! | Window | 256 x 256 cells: what comes out, and a tile of a GeoTIFF | [`plan`] |
//! | Point | Where a cell is judged: its centre, or one of many in a large cell | [`plan`] |
//! | Block | A square of texels that is anchored to the world, and shaded as one | [`ground`] |
//! | Sweep | A pass over a block that finds each point's skyline toward one azimuth | [`sweeps`](crate::visibility::sweeps) |
//! | Packet | Sixteen points whose rays meet buildings and trees together | [`packets`](crate::visibility::packets) |
//! | Tally | What turns skylines into a measure | [`tally`] |
//! | Probe | A point on a roof, a wall or the ground that belongs to no grid | [`probes`] |
//!
//! All that a point's value depends on is anchored to the world, so a raster equals its pieces.

mod backend;
mod block_sky;
mod engine;
mod gpu;
mod ground;
mod image;
mod measure;
mod plan;
pub(super) mod probes;
mod shading;
mod sources;
mod surface;
mod tally;
mod zoom;

pub use self::image::ImageShader;
pub use backend::Backend;
pub use engine::{RasterSettings, SunRaster};
use jiff::Timestamp;
pub use measure::{Measure, Sky};
pub use plan::Window;
pub use zoom::terrain_zoom;

use super::{Schedule, SightError};
use crate::{geo::Grid, sun::Sun, terrain::Terrain};

/// 1 where the centre of the sun shows, 0 where it does not and NaN on unknown ground, row by row from the north.
///
/// `zoom` is the terrain zoom; [`terrain_zoom`] gives the one that matches the pixels. `progress` hears the share done.
/// [`SunRaster`] has more measures, and other grids.
pub async fn shade_raster(
    terrain: &Terrain,
    grid: Grid,
    zoom: u8,
    time: Timestamp,
    progress: impl FnMut(f64),
) -> Result<Vec<f32>, SightError> {
    let settings = RasterSettings { zoom: Some(zoom), ..Default::default() };
    SunRaster::new(terrain, grid, Measure::Shade { sun: Sun::at(time)?, soft: false }, settings)?.values(progress).await
}

/// Hours of direct sun, or NaN on unknown ground. Otherwise as [`shade_raster`].
pub async fn hours_raster(
    terrain: &Terrain,
    grid: Grid,
    zoom: u8,
    schedule: &Schedule,
    progress: impl FnMut(f64),
) -> Result<Vec<f32>, SightError> {
    let settings = RasterSettings { zoom: Some(zoom), ..Default::default() };
    SunRaster::new(terrain, grid, Measure::Hours(schedule.clone()), settings)?.values(progress).await
}
