//! Tiles whose addresses and heights come from the page's own functions.

use std::sync::Arc;

use js_sys::{Float32Array, Function, Uint8Array};
use wasm_bindgen::prelude::*;

use super::{
    calls::promised_bytes,
    terrain::WebTerrain,
    thrown::{Thrown, message_of},
};
use crate::{
    geo::TileId,
    terrain::{OpenOptions, Task, Terrain, TerrainError, TileJson, TileSet, TileStore, http::Http},
};

struct CallbackStore {
    http: Http,
    /// From zoom, column and row to an absolute URL.
    url: Function,
    /// From pixels of four bytes each to their heights.
    heights: Function,
}

impl TileStore for CallbackStore {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        Box::pin(async move {
            let url = self.url.call3(&JsValue::NULL, &id.z.into(), &id.x.into(), &id.y.into());
            let url = url.map_err(|error| TerrainError::of_tile(id, thrown(error)))?;
            let url = url.as_string().ok_or_else(|| TerrainError::of_tile(id, "the source's function gave no URL"))?;
            self.http.get(&url).await.map_err(|failure| failure.of_tile(id))
        })
    }

    fn heights(&self, rgba: &[u8]) -> Option<Result<Vec<f32>, String>> {
        let heights = self.heights.call1(&JsValue::NULL, &Uint8Array::from(rgba));
        Some(heights.map(|heights| heights.unchecked_into::<Float32Array>().to_vec()).map_err(thrown))
    }
}

/// A function from zoom, column and row to the promise of an image's bytes.
struct Supplier(Function);

impl TileStore for Supplier {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        Box::pin(async move {
            let returned = self.0.call3(&JsValue::NULL, &id.z.into(), &id.x.into(), &id.y.into());
            promised_bytes(returned).await.map_err(|reason| TerrainError::of_tile(id, reason))
        })
    }
}

fn thrown(error: JsValue) -> String {
    format!("the source's function threw: {}", message_of(error))
}

/// `description` is the text of TileJSON without `tiles`.
#[wasm_bindgen(js_name = openWithCallbacks)]
pub async fn open_with_callbacks(description: String, url: Function, heights: Function) -> Result<WebTerrain, Thrown> {
    let http = Http::new(&OpenOptions::default()).map_err(|failure| failure.of_source("object"))?;
    open(&description, CallbackStore { http, url, heights }).await
}

/// Opens tiles whose images come by another way than HTTP, such as from a notebook's kernel.
#[wasm_bindgen(js_name = openSupplied)]
pub async fn open_supplied(description: String, image: Function) -> Result<WebTerrain, Thrown> {
    open(&description, Supplier(image)).await
}

async fn open(description: &str, store: impl TileStore + 'static) -> Result<WebTerrain, Thrown> {
    let description =
        TileJson::parse(description.as_bytes()).map_err(|reason| TerrainError::of_source("object", reason))?;
    let set = TileSet::new(description, Arc::new(store)).await?;
    Ok(Terrain::new(set).into())
}
