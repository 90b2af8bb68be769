use glam::{DVec2, UVec2};

use super::Site;
use crate::{
    geo::{Area, LonLat, Mercator, texels_at},
    render::{
        Camera, RenderError,
        gl::{Egl, Program},
        layout::{Limits, layout},
        shader_source,
    },
    sun::Sun,
    terrain::Under,
};

pub const ALPS: LonLat = LonLat { lon: 11.0, lat: 47.0 };

/// A wall 3 km thick whose near side is `distance` metres east.
fn ridge(distance: f64, height: f64) -> impl Fn(DVec2) -> f64 {
    move |at| if (distance..distance + 3000.0).contains(&at.x) { height } else { 0.0 }
}

#[test]
fn a_ridge_twenty_kilometres_away_shades_a_spot_at_every_zoom_in_any_window() {
    let mut site = Site::new(ALPS, 12, 256, ridge(20_000.0, 2000.0));
    for size in [[300, 300], [2000, 300]] {
        for zoom in 10..=16 {
            site.look(zoom.into(), size);
            let shares = [4.0, 6.5].map(|altitude| site.shade_from(altitude, 90.0).at(0.0, 0.0));
            assert_eq!(shares, [0.0, 1.0], "zoom {zoom}, {size:?}");
        }
    }
}

#[test]
fn a_tower_casts_a_shadow_as_long_as_it_is_high_at_any_latitude_in_any_tiles() {
    let cases = [(0.0, 90.0), (45.0, 180.0), (70.0, 225.0), (-45.0, 0.0)];
    for (size, (lat, azimuth)) in [256, 512, 514].into_iter().flat_map(|size| cases.map(|case| (size, case))) {
        let tower = |at: DVec2| if at.length() < 20.0 { 100.0 } else { 0.0 };
        let mut site = Site::new(LonLat { lon: 11.0, lat }, 16, size, tower);
        let picture = site.look(15.0, [400, 400]).shade_from(45.0, azimuth);
        let toward_sun = DVec2::from(f64::to_radians(azimuth).sin_cos());
        let along = |metres: f64| picture.at(metres * toward_sun.x, metres * toward_sun.y);
        assert_eq!([30.0, -30.0, -115.0, -125.0].map(along), [1.0, 0.0, 0.0, 1.0], "latitude {lat}, {size} px");
    }
}

#[test]
fn the_shadow_of_a_cone_keeps_its_area_all_around_the_compass() {
    let mut site = Site::new(ALPS, 13, 256, |at| (500.0 - at.length()).max(0.0));
    site.look(12.0, [320, 320]);
    let areas: Vec<_> = (0..8)
        .map(|eighth| [-0.1, 0.0, 0.1].map(|turn| site.shade_from(20.0, 45.0 * f64::from(eighth) + turn).shaded()))
        .collect();
    for [before, on, after] in &areas {
        assert!((before / on - 1.0).abs() < 0.0015 && (after / on - 1.0).abs() < 0.0015, "{areas:?}");
        assert!((on / areas[0][1] - 1.0).abs() < 0.006 && *on > 1000.0, "{areas:?}");
    }
}

#[test]
fn flat_ground_and_open_sea_dim_evenly_as_the_sun_sets() {
    for height in [-3000.0, 400.0] {
        let mut site = Site::new(ALPS, 12, 256, move |_| height);
        site.look(14.0, [256, 256]);
        assert!(site.live.wanted_tiles().len() < 100);
        for (altitude, expected) in [(1.0, 1.0), (0.01, 0.52), (0.0, 0.5), (-0.5, 0.0)] {
            let shares = site.shade(site.sun(altitude, 250.0, height.max(0.0))).shares;
            assert!(shares.iter().all(|share| (share - expected).abs() < 0.02), "{height} m, {altitude}°");
            assert!(shares.chunks(256).all(|row| row.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.005)));
        }
    }
}

#[test]
fn with_the_whole_world_in_view_night_begins_where_the_sun_sets() {
    let mut site = Site::new(LonLat { lon: 0.0, lat: 0.0 }, 12, 256, |_| 0.0);
    let sun = Sun::at("2026-06-21T17:00Z".parse().unwrap()).unwrap();
    let picture = site.look(0.0, [512, 512]).shade(sun);
    for (index, &share) in (0..).zip(&picture.shares) {
        let place = picture.grid.centre(UVec2::new(index % 512, index / 512)).to_lon_lat();
        let altitude = sun.position(place, 0.0).altitude.0;
        assert!(altitude.abs() < 0.02 || (share > 0.5) == (altitude > 0.0), "{place:?}: {altitude}°, {share}");
    }
}

#[test]
fn a_ridge_shades_across_the_antimeridian_in_any_copy_of_the_world() {
    for lon in [-179.99, 540.01] {
        let mut site = Site::new(LonLat { lon, lat: 0.0 }, 12, 256, |at| ridge(2226.0, 1000.0)(-at));
        site.look(12.0, [300, 200]);
        assert_eq!([270.0, 90.0].map(|azimuth| site.shade_from(15.0, azimuth).at(0.0, 0.0)), [0.0, 1.0]);
    }
}

#[test]
fn a_spike_of_32_767_metres_is_a_small_void_and_casts_no_streak() {
    let mut site = Site::new(ALPS, 12, 256, |at| if at.abs().max_element() < 13.1 { 32_767.0 } else { 100.0 });
    let shares = site.look(11.0, [256, 256]).shade_from(5.0, 120.0).shares;
    assert!((1..=16).contains(&shares.iter().filter(|share| share.is_nan()).count()));
    assert!(shares.iter().all(|&share| share == 1.0 || share.is_nan()));
}

#[test]
fn the_shadow_of_a_cliff_falls_on_the_water_and_not_on_the_sea_floor() {
    let mut site = Site::new(ALPS, 14, 256, |at| if at.x > 0.0 { 200.0 } else { -1000.0 });
    let picture = site.look(13.0, [300, 100]).shade_from(45.0, 90.0);
    assert_eq!([picture.at(-180.0, 0.0), picture.at(-220.0, 0.0)], [0.0, 1.0]);
}

#[test]
fn a_peak_one_cell_wide_is_at_the_same_place_in_the_picture_and_in_a_query() {
    let centre = Mercator(((ALPS.to_mercator().0 * texels_at(12)).floor() + 0.5) / texels_at(12)).to_lon_lat();
    let mut site = Site::new(centre, 12, 256, |at| if at.length() < 1.0 { 300.0 } else { 0.0 });
    let picture = site.look(14.0, [300, 300]).shade_from(45.0, 180.0);
    for (east, north, lit) in [(0.0, 250.0, false), (-12.0, 250.0, true), (12.0, 250.0, true), (0.0, -40.0, true)] {
        let position = centre.to_mercator().0 + DVec2::new(east, -north) / centre.metres_per_unit();
        assert_eq!(picture.at(east, north) > 0.5, lit, "{east}, {north}");
        assert_eq!(site.live.in_sun(Mercator(position)), Ok(Some(lit)), "{east}, {north}");
    }
}

#[test]
fn a_view_from_above_marches_no_more_pixels_than_it_shows_at_any_bearing() {
    let (size, limits) = (
        DVec2::new(1280.0, 800.0),
        Limits { detail_zoom: 12, max_pixel_ratio: 1.0, max_texture_size: 4096, walls: false, markers: false },
    );
    for (bearing, zoom) in
        [0.0, 30.0, 45.0, 137.0].into_iter().flat_map(|bearing| [4.0, 11.3, 18.0].map(|zoom| (bearing, zoom)))
    {
        let half_size = size / (texels_at(2) * f64::exp2(zoom));
        let area = Area { centre: ALPS.to_mercator(), half_size, right: DVec2::from_angle(f64::to_radians(bearing)) };
        let plates = layout(&Camera::overhead(area, size, 1.0), limits);
        assert_eq!(plates.iter().map(|plate| plate.pixels.size.element_product()).sum::<u32>(), 1280 * 800);
    }
}

#[test]
fn a_shader_that_does_not_compile_is_reported_with_the_drivers_log() {
    let gl = Egl::gl().unwrap();
    let source = shader_source(&gl, &["void main() { undeclared_name = 1; }"]);
    let Err(error @ RenderError::Shader { .. }) = Program::new(&gl, "trial", &source, &source) else { panic!() };
    assert!(error.to_string().contains("trial") && error.to_string().contains("undeclared_name"), "{error}");
}

#[test]
fn a_far_wall_shades_the_edge_of_the_view_under_a_sun_that_grazes_it() {
    // Beside the view's northern edge, where the lines that leave it stay long in the finest ring.
    let metres = ALPS.metres_per_unit().x / texels_at(12);
    for east in (0..12).map(|step| f64::from(37 * step) * metres) {
        let wall = move |at: DVec2| if (at.x - east).abs() < metres && at.y > 70.0 * metres { 2000.0 } else { 0.0 };
        let mut site = Site::new(ALPS, 12, 256, wall);
        let picture = site.look(11.0, [640, 128]).shade_from(3.0, 85.0);
        assert_eq!([60.0, -60.0].map(|north| picture.at(-310.0 * metres, north * metres)), [0.0, 1.0], "{east}");
    }
}

#[test]
fn ground_under_a_canopy_is_shaded_only_if_the_observer_stands_on_it() {
    let wood = Site::new(ALPS, 14, 256, |at| if at.x > 0.0 { 20.0 } else { 0.0 }).terrain;
    for (under, lit) in [(Under::Top, 1.0), (Under::Ground, 0.0)] {
        let mut site = Site::new(ALPS, 14, 256, |_| 500.3);
        site.terrain = site.terrain.with_heights(&wood, under);
        let picture = site.look(13.0, [200, 100]).shade_from(45.0, 180.0);
        assert_eq!([picture.at(-200.0, 0.0), picture.at(200.0, 0.0)], [1.0, lit]);
    }
}
