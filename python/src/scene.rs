//! A scene, and the queries that are put to it.

use std::path::PathBuf;

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use shadecast::{
    formats::{MAX_TEXT_SIZE, MAX_WEATHER_SIZE, Track, read_weather},
    geo::{Bounds, TileId},
    query::{Query, TrackPoint, ask},
    scene::{self, SavedScene, Source, StudySettings, read_limited},
    terrain::{Terrain, TileJson, TileStore},
};

use crate::{
    clock::clock_of,
    error::{Result, invalid, keyword_for},
    work::{wait, watch},
};

#[pyclass(frozen, module = "shadecast._native")]
pub struct Scene {
    pub own: scene::Scene,
    study: StudySettings,
    view: Option<Bounds>,
    /// The files on a disk that it was built from, but for tiles and for rasters that Python has opened.
    #[pyo3(get)]
    paths_read: Vec<PathBuf>,
}

impl Scene {
    pub fn new(own: scene::Scene, saved: SavedScene, paths_read: &[PathBuf]) -> Self {
        Self { own, study: saved.study, view: saved.view, paths_read: paths_read.into() }
    }

    pub fn terrain(&self) -> &Terrain {
        self.own.terrain()
    }

    fn in_weather(&self, path: Option<&PathBuf>) -> Result<scene::Scene> {
        let Some(path) = path else { return Ok(self.own.clone()) };
        let weather = read_weather(&read_limited(path, MAX_WEATHER_SIZE)?);
        let weather = weather.map_err(|error| invalid(format!("cannot read {}: {error}", path.display())))?;
        Ok(self.own.clone().in_weather(&Source::at(path.to_string_lossy()).name, weather))
    }
}

#[pymethods]
impl Scene {
    /// The answer to a query, on the clock of a `zone`. A file of `weather` replaces the scene's.
    fn ask<'py>(
        &self,
        query: &Bound<'py, PyAny>,
        zone: &str,
        weather: Option<PathBuf>,
        progress: Option<Py<PyAny>>,
    ) -> Result<Bound<'py, PyAny>> {
        let (py, query, clock) = (query.py(), depythonize::<Query>(query)?, clock_of(zone)?);
        let answer = watch(py, progress, async |done| {
            Ok(ask(&self.in_weather(weather.as_ref())?, &query, &clock, |share| done.set(share)).await?)
        })?;
        Ok(pythonize(py, &answer)?)
    }

    /// The longitude and latitude whose clock a query keeps.
    fn position_of(&self, query: &Bound<'_, PyAny>) -> Result<[f64; 2]> {
        Ok(depythonize::<Query>(query)?.position(&self.own).map(|place| [place.lon, place.lat])?)
    }

    /// What is in doubt about its layers, each with the keyword that may mend it.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.own
            .warnings()
            .iter()
            .map(|warning| format!("{}{}", warning.message, keyword_for(warning.remedy())))
            .collect()
    }

    /// The same as an answer repeats them.
    #[getter]
    fn plain_warnings(&self) -> Vec<String> {
        self.own.warnings_with([])
    }

    #[getter]
    fn sources<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, self.own.sources())?)
    }

    #[getter]
    fn study_settings<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.study)?)
    }

    /// The places of some points of a `model`, each of which may have a facing.
    fn places_in_model<'py>(
        &self,
        py: Python<'py>,
        model: Option<&str>,
        points: Vec<([f64; 3], Option<f64>)>,
    ) -> Result<Bound<'py, PyAny>> {
        let places = self.own.model_frame(model).and_then(|frame| frame.places(points));
        Ok(pythonize(py, &places.map_err(invalid)?)?)
    }

    #[getter]
    fn has_weather(&self) -> bool {
        self.own.weather().is_some()
    }

    #[getter]
    fn credit(&self) -> String {
        self.own.credit()
    }

    /// Those of the view that it was saved with, or else of its topmost layer.
    #[getter]
    fn focus(&self) -> Option<[f64; 4]> {
        self.view.or(self.own.focus()).map(Bounds::to_array)
    }

    #[getter]
    fn bounds(&self) -> Option<[f64; 4]> {
        self.terrain().coverage().bounds.map(Bounds::to_array)
    }

    /// The zoom whose texels are about as fine as its data.
    #[getter]
    fn data_zoom(&self) -> u8 {
        self.terrain().coverage().data_zoom.unwrap_or(self.terrain().coverage().max_zoom)
    }

    /// The description of the tiles that `tile` gives.
    #[getter]
    fn tile_json<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, &TileJson::of(self.terrain().coverage()))?)
    }

    /// A Terrarium PNG.
    fn tile(&self, py: Python<'_>, z: u8, x: u32, y: u32) -> Result<Vec<u8>> {
        if z > TileJson::MAX_ZOOM || x.max(y) >> z > 0 {
            return Err(invalid(format!("there is no tile {z}/{x}/{y}")));
        }
        wait(py, async || Ok(self.terrain().read(TileId { z, x, y }).await?.unwrap_or_default()))
    }
}

/// The `name`, the `points` and the `breaks` of a GPX file, as a query for a route has them.
#[pyfunction]
pub fn read_track<'py>(
    py: Python<'py>,
    path: PathBuf,
    encoding: Option<&str>,
) -> Result<(String, Bound<'py, PyAny>, Vec<usize>)> {
    let track = Track::from_gpx_in(read_limited(&path, MAX_TEXT_SIZE)?, encoding);
    let Track { name, points, breaks, .. } =
        track.map_err(|error| invalid(format!("cannot read {}: {error}", path.display())))?;
    Ok((name, pythonize(py, &Vec::from_iter(points.into_iter().map(TrackPoint::from)))?, breaks))
}
