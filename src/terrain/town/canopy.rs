//! Crowns as tiles: their tops are the heights, and their depths the cover. The lowest bit of a depth marks an
//! evergreen.

use std::sync::Arc;

use super::{Things, trees::LARGEST};
use crate::{
    geo::{TILE_SIZE, TileId},
    platform::offload,
    terrain::{Coverage, Failure, Surface, Task, Terrain, TerrainError, Tile, TileJson, layers::LOWEST_CANOPY},
};

/// The crowns of a raster of `heights` above the `ground`, and those of a `lower` canopy. The raster's keep off
/// whatever stands on the ground in a terrain of `roofs`.
pub fn of_heights(
    ground: &Terrain,
    heights: &Terrain,
    trunk: f32,
    roofs: Option<&Terrain>,
    lower: Option<Terrain>,
) -> Terrain {
    Canopy::terrain(ground, Source::Heights { heights: heights.clone(), trunk, roofs: roofs.cloned() }, lower)
}

/// The crowns of the trees among some things, and those of a `lower` canopy.
pub fn of_things(ground: &Terrain, things: Arc<dyn Things>, lower: Option<Terrain>) -> Terrain {
    Canopy::terrain(ground, Source::Things(things), lower)
}

/// Interpolation would give a crown a skirt down to the ground, so a canopy makes its own tiles at every zoom.
pub fn coverage() -> Coverage {
    Coverage { name: "the trees".into(), max_zoom: TileJson::MAX_ZOOM, ..Coverage::default() }
}

/// A crown's depth as a canopy's tile holds it.
pub fn marked_depth(depth: f32, is_evergreen: bool) -> f32 {
    f32::from_bits(depth.to_bits() & !1 | u32::from(is_evergreen))
}

/// Whether a depth from a canopy's tile is that of an evergreen.
pub fn is_evergreen(depth: f32) -> bool {
    depth.to_bits() & 1 == 1
}

/// Whether the treetops of a raster count from the sea: most of them then lie a tree's height above high ground.
fn counts_from_the_sea(tops_and_grounds: impl Iterator<Item = (f32, f32)>) -> bool {
    /// Over lower ground, such tops could be those of real trees.
    const HIGH_GROUND: f32 = 60.0;
    let crowns = tops_and_grounds.filter(|&(top, ground)| top >= LOWEST_CANOPY && Tile::is_ground(ground));
    let is_over_ground = |top: f32, ground: f32| ground > HIGH_GROUND && (-5.0..HIGH_GROUND).contains(&(top - ground));
    let (over, all) =
        crowns.fold((0, 0), |(over, all), (top, ground)| (over + usize::from(is_over_ground(top, ground)), all + 1));
    2 * over > all
}

enum Source {
    Heights { heights: Terrain, trunk: f32, roofs: Option<Terrain> },
    Things(Arc<dyn Things>),
}

struct Canopy {
    ground: Terrain,
    source: Source,
    lower: Option<Terrain>,
    coverage: Coverage,
}

/// One for each texel. Crowns that meet in a texel become one, which is evergreen if any of them is.
struct Crowns(Vec<Crown>);

struct Crown {
    underside: f32,
    top: f32,
    is_evergreen: bool,
}

impl Crowns {
    fn of(tile: &Tile) -> Self {
        let crown = |(index, &top): (_, &f32)| {
            let depth = tile.cover_at(index);
            let underside = if top == Tile::VOID { f32::MAX } else { top - depth };
            Crown { underside, top, is_evergreen: is_evergreen(depth) }
        };
        Self(tile.heights().iter().enumerate().map(crown).collect())
    }

    fn add(&mut self, index: usize, ground: f32, height: f32, trunk: f32, is_evergreen: bool) {
        let crown = &mut self.0[index];
        if Tile::is_ground(ground) {
            crown.underside = crown.underside.min(ground + height * trunk);
            crown.top = crown.top.max(ground + height);
            crown.is_evergreen |= is_evergreen;
        }
    }

    fn tile(&self) -> Arc<Tile> {
        Arc::new(Tile::layered(|index| {
            let Crown { underside, top, is_evergreen } = self.0[index];
            (top, marked_depth((top - underside).max(0.0), is_evergreen))
        }))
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
        roofs: Option<&Terrain>,
    ) -> Result<Arc<Tile>, TerrainError> {
        let coarse = id.ancestor(id.z.min(heights.coverage().max_zoom));
        let heights =
            heights.tile(coarse).await.map_err(|error| Failure::from(error).of_trees(&heights.coverage().name))?;
        if heights.highest() < LOWEST_CANOPY {
            return Ok(lower);
        }
        let (ground, shift) = (self.ground.tile(id).await?, id.z - coarse.z);
        let solids = if let Some(roofs) = roofs { roofs.tile(id).await? } else { Tile::void() };
        let grow = move || {
            let nearest = |tile: u32, texel: usize| ((tile as usize * TILE_SIZE + texel) >> shift) % TILE_SIZE;
            let height = |index: usize| heights.row(nearest(id.y, index / TILE_SIZE))[nearest(id.x, index % TILE_SIZE)];
            let texels = || ground.heights().iter().enumerate().map(|(index, &ground)| (height(index), ground));
            if heights.lowest() > LARGEST || counts_from_the_sea(texels()) {
                let reason = "its treetops count from the sea; subtract the ground, to give heights above the ground \
                              of 150 m at most";
                return Err(TerrainError::Trees { name: format!("tile {id}"), reason: reason.into() });
            }
            let mut crowns = Crowns::of(&lower);
            for (index, (height, ground)) in texels().enumerate() {
                if (LOWEST_CANOPY..=LARGEST).contains(&height) && solids.heights()[index] < ground + LOWEST_CANOPY {
                    crowns.add(index, ground, height, trunk, false);
                }
            }
            Ok(crowns.tile())
        };
        offload(grow).await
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
                tree.fill(id, |run| {
                    run.for_each(|index| crowns.add(index, base, tree.height, trunk, tree.is_evergreen()))
                });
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
        let own = if let Source::Heights { heights, .. } = &self.source { Some(heights) } else { None };
        own.into_iter().chain(&self.lower).flat_map(Terrain::undelivered).collect()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move {
            let lower = if let Some(lower) = &self.lower { lower.tile(id).await? } else { Tile::void() };
            Ok(Some(match &self.source {
                Source::Heights { heights, trunk, roofs } => {
                    self.grown(id, lower, heights, *trunk, roofs.as_ref()).await?
                }
                Source::Things(things) => self.planted(id, lower, &**things).await?,
            }))
        })
    }
}
