//! The wasm-bindgen surface of the three modules. `www/src` wraps it; it is no public API of its own.
//!
//! Structured values cross through serde, as [`values`] describes, and `tsify` writes their TypeScript types into each
//! module's typings. Calls that are made in every frame take and give plain numbers.

// How values, errors and calls cross. Each module uses its own share.
#[allow(dead_code)]
mod calls;
#[allow(dead_code)]
mod thrown;
#[allow(dead_code)]
mod values;

// Terrains, which the map's and the answers' modules lend each other.
#[cfg(feature = "web")]
mod layers;
#[cfg(feature = "web")]
mod remote;
#[cfg(feature = "web")]
mod terrain;
#[cfg(feature = "web")]
mod thing_columns;

// What a page needs to show shade, and so loads first.
#[cfg(feature = "web-map")]
mod callbacks;
#[cfg(feature = "web-map")]
mod folder;
#[cfg(feature = "web-map")]
mod ground;
#[cfg(feature = "web-map")]
mod live_view;
#[cfg(feature = "web-map")]
mod loader;
#[cfg(feature = "web-map")]
mod markers;
#[cfg(feature = "web-map")]
mod sky;
#[cfg(feature = "web-map")]
mod sources;
#[cfg(feature = "web-map")]
mod sun;
#[cfg(feature = "web-map")]
mod town;

// What the answers' and the readers' modules have in common. One writes each record, and the other reads it.
#[cfg(any(feature = "web-answers", feature = "web-files"))]
#[allow(dead_code)]
mod clock;
#[cfg(any(feature = "web-answers", feature = "web-files"))]
#[allow(dead_code)]
mod records;

// Answers in numbers, which workers find.
#[cfg(feature = "web-answers")]
mod align;
#[cfg(feature = "web-answers")]
mod exposure;
#[cfg(feature = "web-answers")]
mod opener;
#[cfg(feature = "web-answers")]
mod place;
#[cfg(feature = "web-answers")]
mod questions;
#[cfg(feature = "web-answers")]
mod raster;
#[cfg(feature = "web-answers")]
mod route;
#[cfg(feature = "web-answers")]
mod scene;
#[cfg(feature = "web-answers")]
mod states;
#[cfg(feature = "web-answers")]
mod study;
#[cfg(feature = "web-answers")]
mod surfaces;
#[cfg(feature = "web-answers")]
mod things;

// The readers and writers of files.
#[cfg(feature = "web-files")]
mod files;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}
