//! Single lines of sight over rings of tiles.

use std::{collections::HashMap, sync::Arc};

use glam::DVec2;

use super::{
    Obstructions, Ray, clears_after,
    own_cells::OwnCells,
    vicinity::{Tiles, Vicinity},
};
use crate::{
    geo::{Mercator, OPTICAL_RADIUS, TileId, TileRange, texels_at},
    terrain::{Coverage, Terrain, TerrainError, Tile, buildings::Estimate},
    visibility::{
        MAX_REACH, Patch, Ring,
        ring_tiles::{RUN, RingTiles},
    },
};

/// From this zoom on a raster's own cells are read, however much finer they are.
const FINE_ZOOM: u8 = 18;

/// All that rays from a patch can meet. Tiles that were not given are void.
#[derive(Clone)]
pub struct Surroundings {
    patch: Patch,
    rings: Vec<Ring>,
    ring_tiles: Vec<RingTiles>,
    pub vicinity: Vicinity,
    /// The first ring's bare ground, if that is not in `ring_tiles`.
    bare: Option<RingTiles>,
    /// The ground near the eye, if it is from a raster that shows walls.
    own_cells: Option<OwnCells>,
    /// What is known of the source of the heights near the eye.
    coverage: Coverage,
}

impl Surroundings {
    pub fn new(patch: Patch, tiles: &HashMap<TileId, Arc<Tile>>) -> Self {
        let rings = patch.rings();
        let ring_tiles = rings.iter().map(|ring| RingTiles::new(ring.tiles, tiles)).collect();
        Self {
            ring_tiles,
            patch,
            rings,
            vicinity: Vicinity::default(),
            bare: None,
            own_cells: None,
            coverage: Coverage::default(),
        }
    }

    /// The surroundings with their buildings and trees, and the bare ground. `tiles` are from
    /// [`vicinity::tiles`](super::vicinity::tiles).
    pub async fn load(terrain: &Terrain, patch: Patch, tiles: &Tiles) -> Result<Self, TerrainError> {
        let mut around = Self::new(patch, tiles);
        around.vicinity = Vicinity::load(terrain, &patch, &around.rings, tiles).await?;
        let near = terrain
            .town()
            .filter(|_| patch.zoom >= crate::terrain::town::EXACT_ZOOM)
            .map_or(terrain, |town| &town.backdrop);
        if let Some(grid) = near.coverage().grid_in(patch.area).filter(|grid| patch.zoom >= grid.zoom.min(FINE_ZOOM)) {
            around.own_cells = Some(OwnCells::load(near, grid, &patch).await?);
        } else if !near.is_bare() {
            let range = TileRange::covering(patch.area.grown((patch.padding() + 16.0) / patch.texels()), patch.zoom);
            around.bare = Some(RingTiles::new(range, &near.bare().tiles(range.ids()).await?));
        }
        Ok(Self { coverage: near.coverage().clone(), ..around })
    }

    /// These surroundings with the guessed buildings low, and with them high; none if that would change nothing.
    pub fn estimates(&self) -> Option<[Self; 2]> {
        let under = |estimate| {
            let mut around = self.clone();
            around.vicinity.estimate = estimate;
            around
        };
        self.vicinity.has_spread().then(|| [Estimate::Low, Estimate::High].map(under))
    }

    /// The height of the bare ground at a position in the patch, if it is known apart from the other heights.
    pub fn bare(&self, position: Mercator) -> Option<f64> {
        let in_tiles = || Some(self.bare.as_ref()?.height(position.0));
        self.own_cells
            .as_ref()
            .map_or_else(in_tiles, |cells| cells.bare(position))
            .filter(|&height| Tile::is_ground(height))
            .map(f64::from)
    }

    /// Whether the heights near the eye are fine enough to show walls.
    pub fn has_walls(&self) -> bool {
        self.coverage.has_walls || (self.coverage.is_surface && self.cell() < 3.0)
    }

    /// Whether the heights near the eye are a surface model, which does not tell ground from roofs.
    pub fn is_surface(&self) -> bool {
        self.coverage.is_surface
    }

    /// About the metres across a cell of the heights near the eye.
    pub fn cell(&self) -> f64 {
        let texel = |zoom| self.patch.area.centre.to_lon_lat().metres_per_unit().x / texels_at(zoom);
        let own = self.coverage.data_zoom.map_or(texel(self.coverage.max_zoom), |zoom| 1.4 * texel(zoom));
        own.max(texel(self.patch.zoom))
    }

    /// The height at which one stands at a position in the patch, if it is known, and the metres of canopy above.
    pub fn ground(&self, position: Mercator) -> Option<(f64, f64)> {
        let Some((top, cover)) = self.own_cells.as_ref().map(|cells| cells.top(position)) else {
            return self.ground_with_ramps(position);
        };
        Tile::is_ground(top).then(|| ((top - cover).into(), cover.into()))
    }

    /// The rise over run toward the east and the south of the ground at a position in the patch.
    pub fn gradient(&self, position: Mercator) -> DVec2 {
        if let Some(cells) = &self.own_cells {
            return cells.gradient(position);
        }
        let (step, metres) = (self.cell().max(1.0), position.to_lon_lat().metres_per_unit());
        DVec2::from(DVec2::AXES.map(|axis| {
            let [back, on] = [-step, step].map(|step| self.ground(Mercator(position.0 + axis * step / metres)));
            back.zip(on).map_or(0.0, |(back, on)| (on.0 - back.0) / (2.0 * step))
        }))
    }

    /// As [`Surroundings::ground`], but a wall in a raster is the ramp that interpolation makes of it.
    pub fn ground_with_ramps(&self, position: Mercator) -> Option<(f64, f64)> {
        let tiles = &self.ring_tiles[0];
        let top = Some(tiles.height(position.0)).filter(|&top| Tile::is_ground(top))?;
        let cover = if tiles.is_covered(position.0) { tiles.cover(position.0) } else { 0.0 };
        Some(((top - cover).into(), cover.into()))
    }

    /// The lowest and the highest ground.
    pub fn relief(&self) -> (f64, f64) {
        let tiles = self.ring_tiles.iter().flat_map(|tiles| &tiles.tiles);
        let (low, high) = tiles
            .fold((f32::INFINITY, Tile::VOID), |(low, high), tile| (low.min(tile.lowest()), high.max(tile.highest())));
        (low.into(), high.into())
    }

    /// Distances along a ray with their heights, voids included, in steps that grow to a fortieth of the distance.
    pub fn profile(&self, ray: &Ray) -> impl Iterator<Item = (f64, f32)> {
        self.ring_tiles.iter().zip(ray.ring_ranges(&self.patch, &self.rings)).flat_map(move |(tiles, (from, to))| {
            let texel = ray.texel(tiles.zoom);
            let distances =
                std::iter::successors(Some(from), move |distance| Some(distance + texel.max(distance / 40.0)));
            distances
                .take_while(move |&distance| distance < to)
                .map(move |distance| (distance, tiles.height(ray.at(distance))))
        })
    }

    /// What hides the sky above the slope `least`, along a ray from `eye` metres above sea level. The search ends
    /// once the skyline is above `enough`. It is quicker if the skyline lies about `guess` metres away.
    pub fn look(&self, ray: &Ray, eye: f64, [least, enough]: [f64; 2], guess: Option<f64>) -> Obstructions<'_> {
        let mut seen = Obstructions::at(least, (-least * OPTICAL_RADIUS).clamp(1.0, MAX_REACH));
        self.vicinity.meet(ray, eye, &mut seen);
        self.own_cells.iter().for_each(|cells| cells.march(ray, eye, &mut seen));
        let nearest = self.own_cells.as_ref().map_or(0.0, OwnCells::reach);
        let beyond = |(from, to): (f64, f64)| (from.max(nearest), to);
        let ring_ranges = || self.ring_tiles.iter().zip(ray.ring_ranges(&self.patch, &self.rings).map(beyond));
        let guessed = guess.and_then(|guess| {
            let (tiles, range) = ring_ranges().find(|(_, (from, to))| (*from..*to).contains(&guess))?;
            let step = ray.texel(tiles.zoom) / 2.0;
            let run = Run::new(tiles, range, step, ((guess - range.0) / step) as u32 / RUN as u32);
            run.march(ray, eye, &mut seen);
            Some(run.start)
        });
        let mut runs = Vec::with_capacity(16);
        for (tiles, range) in ring_ranges().take_while(|_| seen.slope <= enough) {
            let (step, end) =
                (ray.texel(tiles.zoom) / 2.0, range.1.min(clears_after(f64::from(tiles.highest) - eye, seen.slope)));
            for run in (0..).map(|index| Run::new(tiles, range, step, index)).take_while(|run| run.start <= end) {
                let rise = rise(tiles.peak(ray.at(run.start), ray.at(run.last())), eye, run.start);
                let distance = if rise > 0.0 { run.start } else { run.last() };
                if rise > seen.slope * distance && guessed != Some(run.start) {
                    runs.push((rise / distance, run));
                }
            }
        }
        // The run that may stand highest goes first. The skyline that it shows rules most others out.
        while let Some(best) = (0..runs.len()).reduce(|a, b| if runs[b].0 > runs[a].0 { b } else { a }) {
            runs.swap_remove(best).1.march(ray, eye, &mut seen);
            runs.retain(|&(bound, _)| bound > seen.slope && seen.slope <= enough);
        }
        if seen.slope <= enough {
            self.vicinity.meet_raster_crowns(ray, eye, &mut seen);
        }
        seen
    }
}

/// [`RUN`] steps of a ray, in metres. Those beyond `to` are left to the next ring.
struct Run<'a> {
    tiles: &'a RingTiles,
    start: f64,
    step: f64,
    to: f64,
}

impl<'a> Run<'a> {
    fn new(tiles: &'a RingTiles, (from, to): (f64, f64), step: f64, index: u32) -> Self {
        Self { tiles, start: from + f64::from(index * RUN as u32) * step, step, to }
    }

    fn last(&self) -> f64 {
        self.start + self.step * (RUN - 1) as f64
    }

    /// Raises what is `seen` to any ground of this run that stands higher.
    fn march(&self, ray: &Ray, eye: f64, seen: &mut Obstructions<'_>) {
        for (index, height) in (0u32..).zip(self.tiles.heights_between(ray.at(self.start), ray.at(self.last()))) {
            let distance = self.start + f64::from(index) * self.step;
            let rise = rise(height, eye, distance);
            if rise > seen.slope * distance && distance <= self.to {
                (seen.slope, seen.distance, seen.maker) = (rise / distance, distance, None);
            }
        }
    }
}

/// The metres by which ground at a distance seems to stand above an eye.
#[inline(always)]
fn rise(height: f32, eye: f64, distance: f64) -> f64 {
    f64::from(height) - eye - distance * distance * (0.5 / OPTICAL_RADIUS)
}
