//! When: the dates on which a body stands on the target.
//!
//! The line to the target is a fixed direction on the turning earth. Once a day the body has that direction's hour
//! angle, and then misses it by the difference of their declinations. A few steps from the spot change the line's
//! declination, and so turn a near miss into a hit.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::{Alignment, Alignments, Target, sightline::Sightline, way_text, whole_second};
use crate::{
    geo::{Degrees, LonLat, Mercator},
    sight::{Options, SightError, Span, transect::Reader},
    sun::{Body, SunPath, SunPosition, refraction},
    terrain::{Terrain, Tile},
    visibility::{MAX_REACH, ring_tiles::RingTiles},
};

/// Other spots are looked for along so many spokes, in so many steps each.
const SPOKES: u32 = 12;
const STEPS: u32 = 10;

/// A walk is this share of the way to the target at most, so that the picture stays the same.
const WALK_SHARE: f64 = 0.05;

/// Ground that lies more steeply above or below the spot, give or take 2 m, is a roof or a cliff.
const STEEPEST_WALK: f64 = 0.7;

/// Spots that are tried for one date, nearest first, until the target is in sight from one.
const TRIES: usize = 4;

/// The longitude and the latitude, in radians, at which a direction in a place's sky is straight up.
fn overhead(position: SunPosition, place: LonLat) -> DVec2 {
    let direction = place.local_axes() * position.vector();
    DVec2::new(direction.y.atan2(direction.x), direction.z.asin())
}

/// A line of sight, and the point that a body must be [`overhead`] of to be seen along it.
struct Aim(Sightline, DVec2);

impl Aim {
    fn new(line: Sightline) -> Self {
        let unbend = |altitude, _| Degrees(line.toward.altitude.0 - refraction(altitude, line.eye).0);
        let goal =
            overhead(SunPosition { altitude: (0..5).fold(line.toward.altitude, unbend), ..line.toward }, line.at);
        Self(line, goal)
    }
}

struct Search {
    path: SunPath,
    /// Milliseconds from one pass to the next.
    day: f64,
    spot: Aim,
    target: Target,
    ground: RingTiles,
    walk: f64,
}

impl Search {
    /// The instant nearest to `time` at which the body passes a line, and the radians by which it misses northward.
    fn pass(&self, Aim(line, goal): &Aim, mut time: f64) -> (f64, f64) {
        let mut miss = DVec2::ZERO;
        for _ in 0..3 {
            miss = overhead(self.path.at(time).true_position(line.at), line.at) - *goal;
            time += ((miss.x + PI).rem_euclid(TAU) - PI) / TAU * self.day;
        }
        (time, miss.y)
    }

    /// The line from so many metres along a spoke, if one can walk there.
    fn aim(&self, spoke: u32, metres: f64) -> Option<Aim> {
        let Sightline { at, ground, eye, .. } = self.spot.0;
        let position = at.to_mercator().0 + at.metre_toward(Degrees(f64::from(360 / SPOKES * spoke))) * metres;
        let there = Some(self.ground.height(position)).filter(|&height| Tile::is_ground(height)).map(f64::from)?;
        let line = Sightline::new(Mercator(position).to_lon_lat(), there, eye - ground, self.target);
        ((there - ground).abs() <= STEEPEST_WALK * metres + 2.0).then(|| Aim::new(line))
    }

    /// The spots at which a pass that misses by `miss` is a hit, nearest first. `grid` has the aims of each spoke.
    fn hits(&self, grid: &[Vec<Option<Aim>>], time: f64, miss: f64) -> Vec<Aim> {
        let stride = self.walk / f64::from(STEPS);
        // The body's own drift in those minutes is left to the bisection.
        let crossed = |aim: &Aim| (miss + self.spot.1.y - aim.1.y) * miss < 0.0;
        let hit = |(spoke, aims): (u32, &Vec<Option<Aim>>)| {
            let step = aims.iter().position(|aim| aim.as_ref().is_some_and(crossed))? as f64;
            let (mut short, mut past) = ((step - 1.0).max(0.0) * stride, ((step + 2.0) * stride).min(self.walk));
            for _ in 0..12 {
                let middle = (short + past) / 2.0;
                let beyond = self.pass(&self.aim(spoke, middle)?, time).1 * miss < 0.0;
                *(if beyond { &mut past } else { &mut short }) = middle;
            }
            Some((past, self.aim(spoke, past)?))
        };
        let mut hits: Vec<_> = (0..).zip(grid).filter_map(hit).collect();
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        hits.into_iter().map(|(_, aim)| aim).take(TRIES).collect()
    }
}

impl Alignments {
    /// The usual walk of [`Alignments::dates`], in metres.
    pub const WALK: f64 = 200.0;

    /// The moments within a period of up to a year at which a body stands on the target: as seen from `spot`, or from
    /// up to `walk` metres beside it. The eye is [`Options::height`] above the surface.
    pub async fn dates(
        terrain: &Terrain,
        (body, target): (Body, Target),
        (spot, walk): (LonLat, f64),
        period: Span,
        options: &Options,
    ) -> Result<Self, SightError> {
        options.check()?;
        let (start, end) = period.checked().map(|(start, end)| (start as f64, end as f64))?;
        if !(0.0..=1000.0).contains(&walk) {
            return Err(SightError::OutOfRange(format!("a walk of {walk} m is out of range: give 0 to 1,000")));
        }
        let distance = spot.distance(target.at);
        if !(10.0..=MAX_REACH).contains(&distance) {
            let way = way_text(distance);
            return Err(SightError::OutOfRange(format!("the target is {way} away; it must be 10 m to 200 km")));
        }
        let reader = Reader::new(terrain, options);
        let line = Sightline::new(spot, reader.surface(spot).await?, options.height, target);
        let (seen, toward) = (line.examine(&reader).await?, line.toward);
        let mut found = Self::none(terrain, body, target, Some(spot), options.height);
        match seen {
            Ok(edge) => found.warn_of_edge(edge),
            Err(obstacle) => return Ok(Self { reason: Some(obstacle.to_string()), ..found }),
        }

        let walk = walk.min(WALK_SHARE * distance);
        let search = Search {
            path: SunPath::of(body, start, end)?,
            day: 3.6e6 * if body == Body::Sun { 24.0 } else { 24.84 },
            spot: Aim::new(line),
            target,
            ground: reader.around(spot, walk).await?,
            walk,
        };
        let stride = walk / f64::from(STEPS);
        let spoke = |spoke| (1..=STEPS).map(|step| search.aim(spoke, f64::from(step) * stride)).collect();
        let grid: Vec<_> = (0..SPOKES).map(spoke).collect();
        let (mut next, mut nearest) = (start, f64::MAX);
        while next < end + search.day / 2.0 {
            let (time, miss) = search.pass(&search.spot, next);
            next = time + search.day;
            if !(start..end).contains(&time) {
                continue;
            }
            nearest = nearest.min(miss.abs());
            let near = miss.abs() < 2.0 * super::ON_TARGET.radians();
            let mut hit =
                if near { Alignment::along(&search.spot.0, &reader, body, whole_second(time)?).await? } else { None };
            for aim in if hit.is_none() { search.hits(&grid, time, miss) } else { Vec::new() } {
                if hit.is_none() && aim.0.examine(&reader).await?.is_ok() {
                    hit = Alignment::along(&aim.0, &reader, body, whole_second(search.pass(&aim, time).0)?).await?;
                }
            }
            found.stretches.extend(hit.map(|hit| vec![hit]));
        }
        if found.stretches.is_empty() {
            let (height, side) = (toward.altitude.0, toward.azimuth.compass_point());
            let missed = match nearest < f64::MAX {
                true => format!("comes no nearer to the target than {:.1}°", nearest.to_degrees()),
                false => "does not pass the target".into(),
            };
            found.reason =
                Some(format!("in this period the {body} {missed}, which stands {height:.1}° high in the {side}"));
        }
        Ok(found)
    }
}
