//! The order in which a live view adds up a period's sunshine. Pure.

use crate::{
    geo::LonLat,
    golden,
    sun::{Steps, Sun, TimeOutOfRange},
};

const HOUR: f64 = 3_600_000.0;

/// A period cut into steps, which are added up in a golden-ratio order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    steps: Steps,
    hours: f64,
    stride: u64,
}

impl Period {
    /// Times are Unix milliseconds. `from` must lie before `to`, and `step` be positive.
    pub fn new(from: f64, to: f64, step: f64) -> Result<Self, TimeOutOfRange> {
        Sun::at_unix_ms(from).and(Sun::at_unix_ms(to))?;
        let period = Self { steps: Steps::new(from, to, step), hours: (to - from) / HOUR, stride: 1 };
        Ok(Self { stride: golden::stride(period.steps().into()), ..period })
    }

    pub fn steps(&self) -> u32 {
        u32::try_from(self.steps.count()).unwrap_or(u32::MAX).max(1)
    }

    pub fn hours(&self) -> f64 {
        self.hours
    }

    /// The sun and the hours of the step that comes `index`th. Any first few are spread evenly over the period, so
    /// an unfinished sum is already a fair estimate.
    pub fn step(&self, index: u32) -> Option<(Sun, f64)> {
        let step = self.steps.get((u64::from(index) * self.stride % u64::from(self.steps())) as usize);
        Some((Sun::at_unix_ms(step.middle).ok()?, step.hours))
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
