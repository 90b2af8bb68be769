//! The way in which [`build`](super::build) gets at files and URLs.

use std::sync::Arc;

use serde::Serialize;

use super::{Heights, ModelSpec, Source, UpAxis};
use crate::{
    geo::{Bounds, LonLat, ModelWindow},
    sun::Weather,
    terrain::{OpenOptions, Terrain, TerrainError, VectorOptions},
};

/// Reads the layers of a scene, and stacks nothing. Natively that is `Files`; a browser has its own.
#[expect(async_fn_in_trait, reason = "a browser's futures stay in their thread")]
pub trait Opener {
    /// Why a layer cannot be used.
    type Error: From<TerrainError>;

    /// How tiles are fetched and cached.
    fn tile_options(&self) -> OpenOptions;

    /// Rasters or tiles, with what is in doubt about them. Each pixel of a canopy is level, so that its crowns get no
    /// sloping skirts.
    async fn heights(
        &mut self,
        layer: &Heights,
        tile_options: &OpenOptions,
        is_canopy: bool,
    ) -> Result<(Terrain, Vec<String>), Self::Error>;

    /// A layer of a file of features as GeoJSON in UTF-8 and WGS84, with what was left out or is in doubt.
    async fn geojson(
        &mut self,
        source: &Source,
        options: &VectorOptions,
    ) -> Result<(Vec<u8>, Vec<String>), Self::Error>;

    /// A model that has been fitted to the `ground`, with what is in doubt about it.
    async fn model(&mut self, layer: &ModelSpec, ground: &Terrain) -> Result<(PlacedModel, Vec<String>), Self::Error>;

    /// A year of weather.
    async fn weather(&mut self, source: &Source) -> Result<Weather, Self::Error>;
}

/// A model at its place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PlacedModel {
    /// Its buildings as features of the kind `building`.
    #[serde(skip)]
    pub geojson: Arc<[u8]>,
    /// Whether it lies where its file says, as CityJSON does.
    pub is_located: bool,
    /// The number of its buildings.
    pub count: usize,
    /// What was placed, such as `7 m high, 24 m wide and 12 m deep`.
    pub summary: String,
    /// The axis of its file that was taken to point up.
    pub up: UpAxis,
    /// Where its middle stands, unless it is CityJSON.
    pub middle: Option<LonLat>,
    /// The outer windows of IFC.
    pub windows: Vec<ModelWindow>,
    /// How the coordinates of its file lie on the earth, for `ModelFrame::parse`.
    pub frame: String,
    /// Where its buildings stand.
    #[serde(skip)]
    pub bounds: Option<Bounds>,
}
