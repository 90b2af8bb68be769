//! 3D models, which reach the answers' module as GeoJSON.

use js_sys::{Float64Array, Uint8Array, Uint32Array};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{
    formats::{IfcFile, Model, ModelFrame, ModelOptions},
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
    /// For CityJSON or IFC that names no CRS, or a wrong one: `EPSG:7415` or a PROJ string. Add `+axis=neu` for latitude first.
    crs: Option<String>,
    /// Where the middle of a glTF or OBJ model stands. It replaces the place of IFC.
    at: Option<LngLat>,
    /// Degrees clockwise. Unturned, its x runs east, and IFC lies as it says.
    turn: Option<f64>,
    /// Metres from the ground to its lowest point, or to the ground floor of IFC.
    raise: Option<f64>,
    /// Metres in one of its units: if absent, what an OBJ states, or else 1, or less if it would be too large.
    scale: Option<f64>,
    /// Its upward axis: if absent, `'y'` unless an OBJ or its maker has `'z'`.
    up: Option<UpAxis>,
}

/// The files beside a model.
#[wasm_bindgen]
#[derive(Default)]
pub struct WebModelFiles(pub(super) Vec<(String, Vec<u8>)>);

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
            middle: model.middle(),
            windows: model.windows(),
            frame: model.frame(),
            bounds: model.bounds().map(Bounds::to_array),
            warnings: model.warnings().into(),
        };
        Ok(StandingModel { geo_json: Js::of(model.to_geojson().as_bytes()), facts }.into_ts()?)
    }
}

/// What ifc-lite needs to make the triangles of an IFC file.
#[derive(Serialize, Tsify)]
pub struct IfcOrder {
    /// Unpacked.
    text: Js<Uint8Array>,
    /// The numbers of the records that cast shade.
    elements: Js<Uint32Array>,
    /// The metres in its unit.
    unit: f64,
}

/// Nothing for a file that is no IFC.
#[wasm_bindgen(js_name = ifcOrder)]
pub fn ifc_order(bytes: &[u8]) -> Result<Option<Ts<IfcOrder>>, Thrown> {
    let order =
        |file: IfcFile| IfcOrder { text: Js::of(file.text()), elements: Js::of(file.elements()), unit: file.unit() };
    Ok(IfcFile::open(bytes)?.map(|file| order(file).into_ts()).transpose()?)
}

/// Points in a model's own coordinates. A facing of NaN is none.
#[derive(Deserialize, Tsify)]
pub struct ModelPoints {
    x: Js<Float64Array>,
    y: Js<Float64Array>,
    z: Js<Float64Array>,
    facing: Js<Float64Array>,
}

/// The same on the earth.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ModelPlaces {
    positions: PositionColumns,
    height: Js<Float64Array>,
    facing: Js<Float64Array>,
    is_from_sea: bool,
}

#[wasm_bindgen(js_name = placesInModel)]
pub fn places_in_model(frame: &str, points: Ts<ModelPoints>) -> Result<Ts<ModelPlaces>, Thrown> {
    let (frame, ModelPoints { x, y, z, facing }) = (ModelFrame::parse(frame)?, given(points)?);
    let [x, y, z, facing] = [x, y, z, facing].map(|column| column.to_vec());
    let points = x.into_iter().zip(y).zip(z).zip(facing);
    let places =
        frame.places(points.map(|(((x, y), z), facing)| ([x, y, z], Some(facing).filter(|it| !it.is_nan()))))?;
    let places = ModelPlaces {
        positions: PositionColumns::of(&Vec::from_iter(places.iter().map(|place| place.at))),
        height: places.iter().map(|place| place.height).collect(),
        facing: places.iter().map(|place| place.facing.unwrap_or(f64::NAN)).collect(),
        is_from_sea: frame.is_from_sea(),
    };
    Ok(places.into_ts()?)
}
