//! Answers in numbers, worked out on the CPU. Knows no GL.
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

mod align;
mod assumptions;
mod calendar;
mod chart;
mod clock;
mod compass;
mod data_edge;
mod exposure;
mod eye;
mod guesses;
mod harvest;
mod horizon;
mod indices;
mod lanes;
mod layer;
mod moon_report;
mod panorama;
mod place;
mod raster;
mod ray;
mod report;
mod route;
mod spans;
mod states;
mod summit;
mod takers;
mod timetable;
mod transect;
mod vicinity;
mod warnings;
mod watch;

pub use align::{Alignment, Alignments, Target};
pub use assumptions::{Assumption, assumptions, assumptions_of_area};
pub use clock::ClockHours;
pub use compass::compass_bearing;
pub use data_edge::DataEdge;
pub use exposure::{Columns, Exposure, Exposures, MAX_EXPOSED_PLACES, Row, Site, exposures};
pub use eye::{Footing, HeightFrom, Stand, StandsOn};
pub use guesses::GuessedBuilding;
pub use harvest::WeatherEnergy;
pub use moon_report::{MoonDay, MoonReport};
pub use panorama::{Ridge, Viewpoint};
pub use place::{Energy, Place};
pub use raster::{
    Band, Cells, Grid, HOURS_RAMP, MAX_INSTANTS, Measure, Projection, RasterSettings, Schedule, Sky, SunRaster,
    WINDOW_SIZE, Window, hours_raster, shade_raster, terrain_zoom,
};
#[doc(hidden)]
pub use raster::{BlockShader, BlockTerrain};
pub use report::{DayReport, HorizonFormat, PlaceReport};
pub use route::{MAX_ROUTE_LENGTH, Route, Shares};
pub use spans::{Span, flat_moon_spans, flat_spans, spans_above};
pub use states::{
    ExplainedStates, SunState, elevations, explained_states, sun_states, sun_states_at_heights, sun_states_of_windows,
    tiles_needed, zoom_for_places,
};
pub use summit::{Sensitivity, Summit};
pub use takers::{Taker, TakerKind};
pub use timetable::{Pace, TimeProblem, Timing};

use crate::{
    geo::{Degrees, LonLat},
    sun::TimeOutOfRange,
    sweep::Patch,
    terrain::{Terrain, TerrainError},
};

/// A texel is then 60 cm at most. Finer zooms cost many tiles and change little.
const FINEST_USUAL_ZOOM: u8 = 18;

/// How a line of sight is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Metres above what `height_from` names: 0 to 10,000.
    pub height: f64,
    /// What the height counts from.
    pub height_from: HeightFrom,
    /// Makes the place an upright surface that faces this way, clockwise from north. Within a building, or half a metre
    /// from it, it lies on the outer face of the wall that faces this way, and its height counts from the ground outside.
    pub facing: Option<Degrees>,
    /// The terrain zoom. By default it is the finest that the source has, but 18 at most.
    pub zoom: Option<u8>,
    /// Work that needs more tiles than this is refused before any is fetched.
    pub max_tiles: Option<usize>,
}

impl Options {
    /// The terrain zoom at which answers over `terrain` are made.
    pub fn zoom_over(&self, terrain: &Terrain) -> u8 {
        let detail = terrain.coverage().max_zoom;
        Patch::new(
            crate::geo::TileId { z: 0, x: 0, y: 0 }.area(),
            self.zoom.unwrap_or(detail.min(FINEST_USUAL_ZOOM)),
            detail,
        )
        .zoom
    }

    fn check(&self) -> Result<(), SightError> {
        if let Some(Degrees(facing)) = self.facing.filter(|facing| !(-360.0..=360.0).contains(&facing.0)) {
            return Err(SightError::OutOfRange(format!("a facing of {facing}° is out of range: give 0 to 360")));
        }
        let lowest = if self.height_from == HeightFrom::Sea { -500.0 } else { 0.0 };
        if (lowest..=10_000.0).contains(&self.height) { Ok(()) } else { Err(SightError::Height(self.height)) }
    }

    /// The same for a line or a route, which stays on the ground unless the options say otherwise.
    fn for_lines(self) -> Self {
        Self {
            height_from: if self.height_from == HeightFrom::Auto { HeightFrom::Ground } else { self.height_from },
            ..self
        }
    }
}

/// The Mercator units by which the places of a patch may move, if they are `windows` that go to their walls.
fn room(patch: &Patch, windows: bool) -> f64 {
    let may_have_walls = patch.detail_zoom >= 17;
    if windows && may_have_walls { eye::WALL_SEARCH / patch.area.centre.to_lon_lat().metres_per_unit().x } else { 0.0 }
}

/// The patch with that room around it.
fn with_room(patch: Patch, windows: bool) -> Patch {
    Patch { area: patch.area.grown(room(&patch, windows)), ..patch }
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SightError {
    /// Elevation could not be had.
    #[error(transparent)]
    Terrain(#[from] TerrainError),
    /// The sun is not known that far from the present.
    #[error(transparent)]
    Time(#[from] TimeOutOfRange),
    /// The source has no ground at a place.
    #[error("{name} has no elevation at longitude {}, latitude {}; choose a place within it, or another source", at.lon, at.lat)]
    NoGround {
        /// The source's name.
        name: String,
        /// The place.
        at: LonLat,
    },
    /// The height above the ground is out of range.
    #[error("a height of {0} m above the ground is out of range: give 0 to 10,000")]
    Height(f64),
    /// The work needs more tiles than [`Options::max_tiles`].
    #[error("these places need more than {limit} elevation tiles at zoom {zoom}")]
    TooManyTiles {
        /// The limit.
        limit: usize,
        /// The terrain zoom that was tried.
        zoom: u8,
    },
    /// What a raster was given to shade its blocks with, such as a GPU, failed.
    #[error("{0}")]
    Shader(String),
    /// A period, a size or a pace is out of range.
    #[error("{0}")]
    OutOfRange(String),
}
