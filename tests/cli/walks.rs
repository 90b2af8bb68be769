//! `shadecast walk` and `shadecast streets`.

use serde_json::{Value, json};

use crate::{plot::*, roofs::rows, support::*};

/// The sun is due south, and 43° high.
const NOON: &str = "--start 2026-03-21T11:23Z";

fn line(corners: &[[f64; 2]], properties: Value) -> Value {
    let coordinates: Vec<_> = corners.iter().map(|&[east, north]| position(east, north)).collect();
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": "LineString", "coordinates": coordinates } })
}

/// An open street of 200 m, and a lane 20 m south of it in the shadow of a long building.
fn two_ways(lane: Value) -> Desk {
    let desk = desk_with(&[rectangle([-10.0, -34.0, 210.0, -24.0], json!({ "height": 10 }))]);
    let street = line(&[[0.0, 0.0], [200.0, 0.0]], json!({ "highway": "residential", "name": "<b>High Street" }));
    let lane = line(&[[0.0, 0.0], [0.0, -20.0], [200.0, -20.0], [200.0, 0.0]], lane);
    desk.write("streets.geojson", collection(&[street, lane, point(100.0, 2.0, json!({ "highway": "bus_stop" }))]));
    desk
}

fn walking(to: [f64; 2], more: &str) -> String {
    let target = at(to[0], to[1]).replace("--at", "--target");
    format!(
        "walk --dem flat --buildings town.geojson --streets streets.geojson {} {target} {NOON} {more}",
        at(0.0, 0.0)
    )
}

/// To the nearest five.
fn metres(way: &Value) -> f64 {
    (number(&way["distance_m"]) / 5.0).round() * 5.0
}

#[test]
fn the_shady_walk_takes_the_lane_if_the_detour_allows_and_people_may_walk_there() {
    let (desk, east) = (two_ways(json!({ "highway": "footway" })), [200.0, 0.0]);
    let walk = desk.json(&walking(east, "-o walk.gpx"));
    assert_eq!([metres(&walk), metres(&walk["shortest"]), number(&walk["shortest"]["sun_share"])], [240.0, 200.0, 1.0]);
    // The shadow reaches 10.6 m, which is 6.6 m beyond the lane.
    assert!((number(&walk["shade_share"]) - 213.2 / 240.0).abs() < 0.015, "{}", walk["shade_share"]);
    let route = desk.json("route walk.gpx --dem flat --buildings town.geojson");
    assert!(
        route
            .as_object()
            .unwrap()
            .keys()
            .all(|key| walk.get(key).is_some() && (key == "sources" || walk["shortest"].get(key).is_some()))
    );
    assert!(
        (number(&route["shade_share"]) - number(&walk["shade_share"])).abs() < 0.01 && route["timing"] == "recorded"
    );

    assert_eq!(["--detour 19", "--prefer sun"].map(|more| metres(&desk.json(&walking(east, more)))), [200.0; 2]);
    for closed in [json!({ "highway": "motorway" }), json!({ "highway": "service", "access": "private" })] {
        assert_eq!(metres(&two_ways(closed).json(&walking(east, ""))), 200.0);
    }
    assert_eq!(
        two_ways(json!({ "highway": "footway", "covered": "arcade" })).json(&walking(east, ""))["shade_share"],
        1.0
    );
}

#[test]
fn ways_that_cross_at_two_levels_do_not_join() {
    let desk = two_ways(json!({}));
    let crossing = |tags| {
        collection(&[line(&[[0.0, 0.0], [2000.0, 0.0]], json!({})), line(&[[900.0, -1000.0], [900.0, 1000.0]], tags)])
    };
    desk.write("streets.geojson", crossing(json!({ "bridge": "yes" })));
    desk.refuses(&walking([900.0, 1000.0], ""), 1, "no connected way");
    desk.refuses(&walking([9000.0, 0.0], ""), 1, "target");
    desk.refuses(&walking([19_000.0, 0.0], ""), 2, "10 km");
}

#[test]
fn a_route_may_be_geojson_and_is_looked_at_every_few_metres_among_buildings() {
    let desk = desk_with(&[rectangle([20.0, -10.0, 30.0, -2.0], json!({ "height": 10 }))]);
    let times = json!({ "coordTimes": ["2026-03-21T11:22:00Z", "2026-03-21T11:24:00Z"], "name": "Past the house" });
    desk.write("track.geojson", collection(&[line(&[[0.0, 0.0], [100.0, 0.0]], times)]));
    let route = desk.json("route track.geojson --dem flat --buildings town.geojson");
    assert!(
        (number(&route["shade_share"]) - 0.1).abs() < 0.025
            && route["timing"] == "recorded"
            && route["name"] == "Past the house"
    );
    desk.refuses("route town.geojson --dem flat", 1, "it has no line");
}

#[test]
fn each_stretch_has_the_shade_of_its_hours_and_the_page_keeps_names_as_text() {
    let (desk, words) = (
        two_ways(json!({ "highway": "footway" })),
        "streets --streets streets.geojson --buildings town.geojson --date 2026-03-21 --between 11:00-14:00",
    );
    let (stretches, _) = rows(&desk, &format!("{words} --length 20"));
    let shares = |class: &str| {
        Vec::from_iter(stretches.iter().filter(|row| row["class"] == class).map(|row| number(&row["shade_share"])))
    };
    let lane = shares("footway");
    assert!(
        shares("residential") == [0.0; 10] && lane[1..11] == [1.0; 10] && (lane[0] - 0.33).abs() < 0.06,
        "{lane:?}"
    );
    let stop = stretches.last().unwrap();
    assert!(
        stop["kind"] == "stop"
            && stop["sun_hours"] == 3.0
            && stretches[4]["beside"] == "stop"
            && stretches[0]["beside"].is_null()
    );

    desk.run(&format!("{words} --dem flat -o map.html"));
    assert!(desk.text("map.html").contains("\\u003cb>High Street") && !desk.text("map.html").contains("<b>"));
    desk.refuses(&format!("{} --dem flat -o o.csv", words.replace("11:00-14:00", "01:00-02:00")), 2, "the sun is down");
    desk.refuses(
        &format!("{} --dem flat -o o.csv", words.replace("streets.geojson", "town.geojson")),
        1,
        "it has no lines",
    );
}

#[test]
fn pictures_tell_a_sunny_roof_from_a_sunny_square() {
    let desk = desk_with(&[rectangle([-10.0, -10.0, 10.0, 10.0], json!({ "height": 6 }))]);
    for command in
        ["shade --time 2026-06-21T11:15Z", "hours --date 2026-06-21", "hours --date 2026-06-21 --height-from ground"]
    {
        desk.run(&format!(
            "{command} --dem flat --buildings town.geojson {} --span 0.1 --size 50x50 --no-caption -o p.png",
            at(0.0, 0.0)
        ));
        let picture = image::open(desk.path("p.png")).unwrap().into_rgba8();
        let [roof, square] = [25, 48].map(|row| picture.get_pixel(25, row).0);
        assert!(roof[3] == 255 && square[1].abs_diff(roof[1]) > 40, "{command}: {roof:?} {square:?}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn an_extract_of_openstreetmap_gives_helsinki_s_streets_and_buildings() {
    let (desk, extract) = (Desk::new(), "@samples/streets/helsinki.osm.pbf");
    let words = format!(
        "walk --dem @reference/level.tif --streets {extract} --buildings {extract} --at=24.9415,60.1660 --target=24.9500,60.1715 --start 2026-07-15T14:00"
    );
    let walk = desk.json(&words);
    let ([own, shortest], sun) = ([&walk, &walk["shortest"]], |way: &Value| metres(way) * number(&way["sun_share"]));
    assert!(
        (780.0..1200.0).contains(&metres(shortest))
            && metres(own) <= 1.3 * metres(shortest)
            && sun(own) < 0.7 * sun(shortest),
        "{} {}",
        sun(own),
        sun(shortest)
    );
    assert_eq!(walk["sources"][2]["credit"], "© OpenStreetMap contributors");
    desk.write("cut.osm.pbf", &std::fs::read(shared(&extract[1..])).unwrap()[..50_000]);
    desk.refuses(&words.replace(extract, "cut.osm.pbf"), 1, "cut short");
}
