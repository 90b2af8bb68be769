//! The question about the shade of streets.

use serde::{Deserialize, Serialize};

use super::{
    Answer, Caveats, Clock, EyeQuery, Period, QueryError, StreetSource,
    features::{area_of, in_words, spans_of},
    invalid, rounded,
};
use crate::{
    geo::{Area, Bounds, LonLat, Mercator},
    results::{Feature, FeatureCollection, Geometry, ResultKind, position},
    scene::Scene,
    sight::{Schedule, SightError, Stretch, StretchKind, street_shade},
    terrain::{Cover, Thing},
};

/// The metres of a stretch, unless others are given.
const LENGTH: f64 = 25.0;

/// A stretch within so many metres of a stop or a playground is beside it.
const BESIDE: f64 = 25.0;

/// The shade on each stretch of some streets, and at their stops and playgrounds.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct StreetsQuery {
    /// Where they come from.
    pub streets: StreetSource,
    /// Only those between these edges: west, south, east and north. A basemap needs them.
    #[serde(default)]
    pub bounds: Option<[f64; 4]>,
    /// The time that is summed.
    pub period: Period,
    /// Counts only these clock times of each day, such as `11:00-16:00`.
    #[serde(default)]
    pub between: Option<String>,
    /// About the metres of a stretch: 25.
    #[serde(default)]
    pub length: Option<f64>,
    /// The height above the street.
    #[serde(default)]
    pub eye: EyeQuery,
    /// Adds the outlines of the buildings to the answer, for drawing.
    #[serde(default)]
    pub outlines: bool,
}

/// The answer to a [`StreetsQuery`]: a feature for each stretch, stop and playground.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct StreetsReport {
    pub title: String,
    /// The hours of the period for which the sun is above a level horizon.
    pub daylight_hours: f64,
    /// The lines that are left out because people may not walk on them.
    pub closed: usize,
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(flatten)]
    pub table: FeatureCollection<StreetRow>,
    /// Those of the buildings, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outlines: Vec<Geometry>,
}

/// A stretch of a street, a stop or a playground. Without elevation it has no figures.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct StreetRow {
    pub kind: StretchKind,
    pub name: String,
    /// Such as `footway`.
    pub class: String,
    pub cover: Cover,
    pub length_m: Option<f64>,
    /// Of the daylight in the period.
    pub shade_share: Option<f64>,
    pub sun_hours: Option<f64>,
    /// What a stretch lies within 25 m of.
    pub beside: Option<StretchKind>,
    /// A place on it.
    pub lon: f64,
    pub lat: f64,
}

impl StreetsQuery {
    /// Their middle, whose clock the question keeps.
    pub fn position(&self) -> Result<LonLat, QueryError> {
        let area = match (self.bounds, &self.streets) {
            (Some(bounds), _) => Some(area_of(bounds)?),
            (None, StreetSource::Lines(lines)) => lines.streets()?.bounds().map(Bounds::area),
            (None, StreetSource::Basemap { .. }) => None,
        };
        Ok(area.ok_or_else(|| invalid("a basemap covers the whole world; give bounds"))?.centre.to_lon_lat())
    }

    /// Its answer. `progress` hears the share that is done.
    pub async fn ask(
        &self,
        scene: &Scene,
        clock: &Clock,
        progress: impl FnMut(f64),
    ) -> Result<Answer<StreetsReport>, QueryError> {
        let (terrain, bounds, between) =
            (scene.terrain(), self.bounds.map(area_of).transpose()?, self.between.as_deref());
        let (spans, (streets, brought)) =
            (spans_of(self.period, between, clock)?, self.streets.open(scene, bounds).await?);
        let area = bounds
            .or(streets.bounds().map(|all| all.area().grown(1e-8)))
            .ok_or_else(|| invalid("there are no streets"))?;
        let found =
            street_shade(terrain, (&streets, area, self.length.unwrap_or(LENGTH)), &spans, &self.eye.into(), progress)
                .await?;
        let (count, unknown) =
            (found.stretches.len(), found.stretches.iter().filter(|stretch| stretch.hours.is_nan()).count());
        if count == 0 {
            return Err(SightError::NoWay("none of the streets lies within those bounds; give others".into()).into());
        } else if found.daylight == 0.0 {
            return Err(invalid("the sun is down for the whole of that time; choose hours by day"));
        } else if unknown == count {
            return Err(
                SightError::NoGround { name: terrain.coverage().name.clone(), at: area.centre.to_lon_lat() }.into()
            );
        }

        let unknown =
            (unknown > 0).then(|| format!("{unknown} of the {count} rows have no elevation, and so no figures"));
        let area =
            Area::around(found.stretches.iter().flat_map(|stretch| &stretch.corners).map(|at| at.to_mercator().0));
        let warnings = unknown.into_iter().chain(brought.warnings.clone()).collect();
        let spots = Spots::of(&found.stretches);
        let features = found.stretches.iter().map(|stretch| feature(stretch, found.daylight, &spots)).collect();
        let things =
            if self.outlines { terrain.things_around(area).await.map_err(SightError::from)? } else { Vec::new() };
        let report = StreetsReport {
            title: format!("Shade in streets {}", in_words(self.period, between, clock)?),
            daylight_hours: rounded(found.daylight, 2),
            closed: streets.closed(),
            caveats: Caveats::of(scene, terrain, (area, &Schedule::of_spans(&spans)?), warnings).await?,
            table: FeatureCollection::new(ResultKind::Streets, features, |row| row.shade_share),
            outlines: things
                .iter()
                .filter(|thing| !thing.is_tree() && thing.name != Thing::BRIDGE)
                .map(|thing| outline_of(thing))
                .collect(),
        };
        Ok(brought.answer(scene, report, false))
    }
}

fn outline_of(thing: &Thing) -> Geometry {
    let ring = |ring: &Vec<_>| ring.iter().map(|&corner| Mercator(corner).to_lon_lat()).collect();
    Geometry::polygons(&[thing.rings().iter().map(ring).collect()])
}

fn feature(stretch: &Stretch, daylight: f64, spots: &Spots) -> Feature<StreetRow> {
    let (Stretch { kind, corners, hours, .. }, is_street) = (stretch, stretch.kind == StretchKind::Street);
    let [before, after] = [(corners.len() - 1) / 2, corners.len() / 2].map(|index| corners[index].to_mercator().0);
    let middle = Area::around([before, after]).centre.to_lon_lat();
    let (at @ [lon, lat], known) =
        (position(middle), |value: f64, decimals| (!hours.is_nan()).then(|| rounded(value, decimals)));
    let geometry = match corners.len() {
        _ if is_street => Geometry::line(corners),
        1 => Geometry::Point(at),
        _ => Geometry::polygons(&[vec![corners.clone()]]),
    };
    let properties = StreetRow {
        kind: *kind,
        name: stretch.name.clone(),
        class: stretch.class.clone(),
        cover: stretch.cover,
        length_m: is_street.then(|| rounded(stretch.metres, 1)),
        shade_share: known((1.0 - hours / daylight).clamp(0.0, 1.0), 3),
        sun_hours: known(*hours, 2),
        beside: corners.iter().chain([&middle]).filter(|_| is_street).find_map(|&corner| spots.beside(corner)),
        lon,
        lat,
    };
    Feature { geometry, properties }
}

/// The corners of the stops and the playgrounds, from south to north.
struct Spots(Vec<(LonLat, StretchKind)>);

impl Spots {
    fn of(stretches: &[Stretch]) -> Self {
        let spots = stretches.iter().filter(|stretch| stretch.kind != StretchKind::Street);
        let mut corners: Vec<_> =
            spots.flat_map(|spot| spot.corners.iter().map(|&corner| (corner, spot.kind))).collect();
        corners.sort_by(|a, b| a.0.lat.total_cmp(&b.0.lat));
        Self(corners)
    }

    fn beside(&self, place: LonLat) -> Option<StretchKind> {
        let [first, end] = [-BESIDE, BESIDE]
            .map(|metres| self.0.partition_point(|(corner, _)| corner.lat < place.lat + metres / 110_000.0));
        self.0[first..end].iter().find(|(corner, _)| corner.distance(place) < BESIDE).map(|&(_, kind)| kind)
    }
}
