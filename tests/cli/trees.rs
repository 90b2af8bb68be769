//! Evergreens, canopies that count from the sea, and trees in horizon files.

use glam::DVec3;
use serde_json::json;
use shadecast::{
    block_on,
    sight::{Options, Place},
    terrain::{Foliage, Trees},
};

use crate::{plot::*, support::*};

const TREES: &str = "--dem flat --trees town.geojson --timezone UTC";

#[test]
fn an_evergreen_keeps_its_shade_in_winter_behind_a_bare_tree_for_a_place_a_row_and_a_map() {
    let desk = desk_with(&[
        point(0.0, 0.0, json!({ "height": 15, "diameter_crown": 12, "leaf_cycle": "evergreen" })),
        point(6.0, 9.0, json!({ "height": 12, "diameter_crown": 8 })),
    ]);
    let eye = DVec3::new(0.0, 22.0, 0.0);
    let light = |sun: DVec3| match meets_cylinder(eye - DVec3::new(6.0, 9.0, 0.0), sun, 4.0, [3.0, 12.0]) {
        _ if meets_cylinder(eye, sun, 6.0, [3.75, 15.0]) => 0.03,
        true => 0.5,
        false => 1.0,
    };
    let exact = hours("2026-12-21", light);
    let place = desk.json(&format!("point {TREES} --date 2026-12-21 {}", at(eye.x, eye.y)));
    let row = &answers(&desk, &[point(eye.x, eye.y, json!({}))], &format!("{TREES} --date 2026-12-21")).0[0];
    let map =
        format!("hours {TREES} --date 2026-12-21 {} --span 0.0045 --size 9x9 --step 1 -o map.tif", at(eye.x, eye.y));
    desk.run(&map);
    let found = [number(&place["sun_hours"]), number(&row["sun_hours"]), desk.floats("map.tif")[40].into()];
    assert!(found.iter().all(|hours| (hours - exact).abs() < 0.025), "{exact}: {found:?}");

    // A long period is looked up in a chart of the sun.
    let december = format!("{TREES} --from 2026-12-01 --to 2026-12-31");
    let place = desk.json(&format!("point {december} {}", at(eye.x, eye.y)));
    let row = &answers(&desk, &[point(eye.x, eye.y, json!({}))], &december).0[0];
    assert!((number(&row["sun_hours"]) / number(&place["sun_hours"]) - 1.0).abs() < 0.0006, "{row}");
}

#[test]
fn a_horizon_file_has_the_crowns_but_not_one_that_is_far_overhead() {
    let desk = desk_with(&[
        point(0.0, -10.0, json!({ "height": 18, "diameter": 8 })),
        point(0.0, 4.0, json!({ "height": 60, "diameter": 7 })),
    ]);
    desk.run(&format!("point {TREES} --date 2026-06-21 {} --height 4 --horizon h.txt", at(0.0, 0.0)));
    let heights: Vec<f64> = desk.text("h.txt").lines().map(|line| line.parse().unwrap()).collect();
    assert!(
        (heights[180] - 14f64.atan2(6.0).to_degrees()).abs() < 0.2 && heights[0] == 0.0 && heights[90] == 0.0,
        "{heights:?}"
    );
}

#[test]
fn treetops_that_count_from_the_sea_are_refused_also_with_zeros_between_them() {
    let survey = |ground: f64, top: f64| {
        let canopy = analytic(MIDDLE, 17, move |at| if at.length() < 5.0 { top } else { 0.0 });
        let terrain = analytic(MIDDLE, 12, move |_| ground).with_trees(Trees::of_canopy(canopy), Foliage::default());
        block_on(Place::survey(&terrain.unwrap(), MIDDLE, &Options::default()))
    };
    for (ground, top) in [(600.0, 612.0), (90.0, 110.0)] {
        assert!(survey(ground, top).unwrap_err().to_string().contains("count from the sea"));
    }
    assert!(survey(600.0, 30.0).is_ok() && survey(10.0, 30.0).is_ok());
}
