//! One building or tree, with its exact shape.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use glam::{DVec2, DVec3};

use super::Guess;
use crate::geo::{Mercator, TILE_SIZE, TileId, texels_at};

/// The corners of a round crown. Its radius then varies by 1%.
const CROWN_CORNERS: u32 = 16;

/// A corner within so many metres of its mesh's foot is on the ground, wherever the elevation has that.
const FOOTING: f64 = 0.5;

/// The metres from the underside to the top of a roof without walls.
pub(super) const ROOF_DEPTH: f32 = 0.5;

/// A building or a tree on the Mercator square.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Thing {
    rings: Vec<Vec<DVec2>>,
    form: Form,
    /// The north-western corner of the rectangle around it.
    pub min: DVec2,
    /// The south-eastern corner.
    pub max: DVec2,
    /// Metres from its foot to its top.
    pub height: f32,
    /// What its source calls it, if anything.
    pub name: String,
    /// Present if its source gives no height that can be trusted.
    pub guess: Option<Guess>,
}

#[derive(Clone, Debug, PartialEq)]
enum Form {
    /// Upright walls under a level roof.
    Prism,
    /// A prism with open space beneath it, up to so many metres. Its heights count from the ground at `anchor`.
    Raised { underside: f32, anchor: DVec2 },
    /// Heights count from the foot. That lies on the ground, unless its level above the sea is given.
    Mesh { triangles: Vec<[DVec3; 3]>, foot: Option<f32> },
    /// A prism of leaves, which begins at this share of the height.
    Crown { trunk: f32, is_evergreen: bool },
}

impl Thing {
    /// The name of each piece of a deck that a point cloud shows.
    pub(crate) const BRIDGE: &str = "Bridge";

    /// A building whose outline is the first of `rings`, unless that encloses nothing. Rings need not be closed.
    /// They may lie on both sides of the antimeridian.
    pub fn new(mut rings: Vec<Vec<DVec2>>, height: f32) -> Option<Self> {
        let first = *rings.first()?.first()?;
        rings.iter_mut().flatten().for_each(|corner| *corner = beside(*corner, first));
        let outline = rings.first().filter(|outline| outline.len() >= 3)?;
        let (min, max) = outline.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        let thing = Self { rings, form: Form::Prism, min, max, height, name: String::new(), guess: None };
        (min.cmplt(max).all() && height > 0.0).then_some(thing)
    }

    /// A building of triangles, whose `z` is in metres above the sea, or else above the ground at its middle.
    pub fn of_mesh(mut triangles: Vec<[DVec3; 3]>, above_sea: bool) -> Option<Self> {
        triangles.retain(|corners| corners.iter().all(|corner| corner.is_finite()));
        let corners = triangles.as_flattened_mut();
        let first = corners.first()?.truncate();
        corners.iter_mut().for_each(|corner| *corner = beside(corner.truncate(), first).extend(corner.z));
        let foot = above_sea.then(|| corners.iter().fold(f64::MAX, |lowest, at| lowest.min(at.z)) as f32);
        corners.iter_mut().for_each(|corner| corner.z -= f64::from(foot.unwrap_or(0.0)));
        // A flat piece of a larger model has no height of its own, but casts a shadow all the same.
        let height = corners.iter().fold(0.001, |highest, at| at.z.max(highest)) as f32;
        let outline = convex_hull(corners.iter().map(|corner| corner.truncate()).collect());
        Some(Self { form: Form::Mesh { triangles, foot }, ..Self::new(vec![outline], height)? })
    }

    /// The same mesh, whose heights count from so many metres above the sea instead of from the ground.
    pub(crate) fn with_foot(mut self, level: Option<f32>) -> Self {
        if let Form::Mesh { foot, .. } = &mut self.form {
            *foot = foot.or(level);
        }
        self
    }

    /// A tree with a round crown of so many metres across.
    pub fn tree(at: DVec2, diameter: f64, height: f32) -> Option<Self> {
        let step = std::f64::consts::TAU / f64::from(CROWN_CORNERS);
        // The polygon has the circle's area.
        let radius = diameter / 2.0 * (step / step.sin()).sqrt() / Mercator(at).to_lon_lat().metres_per_unit();
        let corners = (0..CROWN_CORNERS).map(|corner| at + DVec2::from_angle(f64::from(corner) * step) * radius);
        Some(Self::new(vec![corners.collect()], height)?.leafy(0.0))
    }

    /// The same outline as a prism that begins so many metres above the ground. It stands on the ground unless that
    /// is more than 0 and less than its height.
    pub fn raised(self, underside: f32) -> Self {
        let is_raised = underside > 0.0 && underside < self.height;
        Self { form: if is_raised { Form::Raised { underside, anchor: self.anchor() } } else { Form::Prism }, ..self }
    }

    /// The same, with another [anchor](Thing::anchor) if it is a raised prism.
    pub(crate) fn anchored(mut self, at: DVec2) -> Self {
        if let Form::Raised { anchor, .. } = &mut self.form {
            *anchor = at;
        }
        self
    }

    /// The same outline as a crown, which begins at the share `trunk` of its height.
    pub fn leafy(self, trunk: f32) -> Self {
        Self { form: Form::Crown { trunk, is_evergreen: self.is_evergreen() }, ..self }
    }

    /// The same tree, which keeps its leaves all year or does not.
    pub fn evergreen(self, is_evergreen: bool) -> Self {
        Self { form: Form::Crown { trunk: self.trunk().unwrap_or_default(), is_evergreen }, ..self }
    }

    /// The same outline around the [triangles](Thing::triangles) and the [foot](Thing::foot) of another mesh.
    #[cfg(all(feature = "web", target_arch = "wasm32"))]
    pub(crate) fn with_mesh(self, triangles: Vec<[DVec3; 3]>, foot: Option<f32>) -> Self {
        Self { form: Form::Mesh { triangles, foot }, ..self }
    }

    /// The same with a name.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.trim().chars().take(200).collect(), ..self }
    }

    /// The same with another height, which is no guess. A mesh is squeezed, and a raised prism stays raised.
    pub(crate) fn with_height(mut self, height: f32) -> Self {
        if let Form::Mesh { triangles, .. } = &mut self.form {
            triangles.as_flattened_mut().iter_mut().for_each(|corner| corner.z *= f64::from(height / self.height));
        }
        let thing = Self { height, guess: None, ..self };
        match thing.form {
            Form::Raised { underside, .. } if underside >= height => thing.raised(height - ROOF_DEPTH),
            _ => thing,
        }
    }

    /// The same, a Mercator step away, where it stands on the ground.
    pub(crate) fn moved(mut self, step: DVec2) -> Self {
        self.rings.iter_mut().flatten().for_each(|corner| *corner += step);
        if let Form::Mesh { triangles, foot } = &mut self.form {
            triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner += step.extend(0.0));
            *foot = None;
        }
        let anchor = self.anchor() + step;
        Self { min: self.min + step, max: self.max + step, ..self }.anchored(anchor)
    }

    /// A number that follows from its shape, and so is the same in every tile and thread. It has 48 bits.
    pub fn id(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let corners = self.rings[0].iter().flat_map(|corner| corner.to_array());
        // Two vector tiles that share a building each make their own guess.
        let height = self.guess.is_none().then_some(self.height.into());
        let underside = self.underside().filter(|_| !self.is_tree()).map(f64::from);
        corners.chain(height).chain(underside).for_each(|number| number.to_bits().hash(&mut hasher));
        hasher.finish() >> 16
    }

    /// Its outline and then its holes. Of a mesh, that is the convex hull.
    pub fn rings(&self) -> &[Vec<DVec2>] {
        &self.rings
    }

    /// A mesh's triangles, with `z` in metres above its foot. Other things have none.
    pub fn triangles(&self) -> &[[DVec3; 3]] {
        if let Form::Mesh { triangles, .. } = &self.form { triangles } else { &[] }
    }

    /// The metres above the sea of a mesh's foot, if it does not simply stand on the ground.
    pub fn foot(&self) -> Option<f32> {
        if let Form::Mesh { foot, .. } = self.form { foot } else { None }
    }

    /// Of a tree, the share of its height at which its crown begins.
    pub fn trunk(&self) -> Option<f32> {
        if let Form::Crown { trunk, .. } = self.form { Some(trunk) } else { None }
    }

    /// The metres above its foot at which a raised prism or a crown begins. A mesh has none, nor has a prism that
    /// stands on the ground.
    pub fn underside(&self) -> Option<f32> {
        match self.form {
            Form::Raised { underside, .. } => Some(underside),
            Form::Crown { trunk, .. } => Some(trunk * self.height),
            Form::Prism | Form::Mesh { .. } => None,
        }
    }

    /// The position from whose ground its heights count: its middle, or that of the part on which it rests.
    pub(crate) fn anchor(&self) -> DVec2 {
        if let Form::Raised { anchor, .. } = self.form { anchor } else { self.middle() }
    }

    /// The metres above its foot up to which a mesh's corners are on the ground.
    pub(crate) fn footing(&self) -> f64 {
        self.triangles().as_flattened().iter().fold(0.0, |lowest: f64, at| lowest.min(at.z)) + FOOTING
    }

    /// Each triangle of a mesh, and whether it is grounded: it has a side on the ground, and counts as solid down to
    /// the ground. Any other face hides only what it spans. A model that was raised has no grounded face.
    pub(crate) fn faces(&self) -> impl Iterator<Item = (&[DVec3; 3], bool)> {
        let footing = self.footing();
        let is_grounded = move |corners: &[DVec3; 3]| corners.iter().filter(|at| at.z < footing).count() >= 2;
        self.triangles().iter().map(move |corners| (corners, is_grounded(corners)))
    }

    /// Whether it is a tree that keeps its leaves all year.
    pub fn is_evergreen(&self) -> bool {
        matches!(self.form, Form::Crown { is_evergreen: true, .. })
    }

    /// Whether it lets light through.
    pub fn is_tree(&self) -> bool {
        self.trunk().is_some()
    }

    /// The middle of the rectangle around it.
    pub fn middle(&self) -> DVec2 {
        (self.min + self.max) / 2.0
    }

    /// A position within its outline, whatever the shape: the middle of its widest part on the parallel of its middle.
    pub(crate) fn inside(&self) -> DVec2 {
        let y = self.middle().y;
        let crossing = self.edges().filter(|[from, to]| (from.y <= y) != (to.y <= y));
        let mut xs: Vec<_> = crossing.map(|[from, to]| from.lerp(to, (y - from.y) / (to.y - from.y)).x).collect();
        xs.sort_unstable_by(f64::total_cmp);
        let widest = xs.as_chunks::<2>().0.iter().max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
        widest.map_or(self.middle(), |&[west, east]| DVec2::new(west.midpoint(east), y))
    }

    /// The square metres within its outline, less its holes.
    pub(crate) fn area(&self) -> f64 {
        let enclosed = |ring: &Vec<DVec2>| {
            let sides = ring.iter().zip(ring.iter().cycle().skip(1));
            sides.map(|(from, to)| (from - self.min).perp_dot(to - self.min)).sum::<f64>().abs() / 2.0
        };
        let within = enclosed(&self.rings[0]) - self.rings[1..].iter().map(enclosed).sum::<f64>();
        within * Mercator(self.middle()).to_lon_lat().metres_per_unit().element_product()
    }

    /// Every side of its rings.
    pub(crate) fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> + '_ {
        let sides = self.rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
        sides.filter(|(from, to)| from != to).map(|(&from, &to)| [from, to])
    }

    /// Whether it stands over a Mercator position.
    pub fn covers(&self, at: DVec2) -> bool {
        let at = beside(at, self.min);
        let crosses = |[from, to]: &[DVec2; 2]| {
            (from.y <= at.y) != (to.y <= at.y) && at.x < from.x + (to.x - from.x) * (at.y - from.y) / (to.y - from.y)
        };
        let is_under = |&corners: &[DVec3; 3]| level_in(corners, at).is_some();
        self.edges().filter(crosses).count() % 2 == 1
            && (self.triangles().is_empty() || self.triangles().iter().any(is_under))
    }

    /// Whether the rectangle around it reaches into a tile.
    pub(crate) fn touches(&self, id: TileId) -> bool {
        let corner = self.corner_of(id);
        self.min.cmplt(corner + 1.0 / f64::from(1 << id.z)).all() && self.max.cmpgt(corner).all()
    }

    /// The north-western corner of a tile, in the copy of the world that is nearest to it.
    fn corner_of(&self, id: TileId) -> DVec2 {
        let area = id.area();
        beside(area.centre.0, self.middle()) - area.half_size
    }

    /// Whether it is no smaller than a texel of a zoom: else it would be drawn far too wide.
    pub(crate) fn shows_at(&self, zoom: u8) -> bool {
        (self.max - self.min).max_element() * texels_at(zoom) >= 1.0
    }

    /// Raises a tile's `tops` to its own, when its foot is `base` metres above the sea.
    pub(crate) fn draw(&self, id: TileId, base: f32, tops: &mut [f32]) {
        if self.triangles().is_empty() {
            let top = base + self.height;
            return self.fill(id, |run| tops[run].iter_mut().for_each(|height| *height = height.max(top)));
        }
        self.cover(id, |index, level| tops[index] = tops[index].max(base + level));
    }

    /// Turns a corner of a mesh into texels of a tile, in which the first texel's centre is 0.
    pub(crate) fn to_texels(&self, id: TileId) -> impl Fn(DVec3) -> DVec3 + Copy {
        let (corner, texels) = (self.corner_of(id), texels_at(id.z));
        move |at| ((at.truncate() - corner) * texels - 0.5).extend(at.z)
    }

    /// Calls `paint` with each texel of a tile, numbered row by row, and the metres above the foot of each of a
    /// mesh's faces over its centre.
    pub(crate) fn cover(&self, id: TileId, mut paint: impl FnMut(usize, f32)) {
        let to_texels = self.to_texels(id);
        for triangle in self.triangles() {
            let [a, b, c] = triangle.map(to_texels);
            let [first, end] = [a.min(b).min(c).ceil(), a.max(b).max(c).floor() + 1.0]
                .map(|at| at.truncate().as_usizevec2().min([TILE_SIZE; 2].into()));
            for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
                if let Some(level) = level_in([a, b, c], DVec2::new(x as f64, y as f64)) {
                    paint(y * TILE_SIZE + x, level as f32);
                }
            }
        }
    }

    /// Calls `paint` with each run of a tile's texels, numbered row by row, whose centres lie inside its rings.
    pub(crate) fn fill(&self, id: TileId, mut paint: impl FnMut(Range<usize>)) {
        let (corner, texels) = (self.corner_of(id), texels_at(id.z));
        let next_centre = |at: f64| ((at - 0.5).ceil() as usize).min(TILE_SIZE);
        let mut crossings = Vec::new();
        for [from, to] in self.edges().map(|ends| ends.map(|at| (at - corner) * texels)) {
            for row in next_centre(from.y.min(to.y))..next_centre(from.y.max(to.y)) {
                let x = from.x + (to.x - from.x) * (row as f64 + 0.5 - from.y) / (to.y - from.y);
                crossings.push(row * TILE_SIZE + next_centre(x));
            }
        }
        // Every row is crossed an even number of times, so pairs never span two rows.
        crossings.sort_unstable();
        crossings.chunks_exact(2).for_each(|ends| paint(ends[0]..ends[1]));
    }
}

/// The copy of a Mercator position that is nearest to another, since the world repeats from west to east.
pub(crate) fn beside(position: DVec2, other: DVec2) -> DVec2 {
    position.with_x(position.x - (position.x - other.x).round())
}

/// A triangle's `z` at a position, if it lies over that. Its edges belong to it, so that a mesh has no cracks.
pub(crate) fn level_in(corners: [DVec3; 3], at: DVec2) -> Option<f64> {
    let [a, b, c] = corners.map(|corner| corner.truncate() - at);
    let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let weights = areas / areas.element_sum();
    weights.cmpge(DVec3::splat(-1e-9)).all().then(|| weights.dot(corners.map(|corner| corner.z).into()))
}

/// By Andrew's monotone chain.
fn convex_hull(mut points: Vec<DVec2>) -> Vec<DVec2> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<DVec2> = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., before, last] = hull[start..]
                && (last - before).perp_dot(point - last) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_courtyard_stays_open_and_what_lies_beyond_the_tile_is_cut_off() {
        let square = |min: f64, max: f64| {
            [(min, min), (max, min), (max, max), (min, max)].map(|at| DVec2::from(at) / texels_at(1)).to_vec()
        };
        let thing = Thing::new(vec![square(246.2, 300.0), square(250.0, 252.0)], 5.0).unwrap();
        let mut texels = Vec::new();
        thing.fill(TileId { z: 1, x: 0, y: 0 }, |run| texels.extend(run));
        assert_eq!((texels.len(), texels[0]), (10 * 10 - 2 * 2, 246 * 256 + 246));
        assert!(!texels.contains(&(251 * 256 + 251)));
        assert_eq!([249.0, 251.0].map(|at| thing.covers(DVec2::splat(at) / texels_at(1))), [true, false]);
    }

    #[test]
    fn a_sloping_mesh_is_drawn_at_its_own_heights_without_cracks() {
        let at = |x: f64, y: f64| (DVec2::new(x, y) / texels_at(1)).extend(100.0 + x);
        let triangles = vec![[at(0.0, 0.0), at(8.0, 0.0), at(8.0, 8.0)], [at(0.0, 0.0), at(8.0, 8.0), at(0.0, 8.0)]];
        let thing = Thing::of_mesh(triangles, true).unwrap();
        assert_eq!((thing.foot(), thing.height, thing.rings()[0].len()), (Some(100.0), 8.0, 4));
        let mut tops = vec![0.0; TILE_SIZE * TILE_SIZE];
        thing.draw(TileId { z: 1, x: 0, y: 0 }, 100.0, &mut tops);
        assert_eq!((tops.iter().filter(|&&top| top > 0.0).count(), tops[3 * TILE_SIZE + 3]), (64, 103.5));
    }
}
