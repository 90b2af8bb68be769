//! `shadecast route`.

use serde_json::Value;

use crate::support::*;

fn route(words: &str) -> Value {
    Desk::new().json(&format!("route --dem @terrain/tyrol {words}"))
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_recorded_track_keeps_its_times_and_is_unknown_beyond_the_terrain() {
    let answer = route("@samples/routes/recorded.gpx");
    assert!(answer["timing"] == "recorded" && answer["start"] == "2019-05-01T06:31:11+02:00", "{}", answer["start"]);
    assert!(answer["unknown_share"] == 1.0 && answer["sun_share"] == 0.0);
}

#[test]
fn a_route_is_unknown_from_where_it_leaves_the_terrain() {
    let desk = Desk::new();
    desk.write("out.gpx", "<gpx><trkpt lat='36.3' lon='-84.40375'/><trkpt lat='36.3' lon='-84.44375'/></gpx>");
    let answer = desk.json("route out.gpx --dem sample --start 2026-06-21T12:00");
    let [sun, unknown] = ["sun_share", "unknown_share"].map(|key| answer[key].as_f64().unwrap());
    assert!((sun - 0.25).abs() < 0.008 && (unknown - 0.75).abs() < 0.008, "{sun} {unknown}");
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn missing_and_absurd_times_are_named_and_a_pace_stands_in() {
    for (file, cause) in [("planned", "no times"), ("broken-times", "dated 1901")] {
        let answer = route(&format!("@samples/routes/{file}.gpx --start 2026-06-21T09:00"));
        assert!(answer["timing"] == "pace" && answer["note"].as_str().unwrap().contains(cause), "{}", answer["note"]);
        assert!(answer["start"].as_str().unwrap().starts_with("2026-06-21T09:00"));
    }
}

#[test]
fn a_walk_into_the_night_is_in_the_sun_until_it_sets() {
    let desk = Desk::new().with_flat_world();
    // 10 km in two hours, from an hour before the sun's centre sets.
    desk.write("walk.gpx", "<gpx><rtept lat='0' lon='0'/><rtept lat='0.08993' lon='0'/></gpx>");
    let answer = desk.json("route walk.gpx --dem flat --start 2026-03-20T17:09:40Z -o walk.geojson");
    assert!((answer["sun_share"].as_f64().unwrap() - 0.5).abs() < 0.003, "{}", answer["sun_share"]);
    assert_eq!([&answer["starts"][3]["sun_share"], &answer["starts"][12]["sun_share"]], [0.0, 1.0]);
    let lines: Value = serde_json::from_str(&desk.text("walk.geojson")).unwrap();
    let states: Vec<_> =
        lines["features"].as_array().unwrap().iter().map(|line| &line["properties"]["in_sun"]).collect();
    assert_eq!(states, [true, false]);
}

#[test]
fn separate_tracks_are_not_joined() {
    let desk = Desk::new();
    let track = |from: f64| {
        format!(
            "<trk><trkseg><trkpt lat='{from}' lon='-84.25'/><trkpt lat='{}' lon='-84.25'/></trkseg></trk>",
            from + 0.009
        )
    };
    let gone = |tracks: String| {
        desk.write("in.gpx", format!("<gpx>{tracks}</gpx>"));
        let answer = desk.json("route in.gpx --dem sample --start 2026-06-21T12:00 -o out.geojson");
        let seconds = |key: &str| answer[key].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
        (seconds("end") - seconds("start"), answer)
    };
    let [first, second, both] = [track(36.25), track(36.35), track(36.25) + &track(36.35)].map(gone);
    assert!((both.1["distance_m"].as_f64().unwrap() - 2000.0).abs() < 3.0 && (both.0 - first.0 - second.0).abs() <= 2);
    assert_eq!(both.1["breaks"], serde_json::json!([first.1["points"].as_array().unwrap().len()]));
    let lines: Value = serde_json::from_str(&desk.text("out.geojson")).unwrap();
    assert_eq!(lines["features"].as_array().unwrap().len(), 2);
}
