//! What a place, a row and a route stand on.

use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use shadecast::{
    block_on,
    geo::{Degrees, LonLat},
    sight::{Footing, HeightFrom, Options, Place},
    sun::Panel,
    terrain::{Buildings, Under},
};

use crate::{plot::*, support::*};

const TOWN: &str = "--dem flat --buildings town.geojson --timezone UTC";
const DAY: &str = "--date 2026-03-21";

/// The metres east and north at which an answer stands.
fn whereabouts(answer: &Value) -> DVec2 {
    let position: LonLat = serde_json::from_value(answer["stands_on"]["position"].clone()).unwrap();
    metres_from(MIDDLE, position.to_mercator())
}

fn line(from: [f64; 2], to: [f64; 2]) -> Value {
    let ends = [from, to].map(|[east, north]| position(east, north));
    json!({ "type": "Feature", "properties": {}, "geometry": { "type": "LineString", "coordinates": ends } })
}

#[test]
fn a_line_stays_in_its_passage_and_each_row_says_what_it_stands_on() {
    let desk = desk_with(&[rectangle([-20.0, -20.0, 20.0, 20.0], json!({ "height": 15 }))]);
    let rows = [
        line([0.0, -15.0], [0.0, 15.0]),
        point(0.0, 0.0, json!({})),
        point(0.0, -40.0, json!({})),
        rectangle([10.0, -30.0, 30.0, -10.0], json!({})),
    ];
    let (found, _) = answers(&desk, &rows, &format!("{TOWN} {DAY}"));
    assert_eq!(found.iter().map(|row| &row["stands_on"]).collect::<Vec<_>>(), ["ground", "roof", "ground", "mixed"]);
    assert!(found[0]["sun_hours"] == 0.0 && number(&found[1]["sun_hours"]) > 12.0, "{found:?}");
    let (lifted, _) = answers(&desk, &rows[..1], &format!("{TOWN} {DAY} --height-from surface"));
    assert_eq!((&lifted[0]["stands_on"], &lifted[0]["sun_hours"]), (&json!("roof"), &found[1]["sun_hours"]));
    let (at_noon, _) = answers(&desk, &rows[1..3], &format!("{TOWN} --time 2026-03-21T11:00Z"));
    assert_eq!(
        at_noon,
        [json!({ "in_sun": true, "stands_on": "roof" }), json!({ "in_sun": true, "stands_on": "ground" })]
    );
}

#[test]
fn a_route_through_a_building_is_in_shade_and_climbs_no_roof() {
    let desk = desk_with(&[rectangle([-100.0, -20.0, 100.0, 20.0], json!({ "height": 15 }))]);
    let points =
        [-90.0, 90.0].map(|east| position(east, 0.0)).map(|[lon, lat]| format!(r#"<trkpt lon="{lon}" lat="{lat}"/>"#));
    desk.write("walk.gpx", format!("<gpx><trk><trkseg>{}</trkseg></trk></gpx>", points.concat()));
    let words = format!("route walk.gpx {TOWN} --start 2026-03-21T11:00Z");
    let shares = ["", "--height-from surface"].map(|more| desk.json(&format!("{words} {more}"))["sun_share"].clone());
    assert_eq!(shares, [0.0, 1.0]);
}

#[test]
fn a_row_with_a_facing_goes_to_that_wall_from_anywhere_in_its_building() {
    let opposite = [-200.0, -30.0, 200.0, -18.0];
    let desk = desk_with(&[
        rectangle([-40.0, -6.0, 10.0, 6.0], json!({ "height": 15 })),
        rectangle([10.0, -6.0, 60.0, 6.0], json!({ "height": 15 })),
        rectangle(opposite, json!({ "height": 12 })),
    ]);
    let window = |east, north, side: f64, sill: f64| point(east, north, json!({ "side": side, "sill": sill }));
    // From its middle, from its far wall, askew, toward its party wall, and too high.
    let rows = [
        window(0.0, 0.0, 180.0, 4.0),
        window(0.0, 6.2, 180.0, 4.0),
        window(0.0, 0.0, 90.0, 4.0),
        window(0.0, 0.0, 180.0, 28.0),
    ];
    let columns = "--facing-column side --height-column sill";
    let (found, said) = answers(&desk, &rows, &format!("{TOWN} --date 2026-02-15 {columns}"));
    let sill = DVec3::new(0.0, -6.02, 4.0);
    let exact = hours("2026-02-15", |sun| f64::from(sun.y < 0.0 && !meets_block(sill, sun, opposite, 12.0)));
    assert!(found[..2].iter().all(|row| (number(&row["sun_hours"]) - exact).abs() < 0.01), "{exact}: {found:?}");
    assert_eq!(found.iter().map(|row| &row["stands_on"]).collect::<Vec<_>>(), ["wall", "wall", "inside", "above_roof"]);
    assert!(said.contains("higher than the roof") && said.contains("built against"), "{said}");
    let (now, _) = answers(&desk, &rows, &format!("{TOWN} --time 2026-06-21T11:00Z {columns}"));
    assert_eq!(now.iter().map(|row| &row["in_sun"]).collect::<Vec<_>>(), [true, true, false, true]);

    // The end of a long building lies 35 m away, and is not straight ahead.
    let end = desk.json(&format!("point {TOWN} {DAY} {} --height 4 --facing 255", at(-5.0, 0.0)));
    assert!(
        (whereabouts(&end).x + 40.02).abs() < 0.01 && end["stands_on"]["azimuth_deg"] == 270.0,
        "{}",
        end["stands_on"]
    );
    let panel = desk.json(&format!("point {TOWN} {DAY} {} --height 1 --facing S --height-from surface", at(0.0, 0.0)));
    assert_eq!(panel["stands_on"]["kind"], "roof");
    let (_, said) = desk.run(&format!("point {TOWN} {DAY} {} --height 28 --facing S", at(0.0, -6.0)));
    assert!(said.contains("28.0 m above the street, but the roof of its building only 15.0 m"), "{said}");
}

#[test]
fn a_window_in_a_raster_of_heights_goes_to_its_wall_too() {
    let heights = analytic(MIDDLE, 18, |at| if at.abs().max_element() < 12.0 { 15.0 } else { 0.0 });
    let terrain = analytic(MIDDLE, 12, |_| 0.0).with_heights(&heights, Under::Top);
    let mut options = Options::default();
    (options.height, options.facing) = (4.0, Some(Degrees(180.0)));
    let place = block_on(Place::survey(&terrain, MIDDLE, &options)).unwrap();
    let north = metres_from(MIDDLE, place.stands_on().position.to_mercator()).y;
    assert!(place.stands_on().kind == Footing::Wall && (-13.0..-12.0).contains(&north), "{north}");
}

/// Walls 0.4 m thick, a partition, a window 2 m wide in the south wall, and a balcony 2 m deep on the east side.
fn house(has_glass: bool) -> Value {
    let mut solids = vec![
        solid([-6.0, 3.6, 0.0], [6.0, 4.0, 6.0]),
        solid([-6.0, -4.0, 0.0], [-5.6, 4.0, 6.0]),
        solid([5.6, -4.0, 0.0], [6.0, 4.0, 6.0]),
        solid([-6.0, -4.0, 0.0], [-1.0, -3.6, 6.0]),
        solid([1.0, -4.0, 0.0], [6.0, -3.6, 6.0]),
        solid([-1.0, -4.0, 0.0], [1.0, -3.6, 1.0]),
        solid([-1.0, -4.0, 2.2], [1.0, -3.6, 6.0]),
        solid([-6.0, -4.0, 6.0], [6.0, 4.0, 6.3]),
        solid([6.0, -3.0, 3.0], [8.0, 3.0, 3.2]),
    ];
    solids.extend(
        has_glass
            .then(|| [solid([-1.0, -3.72, 1.0], [1.0, -3.7, 2.2]), solid([-5.6, 0.0, 0.0], [5.6, 0.1, 6.0])])
            .into_iter()
            .flatten(),
    );
    model(&solids)
}

#[test]
fn a_window_in_a_thick_wall_goes_to_the_outer_face_with_glass_and_without() {
    for has_glass in [true, false] {
        let desk = desk_with(&[house(has_glass)]);
        for (east, north) in [(0.3, -3.68), (0.3, 2.0), (3.0, -3.65), (3.0, -4.3)] {
            let found = desk.json(&format!("point {TOWN} {DAY} {} --height 1.6 --facing S", at(east, north)));
            let is_outside = whereabouts(&found).distance(DVec2::new(east, -4.02)) < 0.01;
            assert!(
                is_outside && number(&found["sun_hours"]) > 11.8,
                "{has_glass} {east},{north}: {}",
                found["stands_on"]
            );
        }
    }
}

#[test]
fn a_point_stays_under_a_balcony_unless_it_is_a_panel_or_asks_and_one_indoors_is_on_the_roof() {
    let desk = desk_with(&[house(false)]);
    let stands = |east: f64, more: &str| {
        let found = desk.json(&format!("point {TOWN} {DAY} {} {more}", at(east, 0.5)));
        (found["stands_on"]["kind"].clone(), number(&found["elevation_m"]), found["stands_on"]["covered"] == true)
    };
    assert_eq!(stands(7.0, ""), (json!("ground"), 0.0, true));
    assert_eq!(stands(7.0, "--tilt 0"), (json!("roof"), 3.2, false));
    assert_eq!(stands(7.0, "--height-from surface"), (json!("roof"), 3.2, false));
    assert_eq!(stands(0.0, ""), (json!("roof"), 6.3, false));

    let town = Buildings::from_geojson("town", desk.text("town.geojson").as_bytes(), None).unwrap();
    let terrain = analytic(MIDDLE, 12, |_| 0.0).with_buildings(town);
    let [usual, on_top, beneath] = [HeightFrom::Auto, HeightFrom::Surface, HeightFrom::Ground].map(|height_from| {
        let mut options = Options::default();
        options.height_from = height_from;
        let place = block_on(Place::survey(&terrain, offset(MIDDLE, DVec2::new(7.0, 0.5)).to_lon_lat(), &options));
        place.unwrap().energy(&Panel::new(Degrees(0.0), Degrees(180.0)), 2026).unwrap().shaded[5]
    });
    assert!(usual == on_top && beneath < 0.9 * on_top, "{usual} {on_top} {beneath}");

    let (eye, balcony) = (DVec3::new(7.0, 0.5, 0.0), [6.0, -3.0, 8.0, 3.0]);
    let meets_slab = |sun: DVec3| {
        let at = |level: f64| (eye + sun * level / sun.z).truncate();
        [3.0, 3.2].map(at).iter().any(|at| {
            at.cmpgt([balcony[0], balcony[1]].into()).all() && at.cmplt([balcony[2], balcony[3]].into()).all()
        })
    };
    let exact =
        hours("2026-03-21", |sun| f64::from(!meets_slab(sun) && !meets_block(eye, sun, [-6.0, -4.0, 6.0, 4.0], 6.3)));
    let (found, _) = answers(&desk, &[point(7.0, 0.5, json!({}))], &format!("{TOWN} {DAY}"));
    assert!((number(&found[0]["sun_hours"]) - exact).abs() < 0.012, "{exact}: {found:?}");
}
