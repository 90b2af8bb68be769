//! What the questions have in common.

use js_sys::Uint8Array;
use serde::Deserialize;
use tsify::Tsify;

use super::values::{Js, span};
use crate::{
    geo::Degrees,
    sight::{HeightFrom, Options, Span, SunState},
    sun::TimeOutOfRange,
};

/// Work that needs more elevation tiles is refused, unless it allows more.
pub const MAX_TILES: usize = 5000;

/// How lines of sight are taken.
#[derive(Clone, Copy, Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase")]
pub struct Sight {
    /// Metres above the ground, or above the roof that a point is on: 0 if absent.
    height: Option<f64>,
    /// Counts `height` from the topmost surface, the bare ground or sea level instead. With `auto`, the default, a point
    /// under a model's balcony or arcade stays under it, and lines and routes stay on the ground.
    height_from: Option<HeightFrom>,
    /// Makes the place an upright surface that faces this way, in degrees clockwise from north. On or in a building,
    /// it lies on the outer face of the wall that faces this way, and `height` counts from the ground outside.
    facing: Option<f64>,
    /// The terrain zoom, counted in 256 px tiles: the finest that the source has, but 18 at most, if absent.
    zoom: Option<u8>,
    /// Work that needs more elevation tiles is refused before any is fetched: 5,000 if absent.
    max_tiles: Option<f64>,
}

impl Sight {
    pub fn options(self) -> Options {
        Options {
            height: self.height.unwrap_or(0.0),
            height_from: self.height_from.unwrap_or(HeightFrom::Auto),
            facing: self.facing.map(Degrees),
            zoom: self.zoom,
            max_tiles: Some(self.max_tiles.map_or(MAX_TILES, |most| most as usize)),
            ..Options::default()
        }
    }
}

/// From one instant to another.
#[derive(Clone, Copy, Deserialize, Tsify)]
pub struct FromTo {
    from: f64,
    to: f64,
}

impl FromTo {
    pub fn span(self) -> Result<Span, TimeOutOfRange> {
        span(self.from, self.to)
    }
}

/// An instant, which for a sum stands for its day on the place's clock, or a period.
#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum DateOrPeriod {
    Date(f64),
    Period(FromTo),
}

/// 0 in shade, 1 in sun, 2 where the terrain has no ground.
pub fn state_codes(states: &[SunState]) -> Js<Uint8Array> {
    states.iter().map(|&state| state as u8).collect()
}
