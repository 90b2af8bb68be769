//! The question about the shadiest or the sunniest way.

use std::fmt::Write;

use html_escape::encode_text;
use serde::{Deserialize, Serialize};

use super::{
    Answer, Clock, EyeQuery, Passage, QueryError, RouteQuery, RouteReport, StreetSource, TrackPoint, When, invalid,
};
use crate::{
    geo::LonLat,
    scene::Scene,
    sight::{Pace, Prefer, SightError, Walk},
    terrain::Cover,
};

/// The percent by which a walk may be longer than the shortest way, unless others are given.
const DETOUR: f64 = 30.0;

/// An end that is more metres from the streets gets a warning.
const FAR: f64 = 50.0;

/// The way between two places with the most shade or sun, at the time that each point is reached.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct WalkQuery {
    /// Where the streets come from.
    pub streets: StreetSource,
    /// Where one sets off.
    pub at: LonLat,
    /// Where one is going: 10 km away at most.
    pub target: LonLat,
    /// When one sets off.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "string | Date"))]
    pub start: When,
    /// The light that it keeps to: shade.
    #[serde(default)]
    pub prefer: Prefer,
    /// The percent by which it may be longer than the shortest way: 30.
    #[serde(default)]
    pub detour: Option<f64>,
    /// Kilometres an hour on the level: 5.
    #[serde(default)]
    pub speed: Option<f64>,
    /// The metres of ascent that add an hour: 600.
    #[serde(default)]
    pub climb: Option<f64>,
    /// The height above the street.
    #[serde(default)]
    pub eye: EyeQuery,
    /// Adds the walk as GPX to the answer.
    #[serde(default)]
    pub gpx: bool,
}

/// The answer to a [`WalkQuery`].
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct WalkReport {
    /// The light that it keeps to.
    pub prefer: Prefer,
    /// The walk.
    #[serde(flatten)]
    pub route: RouteReport,
    /// The shortest way, which may be the same.
    pub shortest: RouteReport,
    /// If that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpx: Option<String>,
}

impl WalkQuery {
    /// Its answer. `progress` hears the share that is done.
    pub async fn ask(
        &self,
        scene: &Scene,
        clock: &Clock,
        progress: impl FnMut(f64),
    ) -> Result<Answer<WalkReport>, QueryError> {
        if let When::Day(day) = self.start {
            return Err(invalid(format!("a walk needs a time of day, such as {day}T14:30")));
        }
        let usual = Pace::default();
        let walk = Walk {
            ends: [LonLat::new(self.at.lon, self.at.lat)?, LonLat::new(self.target.lon, self.target.lat)?],
            start: clock.instant(self.start)?,
            pace: Pace { speed: self.speed.unwrap_or(usual.speed), climb: self.climb.unwrap_or(usual.climb) },
            prefer: self.prefer,
            detour: self.detour.unwrap_or(DETOUR) / 100.0,
        };
        let (terrain, options) = (scene.terrain(), self.eye.into());
        let (streets, brought) = self.streets.open(scene, Some(walk.area(0.6)?)).await?;
        let ways = walk.find(terrain, &streets, &options, progress).await?;

        let report = async |corners: &[(LonLat, Cover)], name: &str| {
            let points = corners
                .iter()
                .map(|&(LonLat { lon, lat }, cover)| TrackPoint { lon, lat, time: None, cover })
                .collect();
            let (start, speed, climb) = (Some(When::Instant(walk.start)), Some(walk.pace.speed), Some(walk.pace.climb));
            let query =
                RouteQuery { points, breaks: Vec::new(), name: name.into(), start, speed, climb, eye: self.eye };
            Ok::<_, QueryError>(RouteReport { note: None, ..query.ask(scene, clock).await?.report })
        };
        let (name, unwanted): (_, fn(&RouteReport) -> f64) = match self.prefer {
            Prefer::Shade => ("The shady walk", |route| route.distance_m * (1.0 - route.shade_share)),
            Prefer::Sun => ("The sunny walk", |route| route.distance_m * (1.0 - route.sun_share)),
        };
        let shortest = report(&ways.shortest, "The shortest way").await?;
        if shortest.unknown_share == 1.0 {
            return Err(SightError::NoGround { name: terrain.coverage().name.clone(), at: walk.ends[0] }.into());
        }
        // The search goes by steps of time, so a way that is barely better there may not be so by the second.
        let other = if ways.preferred == ways.shortest { None } else { Some(report(&ways.preferred, name).await?) };
        let better = other.filter(|other| unwanted(other) < unwanted(&shortest));
        let mut route = better.unwrap_or_else(|| RouteReport { name: name.into(), ..shortest.clone() });

        let reached = [ways.shortest[0].0, ways.shortest[ways.shortest.len() - 1].0];
        for ((end, reached), what) in walk.ends.into_iter().zip(reached).zip(["start", "target"]) {
            let metres = end.distance(reached);
            route.warnings.extend((metres > FAR).then(|| {
                format!("the {what} is {metres:.0} m from the nearest connected way, and that part is not counted")
            }));
        }
        route.warnings.extend(brought.warnings.clone());
        let mut answer = brought.answer(scene, WalkReport { prefer: self.prefer, route, shortest, gpx: None }, false);
        answer.report.gpx = self.gpx.then(|| gpx_of(name, &answer.credit(), &answer.report.route.points));
        Ok(answer)
    }
}

fn gpx_of(name: &str, credit: &str, Passage { route, times, .. }: &Passage) -> String {
    let mut text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<gpx version=\"1.1\" creator=\"Shadecast\" xmlns=\"http://www.topografix.com/GPX/1/1\">\n\
         <metadata><desc>{}</desc></metadata>\n<trk><name>{name}</name><trkseg>\n",
        encode_text(credit)
    );
    for &point in route.corners() {
        let ([lon, lat], elevation) = (crate::results::position(route.points()[point]), route.elevations()[point]);
        let elevation = if elevation.is_nan() { String::new() } else { format!("<ele>{elevation:.1}</ele>") };
        let _ =
            writeln!(text, "<trkpt lat=\"{lat}\" lon=\"{lon}\">{elevation}<time>{:.0}</time></trkpt>", times[point]);
    }
    text + "</trkseg></trk>\n</gpx>\n"
}
