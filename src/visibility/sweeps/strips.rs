//! Sweeps that share a course go through each ring together, a **strip** of rows at a time. So its heights and its
//! points are fetched from memory once for all of them, and no skyline outlives its strip.

use std::ops::Range;

use super::{
    Aim, BlockRings, Direction, Memory, Points,
    candidates::Row,
    ceiling::Ceiling,
    hull::Hulls,
    lines::{Leg, Lines, Wanted},
    mosaic::{Corners, Mosaic},
    own_cells::OwnCells,
};
use crate::visibility::lanes::*;

/// Hears of a run of groups, with each direction's skyline for them as rise over run.
pub type Listener<'a> = &'a mut dyn FnMut(Range<usize>, Vec<&[Lanes]>);

/// The rows of a strip. Its heights, points and skylines then stay in a core's own cache.
const STRIP: i32 = 32;

/// Sweeps toward `directions`, which share a course and a kind of aim.
pub fn sweep(around: &BlockRings, points: &Points, directions: &[Direction], listener: Listener<'_>) {
    let lines: Vec<_> = directions.iter().map(|&direction| Lines::new(around, direction)).collect();
    let (mut suns, mut sectors) = (Vec::new(), Vec::new());
    for (lines, direction) in lines.iter().zip(directions).filter(|_| !points.groups.is_empty()) {
        let lag = lines.lag(direction.aim, points.height > 0.0 || points.eyes_differ);
        match direction.aim {
            Aim::Sun { slope, .. } => suns.push(Sweep::new(lines, points, Ceiling::new(slope as f32, lag))),
            Aim::Sector(_) => sectors.push(Sweep::new(lines, points, Hulls::new(lag))),
        }
    }
    together(around, points, &mut suns, listener);
    together(around, points, &mut sectors, listener);
}

fn together<M: Memory>(around: &BlockRings, points: &Points, sweeps: &mut [Sweep<'_, M>], listener: Listener<'_>) {
    let Some(lines) = sweeps.first().map(|sweep| sweep.lines) else { return };
    // Strips overlap by the rows that points look at themselves, which must stay a small part of them.
    let (strip, mut mosaic) = (STRIP.max(8 * lines.skip.max(lines.march[1])), Mosaic::default());
    for frame in (0..around.rings.len()).rev().map(|ring| around.frame(ring, points.axis)) {
        sweeps.iter_mut().for_each(|sweep| sweep.enter(frame.ring));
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
            for sweep in &mut *sweeps {
                dispatch!(Level::new(), simd => pass(simd, sweep, frame.ring, &mosaic, &rows, points, &groups));
            }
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
        Self { lines, legs: lines.legs(wanted.all), wanted, memory, heights: Vec::new(), slopes: Vec::new() }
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
        let (leg, margin) = (self.leg(ring)?, if ring == 0 { self.lines.skip + self.lines.march[1] + 2 } else { 0 });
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
    let own_cells =
        if lines.is_on_grid() && !groups.is_empty() { Some(OwnCells::new(simd, lines, mosaic)) } else { None };
    for step in 0..rows.end - rows.start {
        let row = if lines.sense > 0 { rows.end - 1 - step } else { rows.start + step };
        let crossing = leg.crossing(row, wanted, memory.lag());
        if !crossing.is_empty() {
            let sunward = leg.sample(simd, mosaic, row, crossing.clone(), 0.0, heights);
            memory.pass(crossing.clone(), &heights[crossing], sunward);
        }
        let behind = row - lines.sense * memory.lag();
        if let Some((own, between)) = leg.points_in(behind, points, wanted) {
            memory.aim(
                between.clone(),
                #[inline(always)]
                |eyes| leg.sample(simd, mosaic, behind, between.clone(), points.height, eyes),
            );
            let row = Row { index: behind, groups: &points.groups[own.clone()], even: &points.even[own.clone()] };
            row.look(
                simd,
                leg,
                (mosaic, own_cells.as_ref()),
                (memory, points.eyes_differ),
                &mut slopes[own.start - groups.start..],
            );
        }
    }
}
