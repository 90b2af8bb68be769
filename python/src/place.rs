//! One place, with its skyline.

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use shadecast::{
    geo::{Degrees, LonLat},
    query::EyeQuery,
    sight::{self, Options, Stand, Summit},
    sun::Panel,
};

use crate::{
    clock::{Period, instant},
    error::{Result, invalid},
    scene::Scene,
    work::wait,
};

#[pyclass(frozen, module = "shadecast._native")]
pub struct Place(sight::Place);

#[pymethods]
impl Place {
    /// With `summit`, it moves to the data's own top within 150 m, if there is one.
    #[new]
    fn new(scene: &Scene, at: [f64; 2], eye: &Bound<'_, PyAny>, summit: bool) -> Result<Self> {
        let (at, options) = (LonLat::new(at[0], at[1]).map_err(invalid)?, Options::from(depythonize::<EyeQuery>(eye)?));
        wait(eye.py(), async || {
            let top = if summit { Summit::near(scene.terrain(), at, &options).await? } else { None };
            Ok(Self(sight::Place::survey(scene.terrain(), top.map_or(at, |top| top.at), &options).await?))
        })
    }

    #[getter]
    fn position(&self) -> [f64; 2] {
        [self.0.position().lon, self.0.position().lat]
    }

    #[getter]
    fn elevation(&self) -> f64 {
        self.0.elevation()
    }

    #[getter]
    fn horizon(&self) -> Vec<f64> {
        self.0.horizon().iter().map(|altitude| altitude.0).collect()
    }

    fn horizon_file(&self, format: &str) -> Result<String> {
        Ok(self.0.horizon_file(format.parse().map_err(invalid)?))
    }

    #[getter]
    fn assumptions<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, self.0.assumptions())?)
    }

    fn takers<'py>(&self, py: Python<'py>, period: Period) -> Result<Bound<'py, PyAny>> {
        let period = period.span()?;
        Ok(pythonize(py, &py.detach(|| self.0.takers(period))?)?)
    }

    #[getter]
    fn stands_on(&self) -> &'static str {
        Stand::from(self.0.stands_on().kind).name()
    }

    fn hours_range(&self, py: Python<'_>, period: Period) -> Result<[f64; 2]> {
        let add =
            |sums: [f64; 2], span| Ok(self.0.hours_range(span).map(|own| [sums[0] + own[0], sums[1] + own[1]])?);
        py.detach(|| period.spans()?.into_iter().try_fold([0.0; 2], add))
    }

    fn vertical_sky_component(&self, in_leaf: bool) -> Option<f64> {
        self.0.vertical_sky_component(in_leaf)
    }

    fn warnings(&self, py: Python<'_>, period: Period) -> Result<Vec<String>> {
        py.detach(|| Ok(self.0.warnings(period.span()?)?))
    }

    fn intervals(&self, py: Python<'_>, period: Period) -> Result<Vec<[i64; 2]>> {
        py.detach(|| {
            let found: Vec<_> =
                period.spans()?.into_iter().map(|span| Ok(self.0.intervals(span)?)).collect::<Result<_>>()?;
            Ok(found.concat().iter().map(|span| [span.start, span.end].map(|at| at.as_millisecond())).collect())
        })
    }

    fn in_sun(&self, py: Python<'_>, instants: Vec<i64>) -> Result<Vec<bool>> {
        py.detach(|| instants.into_iter().map(|at| Ok(self.0.in_sun(instant(at)?)?)).collect())
    }

    /// The mean W/m² on a panel from the sun's disc, the sky and the ground, in the intervals of one `length` that
    /// have these `starts`. The panel is its tilt, azimuth and albedo; `weather` has beam, diffuse and global.
    fn irradiance(
        &self,
        py: Python<'_>,
        starts: Vec<i64>,
        length: u32,
        weather: Vec<[f64; 3]>,
        panel: [f64; 3],
    ) -> Result<Vec<[f64; 3]>> {
        let [tilt, azimuth, albedo] = panel;
        let mut panel = Panel::new(Degrees(tilt), Degrees(azimuth));
        panel.albedo = albedo;
        py.detach(|| Ok(self.0.irradiance(&panel, &starts, length, &weather)?))
    }
}
