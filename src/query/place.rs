//! The question about one place.

use serde::{Deserialize, Serialize};

use super::{Answer, Clock, EyeQuery, Period, QueryError, invalid, rounded};
use crate::{
    geo::{Degrees, LonLat},
    scene::Scene,
    sight::{
        Footing, HeightFrom, MoonReport, Options, Place, PlaceReport, Sensitivity, Span, Summit, Taker, WeatherEnergy,
    },
    sun::{Body, Panel},
};

/// When a place has the sun or the moon.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct PlaceQuery {
    /// The place.
    pub at: LonLat,
    /// The days that are reported. Takers and energy are for the calendar year in which it begins.
    pub period: Period,
    /// Its height and its facing.
    #[serde(default)]
    pub eye: EyeQuery,
    /// The sun if absent.
    #[serde(default)]
    pub body: Body,
    /// Moves the place to the data's own top within 150 m.
    #[serde(default)]
    pub summit: bool,
    /// Asks what takes its sun.
    #[serde(default)]
    pub takers: bool,
    /// Asks what a panel gathers under a clear sky and, if the scene has weather, in that.
    #[serde(default)]
    pub panel: Option<PanelQuery>,
}

/// A panel. What is absent has its usual value.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
pub struct PanelQuery {
    /// Degrees from level: 0, and 90 for a window.
    pub tilt: Option<f64>,
    /// Degrees clockwise from north: a window's facing, or else toward the equator.
    pub azimuth: Option<f64>,
    /// The clear sky's Linke turbidity: 3.
    pub turbidity: Option<f64>,
    /// The share of light that the ground reflects: 0.2.
    pub albedo: Option<f64>,
}

/// The answer to a [`PlaceQuery`].
#[derive(Serialize)]
#[serde(untagged)]
pub enum PlaceAnswer {
    /// For the sun.
    Sun(Box<SunReport>),
    /// For the moon. The place is for its skyline's and its calendar's files.
    Moon {
        /// Its days.
        #[serde(flatten)]
        report: Box<MoonReport>,
        /// As [`SunReport::place`].
        #[serde(skip)]
        place: Box<Place>,
    },
}

/// A place's sun.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct SunReport {
    /// Its days and its skyline.
    #[serde(flatten)]
    pub report: PlaceReport,
    /// If there is a panel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clear_sky_energy: Option<ClearSkyEnergy>,
    /// If there is a panel, and the scene has weather.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weather_energy: Option<WeatherEnergy>,
    /// If they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takers: Option<Vec<Taker>>,
    /// The place itself, which answers for other days without the scene.
    #[serde(skip)]
    pub place: Place,
}

/// A year on a panel under a clear sky.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct ClearSkyEnergy {
    pub year: i16,
    pub tilt_deg: Degrees,
    pub azimuth_deg: Degrees,
    pub turbidity: f64,
    pub albedo: f64,
    /// For each month from January, with a flat horizon.
    pub open_kwh_m2: [f64; 12],
    /// The same behind the place's skyline.
    pub shaded_kwh_m2: [f64; 12],
}

impl PlaceQuery {
    /// Its answer.
    pub async fn ask(&self, scene: &Scene, clock: &Clock) -> Result<Answer<PlaceAnswer>, QueryError> {
        if self.body == Body::Moon && (self.takers || self.panel.is_some()) {
            return Err(invalid("takers and energy are for the sun, not for the moon"));
        }
        let period = clock.span(self.period)?;
        let (days, iso) = (clock.days(period)?, |time| clock.iso(time));
        let (place, doubts) = self.survey(scene, period).await?;
        if self.body == Body::Moon {
            let mut report = Box::new(place.moon_report(&days, clock.name(), iso)?);
            report.warnings = scene.warnings_with([report.warnings, doubts].concat());
            return Ok(Answer::new(scene, PlaceAnswer::Moon { report, place: Box::new(place) }, false));
        }

        let mut report = place.report(&days, clock.name(), iso)?;
        report.warnings = scene.warnings_with([report.warnings, doubts].concat());
        let (year, panel) = (clock.date(period.start).year(), self.panel.map(|panel| panel.at(&place)));
        if (panel.is_some() || self.takers) && report.data_edge.is_none() {
            let what = if self.takers { "takers" } else { "energy" };
            let edge = place.data_edge(clock.year(year)?)?;
            report.warnings.extend(edge.map(|edge| format!("for the year's {what}, {edge}")));
        }
        let in_weather = panel.zip(scene.weather()).map(|(panel, weather)| place.weather_energy(&panel, weather, year));
        let answer = SunReport {
            report,
            clear_sky_energy: panel.map(|panel| ClearSkyEnergy::on(&place, panel, year)).transpose()?,
            weather_energy: in_weather.transpose()?,
            takers: if self.takers { Some(place.takers(clock.year(year)?)?) } else { None },
            place,
        };
        Ok(Answer::new(scene, PlaceAnswer::Sun(Box::new(answer)), panel.is_some()))
    }

    /// The place, and what is in doubt about its exact position.
    async fn survey(&self, scene: &Scene, period: Span) -> Result<(Place, Vec<String>), QueryError> {
        let (terrain, given, mut options) =
            (scene.terrain(), LonLat::new(self.at.lon, self.at.lat)?, Options::from(self.eye));
        // A panel lies on top of a carport or an awning, not beneath it.
        if self.panel.is_some() && options.facing.is_none() && options.height_from == HeightFrom::Auto {
            options.height_from = HeightFrom::Surface;
        }
        let summit = if self.summit { Summit::near(terrain, given, &options).await? } else { None };
        let at = summit.map_or(given, |summit| summit.at);
        let place = Place::survey(terrain, at, &options).await?.lit_by(self.body);
        let mut doubts = Vec::new();
        if self.summit && summit.is_none() {
            doubts.push("the elevation has no top within 150 m, so the place stays where it was given".into());
        }
        // A window or a roof is where it is.
        if place.stands_on().kind == Footing::Ground && options.facing.is_none() {
            let found = Sensitivity::of(terrain, (self.body, at), period, &options).await?;
            doubts.extend(found.map(|found| match found.summit_distance_m {
                Some(_) => format!("{found}; {}", Self::SUMMIT_REMEDY),
                None => found.to_string(),
            }));
        }
        Ok((place, doubts))
    }

    /// Ends the warning about a place that lies just below a summit.
    pub const SUMMIT_REMEDY: &str = "ask for the summit, or give an altitude above the sea";
}

impl PlaceAnswer {
    /// The place itself, which answers for other days without the scene.
    pub fn place(&self) -> &Place {
        match self {
            Self::Sun(answer) => &answer.place,
            Self::Moon { place, .. } => place,
        }
    }
}

impl PanelQuery {
    fn at(self, place: &Place) -> Panel {
        let tilt = self.tilt.unwrap_or(if place.facing().is_some() { 90.0 } else { 0.0 });
        let equator = Degrees(if place.position().lat >= 0.0 { 180.0 } else { 0.0 });
        let usual = Panel::new(Degrees(tilt), self.azimuth.map(Degrees).or(place.facing()).unwrap_or(equator));
        Panel {
            turbidity: self.turbidity.unwrap_or(usual.turbidity),
            albedo: self.albedo.unwrap_or(usual.albedo),
            ..usual
        }
    }
}

impl ClearSkyEnergy {
    fn on(place: &Place, panel: Panel, year: i16) -> Result<Self, QueryError> {
        let energy = place.energy(&panel, year)?;
        Ok(Self {
            year,
            tilt_deg: panel.tilt,
            azimuth_deg: panel.azimuth,
            turbidity: panel.turbidity,
            albedo: panel.albedo,
            open_kwh_m2: energy.open.map(|sum| rounded(sum, 2)),
            shaded_kwh_m2: energy.shaded.map(|sum| rounded(sum, 2)),
        })
    }
}
