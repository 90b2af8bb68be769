//! A cloud's bridges as raised prisms, so that light passes beneath them. They are looked for only where needed.

use std::{collections::BTreeSet, sync::Arc};

use futures::future::{try_join, try_join_all};
use glam::{DVec2, USizeVec2};

use super::{EXACT_ZOOM, GROUND_ZOOM, Things, among};
use crate::{
    geo::{TILE_SIZE, TileId, texels_at},
    terrain::{Task, Terrain, TerrainError, Thing, Tile, cache::Cache},
};

/// A level piece of a deck lies within so many metres of its first texel.
const TOLERANCE: f32 = 0.15;

/// The pieces that are kept.
const CACHED_PIECES: usize = 1 << 17;

pub struct Decks {
    /// Their tops and their depths.
    spans: Terrain,
    ground: Terrain,
    /// By tiles of [`GROUND_ZOOM`].
    pieces: Cache<Arc<Vec<Arc<Thing>>>>,
}

impl Decks {
    pub fn new(spans: Terrain, ground: Terrain) -> Self {
        Self { spans, ground, pieces: Cache::weighing(CACHED_PIECES, |pieces: &Arc<Vec<_>>| pieces.len() + 16) }
    }

    /// The tiles of [`GROUND_ZOOM`] that share ground with a tile, and that a coarse tile marks a deck in or beside.
    async fn marked(&self, id: TileId) -> Result<BTreeSet<TileId>, TerrainError> {
        let (coarse, shift) = (id.ancestor(EXACT_ZOOM), GROUND_ZOOM - EXACT_ZOOM);
        let (marks, mut marked) = (self.spans.tile(coarse).await?, BTreeSet::new());
        let texels = marks.heights().iter().enumerate().filter(|&(_, &top)| top != Tile::VOID);
        for (index, _) in texels.take_while(|_| marks.highest() != Tile::VOID) {
            let beside = |at: usize| {
                [at.saturating_sub(1), (at + 1).min(TILE_SIZE - 1)].map(|at| ((at << shift) / TILE_SIZE) as u32)
            };
            let (columns, rows) = (beside(index % TILE_SIZE), beside(index / TILE_SIZE));
            let fine = |x, y| TileId { z: GROUND_ZOOM, x: (coarse.x << shift) + x, y: (coarse.y << shift) + y };
            marked.extend(rows.into_iter().flat_map(|y| columns.map(|x| fine(x, y))));
        }
        let common = id.z.min(GROUND_ZOOM);
        marked.retain(|fine| fine.ancestor(common) == id.ancestor(common));
        Ok(marked)
    }

    async fn pieces_of(&self, id: TileId) -> Result<Arc<Vec<Arc<Thing>>>, TerrainError> {
        let tiles = try_join(self.spans.tile(id), self.ground.tile(id));
        let request = async move { tiles.await.map(|(spans, ground)| Arc::new(pieces(id, &spans, &ground))) };
        self.pieces.get(id, Box::pin(request)).await
    }
}

impl Things for Decks {
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move {
            if id.z < EXACT_ZOOM {
                return Ok(Vec::new());
            }
            let pieces = try_join_all(self.marked(id).await?.into_iter().map(|fine| self.pieces_of(fine))).await?;
            Ok(pieces.iter().flat_map(|pieces| among(pieces, id)).collect())
        })
    }
}

/// Covers a tile's decks with level rectangles, each as wide and then as long as it can be.
fn pieces(id: TileId, spans: &Tile, ground: &Tile) -> Vec<Arc<Thing>> {
    let (mut tops, mut pieces) = (spans.heights().to_vec(), Vec::new());
    let position = |texel: DVec2| id.area().extent().0 + texel / texels_at(id.z);
    for index in 0..tops.len() {
        let (top, first) = (tops[index], USizeVec2::new(index % TILE_SIZE, index / TILE_SIZE));
        if top == Tile::VOID {
            continue;
        }
        let is_level = |other: &f32| (other - top).abs() <= TOLERANCE;
        let width = tops[index..][..TILE_SIZE - first.x].iter().take_while(|other| is_level(other)).count();
        let rows = tops[index..].chunks_mut(TILE_SIZE).map(|row| &mut row[..width]);
        let rows = rows.take_while(|row| row.iter().all(is_level));
        let (mut sum, mut length) = (0.0, 0);
        for row in rows {
            sum += row.iter().map(|other| other - top).sum::<f32>();
            length += 1;
            row.fill(Tile::VOID);
        }
        // Heights count from the ground under the first texel.
        let height = top + sum / (width * length) as f32 - ground.heights()[index];
        let [min, max] = [first, first + USizeVec2::new(width, length)].map(|corner| position(corner.as_dvec2()));
        let prism = Thing::new(vec![vec![min, min.with_x(max.x), max, max.with_x(min.x)]], height);
        let raised = |prism: Thing| {
            prism.named(Thing::BRIDGE).raised(height - spans.cover_at(index)).anchored(position(first.as_dvec2() + 0.5))
        };
        pieces.extend(
            prism
                .filter(|_| Tile::is_ground(ground.heights()[index]))
                .map(|prism| Arc::new(raised(prism).named("Bridge"))),
        );
    }
    pieces
}
