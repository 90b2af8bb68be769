//! The library's errors as exceptions.

use pyo3::{
    exceptions::{PyOSError, PyValueError},
    prelude::*,
};
use shadecast::{
    formats::FormatError,
    query::QueryError,
    scene::{Remedy, SceneError},
    sight::SightError,
    terrain,
};

pyo3::create_exception!(shadecast, TerrainError, PyOSError, "Elevation or buildings could not be read.");

pub struct Error(PyErr);

pub type Result<T> = std::result::Result<T, Error>;

pub fn invalid(reason: impl ToString) -> Error {
    Error(PyValueError::new_err(reason.to_string()))
}

/// A terrain zoom as Python gave it.
pub fn zoom_of(given: Option<i64>) -> Result<Option<u8>> {
    match given {
        Some(zoom) if !(0..=22).contains(&zoom) => Err(invalid(format!("zoom must be 0 to 22, not {zoom}"))),
        _ => Ok(given.map(|zoom| zoom as u8)),
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<terrain::TerrainError> for Error {
    fn from(error: terrain::TerrainError) -> Self {
        Self(TerrainError::new_err(error.to_string()))
    }
}

impl From<SightError> for Error {
    fn from(error: SightError) -> Self {
        match error {
            SightError::Terrain(error) => error.into(),
            SightError::TooManyTiles { .. } => invalid(format!("{error}; lower zoom= or raise max_tiles=")),
            error => invalid(error),
        }
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        if let QueryError::Sight(error) = error { error.into() } else { invalid(error) }
    }
}

impl From<pythonize::PythonizeError> for Error {
    fn from(error: pythonize::PythonizeError) -> Self {
        invalid(error)
    }
}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        SceneError::of_rasters(error).into()
    }
}

impl From<SceneError> for Error {
    fn from(error: SceneError) -> Self {
        match error {
            SceneError::Terrain(error) => error.into(),
            SceneError::Ground(error) => error.into(),
            SceneError::Io(message) => Self(TerrainError::new_err(message)),
            error => invalid(format!("{error}{}", keyword_for(error.remedy()))),
        }
    }
}

/// What ends a message that has a remedy.
pub fn keyword_for(remedy: Option<Remedy>) -> &'static str {
    remedy.map_or("", |remedy| match remedy {
        Remedy::Crs => " (rio.write_crs, or cloud_crs= for a point cloud)",
        Remedy::ZUnit => " (z_unit=)",
        Remedy::ModelCrs => " (Model's crs=)",
        Remedy::ModelAt => " (Model's at=)",
        Remedy::ModelScale => " (Model's scale=)",
        Remedy::Columns => " (columns=)",
        Remedy::Encoding => " (encoding=)",
        Remedy::ModelUp => " (Model's up=)",
        Remedy::VectorCrs => " (VectorFile's crs=)",
        Remedy::Layer(_) => " (VectorFile's layer=)",
        Remedy::BuildingTiles => " as buildings=",
    })
}
