//! Terrains from tiles at an address, or in an archive.

use std::{sync::Arc, time::Duration};

use js_sys::Function;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{calls::promised_bytes, terrain::WebTerrain, thrown::Thrown};
use crate::terrain::{OpenOptions, Ranges, Task, Terrain, TerrainError, TileJson, TileSet};

/// A function from an offset and a length to the promise of those bytes.
struct Slices(Function);

impl Ranges for Slices {
    fn read(&self, offset: u64, length: u64) -> Task<'_, Result<Vec<u8>, String>> {
        Box::pin(async move {
            let returned = self.0.call2(&JsValue::UNDEFINED, &(offset as f64).into(), &(length as f64).into());
            promised_bytes(returned).await?.ok_or_else(|| "the file gave no bytes".into())
        })
    }
}

#[wasm_bindgen]
impl WebTerrain {
    /// Opens a preset's name, an absolute URL, or the text of TileJSON, which is read as leniently as a server's.
    pub async fn open(source: String, below_sea_level: bool, timeout_ms: Option<u32>) -> Result<WebTerrain, Thrown> {
        let mut options = OpenOptions { below_sea_level, ..OpenOptions::default() };
        options.timeout = timeout_ms.map_or(options.timeout, |ms| Duration::from_millis(ms.into()));
        let set = if source.starts_with('{') {
            let description =
                TileJson::parse(source.as_bytes()).map_err(|reason| TerrainError::of_source("object", reason))?;
            TileSet::open_described(description, &options).await?
        } else {
            TileSet::open(&source, &options).await?
        };
        // An archive's tiles have no URL of their own.
        let description = Some(set.description().clone()).filter(|description| !description.tiles.is_empty());
        Ok(Self { description, terrain: Terrain::new(set) })
    }

    /// Nothing unless the heights are those of image tiles at a URL.
    #[wasm_bindgen(js_name = tileJson)]
    pub fn tile_json(&self) -> Result<Option<Ts<TileJson>>, Thrown> {
        Ok(self.description.as_ref().map(Tsify::into_ts).transpose()?)
    }

    #[wasm_bindgen(js_name = ofArchive)]
    pub async fn of_archive(name: String, surface: bool, slice: Function) -> Result<WebTerrain, Thrown> {
        let options = OpenOptions { surface, ..OpenOptions::default() };
        Ok(Terrain::new(TileSet::open_archive(&name, Arc::new(Slices(slice)), &options).await?).into())
    }
}
