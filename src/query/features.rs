//! What the questions about roofs, facades and streets share: the features that they are given, and their caveats.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Answer, Clock, Period, QueryError, invalid};
use crate::{
    geo::{Area, Bounds, LonLat},
    golden,
    scene::{DataSource, Scene, Source, SourceKind},
    sight::{Assumption, Chosen, ClockHours, DataEdge, Options, Schedule, SightError, Span, assumptions_of_area},
    terrain::{Buildings, Streets, Terrain, TerrainError},
};

/// So many suns are held against unknown ground.
const SAMPLED_SUNS: usize = 96;

/// Features in WGS84.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub struct NamedGeoJson {
    /// What messages call them.
    pub name: String,
    /// Their text.
    pub geojson: String,
}

/// Which buildings are asked about. By default they are those within the scene's topmost layer.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct BuildingChoice {
    /// The one at each of these places.
    pub at: Vec<LonLat>,
    /// Those whose middles lie between these edges: west, south, east and north.
    pub bounds: Option<[f64; 4]>,
    /// Those within these polygons, whose names they get. One in which the scene has none stands as it is.
    pub outlines: Option<NamedGeoJson>,
    /// The property that names an outline: `name`, or else its id.
    pub id_field: Option<String>,
}

/// Where streets come from.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged, expecting = "`{ name, geojson }` or `{ tiles }`")]
pub enum StreetSource {
    /// Lines, with OpenStreetMap's tags or without any.
    Lines(NamedGeoJson),
    /// A basemap in the schema of OpenMapTiles.
    Basemap {
        /// A URL template, TileJSON or PMTiles, and natively a folder too.
        tiles: String,
    },
}

/// What a table takes for granted, and why it may be wrong.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct Caveats {
    pub assumptions: Vec<Assumption>,
    pub warnings: Vec<String>,
}

/// What a query has brought beside the scene.
#[derive(Default)]
pub(super) struct Brought {
    source: Option<DataSource>,
    pub warnings: Vec<String>,
}

impl Brought {
    fn new(kind: SourceKind, name: &str, credit: &str, warnings: &[String]) -> Self {
        let warnings = warnings.iter().map(|warning| format!("{name}: {warning}")).collect();
        Self { source: Some(DataSource { kind, name: name.into(), credit: credit.into() }), warnings }
    }

    pub fn answer<T>(self, scene: &Scene, report: T, uses_weather: bool) -> Answer<T> {
        let mut answer = Answer::new(scene, report, uses_weather);
        answer.sources.extend(self.source);
        answer
    }
}

pub(super) fn area_of([west, south, east, north]: [f64; 4]) -> Result<Area, QueryError> {
    Ok(Bounds::new(west, south, east, north)?.area())
}

impl BuildingChoice {
    pub(super) fn chosen(&self, scene: &Scene) -> Result<(Chosen, Brought), QueryError> {
        let bounds = self.bounds.map(area_of).transpose()?;
        let places = self.at.iter().map(|at| LonLat::new(at.lon, at.lat)).collect::<Result<Vec<_>, _>>()?;
        if let Some(NamedGeoJson { name, geojson }) = &self.outlines {
            let read =
                Buildings::outlines(name, geojson.as_bytes(), self.id_field.as_deref()).map_err(SightError::from)?;
            let is_meant = |outline: &&Arc<crate::terrain::Thing>| {
                bounds.is_none_or(|area| area.contains(crate::geo::Mercator(outline.middle())))
                    && (places.is_empty() || places.iter().any(|place| outline.covers(place.to_mercator().0)))
            };
            let outlines: Vec<_> = read.listed().iter().filter(is_meant).cloned().collect();
            if outlines.is_empty() {
                return Err(SightError::NoBuildings(format!(
                    "none of the outlines in {name} lies there; choose another place"
                ))
                .into());
            }
            return Ok((
                Chosen::Outlines(outlines),
                Brought::new(SourceKind::Buildings, name, read.attribution(), read.warnings()),
            ));
        }
        let chosen = match bounds.or(scene.focus().map(Bounds::area)) {
            _ if !places.is_empty() => Chosen::At(places),
            Some(area) => Chosen::Within(area),
            None => {
                return Err(invalid(
                    "the scene covers the whole world; choose buildings by a place, by bounds or by outlines",
                ));
            }
        };
        Ok((chosen, Brought::default()))
    }

    /// Their middle, whose clock a question about them keeps.
    pub fn position(&self, scene: &Scene) -> Result<LonLat, QueryError> {
        Ok(self.chosen(scene)?.0.area().centre.to_lon_lat())
    }
}

impl StreetSource {
    /// Of a basemap, it reads those within an `area`.
    pub(super) async fn open(&self, scene: &Scene, area: Option<Area>) -> Result<(Streets, Brought), QueryError> {
        let (name, streets) = match self {
            Self::Lines(lines) => (lines.name.clone(), lines.streets()?),
            Self::Basemap { tiles } => {
                let area = area.ok_or_else(|| invalid("a basemap covers the whole world; give bounds"))?;
                (
                    Source::at(tiles).name,
                    Streets::from_tiles(tiles, area, scene.tile_options()).await.map_err(SightError::from)?,
                )
            }
        };
        let brought = Brought::new(SourceKind::Streets, &name, streets.credit(), streets.warnings());
        Ok((streets, brought))
    }
}

impl NamedGeoJson {
    pub(super) fn streets(&self) -> Result<Streets, SightError> {
        let unusable = |reason| TerrainError::Streets { name: self.name.clone(), reason }.into();
        Streets::from_geojson(self.geojson.as_bytes()).map_err(unusable)
    }
}

/// The parts of a period that lie `between` some clock times of each day, such as `11:00-16:00`.
pub(super) fn spans_of(period: Period, between: Option<&str>, clock: &Clock) -> Result<Vec<Span>, QueryError> {
    let (whole, hours) = (clock.span(period)?, between.map(str::parse::<ClockHours>).transpose()?);
    Ok(hours.map_or(Ok(vec![whole]), |hours| hours.spans(whole, |at| clock.offset(at)))?)
}

/// Such as `on 2026-07-15, 11:00-16:00`.
pub(super) fn in_words(period: Period, between: Option<&str>, clock: &Clock) -> Result<String, QueryError> {
    let Span { start, end } = clock.span(period)?;
    let [first, last] = [start, end - jiff::SignedDuration::from_secs(1)].map(|time| clock.date(time));
    let days = if first == last { format!("on {first}") } else { format!("from {first} to {last}") };
    Ok(between.map_or(days.clone(), |hours| format!("{days}, {hours}")))
}

impl Caveats {
    /// Those of the sun of a period on some ground, with a question's `own` warnings.
    pub(super) async fn of(
        scene: &Scene,
        terrain: &Terrain,
        (area, period): (Area, &Schedule),
        own: Vec<String>,
    ) -> Result<Self, QueryError> {
        let (options, suns) = (Options::default(), period.suns());
        let suns: Vec<_> = golden::sample(suns.len(), SAMPLED_SUNS).map(|index| suns[index].0).collect();
        let area = area.grown(20.0 / area.centre.to_lon_lat().metres_per_unit().x);
        let edge = DataEdge::of_area(terrain, area, &suns, &options).await?.map(|edge| edge.to_string());
        let undelivered = terrain.undelivered().into_iter().map(|error| error.to_string());
        Ok(Self {
            assumptions: assumptions_of_area(terrain, area, options.zoom_over(terrain)).await?,
            warnings: scene.warnings_with(undelivered.chain(own).chain(edge)),
        })
    }

    /// All as sentences.
    pub fn notes(&self) -> Vec<String> {
        let warnings = self.warnings.iter().map(|warning| format!("Warning: {warning}."));
        warnings.chain(self.assumptions.iter().map(|assumption| assumption.sentence.clone())).collect()
    }
}
