//! The question about facades.

use std::collections::BTreeMap;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Answer, BuildingChoice, Caveats, Clock, Period, QueryError,
    features::{in_words, spans_of},
    rounded,
};
use crate::{
    geo::{Area, Degrees, Local},
    results::{Feature, FeatureCollection, Geometry, Legend, Patch, ResultKind, painted_glb, position},
    scene::Scene,
    sight::{FacadeLight, FacadeSample, Facades, Schedule, Sky, facades, floor_at},
};

/// The metres between samples, unless others are given.
const SPACING: f64 = 1.5;

/// Sun, energy and sky on the walls of some buildings. If the scene has a proposal, that is before and after it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct FacadesQuery {
    /// Whose walls.
    #[serde(default)]
    pub buildings: BuildingChoice,
    /// The time that is summed.
    pub period: Period,
    /// Counts only these clock times of each day, such as `09:00-17:00`.
    #[serde(default)]
    pub between: Option<String>,
    /// About the metres between samples: 1.5.
    #[serde(default)]
    pub spacing: Option<f64>,
    /// Adds the painted model to the answer.
    #[serde(default)]
    pub glb: bool,
}

/// The answer to a [`FacadesQuery`]: a feature for each sample.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct FacadesReport {
    pub title: String,
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(flatten)]
    pub table: FeatureCollection<FacadeRow>,
    /// A row for each building, side and floor.
    pub summary: Vec<FacadeSummary>,
    /// Binary glTF, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_bytes")]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Uint8Array<ArrayBuffer>"))]
    pub glb: Option<Vec<u8>>,
}

fn as_bytes<S: serde::Serializer>(bytes: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes.as_deref().unwrap_or_default())
}

/// The light on some wall. It has none where the proposal takes the wall away, or builds against it.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct WallLight {
    pub sun_hours: Option<f64>,
    /// In percent.
    pub vertical_sky_component: Option<f64>,
    /// In the scene's weather, or else under a clear sky.
    pub kwh_m2: Option<f64>,
    /// The same before the proposal, if there is one. A new wall has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sun_hours_before: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertical_sky_component_before: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kwh_m2_before: Option<Option<f64>>,
}

/// One sample of a wall.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct FacadeRow {
    pub building: String,
    pub lon: f64,
    pub lat: f64,
    /// Above the ground outside.
    pub height_m: f64,
    pub facing_deg: f64,
    #[serde(flatten)]
    pub light: WallLight,
    /// The ground floor is 0, and each is 3 m high.
    pub floor: u16,
    /// Above sea level.
    pub elevation_m: f64,
    /// Of the piece of wall that it stands for.
    pub cell_width_m: f64,
    pub cell_height_m: f64,
}

/// The samples of one floor on one side of a building. Its light is their mean, by area.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct FacadeSummary {
    pub building: String,
    /// One of eight points of the compass.
    pub side: &'static str,
    pub floor: u16,
    pub area_m2: f64,
    #[serde(flatten)]
    pub light: WallLight,
    pub min_sun_hours: Option<f64>,
    pub max_sun_hours: Option<f64>,
}

impl WallLight {
    /// The mean of some samples.
    fn of(samples: &[&FacadeSample]) -> Self {
        let mean = |side: usize, value: fn(FacadeLight) -> f64, decimals: i32| {
            let known = samples.iter().filter_map(|sample| {
                Some(DVec2::new(value(sample.light[side]?), 1.0) * sample.size[0] * sample.size[1])
            });
            known.reduce(|a, b| a + b).map(|sums| rounded(sums.x / sums.y, decimals))
        };
        let all = |side: usize| {
            [mean(side, |it| it.hours, 2), mean(side, |it| it.sky_component, 2), mean(side, |it| it.energy, 3)]
        };
        let last = samples[0].light.len() - 1;
        let [sun_hours, vertical_sky_component, kwh_m2] = all(last);
        let [sun_hours_before, vertical_sky_component_before, kwh_m2_before] =
            if last > 0 { all(0).map(Some) } else { [None; 3] };
        Self {
            sun_hours,
            vertical_sky_component,
            kwh_m2,
            sun_hours_before,
            vertical_sky_component_before,
            kwh_m2_before,
        }
    }
}

impl FacadesQuery {
    /// Its answer. `progress` hears the share that is done.
    pub async fn ask(
        &self,
        scene: &Scene,
        clock: &Clock,
        progress: impl FnMut(f64),
    ) -> Result<Answer<FacadesReport>, QueryError> {
        let ((chosen, brought), between) = (self.buildings.chosen(scene)?, self.between.as_deref());
        let schedule = Schedule::of_spans(&spans_of(self.period, between, clock)?)?;
        let sky = Sky { weather: scene.weather().cloned(), ..Sky::default() };
        let terrains = if scene.shows_proposal() { vec![scene.before(), scene.after()] } else { vec![scene.terrain()] };
        let found = facades(&terrains, (&chosen, self.spacing.unwrap_or(SPACING)), (&schedule, &sky), progress).await?;

        let first = &found.samples[0];
        let of_weather = scene.weather().map_or(Vec::new(), |weather| weather.warnings(first.at, first.level));
        let guessed = (!found.guessed.is_empty()).then(|| {
            format!("{} of the {} buildings have a guessed height, so their upper floors may be lacking or too many; give their heights", found.guessed.len(), found.buildings.len())
        });
        let warnings = [Vec::from_iter(guessed), of_weather, brought.warnings.clone()].concat();
        let area = Area::around(found.samples.iter().map(|sample| sample.at.to_mercator().0));
        let mut caveats = Caveats::of(scene, scene.terrain(), (area, &schedule), warnings).await?;
        caveats.assumptions.extend(sky.weather.is_none().then(crate::sight::Assumption::clear_sky));
        let table = FeatureCollection::new(
            ResultKind::Facades,
            found.samples.iter().map(|sample| feature(sample, &found)).collect(),
            |row| row.light.sun_hours,
        );
        let title = format!("Sun on facades {}", in_words(self.period, between, clock)?);
        let glb = self.glb.then(|| glb_of(&found, &table.legend, (&title, &scene.credit())));
        Ok(brought.answer(scene, FacadesReport { title, caveats, table, summary: summary(&found), glb }, true))
    }
}

fn feature(sample: &FacadeSample, found: &Facades) -> Feature<FacadeRow> {
    let (at @ [lon, lat], [cell_width_m, cell_height_m]) =
        (position(sample.at), sample.size.map(|metres| rounded(metres, 2)));
    let properties = FacadeRow {
        building: found.buildings[sample.building].clone(),
        lon,
        lat,
        height_m: rounded(sample.height, 2),
        facing_deg: rounded(sample.facing.0, 1) % 360.0,
        light: WallLight::of(&[sample]),
        floor: floor_at(sample.height),
        elevation_m: rounded(sample.level, 2),
        cell_width_m,
        cell_height_m,
    };
    Feature { geometry: Geometry::Point(at), properties }
}

fn summary(found: &Facades) -> Vec<FacadeSummary> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for sample in &found.samples {
        groups
            .entry((sample.building, (sample.facing.0 / 45.0).round() as u8 % 8, floor_at(sample.height)))
            .or_default()
            .push(sample);
    }
    let row = |((building, side, floor), samples): ((usize, u8, u16), Vec<&FacadeSample>)| {
        let hours = || samples.iter().filter_map(|sample| Some(rounded((*sample.light.last()?)?.hours, 2)));
        FacadeSummary {
            building: found.buildings[building].clone(),
            side: Degrees(45.0 * f64::from(side)).compass_point(),
            floor,
            area_m2: rounded(samples.iter().map(|sample| sample.size[0] * sample.size[1]).sum(), 1),
            light: WallLight::of(&samples),
            min_sun_hours: hours().reduce(f64::min),
            max_sun_hours: hours().reduce(f64::max),
        }
    };
    groups.into_iter().map(row).collect()
}

/// Its origin is on the lowest ground, in the middle of the samples.
fn glb_of(found: &Facades, legend: &Legend, (title, credit): (&str, &str)) -> Vec<u8> {
    let middle = Area::around(found.samples.iter().map(|sample| sample.at.to_mercator().0)).centre;
    let (frame, origin) = (Local::around(middle.0), middle.to_lon_lat());
    let ground = rounded(found.samples.iter().map(|sample| sample.level - sample.height).fold(f64::MAX, f64::min), 2);
    let patch = |sample: &FacadeSample| {
        let WallLight { sun_hours, vertical_sky_component, kwh_m2, .. } = WallLight::of(&[sample]);
        Some(Patch {
            middle: frame.metres_to(sample.at.to_mercator().0).extend(sample.level - ground),
            outward: sample.facing.radians().sin_cos().into(),
            size: sample.size.into(),
            color: legend.color(sun_hours?),
            values: [sun_hours?, vertical_sky_component?, kwh_m2?].map(|value| value as f32).into(),
        })
    };
    let bodies: Vec<_> =
        found.bodies(origin).into_iter().map(|corners| corners.map(|at| at.with_z(at.z - ground))).collect();
    let extras =
        json!({ "title": title, "lon": origin.lon, "lat": origin.lat, "elevation_m": ground, "legend": legend });
    let patches: Vec<_> = found.samples.iter().filter_map(patch).collect();
    painted_glb(&patches, &["sun_hours", "vertical_sky_component", "kwh_m2"], &bodies, (credit, extras))
}
