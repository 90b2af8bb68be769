//! The faces of a roof that a raster shows.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2};

use super::{
    face::{Face, RoofDoubt},
    segments::{FINE, Plane, Segments},
    sheet::{Lattice, Sheet},
};
use crate::geo::{
    Local,
    polygon::{self, Ring},
};

/// A cell that is in no plane, such as a chimney's or one on the eaves, counts toward a face within so many metres.
const FRINGE: f64 = 1.0;

/// The fewest square metres of a part that is reported though it shows no plane.
const SMALLEST_UNRESOLVED: f64 = 20.0;

/// Without an outline, a part whose planes hold less than this share of its cells is a tree.
const PLANAR_SHARE: f64 = 0.2;

/// What is found in the cells of one building.
#[derive(Default)]
pub struct Traced {
    pub faces: Vec<Face>,
    /// The square metres that lie in no face.
    pub left_out: f64,
}

/// `outlined` is the square metres of the outline whose cells these are, if there is one.
pub fn trace(sheet: &Sheet, lattice: &Lattice, outlined: Option<f64>) -> Traced {
    let mut segments = Segments::of(sheet, lattice.step, lattice.cell);
    let origin = lattice.position(sheet.min.as_dvec2()).0;
    let (frame, metres, is_coarse) = (Local::around(origin), lattice.metres_around(origin), lattice.cell > FINE);
    let known = sheet.heights.iter().filter(|height| !height.is_nan()).count() as f64;
    let cell_area = outlined.map_or(metres.determinant().abs(), |area| area / known);
    if outlined.is_none() && !is_coarse && (segments.labels.iter().flatten().count() as f64) < PLANAR_SHARE * known {
        return Traced { faces: Vec::new(), left_out: known * cell_area };
    }

    let (mut owners, resolved) =
        (with_fringes(&segments, (FRINGE / lattice.step).round().max(1.0) as usize), segments.planes.len());
    let mut counts = counted(&segments, &owners, outlined.is_some());
    // In fine cells, what has no plane is a tree or clutter, unless an outline has nothing else.
    if is_coarse || (outlined.is_some() && counts.iter().all(|&count| count == 0.0)) {
        let is_free = |cell: usize| owners[cell].is_none();
        let is_wide = |cells: &Vec<usize>| {
            cells.iter().any(|&cell| sheet.neighbours(cell).filter(|&it| is_free(it)).count() >= 3)
        };
        let mut parts = sheet.groups(is_free);
        parts.retain(|cells| {
            (outlined.is_some() && cells.len() as f64 == known)
                || (cells.len() as f64 * cell_area >= SMALLEST_UNRESOLVED && is_wide(cells))
        });
        for mut cells in parts {
            cells.sort_by(|&a, &b| sheet.heights[a].total_cmp(&sheet.heights[b]));
            let label = Some(counts.len() as u32);
            cells.iter().for_each(|&cell| (owners[cell], segments.labels[cell]) = (label, label));
            segments.planes.push(Plane::level(sheet.heights[cells[cells.len() / 2]].into()));
            counts.push(cells.len() as f64);
        }
    }

    let faces = outlines(&segments, &owners).into_iter().map(|(label, polygons)| {
        let (Plane { rise, level, .. }, label) = (segments.planes[label as usize], label as usize);
        let placed = |ring: Ring| ring.into_iter().map(|corner| metres * corner).collect();
        Face {
            frame,
            polygons: polygons.into_iter().map(|rings| rings.into_iter().map(placed).collect()).collect(),
            rise: metres.inverse().transpose() * rise,
            level,
            plan_area: counts[label] * cell_area,
            cell: lattice.cell,
            doubt: if label >= resolved { Some(RoofDoubt::Unresolved) } else { is_coarse.then_some(RoofDoubt::Coarse) },
        }
    });
    let left_out = (known - owners.iter().flatten().count() as f64) * cell_area;
    Traced { faces: faces.filter(|face| face.plan_area > 0.0 && !face.polygons.is_empty()).collect(), left_out }
}

/// The labels, spread over so many cells that have none.
fn with_fringes(segments: &Segments, cells: usize) -> Vec<Option<u32>> {
    let spread = |labels: Vec<Option<u32>>, _| {
        let nearest = |cell: usize| {
            let off = |&label: &u32| segments.planes[label as usize].below(segments.point(cell)).abs();
            let around = segments.sheet.neighbours(cell).filter_map(|other| labels[other]);
            around.filter(|label| !off(label).is_nan()).min_by(|a, b| off(a).total_cmp(&off(b)))
        };
        (0..labels.len()).map(|cell| labels[cell].or_else(|| nearest(cell))).collect()
    };
    (0..cells).fold(segments.labels.clone(), spread)
}

/// The cells that each plane has. A ridge seldom runs between two cells, so those are shared by where their planes meet.
fn counted(segments: &Segments, owners: &[Option<u32>], is_outlined: bool) -> Vec<f64> {
    let (Segments { sheet, planes, .. }, mut counts) = (segments, vec![0.0; segments.planes.len()]);
    for (cell, own) in owners.iter().enumerate().filter_map(|(cell, own)| Some((cell, (*own)? as usize))) {
        // A cell on the rim that lies well below the roof is partly ground.
        let is_mixed = planes[own].below(segments.point(cell)) < -0.5 && sheet.neighbours(cell).count() < 4;
        counts[own] += if is_mixed && !is_outlined { 0.5 } else { 1.0 };
        for side in [IVec2::X, IVec2::Y] {
            let Some(next) = sheet.index(sheet.place(cell) + side) else { continue };
            let Some(other) = owners[next].map(|other| other as usize).filter(|&other| other != own) else { continue };
            let [here, there] =
                [cell, next].map(|at| planes[own].below(segments.point(at)) - planes[other].below(segments.point(at)));
            if let share @ -0.25..=1.25 = here / (here - there) {
                let moved =
                    (share - 0.5) * (planes[own].rise - planes[other].rise).normalize().dot(side.as_dvec2()).powi(2);
                (counts[own], counts[other]) = (counts[own] + moved, counts[other] - moved);
            }
        }
    }
    counts
}

/// The polygons of each plane in columns and rows, without the cells that stand out of it.
fn outlines(segments: &Segments, owners: &[Option<u32>]) -> BTreeMap<u32, Vec<Vec<Ring>>> {
    let is_clear = |cell: usize, own: u32| {
        let plane = &segments.planes[own as usize];
        segments.labels[cell].is_some() || plane.below(segments.point(cell)).abs() < 2.5 * segments.tolerance(plane)
    };
    let clear: Vec<_> = owners.iter().enumerate().map(|(cell, own)| own.filter(|&own| is_clear(cell, own))).collect();
    let mut strips = BTreeMap::<_, Vec<Ring>>::new();
    for (y, row) in (0..).zip(clear.chunks(segments.sheet.size.x as usize)) {
        let mut x = 0;
        for run in row.chunk_by(PartialEq::eq) {
            let end = x + run.len() as i32;
            let corners = [[x, y], [end, y], [end, y + 1], [x, y + 1]].map(|at| IVec2::from(at).as_dvec2());
            run[0].into_iter().for_each(|label| strips.entry(label).or_default().push(corners.into()));
            x = end;
        }
    }
    let polygons = |strips: Vec<Ring>| {
        let whole = polygon::difference(&strips, &[]).into_iter().filter(|rings| polygon::area(rings) > 2.5);
        whole.map(|rings| rings.into_iter().map(straightened).collect()).collect()
    };
    strips.into_iter().map(|(label, strips)| (label, polygons(strips))).collect()
}

/// A ring of cells' sides with its stairs made straight, unless it is too small for that.
fn straightened(ring: Ring) -> Ring {
    // The middles of a stair's steps lie on the line that it stands for.
    let along = polygon::sides(std::slice::from_ref(&ring)).flat_map(|[from, to]| match from.distance(to) {
        ..1.5 => vec![from.midpoint(to)],
        _ => vec![from.move_towards(to, 0.5), to.move_towards(from, 0.5)],
    });
    let straight = polygon::simplified(&along.collect::<Vec<DVec2>>(), 0.5);
    let [before, after] = [&ring, &straight].map(|ring| polygon::signed_area(ring).abs());
    if ring.len() > 8 && (after / before - 1.0).abs() < 0.1 { straight } else { ring }
}
