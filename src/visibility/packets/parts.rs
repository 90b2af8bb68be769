//! Things cut into simple parts, in bounding volume hierarchies. They are plain numbers, which a GPU reads as they are.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::{Frame, Layer};
use crate::{
    geo::{triangles_of, z_order},
    terrain::Thing,
};

/// The most parts in a box that is not split.
const LEAF: usize = 4;

/// The depth of a part that reaches down to the ground.
pub const GROUNDED: f32 = 1e5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Part {
    pub a: Vec3,
    /// The metres for which it goes on beneath its corners.
    pub depth: f32,
    pub b: Vec3,
    /// One of the constants below.
    pub shape: u32,
    pub c: Vec3,
    pub radius: f32,
}

impl Part {
    /// Upright, beneath the level line from `a` to `b`.
    pub const WALL: u32 = 0;
    /// The triangle of `a`, `b` and `c`.
    pub const FACE: u32 = 1;
    /// The level circle around `a`.
    pub const ROUND: u32 = 2;

    pub fn wall([a, b]: [Vec3; 2]) -> Self {
        Self { a, b, c: a, depth: GROUNDED, shape: Self::WALL, radius: 0.0 }
    }

    pub fn face([a, b, c]: [Vec3; 3], depth: f32) -> Self {
        Self { a, b, c, depth, shape: Self::FACE, radius: 0.0 }
    }

    /// The lowest and the highest corner of the box around it, but for its depth.
    fn extent(&self) -> [Vec3; 2] {
        let margin = Vec2::splat(self.radius).extend(0.0);
        [self.a.min(self.b).min(self.c) - margin, self.a.max(self.b).max(self.c) + margin]
    }

    /// Adds the parts of a thing whose foot is `base` metres above the sea.
    pub fn cut(thing: &Thing, base: f32, frame: &Frame, parts: &mut Vec<Self>) {
        let top = base + thing.height;
        if !thing.triangles().is_empty() {
            let face = |(corners, is_grounded): (&[DVec3; 3], bool)| {
                Self::face(placed(corners, base, frame), if is_grounded { GROUNDED } else { 0.0 })
            };
            return parts.extend(thing.faces().map(face));
        }
        let Some(underside) = thing.underside() else {
            return parts.extend(thing.edges().map(|ends| Self::wall(ends.map(|end| frame.offset(end).extend(top)))));
        };
        let depth = thing.height - underside;
        match circle_of(thing, frame) {
            Some((centre, radius)) => {
                parts.push(Self { shape: Self::ROUND, radius, ..Self::face([centre.extend(top); 3], depth) })
            }
            None => parts.extend(top_of(thing, top, frame).map(|corners| Self::face(corners, depth))),
        }
    }
}

/// A mesh's triangle on its base.
pub fn placed(corners: &[DVec3; 3], base: f32, frame: &Frame) -> [Vec3; 3] {
    corners.map(|corner| frame.offset(corner.truncate()).extend(base + corner.z as f32))
}

/// The triangles that fill a thing's outline, at a level.
pub fn top_of(thing: &Thing, level: f32, frame: &Frame) -> impl Iterator<Item = [Vec3; 3]> {
    let ring = |ring: &Vec<_>| ring.iter().map(|&corner| frame.offset(corner).extend(level).as_dvec3()).collect();
    let rings: Vec<_> = thing.rings().iter().map(ring).collect();
    triangles_of(&rings).into_iter().map(|corners| corners.map(|corner| corner.as_vec3()))
}

/// The centre and the radius of the circle with the same area, if the outline is that of a single tree.
fn circle_of(thing: &Thing, frame: &Frame) -> Option<(Vec2, f32)> {
    let [corners] = thing.rings() else { return None };
    let (middle, step) = (thing.middle(), std::f64::consts::TAU / corners.len() as f64);
    let radius = ((corners[0] - middle) * frame.metres).length();
    let is_on_circle =
        |&corner: &glam::DVec2| (((corner - middle) * frame.metres).length() / radius - 1.0).abs() < 0.002;
    let is_round = thing.is_tree() && corners.len() >= 16 && corners.iter().all(is_on_circle);
    is_round.then(|| (frame.offset(middle), (radius * (step.sin() / step).sqrt()) as f32))
}

/// The box around some parts. It is followed by its first half, if it is split.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    pub centre: Vec2,
    pub half_size: Vec2,
    pub top: f32,
    /// The index of its first part or, if it has none of its own, of its second half.
    pub link: u32,
    pub parts: u32,
    /// 0 if the second half lies east of the first, and 1 if it lies south.
    pub axis: u32,
}

/// One hierarchy.
#[derive(Clone, Copy)]
pub struct Tree {
    pub root: u32,
    pub layer: Layer,
    /// The metres from an eye between which its parts count.
    pub range: [f32; 2],
}

#[derive(Default)]
pub struct Bvhs {
    pub nodes: Vec<Node>,
    pub parts: Vec<Part>,
    /// By layer, and then the nearest first.
    pub trees: Vec<Tree>,
}

/// What a search of a hierarchy looks for.
pub trait Search {
    fn wants(&self, node: &Node) -> bool;

    fn visit(&mut self, part: &Part);
}

/// No hierarchy is deeper: a code has 24 bits, and parts with the same code are halved.
pub const DEEPEST: usize = 48;

impl Bvhs {
    /// Adds the hierarchy of some parts, if there are any. It follows a Z curve through their middles.
    pub fn add(&mut self, parts: &[Part], layer: Layer, range: [f32; 2]) {
        let middle = |part: &Part| part.extent().into_iter().sum::<Vec3>().xy();
        let (min, max) =
            parts.iter().map(middle).fold((Vec2::MAX, Vec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let scale = 4095.0 / (max - min).max_element().max(1.0);
        let code = |(index, part): (u64, &Part)| {
            let cell = ((middle(part) - min) * scale).as_uvec2();
            z_order(cell) << 32 | index
        };
        let mut codes: Vec<_> = (0..).zip(parts).map(code).collect();
        codes.sort_unstable();
        if !codes.is_empty() {
            self.trees.push(Tree { root: self.nodes.len() as u32, layer, range });
            self.pack(parts, &codes);
        }
    }

    /// Adds the box of the parts with some codes, and those of its halves. Returns its extent.
    fn pack(&mut self, parts: &[Part], codes: &[u64]) -> [Vec3; 2] {
        let index = self.nodes.len();
        self.nodes.push(Node::zeroed());
        let union = |a: [Vec3; 2], b: [Vec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let ([min, max], link, count, axis) = if codes.len() <= LEAF {
            let first = self.parts.len();
            self.parts.extend(codes.iter().map(|&code| parts[code as u32 as usize]));
            (self.parts[first..].iter().map(Part::extent).fold([Vec3::MAX, Vec3::MIN], union), first, codes.len(), 0)
        } else {
            let bit = ((codes[0] ^ codes[codes.len() - 1]) >> 32).checked_ilog2();
            let half = bit.map_or(codes.len() / 2, |bit| codes.partition_point(|code| code >> (32 + bit) & 1 == 0));
            let first = self.pack(parts, &codes[..half]);
            let link = self.nodes.len();
            (union(first, self.pack(parts, &codes[half..])), link, 0, bit.unwrap_or(0) % 2)
        };
        // The margin is for rounding.
        let (centre, half_size) = ((min + max).xy() / 2.0, (max - min).xy() / 2.0 + 0.01);
        self.nodes[index] = Node { centre, half_size, top: max.z, link: link as u32, parts: count as u32, axis };
        [min, max]
    }

    /// Visits the parts in the boxes that a search wants, roughly in the order of a `heading`.
    #[inline(always)]
    pub fn search(&self, tree: &Tree, heading: Vec2, search: &mut impl Search) {
        let is_forward = [heading.x > 0.0, heading.y > 0.0];
        let (mut left, mut count, mut index) = ([0; DEEPEST], 0, tree.root);
        loop {
            let node = &self.nodes[index as usize];
            if search.wants(node) {
                if node.parts == 0 {
                    let halves = (index + 1, node.link);
                    (index, left[count]) =
                        if is_forward[node.axis as usize % 2] { halves } else { (halves.1, halves.0) };
                    count += 1;
                    continue;
                }
                for part in &self.parts[node.link as usize..][..node.parts as usize] {
                    search.visit(part);
                }
            }
            let Some(last) = count.checked_sub(1) else { return };
            (index, count) = (left[last], last);
        }
    }
}
