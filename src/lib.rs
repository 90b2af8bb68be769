//! Terrain shadows, sun hours and skylines for any place and moment.
//!
//! Open a [`terrain::Terrain`], and put a question from [`sight`] to it:
//!
//! ```
#![doc = include_str!("../examples/sun_hours.rs")]
//! ```
//!
//! For several layers, or a scene that the app has saved, see [`scene`] and [`query`].
//!
//! Whatever reads tiles is `async` and needs a Tokio runtime. A program without one uses `block_on`.
//! Times are [`jiff::Timestamp`]s, and vectors are [`glam`]'s.
//!
//! # Features
//!
//! For answers alone, depend on this crate with `default-features = false`: that has no server, GL or web build.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`geo`], [`sun`], [`scene`], [`query`], [`results`], [`sight`], [`study`], and [`terrain`] with tiles, PMTiles, layers, buildings and trees |
//! | `files` | `formats`: GeoTIFF and SRTM rasters, tables of points, GPX, models and weather; `scene::Files`, which opens them and saved scenes |
//! | `compute` | Rasters on a GPU, through Vulkan, Metal or Direct3D |
//! | `cli` | The `shadecast` program, whose `serve` then has no app |
//! | `app` (default) | The program with the web app inside it |
//! | `gpu`, `program`, `server`, `web`, `web-*` | The renderer, parts of the program, and the wasm modules, which are not public API |

#[doc(hidden)]
pub mod compute;
#[cfg(feature = "files")]
pub mod formats;
pub mod geo;
mod golden;
mod parallel;
mod platform;
pub mod query;
pub mod results;
pub mod scene;
pub mod sight;
pub mod study;
pub mod sun;
pub mod terrain;
mod visibility;

#[cfg(feature = "gpu")]
#[doc(hidden)]
pub mod render;
#[cfg(all(feature = "web-crates", target_arch = "wasm32"))]
mod web;

pub use glam;
pub use jiff;
#[cfg(not(target_arch = "wasm32"))]
pub use platform::block_on;
