//! `shadecast._native`: the library's specs, queries and answers, which cross as dictionaries by `pythonize`. The
//! package beside this folder speaks xarray and pandas, and `_native.pyi` there has the types.
//! Instants are Unix milliseconds.

mod clock;
mod error;
mod files;
mod place;
mod raster;
mod rows;
mod scene;
mod vectors;
mod work;

/// Dask has the C library return each large buffer to the system at once, whose fresh pages then take a fifth of a
/// worker's time. This allocator keeps them for a moment.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        clock::zones_at,
        error::TerrainError,
        files::Files,
        place::Place,
        raster::{Raster, middle_of},
        rows::{bearing, exposures, sun_states},
        scene::{Scene, read_track},
        vectors::{chosen_layer, is_tiled, map_page, qgis_style, read_vectors},
        work::limit_threads,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
