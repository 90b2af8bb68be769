//! The order in which a live view adds up a period's sunshine. Pure.

use crate::{
    geo::LonLat,
    sun::{Sun, TimeOutOfRange},
};

const HOUR: f64 = 3_600_000.0;

/// A stretch of time cut into steps, each judged at its middle. Times are Unix milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    from: f64,
    to: f64,
    step: f64,
    /// Has no factor in common with the number of steps, and is near its golden section.
    stride: u64,
}

impl Period {
    /// `from` must lie before `to`, and `step` be positive.
    pub fn new(from: f64, to: f64, step: f64) -> Result<Self, TimeOutOfRange> {
        Sun::at_unix_ms(from).and(Sun::at_unix_ms(to))?;
        let mut period = Self { from, to, step, stride: 1 };
        let steps = u64::from(period.steps());
        let near = (steps as f64 * 0.618) as u64;
        period.stride = (near.max(1)..).find(|&stride| greatest_common_divisor(stride, steps) == 1).unwrap_or(1);
        Ok(period)
    }

    pub fn steps(&self) -> u32 {
        (((self.to - self.from) / self.step).ceil() as u32).max(1)
    }

    pub fn hours(&self) -> f64 {
        (self.to - self.from) / HOUR
    }

    /// The sun and the hours of the step that comes `index`th. Any first few are spread evenly over the period, so
    /// an unfinished sum is already a fair estimate.
    pub fn step(&self, index: u32) -> Option<(Sun, f64)> {
        let start = self.from + (u64::from(index) * self.stride % u64::from(self.steps())) as f64 * self.step;
        let end = self.to.min(start + self.step);
        Some((Sun::at_unix_ms((start + end) / 2.0).ok()?, (end - start) / HOUR))
    }

    /// About how many hours the sun is up at a place with a flat horizon.
    pub fn daylight(&self, place: LonLat) -> f64 {
        let sample = (0..self.steps().min(200)).filter_map(|index| self.step(index));
        let (up, all) = sample.fold((0.0, 0.0), |(up, all), (sun, hours)| {
            (if sun.position(place, 0.0).altitude.0 > 0.0 { up + hours } else { up }, all + hours)
        });
        self.hours() * up / all
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_comes_once_and_the_last_is_short() {
        let period = Period::new(0.0, 24.5 * HOUR, HOUR).unwrap();
        let steps: Vec<_> = (0..period.steps()).map(|index| period.step(index).unwrap()).collect();
        assert_eq!(steps.iter().map(|step| step.1).sum::<f64>(), 24.5);
        assert!(steps.iter().enumerate().all(|(index, step)| !steps[..index].contains(step)));
    }
}
