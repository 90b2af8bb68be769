//! Terrains made of others: a fine one over a wide one, and heights above the ground.

use std::sync::Arc;

use futures::future::try_join3;

use super::{Coverage, Surface, Task, Terrain, TerrainError, Tile, town::Town};
use crate::{
    geo::{DataGrid, TileId},
    platform::offload,
};

/// Whatever is lower than this many metres is undergrowth, and nobody stands beneath it.
pub(super) const LOWEST_CANOPY: f32 = 2.0;

/// Where one stands at a place that has something above its ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Under {
    /// On the treetops or the roofs.
    #[default]
    Top,
    /// On the ground, in the shade of whatever is more than 2 m high.
    Ground,
}

impl Terrain {
    /// This terrain wherever it has ground, and `wide` around it and in its voids.
    pub fn over(&self, wide: &Terrain) -> Terrain {
        let (own, other) = (self.coverage(), wide.coverage());
        let coverage = Coverage {
            name: format!("{} over {}", own.name, other.name),
            bounds: own.bounds.zip(other.bounds).map(|(own, other)| other.union(own)),
            is_surface: own.is_surface || other.is_surface,
            cell_size: None,
            parts: vec![own.clone(), other.clone()],
            ..own.with(other)
        };
        let bare = (self.surface().bare().or(wide.surface().bare())).map(|_| self.bare().over(wide.bare()));
        let overlay = Terrain::new(Overlay { fine: self.clone(), wide: wide.clone(), bare, coverage });
        if let Some(town) = self.town().filter(|_| own.is_cloud && wide.town().is_none()) {
            return overlay.with_town(Some(Town { backdrop: town.backdrop.over(wide), ..town.clone() }));
        }
        // Buildings count by their heights alone from here on, since `self` may hide some of them. Crowns are kept.
        let wooded = [self, wide].into_iter().find_map(|part| part.town().filter(|town| town.canopy.is_some()));
        let town = wooded.map(|town| Town {
            backdrop: overlay.clone(),
            things: None,
            woods: town.canopy.clone(),
            ..town.clone()
        });
        overlay.with_town(town)
    }

    /// This terrain with `heights` above its bare ground, such as those of trees. Where layers meet, the highest counts.
    pub fn with_heights(&self, heights: &Terrain, under: Under) -> Terrain {
        let mut coverage = self.coverage().with(heights.coverage());
        coverage.covered |= under == Under::Ground;
        let town =
            self.town().map(|town| Town { backdrop: town.backdrop.with_heights(heights, under), ..town.clone() });
        Terrain::new(Raised { base: self.clone(), heights: heights.clone(), under, coverage }).with_town(town)
    }

    /// What to tell someone who adds buildings or trees to this terrain, if it has them already.
    pub fn surface_warning(&self) -> Option<String> {
        let Coverage { name, is_surface, .. } = self.bare().coverage();
        is_surface.then(|| format!("{name} is a surface that has its buildings and trees already, so they count twice"))
    }
}

struct Overlay {
    fine: Terrain,
    wide: Terrain,
    bare: Option<Terrain>,
    coverage: Coverage,
}

impl Surface for Overlay {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        self.bare.as_ref()
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        [self.fine.undelivered(), self.wide.undelivered()].concat()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        self.tile_on(None, id)
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        self.tile_on(Some(grid), id)
    }
}

impl Overlay {
    fn tile_on<'a>(
        &'a self,
        grid: Option<&'a DataGrid>,
        id: TileId,
    ) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move {
            let fine = self.fine.tile_on(grid, id).await?;
            if !fine.heights().contains(&Tile::VOID) {
                return Ok(Some(fine));
            }
            let wide = self.wide.tile_on(grid, id).await?;
            if fine.highest() == Tile::VOID {
                return Ok(Some(wide));
            }
            let merge = move || {
                let top = |index: usize| if fine.heights()[index] == Tile::VOID { &wide } else { &fine };
                Tile::layered(|index| (top(index).heights()[index], top(index).cover_at(index)))
            };
            Ok(Some(Arc::new(offload(merge).await)))
        })
    }
}

struct Raised {
    base: Terrain,
    heights: Terrain,
    under: Under,
    coverage: Coverage,
}

impl Surface for Raised {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        Some(self.base.bare())
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        [self.heights.undelivered(), self.base.undelivered()].concat()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        self.tile_on(None, id)
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        self.tile_on(Some(grid), id)
    }
}

impl Raised {
    fn tile_on<'a>(
        &'a self,
        grid: Option<&'a DataGrid>,
        id: TileId,
    ) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move {
            let (base, bare, heights) = try_join3(
                self.base.tile_on(grid, id),
                self.base.bare().tile_on(grid, id),
                self.heights.tile_on(grid, id),
            )
            .await?;
            if heights.highest() <= 0.0 {
                return Ok(Some(base));
            }
            let shelters = self.under == Under::Ground;
            let texel = move |index: usize| {
                let (ground, height) = (bare.heights()[index], heights.heights()[index]);
                if ground + height > base.heights()[index] {
                    (ground + height, if shelters && height > LOWEST_CANOPY { height } else { 0.0 })
                } else {
                    (base.heights()[index], base.cover_at(index))
                }
            };
            Ok(Some(Arc::new(offload(move || Tile::layered(texel)).await)))
        })
    }
}
