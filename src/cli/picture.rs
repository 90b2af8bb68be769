//! The colours of pictures. Unknown ground is transparent.

use glam::{UVec2, Vec3};
use rayon::prelude::*;
use shadecast::{
    sight::Cells,
    sun::{Body, HOURS_RAMP, Sun},
};

/// Pixels of a row that share the sun's position and colour.
const RUN: usize = 4;

/// The light on level ground from the sky alone, at night and by day, and from the sun, low and high. Linear RGB.
const NIGHT_SKY: Vec3 = Vec3::new(0.018, 0.026, 0.065);
const DAY_SKY: Vec3 = Vec3::new(0.115, 0.165, 0.30);
const LOW_SUN: Vec3 = Vec3::new(0.98, 0.47, 0.10);
const HIGH_SUN: Vec3 = Vec3::new(0.84, 0.72, 0.46);

/// The same by moonlight, as an eye that is used to the night sees it.
const MOONLIT_SKY: Vec3 = Vec3::new(0.03, 0.045, 0.11);
const MOON: Vec3 = Vec3::new(0.36, 0.42, 0.52);

/// A cell that is so many metres above the ground is in a building, and such a step down from it is a wall.
const WALL: f32 = 1.9;

/// A roof, and the line along its walls.
const ROOF: Vec3 = Vec3::new(176.0, 128.0, 116.0);
const OUTLINE: Vec3 = Vec3::new(48.0, 36.0, 40.0);

/// Outlines the buildings in rows of `width` pixels, and gives them this share of a roof's colour, so that they are
/// not taken for ground. `cell` gives each pixel its metres above the ground, and whether that ground is known.
pub fn draw_buildings(pixels: &mut [[u8; 4]], width: usize, tint: f32, cell: impl Fn(usize) -> (f32, bool)) {
    // Known ground without a value is indoors.
    let cell = |index| match cell(index) {
        (metres, true) if metres.is_nan() => (2.0 * WALL, true),
        other => other,
    };
    let count = pixels.len();
    for (index, pixel) in pixels.iter_mut().enumerate().filter(|&(index, _)| cell(index).0 > WALL && cell(index).1) {
        let across = [(index % width > 0).then(|| index - 1), ((index + 1) % width > 0).then_some(index + 1)];
        let mut around = across
            .into_iter()
            .chain([index.checked_sub(width), Some(index + width).filter(|&below| below < count)])
            .flatten();
        let is_rim = around.any(|other| cell(other).0 <= WALL || cell(index).0 - cell(other).0 > 2.0 * WALL);
        let own = if pixel[3] == 0 { ROOF } else { Vec3::from_slice(&pixel.map(f32::from)) };
        let roof = own.lerp(ROOF * (0.4 + 0.75 * own.dot(Vec3::new(0.3, 0.6, 0.1)) / 255.0), tint);
        *pixel =
            roof.lerp(OUTLINE, if is_rim { 0.6 } else { 0.0 }).extend(255.0).to_array().map(|channel| channel as u8);
    }
}

/// The share of a roof's colour in most pictures.
pub const ROOF_TINT: f32 = 0.85;

/// Relief under the sun and the sky, for `count` pixels in rows of `width` from a first cell on. `ground` gives each
/// the share of the sun that shows, and its gradient.
pub fn shaded_relief(
    cells: &Cells,
    (first, width): (UVec2, u32),
    (body, sun): (Body, Sun),
    ground: impl Fn(usize) -> (f32, [f32; 2]) + Sync,
    count: usize,
) -> Vec<[u8; 4]> {
    let (width, mut pixels) = (width as usize, vec![[0; 4]; count]);
    pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (run, pixels) in row.chunks_mut(RUN).enumerate() {
            let seen = sun.position(cells.centre(first + UVec2::new((run * RUN) as u32, y as u32)), 0.0);
            let (altitude, azimuth) = (seen.altitude.0 as f32, seen.azimuth.radians() as f32);
            let ramp = |from: f32, to: f32| ((altitude - from) / (to - from)).clamp(0.0, 1.0);
            let (sky, warmth) = match body {
                Body::Sun => {
                    (NIGHT_SKY.lerp(DAY_SKY, ramp(-9.0, 4.0)), LOW_SUN.lerp(HIGH_SUN, ramp(-1.0, 24.0).sqrt()))
                }
                Body::Moon => (NIGHT_SKY.lerp(MOONLIT_SKY, ramp(-9.0, 4.0)), MOON),
            };
            let (up, level) = altitude.to_radians().sin_cos();
            let toward = Vec3::new(level * azimuth.sin(), -level * azimuth.cos(), up);
            let pixels = pixels.iter_mut().zip((y * width + run * RUN..).map(&ground));
            for (pixel, (light, gradient)) in pixels.filter(|(_, (light, _))| !light.is_nan()) {
                let normal = normal(gradient);
                // As an eye does, the picture adapts to a low sun, so that lit ground is always plainly lit.
                let facing = normal.dot(toward).max(0.0) / (0.45 + 0.6 * up.max(0.0));
                let direct = light * (0.26 + 0.86 * facing / (1.0 + facing * facing).sqrt());
                *pixel = encode(sky * ambient(normal) + warmth * direct);
            }
        }
    });
    pixels
}

/// A value in the colours of a legend with this range, over faint relief.
pub fn value_over_relief(value: f32, [from, to]: [f32; 2], gradient: [f32; 2]) -> [u8; 4] {
    if value.is_nan() { [0; 4] } else { ramp((value - from) / (to - from), 0.8 + 0.2 * ambient(normal(gradient))) }
}

/// The colour of a share of the legend.
pub fn ramp(share: f32, brightness: f32) -> [u8; 4] {
    let at = share.clamp(0.0, 1.0) * (HOURS_RAMP.len() - 1) as f32;
    let stop = (at as usize).min(HOURS_RAMP.len() - 2);
    let [from, to] = [stop, stop + 1].map(|stop| Vec3::from_slice(&HOURS_RAMP[stop].map(f32::from)));
    (from.lerp(to, at - stop as f32) * brightness).extend(255.0).to_array().map(|channel| channel as u8)
}

/// East, south and up.
fn normal([east, south]: [f32; 2]) -> Vec3 {
    Vec3::new(-east, -south, 1.0).normalize()
}

/// Sky light, 1 on level ground. It leans to the north-west, as on printed maps, so that shaded relief still reads.
fn ambient(normal: Vec3) -> f32 {
    (0.2 + 0.8 * normal.dot(Vec3::new(-0.42, -0.42, 1.0))).max(0.2)
}

fn encode(linear: Vec3) -> [u8; 4] {
    linear.extend(1.0).to_array().map(|channel| (channel.sqrt() * 255.0) as u8)
}
