//! The raster engine. `www/src/headless/raster.ts` says what a request's members mean.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};
use jiff::{Timestamp, tz::Offset};
use js_sys::{Float32Array, Float64Array, Function, Promise};
use wasm_bindgen::prelude::*;

use super::{
    calls::{instant, span, unless},
    sight::tell,
    terrain::WebTerrain,
    thrown::Thrown,
};
use crate::{
    geo::{Bounds, LonLat},
    sight::{Cells, Grid, Measure, Projection, RasterSettings, Schedule, Sky, SunRaster},
    sun::{Sun, Weather},
};

/// Times are Unix milliseconds.
#[wasm_bindgen]
pub struct WebRasterRequest {
    cells: Cells,
    settings: RasterSettings,
    measure: Measure,
}

/// A function of the readers' module, from x and y to a longitude and a latitude.
struct Foreign(Function);

impl Projection for Foreign {
    fn to_lon_lat(&self, at: DVec2) -> Option<LonLat> {
        let place = self.0.call2(&JsValue::UNDEFINED, &at.x.into(), &at.y.into()).ok()?;
        let place = place.dyn_into::<Float64Array>().ok()?;
        Some(LonLat { lon: place.get_index(0), lat: place.get_index(1) })
    }
}

/// `clock` gives the seconds by which a place's clock is ahead of UTC at a time.
pub(super) fn offsets(clock: &Function) -> impl Fn(Timestamp) -> Offset {
    |at| {
        let seconds = clock.call1(&JsValue::UNDEFINED, &(at.as_millisecond() as f64).into()).ok();
        Offset::from_seconds(seconds.and_then(|seconds| seconds.as_f64()).unwrap_or(0.0) as i32).unwrap_or(Offset::UTC)
    }
}

#[wasm_bindgen]
impl WebRasterRequest {
    /// `place` is west, south, east and north or, with a `projection`, GDAL's geotransform.
    #[wasm_bindgen(constructor)]
    pub fn new(width: u32, height: u32, place: &[f64], projection: Option<Function>) -> Result<Self, Thrown> {
        let cells = match (place, projection) {
            (&[west, south, east, north], None) => {
                Grid::new(Bounds::new(west, south, east, north)?, width, height).into()
            }
            (&[x, a, b, y, c, d], Some(projection)) => {
                let placement = DAffine2::from_cols_array(&[a, c, b, d, x, y]);
                Cells::new(UVec2::new(width, height), placement, Arc::new(Foreign(projection)))?
            }
            _ => return Err(Thrown::new("bounds need four numbers, and a transform six")),
        };
        Ok(Self { cells, settings: RasterSettings::default(), measure: Measure::SkyView })
    }

    pub fn set(&mut self, height: f64, zoom: Option<u8>, rough: bool) {
        self.settings = RasterSettings { height, zoom, rough, ..RasterSettings::default() };
    }

    /// Chooses the measure. `times` are one moment, or the ends of a period; `air` is the turbidity and the albedo,
    /// or NaN for the usual.
    #[expect(clippy::too_many_arguments)]
    pub fn measure(
        &mut self,
        name: &str,
        times: &[f64],
        step: Option<f64>,
        clock: Option<Function>,
        between: Option<String>,
        by_month: bool,
        air: &[f64],
        weather: Option<Vec<f64>>,
    ) -> Result<(), Thrown> {
        let time = |index: usize| times.get(index).copied().unwrap_or(f64::NAN);
        let schedule = || {
            let mut schedule = match &clock {
                Some(clock) if times.len() == 1 => Schedule::day(instant(time(0))?, offsets(clock), step)?,
                Some(clock) => Schedule::new(span(time(0), time(1))?, step)?.on_clock(offsets(clock)),
                None => Schedule::new(span(time(0), time(1))?, step)?,
            };
            if let Some(hours) = &between {
                schedule = schedule.between(hours.parse()?)?;
            }
            Ok::<_, Thrown>(if by_month { schedule.by_month() } else { schedule })
        };
        let or = |index: usize, usual: f64| air.get(index).copied().filter(|value| !value.is_nan()).unwrap_or(usual);
        let weather = weather.map(|numbers| {
            Weather::from_numbers(&numbers).ok_or_else(|| Thrown::new("the weather is not from readWeather"))
        });
        let usual = Sky::default();
        let sky = Sky {
            weather: weather.transpose()?.map(Arc::new),
            turbidity: or(0, usual.turbidity),
            albedo: or(1, usual.albedo),
        };
        self.measure = match name {
            "shade" => Measure::Shade { sun: Sun::at_unix_ms(time(0))?, soft: false },
            "hours" => Measure::Hours(schedule()?),
            "energy" => Measure::Energy(schedule()?, sky),
            "light" => Measure::Light(schedule()?),
            _ => Measure::SkyView,
        };
        Ok(())
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct WebRaster {
    pub zoom: u8,
    pub bounds: Vec<f64>,
    /// The name and the unit of each band.
    pub bands: Vec<String>,
    /// Follows a title.
    pub method: String,
    pub warnings: Vec<String>,
    /// As JSON.
    pub assumptions: String,
    /// Row by row, with the bands of a cell side by side.
    pub values: Float32Array,
}

#[wasm_bindgen]
impl WebTerrain {
    /// The rows of a raster from `top`, a multiple of 256, up to `end`.
    #[wasm_bindgen(unchecked_return_type = "Promise<WebRaster>")]
    pub fn raster(&self, request: WebRasterRequest, top: u32, end: u32, progress: Function, stop: Promise) -> Promise {
        let terrain = self.terrain.clone();
        unless(stop, async move {
            let raster = SunRaster::new(&terrain, request.cells, request.measure, request.settings)?;
            let values = raster.rows(top..end, |share| tell(&progress, share)).await?;
            Ok(WebRaster {
                zoom: raster.zoom(),
                bounds: Bounds::of(raster.cells().area()).to_array().into(),
                bands: raster.bands().into_iter().flat_map(|band| [band.name, band.unit]).collect(),
                method: raster.method(),
                warnings: raster.warnings().await?,
                assumptions: serde_json::to_string(&raster.assumptions().await?)?,
                values: Float32Array::from(&values[..]),
            }
            .into())
        })
    }
}
