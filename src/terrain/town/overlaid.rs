//! What a survey replaces: the crowns and the things of the elevation beneath it, and the outlines of buildings that
//! it has measured.

use std::{collections::HashSet, sync::Arc};

use futures::future::{try_join, try_join3};

use super::{EXACT_ZOOM, Things, Town, canopy_coverage};
use crate::{
    geo::{Mercator, TILE_SIZE, TileId, texels_at},
    terrain::{Coverage, Surface, Task, Terrain, TerrainError, Thing, Tile},
};

/// The zoom at which a cloud is asked whether it has a roof, and the metres by which that is above its ground.
const ROOF_ZOOM: u8 = 16;
const LOWEST_ROOF: f32 = 2.0;

impl Terrain {
    /// As [`Terrain::over`], but both keep their bridges and crowns, each where its own ground counts.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub(crate) fn laid_on(&self, wide: &Terrain) -> Terrain {
        let Some(lower) = wide.town() else { return self.over(wide) };
        let upper = self.town_so_far();
        let crowns = |upper: &Option<Terrain>, lower: &Option<Terrain>| {
            let Some(lower) = lower.clone() else { return upper.clone() };
            let (ground, upper, coverage) = (self.bare().clone(), upper.clone(), canopy_coverage());
            Some(Terrain::new(Crowns { ground, upper, lower, coverage }))
        };
        let beside =
            |things| Arc::new(Unsurveyed { things, survey: self.clone(), yields: |_| true }) as Arc<dyn Things>;
        let town = Town {
            backdrop: upper.backdrop.over(&lower.backdrop),
            things: lower.things.clone().map(beside),
            canopy: crowns(&upper.canopy, &lower.canopy),
            woods: crowns(&upper.woods, &lower.woods),
            foliage: lower.foliage,
        };
        self.over(wide).with_town(Some(upper.things.into_iter().fold(town, Town::and)))
    }
}

/// Some outlines without those that a `cloud` knows better: all on its ground if they `are_rough`, and else those
/// whose height is a guess, or that it has a roof for.
#[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
pub(crate) fn unmeasured(things: Arc<dyn Things>, cloud: &Terrain, are_rough: bool) -> Arc<dyn Things> {
    let yields: fn(&Thing) -> bool = if are_rough { |_| true } else { |thing| thing.guess.is_some() };
    Arc::new(Unsurveyed { things, survey: cloud.clone(), yields })
}

struct Unsurveyed {
    things: Arc<dyn Things>,
    survey: Terrain,
    /// Whether a thing is left out wherever the survey has ground. The others are only where it has a roof.
    yields: fn(&Thing) -> bool,
}

impl Unsurveyed {
    async fn sifted(&self, things: Vec<Arc<Thing>>) -> Result<Vec<Arc<Thing>>, TerrainError> {
        let (ground, solids) = (self.survey.bare(), self.survey.town_so_far().backdrop);
        let probe = |thing: &Arc<Thing>| {
            let (at, zoom) = (thing.inside(), if (self.yields)(thing) { EXACT_ZOOM } else { ROOF_ZOOM });
            let texel = (at.fract_gl() * texels_at(zoom)).as_usizevec2() % TILE_SIZE;
            (TileId::containing(Mercator(at), zoom), texel.y * TILE_SIZE + texel.x)
        };
        let probes: Vec<_> = things.iter().map(probe).collect();
        let ids: HashSet<_> = probes.iter().map(|&(id, _)| id).filter(|&id| ground.covers(id)).collect();
        let with_roofs = ids.iter().copied().filter(|id| id.z == ROOF_ZOOM);
        let (grounds, tops) = try_join(ground.tiles(ids.iter().copied()), solids.tiles(with_roofs)).await?;
        let is_measured = |(id, index): (TileId, usize)| {
            let ground = grounds.get(&id).map_or(Tile::VOID, |tile| tile.heights()[index]);
            ground != Tile::VOID && tops.get(&id).is_none_or(|tile| tile.heights()[index] - ground > LOWEST_ROOF)
        };
        Ok(things.into_iter().zip(probes).filter(|&(_, probe)| !is_measured(probe)).map(|(thing, _)| thing).collect())
    }
}

impl Things for Unsurveyed {
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move { self.sifted(self.things.within(id).await?).await })
    }

    fn drawn(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move { self.sifted(self.things.drawn(id).await?).await })
    }

    fn all_drawn_from(&self) -> u8 {
        self.things.all_drawn_from()
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.things.undelivered()
    }
}

/// The `upper` crowns where there is `ground`, and the `lower` ones elsewhere.
struct Crowns {
    ground: Terrain,
    upper: Option<Terrain>,
    lower: Terrain,
    coverage: Coverage,
}

impl Crowns {
    async fn merged(&self, id: TileId) -> Result<Option<Arc<Tile>>, TerrainError> {
        let upper = async {
            let Some(upper) = &self.upper else { return Ok(Tile::void()) };
            upper.tile(id).await
        };
        let (ground, upper, lower) = try_join3(self.ground.tile(id), upper, self.lower.tile(id)).await?;
        Ok(Some(Arc::new(Tile::layered(|index| {
            let crowns = if ground.heights()[index] == Tile::VOID { &lower } else { &upper };
            (crowns.heights()[index], crowns.cover_at(index))
        }))))
    }
}

impl Surface for Crowns {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(self.merged(id))
    }
}
