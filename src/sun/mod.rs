//! Where the sun stands, by NREL's Solar Position Algorithm (SPA), and the moon. Pure.

mod energy;
mod lunar_series;
mod moon;
mod path;
mod position;
mod ramp;
mod refraction;
mod seasons;
mod state;
mod steps;
mod weather;

pub(crate) use energy::photovoltaic_power;
pub use energy::{Irradiance, Panel, Sunshine};
pub use moon::{Body, Moon, UnknownBody};
pub use path::SunPath;
pub use position::{DISC_RADIUS, Sun, SunPosition, TimeOutOfRange};
#[doc(hidden)]
pub use ramp::HOURS_RAMP;
pub use refraction::{pressure_ratio, refraction};
pub use seasons::seasons;
pub use state::SunState;
pub(crate) use steps::Steps;
pub use weather::{Weather, WeatherRecord};
