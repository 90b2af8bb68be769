//! From each point's own sky to that of its block's centre, so that one list of suns serves the whole block.

use std::f64::consts::TAU;

use glam::{DMat2, Vec2};

use crate::{
    geo::{Degrees, EARTH_RADIUS, LonLat, OPTICAL_RADIUS, sea_horizon_slope},
    sun::{SunPosition, refraction},
    visibility::{
        lanes::*,
        sweeps::{Aim, Axis, BlockRings, Direction, Group},
    },
};

/// The slope by which a [threshold](LocalSky::threshold) may be off.
const ROUNDING: f64 = 2e-4;

/// Where a block lies under the sky.
#[derive(Clone, Copy)]
pub struct BlockSky {
    pub centre: LonLat,
    /// The lowest and the highest eye in metres.
    pub eyes: [f64; 2],
    /// No point sees a sun whose true altitude at the centre is below this.
    pub lowest_sun: Degrees,
    /// The most by which a point's vertical leans from the centre's.
    lean: Degrees,
    /// What a texel across and one down the block are in radians east, and in radians north, before Mercator's bending.
    to_radians: [Vec2; 2],
    sin_cos_latitude: (f32, f32),
}

/// How the sky of sixteen points differs from that of their block's centre, whatever the direction.
pub struct LocalSky<S: Simd> {
    /// The radians by which their verticals lean east and north from the centre's.
    pub lean: [Vector<S>; 2],
    /// As [`pressure_ratio`](crate::sun::pressure_ratio).
    pressure: Vector<S>,
    /// The slope of the sea-level horizon.
    pub dip: Vector<S>,
}

impl BlockSky {
    pub fn new(BlockRings { patch, relief, .. }: &BlockRings, height: f64) -> Self {
        let centre = patch.place();
        let (to_radians, (sin, cos)) = match patch.on_grid {
            Some(_) => (patch.per_metre().inverse() / EARTH_RADIUS, (0.0, 1.0)),
            None => (DMat2::IDENTITY * (TAU / patch.texels()), centre.lat.to_radians().sin_cos()),
        };
        let to_corner = to_radians * (patch.area.half_size * patch.texels());
        let lean = Degrees::from_radians(1.1 * to_corner.length() * cos);
        let highest = relief.highest[0].max(-11_000.0);
        let eyes = [relief.lowest.min(highest) + height, highest + height];
        let dip = sea_horizon_slope(eyes[1]).to_degrees();
        Self {
            centre,
            eyes,
            lowest_sun: Degrees(dip - refraction(Degrees(-90.0), eyes[0]).0 - lean.0 - 0.3),
            lean,
            to_radians: [to_radians.row(0).as_vec2(), -to_radians.row(1).as_vec2()],
            sin_cos_latitude: (sin as f32, cos as f32),
        }
    }

    /// The slope below which no point sees a sun that stands at a true `altitude` at the centre, nor any of its disc.
    pub fn least_slope(&self, altitude: Degrees) -> f64 {
        (altitude.0 - self.lean.0 - 0.3).to_radians().tan().max(sea_horizon_slope(self.eyes[1]))
    }

    /// The slope above which a skyline hides all of that sun from any point.
    pub fn hiding_slope(&self, altitude: Degrees) -> f64 {
        let lift = refraction(Degrees(altitude.0 - self.lean.0 - 0.3), self.eyes[0]).0;
        (altitude.0 + lift + self.lean.0 + 0.3).min(89.999).to_radians().tan()
    }

    /// The sweep for one sun, or for the edge of its disc that lies so much `higher` than its centre.
    ///
    /// A line keeps the occluder of the highest shadow at one slope, which is the steepest at which any point sees that
    /// sun. At a lower slope a distant ridge's shadow would displace a near one, and then fail to reach the points
    /// that see the sun higher.
    pub fn toward(&self, sun: SunPosition, higher: Degrees, is_alone: bool) -> Direction {
        let seen_from = |lean: f64| {
            let altitude = Degrees(sun.altitude.0 + lean);
            let apparent = altitude.0 + refraction(altitude, self.eyes[0]).0 + higher.0;
            // Lines are lowered by the earth's drop, which tilts their horizontal there.
            apparent.clamp(-20.0, 89.0).to_radians().tan() - lean.to_radians() * EARTH_RADIUS / OPTICAL_RADIUS
        };
        let slope = seen_from(self.lean.0).max(seen_from(-self.lean.0));
        // Metres differ across the block too, and so do all slopes that are worked out with those of its centre.
        let slope = slope + slope.abs() * self.lean.radians() * self.centre.lat.to_radians().tan().abs() + ROUNDING;
        let aim = Aim::Sun { slope, hiding: self.hiding_slope(sun.altitude) };
        Direction { azimuth: sun.azimuth, aim, least: self.least_slope(sun.altitude), is_alone }
    }

    /// What a GPU needs for a [`LocalSky`].
    pub fn numbers(&self) -> [f32; 6] {
        let ([east, north], (sin, cos)) = (self.to_radians, self.sin_cos_latitude);
        [east.x, east.y, north.x, north.y, sin, cos]
    }

    #[inline(always)]
    pub fn local_sky<S: Simd>(&self, simd: S, axis: Axis, group: &Group) -> LocalSky<S> {
        let (sin, cos) = self.sin_cos_latitude;
        let [column, row] = axis.order([group.across.load(simd), group.along.load(simd)]);
        let [east, north] = self.to_radians;
        let (x, y) = (column * east.x + row * east.y, column * north.x + row * north.y);
        let eye = group.eye.load(simd).at_least(-11_000.0);
        // The standard atmosphere's (1 - u)^5.256, to within 0.1% up to 9,000 m.
        let u = eye * 2.255_77e-5;
        LocalSky {
            // Mercator's inverse to second order. In the largest blocks the next term is 0.003°.
            lean: [x * (y * -sin + 1.0) * cos, (y + (x * x - y * y) * (sin / 2.0)) * cos],
            pressure: ((((u * 6.845 - 12.138) * u + 11.184) * u - 5.255_88) * u + 1.0) * (1013.25 / 1010.0),
            dip: -(eye.at_least(0.0) * (2.0 / OPTICAL_RADIUS) as f32).sqrt(),
        }
    }
}

impl<S: Simd> LocalSky<S> {
    /// The true altitude in degrees that the sun must exceed at the block's centre to clear these skylines.
    /// `heading` is the unit vector east and north toward it.
    #[inline(always)]
    pub fn threshold(&self, skyline: Vector<S>, heading: Vec2) -> Vector<S> {
        const DEGREES: f32 = 180.0 / std::f32::consts::PI;
        let apparent = skyline.at_least(self.dip).atan() * DEGREES;
        // Undoing refraction takes a guess and one step of [`refraction`], which leaves 0.005° at the horizon.
        let guess = (apparent - self.pressure * 0.574 / (apparent.at_least(-0.2) * 0.42 + 1.0)).at_least(-0.833_37);
        let angle = (guess + 10.3 / (guess + 5.11)) * DEGREES.recip();
        let cotangent = 1.0 / angle - angle * (angle * angle * (1.0 / 35.0) + 1.0 / 3.0);
        let lean = self.lean[0] * heading.x + self.lean[1] * heading.y;
        apparent - self.pressure * cotangent * (1.02 / 60.0) - lean * DEGREES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sun::pressure_ratio;

    fn threshold<S: Simd>(simd: S, height: f64, skyline: f64) -> f64 {
        let all = |value: f64| Vector::splat(simd, value as f32);
        let local_sky = LocalSky { lean: [all(0.0); 2], pressure: all(pressure_ratio(height)), dip: all(-1.0) };
        local_sky.threshold(all(skyline.to_radians().tan()), Vec2::Y)[0].into()
    }

    #[test]
    fn a_sun_at_the_threshold_appears_on_the_skyline() {
        for (height, tenths) in [0.0, 3000.0].into_iter().flat_map(|height| (-20..890).map(move |at| (height, at))) {
            let skyline = f64::from(tenths) / 10.0;
            let found = dispatch!(Level::new(), simd => threshold(simd, height, skyline));
            assert!((found + refraction(Degrees(found), height).0 - skyline).abs() < 0.006, "{height} {skyline}");
        }
    }
}
