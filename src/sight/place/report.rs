//! A place's answers in the forms that people and other programs read.

use std::fmt::Write;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{GuessedBuilding, Place};
use crate::{
    geo::Degrees,
    sight::{Assumption, DataEdge, SightError, Span, StandsOn, flat_spans, rounding::rounded},
    visibility::rays::RAYS_PER_DEGREE,
};

/// A file that holds a skyline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HorizonFormat {
    /// `azimuth_deg,altitude_deg`, clockwise from north.
    Csv,
    /// What PVGIS imports: one height a line, at equal steps clockwise from north, none below 0°.
    Pvgis,
    /// What PVsyst imports: azimuth and height. Azimuth 0 faces the equator and west is positive.
    Pvsyst,
    /// The value of Forecast.Solar's parameter `horizon`: 36 heights on one line, clockwise from north. Each is the
    /// mean of its 10°, in whole degrees.
    ForecastSolar,
    /// What Home Assistant's Open-Meteo Solar Forecast reads: azimuth and height with a tab between them, clockwise
    /// from north, from 0° to 360° and none below 0°.
    OpenMeteo,
}

impl std::str::FromStr for HorizonFormat {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(match name {
            "csv" => Self::Csv,
            "pvgis" => Self::Pvgis,
            "pvsyst" => Self::Pvsyst,
            "forecast-solar" => Self::ForecastSolar,
            "open-meteo" => Self::OpenMeteo,
            _ => return Err("the format must be 'csv', 'pvgis', 'pvsyst', 'forecast-solar' or 'open-meteo'"),
        })
    }
}

/// A place and its sun on some days. Serialised, it is the JSON of `shadecast point`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct PlaceReport {
    pub lon: f64,
    pub lat: f64,
    pub elevation_m: f64,
    pub height_m: f64,
    pub stands_on: StandsOn,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub facing_deg: Option<f64>,
    /// Of an upright surface, in percent, with trees as they are on the first day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertical_sky_component: Option<f64>,
    pub terrain_zoom: u8,
    pub timezone: String,
    /// On all the days together.
    pub sun_hours: f64,
    /// The same if the buildings whose heights are guessed are high, and if they are low.
    pub sun_hours_range: [f64; 2],
    /// Of all the days, in order.
    pub intervals: Vec<Interval>,
    pub days: Vec<DayReport>,
    /// At each whole degree of azimuth, clockwise from north.
    pub horizon_deg: Vec<f64>,
    /// The metres to the skyline at each of those azimuths.
    pub horizon_distance_m: Vec<f64>,
    /// Unknown ground that could hide some of this sun.
    pub data_edge: Option<DataEdge>,
    /// What the answer takes for granted.
    pub assumptions: Vec<Assumption>,
    /// The buildings of guessed height on which the sun of these days depends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guessed_buildings: Vec<GuessedBuilding>,
    /// Why the answer may be wrong, each with its remedy.
    pub warnings: Vec<String>,
}

/// One day of a [`PlaceReport`]. Times are ISO 8601 with the place's offset.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct DayReport {
    /// The day.
    pub date: String,
    /// Hours of direct sun. Light through crowns counts at its share.
    pub sun_hours: f64,
    /// As [`PlaceReport::sun_hours_range`].
    pub sun_hours_range: [f64; 2],
    /// When there is direct sun.
    pub intervals: Vec<Interval>,
    /// When the sun shines through crowns that take half of its light or more.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dappled_intervals: Vec<Interval>,
    /// Over a flat horizon, if the sun rises that day.
    pub sunrise: Option<String>,
    /// Over a flat horizon, if the sun sets that day.
    pub sunset: Option<String>,
    /// Hours in which the sun is up over a flat horizon.
    pub daylight_hours: f64,
}

/// A span in clock time.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Interval {
    /// When it begins.
    pub start: String,
    /// When it ends.
    pub end: String,
}

impl Place {
    /// The report for `days`. `clock` writes an instant in ISO 8601 as it is in `timezone`.
    pub fn report(
        &self,
        days: &[Span],
        timezone: &str,
        clock: impl Fn(Timestamp) -> String,
    ) -> Result<PlaceReport, SightError> {
        let hours = |spans: &[Span]| rounded(spans.iter().map(|span| span.hours()).sum(), 3);
        let clocked = |spans: &[Span]| {
            spans.iter().map(|span| Interval { start: clock(span.start), end: clock(span.end) }).collect()
        };
        let report = |&day: &Span| {
            let (sun, flat) = (self.sun_intervals(day)?, flat_spans(self.position(), day)?);
            Ok(DayReport {
                date: clock(day.start).chars().take(10).collect(),
                sun_hours: rounded(sun.hours, 3),
                sun_hours_range: self.range_around(sun.hours, day)?.map(|hours| rounded(hours, 3)),
                intervals: clocked(&sun.direct),
                dappled_intervals: clocked(&sun.dappled),
                sunrise: flat.iter().map(|span| span.start).find(|&start| start > day.start).map(&clock),
                sunset: flat.iter().map(|span| span.end).rfind(|&end| end < day.end).map(&clock),
                daylight_hours: hours(&flat),
            })
        };
        let period = days
            .first()
            .zip(days.last())
            .map(|(first, last)| Span { start: first.start.min(last.start), end: last.end.max(first.end) });
        // Days that are far apart stand for every position of the sun, as one year does.
        let year =
            |period: Span| Span { end: period.end.min(period.start + SignedDuration::from_hours(366 * 24)), ..period };
        let period = period.map(year);
        let middle = |day: &Span| day.start.as_millisecond().midpoint(day.end.as_millisecond()) as f64;
        let in_leaf = days.first().is_none_or(|day| self.foliage.in_leaf(middle(day), self.position()));
        let days = days.iter().map(report).collect::<Result<Vec<_>, SightError>>()?;
        Ok(PlaceReport {
            lon: self.position().lon,
            lat: self.position().lat,
            elevation_m: rounded(self.elevation(), 2),
            height_m: self.height(),
            stands_on: self.stands_on().clone(),
            facing_deg: self.facing().map(|facing| facing.0),
            vertical_sky_component: self.vertical_sky_component(in_leaf).map(|percent| rounded(percent, 2)),
            terrain_zoom: self.zoom(),
            timezone: timezone.into(),
            sun_hours: rounded(days.iter().map(|day| day.sun_hours).sum(), 3),
            sun_hours_range: [0, 1].map(|end| rounded(days.iter().map(|day| day.sun_hours_range[end]).sum(), 3)),
            intervals: days.iter().flat_map(|day| day.intervals.clone()).collect(),
            days,
            horizon_deg: self.horizon().iter().map(|altitude| rounded(altitude.0, 3)).collect(),
            horizon_distance_m: (0..360)
                .map(|azimuth| rounded(self.skyline_distance(Degrees(azimuth.into())), 1))
                .collect(),
            data_edge: period.map_or(Ok(None), |period| self.data_edge(period))?,
            assumptions: self.assumptions().into(),
            guessed_buildings: period.map_or(Ok(Vec::new()), |period| self.guessed_buildings(period))?,
            warnings: period.map_or(Ok(Vec::new()), |period| self.warnings_on(period, &clock))?,
        })
    }

    /// The skyline as the text of a file. Such files know no gaps, so crowns and overhangs count as solid down to the
    /// skyline, unless the gap beneath one is the taller.
    pub fn horizon_file(&self, format: HorizonFormat) -> String {
        let at = self.position();
        let altitude =
            |azimuth: i32| rounded(self.sky.solid_altitude(azimuth.rem_euclid(360) as usize * RAYS_PER_DEGREE), 2);
        let (header, lines): (_, Vec<_>) = match format {
            HorizonFormat::Csv => (
                "azimuth_deg,altitude_deg\n".into(),
                (0..360).map(|azimuth| format!("{azimuth},{}\n", altitude(azimuth))).collect(),
            ),
            HorizonFormat::Pvgis => {
                (String::new(), (0..360).map(|azimuth| format!("{}\n", altitude(azimuth).max(0.0))).collect())
            }
            HorizonFormat::Pvsyst => {
                let (facing, compass): (_, fn(i32) -> i32) =
                    if at.lat >= 0.0 { ("south", |azimuth| 180 + azimuth) } else { ("north", |azimuth| -azimuth) };
                let header = format!(
                    "Latitude {:.5}, Longitude {:.5}\nAzimuth (zero is {facing}, west is positive);Height\n",
                    at.lat, at.lon
                );
                let line = |azimuth| format!("{azimuth};{}\n", altitude(compass(azimuth)).max(0.0));
                (header, (-180..180).map(line).collect())
            }
            HorizonFormat::ForecastSolar => {
                // The two ends of a sector count half, since it shares them with its neighbours.
                let weighted = |middle: i32, step: i32| {
                    altitude(middle + step).max(0.0) * if step.abs() == 5 { 0.05 } else { 0.1 }
                };
                let mean = |sector: i32| (-5..=5).map(|step| weighted(10 * sector, step)).sum::<f64>();
                let heights: Vec<_> = (0..36).map(|sector| format!("{:.0}", mean(sector))).collect();
                (heights.join(",") + "\n", Vec::new())
            }
            HorizonFormat::OpenMeteo => {
                let line = |azimuth| format!("{azimuth}\t{}\n", altitude(azimuth).max(0.0));
                (String::new(), (0..=360).map(line).collect())
            }
        };
        header + &lines.concat()
    }
}

impl PlaceReport {
    /// One row for each interval of sun, and one for each day without any. Where guessed heights matter, each has
    /// its day's range too.
    pub fn to_csv(&self) -> String {
        let has_range = self.sun_hours_range[0] < self.sun_hours_range[1];
        let more = if has_range { ",sun_hours_low,sun_hours_high" } else { "" };
        let mut text = format!("date,sunrise,sunset,sun_hours,start,end{more}\n");
        for day in &self.days {
            let [sunrise, sunset] = [&day.sunrise, &day.sunset].map(|time| time.as_deref().unwrap_or_default());
            let ends = day.intervals.iter().map(|interval| (interval.start.as_str(), interval.end.as_str()));
            let [low, high] = day.sun_hours_range;
            let range = if has_range { format!(",{low},{high}") } else { String::new() };
            for (start, end) in ends.chain(day.intervals.is_empty().then_some(("", ""))) {
                let _ = writeln!(text, "{},{sunrise},{sunset},{},{start},{end}{range}", day.date, day.sun_hours);
            }
        }
        text
    }
}
