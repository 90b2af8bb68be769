//! One of many places through a period, with no more rays than that needs.

use std::{cell::RefCell, sync::Arc};

use jiff::Timestamp;

use crate::{
    geo::sea_horizon_slope,
    sight::{
        SightError, Span,
        eye::Eye,
        period::{
            chart::{STEP, SunChart},
            sunlit::SunIntervals,
        },
    },
    sun::{Body, Sun, SunPosition},
    terrain::Foliage,
    visibility::rays::{Horizon, Light, Obstructions, RAYS, Surroundings, rays_around},
};

/// Of a chart's steps, every so many stand for the rest in the search for unknown ground. It is a prime, and so falls
/// in with no daily rhythm.
const STRIDE: usize = 211;

/// Beyond 20 days it pays to trace a whole skyline first: while the sun is above all of it, time can leap.
pub fn is_long(period: &[Span]) -> bool {
    period.iter().map(|span| span.hours()).sum::<f64>() > 20.0 * 24.0
}

/// An eye with all that it needs to follow the sun on another thread.
#[derive(Clone)]
pub struct Observer {
    pub around: Arc<Surroundings>,
    /// As [`Surroundings::estimates`].
    pub estimates: Option<[Arc<Surroundings>; 2]>,
    pub eye: Eye,
    pub foliage: Foliage,
    /// The period's chart, if hours are to be looked up in it and not found to the second.
    pub chart: Option<Arc<SunChart>>,
}

/// The sun that one place gets in a period.
pub struct Observed {
    pub hours: f64,
    /// The fewest and the most hours under any estimate of guessed heights.
    pub hours_range: [f64; 2],
    /// From the first direct sun to the last.
    pub sunlit: Option<Span>,
    /// The spans of direct sun, or an even sample of them. A place that was swept has none.
    pub spans: Vec<Span>,
    /// NaN unless the eye faces some way.
    pub sky_component: f64,
}

impl Observer {
    pub fn through(&self, period: &[Span]) -> Result<Observed, SightError> {
        let mut observed = self.as_it_stands(period)?;
        for (around, eye) in self.estimates.iter().flatten().zip(self.eye.estimates()) {
            let hours = Self { around: around.clone(), eye, ..self.clone() }.as_it_stands(period)?.hours;
            observed.hours_range = [observed.hours_range[0].min(hours), observed.hours_range[1].max(hours)];
        }
        Ok(observed)
    }

    fn as_it_stands(&self, period: &[Span]) -> Result<Observed, SightError> {
        if self.eye.facing.is_none() && !is_long(period) {
            return self.by_the_second(period, self.lazy_judge(), f64::NAN);
        }
        let is_idle = |ray| self.eye.facing.is_none() && self.chart.as_ref().is_some_and(|chart| !chart.passes(ray));
        let horizon = Horizon::new(&self.eye.all_obstructions(&self.around, |ray| !is_idle(ray)), |_| ());
        let first_noon =
            period.first().map_or(0.0, |span| span.start.as_millisecond() as f64 + span.hours().min(24.0) * 1.8e6);
        let season = (&self.foliage, self.foliage.in_leaf(first_noon, self.eye.place));
        let sky_component = self.eye.facing.map_or(f64::NAN, |facing| horizon.vertical_sky_component(facing, season));
        let judge = &horizon.judge();
        let Some(chart) = &self.chart else { return self.by_the_second(period, judge, sky_component) };

        let hours = chart.hours(&horizon);
        let instant = |time: i64| Timestamp::from_millisecond(time).unwrap_or_default();
        let around = |time: i64, reach: i64| Span { start: instant(time - reach), end: instant(time + reach) };
        // The first and the last sun are found to the second, near the steps at which the chart has them.
        let refined = |time: i64| {
            let near = around(time - time.rem_euclid(STEP), 4 * STEP);
            let within =
                period.iter().map(|span| Span { start: span.start.max(near.start), end: span.end.min(near.end) });
            let within: Vec<_> = within.filter(|span| span.start < span.end).collect();
            Ok::<_, SightError>(self.by_the_second(&within, judge, 0.0)?.sunlit.unwrap_or(around(time, 0)))
        };
        let mut sunny = chart.sunny(&horizon, 1);
        let sunlit = match (hours > 0.0).then(|| sunny.next()).flatten() {
            Some(first) => {
                Some(Span { start: refined(first)?.start, end: refined(sunny.next_back().unwrap_or(first))?.end })
            }
            None => None,
        };
        let spans = chart.sunny(&horizon, STRIDE).map(|time| around(time, STEP / 2)).collect();
        Ok(Observed { hours, hours_range: [hours; 2], sunlit, spans, sky_component })
    }

    fn by_the_second(
        &self,
        period: &[Span],
        judge: impl Fn(SunPosition) -> (Light, f64),
        sky_component: f64,
    ) -> Result<Observed, SightError> {
        let Eye { place, level, .. } = self.eye;
        let crowns = (&self.around.vicinity.crowns[..], self.foliage, place);
        let (mut hours, mut spans) = (0.0, Vec::new());
        for &span in period {
            let sun_intervals =
                SunIntervals::find((Body::Sun, span), crowns, |sun: Sun| judge(sun.position(place, level)))?;
            hours += sun_intervals.hours;
            spans.extend(sun_intervals.direct);
        }
        let sunlit = spans.first().zip(spans.last()).map(|(first, last)| Span { start: first.start, end: last.end });
        Ok(Observed { hours, hours_range: [hours; 2], sunlit, spans, sky_component })
    }

    /// Traces rays only where the sun passes, and only as far as it takes to see that it is above them.
    fn lazy_judge(&self) -> impl Fn(SunPosition) -> (Light, f64) {
        let dip = sea_horizon_slope(self.eye.level);
        let lowest = dip.atan().to_degrees();
        let traced = RefCell::new(vec![None::<TracedRay>; RAYS]);
        move |sun| {
            if sun.altitude.0 <= lowest {
                return (Light::Hidden, lowest - sun.altitude.0);
            }
            let trace = |ray: usize, floor: f64| {
                let seen = self.eye.look(&self.around, ray, floor, f64::INFINITY);
                // Only the whole ray tells whether such an overhang rests on the skyline.
                if seen.has_solid_overhangs() {
                    let seen = self.eye.obstructions(&self.around, ray);
                    return TracedRay { altitude: seen.altitude(), is_exact: true, seen };
                }
                TracedRay { altitude: seen.altitude(), is_exact: floor == dip || seen.slope > floor, seen }
            };
            // The sun sinks by less than a degree while it is beside one ray.
            let first_trace = |ray: usize| trace(ray, (sun.altitude.0 - 1.0).to_radians().tan().max(dip));
            let (rays, share) = rays_around(sun.azimuth);
            let mut traced = traced.borrow_mut();
            let Ok([before, after]) = traced.get_disjoint_mut(rays) else { unreachable!("neighbouring rays differ") };
            let mut pair =
                [(before, rays[0]), (after, rays[1])].map(|(slot, ray)| slot.get_or_insert_with(|| first_trace(ray)));
            if pair.iter().any(|ray| ray.altitude >= sun.altitude.0) {
                pair.iter_mut()
                    .zip(rays)
                    .filter(|(ray, _)| !ray.is_exact)
                    .for_each(|(ray, index)| **ray = trace(index, dip));
            }
            (
                Light::between(sun.altitude, share, pair.each_ref().map(|ray| (ray.altitude, &ray.seen.overhangs[..]))),
                0.0,
            )
        }
    }
}

/// A ray that was searched down to some slope.
#[derive(Clone)]
struct TracedRay<'a> {
    /// In degrees: the skyline if `is_exact`, and else an altitude that the skyline does not exceed.
    altitude: f64,
    is_exact: bool,
    seen: Obstructions<'a>,
}
