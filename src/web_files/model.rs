//! 3D models, which reach the main module as GeoJSON.

use wasm_bindgen::prelude::*;

use super::thrown::thrown;
use crate::{
    formats::{Model, ModelOptions},
    geo::LonLat,
};

/// The files beside a model.
#[wasm_bindgen]
#[derive(Default)]
pub struct WebModelFiles(Vec<(String, Vec<u8>)>);

#[wasm_bindgen]
impl WebModelFiles {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.push((name, bytes));
    }

    /// `at` is a longitude and a latitude, or empty. Without `z_up`, the file decides.
    #[expect(clippy::too_many_arguments)]
    pub fn read(
        self,
        name: &str,
        bytes: &[u8],
        crs: Option<String>,
        at: &[f64],
        turn: f64,
        raise: f64,
        scale: Option<f64>,
        z_up: Option<bool>,
    ) -> Result<WebModel, JsValue> {
        let at = at.first_chunk().map(|&[lon, lat]| LonLat::new(lon, lat)).transpose().map_err(JsError::from)?;
        let [y_up, z_up] = [false, true].map(|is_z| z_up == Some(is_z));
        let options = ModelOptions { crs, at, turn, raise, scale, z_up, y_up };
        Ok(WebModel(Model::read(name, bytes, &self.0, &options).map_err(thrown)?))
    }
}

#[wasm_bindgen]
pub struct WebModel(Model);

#[wasm_bindgen]
impl WebModel {
    /// The latitudes, or else the longitudes, at which `geoJson` needs the ground.
    pub fn probes(&self, latitudes: bool) -> Vec<f64> {
        self.0.probes().iter().map(|at| if latitudes { at.lat } else { at.lon }).collect()
    }

    #[wasm_bindgen(js_name = geoJson)]
    pub fn geojson(&mut self, grounds: &[f64]) -> Vec<u8> {
        self.0.settle(grounds);
        self.0.to_geojson().into_bytes()
    }

    #[wasm_bindgen(getter, js_name = isLocated)]
    pub fn is_located(&self) -> bool {
        self.0.is_located()
    }

    #[wasm_bindgen(getter, js_name = isZUp)]
    pub fn is_z_up(&self) -> bool {
        self.0.is_z_up()
    }

    /// West, south, east and north.
    #[wasm_bindgen(getter)]
    pub fn bounds(&self) -> Vec<f64> {
        self.0.bounds().map_or(Vec::new(), |bounds| bounds.to_array().into())
    }

    #[wasm_bindgen(getter)]
    pub fn summary(&self) -> String {
        self.0.summary().into()
    }

    #[wasm_bindgen(getter)]
    pub fn count(&self) -> usize {
        self.0.count()
    }

    #[wasm_bindgen(getter)]
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().into()
    }
}
