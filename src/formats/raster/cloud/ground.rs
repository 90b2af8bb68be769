//! The bare ground of a sheet: from the points that are classed as ground, or else from the lowest, with its gaps filled.

use super::{
    sheet::{LINES, REACH, SIDE, Sheet, around, nearest, neighbours, plane, smoothed, within},
    tally::Kind,
};

/// Where a smaller share of the cells with points has any that are classed as ground, those are not relied on.
const LEAST_CLASSED: f32 = 0.005;

pub struct Ground {
    /// NaN beyond the cloud, and in the outer [`REACH`] cells.
    pub heights: Vec<f32>,
    /// Whether it is from classed points.
    pub is_classed: bool,
}

impl Ground {
    pub fn of(sheet: &Sheet) -> Self {
        let classed = within(0).filter(|&index| sheet.of(index, Kind::Ground).any()).count();
        let is_classed =
            classed as f32 >= LEAST_CLASSED * within(0).filter(|&index| sheet.has_points(index)).count() as f32;
        let mut measured = plane(0, f32::NAN, |index| sheet.of(index, Kind::Ground).mean());
        if !is_classed {
            measured
                .iter_mut()
                .zip(lowest_points(sheet))
                .filter(|(own, _)| own.is_nan())
                .for_each(|(own, low)| *own = low);
        }
        let measured = smoothed(&measured);
        let has_points = plane(0, false, |index| sheet.has_points(index));
        let heights = plane(REACH, f32::NAN, |index| match measured[index] {
            height if !height.is_nan() => height,
            _ if has_points[index] || is_gap(sheet, &has_points, index) => filled(sheet, &measured, index),
            void => void,
        });
        Self { heights, is_classed }
    }
}

/// Whether a cell without points lies among the cloud's, as water or the shadow of a house does, and not beyond it.
fn is_gap(sheet: &Sheet, has_points: &[bool], index: usize) -> bool {
    let is_between =
        |&(step, _): &(usize, f32)| nearest(index, step, |cell| has_points[cell]).iter().all(Option::is_some);
    sheet.is_in_a_file(index) && (sheet.coarse_cell(index).is_inner || LINES.iter().any(is_between))
}

/// The ground of a cell that has none of its own: between the nearest on each line through it, which keeps a slope
/// even. In a wider gap it is that of the coarser level.
fn filled(sheet: &Sheet, measured: &[f32], index: usize) -> f32 {
    let (mut sum, mut weights, mut one_sided) = (0.0, 0.0, f32::NAN);
    for (step, length) in LINES {
        match nearest(index, step, |cell| !measured[cell].is_nan()) {
            [Some((before, back)), Some((after, on))] => {
                let weight = (length * (back + on)).powi(-2);
                sum += weight * (measured[before] * on + measured[after] * back) / (back + on);
                weights += weight;
            }
            [Some((cell, _)), None] | [None, Some((cell, _))] => one_sided = one_sided.min(measured[cell]),
            [None, None] => {}
        }
    }
    let lowest_point = sheet.returns[index].iter().fold(f32::MAX, |low, returns| low.min(returns.low));
    let height = match sheet.coarse_ground(index) {
        _ if weights > 0.0 => sum / weights,
        Some((coarse, _)) => coarse,
        None if one_sided.is_nan() && lowest_point < f32::MAX => lowest_point,
        None => one_sided,
    };
    // A roof has no ground above it.
    let roof = sheet.of(index, Kind::Building);
    if roof.any() { height.min(roof.high) } else { height }
}

/// The ground where no class tells it. The lowest last return of a cell is ground if it lies near the ground of the
/// coarser level, whose cells are too large for most roofs, and not much above the lowest around it. This is the idea
/// of the multi-resolution filters that begin with Axelsson (2000).
fn lowest_points(sheet: &Sheet) -> Vec<f32> {
    let metres = sheet.metres;
    let lows = plane(0, f32::NAN, |index| {
        let stopped = sheet.of(index, Kind::Stopped);
        let is_one_face = stopped.high - stopped.low < 0.2 + 0.3 * metres.min(2.0);
        if is_one_face { stopped.mean() } else { stopped.low }
    });
    // The metres above the coarser ground, of those that may be ground.
    let rises = plane(1, f32::NAN, |index| {
        let others = neighbours(index).map(|cell| lows[cell]);
        let is_pit = others.iter().filter(|low| !low.is_nan()).count() >= 5
            && lows[index] < others.into_iter().fold(f32::MAX, f32::min) - 2.0 - 0.1 * metres;
        match sheet.coarse_ground(index) {
            // A lone point far beneath the others is noise. One amid roofs or leaves may be the floor of a yard.
            Some((coarse, _)) if is_pit && lows[index] < coarse - 1.0 => f32::NAN,
            Some((coarse, relief)) if lows[index] - coarse <= 0.3 + 0.5 * metres + relief => lows[index] - coarse,
            None if !is_pit => 0.0 * lows[index],
            _ => f32::NAN,
        }
    });
    let mut ground = vec![f32::NAN; SIDE * SIDE];
    for index in within(3).filter(|&index| !rises[index].is_nan()) {
        let lowest = around(index).map(|cell| rises[cell]).fold(f32::MAX, f32::min);
        let relief = sheet.coarse_ground(index).map_or(0.0, |(_, relief)| relief);
        if rises[index] - lowest <= 0.2 + 0.3 * metres + 0.5 * relief {
            ground[index] = lows[index];
        }
    }
    ground
}
