//! Buildings, drawn into a terrain's heights as solids, and kept with their exact shapes beside those.

mod columns;
pub(crate) mod features;
mod gable;
pub(crate) mod geojson;
mod guess;
mod options;
pub(super) mod resting;
pub(crate) mod tags;
mod thing;
mod tiled;
mod vector_tile;

use std::{borrow::Borrow, sync::Arc};

pub(super) use columns::Columns;
use futures::future::try_join;
pub(crate) use guess::Estimate;
pub use guess::Guess;
pub use options::{Purpose, VectorOptions};
pub use thing::Thing;
pub(super) use thing::{beside, level_in};
use tiled::Tiled;

use super::{
    Coverage, OpenOptions, Surface, Task, Terrain, TerrainError, Tile,
    town::{Things, among, unmeasured},
};
use crate::{
    geo::{Area, Bounds, TILE_SIZE, TileId},
    platform::offload,
};

/// The finest zoom at which outlines are drawn: a texel is then 15 cm at most.
const OUTLINE_ZOOM: u8 = 20;

/// Outlines with heights, from GeoJSON or from a basemap's vector tiles.
pub struct Buildings {
    origin: Origin,
    attribution: String,
    warnings: Vec<String>,
}

enum Origin {
    Listed(Vec<Arc<Thing>>),
    Tiled(Tiled),
}

impl Buildings {
    /// A height in metres that suits many towns, to give all buildings that state none rather than guess each.
    pub const DEFAULT_HEIGHT: f64 = 10.0;

    /// The largest GeoJSON file in bytes.
    pub const MAX_SIZE: u64 = 500_000_000;

    /// Reads the polygons of a GeoJSON file in WGS84. Heights are in `height`, `render_height` or `building:levels`,
    /// and a raised part begins at `min_height` or `building:min_level`.
    /// A building that states none gets `default_height` or, if that is `None`, a [guess](Guess) from its neighbours.
    pub fn from_geojson(
        name: &str,
        bytes: &[u8],
        default_height: impl Into<Option<f64>>,
    ) -> Result<Self, TerrainError> {
        Self::from_geojson_with_field(name, bytes, default_height, None)
    }

    /// The same for a file whose heights are in the property `field`, in metres unless they name their unit, or
    /// `field` ends in `:ft`. The usual properties stand in where that is empty.
    pub fn from_geojson_with_field(
        name: &str,
        bytes: &[u8],
        default_height: impl Into<Option<f64>>,
        field: Option<&str>,
    ) -> Result<Self, TerrainError> {
        let read = tags::check_default(default_height.into()).and_then(|height| geojson::read(bytes, height, field));
        let (footprints, warnings) = read.map_err(|reason| TerrainError::of_buildings(name, reason))?;
        Ok(Self { warnings, attribution: super::credit::of_features(bytes).into(), ..Self::of_things(footprints) })
    }

    /// The same for outlines that choose buildings. Each is named by its property `id_field` or, without that, by its
    /// name, its id or its number.
    pub fn outlines(name: &str, bytes: &[u8], id_field: Option<&str>) -> Result<Self, TerrainError> {
        let (footprints, warnings) =
            geojson::outlines(bytes, id_field).map_err(|reason| TerrainError::of_buildings(name, reason))?;
        Ok(Self { warnings, attribution: super::credit::of_features(bytes).into(), ..Self::of_things(footprints) })
    }

    /// Buildings whose shapes are at hand, such as those of a model.
    pub fn of_things(things: Vec<Thing>) -> Self {
        let origin = Origin::Listed(things.into_iter().map(Arc::new).collect());
        Self { origin, attribution: String::new(), warnings: Vec::new() }
    }

    /// Opens vector tiles with a layer called `building` or `buildings`: a URL template, TileJSON or PMTiles, and
    /// natively a folder too. `max_zoom` stands in if the source states none, and is usually 14.
    ///
    /// A `render_height` of 5 m counts as no height, since OpenMapTiles gives that to every building without tags.
    pub async fn open_tiles(
        source: &str,
        max_zoom: u8,
        default_height: impl Into<Option<f64>>,
        options: &OpenOptions,
    ) -> Result<Self, TerrainError> {
        let (tiled, attribution) = Tiled::open(source, max_zoom, default_height.into(), options).await?;
        Ok(Self { origin: Origin::Tiled(tiled), attribution, warnings: Vec::new() })
    }

    /// Draws vector tiles into pictures and maps only from this terrain zoom on, rather than from 14. Each step spares
    /// three quarters of the tiles, and halves the distance at which a building still casts its shadow there. Lines of
    /// sight from a place meet the buildings whatever it is.
    pub fn from_zoom(mut self, zoom: u8) -> Self {
        if let Origin::Tiled(tiled) = &mut self.origin {
            tiled.drawn_from = zoom.max(tiled.drawn_from);
        }
        self
    }

    /// Whether a `render_height` of 5 m in vector tiles is a real height.
    pub fn with_placeholders_kept(mut self, are_kept: bool) -> Self {
        if let Origin::Tiled(tiled) = &mut self.origin {
            tiled.heights.keeps_placeholders = are_kept;
        }
        self
    }

    /// The same with a credit in HTML, unless its source has its own.
    pub(crate) fn credited(mut self, attribution: Option<&str>) -> Self {
        if self.attribution.is_empty() {
            self.attribution = attribution.unwrap_or_default().into();
        }
        self
    }

    /// HTML that says whom they are from.
    pub(crate) fn attribution(&self) -> &str {
        &self.attribution
    }

    /// The number of outlines that were read from GeoJSON. Tiles are read when they are needed, and count as none.
    pub fn count(&self) -> usize {
        self.listed().len()
    }

    /// The ground that the outlines from GeoJSON stand on.
    pub fn bounds(&self) -> Option<Bounds> {
        bounds_of(self.listed())
    }

    /// What was left out or assumed.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The outlines that were read from GeoJSON.
    pub fn listed(&self) -> &[Arc<Thing>] {
        if let Origin::Listed(things) = &self.origin { things } else { &[] }
    }
}

pub(super) fn bounds_of(things: &[impl Borrow<Thing>]) -> Option<Bounds> {
    let first = things.first()?.borrow().min;
    let extents = things.iter().map(|thing| {
        let Thing { min, max, .. } = thing.borrow();
        (beside(*min, first), beside(*min, first) + max - min)
    });
    let (min, max) = extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    Some(Bounds::of(Area::between(min, max)))
}

impl Things for Buildings {
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move {
            Ok(match &self.origin {
                Origin::Listed(things) => among(things, id),
                Origin::Tiled(tiled) => among(&tiled.around(id).await?, id),
            })
        })
    }

    fn drawn(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        if id.z < self.all_drawn_from() { Box::pin(async { Ok(Vec::new()) }) } else { self.within(id) }
    }

    fn all_drawn_from(&self) -> u8 {
        if let Origin::Tiled(tiled) = &self.origin { tiled.drawn_from } else { 0 }
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        if let Origin::Tiled(tiled) = &self.origin { tiled.undelivered().into_iter().collect() } else { Vec::new() }
    }
}

impl Terrain {
    /// This terrain with buildings on its bare ground. A level roof is at its height above the building's middle.
    pub fn with_buildings(&self, buildings: Buildings) -> Terrain {
        self.with_buildings_beside(buildings, &[])
    }

    /// The same without the buildings that some point clouds have measured.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub(crate) fn with_buildings_beside(&self, buildings: Buildings, clouds: &[Terrain]) -> Terrain {
        let credit = Coverage { attribution: buildings.attribution.clone(), ..Coverage::default() };
        let are_rough = matches!(buildings.origin, Origin::Tiled(_));
        let things: Arc<dyn Things> = Arc::new(buildings);
        let things = clouds.iter().fold(things, |things, cloud| unmeasured(things, cloud, are_rough));
        built_up(self, things.clone(), &self.coverage().with(&credit)).with_town(Some(self.town_so_far().and(things)))
    }
}

/// What outlines add to a terrain's coverage.
pub(super) fn of_outlines() -> Coverage {
    Coverage { max_zoom: OUTLINE_ZOOM, has_walls: true, ..Coverage::default() }
}

/// The heights of `base` with the buildings among some things.
pub(super) fn built_up(base: &Terrain, things: Arc<dyn Things>, coverage: &Coverage) -> Terrain {
    Terrain::new(BuiltUp { coverage: coverage.with(&of_outlines()), base: base.clone(), things })
}

struct BuiltUp {
    base: Terrain,
    things: Arc<dyn Things>,
    coverage: Coverage,
}

impl Surface for BuiltUp {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        Some(self.base.bare())
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        [self.things.undelivered(), self.base.undelivered()].concat()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move {
            let (base, mut shown) = try_join(self.base.tile(id), self.things.drawn(id)).await?;
            shown.retain(|thing| !thing.is_tree() && thing.shows_at(id.z));
            if shown.is_empty() {
                return Ok(Some(base));
            }
            let bases = self.base.bases(&shown, id.z).await?;
            let draw = move || {
                let mut roofs = vec![Tile::VOID; TILE_SIZE * TILE_SIZE];
                shown.iter().zip(bases).for_each(|(thing, base)| thing.draw(id, base, &mut roofs));
                Tile::layered(|index| match base.heights()[index] {
                    height if Tile::is_ground(height) && roofs[index] > height => (roofs[index], 0.0),
                    height => (height, base.cover_at(index)),
                })
            };
            Ok(Some(Arc::new(offload(draw).await)))
        })
    }
}
