//! A track, from GPX or from the lines or the points of GeoJSON.

use jiff::Timestamp;

use super::{FormatError, geojson_in_degrees, gpx::parse_time, invalid};
use crate::{
    geo::{LonLat, Mercator},
    terrain::buildings::features::{self, BadParts, Feature},
};

/// The most points in a track.
pub(super) const MAX_TRACK_POINTS: usize = 1_000_000;

/// The track of a file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// Its name, or nothing.
    pub name: String,
    /// Its points, each with its time if it has a readable one.
    pub points: Vec<(LonLat, Option<Timestamp>)>,
    /// The index of each point that begins another track or segment. Nobody went there from the point before.
    pub breaks: Vec<usize>,
    /// What was left out.
    pub warnings: Vec<String>,
}

impl Track {
    /// Reads GPX as [`Track::from_gpx_in`] does, or GeoJSON: its lines in their order or, if it has none, its points.
    /// A line's times are in `coordTimes` or `times`, and a point's in `time`.
    pub fn read(bytes: Vec<u8>, encoding: Option<&str>) -> Result<Self, FormatError> {
        if bytes.iter().find(|byte| byte.is_ascii_graphic()) != Some(&b'{') {
            return Self::from_gpx_in(bytes, encoding);
        }
        let (geojson, warnings) = geojson_in_degrees(bytes)?;
        let (mut lines, mut points, mut bad, mut count, mut with_lines) =
            (Self::default(), Self::default(), BadParts::default(), 0, 0);
        let mut add = |feature: Feature<'_>| {
            let own = feature.lines(&mut bad);
            (count, with_lines) = (count + 1, with_lines + usize::from(!own.is_empty()));
            lines.add(&feature, own);
            let time = parse_time(feature.tag("time"));
            points
                .points
                .extend(feature.sound_parts(&mut bad).0.into_iter().map(|at| (Mercator(at).to_lon_lat(), time)));
            Ok(())
        };
        features::each(&geojson, &mut add).map_err(invalid)?;
        let (used, mut track) = if with_lines > 0 { (with_lines, lines) } else { (points.points.len(), points) };
        track.warnings = warnings;
        track.warnings.extend(
            (count > used).then(|| {
                format!("{} of its {count} features are not part of the track, and are left out", count - used)
            }),
        );
        match track.points.len() {
            0 | 1 => {
                Err(invalid(bad.beyond_degrees.unwrap_or("it has no line; give the track as a LineString".into())))
            }
            2..=MAX_TRACK_POINTS => Ok(track),
            _ => Err(invalid("the track has more than a million points; simplify it")),
        }
    }

    fn add(&mut self, feature: &Feature, lines: Vec<Vec<glam::DVec2>>) {
        // However the list is nested, its texts are the times.
        let listed = ["coordTimes", "times", "coordinateProperties"].map(|key| feature.tag(key)).concat();
        let mut times: Vec<_> = listed.split('"').skip(1).step_by(2).filter_map(parse_time).collect();
        if times.len() != lines.iter().map(Vec::len).sum::<usize>() {
            times.clear();
        }
        let mut times = times.into_iter();
        for line in lines {
            let (first, last) = (Mercator(line[0]).to_lon_lat(), self.points.last());
            self.breaks.extend(last.is_some_and(|(last, _)| last.distance(first) > 0.05).then_some(self.points.len()));
            if self.points.is_empty() {
                self.name = feature.tag("name").into();
            }
            self.points.extend(line.into_iter().map(|at| (Mercator(at).to_lon_lat(), times.next())));
        }
    }
}
