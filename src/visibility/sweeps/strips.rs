//! Sweeps that share a course go through each ring together, a **strip** of rows at a time. So its heights and its
//! points are fetched from memory once for all of them, and no skyline outlives its strip.

use std::ops::Range;

use super::{
    Aim, BlockRings, Direction, MARCH, Memory, Points,
    candidates::Row,
    ceiling::Ceiling,
    hull::Hulls,
    lines::{Leg, Lines, Wanted},
    mosaic::{Corners, Mosaic},
};
use crate::{parallel, visibility::lanes::*};

/// Hears of a run of groups, with each direction's skyline for them as rise over run.
pub type Listener<'a> = &'a mut dyn FnMut(Range<usize>, Vec<&[Lanes]>);

/// Sweeps toward `directions`, which share a course and a kind of aim, in strips of so many rows.
pub fn sweep(around: &BlockRings, points: &Points, directions: &[Direction], strip: i32, listener: Listener<'_>) {
    let lines: Vec<_> = directions.iter().map(|&direction| Lines::new(around, direction)).collect();
    let (mut suns, mut sectors) = (Vec::new(), Vec::new());
    for (lines, direction) in lines.iter().zip(directions).filter(|_| !points.groups.is_empty()) {
        match direction.aim {
            Aim::Sun(slope) => suns.push(Sweep::new(lines, points, Ceiling::new(slope as f32, lines.skip + MARCH + 1))),
            Aim::Sector(_) => sectors.push(Sweep::new(lines, points, Hulls::new(lines.skip, points.height > 0.0))),
        }
    }
    together(around, points, &mut suns, strip, listener);
    together(around, points, &mut sectors, strip, listener);
}

fn together<M: Memory>(
    around: &BlockRings,
    points: &Points,
    sweeps: &mut [Sweep<'_, M>],
    strip: i32,
    listener: Listener<'_>,
) {
    let Some(lines) = sweeps.first().map(|sweep| sweep.lines) else { return };
    // Strips overlap by the rows that points look at themselves, which must stay a small part of them.
    let (strip, mut mosaic) = (strip.max(8 * lines.skip), Mosaic::default());
    for frame in (0..around.rings.len()).rev().map(|ring| around.frame(ring, points.axis)) {
        parallel::for_each_run(sweeps, 1, |_, sweep| sweep[0].enter(frame.ring));
        for passed in (0..frame.size.y).step_by(strip as usize) {
            let rows = if lines.sense > 0 {
                frame.size.y - passed - strip..frame.size.y - passed
            } else {
                passed..passed + strip
            };
            let reads = sweeps.iter().filter_map(|sweep| sweep.reads(frame.ring, &rows));
            let Some(corners) = reads.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else { continue };
            mosaic.stitch(around, frame, corners);
            let groups = sweeps[0].leg(frame.ring).map_or(0..0, |leg| leg.groups_in(&rows, points, &sweeps[0].wanted));
            parallel::for_each_run(
                sweeps,
                1,
                |_, sweep| dispatch!(Level::new(), simd => pass(simd, &mut sweep[0], frame.ring, &mosaic, &rows, points, &groups)),
            );
            if !groups.is_empty() {
                listener(groups, sweeps.iter().map(|sweep| &sweep.slopes[..]).collect());
            }
        }
    }
}

/// The lines toward one direction, on their way.
struct Sweep<'a, M> {
    lines: &'a Lines<'a>,
    wanted: Wanted,
    legs: Vec<Leg<'a>>,
    memory: M,
    /// Room for a row of heights, and for the skylines in a strip.
    heights: Vec<f32>,
    slopes: Vec<Lanes>,
}

impl<'a, M: Memory> Sweep<'a, M> {
    fn new(lines: &'a Lines<'a>, points: &Points, memory: M) -> Self {
        let wanted = lines.wanted(points);
        Self { lines, legs: lines.legs(&wanted), wanted, memory, heights: Vec::new(), slopes: Vec::new() }
    }

    fn leg(&self, ring: usize) -> Option<&Leg<'a>> {
        self.legs.iter().find(|leg| leg.frame.ring == ring)
    }

    fn enter(&mut self, ring: usize) {
        let (Some(leg), coarser) = (self.leg(ring), self.legs.iter().find(|leg| leg.frame.ring > ring)) else { return };
        let memory = self.memory.refined(leg.count, |line| coarser.map_or(0.0, |coarser| leg.line_in(coarser, line)));
        (self.heights, self.memory) = (vec![0.0; leg.count + LANES], memory);
    }

    /// The rows that its lines pass while the points of a strip are served.
    fn ahead(&self, leg: &Leg<'_>, strip: &Range<i32>) -> Range<i32> {
        let lead = if leg.frame.ring == 0 { self.lines.sense * self.memory.lag() } else { 0 };
        leg.rows(strip.start + lead..strip.end + lead)
    }

    fn reads(&self, ring: usize, strip: &Range<i32>) -> Option<Corners> {
        let (leg, margin) = (self.leg(ring)?, if ring == 0 { self.lines.skip + MARCH + 2 } else { 0 });
        leg.reads(self.ahead(leg, strip), margin, &self.wanted, self.memory.lag())
    }
}

/// Takes a sweep through a strip, which holds `groups`.
#[inline(always)]
fn pass<S: Simd, M: Memory>(
    simd: S,
    sweep: &mut Sweep<'_, M>,
    ring: usize,
    mosaic: &Mosaic,
    strip: &Range<i32>,
    points: &Points,
    groups: &Range<usize>,
) {
    let Some((leg, rows)) = sweep.leg(ring).map(|leg| (*leg, sweep.ahead(leg, strip))) else { return };
    let Sweep { lines, wanted, memory, heights, slopes, .. } = sweep;
    slopes.resize(groups.len(), Lanes::default());
    for step in 0..rows.end - rows.start {
        let row = if lines.sense > 0 { rows.end - 1 - step } else { rows.start + step };
        let crossing = leg.crossing(row, wanted, memory.lag());
        if !crossing.is_empty() {
            let sunward = leg.sample(simd, mosaic, row, crossing.clone(), 0.0, heights);
            memory.pass(crossing.clone(), &heights[crossing], sunward);
        }
        let behind = row - lines.sense * memory.lag();
        if let Some((own, between)) = leg.points_in(behind, points, wanted) {
            let occluders = memory.occluders(
                between.clone(),
                #[inline(always)]
                |eyes| leg.sample(simd, mosaic, behind, between.clone(), points.height, eyes),
            );
            let row = Row { index: behind, groups: &points.groups[own.clone()], even: &points.even[own.clone()] };
            row.look(simd, leg, mosaic, occluders, M::BLEND, &mut slopes[own.start - groups.start..]);
        }
    }
}
