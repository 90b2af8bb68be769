//! One flat face of a roof, and those of a building whose shape is exact.

use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::{
    geo::{
        Local, LonLat,
        polygon::{self, Ring},
    },
    sight::solids::{Building, Solid, planes::planes},
};

/// A face that is steeper than 75° is a wall.
const LEAST_UP: f64 = 0.2588;

/// The fewest square metres of a face.
const SMALLEST: f64 = 1.0;

/// A face is beneath another of its own mesh if that is so many metres higher.
const BENEATH: f64 = 0.1;

/// Why a face's figures are rough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RoofDoubt {
    /// It is from an outline, and is taken to be flat.
    TakenFlat,
    /// The same, and its height is a guess.
    GuessedHeight,
    /// It is from cells of over 1.25 m, which show no dormers or chimneys.
    Coarse,
    /// The cells show no plane there, and it is taken to be flat.
    Unresolved,
}

#[derive(Clone, Debug)]
pub struct Face {
    pub frame: Local,
    /// As seen from above, in metres east and north. What stands on it makes holes.
    pub polygons: Vec<Vec<Ring>>,
    /// The rise over run toward the east and the north, and the metres above sea level at the frame's origin.
    pub rise: DVec2,
    pub level: f64,
    /// Square metres as seen from above.
    pub plan_area: f64,
    /// The metres across the cells that it was found in, or 0.
    pub cell: f64,
    pub doubt: Option<RoofDoubt>,
}

impl Face {
    pub fn level_at(&self, at: DVec2) -> f64 {
        self.level + self.rise.dot(at)
    }

    pub fn normal(&self) -> DVec3 {
        (-self.rise).extend(1.0).normalize()
    }

    /// Square metres along its slope.
    pub fn area(&self) -> f64 {
        self.plan_area / self.normal().z
    }

    pub fn outlines(&self) -> Vec<Vec<Vec<LonLat>>> {
        let ring = |ring: &Ring| ring.iter().map(|&corner| self.frame.place(corner)).collect();
        self.polygons.iter().map(|rings| rings.iter().map(ring).collect()).collect()
    }

    /// Places that stand for equal parts of it: about one for each 4 m² or each cell, but 16 to 400. There is one at least.
    pub fn samples(&self) -> Vec<DVec2> {
        let count = (self.plan_area / 4.0).clamp(16.0, 400.0).min(self.plan_area / (self.cell * self.cell)).max(1.0);
        let rings = self.polygons.concat();
        let [min, max] = polygon::extent(rings.iter().flatten().copied());
        let rows = ((max.y - min.y) / (self.plan_area / count).sqrt()).round().max(1.0);
        let ys = (0..rows as usize).map(|row| min.y + (row as f64 + 0.5) / rows * (max.y - min.y));
        let runs: Vec<_> = ys.flat_map(|y| polygon::runs(&rings, y).into_iter().map(move |run| (y, run))).collect();
        // The runs are laid end to end, and cut into equal parts.
        let step = runs.iter().map(|(_, [from, to])| to - from).sum::<f64>() / count.round();
        let (mut samples, mut ahead) = (Vec::new(), step / 2.0);
        for (y, [from, to]) in runs {
            while ahead < to - from && step > 1e-6 {
                samples.push(DVec2::new(from + ahead, y));
                ahead += step;
            }
            ahead -= to - from;
        }
        if samples.is_empty() { vec![rings[0][0]] } else { samples }
    }
}

/// The faces of a building's parts that have nothing above them.
pub fn exact_faces(building: &Building) -> Vec<Face> {
    building.parts.iter().flat_map(|part| faces_of(part, building)).collect()
}

fn faces_of(part: &Solid, building: &Building) -> Vec<Face> {
    let (frame, own) = (building.frame(), part.thing.id());
    let mut covers = Vec::new();
    for other in building.around.iter().filter(|other| other.touches(&part.thing)) {
        // Of two things whose faces coincide, only one has the face.
        let gap = [-0.01, BENEATH, 0.01][(other.thing.id().cmp(&own) as i8 + 1) as usize];
        let triangles = other
            .triangles(&frame)
            .into_iter()
            .map(|corners| (corners, gap, polygon::extent(corners.map(DVec3::truncate))));
        covers.extend(triangles.filter(|([a, b, c], ..)| (b - a).cross(c - a).z.abs() > 1e-6));
    }
    let doubt = match part.thing.guess {
        _ if part.is_mesh() => None,
        Some(_) => Some(RoofDoubt::GuessedHeight),
        None => Some(RoofDoubt::TakenFlat),
    };
    let mut faces = Vec::new();
    for plane in
        planes(part.triangles(&frame), |normal| normal.z.abs() > LEAST_UP).iter().filter(|plane| plane.area >= SMALLEST)
    {
        let rise = -plane.normal.truncate() / plane.normal.z;
        let level = plane.middle.z - rise.dot(plane.middle.truncate());
        let rings: Vec<_> = plane.triangles.iter().map(|corners| corners.map(DVec3::truncate).to_vec()).collect();
        let [min, max] = polygon::extent(rings.iter().flatten().copied());
        let near = covers.iter().filter(|(_, _, [low, high])| low.cmplt(max).all() && high.cmpgt(min).all());
        let above = near.filter_map(|&(corners, gap, _)| part_above(corners, |at| level + gap + rise.dot(at)));
        for rings in polygon::difference(&rings, &Vec::from_iter(above)) {
            let plan_area = polygon::area(&rings);
            let around: f64 = polygon::sides(&rings).map(|[from, to]| from.distance(to)).sum();
            // A sliver is left where two faces that are nearly alike overlap.
            if plan_area / plane.normal.z >= SMALLEST && plan_area > 0.075 * around {
                let rings = rings.into_iter().filter(|ring| polygon::signed_area(ring).abs() > 0.01).collect();
                faces.push(Face { frame, polygons: vec![rings], rise, level, plan_area, cell: 0.0, doubt });
            }
        }
    }
    faces
}

/// The part of a triangle that lies above a plane, as seen from above.
fn part_above(corners: [DVec3; 3], level: impl Fn(DVec2) -> f64) -> Option<Ring> {
    let mut ring = Vec::new();
    for side in 0..3 {
        let ends = [side, (side + 1) % 3].map(|index| corners[index]);
        let [from, to] = ends.map(|end| end.z - level(end.truncate()));
        ring.extend((from > 0.0).then_some(ends[0].truncate()));
        ring.extend(((from > 0.0) != (to > 0.0)).then(|| ends[0].lerp(ends[1], from / (from - to)).truncate()));
    }
    (ring.len() >= 3).then_some(ring)
}
