//! The line from an eye to the target, and on into the sky.

use std::{fmt, ops::ControlFlow};

use super::{Target, way_text};
use crate::{
    geo::{Degrees, LonLat, Mercator, OPTICAL_RADIUS},
    sight::{SightError, transect::Reader},
    sun::SunPosition,
    terrain::Tile,
    visibility::{MAX_REACH, rays::Ray},
};

/// Between eye and target a texel spans this many radians at most (0.05°), as seen from the nearer of them, but a
/// source's own texels may be wider.
pub const FINE: f64 = 1.0 / 1200.0;

/// Behind the target texels grow as those of a skyline do.
const COARSE: f64 = 1.0 / 240.0;

/// From below, a rounded top hides behind its own shoulder. So ground within these metres of the target may cover it
/// by this slope, which is 0.02°.
pub const SHOULDER: (f64, f64) = (100.0, 3.5e-4);

/// Ground behind the target may stand higher by this slope, which is 0.05°.
const BACKDROP: f64 = 8.7e-4;

/// The crest that stands for a top lies within so many metres of it, and within this share of the way.
pub const CREST: (f64, f64) = (500.0, 0.25);

/// Enough walks toward a crest for the nearest spot of a line, which is four texels from it.
const MOST_WALKS: f64 = 150.0;

/// Interpolation puts a slight edge on each row of a smooth top's texels. One that looks higher by less than this
/// slope, which is 0.006°, does not move the crest.
const RIPPLE: f64 = 1e-4;

/// Unknown ground is taken to rise so many metres above the last that is known.
const UNKNOWN_RELIEF: f64 = 2000.0;

pub struct Sightline {
    pub at: LonLat,
    /// Metres above sea level.
    pub ground: f64,
    pub eye: f64,
    /// Metres to the target.
    pub distance: f64,
    /// Where the target is seen.
    pub toward: SunPosition,
    pub target: Target,
}

/// What keeps a body from being seen on the target, with its metres from the eye or behind the target.
#[derive(Clone, Copy)]
pub enum Obstacle {
    Ground(f64),
    Shoulder,
    Void(f64),
    Backdrop(f64),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&match *self {
            Self::Ground(metres) => format!("the target is hidden by ground {} from the spot", way_text(metres)),
            Self::Shoulder => {
                "the target is hidden by the ground just before it; snap it to the summit, or raise it by \
                               a few metres"
                    .into()
            }
            Self::Void(metres) => format!("the elevation data ends {} toward the target", way_text(metres)),
            Self::Backdrop(metres) => format!(
                "the target does not stand against the sky: ground {} behind it looks higher; choose the summit \
                 itself, or raise the target",
                way_text(metres)
            ),
        })
    }
}

/// The slope at which something `rise` metres higher and so many metres away appears.
pub fn slope_to(rise: f64, distance: f64) -> f64 {
    rise / distance - distance / (2.0 * OPTICAL_RADIUS)
}

/// The place that lies so many metres toward an azimuth.
pub fn along(from: LonLat, azimuth: Degrees, metres: f64) -> LonLat {
    let LonLat { lon, lat } = Mercator(Ray::new(from.to_mercator(), from, azimuth).at(metres)).to_lon_lat();
    LonLat { lon: lon - 360.0 * (lon / 360.0).round(), lat }
}

impl Sightline {
    pub fn new(at: LonLat, ground: f64, height: f64, target: Target) -> Self {
        let (eye, distance) = (ground + height, at.to_earth_fixed().distance(target.at.to_earth_fixed()));
        let altitude = Degrees::from_radians(slope_to(target.top - eye, distance).atan());
        Self { at, ground, eye, distance, toward: SunPosition { altitude, azimuth: at.azimuth_to(target.at) }, target }
    }

    fn slope(&self) -> f64 {
        slope_to(self.target.top - self.eye, self.distance)
    }

    /// The ground at the target, or just before it, that looks highest.
    pub async fn crest(&self, reader: &Reader<'_>) -> Result<Target, SightError> {
        let (start, azimuth) = (self.distance - CREST.0.min(CREST.1 * self.distance), self.toward.azimuth);
        let (mut steepest, mut crest) = (self.slope(), None);
        // From nearby, the ground between two of a walk's steps may look much higher than either. So several interleave.
        let stride = reader.texel(self.at) / 2.0;
        let walks = (stride / (FINE * self.distance)).ceil().min(MOST_WALKS);
        for walk in 0..walks as u32 {
            let least = steepest + if walk > 0 { RIPPLE } else { 0.0 };
            let look = |distance: f64, height: Option<f64>| {
                if let Some(height) =
                    height.filter(|height| slope_to(height - self.eye, distance) > steepest.max(least))
                {
                    (steepest, crest) = (slope_to(height - self.eye, distance), Some((distance, height)));
                }
                ControlFlow::<()>::Continue(())
            };
            let way = start + stride * f64::from(walk) / walks..self.distance;
            reader.walk((self.at, azimuth), way, |_| 0.0, look).await?;
        }
        Ok(crest.map_or(self.target, |(distance, top)| Target {
            at: along(self.at, azimuth, distance),
            top,
            ..self.target
        }))
    }

    /// What lies between the eye and the target.
    pub async fn before(&self, reader: &Reader<'_>) -> Result<Option<Obstacle>, SightError> {
        let (slope, texel) = (self.slope(), reader.texel(self.at));
        let look = |distance: f64, height: Option<f64>| {
            let near_target = self.distance - distance < SHOULDER.0;
            match height.map(|height| slope_to(height - self.eye, distance) - slope) {
                None => ControlFlow::Break(Obstacle::Void(distance)),
                Some(over) if near_target && over > SHOULDER.1 => ControlFlow::Break(Obstacle::Shoulder),
                Some(over) if !near_target && over > 0.0 => ControlFlow::Break(Obstacle::Ground(distance)),
                Some(_) => ControlFlow::Continue(()),
            }
        };
        let detail = |distance: f64| distance.min(self.distance - distance) * FINE;
        reader.walk((self.at, self.toward.azimuth), texel / 2.0..self.distance - texel / 2.0, detail, look).await
    }

    /// What hides the sky behind the target; or else the metres behind it from which unknown ground could.
    pub async fn behind(&self, reader: &Reader<'_>) -> Result<Result<Option<f64>, Obstacle>, SightError> {
        let (slope, mut last, mut doubt) = (self.slope() + BACKDROP, self.target.top, None);
        let look = |behind: f64, height: Option<f64>| {
            let distance = self.distance + behind;
            let line = self.eye + distance * (slope + distance / (2.0 * OPTICAL_RADIUS));
            match height {
                Some(height) if height > line => return ControlFlow::Break(Some(Obstacle::Backdrop(behind))),
                Some(height) => last = height,
                None => doubt = doubt.or((line < last + UNKNOWN_RELIEF).then_some(behind)),
            }
            if line > f64::from(Tile::HIGHEST) { ControlFlow::Break(None) } else { ControlFlow::Continue(()) }
        };
        let onward = (self.target.at, Degrees(self.target.at.azimuth_to(self.at).0 + 180.0));
        let found = reader.walk(onward, reader.texel(self.at) / 2.0..MAX_REACH, |behind| behind * COARSE, look).await?;
        Ok(found.flatten().map_or(Ok(doubt), Err))
    }

    /// Whether the known ground leaves another direction of the sky free for the same eye.
    pub async fn sees(&self, reader: &Reader<'_>, toward: SunPosition) -> Result<bool, SightError> {
        let slope = toward.altitude.radians().tan();
        let look = |distance: f64, height: Option<f64>| match self.eye
            + distance * (slope + distance / (2.0 * OPTICAL_RADIUS))
        {
            line if height.is_some_and(|height| height > line) => ControlFlow::Break(false),
            line if line > f64::from(Tile::HIGHEST) => ControlFlow::Break(true),
            _ => ControlFlow::Continue(()),
        };
        let detail = |distance: f64| (distance.min(self.distance) * FINE).max((distance - self.distance) * COARSE);
        let way = reader.texel(self.at) / 2.0..MAX_REACH;
        Ok(reader.walk((self.at, toward.azimuth), way, detail, look).await?.unwrap_or(true))
    }

    /// [`Sightline::before`], and then [`Sightline::behind`].
    pub async fn examine(&self, reader: &Reader<'_>) -> Result<Result<Option<f64>, Obstacle>, SightError> {
        match self.before(reader).await? {
            Some(obstacle) => Ok(Err(obstacle)),
            None => self.behind(reader).await,
        }
    }
}
