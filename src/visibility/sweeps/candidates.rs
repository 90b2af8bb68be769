//! A point's skyline is the steepest of a few **candidates**: the occluders of the lines beside it, and three samples of
//! the ground that is too near to leave to those.
//!
//! Each candidate is tried for a whole row before the next. The processor overlaps the turns of a short loop.

use glam::Vec2;

use super::{
    Group, MARCH, Occluders,
    lines::{Leg, Lines},
    mosaic::Mosaic,
};
use crate::{
    geo::OPTICAL_RADIUS,
    visibility::{
        indices::{Consecutive, Indices, Number, Spots},
        lanes::{Lanes, settled},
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
    /// Finds the skyline of each group. Between two lines, occluders `blend` as [`Memory::BLEND`](super::Memory::BLEND) says.
    #[inline(always)]
    pub fn look(&self, leg: Leg<'_>, mosaic: &Mosaic, occluders: &Occluders, blend: f32, slopes: &mut [Lanes]) {
        let lines = *leg.lines;
        self.take(Far { leg: leg.of(&lines), occluders, blend }, slopes);
        self.take(LastRow { lines, mosaic, row: self.index + lines.sense * (lines.skip + MARCH) }, slopes);
        for rows in [lines.lead, lines.lead + lines.texel] {
            self.take(Near { lines, mosaic, rows }, slopes);
        }
        for (group, slope) in self.groups.iter().zip(slopes) {
            // Else the compiler would gather each lane from sixteen groups.
            let slope = settled(slope);
            *slope = *slope * lines.shrink(group);
        }
    }

    #[inline(always)]
    fn take(&self, candidate: impl Candidate, slopes: &mut [Lanes]) {
        for ((Group { across, along, eye }, even), slope) in self.groups.iter().zip(self.even).zip(slopes) {
            if let &Some([first, last, along]) = even
                && candidate.raise(&Spots::<Consecutive> { across, ends: [first, last], along }, eye, slope).is_some()
            {
                continue;
            }
            candidate.raise(&Spots::any(across, *along), eye, slope);
        }
    }
}

trait Candidate {
    /// Raises the skyline of some eyes to this candidate. It gives `None` if indices of the kind `I` cannot reach it.
    fn raise<I: Indices>(&self, spots: &Spots<'_, I>, eye: &Lanes, skyline: &mut Lanes) -> Option<()>;
}

/// How far below a sea-level plane ground lies at a distance, as light sees it.
#[inline(always)]
fn drop_at<N: Number>(metres: N) -> N {
    metres * metres * N::from((0.5 / OPTICAL_RADIUS) as f32)
}

/// The slope from eyes to ground that lies so many metres away.
#[inline(always)]
fn slope_to<N: Number>(height: Lanes, eye: &Lanes, run: N) -> Lanes {
    (height - *eye - drop_at(run)) * (N::from(1.0) / run)
}

/// A blend of the occluders of the two lines that each point lies between. It comes first, and sets the skyline.
struct Far<'a> {
    leg: Leg<'a>,
    occluders: &'a Occluders,
    blend: f32,
}

impl Candidate for Far<'_> {
    #[inline(always)]
    fn raise<I: Indices>(&self, spots: &Spots<'_, I>, eye: &Lanes, skyline: &mut Lanes) -> Option<()> {
        let (lines, (index, share)) = (self.leg.lines, self.leg.line_through(spots)?);
        let (height, sunward) = (index.pairs(&self.occluders.height), index.pairs(&self.occluders.sunward));
        let here = spots.along * (lines.metres_per_row * lines.sense as f32).into();
        let eye = *eye - drop_at(here);
        let (mut rise, mut run) = ([height.0 - eye, height.1 - eye], [sunward.0 - here, sunward.1 - here]);
        if self.blend.is_finite() {
            // Brought nearer along its own line of sight, a mountain does not outweigh the house that stands beside it.
            for side in 0..2 {
                let nearer = run[side].min(self.blend * lines.metres_per_row);
                (rise[side], run[side]) = (rise[side] * nearer / run[side], nearer);
            }
        }
        // Lowering has tilted the horizontal at the point.
        let tilt = here * ((1.0 / OPTICAL_RADIUS) as f32).into();
        *skyline = rise[0].mix(rise[1], share) / run[0].mix(run[1], share) + tilt;
        Some(())
    }
}

/// The ground on the last row of a point's own march.
struct LastRow<'a> {
    lines: Lines<'a>,
    mosaic: &'a Mosaic,
    row: i32,
}

impl Candidate for LastRow<'_> {
    #[inline(always)]
    fn raise<I: Indices>(&self, spots: &Spots<'_, I>, eye: &Lanes, skyline: &mut Lanes) -> Option<()> {
        let Self { lines, mosaic, row } = self;
        let rows = I::Along::from(*row as f32 + mosaic.first.y) - spots.along;
        let height = mosaic.on_row(*row, spots, rows * (lines.slant as f32).into())?;
        *skyline = skyline.max(slope_to(height, eye, rows * (lines.sense as f32 * lines.metres_per_row).into()));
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
    fn raise<I: Indices>(&self, spots: &Spots<'_, I>, eye: &Lanes, skyline: &mut Lanes) -> Option<()> {
        let Self { lines, mosaic, rows } = self;
        let height = mosaic.between_rows(spots, Vec2::new(lines.slant as f32, 1.0) * (rows * lines.sense as f32))?;
        *skyline = skyline.max(slope_to(height, eye, rows * lines.metres_per_row));
        Some(())
    }
}
