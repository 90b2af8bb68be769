//! Terrains that a worker makes, from users' rasters and from buildings.

use std::sync::Arc;

use js_sys::{Float32Array, Function};
use wasm_bindgen::prelude::*;

use super::{calls::message_of, terrain::WebTerrain, thrown::Thrown};
use crate::{
    geo::{TILE_SIZE, TileId},
    platform::offload,
    terrain::{Buildings, Coverage, OpenOptions, Surface, Task, Terrain, TerrainError, Tile, TileJson},
};

/// Heights that the readers' module makes in this thread: a function from z, x and y to 256 x 256 of them.
struct Foreign(Coverage, Function);

impl Surface for Foreign {
    fn coverage(&self) -> &Coverage {
        &self.0
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(offload(move || {
            let heights = self.1.call3(&JsValue::UNDEFINED, &id.z.into(), &id.x.into(), &id.y.into());
            let heights = heights.map_err(|thrown| TerrainError::of_tile(id, message_of(thrown)))?;
            let heights = heights.unchecked_into::<Float32Array>().to_vec();
            Ok((heights.len() == TILE_SIZE * TILE_SIZE).then(|| Arc::new(Tile::new(heights))))
        }))
    }
}

#[wasm_bindgen]
impl WebTerrain {
    /// `description` is TileJSON.
    #[wasm_bindgen(js_name = ofHeights)]
    pub fn of_heights(description: &str, tile: Function) -> Result<WebTerrain, Thrown> {
        let coverage = TileJson::parse(description.as_bytes()).and_then(|description| description.coverage());
        let mut coverage = coverage.map_err(|reason| Thrown::new(&reason))?;
        coverage.has_walls = coverage.max_zoom >= Coverage::ZOOM_OF_WALLS;
        // The readers make texels two zooms finer than their cells.
        coverage.data_zoom = Some(coverage.max_zoom.saturating_sub(2));
        Ok(Terrain::new(Foreign(coverage, tile)).into())
    }

    #[wasm_bindgen(js_name = withBuildings)]
    pub fn with_buildings(&self, buildings: WebBuildings) -> WebTerrain {
        self.terrain.with_buildings(buildings.0).into()
    }
}

#[wasm_bindgen]
pub struct WebBuildings(Buildings);

#[wasm_bindgen]
impl WebBuildings {
    #[wasm_bindgen(js_name = ofGeoJson)]
    pub fn of_geojson(
        name: &str,
        bytes: &[u8],
        default_height: Option<f64>,
        field: Option<String>,
    ) -> Result<WebBuildings, Thrown> {
        Ok(Self(Buildings::from_geojson_with_field(name, bytes, default_height, field.as_deref())?))
    }

    #[wasm_bindgen(js_name = ofTiles)]
    pub async fn of_tiles(
        source: String,
        min_zoom: u8,
        max_zoom: u8,
        default_height: Option<f64>,
        replace_guesses: bool,
    ) -> Result<WebBuildings, Thrown> {
        let buildings = Buildings::open_tiles(&source, max_zoom, default_height, &OpenOptions::default())
            .await?
            .from_zoom(min_zoom);
        Ok(Self(buildings.with_placeholders_kept(!replace_guesses)))
    }

    #[wasm_bindgen(getter)]
    pub fn count(&self) -> usize {
        self.0.count()
    }

    #[wasm_bindgen(getter)]
    pub fn bounds(&self) -> Option<Vec<f64>> {
        self.0.bounds().map(|bounds| bounds.to_array().into())
    }

    #[wasm_bindgen(getter)]
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().into()
    }
}
