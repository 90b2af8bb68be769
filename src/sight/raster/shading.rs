//! One measure of a block on the CPU. Its directions are swept in **batches**, each by one thread.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::{
    ground::{Ground, Town},
    tally::{Batch, Counter, Skyline, Tally},
};
use crate::{
    parallel::{self, compute},
    visibility::{
        lanes::*,
        packets::{Heading, Layer, Seen},
        sweeps::{Axis, Direction, sweep},
    },
};

/// The most directions in a batch. They share the stitching of the ground, and one pass over the sums. Where each
/// costs far more than that, smaller batches keep more threads busy.
const BATCH: usize = 12;
const BATCH_AMONG_WALLS: usize = 2;

/// The most bytes of sums that the batches of one block make at once.
const MOST_BYTES: usize = 128 << 20;

/// The packets that are worth a thread.
const RUN: usize = 128;

/// Sums, in the order of the points along an axis. Packets have an order of their own, and count as north-south.
type Sums = [Vec<f32>; 2];

/// A block is shaded for so long before it tells its progress and can be stopped. A worker has only one thread to hear with.
const SLICE: Duration = Duration::from_millis(if cfg!(target_arch = "wasm32") { 0 } else { 50 });

/// The sums of each of the ground's points. It sweeps as many batches side by side as `threads` says, and `progress`
/// hears each further share that is done.
pub async fn sums(
    ground: Arc<Ground>,
    tally: Arc<dyn Counter>,
    threads: impl Fn() -> usize,
    mut progress: impl FnMut(f64),
) -> Vec<f32> {
    let (mut shading, mut told) = (Shading::new(&ground, &*tally), 0.0);
    while !shading.left.is_empty() {
        let (ground, tally, threads) = (ground.clone(), tally.clone(), threads());
        let advance = move || {
            let start = Instant::now();
            shading.advance(&ground, &*tally, threads);
            while !shading.left.is_empty() && start.elapsed() < SLICE {
                shading.advance(&ground, &*tally, threads);
            }
            shading
        };
        shading = compute(advance).await;
        progress(shading.done() - std::mem::replace(&mut told, shading.done()));
    }
    progress(1.0 - told);
    compute(move || shading.finish(&ground, &*tally)).await
}

struct Shading {
    /// The batches that are left, each with its axis and its directions. The next is the last.
    left: Vec<(Axis, Vec<usize>)>,
    directions: usize,
    sums: Sums,
}

impl Shading {
    fn new(ground: &Ground, tally: &dyn Counter) -> Self {
        let has_walls = ground.town.is_some() || ground.around.patch.on_grid.is_some();
        let most = if has_walls { BATCH_AMONG_WALLS * tally.empty().len().div_ceil(6) } else { BATCH };
        let (directions, mut left) = (tally.directions(), Vec::new());
        for course in [Axis::NorthSouth, Axis::EastWest].into_iter().flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let is_on_course = |&index: &usize| directions[index].course(&ground.around.patch) == course;
            let own: Vec<_> = (0..directions.len()).filter(is_on_course).collect();
            let each = own.len().div_ceil(own.len().div_ceil(most).max(1)).max(1);
            left.extend(own.rchunks(each).map(|batch| (course.0, batch.to_vec())));
        }
        Self { left, directions: directions.len(), sums: Sums::default() }
    }

    /// The share of the directions that is done.
    fn done(&self) -> f64 {
        1.0 - self.left.iter().map(|(_, batch)| batch.len()).sum::<usize>() as f64 / self.directions.max(1) as f64
    }

    /// Sweeps and adds up the next batches, up to so many side by side. The sums do not depend on how many.
    fn advance(&mut self, ground: &Ground, tally: &dyn Counter, at_once: usize) {
        let at_once = at_once.min(MOST_BYTES / (4 * ground.eyes.len() * tally.empty().len())).max(1);
        let batches = self.left.split_off(self.left.len().saturating_sub(at_once));
        let order = |axis: Axis| if ground.town.is_some() { Axis::NorthSouth } else { axis } as usize;
        // The first batch of each order adds to the sums so far, and the others begin their own.
        let begin = |(axis, batch): (Axis, Vec<usize>)| (axis, batch, std::mem::take(&mut self.sums[order(axis)]));
        let mut running: Vec<_> = batches.into_iter().rev().map(begin).collect();
        // Points are sorted for an axis when it first comes. Its batches would all wait for that, with idle threads.
        let is_due = |axis: &Axis| running.iter().any(|(own, ..)| own == axis);
        let axes: Vec<_> = [Axis::NorthSouth, Axis::EastWest].into_iter().filter(is_due).collect();
        parallel::map(&axes, |&axis| ground.points(axis).axis);
        parallel::for_each_run(&mut running, 1, |_, own| {
            let (axis, batch, sums) = &mut own[0];
            if sums.is_empty() {
                *sums = tally.empty().repeat(numbers(ground, *axis).len());
            }
            match &ground.town {
                Some(town) => add_among_things(ground, town, tally, (*axis, batch), sums),
                None => add(ground, tally, (*axis, batch), sums),
            }
        });
        for (axis, _, sums) in running {
            match &mut self.sums[order(axis)] {
                so_far if so_far.is_empty() => *so_far = sums,
                so_far => tally.merge(so_far, &sums),
            }
        }
    }

    /// The sums of each point, once all is done.
    fn finish(self, ground: &Ground, tally: &dyn Counter) -> Vec<f32> {
        let (columns, mut all) = (tally.empty().len(), Vec::<f32>::new());
        for (axis, sums) in
            [Axis::NorthSouth, Axis::EastWest].into_iter().zip(self.sums).filter(|(_, sums)| !sums.is_empty())
        {
            let mut own = tally.empty().repeat(ground.eyes.len());
            for (sums, &number) in sums.chunks_exact(columns).zip(numbers(ground, axis)) {
                own[number as usize * columns..].iter_mut().zip(sums).for_each(|(own, sum)| *own = *sum);
            }
            if all.is_empty() { all = own } else { tally.merge(&mut all, &own) }
        }
        if all.is_empty() { tally.empty().repeat(ground.eyes.len()) } else { all }
    }
}

/// For each lane of the sums along an axis, the number of its point.
fn numbers(ground: &Ground, axis: Axis) -> &[u32] {
    ground.town.as_ref().map_or_else(|| &ground.points(axis).numbers, |town| &town.numbers)
}

fn directions_of(tally: &dyn Counter, batch: &[usize]) -> Vec<Direction> {
    batch.iter().map(|&index| tally.directions()[index]).collect()
}

/// Adds the skylines of a batch's directions, strip by strip.
fn add(ground: &Ground, tally: &dyn Counter, (axis, batch): (Axis, &[usize]), sums: &mut [f32]) {
    let (points, directions, add) =
        (ground.points(axis), directions_of(tally, batch), tally.adder(batch, ground.layers()));
    let columns = LANES * tally.empty().len();
    sweep(&ground.around, points, &directions, &mut |groups, slopes| {
        let skyline = |(table, slopes)| Skyline::of_ground(batch[table], &directions[table], table, slopes);
        let skylines: Vec<_> = slopes.into_iter().enumerate().map(skyline).collect();
        let (sums, numbers) =
            (&mut sums[groups.start * columns..groups.end * columns], &points.numbers[groups.start * LANES..]);
        add(&Batch { ground, axis, groups: &points.groups[groups], numbers, skylines: &skylines }, sums);
    });
}

/// Sweeps the ground, and then adds what each packet sees above that.
fn add_among_things(
    ground: &Ground,
    town: &Town,
    tally: &dyn Counter,
    (axis, batch): (Axis, &[usize]),
    sums: &mut [f32],
) {
    let (points, directions, layers) = (ground.points(axis), directions_of(tally, batch), ground.layers());
    let mut of_ground = vec![vec![0.0; ground.eyes.len()]; batch.len()];
    sweep(&ground.around, points, &directions, &mut |groups, slopes| {
        for (by_number, slopes) in of_ground.iter_mut().zip(slopes) {
            let numbers = &points.numbers[groups.start * LANES..groups.end * LANES];
            numbers
                .iter()
                .zip(slopes.iter().flat_map(|slopes| slopes.0))
                .for_each(|(&at, slope)| by_number[at as usize] = slope);
        }
    });
    let (add, columns) = (tally.adder(batch, layers), LANES * tally.empty().len());
    let headings: Vec<_> = directions.iter().map(|&direction| Heading::from(direction)).collect();
    let grounds: Vec<_> = (0..batch.len())
        .map(|index| Skyline::of_ground(batch[index], &directions[index], index * layers.len(), &[]))
        .collect();
    parallel::for_each_run(sums, RUN * columns, |run, sums| {
        let mut seen = Seen::default();
        for (packet, sums) in (run * RUN..).zip(sums.chunks_exact_mut(columns)) {
            let numbers = &town.numbers[packet * LANES..][..LANES];
            seen.slopes.clear();
            seen.layers.clear();
            dispatch!(Level::new(), simd => look(simd, town, packet, &headings, &of_ground, &mut seen));
            let (mut next_ground, mut skylines) = (grounds.iter(), Vec::with_capacity(seen.slopes.len()));
            for (slopes, &layer) in seen.slopes.chunks(1).zip(&seen.layers) {
                let before = if layer == Layer::Ground { next_ground.next() } else { skylines.last() };
                skylines.extend(before.map(|before: &Skyline<'_>| before.followed_by(layer, layers, slopes)));
            }
            let groups = &town.groups[packet..=packet];
            add(&Batch { ground, axis: Axis::NorthSouth, groups, numbers, skylines: &skylines }, sums);
        }
    });
}

#[inline(always)]
fn look<S: Simd>(simd: S, town: &Town, packet: usize, headings: &[Heading], of_ground: &[Vec<f32>], seen: &mut Seen) {
    let numbers = &town.numbers[packet * LANES..][..LANES];
    for (&heading, by_number) in headings.iter().zip(of_ground) {
        let skyline = Lanes(each(|lane| by_number[numbers[lane] as usize]));
        town.obstacles.look(simd, &town.packets[packet], heading, &skyline, seen);
    }
}

/// The `bands` values of each point from its sums. They are NaN where it has no eye.
pub fn values(ground: &Ground, tally: &dyn Tally, sums: &[f32], bands: usize) -> Vec<f32> {
    const POINTS: usize = 1 << 15;
    let (columns, mut values) = (tally.empty().len(), vec![f32::NAN; ground.eyes.len() * bands]);
    parallel::for_each_run(&mut values, POINTS * bands, |run, values| {
        for (point, values) in
            (run * POINTS..).zip(values.chunks_exact_mut(bands)).filter(|&(point, _)| !ground.eyes[point].is_nan())
        {
            tally.finish(ground, point, &sums[point * columns..][..columns], values);
        }
    });
    values
}
