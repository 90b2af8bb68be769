//! A tile of a [`DataGrid`], made from the Mercator tiles of a terrain that has no cells on that grid.

use futures::future::try_join_all;
use glam::{DVec2, IVec2};

use super::{Terrain, TerrainError, Tile};
use crate::{
    geo::{Area, DataGrid, TILE_SIZE, TileId, TileRange, texels_at},
    platform::offload,
};

/// Positions are worked out at every so many texels, and interpolated between those.
const STEP: usize = 32;
const NODES: usize = TILE_SIZE / STEP + 1;

/// The Mercator position of each texel of a grid's tile.
pub struct Texels([DVec2; NODES * NODES]);

impl Texels {
    pub fn of(grid: &DataGrid, id: TileId) -> Self {
        let texel = |node: usize| DVec2::new((node % NODES * STEP) as f64, (node / NODES * STEP) as f64) + 0.5;
        Self(std::array::from_fn(|node| grid.to_mercator(id.area().extent().0 + texel(node) / texels_at(id.z))))
    }

    /// The ground around them.
    pub fn area(&self) -> Area {
        let (min, max) = self.0.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        Area::between(min, max)
    }

    /// That of the texel with an index, row by row.
    #[inline]
    pub fn position(&self, index: usize) -> DVec2 {
        let (x, y) = (index % TILE_SIZE, index / TILE_SIZE);
        let row = |first: usize| self.0[first].lerp(self.0[first + 1], (x % STEP) as f64 / STEP as f64);
        let node = y / STEP * NODES + x / STEP;
        row(node).lerp(row(node + NODES), (y % STEP) as f64 / STEP as f64)
    }
}

/// Interpolates the heights, and takes the cover of the nearest texel.
pub async fn regridded(terrain: &Terrain, grid: &DataGrid, id: TileId) -> Result<Tile, TerrainError> {
    let (texels, zoom) = (Texels::of(grid, id), id.z.min(terrain.coverage().max_zoom));
    let range = TileRange::covering(texels.area().grown(1.0 / texels_at(zoom)), zoom);
    let read = async |at| match TileId::wrapped(zoom, at) {
        Some(id) => terrain.tile(id).await,
        None => Ok(Tile::void()),
    };
    let requests: Vec<_> = range.places().map(read).collect();
    let tiles = try_join_all(requests).await?;
    if tiles.iter().all(|tile| tile.highest() == Tile::VOID) {
        return Ok(Tile::clone(&Tile::void()));
    }
    let sample = move |index: usize| {
        let at = texels.position(index) * texels_at(zoom) - range.min.as_dvec2() * TILE_SIZE as f64 - 0.5;
        let find = |texel: IVec2| {
            let (x, y) = (texel.x as usize, texel.y as usize);
            (&tiles[y / TILE_SIZE * range.size().x as usize + x / TILE_SIZE], y % TILE_SIZE * TILE_SIZE + x % TILE_SIZE)
        };
        let corner = at.as_ivec2();
        let share = (at - corner.as_dvec2()).as_vec2().min(glam::Vec2::splat(1.0 - f32::EPSILON));
        let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|step| find(corner + step))
            .map(|(tile, at)| tile.heights()[at]);
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let (tile, nearest) = find((at + 0.5).as_ivec2());
        (mix(mix(a, b, share.x), mix(c, d, share.x), share.y), tile.cover_at(nearest))
    };
    Ok(offload(move || Tile::layered(sample)).await)
}
