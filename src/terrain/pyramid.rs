use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use futures::future::try_join_all;

use super::{Coverage, Shareable, Task, TerrainError, Tile, cache::Cache, regrid::regridded, resample, town::Settled};
use crate::{
    geo::{Area, DataGrid, TileId},
    platform::offload,
};

/// Anything that has heights: a tile set, a raster, buildings on another surface.
pub trait Surface: Shareable {
    /// Where and at which zooms it has them.
    fn coverage(&self) -> &Coverage;

    /// The heights of a tile within the coverage, or `None` if it is missing and its parent should stand in.
    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>>;

    /// The heights of a tile of a raster's own grid, or `None` if they are to be interpolated from its Mercator tiles.
    #[doc(hidden)]
    fn grid_tile<'a>(&'a self, _: &'a DataGrid, _: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async { Ok(None) })
    }

    /// The ground beneath, if this surface adds buildings or trees to it.
    fn bare(&self) -> Option<&Terrain> {
        None
    }

    /// An error for each source in it that has been asked for tiles, and has not had one of them.
    fn undelivered(&self) -> Vec<TerrainError> {
        Vec::new()
    }
}

/// A surface as a complete pyramid: it has a tile for every id, at any zoom. Clones share one bounded cache.
#[derive(Clone)]
pub struct Terrain {
    surface: Arc<dyn Surface>,
    cache: Arc<Cache<Option<Arc<Tile>>, Key>>,
    met_void: Arc<AtomicBool>,
    pub(super) settled: Option<Arc<Settled>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// The surface's tile, or the fact that it has none.
    Own(TileId),
    /// A tile that was made from those of another zoom.
    Resampled(TileId),
    /// A tile of the [`DataGrid`] with this key.
    OnGrid(u64, TileId),
}

/// 64 MiB of tiles. A live map has 40, since it also holds those of its view, here and on the GPU.
const CACHED_TILES: usize = if cfg!(feature = "web-map") { 160 } else { 256 };

/// So many missing or void tiles count as much as one with heights.
const BLANKS_PER_TILE: usize = 32;

/// The most tiles that are merged to make one below the surface's coarsest zoom.
const MAX_MERGED_TILES: f64 = 16.0;

impl Terrain {
    /// The terrain of a surface.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub fn new(surface: impl Surface + 'static) -> Self {
        let cache = Cache::weighing(CACHED_TILES * BLANKS_PER_TILE, |tile: &Option<Arc<Tile>>| match tile {
            Some(tile) if tile.highest() != Tile::VOID => BLANKS_PER_TILE,
            _ => 1,
        });
        Self { surface: Arc::new(surface), cache: Arc::new(cache), met_void: Arc::default(), settled: None }
    }

    /// Where and at which zooms there is data.
    pub fn coverage(&self) -> &Coverage {
        self.surface.coverage()
    }

    /// The terrain without the buildings and the heights that were added to it.
    pub fn bare(&self) -> &Terrain {
        self.surface.bare().unwrap_or(self)
    }

    /// A number that its clones share, and no other terrain that exists at the same time.
    #[cfg(all(feature = "web-answers", target_arch = "wasm32"))]
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.cache) as usize
    }

    /// Whether nothing was added to its ground.
    pub(crate) fn is_bare(&self) -> bool {
        self.surface.bare().is_none()
    }

    /// An error for each source or layer that has been asked for tiles and has not had one of them: a wrong address
    /// looks like that, and so does a layer that lies elsewhere.
    pub fn undelivered(&self) -> Vec<TerrainError> {
        self.surface.undelivered()
    }

    /// Whether it is known to lack ground somewhere, by its bounds or by a tile that has been read.
    pub(crate) fn has_voids(&self) -> bool {
        let partial = |bounds: crate::geo::Bounds| bounds.area().half_size.min_element() < 0.499;
        self.coverage().bounds.is_some_and(partial)
            || self.met_void.load(Relaxed)
            || self.town().is_some_and(|town| town.backdrop.has_voids())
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
            if let Some(tile) = terrain.own(id).await? {
                return Ok(tile);
            }
            let resampled = terrain.cache.get(Key::Resampled(id), Box::pin(terrain.clone().resample(id))).await?;
            Ok(resampled.unwrap_or_else(Tile::void))
        })
    }

    /// The heights of a tile of a raster's own grid or, without one, of the Mercator square.
    pub(crate) fn tile_on(
        &self,
        grid: Option<&DataGrid>,
        id: TileId,
    ) -> Task<'static, Result<Arc<Tile>, TerrainError>> {
        let Some(grid) = grid.cloned() else { return self.tile(id) };
        let (terrain, cache, key) = (self.clone(), self.cache.clone(), Key::OnGrid(grid.key(), id));
        let request = async move {
            let tile = match terrain.surface.grid_tile(&grid, id).await? {
                Some(tile) => tile,
                None => Arc::new(regridded(&terrain, &grid, id).await?),
            };
            Ok(Some(if tile.highest() == Tile::VOID { Tile::void() } else { tile }))
        };
        Box::pin(async move { Ok(cache.get(key, Box::pin(request)).await?.unwrap_or_else(Tile::void)) })
    }

    /// Several tiles at once. The first failure cancels the rest. To get no ground at all from a source that has
    /// [never delivered](Terrain::undelivered) is a failure too.
    pub async fn tiles(
        &self,
        ids: impl IntoIterator<Item = TileId>,
    ) -> Result<HashMap<TileId, Arc<Tile>>, TerrainError> {
        self.tiles_on(None, ids).await
    }

    /// As [`Terrain::tiles`], on a raster's own grid if one is given.
    pub(crate) async fn tiles_on(
        &self,
        grid: Option<&DataGrid>,
        ids: impl IntoIterator<Item = TileId>,
    ) -> Result<HashMap<TileId, Arc<Tile>>, TerrainError> {
        let ids: Vec<_> = ids.into_iter().collect();
        let tiles = try_join_all(ids.iter().map(|&id| self.tile_on(grid, id))).await?;
        let nothing = tiles.iter().all(|tile| tile.highest() == Tile::VOID);
        match nothing.then(|| self.bare().undelivered().pop()).flatten() {
            Some(error) => Err(error),
            None => Ok(ids.into_iter().zip(tiles).collect()),
        }
    }

    /// A tile that needs no waiting.
    pub fn cached(&self, id: TileId) -> Option<Arc<Tile>> {
        if !self.covers(id) {
            return Some(Tile::void());
        }
        [Key::Own(id), Key::Resampled(id)].into_iter().find_map(|key| self.cache.peek(key).flatten())
    }

    /// The finest zoom from which [`Terrain::stand_in`] can make a tile at once.
    pub fn stand_in_zoom(&self, id: TileId) -> Option<u8> {
        let ground = self.surface.bare().and_then(|bare| bare.cached(id)).map(|_| id.z);
        ground.or_else(|| (0..id.z).rev().find(|&zoom| self.cached(id.ancestor(zoom)).is_some()))
    }

    /// What to show while a tile loads: a blurred version, made from what is cached at a coarser `zoom`, or at its
    /// own zoom the bare ground.
    pub fn stand_in(&self, id: TileId, zoom: u8) -> Option<Arc<Tile>> {
        if zoom == id.z {
            return self.bare().cached(id);
        }
        resample::enlarge(id, zoom, |id| self.cached(id)).map(Arc::new)
    }

    /// The surface's own tile, if it has one.
    async fn own(&self, id: TileId) -> Result<Option<Arc<Tile>>, TerrainError> {
        let Coverage { min_zoom, max_zoom, .. } = *self.coverage();
        if !self.covers(id) {
            return Ok(Some(Tile::void()));
        } else if !(min_zoom..=max_zoom).contains(&id.z) {
            return Ok(None);
        }
        let terrain = self.clone();
        let request = async move { Ok(terrain.surface.tile(id).await?.map(|tile| terrain.clipped(tile, id))) };
        self.cache.get(Key::Own(id), Box::pin(request)).await
    }

    async fn resample(self, id: TileId) -> Result<Option<Arc<Tile>>, TerrainError> {
        let tile = if id.z < self.coverage().min_zoom { self.reduced(id).await? } else { self.enlarged(id).await? };
        Ok(Some(self.clipped(tile.map_or_else(Tile::void, Arc::new), id)))
    }

    fn clipped(&self, tile: Arc<Tile>, id: TileId) -> Arc<Tile> {
        if !self.met_void.load(Relaxed) && tile.heights().contains(&Tile::VOID) {
            self.met_void.store(true, Relaxed);
        }
        match self.coverage().bounds {
            _ if tile.highest() == Tile::VOID => Tile::void(),
            Some(bounds) => resample::clip(tile, id, bounds.area()),
            None => tile,
        }
    }

    /// From the finest ancestor that the surface has. Only the surface's own tiles are read, so the work grows by at
    /// most a few look-ups for each zoom that is missing.
    async fn enlarged(&self, id: TileId) -> Result<Option<Tile>, TerrainError> {
        for zoom in (self.coverage().min_zoom..id.z).rev() {
            // All at once, so that neighbours share each request, also one that fails.
            let ids: Vec<_> = resample::sources(id, zoom).ids().collect();
            let tiles = try_join_all(ids.iter().map(|&id| self.own(id))).await?;
            let sources: HashMap<_, _> = ids.into_iter().zip(tiles).collect();
            if sources.get(&id.ancestor(zoom)).is_some_and(Option::is_some) {
                return Ok(offload(move || resample::enlarge(id, zoom, |id| sources.get(&id)?.clone())).await);
            }
        }
        Ok(None)
    }

    async fn reduced(&self, id: TileId) -> Result<Option<Tile>, TerrainError> {
        let across = self.overlap(id) * f64::from(1 << (self.coverage().min_zoom - id.z));
        if across.ceil().element_product() > MAX_MERGED_TILES {
            return Ok(None);
        }
        let children = try_join_all(id.children().map(|child| self.tile(child))).await?;
        Ok(Some(offload(move || resample::reduce(&children)).await))
    }

    /// The share of a tile's width and of its height that lies within the bounds.
    fn overlap(&self, id: TileId) -> glam::DVec2 {
        let Some(bounds) = self.coverage().bounds.map(|bounds| bounds.area()) else { return glam::DVec2::ONE };
        let tile = Area { centre: bounds.nearest_copy(id.area().centre), ..id.area() };
        let ((tile_min, tile_max), (min, max)) = (tile.extent(), bounds.extent());
        (tile_max.min(max) - tile_min.max(min)) / (tile_max - tile_min)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;
    use crate::{block_on, geo::TileRange};

    /// Has level ground down to zoom 2, claims 20, and counts what it is asked.
    struct Sparse(Coverage, Arc<AtomicUsize>);

    impl Surface for Sparse {
        fn coverage(&self) -> &Coverage {
            &self.0
        }

        fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
            self.1.fetch_add(1, Relaxed);
            Box::pin(async move {
                tokio::task::yield_now().await;
                Ok((id.z <= 2).then(|| Arc::new(Tile::from_fn(|_, _| 700.0))))
            })
        }
    }

    #[test]
    fn eighteen_missing_zooms_cost_one_look_up_each() {
        let asked = Arc::new(AtomicUsize::new(0));
        let terrain = Terrain::new(Sparse(Coverage { max_zoom: 20, ..Coverage::default() }, asked.clone()));
        // Four tiles meet in the middle of the world at every zoom.
        let middle = glam::IVec2::splat(1 << 19);
        let tiles = block_on(terrain.tiles(TileRange { zoom: 20, min: middle - 1, end: middle + 1 }.ids())).unwrap();
        assert!(tiles.values().all(|tile| (tile.lowest(), tile.highest()) == (700.0, 700.0)));
        assert_eq!(asked.load(Relaxed), 4 * 19);
    }
}
