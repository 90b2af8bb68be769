//! The upper convex hull of the ground that a line has passed. A place's horizon is its tangent to that hull.
//!
//! A hull is a stack. New ground pops the vertices that it hides, and the vertex that then lies on top is its tangent.
//! Each sample is pushed once and popped at most once, so a horizon costs constant time on average.

use std::ops::Range;

use super::{Memory, Occluders};
use crate::visibility::lanes::LANES;

/// Lies beneath [`Occluders::NOTHING`] on every stack, and keeps it from being popped.
const GUARD: [f32; 2] = [-1e20, 2e7];

/// Ground that stands above a line's tangent by less than this slope, 0.006°, counts as hidden. Without that, the
/// earth's curve would make every texel of a sea a vertex.
pub const GRAZING: f32 = 1e-4;

pub struct Hulls {
    /// The stacks, level by level: the vertex beneath another lies as many places before it as there are lines.
    vertices: Vec<[f32; 2]>,
    /// Where each stack's top is.
    tops: Vec<u32>,
    /// A copy of those tops, which are the tangents of `last`.
    tangents: Occluders,
    /// The last ground on each line. It is stacked only if the next does not hide it.
    last: Occluders,
    /// Room for the lines that have more to pop.
    popping: Vec<u32>,
    /// Room for whether each line's last ground is hidden.
    hidden: Vec<u32>,
    raised: Option<Raised>,
}

/// For eyes that are above the ground, or that do not look at the nearest rows, and so have tangents of their own.
struct Raised {
    lag: i32,
    eyes: Vec<f32>,
    /// Where each line's tangent was last found.
    places: Vec<u32>,
    tangents: Occluders,
}

/// Whether `near` lies on or below the line of sight from `eye` to `far`.
#[inline(always)]
fn is_beneath(eye: [f32; 2], near: [f32; 2], far: [f32; 2]) -> bool {
    // Where a line changes rings, the coarser one may have run a little farther. The finer one then replaces it.
    ((near[0] - eye[0]) * (far[1] - eye[1]) <= (far[0] - eye[0]) * (near[1] - eye[1])) | (near[1] <= eye[1])
}

impl Hulls {
    /// `lag` is as [`Lines::lag`](super::lines::Lines::lag) gives it.
    pub fn new(lag: i32) -> Self {
        Self::empty(1, (lag > 0).then_some(lag))
    }

    fn empty(lines: usize, lag: Option<i32>) -> Self {
        let tops: Vec<_> = (lines as u32..2 * lines as u32).collect();
        let (eyes, tangents) = (vec![0.0; lines + LANES], Occluders::new(lines));
        Self {
            vertices: [vec![GUARD; lines], vec![Occluders::NOTHING; lines]].concat(),
            raised: lag.map(|lag| Raised { lag, eyes, places: tops.clone(), tangents: tangents.clone() }),
            tops,
            last: tangents.clone(),
            tangents,
            popping: vec![0; lines],
            hidden: vec![0; lines],
        }
    }

    /// Makes room for two more vertices above `top`.
    #[inline(always)]
    fn make_room(&mut self, top: u32) {
        if self.vertices.len() <= top as usize + 2 * self.tops.len() {
            self.vertices.resize(top as usize + 8 * self.tops.len(), GUARD);
        }
    }
}

impl Memory for Hulls {
    const BLEND: f32 = 8.0;

    fn refined(&self, lines: usize, parent: impl Fn(usize) -> f32) -> Self {
        let (mut finer, coarse) = (Self::empty(lines, self.raised.as_ref().map(|raised| raised.lag)), self.tops.len());
        let parents: Vec<_> = (0..lines).map(|line| ((parent(line) + 0.5) as usize).min(coarse - 1)).collect();
        for (line, &parent) in parents.iter().enumerate() {
            finer.tops[line] = self.tops[parent] / coarse as u32 * lines as u32 + line as u32;
            finer.tangents.set(line, self.tangents.get(parent));
            finer.last.set(line, self.last.get(parent));
        }
        let levels = finer.tops.iter().fold(0, |deepest, &top| top.max(deepest)) as usize / lines + 1;
        finer.vertices.reserve((levels + 16) * lines);
        for level in self.vertices.chunks_exact(coarse).take(levels).skip(2) {
            finer.vertices.extend(parents.iter().map(|&parent| level[parent]));
        }
        finer
    }

    /// Whether a line pops is as good as random, so no branch asks. All lines try once together; those that popped
    /// are listed and try again, until none is left.
    #[inline(always)]
    fn pass(&mut self, lines: Range<usize>, heights: &[f32], sunward: f32) {
        self.make_room(self.tops[lines.clone()].iter().fold(0, |deepest, &top| top.max(deepest)));
        let (level, count) = (self.tops.len() as u32, heights.len());
        let [last_height, last_sunward, tangent_height, tangent_sunward] =
            [&mut self.last.height, &mut self.last.sunward, &mut self.tangents.height, &mut self.tangents.sunward]
                .map(|values| &mut values[lines.start..][..count]);
        let (tops, hidden) = (&mut self.tops[lines.start..][..count], &mut self.hidden[..count]);
        let (vertices, popping) = (&mut self.vertices[..], &mut self.popping[..]);

        for line in 0..count {
            let last = [last_height[line] - (last_sunward[line] - sunward) * GRAZING, last_sunward[line]];
            let tangent = [tangent_height[line], tangent_sunward[line]];
            hidden[line] = u32::from(is_beneath([heights[line], sunward], last, tangent));
        }
        let mut listed = 0;
        for line in 0..count {
            vertices[(tops[line] + level) as usize] = [last_height[line], last_sunward[line]];
            popping[listed] = line as u32;
            listed += hidden[line] as usize;
        }
        for line in 0..count {
            tops[line] += level * (1 - hidden[line]);
        }
        tangent_height.copy_from_slice(last_height);
        tangent_sunward.copy_from_slice(last_sunward);
        last_height.copy_from_slice(heights);
        last_sunward.fill(sunward);

        while listed > 0 {
            for place in 0..std::mem::take(&mut listed) {
                let line = popping[place] as usize;
                let top = tops[line];
                let (near, far) = (vertices[top as usize], vertices[(top - level) as usize]);
                let pops = is_beneath([heights[line], sunward], near, far);
                [tangent_height[line], tangent_sunward[line]] = near;
                tops[line] = top - level * u32::from(pops);
                popping[listed] = line as u32;
                listed += usize::from(pops);
            }
        }
    }

    fn lag(&self) -> i32 {
        self.raised.as_ref().map_or(0, |raised| raised.lag)
    }

    #[inline(always)]
    fn aim(&mut self, lines: Range<usize>, eyes: impl FnOnce(&mut [f32]) -> f32) {
        let Some(raised) = &mut self.raised else { return };
        let (sunward, level) = (eyes(&mut raised.eyes), self.tops.len());
        for line in lines {
            let end = self.tops[line] as usize + level;
            self.vertices[end] = self.last.get(line);
            let at = tangent(&self.vertices, level, [raised.places[line] as usize, end], [raised.eyes[line], sunward]);
            raised.places[line] = at as u32;
            raised.tangents.set(line, self.vertices[at]);
        }
    }

    #[inline(always)]
    fn occluders(&self) -> &Occluders {
        self.raised.as_ref().map_or(&self.tangents, |raised| &raised.tangents)
    }

    #[inline(always)]
    fn eyes(&self) -> Option<&[f32]> {
        self.raised.as_ref().map(|raised| &raised.eyes[..])
    }

    #[inline(always)]
    fn occluder_for(&self, line: usize, eye: [f32; 2]) -> [f32; 2] {
        let (Some(raised), level) = (&self.raised, self.tops.len()) else { return self.tangents.get(line) };
        let places = [raised.places[line] as usize, self.tops[line] as usize + level];
        self.vertices[tangent(&self.vertices, level, places, eye)]
    }
}

/// Where an eye's tangent is on the stack that ends at `end`, whose vertices lie `level` apart.
///
/// Seen from outside, a convex hull rises to one peak. That is seldom far from the `last` one that was found.
#[inline(always)]
fn tangent(vertices: &[[f32; 2]], level: usize, [last, end]: [usize; 2], eye: [f32; 2]) -> usize {
    let mut at = last.min(end);
    while at < end && !is_beneath(eye, vertices[at + level], vertices[at]) {
        at += level;
    }
    while is_beneath(eye, vertices[at], vertices[at - level]) {
        at -= level;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tangent_is_the_steepest_of_all_the_ground_passed_from_the_ground_or_above_it() {
        let ground = |row: usize, line: usize| ((row * row * 31 + row * line * 17) % 101) as f32;
        for lift in [0.0, 40.0] {
            let mut hulls = Hulls::new(i32::from(lift > 0.0)).refined(3, |_| 0.0);
            for row in 0..200 {
                hulls.pass(0..3, &[0, 1, 2].map(|line| ground(row, line)), -30.0 * row as f32);
                let own = row + hulls.lag() as usize;
                hulls.aim(0..3, |eyes| {
                    (0..3).for_each(|line| eyes[line] = ground(own, line) + lift);
                    -30.0 * own as f32
                });
                for line in (0..3).filter(|_| own > 20) {
                    let slope = |[height, sunward]: [f32; 2]| {
                        (height - ground(own, line) - lift) / (sunward + 30.0 * own as f32)
                    };
                    let all = (0..own).map(|row| slope([ground(row, line), -30.0 * row as f32]));
                    assert_eq!(slope(hulls.occluders().get(line)), all.fold(f32::MIN, f32::max), "{lift} {row} {line}");
                }
            }
        }
    }
}
