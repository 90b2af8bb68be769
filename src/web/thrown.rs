//! Errors as JavaScript gets them: with a `code`, so that nobody has to match their text.

use std::{any::Any, error::Error};

use wasm_bindgen::prelude::*;

use crate::{
    geo::GeoError,
    query::QueryError,
    sight::SightError,
    sun::TimeOutOfRange,
    terrain::{Fault, TerrainError},
};

/// An `Error` with the `code` and the `fault` that its type has, or whatever JavaScript has thrown.
pub struct Thrown(JsValue);

impl Thrown {
    pub fn new(message: &str) -> Self {
        Self(js_sys::Error::new(message).into())
    }

    /// Passes on what JavaScript has thrown.
    pub fn again(thrown: impl Into<JsValue>) -> Self {
        Self(thrown.into())
    }

    /// Adds a member to the error.
    pub fn with(self, name: &str, value: impl Into<JsValue>) -> Self {
        js_sys::Reflect::set(&self.0, &name.into(), &value.into()).map_or_else(Self, |_| self)
    }

    fn labelled(message: &str, error: &dyn Any) -> Self {
        #[cfg(feature = "files")]
        if let Some(error) = error.downcast_ref() {
            return Self::new(message).of_file(error);
        }
        let sight = match error.downcast_ref() {
            Some(QueryError::Sight(error)) => Some(error),
            Some(_) => return Self::new(message).with("code", "out-of-range"),
            None => error.downcast_ref::<SightError>(),
        };
        let terrain = if let Some(SightError::Terrain(error)) = sight { Some(error) } else { error.downcast_ref() };
        let code = terrain.map(TerrainError::code).or(match sight {
            Some(SightError::NoGround { .. }) => Some("no-ground"),
            Some(SightError::TooManyTiles { .. }) => Some("too-many-tiles"),
            Some(SightError::NoWay(_)) => Some("no-way"),
            Some(SightError::NoBuildings(_)) => Some("no-buildings"),
            Some(_) => Some("out-of-range"),
            None if error.is::<GeoError>() || error.is::<TimeOutOfRange>() => Some("out-of-range"),
            #[cfg(feature = "gpu")]
            None if error.is::<crate::render::RenderError>() => Some("gpu"),
            None => None,
        });
        let labels = [("code", code), ("fault", terrain.and_then(TerrainError::fault).map(Fault::code))];
        let labels = labels.into_iter().filter_map(|(name, value)| Some((name, value?)));
        labels.fold(Self::new(message), |thrown, (name, value)| thrown.with(name, value))
    }

    /// If a table's coordinate columns must be named, the error has `columns`, `lng` and `lat` too.
    #[cfg(feature = "files")]
    fn of_file(self, error: &crate::formats::FormatError) -> Self {
        use crate::formats::FormatError;
        match error {
            FormatError::Columns { columns, lon, lat } => self
                .with("code", "columns")
                .with("columns", columns.clone())
                .with("lng", lon.clone())
                .with("lat", lat.clone()),
            FormatError::Encoding { .. } => self.with("code", "encoding"),
            FormatError::Crs(_) => self.with("code", "crs-unknown"),
            FormatError::Layer(_) => self.with("code", "layer-unknown"),
            FormatError::HeightUnit(_) => self.with("code", "unit-unknown"),
            FormatError::Invalid(_) => self.with("code", "file-unreadable"),
        }
    }
}

impl<E: Error + 'static> From<E> for Thrown {
    fn from(error: E) -> Self {
        Self::labelled(&error.to_string(), &error)
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

/// What JavaScript has thrown, in words.
pub fn message_of(thrown: JsValue) -> String {
    match thrown.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => thrown.as_string().unwrap_or_else(|| format!("{thrown:?}")),
    }
}
