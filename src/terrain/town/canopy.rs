//! Crowns as tiles: their tops are the heights, and their depths the cover.

use std::sync::Arc;

use super::{Things, trees::LARGEST};
use crate::{
    geo::{TILE_SIZE, TileId},
    platform::offload,
    terrain::{Coverage, Surface, Task, Terrain, TerrainError, Tile, TileJson, layers::LOWEST_CANOPY},
};

/// The crowns of a raster of `heights` above the `ground`, and those of a `lower` canopy.
pub fn of_heights(ground: &Terrain, heights: &Terrain, trunk: f32, lower: Option<Terrain>) -> Terrain {
    Canopy::terrain(ground, Source::Heights(heights.clone(), trunk), lower)
}

/// The crowns of the trees among some things, and those of a `lower` canopy.
pub fn of_things(ground: &Terrain, things: Arc<dyn Things>, lower: Option<Terrain>) -> Terrain {
    Canopy::terrain(ground, Source::Things(things), lower)
}

/// Interpolation would give a crown a skirt down to the ground, so a canopy makes its own tiles at every zoom.
pub fn coverage() -> Coverage {
    Coverage { name: "the trees".into(), max_zoom: TileJson::MAX_ZOOM, ..Coverage::default() }
}

enum Source {
    Heights(Terrain, f32),
    Things(Arc<dyn Things>),
}

struct Canopy {
    ground: Terrain,
    source: Source,
    lower: Option<Terrain>,
    coverage: Coverage,
}

/// Each texel's underside and top. Crowns that meet in a texel become one.
struct Crowns(Vec<[f32; 2]>);

impl Crowns {
    fn of(tile: &Tile) -> Self {
        let crown =
            |(index, &top): (_, &f32)| [if top == Tile::VOID { f32::MAX } else { top - tile.cover_at(index) }, top];
        Self(tile.heights().iter().enumerate().map(crown).collect())
    }

    fn add(&mut self, index: usize, ground: f32, height: f32, trunk: f32) {
        let [underside, top] = &mut self.0[index];
        if Tile::is_ground(ground) {
            (*underside, *top) = (underside.min(ground + height * trunk), top.max(ground + height));
        }
    }

    fn tile(&self) -> Arc<Tile> {
        Arc::new(Tile::layered(|index| (self.0[index][1], (self.0[index][1] - self.0[index][0]).max(0.0))))
    }
}

impl Canopy {
    fn terrain(ground: &Terrain, source: Source, lower: Option<Terrain>) -> Terrain {
        Terrain::new(Self { ground: ground.clone(), source, lower, coverage: coverage() })
    }

    async fn grown(
        &self,
        id: TileId,
        lower: Arc<Tile>,
        heights: &Terrain,
        trunk: f32,
    ) -> Result<Arc<Tile>, TerrainError> {
        let coarse = id.ancestor(id.z.min(heights.coverage().max_zoom));
        let heights = heights.tile(coarse).await?;
        if heights.highest() < LOWEST_CANOPY {
            return Ok(lower);
        } else if heights.lowest() > LARGEST {
            let reason = "its heights are above 150 m; give heights above the ground, not above the sea".into();
            return Err(TerrainError::Trees { name: format!("tile {id}"), reason });
        }
        let (ground, shift) = (self.ground.tile(id).await?, id.z - coarse.z);
        let grow = move || {
            let nearest = |tile: u32, texel: usize| ((tile as usize * TILE_SIZE + texel) >> shift) % TILE_SIZE;
            let mut crowns = Crowns::of(&lower);
            for (index, &ground) in ground.heights().iter().enumerate() {
                let height = heights.row(nearest(id.y, index / TILE_SIZE))[nearest(id.x, index % TILE_SIZE)];
                if (LOWEST_CANOPY..=LARGEST).contains(&height) {
                    crowns.add(index, ground, height, trunk);
                }
            }
            crowns.tile()
        };
        Ok(offload(grow).await)
    }

    async fn planted(&self, id: TileId, lower: Arc<Tile>, things: &dyn Things) -> Result<Arc<Tile>, TerrainError> {
        let mut trees = things.drawn(id).await?;
        trees.retain(|thing| thing.is_tree() && thing.shows_at(id.z));
        if trees.is_empty() {
            return Ok(lower);
        }
        let bases = self.ground.bases(&trees, id.z).await?;
        let plant = move || {
            let mut crowns = Crowns::of(&lower);
            for (tree, base) in trees.iter().zip(bases) {
                let trunk = tree.trunk().unwrap_or_default();
                tree.fill(id, |run| run.for_each(|index| crowns.add(index, base, tree.height, trunk)));
            }
            crowns.tile()
        };
        Ok(offload(plant).await)
    }
}

impl Surface for Canopy {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        let own = if let Source::Heights(heights, _) = &self.source { Some(heights) } else { None };
        own.into_iter().chain(&self.lower).flat_map(Terrain::undelivered).collect()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move {
            let lower = if let Some(lower) = &self.lower { lower.tile(id).await? } else { Tile::void() };
            Ok(Some(match &self.source {
                Source::Heights(heights, trunk) => self.grown(id, lower, heights, *trunk).await?,
                Source::Things(things) => self.planted(id, lower, &**things).await?,
            }))
        })
    }
}
