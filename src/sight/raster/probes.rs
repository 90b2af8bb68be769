//! The raster engine for points that belong to no grid: on roofs, on walls and on the ground, each at its own level.
//!
//! Probes are sorted into blocks, and along a Z curve within each, so that sixteen in a row make a packet.

use std::{collections::BTreeMap, sync::Arc};

use glam::{DVec2, Vec2, Vec3};

pub use super::tally::planes::Gathered;
use super::{
    Sky,
    ground::Ground,
    plan::{Located, block_side, corners},
    shading,
    sources::{MOST_OVERZOOM, widest_block, zoom_of_woods},
    tally::{
        moments::{Moments, SUMS},
        planes::Planes,
    },
};
use crate::{
    geo::{Area, DataGrid, Mercator, TileId, texels_at, z_order},
    parallel::{self, compute},
    sight::{Schedule, SightError, options::FINEST_USUAL_ZOOM},
    terrain::Terrain,
    visibility::{
        Patch,
        packets::{Frame, Obstacles},
        sweeps::BlockRings,
    },
};

/// The probes within a tile of this zoom, 20 km at most, are swept over one grid.
const REGION_ZOOM: u8 = 11;

/// Ground is swept no finer than this, unless its data is. A texel is then 2.4 m at most.
const SMOOTH_ZOOM: u8 = 16;

/// The fewest texels along a block's side.
const SMALLEST_BLOCK: f64 = 64.0;

/// The most suns that stand for a long period.
const SUNS: usize = 40_000;

/// A period of up to so many minutes is followed sun by sun: three days, of which one may have 25 hours.
pub const FEW_DAYS: f64 = 73.0 * 60.0;

/// A point at which light is counted.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub position: Mercator,
    /// Metres above sea level.
    pub level: f32,
    /// The unit vector east, north and up that leaves its plane. A place that lies in no plane has zero.
    pub normal: Vec3,
    /// The rise over run toward the east and the north of a further plane that hides the sky, as the next row of panels does.
    pub shield: Vec2,
}

impl Probe {
    pub fn on(position: Mercator, level: f64, normal: Vec3) -> Self {
        Self { position, level: level as f32, normal, shield: Vec2::ZERO }
    }
}

/// A probe's direct sun in a few days.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sunlit {
    pub hours: f32,
    /// The hours from the period's start to its first sun and to its last.
    pub ends: Option<[f32; 2]>,
}

/// Counts light at probes over a terrain. Each `progress` hears the share of the probes that is done.
pub struct Prober<'a> {
    pub terrain: &'a Terrain,
    /// The terrain zoom of the places that the probes stand for.
    pub zoom: u8,
    /// The fewest metres by which a probe lies above the elevation.
    pub clearance: f32,
}

/// Some probes that are shaded together.
struct Block {
    patch: Patch,
    grid: Option<DataGrid>,
    /// Each probe's index, and its texels from the block's centre.
    members: Vec<(u32, Vec2)>,
}

impl Prober<'_> {
    /// The sun of a few days, in steps of so many minutes.
    pub async fn sunlit(
        &self,
        probes: &[Probe],
        (schedule, step): (&Schedule, f64),
        progress: impl FnMut(f64),
    ) -> Result<Vec<Sunlit>, SightError> {
        let (samples, mut found) = (schedule.samples_every(step), vec![Sunlit::default(); probes.len()]);
        let mut advance = counting(probes.len(), progress);
        for block in self.blocks(probes) {
            let ground = self.load(probes, &block).await?;
            let normals = block.members.iter().map(|&(index, _)| probes[index as usize].normal).collect();
            let foliage = ground.town.as_ref().and_then(|town| town.foliage);
            let moments = Arc::new(Moments::new(&ground.block_sky, foliage, (&samples, schedule.start()), normals));
            let sums = shading::sums(ground, moments, parallel::threads, |share| advance(share, &block)).await;
            for (&(index, _), &[hours, first, last]) in block.members.iter().zip(sums.as_chunks::<{ SUMS.len() }>().0) {
                found[index as usize] = Sunlit { hours, ends: (first <= last).then_some([first, last]) };
            }
        }
        Ok(found)
    }

    /// The light of any period, in sectors of `width` degrees. Without a `sky`, only hours are counted.
    pub async fn gathered(
        &self,
        probes: &[Probe],
        (schedule, width, sky): (&Schedule, f64, Option<&Sky>),
        progress: impl FnMut(f64),
    ) -> Result<Vec<Gathered>, SightError> {
        let (samples, mut found) = (Arc::new(schedule.fine_samples(SUNS)), vec![Gathered::default(); probes.len()]);
        let mut advance = counting(probes.len(), progress);
        for block in self.blocks(probes) {
            let ground = self.load(probes, &block).await?;
            let own = block.members.iter().map(|&(index, _)| probes[index as usize]);
            let planes = own.map(|probe| (probe.normal, probe.shield)).collect();
            let level = ground.eyes.iter().map(|&eye| f64::from(eye)).sum::<f64>() / ground.eyes.len() as f64;
            let (block_sky, foliage) = (ground.block_sky, ground.town.as_ref().and_then(|town| town.foliage));
            let (samples, sky) = (samples.clone(), sky.cloned());
            let make = move || Planes::new(&block_sky, foliage, (&samples, width, sky.as_ref()), (planes, level));
            let planes = Arc::new(compute(make).await);
            let advance = |share| advance(share, &block);
            let sums = shading::sums(ground.clone(), planes.clone(), parallel::threads, advance).await;
            for (point, (&(index, _), sums)) in block.members.iter().zip(sums.as_chunks().0).enumerate() {
                found[index as usize] = planes.finish(point, sums, ground.eyes[point]);
            }
        }
        Ok(found)
    }

    /// The heights that are swept.
    fn ground(&self) -> &Terrain {
        self.terrain.town().map_or(self.terrain, |town| &town.backdrop)
    }

    /// The crowns that are no things, with the zoom of the nearest.
    fn woods(&self) -> Option<(&Terrain, u8)> {
        Some((self.terrain.town()?.woods.as_ref()?, zoom_of_woods(self.terrain, self.zoom)))
    }

    fn blocks(&self, probes: &[Probe]) -> Vec<Block> {
        let mut regions = BTreeMap::<_, Vec<_>>::new();
        for (index, probe) in (0u32..).zip(probes) {
            regions.entry(TileId::containing(probe.position, REGION_ZOOM)).or_default().push(index);
        }
        regions.into_iter().flat_map(|(id, indices)| self.blocks_of_region(probes, id, &indices)).collect()
    }

    fn blocks_of_region(&self, probes: &[Probe], id: TileId, indices: &[u32]) -> Vec<Block> {
        let position = |index: u32| id.area().nearest_copy(probes[index as usize].position).0;
        let area = Area::around(indices.iter().map(|&index| position(index)));
        let (coverage, detail) = (self.ground().coverage(), self.ground().coverage().max_zoom);
        let grid = coverage.grid_in(area).filter(|grid| self.zoom >= grid.zoom.min(FINEST_USUAL_ZOOM));
        let zoom = grid.map_or((detail + MOST_OVERZOOM).min(SMOOTH_ZOOM).max(detail).min(self.zoom), |grid| grid.zoom);
        let texels = texels_at(zoom);
        let widest = widest_block(self.terrain.has_things(), self.woods().map(|(_, zoom)| zoom)) * texels;
        let fitting = (2.0 * area.half_size.max_element() * texels).max(SMALLEST_BLOCK).log2().ceil().exp2();
        let side = block_side(zoom).min(widest.max(8.0)).min(fitting);

        let mut by_block = BTreeMap::<_, Vec<_>>::new();
        for &index in indices {
            let at = grid.map_or(position(index), |grid| grid.to_square(position(index))) * texels;
            let corner = (at / side).floor();
            let place = (at - (corner + 0.5) * side).as_vec2();
            by_block.entry(corner.as_i64vec2().to_array()).or_default().push((index, place));
        }
        let block = |([x, y], mut members): ([i64; 2], Vec<(u32, Vec2)>)| {
            let corner = DVec2::new(x as f64, y as f64);
            let area = Area::between(corner * side / texels, (corner + 1.0) * side / texels);
            members.sort_by_cached_key(|(_, place)| z_order(((place / side as f32 + 0.5) * 65_535.0).as_uvec2()));
            let patch = grid.map_or_else(|| Patch::new(area, zoom, detail), |grid| Patch::of_grid(grid, area));
            Block { patch, grid: grid.cloned(), members }
        };
        by_block.into_iter().map(block).collect()
    }

    async fn load(&self, probes: &[Probe], block: &Block) -> Result<Arc<Ground>, SightError> {
        let (patch, frame) = (block.patch, Frame::around(block.patch.centre()));
        let own = || block.members.iter().map(|&(index, _)| probes[index as usize]);
        let places: Vec<_> = block.members.iter().map(|&(_, place)| place).collect();
        let offsets: Vec<_> = own().map(|probe| frame.offset(probe.position.0)).collect();
        let tiles = self.ground().tiles_on(block.grid.as_ref(), patch.tile_ids()).await?;
        let things = self.terrain.has_things().then_some(self.terrain);
        let obstacles = Obstacles::load(things, self.woods(), frame, corners(offsets.iter().copied())).await?;
        let obstacles = obstacles.map(|(obstacles, _)| (obstacles, self.terrain.foliage()));
        let located = Located { corners: corners(places.iter().copied()), places, offsets, ..Located::default() };
        let eyes = (own().map(|probe| probe.level).collect(), self.clearance);
        Ok(Arc::new(compute(move || Ground::of_eyes(BlockRings::new(patch, tiles), obstacles, located, eyes)).await))
    }
}

/// Takes each further share of a block that is done, and tells `progress` the share of `all` the probes.
fn counting(all: usize, mut progress: impl FnMut(f64)) -> impl FnMut(f64, &Block) {
    let mut done = 0.0;
    move |share, block| {
        done += share * block.members.len() as f64 / all as f64;
        progress(done.min(1.0));
    }
}
