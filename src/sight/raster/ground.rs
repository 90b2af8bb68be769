//! The points of one block on their ground, and the sweeps that shade them.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use glam::{DVec2, Vec2};

use super::{
    block_sky::BlockSky,
    tally::{Batch, Edge, Method, Skyline, Tally},
};
use crate::{
    geo::{Mercator, TileId},
    parallel,
    terrain::Tile,
    visibility::{
        Patch,
        lanes::{LANES, Lanes, each},
        rays::Surroundings,
        sweeps::{Axis, BlockCanopy, BlockRings, Direction, Points, Surface, sweep},
    },
};

/// An eye under a canopy is put so deep that every skyline stands at the zenith.
const BURIED: f32 = -1e12;

/// The rows of a strip. Its heights, points and skylines then stay in a core's own cache.
const STRIP: i32 = 32;

/// The most directions that are swept together. Among crowns each costs several skylines of the whole block.
const BATCH: usize = 12;

/// The groups that are worth a thread in a tally.
const RUN: usize = 256;

/// A block's points and the terrain around them: all that does not change with the sun.
pub struct Ground {
    pub around: BlockRings,
    pub block_sky: BlockSky,
    /// Each point in texels east and south of the block's centre.
    places: Vec<Vec2>,
    /// Metres above sea level, or NaN on unknown ground.
    pub eyes: Vec<f32>,
    /// The surface's rise over run toward true east and south, if it was asked for.
    pub gradients: Vec<Vec2>,
    canopy: Option<BlockCanopy>,
    height: f32,
    points: [OnceLock<Points>; 2],
}

impl Ground {
    /// The points at `places`, with their eyes `height` metres above where one stands.
    pub fn new(
        patch: Patch,
        tiles: HashMap<TileId, Arc<Tile>>,
        canopy: Option<BlockCanopy>,
        places: Vec<Vec2>,
        height: f64,
    ) -> Self {
        let around = BlockRings::new(patch, tiles);
        let (surface, mut eyes) = (around.surface(&places, 0.0), Vec::with_capacity(places.len() + LANES));
        places
            .chunks(LANES)
            .for_each(|at| eyes.extend(heights(&surface, at, |_| Vec2::ZERO).0.map(|ground| ground + height as f32)));
        eyes.truncate(places.len());
        if around.tiles.values().any(|tile| tile.cover().is_some()) {
            let around = Surroundings::new(patch, &around.tiles);
            for (eye, at) in eyes.iter_mut().zip(&places) {
                let position = Mercator(patch.area.centre.0 + at.as_dvec2() / patch.texels());
                let cover = around.ground(position).map_or(0.0, |(_, cover)| cover);
                *eye = if height < cover { BURIED } else { *eye - cover as f32 };
            }
        }
        let (block_sky, height) = (BlockSky::new(&around, height), height as f32);
        Self { around, block_sky, places, eyes, gradients: Vec::new(), canopy, height, points: Default::default() }
    }

    /// Takes the `light` of each point that lies under a solid canopy, which a GPU does not do itself. NaN stays NaN.
    pub fn darken_covered(&self, mut light: Vec<f32>) -> Vec<f32> {
        light.iter_mut().zip(&self.eyes).filter(|&(_, &eye)| eye <= BURIED).for_each(|(light, _)| *light *= 0.0);
        light
    }

    /// The gradient at each point, from the heights at both ends of the two `steps` that go with it. Those are in
    /// texels east and south, and need not be at right angles. Where one end is unknown, the point itself stands in.
    pub fn gradients_across(&self, steps: impl Fn(usize) -> [Vec2; 2]) -> Vec<Vec2> {
        let Patch { area, .. } = self.around.patch;
        let texels = self.around.patch.texels();
        let metres = |south: f64| {
            (Mercator(area.centre.0 + DVec2::Y * south / texels).to_lon_lat().metres_per_unit() / texels).as_vec2()
        };
        let (texel, growth) = (metres(0.0), metres(0.5) - metres(-0.5));
        let longest = (0..self.places.len()).flat_map(&steps).fold(Vec2::ZERO, |longest, step| step.abs().max(longest));
        let surface = self.around.surface(&self.places, longest.max_element());
        let mut gradients = Vec::with_capacity(self.places.len());
        for places in self.places.chunks(LANES) {
            let steps = each(|lane| steps(gradients.len() + lane.min(places.len() - 1)));
            let middle = heights(&surface, places, |_| Vec2::ZERO);
            let ends =
                [0, 1].map(|axis| [-1.0, 1.0].map(|side| heights(&surface, places, |lane| steps[lane][axis] * side)));
            gradients.extend(places.iter().enumerate().map(|(lane, place)| {
                let rises = [0, 1].map(|axis| match ends[axis].each_ref().map(|end| end.0[lane] - middle.0[lane]) {
                    [back, on] if (back + on).is_finite() => (on - back) / 2.0,
                    [back, on] => [-back, on].into_iter().find(|rise| rise.is_finite()).unwrap_or(0.0),
                });
                let [first, second] = steps[lane].map(|step| step * (texel + growth * place.y));
                let gradient = (first.perp() * rises[1] - second.perp() * rises[0]) / first.perp_dot(second);
                if gradient.is_finite() { gradient } else { Vec2::ZERO }
            }));
        }
        gradients
    }

    fn points(&self, axis: Axis) -> &Points {
        self.points[axis as usize].get_or_init(|| Points::new(axis, &self.places, &self.eyes, self.height))
    }
}

/// The steps across which relief is drawn, for pixels that are so many texels wide. Shorter ones would show the
/// facets of the data.
pub fn relief_steps(patch: &Patch, pixel: f64) -> [Vec2; 2] {
    Vec2::AXES.map(|axis| axis * (pixel / 2.0).max(patch.lead()).max(0.75) as f32)
}

/// The surface's heights at up to sixteen places, each moved by a step.
fn heights(surface: &Surface, places: &[Vec2], step: impl Fn(usize) -> Vec2) -> Lanes {
    let at = each(|lane| places[lane.min(places.len() - 1)] + step(lane));
    surface.heights(Lanes(each(|lane| at[lane].x)), Lanes(each(|lane| at[lane].y)))
}

/// The edges of some bands of crowns, each with its slopes.
type Edges = Vec<(Edge, Vec<Lanes>)>;

/// The edges of all the crowns above a skyline, and then those of the evergreens among them.
fn edges_above(canopy: &BlockCanopy, points: &Points, direction: Direction, skyline: &[Lanes]) -> Edges {
    let sweep = |kinds: [Edge; 2], evergreens_only: bool| {
        kinds.into_iter().cycle().zip(canopy.sweep(points, direction, skyline, evergreens_only))
    };
    let evergreens = canopy.has_evergreens.then(|| sweep([Edge::UnderEvergreens, Edge::OverEvergreens], true));
    sweep([Edge::UnderCrowns, Edge::OverCrowns], false).chain(evergreens.into_iter().flatten()).collect()
}

/// Each skyline, followed by the `edges` of the crowns above it.
fn with_crowns<'a>(skylines: Vec<Skyline<'a>>, edges: &'a [Edges]) -> Vec<Skyline<'a>> {
    let mut all = Vec::new();
    for (index, skyline) in skylines.into_iter().enumerate() {
        all.push(skyline);
        all.extend(edges.get(index).into_iter().flatten().map(|(edge, slopes)| Skyline {
            slopes,
            edge: *edge,
            ..skyline
        }));
    }
    all
}

/// One measure of a block in the making. Directions are swept in batches, side by side on all cores.
pub struct Shading {
    tally: Box<dyn Tally>,
    /// The batches that are left, each with its axis and its directions. The next is the last.
    left: Vec<(Axis, Vec<usize>)>,
    /// The sums so far, in the order of the points along this axis.
    sums: Option<(Axis, Vec<f32>)>,
}

impl Shading {
    pub fn new(ground: &Ground, method: &Method) -> Self {
        let tally = method.tally(&ground.block_sky, ground.canopy.as_ref().map(|canopy| canopy.foliage));
        let most = if ground.canopy.is_some() { parallel::threads().min(BATCH) } else { BATCH };
        let (directions, mut left) = (tally.directions(), Vec::new());
        for course in [Axis::NorthSouth, Axis::EastWest].into_iter().flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let is_on_course = |&index: &usize| directions[index].course(&ground.around.patch) == course;
            let own: Vec<_> = (0..directions.len()).filter(is_on_course).collect();
            let each = own.len().div_ceil(own.len().div_ceil(most).max(1)).max(1);
            left.extend(own.rchunks(each).map(|batch| (course.0, batch.to_vec())));
        }
        if ground.eyes.iter().all(|eye| eye.is_nan()) {
            left.clear();
        }
        Self { tally, left, sums: None }
    }

    /// The share of the directions that is done.
    pub fn done(&self) -> f64 {
        let left: usize = self.left.iter().map(|(_, batch)| batch.len()).sum();
        1.0 - left as f64 / self.tally.directions().len().max(1) as f64
    }

    /// Sweeps and adds up the next batch.
    pub fn advance(&mut self, ground: &Ground) {
        let Some((axis, batch)) = self.left.pop() else { return };
        let (points, mut sums) = (ground.points(axis), self.sums_along(ground, axis));
        let (all, columns, mut adder) = (self.tally.directions(), LANES * self.tally.empty().len(), None);
        let directions: Vec<_> = batch.iter().map(|&index| all[index]).collect();
        // The sweep for crowns needs the skylines of all points at once.
        let strip = if ground.canopy.is_some() { i32::from(i16::MAX) } else { STRIP };
        sweep(&ground.around, points, &directions, strip, &mut |groups, slopes| {
            let skyline = |(&direction, slopes): (&usize, _)| {
                let heading = DVec2::from(all[direction].azimuth.radians().sin_cos()).as_vec2();
                Skyline { direction, heading, slopes, edge: Edge::Ground }
            };
            let skylines: Vec<_> = batch.iter().zip(slopes).map(skyline).collect();
            let edges = ground.canopy.as_ref().map_or(Vec::new(), |canopy| {
                parallel::map(&skylines, |skyline| edges_above(canopy, points, all[skyline.direction], skyline.slopes))
            });
            let skylines = &with_crowns(skylines, &edges);
            let add = adder.get_or_insert_with(|| self.tally.adder(skylines));
            let (sums, numbers) =
                (&mut sums[groups.start * columns..groups.end * columns], &points.numbers[groups.start * LANES..]);
            let batch = Batch { ground, axis, groups: &points.groups[groups], numbers, skylines };
            parallel::for_each_run(sums, RUN * columns, |run, sums| add(&batch, run * RUN, sums));
        });
        drop(adder);
        self.sums = Some((axis, sums));
    }

    /// Takes the sums, in the order of the points along an axis.
    fn sums_along(&mut self, ground: &Ground, axis: Axis) -> Vec<f32> {
        let (empty, numbers) = (self.tally.empty(), &ground.points(axis).numbers);
        let (before, sums) = match self.sums.take() {
            Some((before, sums)) if before != axis => (before, sums),
            Some((_, sums)) => return sums,
            None => return empty.repeat(numbers.len()),
        };
        let mut places = vec![0; ground.eyes.len()];
        (0u32..).zip(&ground.points(before).numbers).for_each(|(place, &number)| places[number as usize] = place);
        let mut sorted = Vec::with_capacity(numbers.len() * empty.len());
        for &number in numbers {
            sorted.extend(sums[places[number as usize] as usize * empty.len()..][..empty.len()].iter().copied());
        }
        sorted
    }

    /// The `bands` values of each point, once all is done. They are NaN on unknown ground.
    pub fn finish(mut self, ground: &Ground, bands: usize) -> Vec<f32> {
        let axis = self.sums.as_ref().map_or(Axis::NorthSouth, |sums| sums.0);
        let (sums, mut values) = (self.sums_along(ground, axis), vec![f32::NAN; ground.eyes.len() * bands]);
        for (sums, &number) in sums.chunks_exact(self.tally.empty().len()).zip(&ground.points(axis).numbers) {
            self.tally.finish(ground, number as usize, sums, &mut values[number as usize * bands..][..bands]);
        }
        values
    }
}
