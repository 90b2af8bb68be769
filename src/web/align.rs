//! Alignments, summits and panoramas.

use js_sys::{Float32Array, Promise};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    calls::unless,
    clock::Clock,
    questions::{FromTo, Sight},
    records::PositionColumns,
    terrain::WebTerrain,
    thrown::Thrown,
    values::{Js, LngLat, given},
};
use crate::{
    sight::{Alignments, AlignmentsReport, Options, Sensitivity, Summit, Target, Viewpoint},
    sun::Body,
};

/// What the sun or the moon is to stand on.
#[derive(Deserialize, Tsify)]
pub struct AlignTarget {
    lng: f64,
    lat: f64,
    /// Metres above the surface there: 0 if absent.
    #[tsify(optional)]
    height: Option<f64>,
    /// Or metres above the sea.
    #[tsify(optional)]
    altitude: Option<f64>,
    /// Or the data's own top within 150 m; for dates, the crest that hides that top from the spot.
    #[tsify(optional)]
    summit: Option<bool>,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct AlignQuestion {
    target: AlignTarget,
    body: Body,
    period: FromTo,
    /// With a spot the dates are sought, and without one the line.
    #[tsify(optional)]
    spot: Option<LngLat>,
    /// The walk from the spot, or the reach of the line.
    #[tsify(optional)]
    metres: Option<f64>,
    time_zone: String,
    options: Sight,
}

#[derive(Serialize, Tsify)]
pub struct AlignAnswer {
    report: AlignmentsReport,
    gpx: String,
}

/// A top, with its metres above the sea.
#[derive(Serialize, Tsify)]
pub struct FoundSummit {
    lng: f64,
    lat: f64,
    elevation: f64,
}

#[derive(Deserialize, Tsify)]
pub struct SensitivityQuestion {
    at: LngLat,
    body: Body,
    period: FromTo,
    options: Sight,
}

/// A position with its metres above sea level.
#[derive(Deserialize, Tsify)]
pub struct Eye {
    lng: f64,
    lat: f64,
    altitude: f64,
}

/// Column by column of azimuth, the highest ground out to the end of each of the `bands` of distance.
#[derive(Serialize, Tsify)]
pub struct Ridges {
    bands: usize,
    /// An altitude and a distance for each.
    values: Js<Float32Array>,
}

/// Where some ground is seen.
#[derive(Serialize, Tsify)]
pub struct Sighting {
    /// Degrees above the horizontal.
    altitude: f64,
    /// Degrees clockwise from north.
    azimuth: f64,
    /// Metres from the eye.
    distance: f64,
}

#[derive(Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct Sightings(Vec<Option<Sighting>>);

#[wasm_bindgen]
impl WebTerrain {
    pub async fn align(&self, question: Ts<AlignQuestion>, stop: Promise) -> Result<Ts<AlignAnswer>, Thrown> {
        unless(stop, async {
            let AlignQuestion { target, body, period, spot, metres, time_zone, options } = given(question)?;
            let (terrain, options) = (&self.terrain, options.options());
            let at = LngLat { lng: target.lng, lat: target.lat }.on_map()?;
            let spot = spot.map(LngLat::on_map).transpose()?;
            let period = period.span()?;
            Clock::read_async(&time_zone, async |clock| {
                let target = match target {
                    AlignTarget { summit: Some(true), .. } => Target::on_summit(terrain, at, spot, &options).await?,
                    AlignTarget { altitude: Some(top), .. } => Target::above_sea(at, top)?,
                    AlignTarget { height, .. } => {
                        Target::on_surface(terrain, at, &Options { height: height.unwrap_or(0.0), ..options }).await?
                    }
                };
                let found = match spot {
                    Some(spot) => {
                        let around = (spot, metres.unwrap_or(Alignments::WALK));
                        Alignments::dates(terrain, (body, target), around, period, &options).await?
                    }
                    None => {
                        let reach = metres.unwrap_or(Alignments::REACH);
                        Alignments::line(terrain, (body, target), reach, period, &options).await?
                    }
                };
                let iso = |at| clock.iso(at);
                Ok(AlignAnswer { report: found.report(&time_zone, iso), gpx: found.to_gpx(iso) }.into_ts()?)
            })
            .await
        })
        .await
    }

    pub async fn summit(
        &self,
        at: Ts<LngLat>,
        options: Ts<Sight>,
        stop: Promise,
    ) -> Result<Option<Ts<FoundSummit>>, Thrown> {
        unless(stop, async {
            let summit = Summit::near(&self.terrain, given(at)?.on_map()?, &given(options)?.options()).await?;
            let found = summit.map(|Summit { at, elevation }| FoundSummit { lng: at.lon, lat: at.lat, elevation });
            Ok(found.map(|found| found.into_ts()).transpose()?)
        })
        .await
    }

    /// The warning that a few metres matter, if they do.
    pub async fn sensitivity(
        &self,
        question: Ts<SensitivityQuestion>,
        stop: Promise,
    ) -> Result<Option<String>, Thrown> {
        unless(stop, async {
            let SensitivityQuestion { at, body, period, options } = given(question)?;
            let found =
                Sensitivity::of(&self.terrain, (body, at.on_map()?), period.span()?, &options.options()).await?;
            Ok(found.map(|found| found.to_string()))
        })
        .await
    }

    pub async fn ridges(&self, eye: Ts<Eye>, options: Ts<Sight>, stop: Promise) -> Result<Ts<Ridges>, Thrown> {
        unless(stop, async {
            let ridges = self.viewpoint(eye, options).await?.ridges().await;
            let values = ridges.iter().flat_map(|ridge| [ridge.altitude, ridge.distance]).collect();
            Ok(Ridges { bands: Viewpoint::BANDS, values }.into_ts()?)
        })
        .await
    }

    /// Nothing for a position that is hidden.
    pub async fn sightings(
        &self,
        eye: Ts<Eye>,
        positions: Ts<PositionColumns>,
        options: Ts<Sight>,
        stop: Promise,
    ) -> Result<Ts<Sightings>, Thrown> {
        unless(stop, async {
            let view = self.viewpoint(eye, options).await?;
            let sighting = |place| {
                let (seen, distance) = view.sighting(place)?;
                Some(Sighting { altitude: seen.altitude.0, azimuth: seen.azimuth.0, distance })
            };
            Ok(Sightings(given(positions)?.places().into_iter().map(sighting).collect()).into_ts()?)
        })
        .await
    }
}

impl WebTerrain {
    async fn viewpoint(&self, eye: Ts<Eye>, options: Ts<Sight>) -> Result<Viewpoint, Thrown> {
        let Eye { lng, lat, altitude } = given(eye)?;
        let at = LngLat { lng, lat }.on_map()?;
        Ok(Viewpoint::survey(&self.terrain, at, altitude, &given(options)?.options()).await?)
    }
}
