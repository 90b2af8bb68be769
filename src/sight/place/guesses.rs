//! How much of a place's sun hangs on buildings whose heights are guessed.

use serde::{Deserialize, Serialize};

use super::Place;
use crate::{
    geo::LonLat,
    sight::{SightError, Span, period::chart::SunChart, rounding::rounded},
    visibility::rays::{Horizon, Light, RAYS},
};

/// A guess on which fewer hours hang, a minute, is not listed.
const FEWEST_HOURS: f64 = 1.0 / 60.0;

/// A place's sky under the low and the high estimate of guessed heights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Estimates {
    /// With the guessed buildings low, and with them high.
    pub skies: [Horizon; 2],
    /// For each ray, the building that makes the high skyline.
    pub makers: Vec<Option<u32>>,
    /// The guessed building that the place stands on, or whose wall it is on.
    pub own: Option<u32>,
}

/// A building whose real height would make a place's answer surer.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct GuessedBuilding {
    /// What its source calls it, if anything.
    pub name: String,
    /// Whether the place is on its roof or its wall.
    pub is_own: bool,
    /// The metres that it is taken to have.
    pub height_m: f32,
    /// The metres between which its height probably lies.
    pub height_range_m: [f32; 2],
    /// The hours of sun by which the low and the high town differ where it stands.
    pub hours: f64,
    /// Metres from the place to its `position`.
    pub distance_m: f64,
    /// The direction of its `position`, clockwise from north.
    pub azimuth_deg: f64,
    /// A position within it. A feature of the kind `height` there gives it its real height.
    pub position: LonLat,
    /// Longitudes and latitudes of its closed outline.
    pub outline: Vec<[f64; 2]>,
}

impl Place {
    /// The [hours](Place::hours) if the guessed buildings are high, and if they are low. Without any, both are the same.
    pub fn hours_range(&self, period: Span) -> Result<[f64; 2], SightError> {
        self.range_around(self.hours(period)?, period)
    }

    pub(super) fn range_around(&self, hours: f64, period: Span) -> Result<[f64; 2], SightError> {
        let mut range = [hours; 2];
        for sky in self.estimates.iter().flat_map(|estimates| &estimates.skies) {
            let hours = self.sun_intervals_under(sky, period)?.hours;
            range = [range[0].min(hours), range[1].max(hours)];
        }
        Ok(range)
    }

    /// The guessed buildings on which the sun of a period depends, those that matter most first. The place's own is
    /// among them whenever it is guessed.
    pub fn guessed_buildings(&self, period: Span) -> Result<Vec<GuessedBuilding>, SightError> {
        let Some(Estimates { skies: [low, high], makers, own }) = &self.estimates else { return Ok(Vec::new()) };
        let chart = SunChart::new(self.position(), self.level, &[period], &self.foliage)?;
        let mut hours = vec![0.0; self.things.len()];
        for (ray, maker) in (0..RAYS).zip(makers) {
            let is_guessed = |&number: &u32| self.things[number as usize].guess.is_some();
            if let Some(number) = [*maker, self.causes[ray].thing, *own].into_iter().flatten().find(is_guessed) {
                let altitudes = [low, high].map(|sky| sky.skyline[ray] as f32);
                hours[number as usize] += chart.taken(ray, altitudes, Light::Hidden);
            }
        }
        let at = self.stands_on().position;
        let mut found: Vec<_> = ((0..).zip(&self.things).zip(hours))
            .filter_map(|((number, seen), hours)| {
                let is_own = *own == Some(number);
                let guess = seen.guess.filter(|_| hours >= FEWEST_HOURS || is_own)?;
                Some(GuessedBuilding {
                    name: seen.name.clone(),
                    is_own,
                    height_m: seen.height,
                    height_range_m: [guess.low, guess.high],
                    hours: rounded(hours, 2),
                    distance_m: rounded(at.distance(seen.inside), 1),
                    azimuth_deg: rounded(at.azimuth_to(seen.inside).0.rem_euclid(360.0), 1),
                    position: seen.inside,
                    outline: seen.outline.clone(),
                })
            })
            .collect();
        found.sort_by(|a, b| b.hours.total_cmp(&a.hours));
        Ok(found)
    }
}
