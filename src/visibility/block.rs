//! Squares of texels that are anchored to the world, in which an image is shaded.

use std::ops::Range;

use glam::{DVec2, UVec2};

use super::Patch;
use crate::geo::{Area, Grid, texels_at};

/// The most pixels along the side of one piece of a block, which bounds memory when pixels are far finer than texels.
const MAX_PIECE: u32 = 2048;

/// Pixels whose centres lie in one block. Blocks are anchored to the world, so that the result at a place does not
/// depend on the image around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The whole block, which sets the rings and the lines.
    pub patch: Patch,
    /// The column and row of the first pixel in the image.
    pub offset: UVec2,
    /// The pixels.
    pub pixels: Grid,
}

impl Block {
    /// The side of a block in texels: 1,024, but no more than a 64th of the world, so that its points share one sky.
    pub fn side(zoom: u8) -> f64 {
        (texels_at(zoom) / 64.0).min(1024.0)
    }

    /// An image cut into blocks, row by row, at `zoom` over terrain with detail down to `detail_zoom`.
    pub fn covering(grid: Grid, zoom: u8, detail_zoom: u8) -> impl Iterator<Item = Self> {
        let whole = Patch::new(grid.area, zoom, detail_zoom);
        let side = Block::side(whole.zoom) / whole.texels();
        let (corner, pixel) = (grid.area.extent().0, grid.pixel_size());
        // Runs of pixels along one axis, each with the index of its block.
        let runs = |axis: usize| {
            let mut runs: Vec<(f64, Range<u32>)> = Vec::new();
            for index in 0..grid.size[axis] {
                let block = ((corner[axis] + (f64::from(index) + 0.5) * pixel[axis]) / side).floor();
                match runs.last_mut() {
                    Some((last, run)) if *last == block && index - run.start < MAX_PIECE => run.end += 1,
                    _ => runs.push((block, index..index + 1)),
                }
            }
            runs
        };
        let columns = runs(0);
        runs(1).into_iter().flat_map(move |(y, rows)| {
            columns.clone().into_iter().map(move |(x, columns)| {
                let (offset, end) = (UVec2::new(columns.start, rows.start), UVec2::new(columns.end, rows.end));
                let [min, max] = [offset, end].map(|edge| corner + edge.as_dvec2() * pixel);
                let block = DVec2::new(x, y);
                Block {
                    patch: Patch { area: Area::between(block * side, (block + 1.0) * side), ..whole },
                    offset,
                    pixels: Grid { area: Area::between(min, max), size: end - offset },
                }
            })
        })
    }
}
