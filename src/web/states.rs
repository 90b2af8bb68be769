//! Answers for many places at once.

use js_sys::{Array, Float64Array, Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::{
    calls::unless,
    sight::{WebSight, codes, tell},
    terrain::WebTerrain,
};
use crate::{
    geo::LonLat,
    sight::{self, Options},
    sun::Body,
};

/// Places that stand on so many tiles read about ten times as many at most, with those toward the sun.
const MAX_TILES_UNDERFOOT: usize = 256;

fn places<'a>(lon: &'a [f64], lat: &'a [f64]) -> impl Iterator<Item = LonLat> + 'a {
    lon.iter().zip(lat).map(|(&lon, &lat)| LonLat { lon, lat })
}

#[wasm_bindgen]
pub struct WebPlaces {
    lon: Vec<f64>,
    lat: Vec<f64>,
    heights: Vec<f64>,
}

#[wasm_bindgen]
impl WebPlaces {
    /// `heights` has the metres above the ground of all places, or of each.
    #[wasm_bindgen(constructor)]
    pub fn new(lon: Vec<f64>, lat: Vec<f64>, heights: Vec<f64>) -> Self {
        Self { lon, lat, heights }
    }
}

impl WebPlaces {
    fn count(&self) -> usize {
        self.lon.len().min(self.lat.len())
    }

    fn place(&self, index: usize) -> LonLat {
        LonLat { lon: self.lon[index], lat: self.lat[index] }
    }

    fn height(&self, index: usize) -> f64 {
        self.heights.get(index).or(self.heights.first()).copied().unwrap_or_default()
    }
}

#[wasm_bindgen]
impl WebTerrain {
    /// The states; and if it is to be `thorough`, what each place stands on, warnings, and the assumptions as JSON.
    #[wasm_bindgen(unchecked_return_type = "Promise<[Uint8Array] | [Uint8Array, Uint8Array, string[], string]>")]
    #[expect(clippy::too_many_arguments, reason = "JavaScript passes no tuples")]
    pub fn states(
        &self,
        places: WebPlaces,
        time: f64,
        body: String,
        sight: WebSight,
        thorough: bool,
        progress: Function,
        stop: Promise,
    ) -> Promise {
        let (terrain, options) = (self.terrain.clone(), sight.0);
        unless(stop, async move {
            let (sun, count) = (body.parse::<Body>()?.at_unix_ms(time)?, places.count());
            let sighting = |index| (places.place(index), sun);
            let stance = |index| (places.height(index), options.facing);
            let progress = |done| tell(&progress, done as f64 / count as f64);
            if !thorough {
                let states =
                    sight::sun_states_of_windows(&terrain, count, sighting, stance, &options, progress).await?;
                return Ok(Array::of1(&codes(&states)).into());
            }
            let found = sight::explained_states(&terrain, count, sighting, stance, &options, progress).await?;
            let stands: Vec<_> = found.stands.iter().map(|stand| stand.map_or(u8::MAX, |stand| stand as u8)).collect();
            let assumptions = serde_json::to_string(&found.assumptions)?;
            let stands = Uint8Array::from(&stands[..]);
            Ok(Array::of4(&codes(&found.states), &stands, &found.warnings.into(), &assumptions.into()).into())
        })
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Float64Array>")]
    pub fn elevations(&self, lon: &[f64], lat: &[f64], sight: WebSight, stop: Promise) -> Promise {
        let (terrain, places): (_, Vec<_>) = (self.terrain.clone(), places(lon, lat).collect());
        unless(stop, async move {
            Ok(Float64Array::from(&sight::elevations(&terrain, &places, &sight.0).await?[..]).into())
        })
    }

    #[wasm_bindgen(js_name = zoomForPlaces)]
    pub fn zoom_for_places(&self, lon: &[f64], lat: &[f64]) -> u8 {
        sight::zoom_for_places(&self.terrain, places(lon, lat), &Options::default(), MAX_TILES_UNDERFOOT)
    }
}
