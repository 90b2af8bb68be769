//! When and where the sun or the moon is seen on a summit or a tower.

mod dates;
mod files;
mod line;
mod sightline;

use jiff::{SignedDuration, Timestamp};

pub use self::files::{AlignmentReport, AlignmentsReport, TargetReport};
use self::sightline::Sightline;
use super::{Options, SightError, Summit, transect::Reader};
use crate::{
    geo::{Degrees, LonLat},
    sun::{Body, Moon, Sun, SunPosition},
    terrain::{Terrain, Tile},
    visibility::MAX_REACH,
};

/// A centre this near the target stands on it. With the error of the moon's series, that is within 0.05°.
const ON_TARGET: Degrees = Degrees(0.04);

/// A [`Passage`] is told by where the body is so long before and after.
const AROUND: SignedDuration = SignedDuration::from_mins(3);

/// What the sun or the moon is to stand on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// Where it is.
    pub at: LonLat,
    /// Its top, in metres above sea level.
    pub top: f64,
    /// Whether it is a top of the ground, for which the crest that hides it stands in.
    is_summit: bool,
}

impl Target {
    /// The point [`Options::height`] metres above the surface at a place, which may be a roof.
    pub async fn on_surface(terrain: &Terrain, at: LonLat, options: &Options) -> Result<Self, SightError> {
        options.check()?;
        Ok(Self { at, top: Reader::new(terrain, options).surface(at).await? + options.height, is_summit: false })
    }

    /// The data's own top near a place, or the place itself if there is none. From below, a rounded top hides behind
    /// its shoulder; so for an eye [`Options::height`] above a `spot`, it is the crest that is seen instead.
    /// A [line](Alignments::line) takes that crest for each of its spots.
    pub async fn on_summit(
        terrain: &Terrain,
        at: LonLat,
        spot: Option<LonLat>,
        options: &Options,
    ) -> Result<Self, SightError> {
        options.check()?;
        let (at, reader) =
            (Summit::near(terrain, at, options).await?.map_or(at, |top| top.at), Reader::new(terrain, options));
        let top = Self { at, top: reader.surface(at).await?, is_summit: true };
        match spot.filter(|spot| spot.distance(at) <= MAX_REACH) {
            Some(spot) => Sightline::new(spot, reader.surface(spot).await?, options.height, top).crest(&reader).await,
            None => Ok(top),
        }
    }

    /// The point so many metres above sea level.
    pub fn above_sea(at: LonLat, top: f64) -> Result<Self, SightError> {
        match (f64::from(Tile::LOWEST)..=20_000.0).contains(&top) {
            true => Ok(Self { at, top, is_summit: false }),
            false => Err(SightError::OutOfRange(format!("a target cannot be {top} m above the sea"))),
        }
    }
}

/// A moment and a spot from which a body's centre is seen on the target, with nothing in the way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alignment {
    /// To the second.
    pub time: Timestamp,
    /// Where to stand.
    pub at: LonLat,
    /// The ground there, in metres above sea level.
    pub elevation: f64,
    /// What the body stands on: the search's target, or on a summit's line the crest that is seen from this spot.
    pub target: Target,
    /// Metres to that.
    pub distance: f64,
    /// Where the body is seen.
    pub position: SunPosition,
    /// The angle between the body's centre and the target.
    pub offset: Degrees,
    /// The true altitude of the sun, whichever body is aligned.
    pub sun_altitude: Degrees,
    /// The moon, if that is the body.
    pub moon: Option<Moon>,
    /// Whether the body is seen from the spot just before, and just after.
    pub passage: Passage,
}

/// What a body does at the target, as told by the ground three minutes before and after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Passage {
    /// It comes out from behind the ground.
    Rise,
    /// It goes behind the ground.
    Set,
    /// It touches the target, and stays in sight.
    Graze,
    /// It shows in a gap, and is hidden on either side.
    Glimpse,
}

impl Passage {
    /// Such as `sets`.
    pub fn verb(self) -> &'static str {
        ["rises", "sets", "grazes", "peeps out"][self as usize]
    }
}

impl Alignment {
    /// What is seen along a line of sight at an instant, if the body then stands on the target.
    async fn along(
        line: &Sightline,
        reader: &Reader<'_>,
        body: Body,
        time: Timestamp,
    ) -> Result<Option<Self>, SightError> {
        let seen_at = |time| -> Result<_, SightError> {
            let (sun, moon) = (Sun::at(time)?, (body == Body::Moon).then(|| Moon::at(time)).transpose()?);
            let position =
                moon.map_or_else(|| sun.position(line.at, line.eye), |moon| moon.position(line.at, line.eye));
            Ok((position, sun, moon))
        };
        let (position, sun, moon) = seen_at(time)?;
        let (offset, sun_altitude) = (position.separation(line.toward), sun.true_position(line.at).altitude);
        if offset > ON_TARGET {
            return Ok(None);
        }
        let (before, after) = (seen_at(time - AROUND)?.0, seen_at(time + AROUND)?.0);
        let passage = match (line.sees(reader, before).await?, line.sees(reader, after).await?) {
            (false, true) => Passage::Rise,
            (true, false) => Passage::Set,
            (true, true) => Passage::Graze,
            (false, false) => Passage::Glimpse,
        };
        let &Sightline { at, ground: elevation, target, distance, .. } = line;
        Ok(Some(Self { time, at, elevation, target, distance, position, offset, sun_altitude, moon, passage }))
    }

    /// The light of the sky: `day`, `golden hour`, `civil twilight`, `nautical twilight`, `astronomical twilight` or
    /// `night`.
    pub fn twilight(&self) -> &'static str {
        match self.sun_altitude.0 {
            6.0.. => "day",
            -0.8333.. => "golden hour",
            -6.0.. => "civil twilight",
            -12.0.. => "nautical twilight",
            -18.0.. => "astronomical twilight",
            _ => "night",
        }
    }
}

/// What a search has found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alignments {
    /// What was to stand on the target.
    pub body: Body,
    /// The target.
    pub target: Target,
    /// The spot of a search for dates.
    pub spot: Option<LonLat>,
    /// The eye's metres above the ground.
    pub height: f64,
    /// In the order of time. For dates each stretch is one alignment; a line's are unbroken on the ground.
    pub stretches: Vec<Vec<Alignment>>,
    /// Why nothing was found, if nothing was.
    pub reason: Option<String>,
    /// Why the answer may be wrong or incomplete.
    pub warnings: Vec<String>,
}

impl Alignments {
    fn none(terrain: &Terrain, body: Body, target: Target, spot: Option<LonLat>, height: f64) -> Self {
        let warnings = terrain.undelivered().iter().map(ToString::to_string).collect();
        Self { body, target, spot, height, stretches: Vec::new(), reason: None, warnings }
    }

    /// All alignments, in the order of time.
    pub fn iter(&self) -> impl Iterator<Item = &Alignment> {
        self.stretches.iter().flatten()
    }

    fn warn_of_edge(&mut self, behind: Option<f64>) {
        self.warnings.extend(behind.map(|metres| {
            let (way, body) = (way_text(metres), self.body);
            format!("the elevation data ends {way} behind the target, and unknown ground there could hide the {body}")
        }));
    }
}

/// A distance as people say it.
pub(super) fn way_text(metres: f64) -> String {
    if metres < 999.5 { format!("{metres:.0} m") } else { format!("{:.1} km", metres / 1000.0) }
}

fn whole_second(milliseconds: f64) -> Result<Timestamp, SightError> {
    Ok(Timestamp::from_second((milliseconds / 1000.0).round() as i64).map_err(|_| crate::sun::TimeOutOfRange)?)
}
