//! 3D models, which reach the answers' module as GeoJSON.

use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{
    formats::{Model, ModelOptions},
    geo::Bounds,
    scene::UpAxis,
    web::{
        records::{ModelFacts, PositionColumns, StandingModel},
        thrown::Thrown,
        values::{Js, LngLat, given},
    },
};

/// Where and how a model stands.
#[derive(Default, Deserialize, Tsify)]
#[serde(default)]
pub struct ModelPlacing {
    /// For CityJSON that names no CRS, or a wrong one: `EPSG:7415` or a PROJ string. Add `+axis=neu` for latitude first.
    crs: Option<String>,
    /// Where the middle of a glTF or OBJ model stands.
    at: Option<LngLat>,
    /// Degrees clockwise. Unturned, its x runs east.
    turn: Option<f64>,
    /// Metres from the ground to its lowest point.
    raise: Option<f64>,
    /// Metres in one of its units: if absent, what an OBJ states, or else 1, or less if it would be too large.
    scale: Option<f64>,
    /// Its upward axis: if absent, `'y'` unless an OBJ or its maker has `'z'`.
    up: Option<UpAxis>,
}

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

    pub fn read(self, name: &str, bytes: &[u8], placing: Ts<ModelPlacing>) -> Result<WebModel, Thrown> {
        let ModelPlacing { crs, at, turn, raise, scale, up } = given(placing)?;
        let options = ModelOptions {
            crs,
            at: at.map(LngLat::on_map).transpose()?,
            turn: turn.unwrap_or(0.0),
            raise: raise.unwrap_or(0.0),
            scale,
            z_up: up == Some(UpAxis::Z),
            y_up: up == Some(UpAxis::Y),
        };
        Ok(WebModel(Model::read(name, bytes, &self.0, &options)?))
    }
}

#[wasm_bindgen]
pub struct WebModel(Model);

#[wasm_bindgen]
impl WebModel {
    /// Where `stand` needs to know the ground.
    pub fn probes(&self) -> Result<Ts<PositionColumns>, Thrown> {
        Ok(PositionColumns::of(&self.0.probes()).into_ts()?)
    }

    /// `grounds` has the metres above sea level at each of the `probes`, or is empty.
    pub fn stand(&mut self, grounds: &[f64]) -> Result<Ts<StandingModel>, Thrown> {
        let model = &mut self.0;
        model.settle(grounds);
        let facts = ModelFacts {
            is_located: model.is_located(),
            count: model.count(),
            summary: model.summary().into(),
            up: if model.is_z_up() { UpAxis::Z } else { UpAxis::Y },
            bounds: model.bounds().map(Bounds::to_array),
            warnings: model.warnings().into(),
        };
        Ok(StandingModel { geo_json: Js::of(model.to_geojson().as_bytes()), facts }.into_ts()?)
    }
}
