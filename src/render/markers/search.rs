//! Finding markers by where they appear, whether or not others cover them.

use glam::DVec2;

use super::{Look, MarkerSet, Markers, State};
use crate::{
    geo::Mercator,
    render::{Camera, LiveView},
};

/// A direction on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Deserialize, tsify::Tsify), serde(rename_all = "lowercase"))]
pub enum Heading {
    Left,
    Right,
    Up,
    Down,
}

/// A set as it was last drawn.
pub struct Search<'a> {
    pub live: &'a LiveView,
    pub set: &'a MarkerSet,
    pub markers: &'a Markers,
    pub look: &'a Look,
}

/// Mercator corners around all ground whose markers may appear in a rectangle of CSS pixels.
pub(super) fn ground_under(camera: &Camera, min: DVec2, max: DVec2) -> (DVec2, DVec2) {
    let (caster, steps) = (camera.caster(), if camera.globe.is_some() { 8 } else { 1 });
    let (mut west, mut east) = (DVec2::MAX, DVec2::MIN);
    for index in 0..(steps + 1) * (steps + 1) {
        let share = DVec2::new((index % (steps + 1)).into(), (index / (steps + 1)).into()) / f64::from(steps);
        let ray = caster.ray(((min + share * (max - min)) / camera.size - 0.5) * DVec2::new(2.0, -2.0));
        let floor = caster.hit(ray, -500.0 * camera.exaggeration);
        for depth in [floor, if camera.exaggeration > 0.0 { 0.0 } else { floor }] {
            let ground = camera.origin.0 + caster.ground(ray, depth);
            (west, east) = (west.min(ground), east.max(ground));
        }
    }
    // Rays sample the globe sparsely, and around a pole they miss most longitudes.
    let slack = if camera.globe.is_some() { (east - west).max_element() } else { 1e-9 };
    (west - slack, east + slack)
}

/// By the even-odd rule.
fn is_inside(polygon: &[DVec2], point: DVec2) -> bool {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let crosses = |&(a, b): &(&DVec2, &DVec2)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    edges.filter(crosses).count() % 2 == 1
}

impl Search<'_> {
    /// Calls `visit` with each copy of those of `indices`, in rising order, that pass the filter and face the camera.
    /// With a filter or 3D terrain this waits for the GPU.
    fn each(&self, indices: &[u32], mut visit: impl FnMut(u32, DVec2)) {
        let (Some(camera), Some(&first), Some(&last)) = (self.live.camera(), indices.first(), indices.last()) else {
            return;
        };
        let raised = camera.exaggeration > 0.0;
        let mut states = (raised || self.look.only.is_some()).then(|| self.markers.read(first, last - first + 1));
        let (mut next, projector, copies) = (first, camera.projector(), self.live.copies());
        for &index in indices {
            let read = states.as_mut().and_then(|states| states.nth((index - next) as usize));
            let (state, ground) = read.unwrap_or((State::Unknown, 0.0));
            next = index + 1;
            let Some((position, height)) = self.set.get(index).filter(|_| self.look.shows(state)) else { continue };
            let height = if raised { ground * camera.exaggeration + height } else { 0.0 };
            let nearest = (camera.origin.0.x - position.0.x).round();
            for copy in copies.clone() {
                let at = projector(Mercator(position.0 + DVec2::X * (nearest + f64::from(copy))), height);
                at.into_iter().for_each(|at| visit(index, at));
            }
        }
    }

    fn each_between(&self, min: DVec2, max: DVec2, mut visit: impl FnMut(u32, DVec2)) {
        let Some((west, east)) = self.live.camera().map(|camera| ground_under(camera, min, max)) else { return };
        self.each(&self.set.between(west, east), |index, at| {
            if at.cmpge(min).all() && at.cmple(max).all() {
                visit(index, at);
            }
        });
    }

    /// The markers whose centres lie in a polygon of CSS pixels, in order.
    pub fn within(&self, polygon: &[DVec2]) -> Vec<u32> {
        let (min, max) = polygon.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        let mut found = Vec::new();
        if polygon.len() > 2 {
            self.each_between(min, max, |index, at| found.extend(is_inside(polygon, at).then_some(index)));
        }
        found.dedup();
        found
    }

    /// Where a marker appears in CSS pixels, in the copy of the world nearest to the middle.
    pub fn locate(&self, index: u32) -> Option<DVec2> {
        let (middle, mut copies) = (self.live.camera()?.size / 2.0, Vec::new());
        self.each(&[index], |_, at| copies.push(at));
        copies.into_iter().min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))
    }

    /// The next marker in view from `from` in a direction, or without `from` the one nearest to the middle. Markers
    /// at one spot come in their order.
    pub fn neighbour(&self, from: Option<u32>, heading: Heading) -> Option<u32> {
        let size = self.live.camera()?.size;
        let start = from.and_then(|from| Some((from, self.locate(from)?)));
        let forward = [DVec2::NEG_X, DVec2::X, DVec2::NEG_Y, DVec2::Y][heading as usize];
        let order = |index: u32| f64::from(index) * forward.element_sum();
        let mut best: Option<((f64, f64), u32)> = None;
        self.each_between(DVec2::ZERO, size, |index, at| {
            let cost = match start {
                None => Some(at.distance(size / 2.0)),
                Some((from, start)) => {
                    let (along, across) = ((at - start).dot(forward), (at - start).perp_dot(forward).abs());
                    let ahead = if at == start { order(index) > order(from) } else { along > 1e-6 && index != from };
                    ahead.then_some(along + 2.0 * across)
                }
            };
            if let Some(rank) =
                cost.map(|cost| (cost, order(index))).filter(|&rank| best.is_none_or(|best| rank < best.0))
            {
                best = Some((rank, index));
            }
        });
        best.map(|(_, index)| index)
    }
}
