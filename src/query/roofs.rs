//! The question about roofs.

use jiff::tz::Offset;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, BuildingChoice, Caveats, Clock, QueryError, invalid, rounded};
use crate::{
    geo::{Area, Degrees, LonLat},
    results::{Feature, FeatureCollection, Geometry, ResultKind, position},
    scene::{DataSource, Scene},
    sight::{Panels, RoofDoubt, RoofFace, Roofs, Schedule, Sky, roofs},
    study::{Brief, RoofLayout, StudyOptions},
};

/// The most faces on a sheet.
const SHEET_FACES: usize = 20;

/// The faces of some roofs, and what panels on them would yield in the scene's weather.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RoofsQuery {
    /// Whose roofs.
    pub buildings: BuildingChoice,
    /// The panels, and the rules for laying them.
    pub panels: Panels,
    /// The year whose sun it is: this one.
    pub year: Option<i16>,
    /// Adds each panel to the answer.
    pub layout: bool,
    /// Adds the sheet of the building that has the best face.
    pub sheet: bool,
}

/// The answer to a [`RoofsQuery`]: a feature for each face, with the greatest yield first.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct RoofsReport {
    pub title: String,
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(flatten)]
    pub table: FeatureCollection<RoofRow>,
    /// Each panel, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Vec<Feature<PanelRow>>>,
    /// One page of HTML, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
}

/// One face of a roof.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct RoofRow {
    pub rank: usize,
    pub building: String,
    /// Along the slope.
    pub area_m2: f64,
    pub tilt_deg: f64,
    /// A level face has that of its panels.
    pub azimuth_deg: f64,
    /// The year's mean on the face itself.
    pub kwh_m2: f64,
    /// The share of that under a flat horizon which shade takes.
    pub shading_loss: f64,
    /// What its panels take, with their aisles.
    pub usable_m2: f64,
    pub panels: usize,
    pub panel_tilt_deg: f64,
    pub panel_azimuth_deg: f64,
    pub kwp: f64,
    /// In a year.
    pub kwh: f64,
    /// Why its figures are rough.
    pub doubt: Option<RoofDoubt>,
    /// The weather's station, or `clear sky`.
    pub weather: String,
    /// A place on it.
    pub lon: f64,
    pub lat: f64,
    pub elevation_m: f64,
    /// As `kwh_jan` to `kwh_dec`.
    #[serde(flatten, serialize_with = "by_month")]
    #[cfg_attr(
        target_arch = "wasm32",
        tsify(
            type = "Record<'kwh_jan' | 'kwh_feb' | 'kwh_mar' | 'kwh_apr' | 'kwh_may' | 'kwh_jun' | 'kwh_jul' | 'kwh_aug' \
            | 'kwh_sep' | 'kwh_oct' | 'kwh_nov' | 'kwh_dec', number>"
        )
    )]
    pub months: [f64; 12],
}

fn by_month<S: serde::Serializer>(months: &[f64; 12], serializer: S) -> Result<S::Ok, S::Error> {
    let names = "jan feb mar apr may jun jul aug sep oct nov dec".split(' ').map(|month| format!("kwh_{month}"));
    serializer.collect_map(names.zip(months))
}

/// One panel.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct PanelRow {
    /// That of its face.
    pub rank: usize,
    /// Likewise.
    pub building: String,
    /// In a year.
    pub kwh: f64,
}

impl RoofsQuery {
    /// Its answer. Months begin at mean solar midnight, so the `clock` serves only the sheet. `progress` hears the
    /// share that is done.
    pub async fn ask(
        &self,
        scene: &Scene,
        clock: &Clock,
        progress: impl FnMut(f64),
    ) -> Result<Answer<RoofsReport>, QueryError> {
        let (chosen, brought) = self.buildings.chosen(scene)?;
        let (place, year) =
            (chosen.area().centre.to_lon_lat(), self.year.unwrap_or_else(|| clock.date(crate::platform::now()).year()));
        let offset = Offset::from_seconds((position(place)[0] * 240.0) as i32).unwrap_or(Offset::UTC);
        let schedule =
            Schedule::new(Clock::new("", move |_| offset).year(year)?, None)?.on_clock(|_| offset).by_month();
        let sky = Sky { weather: scene.weather().cloned(), ..Sky::default() };
        let found = roofs(scene.terrain(), (&chosen, self.panels), (&schedule, &sky), progress).await?;

        let (weather, of_weather) = match scene.weather() {
            Some(weather) => (Some(weather.name()).filter(|name| !name.is_empty()).unwrap_or("file"), weather.warnings(place, found.faces[0].elevation)),
            None => ("clear sky", vec!["without a weather file the sky is always clear, so energy and yield are too high for a quote; add one".into()]),
        };
        let warnings = [of_weather, doubts(&found.faces), found.warnings.clone(), brought.warnings.clone()].concat();
        let area = Area::around(found.faces.iter().map(|face| face.middle.to_mercator().0));
        let caveats = Caveats::of(scene, &found.terrain, (area, &schedule), warnings).await?;
        let ranked = || (1..).zip(&found.faces);
        let feature = |(rank, face): (usize, &RoofFace)| Feature {
            geometry: Geometry::polygons(&face.polygons),
            properties: self.row(rank, face, weather),
        };
        let panels = ranked().flat_map(|(rank, face)| {
            face.panels.iter().map(move |(corners, kwh)| Feature {
                geometry: Geometry::polygons(&[vec![corners.into()]]),
                properties: PanelRow { rank, building: face.building.clone(), kwh: rounded(*kwh, 1) },
            })
        });
        let report = RoofsReport {
            title: if sky.weather.is_some() { "Sun on roofs".into() } else { "Sun on roofs, under a clear sky".into() },
            table: FeatureCollection::new(ResultKind::Roofs, ranked().map(feature).collect(), |row| Some(row.kwh_m2)),
            layout: self.layout.then(|| panels.collect()),
            sheet: if self.sheet { Some(self.sheet_of(scene, &found, (clock, year), &caveats).await?) } else { None },
            caveats,
        };
        Ok(brought.answer(scene, report, true))
    }

    fn kwp(&self, face: &RoofFace) -> f64 {
        rounded(face.panels.len() as f64 * self.panels.kilowatts(), 3)
    }

    fn row(&self, rank: usize, face: &RoofFace, weather: &str) -> RoofRow {
        let ([tilt, azimuth], [lon, lat]) = (face.angles, position(face.middle));
        let panel_azimuth =
            if face.panel_angles[0] < 0.05 { if lat >= 0.0 { 180.0 } else { 0.0 } } else { face.panel_angles[1] };
        RoofRow {
            rank,
            building: face.building.clone(),
            area_m2: rounded(face.area, 1),
            tilt_deg: rounded(tilt, 1),
            azimuth_deg: rounded(if tilt < 0.05 { panel_azimuth } else { azimuth }, 1) % 360.0,
            kwh_m2: rounded(face.energy, 1),
            shading_loss: rounded((1.0 - face.energy / face.open_energy).max(0.0), 3),
            usable_m2: rounded(face.usable_area, 1),
            panels: face.panels.len(),
            panel_tilt_deg: rounded(face.panel_angles[0], 1),
            panel_azimuth_deg: rounded(panel_azimuth, 1) % 360.0,
            kwp: self.kwp(face),
            kwh: rounded(face.months.iter().sum(), 0),
            doubt: face.doubt,
            weather: weather.into(),
            lon,
            lat,
            elevation_m: rounded(face.elevation, 1),
            months: face.months.map(|kwh| rounded(kwh, 1)),
        }
    }

    /// A study of the best building's faces that have panels, with the yield of those very panels.
    async fn sheet_of(
        &self,
        scene: &Scene,
        found: &Roofs,
        (clock, year): (&Clock, i16),
        caveats: &Caveats,
    ) -> Result<String, QueryError> {
        let best = &found.faces[0];
        let is_shown =
            |face: &&RoofFace| face.building == best.building && (!face.panels.is_empty() || std::ptr::eq(*face, best));
        let faces: Vec<_> = found.faces.iter().filter(is_shown).take(SHEET_FACES).collect();
        let feature = |face: &&RoofFace| {
            let RoofRow { panel_tilt_deg, panel_azimuth_deg, kwp, panels, .. } = self.row(0, face, "");
            let side = if face.angles[0] < 7.0 {
                "flat roof".into()
            } else {
                format!("{} face", Degrees(face.angles[1]).compass_point())
            };
            let properties = json!({ "kind": "roof", "name": format!("{panels} panels on the {side}"), "tilt": panel_tilt_deg, "azimuth": panel_azimuth_deg, "kwp": kwp });
            json!(Feature { geometry: Geometry::Point(position(face.middle)), properties }).to_string()
        };
        let options = StudyOptions {
            title: format!("The roof of building {}", best.building),
            year,
            time_zone: clock.name().into(),
            weather: scene.weather().cloned(),
            data: scene.sources().iter().map(DataSource::line).collect(),
            credit: scene.credit(),
            warnings: caveats.warnings.clone(),
            ..StudyOptions::default()
        };
        let ring = |corners: &[LonLat]| corners.iter().map(|corner| corner.to_mercator().0).collect();
        let layouts = faces.iter().map(|face| RoofLayout {
            outline: face.polygons.iter().flatten().map(|corners| ring(corners)).collect(),
            panels: face.panels.iter().map(|(corners, _)| ring(corners)).collect(),
        });
        let brief = Brief::from_geojson(faces.iter().map(feature).collect::<String>().as_bytes());
        let brief = brief.and_then(|brief| brief.with_layouts(layouts)).map_err(invalid)?;
        let mut study = brief.compare([&found.terrain; 2], options, |time| clock.offset(time), |_| ()).await?;
        for (figures, face) in study.roofs.iter_mut().zip(faces).filter(|(_, face)| !face.panels.is_empty()) {
            let each = face.months.map(|kwh| kwh / self.kwp(face));
            figures.sun.iter_mut().for_each(|sun| sun.kwh_per_kwp = sun.kwh_per_kwp.and(Some(each)));
        }
        Ok(study.to_html())
    }
}

fn doubts(faces: &[RoofFace]) -> Vec<String> {
    let kinds = [
        (
            RoofDoubt::Unresolved,
            "showed no plane in the raster's cells, so a flat roof is assumed (doubt: unresolved); finer lidar tells their shape",
        ),
        (
            RoofDoubt::Coarse,
            "came from cells of over 1.25 m, which blur pitches and hide chimneys (doubt: coarse); finer lidar tells their shape",
        ),
        (
            RoofDoubt::GuessedHeight,
            "came from outlines with a guessed height, so a flat roof is assumed (doubt: guessed_height); lidar or a model tells their shape",
        ),
        (
            RoofDoubt::TakenFlat,
            "came from outlines, so a flat roof is assumed (doubt: taken_flat); lidar or a model tells their shape",
        ),
    ];
    let counted = kinds.map(|(doubt, what)| (faces.iter().filter(|face| face.doubt == Some(doubt)).count(), what));
    counted
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, what)| match faces.len() {
            1 => format!("the roof {what}"),
            all => format!("{count} of the {all} faces {what}"),
        })
        .collect()
}
