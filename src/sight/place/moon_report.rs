//! A place's moonlight in the forms that people and other programs read.

use std::fmt::Write;

use jiff::Timestamp;
use serde::Serialize;

use super::{Place, report::Interval};
use crate::{
    geo::Degrees,
    sight::{
        Assumption, DataEdge, SightError, Span,
        period::spans::{flat_moon_spans, spans_above},
        rounding::rounded,
    },
    sun::{Body, Moon},
};

/// The sky is dark while the sun is lower than this: from civil dusk to dawn.
const DARK: Degrees = Degrees(-6.0);

/// A place and its moon on some days. Serialised, it is the JSON of `shadecast point --body moon`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct MoonReport {
    pub body: Body,
    pub lon: f64,
    pub lat: f64,
    pub elevation_m: f64,
    pub height_m: f64,
    pub terrain_zoom: u8,
    pub timezone: String,
    /// On all the days together.
    pub moon_hours: f64,
    /// When the moon's centre stands above the skyline, on all the days in order.
    pub intervals: Vec<Interval>,
    pub days: Vec<MoonDay>,
    /// At each whole degree of azimuth, clockwise from north.
    pub horizon_deg: Vec<f64>,
    /// Unknown ground that could hide some of this moon.
    pub data_edge: Option<DataEdge>,
    /// What the answer takes for granted.
    pub assumptions: Vec<Assumption>,
    /// Why the answer may be wrong, each with its remedy.
    pub warnings: Vec<String>,
}

/// One day of a [`MoonReport`]. Times are ISO 8601 with the place's offset.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct MoonDay {
    /// The day.
    pub date: String,
    /// Hours in which the moon stands above the skyline.
    pub moon_hours: f64,
    /// Those of them between civil dusk and dawn.
    pub dark_hours: f64,
    /// When it stands there.
    pub intervals: Vec<Interval>,
    /// Over a flat horizon, if the moon rises that day.
    pub moonrise: Option<String>,
    /// Over a flat horizon, if the moon sets that day.
    pub moonset: Option<String>,
    /// In the middle of the day, as are the next two.
    pub phase: &'static str,
    /// The share of the disc that is lit.
    pub lit_share: f64,
    /// The disc's width.
    pub diameter_deg: f64,
}

impl Place {
    /// The moon's report for `days`. `clock` writes an instant in ISO 8601 as it is in `timezone`.
    pub fn moon_report(
        &self,
        days: &[Span],
        timezone: &str,
        clock: impl Fn(Timestamp) -> String,
    ) -> Result<MoonReport, SightError> {
        let (place, at) = (self.clone().lit_by(Body::Moon), self.position());
        let general = place.report(days, timezone, &clock)?;
        let describe = |(&day, general): (&Span, super::DayReport)| {
            let (flat, light) = (flat_moon_spans(at, day)?, spans_above(at, day, DARK)?);
            let shared =
                |a: Span, b: &Span| Span { start: a.start.max(b.start), end: a.end.min(b.end) }.hours().max(0.0);
            let dark = |span: Span| span.hours() - light.iter().map(|light| shared(span, light)).sum::<f64>();
            let moon = Moon::at(day.start + day.end.duration_since(day.start) / 2)?;
            Ok(MoonDay {
                date: general.date,
                moon_hours: general.sun_hours,
                dark_hours: rounded(place.intervals(day)?.into_iter().map(dark).sum(), 3),
                intervals: general.intervals,
                moonrise: flat.iter().map(|span| span.start).find(|&start| start > day.start).map(&clock),
                moonset: flat.iter().map(|span| span.end).rfind(|&end| end < day.end).map(&clock),
                phase: moon.phase(),
                lit_share: rounded(moon.lit_share(), 3),
                diameter_deg: rounded(moon.diameter(at).0, 3),
            })
        };
        Ok(MoonReport {
            body: Body::Moon,
            lon: general.lon,
            lat: general.lat,
            elevation_m: general.elevation_m,
            height_m: general.height_m,
            terrain_zoom: general.terrain_zoom,
            timezone: general.timezone,
            moon_hours: general.sun_hours,
            intervals: general.intervals,
            days: days.iter().zip(general.days).map(describe).collect::<Result<_, SightError>>()?,
            horizon_deg: general.horizon_deg,
            data_edge: general.data_edge,
            assumptions: general.assumptions,
            warnings: general.warnings,
        })
    }
}

impl MoonReport {
    /// One row for each interval of moonlight, and one for each day without any.
    pub fn to_csv(&self) -> String {
        let mut text = String::from("date,moonrise,moonset,phase,lit_share,moon_hours,start,end\n");
        for MoonDay { date, moonrise, moonset, phase, lit_share, moon_hours, intervals, .. } in &self.days {
            let [rise, set] = [moonrise, moonset].map(|time| time.as_deref().unwrap_or_default());
            let ends = intervals.iter().map(|interval| (interval.start.as_str(), interval.end.as_str()));
            for (start, end) in ends.chain(intervals.is_empty().then_some(("", ""))) {
                let _ = writeln!(text, "{date},{rise},{set},{phase},{lit_share},{moon_hours},{start},{end}");
            }
        }
        text
    }
}
