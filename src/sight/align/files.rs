//! Alignments as JSON and GPX. Each takes a `clock`, which writes an instant in ISO 8601.

use std::fmt::Write;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Alignment, Alignments, Passage, way_text};
use crate::{geo::LonLat, sight::rounding::rounded, sun::Body};

/// A line's waypoints lie so many seconds apart.
const WAYPOINT_STEP: i64 = 600;

/// Alignments with rounded figures. Serialised, it is the JSON of `shadecast align`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct AlignmentsReport {
    /// The sun or the moon.
    pub body: Body,
    /// Where the target was taken to be.
    pub target: TargetReport,
    /// The spot for which dates were sought.
    pub spot: Option<LonLat>,
    /// The eye's metres above the ground.
    pub height_m: f64,
    /// The zone of the times.
    pub timezone: String,
    /// Those that are seen from the spot itself, or lie on the line.
    pub alignments: Vec<AlignmentReport>,
    /// Those that are seen after a short walk.
    pub nearby: Vec<AlignmentReport>,
    /// Why there are none, if there are none.
    pub reason: Option<String>,
    /// Why the answer may be wrong or incomplete.
    pub warnings: Vec<String>,
}

/// The target of an [`AlignmentsReport`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TargetReport {
    lon: f64,
    lat: f64,
    altitude_m: f64,
}

/// One alignment of an [`AlignmentsReport`]. Only dates have a walk, only a line has stretches and crests, and only the moon has a
/// phase, a lit share and a diameter.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct AlignmentReport {
    time: String,
    lon: f64,
    lat: f64,
    elevation_m: f64,
    distance_m: f64,
    altitude_deg: f64,
    azimuth_deg: f64,
    offset_deg: f64,
    sun_altitude_deg: f64,
    twilight: &'static str,
    passage: Passage,
    #[serde(skip_serializing_if = "Option::is_none")]
    walk_m: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stretch: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crest_lon: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crest_lat: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crest_altitude_m: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    walk_toward: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    phase: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lit_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diameter_deg: Option<f64>,
}

impl Alignments {
    /// The alignments with rounded figures, and times on the `clock` of `timezone`.
    pub fn report(&self, timezone: &str, clock: impl Fn(Timestamp) -> String) -> AlignmentsReport {
        let has_crests = self.spot.is_none() && self.target.is_summit;
        let entry = |stretch: usize, found: &Alignment| AlignmentReport {
            time: clock(found.time),
            lon: rounded(found.at.lon, 7),
            lat: rounded(found.at.lat, 7),
            elevation_m: rounded(found.elevation, 1),
            distance_m: rounded(found.distance, 1),
            altitude_deg: rounded(found.position.altitude.0, 3),
            azimuth_deg: rounded(found.position.azimuth.0, 3),
            offset_deg: rounded(found.offset.0, 3),
            sun_altitude_deg: rounded(found.sun_altitude.0, 1),
            twilight: found.twilight(),
            passage: found.passage,
            walk_m: self.spot.map(|spot| rounded(spot.distance(found.at), 1)),
            stretch: self.spot.is_none().then_some(stretch),
            crest_lon: has_crests.then(|| rounded(found.target.at.lon, 7)),
            crest_lat: has_crests.then(|| rounded(found.target.at.lat, 7)),
            crest_altitude_m: has_crests.then(|| rounded(found.target.top, 2)),
            walk_toward: self
                .spot
                .filter(|&spot| spot != found.at)
                .map(|spot| spot.azimuth_to(found.at).compass_point()),
            phase: found.moon.map(|moon| moon.phase()),
            lit_share: found.moon.map(|moon| rounded(moon.lit_share(), 3)),
            diameter_deg: found.moon.map(|moon| rounded(moon.diameter(found.at).0, 3)),
        };
        let (mut exact, mut nearby) = (Vec::new(), Vec::new());
        for (index, stretch) in self.stretches.iter().enumerate() {
            for found in stretch {
                if self.spot.is_none_or(|spot| spot == found.at) { &mut exact } else { &mut nearby }
                    .push(entry(index, found));
            }
        }
        let LonLat { lon, lat } = self.target.at;
        AlignmentsReport {
            body: self.body,
            target: TargetReport {
                lon: rounded(lon, 7),
                lat: rounded(lat, 7),
                altitude_m: rounded(self.target.top, 2),
            },
            spot: self.spot,
            height_m: self.height,
            timezone: timezone.into(),
            alignments: exact,
            nearby,
            reason: self.reason.clone(),
            warnings: self.warnings.clone(),
        }
    }

    /// The [report](Alignments::report) as the JSON of `shadecast align`.
    pub fn to_json(&self, timezone: &str, clock: impl Fn(Timestamp) -> String) -> Value {
        json!(self.report(timezone, clock))
    }

    /// The alignments that get a waypoint: every date, or a line's every ten minutes and one on each shorter stretch.
    pub fn marked(&self) -> impl Iterator<Item = &Alignment> {
        self.stretches.iter().flat_map(|stretch| {
            let round = |found: &&Alignment| found.time.as_second() % WAYPOINT_STEP == 0;
            let stand_in = stretch.get(stretch.len() / 2).filter(|_| !stretch.iter().any(|found| round(&found)));
            stretch.iter().filter(round).chain(stand_in)
        })
    }

    /// GPX 1.1: the target and the marked spots as waypoints, and a line as a track with a segment for each stretch.
    pub fn to_gpx(&self, clock: impl Fn(Timestamp) -> String) -> String {
        let point = |at: LonLat, elevation: f64| {
            let lon = (at.lon + 180.0).rem_euclid(360.0) - 180.0;
            format!(r#"lat="{:.7}" lon="{lon:.7}"><ele>{elevation:.1}</ele>"#, at.lat)
        };
        let timed = |found: &Alignment| format!("{}<time>{}</time>", point(found.at, found.elevation), found.time);
        let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        text += "<gpx version=\"1.1\" creator=\"Shadecast\" xmlns=\"http://www.topografix.com/GPX/1/1\">\n";
        let _ = writeln!(text, "<wpt {}<name>Target</name></wpt>", point(self.target.at, self.target.top));
        for found in self.marked() {
            let name: String = clock(found.time).replace('T', " ").chars().take(19).collect();
            let phase = found.moon.map(|moon| format!(", {}, {:.0}% lit", moon.phase(), 100.0 * moon.lit_share()));
            let (way, light, phase) = (way_text(found.distance), found.twilight(), phase.unwrap_or_default());
            let about =
                format!("The {} on the target, {way} away: {light}{phase}. It {}", self.body, found.passage.verb());
            let _ = writeln!(text, "<wpt {}<name>{name}</name><desc>{about}</desc></wpt>", timed(found));
        }
        if self.spot.is_none() && !self.stretches.is_empty() {
            let _ = writeln!(text, "<trk><name>Where the {} stands on the target</name>", self.body);
            for stretch in &self.stretches {
                let points: String = stretch.iter().map(|found| format!("<trkpt {}</trkpt>\n", timed(found))).collect();
                let _ = writeln!(text, "<trkseg>\n{points}</trkseg>");
            }
            text += "</trk>\n";
        }
        text + "</gpx>\n"
    }
}
