//! The module that reads and writes files.

mod export;
mod geotiff;
mod info;
mod model;
mod points;
mod rasters;
mod results;
mod saved;
mod vectors;

use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    records::{PositionColumns, TrackColumns, Weather},
    thrown::Thrown,
    values::unix_ms,
};
use crate::formats::{Track, read_weather};

#[wasm_bindgen(js_name = readTrack)]
pub fn read_track(bytes: Vec<u8>, encoding: Option<String>) -> Result<Ts<TrackColumns>, Thrown> {
    let Track { name, points, breaks, .. } = Track::read(bytes, encoding.as_deref())?;
    let positions = PositionColumns::of(&points.iter().map(|&(at, _)| at).collect::<Vec<_>>());
    let times = points.iter().map(|(_, time)| time.map_or(f64::NAN, unix_ms)).collect();
    Ok(TrackColumns { name, positions, times, breaks }.into_ts()?)
}

#[wasm_bindgen(js_name = readWeather)]
pub fn weather(bytes: &[u8]) -> Result<Ts<Weather>, Thrown> {
    Ok(Weather::of(&read_weather(bytes)?).into_ts()?)
}
