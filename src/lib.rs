//! Terrain shadows, sun hours and skylines for any place and moment.

#[cfg(feature = "files")]
pub mod formats;
pub mod geo;
mod parallel;
mod platform;
pub mod sight;
pub mod sun;
#[doc(hidden)]
pub mod sweep;
pub mod terrain;

#[cfg(feature = "gpu")]
#[doc(hidden)]
pub mod render;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
mod web;
#[cfg(all(feature = "web-files", target_arch = "wasm32"))]
mod web_files;

#[cfg(not(target_arch = "wasm32"))]
pub use platform::block_on;
