//! The program and the library as their users meet them. Tests marked `ignore` read `SHADECAST_SHARED` and run GDAL:
//! `cargo xtask test` includes them when that is set.

mod align;
mod antimeridian;
mod buildings;
mod data_edge;
mod described;
mod engine;
mod fields;
mod fuzz;
mod guesses;
mod maps;
mod markers;
mod models;
mod moon;
mod outputs;
mod plot;
mod properties;
mod raised;
mod rasters;
mod references;
mod released;
mod routes;
mod sample;
mod scenes;
mod standing;
mod study;
mod summits;
mod support;
mod tiling;
mod time;
mod towns;
mod trees;
mod weather;
