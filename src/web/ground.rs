//! Heights for a map's own 3D ground, so that it stands where the shadows fall.

use js_sys::{Promise, Uint8ClampedArray};
use wasm_bindgen::prelude::*;

use super::{calls::unless, terrain::WebTerrain, thrown::Thrown};
use crate::{geo::TileId, terrain::Tile};

#[wasm_bindgen]
impl WebTerrain {
    /// A tile as Terrarium pixels. A map knows no voids, so they lie as low as the tile's ground, or at sea level.
    /// It uses up this handle, so that the terrain's owner may free its own meanwhile.
    #[wasm_bindgen(js_name = intoTerrarium, unchecked_return_type = "Uint8ClampedArray<ArrayBuffer>")]
    pub async fn into_terrarium(self, z: u8, x: u32, y: u32, stop: Promise) -> Result<Uint8ClampedArray, Thrown> {
        let tile = unless(stop, async { Ok(self.terrain.tile(TileId { z, x, y }).await?) }).await?;
        let floor = if Tile::is_ground(tile.lowest()) { tile.lowest() } else { 0.0 };
        let pixels: Vec<_> =
            tile.heights().iter().flat_map(|height| crate::terrain::terrarium(height.max(floor))).collect();
        Ok(pixels[..].into())
    }
}
