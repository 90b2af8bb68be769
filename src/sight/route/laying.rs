//! A track cut into points: near each other among buildings, and at the level of their bridges and tunnels.

use std::collections::{HashMap, hash_map::Entry};

use jiff::Timestamp;

use super::MAX_ROUTE_LENGTH;
use crate::{
    geo::{Area, LonLat, TileRange},
    sight::SightError,
    terrain::{Cover, Terrain, town::EXACT_ZOOM},
};

/// Points are added so that none are more metres apart: in open country, and among buildings and trees.
const LONGEST_STEP: f64 = 50.0;
const STEP_IN_TOWN: f64 = 3.0;

/// A point is among buildings if a tile of this zoom within so many metres has any.
const TOWN_ZOOM: u8 = 15;
const TOWN_REACH: f64 = 60.0;

#[derive(Clone, Copy)]
pub struct Point {
    pub at: LonLat,
    /// Metres from the start.
    pub distance: f64,
    pub time: Option<Timestamp>,
    /// That of the leg which leads to it or, where none does, away from it.
    pub cover: Cover,
    /// Whether it is one of the track's own, and whether a later part begins with it.
    pub is_corner: bool,
    pub is_break: bool,
}

/// A track's own points, and more between them. `covers` has that of the leg to each corner, or is empty.
pub fn points_of(
    track: &[(LonLat, Option<Timestamp>)],
    breaks: &[usize],
    covers: &[Cover],
) -> Result<Vec<Point>, SightError> {
    let mut corners = Vec::<Point>::new();
    for (index, &(mut at, time)) in track.iter().enumerate() {
        let (last, so_far) = corners.last().map_or((at, 0.0), |last| (last.at, last.distance));
        at.lon += 360.0 * ((last.lon - at.lon) / 360.0).round();
        let is_break = index > 0 && breaks.binary_search(&index).is_ok();
        let distance = so_far + if is_break { 0.0 } else { last.distance(at) };
        if distance > MAX_ROUTE_LENGTH {
            return Err(SightError::OutOfRange("the route is longer than 2,000 km; split it up".into()));
        }
        let cover = covers.get(index + usize::from(index == 0 || is_break)).copied().unwrap_or_default();
        corners.push(Point { at, distance, time, cover, is_corner: true, is_break });
    }
    if !corners.last().is_some_and(|last| last.distance > 0.0) {
        return Err(SightError::OutOfRange("a route needs at least two different points".into()));
    }
    Ok(divided(&corners, |_| LONGEST_STEP))
}

/// The same with more points wherever buildings or trees stand, if they count at a terrain zoom.
pub async fn refined(points: Vec<Point>, terrain: &Terrain, zoom: u8) -> Result<Vec<Point>, SightError> {
    if zoom < EXACT_ZOOM {
        return Ok(points);
    }
    let town = terrain.town_so_far();
    let heights = town.backdrop.coverage();
    let is_all_town =
        town.woods.is_some() || (heights.is_surface && heights.grids.is_empty() && heights.max_zoom >= 16);
    let (mut has_things, mut is_in_town) = (HashMap::new(), Vec::with_capacity(points.len()));
    for Point { at, .. } in &points {
        let around = Area::around([at.to_mercator().0]).grown(TOWN_REACH / at.metres_per_unit().x);
        let mut is_built = is_all_town || heights.grid_in(around).is_some();
        for id in TileRange::covering(around, TOWN_ZOOM).ids().filter(|_| town.things.is_some()) {
            if let Entry::Vacant(entry) = has_things.entry(id) {
                entry.insert(!terrain.things(id).await?.is_empty());
            }
            is_built |= has_things[&id];
        }
        is_in_town.push(is_built);
    }
    Ok(divided(&points, |end| if is_in_town[end] || is_in_town[end - 1] { STEP_IN_TOWN } else { LONGEST_STEP }))
}

/// Cuts the leg to each point into equal steps, of which none is longer than `longest` gives for that point's index.
fn divided(points: &[Point], longest: impl Fn(usize) -> f64) -> Vec<Point> {
    let mut divided = vec![points[0]];
    for (index, (&from, &to)) in (1..).zip(points.iter().zip(&points[1..])) {
        let steps = ((to.distance - from.distance) / longest(index) - 1e-9).ceil().max(1.0);
        divided.extend((1..steps as usize).map(|step| {
            let between = |from: f64, to: f64| from + (to - from) * step as f64 / steps;
            let at = LonLat { lon: between(from.at.lon, to.at.lon), lat: between(from.at.lat, to.at.lat) };
            Point {
                at,
                distance: between(from.distance, to.distance),
                time: None,
                is_corner: false,
                is_break: false,
                ..to
            }
        }));
        divided.push(to);
    }
    divided
}

/// A bridge or a tunnel runs straight from the ground at one of its ends to that at the other.
pub fn level_bridges_and_tunnels(points: &[Point], elevations: &mut [f64]) {
    let mut first = 0;
    for run in points.chunk_by(|last, next| last.cover == next.cover && !next.is_break) {
        let (start, end) = (if first == 0 || run[0].is_break { first } else { first - 1 }, first + run.len() - 1);
        let (from, rise) = (elevations[start], elevations[end] - elevations[start]);
        let length = points[end].distance - points[start].distance;
        for index in (start..end).filter(|_| length > 0.0 && rise.is_finite()) {
            let straight = from + rise * (points[index].distance - points[start].distance) / length;
            elevations[index] = match run[0].cover {
                Cover::Open => elevations[index],
                Cover::Bridge => straight.max(elevations[index]),
                Cover::Roofed => straight.min(elevations[index]),
            };
        }
        first = end + 1;
    }
}
