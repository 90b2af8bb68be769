//! The question about a route.

use jiff::{SignedDuration, Timestamp, civil::time};
use serde::{Deserialize, Serialize, Serializer};

use super::{Answer, Clock, EyeQuery, QueryError, When, rounded};
use crate::{
    geo::LonLat,
    scene::Scene,
    sight::{Assumption, Options, Pace, Route, SunState, Timing},
    sun::TimeOutOfRange,
    terrain::Cover,
};

/// The parts into which a route is cut for each other start.
const COLUMNS: usize = 60;

/// Where a route is in the sun at the time that each point is reached.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RouteQuery {
    /// The track.
    pub points: Vec<TrackPoint>,
    /// The indices of the points that begin a new part, to which no leg leads.
    #[serde(default)]
    pub breaks: Vec<usize>,
    /// What the answer calls it.
    #[serde(default)]
    pub name: String,
    /// When one sets off, which is 08:00 on a day. If absent, that is the track's own time, or else 08:00 today.
    #[serde(default)]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "string | Date"))]
    pub start: Option<When>,
    /// Kilometres an hour on the level, in place of the track's own times: 5.
    #[serde(default)]
    pub speed: Option<f64>,
    /// The metres of ascent that add an hour: 600.
    #[serde(default)]
    pub climb: Option<f64>,
    /// The height above the route.
    #[serde(default)]
    pub eye: EyeQuery,
}

/// A point of a track.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TrackPoint {
    /// Degrees east.
    pub lon: f64,
    /// Degrees north.
    pub lat: f64,
    /// When it was reached, in Unix milliseconds.
    #[serde(default)]
    pub time: Option<i64>,
    /// What the leg that leads to it has over it or under it.
    #[serde(default)]
    pub cover: Cover,
}

impl From<(LonLat, Option<Timestamp>)> for TrackPoint {
    fn from((LonLat { lon, lat }, time): (LonLat, Option<Timestamp>)) -> Self {
        Self { lon, lat, time: time.map(Timestamp::as_millisecond), cover: Cover::Open }
    }
}

/// The answer to a [`RouteQuery`]. Times are ISO 8601 with the place's offset.
#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct RouteReport {
    pub name: String,
    pub timezone: String,
    pub start: String,
    pub end: String,
    pub distance_m: f64,
    /// Of the distance, as are the next two.
    pub sun_share: f64,
    pub shade_share: f64,
    pub unknown_share: f64,
    /// The indices of the points that begin a new part.
    pub breaks: Vec<usize>,
    /// The same route for a start at each hour of that day.
    pub starts: Vec<OtherStart>,
    /// `recorded` or `pace`.
    pub timing: &'static str,
    /// Why the track's own times are not used, and what is used instead.
    pub note: Option<String>,
    pub terrain_zoom: u8,
    pub assumptions: Vec<Assumption>,
    pub warnings: Vec<String>,
    /// The track's own points, with more between them.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "RoutePoint[]"))]
    pub points: Passage,
}

/// A route for another start.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct OtherStart {
    /// When one sets off.
    pub start: String,
    /// The share of `in_sun` that is true.
    pub sun_share: f64,
    /// At even steps from start to end. Unknown ground has none.
    pub in_sun: Vec<Option<bool>>,
}

/// When each point of a route is reached, and in what light. It is serialised as a list of [`RoutePoint`]s, which are
/// never all in memory.
#[derive(Clone)]
#[non_exhaustive]
pub struct Passage {
    /// The points.
    pub route: Route,
    /// For each of them.
    pub times: Vec<Timestamp>,
    /// Likewise.
    pub states: Vec<SunState>,
    clock: Clock,
}

/// One point of a [`Passage`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct RoutePoint {
    pub lon: f64,
    pub lat: f64,
    pub distance_m: f64,
    pub elevation_m: f64,
    pub time: String,
    pub in_sun: Option<bool>,
}

impl Serialize for Passage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { route, times, states, clock } = self;
        serializer.collect_seq((0..states.len()).map(|index| RoutePoint {
            lon: rounded(route.points()[index].lon, 7),
            lat: rounded(route.points()[index].lat, 7),
            distance_m: rounded(route.distances()[index], 1),
            elevation_m: rounded(route.elevations()[index], 1),
            time: clock.iso(times[index]),
            in_sun: states[index].in_sun(),
        }))
    }
}

impl RouteQuery {
    /// Its answer.
    pub async fn ask(&self, scene: &Scene, clock: &Clock) -> Result<Answer<RouteReport>, QueryError> {
        let (terrain, options) = (scene.terrain(), Options::from(self.eye));
        let point = |&TrackPoint { lon, lat, time, .. }: &TrackPoint| {
            let time = time.map(Timestamp::from_millisecond).transpose().map_err(|_| TimeOutOfRange)?;
            Ok((LonLat::new(lon, lat)?, time))
        };
        let track = self.points.iter().map(point).collect::<Result<Vec<_>, QueryError>>()?;
        let covers: Vec<_> = self.points.iter().map(|point| point.cover).collect();
        let route = Route::survey_ways(terrain, &track, &self.breaks, &covers, &options).await?;
        let (timing, note) = self.timing(&route, clock)?;
        let times = route.times(timing)?.into_iter().map(|time| Timestamp::from_millisecond(time as i64));
        let times: Vec<_> = times.collect::<Result<_, _>>().map_err(|_| TimeOutOfRange)?;
        let states = route.states(timing).await?;

        let shares = route.shares(&states);
        let mut warnings = route.warnings(timing, &states).await?;
        if let percent @ 1.0.. = (100.0 * shares.unknown - 1e-9).ceil() {
            let name = &terrain.coverage().name;
            warnings.insert(0, format!("{name} has no elevation for {percent}% of the route, which is unknown there"));
        }
        let report = RouteReport {
            name: self.name.clone(),
            timezone: clock.name().into(),
            start: clock.iso(times[0]),
            end: clock.iso(times[times.len() - 1]),
            distance_m: rounded(route.length(), 1),
            sun_share: rounded(shares.sun, 4),
            shade_share: rounded(shares.shade, 4),
            unknown_share: rounded(shares.unknown, 4),
            breaks: route.breaks().into(),
            starts: other_starts(&route, timing, clock).await?,
            timing: if timing.pace.is_some() { "pace" } else { "recorded" },
            note,
            terrain_zoom: options.zoom_over(terrain),
            assumptions: route.assumptions().await?,
            warnings: scene.warnings_with(warnings),
            points: Passage { route, times, states, clock: clock.clone() },
        };
        Ok(Answer::new(scene, report, false))
    }

    /// Where its times come from, and why not from the track if that is at fault.
    fn timing(&self, route: &Route, clock: &Clock) -> Result<(Timing, Option<String>), QueryError> {
        let (usual, recorded) = (Pace::default(), route.recorded_start());
        let (speed, climb) = (self.speed.unwrap_or(usual.speed), self.climb.unwrap_or(usual.climb));
        let morning = |day: jiff::civil::Date| clock.instant(When::Clock(day.to_datetime(time(8, 0, 0, 0))));
        let start = match (self.start, recorded) {
            (Some(When::Day(day)), _) => morning(day)?,
            (Some(start), _) => clock.instant(start)?,
            (None, Ok(start)) => start,
            (None, Err(_)) => morning(clock.date(crate::platform::now()))?,
        };
        let note = recorded.err().map(|problem| {
            format!("{problem}, so it is gone from {} at {speed} km/h and {climb} m/h of ascent", clock.iso(start))
        });
        let is_paced = self.speed.or(self.climb).is_some() || recorded.is_err();
        Ok((Timing { start, pace: is_paced.then_some(Pace { speed, climb }) }, note))
    }
}

async fn other_starts(route: &Route, timing: Timing, clock: &Clock) -> Result<Vec<OtherStart>, QueryError> {
    let day = clock.day(clock.date(timing.start))?;
    let starts: Vec<_> = (0..day.hours() as i64).map(|hour| day.start + SignedDuration::from_hours(hour)).collect();
    let chart = route.chart(&starts, timing.pace, COLUMNS).await?;
    let row = |(start, states): (Timestamp, &[SunState])| OtherStart {
        start: clock.iso(start),
        sun_share: rounded(states.iter().filter(|&&state| state == SunState::Sun).count() as f64 / COLUMNS as f64, 4),
        in_sun: states.iter().map(|state| state.in_sun()).collect(),
    };
    Ok(starts.into_iter().zip(chart.chunks(COLUMNS)).map(row).collect())
}
