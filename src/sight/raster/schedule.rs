use crate::{
    sight::{SightError, Span},
    sun::{Sun, SunPath},
};

/// The most instants in a [`Schedule`]: a year in steps of four minutes.
pub const MAX_INSTANTS: usize = 132_000;

/// The instants at which a period is looked at to count hours of sun: the middle of each step.
#[derive(Clone, Debug)]
pub struct Schedule {
    suns: Vec<(Sun, f64)>,
    step: f64,
}

impl Schedule {
    /// The schedule for a period of up to a year, in steps of so many minutes.
    ///
    /// The default is 5 minutes for up to two weeks. For longer periods it grows, to keep to about 4,000 instants,
    /// and is then chosen so that successive days are looked at at different clock times.
    pub fn new(period: Span, step_minutes: Option<f64>) -> Result<Self, SightError> {
        let (start, end) = period.checked()?;
        let minutes = (end - start) as f64 / 60_000.0;
        let golden = (5f64.sqrt() - 1.0) / 2.0;
        let step = step_minutes.unwrap_or(match minutes / 4032.0 {
            ..=5.0 => 5.0,
            long => 1440.0 / ((1440.0 / long).floor() + golden),
        });
        let count = (minutes / step).ceil();
        if !(step > 0.0 && (1.0..=MAX_INSTANTS as f64).contains(&count)) {
            let reason =
                format!("the period must hold 1 to {MAX_INSTANTS} steps, but steps of {step} minutes give {count}");
            return Err(SightError::OutOfRange(reason));
        }
        let path = SunPath::new(start as f64, end as f64)?;
        let suns = (0..count as usize).map(|index| {
            let (from, to) = (index as f64 * step, minutes.min((index + 1) as f64 * step));
            (path.at(start as f64 + (from + to) * 30_000.0), (to - from) / 60.0)
        });
        Ok(Self { suns: suns.collect(), step })
    }

    /// One look at one sun, which counts as an hour.
    pub(crate) fn moment(sun: Sun) -> Self {
        Self { suns: vec![(sun, 1.0)], step: 60.0 }
    }

    /// Each sun with the hours that it stands for.
    pub fn suns(&self) -> &[(Sun, f64)] {
        &self.suns
    }

    /// The step in minutes.
    pub fn step_minutes(&self) -> f64 {
        self.step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn period(end: &str) -> Span {
        Span { start: "2026-01-01T00:00Z".parse().unwrap(), end: end.parse().unwrap() }
    }

    #[test]
    fn the_steps_add_up_to_the_period_even_when_the_last_is_short() {
        for (end, step, hours) in [("2026-01-01T23:00Z", Some(50.0), 23.0), ("2027-01-01T00:00Z", None, 8760.0)] {
            let schedule = Schedule::new(period(end), step).unwrap();
            assert!((schedule.suns().iter().map(|sun| sun.1).sum::<f64>() - hours).abs() < 1e-6);
            assert!(schedule.suns().len() < 4500);
        }
    }

    #[test]
    fn useless_steps_are_refused() {
        for step in [0.0, -5.0, 1e-4, f64::NAN, f64::INFINITY] {
            assert!(Schedule::new(period("2026-01-02T00:00Z"), Some(step)).is_err(), "{step}");
        }
    }
}
