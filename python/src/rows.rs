//! The rows of a table: places, lines and polygons.

use std::collections::HashMap;

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use serde::Serialize;
use shadecast::{
    geo::{Degrees, LonLat, Shape, texels_at},
    sight::{self, Assumption, Exposure, HeightFrom, Options, Row, Site, Stand, SunState},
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

/// The rows' values, and what each stands on.
#[derive(Serialize)]
struct Table<T> {
    values: T,
    stands: Vec<Option<&'static str>>,
    assumptions: Vec<Assumption>,
    warnings: Vec<String>,
}

/// Each column by its name in the table, with NaN for a missing value.
fn columns_of(rows: &[Exposure]) -> HashMap<&'static str, Vec<f64>> {
    let column = |value: fn(&Exposure) -> f64| rows.iter().map(value).collect();
    HashMap::from([
        ("sun_hours", column(|row| row.hours)),
        ("first_sun", column(|row| row.sunlit.map_or(f64::NAN, |span| span.start.as_millisecond() as f64))),
        ("last_sun", column(|row| row.sunlit.map_or(f64::NAN, |span| span.end.as_millisecond() as f64))),
        ("min_sun_hours", column(|row| row.min_hours)),
        ("max_sun_hours", column(|row| row.max_hours)),
        ("sun_share", column(|row| row.sun_share)),
        ("unknown_share", column(|row| row.unknown_share)),
        ("vertical_sky_component", column(|row| row.sky_component)),
        ("sun_hours_low", column(|row| row.hours_range[0])),
        ("sun_hours_high", column(|row| row.hours_range[1])),
    ])
}

/// The values are the columns of hours. `clocks` says which of the periods is each row's.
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
        let stands = found.sites.iter().map(|row| row.stands_on.map(Stand::name)).collect();
        Ok(Table { values: columns_of(&found.sites), stands, assumptions: found.assumptions, warnings: found.warnings })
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
        let states: Vec<_> = found.states.into_iter().map(SunState::in_sun).collect();
        let stands = found.stands.into_iter().map(|stand| stand.map(Stand::name)).collect();
        Ok(Table { values: states, stands, assumptions: found.assumptions, warnings: found.warnings })
    })?;
    Ok(pythonize(py, &table)?)
}
