//! What hides the sky from a point: the CPU's two kernels, and the geometry that the GPU shares with them.
//!
//! | Kernel | Finds | Serves |
//! |---|---|---|
//! | [`rays`] | All that one eye sees toward an azimuth, with buildings and trees met exactly | Places, tables and routes |
//! | [`sweeps`] | The skyline toward an azimuth of every point of a [`Block`] at once | Rasters |
//!
//! Both read the [`Ring`]s of tiles around a [`Patch`]. Neither knows of periods, options or answers.

mod block;
mod indices;
pub mod lanes;
mod patch;
pub mod rays;
pub mod ring_tiles;
pub mod sweeps;

pub use block::Block;
#[cfg(feature = "gpu")]
pub use patch::OVERRUN;
pub use patch::{HeightRange, MAX_REACH, Patch, Ring};
