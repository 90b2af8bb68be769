//! The order in which a large set is drawn. Pure.
//!
//! A rasteriser is much quicker when successive sprites lie near each other. So each batch of markers is drawn cell by
//! cell of a grid over it. Within a cell, and from batch to batch, later markers still lie on top.

use glam::UVec2;

/// A set of no more markers is drawn as it was given.
pub const BATCH: usize = 65_536;

/// Cells along each side of a batch's grid.
const SIDE: u32 = 32;

/// The corner of each batch's grid, and the size of its cells.
pub struct Order(Vec<(UVec2, UVec2)>);

impl Order {
    pub fn new(records: &[[u32; 4]]) -> Self {
        let grid = |batch: &[[u32; 4]]| {
            let places = batch.iter().filter(|record| record[3] != 0).map(|&[x, y, ..]| UVec2::new(x, y));
            let (min, max) = places.fold((UVec2::MAX, UVec2::ZERO), |(min, max), at| (min.min(at), max.max(at)));
            (min, max.saturating_sub(min) / SIDE + 1)
        };
        Self(records.chunks(BATCH).map(grid).collect())
    }

    /// Markers are drawn by this number, and then by their index.
    pub fn group(&self, records: &[[u32; 4]], index: u32) -> u32 {
        let (batch, [x, y, ..]) = (index / BATCH as u32, records[index as usize]);
        let (corner, size) = self.0[batch as usize];
        let cell = UVec2::new(x, y).saturating_sub(corner) / size;
        (batch * SIDE + cell.y) * SIDE + cell.x
    }

    /// The indices of each batch, as they are drawn.
    pub fn batches(&self, records: &[[u32; 4]]) -> impl Iterator<Item = Vec<u32>> {
        (0..records.len()).step_by(BATCH).map(|first| {
            let mut cells = vec![Vec::new(); (SIDE * SIDE) as usize];
            for index in first as u32..records.len().min(first + BATCH) as u32 {
                cells[(self.group(records, index) % (SIDE * SIDE)) as usize].push(index);
            }
            cells.concat()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_marker_is_drawn_once_and_of_two_at_one_spot_the_later_is_on_top() {
        let record = |index: u32| match index % 1000 {
            0 => [0; 4],
            1 => [77, u32::MAX, 0, 1],
            _ => [index.wrapping_mul(2_654_435_761), index.wrapping_mul(40_503), 0, 1],
        };
        let records: Vec<_> = (0..150_000).map(record).collect();
        let order = Order::new(&records);
        let mut drawn: Vec<_> = order.batches(&records).flatten().collect();
        assert!(drawn.is_sorted_by_key(|&index| (order.group(&records, index), index)));
        assert!(drawn.iter().filter(|&index| index % 1000 == 1).is_sorted());
        assert!(!drawn.is_sorted());
        drawn.sort_unstable();
        assert!(drawn.into_iter().eq(0..150_000));
    }
}
