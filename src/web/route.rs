//! A track laid on a terrain.

use js_sys::{Date, Float64Array, Promise, Uint8Array, Uint32Array};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    calls::unless,
    questions::{Sight, state_codes},
    records::TrackColumns,
    terrain::WebTerrain,
    thrown::Thrown,
    values::{Js, date, given, instant, unix_ms},
};
use crate::{
    geo::LonLat,
    sight::{Assumption, Pace, Route, Shares, Timing},
};

/// `Route` in `www/src/headless/route.ts` says what each member means.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RouteFacts {
    lng: Js<Float64Array>,
    lat: Js<Float64Array>,
    distance: Js<Float64Array>,
    elevation: Js<Float64Array>,
    breaks: Js<Uint32Array>,
    start: Option<Js<Date>>,
    time_problem: Option<String>,
}

/// The sun along a route, as it is walked.
#[derive(Serialize, Tsify)]
pub struct RouteStates {
    /// For each point: 0 in shade, 1 in sun, 2 beyond the terrain.
    states: Js<Uint8Array>,
    /// When each point is reached, in Unix milliseconds.
    times: Js<Float64Array>,
    /// Shares of the distance, which add up to 1.
    sun: f64,
    shade: f64,
    unknown: f64,
    assumptions: Vec<Assumption>,
    /// Why the states may be wrong.
    warnings: Vec<String>,
}

#[wasm_bindgen]
impl WebTerrain {
    pub async fn route(&self, track: Ts<TrackColumns>, options: Ts<Sight>, stop: Promise) -> Result<WebRoute, Thrown> {
        unless(stop, async {
            let TrackColumns { positions, times, breaks, .. } = track.to_rust()?;
            // Loggers without a fix write years such as 0001. Such a point has no time, as `timeProblem` then says.
            let point = |(at, time): (LonLat, f64)| LonLat::new(at.lon, at.lat).map(|at| (at, instant(time).ok()));
            let points = positions.places().into_iter().zip(times.to_vec()).map(point);
            let points = points.collect::<Result<Vec<_>, _>>()?;
            Ok(WebRoute(Route::survey_parts(&self.terrain, &points, &breaks, &given(options)?.options()).await?))
        })
        .await
    }
}

#[wasm_bindgen]
pub struct WebRoute(Route);

#[wasm_bindgen]
impl WebRoute {
    pub fn facts(&self) -> Result<Ts<RouteFacts>, Thrown> {
        let route = &self.0;
        let (start, time_problem) = match route.recorded_start() {
            Ok(start) => (Some(date(unix_ms(start))), None),
            Err(problem) => (None, Some(problem.to_string())),
        };
        let facts = RouteFacts {
            lng: route.points().iter().map(|at| at.lon).collect(),
            lat: route.points().iter().map(|at| at.lat).collect(),
            distance: Js::of(route.distances()),
            elevation: Js::of(route.elevations()),
            breaks: route.breaks().iter().map(|&index| index as u32).collect(),
            start,
            time_problem,
        };
        Ok(facts.into_ts()?)
    }

    pub async fn shade(&self, start: f64, pace: Option<Ts<Pace>>, stop: Promise) -> Result<Ts<RouteStates>, Thrown> {
        unless(stop, async {
            let route = &self.0;
            let timing = Timing { start: instant(start)?, pace: pace.map(given).transpose()? };
            let times = Js::of(&route.times(timing)?);
            let states = route.states(timing).await?;
            let Shares { sun, shade, unknown } = route.shares(&states);
            let assumptions = route.assumptions().await?;
            let warnings = route.warnings(timing, &states).await?;
            let states = state_codes(&states);
            Ok(RouteStates { states, times, sun, shade, unknown, assumptions, warnings }.into_ts()?)
        })
        .await
    }

    /// A row of `columns` states for each start.
    pub async fn chart(
        &self,
        starts: Vec<f64>,
        pace: Option<Ts<Pace>>,
        columns: usize,
        stop: Promise,
    ) -> Result<Uint8Array, Thrown> {
        unless(stop, async {
            let starts: Vec<_> = starts.into_iter().map(instant).collect::<Result<_, _>>()?;
            Ok(state_codes(&self.0.chart(&starts, pace.map(given).transpose()?, columns).await?).0)
        })
        .await
    }
}
