//! The roofs and the walls around a position, for finding what an eye stands on.

use std::{ops::Range, sync::Arc};

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Extent, Part, Shape, TileBvh, crossing, section};
use crate::terrain::{Thing, buildings::level_in};

/// A face whose normal rises by less than this is upright.
const UPRIGHT: f32 = 0.02;

/// The top of a building at one position.
pub struct Roof<'a> {
    pub thing: &'a Arc<Thing>,
    pub level: f64,
    /// The level at which a raised prism begins.
    pub underside: Option<f64>,
    /// Its rise over run toward the east and the south.
    pub gradient: Vec2,
}

impl Roof<'_> {
    /// Whether it is that of a raised prism, with open space at a level.
    pub fn clears(&self, level: f64) -> bool {
        self.underside.is_some_and(|underside| underside > level + 0.01)
    }

    /// Whether it is that of a prism which is solid at a level.
    pub fn encloses(&self, level: f64) -> bool {
        self.thing.triangles().is_empty() && self.level > level && !self.clears(level)
    }
}

/// The point of a wall that is nearest to a position.
pub struct Wall<'a> {
    pub thing: &'a Arc<Thing>,
    /// Metres east and south of that position.
    pub offset: Vec2,
    /// The unit vector east and south that leaves the wall.
    pub outward: Vec2,
    /// The levels between which it stands.
    pub levels: Range<f64>,
}

/// Where a level line passes through the plan of a wall or of a sloping face.
pub struct Crossing<'a> {
    pub thing: &'a Arc<Thing>,
    /// Metres along the line.
    pub distance: f32,
    /// Of an upright face, the unit vector east and south that leaves it on the far side.
    pub onward: Option<Vec2>,
    /// The levels between which the face stands there.
    pub levels: Range<f32>,
}

impl TileBvh {
    /// Every roof, floor and other face over a Mercator position.
    pub fn roofs(&self, at: DVec2) -> Vec<Roof<'_>> {
        let (local, mut roofs) = (self.local(at), Vec::new());
        let is_near = |_: &_, extent: &Extent| extent.is_near(local, 0.0);
        self.search(Vec2::ZERO, &mut roofs, is_near, |roofs, Part { extent, thing, shape }| {
            let found = match shape {
                Shape::Upright { edges, underside } if !self.things[*thing].is_tree() && encloses(edges, local) => {
                    Some((extent.top.into(), underside.map(f64::from), Vec2::ZERO))
                }
                Shape::Upright { .. } => None,
                &Shape::Face { corners, .. } => {
                    let normal = normal_of(corners);
                    let level = level_in(corners.map(|at| at.as_dvec3()), local.as_dvec2());
                    level.filter(|_| normal.z.abs() > UPRIGHT).map(|level| (level, None, -normal.xy() / normal.z))
                }
            };
            let thing = &self.things[*thing];
            roofs.extend(found.map(|(level, underside, gradient)| Roof { thing, level, underside, gradient }));
        });
        roofs
    }

    /// The walls within some metres of a Mercator position. A mesh's face is taken to look the way of `facing`.
    pub fn walls(&self, at: DVec2, within: f32, facing: Vec2) -> Vec<Wall<'_>> {
        let (local, mut walls) = (self.local(at), Vec::new());
        // The nearest point keeps clear of the corners, and comes with the side's normal.
        let nearest = |[a, b]: [Vec2; 2]| {
            let (along, length) = (b - a).normalize_and_length();
            let foot = a + along * (local - a).dot(along).min(length - 0.02).max(0.02);
            (length > 0.04 && foot.distance(local) <= within).then_some((foot, along.perp()))
        };
        let is_near = |_: &_, extent: &Extent| extent.is_near(local, within);
        self.search(Vec2::ZERO, &mut walls, is_near, |walls, Part { extent, thing, shape }| {
            let mut add = |foot: Vec2, outward, lowest: f32| {
                let levels = lowest.into()..extent.top.into();
                walls.push(Wall { thing: &self.things[*thing], offset: foot - local, outward, levels });
            };
            match shape {
                Shape::Upright { edges, underside } if !self.things[*thing].is_tree() => {
                    let lowest = underside.unwrap_or(f32::MIN);
                    for (foot, normal) in edges.iter().filter_map(|&ends| nearest(ends)) {
                        add(foot, if encloses(edges, foot + normal * 0.01) { -normal } else { normal }, lowest);
                    }
                }
                &Shape::Face { corners: [a, b, c], is_grounded } if normal_of([a, b, c]).z.abs() < UPRIGHT => {
                    let length = |[from, to]: &[Vec2; 2]| from.distance_squared(*to);
                    let sides = [[a, b], [b, c], [c, a]].map(|ends| ends.map(|end| end.xy()));
                    let widest = sides.into_iter().max_by(|a, b| length(a).total_cmp(&length(b)));
                    if let Some((foot, normal)) = widest.and_then(nearest) {
                        let lowest = if is_grounded { f32::MIN } else { a.z.min(b.z).min(c.z) };
                        add(foot, normal * normal.dot(facing).signum(), lowest);
                    }
                }
                _ => {}
            }
        });
        walls
    }

    /// The solid faces whose plans a line crosses within a `range` of metres from a Mercator position. `heading` is a
    /// unit vector east and south. The distance to a sloping face is the one at `level`, or as near to that as it comes.
    pub fn crossings(&self, at: DVec2, heading: Vec2, range: &Range<f32>, level: f32) -> Vec<Crossing<'_>> {
        let (origin, mut found) = (self.local(at), Vec::new());
        let is_met = |_: &_, extent: &Extent| extent.met(origin, heading, range).is_some();
        self.search(heading, &mut found, is_met, |found, Part { extent, thing, shape }| {
            let mut add = |distance: f32, normal: Option<Vec2>, levels| {
                let onward = normal.map(|normal| normal.normalize() * normal.dot(heading).signum());
                let crossing = Crossing { thing: &self.things[*thing], distance, onward, levels };
                found.extend(range.contains(&distance).then_some(crossing));
            };
            match shape {
                Shape::Upright { edges, underside } if !self.things[*thing].is_tree() => {
                    for &ends @ [from, to] in edges {
                        if let Some((distance, _)) = crossing(origin, heading, ends) {
                            add(distance, Some((to - from).perp()), underside.unwrap_or(f32::MIN)..extent.top);
                        }
                    }
                }
                Shape::Upright { .. } => {}
                &Shape::Face { corners, is_grounded } => {
                    let Some([near, far]) = section(origin, heading, corners) else { return };
                    let (low, high) = if near.y <= far.y { (near, far) } else { (far, near) };
                    let share = ((level - low.y) / (high.y - low.y).max(1e-6)).clamp(0.0, 1.0);
                    let normal = Some(normal_of(corners)).filter(|normal| normal.z.abs() < UPRIGHT);
                    let bottom = if is_grounded && normal.is_some() { f32::MIN } else { low.y };
                    add(low.lerp(high, share).x, normal.map(Vec3::truncate), bottom..high.y);
                }
            }
        });
        found
    }
}

/// Not a number for a triangle without area.
fn normal_of([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize()
}

fn encloses(edges: &[[Vec2; 2]], at: Vec2) -> bool {
    let crosses = |[from, to]: &&[Vec2; 2]| {
        (from.y <= at.y) != (to.y <= at.y) && at.x < from.x + (to.x - from.x) * (at.y - from.y) / (to.y - from.y)
    };
    edges.iter().filter(crosses).count() % 2 == 1
}
