//! The raster engine.

use std::{cell::OnceCell, rc::Rc, sync::Arc};

use glam::{DAffine2, DVec2, UVec2};
use js_sys::{Float64Array, Function, Promise};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    calls::{tell, unless},
    clock::Clock,
    questions::DateOrPeriod,
    records::{RasterBand, Weather},
    terrain::WebTerrain,
    thrown::Thrown,
    values::{Js, given, instant},
};
use crate::{
    compute,
    geo::{Bounds, LonLat},
    sight::{
        Assumption, Backend, Cells, Grid, HeightFrom, Measure, Projection, RasterSettings, Schedule, Sky, SunRaster,
    },
    sun::Sun,
};

/// What a raster shows. With a `date`, `hours`, `energy` and `light` are those of its day in `timeZone`.
#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum RasterMeasure {
    Shade,
    Hours,
    Energy,
    Sky,
    Light,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum RasterPlacement {
    /// West, south, east and north of Web Mercator pixels.
    Bounds(Vec<f64>),
    /// GDAL's geotransform, in the CRS of a projection.
    Transform(Vec<f64>),
}

/// `RasterRequest` in `www/src/headless/raster.ts` says what each member means.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RasterQuestion {
    width: u32,
    height: u32,
    placement: RasterPlacement,
    measure: RasterMeasure,
    when: Option<DateOrPeriod>,
    step_minutes: Option<f64>,
    time_zone: Option<String>,
    between: Option<String>,
    by_month: bool,
    turbidity: Option<f64>,
    albedo: Option<f64>,
    weather: Option<Weather>,
    above: f64,
    height_from: HeightFrom,
    backend: Backend,
    zoom: Option<u8>,
    rough: bool,
}

impl RasterQuestion {
    #[expect(clippy::arc_with_non_send_sync)]
    fn cells(&self, projection: Option<ForeignProjection>) -> Result<Cells, Thrown> {
        match (&self.placement, projection) {
            (RasterPlacement::Bounds(bounds), _) => {
                let &[west, south, east, north] = &bounds[..] else {
                    return Err(Thrown::new("bounds need four numbers"));
                };
                Ok(Grid::new(Bounds::new(west, south, east, north)?, self.width, self.height).into())
            }
            (RasterPlacement::Transform(transform), projection) => {
                let (&[x, a, b, y, c, d], Some(projection)) = (&transform[..], projection) else {
                    return Err(Thrown::new("a transform needs six numbers and a CRS"));
                };
                let placement = DAffine2::from_cols_array(&[a, c, b, d, x, y]);
                Ok(Cells::new(UVec2::new(self.width, self.height), placement, Arc::new(projection))?)
            }
        }
    }

    fn schedule(&self) -> Result<Schedule, Thrown> {
        let step = self.step_minutes;
        let mut schedule = match (self.when, &self.time_zone) {
            (Some(DateOrPeriod::Date(time)), Some(zone)) => {
                Clock::read(zone, |clock| Ok(Schedule::day(instant(time)?, |at| clock.offset(at), step)?))?
            }
            (Some(DateOrPeriod::Period(period)), Some(zone)) => {
                Clock::read(zone, |clock| Ok(Schedule::new(period.span()?, step)?.on_clock(|at| clock.offset(at))))?
            }
            (Some(DateOrPeriod::Period(period)), None) => Schedule::new(period.span()?, step)?,
            _ => return Err(Thrown::new("this measure needs a period, or a date and a timeZone")),
        };
        if let Some(hours) = &self.between {
            schedule = schedule.between(hours.parse()?)?;
        }
        Ok(if self.by_month { schedule.by_month() } else { schedule })
    }

    fn into_measure(self) -> Result<Measure, Thrown> {
        Ok(match (self.measure, self.when) {
            (RasterMeasure::Shade, Some(DateOrPeriod::Date(time))) => {
                Measure::Shade { sun: Sun::at_unix_ms(time)?, soft: false }
            }
            (RasterMeasure::Shade, _) => return Err(Thrown::new("shade needs a date")),
            (RasterMeasure::Hours, _) => Measure::Hours(self.schedule()?),
            (RasterMeasure::Light, _) => Measure::Light(self.schedule()?),
            (RasterMeasure::Sky, _) => Measure::SkyView,
            (RasterMeasure::Energy, _) => {
                let schedule = self.schedule()?;
                let usual = Sky::default();
                let sky = Sky {
                    weather: self.weather.map(Weather::into_year).transpose()?.map(Arc::new),
                    turbidity: self.turbidity.unwrap_or(usual.turbidity),
                    albedo: self.albedo.unwrap_or(usual.albedo),
                };
                Measure::Energy(schedule, sky)
            }
        })
    }
}

/// A function of the readers' module, from x and y to a longitude and a latitude or to nothing.
struct ForeignProjection {
    function: Function,
    /// What it first threw. The engine would take that for a cell that lies nowhere on earth.
    failure: Rc<OnceCell<JsValue>>,
}

impl Projection for ForeignProjection {
    fn to_lon_lat(&self, at: DVec2) -> Option<LonLat> {
        match self.function.call2(&JsValue::UNDEFINED, &at.x.into(), &at.y.into()) {
            Ok(place) => place.dyn_ref().map(|at: &Float64Array| LonLat { lon: at.get_index(0), lat: at.get_index(1) }),
            Err(thrown) => {
                self.failure.get_or_init(|| thrown);
                None
            }
        }
    }
}

/// Some rows of a raster, and what holds for all of it.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RasterStrip {
    zoom: u8,
    bounds: [f64; 4],
    bands: Vec<RasterBand>,
    /// How it was made, in words that follow a title.
    method: String,
    computed_on: String,
    /// Whether a GPU has done all the work.
    is_from_gpu: bool,
    assumptions: Vec<Assumption>,
    warnings: Vec<String>,
}

/// What comes of asking for some rows.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum RasterOutcome {
    Made(RasterStrip),
    /// The backend was not `cpu`, and no GPU takes the work, which several workers may then share. If the work was
    /// worth a GPU, this is the reason, as a clause that follows "since".
    LeftToCpu(Option<String>),
}

/// Why the GPU that this thread has tried to open is of no use.
async fn lack_of_gpu(backend: Backend) -> Option<String> {
    match compute::is_open().then(compute::open)?.await {
        Ok(gpu) if backend == Backend::Auto && !gpu.driver.is_hardware() => {
            Some(format!("{} is a program that stands in for a GPU", gpu.driver.name()))
        }
        opened => opened.err(),
    }
}

#[wasm_bindgen]
impl WebTerrain {
    /// The rows of a raster from `top`, a multiple of 256, up to `end`.
    pub async fn raster(
        &self,
        question: Ts<RasterQuestion>,
        projection: Option<Function>,
        top: u32,
        end: u32,
        progress: Function,
        stop: Promise,
    ) -> Result<Ts<RasterOutcome>, Thrown> {
        let failure = Rc::new(OnceCell::new());
        let projection = projection.map(|function| ForeignProjection { function, failure: failure.clone() });
        let outcome = unless(stop, async {
            let question = given(question)?;
            let RasterQuestion { above: height, height_from, backend, zoom, rough, .. } = question;
            let settings = RasterSettings { height, height_from, backend, zoom, rough, ..RasterSettings::default() };
            let raster =
                SunRaster::new(&self.terrain, question.cells(projection)?, question.into_measure()?, settings)?;
            if backend != Backend::Cpu && !raster.has_gpu().await {
                return Ok(RasterOutcome::LeftToCpu(lack_of_gpu(backend).await));
            }
            let samples = raster.rows(top..end, |share| tell(&progress, share)).await?;
            let band_count = raster.bands().len();
            let bands = raster.bands().into_iter().enumerate().map(|(index, band)| RasterBand {
                name: band.name,
                unit: band.unit,
                values: match band_count {
                    1 => Js::of(&samples),
                    _ => samples.iter().skip(index).step_by(band_count).copied().collect(),
                },
            });
            Ok(RasterOutcome::Made(RasterStrip {
                zoom: raster.zoom(),
                bounds: Bounds::of(raster.cells().area()).to_array(),
                bands: bands.collect(),
                method: raster.method(),
                computed_on: raster.computed_on(),
                is_from_gpu: raster.has_gpu().await,
                warnings: raster.warnings().await?,
                assumptions: raster.assumptions().await?,
            }))
        })
        .await;
        match failure.get() {
            Some(thrown) => Err(Thrown::again(thrown)),
            None => Ok(outcome?.into_ts()?),
        }
    }
}
