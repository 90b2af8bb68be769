//! What hides the sky from a point: the CPU's three kernels, and the geometry that the GPU shares with them.
//!
//! | Kernel | Finds | Serves |
//! |---|---|---|
//! | [`rays`] | All that one eye sees toward an azimuth, with buildings and trees met exactly | Places, tables and routes |
//! | [`sweeps`] | The ground's skyline toward an azimuth, for every point of a block at once | Rasters |
//! | [`packets`] | The buildings and trees above that, for sixteen points at a time | Rasters |
//!
//! They read the [`Ring`]s of tiles around a [`Patch`]. None knows of periods, options or answers.

pub mod foothold;
mod indices;
pub mod lanes;
pub mod packets;
mod patch;
pub mod rays;
pub mod ring_tiles;
pub mod sweeps;

#[cfg(feature = "gpu")]
pub use patch::OVERRUN;
pub use patch::{HeightRange, MAX_REACH, Patch, Ring};

/// On a raster's own grid, the share of a cell beside the eye at which the ground's own slope is taken.
pub const BESIDE_EYE: f32 = 1.0 / 16.0;

/// A sweep may place the edge of a wall's shadow a texel or two off. From cells of this zoom on, that shows.
pub const CLOSE_VIEW: u8 = 15;
