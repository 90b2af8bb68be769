//! The terrain of users' rasters. A point cloud's is a whole town: bare ground, solids, crowns and bridges.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Foliage, Things, Town, canopy_coverage, decks::Decks};
use crate::{
    geo::{DataGrid, TileId},
    terrain::{Coverage, Shareable, Surface, Task, Terrain, TerrainError, Tile, buildings::built_up},
};

/// What a point cloud has tiles of.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum CloudPart {
    Ground,
    /// The ground with the buildings on it.
    Solids,
    /// As in [`Terrain::canopy`].
    Crowns,
    /// Bridges, in the same form.
    Decks,
}

/// What makes the tiles of rasters, or of a cloud.
pub trait RasterTiles: Shareable {
    /// A tile of one part or, without one, of the top of everything. It is on the Mercator square unless a grid is given.
    fn tile_of(
        &self,
        part: Option<CloudPart>,
        grid: Option<DataGrid>,
        id: TileId,
    ) -> Task<'_, Result<Tile, TerrainError>>;
}

impl Terrain {
    /// The terrain of rasters or of a cloud. The latter may be known not to `have_decks`.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub(crate) fn of_rasters(tiles: Arc<dyn RasterTiles>, coverage: Coverage, have_decks: bool) -> Self {
        let terrain = |part, coverage: &Coverage, bare: Option<&Terrain>, extent: Option<&Terrain>| {
            let (tiles, coverage) = (tiles.clone(), coverage.clone());
            Terrain::new(Part { tiles, part, coverage, bare: bare.cloned(), extent: extent.cloned() })
        };
        if !coverage.is_cloud {
            return terrain(None, &coverage, None, None);
        }
        let coverage = Coverage { is_surface: false, ..coverage };
        let ground = terrain(Some(CloudPart::Ground), &coverage, None, None);
        let solids = terrain(Some(CloudPart::Solids), &coverage, Some(&ground), None);
        let spans = |part| terrain(Some(part), &canopy_coverage(), None, Some(&ground));
        let decks =
            have_decks.then(|| Arc::new(Decks::new(spans(CloudPart::Decks), ground.clone())) as Arc<dyn Things>);
        let whole = decks.clone().map_or_else(|| solids.clone(), |decks| built_up(&solids, decks, &coverage));
        let crowns = Some(spans(CloudPart::Crowns));
        let foliage = Foliage::default();
        whole.with_town(Some(Town { backdrop: solids, things: decks, canopy: crowns.clone(), woods: crowns, foliage }))
    }
}

struct Part {
    tiles: Arc<dyn RasterTiles>,
    part: Option<CloudPart>,
    coverage: Coverage,
    bare: Option<Terrain>,
    /// For a coverage without bounds, the terrain beyond which it has nothing.
    extent: Option<Terrain>,
}

impl Part {
    async fn made(&self, grid: Option<DataGrid>, id: TileId) -> Result<Option<Arc<Tile>>, TerrainError> {
        if grid.is_none() && self.extent.as_ref().is_some_and(|extent| !extent.covers(id)) {
            return Ok(Some(Tile::void()));
        }
        Ok(Some(Arc::new(self.tiles.tile_of(self.part, grid, id).await?)))
    }
}

impl Surface for Part {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        self.bare.as_ref()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(self.made(None, id))
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(self.made(Some(grid.clone()), id))
    }
}
