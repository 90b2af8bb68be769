use std::ops::Range;

use glam::DVec2;

use crate::geo::{TILE_SIZE, TileId, texels_at};

/// One polygon on the Mercator square, with its holes.
pub struct Footprint {
    rings: Vec<Vec<DVec2>>,
    pub min: DVec2,
    pub max: DVec2,
    /// Metres from the ground to the roof.
    pub height: f32,
}

impl Footprint {
    /// The polygon whose outline is the first of `rings`, unless that encloses nothing. Rings need not be closed.
    pub fn new(rings: Vec<Vec<DVec2>>, height: f32) -> Option<Self> {
        let outline = rings.first().filter(|outline| outline.len() >= 3)?;
        let (min, max) = outline.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        (min.cmplt(max).all() && height > 0.0).then_some(Self { rings, min, max, height })
    }

    pub fn middle(&self) -> DVec2 {
        (self.min + self.max) / 2.0
    }

    /// Whether it reaches into a tile, and is no smaller than a texel there: else it would be drawn far too wide.
    pub fn shows_in(&self, id: TileId) -> bool {
        let (min, max) = id.area().extent();
        self.min.cmplt(max).all()
            && self.max.cmpgt(min).all()
            && (self.max - self.min).max_element() * texels_at(id.z) >= 1.0
    }

    /// Calls `paint` with each run of a tile's texels, numbered row by row, whose centres lie inside.
    pub fn fill(&self, id: TileId, mut paint: impl FnMut(Range<usize>)) {
        let (corner, texels) = (id.area().extent().0, texels_at(id.z));
        let next_centre = |at: f64| ((at - 0.5).ceil() as usize).min(TILE_SIZE);
        let mut crossings = Vec::new();
        for ring in &self.rings {
            for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                let [from, to] = [from, to].map(|at| (at - corner) * texels);
                for row in next_centre(from.y.min(to.y))..next_centre(from.y.max(to.y)) {
                    let x = from.x + (to.x - from.x) * (row as f64 + 0.5 - from.y) / (to.y - from.y);
                    crossings.push(row * TILE_SIZE + next_centre(x));
                }
            }
        }
        // Every row is crossed an even number of times, so pairs never span two rows.
        crossings.sort_unstable();
        crossings.chunks_exact(2).for_each(|ends| paint(ends[0]..ends[1]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_courtyard_stays_open_and_what_lies_beyond_the_tile_is_cut_off() {
        let square = |min: f64, max: f64| {
            [(min, min), (max, min), (max, max), (min, max)].map(|at| DVec2::from(at) / texels_at(1)).to_vec()
        };
        let footprint = Footprint::new(vec![square(246.2, 300.0), square(250.0, 252.0)], 5.0).unwrap();
        let mut texels = Vec::new();
        footprint.fill(TileId { z: 1, x: 0, y: 0 }, |run| texels.extend(run));
        assert_eq!((texels.len(), texels[0]), (10 * 10 - 2 * 2, 246 * 256 + 246));
        assert!(!texels.contains(&(251 * 256 + 251)));
    }
}
