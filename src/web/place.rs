//! A place with its skyline.

use js_sys::Promise;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    calls::unless,
    clock::Clock,
    questions::Sight,
    records::Weather,
    terrain::WebTerrain,
    thrown::Thrown,
    values::{LngLat, TimeSpan, each_to_js, given, instant, span, spans_to_js},
};
use crate::{
    geo::Degrees,
    sight::{Assumption, Energy, GuessedBuilding, Place, Span, StandsOn, Taker, WeatherEnergy},
    sun::{Body, Panel, TimeOutOfRange},
};

/// A place on its way to another thread. Only the module reads its members.
#[derive(Serialize, Deserialize, Tsify)]
#[serde(transparent)]
#[tsify(type = "object")]
pub struct SurveyedPlace(Place);

/// What holds of a place at any date. `Place` in `www/src/headless/place.ts` says what each member means.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PlaceFacts {
    elevation: f64,
    zoom: u8,
    horizon: Vec<Degrees>,
    horizon_distance: Vec<f64>,
    crowns: Vec<Vec<[Degrees; 2]>>,
    overhangs: Vec<Vec<[Degrees; 2]>>,
    facing: Option<Degrees>,
    stands_on: StandsOn,
    vertical_sky_component: Option<f64>,
    vertical_sky_component_bare: Option<f64>,
    assumptions: Vec<Assumption>,
}

/// A solar panel, and the year of its sun.
#[derive(Deserialize, Tsify)]
pub struct PanelOptions {
    /// Degrees from 0 (flat) to 90 (upright).
    tilt: f64,
    /// Where it faces, in degrees clockwise from north.
    azimuth: f64,
    year: i32,
    /// Linke turbidity: 2 is clean mountain air, 5 is haze, and 3 is taken if absent.
    #[tsify(optional)]
    turbidity: Option<f64>,
    /// The share of light that the ground reflects: 0.2 if absent.
    #[tsify(optional)]
    albedo: Option<f64>,
}

impl PanelOptions {
    fn panel(&self) -> Panel {
        let usual = Panel::new(Degrees(self.tilt), Degrees(self.azimuth));
        let turbidity = self.turbidity.unwrap_or(usual.turbidity);
        Panel { turbidity, albedo: self.albedo.unwrap_or(usual.albedo), ..usual }
    }

    fn year(&self) -> Result<i16, TimeOutOfRange> {
        self.year.try_into().map_err(|_| TimeOutOfRange)
    }
}

/// The hours of sun if the buildings whose heights are guessed are high, and if they are low.
#[derive(Serialize, Tsify)]
#[tsify(type = "[low: number, high: number]")]
pub struct HoursRange([f64; 2]);

#[wasm_bindgen]
impl WebTerrain {
    pub async fn survey(&self, at: Ts<LngLat>, options: Ts<Sight>, stop: Promise) -> Result<Ts<SurveyedPlace>, Thrown> {
        unless(stop, async {
            let place = Place::survey(&self.terrain, given(at)?.on_map()?, &given(options)?.options()).await?;
            Ok(SurveyedPlace(place).into_ts()?)
        })
        .await
    }
}

#[wasm_bindgen]
pub struct WebPlace(Place);

#[wasm_bindgen]
impl WebPlace {
    #[wasm_bindgen(constructor)]
    pub fn new(surveyed: Ts<SurveyedPlace>) -> Result<WebPlace, Thrown> {
        Ok(Self(surveyed.to_rust()?.0))
    }

    pub fn surveyed(&self) -> Result<Ts<SurveyedPlace>, Thrown> {
        Ok(SurveyedPlace(self.0.clone()).into_ts()?)
    }

    #[wasm_bindgen(js_name = litBy)]
    pub fn lit_by(&self, body: Ts<Body>) -> Result<WebPlace, Thrown> {
        Ok(Self(self.0.clone().lit_by(given(body)?)))
    }

    pub fn facts(&self) -> Result<Ts<PlaceFacts>, Thrown> {
        let place = &self.0;
        let azimuths = || (0..360).map(|azimuth| Degrees(azimuth.into()));
        let facts = PlaceFacts {
            elevation: place.elevation(),
            zoom: place.zoom(),
            horizon: place.horizon(),
            horizon_distance: azimuths().map(|azimuth| place.skyline_distance(azimuth)).collect(),
            crowns: azimuths().map(|azimuth| place.crowns(azimuth)).collect(),
            overhangs: azimuths().map(|azimuth| place.overhangs(azimuth)).collect(),
            facing: place.facing(),
            stands_on: place.stands_on().clone(),
            vertical_sky_component: place.vertical_sky_component(true),
            vertical_sky_component_bare: place.vertical_sky_component(false),
            assumptions: place.assumptions().into(),
        };
        Ok(facts.into_ts()?)
    }

    #[wasm_bindgen(js_name = inSun)]
    pub fn in_sun(&self, time: f64) -> Result<bool, Thrown> {
        Ok(self.0.in_sun(instant(time)?)?)
    }

    pub fn intervals(&self, from: f64, to: f64) -> Result<Vec<Ts<TimeSpan>>, Thrown> {
        spans_to_js(self.0.intervals(span(from, to)?)?)
    }

    pub fn dappled(&self, from: f64, to: f64) -> Result<Vec<Ts<TimeSpan>>, Thrown> {
        spans_to_js(self.0.dappled(span(from, to)?)?)
    }

    pub fn hours(&self, from: f64, to: f64) -> Result<f64, Thrown> {
        Ok(self.0.hours(span(from, to)?)?)
    }

    #[wasm_bindgen(js_name = hoursRange)]
    pub fn hours_range(&self, from: f64, to: f64) -> Result<Ts<HoursRange>, Thrown> {
        Ok(HoursRange(self.0.hours_range(span(from, to)?)?).into_ts()?)
    }

    #[wasm_bindgen(js_name = guessedBuildings)]
    pub fn guessed_buildings(&self, from: f64, to: f64) -> Result<Vec<Ts<GuessedBuilding>>, Thrown> {
        each_to_js(self.0.guessed_buildings(span(from, to)?)?)
    }

    pub fn takers(&self, from: f64, to: f64) -> Result<Vec<Ts<Taker>>, Thrown> {
        each_to_js(self.0.takers(span(from, to)?)?)
    }

    pub fn warnings(&self, from: f64, to: f64, zone: Option<String>) -> Result<Vec<String>, Thrown> {
        let period = span(from, to)?;
        let Some(zone) = zone else { return Ok(self.0.warnings(period)?) };
        Clock::read(&zone, |clock| Ok(self.0.warnings_on(period, |at| clock.iso(at))?))
    }

    pub fn energy(&self, panel: Ts<PanelOptions>) -> Result<Ts<Energy>, Thrown> {
        let options = given(panel)?;
        Ok(self.0.energy(&options.panel(), options.year()?)?.into_ts()?)
    }

    #[wasm_bindgen(js_name = weatherEnergy)]
    pub fn weather_energy(&self, weather: Ts<Weather>, panel: Ts<PanelOptions>) -> Result<Ts<WeatherEnergy>, Thrown> {
        Ok(self.in_weather(weather, panel)?.into_ts()?)
    }

    #[wasm_bindgen(js_name = hourlyEnergyCsv)]
    pub fn hourly_energy_csv(
        &self,
        weather: Ts<Weather>,
        panel: Ts<PanelOptions>,
        zone: &str,
    ) -> Result<String, Thrown> {
        Clock::read(zone, |clock| Ok(self.in_weather(weather, panel)?.hourly_csv(|at| clock.iso(at))))
    }

    /// The text of a file, as `shadecast point` prints it for the days between `edges`.
    pub fn report(&self, edges: &[f64], csv: bool, zone: &str) -> Result<String, Thrown> {
        let days = days_between(edges)?;
        Clock::read(zone, |clock| {
            let iso = |at| clock.iso(at);
            Ok(match self.0.body() {
                Body::Sun if csv => self.0.report(&days, zone, iso)?.to_csv(),
                Body::Sun => serde_json::to_string(&self.0.report(&days, zone, iso)?)? + "\n",
                Body::Moon if csv => self.0.moon_report(&days, zone, iso)?.to_csv(),
                Body::Moon => serde_json::to_string(&self.0.moon_report(&days, zone, iso)?)? + "\n",
            })
        })
    }

    /// Without a `name`, the place is called by its coordinates.
    pub fn calendar(&self, edges: &[f64], name: Option<String>, now: f64, zone: &str) -> Result<String, Thrown> {
        let at = self.0.stands_on().position;
        let name = name.unwrap_or_else(|| format!("{:.5}, {:.5}", at.lat, at.lon));
        Clock::read(zone, |clock| {
            Ok(self.0.calendar(&days_between(edges)?, &name, instant(now)?, |at| clock.iso(at))?)
        })
    }

    #[wasm_bindgen(js_name = horizonFile)]
    pub fn horizon_file(&self, format: &str) -> Result<String, Thrown> {
        Ok(self.0.horizon_file(format.parse().map_err(Thrown::new)?))
    }

    fn in_weather(&self, weather: Ts<Weather>, panel: Ts<PanelOptions>) -> Result<WeatherEnergy, Thrown> {
        let options = given(panel)?;
        Ok(self.0.weather_energy(&options.panel(), &given(weather)?.into_year()?, options.year()?)?)
    }
}

fn days_between(edges: &[f64]) -> Result<Vec<Span>, TimeOutOfRange> {
    edges.windows(2).map(|day| span(day[0], day[1])).collect()
}
