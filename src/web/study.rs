//! The before-and-after study.

use std::sync::Arc;

use js_sys::{Function, Promise};
use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    calls::{tell, unless},
    clock::Clock,
    records::Weather,
    terrain::WebTerrain,
    thrown::Thrown,
    values::given,
};
use crate::{
    study::{Brief, StudyOptions},
    terrain::full_text,
};

/// `StudyOptions` in `www/src/headless/study.ts` says what each member means.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct StudyQuestion {
    geo_json: String,
    title: String,
    description: String,
    author: String,
    dates: Vec<String>,
    times: Vec<String>,
    year: i16,
    time_zone: String,
    weather: Option<Weather>,
    data: Vec<String>,
    credit: String,
    warnings: Vec<String>,
}

#[wasm_bindgen]
impl WebTerrain {
    /// The study's page.
    pub async fn study(
        &self,
        question: Ts<StudyQuestion>,
        progress: Function,
        stop: Promise,
    ) -> Result<String, Thrown> {
        unless(stop, async {
            let StudyQuestion {
                geo_json,
                title,
                description,
                author,
                dates,
                times,
                year,
                time_zone,
                weather,
                data,
                credit,
                warnings,
            } = given(question)?;
            let refused = |reason: String| Thrown::new(&reason);
            let dates = dates.iter().map(|text| StudyOptions::parse_date(text).map_err(refused));
            let times = times.iter().map(|text| StudyOptions::parse_time(text).map_err(refused));
            let options = StudyOptions {
                title,
                description,
                author,
                dates: dates.collect::<Result<_, _>>()?,
                times: times.collect::<Result<_, _>>()?,
                year,
                time_zone: time_zone.clone(),
                weather: weather.map(Weather::into_year).transpose()?.map(Arc::new),
                data,
                credit: full_text(&credit),
                warnings,
                max_tiles: None,
            };
            let brief = Brief::from_geojson(geo_json.as_bytes())?;
            Clock::read_async(&time_zone, async |clock| {
                let study = brief.study(&self.terrain, options, |at| clock.offset(at), |share| tell(&progress, share));
                Ok(study.await?.to_html())
            })
            .await
        })
        .await
    }
}
