//! The digits of an answer that are written.

pub fn rounded(value: f64, decimals: i32) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals) + 0.0
}
