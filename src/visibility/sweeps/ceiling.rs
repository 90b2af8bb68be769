//! The shadow ceiling: for one sun, a running maximum of height less distance times the sun's slope.

use std::ops::Range;

use super::{Memory, Occluders};

pub struct Ceiling {
    slope: f32,
    lag: i32,
    /// The ground that throws the highest shadow on each line.
    best: Occluders,
}

impl Ceiling {
    pub fn new(slope: f32, lag: i32) -> Self {
        Self { slope, lag, best: Occluders::new(2) }
    }
}

impl Memory for Ceiling {
    /// That blends the heights of the two shadows.
    const BLEND: f32 = f32::INFINITY;

    fn refined(&self, lines: usize, parent: impl Fn(usize) -> f32) -> Self {
        let mut best = Occluders::new(lines);
        for line in 0..lines {
            let at = parent(line);
            let index = (at as usize).min(self.best.height.len() - 2);
            best.set(
                line,
                match [index, index + 1].map(|line| self.best.get(line)) {
                    [Occluders::NOTHING, only] | [only, Occluders::NOTHING] => only,
                    [left, right] => [0, 1].map(|part| left[part] + (right[part] - left[part]) * (at - index as f32)),
                },
            );
        }
        Self { best, ..*self }
    }

    #[inline(always)]
    fn pass(&mut self, lines: Range<usize>, heights: &[f32], sunward: f32) {
        let best = self.best.height[lines.clone()].iter_mut().zip(&mut self.best.sunward[lines]);
        for ((top, distance), &height) in best.zip(heights) {
            let higher = height > *top - (*distance - sunward) * self.slope;
            (*top, *distance) = if higher { (height, sunward) } else { (*top, *distance) };
        }
    }

    fn lag(&self) -> i32 {
        self.lag
    }

    #[inline(always)]
    fn occluders(&self) -> &Occluders {
        &self.best
    }
}
