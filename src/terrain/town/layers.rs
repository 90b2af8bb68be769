//! A town as the live picture takes it: what is solid from the ground up, and what has open space beneath it.

use std::sync::Arc;

use futures::future::try_join;

use super::{EXACT_ZOOM, Things, Town, canopy_coverage};
use crate::{
    geo::TileId,
    platform::offload,
    terrain::{Coverage, Surface, Task, Terrain, TerrainError, Thing, Tile, buildings::Columns},
};

/// The two parts of a terrain.
#[derive(Clone)]
pub struct Layers {
    /// Its heights, from zoom 14 on without what is `overhead`.
    pub solids: Terrain,
    /// As [`Terrain::canopy`], with raised parts and overhangs, whose depths have [`Layers::OPAQUE`] added.
    pub overhead: Option<Terrain>,
}

impl Layers {
    /// No crown is so many metres deep.
    pub const OPAQUE: f32 = 4096.0;

    pub(super) fn of(town: &Town, things: &Arc<dyn Things>, coverage: &Coverage) -> Self {
        let buildings = Standing { backdrop: town.backdrop.clone(), things: things.clone() };
        let overhead =
            Overhead { buildings: buildings.clone(), canopy: town.canopy.clone(), coverage: canopy_coverage() };
        Self {
            solids: Terrain::new(Solids { buildings, coverage: coverage.clone() }),
            overhead: Some(Terrain::new(overhead)),
        }
    }
}

#[derive(Clone)]
struct Standing {
    backdrop: Terrain,
    things: Arc<dyn Things>,
}

impl Standing {
    async fn shown(&self, id: TileId) -> Result<Vec<Arc<Thing>>, TerrainError> {
        let mut shown = self.things.drawn(id).await?;
        shown.retain(|thing| !thing.is_tree() && thing.shows_at(id.z));
        Ok(shown)
    }

    /// The tile with the height and the cover that `texel` makes of the buildings' columns, the backdrop and an index.
    async fn drawn(
        &self,
        id: TileId,
        shown: Vec<Arc<Thing>>,
        texel: impl Fn(&Columns, &Tile, usize) -> (f32, f32) + Send + 'static,
    ) -> Result<Arc<Tile>, TerrainError> {
        let (ground, bases) = try_join(self.backdrop.tile(id), self.backdrop.bases(&shown, id.z)).await?;
        let draw = move || {
            let columns = Columns::new(id, &ground, shown.iter().map(|thing| &**thing).zip(bases));
            Tile::layered(|index| texel(&columns, &ground, index))
        };
        Ok(Arc::new(offload(draw).await))
    }
}

struct Solids {
    buildings: Standing,
    coverage: Coverage,
}

impl Surface for Solids {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        Some(self.buildings.backdrop.bare())
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move {
            let (ground, shown) = try_join(self.buildings.backdrop.tile(id), self.buildings.shown(id)).await?;
            if shown.is_empty() {
                return Ok(Some(ground));
            }
            let texel = move |columns: &Columns, ground: &Tile, index: usize| {
                let span = columns.span(index).filter(|_| id.z < EXACT_ZOOM);
                match (ground.heights()[index], span.map_or(columns.tops[index], |[_, top]| top)) {
                    (height, top) if Tile::is_ground(height) && top > height => (top, 0.0),
                    (height, _) => (height, ground.cover_at(index)),
                }
            };
            self.buildings.drawn(id, shown, texel).await.map(Some)
        })
    }
}

struct Overhead {
    buildings: Standing,
    canopy: Option<Terrain>,
    coverage: Coverage,
}

impl Surface for Overhead {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move {
            let crowns = if let Some(canopy) = &self.canopy { canopy.tile(id).await? } else { Tile::void() };
            let shown = if id.z < EXACT_ZOOM { Vec::new() } else { self.buildings.shown(id).await? };
            if shown.iter().all(|thing| thing.underside().is_none() && thing.triangles().is_empty()) {
                return Ok(Some(crowns));
            }
            // A texel has one span, and a roof takes more light than the crown above it.
            let texel = move |columns: &Columns, _: &Tile, index: usize| match columns.span(index) {
                Some([floor, top]) => (top, Layers::OPAQUE + (top - floor)),
                None => (crowns.heights()[index], crowns.cover_at(index)),
            };
            self.buildings.drawn(id, shown, texel).await.map(Some)
        })
    }
}
