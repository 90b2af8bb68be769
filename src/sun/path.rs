use std::f64::consts::TAU;

use glam::{DVec2, DVec3, DVec4};

use super::{Body, Sun, TimeOutOfRange};
use crate::parallel;

const DAY: f64 = 86_400_000.0;

/// The knots that are worth a thread.
const RUN: usize = 24;

/// The sun or the moon through a period, for work that needs it at very many instants. SPA runs once a day, at
/// midnight UTC, and the moon's series every three hours. What lies between is interpolated to within 0.001°.
#[derive(Clone, Debug)]
pub struct SunPath {
    first_day: f64,
    knots_a_day: f64,
    /// Directions with the earth's turn since midnight taken out, and their parallaxes.
    knots: Vec<DVec4>,
}

/// An earth-fixed direction after the earth has turned for so many days.
fn turned(direction: DVec3, days: f64) -> DVec3 {
    DVec2::from_angle(-TAU * days.fract()).rotate(direction.truncate()).extend(direction.z)
}

impl SunPath {
    /// The sun's path between two instants in Unix milliseconds.
    pub fn new(start: f64, end: f64) -> Result<Self, TimeOutOfRange> {
        Self::of(Body::Sun, start, end)
    }

    /// A body's path between two instants in Unix milliseconds.
    pub fn of(body: Body, start: f64, end: f64) -> Result<Self, TimeOutOfRange> {
        body.at_unix_ms(start).and(body.at_unix_ms(end))?;
        let (first_day, knots_a_day) = ((start / DAY).floor(), if body == Body::Sun { 1.0 } else { 8.0 });
        let last = ((end / DAY - first_day) * knots_a_day) as usize + 1;
        let knot = |index: usize| {
            let days = index as f64 / knots_a_day;
            let light = body.at_unix_ms((first_day + days) * DAY)?;
            Ok(turned(light.direction(), -days).extend(light.parallax()))
        };
        let mut knots: Vec<_> = (0..=last).map(|_| Ok(DVec4::ZERO)).collect();
        parallel::for_each_run(&mut knots, RUN, |run, knots| {
            (run * RUN..).zip(knots).for_each(|(index, own)| *own = knot(index))
        });
        Ok(Self { first_day, knots_a_day, knots: knots.into_iter().collect::<Result<_, _>>()? })
    }

    /// The light at an instant of the period, in Unix milliseconds.
    pub fn at(&self, milliseconds: f64) -> Sun {
        let days = milliseconds / DAY - self.first_day;
        let knot = ((days * self.knots_a_day) as usize).min(self.knots.len() - 2);
        // From knot to knot the body barely moves. The earth's turn is added to that drift.
        let drifted = self.knots[knot].lerp(self.knots[knot + 1], days * self.knots_a_day - knot as f64);
        Sun::toward(turned(drifted.truncate(), days), drifted.w).timed(milliseconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_within_a_thousandth_of_a_degree_of_their_series_all_year() {
        let start = 1_767_225_600_123.0;
        for body in [Body::Sun, Body::Moon] {
            let path = SunPath::of(body, start, start + 365.0 * DAY).unwrap();
            for time in (0..1000).map(|step| start + f64::from(step) * 0.365 * DAY) {
                let apart = path.at(time).direction().distance(body.at_unix_ms(time).unwrap().direction());
                assert!(apart.to_degrees() < 0.001, "{body} at {time}: {}", apart.to_degrees());
            }
        }
    }
}
