//! Single lines of sight over rings of tiles.

use std::{collections::HashMap, f64::consts::TAU, sync::Arc};

use glam::DVec2;

use super::{
    layer::{Layer, RUN},
    vicinity::{Sightline, Tiles, Vicinity},
};
use crate::{
    geo::{Degrees, LonLat, Mercator, OPTICAL_RADIUS, TileId, TileRange, texels_at},
    sweep::{MAX_REACH, Patch, Ring},
    terrain::{Coverage, Terrain, TerrainError, Tile, buildings::Estimate},
};

/// A skyline's rays in each degree of azimuth. The sun needs about a minute from one to the next.
pub const RAYS_PER_DEGREE: usize = 4;

/// The great circle that leaves a place toward an azimuth, as a parabola on the Mercator square.
#[derive(Clone, Copy)]
pub struct Ray {
    origin: DVec2,
    per_metre: DVec2,
    per_square_metre: DVec2,
}

impl Ray {
    /// The ray from `origin`, which is `place` on the Mercator square.
    pub fn new(origin: Mercator, place: LonLat, azimuth: Degrees) -> Self {
        let per_metre = place.metre_toward(azimuth);
        let convergence = place.lat.to_radians().sin() * TAU;
        let per_square_metre = per_metre.rotate(DVec2::new(-per_metre.y, per_metre.x)) * convergence / 2.0;
        Self { origin: origin.0, per_metre, per_square_metre }
    }

    /// The position so many metres along.
    pub fn at(&self, metres: f64) -> DVec2 {
        self.origin + (self.per_metre + self.per_square_metre * metres) * metres
    }

    /// The Mercator step of its first metre.
    pub fn heading(&self) -> DVec2 {
        self.per_metre
    }

    /// The metres along the ray that each ring serves.
    pub fn stretches(&self, patch: &Patch, rings: &[Ring]) -> impl Iterator<Item = (f64, f64)> {
        let texel = self.texel(patch.zoom);
        rings.iter().scan(patch.lead() * texel, move |from, ring| {
            let to = (ring.reach * texel).min(MAX_REACH).max(*from);
            Some((std::mem::replace(from, to), to))
        })
    }

    /// The length of a texel along the ray in metres.
    pub fn texel(&self, zoom: u8) -> f64 {
        self.per_metre.length_recip() / texels_at(zoom)
    }
}

/// The distance beyond which a line that leaves an eye at `slope` stays above ground `rise` metres higher.
pub fn clears_after(rise: f64, slope: f64) -> f64 {
    let square = slope * slope + 2.0 * rise / OPTICAL_RADIUS;
    if square > 0.0 { OPTICAL_RADIUS * (square.sqrt() - slope) } else { 0.0 }
}

/// The tiles around a patch. Those that were not given are void.
#[derive(Clone)]
pub struct Surroundings {
    patch: Patch,
    rings: Vec<Ring>,
    layers: Vec<Layer>,
    pub vicinity: Vicinity,
    /// The first ring's bare ground, if that is not in `layers`.
    bare: Option<Layer>,
    /// That of the heights near the eye.
    coverage: Coverage,
}

impl Surroundings {
    pub fn new(patch: Patch, tiles: &HashMap<TileId, Arc<Tile>>) -> Self {
        let rings = patch.rings();
        let layers = rings.iter().map(|ring| Layer::new(ring.tiles, tiles)).collect();
        Self { layers, patch, rings, vicinity: Vicinity::default(), bare: None, coverage: Coverage::default() }
    }

    /// With buildings and trees, and the bare ground. `tiles` are from
    /// [`vicinity::tiles`](super::vicinity::tiles).
    pub async fn load(terrain: &Terrain, patch: Patch, tiles: &Tiles) -> Result<Self, TerrainError> {
        let mut around = Self::new(patch, tiles);
        around.vicinity = Vicinity::load(terrain, &patch, &around.rings, tiles).await?;
        let near = terrain
            .town()
            .filter(|_| patch.zoom >= crate::terrain::town::EXACT_ZOOM)
            .map_or(terrain, |town| &town.backdrop);
        if !near.is_bare() {
            let range = TileRange::covering(patch.area.grown((patch.padding() + 16.0) / patch.texels()), patch.zoom);
            around.bare = Some(Layer::new(range, &near.bare().tiles(range.ids()).await?));
        }
        Ok(Self { coverage: near.coverage().clone(), ..around })
    }

    /// The same with the guessed buildings low, and with them high; none if that would change nothing.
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
        Some(self.bare.as_ref()?.height(position.0)).filter(|&height| Tile::is_ground(height)).map(f64::from)
    }

    /// Whether the heights near the eye are fine enough to show walls.
    pub fn has_walls(&self) -> bool {
        self.coverage.has_walls || (self.coverage.is_surface && self.cell() < 3.0)
    }

    /// Whether they do not tell ground from roofs.
    pub fn is_surface(&self) -> bool {
        self.coverage.is_surface
    }

    /// About the metres across one of their cells.
    pub fn cell(&self) -> f64 {
        let texel = |zoom| self.patch.area.centre.to_lon_lat().metres_per_unit().x / texels_at(zoom);
        let own = self.coverage.data_zoom.map_or(texel(self.coverage.max_zoom), |zoom| 1.4 * texel(zoom));
        own.max(texel(self.patch.zoom))
    }

    /// The height at which one stands at a position in the patch, if it is known, and the metres of canopy above.
    pub fn ground(&self, position: Mercator) -> Option<(f64, f64)> {
        let layer = &self.layers[0];
        let top = Some(layer.height(position.0)).filter(|&top| Tile::is_ground(top))?;
        let cover = if layer.is_covered(position.0) { layer.cover(position.0) } else { 0.0 };
        Some(((top - cover).into(), cover.into()))
    }

    /// The lowest and the highest ground.
    pub fn relief(&self) -> (f64, f64) {
        let tiles = self.layers.iter().flat_map(|layer| &layer.tiles);
        let (low, high) = tiles
            .fold((f32::INFINITY, Tile::VOID), |(low, high), tile| (low.min(tile.lowest()), high.max(tile.highest())));
        (low.into(), high.into())
    }

    /// Distances along a ray with their heights, voids included, in steps that grow to a fortieth of the distance.
    pub fn profile(&self, ray: &Ray) -> impl Iterator<Item = (f64, f32)> {
        self.layers.iter().zip(ray.stretches(&self.patch, &self.rings)).flat_map(move |(layer, (from, to))| {
            let texel = ray.texel(layer.zoom);
            let distances =
                std::iter::successors(Some(from), move |distance| Some(distance + texel.max(distance / 40.0)));
            distances
                .take_while(move |&distance| distance < to)
                .map(move |distance| (distance, layer.height(ray.at(distance))))
        })
    }

    /// What hides the sky above the slope `least`, along a ray from `eye` metres above sea level. The search ends
    /// once the skyline is above `enough`. It is quicker if the skyline lies about `guess` metres away.
    pub fn look(&self, ray: &Ray, eye: f64, [least, enough]: [f64; 2], guess: Option<f64>) -> Sightline<'_> {
        let mut seen = Sightline::at(least, (-least * OPTICAL_RADIUS).clamp(1.0, MAX_REACH));
        self.vicinity.meet(ray, eye, &mut seen);
        let stretches = || self.layers.iter().zip(ray.stretches(&self.patch, &self.rings));
        let guessed = guess.and_then(|guess| {
            let (layer, stretch) = stretches().find(|(_, (from, to))| (*from..*to).contains(&guess))?;
            let step = ray.texel(layer.zoom) / 2.0;
            let run = Run::new(layer, stretch, step, ((guess - stretch.0) / step) as u32 / RUN as u32);
            run.march(ray, eye, &mut seen);
            Some(run.start)
        });
        let mut runs = Vec::with_capacity(16);
        for (layer, stretch) in stretches().take_while(|_| seen.slope <= enough) {
            let (step, end) =
                (ray.texel(layer.zoom) / 2.0, stretch.1.min(clears_after(f64::from(layer.highest) - eye, seen.slope)));
            for run in (0..).map(|index| Run::new(layer, stretch, step, index)).take_while(|run| run.start <= end) {
                let rise = rise(layer.peak(ray.at(run.start), ray.at(run.last())), eye, run.start);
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
            self.vicinity.meet_woods(ray, eye, &mut seen);
        }
        seen
    }
}

/// [`RUN`] steps of a ray, in metres. Those beyond `to` are left to the next ring.
struct Run<'a> {
    layer: &'a Layer,
    start: f64,
    step: f64,
    to: f64,
}

impl<'a> Run<'a> {
    fn new(layer: &'a Layer, (from, to): (f64, f64), step: f64, index: u32) -> Self {
        Self { layer, start: from + f64::from(index * RUN as u32) * step, step, to }
    }

    fn last(&self) -> f64 {
        self.start + self.step * (RUN - 1) as f64
    }

    /// Raises a skyline to its ground.
    fn march(&self, ray: &Ray, eye: f64, seen: &mut Sightline<'_>) {
        for (index, height) in (0u32..).zip(self.layer.heights_between(ray.at(self.start), ray.at(self.last()))) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_keeps_to_its_great_circle_for_a_hundred_kilometres() {
        let place = LonLat { lon: 11.0, lat: 60.0 };
        let end = Mercator(Ray::new(place.to_mercator(), place, Degrees(70.0)).at(100_000.0)).to_lon_lat();
        // The direct geodesic problem on WGS84, as PROJ solves it.
        let truth = LonLat { lon: 12.69943, lat: 60.29614 };
        let miss = ((end.to_mercator().0 - truth.to_mercator().0) * truth.metres_per_unit()).length();
        assert!(miss < 60.0, "{miss}");
    }
}
