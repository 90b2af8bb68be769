//! The roof that a point lies on, and whether it is inside a building.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    Frame, Layer,
    parts::{Bvhs, GROUNDED, Node, Part, Search, placed, top_of},
};
use crate::terrain::Thing;

/// A face whose normal rises by less than this is upright.
const UPRIGHT: f32 = 0.02;

/// The metres above a model's foot at which its walls are taken for its plan.
const KNEE: f32 = 0.5;

/// The metres by which an eye is lifted off a model's face, which must not shade it.
const OFF_FACE: f32 = 0.004;

/// The top of a building at a point.
#[derive(Clone, Copy)]
pub struct Roof {
    /// The metres above the sea of an eye that lies on it.
    pub level: f32,
    /// Its rise over run toward the east and the south.
    pub gradient: Vec2,
}

/// The tops of the buildings among some points, and the plans of those that are models.
#[derive(Default)]
pub struct Footing {
    /// An outline's top has the depth of its building. A model's faces have none.
    tops: Bvhs,
    walls: Bvhs,
}

/// Collects the parts whose boxes reach into a rectangle.
struct Within<'a>([Vec2; 2], &'a mut Vec<Part>);

impl Search for Within<'_> {
    fn wants(&self, node: &Node) -> bool {
        (node.centre + node.half_size).cmpge(self.0[0]).all() && (node.centre - node.half_size).cmple(self.0[1]).all()
    }

    fn visit(&mut self, part: &Part) {
        self.1.push(*part);
    }
}

fn within(bvhs: &Bvhs, corners: [Vec2; 2]) -> Vec<Part> {
    let mut parts = Vec::new();
    bvhs.trees.iter().for_each(|tree| bvhs.search(tree, Vec2::ZERO, &mut Within(corners, &mut parts)));
    parts
}

/// The level and the gradient of a face over a point, if it lies over that. Its edges belong to it.
fn over(&Part { a, b, c, .. }: &Part, point: Vec2) -> Option<Roof> {
    let [to_a, to_b, to_c] = [a, b, c].map(|corner| corner.xy() - point);
    let sides = Vec3::new(to_a.perp_dot(to_b), to_b.perp_dot(to_c), to_c.perp_dot(to_a));
    (sides.min_element() >= 0.0 || sides.max_element() <= 0.0).then(|| {
        let normal = (b - a).cross(c - a);
        let gradient = -normal.xy() / normal.z;
        Roof { level: a.z - gradient.dot(to_a), gradient }
    })
}

impl Footing {
    /// `standing` has each building with the level of its foot.
    pub(super) fn new<'a>(standing: impl Iterator<Item = &'a (Arc<Thing>, f32)>, frame: &Frame) -> Self {
        let (mut tops, mut walls) = (Vec::new(), Vec::new());
        for (thing, base) in standing {
            if thing.triangles().is_empty() {
                let depth = thing.underside().map_or(GROUNDED, |underside| thing.height - underside);
                tops.extend(top_of(thing, base + thing.height, frame).map(|corners| Part::face(corners, depth)));
            }
            for corners @ [a, b, c] in thing.triangles().iter().map(|corners| placed(corners, *base, frame)) {
                tops.push(Part::face(corners, 0.0));
                let knee = base + KNEE;
                let cuts = [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| (from.z < knee) != (to.z < knee));
                let mut cuts = cuts.map(|[from, to]| from.lerp(to, (knee - from.z) / (to.z - from.z)));
                walls.extend(cuts.next().zip(cuts.next()).map(|ends| Part::wall(ends.into())));
            }
        }
        tops.retain(|Part { a, b, c, .. }| (b - a).cross(c - a).normalize().z.abs() > UPRIGHT);
        let mut footing = Self::default();
        footing.tops.add(&tops, Layer::Solids, [0.0; 2]);
        footing.walls.add(&walls, Layer::Solids, [0.0; 2]);
        footing
    }

    fn tops_over(&self, points: &[Vec2]) -> Vec<Part> {
        within(&self.tops, points.iter().fold([Vec2::MAX, Vec2::MIN], |[min, max], &at| [min.min(at), max.max(at)]))
    }

    /// The highest roof over each of a few neighbouring points.
    pub fn roofs(&self, points: &[Vec2]) -> impl Iterator<Item = Option<Roof>> {
        let tops = self.tops_over(points);
        let lifted =
            |top: &Part, roof: Roof| Roof { level: roof.level + f32::from(top.depth == 0.0) * OFF_FACE, ..roof };
        points.iter().map(move |&point| {
            tops.iter()
                .filter_map(|top| Some(lifted(top, over(top, point)?)))
                .max_by(|a, b| a.level.total_cmp(&b.level))
        })
    }

    /// Whether each of a few neighbouring points is inside a building, at the level of its eye.
    pub fn are_inside(&self, points: &[Vec2], eyes: &[f32]) -> Vec<bool> {
        let tops = self.tops_over(points);
        let is_inside = |(&point, &eye): (&Vec2, &f32)| {
            let above = || tops.iter().filter(|top| over(top, point).is_some_and(|roof| roof.level > eye));
            above().any(|top| top.depth > 0.0 && top.a.z - top.depth <= eye)
                || (above().any(|top| top.depth == 0.0) && self.is_walled_in(point))
        };
        points.iter().zip(eyes).map(is_inside).collect()
    }

    /// Whether at least three of the ways east, south, west and north cross an odd number of models' walls.
    fn is_walled_in(&self, point: Vec2) -> bool {
        let odd_ways = |axis: usize| {
            let (line, other, mut crossings) = (Vec2::AXES[axis] * 1e6, 1 - axis, [0; 2]);
            for Part { a, b, .. } in within(&self.walls, [point - line, point + line]) {
                if (a[other] <= point[other]) != (b[other] <= point[other]) {
                    let met = a.lerp(b, (point[other] - a[other]) / (b[other] - a[other]));
                    crossings[usize::from(met[axis] > point[axis])] += 1;
                }
            }
            crossings[0] % 2 + crossings[1] % 2
        };
        odd_ways(0) + odd_ways(1) >= 3
    }
}
