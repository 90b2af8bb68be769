//! The things of one tile on their ground, in a bounding volume hierarchy (BVH), for exact lines of sight.
//!
//! Positions are in metres east and south of the tile's corner, and heights in metres above the sea.

mod faces;

use std::{ops::Range, sync::Arc};

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

pub use self::faces::{Crossing, Roof, Wall};
use crate::{
    geo::{OPTICAL_RADIUS, TileId},
    terrain::{
        Thing,
        buildings::{Estimate, beside},
    },
};

/// The most parts in a box that is not split.
const LEAF: usize = 4;

/// Nothing nearer than so many metres is seen, so that a face does not hide what lies on it.
const NEAREST: f32 = 0.005;

pub struct TileBvh {
    corner: DVec2,
    metres: DVec2,
    things: Vec<Arc<Thing>>,
    parts: Vec<Part>,
    /// Each box is followed by its first half.
    boxes: Vec<Node>,
    /// Whether any of its buildings could be higher or lower than it is taken to be.
    pub has_spread: bool,
    pub has_evergreens: bool,
}

/// The rectangle around something, and its top.
#[derive(Clone, Copy)]
struct Extent {
    min: Vec2,
    max: Vec2,
    top: f32,
    /// The top under the high estimate.
    highest: f32,
}

struct Node {
    extent: Extent,
    parts: Range<usize>,
    /// The index of its second half, and the axis along which that follows the first.
    split: Option<(usize, usize)>,
}

struct Part {
    extent: Extent,
    thing: usize,
    shape: Shape,
}

enum Shape {
    /// A prism's sides. A crown and a raised part have an underside.
    Upright {
        edges: Box<[[Vec2; 2]]>,
        underside: Option<f32>,
    },
    Face {
        corners: [Vec3; 3],
        is_grounded: bool,
    },
}

/// A part of a line of sight, seen from above.
#[derive(Clone, Copy)]
pub struct Line {
    /// On the Mercator square.
    pub origin: DVec2,
    pub per_metre: DVec2,
    /// Metres above the sea.
    pub eye: f64,
    /// The metres along it from which and up to which things count.
    pub range: (f64, f64),
    pub estimate: Estimate,
}

/// The slopes between which a thing hides the sky along a line.
pub struct Hit<'a> {
    pub thing: &'a Arc<Thing>,
    pub distance: f32,
    /// `None` if it reaches down to the ground.
    pub low: Option<f32>,
    pub high: f32,
}

impl Extent {
    fn around(corners: impl IntoIterator<Item = Vec3>) -> Self {
        let (min, max) = corners.into_iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        Self { min: min.xy(), max: max.xy(), top: max.z, highest: max.z }
    }

    /// The metres at which a line enters and leaves its rectangle within a range, if it does.
    #[inline(always)]
    fn met(&self, origin: Vec2, heading: Vec2, range: &Range<f32>) -> Option<[f32; 2]> {
        let per_step = Vec2::select(heading.abs().cmplt(Vec2::splat(1e-12)), Vec2::splat(1e12), heading.recip());
        // The margin keeps a line that runs along one of its sides, as one from a window's middle may.
        let (a, b) = ((self.min - origin - 1e-4) * per_step, (self.max - origin + 1e-4) * per_step);
        let (enters, leaves) = (a.min(b).max_element().max(range.start), a.max(b).min_element().min(range.end));
        (enters <= leaves + 1e-3).then_some([enters, leaves])
    }

    fn is_near(&self, at: Vec2, within: f32) -> bool {
        (self.min - within).cmple(at).all() && (self.max + within).cmpge(at).all()
    }
}

impl TileBvh {
    /// `standing` has each thing with the level of its foot.
    pub fn new(id: TileId, standing: Vec<(Arc<Thing>, f32)>) -> Self {
        let (corner, end) = id.area().extent();
        let metres = id.area().centre.to_lon_lat().metres_per_unit();
        let local = |at: DVec2| ((beside(at, id.area().centre.0) - corner) * metres).as_vec2();
        let mut parts = Vec::new();
        for (index, (thing, base)) in standing.iter().enumerate() {
            if thing.triangles().is_empty() {
                let top = base + thing.height;
                let highest = top + thing.rise(Estimate::High);
                let extent = Extent { min: local(thing.min), max: local(thing.max), top, highest };
                let underside = thing.underside().map(|underside| base + underside);
                let shape = Shape::Upright { edges: thing.edges().map(|ends| ends.map(local)).collect(), underside };
                parts.push(Part { extent, thing: index, shape });
            }
            for (triangle, is_grounded) in thing.faces() {
                let corners = triangle.map(|at| local(at.truncate()).extend(base + at.z as f32));
                let extent = Extent::around(corners);
                if extent.max.cmpge(Vec2::ZERO).all() && extent.min.cmple(local(end)).all() {
                    parts.push(Part { extent, thing: index, shape: Shape::Face { corners, is_grounded } });
                }
            }
        }
        let mut boxes = Vec::new();
        pack(&mut parts, 0, &mut boxes);
        let has_spread = standing.iter().any(|(thing, _)| thing.guess.is_some_and(|guess| guess.low < guess.high));
        let has_evergreens = standing.iter().any(|(thing, _)| thing.is_evergreen());
        let things = standing.into_iter().map(|(thing, _)| thing).collect();
        Self { corner, metres, things, parts, boxes, has_spread, has_evergreens }
    }

    /// How many prisms and triangles it has.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    fn local(&self, at: DVec2) -> Vec2 {
        ((beside(at, self.corner) - self.corner) * self.metres).as_vec2()
    }

    /// Calls `visit` with the parts whose extent is `wanted`, roughly in the order of a `heading`. Both get the `state`.
    fn search<'a, S>(
        &'a self,
        heading: Vec2,
        state: &mut S,
        wanted: impl Fn(&S, &Extent) -> bool,
        mut visit: impl FnMut(&mut S, &'a Part),
    ) {
        // Each split halves a box, so the tree is never deeper than this.
        let (mut left, mut count) = ([0; 40], 1);
        while count > 0 {
            count -= 1;
            let (index, node) = (left[count], &self.boxes[left[count]]);
            match node.split {
                _ if node.parts.is_empty() || !wanted(state, &node.extent) => {}
                Some((second, axis)) => {
                    let halves = if heading[axis] > 0.0 { [second, index + 1] } else { [index + 1, second] };
                    left[count..count + 2].copy_from_slice(&halves);
                    count += 2;
                }
                None => {
                    for part in &self.parts[node.parts.clone()] {
                        if wanted(state, &part.extent) {
                            visit(state, part);
                        }
                    }
                }
            }
        }
    }

    /// Tells `hit` of all that rises above the slope `least` along a line. It returns the new least.
    pub fn cross<'a>(&'a self, line: &Line, least: f32, mut hit: impl FnMut(Hit<'a>) -> f32) {
        let (origin, heading) = (self.local(line.origin), (line.per_metre * self.metres).as_vec2());
        let (eye, from, to) = (line.eye as f32, (line.range.0 as f32).max(NEAREST), line.range.1 as f32);
        let could_hide = |least: &f32, extent: &Extent| {
            let top = if line.estimate == Estimate::High { extent.highest } else { extent.top };
            let is_above = |[enters, leaves]: [f32; 2]| top - eye > least * if *least > 0.0 { enters } else { leaves };
            extent.met(origin, heading, &(from..to)).is_some_and(is_above)
        };
        let slope = |level: f32, distance: f32| (level - eye) / distance - distance / (2.0 * OPTICAL_RADIUS as f32);
        let mut distances = Vec::new();
        self.search(heading, &mut { least }, could_hide, |least, Part { extent, thing, shape }| {
            // A straight piece of the thing's section, as distances and levels, cut to the range.
            let mut piece = |[near, far]: [Vec2; 2], underside: Option<[f32; 2]>| {
                if far.x < from || near.x > to {
                    return;
                }
                let ends = [near.x.max(from), far.x.min(to)];
                let level = |end: usize, [first, last]: [f32; 2]| match far.x - near.x {
                    length if length > 1e-4 => first + (last - first) * (ends[end] - near.x) / length,
                    _ => [first, last][end],
                };
                let highs = [0, 1].map(|end| slope(level(end, [near.y, far.y]), ends[end]));
                let low =
                    underside.map(|levels| slope(level(0, levels), ends[0]).min(slope(level(1, levels), ends[1])));
                let (high, distance) = if highs[0] >= highs[1] { (highs[0], ends[0]) } else { (highs[1], ends[1]) };
                if high > *least {
                    *least = hit(Hit { thing: &self.things[*thing], distance, low, high });
                }
            };
            match shape {
                Shape::Upright { edges, underside } => {
                    distances.clear();
                    distances.extend(edges.iter().filter_map(|&ends| Some(crossing(origin, heading, ends)?.0)));
                    distances.sort_unstable_by(f32::total_cmp);
                    let rise = self.things[*thing].rise(line.estimate);
                    for inside in distances.as_chunks::<2>().0 {
                        // A roof under the eye stays under it, whatever the estimate.
                        let is_overhead = underside.is_some_and(|level| level > eye) || self.things[*thing].is_tree();
                        if line.estimate == Estimate::Likely || is_overhead || inside[0] > 0.0 {
                            piece(inside.map(|at| Vec2::new(at, extent.top + rise)), underside.map(|level| [level; 2]));
                        }
                    }
                }
                &Shape::Face { corners, is_grounded } => {
                    if let Some([near, far]) = section(origin, heading, corners) {
                        // A face under the eye hides all that is lower, however near it begins.
                        let is_underfoot = line.range.0 == 0.0
                            && near.x <= NEAREST
                            && near.y + (far.y - near.y) * (-near.x / (far.x - near.x)).clamp(0.0, 1.0) <= eye;
                        piece([near, far], (!is_grounded && !is_underfoot).then_some([near.y, far.y]));
                    }
                }
            }
        });
    }
}

/// Where an edge crosses a line: the metres along the line, and the share along the edge.
#[inline(always)]
fn crossing(origin: Vec2, heading: Vec2, [start, end]: [Vec2; 2]) -> Option<(f32, f32)> {
    let (a, b) = (start - origin, end - origin);
    let (left, right) = (heading.perp_dot(a), heading.perp_dot(b));
    let share = ((left > 0.0) != (right > 0.0)).then(|| left / (left - right))?;
    Some((a.lerp(b, share).dot(heading) / heading.length_squared(), share))
}

/// Where the upright plane through a line cuts a triangle: the distance and the level of the nearer and the farther end.
#[inline(always)]
fn section(origin: Vec2, heading: Vec2, [a, b, c]: [Vec3; 3]) -> Option<[Vec2; 2]> {
    let mut ends = [[a, b], [b, c], [c, a]].into_iter().filter_map(|[start, end]| {
        let (distance, share) = crossing(origin, heading, [start.xy(), end.xy()])?;
        Some(Vec2::new(distance, start.z + (end.z - start.z) * share))
    });
    let (one, other) = ends.next().zip(ends.next())?;
    Some(if one.x <= other.x { [one, other] } else { [other, one] })
}

/// Adds the box of some parts, of which the first has the index `first`, and those of its halves.
fn pack(parts: &mut [Part], first: usize, boxes: &mut Vec<Node>) {
    let extent = Extent::around(
        parts.iter().flat_map(|Part { extent, .. }| [extent.min, extent.max].map(|at| at.extend(extent.top))),
    );
    let extent = Extent { highest: parts.iter().fold(f32::MIN, |top, part| top.max(part.extent.highest)), ..extent };
    let index = boxes.len();
    boxes.push(Node { extent, parts: first..first + parts.len(), split: None });
    if parts.len() > LEAF {
        let (axis, half) = ((extent.max - extent.min).max_position(), parts.len() / 2);
        let middle = |part: &Part| part.extent.min[axis] + part.extent.max[axis];
        parts.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
        pack(&mut parts[..half], first, boxes);
        boxes[index].split = Some((boxes.len(), axis));
        pack(&mut parts[half..], first + half, boxes);
    }
}
