//! One place, with its skyline.

use pyo3::prelude::*;
use shadecast::{
    geo::{Degrees, LonLat},
    sight::{self, Options, Stand},
    sun::Panel,
};

use crate::{
    clock::{Period, instant},
    error::{Result, invalid, zoom_of},
    rows::{Assumed, assumed, height_from},
    terrain::Terrain,
    work::wait,
};

#[pyclass(frozen, module = "shadecast._native")]
pub struct Place(sight::Place);

#[pymethods]
impl Place {
    /// `stance` is the height, what that counts from, and the way that a window faces.
    #[new]
    fn new(
        py: Python<'_>,
        terrain: &Terrain,
        at: [f64; 2],
        stance: (f64, String, Option<f64>),
        zoom: Option<i64>,
    ) -> Result<Self> {
        let (at, mut options) = (LonLat::new(at[0], at[1]).map_err(invalid)?, Options::default());
        (options.height, options.height_from) = (stance.0, height_from(&stance.1)?);
        (options.facing, options.zoom) = (stance.2.map(Degrees), zoom_of(zoom)?);
        wait(py, async || Ok(Self(sight::Place::survey(&terrain.own, at, &options).await?)))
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

    #[getter]
    fn assumptions(&self) -> Assumed {
        assumed(self.0.assumptions())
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
