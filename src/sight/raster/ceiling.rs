//! The running best occluder along lines toward the sun. Sixteen neighbouring lines, a strip, advance together.

use std::ops::Range;

use glam::{DVec2, Vec2};
use multiversion::multiversion;

use super::mosaic::{LANES, Lanes, Mosaic, lanes, mix};
use crate::{
    geo::OPTICAL_RADIUS,
    parallel,
    sweep::{Leg, Sweep},
    terrain::Tile,
};

/// Samples in a cell. The CPU pays for every step of a pixel's march, so its cells are shorter than the GPU's.
pub const CELL: usize = 2;

/// Ground that casts a shadow: its height, and how many metres sunward of the patch's centre it lies.
pub type Occluder = [f32; 2];
const NOTHING: Occluder = [Tile::VOID, 0.0];

/// A [`Sweep`]'s formulas in single precision.
#[derive(Clone, Copy)]
pub struct Frame {
    pub forward: Vec2,
    pub bend: Vec2,
    pub metres_per_texel: f32,
    pub half_grid: Vec2,
}

impl Frame {
    pub fn new(sweep: &Sweep) -> Self {
        Self {
            forward: sweep.forward.as_vec2(),
            bend: sweep.bend.as_vec2(),
            metres_per_texel: sweep.metres_per_texel as f32,
            half_grid: sweep.half_grid.as_vec2(),
        }
    }

    /// As [`Sweep::sunward`].
    #[inline(always)]
    pub fn sunward(&self, a: f32, b: f32) -> f32 {
        self.metres_per_texel * (a * (1.0 + 2.0 * self.bend.y * b) + self.bend.x * (b * b - a * a) * 0.5)
    }

    /// The heights at `a` on the lines `v`, and how far sunward they lie.
    #[inline(always)]
    fn sample(&self, mosaic: &Mosaic, a: &Lanes, v: &Lanes) -> (Lanes, Lanes) {
        let b = lanes(|lane| v[lane] * (1.0 + self.bend.x * a[lane]) + self.bend.y * a[lane] * a[lane]);
        let east = lanes(|lane| self.forward.x * a[lane] - self.forward.y * b[lane]);
        let south = lanes(|lane| self.forward.y * a[lane] + self.forward.x * b[lane]);
        (mosaic.sample(&east, &south), lanes(|lane| self.sunward(a[lane], b[lane])))
    }
}

/// How far below a sea-level plane ground lies at a distance, as light sees it.
#[inline(always)]
pub fn drop_at(metres: f32) -> f32 {
    metres * metres * (0.5 / OPTICAL_RADIUS) as f32
}

/// The best occluder so far on each line of a strip.
struct Best {
    height: Lanes,
    sunward: Lanes,
    score: Lanes,
    slope: f32,
}

impl Best {
    #[inline(always)]
    fn new(seeds: [Occluder; LANES], slope: f32) -> Self {
        let (height, sunward) = (lanes(|lane| seeds[lane][0]), lanes(|lane| seeds[lane][1]));
        let score = lanes(|lane| height[lane] - sunward[lane] * slope - drop_at(sunward[lane]));
        Self { height, sunward, score, slope }
    }

    /// Takes the samples that are better, on lines whose `a` has not passed their `end`.
    #[inline(always)]
    fn offer(&mut self, (height, sunward): (Lanes, Lanes), a: &Lanes, end: &Lanes) {
        for lane in 0..LANES {
            let score = height[lane] - sunward[lane] * self.slope - drop_at(sunward[lane]);
            let better = (score > self.score[lane]) & (a[lane] <= end[lane]);
            self.score[lane] = if better { score } else { self.score[lane] };
            self.height[lane] = if better { height[lane] } else { self.height[lane] };
            self.sunward[lane] = if better { sunward[lane] } else { self.sunward[lane] };
        }
    }

    #[inline(always)]
    fn occluders(&self) -> [Occluder; LANES] {
        lanes(|lane| [self.height[lane], self.sunward[lane]])
    }
}

/// For each line and cell, the best occluder from the cell's first sample sunward.
#[derive(Default)]
pub struct Ceiling {
    /// Strip by strip, then cell by cell. Only what the wanted pixels read is up to date.
    cells: Vec<[Occluder; LANES]>,
    pub cells_per_line: usize,
}

/// What the lines of one sweep share.
struct Lines<'a> {
    sweep: &'a Sweep,
    frame: Frame,
    slope: f32,
    /// The middle of the wanted pixels in the sun's frame, and half their size with a margin.
    wanted: (DVec2, DVec2),
}

/// The best occluder of each line of a leg, and the distance between those lines.
struct Seeds(Vec<Occluder>, f64);

impl Ceiling {
    /// Sweeps the lines that cross the wanted pixels, choosing occluders for a sun that stands at `slope`.
    pub fn sweep(&mut self, sweep: &Sweep, mosaics: &[Mosaic], slope: f64, wanted: (DVec2, DVec2)) {
        let lines = Lines { sweep, frame: Frame::new(sweep), slope: slope as f32, wanted };
        let mut seeds = Seeds(Vec::new(), 1.0);
        for leg in sweep.legs.iter().rev() {
            let strips = lines.strips(leg.step);
            let mut found = vec![NOTHING; leg.lines.next_multiple_of(LANES) + LANES];
            parallel::for_each_run(&mut found, LANES, |strip, found| {
                if strips.contains(&strip) {
                    found.copy_from_slice(&sweep_leg(&lines, leg, &mosaics[leg.ring], strip, &seeds));
                }
            });
            seeds = Seeds(found, leg.step);
        }
        let strips = lines.strips(1.0);
        self.cells_per_line = (2.0 * sweep.half_grid.x) as usize / CELL + 4;
        let needed = strips.end * self.cells_per_line;
        if self.cells.len() < needed {
            self.cells = vec![[[0.0; 2]; LANES]; needed * 3 / 2];
        }
        let cells = &mut self.cells[strips.start * self.cells_per_line..needed];
        parallel::for_each_run(cells, self.cells_per_line, |strip, cells| {
            sweep_patch(&lines, &mosaics[0], strips.start + strip, &seeds, cells);
        });
    }

    /// Where [`Ceiling::get`] finds a line's cell.
    #[inline(always)]
    pub fn index(&self, line: u32, cell: u32) -> u32 {
        (line / LANES as u32 * self.cells_per_line as u32 + cell) * LANES as u32 + line % LANES as u32
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Occluder {
        self.cells.as_flattened().get(index as usize).copied().unwrap_or(NOTHING)
    }
}

impl Lines<'_> {
    /// The strips of lines `step` apart that the wanted pixels depend on.
    fn strips(&self, step: f64) -> Range<usize> {
        let ((centre, half), axis) = (self.wanted, self.sweep.axis.abs());
        let across = axis.y * half.x + axis.x * half.y + 2.0 * step;
        let line = |v: f64| ((v + self.sweep.half_grid.y).min(2.0 * self.sweep.half_grid.y + step) / step) as usize;
        line(centre.y - across) / LANES..line(centre.y + across) / LANES + 1
    }

    fn strip(&self, strip: usize, step: f64) -> [f64; LANES] {
        lanes(|lane| (strip * LANES + lane) as f64 * step - self.sweep.half_grid.y)
    }

    /// From where to where line `v`, taken as straight, runs over the wanted pixels.
    fn crossing(&self, v: f64) -> (f64, f64) {
        let ((centre, half), axis) = (self.wanted, self.sweep.axis);
        let exit = |v: f64| {
            let through = |axis: DVec2, half: f64| (half - axis.x.signum() * axis.y * v) / axis.x.abs().max(1e-6);
            through(axis, half.x).min(through(axis.perp(), half.y))
        };
        (centre.x - exit(centre.y - v), centre.x + exit(v - centre.y))
    }
}

impl Seeds {
    /// The occluder for the line that lies `offset` texels from the first.
    fn at(&self, offset: f64) -> Occluder {
        let at = offset / self.1;
        match self.0.get(at as usize..).and_then(<[Occluder]>::first_chunk) {
            Some([left, right]) => [0, 1].map(|part| mix(left[part], right[part], at.fract() as f32)),
            None => NOTHING,
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn sweep_leg(lines: &Lines<'_>, leg: &Leg, mosaic: &Mosaic, strip: usize, seeds: &Seeds) -> [Occluder; LANES] {
    let (sweep, v) = (lines.sweep, lines.strip(strip, leg.step));
    let mut best = Best::new(v.map(|v| seeds.at(v + sweep.half_grid.y)), lines.slope);
    let [start, end] = [leg.from, leg.to].map(|margin| v.map(|v| sweep.exit(v, margin) as f32));
    let longest = (0..LANES).fold(0.0, |longest, lane| (end[lane] - start[lane]).max(longest));
    let v = v.map(|v| v as f32);
    for sample in 0..=(longest / leg.step as f32) as u32 {
        let a = lanes(|lane| start[lane] + sample as f32 * leg.step as f32);
        best.offer(lines.frame.sample(mosaic, &a, &v), &a, &end);
    }
    best.occluders()
}

#[multiversion(targets("x86_64+avx2"))]
fn sweep_patch(lines: &Lines<'_>, mosaic: &Mosaic, strip: usize, seeds: &Seeds, cells: &mut [[Occluder; LANES]]) {
    let (sweep, v) = (lines.sweep, lines.strip(strip, 1.0));
    let crossings = v.iter().map(|&v| lines.crossing(v)).filter(|(enter, exit)| enter <= exit);
    let Some((enter, exit)) = crossings.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return };
    let mut best = Best::new(v.map(|v| seeds.at(v + sweep.half_grid.y)), lines.slope);
    let end = v.map(|v| sweep.exit(v, 0.0) as f32);
    // Ground farther sunward than the reach cannot shade a wanted pixel, so leaving it out changes nothing.
    let farthest = end.iter().fold(exit, |farthest, &end| farthest.max(end.into())).min(exit + sweep.reach + 16.0);
    let sample = |a: f64| ((a + sweep.half_grid.x) as usize).min(cells.len() * CELL - 1);
    let v = v.map(|v| v as f32);
    for sample in (sample(enter)..=sample(farthest + 1.0)).rev() {
        let a = [sample as f32 - lines.frame.half_grid.x; LANES];
        best.offer(lines.frame.sample(mosaic, &a, &v), &a, &end);
        if sample % CELL == 0 {
            cells[sample / CELL] = best.occluders();
        }
    }
}
