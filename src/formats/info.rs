//! What a reader understood of a file, in one shape for every format.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::geo::LonLat;

/// What was understood of a file, or of several that are one layer. The texts are for people.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct FileInfo {
    /// Such as `GeoPackage` or `LAZ 1.4`.
    pub format: String,
    /// A line for each kind of thing in it, such as `494 buildings, 312 with a height`.
    pub contents: Vec<String>,
    /// West, south, east and north, in degrees. A file that does not say where it lies has none.
    pub bounds: Option<[f64; 4]>,
    /// Such as `EPSG:2154`.
    pub crs: Option<String>,
    /// Such as `metres, with heights in feet`.
    pub units: Option<String>,
    /// Such as `cells of 0.5 m`.
    pub resolution: Option<String>,
    /// What was left out or assumed, with its count.
    pub warnings: Vec<String>,
}

/// A line for each fact, under its title.
impl fmt::Display for FileInfo {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let edges = self.bounds.map(|edges| edges.map(|edge| format!("{edge:.6}")).join(","));
        let rows: [(&str, Vec<String>); 8] = [
            ("Format", vec![self.format.clone()]),
            ("Contents", self.contents.clone()),
            ("Lies at", vec![self.bounds.map_or("no stated place".into(), place_and_size)]),
            ("Bounds", Vec::from_iter(edges)),
            ("CRS", Vec::from_iter(self.crs.clone())),
            ("Units", Vec::from_iter(self.units.clone())),
            ("Resolution", Vec::from_iter(self.resolution.clone())),
            ("Notes", self.warnings.clone()),
        ];
        let lines = rows.iter().flat_map(|(title, lines)| {
            let line = move |(index, text): (usize, &String)| {
                format!("{:12}{}", if index == 0 { title } else { "" }, text.replace(char::is_control, " "))
            };
            lines.iter().enumerate().map(line)
        });
        out.write_str(&Vec::from_iter(lines).join("\n"))
    }
}

/// Such as `47.2500° N, 11.4000° E, 8 m by 7 m`.
fn place_and_size([west, south, east, north]: [f64; 4]) -> String {
    const METRES_A_DEGREE: f64 = 111_195.0;
    let middle = LonLat { lon: (west.midpoint(east) + 180.0).rem_euclid(360.0) - 180.0, lat: south.midpoint(north) };
    let size = [(east - west) * middle.lat.to_radians().cos(), north - south].map(|degrees| degrees * METRES_A_DEGREE);
    let length =
        |metres: f64| if metres < 2000.0 { format!("{metres:.0} m") } else { format!("{:.1} km", metres / 1e3) };
    if size == [0.0; 2] { in_words(middle) } else { format!("{}, {}", in_words(middle), size.map(length).join(" by ")) }
}

/// Such as `47.3000° N, 11.4000° E`.
pub(super) fn in_words(LonLat { lon, lat }: LonLat) -> String {
    let [north, east] = [if lat < 0.0 { 'S' } else { 'N' }, if lon < 0.0 { 'W' } else { 'E' }];
    format!("{:.4}° {north}, {:.4}° {east}", lat.abs(), lon.abs())
}

/// Such as `1 window` or `12,500 triangles`.
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    let mut digits = count.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    format!("{digits} {}", if count == 1 { one } else { many })
}
