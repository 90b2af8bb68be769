//! The way in which a worker gets at the layers of a scene: through JavaScript, which has the files and the readers.

use js_sys::Promise;
use serde::de::DeserializeOwned;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{
    records::{ModelFacts, PlainGeoJson, StandingModel, Weather},
    terrain::WebTerrain,
    thrown::Thrown,
};
use crate::{
    geo::Bounds,
    scene::{Heights, ModelSpec, Opener, PlacedModel, Source},
    sun,
    terrain::{OpenOptions, Terrain, VectorOptions},
};

#[wasm_bindgen(typescript_custom_section)]
const LAYER_READERS: &str = r"
/** Each method finds its data by the address of a source. */
export interface LayerReaders {
  heights(address: string): WebTerrain;
  warningsOfHeights(address: string): string[];
  geoJson(address: string, options: VectorOptions): Promise<PlainGeoJson>;
  model(layer: ModelSpec, ground: WebTerrain): Promise<StandingModel>;
  weather(address: string): Promise<Weather>;
  /** Hears of a layer that cannot be read. Unless it throws, the scene goes without. */
  failed(index: number, error: unknown): void;
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "LayerReaders")]
    #[derive(Clone)]
    pub type LayerReaders;

    #[wasm_bindgen(method, catch, js_name = heights)]
    fn terrain_at(this: &LayerReaders, address: &str) -> Result<WebTerrain, JsValue>;

    #[wasm_bindgen(method, js_name = warningsOfHeights)]
    fn warnings_at(this: &LayerReaders, address: &str) -> Vec<String>;

    #[wasm_bindgen(method, js_name = geoJson)]
    fn geojson_at(this: &LayerReaders, address: &str, options: Ts<VectorOptions>) -> Promise;

    #[wasm_bindgen(method, js_name = model)]
    fn model_of(this: &LayerReaders, layer: Ts<ModelSpec>, ground: WebTerrain) -> Promise;

    #[wasm_bindgen(method, js_name = weather)]
    fn weather_at(this: &LayerReaders, address: &str) -> Promise;

    #[wasm_bindgen(method, catch)]
    pub fn failed(this: &LayerReaders, index: usize, error: JsValue) -> Result<(), JsValue>;
}

async fn promised<T: DeserializeOwned>(promise: Promise) -> Result<T, Thrown> {
    Ok(serde_wasm_bindgen::from_value(JsFuture::from(promise).await.map_err(Thrown::again)?)?)
}

impl Opener for LayerReaders {
    type Error = Thrown;

    fn tile_options(&self) -> OpenOptions {
        OpenOptions::default()
    }

    /// The page has opened them already, with their options.
    async fn heights(&mut self, layer: &Heights, _: &OpenOptions, _: bool) -> Result<(Terrain, Vec<String>), Thrown> {
        let address = &layer.source.address;
        Ok((self.terrain_at(address).map_err(Thrown::again)?.terrain, self.warnings_at(address)))
    }

    async fn geojson(&mut self, source: &Source, options: &VectorOptions) -> Result<(Vec<u8>, Vec<String>), Thrown> {
        let PlainGeoJson { bytes, warnings } = promised(self.geojson_at(&source.address, options.into_ts()?)).await?;
        Ok((bytes.to_vec(), warnings))
    }

    async fn model(&mut self, layer: &ModelSpec, ground: &Terrain) -> Result<(PlacedModel, Vec<String>), Thrown> {
        let StandingModel { geo_json, facts } =
            promised(self.model_of(layer.into_ts()?, ground.clone().into())).await?;
        let ModelFacts { is_located, count, summary, up, middle, windows, frame, bounds, warnings } = facts;
        let bounds = bounds.and_then(|[west, south, east, north]| Bounds::new(west, south, east, north).ok());
        let geojson = geo_json.to_vec().into();
        Ok((PlacedModel { geojson, is_located, count, summary, up, middle, windows, frame, bounds }, warnings))
    }

    async fn weather(&mut self, source: &Source) -> Result<sun::Weather, Thrown> {
        promised::<Weather>(self.weather_at(&source.address)).await?.into_year()
    }
}
