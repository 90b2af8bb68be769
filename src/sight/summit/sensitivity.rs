//! How much an answer hangs on a few metres.

use std::fmt;

use serde::Serialize;

use super::Summit;
use crate::{
    geo::{Degrees, LonLat, Mercator},
    sight::{Options, SightError, Span, sun_states_of_windows},
    sun::{Body, Steps, SunPath, SunState},
    terrain::Terrain,
};

/// The few metres by which a place is moved.
const NUDGE: f64 = 3.0;

/// Milliseconds between the instants that are compared.
const STEP: i64 = 3 * 60_000;

/// A day's light that changes by no more minutes than this is steady.
const NOTABLE_MINUTES: f64 = 15.0;

/// A day's light that a few metres would change by more than a quarter of an hour. It displays as a warning.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sensitivity {
    /// The move that changes most, such as `3 m higher`.
    pub moved: String,
    /// The minutes of the day that it changes.
    pub minutes: f64,
    /// Metres to a higher top nearby.
    pub summit_distance_m: Option<f64>,
    /// The point of the compass toward it.
    pub summit_toward: Option<&'static str>,
}

impl fmt::Display for Sensitivity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "a few metres matter here: {}, {} minutes of the day would differ",
            self.moved, self.minutes
        )?;
        match self.summit_distance_m.zip(self.summit_toward) {
            Some((metres, side)) => write!(formatter, "; the data's own top lies {metres} m {side}"),
            None => Ok(()),
        }
    }
}

impl Sensitivity {
    /// Moves an eye, which is [`Options::height`] above the surface, by 3 m upward and toward four sides, and compares
    /// its light in the first day of a period. Buildings and trees are left out.
    pub async fn of(
        terrain: &Terrain,
        (body, at): (Body, LonLat),
        period: Span,
        options: &Options,
    ) -> Result<Option<Self>, SightError> {
        let terrain = terrain.bare();
        let (start, end) = period.checked().map(|(start, end)| (start, end.min(start + 86_400_000)))?;
        let path = SunPath::of(body, start as f64, end as f64)?;
        let lights = Steps::new(start as f64, end as f64, STEP as f64).iter().map(|step| path.at(step.middle));
        let lights: Vec<_> = lights.filter(|light| light.true_position(at).altitude.0 > -4.0).collect();
        if lights.is_empty() {
            return Ok(None);
        }
        let aside = |azimuth: Degrees| {
            let moved = Mercator(at.to_mercator().0 + at.metre_toward(azimuth) * NUDGE).to_lon_lat();
            (azimuth.compass_point(), moved, options.height)
        };
        let mut eyes = vec![("", at, options.height), ("higher", at, (options.height + NUDGE).min(10_000.0))];
        eyes.extend([0.0, 90.0, 180.0, 270.0].map(Degrees).map(aside));
        let (count, eye) = (eyes.len() * lights.len(), |index: usize| eyes[index / lights.len()]);
        let sighting = |index: usize| (eye(index).1, lights[index % lights.len()]);
        let stance = |index: usize| (eye(index).2, options.facing);
        let states = sun_states_of_windows(terrain, count, sighting, stance, options, |_| ()).await?;

        let differing = |moved: &[SunState]| {
            moved.iter().zip(&states).filter(|&(moved, here)| moved != here && *moved != SunState::Unknown).count()
        };
        let changes = states.chunks(lights.len()).map(differing).zip(&eyes).rev();
        let Some((steps, (way, ..))) = changes.max_by_key(|&(steps, _)| steps) else { return Ok(None) };
        let minutes = (steps as i64 * STEP / 60_000) as f64;
        if minutes <= NOTABLE_MINUTES {
            return Ok(None);
        }
        let summit = Summit::near(terrain, at, options).await.ok().flatten();
        let summit = summit.filter(|summit| summit.at.distance(at) > NUDGE);
        Ok(Some(Self {
            moved: format!("{NUDGE} m {way}"),
            minutes,
            summit_distance_m: summit.map(|summit| summit.at.distance(at).round()),
            summit_toward: summit.map(|summit| at.azimuth_to(summit.at).compass_point()),
        }))
    }
}
