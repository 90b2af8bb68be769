//! The question about a proposal.

use serde::{Deserialize, Serialize};

use super::{Answer, Clock, QueryError, invalid};
use crate::{
    geo::LonLat,
    scene::{DataSource, Scene, StudySettings},
    study::{Brief, Study, StudyOptions},
};

/// What the scene's proposal does to the windows, gardens and roofs among its drawn things, and to the windows of its IFC models.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default)]
pub struct StudyQuery {
    /// Its title, and the dates and times of its plans.
    #[serde(flatten)]
    pub settings: StudySettings,
    /// Adds the page to the answer.
    pub page: bool,
}

/// The answer to a [`StudyQuery`].
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct StudyReport {
    /// Its figures.
    #[serde(flatten)]
    pub study: Study,
    /// One page of HTML, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
}

impl StudyQuery {
    /// The middle of what a study of the scene is about, whose clock it keeps.
    pub fn position(scene: &Scene) -> Result<LonLat, QueryError> {
        Ok(brief_of(scene)?.position())
    }

    /// Its answer. `progress` hears the share that is done.
    pub async fn ask(
        &self,
        scene: &Scene,
        clock: &Clock,
        progress: impl FnMut(f64),
    ) -> Result<Answer<StudyReport>, QueryError> {
        let StudySettings { title, description, author, dates, times, year } = &self.settings;
        let options = StudyOptions {
            title: title.clone(),
            description: description.clone(),
            author: author.clone(),
            dates: dates
                .iter()
                .map(|text| StudyOptions::parse_date(text))
                .collect::<Result<_, _>>()
                .map_err(invalid)?,
            times: times
                .iter()
                .map(|text| StudyOptions::parse_time(text))
                .collect::<Result<_, _>>()
                .map_err(invalid)?,
            year: year.unwrap_or_else(|| clock.date(crate::platform::now()).year()),
            time_zone: clock.name().into(),
            weather: scene.weather().cloned(),
            data: scene.sources().iter().map(DataSource::line).collect(),
            credit: scene.credit(),
            warnings: scene.warnings_with([]),
            max_tiles: None,
        };
        let sides = [scene.before(), scene.after()];
        let brief = brief_of(scene)?.above(scene.before().bare()).await?;
        let study = brief.compare(sides, options, |time| clock.offset(time), progress).await?;
        let page = self.page.then(|| study.to_html());
        Ok(Answer::new(scene, StudyReport { study, page }, true))
    }
}

fn brief_of(scene: &Scene) -> Result<Brief, QueryError> {
    Brief::with_models(scene.drawn(), scene.studied_windows()).map_err(|error| QueryError::Subjects(error.to_string()))
}
