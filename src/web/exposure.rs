//! A period's sun on the rows of a table, and a panel's year in real weather.

use js_sys::{Array, Float64Array, Function, Promise};
use wasm_bindgen::prelude::*;

use super::{
    calls::{span, unless},
    raster::offsets,
    remote::unpack,
    sight::{WebSight, tell},
    terrain::WebTerrain,
    thrown::Thrown,
};
use crate::{
    geo::{Degrees, LonLat},
    sight::{ClockHours, Exposure, Place, Site, Span, exposures},
    sun::{Panel, TimeOutOfRange, Weather},
};

/// Rows with their places, their heights and their period.
#[wasm_bindgen]
pub struct WebSites {
    places: Vec<LonLat>,
    /// Where each row's places begin, and where the last row's end.
    firsts: Vec<u32>,
    heights: Vec<f64>,
    /// NaN for a row that faces no way.
    facings: Vec<f64>,
    /// 1 for a row that is a line.
    lines: Vec<u8>,
    period: Vec<Span>,
}

#[wasm_bindgen]
impl WebSites {
    #[wasm_bindgen(constructor)]
    pub fn new(
        lon: &[f64],
        lat: &[f64],
        firsts: Vec<u32>,
        heights: Vec<f64>,
        facings: Vec<f64>,
        lines: Vec<u8>,
    ) -> Self {
        let places = lon.iter().zip(lat).map(|(&lon, &lat)| LonLat { lon, lat }).collect();
        Self { places, firsts, heights, facings, lines, period: Vec::new() }
    }

    /// `between` is clock times such as `09:00-17:00`, on the `clock` that gives a zone's offset in seconds.
    pub fn during(&mut self, from: f64, to: f64, between: Option<String>, clock: Function) -> Result<(), Thrown> {
        let (period, hours) = (span(from, to)?, between.map(|hours| hours.parse::<ClockHours>()).transpose()?);
        self.period = hours.map_or(Ok(vec![period]), |hours| hours.spans(period, offsets(&clock)))?;
        Ok(())
    }
}

#[wasm_bindgen]
impl WebTerrain {
    /// The numbers of each row's `Exposure`, warnings, and the assumptions as JSON.
    #[wasm_bindgen(unchecked_return_type = "Promise<[Float64Array, string[], string]>")]
    pub fn exposures(
        &self,
        sites: WebSites,
        enough: f64,
        sight: WebSight,
        progress: Function,
        stop: Promise,
    ) -> Promise {
        let (terrain, WebSites { places, firsts, heights, facings, lines, period }) = (self.terrain.clone(), sites);
        unless(stop, async move {
            let within = |row: usize| (firsts[row] - firsts[0]) as usize;
            let site = |row| Site {
                places: places[within(row)..within(row + 1)].into(),
                height: heights[row],
                facing: Some(Degrees(facings[row])).filter(|facing| !facing.0.is_nan()),
                period: 0,
                is_line: lines[row] == 1,
            };
            let (periods, progress) = ([period], |share| tell(&progress, share));
            let found = exposures(&terrain, (heights.len(), site), &periods, enough, &sight.0, progress).await?;
            let numbers: Vec<_> = found.sites.iter().flat_map(Exposure::to_numbers).collect();
            let assumptions = serde_json::to_string(&found.assumptions)?;
            Ok(Array::of3(&Float64Array::from(&numbers[..]), &found.warnings.into(), &assumptions.into()).into())
        })
    }
}

/// JSON or, with a `clock` that writes a time, the hourly CSV. `place` is a packed one, and `panel` the tilt, the
/// azimuth, the albedo or NaN, and the year.
#[wasm_bindgen(js_name = weatherEnergy)]
pub fn weather_energy(place: &[u8], weather: &[f64], panel: &[f64], clock: Option<Function>) -> Result<String, Thrown> {
    let (Some(weather), &[tilt, azimuth, albedo, year]) = (Weather::from_numbers(weather), panel) else {
        return Err(Thrown::new("the weather is not from readWeather"));
    };
    let usual = Panel::new(Degrees(tilt), Degrees(azimuth));
    let panel = Panel { albedo: if albedo.is_nan() { usual.albedo } else { albedo }, ..usual };
    let year = (year as i32).try_into().map_err(|_| TimeOutOfRange)?;
    let energy = unpack::<Place>(place)?.weather_energy(&panel, &weather, year)?;
    let Some(clock) = clock else { return Ok(serde_json::to_string(&energy)?) };
    Ok(energy.hourly_csv(|time| {
        let text = clock.call1(&JsValue::UNDEFINED, &(time.as_millisecond() as f64).into());
        text.ok().and_then(|text| text.as_string()).unwrap_or_default()
    }))
}
