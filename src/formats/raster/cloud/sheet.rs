//! A block with a rim of its neighbours' cells, on which ground and things are worked out. Cells go by their index,
//! row by row.

use glam::{DVec2, IVec2, Vec2};

use super::tally::{BLOCK, KINDS, Kind, Returns};

/// The cells of the rim, and those along a side.
pub const RIM: usize = 16;
pub const SIDE: usize = BLOCK + 2 * RIM;

/// The cells for which the other side of a gap is looked for, in each direction. Wider gaps are left to a coarser level.
pub const REACH: usize = 8;

/// That level is so many above, and so has cells four times as large.
pub const COARSER: u32 = 2;

/// The steps to the next cell along the four lines through a cell, with their lengths.
pub const LINES: [(usize, f32); 4] =
    [(1, 1.0), (SIDE, 1.0), (SIDE + 1, std::f32::consts::SQRT_2), (SIDE - 1, std::f32::consts::SQRT_2)];

/// What a cell ends up with. Heights are in metres, and NaN where there is no such thing.
#[derive(Clone, Copy)]
pub struct Cell {
    pub ground: f32,
    /// The top of all that is solid from the ground up.
    pub solid: f32,
    /// The underside and the top of a crown, and of a bridge.
    pub crown: [f32; 2],
    pub deck: [f32; 2],
    /// Whether it has ground, and is not at an edge at which the points end within a file.
    pub is_inner: bool,
}

impl Cell {
    pub const VOID: Self =
        Self { ground: f32::NAN, solid: f32::NAN, crown: [f32::NAN; 2], deck: [f32::NAN; 2], is_inner: false };
}

/// A rectangle of finished cells of one level.
pub struct Cells {
    pub first: IVec2,
    pub size: IVec2,
    pub cells: Vec<Cell>,
}

impl Cells {
    fn at(&self, cell: IVec2) -> &Cell {
        let within = (cell - self.first).clamp(IVec2::ZERO, self.size - 1);
        &self.cells[(within.y * self.size.x + within.x) as usize]
    }
}

pub struct Sheet {
    /// The metres across a cell.
    pub metres: f32,
    /// The column and the row of its first cell.
    pub first: IVec2,
    pub returns: Vec<[Returns; KINDS]>,
    /// As [`Layout::surveyed`](super::layout::Layout::surveyed) gives them.
    pub files: Vec<[DVec2; 2]>,
    /// The same ground, [`COARSER`].
    pub coarse: Option<Cells>,
}

impl Sheet {
    #[inline]
    pub fn of(&self, index: usize, kind: Kind) -> &Returns {
        &self.returns[index][kind as usize]
    }

    pub fn has_points(&self, index: usize) -> bool {
        self.returns[index].iter().any(Returns::any)
    }

    fn place(&self, index: usize) -> IVec2 {
        self.first + IVec2::new((index % SIDE) as i32, (index / SIDE) as i32)
    }

    /// Whether a cell is within a file's bounds, or in the crack between two files.
    pub fn is_in_a_file(&self, index: usize) -> bool {
        let middle = self.place(index).as_dvec2() + 0.5;
        self.files.iter().any(|&[min, max]| middle.cmpge(min - 1.0).all() && middle.cmple(max + 1.0).all())
    }

    /// The coarser cell that a cell lies in.
    pub fn coarse_cell(&self, index: usize) -> &Cell {
        self.coarse.as_ref().map_or(&Cell::VOID, |coarse| coarse.at(self.place(index) >> COARSER))
    }

    /// The coarser level's ground at a cell, interpolated, and by how much it differs among the cells around.
    pub fn coarse_ground(&self, index: usize) -> Option<(f32, f32)> {
        let coarse = self.coarse.as_ref()?;
        let at = (self.place(index).as_dvec2() + 0.5) / f64::from(1 << COARSER) - 0.5;
        let (corner, share) = (at.floor().as_ivec2(), (at - at.floor()).as_vec2());
        let (mut sum, mut weights, mut lowest, mut highest) = (0.0, 0.0, f32::MAX, f32::MIN);
        for step in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            let ground = coarse.at(corner + step).ground;
            if !ground.is_nan() {
                let weight = (Vec2::ONE - step.as_vec2() - share).abs().element_product();
                (sum, weights) = (sum + ground * weight, weights + weight);
                (lowest, highest) = (lowest.min(ground), highest.max(ground));
            }
        }
        (weights > 0.0).then(|| (sum / weights, highest - lowest))
    }

    /// The metres by which the points of one face may differ within a cell: it may be as steep as 55°.
    pub fn one_face(&self) -> f32 {
        0.1 + 1.5 * self.metres
    }

    /// The height of some points at the cell's middle: their mean if they lie on one face, and else the highest.
    pub fn level(&self, returns: &Returns) -> f32 {
        if returns.high - returns.low <= self.one_face() { returns.mean() } else { returns.high }
    }

    /// Whether cells are so large that houses and trees have no shape in them.
    pub fn is_coarse(&self) -> bool {
        self.metres > 2.0
    }
}

/// The cells that are at least so many from the sheet's edge.
pub fn within(margin: usize) -> impl Iterator<Item = usize> {
    (margin..SIDE - margin).flat_map(move |y| y * SIDE + margin..(y + 1) * SIDE - margin)
}

/// A value for each cell that is [`within`] a margin, and `otherwise` for the rest.
pub fn plane<T: Clone>(margin: usize, otherwise: T, mut value: impl FnMut(usize) -> T) -> Vec<T> {
    let mut values = vec![otherwise; SIDE * SIDE];
    within(margin).for_each(|index| values[index] = value(index));
    values
}

/// The eight cells that touch a cell.
pub fn neighbours(index: usize) -> [usize; 8] {
    let (above, below) = (index - SIDE, index + SIDE);
    [above - 1, above, above + 1, index - 1, index + 1, below - 1, below, below + 1]
}

/// The 5 x 5 cells around a cell.
pub fn around(index: usize) -> impl Iterator<Item = usize> {
    (0..5).flat_map(move |row| index + row * SIDE - 2 * SIDE - 2..index + row * SIDE - 2 * SIDE + 3)
}

/// The nearest cell within [`REACH`] that `is_it` on either side along a line, each with the steps to it.
#[inline]
pub fn nearest(index: usize, step: usize, is_it: impl Fn(usize) -> bool) -> [Option<(usize, f32)>; 2] {
    let found = |cell: usize, steps: usize| is_it(cell).then_some((cell, steps as f32));
    [
        (1..=REACH).find_map(|steps| found(index - steps * step, steps)),
        (1..=REACH).find_map(|steps| found(index + steps * step, steps)),
    ]
}

/// Whether a height lies on the straight line between those on either side, but for the scatter of lidar. On a slope
/// that is larger, since points are not at their cells' middles.
#[inline]
pub fn is_in_line([before, after]: [f32; 2], height: f32) -> bool {
    (before.midpoint(after) - height).abs() < 0.12 + 0.2 * (before - after).abs()
}

/// Heights without the scatter of single points, which would shade level ground from a low sun. Only neighbours that
/// lie in line count, so planes keep their slopes, and walls and ridges their edges.
pub fn smoothed(heights: &[f32]) -> Vec<f32> {
    plane(1, f32::NAN, |index| {
        let (own, mut sum, mut count) = (heights[index], 0.0, 1.0);
        for sides in LINES.map(|(step, _)| [heights[index - step], heights[index + step]]) {
            if is_in_line(sides, own) {
                (sum, count) = (sum + (sides[0] - own) + (sides[1] - own), count + 2.0);
            }
        }
        own + sum / count
    })
}
