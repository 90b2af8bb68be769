//! A point's skyline is the steepest of a few **candidates**: the occluders of the lines beside it, and a few samples of
//! the ground that is too near to leave to those. On a raster's own grid, [`OwnCells`] reads that ground instead.
//!
//! Each candidate is tried for a whole row before the next. The processor overlaps the turns of a short loop.

use glam::Vec2;

use super::{
    Group, Memory,
    lines::{Leg, Lines},
    mosaic::Mosaic,
    own_cells::OwnCells,
};
use crate::{
    geo::OPTICAL_RADIUS,
    visibility::{
        indices::{Consecutive, Indices, Number, Spots},
        lanes::*,
    },
};

/// The groups of points in one row of a mosaic.
pub struct Row<'a> {
    pub index: i32,
    pub groups: &'a [Group],
    /// As [`Points::even`](super::Points::even).
    pub even: &'a [Option<[f32; 3]>],
}

impl Row<'_> {
    /// Finds the skyline of each group. `eyes_differ` says that neighbours may stand on a roof and in a street.
    #[inline(always)]
    pub fn look<S: Simd, M: Memory>(
        &self,
        simd: S,
        leg: Leg<'_>,
        (mosaic, own_cells): (&Mosaic, Option<&OwnCells<'_>>),
        (memory, eyes_differ): (&M, bool),
        slopes: &mut [Lanes],
    ) {
        let lines = *leg.lines;
        self.take(simd, Far { leg: leg.of(&lines), memory, eyes: memory.eyes().filter(|_| eyes_differ) }, slopes);
        if let Some(own_cells) = own_cells {
            return own_cells.look(simd, self, slopes);
        }
        for marched in lines.march[0]..=lines.march[1] {
            self.take(simd, OnRow { lines, mosaic, row: self.index + lines.sense * (lines.skip + marched) }, slopes);
        }
        for rows in [lines.lead, lines.lead + lines.texel] {
            self.take(simd, Near { lines, mosaic, rows }, slopes);
        }
        for (group, slope) in self.groups.iter().zip(slopes) {
            slope.store(slope.load(simd) * lines.shrink(simd, group));
        }
    }

    #[inline(always)]
    fn take<S: Simd>(&self, simd: S, candidate: impl Candidate, slopes: &mut [Lanes]) {
        for ((group, even), slope) in self.groups.iter().zip(self.even).zip(slopes) {
            let (across, eye) = (group.across.load(simd), group.eye.load(simd));
            if let &Some([first, last, along]) = even
                && let spots = (Spots::<S, Consecutive<S>> { across, ends: [first, last], along })
                && candidate.raise(&spots, eye, slope).is_some()
            {
                continue;
            }
            candidate.raise(&Spots::any(across, group.along.load(simd)), eye, slope);
        }
    }
}

trait Candidate {
    /// Raises the skyline of some eyes to this candidate. It gives `None` if indices of the kind `I` cannot reach it.
    fn raise<S: Simd, I: Indices<S>>(&self, spots: &Spots<S, I>, eye: Vector<S>, skyline: &mut Lanes) -> Option<()>;
}

/// How far below a sea-level plane ground lies at a distance, as light sees it.
#[inline(always)]
fn drop_at<S: Simd, N: Number<S>>(simd: S, metres: N) -> Vector<S> {
    (metres * metres * N::constant(simd, (0.5 / OPTICAL_RADIUS) as f32)).to_vector(simd)
}

/// Raises a skyline to the slope from its eyes to ground that lies `run` metres away.
#[inline(always)]
fn raise_to<S: Simd, N: Number<S>>(skyline: &mut Lanes, height: Vector<S>, eye: Vector<S>, run: N) {
    let simd = eye.simd;
    let slope = (height - eye - drop_at(simd, run)) * (N::constant(simd, 1.0) / run).to_vector(simd);
    skyline.store(skyline.load(simd).at_least(slope));
}

/// A blend of the occluders of the two lines that each point lies between. It comes first, and sets the skyline.
struct Far<'a, M> {
    leg: Leg<'a>,
    memory: &'a M,
    /// The lines' own eyes, if a point at another height must find its own occluders.
    eyes: Option<&'a [f32]>,
}

/// An eye within so many metres of a line's own takes that line's occluder.
pub const SAME_EYE: f32 = 0.25;

impl<M: Memory> Candidate for Far<'_, M> {
    #[inline(always)]
    fn raise<S: Simd, I: Indices<S>>(&self, spots: &Spots<S, I>, eye: Vector<S>, skyline: &mut Lanes) -> Option<()> {
        let (lines, (index, share)) = (self.leg.lines, self.leg.line_through(spots)?);
        let occluders = self.memory.occluders();
        let (height, sunward) = (index.pairs(&occluders.height), index.pairs(&occluders.sunward));
        let (mut height, mut sunward) = ([height.0, height.1], [sunward.0, sunward.1]);
        let here = spots.along * spots.number(lines.metres_per_row * lines.sense as f32);
        let simd = eye.simd;
        let eye = eye - drop_at(simd, here);
        if let Some(eyes) = self.eyes {
            let of_lines = index.pairs(eyes);
            for (side, of_line) in [of_lines.0, of_lines.1].into_iter().enumerate() {
                let mut lanes = (of_line - eye).abs().simd_gt(SAME_EYE).to_bitmask();
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize % LANES;
                    let own = [eye[lane], here.to_vector(simd)[lane]];
                    [height[side][lane], sunward[side][lane]] =
                        self.memory.occluder_for(index.of_lane(lane) + side, own);
                    lanes &= lanes - 1;
                }
            }
        }
        let mut rise = [height[0] - eye, height[1] - eye];
        let mut run = [sunward[0] - here.to_vector(simd), sunward[1] - here.to_vector(simd)];
        if M::BLEND.is_finite() {
            // Brought nearer along its own line of sight, a mountain does not outweigh the house that stands beside it.
            let blend = if lines.is_on_grid() { lines.march[1] as f32 } else { M::BLEND };
            for side in 0..2 {
                let nearer = run[side].at_most(blend * lines.metres_per_row);
                (rise[side], run[side]) = (rise[side] * nearer / run[side], nearer);
            }
        }
        // Lowering has tilted the horizontal at the point.
        let tilt = here * spots.number((1.0 / OPTICAL_RADIUS) as f32);
        skyline.store(rise[0].mix(rise[1], share) / run[0].mix(run[1], share) + tilt.to_vector(simd));
        Some(())
    }
}

/// The ground on one row of a point's own march.
struct OnRow<'a> {
    lines: Lines<'a>,
    mosaic: &'a Mosaic,
    row: i32,
}

impl Candidate for OnRow<'_> {
    #[inline(always)]
    fn raise<S: Simd, I: Indices<S>>(&self, spots: &Spots<S, I>, eye: Vector<S>, skyline: &mut Lanes) -> Option<()> {
        let Self { lines, mosaic, row } = self;
        let rows = spots.number(*row as f32 + mosaic.first.y) - spots.along;
        let height = mosaic.on_row(*row, spots, rows * spots.number(lines.slant as f32))?;
        raise_to(skyline, height, eye, rows * spots.number(lines.sense as f32 * lines.metres_per_row));
        Some(())
    }
}

/// The ground so many rows toward the sun.
struct Near<'a> {
    lines: Lines<'a>,
    mosaic: &'a Mosaic,
    rows: f32,
}

impl Candidate for Near<'_> {
    #[inline(always)]
    fn raise<S: Simd, I: Indices<S>>(&self, spots: &Spots<S, I>, eye: Vector<S>, skyline: &mut Lanes) -> Option<()> {
        let Self { lines, mosaic, rows } = self;
        let height = mosaic.between_rows(spots, Vec2::new(lines.slant as f32, 1.0) * (rows * lines.sense as f32))?;
        raise_to(skyline, height, eye, rows * lines.metres_per_row);
        Some(())
    }
}
