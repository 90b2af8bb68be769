//! The sun over a flat horizon.

use js_sys::Date;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    thrown::Thrown,
    values::{Js, TimeSpan, date, span, spans_to_js},
};
use crate::{
    geo::{Degrees, LonLat},
    sight::{flat_spans, spans_above},
    sun::{Sun, SunPosition},
};

/// Unlike the map, the sun reaches the poles.
pub(super) fn on_earth(lon: f64, lat: f64) -> Result<LonLat, Thrown> {
    match lon.is_finite() && lat.abs() <= 90.0 {
        true => Ok(LonLat { lon, lat }),
        false => Err(Thrown::new(&format!("longitude {lon}, latitude {lat} is no place on earth"))),
    }
}

/// As seen from sea level.
#[wasm_bindgen(js_name = sunPosition)]
pub fn sun_position(time: f64, lon: f64, lat: f64) -> Result<Ts<SunPosition>, Thrown> {
    Ok(Sun::at_unix_ms(time)?.position(on_earth(lon, lat)?, 0.0).into_ts()?)
}

#[wasm_bindgen(js_name = sunSpans)]
pub fn sun_spans(from: f64, to: f64, lon: f64, lat: f64, altitude: Option<f64>) -> Result<Vec<Ts<TimeSpan>>, Thrown> {
    let (place, period) = (on_earth(lon, lat)?, span(from, to)?);
    spans_to_js(altitude.map_or_else(|| flat_spans(place, period), |least| spans_above(place, period, Degrees(least)))?)
}

/// A year's equinoxes and solstices.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Seasons {
    march_equinox: Js<Date>,
    june_solstice: Js<Date>,
    september_equinox: Js<Date>,
    december_solstice: Js<Date>,
}

#[wasm_bindgen]
pub fn seasons(year: i32) -> Result<Ts<Seasons>, Thrown> {
    let [march_equinox, june_solstice, september_equinox, december_solstice] = crate::sun::seasons(year)?.map(date);
    Ok(Seasons { march_equinox, june_solstice, september_equinox, december_solstice }.into_ts()?)
}
