//! The module that reads and writes files.

mod export;
mod geotiff;
mod info;
mod model;
mod points;
mod saved;

use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    records::{PlainGeoJson, PositionColumns, RastersDescription, RastersTile, TrackColumns, Weather},
    thrown::Thrown,
    values::{Js, given, unix_ms},
};
use crate::{
    formats::{HeightUnit, RasterFile, RasterOptions, Rasters, Track, geojson_in_degrees, read_weather},
    terrain::Surface,
};

#[wasm_bindgen(js_name = readTrack)]
pub fn read_track(bytes: Vec<u8>, encoding: Option<String>) -> Result<Ts<TrackColumns>, Thrown> {
    let Track { name, points, breaks } = Track::from_gpx_in(bytes, encoding.as_deref())?;
    let positions = PositionColumns::of(&points.iter().map(|&(at, _)| at).collect::<Vec<_>>());
    let times = points.iter().map(|(_, time)| time.map_or(f64::NAN, unix_ms)).collect();
    Ok(TrackColumns { name, positions, times, breaks }.into_ts()?)
}

#[wasm_bindgen(js_name = readWeather)]
pub fn weather(bytes: &[u8]) -> Result<Ts<Weather>, Thrown> {
    Ok(Weather::of(&read_weather(bytes)?).into_ts()?)
}

#[wasm_bindgen(js_name = geoJsonInDegrees)]
pub fn in_degrees(bytes: Vec<u8>) -> Result<Ts<PlainGeoJson>, Thrown> {
    let (bytes, warnings) = geojson_in_degrees(bytes)?;
    Ok(PlainGeoJson { bytes: Js::of(&bytes), warnings }.into_ts()?)
}

#[wasm_bindgen]
#[derive(Default)]
pub struct WebRasterFiles(Vec<RasterFile>);

#[wasm_bindgen]
impl WebRasterFiles {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.push(RasterFile::in_memory(name, bytes));
    }

    pub fn open(
        self,
        crs: Option<String>,
        unit: Option<Ts<HeightUnit>>,
        is_surface: bool,
    ) -> Result<WebRasters, Thrown> {
        let unit = unit.map(given).transpose()?;
        Ok(WebRasters(Rasters::open(self.0, &RasterOptions { crs, unit, is_surface })?))
    }
}

#[wasm_bindgen]
pub struct WebRasters(Rasters);

#[wasm_bindgen]
impl WebRasters {
    /// The same rasters with level pixels, for a canopy.
    pub fn stepped(self) -> WebRasters {
        Self(self.0.stepped())
    }

    pub fn description(&self) -> Result<Ts<RastersDescription>, Thrown> {
        Ok(RastersDescription { coverage: self.0.coverage().clone() }.into_ts()?)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().into()
    }

    pub fn tile(&self, tile: Ts<RastersTile>) -> Result<Vec<f32>, Thrown> {
        let RastersTile { grid, id } = tile.to_rust()?;
        Ok(self.0.make_tile_on(grid.as_ref(), id).map_err(|error| Thrown::new(&error.reason()))?.heights().into())
    }
}
