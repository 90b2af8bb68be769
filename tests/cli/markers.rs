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
    assert_eq!(desk.text("out.csv"), "name,lat,lon,in_sun\n'=1+1,47,11,true\nlost,,,\n<img onerror=x>,-40,175,false\n");
    assert!(said.contains("line 3: the longitude is missing"), "{said}");
    desk.run("markers in.csv --dem flat --time 2026-06-21T12:00 -o out.csv");
    assert_eq!(desk.text("out.csv").matches("true").count(), 2);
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
