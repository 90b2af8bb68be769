//! The crowns on a sheet: whatever stands above the ground and is neither a roof nor a bridge.

use super::{
    roofs::Roofs,
    sheet::{LINES, RIM, Sheet, neighbours, plane},
    tally::{Kind, Returns, storey},
};

/// The metres by which a crown's top is at least above the ground, above a roof, and above a bridge with its traffic.
const OVER_GROUND: f32 = 2.0;
const OVER_ROOF: f32 = 1.0;
const OVER_DECK: f32 = 4.0;

/// A point that is so many metres above all the leaves beside it is a bird or noise.
const HIGHEST_TWIG: f32 = 4.0;

/// A crown is at least so many metres deep, and so many above what it stands on.
const LEAST_DEPTH: f32 = 0.5;
const LEAST_CLEARANCE: f32 = 0.3;

/// The underside and the top of each cell's crown, or NaN.
pub fn crowns(sheet: &Sheet, ground: &[f32], roofs: &Roofs) -> Vec<[f32; 2]> {
    let leaves = |index: usize| {
        let mut both = *sheet.of(index, Kind::Stopped);
        both.add(sheet.of(index, Kind::Pierced));
        both
    };
    let lowest_top = |index: usize| {
        (ground[index] + OVER_GROUND).max(roofs.tops[index] + OVER_ROOF).max(roofs.decks[index][1] + OVER_DECK)
    };
    let tops = plane(RIM - 1, f32::NAN, |index| match leaves(index) {
        own if own.high >= lowest_top(index) && (!sheet.is_coarse() || fills(sheet, &own, ground[index], index)) => {
            own.high
        }
        _ => f32::NAN,
    });
    let has_leaves = |cell: usize| !tops[cell].is_nan();
    plane(RIM, [f32::NAN; 2], |index| {
        let leafy = || neighbours(index).into_iter().filter(|&cell| has_leaves(cell));
        let top = match (has_leaves(index), leafy().count()) {
            (true, _) if sheet.is_coarse() => tops[index],
            (_, 0 | 1) => f32::NAN,
            (has_own, count) => {
                let hit = neighbours(index).into_iter().filter(|&cell| sheet.has_points(cell)).count();
                let is_between = LINES.iter().any(|&(step, _)| has_leaves(index - step) && has_leaves(index + step));
                let is_hole = is_between && if sheet.has_points(index) { count >= 6 } else { 2 * count > hit };
                match has_own {
                    // A mast or a wire has fewer neighbours.
                    true if 8 * count >= 3 * hit => {
                        tops[index].min(leafy().map(|cell| tops[cell]).fold(f32::MIN, f32::max) + HIGHEST_TWIG)
                    }
                    false if is_hole && !sheet.is_coarse() => {
                        leafy().map(|cell| tops[cell]).sum::<f32>() / count as f32
                    }
                    _ => f32::NAN,
                }
            }
        };
        if top >= lowest_top(index) {
            // Few pulses get far down, so a cell borrows its neighbours' points.
            let mut near = leaves(index);
            leafy().filter(|_| !sheet.is_coarse()).for_each(|cell| near.add(&leaves(cell)));
            let floor = ground[index].max(roofs.tops[index]).max(roofs.decks[index][1]);
            [underside(&near, floor, top), top]
        } else {
            [f32::NAN; 2]
        }
    })
}

/// Whether the `leaves` of a coarse cell fill enough of it to count.
fn fills(sheet: &Sheet, leaves: &Returns, ground: f32, index: usize) -> bool {
    let others: f32 = [Kind::Ground, Kind::Building].iter().map(|&kind| sheet.of(index, kind).count as f32).sum();
    let share_of_height = (leaves.mean() - ground) / (leaves.high - ground);
    share_of_height * leaves.count as f32 >= 0.15 * (leaves.count as f32 + others)
}

/// The lowest leaves that are over head height, or lower ones where they go on down without a gap, as a hedge's do.
fn underside(leaves: &Returns, floor: f32, top: f32) -> f32 {
    let has = |metre: f32| leaves.storeys >> storey(metre) & 1 == 1;
    let mut metre = (floor + OVER_GROUND).round().max(top.floor() - 60.0);
    while metre + 1.0 <= top && !has(metre) {
        metre += 1.0;
    }
    while metre - 1.0 > floor.max(top - 62.0) && has(metre - 1.0) {
        metre -= 1.0;
    }
    let level = if leaves.low.floor() == metre { leaves.low } else { metre + 0.5 };
    level.min(top - LEAST_DEPTH).max(floor + LEAST_CLEARANCE)
}
