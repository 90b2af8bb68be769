//! The order in which a large set is drawn. Pure.
//!
//! A rasteriser is much quicker when successive sprites lie near each other. So each batch of markers is drawn bin by
//! bin of a grid over it. Within a bin, and from batch to batch, later markers still lie on top.

use std::ops::Range;

use glam::{I64Vec2, UVec2};

/// A set of no more markers is drawn as it was given.
pub const BATCH: usize = 65_536;

/// Bins along each side of a batch's grid.
const SIDE: u32 = 32;

const BINS: usize = (SIDE * SIDE) as usize;

/// A marker's **rank** is its place in this order.
pub struct Order {
    batches: Vec<Batch>,
    /// For each rank, the marker's index within its batch.
    members: Vec<u16>,
}

struct Batch {
    corner: UVec2,
    bin_size: UVec2,
    /// The first rank of each bin, and that after the last bin.
    starts: Vec<u32>,
}

/// Markers of successive ranks, and the corners of a box around them.
pub struct Bin {
    pub ranks: Range<u32>,
    pub min: I64Vec2,
    pub max: I64Vec2,
}

impl Batch {
    fn bin_of(&self, &[x, y, ..]: &[u32; 4]) -> usize {
        let bin = UVec2::new(x, y).saturating_sub(self.corner) / self.bin_size;
        (bin.y * SIDE + bin.x) as usize
    }
}

impl Order {
    pub fn new(records: &[[u32; 4]]) -> Self {
        let mut members = vec![0; records.len()];
        let sort = |(first, records): (u32, &[[u32; 4]])| {
            let places = records.iter().filter(|record| record[3] != 0).map(|&[x, y, ..]| UVec2::new(x, y));
            let (min, max) = places.fold((UVec2::MAX, UVec2::ZERO), |(min, max), at| (min.min(at), max.max(at)));
            let mut batch =
                Batch { corner: min, bin_size: max.saturating_sub(min) / SIDE + 1, starts: vec![0; BINS + 1] };
            // A counting sort: sizes, then ends, which filling from behind turns into starts.
            let bins: Vec<_> = records.iter().map(|record| batch.bin_of(record)).collect();
            bins.iter().for_each(|&bin| batch.starts[bin] += 1);
            let mut end = first;
            for start in &mut batch.starts {
                end += *start;
                *start = end;
            }
            for (member, &bin) in bins.iter().enumerate().rev() {
                batch.starts[bin] -= 1;
                members[batch.starts[bin] as usize] = member as u16;
            }
            batch
        };
        let batches = (0..).step_by(BATCH).zip(records.chunks(BATCH)).map(sort).collect();
        Self { batches, members }
    }

    /// Markers are drawn by this number, and then by their index.
    pub fn group(&self, records: &[[u32; 4]], index: u32) -> usize {
        let batch = index as usize / BATCH;
        batch * BINS + self.batches[batch].bin_of(&records[index as usize])
    }

    /// The index of the marker with a rank.
    pub fn marker(&self, rank: u32) -> u32 {
        rank / BATCH as u32 * BATCH as u32 + u32::from(self.members[rank as usize])
    }

    pub fn batches(&self) -> usize {
        self.batches.len()
    }

    /// The corners of a box around all markers.
    pub fn bounds(&self) -> [I64Vec2; 2] {
        self.batches.iter().fold([I64Vec2::MAX, I64Vec2::MIN], |[min, max], batch| {
            let corner = batch.corner.as_i64vec2();
            [min.min(corner), max.max(corner + batch.bin_size.as_i64vec2() * i64::from(SIDE))]
        })
    }

    /// The bins of a batch that touch a box of whole positions, the one that is drawn last first.
    pub fn bins_from_top(&self, batch: usize, min: I64Vec2, max: I64Vec2) -> impl Iterator<Item = Bin> {
        let batch = &self.batches[batch];
        let (corner, size) = (batch.corner.as_i64vec2(), batch.bin_size.as_i64vec2());
        let from = (min - corner).div_euclid(size).max(I64Vec2::ZERO);
        let to = (max - corner).div_euclid(size).min(I64Vec2::splat(i64::from(SIDE) - 1));
        let places = (from.y..=to.y).rev().flat_map(move |y| (from.x..=to.x).rev().map(move |x| I64Vec2::new(x, y)));
        places.map(move |at| {
            let (bin, min) = ((at.y * i64::from(SIDE) + at.x) as usize, corner + at * size);
            Bin { ranks: batch.starts[bin]..batch.starts[bin + 1], min, max: min + size }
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
        let mut drawn: Vec<_> = (0..150_000).map(|rank| order.marker(rank)).collect();
        assert!(drawn.is_sorted_by_key(|&index| (order.group(&records, index), index)));
        assert!(drawn.iter().filter(|&index| index % 1000 == 1).is_sorted());
        assert!(!drawn.is_sorted());
        drawn.sort_unstable();
        assert!(drawn.into_iter().eq(0..150_000));
    }
}
