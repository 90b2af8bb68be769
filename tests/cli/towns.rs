//! Windows, roofs, gardens and trees. `--nocapture` prints the figures.

use glam::DVec3;
use serde_json::{Value, json};

use crate::{plot::*, support::*};

/// A block of 40 by 12 m, south of the plot's middle.
const BLOCK: [f64; 4] = [-20.0, -22.0, 20.0, -10.0];
const EQUINOX: &str = "2026-03-21";

fn with_block() -> Desk {
    let desk = Desk::new().with_flat_world();
    desk.write("block.geojson", collection(&[rectangle(BLOCK, json!({ "height": 15, "name": "The block" }))]));
    desk
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn windows_agree_with_the_reference_one_by_one_and_in_a_table() {
    let file = shared_value("reference/windows.json");
    let (desk, windows) = (Desk::new(), file["windows"].as_array().unwrap());
    let town = format!("--dem @reference/level.tif --buildings @reference/town.geojson --date {EQUINOX}");
    let rows =
        windows.iter().map(|row| format!("{},{},{},{}\n", row["at"][0], row["at"][1], row["height_m"], row["facing"]));
    desk.write("in.csv", format!("lon,lat,sill,facing\n{}", rows.collect::<String>()));
    desk.run(&format!("markers in.csv {town} --height-column sill --facing-column facing -o out.geojson"));
    let table: Value = serde_json::from_str(&desk.text("out.geojson")).unwrap();

    let mut worst = [0.0f64; 2];
    for (index, window) in windows.iter().enumerate() {
        let (at, height, facing) = (&window["at"], &window["height_m"], &window["facing"]);
        let alone = desk.json(&format!("point {town} --at={},{} --height {height} --facing {facing}", at[0], at[1]));
        for ours in [&alone, &table["features"][index]["properties"]] {
            let error = |key: &str| (number(&ours[key]) - number(&window[key])).abs();
            worst = [worst[0].max(60.0 * error("sun_hours")), worst[1].max(error("vertical_sky_component"))];
        }
    }
    println!("windows: {:.1} minutes, {:.2} points of sky component", worst[0], worst[1]);
    assert!(worst[0] <= 1.3 && worst[1] <= 0.05);
}

#[test]
fn a_window_lies_on_the_outer_face_of_its_wall_and_sees_half_the_sky() {
    let desk = with_block();
    let exact = hours("2026-06-21", |toward| f64::from(toward.y < 0.0));
    for north in [-22.4, -22.0, -21.6] {
        let words = format!("point --dem flat --buildings block.geojson {} --date 2026-06-21", at(0.0, north));
        let window = desk.json(&format!("{words} --facing S --height 4.6"));
        assert_eq!((&window["stands_on"]["kind"], number(&window["elevation_m"])), (&json!("wall"), 0.0));
        assert!((number(&window["vertical_sky_component"]) - 39.6).abs() < 0.03, "{north}: {window}");
        assert!((number(&window["sun_hours"]) - exact).abs() < 1.0 / 60.0, "{north}: {}", window["sun_hours"]);
    }
}

#[test]
fn a_height_counts_from_the_roof_the_ground_or_the_sea() {
    let desk = with_block();
    let roof = format!("point --dem flat --buildings block.geojson {} --date {EQUINOX}", at(0.0, -16.0));
    let on_it = desk.json(&roof);
    assert_eq!((&on_it["stands_on"]["kind"], number(&on_it["stands_on"]["above_ground_m"])), (&json!("roof"), 15.0));
    assert!(desk.run(&roof).0.contains("a roof of The block, 15 m above the street"));
    for from in ["ground", "sea"] {
        assert_eq!(desk.json(&format!("{roof} --height 15 --height-from {from}"))["intervals"], on_it["intervals"]);
    }
    assert_eq!(number(&desk.json(&format!("{roof} --height 5 --height-from ground"))["sun_hours"]), 0.0);
}

#[test]
fn a_garden_behind_a_block_has_the_hours_of_exact_geometry() {
    let (desk, mut worst) = (with_block(), 0.0f64);
    let spots = [(0.0, -9.0), (0.0, 3.0), (-14.0, 0.0), (19.0, -6.0), (26.0, -12.0), (5.0, 20.0)];
    desk.write("spots.geojson", collection(&spots.map(|(east, north)| point(east, north, json!({})))));
    for date in [EQUINOX, "2026-06-21", "2026-12-21"] {
        desk.run(&format!("markers spots.geojson --dem flat --buildings block.geojson --date {date} -o out.geojson"));
        let table: Value = serde_json::from_str(&desk.text("out.geojson")).unwrap();
        for (index, (east, north)) in spots.into_iter().enumerate() {
            let exact =
                hours(date, |toward| f64::from(!meets_block(DVec3::new(east, north, 0.0), toward, BLOCK, 15.0)));
            worst = worst.max(60.0 * (number(&table["features"][index]["properties"]["sun_hours"]) - exact).abs());
        }
    }
    println!("behind a block: {worst:.1} minutes");
    assert!(worst <= 1.8);
}

#[test]
fn light_passes_beneath_a_crown_and_through_it_by_the_season() {
    let (desk, mut worst) = (Desk::new().with_flat_world(), [0.0f64; 2]);
    desk.write("tree.geojson", collection(&[point(0.0, 0.0, json!({ "height": 16, "diameter": 10 }))]));
    for (date, share) in [("2026-06-21", 0.03), ("2026-12-21", 0.5)] {
        for (east, north) in [(0.0, 0.0), (2.0, 3.0), (0.0, 8.0), (-9.0, 4.0), (3.0, 25.0)] {
            let from = DVec3::new(east, north, 0.0);
            let exact = hours(date, |toward| if meets_cylinder(from, toward, 5.0, [4.0, 16.0]) { share } else { 1.0 });
            let words = format!("--dem flat --trees tree.geojson {} --date {date}", at(east, north));
            desk.run(&format!("hours {words} --span 0.0015 --size 3x3 -o cells.tif"));
            let ours = [number(&desk.json(&format!("point {words}"))["sun_hours"]), desk.floats("cells.tif")[4].into()];
            worst = [0, 1].map(|index| worst[index].max(60.0 * (ours[index] - exact).abs()));
        }
    }
    println!("under and behind a crown: a place {:.1} minutes, a map {:.1}", worst[0], worst[1]);
    assert!(worst[0] <= 2.0 && worst[1] <= 3.6);
}

#[test]
fn the_options_set_trunk_transmission_and_leaves_or_are_refused() {
    let desk = Desk::new().with_flat_world();
    desk.write("tree.geojson", collection(&[point(0.0, 0.0, json!({ "height": 16, "diameter": 10 }))]));
    let words = format!("point --dem flat --trees tree.geojson {} --date 2026-12-21", at(0.0, 12.0));
    let from = DVec3::new(0.0, 12.0, 0.0);
    let exact = hours("2026-12-21", |toward| if meets_cylinder(from, toward, 5.0, [0.0, 16.0]) { 0.2 } else { 1.0 });
    let ours = desk.json(&format!("{words} --trunk 0 --transmission 0.2,0.9 --leaves 11-01,02-28"));
    assert!((number(&ours["sun_hours"]) - exact).abs() < 2.5 / 60.0, "{} is not {exact}", ours["sun_hours"]);
    desk.refuses(&format!("{words} --trunk 25"), 2, "a share of the height");
    desk.refuses(&format!("{words} --transmission 3,50"), 2, "shares from 0 to 1");
    desk.refuses(&format!("{words} --leaves May"), 2, "MM-DD,MM-DD");
}

#[test]
fn what_takes_the_sun_adds_up_to_all_that_is_lost() {
    let desk = with_block();
    desk.write("tree.geojson", collection(&[point(14.0, 4.0, json!({ "height": 12, "diameter": 6, "name": "Lime" }))]));
    let year = format!("point --dem flat {} --from 2026-01-01 --to 2026-12-31", at(0.0, 4.0));
    let place = desk.json(&format!("{year} --buildings block.geojson --trees tree.geojson --takers"));
    let takers = place["takers"].as_array().unwrap();
    assert_eq!(takers.iter().map(|taker| &taker["name"]).collect::<Vec<_>>(), ["The block", "Lime"]);
    let lost = number(&desk.json(&year)["sun_hours"]) - number(&place["sun_hours"]);
    let listed: f64 = takers.iter().map(|taker| number(&taker["hours"])).sum();
    assert!(lost > 1000.0 && (listed / lost - 1.0).abs() < 0.001, "{listed} of {lost}");
}
