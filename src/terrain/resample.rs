//! Tiles made from tiles of another zoom.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::Tile;
use crate::geo::{Area, TILE_SIZE, TileId, TileRange, texels_at};

/// The tiles at the coarser `zoom` that bilinear interpolation reads to make tile `id`.
pub fn sources(id: TileId, zoom: u8) -> TileRange {
    TileRange::covering(id.area().grown(0.5 / texels_at(zoom) - 0.25 / texels_at(id.z)), zoom)
}

/// Tile `id`, interpolated from the coarser `zoom`. Where `source` lacks a neighbour, the ancestor's edge continues.
pub fn enlarge(id: TileId, zoom: u8, source: impl Fn(TileId) -> Option<Arc<Tile>>) -> Option<Tile> {
    const SIZE: i32 = TILE_SIZE as i32;
    let ancestor = id.ancestor(zoom);
    let home = source(ancestor)?;
    // Texel centres in the ancestor's texels. Each lies between texel `floor` and the next.
    let scale = 0.5f64.powi((id.z - zoom).into());
    let centres = |index: u32, ancestor: u32| -> [(i32, f32); TILE_SIZE] {
        let start = (f64::from(index) * scale - f64::from(ancestor)) * TILE_SIZE as f64;
        std::array::from_fn(|texel| {
            let at = start + (texel as f64 + 0.5) * scale - 0.5;
            (at.floor() as i32, (at - at.floor()) as f32)
        })
    };
    let (columns, rows) = (centres(id.x, ancestor.x), centres(id.y, ancestor.y));

    let origin = IVec2::new(ancestor.x as i32, ancestor.y as i32);
    let range = sources(id, zoom);
    let around: Vec<_> = range.places().map(|at| TileId::wrapped(zoom, at).and_then(&source)).collect();
    let height = |x: i32, y: i32| {
        let at = origin + IVec2::new(x, y).div_euclid(IVec2::splat(SIZE)) - range.min;
        match &around[(at.y * range.size().x + at.x) as usize] {
            Some(tile) => tile.row(y.rem_euclid(SIZE) as usize)[x.rem_euclid(SIZE) as usize],
            None => home.row(y.clamp(0, SIZE - 1) as usize)[x.clamp(0, SIZE - 1) as usize],
        }
    };

    let (left, top) = (columns[0].0, rows[0].0);
    let widened: Vec<[f32; TILE_SIZE]> = (top..=rows[TILE_SIZE - 1].0 + 1)
        .map(|y| {
            let row: Vec<f32> = (left..=columns[TILE_SIZE - 1].0 + 1).map(|x| height(x, y)).collect();
            columns.map(|(x, share)| mix(row[(x - left) as usize], row[(x - left) as usize + 1], share))
        })
        .collect();
    let mut heights = Vec::with_capacity(TILE_SIZE * TILE_SIZE);
    for (y, share) in rows {
        let (above, below) = (&widened[(y - top) as usize], &widened[(y - top) as usize + 1]);
        heights.extend(above.iter().zip(below).map(|(&above, &below)| mix(above, below, share)));
    }
    if home.cover().is_none() {
        return Some(Tile::new(heights));
    }
    let nearest = |(texel, share): (i32, f32)| (texel + i32::from(share >= 0.5)).clamp(0, SIZE - 1) as usize;
    let cover = |index: usize| nearest(rows[index / TILE_SIZE]) * TILE_SIZE + nearest(columns[index % TILE_SIZE]);
    Some(Tile::layered(|index| (heights[index], home.cover_at(cover(index)))))
}

fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// The parent of four tiles (row by row): each texel is the mean of the ground under it.
pub fn reduce(children: &[Arc<Tile>]) -> Tile {
    const HALF: usize = TILE_SIZE / 2;
    Tile::from_fn(|x, y| {
        let child = &children[y / HALF * 2 + x / HALF];
        let block = [0, 1].into_iter().flat_map(|row| &child.row(y % HALF * 2 + row)[x % HALF * 2..][..2]);
        let (sum, count) = block
            .filter(|&&height| Tile::is_ground(height))
            .fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
        sum / count
    })
}

/// `tile` with voids wherever a texel's centre lies outside the upright `bounds`.
pub fn clip(tile: Arc<Tile>, id: TileId, bounds: Area) -> Arc<Tile> {
    let (corner, _) = id.area().extent();
    let inside: [_; TILE_SIZE] = std::array::from_fn(|texel| {
        let centre = corner + DVec2::splat((texel as f64 + 0.5) / texels_at(id.z));
        bounds.local(bounds.nearest_copy(crate::geo::Mercator(centre))).abs().cmple(DVec2::ONE)
    });
    if inside.iter().all(|both| both.all()) {
        return tile;
    }
    Arc::new(Tile::layered(|index| match inside[index % TILE_SIZE].x && inside[index / TILE_SIZE].y {
        true => (tile.heights()[index], tile.cover_at(index)),
        false => (Tile::VOID, 0.0),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp(id: TileId) -> Arc<Tile> {
        let texel = |tile: u32, index: usize| (f64::from(tile) * 256.0 + index as f64 + 0.5) / texels_at(id.z);
        Arc::new(Tile::from_fn(|x, y| (texel(id.x, x) * 4000.0 + texel(id.y, y) * 1000.0) as f32))
    }

    fn assert_close(actual: &Tile, expected: &Tile) {
        assert!(actual.heights().iter().zip(expected.heights()).all(|(a, b)| (a - b).abs() < 1e-3));
    }

    #[test]
    fn an_enlarged_plane_runs_on_across_tile_edges() {
        for id in [TileId { z: 3, x: 3, y: 4 }, TileId { z: 7, x: 64, y: 63 }, TileId { z: 14, x: 8191, y: 8200 }] {
            assert_close(&enlarge(id, 2, |id| Some(ramp(id))).unwrap(), &ramp(id));
        }
    }

    #[test]
    fn a_reduced_plane_is_the_same_plane() {
        let id = TileId { z: 2, x: 1, y: 2 };
        assert_close(&reduce(&id.children().map(ramp)), &ramp(id));
    }
}
