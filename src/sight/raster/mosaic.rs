//! A ring's tiles as one image, sampled sixteen places at a time.

use std::{collections::HashMap, sync::Arc};

use glam::{DVec2, Vec2};

use crate::{
    geo::{TILE_SIZE, TileId, TileRange, texels_at},
    parallel,
    sweep::Patch,
    terrain::Tile,
};

/// Values that are worked on together. Every loop over them is written so that it compiles to vector instructions.
pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];

#[inline(always)]
pub fn lanes<T: Copy + Default>(mut make: impl FnMut(usize) -> T) -> [T; LANES] {
    let mut values = [T::default(); LANES];
    for (lane, value) in values.iter_mut().enumerate() {
        *value = make(lane);
    }
    values
}

/// Unlike `f32::max`, this is one instruction.
#[inline(always)]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// The whole part and the fraction of `value`, held within 0 and `last`. A cast would not vectorise, but adding
/// 2²³ leaves the nearest whole number in a float's low bits.
#[inline(always)]
pub fn split(value: f32, last: f32) -> (u32, f32) {
    const SHIFT: f32 = 8_388_608.0;
    let value = greater(if value < last { value } else { last }, 0.0);
    let nearest = (value + SHIFT) - SHIFT;
    let whole = if nearest > value { nearest - 1.0 } else { nearest };
    ((whole + SHIFT).to_bits() & 0x7f_ffff, value - whole)
}

pub struct Mosaic {
    heights: Vec<f32>,
    width: usize,
    /// The last column and row that have a neighbour to interpolate with.
    last: Vec2,
    /// The patch's centre among the texels' centres.
    centre: Vec2,
    /// Texels of this ring in one of the patch.
    scale: f32,
}

impl Mosaic {
    pub fn new(patch: &Patch, range: TileRange, tiles: &HashMap<TileId, Arc<Tile>>) -> Self {
        let size = range.size() * TILE_SIZE as i32;
        let width = size.x as usize;
        let mut heights = vec![0.0; width * size.y as usize];
        parallel::for_each_run(&mut heights, width * TILE_SIZE, |y, band| {
            for x in 0..range.size().x {
                let id = TileId::wrapped(range.zoom, range.min + glam::IVec2::new(x, y as i32));
                let tile = id.and_then(|id| tiles.get(&id).cloned()).unwrap_or_else(Tile::void);
                for (row, heights) in band.chunks_exact_mut(width).enumerate() {
                    heights[x as usize * TILE_SIZE..][..TILE_SIZE].copy_from_slice(tile.row(row));
                }
            }
        });
        let centre: DVec2 = patch.area.centre.0 * texels_at(range.zoom) - range.min.as_dvec2() * TILE_SIZE as f64 - 0.5;
        let scale = (texels_at(range.zoom) / patch.texels()) as f32;
        Self { heights, width, last: size.as_vec2() - 2.0, centre: centre.as_vec2(), scale }
    }

    /// The interpolated heights at offsets east and south of the patch's centre, in the patch's texels.
    #[inline(always)]
    pub fn sample(&self, east: &Lanes, south: &Lanes) -> Lanes {
        let (mut index, mut across, mut down) = ([0; LANES], [0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            let (x, y);
            (x, across[lane]) = split(east[lane] * self.scale + self.centre.x, self.last.x);
            (y, down[lane]) = split(south[lane] * self.scale + self.centre.y, self.last.y);
            index[lane] = y * self.width as u32 + x;
        }
        let pairs = |heights: &[f32]| {
            lanes(|lane| {
                heights.get(index[lane] as usize..).and_then(<[f32]>::first_chunk).copied().unwrap_or([0.0; 2])
            })
        };
        let (above, below) = (pairs(&self.heights), pairs(&self.heights[self.width..]));
        lanes(|lane| {
            let row = |[left, right]: [f32; 2]| mix(left, right, across[lane]);
            mix(row(above[lane]), row(below[lane]), down[lane])
        })
    }
}
