//! Buildings that are read from vector tiles as they are needed.

use std::sync::Arc;

use super::{Thing, tags, vector_tile};
use crate::{
    geo::TileId,
    platform::offload,
    terrain::{
        Failure, OpenOptions, TerrainError, TileStore, cache::Cache, delivery::Delivery, name_of, open::find_store,
        town::EXACT_ZOOM,
    },
};

pub struct Tiled {
    name: String,
    store: Arc<dyn TileStore>,
    max_zoom: u8,
    /// The first terrain zoom whose heights show the buildings.
    pub drawn_from: u8,
    pub heights: vector_tile::Untagged,
    cache: Cache<Option<Arc<Vec<Arc<Thing>>>>>,
    delivery: Delivery,
}

impl Tiled {
    /// The tiles, and their credit.
    pub async fn open(
        source: &str,
        max_zoom: u8,
        default_height: Option<f64>,
        options: &OpenOptions,
    ) -> Result<(Self, String), TerrainError> {
        let name = name_of(source);
        let height = tags::check_default(default_height).map_err(|reason| TerrainError::of_buildings(&name, reason))?;
        // The disk cache keeps elevation images only.
        let options = OpenOptions { cache_dir: None, ..options.clone() };
        let (description, store) = find_store(source, &options).await.map_err(|failure| failure.of_buildings(&name))?;
        let tiled = Self {
            name,
            store,
            max_zoom: description.maxzoom.unwrap_or(max_zoom),
            drawn_from: EXACT_ZOOM,
            heights: vector_tile::Untagged { height, keeps_placeholders: false },
            cache: Cache::new(64),
            delivery: Delivery::default(),
        };
        Ok((tiled, description.attribution))
    }

    /// Outlines among which are all that reach into a tile.
    pub async fn around(&self, id: TileId) -> Result<Arc<Vec<Arc<Thing>>>, TerrainError> {
        if id.z < EXACT_ZOOM {
            return Ok(Arc::default());
        }
        let (id, store, heights) = (id.ancestor(id.z.min(self.max_zoom)), self.store.clone(), self.heights);
        let request = async move {
            let failed = |failure: Failure| failure.of_buildings(&format!("tile {id}"));
            let Some(bytes) = store.read(id).await.map_err(|error| failed(error.into()))? else { return Ok(None) };
            let footprints = offload(move || vector_tile::read(&bytes, id, heights)).await;
            Ok(Some(Arc::new(footprints.map_err(|reason| failed(reason.into()))?.into_iter().map(Arc::new).collect())))
        };
        let footprints = self.cache.get(id, Box::pin(request)).await?;
        self.delivery.note(footprints.is_some());
        Ok(footprints.unwrap_or_default())
    }

    pub fn undelivered(&self) -> Option<TerrainError> {
        self.delivery.failure().map(|failure| failure.of_buildings(&self.name))
    }
}
