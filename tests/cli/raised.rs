//! Open space beneath raised parts, bridges and sails, for places.

use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use shadecast::{
    block_on,
    geo::Degrees,
    sight::{HeightFrom, Options, Place, Span},
    terrain::Buildings,
};

use crate::{plot::*, support::*};

const TOWN: &str = "--dem flat --buildings town.geojson --timezone UTC";
const WINTER: &str = "2026-12-21";

/// The hours of a winter day at a place, among boxes from one corner to the other.
fn exact(from: [f64; 3], boxes: &[[[f64; 3]; 2]]) -> f64 {
    let meets = |toward: DVec3, corners: &[[f64; 3]; 2]| {
        let [low, high] = corners.map(|at| (DVec3::from(at) - DVec3::from(from)) / toward);
        low.min(high).max_element().max(0.0) < low.max(high).min_element()
    };
    hours(WINTER, |sun| f64::from(!boxes.iter().any(|corners| meets(sun, corners))))
}

fn place(desk: &Desk, [east, north]: [f64; 2], more: &str) -> Value {
    desk.json(&format!("point {TOWN} --date {WINTER} {} {more}", at(east, north)))
}

fn assert_hours(answer: &Value, exact: f64) {
    assert!((number(&answer["sun_hours"]) - exact).abs() < 0.04, "{} for {exact}", answer["sun_hours"]);
}

#[test]
fn the_sun_passes_beneath_a_raised_part_however_it_is_tagged() {
    let canopy = [[-10.0, -25.0, 6.0], [10.0, 5.0, 9.0]];
    let mut thin = canopy;
    thin[0][2] = 8.5;
    for (tags, solid) in [
        (json!({ "height": 9, "min_height": 6 }), canopy),
        (json!({ "render_height": 9, "render_min_height": 6 }), canopy),
        (json!({ "building:levels": 3, "building:min_level": 2 }), canopy),
        (json!({ "num_floors": 3, "min_floor": 2 }), canopy),
        (json!({ "height": 9, "building": "roof" }), thin),
    ] {
        let desk = desk_with(&[rectangle([-10.0, -25.0, 10.0, 5.0], tags)]);
        let spots = [[0.0, 0.0], [0.0, 15.0], [25.0, 20.0]];
        let (rows, _) = answers(
            &desk,
            &spots.map(|[east, north]| point(east, north, json!({}))),
            &format!("{TOWN} --date {WINTER}"),
        );
        for ([east, north], row) in spots.into_iter().zip(rows) {
            assert_hours(&row, exact([east, north, 0.0], &[solid]));
            assert_hours(&place(&desk, [east, north], ""), exact([east, north, 0.0], &[solid]));
        }
    }
}

#[test]
fn a_place_stands_beneath_a_raised_part_on_it_or_within_it() {
    let part = [[-10.0, -25.0, 6.0], [10.0, 5.0, 12.0]];
    let desk = desk_with(&[
        rectangle([-10.0, -25.0, 10.0, 5.0], json!({ "height": 12, "min_height": 6, "name": "Hall" })),
        rectangle([100.0, 0.0, 140.0, 40.0], json!({ "height": 10, "name": "Podium" })),
        rectangle([110.0, 10.0, 120.0, 20.0], json!({ "height": 14, "min_height": 13 })),
        rectangle([-90.0, 50.0, -80.0, 60.0], json!({ "height": 2, "min_height": 1 })),
    ]);
    let stands = |spot, more: &str| {
        let on = place(&desk, spot, more)["stands_on"].clone();
        json!([on["kind"], on["name"], on["covered"]])
    };
    assert_eq!(stands([0.0, 0.0], ""), json!(["ground", "", true]));
    assert_eq!(stands([0.0, 0.0], "--height-from surface"), json!(["roof", "Hall", false]));
    assert_eq!(stands([115.0, 15.0], ""), json!(["roof", "Podium", true]));
    assert_eq!(stands([-85.0, 55.0], ""), json!(["roof", "", false]));
    assert_eq!(stands([0.0, 0.0], "--height 8 --facing S"), json!(["wall", "Hall", false]));
    assert_eq!(stands([0.0, -24.8], "--height 2 --facing S"), json!(["ground", "", true]));

    let beneath = place(&desk, [0.0, 0.0], "--height-from ground --height 1 --takers");
    assert!(beneath["warnings"] == json!([]) && beneath["takers"][0]["name"] == "Hall", "{}", beneath["warnings"]);
    assert_hours(&beneath, exact([0.0, 0.0, 1.0], &[part, [[100.0, 0.0, -1.0], [140.0, 40.0, 10.0]]]));
    let within = place(&desk, [0.0, 0.0], "--height-from ground --height 8");
    assert!(within["sun_hours"] == 0.0 && within["warnings"].to_string().contains("inside a building"));
    assert!(place(&desk, [0.0, 0.0], "--height 15 --facing S")["warnings"].to_string().contains("only 12.0 m"));
}

#[test]
fn a_distant_bridge_hides_only_what_it_spans_from_below_and_from_above() {
    let (deck, pier) = ([[-150.0, -110.0, 20.0], [150.0, -100.0, 26.0]], [[-5.0, -110.0, 0.0], [5.0, -100.0, 20.0]]);
    let desk = desk_with(&[model(&[deck, pier].map(|[from, to]| solid(from, to)))]);
    for height in [0.0, 10.0, 22.0] {
        let words = format!("--height {height}");
        let exact = exact([0.0, 0.0, height], &[deck, pier]);
        // A raised eye sees the sun a little before it has risen.
        let early = number(&place(&desk, [0.0, -300.0], &words)["sun_hours"]) - hours(WINTER, |_| 1.0);
        let (rows, _) = answers(&desk, &[point(0.0, 0.0, json!({}))], &format!("{TOWN} --date {WINTER} {words}"));
        let alone = place(&desk, [0.0, 0.0], &words);
        assert!((exact - 0.04..exact + early + 0.04).contains(&number(&alone["sun_hours"])), "{height}: {exact}");
        assert!((number(&rows[0]["sun_hours"]) - number(&alone["sun_hours"])).abs() < 0.002);
    }
    let now = |time| {
        answers(&desk, &[point(60.0, 0.0, json!({}))], &format!("{TOWN} --time {WINTER}T{time}Z")).0[0]["in_sun"]
            .clone()
    };
    // At these times the sun stands 5, 11 and 19 degrees high.
    assert_eq!(["07:40", "08:35", "11:00"].map(now), [true, false, true]);
}

#[test]
fn on_a_slope_no_light_comes_between_a_podium_and_what_rests_on_it() {
    let ground = analytic(MIDDLE, 15, |at: DVec2| 500.0 + 0.1 * at.x.clamp(-200.0, 200.0));
    // Each tower's middle is 4 m higher up the slope than the podium's.
    for east in [50.0, 56.0] {
        let parts = [
            rectangle([-50.0, -40.0, 50.0, -20.0], json!({ "height": 10 })),
            rectangle([30.0, -40.0, east, -20.0], json!({ "height": 40, "min_height": 10 })),
        ];
        let town = ground.with_buildings(Buildings::from_geojson("", collection(&parts).as_bytes(), None).unwrap());
        let mut options = Options::default();
        options.height_from = HeightFrom::Ground;
        let at = offset(MIDDLE, DVec2::new(40.0, 10.0)).to_lon_lat();
        let place = block_on(Place::survey(&town, at, &options)).unwrap();
        let [start, end] = ["10:45", "11:45"].map(|time| format!("{WINTER}T{time}Z").parse().unwrap());
        assert!(place.skyline(Degrees(180.0)).0 > 45.0 && place.hours(Span { start, end }).unwrap() == 0.0, "{east}");
    }
}

#[test]
fn a_pitched_roof_on_nothing_is_open_beneath() {
    let desk =
        desk_with(&[rectangle([-10.0, -4.0, 10.0, 4.0], json!({ "height": 6, "min_height": 4, "roof_rise": 2 }))]);
    let beneath = place(&desk, [0.0, 0.0], "");
    assert_eq!(beneath["stands_on"]["covered"], true);
    assert_hours(&beneath, hours(WINTER, |_| 1.0));
}
