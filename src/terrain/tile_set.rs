use std::sync::Arc;

use super::{
    Coverage, Shareable, Surface, Task, TerrainError, Tile, TileJson,
    cache::Cache,
    decode::{Heights, decode_with},
};
use crate::{
    geo::{LonLat, TILE_SIZE, TileId},
    platform::offload,
};

/// Somewhere that encoded tiles come from.
pub trait TileStore: Shareable {
    /// The PNG or WebP of a tile in the store's own numbering, or `None` if it has no such tile.
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>>;

    /// The heights of a row of pixels, four bytes each, if the store has an encoding of its own.
    fn heights(&self, _rgba: &[u8]) -> Option<Result<Vec<f32>, String>> {
        None
    }
}

/// A store of elevation images with its description.
pub struct TileSet {
    description: TileJson,
    coverage: Coverage,
    store: Arc<dyn TileStore>,
    /// Lets the four quarters of a 512 px image share one fetch.
    images: Cache<Option<Arc<Heights>>>,
}

impl TileSet {
    /// Joins a store and its description. If that has no tile size, one tile is read to find it.
    pub async fn new(description: TileJson, store: Arc<dyn TileStore>) -> Result<Self, TerrainError> {
        let check = |description: &TileJson| {
            description.coverage().map_err(|reason| TerrainError::of_source(&description.name, reason))
        };
        let mut set = Self { coverage: check(&description)?, description, store, images: Cache::new(12) };
        if set.description.tile_size.is_none() {
            set.description.tile_size = Some(set.probe_size().await?);
            set.coverage = check(&set.description)?;
        }
        Ok(set)
    }

    /// The description, whose `tile_size` is always known.
    pub fn description(&self) -> &TileJson {
        &self.description
    }

    /// The encoded image of a tile in the set's own numbering. One outside its zooms or the world is not asked for.
    pub async fn read(&self, id: TileId) -> Result<Option<Vec<u8>>, TerrainError> {
        let zooms = self.description.minzoom..=self.coverage.max_zoom - self.description.zoom_offset();
        if zooms.contains(&id.z) && id.x.max(id.y) < 1 << id.z { self.store.read(id).await } else { Ok(None) }
    }

    async fn probe_size(&self) -> Result<u32, TerrainError> {
        let Coverage { center, bounds, min_zoom, max_zoom, .. } = self.coverage;
        let stated = center.map(|[lon, lat, _]| LonLat { lon, lat }.to_mercator());
        let middle = stated.or(bounds.map(|bounds| bounds.area().centre));
        for zoom in [min_zoom, max_zoom] {
            let id = TileId::containing(middle.unwrap_or(LonLat { lon: 0.0, lat: 0.0 }.to_mercator()), zoom);
            if let Some(image) = self.image(id).await? {
                return Ok(image.size as u32);
            }
        }
        Ok(TILE_SIZE as u32)
    }

    async fn image(&self, id: TileId) -> Result<Option<Arc<Heights>>, TerrainError> {
        let (store, encoding) = (self.store.clone(), self.description.encoding);
        let request = async move {
            let Some(bytes) = store.read(id).await? else { return Ok(None) };
            let heights = offload(move || decode_with(&bytes, encoding, |row| store.heights(row))).await;
            heights.map(|heights| Some(Arc::new(heights))).map_err(|reason| TerrainError::of_tile(id, reason))
        };
        self.images.get(id, Box::pin(request)).await
    }
}

impl Surface for TileSet {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move {
            let offset = self.description.zoom_offset();
            let source = id.ancestor(id.z - offset);
            let Some(image) = self.image(source).await? else { return Ok(None) };
            if image.size != TILE_SIZE << offset {
                let reason = format!("it is {} px, not {}; correct `tileSize`", image.size, TILE_SIZE << offset);
                return Err(TerrainError::of_tile(source, reason));
            }
            let corner = |index: u32| (index as usize & usize::from(offset)) * TILE_SIZE;
            let floor = if self.description.below_sea_level { f32::MIN } else { 0.0 };
            let mut heights = Vec::with_capacity(TILE_SIZE * TILE_SIZE);
            for row in image.values.chunks_exact(image.size).skip(corner(id.y)).take(TILE_SIZE) {
                let quarter = row[corner(id.x)..][..TILE_SIZE].iter();
                heights.extend(quarter.map(|&height| if Tile::is_ground(height) { height.max(floor) } else { height }));
            }
            Ok(Some(Arc::new(Tile::new(heights))))
        })
    }
}
