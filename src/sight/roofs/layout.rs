//! Where panels fit on a face.

use glam::{DMat2, DVec2, DVec3, Vec2};
use serde::{Deserialize, Serialize};

use super::face::Face;
use crate::{
    geo::polygon::{self, Ring},
    sight::SightError,
};

/// A face with a rise over run below that of 7° is flat, and gets racks.
const FLAT: f64 = 0.1228;

/// The metres between two panels, the fewest between two racks, and those beneath a rack.
const JOINT: f64 = 0.02;
const AISLE: f64 = 0.3;
const LEGS: f64 = 0.1;

/// The metres of a usual panel's sides, and its watts.
const USUAL: ([f64; 2], f64) = ([1.13, 1.72], 430.0);

/// The rows are tried at so many offsets.
const OFFSETS: u32 = 4;

/// The panels, and the rules for laying them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Panels {
    /// The metres of a panel's two sides: 1.13 and 1.72.
    pub size: [f64; 2],
    /// Its peak watts: 430 at the usual size, and as many for each m² at another.
    pub watts: Option<f64>,
    /// The metres that are kept clear along edges and around obstacles: 0.5.
    pub edge: f64,
    /// The degrees by which racks on a flat roof are tilted: 15. With 0, panels lie on the roof.
    pub rack_tilt: f64,
    /// A panel is left out if it gets less than this percent of the light on the best open plane: 70.
    pub least_light: f64,
    /// The most panels on a building. The best are kept.
    pub max_panels: Option<usize>,
}

impl Default for Panels {
    fn default() -> Self {
        Self { size: USUAL.0, watts: None, edge: 0.5, rack_tilt: 15.0, least_light: 70.0, max_panels: None }
    }
}

impl Panels {
    /// The kWp of one.
    pub fn kilowatts(&self) -> f64 {
        self.watts.unwrap_or((USUAL.1 * self.size[0] / USUAL.0[0] * self.size[1] / USUAL.0[1]).round()) / 1000.0
    }

    pub(super) fn check(&self) -> Result<(), SightError> {
        let rules = [
            (self.size.iter().all(|side| (0.3..=5.0).contains(side)), "a panel's sides must be 0.3 to 5 m long"),
            (
                (20.0..=400.0).contains(&(1000.0 * self.kilowatts() / self.size[0] / self.size[1])),
                "a panel must have 20 to 400 W for each m²; check its size and its watts",
            ),
            ((0.0..=10.0).contains(&self.edge), "the edge that is kept clear must be 0 to 10 m"),
            ((0.0..=60.0).contains(&self.rack_tilt), "the tilt of racks must be 0 to 60°"),
            ((0.0..=100.0).contains(&self.least_light), "the least light must be 0 to 100 percent"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(SightError::OutOfRange(rule.into())))
    }
}

/// The panels of one face.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// In the face's metres, as seen from above: each panel's middle, and the steps from there to two of its sides.
    pub middles: Vec<DVec2>,
    pub half_sides: [DVec2; 2],
    pub normal: DVec3,
    /// The metres by which a middle is above the face.
    pub lift: f64,
    /// As a probe's, from the row in front.
    pub shield: Vec2,
    /// The square metres of the face that each panel takes, with its share of the aisle.
    pub takes: f64,
}

impl Layout {
    /// The one with the most panels.
    pub fn of(face: &Face, panels: &Panels) -> Self {
        let (rings, latitude) = (face.polygons.concat(), face.frame.place(DVec2::ZERO).lat);
        let [short, long] = [panels.size[0].min(panels.size[1]), panels.size[0].max(panels.size[1])];
        let is_flat = face.rise.length() < FLAT;
        let facing =
            if is_flat { squared_with(&rings, DVec2::NEG_Y * latitude.signum()) } else { -face.rise.normalize() };
        // From metres along the eaves and up the slope to metres east and north.
        let axes = DMat2::from_cols(facing.perp(), -facing * face.normal().z);
        let on_face: Vec<Ring> =
            rings.iter().map(|ring| ring.iter().map(|&corner| axes.inverse() * corner).collect()).collect();
        let laid = |size: DVec2, gap: f64| Self {
            middles: rows(&on_face, size, size.y + gap, panels.edge).into_iter().map(|at| axes * at).collect(),
            half_sides: [axes.x_axis * size.x / 2.0, axes.y_axis * size.y / 2.0],
            normal: face.normal(),
            takes: (size.x + JOINT) * (size.y + gap.min(2.0 * panels.edge)),
            ..Self::default()
        };
        if !is_flat || panels.rack_tilt == 0.0 {
            let [upright, lying] = [DVec2::new(short, long), DVec2::new(long, short)].map(|size| laid(size, JOINT));
            return if lying.middles.len() > upright.middles.len() { lying } else { upright };
        }
        // A rack stays out of the shadow of the one in front at noon in midwinter, unless the sun is then under 15° high.
        let ((sin, cos), sun) =
            (panels.rack_tilt.to_radians().sin_cos(), (66.56 - latitude.abs()).clamp(15.0, 60.0).to_radians());
        let ([depth, height], aisle) = ([cos, sin].map(|part| part * short), AISLE.max(sin * short / sun.tan()));
        Self {
            normal: (facing * sin).extend(cos),
            lift: LEGS + height / 2.0,
            shield: (facing * height / (2.0 * aisle + depth)).as_vec2(),
            ..laid(DVec2::new(long, depth), aisle)
        }
    }
}

/// Of the four directions at right angles to most of some sides, the nearest to a `wanted` one.
fn squared_with(rings: &[Ring], wanted: DVec2) -> DVec2 {
    let turned = polygon::sides(rings)
        .map(|[from, to]| DVec2::from_angle(4.0 * wanted.angle_to(to - from)) * from.distance_squared(to));
    DVec2::from_angle(turned.filter(|side| side.is_finite()).sum::<DVec2>().to_angle() / 4.0).rotate(wanted)
}

/// The middles of the most rectangles of a size that fit in rows `pitch` apart, with an `edge` clear around them.
fn rows(rings: &[Ring], size: DVec2, pitch: f64, edge: f64) -> Vec<DVec2> {
    let ([min, max], half) = (polygon::extent(rings.iter().flatten().copied()), size.y / 2.0 + edge);
    let at_offset = |offset: u32| {
        let first = min.y + half + 1e-6 + pitch * f64::from(offset) / f64::from(OFFSETS);
        let ys = (0..).map(|row| first + f64::from(row) * pitch).take_while(|y| y + half <= max.y);
        let runs = ys.flat_map(|y| clear_runs(rings, y, half).into_iter().map(move |run| (y, run)));
        let row = |(y, [from, to]): (f64, [f64; 2])| {
            let count = ((to - from - 2.0 * edge + JOINT) / (size.x + JOINT)).floor();
            (0..count as usize).map(move |index| {
                DVec2::new(from.midpoint(to) + (index as f64 - (count - 1.0) / 2.0) * (size.x + JOINT), y)
            })
        };
        runs.flat_map(row).collect::<Vec<_>>()
    };
    (0..OFFSETS).map(at_offset).max_by_key(Vec::len).unwrap_or_default()
}

/// From where to where the band that reaches `half` to either side of `y` lies wholly inside.
fn clear_runs(rings: &[Ring], y: f64, half: f64) -> Vec<[f64; 2]> {
    let mut runs = polygon::runs(rings, y);
    for [from, to] in
        polygon::sides(rings).filter(|[from, to]| from.y.min(to.y) < y + half && from.y.max(to.y) > y - half)
    {
        let x_near = |end: glam::DVec2| match end.y.clamp(y - half, y + half) {
            within if within == end.y => end.x,
            rim => from.x + (to.x - from.x) * (rim - from.y) / (to.y - from.y),
        };
        let (left, right) = (x_near(from).min(x_near(to)), x_near(from).max(x_near(to)));
        let rest = runs.into_iter().flat_map(|[start, end]| [[start, end.min(left)], [start.max(right), end]]);
        runs = rest.filter(|[start, end]| start < end).collect();
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panels_keep_clear_of_the_edges_and_of_a_chimney() {
        let rectangle = |[x, y]: [f64; 2], [east, north]: [f64; 2]| {
            [[x, y], [east, y], [east, north], [x, north]].map(DVec2::from).to_vec()
        };
        let (roof, size) = (rectangle([0.0; 2], [11.3, 5.1]), DVec2::new(1.0, 2.0));
        assert_eq!(rows(std::slice::from_ref(&roof), size, 2.02, 0.5).len(), 20);
        let middles = rows(&[roof, rectangle([5.0, 1.0], [5.5, 1.5])], size, 2.02, 0.5);
        let clearance = |middle: &DVec2| ((middle - DVec2::new(5.25, 1.25)).abs() - size / 2.0 - 0.25).max_element();
        assert!(middles.len() == 17 && middles.iter().all(|middle| clearance(middle) >= 0.5), "{middles:?}");
    }
}
