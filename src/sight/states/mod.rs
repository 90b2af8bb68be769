//! Sun or shade for many places, each at its own instant.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::DVec2;

use super::{
    Assumption, DataEdge, Options, SightError, Stand, assumptions,
    caveats::warnings::warnings,
    eye::{Eye, room, with_room},
    groups::{Groups, breathe},
};
use crate::{
    geo::{Area, Degrees, LonLat, TileId, TileRange, sea_horizon_slope, texels_at},
    parallel,
    platform::offload,
    sun::{Sun, SunState},
    terrain::{Foliage, Terrain},
    visibility::{
        Patch,
        rays::{Ray, Surroundings, clears_after, vicinity},
    },
};

/// No ground is higher, in metres.
const HIGHEST_GROUND: f64 = 9_000.0;

/// Places that are answered in one go, between which a page gets its thread back.
const BATCH: usize = if cfg!(target_arch = "wasm32") { 512 } else { 16_384 };

/// Neighbouring groups whose tiles are asked for together, so that a slow server is waited for less often.
const GROUPS_AT_ONCE: usize = 8;

/// The state of `count` places anywhere on earth. `sighting` gives the place and the sun for an index, and
/// `progress` hears how many are done. A place that is off the map is unknown. Each state is that of a
/// [`Place`](super::Place) surveyed there with the same options.
pub async fn sun_states(
    terrain: &Terrain,
    count: usize,
    sighting: impl Fn(usize) -> (LonLat, Sun),
    options: &Options,
    progress: impl FnMut(usize),
) -> Result<Vec<SunState>, SightError> {
    options.check()?;
    sun_states_of_windows(terrain, count, sighting, |_| (options.height, options.facing), options, progress).await
}

/// As [`sun_states`], with each place's own height and [facing](Options::facing).
pub async fn sun_states_of_windows(
    terrain: &Terrain,
    count: usize,
    sighting: impl Fn(usize) -> (LonLat, Sun),
    stance: impl Fn(usize) -> (f64, Option<Degrees>),
    options: &Options,
    progress: impl FnMut(usize),
) -> Result<Vec<SunState>, SightError> {
    Ok(look(terrain, count, sighting, stance, options, progress).await?.0)
}

/// What [`explained_states`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainedStates {
    /// One for each place.
    pub states: Vec<SunState>,
    /// What each stands on, unless the terrain has no ground there.
    pub stands: Vec<Option<Stand>>,
    /// What the answer takes for granted.
    pub assumptions: Vec<Assumption>,
    /// Why it may be wrong, each with its remedy, the gravest first.
    pub warnings: Vec<String>,
}

/// As [`sun_states_of_windows`], with all that goes with the states.
pub async fn explained_states(
    terrain: &Terrain,
    count: usize,
    sighting: impl Fn(usize) -> (LonLat, Sun),
    stance: impl Fn(usize) -> (f64, Option<Degrees>),
    options: &Options,
    progress: impl FnMut(usize),
) -> Result<ExplainedStates, SightError> {
    let (states, stands) = look(terrain, count, &sighting, stance, options, progress).await?;
    let sunny: Vec<_> = (0..count as u32).filter(|&index| states[index as usize] == SunState::Sun).collect();
    let edge = DataEdge::of_places(terrain, sunny.len(), |at| sighting(sunny[at] as usize), options).await?;
    Ok(ExplainedStates {
        assumptions: assumptions(terrain, (count, |index| sighting(index).0), options.zoom_over(terrain)).await?,
        warnings: warnings(terrain, stands.iter().flatten().copied(), edge),
        states,
        stands,
    })
}

async fn look(
    terrain: &Terrain,
    count: usize,
    sighting: impl Fn(usize) -> (LonLat, Sun),
    stance: impl Fn(usize) -> (f64, Option<Degrees>),
    options: &Options,
    mut progress: impl FnMut(usize),
) -> Result<(Vec<SunState>, Vec<Option<Stand>>), SightError> {
    let own = |index: usize| {
        let (height, facing) = stance(index);
        Options { height, facing, ..*options }
    };
    (0..count).try_for_each(|index| own(index).check())?;
    let has_windows = (0..count).any(|index| own(index).facing.is_some());
    let foliage = terrain.foliage();
    if let Some(limit) = options.max_tiles
        && tiles_needed(terrain, count, &sighting, options).await > limit
    {
        return Err(SightError::TooManyTiles { limit, zoom: options.zoom_over(terrain) });
    }
    let (mut states, mut stands) = (vec![SunState::Unknown; count], vec![None; count]);
    let groups = Groups::new(terrain, count, |index| sighting(index).0, options).await;
    let mut done = count - groups.members.len();
    let groups: Vec<_> = groups.iter().map(|(patch, members)| (with_room(patch, has_windows), members)).collect();
    let mut tiles = HashMap::new();
    for (index, &(patch, members)) in groups.iter().enumerate() {
        if index % GROUPS_AT_ONCE == 0 {
            let mut ids = HashSet::new();
            for &(patch, members) in groups[index..].iter().take(GROUPS_AT_ONCE) {
                ids.extend(sunward_tiles(patch, members, &sighting, has_windows).await);
            }
            tiles = vicinity::tiles(terrain, ids).await?;
        }
        let around = Arc::new(Surroundings::load(terrain, patch, &tiles).await?);
        for batch in members.chunks(BATCH) {
            let indices = batch.iter().map(|&(_, index)| index as usize);
            let sightings: Vec<_> = indices.map(|index| (sighting(index), own(index))).collect();
            let around = around.clone();
            let state = move |((place, sun), options): ((LonLat, Sun), Options)| {
                let eye = Eye::new(&around, patch.area.nearest_copy(place.to_mercator()), place, &options).ok()?;
                let light = eye.light(&around, sun.position(place, eye.level));
                Some((Foliage::is_sun(light.share(&foliage, || foliage.in_leaf_under(sun, place))), eye.stand()))
            };
            let lit = offload(move || parallel::collect(sightings.len(), |index| state(sightings[index]))).await;
            for (&(_, index), lit) in batch.iter().zip(lit) {
                states[index as usize] =
                    lit.map_or(SunState::Unknown, |(lit, _)| if lit { SunState::Sun } else { SunState::Shade });
                stands[index as usize] = lit.map(|(_, stand)| stand);
            }
            done += batch.len();
            progress(done);
        }
    }
    Ok((states, stands))
}

/// How many tiles [`sun_states`] would read. Counting stops soon after [`Options::max_tiles`].
pub async fn tiles_needed(
    terrain: &Terrain,
    count: usize,
    sighting: impl Fn(usize) -> (LonLat, Sun),
    options: &Options,
) -> usize {
    let mut needed = HashSet::new();
    for (patch, members) in Groups::new(terrain, count, |index| sighting(index).0, options).await.iter() {
        let tiles = sunward_tiles(patch, members, &sighting, options.facing.is_some()).await;
        needed.extend(tiles.into_iter().filter(|&id| terrain.covers(id)));
        if options.max_tiles.is_some_and(|limit| needed.len() > limit) {
            break;
        }
    }
    needed.len()
}

/// The finest terrain zoom, up to that of `options`, at which the places stand on no more than `max_tiles` tiles.
pub fn zoom_for_places(
    terrain: &Terrain,
    places: impl IntoIterator<Item = LonLat>,
    options: &Options,
    max_tiles: usize,
) -> u8 {
    let (mut zoom, mut tiles) = (options.zoom_over(terrain), HashSet::new());
    for place in places.into_iter().filter_map(|LonLat { lon, lat }| LonLat::new(lon, lat).ok()) {
        tiles.extend(Some(TileId::containing(place.to_mercator(), zoom)).filter(|&id| terrain.covers(id)));
        while tiles.len() > max_tiles && zoom > 0 {
            zoom -= 1;
            tiles = tiles.iter().map(|id| id.ancestor(zoom)).collect();
        }
    }
    zoom
}

/// The metres above sea level at which one stands at each place, or NaN where the terrain has no ground.
pub async fn elevations(terrain: &Terrain, places: &[LonLat], options: &Options) -> Result<Vec<f64>, SightError> {
    let groups = Groups::new(terrain, places.len(), |index| places[index], options).await;
    if let Some(limit) = options.max_tiles.filter(|&limit| groups.iter().count() > limit) {
        return Err(SightError::TooManyTiles { limit, zoom: groups.zoom });
    }
    let mut heights = vec![f64::NAN; places.len()];
    for (patch, members) in groups.iter() {
        let position = |index: u32| patch.area.nearest_copy(places[index as usize].to_mercator());
        let mut extent = Extent::EMPTY;
        members.iter().for_each(|&(_, index)| extent.add(position(index).0));
        let around = Surroundings::new(patch, &terrain.tiles(extent.tiles(patch.zoom)).await?);
        for &(_, index) in members {
            heights[index as usize] = around.ground(position(index)).map_or(f64::NAN, |(ground, _)| ground);
        }
    }
    Ok(heights)
}

/// The tiles that the places of one group stand on, or that could stand between them and their suns.
async fn sunward_tiles(
    patch: Patch,
    members: &[(u64, u32)],
    sighting: &impl Fn(usize) -> (LonLat, Sun),
    has_windows: bool,
) -> Vec<TileId> {
    let rings = patch.rings();
    let mut extents = vec![Extent::EMPTY; rings.len()];
    for (count, &(_, index)) in members.iter().enumerate() {
        let (place, sun) = sighting(index as usize);
        let (position, seen) = (patch.area.nearest_copy(place.to_mercator()), sun.true_position(place));
        extents[0].add(position.0);
        // Refraction lifts the sun by less than a degree.
        if (seen.altitude.0 + 1.0).to_radians() > sea_horizon_slope(2.0 * HIGHEST_GROUND) {
            let ray = Ray::new(position, place, seen.azimuth);
            let reach = clears_after(HIGHEST_GROUND + 500.0, seen.altitude.radians().tan());
            let ring_ranges = ray.ring_ranges(&patch, &rings).take_while(|&(from, _)| from < reach);
            for (extent, (from, to)) in extents.iter_mut().zip(ring_ranges) {
                [from, (from + to.min(reach)) / 2.0, to.min(reach)].into_iter().for_each(|at| extent.add(ray.at(at)));
            }
        }
        breathe(count).await;
    }
    let room = room(&patch, has_windows);
    let grown = |extent: &Extent| Extent(extent.0 - room, extent.1 + room);
    extents.iter().zip(rings).flat_map(|(extent, ring)| grown(extent).tiles(ring.tiles.zoom)).collect()
}

/// The upright rectangle around some Mercator positions.
#[derive(Clone, Copy)]
struct Extent(DVec2, DVec2);

impl Extent {
    const EMPTY: Self = Self(DVec2::INFINITY, DVec2::NEG_INFINITY);

    fn add(&mut self, position: DVec2) {
        *self = Self(self.0.min(position), self.1.max(position));
    }

    /// The tiles that interpolation reads within it, and on the skyline's rays to either side of a line within it.
    fn tiles(self, zoom: u8) -> impl Iterator<Item = TileId> {
        let area = (self.0.x <= self.1.x).then(|| Area::between(self.0, self.1).grown(3.5 / texels_at(zoom)));
        area.into_iter().flat_map(move |area| TileRange::covering(area, zoom).ids())
    }
}
