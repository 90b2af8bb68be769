//! The numbers that Rust and GLSL share. Each is stated here or in its own module, and no shader repeats one.

use super::sweep::SEGMENT_LENGTH;
use crate::{
    geo::{Degrees, EARTH_RADIUS, OPTICAL_RADIUS},
    sun::{DISC_RADIUS, refraction},
    terrain::Tile,
    visibility::{MAX_REACH, OVERRUN},
};

/// Segments in a group, which has a word of one texel for each.
pub const GROUP_SEGMENTS: u32 = 4;
const _: () = assert!(GROUP_SEGMENTS as usize * SEGMENT_LENGTH < OVERRUN as usize);

/// The heights that a ceiling can tell apart.
pub const CEILING_LEVELS: u32 = 1 << 20;

/// Markers in one row of a texture.
pub const MARKER_ROW: u32 = 4096;

/// Markers that one pixel of the counting pass adds up, so that each sum fits a byte.
pub const MARKER_RUN: u32 = 128;

/// A marker of fewer CSS pixels has no room for an outline.
pub const MARKER_DOT: u32 = 8;

/// A marker's state keeps the ground's height in a signed 16-bit number of these metres, which reaches 9,830 m.
pub const GROUND_UNIT: f64 = 0.3;

/// The bits of a span overhead that mark a solid, and else an evergreen. The bits below count its depth: the square
/// of their number, times so many metres. So a crown may be 160 m deep and a solid 650 m, and 10 m are good to 0.16.
pub const OPAQUE: u32 = 512;
pub const EVERGREEN: u32 = 256;
pub const DEPTH_UNIT: f64 = 0.0025;

/// The side of a cell of the overhead ceiling, in the finest texels of what is overhead.
pub const OVERHEAD_CELL: f64 = 8.0;

/// A step among the spans overhead is a texel long, or this share of its distance if that is more.
const OVERHEAD_GROWTH: f64 = 1.0 / 32.0;

/// A ceiling is made for the sun as refracted at a patch's middle height. Ground lies within so many metres of that,
/// in all but the Himalaya's deepest views.
const HALF_RELIEF: f64 = 2250.0;

/// The constants as GLSL declarations.
pub fn declarations() -> String {
    // Refraction differs most at the horizon: by 0.12°, or a slope of 0.002.
    let [low, high] = [0.0, HALF_RELIEF].map(|height| refraction(Degrees(0.0), height).radians());
    let floats = [
        ("PI", std::f64::consts::PI),
        ("EARTH_RADIUS", EARTH_RADIUS),
        ("OPTICAL_RADIUS", OPTICAL_RADIUS),
        ("MAX_REACH", MAX_REACH),
        ("DISC_RADIUS", DISC_RADIUS.radians()),
        ("LOWEST_GROUND", Tile::LOWEST.into()),
        ("HIGHEST_GROUND", Tile::HIGHEST.into()),
        ("GROUND_UNIT", GROUND_UNIT),
        ("DEPTH_UNIT", DEPTH_UNIT),
        ("OVERHEAD_CELL", OVERHEAD_CELL),
        ("OVERHEAD_GROWTH", OVERHEAD_GROWTH),
        ("PEAK_SQUARE", Tile::SQUARE as f64),
        ("REFRACTION_SPREAD", low - high),
    ];
    let integers = [
        ("SEGMENT_LENGTH", SEGMENT_LENGTH as u32),
        ("GROUP_SEGMENTS", GROUP_SEGMENTS),
        ("CEILING_LEVELS", CEILING_LEVELS),
        ("OPAQUE", OPAQUE),
        ("EVERGREEN", EVERGREEN),
        ("MARKER_ROW", MARKER_ROW),
        ("MARKER_RUN", MARKER_RUN),
        ("MARKER_DOT", MARKER_DOT),
    ];
    floats.map(|(name, value)| format!("const float {name} = float({value});\n")).concat()
        + &integers.map(|(name, value)| format!("const int {name} = {value};\n")).concat()
}
