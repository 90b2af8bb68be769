//! The geometry of the shadow ceiling, shared by the GPU and the CPU. Pure.
//!
//! A [`Patch`] is ground that is shaded together. Its [`Ring`]s say which tiles can cast shadows on it, whatever the
//! time. A [`Sweep`] lays lines toward one sun over it. `docs/architecture.md` explains the passes that use them.

mod blocks;
mod lines;
mod patch;

pub use blocks::{Block, Grid};
pub use lines::{CELL_LENGTH, HeightRange, Leg, Sweep};
pub use patch::{MAX_REACH, OVERRUN, Patch, Ring};
