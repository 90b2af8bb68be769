//! One question for every front end: a [`Query`] is plain data, and [`ask`] answers it over a [`Scene`].
//!
//! An [`Answer`] names its sources, and its report has the assumptions and the warnings, those of the scene included.
//! Serialised, it is the JSON of the command of the same name.
//!
//! Tables and rasters can be larger than memory, so they are streamed by [`sight`](crate::sight). Their callers add
//! [`Scene::sources`] and [`Scene::warnings_with`].

mod align;
mod clock;
mod facades;
mod features;
mod flats;
mod place;
mod roofs;
mod route;
mod streets;
mod study;
mod walk;

use serde::{Deserialize, Serialize};

pub use self::{
    align::{AlignQuery, AlignReport},
    clock::{Clock, Offsets, Period, When},
    facades::{FacadeRow, FacadeSummary, FacadesQuery, FacadesReport, WallLight},
    features::{BuildingChoice, Caveats, NamedGeoJson, StreetSource},
    flats::{FlatRow, FlatsQuery, FlatsReport, Listing},
    place::{ClearSkyEnergy, PanelQuery, PlaceAnswer, PlaceQuery, SunReport},
    roofs::{PanelRow, RoofRow, RoofsQuery, RoofsReport},
    route::{OtherStart, Passage, RoutePoint, RouteQuery, RouteReport, TrackPoint},
    streets::{StreetRow, StreetsQuery, StreetsReport},
    study::{StudyQuery, StudyReport},
    walk::{WalkQuery, WalkReport},
};
use crate::{
    geo::{Degrees, GeoError, LonLat},
    scene::{DataSource, Scene, SourceKind},
    sight::{HeightFrom, Options, SightError, rounding::rounded},
    sun::TimeOutOfRange,
};

/// A question that has one answer in plain data.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "ask", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Query {
    /// When one place has the sun or the moon, what takes its sun, and what a panel there gathers.
    Place(PlaceQuery),
    /// When, or from where, the sun or the moon is seen on a target.
    Align(AlignQuery),
    /// Where a route is in the sun at the time that each point is reached.
    Route(RouteQuery),
    /// What the scene's proposal does to its windows, gardens and roofs.
    Study(StudyQuery),
    /// Which faces some roofs have, and what panels on them would yield.
    Roofs(RoofsQuery),
    /// How much sun, energy and sky each part of some walls has.
    Facades(FacadesQuery),
    /// How much sun some flats have in winter and in summer.
    Flats(FlatsQuery),
    /// How much shade each stretch of some streets has.
    Streets(StreetsQuery),
    /// Which way between two places has the most shade, or the most sun.
    Walk(WalkQuery),
}

impl Query {
    /// The same with a limit on tiles, unless it has its own.
    pub fn with_max_tiles(mut self, limit: usize) -> Self {
        match &mut self {
            Self::Place(PlaceQuery { eye, .. })
            | Self::Route(RouteQuery { eye, .. })
            | Self::Streets(StreetsQuery { eye, .. })
            | Self::Walk(WalkQuery { eye, .. }) => eye.max_tiles.get_or_insert(limit),
            Self::Align(query) => query.max_tiles.get_or_insert(limit),
            Self::Study(_) | Self::Roofs(_) | Self::Facades(_) | Self::Flats(_) => return self,
        };
        self
    }

    /// The place whose clock it keeps.
    pub fn position(&self, scene: &Scene) -> Result<LonLat, QueryError> {
        let first =
            |at: Option<[f64; 2]>, lack: &str| at.map(|[lon, lat]| LonLat { lon, lat }).ok_or_else(|| invalid(lack));
        match self {
            Self::Place(PlaceQuery { at, .. }) | Self::Walk(WalkQuery { at, .. }) => Ok(*at),
            Self::Align(query) => Ok(query.at.unwrap_or(query.target)),
            Self::Route(query) => first(query.points.first().map(|it| [it.lon, it.lat]), "the track has no points"),
            Self::Study(_) => StudyQuery::position(scene),
            Self::Roofs(RoofsQuery { buildings, .. }) | Self::Facades(FacadesQuery { buildings, .. }) => {
                buildings.position(scene)
            }
            Self::Flats(query) => first(query.flats.first().map(|it| [it.lon, it.lat]), "there are no flats"),
            Self::Streets(query) => query.position(),
        }
    }
}

/// The report that goes with each kind of [`Query`].
#[derive(Serialize)]
#[serde(untagged)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the kinds of `Query`")]
pub enum Report {
    Place(Box<PlaceAnswer>),
    Align(Box<AlignReport>),
    Route(Box<RouteReport>),
    Study(Box<StudyReport>),
    Roofs(Box<RoofsReport>),
    Facades(Box<FacadesReport>),
    Flats(Box<FlatsReport>),
    Streets(Box<StreetsReport>),
    Walk(Box<WalkReport>),
}

/// A report, and the data that it rests on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer<T> {
    /// The elevation and the layers, with their credits.
    pub sources: Vec<DataSource>,
    /// The figures, with their assumptions and warnings.
    #[serde(flatten)]
    pub report: T,
}

/// Answers a query. `clock` is that of its place, and `progress` hears the share of long work that is done.
pub async fn ask(
    scene: &Scene,
    query: &Query,
    clock: &Clock,
    progress: impl FnMut(f64),
) -> Result<Answer<Report>, QueryError> {
    Ok(match query {
        Query::Place(query) => query.ask(scene, clock).await?.boxed(Report::Place),
        Query::Align(query) => query.ask(scene, clock).await?.boxed(Report::Align),
        Query::Route(query) => query.ask(scene, clock).await?.boxed(Report::Route),
        Query::Study(query) => query.ask(scene, clock, progress).await?.boxed(Report::Study),
        Query::Roofs(query) => query.ask(scene, clock, progress).await?.boxed(Report::Roofs),
        Query::Facades(query) => query.ask(scene, clock, progress).await?.boxed(Report::Facades),
        Query::Flats(query) => query.ask(scene, clock, progress).await?.boxed(Report::Flats),
        Query::Streets(query) => query.ask(scene, clock, progress).await?.boxed(Report::Streets),
        Query::Walk(query) => query.ask(scene, clock, progress).await?.boxed(Report::Walk),
    })
}

impl<T> Answer<T> {
    fn new(scene: &Scene, report: T, uses_weather: bool) -> Self {
        let is_used = |source: &&DataSource| uses_weather || source.kind != SourceKind::Weather;
        Self { sources: scene.sources().iter().filter(is_used).cloned().collect(), report }
    }

    /// Whom all its data is from, as plain text.
    pub fn credit(&self) -> String {
        let mut credits = Vec::new();
        for DataSource { credit, .. } in &self.sources {
            credits.extend((!credit.is_empty() && !credits.contains(&&**credit)).then_some(&**credit));
        }
        credits.join(", ")
    }

    fn boxed(self, kind: fn(Box<T>) -> Report) -> Answer<Report> {
        Answer { sources: self.sources, report: kind(Box::new(self.report)) }
    }
}

/// Where the eye is above a place or a route, and how finely it looks: the [`Options`] of a query.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct EyeQuery {
    /// Metres above what `height_from` names.
    pub height: f64,
    /// What the height counts from.
    pub height_from: HeightFrom,
    /// Degrees clockwise from north, which make the place a window.
    pub facing: Option<f64>,
    /// The terrain zoom. By default it is the finest that the data has, but 18 at most.
    pub zoom: Option<u8>,
    /// Work that needs more tiles than this is refused.
    pub max_tiles: Option<usize>,
}

impl From<EyeQuery> for Options {
    fn from(EyeQuery { height, height_from, facing, zoom, max_tiles }: EyeQuery) -> Self {
        Self { height, height_from, facing: facing.map(Degrees), zoom, max_tiles, ..Self::default() }
    }
}

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// The query cannot work, whatever the scene.
    #[error("{0}")]
    Invalid(String),
    /// The scene's drawn things give a study nothing to work on.
    #[error("{0}")]
    Subjects(String),
    /// The engine found no answer.
    #[error(transparent)]
    Sight(#[from] SightError),
}

impl From<TimeOutOfRange> for QueryError {
    fn from(error: TimeOutOfRange) -> Self {
        Self::Sight(error.into())
    }
}

impl From<GeoError> for QueryError {
    fn from(error: GeoError) -> Self {
        invalid(error)
    }
}

fn invalid(reason: impl ToString) -> QueryError {
    QueryError::Invalid(reason.to_string())
}
