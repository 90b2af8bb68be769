//! One scene for every command: `--scene`, the order of layers, and what travels with an answer.

use std::{io::Write, sync::Arc};

use glam::DVec3;
use serde_json::{Value, json};
use shadecast::{
    block_on,
    geo::TileId,
    query::{Clock, Query, ask},
    scene::{Files, Scene, SceneSpec, WarningCode, build, rebuild},
};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{plot::*, support::*};

const DAY: &str = "2026-03-21";
const HOUSE: [f64; 4] = [-30.0, -12.0, -14.0, 4.0];
const BLOCK: [f64; 4] = [-6.0, -22.0, 10.0, -10.0];

/// The CRS whose coordinates are the plot's metres.
const PLOT: &str = "+proj=tmerc +lat_0=47 +lon_0=11 +ellps=WGS84";

/// Writes `plot.shadecast`. Each layer is its kind, its file's name and content, and its settings.
fn save(desk: &Desk, link: &str, layers: &[(&str, &str, String, Value)], drawn: &[Value]) {
    let stored = layers.iter().map(|(kind, name, _, settings)| {
        let files = if name.is_empty() { json!([]) } else { json!([{ "name": name, "path": name }]) };
        json!({ "kind": kind, "files": files, "settings": settings })
    });
    let (drawn, stored): (Value, Vec<_>) = (serde_json::from_str(&collection(drawn)).unwrap(), stored.collect());
    let manifest = json!({ "format": "shadecast-scene", "version": 1, "link": link, "drawn": drawn, "layers": stored });
    let mut archive = ZipWriter::new(std::fs::File::create(desk.path("plot.shadecast")).unwrap());
    let files = layers.iter().map(|(_, name, text, _)| (*name, text.clone())).filter(|(name, _)| !name.is_empty());
    for (name, text) in files.chain([("scene.json", manifest.to_string())]) {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
}

/// A scene with a house in a file, and a proposed block.
fn desk_with_proposal() -> Desk {
    let desk = Desk::new().with_flat_world();
    let town =
        ("buildings", "town.geojson", collection(&[rectangle(HOUSE, json!({}))]), json!({ "defaultHeight": 12 }));
    save(&desk, "map=19/47/11", &[town], &[rectangle(BLOCK, json!({ "kind": "building", "height": 20 }))]);
    desk
}

fn exact_hours(blocks: &[([f64; 4], f64)]) -> f64 {
    hours(DAY, |toward| f64::from(blocks.iter().all(|&(block, top)| !meets_block(DVec3::ZERO, toward, block, top))))
}

fn assert_hours(ours: &Value, blocks: &[([f64; 4], f64)]) {
    let (ours, exact) = (number(ours), exact_hours(blocks));
    assert!((ours - exact).abs() < 2.0 / 60.0, "{ours} is not {exact}");
}

/// An ASCII grid that is level, around the plot's middle.
fn level_grid(cells: usize, cell_size: f64, height: f64) -> String {
    let corner = -cell_size * cells as f64 / 2.0;
    let head = format!("ncols {cells}\nnrows {cells}\nxllcorner {corner}\nyllcorner {corner}\ncellsize {cell_size}\n");
    head + &(format!("{height} ").repeat(cells) + "\n").repeat(cells)
}

#[test]
fn a_place_a_table_a_route_and_a_map_have_the_scene_with_or_without_its_proposal() {
    let desk = desk_with_proposal();
    let [[west, lat], [east, _]] = [position(-1.0, 0.0), position(1.0, 0.0)];
    desk.write(
        "walk.gpx",
        format!(r#"<gpx><rte><rtept lat="{lat}" lon="{west}"/><rtept lat="{lat}" lon="{east}"/></rte></gpx>"#),
    );
    for (side, blocks) in [("", &[(HOUSE, 12.0), (BLOCK, 20.0)][..]), ("--before", &[(HOUSE, 12.0)])] {
        let (scene, is_lit_at_noon) = (format!("--dem flat --scene plot.shadecast {side}"), blocks.len() == 1);
        assert_hours(&desk.json(&format!("point {scene} {} --date {DAY}", at(0.0, 0.0)))["sun_hours"], blocks);
        let (rows, _) = answers(&desk, &[point(0.0, 0.0, json!({}))], &format!("{scene} --date {DAY}"));
        assert_hours(&rows[0]["sun_hours"], blocks);
        let route = desk.json(&format!("route walk.gpx {scene} --start {DAY}T12:20"));
        assert_eq!(number(&route["sun_share"]), f64::from(is_lit_at_noon));
        // Without an area, a map has the scene's view, whose middle is the place.
        let mask = desk.mask(&format!("{scene} --time {DAY}T12:20 --size 65x41"));
        assert_eq!(mask[mask.len() / 2] == 255, is_lit_at_noon);
    }
}

#[test]
fn other_layers_add_to_a_scene_and_an_answer_names_them_all_with_their_doubts() {
    let (desk, shed) = (desk_with_proposal(), [8.0, -6.0, 14.0, 2.0]);
    desk.write("data/shed.geojson", collection(&[rectangle(shed, json!({ "height": 9 }))]));
    let words =
        format!("point --dem flat --scene plot.shadecast --buildings data/shed.geojson {} --date {DAY}", at(0.0, 0.0));
    let answer = desk.json(&words);
    assert_hours(&answer["sun_hours"], &[(HOUSE, 12.0), (BLOCK, 20.0), (shed, 9.0)]);
    let sources = [("elevation", "flat"), ("buildings", "town.geojson"), ("buildings", "shed.geojson")];
    assert_eq!(answer["sources"], json!(sources.map(|(kind, name)| json!({ "kind": kind, "name": name }))));
    let doubt = answer["warnings"][0].as_str().unwrap();
    assert!(doubt.starts_with("town.geojson: ") && doubt.contains("12 m"), "{doubt}");
    assert_eq!(desk.run(&words).1.matches(doubt).count(), 1);
}

#[test]
fn the_finest_overlay_lies_on_top_in_any_order_by_flags_in_a_scene_and_in_its_tiles() {
    let desk = Desk::new().with_flat_world();
    let grids = [("fine.asc", level_grid(40, 1.0, 3.0)), ("coarse.asc", level_grid(40, 8.0, 2.0))];
    grids.iter().for_each(|(name, text)| desk.write(name, text));
    for order in [[0, 1], [1, 0]] {
        let layers = order.map(|index| ("elevation", grids[index].0, grids[index].1.clone(), json!({ "crs": PLOT })));
        save(&desk, "", &layers, &[]);
        let [first, second] = order.map(|index| grids[index].0);
        for (east, elevation) in [(0.0, 3.0), (100.0, 2.0)] {
            let place = format!("point --dem flat {} --date {DAY} --json", at(east, 0.0));
            let by_flags = desk
                .command(PROGRAM, &format!("{place} --overlay {first} --overlay {second}"))
                .args(["--crs", PLOT])
                .output();
            let by_flags: Value = serde_json::from_slice(&by_flags.unwrap().stdout).unwrap();
            let in_scene: Value =
                serde_json::from_str(&desk.run(&format!("{place} --scene plot.shadecast")).0).unwrap();
            assert_eq!(number(&by_flags["elevation_m"]), elevation);
            assert_eq!(by_flags, in_scene);
        }
        desk.run(&format!("tile --scene plot.shadecast -o tiles-{first}"));
        let tiled = |east| {
            desk.json(&format!("point --dem tiles-{first} {} --date {DAY}", at(east, 0.0)))["elevation_m"].take()
        };
        assert_eq!([0.0, 100.0].map(tiled), [3.0, 2.0]);
    }
}

#[test]
fn a_scene_chooses_no_server_and_says_what_it_lacks() {
    let desk = Desk::new().with_flat_world();
    let place = format!("point --scene plot.shadecast {} --date {DAY}", at(0.0, 0.0));
    save(&desk, "dem=https://example.org/tiles.json", &[("hologram", "", String::new(), json!({}))], &[]);
    desk.refuses(&place, 2, "name that source with --dem");
    let said = desk.run(&format!("{place} --dem flat")).1;
    assert!(said.contains("`hologram` is not known") && said.contains("give their tiles with --buildings"), "{said}");
    // A link leaves out the first source of its own site.
    desk.write("served.json", r#"{"format":"shadecast-scene","version":1,"link":"","elevation":"served"}"#);
    desk.refuses("point --scene served.json --at=11,47 --date today", 2, "the scene's elevation is served");
    desk.refuses("point --scene none.shadecast --at=11,47 --date today", 1, "cannot read none.shadecast");
}

#[test]
fn an_empty_or_damaged_scene_is_never_taken_for_one_without_things() {
    let desk = Desk::new().with_flat_world();
    let drawn = collection(&[rectangle(BLOCK, json!({ "kind": "building", "height": 20 }))]);
    let manifest =
        |version| format!("\u{feff}{{\"format\":\"shadecast-scene\",\"version\":{version},\"drawn\":{drawn}}}");
    let place = format!("point --dem flat --scene scene.json {} --date {DAY}", at(0.0, 0.0));
    desk.write("scene.json", manifest("1.0"));
    assert_hours(&desk.json(&place)["sun_hours"], &[(BLOCK, 20.0)]);
    for (text, cause) in [(manifest("\"one\""), "it is damaged"), (" \n".into(), "it is empty")] {
        desk.write("scene.json", text);
        desk.refuses(&place, 1, cause);
    }
}

#[test]
#[ignore = "needs GDAL"]
fn a_geotiff_carries_its_sources_assumptions_and_warnings_as_text() {
    let desk = desk_with_proposal();
    desk.write("<R&D>.geojson", collection(&[rectangle(HOUSE, json!({ "height": 3 }))]));
    desk.run("sky --dem flat --scene plot.shadecast --buildings <R&D>.geojson --size 8 -o sky.tif");
    let notes = &serde_json::from_str::<Value>(&desk.gdal("gdalinfo -json sky.tif", "")).unwrap()["metadata"][""];
    assert_eq!(notes["SOURCES"], "Elevation: flat; Buildings: town.geojson; Buildings: <R&D>.geojson");
    assert!(notes["ASSUMPTIONS"].as_str().unwrap().contains("taken to be 12 m high"), "{notes}");
    assert!(notes["WARNINGS"].as_str().unwrap().starts_with("town.geojson: "), "{notes}");
}

/// A spec over the flat world, with layers of some kinds from files on the desk.
fn spec_of(desk: &Desk, layers: &[(&str, &str)]) -> SceneSpec {
    let source = |name: &str| json!({ "address": desk.path(name), "name": name });
    let layers: Vec<_> = layers.iter().map(|(kind, name)| json!({ "kind": kind, "source": source(name) })).collect();
    serde_json::from_value(json!({ "elevation": { "source": source("flat") }, "layers": layers })).unwrap()
}

fn hours_in(scene: &Scene) -> Value {
    let query = json!({ "ask": "place", "at": MIDDLE, "period": { "from": DAY } });
    let (query, clock): (Query, _) =
        (serde_json::from_value(query).unwrap(), Clock::new("UTC", |_| jiff::tz::Offset::UTC));
    json!(block_on(ask(scene, &query, &clock, |_| ())).unwrap())["sun_hours"].take()
}

#[test]
fn a_rebuilt_scene_keeps_what_lies_beneath_the_change_and_answers_as_a_new_one() {
    let desk = desk_with(&[rectangle(HOUSE, json!({ "height": 12 }))]);
    for (name, height) in [("low.geojson", 8), ("high.geojson", 20)] {
        desk.write(name, collection(&[rectangle(BLOCK, json!({ "kind": "building", "height": height }))]));
    }
    let spec = |drawn| spec_of(&desk, &[("drawn", drawn), ("buildings", "town.geojson")]);
    let first = block_on(build(&spec("low.geojson"), &mut Files::default())).unwrap();
    let tile = |scene: &Scene| block_on(scene.before().tile(TileId::containing(MIDDLE.to_mercator(), 17))).unwrap();
    let drawn_before = tile(&first);
    std::fs::remove_file(desk.path("town.geojson")).unwrap();
    let second =
        block_on(rebuild(Some(&first), &spec("high.geojson"), &mut Files::default(), |_, error| Err(error))).unwrap();
    assert!(Arc::ptr_eq(&drawn_before, &tile(&second)));
    assert_hours(&hours_in(&first), &[(HOUSE, 12.0), (BLOCK, 8.0)]);
    assert_hours(&hours_in(&second), &[(HOUSE, 12.0), (BLOCK, 20.0)]);
}

#[test]
fn a_layer_that_cannot_be_read_ends_a_build_or_is_left_out_with_a_warning() {
    let desk = desk_with(&[rectangle(HOUSE, json!({ "height": 12 }))]);
    desk.write("cut.geojson", "{\"features\": [");
    let spec = spec_of(&desk, &[("buildings", "cut.geojson"), ("buildings", "town.geojson")]);
    assert!(block_on(build(&spec, &mut Files::default())).is_err_and(|error| error.to_string().contains("cut short")));
    let mut failed = Vec::new();
    let note = |index, _| {
        failed.push(index);
        Ok(())
    };
    let scene = block_on(rebuild(None, &spec, &mut Files::default(), note)).unwrap();
    let codes: Vec<_> = scene.warnings().iter().map(|warning| warning.code).collect();
    assert_eq!((failed, codes, scene.sources().len()), (vec![0], vec![WarningCode::LeftOut], 2));
    assert_hours(&hours_in(&scene), &[(HOUSE, 12.0)]);
}
