//! The eyes of many places anywhere on earth, each with just the tiles that its suns need.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::DVec2;

use super::{Eye, window::room, with_room};
use crate::{
    geo::{Area, LonLat, TileId, TileRange, sea_horizon_slope, texels_at},
    parallel,
    platform::{Shareable, offload},
    sight::{
        Options, SightError,
        groups::{Groups, breathe},
    },
    sun::Sun,
    terrain::Terrain,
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

/// What an eye is to find out.
pub trait Errand: Shareable + 'static {
    /// Whether it looks at the walls around it, as a window does.
    const LOOKS_AROUND: bool = false;

    /// The suns that it looks toward, or those at the ends of the arc along which it does.
    fn suns(&self) -> &[Sun] {
        &[]
    }
}

impl Errand for () {}

impl Errand for Sun {
    fn suns(&self) -> &[Sun] {
        std::slice::from_ref(self)
    }
}

/// What `work` finds for each of `count` places, unless that has no ground. `place` gives each with its own options and
/// its errand, and `progress` hears how many are done.
pub async fn each_eye<E: Errand, Found: Clone + Send + 'static>(
    terrain: &Terrain,
    (count, place): (usize, impl Fn(usize) -> (LonLat, Options, E)),
    options: &Options,
    work: impl Fn(&Surroundings, Eye, &E) -> Found + Clone + Shareable + 'static,
    mut progress: impl FnMut(usize),
) -> Result<Vec<Option<Found>>, SightError> {
    let mut has_windows = E::LOOKS_AROUND;
    for (_, own, _) in (0..count).map(&place) {
        own.check()?;
        has_windows |= own.facing.is_some();
    }
    let groups = Groups::new(terrain, count, |index| place(index).0, options).await;
    let (mut found, mut done) = (vec![None; count], count - groups.members.len());
    let groups: Vec<_> = groups.iter().map(|(patch, members)| (with_room(patch, has_windows), members)).collect();
    let mut tiles = HashMap::new();
    for (index, &(patch, members)) in groups.iter().enumerate() {
        if index % GROUPS_AT_ONCE == 0 {
            let mut ids = HashSet::new();
            for &(patch, members) in groups[index..].iter().take(GROUPS_AT_ONCE) {
                let errands =
                    members.iter().map(|&(_, index)| place(index as usize)).map(|(at, _, errand)| (at, errand));
                ids.extend(sunward_tiles(patch, errands, has_windows).await);
            }
            tiles = vicinity::tiles(terrain, ids).await?;
        }
        let around = Arc::new(Surroundings::load(terrain, patch, &tiles).await?);
        for batch in members.chunks(BATCH) {
            let places: Vec<_> = batch.iter().map(|&(_, index)| place(index as usize)).collect();
            let (around, work) = (around.clone(), work.clone());
            let look = move |(at, options, errand): &(LonLat, Options, E)| {
                let eye = Eye::new(&around, patch.area.nearest_copy(at.to_mercator()), *at, options).ok()?;
                Some(work(&around, eye, errand))
            };
            let seen = offload(move || parallel::collect(places.len(), |index| look(&places[index]))).await;
            batch.iter().zip(seen).for_each(|(&(_, index), seen)| found[index as usize] = seen);
            done += batch.len();
            progress(done);
        }
    }
    Ok(found)
}

/// The tiles that the places of one group stand on, or that could stand between them and their suns.
pub async fn sunward_tiles(
    patch: Patch,
    errands: impl Iterator<Item = (LonLat, impl Errand)>,
    has_windows: bool,
) -> Vec<TileId> {
    let rings = patch.rings();
    let mut extents = vec![Extent::EMPTY; rings.len()];
    for (count, (place, errand)) in errands.enumerate() {
        let position = patch.area.nearest_copy(place.to_mercator());
        extents[0].add(position.0);
        for seen in errand.suns().iter().map(|sun| sun.true_position(place)) {
            // Refraction lifts the sun by less than a degree.
            if (seen.altitude.0 + 1.0).to_radians() > sea_horizon_slope(2.0 * HIGHEST_GROUND) {
                let ray = Ray::new(position, place, seen.azimuth);
                let reach = clears_after(HIGHEST_GROUND + 500.0, seen.altitude.radians().tan());
                let ring_ranges = ray.ring_ranges(&patch, &rings).take_while(|&(from, _)| from < reach);
                for (extent, (from, to)) in extents.iter_mut().zip(ring_ranges) {
                    [from, (from + to.min(reach)) / 2.0, to.min(reach)]
                        .into_iter()
                        .for_each(|at| extent.add(ray.at(at)));
                }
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
pub struct Extent(DVec2, DVec2);

impl Extent {
    pub const EMPTY: Self = Self(DVec2::INFINITY, DVec2::NEG_INFINITY);

    pub fn add(&mut self, position: DVec2) {
        *self = Self(self.0.min(position), self.1.max(position));
    }

    /// The tiles that interpolation reads within it, and on the skyline's rays to either side of a line within it.
    pub fn tiles(self, zoom: u8) -> impl Iterator<Item = TileId> {
        let area = (self.0.x <= self.1.x).then(|| Area::between(self.0, self.1).grown(3.5 / texels_at(zoom)));
        area.into_iter().flat_map(move |area| TileRange::covering(area, zoom).ids())
    }
}
