//! The instants at which the sun is sampled: a period is cut into steps, and the middle of each stands for all of it.

/// A period in steps of one length, of which the last may be cut short. Times are Unix milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steps {
    start: f64,
    end: f64,
    length: f64,
}

/// One of some [`Steps`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// In Unix milliseconds.
    pub middle: f64,
    pub hours: f64,
}

impl Steps {
    /// Steps of so many milliseconds.
    pub fn new(start: f64, end: f64, length: f64) -> Self {
        Self { start, end, length }
    }

    /// The fewest equal steps of which none is longer than so many milliseconds.
    pub fn at_most(start: f64, end: f64, longest: f64) -> Self {
        Self { start, end, length: (end - start) / ((end - start) / longest).ceil() }
    }

    pub fn count(self) -> usize {
        self.count_until(self.end)
    }

    pub fn get(self, index: usize) -> Step {
        self.clipped(index, self.start, self.end)
    }

    pub fn iter(self) -> impl Iterator<Item = Step> {
        self.between(self.start, self.end)
    }

    /// The parts of the steps that lie between two instants of the period.
    pub fn between(self, from: f64, to: f64) -> impl Iterator<Item = Step> {
        let first = ((from - self.start) / self.length) as usize;
        (first..self.count_until(to)).map(move |index| self.clipped(index, from, to))
    }

    /// A billionth of a step is left by rounding, and is no further step.
    fn count_until(self, time: f64) -> usize {
        ((time - self.start) / self.length - 1e-9).ceil() as usize
    }

    fn clipped(self, index: usize, from: f64, to: f64) -> Step {
        let [start, end] = [index, index + 1].map(|index| (self.start + index as f64 * self.length).clamp(from, to));
        Step { middle: (start + end) / 2.0, hours: (end - start) / 3_600_000.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_is_cut_short_stands_for_what_is_left_of_it() {
        let middles = |steps: Steps, from, to| steps.between(from, to).map(|step| step.middle).collect::<Vec<_>>();
        assert_eq!(middles(Steps::new(0.0, 25.0, 10.0), 0.0, 25.0), [5.0, 15.0, 22.5]);
        assert_eq!(middles(Steps::new(0.0, 25.0, 10.0), 16.0, 22.0), [18.0, 21.0]);
    }

    #[test]
    fn equal_steps_are_as_few_as_their_length_allows_and_an_empty_period_has_none() {
        for length in 0..2000_u32 {
            assert_eq!(Steps::at_most(0.0, length.into(), 7.0).count(), length.div_ceil(7) as usize);
        }
    }
}
