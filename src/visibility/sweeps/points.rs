//! The points of a block in the order in which a sweep meets them.

use std::ops::Range;

use glam::Vec2;

use super::Axis;
use crate::visibility::{
    indices::are_evenly_spaced,
    lanes::{LANES, Lanes, each},
};

/// Sixteen points in one row of texels. The last of a row is repeated to fill its group.
#[derive(Clone, Copy, Default)]
pub struct Group {
    /// In texels from the block's centre.
    pub across: Lanes,
    pub along: Lanes,
    /// Metres above sea level.
    pub eye: Lanes,
}

/// The points on known ground, row by row along an axis.
pub struct Points {
    pub axis: Axis,
    /// The metres by which the eyes are above the surface.
    pub height: f32,
    /// Whether one may stand on a roof, and the next in the street.
    pub eyes_differ: bool,
    pub groups: Vec<Group>,
    /// For each group that is [evenly spaced](are_evenly_spaced), its first and last `across`, and its `along`. That is so where cells are
    /// the texels.
    pub(super) even: Vec<Option<[f32; 3]>>,
    /// For each lane of each group, the number of its point.
    pub numbers: Vec<u32>,
    /// The first row, counted from the block's centre.
    pub(super) first_row: i32,
    pub(super) rows: Vec<Row>,
}

#[derive(Clone)]
pub(super) struct Row {
    pub groups: Range<usize>,
    /// The least and the most `across`.
    pub extent: [f32; 2],
}

impl Points {
    /// `places` are in texels east and south of the block's centre. One whose eye is NaN is left out.
    pub fn new(axis: Axis, places: &[Vec2], eyes: &[f32], height: f32, eyes_differ: bool) -> Self {
        // A cast rounds toward zero, which is down once the value has been made positive.
        const MIDDLE: u16 = 2048;
        let row_of: Vec<_> =
            places.iter().map(|at| (axis.order(at.to_array())[1] + f32::from(MIDDLE)) as u16).collect();
        let (first, last) = row_of.iter().fold((u16::MAX, 0), |(first, last), &row| (first.min(row), last.max(row)));
        let known = || {
            (0u32..)
                .zip(&row_of)
                .zip(eyes)
                .filter(|(_, eye)| !eye.is_nan())
                .map(|((number, row), _)| (number, usize::from(row - first)))
        };

        // A counting sort, which keeps neighbours together.
        let mut next = vec![0usize; (first..=last).count()];
        known().for_each(|(_, row)| next[row] += 1);
        let (mut rows, mut count) = (Vec::new(), 0);
        for next in &mut next {
            let groups = count..count + next.div_ceil(LANES);
            (*next, count) = (groups.start * LANES, groups.end);
            rows.push(Row { groups, extent: [0.0; 2] });
        }
        let mut numbers = vec![0; count * LANES];
        for (number, row) in known() {
            numbers[next[row]] = number;
            next[row] += 1;
        }

        let (mut groups, mut even) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (row, end) in rows.iter_mut().zip(next).filter(|(row, _)| !row.groups.is_empty()) {
            let last = numbers[end - 1];
            numbers[end..row.groups.end * LANES].fill(last);
            let (mut least, mut most) = ([f32::MAX; LANES], [f32::MIN; LANES]);
            for numbers in &numbers.as_chunks::<LANES>().0[row.groups.clone()] {
                let at = each(|lane| places[numbers[lane] as usize]);
                let [across, along] = axis.order([Lanes(each(|lane| at[lane].x)), Lanes(each(|lane| at[lane].y))]);
                least = each(|lane| least[lane].min(across.0[lane]));
                most = each(|lane| most[lane].max(across.0[lane]));
                even.push(are_evenly_spaced(&across, &along).then_some([across.0[0], across.0[LANES - 1], along.0[0]]));
                groups.push(Group { across, along, eye: Lanes(each(|lane| eyes[numbers[lane] as usize])) });
            }
            row.extent = [least.into_iter().fold(f32::MAX, f32::min), most.into_iter().fold(f32::MIN, f32::max)];
        }
        Self { axis, height, eyes_differ, groups, even, numbers, first_row: i32::from(first) - i32::from(MIDDLE), rows }
    }
}
