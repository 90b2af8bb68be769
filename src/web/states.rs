//! Answers for many places at once.

use js_sys::{Float64Array, Function, Promise, Uint8Array};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    calls::{tell, unless},
    questions::{Sight, state_codes},
    records::{PositionColumns, stand_code},
    terrain::WebTerrain,
    thrown::Thrown,
    values::{Js, given},
};
use crate::{
    sight::{self, Assumption, Options},
    sun::Body,
};

/// Places that stand on so many tiles read about ten times as many at most, with those toward the sun.
const MAX_TILES_UNDERFOOT: usize = 256;

#[derive(Deserialize, Tsify)]
pub struct StatesQuestion {
    positions: PositionColumns,
    /// The metres above the ground of each position. Without them, all have the height in `options`.
    #[tsify(optional)]
    heights: Option<Js<Float64Array>>,
    time: f64,
    body: Body,
    options: Sight,
    /// Without this only the states are found, which is quicker, and the answer's other members are empty.
    explain: bool,
}

/// Sun states with all that goes with them.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ExplainedStates {
    /// As from `sunStates`.
    states: Js<Uint8Array>,
    /// For each position, its index in `STANDS`.
    stands_on: Js<Uint8Array>,
    assumptions: Vec<Assumption>,
    /// Why the states may be wrong, the gravest first.
    warnings: Vec<String>,
}

#[wasm_bindgen]
impl WebTerrain {
    pub async fn states(
        &self,
        question: Ts<StatesQuestion>,
        progress: Function,
        stop: Promise,
    ) -> Result<Ts<ExplainedStates>, Thrown> {
        unless(stop, async {
            let StatesQuestion { positions, heights, time, body, options, explain } = given(question)?;
            let (terrain, places) = (&self.terrain, positions.places());
            let heights = heights.map(|heights| heights.to_vec());
            let common = options.options();
            let options = Options { height: 0.0, ..common };
            let sun = body.at_unix_ms(time)?;
            let count = places.len();
            let sighting = |index: usize| (places[index], sun);
            let stance = |index: usize| (heights.as_ref().map_or(common.height, |each| each[index]), options.facing);
            let progress = |done| tell(&progress, done as f64 / count as f64);
            let (states, stands, assumptions, warnings) = if explain {
                let found = sight::explained_states(terrain, count, sighting, stance, &options, progress).await?;
                (found.states, found.stands, found.assumptions, found.warnings)
            } else {
                let states = sight::sun_states_of_windows(terrain, count, sighting, stance, &options, progress).await?;
                (states, Vec::new(), Vec::new(), Vec::new())
            };
            let stands_on = stands.into_iter().map(stand_code).collect();
            Ok(ExplainedStates { states: state_codes(&states), stands_on, assumptions, warnings }.into_ts()?)
        })
        .await
    }

    pub async fn elevations(
        &self,
        positions: Ts<PositionColumns>,
        options: Ts<Sight>,
        stop: Promise,
    ) -> Result<Float64Array, Thrown> {
        unless(stop, async {
            let places = given(positions)?.places();
            Ok(sight::elevations(&self.terrain, &places, &given(options)?.options()).await?[..].into())
        })
        .await
    }

    #[wasm_bindgen(js_name = zoomForPositions)]
    pub fn zoom_for_positions(&self, positions: Ts<PositionColumns>) -> Result<u8, Thrown> {
        let places = given(positions)?.places();
        Ok(sight::zoom_for_places(&self.terrain, places, &Options::default(), MAX_TILES_UNDERFOOT))
    }
}
