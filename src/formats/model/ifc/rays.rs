//! Rays through the triangles of a model, by a bounding volume hierarchy.

use glam::DVec3;

use super::Triangle;

/// The most triangles in a box that is not split.
const LEAF: usize = 8;

/// Triangles, each with the number of its element.
pub struct Hierarchy<'a> {
    min: DVec3,
    max: DVec3,
    faces: Vec<(u32, &'a Triangle)>,
    halves: Vec<Self>,
}

pub struct Hit {
    pub element: u32,
    pub distance: f64,
    /// The cosine between the ray and the face's normal, without its sign.
    pub squareness: f64,
}

impl<'a> Hierarchy<'a> {
    pub fn new(faces: &mut [(u32, &'a Triangle)]) -> Self {
        let corners = faces.iter().flat_map(|(_, corners)| *corners);
        let (min, max) = corners.fold((DVec3::MAX, DVec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        if faces.len() <= LEAF {
            return Self { min, max, faces: faces.into(), halves: Vec::new() };
        }
        let (axis, half) = ((max - min).max_position(), faces.len() / 2);
        let middle = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
        faces.select_nth_unstable_by(half, |a, b| middle(a.1).total_cmp(&middle(b.1)));
        let (first, second) = faces.split_at_mut(half);
        Self { min, max, faces: Vec::new(), halves: vec![Self::new(first), Self::new(second)] }
    }

    /// Whether a ray meets, within `reach`, a face that is `wanted`. They are offered in no order. `way` is a unit vector.
    pub fn any(&self, from: DVec3, way: DVec3, reach: f64, wanted: &mut impl FnMut(Hit) -> bool) -> bool {
        let [a, b] = [self.min - 1e-6, self.max + 1e-6].map(|corner| (corner - from) / way);
        if a.min(b).max_element().max(0.0) > a.max(b).min_element().min(reach) {
            return false;
        }
        let hits = self.faces.iter().filter_map(|&(element, corners)| hit(element, corners, from, way));
        hits.filter(|hit| (0.0..=reach).contains(&hit.distance)).any(&mut *wanted)
            || self.halves.iter().any(|half| half.any(from, way, reach, wanted))
    }
}

/// By Möller and Trumbore. A triangle's edges belong to it, so that no ray slips between two.
fn hit(element: u32, &[a, b, c]: &Triangle, from: DVec3, way: DVec3) -> Option<Hit> {
    let (normal, sweep) = ((b - a).cross(c - a), (from - a).cross(way));
    let facing = -way.dot(normal);
    let (u, v) = ((c - a).dot(sweep) / facing, -(b - a).dot(sweep) / facing);
    let is_within = u >= -1e-9 && v >= -1e-9 && u + v <= 1.0 + 1e-9;
    is_within.then(|| Hit {
        element,
        distance: (from - a).dot(normal) / facing,
        squareness: facing.abs() / normal.length(),
    })
}
