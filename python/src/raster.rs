//! The raster engine.

use std::{pin::pin, sync::Arc};

use futures::TryStreamExt;
use pyo3::{prelude::*, pybacked::PyBackedBytes, types::PyBytes};
use shadecast::{
    formats::{ForeignGrid, read_weather},
    glam::DAffine2,
    sight::{Backend, HeightFrom, Measure, RasterSettings, Sky, SunRaster, Window},
    sun::Body,
};

use crate::{
    clock::Period,
    error::{Result, invalid, zoom_of},
    scene::Scene,
    work::{wait, watch},
};

#[derive(FromPyObject)]
pub struct Grid {
    columns: u32,
    rows: u32,
    /// The first six members of an `Affine`.
    transform: [f64; 6],
    crs: String,
}

impl From<Grid> for ForeignGrid {
    fn from(Grid { columns, rows, transform: [a, b, c, d, e, f], crs }: Grid) -> Self {
        Self { size: [columns, rows].into(), placement: DAffine2::from_cols_array(&[a, d, b, e, c, f]), crs }
    }
}

/// The longitude and latitude at the middle of a grid, and why its cells may lie wrongly.
#[pyfunction]
pub fn middle_of(grid: Grid) -> Result<([f64; 2], Option<String>)> {
    let (cells, doubt) = ForeignGrid::from(grid).cells()?;
    Ok(([cells.middle().lon, cells.middle().lat], doubt))
}

/// What a raster shows, and how it is worked out.
#[derive(FromPyObject)]
pub struct Question {
    measure: String,
    /// For shade, its start is the moment.
    period: Option<Period>,
    by_month: bool,
    step: Option<f64>,
    height: f64,
    zoom: Option<i64>,
    from_ground: bool,
    backend: String,
    weather: Option<PyBackedBytes>,
    /// Without one, the sky is the scene's weather.
    turbidity: Option<f64>,
    albedo: f64,
}

impl Question {
    fn measure(&self, scene: &Scene) -> Result<Measure> {
        let sum = |period: &Period| {
            let schedule = period.schedule(self.step, self.by_month)?;
            Result::Ok(if self.by_month { schedule.by_month() } else { schedule })
        };
        Ok(match (&*self.measure, &self.period) {
            (measure @ ("shade" | "moon_shade"), Some(period)) => {
                let body = if measure == "shade" { Body::Sun } else { Body::Moon };
                Measure::Shade { sun: body.at(period.span()?.start).map_err(invalid)?, soft: false }
            }
            ("hours", Some(period)) => Measure::Hours(sum(period)?),
            ("energy", Some(period)) => {
                let mut sky = Sky::default();
                let weather = self.weather.as_deref().map(read_weather).transpose();
                sky.weather =
                    weather.map_err(|error| invalid(format!("cannot read the weather: {error}")))?.map(Arc::new);
                sky.weather = sky.weather.or(scene.own.weather().filter(|_| self.turbidity.is_none()).cloned());
                (sky.turbidity, sky.albedo) = (self.turbidity.unwrap_or(sky.turbidity), self.albedo);
                Measure::Energy(sum(period)?, sky)
            }
            ("light", Some(period)) => Measure::Light(period.schedule(self.step, true)?),
            ("sky_view", None) => Measure::SkyView,
            (other, _) => return Err(invalid(format!("there is no such measure as {other}"))),
        })
    }
}

#[pyclass(frozen, module = "shadecast._native")]
pub struct Raster(SunRaster);

#[pymethods]
impl Raster {
    #[new]
    fn new(py: Python<'_>, scene: &Scene, grid: Grid, question: Question) -> Result<Self> {
        py.detach(|| {
            let mut settings = RasterSettings::default();
            (settings.height, settings.zoom) = (question.height, zoom_of(question.zoom)?);
            settings.height_from = if question.from_ground { HeightFrom::Ground } else { HeightFrom::Surface };
            settings.backend = match &*question.backend {
                "auto" => Backend::Auto,
                "cpu" => Backend::Cpu,
                "gpu" => Backend::Gpu,
                other => return Err(invalid(format!("backend must be 'auto', 'cpu' or 'gpu', not '{other}'"))),
            };
            Ok(Self(SunRaster::new(
                scene.terrain(),
                ForeignGrid::from(grid).cells()?.0,
                question.measure(scene)?,
                settings,
            )?))
        })
    }

    #[getter]
    fn bands(&self) -> Vec<String> {
        self.0.bands().into_iter().map(|band| band.name).collect()
    }

    #[getter]
    fn method(&self) -> String {
        self.0.method()
    }

    #[getter]
    fn computed_on(&self) -> String {
        self.0.computed_on()
    }

    fn part(&self, column: u32, row: u32, columns: u32, rows: u32) -> Result<Self> {
        Ok(Self(self.0.part([column, row].into(), [columns, rows].into())?))
    }

    /// Calls `take` with each window's first column and row, its columns and rows, and the bytes of its values.
    /// Returns how many cells lie on unknown ground.
    fn run(&self, py: Python<'_>, take: Py<PyAny>, progress: Option<Py<PyAny>>) -> Result<usize> {
        watch(py, progress, async |done| {
            let (mut windows, mut unknown) = (pin!(self.0.windows(|_| true, |share| done.set(share))), 0);
            while let Some(Window { offset, size, values, unknown: own, .. }) = windows.try_next().await? {
                let bytes: Vec<_> = values.into_iter().map(f32::to_ne_bytes).collect();
                Python::attach(|py| {
                    take.call1(py, (offset.x, offset.y, size.x, size.y, PyBytes::new(py, bytes.as_flattened())))
                        .map(drop)
                })?;
                unknown += own;
            }
            Ok(unknown)
        })
    }

    fn assumptions(&self, py: Python<'_>) -> Result<String> {
        wait(py, async || Ok(shadecast::sight::Assumption::line(&self.0.assumptions().await?)))
    }

    fn warnings(&self, py: Python<'_>) -> Result<Vec<String>> {
        wait(py, async || Ok(self.0.warnings().await?))
    }
}
