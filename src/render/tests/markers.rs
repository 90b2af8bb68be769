use std::time::Duration;

use glam::{DVec2, UVec2};

use super::{Site, tilted};
use crate::{
    geo::{Area, LonLat},
    render::{
        gl::{Egl, Format, Target},
        markers::{Look, MarkerSet, Markers, State, Symbol},
    },
};

const SIZE: [u32; 2] = [320, 200];
const COUNT: u32 = 90_000;
const AMPLE: Duration = Duration::from_secs(600);

/// Shades a view that is to have markers, and returns its area.
fn shade(site: &mut Site, zoom: f64) -> Area {
    site.look_for(zoom, SIZE, true).shade_from(20.0, 100.0).grid.area
}

/// Markers over and around a view of a cone's shadow, with an edge of the crowd in sight.
fn crowd(origin: LonLat, symbol: impl Fn(usize) -> Symbol) -> (Site, MarkerSet) {
    let mut site = Site::new(origin, 12, 256, |at| (1500.0 - at.length()).max(0.0));
    let area = shade(&mut site, 11.0);
    let (mut set, mut seed) = (MarkerSet::default(), 1u64);
    let mut random = || {
        seed = seed * 16_807 % 2_147_483_647;
        seed as f64 / 2_147_483_647.0
    };
    for _ in 0..COUNT {
        let LonLat { lon, lat } = area.position(DVec2::new(2.0 * random() - 1.2, 2.4 * random() - 1.2)).to_lon_lat();
        set.push(lon, lat, 0.0);
    }
    set.restyle(symbol);
    (site, set)
}

fn picture(site: &Site, markers: &Markers, look: &Look) -> Vec<[u8; 4]> {
    let screen = Target::new(&Egl::gl().unwrap(), Format::Colour, SIZE.into()).unwrap();
    screen.clear();
    markers.paint(&site.live, look).unwrap();
    screen.read(UVec2::ZERO, SIZE.into())
}

/// The share of the markers that are drawn, and that of the pixels which differ from a picture of all by more than a `tolerance`.
fn against_all(site: &Site, set: &MarkerSet, colours: &[[u8; 4]], look: Look, tolerance: u8) -> (f64, f64) {
    let mut markers = Markers::new(&site.live, set, colours).unwrap();
    markers.judge(&site.live).unwrap();
    let all = picture(site, &markers, &look);
    assert!(markers.prepare(&site.live, set, &look, AMPLE).unwrap());
    let differs = |(one, other): &(&[u8; 4], [u8; 4])| one.iter().zip(other).any(|(a, b)| a.abs_diff(*b) > tolerance);
    let differing = all.iter().zip(picture(site, &markers, &look)).filter(differs).count();
    assert!(all.iter().filter(|pixel| pixel[3] > 0).count() > all.len() / 50);
    (f64::from(markers.drawn()) / f64::from(COUNT), differing as f64 / all.len() as f64)
}

const ALPS: LonLat = LonLat { lon: 11.0, lat: 47.0 };
const COLOURS: [[u8; 4]; 3] = [[255, 183, 3, 255], [0, 90, 255, 255], [255, 255, 255, 60]];

#[test]
fn a_crowd_looks_the_same_without_the_markers_that_others_cover() {
    for origin in [ALPS, LonLat { lon: 179.99, lat: 0.0 }] {
        let (mut site, set) = crowd(origin, |index| Symbol { colour: index as u8 % 2, size: 40, shape: 0 });
        for zoom in [11.0, 11.2] {
            shade(&mut site, zoom);
            let (drawn, differing) =
                against_all(&site, &set, &COLOURS, Look { highlight: Some(7), ..Look::default() }, 48);
            assert!(drawn < 0.15 && differing < 0.002, "zoom {zoom}: {drawn} are drawn, {differing} differ");
        }
    }
}

#[test]
fn a_translucent_crowd_looks_the_same_without_the_markers_that_lie_deep() {
    let (site, set) = crowd(ALPS, |index| Symbol { colour: index as u8 % 2, size: 40, shape: 0 });
    for (opacity, most) in [(0.6, 0.3), (0.35, 0.5)] {
        let (drawn, differing) = against_all(&site, &set, &COLOURS[..2], Look { opacity, ..Look::default() }, 8);
        assert!(drawn < most && differing < 0.002, "opacity {opacity}: {drawn} are drawn, {differing} differ");
    }
}

#[test]
fn a_crowd_looks_the_same_in_a_tilted_view() {
    let (mut site, mut set) = crowd(ALPS, |_| Symbol { colour: 0, size: 40, shape: 0 });
    for (sizes, pitch, most) in [([40, 40], 45.0, 0.3), ([40, 40], 60.0, 0.7), ([30, 40], 30.0, 0.6)] {
        set.restyle(|index| Symbol { colour: index as u8 % 2, size: sizes[index % 3 % 2], shape: 0 });
        let camera = tilted(shade(&mut site, 11.0), SIZE, pitch, 25.0);
        site.live.look(camera, 12, 1.0, true);
        site.shade_from(20.0, 100.0);
        let (drawn, differing) = against_all(&site, &set, &COLOURS, Look::default(), 48);
        assert!(drawn < most && differing < 0.002, "pitch {pitch}: {drawn} are drawn, {differing} differ");
    }
}

#[test]
fn a_crowd_that_is_sifted_over_many_frames_keeps_its_last_picture_until_then() {
    let ((mut site, set), look) = (crowd(ALPS, |_| Symbol { colour: 0, size: 40, shape: 0 }), Look::default());
    let mut slow = Markers::new(&site.live, &set, &COLOURS).unwrap();
    assert!(!slow.prepare(&site.live, &set, &look, Duration::ZERO).unwrap());
    assert!(picture(&site, &slow, &look).iter().all(|pixel| pixel[3] == 0));
    for zoom in [11.0, 12.3] {
        shade(&mut site, zoom);
        let before = slow.drawn();
        while !slow.prepare(&site.live, &set, &look, Duration::ZERO).unwrap() {
            assert_eq!(slow.drawn(), before);
        }
        let mut quick = Markers::new(&site.live, &set, &COLOURS).unwrap();
        assert!(quick.prepare(&site.live, &set, &look, AMPLE).unwrap());
        assert!(slow.drawn() != before && picture(&site, &slow, &look) == picture(&site, &quick, &look));
    }
}

#[test]
fn mixed_sizes_shapes_and_translucent_colours_hide_only_what_they_cover() {
    let symbol =
        |index| Symbol { colour: (index % 3) as u8, size: [12, 40, 30, 70][index % 4], shape: (index % 7 % 6) as u8 };
    let (site, set) = crowd(ALPS, symbol);
    let (drawn, differing) = against_all(&site, &set, &COLOURS, Look::default(), 48);
    assert!(drawn < 0.5 && differing < 0.002, "{drawn} are drawn, {differing} differ");
}

#[test]
fn a_filter_or_a_faint_layer_leaves_out_only_markers_beyond_the_view() {
    let (mut site, set) = crowd(ALPS, |_| Symbol { colour: 0, size: 40, shape: 0 });
    shade(&mut site, 13.0);
    for look in [Look { only: Some(State::Shade), ..Look::default() }, Look { opacity: 0.2, ..Look::default() }] {
        let (drawn, differing) = against_all(&site, &set, &COLOURS, look, 48);
        assert!(drawn < 0.3 && differing == 0.0, "{drawn} are drawn, {differing} differ");
    }
}

#[test]
fn plain_circles_look_the_same_as_those_in_a_set_with_shapes() {
    let ((site, mut set), look) = (crowd(ALPS, |_| Symbol { colour: 0, size: 40, shape: 0 }), Look::default());
    // The first marker, which lies under all others, may be a square.
    let [plain, shaped] = [0, 1].map(|shape| {
        set.restyle(|index| Symbol {
            colour: (index % 3) as u8,
            size: [20, 40, 60, 33][index % 4],
            shape: shape * u8::from(index == 0),
        });
        let mut markers = Markers::new(&site.live, &set, &COLOURS).unwrap();
        markers
            .overrule(&site.live, &[State::Sun, State::Shade, State::Unknown, State::Sun, State::Shade].repeat(18_000))
            .unwrap();
        markers.judge(&site.live).unwrap();
        picture(&site, &markers, &look)
    });
    let worst = plain.as_flattened().iter().zip(shaped.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(worst < Some(16) && plain.iter().any(|pixel| pixel[3] == 255), "{worst:?}");
}

#[test]
fn a_marker_that_only_pokes_into_the_view_knows_the_sun() {
    let (site, _) = crowd(ALPS, |_| Symbol { colour: 0, size: 40, shape: 0 });
    let (area, mut set) = (site.live.values().unwrap().0.area, MarkerSet::default());
    let LonLat { lon, lat } = area.position(DVec2::new(1.0 + 2.0 * 10.0 / f64::from(SIZE[0]), 0.0)).to_lon_lat();
    set.push(lon, lat, 0.0);
    let mut markers = Markers::new(&site.live, &set, &COLOURS).unwrap();
    markers.judge(&site.live).unwrap();
    assert_eq!(markers.read(0, 1).next().map(|(state, _)| state), Some(State::Sun));
}

#[test]
fn covered_markers_are_counted() {
    let (site, set) = crowd(ALPS, |_| Symbol { colour: 0, size: 40, shape: 0 });
    let mut markers = Markers::new(&site.live, &set, &COLOURS).unwrap();
    markers.prepare(&site.live, &set, &Look::default(), AMPLE).unwrap();
    let [unknown, shade, sun] = std::iter::repeat_with(|| markers.tally(&site.live).unwrap()).flatten().next().unwrap();
    // The view holds nine tenths of the crowd's width and five sixths of its height.
    let in_view = f64::from(shade + sun) / f64::from(COUNT);
    assert!(unknown == 0 && shade > 1000 && (in_view - 0.75).abs() < 0.002, "{unknown}, {shade}, {sun}");
}
