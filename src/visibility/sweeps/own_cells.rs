//! On a raster's own grid a point reads the nearest cells exactly: just beside its eye, and wherever its line of sight
//! passes between two cells' centres.
//!
//! Points at the centres of a row's cells all read the same neighbours with the same weights, which takes plain loads.
//! Other points gather theirs. Both ways give the same bits.

use fearless_simd::u32x16;

use super::{Group, candidates::Row, lines::Lines, mosaic::Mosaic};
use crate::visibility::{BESIDE_EYE, lanes::*};

/// A place between a cell and the next, in cells from a point's own toward the sun.
#[derive(Clone, Copy)]
struct Between<T> {
    /// How far the cell lies from the point's own among the heights, and how far the next lies from it.
    offset: T,
    next: i32,
    share: T,
}

/// Where one point, or each of sixteen, reads the ground.
struct Reading<T> {
    between: Between<T>,
    /// For a place within four cells: the share of the way to the next row.
    down: Option<T>,
    /// One over the metres to it, or 0 if it is not to be read.
    per_metre: T,
}

pub struct OwnCells<'a> {
    mosaic: &'a Mosaic,
    /// The steps among the heights to the next column and to the next row toward the sun.
    strides: [i32; 2],
    /// The columns that a line of sight gains in a row.
    slant: f32,
    metres_per_row: f32,
    /// The lines serve a point from so many rows away.
    near_rows: i32,
    reads_diagonals: bool,
    from_centres: Vec<Reading<f32>>,
}

impl<'a> OwnCells<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, lines: &Lines<'_>, mosaic: &'a Mosaic) -> Self {
        let strides = [lines.sense * if lines.slant < 0.0 { -1 } else { 1 }, lines.sense * mosaic.stride()];
        let (slant, metres_per_row) = ((lines.slant.abs() as f32).max(1e-6), lines.metres_per_row);
        let (near_rows, reads_diagonals) = (lines.march[1] + 1, lines.reads_diagonals);
        let cells = Self { mosaic, strides, slant, metres_per_row, near_rows, reads_diagonals, from_centres: vec![] };
        let mut from_centres = Vec::new();
        cells.readings(
            [Vector::splat(simd, 0.0); 2],
            #[inline(always)]
            |Reading { between: Between { offset, next, share }, down, per_metre }| {
                let between = Between { offset: offset[0], next, share: share[0] };
                from_centres.push(Reading { between, down: down.map(|down| down[0]), per_metre: per_metre[0] });
            },
        );
        Self { from_centres, ..cells }
    }

    /// Tells `read` where points read that lie so many columns and rows sunward of their cells' centres.
    #[inline(always)]
    fn readings<S: Simd>(&self, [x, y]: [Vector<S>; 2], mut read: impl FnMut(Reading<Vector<S>>)) {
        let Self { strides: [to_column, to_row], slant, metres_per_row, near_rows, .. } = *self;
        let per_metre = Vector::splat(x.simd, 1.0 / (BESIDE_EYE * metres_per_row));
        read(self.amid(x + slant * BESIDE_EYE, y + BESIDE_EYE, per_metre));
        for diagonal in 0..if self.reads_diagonals { 2 * near_rows + 1 } else { 0 } {
            let rows = ((diagonal as f32 - x - y) / (1.0 + slant)).at_least(0.0).at_most(near_rows as f32 + 1.0);
            let is_read = rows.simd_gt(BESIDE_EYE) & (rows + y).simd_lt(near_rows as f32);
            if is_read.any_true() {
                let per_metre = is_read.select(1.0 / (rows * metres_per_row), Vector::splat(x.simd, 0.0));
                read(self.amid(x + rows * slant, y + rows, per_metre));
            }
        }
        for crossing in 0..2 * near_rows + 1 {
            // The rows of centres come first, and then the columns.
            let (rows, between) = if crossing < near_rows {
                let rows = crossing as f32 - y;
                let column = x + rows * slant;
                let offset = column.floor() * to_column as f32 + (crossing * to_row) as f32;
                (rows, Between { offset, next: to_column, share: column - column.floor() })
            } else {
                let column = crossing - near_rows;
                let rows = ((column as f32 - x) / slant).at_least(0.0).at_most(near_rows as f32 + 1.0);
                let row = y + rows;
                let offset = row.floor() * to_row as f32 + (column * to_column) as f32;
                (rows, Between { offset, next: to_row, share: row - row.floor() })
            };
            let is_read = rows.simd_gt(BESIDE_EYE) & (rows + y).simd_lt(near_rows as f32);
            if is_read.any_true() {
                let per_metre = is_read.select(1.0 / (rows * metres_per_row), Vector::splat(x.simd, 0.0));
                read(Reading { between, down: None, per_metre });
            }
        }
    }

    /// The reading of a place amid four cells.
    #[inline(always)]
    fn amid<S: Simd>(&self, column: Vector<S>, row: Vector<S>, per_metre: Vector<S>) -> Reading<Vector<S>> {
        let [to_column, to_row] = self.strides;
        let offset = column.floor() * to_column as f32 + row.floor() * to_row as f32;
        let between = Between { offset, next: to_column, share: column - column.floor() };
        Reading { between, down: Some(row - row.floor()), per_metre }
    }

    /// Raises the skyline of each group in a row to its nearest cells.
    #[inline(always)]
    pub fn look<S: Simd>(&self, simd: S, row: &Row<'_>, slopes: &mut [Lanes]) {
        let (first, heights) = (self.mosaic.first, self.mosaic.heights());
        for ((group, even), skyline) in row.groups.iter().zip(row.even).zip(slopes) {
            let at_centres = even.filter(|&[across, last, along]| {
                (across - first.x).fract() == 0.0 && last - across == 15.0 && along - first.y == row.index as f32
            });
            let Some([across, ..]) = at_centres else {
                self.gather(simd, row.index, group, skyline);
                continue;
            };
            let own = self.mosaic.start(row.index) as i32 + (across - first.x) as i32;
            let (eye, mut highest) = (group.eye.load(simd), skyline.load(simd));
            for &Reading { between: Between { offset, next, share }, down, per_metre } in &self.from_centres {
                let (cell, share) = (own + offset as i32, Vector::splat(simd, share));
                let mut height = run(simd, heights, cell).mix(run(simd, heights, cell + next), share);
                if let Some(down) = down {
                    let cell = cell + self.strides[1];
                    let beyond = run(simd, heights, cell).mix(run(simd, heights, cell + next), share);
                    height = height.mix(beyond, Vector::splat(simd, down));
                }
                highest = ((height - eye) * per_metre).at_least(highest);
            }
            skyline.store(highest);
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, row: i32, group: &Group, skyline: &mut Lanes) {
        let (first, heights) = (self.mosaic.first, self.mosaic.heights());
        let (across, eye) = (group.across.load(simd) - first.x, group.eye.load(simd));
        let column = (across + 0.5).floor();
        let off = [across - column, group.along.load(simd) - first.y - row as f32];
        let own = column + self.mosaic.start(row) as f32;
        self.readings(
            [off[0] * self.strides[0].signum() as f32, off[1] * self.strides[1].signum() as f32],
            #[inline(always)]
            |Reading { between: Between { offset, next, share }, down, per_metre }| {
                let cell = own + offset;
                let mut height = picked(heights, cell).mix(picked(heights, cell + next as f32), share);
                if let Some(down) = down {
                    let cell = cell + self.strides[1] as f32;
                    height = height.mix(picked(heights, cell).mix(picked(heights, cell + next as f32), share), down);
                }
                let highest = skyline.load(simd);
                skyline.store(per_metre.above(0.0, ((height - eye) * per_metre).at_least(highest), highest));
            },
        );
    }
}

/// The sixteen heights from an index on.
#[inline(always)]
fn run<S: Simd>(simd: S, heights: &[f32], first: i32) -> Vector<S> {
    Vector::from_slice(simd, &heights[(first as usize).min(heights.len() - LANES)..][..LANES])
}

/// The heights at any indices.
#[inline(always)]
fn picked<S: Simd>(heights: &[f32], indices: Vector<S>) -> Vector<S> {
    let indices: u32x16<S> = indices.whole_and_fraction(heights.len() as f32 - 1.0).0.bitcast();
    Lanes(each(|lane| heights[(indices[lane] as usize).min(heights.len() - 1)])).load(indices.simd)
}
