//! The shape of one object of CityJSON, and whether another of the same building shows the same thing in more detail.

use glam::{DVec2, DVec3};

use super::{
    super::{Triangle, add_face, extent},
    FormatError,
    document::{Face, Object, Vertices},
};

/// At most so many of a shape's triangles are asked whether they lie within another.
const SAMPLES: usize = 64;

/// All geometries of an object at its finest level of detail.
pub struct Shape {
    level: f64,
    pub triangles: Vec<Triangle>,
    /// Level 0 has only these, and no height.
    pub footprint: Vec<Face>,
}

impl Shape {
    /// `None` if it has no faces. The model has so many triangles `elsewhere`.
    pub fn of(id: &str, object: &Object, vertices: &Vertices, elsewhere: usize) -> Result<Option<Self>, FormatError> {
        let mut levels: Vec<_> = object.geometry.iter().map(|geometry| vertices.detail(geometry)).collect();
        levels.sort_by(|a, b| b.total_cmp(a));
        levels.dedup();
        for level in levels {
            let mut shape = Self { level, triangles: Vec::new(), footprint: Vec::new() };
            for geometry in object.geometry.iter().filter(|geometry| vertices.detail(geometry) == level) {
                for face in vertices.faces(id, geometry)? {
                    add_face(&mut shape.triangles, &face, elsewhere)?;
                    shape.footprint.extend((level < 1.0).then_some(face));
                }
            }
            if !shape.triangles.is_empty() {
                return Ok(Some(shape));
            }
        }
        Ok(None)
    }

    /// Whether it shows in more detail what `coarser` shows. A wing beside that, or a tower upon it, does not.
    pub fn refines(&self, coarser: &Self) -> bool {
        let shares_heights = || {
            let [(own_min, own_max), (min, max)] = [self, coarser].map(|shape| extent(&shape.triangles));
            let shared = own_max.z.min(max.z) - own_min.z.max(min.z);
            shared >= (own_max.z - own_min.z).min(max.z - min.z) / 2.0
        };
        self.level > coarser.level
            && (!coarser.footprint.is_empty() || shares_heights())
            && (self.lies_within(coarser) || coarser.lies_within(self))
    }

    /// Whether, seen from above, most of it lies within `other`.
    fn lies_within(&self, other: &Self) -> bool {
        let plan = |triangle: &Triangle| triangle.map(DVec3::truncate);
        let area = |[a, b, c]: [DVec2; 3]| (b - a).perp_dot(c - a).abs();
        let covers = |[a, b, c]: [DVec2; 3], point: DVec2| {
            let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(point - from));
            area([a, b, c]) > 0.0 && (sides.iter().all(|side| *side >= 0.0) || sides.iter().all(|side| *side <= 0.0))
        };
        let mut largest: Vec<_> = self.triangles.iter().map(plan).collect();
        largest.sort_by(|a, b| area(*b).total_cmp(&area(*a)));
        let (mut within, mut all) = (0.0, 0.0);
        for &corners in largest.iter().take(SAMPLES) {
            let middle = corners.iter().sum::<DVec2>() / 3.0;
            for point in corners.map(|corner| corner.midpoint(middle)) {
                all += area(corners);
                within += if other.triangles.iter().any(|at| covers(plan(at), point)) { area(corners) } else { 0.0 };
            }
        }
        within > all / 2.0
    }

    /// Its footprint as a block that rises from 0 to `height`.
    pub fn extruded(&self, height: f64) -> Vec<Triangle> {
        let is_upward = |[a, b, c]: &Triangle| (b - a).cross(c - a).z > 0.0;
        let mut block = Vec::new();
        for triangle in &self.triangles {
            let [a, b, c] = if is_upward(triangle) { *triangle } else { [triangle[0], triangle[2], triangle[1]] };
            block.extend([[a, b, c].map(|corner| corner.with_z(height)), [a, c, b].map(|corner| corner.with_z(0.0))]);
        }
        for (index, ring) in self.footprint.iter().flat_map(|face| face.iter().enumerate()) {
            let edges = || ring.iter().zip(ring.iter().cycle().skip(1));
            let turn: f64 = edges().map(|(from, to)| (from - ring[0]).cross(to - ring[0]).z).sum();
            // Walls face outward if outlines run anticlockwise, and holes clockwise.
            let is_reversed = (turn > 0.0) != (index == 0);
            for (from, to) in edges().map(|(from, to)| if is_reversed { (to, from) } else { (from, to) }) {
                let [a, b, c, d] = [from.with_z(0.0), to.with_z(0.0), to.with_z(height), from.with_z(height)];
                block.extend([[a, b, c], [a, c, d]]);
            }
        }
        block
    }
}
