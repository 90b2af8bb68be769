//! `shadecast study`, on GeoJSON and on saved scenes.

use std::io::Write;

use glam::DVec3;
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{plot::*, support::*};

const HOUSE: [f64; 4] = [-6.0, 10.0, 6.0, 18.0];
const BLOCK: [f64; 4] = [-20.0, -22.0, 20.0, -10.0];
const GARDEN: [f64; 4] = [-8.0, -8.0, 8.0, 8.0];
const STUDY: &str = "--dem flat --date 2026-03-21 --time 12:00";

/// The same figures without the work of a plan.
const AT_NIGHT: &str = "--dem flat --date 2026-03-21 --time 02:00";

fn subjects() -> Vec<Value> {
    vec![
        point(0.0, 10.0, json!({ "kind": "window", "name": "<b>Kitchen</b>", "height": 1.6, "facing": 180 })),
        rectangle(GARDEN, json!({ "kind": "garden" })),
    ]
}

fn figures(desk: &Desk, scene: &str) -> Value {
    desk.run(&format!("study {scene} {AT_NIGHT} -o study.json"));
    serde_json::from_str(&desk.text("study.json")).unwrap()
}

/// A scene as the app saves it, with a file of buildings.
fn save(desk: &Desk, version: u32, buildings: &[Value], drawn: &[Value]) {
    let layer = json!({ "kind": "buildings", "files": [{ "name": "town.geojson", "path": "files/1-town.geojson" }] });
    let drawn: Value = serde_json::from_str(&collection(drawn)).unwrap();
    let manifest = json!({ "format": "shadecast-scene", "version": version, "drawn": drawn, "layers": [layer] });
    let mut archive = ZipWriter::new(std::fs::File::create(desk.path("plot.shadecast")).unwrap());
    for (name, text) in [("scene.json", manifest.to_string()), ("files/1-town.geojson", collection(buildings))] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
}

/// The window's hours on the equinox, behind a block of a height.
fn window_hours(block: [f64; 4], height: f64) -> f64 {
    let window = DVec3::new(0.0, 9.98, 1.6);
    hours("2026-03-21", |toward| f64::from(toward.y < 0.0 && !meets_block(window, toward, block, height)))
}

fn assert_window(study: &Value, exact: [f64; 2]) {
    for (side, exact) in exact.into_iter().enumerate() {
        let ours = number(&study["windows"][0]["sun"][side]["equinox_hours"]);
        assert!((ours - exact).abs() < 2.0 / 60.0, "side {side}: {ours} is not {exact}");
    }
}

#[test]
fn a_proposed_block_takes_from_a_window_and_a_garden_what_exact_geometry_says() {
    let desk = Desk::new().with_flat_world();
    let things = [
        rectangle(HOUSE, json!({ "kind": "building", "height": 7, "existing": true })),
        rectangle(BLOCK, json!({ "kind": "building", "height": 25 })),
    ];
    desk.write("plot.geojson", collection(&[&things[..], &subjects()].concat()));
    let study = figures(&desk, "plot.geojson");
    assert_window(&study, [window_hours(BLOCK, 0.0), window_hours(BLOCK, 25.0)]);

    let (rays, garden) = (suns("2026-03-21"), &study["gardens"][0]["sun"]);
    let spots = (0..256).map(|index| DVec3::new(f64::from(index % 16) - 7.5, f64::from(index / 16) - 7.5, 0.0));
    let is_lit = |from, toward| !meets_block(from, toward, BLOCK, 25.0) && !meets_block(from, toward, HOUSE, 7.0);
    let exact: Vec<_> = spots.map(|from| rays.iter().filter(|&&to| is_lit(from, to)).count() as f64 / 120.0).collect();
    let (mean, sunny) = (exact.iter().sum::<f64>() / 256.0, 100.0 * share(&exact, |&hours| hours >= 2.0));
    assert_eq!(number(&garden[0]["sunny_percent"]), 100.0);
    assert!((number(&garden[1]["mean_hours"]) - mean).abs() < 0.25 / 60.0, "{garden}: {mean}");
    assert!((number(&garden[1]["sunny_percent"]) - sunny).abs() < 2.5, "{garden}: {sunny}");

    desk.run(&format!("study plot.geojson {STUDY} --title <script> -o study.html"));
    let page = desk.text("study.html");
    for part in ["&lt;b&gt;Kitchen", "&lt;script&gt;", "BRE 209", "EN 17037", "27%", "data:image/png"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<script") && !page.contains("src=\"http"));
}

fn page(desk: &Desk, options: &str) -> String {
    desk.run(&format!("study plot.geojson {options} -o study.html"));
    desk.text("study.html")
}

#[test]
fn a_north_window_that_nothing_touches_is_not_called_below_its_guideline() {
    let desk = Desk::new().with_flat_world();
    let things = [
        rectangle(HOUSE, json!({ "kind": "building", "height": 7, "existing": true })),
        rectangle(BLOCK, json!({ "kind": "building", "height": 25, "name": "Tower" })),
        point(0.0, 18.0, json!({ "kind": "window", "height": 1.6, "facing": 0 })),
    ];
    desk.write("plot.geojson", collection(&things));
    let study = figures(&desk, "plot.geojson");
    let window = &study["windows"][0];
    assert!(number(&window["sun"][1]["equinox_hours"]) < 1.5 && window["finding"] == "meets", "{window}");
    assert_eq!((&study["year"], &study["proposal"]), (&json!(2026), &json!(["Adds “Tower”, 25.0 m high"])));
    assert_eq!(study["data"], json!(["Elevation: flat", "Drawn as standing today: Adds a building, 7.0 m high"]));
    let page = page(&desk, AT_NIGHT);
    assert!(page.contains("Each figure meets") && page.contains("Adds “Tower”") && !page.contains(">Below<"));
}

#[test]
fn a_garden_has_each_date_and_no_verdict_if_only_a_low_sun_reaches_it() {
    let desk = Desk::new().with_flat_world();
    // It hides the sun from an hour after its rise to an hour before it sets.
    let (wall, lawn) = ([-30.0, -12.0, 30.0, -6.0], [-1.0, -1.0, 1.0, 1.0]);
    let things =
        [rectangle(wall, json!({ "kind": "building", "height": 30 })), rectangle(lawn, json!({ "kind": "garden" }))];
    desk.write("plot.geojson", collection(&things));
    let options = "--dem flat --date 2026-06-21,2026-03-21,2026-12-21 --time 02:00";
    desk.run(&format!("study plot.geojson {options} -o study.json"));
    let garden = &serde_json::from_str::<Value>(&desk.text("study.json")).unwrap()["gardens"][0];
    let after = &garden["sun"][1];
    assert!(number(&after["sunny_percent"]) > 60.0 && after["sunny_percent_above_10_deg"] == 0.0, "{after}");
    assert_eq!(garden["finding"], "undecided");
    for (ours, date) in numbers(&after["hours"]).into_iter().zip(["2026-06-21", "2026-03-21", "2026-12-21"]) {
        let exact = hours(date, |toward| f64::from(!meets_block(DVec3::ZERO, toward, wall, 30.0)));
        assert!((ours - exact).abs() < 1.2 / 60.0, "{date}: {ours} is not {exact}");
    }
    let page = page(&desk, options);
    for part in ["no verdict on G1", "2 h of sun on 21 June", "Mean sun on 21 December", "above 10°"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("Meets it"));
}

#[test]
fn a_study_across_180_degrees_has_the_figures_and_the_outlines_of_one_elsewhere() {
    fn shift(value: &mut Value, east: f64) {
        match value.as_array_mut() {
            Some(position) if position[0].is_number() => {
                position[0] = ((number(&position[0]) + east + 180.0).rem_euclid(360.0) - 180.0).into();
            }
            Some(members) => members.iter_mut().for_each(|member| shift(member, east)),
            None => {}
        }
    }
    let desk = Desk::new().with_flat_world();
    let study_at = |lon: f64| {
        let mut things = [
            rectangle([-9.0, 10.0, -1.0, 18.0], json!({ "kind": "building", "height": 7, "existing": true })),
            rectangle([-4.0, -22.0, 20.0, -10.0], json!({ "kind": "building", "height": 25 })),
            point(-5.0, 10.0, json!({ "kind": "window", "height": 1.6, "facing": 180 })),
            rectangle(GARDEN, json!({ "kind": "garden" })),
        ];
        things.iter_mut().for_each(|thing| shift(&mut thing["geometry"]["coordinates"], lon - MIDDLE.lon));
        desk.write("plot.geojson", collection(&things));
        let zone = if lon == 180.0 { "Etc/GMT-12" } else { "Etc/GMT-11" };
        let page = page(&desk, &format!("{STUDY} --timezone {zone}"));
        let outlines = page.split("<defs>").nth(1).unwrap().split("</defs>").next().unwrap().to_owned();
        (figures(&desk, &format!("plot.geojson --timezone {zone}")), outlines)
    };
    let [(across, outlines), (elsewhere, usual)] = [180.0, 165.0].map(study_at);
    assert!(number(&across["position"]["lon"]).abs() > 179.99 && number(&across["position"]["lon"]).abs() <= 180.0);
    for member in ["/windows/0/sun/1/equinox_hours", "/gardens/0/sun/1/mean_hours", "/gardens/0/area_m2"] {
        let [ours, theirs] = [&across, &elsewhere].map(|study| number(study.pointer(member).unwrap()));
        assert!((ours - theirs).abs() < 0.004, "{member}: {ours} is not {theirs}");
    }
    assert_eq!(outlines, usual);
}

#[test]
fn a_window_opposite_a_guessed_building_has_a_range_and_the_study_says_what_it_assumed() {
    let desk = Desk::new().with_flat_world();
    let mapped = (0..8).map(|index| {
        let west = 25.0 * f64::from(index) - 100.0;
        rectangle([west, 40.0, west + 24.0, 60.0], json!({ "height": 12 + 4 * index }))
    });
    let town = [rectangle(HOUSE, json!({ "height": 7 })), rectangle(BLOCK, json!({}))];
    desk.write("town.geojson", collection(&Vec::from_iter(mapped.chain(town))));
    desk.write("plot.geojson", collection(&subjects()[..1]));
    let study = figures(&desk, "plot.geojson --buildings town.geojson");
    let sun = &study["windows"][0]["sun"][1];
    let (hours, range) = (number(&sun["equinox_hours"]), numbers(&sun["equinox_hours_range"]));
    assert!(range[0] <= hours && hours <= range[1] && range[0] + 1.0 < range[1], "{sun}");
    assert!(study["assumptions"].as_array().unwrap().iter().any(|it| it["code"] == "guessed-heights"), "{study}");
    let page = page(&desk, &format!("{AT_NIGHT} --buildings town.geojson"));
    for part in ["a guessed height", "W1 depends on guessed heights", &format!("{:.1} to {:.1} h", range[0], range[1])]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_block_without_a_kind_is_proposed_and_other_such_features_are_counted() {
    let desk = Desk::new().with_flat_world();
    let things = [subjects().remove(0), rectangle(BLOCK, json!({ "height": 25 })), point(3.0, 3.0, json!({}))];
    desk.write("plot.geojson", collection(&things));
    let study = figures(&desk, "plot.geojson");
    assert_window(&study, [window_hours(BLOCK, 0.0), window_hours(BLOCK, 25.0)]);
    assert_eq!(study["proposal"], json!(["Adds a building, 25.0 m high"]));
    assert!(study["warnings"].to_string().contains("are left out"), "{}", study["warnings"]);
}

#[test]
fn a_saved_scene_s_buildings_are_lowered_moved_or_removed() {
    let desk = Desk::new().with_flat_world();
    let town = [rectangle(HOUSE, json!({ "height": 7 })), rectangle(BLOCK, json!({ "height": 30 }))];
    for (change, after) in [
        (json!({ "kind": "remove" }), window_hours(BLOCK, 0.0)),
        (json!({ "kind": "lower", "height": 14 }), window_hours(BLOCK, 14.0)),
        (json!({ "kind": "lower", "height": 60 }), window_hours(BLOCK, 30.0)),
        (json!({ "kind": "move", "east": 30, "north": -2 }), window_hours([10.0, -24.0, 50.0, -12.0], 30.0)),
    ] {
        save(&desk, 1, &town, &[point(0.0, -16.0, change), subjects().remove(0)]);
        assert_window(&figures(&desk, "plot.shadecast"), [window_hours(BLOCK, 30.0), after]);
    }
    save(&desk, 1, &town, &[point(0.0, 0.0, json!({ "kind": "remove" })), subjects().remove(0)]);
    assert!(figures(&desk, "plot.shadecast")["warnings"].to_string().contains("finds nothing to change"));
}

#[test]
fn a_pitched_roof_s_sheet_has_its_face_and_the_energy_of_that_place() {
    let desk = Desk::new().with_flat_world();
    let house = rectangle(HOUSE, json!({ "kind": "building", "height": 10, "roof_rise": 4, "existing": true }));
    desk.write("house.geojson", collection(std::slice::from_ref(&house)));
    desk.write("plot.geojson", collection(&[house, point(0.0, 12.0, json!({ "kind": "roof" }))]));
    let roof = &figures(&desk, "plot.geojson")["roofs"][0];
    assert_eq!([number(&roof["tilt_deg"]), number(&roof["azimuth_deg"])], [45.0, 180.0]);
    let place = format!("point --dem flat --buildings house.geojson {} --date 2026-03-21 --tilt 45", at(0.0, 12.0));
    let year = |months: &Value| numbers(months).iter().sum::<f64>();
    let alone = year(&desk.json(&place)["clear_sky_energy"]["shaded_kwh_m2"]);
    assert!((year(&roof["sun"][1]["shaded_kwh_m2"]) - alone).abs() < 0.01);
}

#[test]
fn a_scene_that_cannot_be_studied_is_refused_with_its_cause() {
    let desk = Desk::new().with_flat_world();
    let refuses = |scene: &str, cause| desk.refuses(&format!("study {scene} {STUDY} -o study.html"), 1, cause);
    save(&desk, 2, &[], &subjects());
    refuses("plot.shadecast", "a newer Shadecast");
    desk.write("cut.shadecast", &std::fs::read(desk.path("plot.shadecast")).unwrap()[..200]);
    refuses("cut.shadecast", "damaged or cut short");
    desk.write("empty.geojson", collection(&[]));
    refuses("empty.geojson", "nothing to study");
    desk.write(
        "kindless.geojson",
        collection(&[point(0.0, 0.0, json!({})), point(1.0, 0.0, json!({ "kind": "door" }))]),
    );
    refuses("kindless.geojson", "among 2 features whose `kind`");
    desk.write("window.geojson", collection(&[point(0.0, 0.0, json!({ "kind": "window", "height": 2 }))]));
    refuses("window.geojson", "needs its `height` and its `facing`");
    assert!(!desk.path("study.html").exists());
}
