//! Where the lines of a sweep run, and which of them each ring serves.
//!
//! Lengths are in the block's texels from its centre: `along` its axis, and `across` it. A line is named by the `across`
//! at which it passes the centre's row. It follows a great circle, which on the Mercator square is nearly a parabola.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::{
    Axis, BlockRings, Group, Points,
    mosaic::{Corners, Frame, Mosaic},
};
use crate::{
    geo::{Degrees, OPTICAL_RADIUS},
    visibility::{
        CLOSE_VIEW, Patch,
        indices::{Consecutive, Indices, Spots},
        lanes::*,
        rays::clears_after,
    },
};

/// [`Lines::march`] on the Mercator square and on a raster's own grid, each for one direction of many and for one alone.
const MARCHES: [[[i32; 2]; 2]; 2] = [[[2, 2], [1, 6]], [[1, 4], [1, 15]]];

/// The widest sector in degrees that stands for a short period: over open ground, and where the heights show walls.
const NARROW_SECTORS: [f64; 2] = [2.0, 1.0];

/// What a sweep looks toward.
#[derive(Clone, Copy, Debug)]
pub struct Direction {
    /// At the block's centre, from true north.
    pub azimuth: Degrees,
    pub aim: Aim,
    /// A skyline below this slope hides nothing that is asked about, so ground that cannot reach it is left out.
    pub least: f64,
    /// Whether no other direction makes up for its errors. Points then read more of the ground themselves.
    pub is_alone: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Aim {
    /// The skyline need only be right near this slope.
    Sun {
        slope: f64,
        /// A skyline above this slope hides all of the sun from any point.
        hiding: f64,
    },
    /// It must be right at every altitude, and stands for a sector of so many degrees.
    Sector(f64),
}

impl Direction {
    /// The columns and rows of texels in one metre.
    fn metre(self, patch: &Patch) -> DVec2 {
        let (east, north) = self.azimuth.radians().sin_cos();
        patch.per_metre() * DVec2::new(east, -north)
    }

    /// The axis that its lines run nearest to, and 1 if the sun lies toward the east or the south on that, else -1.
    pub fn course(self, patch: &Patch) -> (Axis, i32) {
        let metre = self.metre(patch);
        let axis = if metre.y.abs() >= metre.x.abs() { Axis::NorthSouth } else { Axis::EastWest };
        (axis, if axis.order(metre.into())[1] > 0.0 { 1 } else { -1 })
    }
}

#[derive(Clone, Copy)]
pub struct Lines<'a> {
    around: &'a BlockRings,
    pub axis: Axis,
    least: f64,
    /// The share of its reach at which a ring gives way to the next.
    reach: f64,
    /// 1 if `along` grows toward the sun, else -1.
    pub sense: i32,
    /// What `across` gains in one row at the centre, from -1 to 1.
    pub slant: f64,
    /// What the slant gains with each texel across and along.
    pub bend: DVec2,
    /// The length of a line from one row to the next at the centre.
    pub metres_per_row: f32,
    /// The share by which `metres_per_row` grows with each texel across and along.
    pub growth: [f32; 2],
    /// The rows from a point to the first ground that can shade it.
    pub lead: f32,
    /// The rows in a texel's length of a line.
    pub texel: f32,
    /// The whole rows in the lead.
    pub skip: i32,
    /// The first and the last of the rows after those that a point reads itself.
    pub march: [i32; 2],
    /// Whether a point on a raster's own grid also reads where it crosses the cells' diagonals. The ground may bulge
    /// there, which moves the edge of one sun's shadow and is lost in a sum.
    pub reads_diagonals: bool,
}

/// The least and the most of some lines' names.
pub type Names = [f64; 2];

/// For each row of points, the lines that they lie between, and those that are still needed from that row on.
pub struct Wanted {
    first_row: i32,
    rows: Vec<(Names, Names)>,
    pub all: Names,
}

impl<'a> Lines<'a> {
    pub fn new(around: &'a BlockRings, direction: Direction) -> Self {
        let (patch, (axis, sense)) = (&around.patch, direction.course(&around.patch));
        let metre = DVec2::from(axis.order(direction.metre(patch).into()));
        let slant = metre.x / metre.y;
        // Meridians converge: a great circle turns by this angle with each texel east, and with each texel south
        // a texel grows by the same share.
        let (turn, secant) = (patch.convergence(), 1.0 + slant * slant);
        let bend = if axis == Axis::NorthSouth { DVec2::NEG_X } else { DVec2::Y } * turn * secant;
        let growth = DVec2::from(axis.order([0.0, turn])) + bend * slant / secant;
        let lead = patch.lead() / secant.sqrt();
        Self {
            around,
            axis,
            least: direction.least,
            // A texel then spans up to 1° instead of 0.5°, which is lost in a wide sector.
            reach: if matches!(direction.aim, Aim::Sector(4.0..)) { 0.5 } else { 1.0 },
            sense,
            slant,
            bend,
            metres_per_row: metre.y.abs().recip() as f32,
            growth: growth.as_vec2().into(),
            lead: lead as f32,
            texel: secant.sqrt().recip() as f32,
            skip: (lead - 0.01).round() as i32,
            march: MARCHES[usize::from(patch.on_grid.is_some())][usize::from(direction.is_alone)],
            reads_diagonals: direction.is_alone,
        }
    }

    /// How many rows sunward of a point the lines are asked for its occluders. With 0, they know those of the ground
    /// beneath it, which will not do for eyes that `are_raised`.
    pub fn lag(&self, aim: Aim, are_raised: bool) -> i32 {
        match aim {
            _ if self.is_on_grid() => self.march[1] + 1,
            Aim::Sun { .. } => self.skip + self.march[1] + 1,
            // Narrow sectors are for a sun that may run along the nearest ground, which a point must then read itself.
            Aim::Sector(width) if width <= NARROW_SECTORS[usize::from(self.around.patch.detail_zoom >= CLOSE_VIEW)] => {
                self.skip + self.march[1] + 1
            }
            Aim::Sector(_) if self.skip > 0 || are_raised => self.skip + 1,
            Aim::Sector(_) => 0,
        }
    }

    pub fn is_on_grid(&self) -> bool {
        self.around.patch.on_grid.is_some()
    }

    /// At `along`, the line named `name` lies at `name * spread + shift`. This gives the spread and the shift.
    #[inline(always)]
    fn at(&self, along: f64) -> (f64, f64) {
        (1.0 + self.bend.x * along, (self.slant + self.curve() * along) * along)
    }

    #[inline(always)]
    pub fn curve(&self) -> f64 {
        (self.bend.x * self.slant + self.bend.y) / 2.0
    }

    #[inline(always)]
    pub fn name(&self, across: f64, along: f64) -> f64 {
        let (spread, shift) = self.at(along);
        (across - shift) / spread
    }

    /// What a slope that was worked out with the centre's metres must be multiplied by.
    #[inline(always)]
    pub fn shrink<S: Simd>(&self, simd: S, group: &Group) -> Vector<S> {
        1.0 - group.across.load(simd) * self.growth[0] - group.along.load(simd) * self.growth[1]
    }

    pub fn wanted(&self, points: &Points) -> Wanted {
        let mut rows = vec![([f64::MAX, f64::MIN], [0.0; 2]); points.rows.len()];
        let mut all = [f64::MAX, f64::MIN];
        for step in 0..rows.len() {
            let index = if self.sense > 0 { step } else { rows.len() - 1 - step };
            let (row, middle) = (&points.rows[index], f64::from(points.first_row) + index as f64 + 0.5);
            if !row.groups.is_empty() {
                // A point may lie half a row from the middle, and the lines to either side of it are a texel apart.
                let own = [(0, -2.0), (1, 2.0)].map(|(end, more)| self.name(row.extent[end].into(), middle) + more);
                (rows[index].0, all) = (own, [all[0].min(own[0]), all[1].max(own[1])]);
            }
            rows[index].1 = all;
        }
        Wanted { first_row: points.first_row, rows, all }
    }

    /// The legs that can shade the points between two of its lines, finest first.
    pub fn legs(&self, wanted: Names) -> Vec<Leg<'_>> {
        let BlockRings { patch, rings, relief, .. } = self.around;
        let half = patch.area.half_size.x * patch.texels() + patch.padding() + f64::from(self.march[1]);
        let (mut legs, mut inner) = (Vec::new(), None);
        for (index, (ring, &highest)) in rings.iter().zip(&relief.highest).enumerate() {
            let rows = 1.2 * clears_after(highest - relief.lowest, self.least) / f64::from(self.metres_per_row);
            let reach = if index + 1 == rings.len() { ring.reach } else { ring.reach * self.reach };
            let outer = half + reach.min(rows);
            if inner.is_none_or(|inner| outer > inner) {
                let frame = self.around.frame(index, self.axis);
                // Each ring has a line more to either side than the finer one needs.
                let [first, last] = [(0, -3.0), (1, 3.0)].map(|(end, more)| (wanted[end] / frame.step + more).floor());
                // Rings overlap a little, so that no crest falls between them.
                let inner = inner.map(|inner| inner - 2.0 * frame.step);
                legs.push(Leg { lines: self, frame, inner, outer, first, count: (last - first) as usize + 1 });
            }
            inner = Some(half + reach);
        }
        legs
    }
}

/// The part of the lines that lies in one ring. There they are one of its texels apart.
#[derive(Clone, Copy)]
pub struct Leg<'a> {
    pub lines: &'a Lines<'a>,
    pub frame: Frame,
    /// Half the sides of the squares between which the ring serves. The finest has no inner one.
    pub inner: Option<f64>,
    pub outer: f64,
    /// Line `i` is named `(first + i + 0.5) * step`, and so does not depend on which points are asked for.
    pub first: f64,
    pub count: usize,
}

impl Leg<'_> {
    /// The same leg of a copy of its lines, which the compiler can keep in registers.
    #[inline(always)]
    pub fn of<'a>(self, lines: &'a Lines<'a>) -> Leg<'a> {
        let Self { frame, inner, outer, first, count, .. } = self;
        Leg { lines, frame, inner, outer, first, count }
    }

    /// Where a name lies among the lines.
    #[inline(always)]
    fn line(&self, name: f64) -> f64 {
        name / self.frame.step - 0.5 - self.first
    }

    /// Where one of the lines lies among those of a coarser leg.
    pub fn line_in(&self, coarser: &Self, line: usize) -> f32 {
        coarser.line((self.first + line as f64 + 0.5) * self.frame.step) as f32
    }

    /// The line before each point of the finest leg, and the share of the way to the next.
    #[inline(always)]
    pub fn line_through<S: Simd, I: Indices<S>>(&self, spots: &Spots<S, I>) -> Option<(I, Vector<S>)> {
        // Rounding must not depend on `first`, so the share is taken from a fixed origin.
        const ORIGIN: f32 = 4096.0;
        let (along, one) = (spots.along, spots.number(1.0));
        let shift = (along * spots.number(self.lines.curve() as f32) + spots.number(self.lines.slant as f32)) * along;
        let scale = one / (along * spots.number(self.lines.bend.x as f32) + one);
        let (line, share) = I::of(spots, scale, spots.number(ORIGIN - 0.5) - shift * scale, 2.0 * ORIGIN)?;
        Some((line.moved(((f64::from(ORIGIN) + self.first) as u32).wrapping_neg()), share))
    }

    #[inline(always)]
    fn along(&self, row: i32) -> f64 {
        self.frame.first.y + f64::from(row) * self.frame.step
    }

    /// The rows that this leg serves, `among` some of its frame's.
    pub fn rows(&self, among: Range<i32>) -> Range<i32> {
        let row = |along: f64| (((along - self.frame.first.y) / self.frame.step) as i32).min(self.frame.size.y - 1);
        row(-self.outer).max(0).max(among.start)..(row(self.outer + self.frame.step) + 1).min(among.end)
    }

    /// From where to where across it serves a row, and the lines that are on their way to points which lie `lag` rows
    /// on or more. Neither grows in the rows that follow.
    #[inline(always)]
    fn served(&self, along: f64, wanted: &Wanted, lag: i32) -> Option<([f64; 2], Names)> {
        let (&Lines { sense, slant, .. }, outer) = (self.lines, self.outer);
        let all = [self.first, self.first + self.count as f64].map(|line| line * self.frame.step);
        match self.inner {
            // Beside the finer ring, only the side that the lines come from is left to this one.
            Some(inner) if along * f64::from(sense) < inner => {
                Some((if slant * f64::from(sense) > 0.0 { [inner, outer] } else { [-outer, -inner] }, all))
            }
            Some(_) => Some(([-outer, outer], all)),
            None => {
                let (index, last) = (wanted.index(along) - sense * lag, wanted.rows.len() as i32 - 1);
                let is_past = (index < 0 && sense > 0) || (index > last && sense < 0);
                (!is_past).then(|| ([-outer, outer], wanted.rows[index.clamp(0, last) as usize].1))
            }
        }
    }

    /// The lines that it serves in a row.
    #[inline(always)]
    pub fn crossing(&self, row: i32, wanted: &Wanted, lag: i32) -> Range<usize> {
        let (lines, along) = (self.lines, self.along(row));
        let Some((across, needed)) = self.served(along, wanted, lag) else { return 0..0 };
        self.between([lines.name(across[0], along).max(needed[0]), lines.name(across[1], along).min(needed[1])])
    }

    /// The texels that are read while it passes some rows, and up to `margin` rows before and after those.
    pub fn reads(&self, rows: Range<i32>, margin: i32, wanted: &Wanted, lag: i32) -> Option<Corners> {
        /// Lines bend, and a texel is read with its neighbour.
        const SLACK: f64 = 4.0;
        let first = if self.lines.sense > 0 { rows.end - 1 } else { rows.start };
        let (across, needed) = self.served(self.along(first), wanted, lag).filter(|_| !rows.is_empty())?;
        let rows = rows.start - margin..rows.end + margin;
        let ends = [rows.start, rows.end].map(|row| self.lines.at(self.along(row)));
        let [least, most] = needed.map(|name| ends.map(|(spread, shift)| name * spread + shift));
        let across = [least[0].min(least[1]).max(across[0]), most[0].max(most[1]).min(across[1])];
        let [from, to] = across.map(|across| (across - self.frame.first.x) / self.frame.step);
        let corners = [IVec2::new((from - SLACK) as i32, rows.start), IVec2::new((to + SLACK) as i32 + 1, rows.end)];
        (from <= to + SLACK).then_some(corners)
    }

    #[inline(always)]
    fn between(&self, names: Names) -> Range<usize> {
        let [start, end] = names.map(|name| ((self.line(name) + 1.0) as usize).min(self.count));
        start..end.max(start)
    }

    /// Writes the lowered heights, plus `lift`, at which some lines cross a row, and returns how far sunward that is.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        simd: S,
        mosaic: &Mosaic,
        row: i32,
        lines: Range<usize>,
        lift: f32,
        heights: &mut [f32],
    ) -> f32 {
        let (along, Frame { first, step, .. }) = (self.along(row), self.frame);
        let (spread, shift) = self.lines.at(along);
        let (origin, gain) = (0.5 * spread + (shift - first.x) / step, spread - 1.0);
        let sunward = along * f64::from(self.lines.metres_per_row) * f64::from(self.lines.sense);
        let lift = lift - (sunward * sunward / (2.0 * OPTICAL_RADIUS)) as f32;
        let sea = self.lines.around.sea();
        // Lines are almost a texel apart, so they gain or lose a whole column only once in a long run.
        let (row, mut start) = (mosaic.row(row), lines.start);
        while start < lines.end {
            let line = self.first + start as f64;
            let whole = (origin + gain * line).floor();
            let change = (whole + f64::from(gain >= 0.0) - origin) / gain;
            let end = start.saturating_add(((change - line).ceil() as usize).max(1)).min(lines.end);
            let (mut names, mut columns) =
                (Lanes::COUNT.load(simd) + line as f32, Consecutive(simd, (line + whole) as u32));
            for at in (start..end).step_by(LANES) {
                // A share that rounding took beyond 0 or 1 would turn a void into a peak.
                let share = (names * gain as f32 + (origin - whole) as f32).at_least(0.0).at_most(0.9999);
                let (left, right) = columns.pairs(row);
                (left.mix(right, share).at_least(sea) + lift).store_slice(&mut heights[at..][..LANES]);
                (names, columns) = (names + LANES as f32, columns.moved(LANES as u32));
            }
            start = end;
        }
        sunward as f32
    }

    /// The groups of points in some rows.
    pub fn groups_in(&self, rows: &Range<i32>, points: &Points, wanted: &Wanted) -> Range<usize> {
        let before = |row: i32| points.rows.get(wanted.index(self.along(row)).max(0) as usize);
        let [start, end] =
            [rows.start, rows.end].map(|row| before(row).map_or(points.groups.len(), |row| row.groups.start));
        if self.inner.is_none() { start..end } else { 0..0 }
    }

    /// The groups of points in a row, and the lines that they lie between. Only the finest leg meets any.
    #[inline(always)]
    pub fn points_in(&self, row: i32, points: &Points, wanted: &Wanted) -> Option<(Range<usize>, Range<usize>)> {
        let index = usize::try_from(wanted.index(self.along(row))).ok().filter(|_| self.inner.is_none())?;
        let groups = points.rows.get(index).map(|row| row.groups.clone()).filter(|groups| !groups.is_empty())?;
        Some((groups, self.between(wanted.rows[index].0)))
    }
}

impl Wanted {
    /// The index of the row whose middle is at `along`.
    #[inline(always)]
    fn index(&self, along: f64) -> i32 {
        (along - f64::from(self.first_row)).floor() as i32
    }
}
