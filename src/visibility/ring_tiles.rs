//! The tiles of one ring, sampled where they lie: a few rays do not repay stitching them.

use std::{collections::HashMap, sync::Arc};

use glam::{DVec2, IVec2, USizeVec2, Vec2};

use super::{
    indices::{Gathered, Indices, Rows},
    lanes::*,
};
use crate::{
    geo::{TILE_SIZE, TileId, TileRange, texels_at},
    terrain::{Tile, town::is_evergreen},
};

/// The half-texel steps that are passed over together where the ground is too low to matter. With the texels that
/// interpolation reads, they fit into a [square](Tile::SQUARE).
pub const RUN: usize = 26;

#[derive(Clone)]
pub struct RingTiles {
    pub zoom: u8,
    texels: f64,
    /// The world's texels before its first, and the column and the row of its last.
    origin: DVec2,
    last: IVec2,
    /// The tiles in a row.
    columns: usize,
    pub tiles: Vec<Arc<Tile>>,
    pub highest: f32,
}

impl RingTiles {
    pub fn new(range: TileRange, tiles: &HashMap<TileId, Arc<Tile>>) -> Self {
        let find = |at| TileId::wrapped(range.zoom, at).and_then(|id| tiles.get(&id).cloned());
        let tiles: Vec<_> = range.places().map(|at| find(at).unwrap_or_else(Tile::void)).collect();
        let highest = tiles.iter().fold(Tile::VOID, |highest, tile| highest.max(tile.highest()));
        let (origin, last) = (range.min.as_dvec2() * TILE_SIZE as f64, range.size() * TILE_SIZE as i32 - 1);
        let (zoom, columns) = (range.zoom, range.size().x as usize);
        Self { zoom, texels: texels_at(zoom), origin, last, columns, tiles, highest }
    }

    /// The interpolated height at a Mercator position: a void if it touches one, or lies outside.
    #[inline]
    pub fn height(&self, position: DVec2) -> f32 {
        self.interpolate(position, |tile, index| tile.heights()[index])
    }

    /// The heights at even steps from one Mercator position to another, as [`RingTiles::height`] has them.
    pub fn heights_between(&self, from: DVec2, to: DVec2) -> [f32; RUN] {
        let [first, last] = [from, to].map(|end| end * self.texels - self.origin - 0.5);
        let corner = first.as_ivec2() & !(TILE_SIZE as i32 - 1);
        let [first, last] = [first, last].map(|end| (end - corner.as_dvec2()).as_vec2());
        let is_in_one_tile =
            first.min(last).min_element() >= 0.01 && first.max(last).max_element() < TILE_SIZE as f32 - 1.01;
        if !is_in_one_tile || corner.min_element() < 0 || corner.cmpgt(self.last).any() {
            return std::array::from_fn(|index| self.height(from.lerp(to, index as f64 / (RUN - 1) as f64)));
        }
        let tile = self.tile_at(corner.x as usize, corner.y as usize).heights();
        dispatch!(Level::new(), simd => heights_in_tile(simd, tile, first, last))
    }

    /// Where a position lies among its texels, whose centres are whole numbers.
    pub fn texel_at(&self, position: DVec2) -> DVec2 {
        position * self.texels - self.origin - 0.5
    }

    /// The height and the cover of one of its texels, or of the nearest.
    #[inline(always)]
    pub fn texel(&self, at: IVec2) -> (f32, f32) {
        let USizeVec2 { x, y } = at.min(self.last).max(IVec2::ZERO).as_usizevec2();
        let (tile, index) = (self.tile_at(x, y), y % TILE_SIZE * TILE_SIZE + x % TILE_SIZE);
        (tile.heights()[index], tile.cover_at(index))
    }

    /// The interpolated depth of the canopy at a Mercator position.
    pub fn cover(&self, position: DVec2) -> f32 {
        self.interpolate(position, Tile::cover_at)
    }

    /// Whether the nearest texel lies under a canopy.
    pub fn is_covered(&self, position: DVec2) -> bool {
        self.cover(((position * self.texels).floor() + 0.5) / self.texels) > 0.0
    }

    /// The column and the row of a texel in the ring. Beyond the ring, that is the nearest texel.
    #[inline(always)]
    fn within(&self, texel: DVec2) -> USizeVec2 {
        (texel - self.origin).as_ivec2().min(self.last).max(IVec2::ZERO).as_usizevec2()
    }

    #[inline(always)]
    fn tile_at(&self, x: usize, y: usize) -> &Tile {
        &self.tiles[y / TILE_SIZE * self.columns + x / TILE_SIZE]
    }

    /// A height that nothing exceeds between two Mercator positions, which are 13 texels apart at most.
    #[inline(always)]
    pub fn peak(&self, from: DVec2, to: DVec2) -> f32 {
        let (min, max) = (self.within(from.min(to) * self.texels - 1.0), self.within(from.max(to) * self.texels + 1.0));
        let square = |x: usize, y: usize| {
            y % TILE_SIZE / Tile::SQUARE * (TILE_SIZE / Tile::SQUARE) + x % TILE_SIZE / Tile::SQUARE
        };
        let (first, is_in_one_tile) = (self.tile_at(min.x, min.y).peaks(), (min ^ max).max_element() < TILE_SIZE);
        let peak = |x: usize, y: usize| if is_in_one_tile { first } else { self.tile_at(x, y).peaks() }[square(x, y)];
        let higher = |a: f32, b: f32| if a > b { a } else { b };
        higher(higher(peak(min.x, min.y), peak(max.x, min.y)), higher(peak(min.x, max.y), peak(max.x, max.y)))
    }

    /// In a ring of a canopy, the underside and the top of the crown in the nearest texel, and whether it is evergreen.
    pub fn crown(&self, position: DVec2) -> Option<([f32; 2], bool)> {
        let at = self.within(position * self.texels);
        let (tile, x, y) = (self.tile_at(at.x, at.y), at.x % TILE_SIZE, at.y % TILE_SIZE);
        let top = tile.row(y)[x];
        let depth = (top != Tile::VOID).then(|| tile.cover_at(y * TILE_SIZE + x))?;
        Some(([top - depth, top], is_evergreen(depth)))
    }

    /// Whether a ring of a canopy has any evergreens.
    pub fn has_evergreens(&self) -> bool {
        self.tiles.iter().any(|tile| tile.has_evergreens())
    }

    #[inline(always)]
    fn interpolate(&self, position: DVec2, value: impl Fn(&Tile, usize) -> f32) -> f32 {
        let at = position * self.texels - self.origin - 0.5;
        let corner = at.as_ivec2();
        if at.x < 0.0 || at.y < 0.0 || corner.cmpge(self.last).any() {
            return Tile::VOID;
        }
        let share = (at - corner.as_dvec2()).as_vec2().min(Vec2::splat(1.0 - f32::EPSILON));
        let (x, y) = (corner.x as usize, corner.y as usize);
        let texel = |x: usize, y: usize| value(self.tile_at(x, y), y % TILE_SIZE * TILE_SIZE + x % TILE_SIZE);
        let [a, b, c, d] = [texel(x, y), texel(x + 1, y), texel(x, y + 1), texel(x + 1, y + 1)];
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        mix(mix(a, b, share.x), mix(c, d, share.x), share.y)
    }
}

/// The heights at even steps from one column and row of a tile to another.
#[inline(always)]
fn heights_in_tile<S: Simd>(simd: S, tile: &[f32], first: Vec2, last: Vec2) -> [f32; RUN] {
    const ROWS: Rows = Rows { first: 0, last: TILE_SIZE as i32, length: TILE_SIZE as i32 };
    let step = (last - first) / (RUN - 1) as f32;
    let mut heights = [0.0; RUN];
    for (part, heights) in heights.chunks_mut(LANES).enumerate() {
        let steps = (Lanes::COUNT.load(simd) + (part * LANES) as f32).at_most((RUN - 1) as f32);
        let (columns, east) = (steps * step.x + first.x).whole_and_fraction(TILE_SIZE as f32);
        let (indices, south) = Gathered(columns.bitcast()).in_rows(steps * step.y + first.y, TILE_SIZE as f32, ROWS);
        let (above, below) = (indices.pairs(tile), indices.pairs(&tile[TILE_SIZE..]));
        let found = above.0.mix(above.1, east).mix(below.0.mix(below.1, east), south);
        heights.copy_from_slice(&found.as_slice()[..heights.len()]);
    }
    heights
}
