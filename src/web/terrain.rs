use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::thrown::Thrown;
use crate::{
    geo::Bounds,
    terrain::{Terrain, TileJson},
};

#[wasm_bindgen]
pub struct WebTerrain {
    pub(super) terrain: Terrain,
    /// Present if the heights are those of image tiles at a URL.
    #[cfg_attr(not(feature = "web-map"), expect(dead_code))]
    pub(super) description: Option<TileJson>,
}

impl From<Terrain> for WebTerrain {
    fn from(terrain: Terrain) -> Self {
        Self { terrain, description: None }
    }
}

/// What a terrain covers, and whom it is from.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TerrainInfo {
    name: String,
    /// The credit that pictures must carry. It may hold HTML links.
    attribution: String,
    /// The finest zoom with detail, counted in 256 px tiles.
    max_zoom: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(type = "[west: number, south: number, east: number, north: number]")]
    bounds: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(type = "[lng: number, lat: number, zoom: number]")]
    center: Option<[f64; 3]>,
}

#[wasm_bindgen]
impl WebTerrain {
    pub fn info(&self) -> Result<Ts<TerrainInfo>, Thrown> {
        let coverage = self.terrain.coverage();
        let info = TerrainInfo {
            name: coverage.name.clone(),
            attribution: coverage.attribution.clone(),
            max_zoom: coverage.max_zoom,
            bounds: coverage.bounds.map(Bounds::to_array),
            center: coverage.center,
        };
        Ok(info.into_ts()?)
    }

    /// Another handle on the same terrain and its cache, which outlives this handle.
    pub fn share(&self) -> WebTerrain {
        self.terrain.clone().into()
    }

    /// The ground beneath its buildings and trees, which is itself if it has none.
    pub fn bare(&self) -> WebTerrain {
        self.terrain.bare().clone().into()
    }

    #[wasm_bindgen(getter, js_name = isBare)]
    pub fn is_bare(&self) -> bool {
        self.terrain.is_bare()
    }
}
