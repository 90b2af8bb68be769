//! Answers in numbers. They are worked out on the CPU, and rasters also on a GPU. Knows no GL.
//!
//! | Question | Ask |
//! |---|---|
//! | When does this place have sun, and how much energy? | [`Place`] |
//! | Which of these places have sun now? | [`sun_states`] |
//! | How much sun does each get in a period? | [`exposures`] |
//! | Where along this route will I be in the sun? | [`Route`] |
//! | When, or from where, does the sun or the moon stand on that summit? | [`Alignments`] |
//! | Which ridges are seen from here? | [`Viewpoint`] |
//! | Where is the shade, and how much sun, energy and sky has each cell of a grid? | [`SunRaster`] |
//!
//! No answer depends on a view, and each fails rather than guess when a tile cannot be had.
//!
//! Each question has its own folder. What they share lies beside those: `options`, `error`, `eye` (where a place
//! stands), `period` (time), `caveats` (assumptions and warnings), `groups` (places by tile) and `transect` (the ground
//! along a line). The kernels that they call are in `src/visibility`.

mod align;
mod caveats;
mod error;
mod exposure;
mod eye;
mod groups;
mod options;
mod panorama;
mod period;
mod place;
mod raster;
pub(crate) mod rounding;
mod route;
mod states;
mod summit;
mod transect;

pub use align::{Alignment, AlignmentReport, Alignments, AlignmentsReport, Target, TargetReport};
pub use caveats::{
    assumptions::{Assumption, assumptions, assumptions_of_area},
    data_edge::DataEdge,
};
pub use error::SightError;
pub use exposure::{Columns, Exposure, Exposures, MAX_EXPOSED_PLACES, Row, Site, exposures};
pub use eye::{Footing, HeightFrom, Stand, StandsOn};
pub use options::Options;
pub use panorama::{Ridge, Viewpoint};
pub use period::{
    clock::ClockHours,
    schedule::{MAX_INSTANTS, Schedule},
    spans::{Span, flat_moon_spans, flat_spans, spans_above},
};
pub use place::{
    DayReport, Energy, GuessedBuilding, HorizonFormat, MoonDay, MoonReport, Place, PlaceReport, Taker, TakerKind,
    WeatherEnergy,
};
#[doc(hidden)]
pub use raster::ImageShader;
pub use raster::{Backend, Measure, RasterSettings, Sky, SunRaster, Window, hours_raster, shade_raster, terrain_zoom};
pub use route::{MAX_ROUTE_LENGTH, Pace, Route, Shares, TimeProblem, Timing};
pub use states::{
    ExplainedStates, elevations, explained_states, sun_states, sun_states_of_windows, tiles_needed, zoom_for_places,
};
pub use summit::{Sensitivity, Summit};

#[doc(hidden)]
pub use crate::visibility::MAX_REACH;
pub use crate::{
    geo::{Band, Cells, Grid, Projection, WINDOW_SIZE, compass_bearing},
    sun::SunState,
};
