//! `shadecast facades` and `shadecast flats`.

use serde_json::{Value, json};

use crate::{plot::*, roofs::rows, support::*};

const DAY: &str = "--date 2026-03-21 --timezone UTC";

/// The most minutes, and the most points of sky, by which some samples differ from `markers` at the same windows.
fn against_markers(desk: &Desk, scene: &str) -> [f64; 2] {
    desk.run(&format!("facades {scene} -o samples.csv"));
    desk.run(&format!(
        "markers samples.csv {} --height-column height_m --facing-column facing_deg -o marked.csv",
        scene.split(" --spacing").next().unwrap()
    ));
    let column = |file: &str, name: &str| {
        let text = desk.text(file);
        let from_end = text.lines().next().unwrap().rsplit(',').position(|own| own == name).unwrap();
        text.lines().skip(1).map(|line| line.rsplit(',').nth(from_end).unwrap().parse().unwrap()).collect::<Vec<f64>>()
    };
    let worst = |name: &str| {
        column("samples.csv", name)
            .into_iter()
            .zip(column("marked.csv", name))
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f64::max)
    };
    [60.0 * worst("sun_hours"), worst("vertical_sky_component")]
}

#[test]
fn samples_lie_on_outer_walls_alone_and_agree_with_markers_under_a_balcony_too() {
    let house = model(&[solid([0.0, 0.0, 0.0], [12.0, 9.0, 9.0]), solid([3.0, -2.0, 5.9], [9.0, 0.0, 6.1])]);
    let (beside, opposite) = (
        rectangle([12.0, 0.0, 21.0, 9.0], json!({ "height": 6 })),
        rectangle([-6.0, -24.0, 6.0, -15.0], json!({ "height": 15 })),
    );
    let desk = desk_with(&[house, beside, opposite]);
    let (samples, _) = rows(
        &desk,
        &format!("facades --buildings town.geojson {DAY} --spacing 3 {} --summary floors.csv", at(6.0, 5.0)),
    );
    let on = |facing: f64| samples.iter().filter(move |sample| sample["facing_deg"] == facing);
    // The neighbour is built against the two lower floors of the east side.
    assert_eq!([0.0, 90.0, 180.0, 270.0].map(|facing| on(facing).count()), [12, 3, 12, 9]);
    let sky = |height: f64| {
        on(180.0)
            .filter(|it| it["height_m"] == height)
            .map(|it| number(&it["vertical_sky_component"]))
            .fold(99.0, f64::min)
    };
    assert!(sky(4.5) < sky(1.5) - 5.0 && sky(7.5) > 30.0, "{samples:?}");
    assert!(desk.text("floors.csv").contains("\n1,east,2,27.0,"));
    let [minutes, points] = against_markers(&desk, &format!("--dem flat --buildings town.geojson {DAY} --spacing 3"));
    assert!(minutes < 3.0 && points < 0.5, "{minutes} minutes, {points} points");
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn the_walls_of_a_real_town_agree_with_markers() {
    let scene = format!(
        "--dem @reference/level.tif --buildings @reference/town.geojson {DAY} --spacing 8 --bounds 24.944,60.167,24.947,60.168"
    );
    let [minutes, points] = against_markers(&Desk::new(), &scene);
    println!("{minutes} minutes, {points} points");
    assert!(minutes < 5.0 && points < 0.5, "{minutes} minutes, {points} points");
}

#[test]
fn a_proposal_gives_before_and_after_and_the_model_is_painted_with_the_table_s_values() {
    let desk = desk_with(&[rectangle([0.0, 0.0, 12.0, 9.0], json!({ "height": 6 }))]);
    desk.write(
        "plan.geojson",
        collection(&[rectangle([0.0, -16.0, 12.0, -10.0], json!({ "kind": "building", "height": 21 }))]),
    );
    let words = format!(
        "facades --buildings town.geojson --scene plan.geojson {DAY} --spacing 3 --bounds 10.999,46.999,11.001,47.001"
    );
    let (samples, _) = rows(&desk, &words);
    let (old, new): (Vec<_>, Vec<_>) = samples.iter().partition(|sample| !sample["sun_hours_before"].is_null());
    assert_eq!([old.len(), new.len()], [28, 84]);
    let loss = |sample: &&Value| number(&sample["sun_hours_before"]) - number(&sample["sun_hours"]);
    assert!(
        old.iter().all(|sample| if sample["facing_deg"] == 180.0 { loss(sample) > 2.0 } else { loss(sample) >= 0.0 }),
        "{old:?}"
    );

    desk.run(&format!("{words} --dem flat -o walls.glb"));
    let file = std::fs::read(desk.path("walls.glb")).unwrap();
    let file = gltf::Glb::from_slice(&file).unwrap();
    let document: Value = serde_json::from_slice(&file.json).unwrap();
    let hours = &document["bufferViews"][2];
    let bytes =
        &file.bin.as_ref().unwrap()[number(&hours["byteOffset"]) as usize..][..number(&hours["byteLength"]) as usize];
    let painted = bytes.as_chunks().0.iter().step_by(6).map(|&bytes| f32::from_le_bytes(bytes));
    assert!(painted.eq(samples.iter().map(|sample| number(&sample["sun_hours"]) as f32)));
    assert!(desk.run("info walls.glb").0.contains("triangles"));
    desk.refuses(&format!("facades --dem flat {DAY} {} -o o.csv", at(0.0, 0.0)), 1, "has no walls");
}

#[test]
fn a_listing_gets_its_window_s_winter_and_summer_or_is_told_its_problem() {
    let desk = desk_with(&[
        rectangle([0.0, 0.0, 12.0, 9.0], json!({ "height": 15 })),
        rectangle([-20.0, -24.0, 30.0, -15.0], json!({ "height": 12 })),
    ]);
    let cells = [("ground", "S"), ("3rd", "south"), ("9", "S"), ("attic", "S"), ("1", "sunny")];
    let listed = cells.map(|(floor, side)| point(6.0, 5.0, json!({ "Floor": floor, "Side": side })));
    desk.write(
        "flats.geojson",
        collection(&[&listed[..], &[point(60.0, 5.0, json!({ "Floor": 1, "Side": 90 }))]].concat()),
    );
    let (flats, said) = rows(&desk, "flats flats.geojson --buildings town.geojson --year 2026");
    for (flat, height) in flats.iter().zip([1.6, 10.6]) {
        let lit = |ray: glam::DVec3| {
            f64::from(ray.y < 0.0 && !meets_block([6.0, -0.02, height].into(), ray, [-20.0, -24.0, 30.0, -15.0], 12.0))
        };
        for (season, date) in [("winter", "2026-12-21"), ("summer", "2026-06-21")] {
            assert!(
                (number(&flat[format!("{season}_sun_hours")]) - hours(date, lit)).abs() < 0.15,
                "{flat} {}",
                hours(date, lit)
            );
        }
    }
    for (flat, problem) in
        flats[2..].iter().zip(["above its building's roof", "\"attic\"", "\"sunny\"", "no building there"])
    {
        assert!(flat["problem"].as_str().unwrap().contains(problem) && flat["winter_sun_hours"].is_null(), "{flat}");
    }
    assert!(said.contains("4 of the 6 flats have no answer"));
}
