use crate::geo::Degrees;

/// The standard atmosphere's pressure at `height` metres, as a share of the 1010 hPa that SPA's refraction assumes.
pub fn pressure_ratio(height: f64) -> f64 {
    1013.25 / 1010.0 * (1.0 - 2.255_77e-5 * height).max(0.0).powf(5.255_88)
}

/// How much higher than its true `altitude` the sun appears from `height` metres: SPA's equation 42 at 10 °C.
///
/// SPA drops refraction once the sun has set at sea level. Summits still see it then, so below -0.83° it is held.
pub fn refraction(altitude: Degrees, height: f64) -> Degrees {
    let e = altitude.0.max(-0.833_37);
    Degrees(pressure_ratio(height) * 1.02 / (60.0 * (e + 10.3 / (e + 5.11)).to_radians().tan()))
}
