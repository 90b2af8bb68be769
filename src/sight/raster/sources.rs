//! What of a terrain a raster reads: the heights that are swept, and the things and crowns that are met exactly.

use glam::UVec2;

use super::{
    RasterSettings,
    ground::{Ground, Loaded, Slopes},
    plan::{Job, Layout, Located, corners},
    zoom,
};
use crate::{
    geo::{Cells, TileRange, texels_at},
    parallel::compute,
    sight::{HeightFrom, SightError, options::FINEST_USUAL_ZOOM},
    terrain::{Foliage, Terrain, TerrainError, town::EXACT_ZOOM},
    visibility::{
        CLOSE_VIEW, Patch,
        packets::{Frame, Obstacles},
    },
};

/// Beneath things that are met exactly, the ground is swept no more than so many zooms beyond its detail.
pub const MOST_OVERZOOM: u8 = 3;

/// The most texels along a block's side: of the things' zoom, and of the nearest crowns of a raster. That bounds memory.
const MOST_WITH_THINGS: f64 = 1024.0;
const MOST_WITH_WOODS: f64 = 2048.0;

/// The zoom of the nearest crowns of a raster. They have the texels that they have for places, unless the terrain
/// zoom is coarser than the data.
pub fn zoom_of_woods(terrain: &Terrain, zoom: u8) -> u8 {
    match terrain.coverage().data_zoom {
        Some(data) if zoom >= data => (data + 2).min(FINEST_USUAL_ZOOM).max(data).max(zoom.min(EXACT_ZOOM)),
        _ => zoom,
    }
}

/// The most Mercator units along the side of a block that has things, or the crowns of a raster at a zoom.
pub fn widest_block(has_things: bool, woods_zoom: Option<u8>) -> f64 {
    let of_things = has_things.then(|| MOST_WITH_THINGS / texels_at(EXACT_ZOOM));
    of_things.into_iter().chain(woods_zoom.map(|zoom| MOST_WITH_WOODS / texels_at(zoom))).fold(1.0, f64::min)
}

/// What the values are for, which decides how fine the terrain is.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Picture,
    /// Sun or shade at each cell's centre.
    Mask,
    /// The light of one sun.
    Moment,
    /// A sum over many suns, or over the sky.
    Sum,
}

#[derive(Clone)]
pub struct Sources {
    /// The terrain zoom that the raster is said to have. Giving it makes the same choices.
    pub zoom: u8,
    ground: Terrain,
    /// The terrain, if its things are met exactly.
    things: Option<Terrain>,
    /// The crowns that are no things, with the zoom of the nearest.
    woods: Option<(Terrain, u8)>,
    /// Whether the area has too many tiles for its things to be met exactly.
    pub is_too_wide: bool,
    /// Whether neighbouring points may stand on a roof and in a street.
    pub has_walls: bool,
    foliage: Foliage,
    height: f64,
    is_from_ground: bool,
    marks_buildings: bool,
}

impl Sources {
    /// Chooses them, and lays the cells out on their ground.
    pub fn new(
        terrain: &Terrain,
        cells: Cells,
        purpose: Purpose,
        settings: &RasterSettings,
    ) -> Result<(Self, Layout), SightError> {
        let usual = |terrain| {
            if purpose == Purpose::Picture {
                zoom::for_pictures(terrain, &cells)
            } else {
                zoom::for_numbers(terrain, &cells)
            }
        };
        let for_sums = |terrain, zoom| {
            if purpose == Purpose::Sum && settings.zoom.is_none() { zoom::for_sums(terrain, zoom) } else { zoom }
        };
        let finest = zoom::checked(terrain, &cells, settings.zoom.unwrap_or_else(|| usual(terrain)))?;
        let is_affordable =
            TileRange::covering(cells.area(), EXACT_ZOOM).size().as_dvec2().element_product() <= zoom::MAX_TILES;
        let is_exact = finest >= EXACT_ZOOM || (settings.zoom.is_none() && is_affordable && terrain.has_things());
        let town = terrain.town().filter(|_| is_exact);
        let zoom = if town.is_some() { finest.max(EXACT_ZOOM) } else { for_sums(terrain, finest) };

        let ground = town.map_or(terrain, |town| &town.backdrop);
        let detail = ground.coverage().max_zoom;
        let ground_zoom = match town {
            Some(_) => for_sums(ground, settings.zoom.unwrap_or_else(|| usual(ground))).min(detail + MOST_OVERZOOM),
            None => zoom,
        };
        let grid = ground.coverage().grid_in(cells.area()).filter(|grid| ground_zoom >= grid.zoom);
        let woods = town.map_or(terrain.canopy(), |town| town.woods.as_ref());
        let woods_zoom = zoom_of_woods(terrain, zoom);
        let sources = Self {
            zoom,
            ground: ground.clone(),
            things: town.filter(|_| terrain.has_things()).map(|_| terrain.clone()),
            woods: woods.map(|woods| (woods.clone(), woods_zoom)),
            is_too_wide: terrain.has_things() && !is_exact && settings.zoom.is_none(),
            has_walls: town.is_some() || grid.is_some() || finest.min(terrain.coverage().max_zoom) >= CLOSE_VIEW,
            foliage: terrain.foliage(),
            height: settings.height,
            is_from_ground: settings.height_from == HeightFrom::Ground,
            marks_buildings: settings.buildings,
        };

        let parts = match grid {
            _ if matches!(purpose, Purpose::Picture | Purpose::Mask) => UVec2::ONE,
            Some(grid) if grid.zoom >= zoom::of_data(terrain) => {
                zoom::parts(cells.on(grid).cell() * texels_at(grid.zoom))
            }
            _ => zoom::parts(cells.cell() * texels_at(finest.min(zoom::of_data(terrain)))),
        };
        let patch = Patch::new(cells.area(), grid.map_or(ground_zoom, |grid| grid.zoom), detail);
        let most = widest_block(sources.things.is_some(), sources.woods.as_ref().map(|&(_, zoom)| zoom));
        Ok((sources, Layout::new(cells, parts, patch, grid.cloned(), most)))
    }

    /// About the nanoseconds that a core takes for one point and one direction, with a hull and with a ceiling.
    pub fn nanoseconds(&self, layout: &Layout) -> [f64; 2] {
        let texels_a_point = (layout.points.cell() * layout.patch.texels()).element_product().max(1.0);
        let ground = if layout.grid.is_some() { [50.0, 16.0] } else { [30.0, 10.0] }.map(|cost| cost * texels_a_point);
        let [things, woods] = [self.things.is_some(), self.woods.is_some()].map(f64::from);
        [ground[0] + 25.0 * things + 120.0 * woods, ground[1] + 12.0 * things + 30.0 * woods]
    }

    /// The points of a job on their ground, with the column and row of each, if it has any.
    pub async fn load(
        &self,
        layout: &Layout,
        job: &Job,
        slopes: Slopes,
    ) -> Result<Option<(Vec<UVec2>, Ground)>, TerrainError> {
        let (patch, frame) = (job.patch, Frame::around(job.patch.centre()));
        let has_obstacles = self.things.is_some() || self.woods.is_some();
        let (own_layout, own_job) = (layout.clone(), job.clone());
        let locate = move || own_layout.locate(&own_job, slopes == Slopes::OfFaces, has_obstacles.then_some(&frame));
        let located: Located = compute(locate).await;
        if located.indices.is_empty() {
            return Ok(None);
        }
        let grid = layout.grid.as_ref();
        let tiles = self.ground.tiles_on(grid, patch.tile_ids()).await?;
        let bare = match (self.is_from_ground || self.marks_buildings) && !self.ground.is_bare() {
            true => Some(self.ground.bare().tiles_on(grid, patch.rings()[0].tiles.ids()).await?),
            false => None,
        };
        let corners = corners(located.offsets.iter().copied());
        let woods = self.woods.as_ref().map(|(woods, zoom)| (woods, *zoom));
        let obstacles =
            if has_obstacles { Obstacles::load(self.things.as_ref(), woods, frame, corners).await? } else { None };
        let Self { foliage, height, is_from_ground, marks_buildings, .. } = *self;
        let eyes_differ = self.things.is_some() || grid.is_some();
        let loaded =
            Loaded { patch, tiles, bare, obstacles, foliage, height, is_from_ground, marks_buildings, eyes_differ };
        Ok(Some(compute(move || Ground::new(loaded, located, slopes)).await))
    }
}
