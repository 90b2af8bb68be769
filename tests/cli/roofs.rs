//! `shadecast roofs` on outlines and models. `tests/python/test_roofs.py` has rasters and point clouds.

use serde_json::{Value, json};

use crate::{plot::*, support::*};

/// The properties of the features that a command writes, and what it says.
pub fn rows(desk: &Desk, words: &str) -> (Vec<Value>, String) {
    let (_, said) = desk.run(&format!("{words} --dem flat -o out.geojson"));
    let written: Value = serde_json::from_str(&desk.text("out.geojson")).unwrap();
    (written["features"].as_array().unwrap().iter().map(|row| row["properties"].clone()).collect(), said)
}

/// A roof of 12 by 8 m on walls of 5 m, whose ridge runs from west to east at 8 m.
fn gable() -> Vec<Value> {
    let corner = |[east, north, up]: [f64; 3]| json!([position(east, north)[0], position(east, north)[1], up]);
    let slope = |eaves: f64| {
        let [a, b, c, d] = [[-6.0, eaves, 5.0], [6.0, eaves, 5.0], [6.0, 0.0, 8.0], [-6.0, 0.0, 8.0]];
        [[a, b, c], [a, c, d]].map(|face| json!([face.map(corner)]))
    };
    [solid([-6.0, -4.0, 0.0], [6.0, 4.0, 5.0]), slope(-4.0).into(), slope(4.0).into()].concat()
}

#[test]
fn a_model_s_faces_have_its_angles_and_panels_keep_off_its_chimney_and_its_dark_side() {
    let chimney = solid([2.0, -3.0, 5.0], [3.0, -2.0, 9.0]);
    let desk = desk_with(&[model(&[gable()])]);
    let (open, said) = rows(&desk, "roofs --buildings town.geojson --year 2026");
    let figures = |face: &Value| ["area_m2", "tilt_deg", "azimuth_deg", "shading_loss"].map(|name| number(&face[name]));
    assert_eq!(open.iter().map(figures).collect::<Vec<_>>(), [[60.0, 36.9, 180.0, 0.0], [60.0, 36.9, 0.0, 0.0]]);
    // 11 by 4 m are clear of the edges: nine panels across, and two up.
    assert_eq!([&open[0]["panels"], &open[0]["kwp"], &open[1]["panels"]], [&json!(18), &json!(7.74), &json!(0)]);
    let months: f64 = open[0]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| name.len() == 7 && name.starts_with("kwh_"))
        .map(|(_, kwh)| number(kwh))
        .sum();
    assert!(
        (months - number(&open[0]["kwh"])).abs() < 1.5
            && open[0]["weather"] == "clear sky"
            && said.contains("too high for a quote")
    );

    desk.write("town.geojson", collection(&[model(&[gable(), chimney])]));
    let (faces, _) = rows(&desk, "roofs --buildings town.geojson --year 2026 --layout panels.csv --sheet sheet.html");
    let panels = number(&faces[0]["panels"]);
    assert!(
        faces[0]["area_m2"] == 58.8 && (12.0..18.0).contains(&panels) && number(&faces[0]["shading_loss"]) > 0.02,
        "{faces:?}"
    );
    assert_eq!(desk.text("panels.csv").lines().count(), panels as usize + 1);
    let sheet = desk.text("sheet.html");
    assert!(sheet.contains(&format!("{panels} panels on the south face")) && sheet.contains("Its own roof"));
    let drawn = sheet.split(r#"<path class="panels" d=""#).nth(1).and_then(|rest| rest.split('"').next()).unwrap();
    assert_eq!(drawn.matches('M').count(), panels as usize);
    assert_eq!(rows(&desk, "roofs --buildings town.geojson --max-panels 5").0[0]["panels"], 5);
}

#[test]
fn outlines_alone_are_flat_roofs_with_racks_that_say_what_is_guessed() {
    let hall = rectangle([-20.0, -10.0, 20.0, 10.0], json!({ "height": 8, "ref": "=hall" }));
    let tower = rectangle([-5.0, -5.0, 5.0, 5.0], json!({ "height": 30, "ref": "tower" }));
    let desk = desk_with(&[hall, tower, rectangle([100.0, 0.0, 112.0, 10.0], json!({ "ref": "house" }))]);
    let (faces, said) = rows(&desk, "roofs town.geojson --id-field ref");
    let face = |name: &str| faces.iter().find(|face| face["building"] == name).unwrap();
    assert_eq!(["=hall", "tower", "house"].map(|name| number(&face(name)["area_m2"])), [700.0, 100.0, 120.0]);
    assert_eq!([&face("tower")["doubt"], &face("house")["doubt"]], ["taken_flat", "guessed_height"]);
    assert!(
        faces.iter().all(|face| face["tilt_deg"] == 0.0
            && face["panel_tilt_deg"] == 15.0
            && face["panel_azimuth_deg"] == 180.0)
    );
    assert!(
        number(&face("=hall")["shading_loss"]) > 0.1
            && said.contains("1 of the 3 faces came from outlines with a guessed height")
    );
    assert!(faces.is_sorted_by(|a, b| number(&a["kwh"]) >= number(&b["kwh"])));

    desk.run("roofs town.geojson --id-field ref --dem flat -o out.csv");
    assert!(desk.text("out.csv").contains(",'=hall,") && desk.text("out.csv").contains("\"POLYGON (("));
    assert_eq!(rows(&desk, &format!("roofs --buildings town.geojson {}", at(105.0, 5.0))).0.len(), 1);
    desk.refuses(&format!("roofs --dem flat --buildings town.geojson {} -o o.csv", at(60.0, 0.0)), 1, "has no roof at");
    desk.refuses("roofs town.geojson --id-field lot --dem flat -o o.csv", 1, "no feature has a value in lot");
    desk.refuses("roofs town.geojson --panel 1x9 --dem flat -o o.csv", 2, "0.3 to 5 m");
    desk.refuses("roofs --dem flat -o o.csv", 2, "choose buildings by");
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_face_has_the_energy_of_a_panel_there_and_the_yield_of_pvwatts_8() {
    let desk = Desk::new().with_flat_world();
    let weather = "--weather @samples/weather/pvgis-tmy-45N-8E.csv";
    let station = shadecast::geo::LonLat { lon: 8.0, lat: 45.0 };
    // kWh for each kWp, by `scripts/check-yield.py`.
    for (tilt, azimuth, theirs) in
        [(0.0, 180.0, 1091.0), (30.0, 180.0, 1329.0), (45.0, 90.0, 954.0), (30.0, 0.0, 691.0)]
    {
        let (down, rise) = (glam::DVec2::from(f64::to_radians(azimuth).sin_cos()), f64::to_radians(tilt).tan());
        let corner = |[along, ahead]: [f64; 2]| {
            let at = offset(station, down.perp() * along + down * ahead).to_lon_lat();
            [at.lon, at.lat, 8.0 - rise * ahead]
        };
        let [a, b, c, d] = [[-5.0, -3.0], [5.0, -3.0], [5.0, 3.0], [-5.0, 3.0]].map(corner);
        desk.write("town.geojson", collection(&[model(&[vec![json!([[a, b, c]]), json!([[a, c, d]])]])]));
        let face = &rows(
            &desk,
            &format!("roofs --buildings town.geojson {weather} --year 2026 --least-light 0 --rack-tilt 0"),
        )
        .0[0];
        let place = desk
            .json(&format!("point --dem flat --date 2026-06-21 --at=8,45 {weather} --tilt {tilt} --azimuth {azimuth}"));
        let of_point: f64 = numbers(&place["weather_energy"]["shaded_kwh_m2"]).iter().sum();
        let errors =
            [number(&face["kwh_m2"]) / of_point - 1.0, number(&face["kwh"]) / number(&face["kwp"]) / theirs - 1.0];
        println!("tilt {tilt}, azimuth {azimuth}: {errors:+.4?}");
        assert!(errors[0].abs() < 0.01 && errors[1].abs() < 0.03, "{errors:?}");
    }
}
