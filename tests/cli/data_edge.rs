//! Warnings of unknown ground that could hide the sun.

use glam::DVec2;
use shadecast::{
    block_on,
    geo::{Area, LonLat},
    sight::{DataEdge, Options, Place, Span},
    sun::Sun,
    terrain::Terrain,
};

use crate::support::*;

const PLACE: LonLat = LonLat { lon: 11.4, lat: 47.3 };

/// A plain at 600 m that is unknown wherever `void` holds for the metres east and north.
fn plain(void: impl Fn(DVec2) -> bool + Send + Sync + 'static) -> Terrain {
    analytic(PLACE, 11, move |at| if void(at) { f64::NAN } else { 600.0 })
}

fn winter_day() -> Span {
    Span { start: "2026-12-21T00:00Z".parse().unwrap(), end: "2026-12-22T00:00Z".parse().unwrap() }
}

#[test]
fn a_place_is_warned_of_a_void_toward_the_sun_but_not_of_one_behind_it_or_of_a_small_one() {
    let edge = |terrain| {
        block_on(Place::survey(&terrain, PLACE, &Options::default())).unwrap().data_edge(winter_day()).unwrap()
    };
    let south = edge(plain(|at| at.y < -3000.0)).unwrap();
    assert!((2900.0..3200.0).contains(&south.distance_m) && south.share == 1.0, "{south:?}");
    assert_eq!(edge(plain(|at| at.y > 3000.0)), None);
    assert_eq!(edge(plain(|at| at.distance(DVec2::new(0.0, -3000.0)) < 100.0)), None);
}

#[test]
fn a_lowland_fears_houses_and_not_mountains_and_the_warning_names_the_side_and_the_hours() {
    let lowland = analytic(PLACE, 15, |at| if at.y < -150.0 { f64::NAN } else { 1.0 });
    let place = block_on(Place::survey(&lowland, PLACE, &Options::default())).unwrap();
    // Houses of 20 m stand 7° high from 163 m, and lower along a slanting line.
    let edge = place.data_edge(winter_day()).unwrap().unwrap();
    assert!((4.0..=7.0).contains(&edge.altitude_deg) && edge.share < 0.25, "{edge:?}");
    let said = place.warnings_on(winter_day(), |time| time.to_string()).unwrap().concat();
    assert!(
        said.contains("to the south-") && said.contains("the sun from 07:0") && said.contains(" and from 14:"),
        "{said}"
    );
}

#[test]
fn places_and_areas_are_warned_under_a_low_sun_but_not_under_one_that_no_mountain_there_could_hide() {
    // 2,000 m of unknown mountain, 11.3 km away at its top, would stand 10 degrees high.
    let terrain = plain(|at| at.y < -10_000.0);
    block_on(Place::survey(&terrain, PLACE, &Options::default())).unwrap();
    let area = Area::between(offset(PLACE, DVec2::new(-500.0, 500.0)).0, offset(PLACE, DVec2::new(500.0, -500.0)).0);
    let warned = |sun: Sun| {
        let options = Options::default();
        let places = block_on(DataEdge::of_places(&terrain, 1, |_| (PLACE, sun), &options));
        [places, block_on(DataEdge::of_area(&terrain, area, &[sun], &options))].map(|edge| edge.unwrap().is_some())
    };
    let suns = [sun(PLACE, 8.0, 180.0), sun(PLACE, 12.0, 180.0), sun(PLACE, 8.0, 0.0)];
    assert_eq!(suns.map(warned), [[true; 2], [false; 2], [false; 2]]);
}

#[test]
#[ignore = "reads SHADECAST_SHARED"]
fn on_the_tyrol_tiles_innsbruck_is_quiet_and_the_southern_edge_is_not() {
    let desk = Desk::new();
    let point = |at| format!("point --dem @terrain/tyrol --date 2026-12-21 --at={at}");
    assert_eq!(desk.run(&point("11.393,47.268")).1, "");
    let (text, warned) = desk.run(&format!("{} --json", point("11.5,47.05")));
    let report: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(warned, format!("warning: {}\n", report["warnings"][0].as_str().unwrap()));
    assert!((1000.0..1300.0).contains(&report["data_edge"]["distance_m"].as_f64().unwrap()), "{warned}");
}
