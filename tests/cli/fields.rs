//! Shadows whose size and place are known, from the CPU.

use glam::DVec2;
use shadecast::{
    block_on,
    geo::{LonLat, Mercator, texels_at},
    sight::{Options, SunState, sun_states},
    sun::Sun,
    terrain::Terrain,
};

use crate::support::*;

const ALPS: LonLat = LonLat { lon: 11.0, lat: 47.0 };

fn state(terrain: &Terrain, at: Mercator, sun: Sun) -> SunState {
    block_on(sun_states(terrain, 1, |_| (at.to_lon_lat(), sun), &Options::default(), |_| {})).unwrap()[0]
}

#[test]
fn a_ridge_20_km_away_shades_a_plain_at_every_zoom_and_across_the_antimeridian() {
    for (place, zooms) in [(ALPS, 10..=16), (LonLat { lon: -179.9, lat: 47.0 }, 12..=12)] {
        let terrain = analytic(place, 12, |at| (2000.0 - (at.x + 20_000.0).abs()).max(0.0));
        for zoom in zooms {
            let stage = Stage::new(&terrain, square(place.to_mercator(), 8, zoom), zoom);
            assert_eq!([4.0, 7.0].map(|altitude| stage.shadow(sun(place, altitude, 270.0), place).len()), [64, 0]);
        }
        let states = [4.0, 7.0].map(|altitude| state(&terrain, place.to_mercator(), sun(place, altitude, 270.0)));
        assert_eq!(states, [SunState::Shade, SunState::Sun]);
    }
}

#[test]
fn a_100_m_tower_casts_100_m_of_shadow_away_from_a_sun_at_45_degrees() {
    for (lat, azimuth) in [(0.0, 90.0), (45.0, 180.0), (70.0, 270.0), (-45.0, 0.0)] {
        let place = LonLat { lon: 20.0, lat };
        let terrain = analytic(place, 18, |at| if at.abs().max_element() < 15.0 { 100.0 } else { 0.0 });
        let away = -DVec2::from_angle((90.0f64 - azimuth).to_radians());
        let stage = Stage::new(&terrain, square(offset(place, away * 60.0), 400, 17), 18);
        let shadow = stage.shadow(sun(place, 45.0, azimuth), place);
        let length = shadow.iter().map(|at| at.dot(away) - 15.0).fold(0.0, f64::max);
        let texel = place.metres_per_unit().x / texels_at(17);
        assert!((length - 100.0).abs() < 2.0 * texel, "{lat}: {length}");
        assert!(shadow.iter().all(|at| at.perp_dot(away).abs() < 15.0 + texel && at.dot(away) > 0.0));
    }
}

#[test]
fn a_cones_shadow_keeps_its_area_at_every_azimuth() {
    let terrain = analytic(ALPS, 12, |at| (600.0 - at.length()).max(0.0));
    let stage = Stage::new(&terrain, square(ALPS.to_mercator(), 200, 12), 12);
    let azimuths = (0..8).flat_map(|eighth| [-0.1, 0.0, 0.1].map(|aside| f64::from(eighth) * 45.0 + aside));
    let areas: Vec<_> = azimuths.map(|azimuth| stage.shadow(sun(ALPS, 15.0, azimuth), ALPS).len() as f64).collect();
    assert!(areas.iter().all(|area| (area / areas[0] - 1.0).abs() < 0.005) && areas[0] > 1000.0, "{areas:?}");
}

#[test]
fn flat_ground_has_no_speckle_under_a_grazing_sun_and_a_spike_leaves_no_streak() {
    let flat = analytic(ALPS, 12, |_| 0.0);
    let stage = Stage::new(&flat, square(ALPS.to_mercator(), 100, 12), 12);
    // Refraction lifts the sun by over half a degree.
    let shaded = [1.0, 0.01, 0.0, -0.5, -0.7].map(|altitude| stage.shadow(sun(ALPS, altitude, 123.0), ALPS).len());
    assert_eq!(shaded, [0, 0, 0, 0, 10_000]);

    let spiked = analytic(ALPS, 12, |at| if at.abs().max_element() < 14.0 { 32_767.0 } else { 0.0 });
    let mask = Stage::new(&spiked, square(ALPS.to_mercator(), 100, 12), 12).mask(sun(ALPS, 5.0, 123.0));
    assert!(!mask.contains(&0.0) && (1..=9).contains(&mask.iter().filter(|light| light.is_nan()).count()));
}

#[test]
fn on_the_whole_world_night_begins_where_spa_puts_it() {
    let (grid, sun) = (square(Mercator(DVec2::splat(0.5)), 254, 0), sun(ALPS, 30.0, 200.0));
    let mask = Stage::new(&analytic(ALPS, 0, |_| 0.0), grid, 0).mask(sun);
    let altitudes = pixels(grid).map(|at| sun.position(at.to_lon_lat(), 0.0).altitude.0);
    assert!(altitudes.zip(mask).all(|(altitude, light)| altitude.abs() < 0.01 || (altitude > 0.0) == (light == 1.0)));
}

#[test]
fn a_peak_one_cell_wide_is_at_the_same_place_in_an_image_and_a_query() {
    let centre = Mercator(((ALPS.to_mercator().0 * texels_at(12)).floor() + 0.5) / texels_at(12));
    let place = centre.to_lon_lat();
    let terrain = analytic(place, 12, |at| if at.length() < 5.0 { 300.0 } else { 0.0 });
    let sun = sun(place, 30.0, 90.0);
    let shadow = Stage::new(&terrain, square(centre, 51, 12), 12).shadow(sun, place);
    let middle = shadow.iter().sum::<DVec2>() / shadow.len() as f64;
    let begins_beside_it = shadow.iter().any(|at| at.distance(DVec2::new(-26.0, 0.0)) < 1.0);
    assert!(begins_beside_it && middle.y.abs() < 0.001 && shadow.iter().all(|at| at.x < 0.0), "{shadow:?}");
    let states = [0.0, 26.0].map(|north| state(&terrain, offset(place, DVec2::new(-260.0, north)), sun));
    assert_eq!(states, [SunState::Shade, SunState::Sun]);
}
