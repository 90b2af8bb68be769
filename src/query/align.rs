//! The question about the sun or the moon on a target.

use serde::{Deserialize, Serialize};

use super::{Answer, Clock, Period, QueryError};
use crate::{
    geo::LonLat,
    scene::Scene,
    sight::{Alignments, AlignmentsReport, Assumption, Options, Target, assumptions},
    sun::Body,
};

/// A standing person's eye, in metres above the ground.
const EYE_HEIGHT: f64 = 1.6;

/// With a spot, when the sun or the moon is seen on a target from there. Without, where to stand for that.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AlignQuery {
    /// The summit or the tower.
    pub target: LonLat,
    /// When to look.
    pub period: Period,
    /// The target's metres above the surface there, as for a tower that the data lacks.
    #[serde(default)]
    pub target_height: f64,
    /// Or its metres above the sea.
    #[serde(default)]
    pub target_altitude: Option<f64>,
    /// Moves the target to the data's own top within 150 m, or to the crest that hides that top from the spot.
    #[serde(default)]
    pub summit: bool,
    /// The spot from which it is seen.
    #[serde(default)]
    pub at: Option<LonLat>,
    /// The eye's metres above the ground: 1.6 if absent.
    #[serde(default)]
    pub height: Option<f64>,
    /// Also finds dates that need a walk of so many metres from the spot: 200 if absent.
    #[serde(default)]
    pub walk: Option<f64>,
    /// Without a spot, the metres from the target within which to stand: 30,000 if absent.
    #[serde(default)]
    pub reach: Option<f64>,
    /// The sun if absent.
    #[serde(default)]
    pub body: Body,
    /// As [`EyeQuery::zoom`](super::EyeQuery::zoom).
    #[serde(default)]
    pub zoom: Option<u8>,
    /// As [`EyeQuery::max_tiles`](super::EyeQuery::max_tiles).
    #[serde(default)]
    pub max_tiles: Option<usize>,
}

/// The answer to an [`AlignQuery`].
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct AlignReport {
    /// The alignments on the place's clock, with the warnings.
    #[serde(flatten)]
    pub report: AlignmentsReport,
    /// What they take for granted.
    pub assumptions: Vec<Assumption>,
    /// The same alignments, for a GPX file.
    #[serde(skip)]
    pub found: Alignments,
}

impl AlignQuery {
    /// Its answer.
    pub async fn ask(&self, scene: &Scene, clock: &Clock) -> Result<Answer<AlignReport>, QueryError> {
        let (terrain, period) = (scene.terrain(), clock.span(self.period)?);
        let checked = |place: LonLat| LonLat::new(place.lon, place.lat);
        let (place, spot) = (checked(self.target)?, self.at.map(checked).transpose()?);
        let height = self.height.unwrap_or(EYE_HEIGHT);
        let eye = Options { height, zoom: self.zoom, max_tiles: self.max_tiles, ..Options::default() };
        let target = match self.target_altitude {
            _ if self.summit => Target::on_summit(terrain, place, spot, &eye).await?,
            Some(top) => Target::above_sea(place, top)?,
            None => Target::on_surface(terrain, place, &Options { height: self.target_height, ..eye }).await?,
        };
        let sought = (self.body, target);
        let mut found = match spot {
            Some(spot) => {
                Alignments::dates(terrain, sought, (spot, self.walk.unwrap_or(Alignments::WALK)), period, &eye).await?
            }
            None => Alignments::line(terrain, sought, self.reach.unwrap_or(Alignments::REACH), period, &eye).await?,
        };
        found.warnings = scene.warnings_with(found.warnings);
        let assumptions = assumptions(terrain, (1, |_| spot.unwrap_or(place)), eye.zoom_over(terrain)).await?;
        let report = found.report(clock.name(), |time| clock.iso(time));
        Ok(Answer::new(scene, AlignReport { report, assumptions, found }, false))
    }
}
