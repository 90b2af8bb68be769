//! The colours of pictures. Unknown ground is transparent.

use glam::{UVec2, Vec3};
use rayon::prelude::*;
use shadecast::{sight::Grid, sun::Sun};

/// Pixels of a row that share the sun's position and colour.
const RUN: usize = 4;

/// The light on level ground from the sky alone, at night and by day, and from the sun, low and high. Linear RGB.
const NIGHT_SKY: Vec3 = Vec3::new(0.018, 0.026, 0.065);
const DAY_SKY: Vec3 = Vec3::new(0.115, 0.165, 0.30);
const LOW_SUN: Vec3 = Vec3::new(0.98, 0.47, 0.10);
const HIGH_SUN: Vec3 = Vec3::new(0.84, 0.72, 0.46);

/// Relief under the sun and the sky. `light` is the share of the sun that shows, `gradients` the ground's slopes.
pub fn shaded_relief(grid: Grid, sun: Sun, light: &[f32], gradients: &[[f32; 2]]) -> Vec<[u8; 4]> {
    let width = grid.size.x as usize;
    let mut pixels = vec![[0; 4]; light.len()];
    pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (run, pixels) in row.chunks_mut(RUN).enumerate() {
            let seen = sun.position(grid.centre(UVec2::new((run * RUN) as u32, y as u32)).to_lon_lat(), 0.0);
            let (altitude, azimuth) = (seen.altitude.0 as f32, seen.azimuth.radians() as f32);
            let ramp = |from: f32, to: f32| ((altitude - from) / (to - from)).clamp(0.0, 1.0);
            let (sky, warmth) =
                (NIGHT_SKY.lerp(DAY_SKY, ramp(-9.0, 4.0)), LOW_SUN.lerp(HIGH_SUN, ramp(-1.0, 24.0).sqrt()));
            let (up, level) = altitude.to_radians().sin_cos();
            let toward = Vec3::new(level * azimuth.sin(), -level * azimuth.cos(), up);
            for (index, pixel) in (y * width + run * RUN..).zip(pixels).filter(|(index, _)| !light[*index].is_nan()) {
                let normal = normal(gradients[index]);
                // As an eye does, the picture adapts to a low sun, so that lit ground is always plainly lit.
                let facing = normal.dot(toward).max(0.0) / (0.45 + 0.6 * up.max(0.0));
                let direct = light[index] * (0.26 + 0.86 * facing / (1.0 + facing * facing).sqrt());
                *pixel = encode(sky * ambient(normal) + warmth * direct);
            }
        }
    });
    pixels
}

/// Hours from 0 to `most` in colour, over faint relief.
pub fn hours_map(hours: &[f32], most: f64, gradients: &[[f32; 2]]) -> Vec<[u8; 4]> {
    let colour = |(&hours, &gradient): (&f32, _)| match hours.is_nan() {
        true => [0; 4],
        false => hours_colour(hours / most as f32, 0.8 + 0.2 * ambient(normal(gradient))),
    };
    hours.par_iter().zip(gradients).map(colour).collect()
}

/// The colour of a share of the legend. Lightness rises steadily, so that it reads without colour vision.
pub fn hours_colour(share: f32, brightness: f32) -> [u8; 4] {
    const STOPS: [[f32; 3]; 6] =
        [[18., 16., 58.], [72., 38., 124.], [148., 58., 128.], [216., 98., 92.], [248., 166., 70.], [253., 242., 168.]];
    let at = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let stop = (at as usize).min(STOPS.len() - 2);
    let colour = Vec3::from(STOPS[stop]).lerp(STOPS[stop + 1].into(), at - stop as f32) * brightness;
    colour.extend(255.0).to_array().map(|channel| channel as u8)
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
