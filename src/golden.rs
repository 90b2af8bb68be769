//! Sampling by the golden ratio. Its multiples fall in with no rhythm, and each lands in the widest gap that the earlier
//! ones have left, so any first few are a fair sample.

/// `(√5 - 1) / 2`.
const SECTION: f64 = 0.618_033_988_749_894_9;

/// The `index`th of a sequence that fills the range from 0 to 1 evenly.
pub fn share(index: usize) -> f64 {
    (index as f64 * SECTION).fract()
}

/// Up to `most` indices below `count`: all of them if they are that few, and else an even sample.
pub fn sample(count: usize, most: usize) -> impl Iterator<Item = usize> {
    (0..count.min(most)).map(move |index| if count <= most { index } else { (share(index) * count as f64) as usize })
}

/// A step of about so many minutes, of which a day holds a whole number and the golden section of one more. Successive
/// days are then sampled at different clock times.
pub fn day_step(minutes: f64) -> f64 {
    1440.0 / ((1440.0 / minutes).floor() + SECTION)
}

/// The stride near the golden section of `count` whose multiples, modulo `count`, reach every index once.
#[cfg(feature = "gpu")]
pub fn stride(count: u64) -> u64 {
    fn greatest_common_divisor(a: u64, b: u64) -> u64 {
        if b == 0 { a } else { greatest_common_divisor(b, a % b) }
    }
    let near = (count as f64 * SECTION) as u64;
    (near.max(1)..).find(|&stride| greatest_common_divisor(stride, count) == 1).unwrap_or(1)
}
