//! Guessed heights, their range, and what an answer says that it assumed.

use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use shadecast::{
    block_on,
    geo::{Area, LonLat, Mercator, TileId, TileRange},
    sight::{Options, Place},
    terrain::{Buildings, OpenOptions, Proposal, Terrain},
};

use crate::{plot::*, support::*};

const TOWN: &str = "--dem flat --buildings town.geojson --timezone UTC --date 2026-03-21";
const NEIGHBOUR: [f64; 4] = [-10.0, -35.0, 10.0, -17.0];

/// A neighbour to the south, and far to the north seven such buildings whose median is 18 m.
fn street(neighbour: Value) -> Vec<Value> {
    let mapped = [9, 12, 15, 18, 21, 24, 40].into_iter().zip(0..).map(|(height, index)| {
        let west = f64::from(index) * 30.0 - 100.0;
        rectangle([west, 200.0, west + 20.0, 218.0], json!({ "height": height }))
    });
    mapped.chain([rectangle(NEIGHBOUR, neighbour)]).collect()
}

fn exact(height: f64) -> f64 {
    hours("2026-03-21", |sun| f64::from(!meets_block(DVec3::ZERO, sun, NEIGHBOUR, height)))
}

fn assert_hours(found: [&Value; 3], heights: [f64; 3]) {
    let (found, exact) = (found.map(number), heights.map(exact));
    assert!(found.iter().zip(exact).all(|(found, exact)| (found - exact).abs() < 0.04), "{found:?}, not {exact:?}");
}

fn codes(answer: &Value) -> Vec<&str> {
    answer["assumptions"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn a_missing_height_is_guessed_and_a_point_and_a_row_give_the_range() {
    for tags in [json!({}), json!({ "render_height": 5 })] {
        let desk = desk_with(&street(tags));
        let found = desk.json(&format!("point {TOWN} {}", at(0.0, 0.0)));
        let range = &found["sun_hours_range"];
        assert_hours([&range[0], &found["sun_hours"], &range[1]], [24.0, 18.0, 12.0]);
        assert_eq!(codes(&found), ["elevation-cells", "guessed-heights", "no-trees"]);
        let guessed = &found["guessed_buildings"];
        assert_eq!((&guessed[0]["height_range_m"], &guessed[1]), (&json!([12.0, 24.0]), &Value::Null));
        assert!((number(&guessed[0]["hours"]) - (exact(12.0) - exact(24.0))).abs() < 0.02, "{guessed}");

        let (rows, said) = answers(&desk, &[point(0.0, 0.0, json!({}))], TOWN);
        assert_hours(
            [&rows[0]["sun_hours_low"], &rows[0]["sun_hours"], &rows[0]["sun_hours_high"]],
            [24.0, 18.0, 12.0],
        );
        assert!(said.contains("has a guessed height. No trees are added."), "{said}");
        assert!(desk.run(&format!("point {TOWN} {}", at(0.0, 0.0))).0.contains("18 m (12 to 24)"));
    }
}

#[test]
fn a_height_that_the_user_gives_wins_and_leaves_no_range() {
    let desk = desk_with(&street(json!({})));
    let found = desk.json(&format!("point {TOWN} {} --building-height 30", at(0.0, 0.0)));
    assert_hours([&found["sun_hours_range"][0], &found["sun_hours"], &found["sun_hours_range"][1]], [30.0; 3]);
    assert_eq!(codes(&found), ["elevation-cells", "default-heights", "no-trees"]);

    let town = Buildings::from_geojson("town", desk.text("town.geojson").as_bytes(), None).unwrap();
    let typed = point(0.0, -25.0, json!({ "kind": "height", "height": 30, "existing": true }));
    let typed = Proposal::existing_in_geojson(typed.to_string().as_bytes()).unwrap();
    let (terrain, _) = block_on(analytic(MIDDLE, 12, |_| 0.0).with_buildings(town).with_proposal(&typed)).unwrap();
    let place = block_on(Place::survey(&terrain, MIDDLE, &Options::default())).unwrap();
    assert!((place.horizon()[180].0 - 30f64.atan2(17.0).to_degrees()).abs() < 0.001);
    assert!(place.assumptions().iter().all(|assumption| assumption.code != "guessed-heights"));
}

#[test]
fn a_guessed_roof_is_low_among_high_neighbours_and_high_among_low_ones() {
    let own = rectangle([-10.0, -9.0, 10.0, 9.0], json!({}));
    let desk = desk_with(&[street(json!({ "height": 40 })), vec![own]].concat());
    let found = desk.json(&format!("point {TOWN} {}", at(0.0, 0.0)));
    let [low, high] = [0, 1].map(|end| number(&found["guessed_buildings"][0]["height_range_m"][end]));
    let heights = [low, number(&found["elevation_m"]), high].map(|roof| 40.0 - roof);
    assert!(low < high && found["guessed_buildings"][0]["is_own"] == true);
    assert_hours([&found["sun_hours_range"][0], &found["sun_hours"], &found["sun_hours_range"][1]], heights);
}

#[test]
fn a_file_that_is_mostly_5_m_high_keeps_its_heights_and_gets_a_range() {
    let far = (0..20).map(|row| {
        rectangle([300.0, 30.0 * f64::from(row), 320.0, 30.0 * f64::from(row) + 18.0], json!({ "height": 5 }))
    });
    let desk = desk_with(&street(json!({ "height": 5 })).into_iter().chain(far).collect::<Vec<_>>());
    let (text, said) = desk.run(&format!("point {TOWN} {} --json", at(0.0, 0.0)));
    let found: Value = serde_json::from_str(&text).unwrap();
    assert!(said.contains("21 of the features are exactly 5 m high"), "{said}");
    assert_eq!(found["guessed_buildings"][0]["height_m"], 5.0);
    assert!(number(&found["sun_hours_range"][0]) < number(&found["sun_hours"]) - 2.0, "{}", found["sun_hours_range"]);
}

#[test]
fn heights_in_feet_are_read_as_feet_where_the_file_or_the_user_says_so() {
    let roof = |desk: &Desk, more: &str| {
        let found = desk.json(&format!("point {TOWN} --at=-73.97,40.78 {more}"));
        number(&found["stands_on"]["above_ground_m"])
    };
    // Central Park in the state plane of Long Island, which is in feet.
    let ring = [(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|(x, y)| [992_558 + 200 * x, 223_454 + 200 * y]);
    let feature = json!({ "properties": { "roof": 100 }, "geometry": { "type": "Polygon", "coordinates": [ring] } });
    let crs = json!({ "type": "name", "properties": { "name": "urn:ogc:def:crs:EPSG::2263" } });
    let desk = Desk::new().with_flat_world();
    desk.write("town.geojson", json!({ "type": "FeatureCollection", "crs": crs, "features": [feature] }).to_string());
    assert_eq!([roof(&desk, "--height-field roof"), roof(&desk, "--height-field roof:m")], [30.5, 100.0]);

    let towers = (0..20).map(|row| {
        rectangle([0.0, 20.0 * f64::from(row), 10.0, 20.0 * f64::from(row) + 10.0], json!({ "height": 30 }))
    });
    let desk = desk_with(&towers.collect::<Vec<_>>());
    assert!(desk.run(&format!("point {TOWN} {}", at(5.0, 5.0))).1.contains("name height:ft as the height field"));
    let (text, said) = desk.run(&format!("point {TOWN} {} --height-field height:ft", at(5.0, 5.0)));
    assert!(text.contains("9.1 m above the street") && said.is_empty(), "{text}{said}");
}

/// Each tenth of the mapped heights is hidden in turn.
#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn guesses_miss_hidden_heights_by_a_few_metres() {
    for town in ["innsbruck", "helsinki"] {
        let file = shared_value(&format!("samples/buildings/{town}.geojson"));
        let things_of = |file: &Value| {
            let buildings = Buildings::from_geojson(town, file.to_string().as_bytes(), None).unwrap();
            let tiles = TileRange::covering(buildings.bounds().unwrap().area(), 14);
            let terrain = analytic(MIDDLE, 0, |_| 0.0).with_buildings(buildings);
            let things = tiles.ids().flat_map(|id| block_on(terrain.things(id)).unwrap());
            things.map(|thing| (format!("{:?}", thing.rings()), thing)).collect::<std::collections::BTreeMap<_, _>>()
        };
        let (truth, mut misses, mut within) = (things_of(&file), Vec::new(), 0);
        for fold in 0..10 {
            let mut hidden = file.clone();
            hidden["features"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .skip(fold)
                .step_by(10)
                .for_each(|it| it["properties"] = json!({}));
            for (outline, thing) in things_of(&hidden) {
                if let Some((guess, real)) = thing.guess.zip(truth.get(&outline).filter(|real| real.guess.is_none())) {
                    misses.push((thing.height - real.height).abs());
                    within += usize::from((guess.low..=guess.high).contains(&real.height));
                }
            }
        }
        misses.sort_by(f32::total_cmp);
        let median = misses[misses.len() / 2];
        println!(
            "{town}: {} heights, median miss {median} m, {}% within their range",
            misses.len(),
            100 * within / misses.len()
        );
        assert!(misses.len() > 100 && median <= 3.1);
    }
}

fn innsbruck(from_zoom: u8) -> Terrain {
    let basemap = shared("samples/basemap");
    let buildings =
        block_on(Buildings::open_tiles(basemap.to_str().unwrap(), 14, None, &OpenOptions::default())).unwrap();
    analytic(MIDDLE, 0, |_| 0.0).with_buildings(buildings.from_zoom(from_zoom))
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_place_meets_the_same_basemap_whatever_zoom_draws_it_and_whatever_was_asked_before() {
    let horizon = |terrain: &Terrain, lon: f64| {
        block_on(Place::survey(terrain, LonLat { lon, lat: 47.2681 }, &Options::default())).unwrap().horizon()
    };
    let (fresh, used) = (innsbruck(14), innsbruck(16));
    horizon(&used, 11.42);
    let alley = horizon(&fresh, 11.3931);
    assert!(alley == horizon(&used, 11.3931) && alley.iter().any(|altitude| altitude.0 > 60.0));
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_typed_height_reaches_the_pieces_of_a_building_in_both_its_vector_tiles() {
    let (terrain, west, east) = (innsbruck(14), TileId { z: 14, x: 8710, y: 5744 }, TileId { z: 14, x: 8711, y: 5744 });
    let (min, max) = Area::extent(east.area());
    let mut border = (0..2000).map(|step| DVec2::new(min.x, min.y + (max.y - min.y) * f64::from(step) / 2000.0));
    let heights = |terrain: &Terrain, at: DVec2| {
        let over = |id| block_on(terrain.things(id)).unwrap().into_iter().filter(move |thing| thing.covers(at));
        over(west).chain(over(east)).map(|thing| thing.height).collect::<Vec<_>>()
    };
    // Each tile has made its own guess.
    let shared = border.find(|&at| matches!(heights(&terrain, at)[..], [one, other] if one != other)).unwrap();
    let LonLat { lon, lat } = Mercator(shared).to_lon_lat();
    let typed = json!({ "properties": { "kind": "height", "height": 77 }, "geometry": { "type": "Point", "coordinates": [lon, lat] } });
    let (changed, _) =
        block_on(terrain.with_proposal(&Proposal::from_geojson(typed.to_string().as_bytes()).unwrap())).unwrap();
    let after = heights(&changed, shared);
    assert!(!after.is_empty() && after.iter().all(|&height| height == 77.0), "{after:?}");
}
