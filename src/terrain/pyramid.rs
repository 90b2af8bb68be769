use std::{collections::HashMap, sync::Arc};

use futures::future::try_join_all;

use super::{Coverage, Shareable, Task, TerrainError, Tile, cache::Cache, resample};
use crate::{
    geo::{Area, TileId},
    platform::offload,
};

/// Anything that has heights: a tile set, a raster, buildings on another surface.
pub trait Surface: Shareable {
    /// Where and at which zooms it has them.
    fn coverage(&self) -> &Coverage;

    /// The heights of a tile within the coverage, or `None` if it is missing and its parent should stand in.
    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>>;

    /// The ground beneath, if this surface adds buildings or trees to it.
    fn bare(&self) -> Option<&Terrain> {
        None
    }
}

/// A surface as a complete pyramid: it has a tile for every id, at any zoom. Clones share one bounded cache.
#[derive(Clone)]
pub struct Terrain {
    surface: Arc<dyn Surface>,
    cache: Arc<Cache<Arc<Tile>>>,
}

/// 64 MiB of tiles.
const CACHED_TILES: usize = 256;

/// The most tiles that are merged to make one below the surface's coarsest zoom.
const MAX_MERGED_TILES: f64 = 16.0;

impl Terrain {
    /// The terrain of a surface.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub fn new(surface: impl Surface + 'static) -> Self {
        Self { surface: Arc::new(surface), cache: Arc::new(Cache::new(CACHED_TILES)) }
    }

    /// Where and at which zooms there is data.
    pub fn coverage(&self) -> &Coverage {
        self.surface.coverage()
    }

    /// The terrain without the buildings and the heights that were added to it.
    pub fn bare(&self) -> &Terrain {
        self.surface.bare().unwrap_or(self)
    }

    pub(super) fn surface(&self) -> &dyn Surface {
        &*self.surface
    }

    /// Whether a tile touches the source's bounds. One that does not is void and costs no request.
    pub fn covers(&self, id: TileId) -> bool {
        // Bounds are written with six decimals, which may take them a few centimetres into the next tile.
        self.overlap(id).min_element() > 3e-9 * f64::from(1 << id.z)
    }

    /// The heights of a tile. Dropping the future cancels the requests that nobody else waits for.
    pub fn tile(&self, id: TileId) -> Task<'static, Result<Arc<Tile>, TerrainError>> {
        let terrain = self.clone();
        Box::pin(async move {
            if terrain.covers(id) {
                terrain.cache.get(id, Box::pin(terrain.clone().make(id))).await
            } else {
                Ok(Tile::void())
            }
        })
    }

    /// Several tiles at once. The first failure cancels the rest.
    pub async fn tiles(
        &self,
        ids: impl IntoIterator<Item = TileId>,
    ) -> Result<HashMap<TileId, Arc<Tile>>, TerrainError> {
        let ids: Vec<_> = ids.into_iter().collect();
        let tiles = try_join_all(ids.iter().map(|&id| self.tile(id))).await?;
        Ok(ids.into_iter().zip(tiles).collect())
    }

    /// A tile that needs no waiting.
    pub fn cached(&self, id: TileId) -> Option<Arc<Tile>> {
        if self.covers(id) { self.cache.peek(id) } else { Some(Tile::void()) }
    }

    /// The finest coarser zoom from which [`Terrain::stand_in`] can make a tile at once.
    pub fn stand_in_zoom(&self, id: TileId) -> Option<u8> {
        (0..id.z).rev().find(|&zoom| self.cached(id.ancestor(zoom)).is_some())
    }

    /// A blurred version of a tile, made from what is cached at the coarser `zoom`, to show while it loads.
    pub fn stand_in(&self, id: TileId, zoom: u8) -> Option<Arc<Tile>> {
        resample::enlarge(id, zoom, |id| self.cached(id)).map(Arc::new)
    }

    async fn make(self, id: TileId) -> Result<Arc<Tile>, TerrainError> {
        let &Coverage { min_zoom, max_zoom, bounds, .. } = self.coverage();
        let tile = if id.z > max_zoom {
            self.enlarged(id, max_zoom).await?
        } else if id.z < min_zoom {
            self.reduced(id).await?
        } else {
            match self.surface.tile(id).await? {
                Some(tile) => tile,
                None if id.z > min_zoom => self.enlarged(id, id.z - 1).await?,
                None => Tile::void(),
            }
        };
        Ok(match bounds {
            _ if tile.highest() == Tile::VOID => Tile::void(),
            Some(bounds) => resample::clip(tile, id, bounds.area()),
            None => tile,
        })
    }

    async fn enlarged(&self, id: TileId, zoom: u8) -> Result<Arc<Tile>, TerrainError> {
        let sources = self.tiles(resample::sources(id, zoom).ids()).await?;
        let tile = offload(move || resample::enlarge(id, zoom, |id| sources.get(&id).cloned())).await;
        Ok(tile.map_or_else(Tile::void, Arc::new))
    }

    async fn reduced(&self, id: TileId) -> Result<Arc<Tile>, TerrainError> {
        let across = self.overlap(id) * f64::from(1 << (self.coverage().min_zoom - id.z));
        if across.ceil().element_product() > MAX_MERGED_TILES {
            return Ok(Tile::void());
        }
        let children = try_join_all(id.children().map(|child| self.tile(child))).await?;
        Ok(Arc::new(offload(move || resample::reduce(&children)).await))
    }

    /// The share of a tile's width and of its height that lies within the bounds.
    fn overlap(&self, id: TileId) -> glam::DVec2 {
        let Some(bounds) = self.coverage().bounds.map(|bounds| bounds.area()) else { return glam::DVec2::ONE };
        let tile = Area { centre: bounds.nearest_copy(id.area().centre), ..id.area() };
        let ((tile_min, tile_max), (min, max)) = (tile.extent(), bounds.extent());
        (tile_max.min(max) - tile_min.max(min)) / (tile_max - tile_min)
    }
}
