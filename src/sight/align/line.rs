//! Where: the line on the ground from which a body is seen on the target.
//!
//! At any moment the spot is the tip of the target's shadow. So the ray from the body is followed from the target down
//! to where it is at an eye's height. Whatever it meets sooner hides the target.

use std::ops::ControlFlow;

use futures::{StreamExt, TryStreamExt, stream};

use super::{
    Alignment, Alignments, Target,
    sightline::{CREST, FINE, Obstacle, SHOULDER, Sightline, along, slope_to},
    way_text, whole_second,
};
use crate::{
    geo::{Degrees, EARTH_RADIUS, OPTICAL_RADIUS},
    sight::{Options, SightError, Span, transect::Reader},
    sun::{Body, SunPath, refraction},
    terrain::Terrain,
};

/// Milliseconds from spot to spot.
const STEP: i64 = 60_000;

/// Minutes whose tiles are waited for together.
const AT_ONCE: usize = 32;

/// Nobody stands on ground steeper than this, which is 50°.
const STEEPEST_STAND: f64 = 1.2;

/// A spot lies so many texels from the target at least, and never under 10 m.
const NEAREST_TEXELS: f64 = 4.0;

/// The ray is worked out anew when the way has grown by this share. It is straight to 0.0001° in between.
const STRAIGHT: f64 = 0.02;

enum Outcome {
    /// A spot, with the metres behind the target from which unknown ground could hide the body.
    Spot(Alignment, Option<f64>),
    /// The target itself does not see the body.
    Dark,
    /// The shadow ends at the target's foot, on a cliff, or beyond the reach.
    Nowhere,
    /// The shadow runs off the data.
    Void,
}

struct Search<'a> {
    reader: Reader<'a>,
    path: SunPath,
    body: Body,
    target: Target,
    height: f64,
    reach: f64,
}

impl Search<'_> {
    async fn at(&self, time: f64) -> Result<Outcome, SightError> {
        let outcome = self.spot_for(self.target, time).await?;
        if !(self.target.is_summit && matches!(outcome, Outcome::Nowhere)) {
            return Ok(outcome);
        }
        let Some((crest, offset)) = self.crest(time).await? else { return Ok(outcome) };
        Ok(match self.spot_for(crest, time).await? {
            Outcome::Spot(spot, _) if offset > CREST.1 * (offset + spot.distance) => outcome,
            Outcome::Dark => outcome,
            other => other,
        })
    }

    /// The ground before a rounded top that casts the tip of its shadow instead, and its metres from that top.
    async fn crest(&self, time: f64) -> Result<Option<(Target, f64)>, SightError> {
        let Target { at, top, .. } = self.target;
        let light = self.path.at(time).true_position(at);
        let slope = (light.altitude.0 + refraction(light.altitude, top).0).to_radians().tan();
        let (away, mut highest, mut crest) = (Degrees(light.azimuth.0 + 180.0), top, None);
        let look = |distance: f64, ground: Option<f64>| {
            if let Some(ground) = ground.filter(|ground| ground + distance * slope > highest) {
                (highest, crest) = (ground + distance * slope, Some((distance, ground)));
            }
            ControlFlow::<()>::Continue(())
        };
        self.reader.walk((at, away), 0.0..CREST.0, |_| 0.0, look).await?;
        Ok(crest.map(|(distance, top)| (Target { at: along(at, away, distance), top, ..self.target }, distance)))
    }

    async fn spot_for(&self, target: Target, time: f64) -> Result<Outcome, SightError> {
        let Target { at, top, .. } = target;
        let light = self.path.at(time).true_position(at);
        // From 9,000 m the horizon dips by 2.8°.
        if light.altitude.0 < -3.5 {
            return Ok(Outcome::Dark);
        }
        // The slope to the target from where the body is seen on it. Away from the body it sinks with the earth's
        // curve, and lower air bends its light more.
        let slope_at = |distance: f64| {
            let altitude = Degrees(light.altitude.0 - (distance / EARTH_RADIUS).to_degrees());
            let seen = |slope: f64, _| {
                let eye = top - distance * (slope + distance / (2.0 * OPTICAL_RADIUS));
                (altitude.0 + refraction(altitude, eye.max(-500.0)).0).to_radians().tan()
            };
            (0..3).fold(altitude.radians().tan(), seen)
        };
        let texel = self.reader.texel(at);
        let nearest = (NEAREST_TEXELS * texel).max(10.0);
        let (mut piece, mut last) = ([(0.0, slope_at(0.0)); 2], (0.0, top));
        // The least slope from the target down to the ground so far, and the metres by which its shoulder covers it.
        let (mut grazing, mut covered, mut last_gap) = (f64::MAX, 0.0, -1.0);
        let follow = |distance: f64, ground: Option<f64>| {
            let Some(ground) = ground else { return ControlFlow::Break(Err(Outcome::Void)) };
            if distance > piece[1].0 {
                let end = distance * (1.0 + STRAIGHT) + 100.0;
                piece = [piece[1], (end, slope_at(end))];
            }
            let [(from, first), (to, second)] = piece;
            let slope = first + (second - first) * (distance - from) / (to - from);
            let clear = (slope_to(top - ground, distance) - slope) * distance;
            let (before, gap) = (std::mem::replace(&mut last, (distance, ground)), clear - self.height);
            let gap_before = std::mem::replace(&mut last_gap, gap);
            if gap <= 0.0 && gap_before > 0.0 && distance >= nearest {
                let (share, run) = (gap_before / (gap_before - gap), distance - before.0);
                let (distance, rise) = (before.0 + share * run, ground - before.1);
                let ground = before.1 + share * rise;
                let in_sight = -slope_to(ground + self.height - top, distance) <= grazing;
                if in_sight && covered <= SHOULDER.1 * distance && rise.abs() <= STEEPEST_STAND * run {
                    return ControlFlow::Break(Ok((distance, ground)));
                }
            }
            if distance < SHOULDER.0 {
                covered = f64::max(covered, -clear);
            } else {
                grazing = grazing.min(-slope_to(ground - top, distance));
            }
            let blocked = if distance < SHOULDER.0 { covered > SHOULDER.1 * self.reach } else { clear < 0.0 };
            if blocked { ControlFlow::Break(Err(Outcome::Nowhere)) } else { ControlFlow::Continue(()) }
        };
        let away = Degrees(light.azimuth.0 + 180.0);
        let (distance, ground) =
            match self.reader.walk((at, away), texel / 2.0..self.reach, |distance| distance * FINE, follow).await? {
                Some(Ok(spot)) => spot,
                other => return Ok(other.and_then(Result::err).unwrap_or(Outcome::Nowhere)),
            };
        let line_to = |target| Sightline::new(along(at, away, distance), ground, self.height, target);
        let line = line_to(if target.is_summit { line_to(target).crest(&self.reader).await? } else { target });
        Ok(match line.behind(&self.reader).await? {
            Ok(edge) => Alignment::along(&line, &self.reader, self.body, whole_second(time)?)
                .await?
                .map_or(Outcome::Nowhere, |alignment| Outcome::Spot(alignment, edge)),
            Err(Obstacle::Void(_)) => Outcome::Void,
            Err(_) => Outcome::Dark,
        })
    }
}

/// Whether the spot has moved on from one minute to the next without leaping over hidden ground.
fn follows(last: &Alignment, next: &Alignment) -> bool {
    let [before, after] = [last, next].map(|spot| spot.position.altitude.0);
    // On level ground a shadow grows as the altitude shrinks.
    let growth = 0.04 + 2.0 * (after - before).abs() / after.abs().max(1.0);
    next.time.as_millisecond() - last.time.as_millisecond() == STEP
        && (next.distance - last.distance).abs() <= growth * last.distance
}

impl Alignments {
    /// The usual reach of [`Alignments::line`], in metres.
    pub const REACH: f64 = 30_000.0;

    /// For each minute of a period of up to two days, the spot within `reach` metres from which a body is seen on the
    /// target. The eye is [`Options::height`] above the surface.
    pub async fn line(
        terrain: &Terrain,
        (body, target): (Body, Target),
        reach: f64,
        period: Span,
        options: &Options,
    ) -> Result<Self, SightError> {
        options.check()?;
        let (start, end) = period.checked()?;
        if period.hours() > 49.0 {
            return Err(SightError::OutOfRange(
                "a line lasts two days at most; to search for dates, give a spot".into(),
            ));
        }
        if !(100.0..=100_000.0).contains(&reach) {
            return Err(SightError::OutOfRange("a line reaches from 100 m to 100 km".into()));
        }
        let (reader, path) = (Reader::new(terrain, options), SunPath::of(body, start as f64, end as f64)?);
        reader.surface(target.at).await?;
        let search = Search { reader, path, body, target, height: options.height, reach };
        let minutes = (start + (-start).rem_euclid(STEP)..end).step_by(STEP as usize);
        let outcomes = stream::iter(minutes).map(|time| search.at(time as f64)).buffered(AT_ONCE);
        let outcomes: Vec<_> = outcomes.try_collect().await?;

        let mut found = Self::none(terrain, body, target, None, options.height);
        let (mut nearest_edge, mut lost) = (None, 0);
        for outcome in &outcomes {
            lost += usize::from(matches!(outcome, Outcome::Void));
            let &Outcome::Spot(spot, edge) = outcome else { continue };
            nearest_edge = edge.into_iter().chain(nearest_edge).reduce(f64::min);
            match found.stretches.last_mut().filter(|stretch| stretch.last().is_some_and(|last| follows(last, &spot))) {
                Some(stretch) => stretch.push(spot),
                None => found.stretches.push(vec![spot]),
            }
        }
        found.warn_of_edge(nearest_edge);
        found.warnings.extend((lost > 0).then(|| format!("for {lost} minutes the line runs off the elevation data")));
        found.reason = found.stretches.is_empty().then(|| match outcomes.iter().all(|at| matches!(at, Outcome::Dark)) {
            true => format!("in this period the {body} does not shine on the target"),
            false => format!(
                "from no ground within {} is the {body} seen on the target; choose the summit itself, or raise the target",
                way_text(reach)
            ),
        });
        Ok(found)
    }
}
