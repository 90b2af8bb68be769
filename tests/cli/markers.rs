//! `shadecast markers`.

use std::fs;

use crate::support::*;

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn the_peaks_give_the_same_result_however_they_were_saved() {
    let desk = Desk::new();
    let states = |text: &str| {
        desk.write("in.csv", text);
        desk.run("markers in.csv --dem @terrain/tyrol --zoom 10 --time 2026-12-21T15:00Z -o out.csv");
        desk.text("out.csv").lines().skip(1).map(|row| row.rsplit(',').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let clean = fs::read_to_string(shared("samples/points/peaks.csv")).unwrap();
    let expected = states(&clean);
    assert_eq!(expected.len(), clean.lines().count() - 1);
    assert!(["true", "false"].iter().all(|state| expected.contains(&state.to_string())));
    let (header, rows) = clean.split_once('\n').unwrap();
    for saved in [
        clean.replace(',', ";").replace('.', ","),
        format!("\u{feff}{}\r\n{}", header.to_uppercase(), rows.lines().collect::<Vec<_>>().join("\r\n")),
        format!("Peaks of Tyrol\n\n{}", clean.replace('\n', "\n\n,,,\n")),
    ] {
        assert_eq!(states(&saved), expected);
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn every_feature_of_the_places_comes_back_with_its_state() {
    let desk = Desk::new();
    desk.run("markers @samples/points/places.geojson --dem @terrain/tyrol --time 2026-12-21T15:00 -o out.geojson");
    let [given, made] =
        [fs::read_to_string(shared("samples/points/places.geojson")).unwrap(), desk.text("out.geojson")].map(|text| {
            serde_json::from_str::<serde_json::Value>(&text).unwrap()["features"].as_array().unwrap().clone()
        });
    assert_eq!(made.len(), given.len());
    assert!(made.iter().zip(&given).all(|(made, given)| made["geometry"] == given["geometry"]));
    assert!([true, false].iter().all(|&lit| made.iter().any(|feature| feature["properties"]["in_sun"] == lit)));
}

#[test]
fn points_anywhere_get_their_state_and_bad_rows_are_reported_and_kept() {
    let desk = Desk::new().with_flat_world();
    desk.write("in.csv", "name,lat,lon\n=1+1,47,11\nlost,,\n<img onerror=x>,-40,175\n");
    let (_, said) = desk.run("markers in.csv --dem flat --time 2026-06-21T12:00Z -o out.csv");
    assert_eq!(
        desk.text("out.csv"),
        "name,lat,lon,stands_on,in_sun\n'=1+1,47,11,ground,true\nlost,,,,\n<img onerror=x>,-40,175,ground,false\n"
    );
    assert!(said.contains("line 3: the longitude is missing"), "{said}");
    desk.run("markers in.csv --dem flat --time 2026-06-21T12:00 -o out.csv");
    assert_eq!(desk.text("out.csv").matches("true").count(), 2);
}

#[test]
fn a_table_in_a_projection_is_placed_by_its_crs_and_keeps_its_coordinates() {
    let desk = Desk::new().with_flat_world();
    desk.write("in.csv", "name;x;y\nCentral;500.000,0;5.205.164,1\n");
    desk.run("markers in.csv --crs in.csv=EPSG:32632 --dem flat --time 2026-06-21T12:00Z -o out.geojson");
    let out: serde_json::Value = serde_json::from_str(&desk.text("out.geojson")).unwrap();
    let place = numbers(&out["features"][0]["geometry"]["coordinates"]);
    assert!((place[0] - 9.0).hypot(place[1] - 47.0) < 1e-6, "{place:?}");
    assert_eq!(out["features"][0]["properties"]["x"], 500_000);
}

#[test]
fn too_many_tiles_are_refused_before_any_is_fetched() {
    let desk = Desk::new();
    desk.write("in.csv", (0..100).fold("lon,lat\n".to_owned(), |text, lon| format!("{text}{lon},40\n")));
    // Offline, a fetch would have failed with another message.
    desk.refuses("markers in.csv --time 2026-06-21T12:00Z --max-tiles 50 -o out.csv", 1, "raise --max-tiles");
    desk.write("trips.csv", "start_lon,start_lat,end_lon,end_lat\n1,2,3,4\n");
    desk.refuses("markers trips.csv --time now -o out.csv", 1, "--lon-column");
}

#[test]
fn windows_1252_is_asked_about_and_then_read() {
    let desk = Desk::new().with_flat_world();
    desk.write("in.csv", b"name,lat,lon\nRo\xdfkopf,47,11\n");
    let words = "markers in.csv --dem flat --time 2026-06-21T12:00Z -o out.csv";
    desk.refuses(words, 1, "line 2 is not UTF-8 text; name its encoding, as in --encoding");
    desk.run(&format!("{words} --encoding windows-1252"));
    assert!(desk.text("out.csv").contains("Roßkopf,47,11,ground,true"));
}

#[test]
fn over_a_period_each_row_has_the_sun_that_point_finds_at_its_height() {
    let desk = Desk::new();
    desk.write("in.csv", "lon;lat;Mast\n-84,25;36,3;\n-84,25;36,3;80 m\n-84,3;36,35;2,5\n0;0;0\n");
    for period in ["--date 2026-12-21", "--from 2026-02-20 --to 2026-03-20"] {
        desk.run(&format!("markers in.csv --dem sample {period} --height 1 --height-column mast -o out.geojson"));
        let made: serde_json::Value = serde_json::from_str(&desk.text("out.geojson")).unwrap();
        for (row, place) in
            ["-84.25,36.3 --height 1", "-84.25,36.3 --height 80", "-84.3,36.35 --height 2.5"].iter().enumerate()
        {
            let (ours, theirs) =
                (&made["features"][row]["properties"], desk.json(&format!("point --dem sample {period} --at={place}")));
            let (intervals, days) = (theirs["intervals"].as_array().unwrap(), theirs["days"].as_array().unwrap().len());
            let apart = ours["sun_hours"].as_f64().unwrap() - theirs["sun_hours"].as_f64().unwrap();
            let seconds =
                |time: &serde_json::Value| time.as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
            let late = [
                seconds(&ours["first_sun"]) - seconds(&intervals[0]["start"]),
                seconds(&ours["last_sun"]) - seconds(&intervals[intervals.len() - 1]["end"]),
            ];
            assert!(
                apart.abs() < 0.002 * days as f64 && late.iter().all(|late| late.abs() < 2),
                "{place}: {apart}, {late:?}"
            );
        }
        assert!(made["features"][3]["properties"]["sun_hours"].is_null());
    }
    desk.write("in.csv", "lon,lat,mast\n1,1,5\n1,1,tall\n");
    desk.refuses("markers in.csv --dem sample --date today --height-column mast -o out.csv", 1, "line 3: the mast");
    desk.refuses("markers in.csv --dem sample -o out.csv", 2, "--date");
}

#[test]
fn a_line_or_a_polygon_gets_the_mean_and_the_share_of_its_parts() {
    let desk = Desk::new().with_flat_world();
    // At the winter solstice the sun's centre stays below the horizon north of 67.1°, with refraction.
    let line = r#"{"type":"LineString","coordinates":[[15,66.1],[15,70.1]]}"#;
    let square = r#"{"type":"Polygon","coordinates":[[[15,0],[15.1,0],[15.1,0.1],[15,0.1],[15,0]]]}"#;
    desk.write("in.geojson", format!("{{\"geometry\":{line}}}\n{{\"geometry\":{square}}}\n"));
    desk.run("markers in.geojson --dem flat --zoom 3 --date 2026-12-21 --between 09:00-14:00 --timezone Europe/Oslo -o out.geojson");
    let made: serde_json::Value = serde_json::from_str(&desk.text("out.geojson")).unwrap();
    let [line, square] = [0, 1].map(|row| &made["features"][row]["properties"]);
    assert!((line["sun_share"].as_f64().unwrap() - 0.25).abs() < 0.015 && line["min_sun_hours"] == 0.0, "{line}");
    assert_eq!([&square["sun_hours"], &square["sun_share"], &square["unknown_share"]], [5.0, 1.0, 0.0]);
    assert_eq!(square["last_sun"], "2026-12-21T14:00:00+01:00");
}
