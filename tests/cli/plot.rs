//! A level plot with things on it, given in metres east and north of its middle, and their shadows by exact geometry.

use glam::{DVec2, DVec3};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use shadecast::{geo::LonLat, sun::Sun};

use crate::support::*;

pub const MIDDLE: LonLat = LonLat { lon: 11.0, lat: 47.0 };

pub fn position(east: f64, north: f64) -> [f64; 2] {
    let at = offset(MIDDLE, DVec2::new(east, north)).to_lon_lat();
    [at.lon, at.lat]
}

pub fn at(east: f64, north: f64) -> String {
    let [lon, lat] = position(east, north);
    format!("--at={lon},{lat}")
}

pub fn point(east: f64, north: f64, properties: Value) -> Value {
    let geometry = json!({ "type": "Point", "coordinates": position(east, north) });
    json!({ "type": "Feature", "properties": properties, "geometry": geometry })
}

pub fn rectangle([west, south, east, north]: [f64; 4], properties: Value) -> Value {
    let ring = [(west, south), (east, south), (east, north), (west, north), (west, south)].map(|(x, y)| position(x, y));
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": "Polygon", "coordinates": [ring] } })
}

/// The faces of a box from one corner to the other, in metres east, north and up.
pub fn solid(from: [f64; 3], to: [f64; 3]) -> Vec<Value> {
    let corner = |bits: usize| {
        let [east, north, up] = [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { from[axis] } else { to[axis] });
        let [lon, lat] = position(east, north);
        [lon, lat, up]
    };
    let sides = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|face| json!([face.map(corner)])).collect()
}

/// One building of some solids.
pub fn model(solids: &[Vec<Value>]) -> Value {
    let geometry = json!({ "type": "MultiPolygon", "coordinates": solids.concat() });
    json!({ "type": "Feature", "properties": { "faces": "ground" }, "geometry": geometry })
}

/// A level world with some features as `town.geojson`.
pub fn desk_with(features: &[Value]) -> Desk {
    let desk = Desk::new().with_flat_world();
    desk.write("town.geojson", collection(features));
    desk
}

/// The properties that `markers` gives some features, and what it says.
pub fn answers(desk: &Desk, features: &[Value], words: &str) -> (Vec<Value>, String) {
    desk.write("rows.geojson", collection(features));
    let (_, said) = desk.run(&format!("markers rows.geojson -o out.geojson {words}"));
    let written: Value = serde_json::from_str(&desk.text("out.geojson")).unwrap();
    (written["features"].as_array().unwrap().iter().map(|row| row["properties"].clone()).collect(), said)
}

pub fn collection(features: &[Value]) -> String {
    json!({ "type": "FeatureCollection", "features": features }).to_string()
}

/// The way to the sun, east, north and up, in each half minute of a day in which it has risen.
pub fn suns(date: &str) -> Vec<DVec3> {
    let start: Timestamp = format!("{date}T00:00:15Z").parse().unwrap();
    let seen =
        (0..2880).map(|step| Sun::at(start + SignedDuration::from_secs(30 * step)).unwrap().position(MIDDLE, 0.0));
    let toward = |(altitude, azimuth): (f64, f64)| DVec3::new(azimuth.sin(), azimuth.cos(), altitude.tan());
    seen.filter(|sun| sun.altitude.0 > 0.0).map(|sun| toward((sun.altitude.radians(), sun.azimuth.radians()))).collect()
}

/// A day's hours, where `light` is the share that comes along a ray.
pub fn hours(date: &str, light: impl Fn(DVec3) -> f64) -> f64 {
    suns(date).into_iter().map(light).sum::<f64>() / 120.0
}

/// Whether a ray meets a block on the ground.
pub fn meets_block(from: DVec3, toward: DVec3, [west, south, east, north]: [f64; 4], height: f64) -> bool {
    let [low, high] = [DVec3::new(west, south, -1.0), DVec3::new(east, north, height)].map(|at| (at - from) / toward);
    low.min(high).max_element().max(0.0) < low.max(high).min_element()
}

/// Whether a ray meets an upright cylinder around the plot's middle.
pub fn meets_cylinder(from: DVec3, toward: DVec3, radius: f64, [bottom, top]: [f64; 2]) -> bool {
    let nearest = -from.truncate().dot(toward.truncate());
    let half = (radius * radius - (from + toward * nearest).truncate().length_squared()).sqrt();
    let [enters, leaves] = [bottom, top].map(|level| (level - from.z) / toward.z);
    half > 0.0 && enters.max(nearest - half).max(0.0) < leaves.min(nearest + half)
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}
