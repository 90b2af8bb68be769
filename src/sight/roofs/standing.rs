//! What stands on the ground in a surface model that does not say where the ground is.

use glam::IVec2;

use super::sheet::{SIDES, Sheet};

/// The fewest metres by which a roof is above the ground.
pub const LOWEST_ROOF: f32 = 2.0;

/// The ground is looked for in blocks of so many metres, and under buildings of up to so many across.
const BLOCK: f64 = 2.0;
const WIDEST: f64 = 200.0;

/// The share of a building's outline that is a wall, at least.
const WALLED: f64 = 0.25;

/// The ground beneath a surface whose cells are `step` metres across, by the progressive morphological filter of
/// Zhang and others (2003). As the window grows, a hill wears away gradually and a building vanishes at once.
pub fn ground_beneath(tops: &Sheet, step: f64) -> Sheet {
    let side = (BLOCK / step).round().max(1.0) as i32;
    let lowest = |block: IVec2| {
        (0..side * side)
            .map(|cell| tops.at(block * side + IVec2::new(cell % side, cell / side)))
            .fold(f32::NAN, f32::min)
    };
    let mut ground = Sheet::from_fn([IVec2::ZERO, (tops.size + side - 1) / side], lowest);
    let (mut eroded, mut before) = (ground.clone(), ground.clone());
    let sudden = LOWEST_ROOF.max(side as f32 * step as f32);
    for radius in 1..=(WIDEST / 2.0 / (f64::from(side) * step)) as i32 {
        eroded = spread(eroded, 1, f32::min);
        let opened = spread(eroded.clone(), radius, f32::max);
        for ((ground, &before), &opened) in ground.heights.iter_mut().zip(&before.heights).zip(&opened.heights) {
            *ground = if before - opened > sudden { opened } else { *ground };
        }
        before = opened;
    }
    Sheet::from_fn([tops.min, tops.min + tops.size], |cell| ground.at((cell - tops.min) / side))
}

/// The least or the most within a square around each cell. Each pass about triples the width that is covered.
fn spread(mut sheet: Sheet, radius: i32, pick: impl Fn(f32, f32) -> f32) -> Sheet {
    let (width, mut covered) = (sheet.size.x as usize, 0);
    let mut both_ways = {
        let mut before = Vec::new();
        move |cells: &mut [f32], shift: usize| {
            cells.clone_into(&mut before);
            let shift = shift.min(cells.len());
            cells.iter_mut().zip(&before[shift..]).for_each(|(cell, &other)| *cell = pick(*cell, other));
            cells[shift..].iter_mut().zip(&before).for_each(|(cell, &other)| *cell = pick(*cell, other));
        }
    };
    while covered < radius as usize {
        // No farther than is covered, so that nothing is lost at the sheet's edge.
        let shift = (covered + 1).min(radius as usize - covered);
        sheet.heights.chunks_mut(width).for_each(|row| both_ways(row, shift));
        both_ways(&mut sheet.heights, shift * width);
        covered += shift;
    }
    sheet
}

/// Whether the surface falls like a wall around enough of a `part` of it.
pub fn has_walls(tops: &Sheet, part: &Sheet, step: f64) -> bool {
    let (reach, steep) = ((1.5 / step).ceil() as i32, (1.2 * step).max(1.0) as f32);
    let (mut edges, mut walls) = (0.0, 0.0);
    for place in (0..part.heights.len()).map(|cell| part.place(cell)).filter(|&place| !part.at(place).is_nan()) {
        for side in SIDES.into_iter().filter(|&side| part.at(place + side).is_nan()) {
            let height = |ahead: i32| tops.at(part.min - tops.min + place + side * ahead);
            edges += 1.0;
            walls += f64::from((-reach..=reach).any(|ahead| height(ahead) - height(ahead + 1) > steep));
        }
    }
    walls > WALLED * edges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hall_on_a_hill_stands_out_and_the_hill_does_not() {
        let is_hall = |cell: IVec2| (cell - 150).abs().cmplt(IVec2::new(40, 30)).all();
        let hill = |cell: IVec2| 60.0 - 0.3 * (cell - 100).as_vec2().length();
        let tops =
            Sheet::from_fn([IVec2::ZERO, IVec2::splat(300)], |cell| if is_hall(cell) { 62.0 } else { hill(cell) });
        let ground = ground_beneath(&tops, 1.0);
        let stands = |cell: usize| tops.heights[cell] - ground.heights[cell] > LOWEST_ROOF;
        assert!((0..tops.heights.len()).all(|cell| stands(cell) == is_hall(tops.place(cell))));
    }
}
