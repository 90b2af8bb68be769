//! Where the sun stands, by NREL's Solar Position Algorithm (SPA). Pure.

mod position;
mod refraction;

pub use position::{DISC_RADIUS, Sun, SunPosition, TimeOutOfRange};
pub use refraction::{pressure_ratio, refraction};
