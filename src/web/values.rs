//! How values cross. An argument or a result is a [`Ts`] of a serde type, converted inside the function, so that a
//! failure is an ordinary error and leaks nothing. Times are Unix milliseconds unless they are `Date`s.

use std::ops::Deref;

use jiff::Timestamp;
use js_sys::Date;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::thrown::{Thrown, message_of};
use crate::{
    geo::{GeoError, LonLat},
    sight::Span,
    sun::{Sun, TimeOutOfRange},
};

/// Converts an argument that holds a user's values. Its error names the member that is wrong.
/// What a module has written itself is converted by `Ts::to_rust`, which is smaller.
pub fn given<T: Tsify + DeserializeOwned>(value: Ts<T>) -> Result<T, Thrown> {
    serde_path_to_error::deserialize(serde_wasm_bindgen::Deserializer::from(value.js_value()))
        .map_err(|error| wrong_member(error.path().to_string(), error.into_inner()))
}

fn wrong_member(path: String, error: serde_wasm_bindgen::Error) -> Thrown {
    let member = if path == "." { "an argument".into() } else { format!("`{path}`") };
    Thrown::again(js_sys::TypeError::new(&format!("{member} is wrong: {}", message_of(error.into()))))
}

pub fn each_to_js<T: Tsify + Serialize>(values: impl IntoIterator<Item = T>) -> Result<Vec<Ts<T>>, Thrown> {
    values.into_iter().map(|value| Ok(value.into_ts()?)).collect()
}

/// A member that stays a JavaScript object: a `Date`, or a typed array that is copied in one piece.
#[derive(Serialize, Deserialize, Tsify)]
#[serde(transparent, bound = "T: JsCast")]
pub struct Js<T>(#[serde(with = "serde_wasm_bindgen::preserve")] pub T);

impl<T> Deref for Js<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Js<T> {
    /// A typed array with a copy of some numbers.
    pub fn of<Number>(numbers: &[Number]) -> Self
    where
        T: for<'a> From<&'a [Number]>,
    {
        Self(numbers.into())
    }
}

impl<Number, T: for<'a> From<&'a [Number]>> FromIterator<Number> for Js<T> {
    fn from_iter<Numbers: IntoIterator<Item = Number>>(numbers: Numbers) -> Self {
        Self::of(&numbers.into_iter().collect::<Vec<_>>())
    }
}

/// A WGS84 position in degrees. MapLibre's `LngLat` and Leaflet's `LatLng` both are one.
#[derive(Clone, Copy, Serialize, Deserialize, Tsify)]
pub struct LngLat {
    pub lng: f64,
    pub lat: f64,
}

impl LngLat {
    pub fn on_map(self) -> Result<LonLat, GeoError> {
        LonLat::new(self.lng, self.lat)
    }
}

impl From<LonLat> for LngLat {
    fn from(LonLat { lon, lat }: LonLat) -> Self {
        Self { lng: lon, lat }
    }
}

pub fn instant(time: f64) -> Result<Timestamp, TimeOutOfRange> {
    Sun::at_unix_ms(time).and(Timestamp::from_millisecond(time as i64).map_err(|_| TimeOutOfRange))
}

pub fn span(start: f64, end: f64) -> Result<Span, TimeOutOfRange> {
    Ok(Span { start: instant(start)?, end: instant(end)? })
}

pub fn unix_ms(time: Timestamp) -> f64 {
    time.as_millisecond() as f64
}

pub fn date(unix_ms: f64) -> Js<Date> {
    Js(Date::new(&unix_ms.into()))
}

/// A stretch of time.
#[derive(Serialize, Tsify)]
pub struct TimeSpan {
    start: Js<Date>,
    end: Js<Date>,
}

pub fn spans_to_js(spans: Vec<Span>) -> Result<Vec<Ts<TimeSpan>>, Thrown> {
    each_to_js(
        spans.into_iter().map(|span| TimeSpan { start: date(unix_ms(span.start)), end: date(unix_ms(span.end)) }),
    )
}
