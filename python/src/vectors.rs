//! Files of features, where GDAL cannot read them or must be told a layer; maps of results; and styles for QGIS.

use pyo3::prelude::*;
use pythonize::depythonize;
use shadecast::{
    formats::{self, FormatError, VectorFile, VectorOptions},
    geo::Band,
    results,
    scene::{Files, Layer, SceneError, Source},
};

use crate::{
    error::{Result, invalid},
    work::wait,
};

fn with_file<T: Send>(
    path: &str,
    options: &Bound<'_, PyAny>,
    read: impl FnOnce(VectorFile, &VectorOptions) -> std::result::Result<T, FormatError> + Send,
) -> Result<T> {
    let (py, options) = (options.py(), depythonize::<VectorOptions>(options)?);
    wait(py, async move || {
        let file = Files::default().vector_file(&Source::at(path))?;
        Ok(read(file, &options).map_err(|error| SceneError::of_vectors(path, options.purpose, error))?)
    })
}

/// The name of the layer that is meant, if there are several, and the warnings.
#[pyfunction]
pub fn chosen_layer(path: &str, options: &Bound<'_, PyAny>) -> Result<(Option<String>, Vec<String>)> {
    with_file(path, options, |file, options| file.check(options))
}

/// A layer as GeoJSON in WGS84, without its bad rings, and the warnings.
#[pyfunction]
pub fn read_vectors(path: &str, options: &Bound<'_, PyAny>) -> Result<(Vec<u8>, Vec<String>)> {
    with_file(path, options, |file, options| file.rewritten(options).map(|read| (read.geojson, read.warnings)))
}

/// A table of roofs, facades or streets as a map in one page.
#[pyfunction]
pub fn map_page(geojson: Vec<u8>, about: &Bound<'_, PyAny>) -> Result<String> {
    let (table, _) =
        formats::read_result(geojson).map_err(|error| invalid(format!("cannot make a map of this table: {error}")))?;
    Ok(results::map_page(&table, &depythonize(about)?))
}

/// Whether an address is that of vector tiles rather than of a file of features.
#[pyfunction]
pub fn is_tiled(address: &str) -> bool {
    matches!(Layer::buildings_at(address, None, None), Layer::BuildingTiles(_))
}

#[pyfunction]
pub fn qgis_style(name: String, unit: String, number: usize, range: [f32; 2]) -> String {
    formats::qgis_style(&Band { name, unit }, number, range)
}
