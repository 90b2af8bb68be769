//! The direct and the dappled sun of a period.

use super::spans::{self, Span};
use crate::{
    geo::LonLat,
    sight::SightError,
    sun::{Body, Sun},
    terrain::Foliage,
    visibility::rays::Light,
};

/// The sun of a period.
#[derive(Default)]
pub struct SunIntervals {
    /// The spans in which more than half of the sun's light arrives.
    pub direct: Vec<Span>,
    /// The spans in which it shines through crowns that take half of its light or more.
    pub dappled: Vec<Span>,
    /// The hours of sun, with the light through crowns counted at its share.
    pub hours: f64,
}

impl SunIntervals {
    /// `judge` gives a sun's light, and says by how many degrees the sun must at least move before its light can change.
    /// `crowns` are the kinds of light through crowns that it may give.
    pub fn find(
        (body, period): (Body, Span),
        (crowns, foliage, place): (&[Light], Foliage, LonLat),
        judge: impl Fn(Sun) -> (Light, f64),
    ) -> Result<Self, SightError> {
        let spans_of = |wanted: Light| {
            spans::find(body, period, |sun| {
                let (light, margin) = judge(sun);
                (light == wanted, margin)
            })
        };
        let direct = spans_of(Light::Clear)?;
        let mut sun_intervals =
            Self { hours: direct.iter().fold(0.0, |sum, span| sum + span.hours()), direct, dappled: Vec::new() };
        for &light in crowns {
            for span in spans_of(light)? {
                let middle = (span.start.as_millisecond() + span.end.as_millisecond()) as f64 / 2.0;
                let share = light.share(&foliage, || foliage.in_leaf(middle, place));
                sun_intervals.hours += share * span.hours();
                if Foliage::is_sun(share) { &mut sun_intervals.direct } else { &mut sun_intervals.dappled }.push(span);
            }
        }
        [&mut sun_intervals.direct, &mut sun_intervals.dappled].into_iter().for_each(join);
        Ok(sun_intervals)
    }
}

/// Puts spans in order, and makes one of those that touch.
pub fn join(spans: &mut Vec<Span>) {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let is_joined = next.start <= last.end;
        last.end = if is_joined { next.end.max(last.end) } else { last.end };
        is_joined
    });
}
