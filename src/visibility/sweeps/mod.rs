//! The sweep: the skyline's slope toward one azimuth, for every point of a block at once.
//!
//! Parallel **lines**, one texel apart, run over the terrain from the sunward side, a row of texels at a time. Each
//! remembers just enough of the ground that it has passed to name the **occluder** of a point that it meets: the
//! ground that stands highest in that point's sky. A point takes the occluders of the lines to either side, and looks
//! at its own nearest ground itself. `docs/architecture.md` draws this, and gives the sources.
//!
//! | A line remembers | And so serves | In |
//! |---|---|---|
//! | The one best occluder | One sun | [`ceiling`] |
//! | The upper convex hull | Every altitude | [`hull`] |
//!
//! Heights on a line are lowered by the earth's drop from the block's centre, in which terms light runs straight.
//! The coarsest ring is swept first, and each finer one begins with what the last remembers.

mod candidates;
mod ceiling;
mod hull;
mod lines;
mod mosaic;
mod own_cells;
mod plain;
mod points;
mod strips;

use std::ops::Range;

pub use self::{
    lines::{Aim, Direction},
    mosaic::{Axis, BlockRings, Surface},
    plain::{PlainLines, PlainSweeps},
    points::{Group, Points},
    strips::sweep,
};

/// The numbers that the GPU's sweep shares with this one, as WGSL writes them.
pub fn shared_constants() -> [(&'static str, String); 3] {
    [
        ("SAME_EYE", format!("{:?}", candidates::SAME_EYE)),
        ("GRAZING", format!("{:?}", hull::GRAZING)),
        ("BLEND", format!("{:?}", hull::Hulls::BLEND)),
    ]
}

/// An occluder for each line: its lowered height, and how many metres sunward of the block's centre it lies.
#[derive(Clone)]
struct Occluders {
    height: Vec<f32>,
    sunward: Vec<f32>,
}

impl Occluders {
    /// So far and so low that it hides nothing: 45° below the horizontal.
    const NOTHING: [f32; 2] = [-1e7, 1e7];

    fn new(lines: usize) -> Self {
        Self { height: vec![Self::NOTHING[0]; lines], sunward: vec![Self::NOTHING[1]; lines] }
    }

    #[inline(always)]
    fn get(&self, line: usize) -> [f32; 2] {
        [self.height[line], self.sunward[line]]
    }

    #[inline(always)]
    fn set(&mut self, line: usize, occluder: [f32; 2]) {
        [self.height[line], self.sunward[line]] = occluder;
    }
}

/// What the lines remember of the ground that they have passed.
trait Memory: Send {
    /// Between two lines, an occluder counts in proportion to its distance, up to so many rows.
    const BLEND: f32;

    /// The memory of so many finer lines. `parent` says where each lies among the present ones.
    fn refined(&self, lines: usize, parent: impl Fn(usize) -> f32) -> Self;

    /// Takes in a row of ground: one lowered height for each of `lines`.
    fn pass(&mut self, lines: Range<usize>, heights: &[f32], sunward: f32);

    /// How many rows behind the last one passed lie the points whose occluders are known.
    fn lag(&self) -> i32;

    /// Finds the occluders for those points. `eyes` gives each line's lowered eye there, and how far sunward that is.
    fn aim(&mut self, _lines: Range<usize>, _eyes: impl FnOnce(&mut [f32]) -> f32) {}

    fn occluders(&self) -> &Occluders;

    /// The eye that each line's occluder was found for, if another eye might have another.
    fn eyes(&self) -> Option<&[f32]> {
        None
    }

    /// A line's occluder for another eye, which is a lowered height and a distance sunward.
    fn occluder_for(&self, line: usize, _eye: [f32; 2]) -> [f32; 2] {
        self.occluders().get(line)
    }
}
