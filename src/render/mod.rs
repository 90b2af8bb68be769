//! Every GL call and object. One renderer and one set of shaders serve WebGL2 and EGL. It does no I/O.
//!
//! Imports run one way: `gl`; `constants`, `uniforms`, `cover` and `programs`; `atlas` and `sweep`; `ceiling`, `overhead` and
//! `squares`; `plate`; `camera`, `layout`, `air` and `paint`; `live`; `markers`, `sky` and `town`.

mod air;
mod atlas;
mod camera;
mod ceiling;
mod constants;
mod cover;
mod error;
pub mod gl;
mod hours;
mod layout;
mod live;
pub mod markers;
mod overhead;
mod paint;
mod plate;
mod programs;
mod sky;
mod squares;
mod sweep;
mod town;
mod uniforms;

#[cfg(not(target_arch = "wasm32"))]
#[cfg(test)]
mod tests;

pub use air::{Form, sky_colours};
pub use atlas::{Freshness, TileSupply};
pub use camera::{Camera, Globe};
pub use error::RenderError;
pub use hours::Period;
pub use live::{LiveView, Subject};
pub use paint::{Palette, Style};
pub use programs::shader_source;
