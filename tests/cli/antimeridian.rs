//! Outlines and models across 180 degrees.

use glam::DVec2;
use serde_json::{Value, json};
use shadecast::geo::LonLat;

use crate::{plot::*, support::*};

/// The hours south-west and south-east of a house on a meridian, on its roof, and the mean of a map around it.
fn hours_around(meridian: f64, written: fn(f64) -> f64, is_model: bool) -> Vec<f64> {
    let middle = LonLat { lon: meridian, lat: -16.8 };
    let corner = |east: f64, north: f64, up: f64| {
        let LonLat { lon, lat } = offset(middle, DVec2::new(east, north)).to_lon_lat();
        [written(lon), lat, up]
    };
    let ring = [(-10.0, -5.0), (10.0, -5.0), (10.0, 5.0), (-10.0, 5.0)];
    let faces = (0..4).flat_map(|side| {
        let [(a, b), (c, d)] = [ring[side], ring[(side + 1) % 4]];
        let (foot, top, next_top) = (corner(a, b, 0.0), corner(a, b, 12.0), corner(c, d, 12.0));
        [[[foot, corner(c, d, 0.0), next_top]], [[foot, next_top, top]], [[top, next_top, corner(0.0, 0.0, 12.0)]]]
    });
    let (properties, coordinates): (Value, Value) = match is_model {
        true => (json!({ "faces": "ground" }), json!(faces.collect::<Vec<_>>())),
        false => (json!({ "height": 12 }), json!([[ring.map(|(east, north)| corner(east, north, 0.0))]])),
    };
    let geometry = json!({ "type": "MultiPolygon", "coordinates": coordinates });
    let desk = desk_with(&[json!({ "type": "Feature", "properties": properties, "geometry": geometry })]);
    let town = "--dem flat --buildings town.geojson --date 2026-05-01 --timezone Etc/GMT-12";
    let at = |east, north| corner(east, north, 0.0).map(|degrees| degrees.to_string())[..2].join(",");
    let ask = |(east, north)| number(&desk.json(&format!("point {town} --at={}", at(east, north)))["sun_hours"]);
    // The sun takes three of these steps from one meridian to the other.
    desk.run(&format!("hours {town} --at={} --span 0.06 --size 60x60 --step 1.875 -o map.tif", at(0.0, 0.0)));
    let mean = desk.floats("map.tif").iter().map(|&hours| f64::from(hours)).sum::<f64>() / 3600.0;
    [(-2.5, -8.5), (2.5, -8.5), (4.0, 1.0)].map(ask).into_iter().chain([mean]).collect()
}

#[test]
fn a_house_across_180_degrees_shades_as_it_does_elsewhere_however_its_longitudes_are_written() {
    let wrapped = |lon: f64| (lon + 180.0).rem_euclid(360.0) - 180.0;
    for is_model in [false, true] {
        // Tiles meet there as they do at 180°.
        let elsewhere = hours_around(180.0 - 360.0 / 256.0, wrapped, is_model);
        assert!(elsewhere[0] < 2.0 && elsewhere[2] > 11.0, "{elsewhere:?}");
        for across in [hours_around(180.0, wrapped, is_model), hours_around(180.0, |lon| lon, is_model)] {
            assert!(across.iter().zip(&elsewhere).all(|(a, b)| (a - b).abs() < 0.002), "{across:?}, not {elsewhere:?}");
        }
    }
}
