//! Whatever a picture's squares spare, it must come out as if every pixel had been marched.

use std::time::Duration;

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2};

use super::{STYLE, Site, shadows::ALPS};
use crate::{
    geo::texels_at,
    render::{
        Camera, LiveView, Period, Style, Subject,
        gl::{Format, Pass, Target},
        programs::Kind,
    },
};

const SCREEN: UVec2 = UVec2::new(320, 200);

fn hills(at: DVec2) -> f64 {
    let wave = |length: f64| (at.x / length + (at.y / length).sin()).sin() * (at.y / length * 0.7).cos() * length;
    if at.distance(DVec2::splat(900.0)) < 100.0 { 32_767.0 } else { 900.0 + 0.5 * wave(900.0) + 0.2 * wave(70.0) }
}

/// A flat map at zoom 11, seen from one and a half screens away. Angles are degrees.
fn pitched(pitch: f64, bearing: f64, roll: f64) -> Camera {
    let (size, origin, world) = (SCREEN.as_dvec2(), ALPS.to_mercator(), texels_at(12));
    let (near, far) = (4.0, 20.0 * size.y);
    let depth = [DVec4::new(0.0, 0.0, (near + far) / (near - far), -1.0), DVec4::Z * 2.0 * near * far / (near - far)];
    let matrix = DMat4::from_cols(DVec4::X * 3.0 * size.y / size.x, DVec4::Y * -3.0, depth[0], depth[1])
        * DMat4::from_translation(DVec3::Z * -1.5 * size.y)
        * DMat4::from_rotation_z(roll.to_radians())
        * DMat4::from_rotation_x(pitch.to_radians())
        * DMat4::from_rotation_z(-bearing.to_radians())
        * DMat4::from_scale(DVec3::new(world, world, world / ALPS.metres_per_unit().x))
        * DMat4::from_translation(-origin.0.extend(0.0));
    let right = DVec2::from_angle(bearing.to_radians());
    Camera { matrix, globe: None, origin, right, size, pixel_ratio: 1.0, exaggeration: 0.0, elevation: 0.0 }
}

/// The opacity of each pixel of the screen.
fn painted(live: &LiveView, opacity: f64) -> Vec<u8> {
    let programs = &live.resources.programs;
    let screen = Target::new(&programs.gl, Format::Colour, SCREEN).unwrap();
    screen.clear();
    Pass::offscreen(&programs.get(Kind::Segments).unwrap(), &screen, SCREEN);
    live.paint(live.camera().unwrap(), Style { opacity, ..STYLE }).unwrap();
    screen.read(UVec2::ZERO, SCREEN).iter().map(|pixel| pixel[3]).collect()
}

fn march_all(LiveView { plates, resources, .. }: &mut LiveView) {
    plates.iter_mut().for_each(|plate| plate.draw_sunlight(resources).unwrap());
}

#[test]
fn squares_that_are_not_marched_come_out_as_if_they_were() {
    let mut site = Site::new(ALPS, 12, 256, hills);
    for (zoom, altitude, azimuth) in [(11.0, 3.0, 95.0), (11.4, 20.0, 140.0), (10.6, 38.0, 181.0), (15.0, 14.0, 250.0)]
    {
        let spared = site.look(zoom, [333, 217]).shade_from(altitude, azimuth).shares;
        march_all(&mut site.live);
        let marched = site.live.values().unwrap().1;
        assert!(spared.iter().zip(&marched).all(|(a, b)| a.is_nan() == b.is_nan()));
        let differing = spared.iter().zip(&marched).filter(|&(a, b)| (a - b).abs() > 0.1).count();
        assert!(differing * 10_000 < marched.len(), "zoom {zoom}: {differing} pixels");
    }
}

#[test]
fn a_picture_keeps_nothing_of_an_earlier_sun_view_night_or_sum() {
    let mut site = Site::new(ALPS, 12, 256, hills);
    let day = Period::new(1_790_150_400_000.0, 1_790_157_600_000.0, 3_600_000.0).unwrap();
    let views = [(11.0, 4.0), (11.0, 50.0), (11.0, -20.0), (11.0, 51.0), (11.0, 52.0), (11.3, 20.0), (15.0, 9.0)];
    for (step, (zoom, altitude)) in views.into_iter().enumerate() {
        if step == 4 {
            let subject = Subject { sun: site.sun(30.0, 180.0, 0.0), period: Some(day), style: STYLE };
            site.live.prepare(&site.terrain, &subject, Duration::MAX, 9).unwrap();
        }
        let [kept, fresh] = [&mut site, &mut Site::new(ALPS, 12, 256, hills)]
            .map(|site| site.look(zoom, [200, 120]).shade_from(altitude, 120.0).shares);
        assert!(kept.iter().zip(&fresh).all(|(a, b)| a.to_bits() == b.to_bits()), "step {step}");
    }
}

#[test]
fn a_pitched_view_leaves_out_only_what_cannot_be_seen() {
    let mut site = Site::new(ALPS, 12, 256, hills);
    for (pitch, bearing, roll) in [(30.0, 0.0, 0.0), (66.0, 0.0, 0.0), (60.0, 125.0, 0.0), (55.0, 300.0, 20.0)] {
        site.live.look(pitched(pitch, bearing, roll), 12, 1.0, false);
        let left_out = site.shade_from(14.0, 250.0).shares.iter().filter(|share| share.is_nan()).count();
        let spared = painted(&site.live, 1.0);
        march_all(&mut site.live);
        let differing = spared.iter().zip(painted(&site.live, 1.0)).filter(|&(a, b)| a.abs_diff(b) > 25).count();
        assert!(differing * 10_000 < spared.len(), "pitch {pitch}: {differing} pixels");
        assert!(pitch < 60.0 || left_out > 5000, "pitch {pitch}: {left_out} pixels");
    }
}

#[test]
fn nested_plates_paint_each_pixel_once() {
    let mut site = Site::new(ALPS, 12, 256, |_| 500.0);
    for (pitch, bearing, roll) in [(66.0, 0.0, 0.0), (62.0, 125.0, 0.0), (52.0, 300.0, 20.0)] {
        site.live.look(pitched(pitch, bearing, roll), 12, 1.0, false);
        site.shade_from(-20.0, 0.0);
        assert!(site.live.plates.len() > 1);
        assert!(painted(&site.live, 0.4).iter().all(|&alpha| alpha == 102), "pitch {pitch}");
    }
}
