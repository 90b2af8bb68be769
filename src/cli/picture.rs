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
