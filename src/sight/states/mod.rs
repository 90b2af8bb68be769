//! Sun or shade for many places, each at its own instant.

use std::collections::HashSet;

use super::{
    Assumption, DataEdge, Options, SightError, Stand, assumptions,
    caveats::warnings::warnings,
    eye::{
        Eye,
        many::{Extent, each_eye, sunward_tiles},
    },
    groups::Groups,
};
use crate::{
    geo::{Degrees, LonLat, TileId},
    sun::{Sun, SunState},
    terrain::Terrain,
    visibility::rays::Surroundings,
};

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
    Ok(look(terrain, count, sighting, own_options(options, stance), options, progress).await?.0)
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
    let (states, stands) = look(terrain, count, &sighting, own_options(options, stance), options, progress).await?;
    let sunny: Vec<_> = (0..count as u32).filter(|&index| states[index as usize] == SunState::Sun).collect();
    let edge = DataEdge::of_places(terrain, sunny.len(), |at| sighting(sunny[at] as usize), options).await?;
    Ok(ExplainedStates {
        assumptions: assumptions(terrain, (count, |index| sighting(index).0), options.zoom_over(terrain)).await?,
        warnings: warnings(terrain, stands.iter().flatten().copied(), edge),
        states,
        stands,
    })
}

/// The options of each place, by its own height and facing.
fn own_options(options: &Options, stance: impl Fn(usize) -> (f64, Option<Degrees>)) -> impl Fn(usize) -> Options {
    move |index| {
        let (height, facing) = stance(index);
        Options { height, facing, ..*options }
    }
}

/// The state of each place under its `own` options, and what it stands on.
pub(super) async fn look(
    terrain: &Terrain,
    count: usize,
    sighting: impl Fn(usize) -> (LonLat, Sun),
    own: impl Fn(usize) -> Options,
    options: &Options,
    progress: impl FnMut(usize),
) -> Result<(Vec<SunState>, Vec<Option<Stand>>), SightError> {
    if let Some(limit) = options.max_tiles
        && tiles_needed(terrain, count, &sighting, options).await > limit
    {
        return Err(SightError::TooManyTiles { limit, zoom: options.zoom_over(terrain) });
    }
    let place = |index: usize| {
        let (at, sun) = sighting(index);
        (at, own(index), sun)
    };
    let foliage = terrain.foliage();
    let state = move |around: &Surroundings, eye: Eye, &sun: &Sun| {
        (if eye.is_in_sun(around, sun, &foliage) { SunState::Sun } else { SunState::Shade }, Some(eye.stand()))
    };
    let found = each_eye(terrain, (count, place), options, state, progress).await?;
    Ok(found.into_iter().map(|found| found.unwrap_or((SunState::Unknown, None))).unzip())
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
        let sightings = members.iter().map(|&(_, index)| sighting(index as usize));
        let tiles = sunward_tiles(patch, sightings, options.facing.is_some()).await;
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
