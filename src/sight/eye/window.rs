//! The wall on which a place that faces some way lies.

use std::sync::Arc;

use glam::Vec2;

use super::{
    HeightFrom, LOWEST_WALL, OFF_WALL, heading, moved,
    shelter::{KNEE, is_outdoors},
};
use crate::{
    geo::{Degrees, Mercator},
    sight::Options,
    terrain::{
        Thing,
        town::{Crossing, Wall},
    },
    visibility::{Patch, rays::Surroundings},
};

/// A position within so many metres of a wall lies on it.
const WALL_REACH: f64 = 0.5;

/// The most metres from a position within a building to its wall.
const WALL_SEARCH: f64 = 50.0;

/// A wall faces a way if the cosine of the angle between them is this at least: within 60°.
const FITTING: f32 = 0.5;

/// From this cosine on, within 23°, no better wall is looked for.
const OBVIOUS: f32 = 0.92;

/// The degrees by which the search for a wall turns aside from the facing, in the order in which it tries them.
const TURNS: [f32; 11] = [0.0, -15.0, 15.0, -30.0, 30.0, -45.0, 45.0, -60.0, 60.0, -75.0, 75.0];

/// The most metres from a wall's inner face, or its glass, to its outer one.
const THICKEST: f32 = 0.7;

/// A window's wall goes on within so many metres above and below its middle.
const OPENING: f32 = 2.0;

/// A building may go on in another outline, as one that is mapped in parts does, for so many metres.
const ANNEX: f32 = 10.0;

/// The metres between two samples of a raster.
const STEP: f64 = 0.05;

/// The Mercator units by which the places of a patch may move, if they are `windows` that go to their walls.
pub fn room(patch: &Patch, windows: bool) -> f64 {
    let may_have_walls = patch.detail_zoom >= 17;
    if windows && may_have_walls { WALL_SEARCH / patch.area.centre.to_lon_lat().metres_per_unit().x } else { 0.0 }
}

/// The patch, grown by its [`room`].
pub fn with_room(patch: Patch, windows: bool) -> Patch {
    Patch { area: patch.area.grown(room(&patch, windows)), ..patch }
}

/// Where a place lies on a wall.
#[derive(Clone, Copy)]
pub struct Foot {
    /// Just outside the wall.
    pub position: Mercator,
    /// The unit vector east and south that leaves it.
    pub outward: Vec2,
}

impl Foot {
    /// `wall` is so many metres east and south of a position.
    fn outside(position: Mercator, wall: Vec2, outward: Vec2) -> Self {
        Self { position: moved(position, (wall + outward * OFF_WALL).as_dvec2()), outward }
    }

    /// The level of the roof behind it.
    pub fn roof(&self, around: &Surroundings) -> Option<f64> {
        let behind = |metres: f64| moved(self.position, -self.outward.as_dvec2() * metres);
        let exact = around.vicinity.roof(behind(0.1)).map(|roof| roof.level);
        // A wall in a raster is a ramp.
        let step = || [1.0, 2.0, 3.0].map(|cells| around.ground(behind(cells * around.cell())));
        exact.or_else(|| step().into_iter().flatten().map(|(floor, cover)| floor + cover).reduce(f64::max))
    }
}

/// The wall that a position lies on or, from within a building, the one of its walls that faces that way.
pub fn foot_of_wall(around: &Surroundings, position: Mercator, facing: Degrees, options: &Options) -> Option<Foot> {
    let ground = around.bare(position).or(around.ground(position).map(|(floor, _)| floor))?;
    let level = options.height + if options.height_from == HeightFrom::Sea { 0.0 } else { ground };
    let search = Search { around, position, facing: heading(facing).as_vec2(), ground, level };
    let may_leave = options.height_from != HeightFrom::Surface;
    let exact = search.in_place().filter(|_| options.is_on_outer_face).or_else(|| search.exact(may_leave));
    let in_raster = |position| Foot { position, outward: search.facing };
    let step = foot_of_step(around, exact.map_or(position, |foot| foot.position), facing);
    let across_roof = || foot_of_ramp(around, search.edge_of_raster_roof().filter(|_| may_leave)?, facing);
    step.map(in_raster).or(exact).or_else(|| across_roof().map(in_raster))
}

struct Search<'a> {
    around: &'a Surroundings,
    position: Mercator,
    facing: Vec2,
    /// Metres above sea level of the ground, and of the window.
    ground: f64,
    level: f64,
}

impl Search<'_> {
    /// Just outside the position itself, if a model's wall or glass is behind it and nothing is built over it.
    fn in_place(&self) -> Option<Foot> {
        let mut walls = self.around.vicinity.walls(self.position, THICKEST, self.facing);
        let foot = Foot::outside(self.position, Vec2::ZERO, self.facing);
        (walls.any(|wall| !wall.thing.triangles().is_empty()) && !self.is_built_over(foot)).then_some(foot)
    }

    /// The wall of an outline or a model. Unless the place `may_leave` its position, that must be within reach of it.
    fn exact(&self, may_leave: bool) -> Option<Foot> {
        let near = self.nearest_wall();
        let on_near = near.as_ref().map(|wall| Foot::outside(self.position, wall.offset, wall.outward));
        if let Some(wall) = near.as_ref().filter(|wall| wall.outward.dot(self.facing) >= FITTING) {
            // An outline's wall is its outer face. A model's may be an inner one.
            let is_plain = wall.thing.triangles().is_empty() && !on_near.is_some_and(|foot| self.is_built_over(foot));
            let outer = (!is_plain).then(|| self.way_out(wall.thing, wall.outward)).flatten();
            return outer.map(|(foot, _)| foot).or(on_near);
        }
        let roof = self.around.vicinity.roof_at(self.position, self.level).filter(|_| may_leave);
        let is_shut = |level: f64| !is_outdoors(self.around, self.position, level, self.facing);
        let is_raised = roof.as_ref().is_some_and(|roof| roof.underside.is_some());
        let is_within = || is_raised || is_shut(self.ground + KNEE) || is_shut(self.level);
        let own = near.as_ref().map(|wall| wall.thing).filter(|_| may_leave);
        let own = own.or(roof.map(|roof| roof.thing).filter(|_| is_within()));
        own.and_then(|own| self.wall_of(own)).or(on_near)
    }

    /// In a corner the wall that faces the right way wins. One that is built over, or ends below the eye, comes last.
    fn nearest_wall(&self) -> Option<Wall<'_>> {
        let misfit = |wall: &Wall| {
            let is_hidden = self.is_built_over(Foot::outside(self.position, wall.offset, wall.outward));
            let faults = f32::from(is_hidden) * 2.0 + f32::from(!wall.levels.contains(&self.level));
            wall.offset.length() - wall.outward.dot(self.facing) + 4.0 * faults
        };
        let walls = self.around.vicinity.walls(self.position, WALL_REACH as f32, self.facing);
        // Beneath a raised part there is no wall.
        let walls = walls.filter(|wall| wall.thing.underside().is_none() || wall.levels.start <= self.level);
        walls.map(|wall| (misfit(&wall), wall)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, wall)| wall)
    }

    fn is_built_over(&self, foot: Foot) -> bool {
        self.around.vicinity.roofs(foot.position).any(|roof| roof.encloses(self.level))
    }

    /// The building's wall that best faces the right way, of those that lie ahead. A free one wins over a party wall.
    fn wall_of(&self, own: &Arc<Thing>) -> Option<Foot> {
        let mut best = None::<(f32, Foot)>;
        for turn in TURNS {
            let Some((foot, is_free)) = self.way_out(own, Vec2::from_angle(turn.to_radians()).rotate(self.facing))
            else {
                continue;
            };
            let fit = foot.outward.dot(self.facing);
            if is_free && fit >= OBVIOUS {
                return Some(foot);
            }
            // A wall must fit clearly better to be worth going farther aside.
            let merit = fit + f32::from(is_free) - turn.abs() / 1000.0;
            if fit >= FITTING && best.is_none_or(|(most, _)| merit > most) {
                best = Some((merit, foot));
            }
        }
        best.map(|(_, foot)| foot)
    }

    /// The face by which a level line leaves a building, and whether it is in the open there.
    fn way_out(&self, own: &Arc<Thing>, heading: Vec2) -> Option<(Foot, bool)> {
        let range = -WALL_REACH as f32..WALL_SEARCH as f32;
        let mut faces = self.around.vicinity.crossings(self.position, heading, range, self.level as f32);
        faces.retain(|face| face.onward.is_some());
        let is_own = |face: &&Crossing| face.thing == own;
        // A window above the eaves belongs to the wall beneath it.
        let is_too_high = faces.iter().filter(is_own).all(|face| f64::from(face.levels.end) < self.level);
        let lowest = faces.iter().filter(is_own).map(|face| face.levels.start).reduce(f32::min).unwrap_or(f32::MIN);
        let level = if is_too_high { (self.ground + KNEE).max(f64::from(lowest) + 0.05) } else { self.level };
        let foot =
            |face: &Crossing| Foot::outside(self.position, heading * face.distance, face.onward.unwrap_or(heading));

        let walls: Vec<_> = faces.iter().filter(|face| stands_at(face, &faces, level as f32)).collect();
        let mut left_own = None;
        for (index, wall) in walls.iter().enumerate() {
            if is_own(wall) {
                left_own = Some(wall);
            } else if left_own.is_some_and(|left| wall.distance > left.distance + ANNEX) {
                break;
            }
            if is_outdoors(self.around, foot(wall).position, level, heading) {
                // Outside the glass, or in an empty opening, the rest of the wall's thickness is still to come.
                let is_same_wall = |next: &&&Crossing| {
                    let is_parallel = next.onward.zip(wall.onward).is_some_and(|(a, b)| a.dot(b) > OBVIOUS);
                    is_parallel && next.distance < wall.distance + THICKEST && !next.thing.triangles().is_empty()
                };
                let outer = walls[index..].iter().rfind(is_same_wall).filter(|_| !wall.thing.triangles().is_empty());
                return Some((foot(outer.unwrap_or(wall)), true));
            }
        }
        left_own.map(|wall| (foot(wall), false))
    }

    /// The position ahead at which the roof ends that a raster of heights has here, if it has one.
    fn edge_of_raster_roof(&self) -> Option<Mercator> {
        let is_roof = |at: &Mercator| {
            let heights = self.around.ground(*at).zip(self.around.bare(*at));
            heights.is_some_and(|((floor, _), ground)| floor - ground > LOWEST_WALL)
        };
        let mut ahead = steps(0.0, WALL_SEARCH).map(|metres| moved(self.position, self.facing.as_dvec2() * metres));
        is_roof(&self.position).then(|| ahead.find(|at| !is_roof(at))).flatten()
    }
}

/// Whether a face is part of a wall at a level: it spans the level, or has an opening there, with more of it beyond.
fn stands_at(face: &Crossing, all: &[Crossing], level: f32) -> bool {
    const SAME_PLANE: f32 = 0.05;
    let is_sill = |other: &Crossing| {
        (other.distance - face.distance).abs() < SAME_PLANE && (level - OPENING..level).contains(&other.levels.end)
    };
    face.levels.contains(&level) || ((level..level + OPENING).contains(&face.levels.start) && all.iter().any(is_sill))
}

/// The position just outside a wall in a raster, which is a steep ramp about one cell wide, if a position lies on one.
fn foot_of_step(around: &Surroundings, position: Mercator, facing: Degrees) -> Option<Mercator> {
    let cell = around.has_walls().then(|| around.cell())?;
    let ahead = |metres: f64| moved(position, heading(facing) * metres);
    let fall =
        |metres: f64| floor_at(around, ahead(metres - cell / 2.0)) - floor_at(around, ahead(metres + cell / 2.0));
    let is_wall = |&metres: &f64| fall(metres) > LOWEST_WALL.max(2.0 * cell);
    let middle = steps(-WALL_REACH, WALL_REACH).filter(is_wall).max_by(|&a, &b| fall(a).total_cmp(&fall(b)))?;
    foot_of_ramp(around, ahead(middle), facing)
}

/// Where the heights stop falling, ahead of a position on such a ramp.
fn foot_of_ramp(around: &Surroundings, position: Mercator, facing: Degrees) -> Option<Mercator> {
    let ahead = |metres: f64| moved(position, heading(facing) * metres);
    let is_level = |&metres: &f64| floor_at(around, ahead(metres)) - floor_at(around, ahead(metres + STEP)) < STEP;
    steps(0.0, 2.0 * around.cell() + WALL_REACH).find(is_level).map(ahead)
}

fn floor_at(around: &Surroundings, position: Mercator) -> f64 {
    around.ground_with_ramps(position).map_or(f64::NAN, |(floor, _)| floor)
}

fn steps(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..=((to - from) / STEP) as usize).map(move |step| from + step as f64 * STEP)
}
