//! Answers in numbers. They are worked out on the CPU, and rasters also on a GPU. Knows no GL.
//!
//! | Question | Ask |
//! |---|---|
//! | When does this place have sun, and how much energy? | [`Place`] |
//! | Which of these places have sun now? | [`sun_states`] |
//! | How much sun does each get in a period? | [`exposures`] |
//! | Where along this route will I be in the sun? | [`Route`] |
//! | Which way from here to there has the most shade? | [`Walk`] |
//! | How much shade has each stretch of these streets? | [`street_shade`] |
//! | Which faces have these roofs, and what would panels on them yield? | [`roofs`] |
//! | How much sun and sky has each part of these walls? | [`facades`] |
//! | How much sun has each of these flats in winter and in summer? | [`flats`] |
//! | When, or from where, does the sun or the moon stand on that summit? | [`Alignments`] |
//! | Which ridges are seen from here? | [`Viewpoint`] |
//! | Where is the shade, and how much sun, energy and sky has each cell of a grid? | [`SunRaster`] |
//!
//! No answer depends on a view, and each fails rather than guess when a tile cannot be had.
//!
//! Each question has its own folder. What they share lies beside those: `options`, `error`, `eye` (where a place
//! stands), `period` (time), `caveats` (assumptions and warnings), `groups` (places by tile), `solids` (chosen
//! buildings) and `transect` (the ground along a line). The kernels that they call are in `src/visibility`.

mod align;
mod caveats;
mod error;
mod exposure;
mod eye;
mod facades;
mod groups;
mod options;
mod panorama;
mod period;
mod place;
mod raster;
mod roofs;
pub(crate) mod rounding;
mod route;
mod solids;
mod states;
mod streets;
mod summit;
mod transect;
mod walk;

pub use align::{Alignment, AlignmentReport, Alignments, AlignmentsReport, Passage, Target, TargetReport};
pub use caveats::{
    assumptions::{Assumption, assumptions, assumptions_of_area},
    data_edge::DataEdge,
};
pub use error::SightError;
pub use exposure::{Columns, Exposure, Exposures, MAX_EXPOSED_PLACES, Row, Site, exposures};
pub use eye::{Footing, HeightFrom, Stand, StandsOn};
pub use facades::{
    FacadeLight, FacadeSample, Facades, Flat, FlatSun, FlatsSun, MAX_FACADE_SAMPLES, facades, flats, floor_at, floor_of,
};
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
pub use roofs::{Panels, RoofDoubt, RoofFace, Roofs, roofs};
pub use route::{MAX_ROUTE_LENGTH, Pace, Route, Shares, TimeProblem, Timing};
pub use solids::Chosen;
pub use states::{
    ExplainedStates, elevations, explained_states, sun_states, sun_states_of_windows, tiles_needed, zoom_for_places,
};
pub use streets::{MAX_STRETCHES, StreetShade, Stretch, StretchKind, street_shade};
pub use summit::{Sensitivity, Summit};
pub use walk::{MAX_WALK, Prefer, Walk, Ways};

#[doc(hidden)]
pub use crate::visibility::MAX_REACH;
pub use crate::{
    geo::{Band, Cells, Grid, Projection, WINDOW_SIZE, compass_bearing},
    sun::SunState,
};
