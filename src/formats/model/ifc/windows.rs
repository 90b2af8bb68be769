//! The outer face of each window's wall, and the way that it faces. IFC says neither: a window is a shape somewhere
//! within an opening, and its own axes point in or out as its author pleased.

use std::collections::HashMap;

use glam::{DVec2, DVec3};

use super::{Shapes, Triangle, Window, left_out, rays::Hierarchy, step::Step};

/// The most windows of a model that are looked at.
const MOST: usize = 2000;

/// A pane whose normal rises by more than this, 10°, is a skylight.
const UPRIGHT: f64 = 0.174;

/// The most metres from the front of a window to the outer face of its wall.
const DEEPEST_REVEAL: f64 = 0.7;

/// The metres beside a window at which its wall is felt for.
const BESIDE: f64 = 0.12;

/// Two directions with this cosine at least are the same, within 8°.
const PARALLEL: f64 = 0.99;

/// The outer windows of a model whose `shapes` are in metres, and warnings about the other windows.
pub fn find(step: &Step, shapes: &Shapes) -> (Vec<Window>, Vec<String>) {
    let all: Vec<_> = step.records().filter(|(_, it)| it.is("IFCWINDOW") || it.is("IFCWINDOWSTANDARDCASE")).collect();
    if all.is_empty() {
        return Default::default();
    }
    // From the second element of each relation to its first: a window fills an opening, and that voids a wall.
    let [openings, walls] = ["IFCRELFILLSELEMENT", "IFCRELVOIDSELEMENT"].map(|kind| -> HashMap<u32, u32> {
        step.all(kind).filter_map(|relation| relation.at(5).reference().zip(relation.at(4).reference())).collect()
    });
    let faces = shapes.iter().flat_map(|(&number, triangles)| triangles.iter().map(move |corners| (number, corners)));
    let model = Hierarchy::new(&mut faces.collect::<Vec<_>>());

    let (mut windows, mut uses_of_names) = (Vec::new(), HashMap::new());
    let (mut shapeless, mut skylights, mut indoors) = (0, 0, 0);
    for &(number, record) in all.iter().take(MOST) {
        let wall = openings.get(&number).and_then(|opening| walls.get(opening)).copied();
        let Some(pane) = shapes.get(&number).and_then(|triangles| Pane::of(number, triangles, wall, &model)) else {
            shapeless += 1;
            continue;
        };
        if pane.normal.z.abs() > UPRIGHT {
            skylights += 1;
            continue;
        }
        let Some(pane) = pane.turned_outward(&model) else {
            indoors += 1;
            continue;
        };
        let name =
            Some(format!("{:.70}", record.at(2).text())).filter(|name| !name.is_empty()).unwrap_or("Window".into());
        let uses = *uses_of_names.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        let name = if uses == 1 { name } else { format!("{name} ({uses})") };
        windows.push(Window { name, at: pane.on_outer_face(&model), outward: pane.normal.truncate().normalize() });
    }
    let warnings = [
        (skylights, "windows cannot be studied as upright ones, lying in a roof"),
        (indoors, "windows cannot be studied, seeing no sky from either side"),
        (shapeless, "windows cannot be studied without a shape"),
        (all.len().saturating_sub(MOST), "windows cannot be studied, coming after the first 2,000"),
    ];
    (windows, warnings.into_iter().filter_map(|(count, why)| left_out(count, why)).collect())
}

/// The box around a window, along its normal.
#[derive(Clone, Copy)]
struct Pane {
    element: u32,
    middle: DVec3,
    normal: DVec3,
    /// Half its width, its height and its depth.
    half: DVec3,
}

impl Pane {
    /// A window is thinnest across its pane, unless it is a slit in a thick `wall`. That is open in only one direction.
    fn of(element: u32, triangles: &[Triangle], wall: Option<u32>, model: &Hierarchy) -> Option<Self> {
        let mut faces: Vec<_> = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a)).collect();
        faces.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
        let mut panes = Vec::<Self>::new();
        for normal in faces.into_iter().filter_map(DVec3::try_normalize) {
            if panes.len() < 8 && panes.iter().all(|pane| pane.normal.dot(normal).abs() < PARALLEL) {
                panes.push(Self::around(element, triangles, normal));
            }
        }
        panes.sort_by(|a, b| a.half.z.total_cmp(&b.half.z));
        let is_open = |pane: &&Self| {
            let reach = pane.half.z + BESIDE;
            !model
                .any(pane.middle - pane.normal * reach, pane.normal, 2.0 * reach, &mut |hit| Some(hit.element) == wall)
        };
        panes.iter().find(is_open).or(panes.first()).copied()
    }

    fn around(element: u32, triangles: &[Triangle], normal: DVec3) -> Self {
        let (axes, first) = (axes_of(normal), triangles[0][0]);
        let corners = triangles.as_flattened().iter().map(|&corner| axes.transpose() * (corner - first));
        let (min, max) = corners.fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        Self { element, middle: first + axes * min.midpoint(max), normal, half: (max - min) / 2.0 }
    }

    /// The same with its normal on the side that sees more sky, if either sees any.
    fn turned_outward(self, model: &Hierarchy) -> Option<Self> {
        let sky_seen = |normal: DVec3| {
            let eye = self.middle + normal * (self.half.z + 0.01);
            let ways = [-60.0, -30.0, 0.0, 30.0, 60.0_f64].into_iter().flat_map(|aside| {
                let heading = DVec2::from_angle(aside.to_radians()).rotate(normal.truncate().normalize());
                [5.0, 25.0, 45.0, 65.0, 80.0_f64]
                    .map(|altitude| heading.extend(altitude.to_radians().tan()).normalize())
            });
            ways.filter(|&way| !model.any(eye, way, f64::MAX, &mut |_| true)).count()
        };
        let (ahead, behind) = (sky_seen(self.normal), sky_seen(-self.normal));
        (ahead + behind > 0)
            .then_some(Self { normal: if ahead >= behind { self.normal } else { -self.normal }, ..self })
    }

    /// Its middle, moved out to the face of the wall around it. That is felt for at eight places, and their median
    /// passes over a sill, a shutter or a neighbouring window.
    fn on_outer_face(&self, model: &Hierarchy) -> DVec3 {
        let (axes, start) = (axes_of(self.normal), self.half.z + DEEPEST_REVEAL);
        // The metres before the middle of the outermost face, at a place in the pane's plane.
        let front = |at: DVec2, is_counted: &dyn Fn(u32) -> bool| {
            let mut front = None::<f64>;
            model.any(self.middle + axes * at.extend(start), -self.normal, start + self.half.z, &mut |hit| {
                if hit.squareness > PARALLEL && is_counted(hit.element) {
                    front = Some(front.unwrap_or(f64::MIN).max(start - hit.distance));
                }
                false
            });
            front
        };
        let around =
            [(-1.0, -1.0), (0.0, -1.0), (1.0, -1.0), (-1.0, 0.0), (1.0, 0.0), (-1.0, 1.0), (0.0, 1.0), (1.0, 1.0)];
        let around = around.map(|side| DVec2::from(side) * (self.half.truncate() + BESIDE));
        let mut walls: Vec<_> = around.into_iter().filter_map(|at| front(at, &|_| true)).collect();
        walls.sort_by(f64::total_cmp);
        let own = front(DVec2::ZERO, &|element| element == self.element);
        let outer = walls.get(walls.len() / 2).copied().into_iter().chain(own).reduce(f64::max);
        self.middle + self.normal * outer.unwrap_or(self.half.z)
    }
}

/// A level axis, a rising one and the normal.
fn axes_of(normal: DVec3) -> glam::DMat3 {
    let level = DVec3::Z.cross(normal).normalize_or(DVec3::X);
    glam::DMat3::from_cols(level, normal.cross(level), normal)
}
