//! Evens the rims of roofs. Where a wall runs along a row of cells, chance decides which of them count as roof. That
//! leaves teeth, and between them gaps that no sun would reach.

use super::sheet::{REACH, SIDE, within};

/// A step of more metres between two cells is a wall.
const LOWEST_WALL: f32 = 2.0;

/// A tooth or a gap is one cell deep, and at most so many metres wide. A wider one is taken for the building's shape.
const WIDEST: f32 = 1.0;

#[derive(Clone, Copy)]
enum Flaw {
    Tooth,
    Gap,
}

/// The `tops` of roofs, which are NaN in the open, without gaps and teeth. The narrowest of both kinds go first, so
/// that a row becomes what most of it is, as in an alternating sequential filter. It begins with teeth, since
/// a cell that is only partly under a roof is more often taken for roof than not.
pub fn evened(mut tops: Vec<f32>, ground: &[f32], metres: f32) -> Vec<f32> {
    let rounds = (1..=(WIDEST / metres) as usize).flat_map(|widest| [(Flaw::Tooth, widest), (Flaw::Gap, widest)]);
    let mut levels: Vec<_> = tops.iter().zip(ground).map(|(top, &ground)| top.max(ground)).collect();
    for (flaw, widest) in rounds {
        // Few cells are at a wall, and those are quick to find.
        let mut mended = Vec::new();
        within(REACH).filter(|&index| is_at_wall(&levels, index)).for_each(|index| {
            mended.extend(flank(&levels, index, flaw, widest).map(|flank| (index, tops[flank])));
        });
        for (index, top) in mended {
            (tops[index], levels[index]) = (top, top.max(ground[index]));
        }
    }
    tops
}

fn is_at_wall(levels: &[f32], index: usize) -> bool {
    let sides = [index - SIDE, index - 1, index + 1, index + SIDE];
    sides.into_iter().any(|side| (levels[side] - levels[index]).abs() > LOWEST_WALL)
}

/// If a cell is part of a flaw that is at most `widest` cells wide: the cell beside the flaw that is nearest in level.
fn flank(levels: &[f32], index: usize, flaw: Flaw, widest: usize) -> Option<usize> {
    // How far the flaw stands above a cell, or lies below it.
    let step_to = |cell: usize| match flaw {
        Flaw::Tooth => levels[index] - levels[cell],
        Flaw::Gap => levels[cell] - levels[index],
    };
    let is_across_wall = |cell: usize| step_to(cell) > LOWEST_WALL;
    [(1, SIDE), (SIDE, 1)].into_iter().find_map(|(along, across)| {
        // The cell in the next row by which the flaw is joined to its own roof or street.
        let joined = match [index - across, index + across].map(is_across_wall) {
            [true, false] => index + across,
            [false, true] => index - across,
            _ => return None,
        };
        let back = (1..=widest).find(|steps| is_across_wall(index - steps * along))?;
        let on = (1..=widest + 1 - back).find(|steps| is_across_wall(index + steps * along))?;
        let flanks = [index - back * along, index + on * along];
        // The end of a thin wall or of an alley is no flaw: that goes on as narrow as it is.
        let is_shallow = flanks.iter().any(|&flank| !is_across_wall(flank + joined - index));
        flanks.into_iter().min_by(|&a, &b| step_to(a).total_cmp(&step_to(b))).filter(|_| is_shallow)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Evens a drawing in cells of half a metre, whose digits are roofs in storeys.
    fn evened_rows<const N: usize>(rows: [&str; N]) -> [String; N] {
        let cell = |row: usize, column: usize| (20 + row) * SIDE + 20 + column;
        let mut tops = vec![f32::NAN; SIDE * SIDE];
        for (row, text) in rows.iter().enumerate() {
            for (column, sign) in text.chars().enumerate() {
                tops[cell(row, column)] = sign.to_digit(10).map_or(f32::NAN, |storeys| 3.0 * storeys as f32);
            }
        }
        let tops = evened(tops, &vec![0.0; SIDE * SIDE], 0.5);
        let sign = |top: f32| if top.is_nan() { '.' } else { char::from(b'0' + (top / 3.0) as u8) };
        std::array::from_fn(|row| (0..rows[row].len()).map(|column| sign(tops[cell(row, column)])).collect())
    }

    #[test]
    fn a_ragged_wall_becomes_straight_above_a_street_and_above_a_lower_roof() {
        let (upper, lower) = ("22222222222222", "11111111111111");
        let ragged = ["..2..222.22222", upper, upper, upper, "11211122212222", lower];
        let straight = [".....222222222", upper, upper, upper, "11111122222222", lower];
        assert_eq!(evened_rows(ragged), straight);
    }

    #[test]
    fn a_chimney_a_thin_wall_an_alley_and_a_recess_keep_their_shapes() {
        let shapes = [
            "111111111...111.111.......",
            "113311111111111.111.......",
            "113311111111111.1111111111",
            "1111111111111111111.......",
            "1111111111111111111.......",
        ];
        assert_eq!(evened_rows(shapes), shapes);
    }
}
