//! Where ways meet.
//!
//! | Ways | Meet |
//! |---|---|
//! | From OpenStreetMap | At the nodes that they share |
//! | From a table | On one layer, where they share a corner or one ends on another. A dead end also meets another layer, as a ramp does |
//! | From a basemap | As from a table, and wherever they cross on one layer |

use std::collections::HashMap;

use geo_index::rtree::{RTree, RTreeBuilder, RTreeIndex, sort::HilbertSort};
use glam::DVec2;
use petgraph::unionfind::UnionFind;

use crate::{
    geo::{Local, polygon::nearest_share},
    terrain::streets::Way,
};

/// The metres within which two lines of a table touch, and two of a basemap, whose corners are rounded.
const TOUCHING: [f64; 2] = [0.2, 1.0];

/// The corners of some ways, and further ones where another way meets them, in metres.
pub struct Junctions {
    pub points: Vec<DVec2>,
    /// The sides of all ways, in order.
    pub sides: Vec<Side>,
    /// Which points are one.
    pub same: UnionFind<usize>,
}

pub struct Side {
    pub way: usize,
    /// The indices of its ends, and of the points that were added between them with their shares of its length.
    ends: [usize; 2],
    cuts: Vec<(f64, usize)>,
}

impl Side {
    /// The indices of its points, from one end to the other.
    pub fn points(&self) -> Vec<usize> {
        let mut cuts = self.cuts.clone();
        cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
        [self.ends[0]].into_iter().chain(cuts.into_iter().map(|(_, point)| point)).chain([self.ends[1]]).collect()
    }
}

/// A corner of a way.
#[derive(Clone, Copy)]
struct Corner {
    point: usize,
    way: usize,
    is_end: bool,
}

impl Junctions {
    pub fn of(ways: &[&Way], local: &Local, are_generalised: bool) -> Self {
        let mut junctions = Self { points: Vec::new(), sides: Vec::new(), same: UnionFind::new(0) };
        let (mut by_node, mut unnumbered) = (HashMap::new(), Vec::new());
        for (way, Way { corners, nodes, .. }) in ways.iter().enumerate() {
            for (index, &corner) in corners.iter().enumerate() {
                let point = junctions.add(local.metres_to(corner));
                junctions.sides.extend((index > 0).then(|| Side { way, ends: [point - 1, point], cuts: Vec::new() }));
                match nodes.get(index) {
                    Some(node) => drop(junctions.same.union(*by_node.entry(node).or_insert(point), point)),
                    None => unnumbered.push(Corner { point, way, is_end: index == 0 || index + 1 == corners.len() }),
                }
            }
        }
        if !unnumbered.is_empty() && !junctions.sides.is_empty() {
            junctions.join(ways, &unnumbered, are_generalised);
        }
        junctions
    }

    fn add(&mut self, point: DVec2) -> usize {
        self.points.push(point);
        self.same.new_set()
    }

    fn line(&self, side: usize) -> [DVec2; 2] {
        self.sides[side].ends.map(|end| self.points[end])
    }

    fn join(&mut self, ways: &[&Way], corners: &[Corner], are_generalised: bool) {
        let (index, touching) = (self.index(), TOUCHING[usize::from(are_generalised)]);
        let near = |[from, to]: [DVec2; 2]| {
            let (min, max) = (from.min(to) - touching, from.max(to) + touching);
            index.search(min.x, min.y, max.x, max.y).into_iter().map(|side| side as usize)
        };
        let mut has_met = vec![false; self.points.len()];
        for &Corner { point, way, is_end } in corners {
            for side in near([self.points[point]; 2]) {
                let is_level = ways[self.sides[side].way].layer == ways[way].layer;
                // A corner that only lies on another line may be where a bridge bends.
                let is_met = is_level && self.meet(point, side, touching, is_end || are_generalised);
                has_met[point] |= is_met && self.sides[side].way != way;
            }
        }
        for &Corner { point, .. } in corners.iter().filter(|corner| corner.is_end && !has_met[corner.point]) {
            for side in near([self.points[point]; 2]) {
                self.meet(point, side, touching, true);
            }
        }
        for side in (0..self.sides.len()).filter(|_| are_generalised) {
            for other in near(self.line(side)).filter(|&other| other > side) {
                if ways[self.sides[side].way].layer == ways[self.sides[other].way].layer {
                    self.cross(side, other);
                }
            }
        }
    }

    fn index(&self) -> RTree<f64> {
        let mut index = RTreeBuilder::new(self.sides.len() as u32);
        for [from, to] in (0..self.sides.len()).map(|side| self.line(side)) {
            index.add(from.x.min(to.x), from.y.min(to.y), from.x.max(to.x), from.y.max(to.y));
        }
        index.finish::<HilbertSort>()
    }

    /// Joins a point to an end of a side that it touches or, if it `may_cut` that, to any part. Tells whether it has.
    fn meet(&mut self, point: usize, side: usize, touching: f64, may_cut: bool) -> bool {
        let (at, ends, line) = (self.points[point], self.sides[side].ends, self.line(side));
        if ends.contains(&point) {
            return false;
        }
        let share = nearest_share(line, at);
        let other = match ends.into_iter().find(|&end| self.points[end].distance(at) <= touching) {
            Some(end) => end,
            None if may_cut && line[0].lerp(line[1], share).distance(at) <= touching => self.cut(side, share),
            None => return false,
        };
        self.same.union(point, other);
        true
    }

    fn cut(&mut self, side: usize, share: f64) -> usize {
        let [from, to] = self.line(side);
        let point = self.add(from.lerp(to, share));
        self.sides[side].cuts.push((share, point));
        point
    }

    fn cross(&mut self, side: usize, other: usize) {
        let ([a, b], [c, d]) = (self.line(side), self.line(other));
        let shares = [(c - a).perp_dot(d - c), (c - a).perp_dot(b - a)].map(|area| area / (b - a).perp_dot(d - c));
        if shares.iter().all(|share| (1e-6..1.0 - 1e-6).contains(share)) {
            let points = [self.cut(side, shares[0]), self.cut(other, shares[1])];
            self.same.union(points[0], points[1]);
        }
    }
}
