//! Where one stands among the cells of a raster that shows walls.
//!
//! Interpolation turns a wall into a ramp between two cells. Nobody stands on that: a place in the last cell of a roof
//! is on the roof, and one in the first cell of the street is in the street. Positions here are in cells, whose centres
//! are whole numbers.

use glam::{IVec2, Vec2};

use crate::terrain::Tile;

/// A place within this share of a cell from its centre is at the centre. Coordinates are seldom written more exactly.
const AT_CENTRE: f32 = 0.02;

/// By how much rise over run the ground must steepen at a cell for a place to keep off the slope beyond, and for that
/// slope to be no part of the cell's own face.
const WALL: f32 = 1.0;
const OTHER_FACE: f32 = 0.4;

/// Whether a `rise` over a `run` in metres leaves a cell's face, if the ground `behind` the cell rises so much.
fn is_break(rise: f32, behind: f32, run: f32, steepening: f32) -> bool {
    let is_wall = rise.abs() > 2.0 * run.max(1.0);
    is_wall || rise.abs() > 2.0 * behind.abs() + steepening * run.max(0.5)
}

/// The heights of a raster's cells, and the metres from one to the next along each axis.
pub struct CellHeights<F> {
    pub height: F,
    pub metres: Vec2,
}

impl<F: Fn(IVec2) -> f32> CellHeights<F> {
    /// A place, moved off any wall onto the face of its own cell.
    #[inline]
    pub fn foothold(&self, place: Vec2) -> Vec2 {
        let centre = (place + 0.5).floor();
        let mut off = Vec2::select((place - centre).abs().cmplt(Vec2::splat(AT_CENTRE)), Vec2::ZERO, place - centre);
        if off == Vec2::ZERO {
            return centre;
        }
        let (cell, toward) = (centre.as_ivec2(), off.signum().as_ivec2());
        let own = (self.height)(cell);
        let is_wall = |step: IVec2| {
            let [on, back] = [step, -step].map(|step| (self.height)(cell + step) - own);
            is_break(on, back, (step.as_vec2() * self.metres).length(), WALL)
        };
        for axis in 0..2 {
            if off[axis] != 0.0 && is_wall(toward * IVec2::AXES[axis]) {
                off[axis] = 0.0;
            }
        }
        if off.x != 0.0 && off.y != 0.0 && is_wall(toward) {
            let nearer = off.abs().min_position();
            off[nearer] = 0.0;
        }
        centre + off
    }

    /// The interpolated height at a [foothold](Self::foothold), or a void.
    #[inline]
    pub fn level(&self, foothold: Vec2) -> f32 {
        let (corner, share) = (foothold.floor().as_ivec2(), foothold - foothold.floor());
        if share == Vec2::ZERO {
            return (self.height)(corner);
        }
        let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| (self.height)(corner + step));
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        mix(mix(a, b, share.x), mix(c, d, share.x), share.y)
    }

    /// The metres by which the face of a place's cell rises from one cell to the next, along each axis.
    pub fn rises(&self, place: Vec2) -> Vec2 {
        let cell = (place + 0.5).floor().as_ivec2();
        let own = (self.height)(cell);
        Vec2::from([0, 1].map(|axis| {
            let [on, back] = [1, -1].map(|side| ((self.height)(cell + IVec2::AXES[axis] * side) - own) * side as f32);
            match [(on, back), (back, on)].map(|(rise, other)| is_break(rise, other, self.metres[axis], OTHER_FACE)) {
                [false, false] => (on + back) / 2.0,
                [false, true] => on,
                [true, false] => back,
                // A cliff falls on both sides. The top of a wall, or the floor of a gap, is level.
                [true, true] if on * back > 0.0 && Tile::is_ground(on + back) => (on + back) / 2.0,
                [true, true] => 0.0,
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A street up to column 0, and from column 1 on a roof that rises toward the south.
    fn house() -> CellHeights<impl Fn(IVec2) -> f32> {
        CellHeights { height: |at: IVec2| if at.x > 0 { 110.0 + 0.5 * at.y as f32 } else { 100.0 }, metres: Vec2::ONE }
    }

    #[test]
    fn a_place_beside_a_wall_is_on_the_roof_or_in_the_street_and_never_between() {
        let levels = [0.3, 0.49, 0.51, 0.99, 1.4].map(|x| house().level(house().foothold(Vec2::new(x, 2.25))));
        assert_eq!(levels, [100.0, 100.0, 111.125, 111.125, 111.125]);
    }

    #[test]
    fn the_rim_of_a_roof_and_the_foot_of_its_wall_have_the_slopes_of_their_own_faces() {
        assert_eq!([0.0, 1.0].map(|x| house().rises(Vec2::new(x, 2.0))), [Vec2::ZERO, Vec2::new(0.0, 0.5)]);
    }

    #[test]
    fn the_last_cell_before_a_void_has_ground() {
        let edge =
            CellHeights { height: |at: IVec2| if at.x > 0 { Tile::VOID } else { at.x as f32 }, metres: Vec2::ONE };
        assert_eq!((edge.level(edge.foothold(Vec2::new(0.4, 0.3))), edge.rises(Vec2::ZERO)), (0.0, Vec2::X));
    }
}
