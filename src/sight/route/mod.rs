//! Sun and shade along a track, at the time that each point is reached.

mod laying;
mod timetable;

use jiff::Timestamp;
use serde::Serialize;

pub use self::timetable::{Pace, TimeProblem, Timing};
use super::{
    Assumption, DataEdge, HeightFrom, Options, SightError, SunState, assumptions, caveats::warnings::warnings, states,
};
use crate::{
    geo::{Degrees, LonLat},
    sun::{Sun, SunPath, SunPosition},
    terrain::{Cover, Terrain},
};

/// The longest route in metres.
pub const MAX_ROUTE_LENGTH: f64 = 2_000_000.0;

/// A track laid on a terrain.
#[derive(Clone)]
pub struct Route {
    terrain: Terrain,
    options: Options,
    points: Vec<LonLat>,
    distances: Vec<f64>,
    elevations: Vec<f64>,
    covers: Vec<Cover>,
    corners: Vec<usize>,
    breaks: Vec<usize>,
    recorded: Result<(Timestamp, Vec<f64>), TimeProblem>,
}

/// Shares of a route's distance, which add up to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Shares {
    /// In the sun.
    pub sun: f64,
    /// In shade or at night.
    pub shade: f64,
    /// Beyond the terrain.
    pub unknown: f64,
}

impl Route {
    /// Lays a track on the ground, also where that is beneath a building. Each point may have the time at which it was recorded.
    pub async fn survey(
        terrain: &Terrain,
        track: &[(LonLat, Option<Timestamp>)],
        options: &Options,
    ) -> Result<Self, SightError> {
        Self::survey_parts(terrain, track, &[], options).await
    }

    /// As [`Route::survey`], for a track in several parts. `breaks` has the index of the first point of each later part, in order.
    /// The gaps between parts have no length and no ascent.
    pub async fn survey_parts(
        terrain: &Terrain,
        track: &[(LonLat, Option<Timestamp>)],
        breaks: &[usize],
        options: &Options,
    ) -> Result<Self, SightError> {
        Self::survey_ways(terrain, track, breaks, &[], options).await
    }

    /// As [`Route::survey_parts`], with the cover of the leg that leads to each point.
    pub async fn survey_ways(
        terrain: &Terrain,
        track: &[(LonLat, Option<Timestamp>)],
        breaks: &[usize],
        covers: &[Cover],
        options: &Options,
    ) -> Result<Self, SightError> {
        options.check()?;
        let (options, laid) = (&options.for_lines(), laying::points_of(track, breaks, covers)?);
        if let Some(limit) = options.max_tiles {
            // Under a sun that is far below the horizon, only the ground itself is needed.
            let below = SunPosition { altitude: Degrees(-90.0), azimuth: Degrees(0.0) };
            let night = |index: usize| (laid[index].at, Sun::standing(below, laid[index].at));
            if states::tiles_needed(terrain, laid.len(), night, options).await > limit {
                return Err(SightError::TooManyTiles { limit, zoom: options.zoom_over(terrain) });
            }
        }
        let laid = laying::refined(laid, terrain, options.zoom_over(terrain)).await?;
        let (points, distances): (Vec<_>, Vec<_>) = laid.iter().map(|point| (point.at, point.distance)).unzip();
        let underfoot = if options.height_from == HeightFrom::Surface { terrain } else { terrain.bare() };
        let mut elevations = states::elevations(underfoot, &points, options).await?;
        laying::level_bridges_and_tunnels(&laid, &mut elevations);
        let indices =
            |is_it: fn(&laying::Point) -> bool| (0..laid.len()).filter(|&index| is_it(&laid[index])).collect();
        Ok(Self {
            terrain: terrain.clone(),
            options: *options,
            recorded: timetable::recorded(&Vec::from_iter(laid.iter().map(|point| point.time)), &distances),
            covers: laid.iter().map(|point| point.cover).collect(),
            corners: indices(|point| point.is_corner),
            breaks: indices(|point| point.is_break),
            points,
            distances,
            elevations,
        })
    }

    /// The index among its points of each of the track's own.
    pub fn corners(&self) -> &[usize] {
        &self.corners
    }

    /// That of the leg which leads to each point.
    pub fn covers(&self) -> &[Cover] {
        &self.covers
    }

    /// How the eye stands at a point.
    pub(super) fn stance(&self, point: usize) -> Options {
        match self.covers[point] == Cover::Bridge && self.options.height_from != HeightFrom::Sea {
            true => Options { height_from: HeightFrom::Surface, deck: Some(self.elevations[point]), ..self.options },
            false => self.options,
        }
    }

    /// The states of `count` sightings, each of which is the index of a point, and a sun.
    async fn states_of(
        &self,
        count: usize,
        sighting: impl Fn(usize) -> (usize, Sun),
    ) -> Result<Vec<SunState>, SightError> {
        let placed = |index: usize| {
            let (point, sun) = sighting(index);
            (self.points[point], sun)
        };
        let stance = |index| self.stance(sighting(index).0);
        let (mut states, _) = states::look(&self.terrain, count, placed, stance, &self.options, |_| {}).await?;
        let roofed = (0..count).filter(|&index| self.covers[sighting(index).0] == Cover::Roofed);
        roofed.for_each(|index| states[index] = SunState::Shade);
        Ok(states)
    }

    /// The track's points, with more in between so that none are over 50 m apart, or 3 m among buildings and trees.
    pub fn points(&self) -> &[LonLat] {
        &self.points
    }

    /// The index of each of its points that begins another part. No line leads there from the point before.
    pub fn breaks(&self) -> &[usize] {
        &self.breaks
    }

    /// Metres from the start to each point.
    pub fn distances(&self) -> &[f64] {
        &self.distances
    }

    /// The terrain's height at each point in metres, or NaN.
    pub fn elevations(&self) -> &[f64] {
        &self.elevations
    }

    /// Its length in metres.
    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// When the recording began, or why its times are of no use.
    pub fn recorded_start(&self) -> Result<Timestamp, TimeProblem> {
        self.recorded.as_ref().map(|(start, _)| *start).map_err(|problem| *problem)
    }

    /// When each point is reached, in Unix milliseconds.
    pub fn times(&self, timing: Timing) -> Result<Vec<f64>, SightError> {
        let mut times = match (timing.pace, &self.recorded) {
            (None, Ok((_, elapsed))) => elapsed.clone(),
            (pace, _) => timetable::paced(pace.unwrap_or_default(), &self.distances, &self.elevations)?,
        };
        times.iter_mut().for_each(|time| *time += timing.start.as_millisecond() as f64);
        Ok(times)
    }

    /// The state of each point when it is reached.
    pub async fn states(&self, timing: Timing) -> Result<Vec<SunState>, SightError> {
        let times = self.times(timing)?;
        let path = SunPath::new(times[0], times[times.len() - 1])?;
        self.states_of(times.len(), |point| (point, path.at(times[point]))).await
    }

    /// Why the `states` that its points have with this timing may be wrong.
    pub async fn warnings(&self, timing: Timing, states: &[SunState]) -> Result<Vec<String>, SightError> {
        let times = self.times(timing)?;
        let path = SunPath::new(times[0], times[times.len() - 1])?;
        let sunny: Vec<_> = (0..times.len()).filter(|&index| states.get(index) == Some(&SunState::Sun)).collect();
        let sighting = |index: usize| (self.points[sunny[index]], path.at(times[sunny[index]]));
        let edge = DataEdge::of_places(&self.terrain, sunny.len(), sighting, &self.options).await?;
        Ok(warnings(&self.terrain, [], edge))
    }

    /// What its answers take for granted.
    pub async fn assumptions(&self) -> Result<Vec<Assumption>, SightError> {
        let places = (self.points.len(), |index| self.points[index]);
        assumptions(&self.terrain, places, self.options.zoom_over(&self.terrain)).await
    }

    /// The shares of the distance in which the points have these states.
    pub fn shares(&self, states: &[SunState]) -> Shares {
        let mut shares = Shares::default();
        for (ends, states) in self.distances.windows(2).zip(states.windows(2)) {
            for state in states {
                *match state {
                    SunState::Sun => &mut shares.sun,
                    SunState::Shade => &mut shares.shade,
                    SunState::Unknown => &mut shares.unknown,
                } += (ends[1] - ends[0]) / 2.0 / self.length();
            }
        }
        shares
    }

    /// For each of `starts`, a row with the states at the middles of `columns` equal stretches.
    pub async fn chart(
        &self,
        starts: &[Timestamp],
        pace: Option<Pace>,
        columns: usize,
    ) -> Result<Vec<SunState>, SightError> {
        if starts.len().saturating_mul(columns) > 1_000_000 {
            return Err(SightError::OutOfRange("a route's chart may have a million cells at most".into()));
        }
        let (Some(first), Some(last)) = (starts.iter().min(), starts.iter().max()) else { return Ok(Vec::new()) };
        let elapsed = self.times(Timing { start: Timestamp::UNIX_EPOCH, pace })?;
        let path =
            SunPath::new(first.as_millisecond() as f64, last.as_millisecond() as f64 + elapsed[elapsed.len() - 1])?;
        let middle = |column: usize| (column as f64 + 0.5) / columns as f64 * self.length();
        let picked: Vec<_> =
            (0..columns).map(|column| self.distances.partition_point(|&at| at < middle(column))).collect();
        let sighting = |cell: usize| {
            let point = picked[cell % columns];
            (point, path.at(starts[cell / columns].as_millisecond() as f64 + elapsed[point]))
        };
        self.states_of(starts.len() * columns, sighting).await
    }
}
