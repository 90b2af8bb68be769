//! Open space beneath a building: under a raised part, a balcony, an arcade or eaves, as against inside a solid or a room.

use glam::Vec2;

use super::{OFF_FACE, moved};
use crate::{geo::Mercator, terrain::town::Roof, visibility::rays::Surroundings};

/// One stands on a face that leaves fewer metres beneath it, such as a deck or a ramp.
const HEADROOM: f64 = 1.8;

/// The metres above a floor at which a way out is looked for. That is below the sill of a window without glass.
pub const KNEE: f64 = 0.5;

/// The directions in which a way out is looked for, and the metres for which each is followed.
const WAYS: u32 = 72;
const FARTHEST: f32 = 50.0;

/// The level of the floor at a position on `ground`, if that is in the open air beneath a building.
pub fn floor_beneath(around: &Surroundings, position: Mercator, ground: f64) -> Option<f64> {
    // The levels between which each is solid. A mesh's face has no depth.
    let span = |roof: Roof| match roof.thing.triangles() {
        [] => [roof.underside.unwrap_or(f64::MIN), roof.level],
        _ => [roof.level, roof.level + OFF_FACE],
    };
    let mut spans: Vec<_> = around.vicinity.roofs(position).map(span).collect();
    spans.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
    let mut floor = ground;
    for [underside, top] in spans {
        if underside - floor >= HEADROOM {
            return is_outdoors(around, position, floor + KNEE, Vec2::X).then_some(floor);
        }
        floor = floor.max(top);
    }
    None
}

/// Whether a level line leads from a position to the open sky without meeting a wall. `first` is the likeliest way.
pub fn is_outdoors(around: &Surroundings, position: Mercator, level: f64, first: Vec2) -> bool {
    let above = |at: Mercator| around.vicinity.roofs(at).filter(|roof| roof.level > level);
    if above(position).all(|roof| roof.clears(level)) {
        return true;
    } else if above(position).any(|roof| roof.encloses(level)) {
        return false;
    }
    let heading = |way: u32| Vec2::from_angle(std::f32::consts::TAU * way as f32 / WAYS as f32).rotate(first);
    (0..WAYS).any(|way| leads_out(around, position, level, heading(way)))
}

/// Whether a level line along a `heading`, east and south, comes under the open sky before it meets a wall.
pub fn leads_out(around: &Surroundings, position: Mercator, level: f64, heading: Vec2) -> bool {
    let free = free_way(around, position, level, heading, FARTHEST);
    let is_uncovered = |share: f32| {
        around.vicinity.roofs(moved(position, (heading * free * share).as_dvec2())).all(|roof| roof.level <= level)
    };
    [0.98, 0.5, 0.25, 0.75].into_iter().any(is_uncovered)
}

/// The metres to the first wall on a level line along a `heading`, or `most` if that is nearer.
pub fn free_way(around: &Surroundings, position: Mercator, level: f64, heading: Vec2, most: f32) -> f32 {
    let crossings = around.vicinity.crossings(position, heading, 0.0..most, level as f32);
    crossings.iter().find(|crossing| crossing.levels.contains(&(level as f32))).map_or(most, |wall| wall.distance)
}
