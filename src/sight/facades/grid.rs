//! The samples that stand for a building's walls.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use crate::{
    geo::{Local, Mercator, polygon},
    sight::{
        eye::OFF_WALL,
        solids::{Solid, planes::planes},
    },
};

/// A face within 10° of upright is a wall.
const MOST_UP: f64 = 0.17;

/// A wall of fewer metres each way has no samples.
const NARROWEST: f64 = 0.3;

/// On a slope, a prism's walls go on below its foot by up to so many metres.
const DEEPEST: f64 = 12.0;

/// The middle of one cell of a wall, just outside it.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub position: Mercator,
    /// Metres above sea level.
    pub level: f64,
    /// The unit vector east and north that leaves the wall.
    pub outward: DVec2,
    /// Metres across and up.
    pub size: DVec2,
}

/// Cells of about `spacing` metres. A mesh does not tell its outside, so it has them on both sides of each wall.
pub fn cells(solid: &Solid, spacing: f64) -> Vec<Cell> {
    let frame = Local::around(solid.thing.middle());
    let cell = |at: DVec3, outward: DVec2, size| Cell {
        position: frame.position(at.truncate() + outward * f64::from(OFF_WALL)),
        level: at.z,
        outward,
        size,
    };
    let mut cells = Vec::new();
    if solid.is_mesh() {
        for plane in planes(solid.triangles(&frame), |normal| normal.z.abs() < MOST_UP) {
            let outward = plane.normal.truncate().normalize();
            let (size, middles) = on_triangles(&plane.triangles, outward.perp(), spacing);
            cells.extend(middles.into_iter().flat_map(|at| [outward, -outward].map(|outward| cell(at, outward, size))));
        }
        return cells;
    }
    let (low, top) = (solid.thing.underside().map_or(0.0, f64::from), f64::from(solid.thing.height));
    let rows = ((top - low) / spacing).round().max(1.0);
    let (rise, below) = ((top - low) / rows, if low > 0.0 { 0.0 } else { DEEPEST });
    for (index, ring) in solid.thing.rings().iter().enumerate() {
        let ring = [polygon::simplified(&Vec::from_iter(ring.iter().map(|&corner| frame.metres_to(corner))), 0.005)];
        let turn = polygon::signed_area(&ring[0]).signum() * if index == 0 { -1.0 } else { 1.0 };
        for [from, to] in polygon::sides(&ring).filter(|[from, to]| from.distance(*to) >= NARROWEST) {
            let (columns, outward) =
                ((from.distance(to) / spacing).round().max(1.0), (to - from).normalize().perp() * turn);
            let size = DVec2::new(from.distance(to) / columns, rise);
            for at in (0..columns as usize).map(|column| from.lerp(to, (column as f64 + 0.5) / columns)) {
                let levels =
                    (-(below / rise) as i32..rows as i32).map(|row| solid.base + low + (f64::from(row) + 0.5) * rise);
                cells.extend(levels.map(|level| cell(at.extend(level), outward, size)));
            }
        }
    }
    cells
}

/// The size of a grid's cells over some triangles in a wall that runs `along`, and those middles that lie on any.
fn on_triangles(triangles: &[[DVec3; 3]], along: DVec2, spacing: f64) -> (DVec2, Vec<DVec3>) {
    let flat = |corner: DVec3| DVec2::new(corner.truncate().dot(along), corner.z);
    let [min, max] = polygon::extent(triangles.as_flattened().iter().copied().map(flat));
    let (size, mut middles) = ((max - min) / ((max - min) / spacing).round().max(DVec2::ONE), BTreeMap::new());
    for corners in triangles.iter().filter(|_| size.min_element() >= NARROWEST.min(spacing / 2.0)) {
        let in_cells = corners.map(|corner| (flat(corner) - min) / size - 0.5);
        let [first, last] = polygon::extent(in_cells);
        let range = |axis: usize| first[axis].ceil() as i32..=last[axis].floor() as i32;
        for (column, row) in range(0).flat_map(|column| range(1).map(move |row| (column, row))) {
            let [a, b, c] = in_cells.map(|corner| corner - DVec2::new(column.into(), row.into()));
            let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = areas / areas.element_sum();
            if weights.min_element() >= -1e-9 {
                middles.insert((column, row), (0..3).map(|index| corners[index] * weights[index]).sum());
            }
        }
    }
    (size, middles.into_values().collect())
}
