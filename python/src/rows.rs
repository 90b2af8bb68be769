//! The rows of a table: places, lines and polygons.

use std::collections::HashMap;

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use serde::Serialize;
use shadecast::{
    geo::{Degrees, LonLat, Shape, texels_at},
    sight::{self, Assumption, HeightFrom, Options, Row, Site, Stand, SunState},
};

use crate::{
    clock::{Period, sun_at},
    error::Result,
    scene::Scene,
    work::watch,
};

type Line = Vec<[f64; 2]>;

/// Points, lines, and polygons as their rings.
type Parts = (Line, Vec<Line>, Vec<Vec<Line>>);

#[derive(FromPyObject)]
pub struct Rows {
    /// A longitude and latitude for each row.
    places: Line,
    heights: Vec<f64>,
    facings: Vec<Option<f64>>,
    #[pyo3(from_py_with = height_from)]
    height_from: HeightFrom,
    /// Of the rows that are more than one point.
    shapes: HashMap<usize, Parts>,
    zoom: Option<u8>,
    max_tiles: Option<usize>,
}

fn lon_lat(&[lon, lat]: &[f64; 2]) -> LonLat {
    LonLat { lon, lat }
}

fn height_from(name: &Bound<'_, PyAny>) -> PyResult<HeightFrom> {
    Ok(depythonize(name)?)
}

/// The degrees of a point of the compass.
#[pyfunction]
pub fn bearing(point: &str) -> Option<f64> {
    sight::compass_bearing(point)
}

impl Rows {
    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.zoom, options.max_tiles) = (self.zoom, self.max_tiles);
        options.height_from = self.height_from;
        options
    }

    /// The places that stand for a row, on a terrain of so many texels around the world, and whether it is a line.
    fn samples(&self, row: usize, texels: f64) -> (Vec<LonLat>, bool) {
        let (place, line) = (lon_lat(&self.places[row]), |line: &Line| line.iter().map(lon_lat).collect());
        let Some((points, lines, polygons)) = self.shapes.get(&row) else { return (vec![place], false) };
        let mut shape = Shape::default();
        (shape.points, shape.lines) = (line(points), lines.iter().map(line).collect());
        shape.polygons = polygons.iter().map(|rings| rings.iter().map(line).collect()).collect();
        (shape.samples(place.metres_per_unit().x / texels), shape.is_line())
    }
}

/// Each row's value and what it stands on.
#[derive(Serialize)]
struct Table<T> {
    values: Vec<T>,
    stands: Vec<Option<&'static str>>,
    assumptions: Vec<Assumption>,
    warnings: Vec<String>,
}

/// A row's value is the numbers of its `Exposure`. `clocks` says which of the periods is each row's.
#[pyfunction]
pub fn exposures<'py>(
    py: Python<'py>,
    scene: &Scene,
    rows: Rows,
    periods: Vec<Period>,
    clocks: Vec<usize>,
    enough: f64,
    progress: Option<Py<PyAny>>,
) -> Result<Bound<'py, PyAny>> {
    let table = watch(py, progress, async |done| {
        let (periods, options) = (periods.iter().map(Period::spans).collect::<Result<Vec<_>>>()?, rows.options());
        let texels = texels_at(options.zoom_over(scene.terrain()));
        let site = |row| {
            let (places, is_line) = rows.samples(row, texels);
            let facing = rows.facings[row].map(Degrees);
            Row { site: Site { places, height: rows.heights[row], facing, period: clocks[row] }, is_line }
        };
        let sites = (rows.places.len(), site);
        let found =
            sight::exposures(scene.terrain(), sites, &periods, enough, &options, |share| done.set(share)).await?;
        let (numbers, stands) =
            found.sites.iter().map(|row| (row.to_numbers(), row.stands_on.map(Stand::name))).unzip();
        Ok(Table { values: numbers, stands, assumptions: found.assumptions, warnings: found.warnings })
    })?;
    Ok(pythonize(py, &table)?)
}

/// A row's value is whether it has sun.
#[pyfunction]
pub fn sun_states<'py>(
    py: Python<'py>,
    scene: &Scene,
    rows: Rows,
    instant: i64,
    progress: Option<Py<PyAny>>,
) -> Result<Bound<'py, PyAny>> {
    let table = watch(py, progress, async |done| {
        let (sun, options) = (sun_at(instant)?, rows.options());
        let (count, sighting) = (rows.places.len(), |row: usize| (lon_lat(&rows.places[row]), sun));
        let stance = |row: usize| (rows.heights[row], rows.facings[row].map(Degrees));
        let progress = |rows| done.set(rows as f64 / count as f64);
        let found = sight::explained_states(scene.terrain(), count, sighting, stance, &options, progress).await?;
        let states = found.states.into_iter().map(SunState::in_sun).collect();
        let stands = found.stands.into_iter().map(|stand| stand.map(Stand::name)).collect();
        Ok(Table { values: states, stands, assumptions: found.assumptions, warnings: found.warnings })
    })?;
    Ok(pythonize(py, &table)?)
}
