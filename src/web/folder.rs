//! Tiles in a folder, which Node reads.

use std::sync::Arc;

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::{calls::promised_bytes, terrain::WebTerrain, thrown::Thrown};
use crate::{
    geo::TileId,
    terrain::{OpenOptions, Task, Terrain, TerrainError, TileJson, TileSet, TileStore},
};

/// Files named by a template such as `{z}/{x}/{y}.png`.
struct Folder {
    template: String,
    /// From a file's name to the promise of its bytes, or of nothing if there is no such file.
    read: Function,
}

impl TileStore for Folder {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        Box::pin(async move {
            let returned = self.read.call1(&JsValue::NULL, &id.fill(&self.template).into());
            promised_bytes(returned).await.map_err(|reason| TerrainError::of_tile(id, reason))
        })
    }
}

/// Opens the tiles that TileJSON in a folder describes: files beside it, or those at an address.
#[wasm_bindgen(js_name = openFolder)]
pub async fn open_folder(
    name: String,
    description: Vec<u8>,
    below_sea_level: bool,
    read: Function,
) -> Result<WebTerrain, Thrown> {
    let refused = |reason| TerrainError::of_source(&name, reason);
    let mut description = TileJson::parse(&description).map_err(refused)?;
    let template = description.template().map_err(refused)?;
    description.below_sea_level |= below_sea_level;
    if description.name.is_empty() {
        description.name = name;
    }
    let set = match template.contains("://") {
        true => TileSet::open_described(description, &OpenOptions::default()).await?,
        false => TileSet::new(description, Arc::new(Folder { template, read })).await?,
    };
    Ok(Terrain::new(set).into())
}
