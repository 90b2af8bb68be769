//! A place and a route.

use std::rc::Rc;

use jiff::Timestamp;
use js_sys::{Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::{
    calls::{flatten, instant, span, unless},
    remote::{pack, unpack},
    terrain::WebTerrain,
    thrown::Thrown,
};
use crate::{
    geo::{Degrees, LonLat},
    sight::{HeightFrom, HorizonFormat, Options, Pace, Place, Route, Span, SunState, Timing},
    sun::{Body, Panel, TimeOutOfRange},
};

pub(super) fn codes(states: &[SunState]) -> JsValue {
    Uint8Array::from(&states.iter().map(|&state| state as u8).collect::<Vec<_>>()[..]).into()
}

pub(super) fn tell(listener: &Function, share: f64) {
    listener.call1(&JsValue::UNDEFINED, &share.into()).ok();
}

/// `clock` writes a time in ISO 8601.
pub(super) fn iso_clock(clock: &Function) -> impl Fn(Timestamp) -> String + Copy {
    |time| {
        let text = clock.call1(&JsValue::UNDEFINED, &(time.as_millisecond() as f64).into());
        text.ok().and_then(|text| text.as_string()).unwrap_or_default()
    }
}

fn days_between(edges: &[f64]) -> Result<Vec<Span>, TimeOutOfRange> {
    edges.windows(2).map(|day| span(day[0], day[1])).collect()
}

#[wasm_bindgen]
pub struct WebSight(pub(super) Options);

#[wasm_bindgen]
impl WebSight {
    #[wasm_bindgen(constructor)]
    pub fn new(height: f64, zoom: Option<u8>, max_tiles: usize, facing: Option<f64>, from: usize) -> Self {
        let height_from = [HeightFrom::Auto, HeightFrom::Surface, HeightFrom::Ground, HeightFrom::Sea][from.min(3)];
        Self(Options { height, height_from, facing: facing.map(Degrees), zoom, max_tiles: Some(max_tiles) })
    }
}

#[wasm_bindgen]
impl WebTerrain {
    #[wasm_bindgen(unchecked_return_type = "Promise<WebPlace>")]
    pub fn place(&self, lon: f64, lat: f64, sight: WebSight, stop: Promise) -> Promise {
        let terrain = self.terrain.clone();
        unless(
            stop,
            async move { Ok(WebPlace(Place::survey(&terrain, LonLat::new(lon, lat)?, &sight.0).await?).into()) },
        )
    }

    /// `points` holds each one's longitude, latitude and time, which may be NaN.
    #[wasm_bindgen(unchecked_return_type = "Promise<WebRoute>")]
    pub fn route(&self, points: Vec<f64>, breaks: Vec<usize>, sight: WebSight, stop: Promise) -> Promise {
        let terrain = self.terrain.clone();
        unless(stop, async move {
            let point = |&[lon, lat, time]: &[f64; 3]| LonLat::new(lon, lat).map(|at| (at, instant(time).ok()));
            let track: Vec<_> = points.as_chunks().0.iter().map(point).collect::<Result<_, _>>()?;
            Ok(WebRoute(Rc::new(Route::survey_parts(&terrain, &track, &breaks, &sight.0).await?)).into())
        })
    }
}

#[wasm_bindgen]
pub struct WebPlace(pub(super) Place);

#[wasm_bindgen]
impl WebPlace {
    /// The place as bytes for another thread.
    pub fn pack(&self) -> Vec<u8> {
        pack(&self.0)
    }

    pub fn unpack(bytes: &[u8]) -> Result<WebPlace, Thrown> {
        Ok(Self(unpack(bytes)?))
    }

    #[wasm_bindgen(js_name = litBy)]
    pub fn lit_by(&self, body: &str) -> Result<WebPlace, Thrown> {
        Ok(Self(self.0.clone().lit_by(body.parse()?)))
    }

    #[wasm_bindgen(getter)]
    pub fn elevation(&self) -> f64 {
        self.0.elevation()
    }

    #[wasm_bindgen(getter)]
    pub fn zoom(&self) -> u8 {
        self.0.zoom()
    }

    pub fn horizon(&self) -> Vec<f64> {
        self.0.horizon().iter().map(|altitude| altitude.0).collect()
    }

    #[wasm_bindgen(js_name = inSun)]
    pub fn in_sun(&self, time: f64) -> Result<bool, Thrown> {
        Ok(self.0.in_sun(instant(time)?)?)
    }

    pub fn intervals(&self, from: f64, to: f64) -> Result<Vec<f64>, Thrown> {
        Ok(flatten(self.0.intervals(span(from, to)?)?))
    }

    /// `clock` writes a time in ISO 8601.
    pub fn warnings(&self, from: f64, to: f64, clock: Option<Function>) -> Result<Vec<String>, Thrown> {
        let period = span(from, to)?;
        Ok(clock.map_or_else(|| self.0.warnings(period), |clock| self.0.warnings_on(period, iso_clock(&clock)))?)
    }

    /// Twelve months with a flat horizon, and then twelve with the skyline.
    pub fn energy(
        &self,
        tilt: f64,
        azimuth: f64,
        turbidity: Option<f64>,
        albedo: Option<f64>,
        year: i32,
    ) -> Result<Vec<f64>, Thrown> {
        let usual = Panel::new(Degrees(tilt), Degrees(azimuth));
        let panel =
            Panel { turbidity: turbidity.unwrap_or(usual.turbidity), albedo: albedo.unwrap_or(usual.albedo), ..usual };
        let energy = self.0.energy(&panel, year.try_into().map_err(|_| TimeOutOfRange)?)?;
        Ok([energy.open, energy.shaded].concat())
    }

    /// `clock` writes a time in ISO 8601 as it is in `timezone`.
    pub fn report(&self, edges: &[f64], csv: bool, timezone: &str, clock: Function) -> Result<String, Thrown> {
        let (days, clock) = (days_between(edges)?, iso_clock(&clock));
        Ok(match self.0.body() {
            Body::Sun if csv => self.0.report(&days, timezone, clock)?.to_csv(),
            Body::Sun => serde_json::to_string(&self.0.report(&days, timezone, clock)?)? + "\n",
            Body::Moon if csv => self.0.moon_report(&days, timezone, clock)?.to_csv(),
            Body::Moon => serde_json::to_string(&self.0.moon_report(&days, timezone, clock)?)? + "\n",
        })
    }

    pub fn calendar(&self, edges: &[f64], name: &str, now: f64, clock: Function) -> Result<String, Thrown> {
        Ok(self.0.calendar(&days_between(edges)?, name, instant(now)?, iso_clock(&clock))?)
    }

    #[wasm_bindgen(js_name = horizonFile)]
    pub fn horizon_file(&self, format: &str) -> Result<String, Thrown> {
        Ok(self.0.horizon_file(match format {
            "csv" => HorizonFormat::Csv,
            "pvgis" => HorizonFormat::Pvgis,
            "pvsyst" => HorizonFormat::Pvsyst,
            _ => return Err(Thrown::new("the format must be 'csv', 'pvgis' or 'pvsyst'")),
        }))
    }
}

/// A pace is a speed and a climb, or nothing.
fn pace_of(pace: &[f64]) -> Option<Pace> {
    pace.first_chunk().map(|&[speed, climb]| Pace { speed, climb })
}

#[wasm_bindgen]
pub struct WebRoute(Rc<Route>);

#[wasm_bindgen]
impl WebRoute {
    /// All longitudes, then all latitudes, distances and elevations.
    pub fn columns(&self) -> Vec<f64> {
        let (lon, lat): (Vec<_>, Vec<_>) = self.0.points().iter().map(|at| (at.lon, at.lat)).unzip();
        [&lon, &lat, self.0.distances(), self.0.elevations()].concat()
    }

    pub fn breaks(&self) -> Vec<usize> {
        self.0.breaks().into()
    }

    /// Why the states that `states` gave may be wrong.
    #[wasm_bindgen(unchecked_return_type = "Promise<string[]>")]
    pub fn warnings(&self, start: f64, pace: Vec<f64>, states: Vec<u8>, stop: Promise) -> Promise {
        let route = self.0.clone();
        let states: Vec<_> =
            states.into_iter().map(|code| if code == 1 { SunState::Sun } else { SunState::Shade }).collect();
        unless(stop, async move {
            Ok(route.warnings(Timing { start: instant(start)?, pace: pace_of(&pace) }, &states).await?.into())
        })
    }

    /// As JSON.
    #[wasm_bindgen(unchecked_return_type = "Promise<string>")]
    pub fn assumptions(&self, stop: Promise) -> Promise {
        let route = self.0.clone();
        unless(stop, async move { Ok(serde_json::to_string(&route.assumptions().await?)?.into()) })
    }

    /// Throws the reason why the track's own times are of no use.
    #[wasm_bindgen(js_name = recordedStart)]
    pub fn recorded_start(&self) -> Result<f64, Thrown> {
        Ok(self.0.recorded_start()?.as_millisecond() as f64)
    }

    pub fn times(&self, start: f64, pace: &[f64]) -> Result<Vec<f64>, Thrown> {
        Ok(self.0.times(Timing { start: instant(start)?, pace: pace_of(pace) })?)
    }

    /// The states, and the shares of the distance in sun, in shade and unknown.
    #[wasm_bindgen(unchecked_return_type = "Promise<[Uint8Array, number, number, number]>")]
    pub fn states(&self, start: f64, pace: Vec<f64>, stop: Promise) -> Promise {
        let route = self.0.clone();
        unless(stop, async move {
            let states = route.states(Timing { start: instant(start)?, pace: pace_of(&pace) }).await?;
            let shares = route.shares(&states);
            Ok(js_sys::Array::of4(&codes(&states), &shares.sun.into(), &shares.shade.into(), &shares.unknown.into())
                .into())
        })
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array>")]
    pub fn chart(&self, starts: Vec<f64>, pace: Vec<f64>, columns: usize, stop: Promise) -> Promise {
        let route = self.0.clone();
        unless(stop, async move {
            let starts: Vec<_> = starts.into_iter().map(instant).collect::<Result<_, _>>()?;
            Ok(codes(&route.chart(&starts, pace_of(&pace), columns).await?))
        })
    }
}
