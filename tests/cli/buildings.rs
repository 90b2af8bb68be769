//! Buildings from GeoJSON and from vector tiles.

use glam::DVec2;
use serde_json::json;
use shadecast::{
    block_on,
    geo::{LonLat, texels_at},
    sight::{Backend, Options, Place, terrain_zoom},
    terrain::Buildings,
};

use crate::support::*;

const PLACE: LonLat = LonLat { lon: 11.0, lat: 47.0 };
const STREET: &str = "--dem @terrain/tyrol --at=11.395,47.268 --span 0.4 --size 320x200";

/// A square building 20 m high around [`PLACE`].
fn box_of(side: f64) -> Buildings {
    let corner = |at: (f64, f64)| offset(PLACE, DVec2::from(at) * side / 2.0).to_lon_lat();
    let ring = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner).map(|at| [at.lon, at.lat]);
    let feature =
        json!({ "properties": { "height": "20 m" }, "geometry": { "type": "Polygon", "coordinates": [ring] } });
    Buildings::from_geojson("box", feature.to_string().as_bytes(), 0.0).unwrap()
}

#[test]
fn a_20_m_box_casts_its_analytic_shadow_to_within_a_pixel_on_both_back_ends() {
    let terrain = analytic(PLACE, 12, |_| 500.0).with_buildings(box_of(20.0));
    let (grid, pixel) = (square(PLACE.to_mercator(), 220, 18), PLACE.metres_per_unit().x / texels_at(18));
    let zoom = terrain_zoom(&terrain, grid, None).unwrap();
    let stages = [Backend::Cpu, Backend::Gpu].map(|backend| Stage::on(backend, &terrain, grid, zoom));
    for (altitude, azimuth) in [(45.0, 180.0), (30.0, 120.0), (32.0, 265.0)] {
        let sun = sun(PLACE, altitude, azimuth);
        let length = 20.0 / sun.position(PLACE, 500.0).altitude.radians().tan();
        let toward = DVec2::from_angle((90.0f64 - azimuth).to_radians());
        let inside = |at: DVec2| at.abs().max_element() <= 10.0;
        let shaded =
            |at: DVec2| !inside(at) && (0..=200).any(|step| inside(at + toward * length * f64::from(step) / 200.0));
        for mask in stages.iter().map(|stage| stage.mask(sun)) {
            assert!(share(&mask, |&light| light == 0.0) > 0.02);
            for (at, light) in pixels(grid).map(|at| metres_from(PLACE, at)).zip(mask) {
                let steps =
                    (0..21 * 21).map(|index| DVec2::new(f64::from(index % 21), f64::from(index / 21)) / 10.0 - 1.0);
                let mut near =
                    [DVec2::ZERO].into_iter().chain(steps).map(|step| at + step.clamp_length_max(1.0) * pixel);
                assert!(near.any(|at| shaded(at) == (light == 0.0)), "{azimuth}: {light} at {at}");
            }
        }
    }
}

#[test]
fn a_roof_is_level_on_sloping_ground_and_shades_the_street_for_a_place_too() {
    let terrain = analytic(PLACE, 14, |at| 500.0 + 0.2 * at.x).with_buildings(box_of(60.0));
    let survey = |east: f64, north: f64| {
        block_on(Place::survey(&terrain, offset(PLACE, DVec2::new(east, north)).to_lon_lat(), &Options::default()))
            .unwrap()
    };
    let roof = [-25.0, 25.0].map(|east| survey(east, 0.0).elevation());
    assert!(roof[0] == roof[1] && (roof[0] - 520.0).abs() < 0.04, "{roof:?}");
    assert!((survey(0.0, 50.0).horizon()[180].0 - 45.0).abs() < 0.05);
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_street_in_innsbruck_has_shadows_of_buildings_at_noon_and_of_mountains_later() {
    let desk = Desk::new();
    let shaded = |words: &str| share(desk.mask(&format!("{STREET} {words}")), |lit| lit == 0);
    let file = std::fs::read(shared("samples/buildings/innsbruck.geojson")).unwrap();
    let read = Buildings::from_geojson("", &file, 5.0).unwrap();
    assert!(read.count() == 4928 && read.warnings()[0].starts_with("1 of the features have no area or no height"));
    let bare = shaded("--time 2026-12-21T11:00Z");
    for buildings in ["buildings/innsbruck.geojson", "basemap"] {
        let [noon, later] = ["11:00", "14:45"]
            .map(|time| shaded(&format!("--buildings @samples/{buildings} --time 2026-12-21T{time}Z")));
        assert!(noon > bare + 0.15 && noon < 0.7 && later == 1.0, "{buildings}: {bare} {noon} {later}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn raw_tags_load_and_what_was_assumed_is_said() {
    let desk = Desk::new().with_flat_world();
    let words = "--dem flat --buildings @samples/buildings/helsinki.geojson --building-height 12 --surface --size 300";
    let (_, said) = desk.run(&format!("shade {words} --time 2026-06-21T09:00 --mask -o a.png"));
    assert!(said.contains("taken to be 12 m high") && said.contains("count twice"), "{said}");
    assert!((0.05..0.6).contains(&share(grey(&desk.path("a.png")), |lit| lit == 0)));
}
