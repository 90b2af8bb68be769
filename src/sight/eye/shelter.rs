//! Open space beneath a model: under a balcony, an arcade or eaves, as against inside a solid or a room.

use glam::Vec2;

use super::{OFF_FACE, moved};
use crate::{geo::Mercator, visibility::rays::Surroundings};

/// One stands on a face that leaves fewer metres beneath it, such as a deck or a ramp.
const HEADROOM: f64 = 1.8;

/// The metres above a floor at which a way out is looked for. That is below the sill of a window without glass.
pub const KNEE: f64 = 0.5;

/// The directions in which a way out is looked for, and the metres for which each is followed.
const WAYS: u32 = 72;
const FARTHEST: f32 = 50.0;

/// The level of the floor at a position on `ground`, if that is in the open air beneath a model.
pub fn floor_beneath(around: &Surroundings, position: Mercator, ground: f64) -> Option<f64> {
    let mut levels: Vec<_> = around.vicinity.roofs(position).map(|roof| roof.level).collect();
    levels.sort_unstable_by(f64::total_cmp);
    let mut floor = ground;
    for level in levels {
        if level - floor >= HEADROOM {
            return is_outdoors(around, position, floor + KNEE, Vec2::X).then_some(floor);
        }
        floor = floor.max(level + OFF_FACE);
    }
    None
}

/// Whether a level line leads from a position to the open sky without meeting a wall. `first` is the likeliest way.
pub fn is_outdoors(around: &Surroundings, position: Mercator, level: f64, first: Vec2) -> bool {
    let above = |at: Mercator| around.vicinity.roofs(at).filter(|roof| roof.level > level);
    if above(position).next().is_none() {
        return true;
    } else if above(position).any(|roof| roof.thing.triangles().is_empty()) {
        return false;
    }
    let leads_out = |way: u32| {
        let heading = Vec2::from_angle(std::f32::consts::TAU * way as f32 / WAYS as f32).rotate(first);
        let crossings = around.vicinity.crossings(position, heading, 0.0..FARTHEST, level as f32);
        let wall = crossings.iter().find(|crossing| crossing.levels.contains(&(level as f32)));
        let free = wall.map_or(FARTHEST, |wall| wall.distance);
        let is_uncovered = |share: f32| above(moved(position, (heading * free * share).as_dvec2())).next().is_none();
        [0.98, 0.5, 0.25, 0.75].into_iter().any(is_uncovered)
    };
    (0..WAYS).any(leads_out)
}
