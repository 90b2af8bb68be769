//! The instants of a raster's period, on a place's clock.

use std::sync::OnceLock;

use jiff::{Timestamp, tz::Offset};

use super::clock::ClockSpan;
use crate::{
    golden, parallel,
    sight::{ClockHours, SightError, Span},
    sun::{Steps, Sun, SunPath},
};

/// The most instants in a [`Schedule`]: a year in steps of four minutes.
pub const MAX_INSTANTS: usize = 132_000;

/// The instants at which a period is sampled to count hours of sun: the middle of each step.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// In Unix milliseconds.
    period: (i64, i64),
    /// The parts of the period that count.
    clock_spans: Vec<ClockSpan>,
    /// The first month, counted from the year 0, and how many there are, if each is summed apart.
    months: Option<(i32, usize)>,
    /// In minutes, if the caller chose it.
    step: Option<f64>,
    path: SunPath,
    suns: OnceLock<Vec<(Sun, f64)>>,
}

/// The sun in the middle of one step of a period, which stands for the whole step.
#[derive(Clone, Copy)]
pub struct SunSample {
    pub sun: Sun,
    /// In Unix milliseconds.
    pub time: f64,
    /// That instant in the clock's minutes after midnight.
    pub clock: f64,
    pub hours: f64,
    /// The number of its month in the period, or 0 if months are not summed apart.
    pub band: usize,
}

impl Schedule {
    /// The schedule for a period of up to a year, in steps of so many minutes.
    ///
    /// The default is 5 minutes for up to two weeks. For longer periods it grows, to keep to about 4,000 instants,
    /// and is then chosen so that successive days are sampled at different clock times. Where further instants cost
    /// next to nothing, a raster takes shorter steps than the default.
    pub fn new(period: Span, step_minutes: Option<f64>) -> Result<Self, SightError> {
        let (start, end) = period.checked()?;
        let schedule = Self {
            period: (start, end),
            clock_spans: vec![ClockSpan { start, end, offset: 0 }],
            months: None,
            step: step_minutes,
            path: SunPath::new(start as f64, end as f64)?,
            suns: OnceLock::new(),
        };
        let step = schedule.step_minutes();
        let count = (schedule.minutes() / step).ceil();
        if !(step > 0.0 && (1.0..=MAX_INSTANTS as f64).contains(&count)) {
            let reason =
                format!("the period must hold 1 to {MAX_INSTANTS} steps, but steps of {step} minutes give {count}");
            return Err(SightError::OutOfRange(reason));
        }
        Ok(schedule)
    }

    /// The schedule for some spans, in order, that lie within a year.
    pub(crate) fn of_spans(spans: &[Span]) -> Result<Self, SightError> {
        let whole = spans.first().zip(spans.last()).map(|(first, last)| Span { start: first.start, end: last.end });
        let whole =
            whole.ok_or_else(|| SightError::OutOfRange("no part of the period lies within those hours".into()))?;
        let on_utc = |span: &Span| span.checked().map(|(start, end)| ClockSpan { start, end, offset: 0 });
        Ok(Self { clock_spans: spans.iter().map(on_utc).collect::<Result<_, _>>()?, ..Self::new(whole, None)? })
    }

    /// Its first instant, in Unix milliseconds.
    pub(crate) fn start(&self) -> i64 {
        self.period.0
    }

    /// The schedule for the day that holds an instant, on a `clock` as [`Schedule::on_clock`] takes it.
    pub fn day(
        at: Timestamp,
        clock: impl Fn(Timestamp) -> Offset,
        step_minutes: Option<f64>,
    ) -> Result<Self, SightError> {
        Ok(Self::new(Span::day_around(at, &clock), step_minutes)?.on_clock(clock))
    }

    /// Reads clock times and months, which are otherwise UTC's, on a `clock` that gives its offset at any instant.
    /// Call it before [`Schedule::between`] and [`Schedule::by_month`].
    pub fn on_clock(self, clock: impl Fn(Timestamp) -> Offset) -> Self {
        Self { clock_spans: ClockSpan::days(self.period, clock), suns: OnceLock::new(), ..self }
    }

    /// Counts only these times of each day.
    pub fn between(self, hours: ClockHours) -> Result<Self, SightError> {
        let clock_spans: Vec<_> = self.days().flat_map(|day| hours.within(day)).collect();
        if clock_spans.is_empty() {
            return Err(SightError::OutOfRange(format!("no part of the period lies within {hours}")));
        }
        Ok(Self { clock_spans, suns: OnceLock::new(), ..self })
    }

    /// Sums each month apart.
    pub fn by_month(self) -> Self {
        let clock_spans: Vec<_> = self.days().collect();
        let [first, last] = [clock_spans.first(), clock_spans.last()].map(|day| day.copied().map_or(0, month_of));
        Self { months: Some((first, (last - first) as usize + 1)), clock_spans, ..self }
    }

    /// The months that are summed apart, such as `2026-01`: none unless [`Schedule::by_month`] was called.
    pub fn months(&self) -> Vec<String> {
        let (first, count) = self.months.unwrap_or_default();
        (first..).take(count).map(|month| format!("{}-{:02}", month / 12, month % 12 + 1)).collect()
    }

    /// Each sun with the hours that it stands for.
    pub fn suns(&self) -> &[(Sun, f64)] {
        self.suns.get_or_init(|| self.samples().iter().map(|sample| (sample.sun, sample.hours)).collect())
    }

    /// The step in minutes.
    pub fn step_minutes(&self) -> f64 {
        self.step.unwrap_or(match self.minutes() / 4032.0 {
            ..=5.0 => 5.0,
            long => golden::day_step(long),
        })
    }

    pub(crate) fn minutes(&self) -> f64 {
        (self.period.1 - self.period.0) as f64 / 60_000.0
    }

    pub(crate) fn samples(&self) -> Vec<SunSample> {
        self.samples_every(self.step_minutes())
    }

    /// The samples in steps of so many minutes, unless the caller chose a step.
    pub(crate) fn samples_every(&self, minutes: f64) -> Vec<SunSample> {
        let steps = Steps::new(self.period.0 as f64, self.period.1 as f64, self.step.unwrap_or(minutes) * 60_000.0);
        let mut all = Vec::new();
        for clock_span in &self.clock_spans {
            let band = self.months.map_or(0, |(first, _)| (month_of(*clock_span) - first).max(0) as usize);
            all.extend(
                steps.between(clock_span.start as f64, clock_span.end as f64).map(|step| (step, clock_span, band)),
            );
        }
        parallel::filter_map(&all, |&(ref step, clock_span, band)| {
            let (time, hours) = (step.middle, step.hours);
            Some(SunSample { sun: self.path.at(time), time, clock: clock_span.clock_minutes(time), hours, band })
        })
    }

    /// Up to about so many samples, but no more than one a minute, unless the caller chose a step.
    pub(crate) fn fine_samples(&self, count: usize) -> Vec<SunSample> {
        let counted: i64 = self.clock_spans.iter().map(|clock_span| clock_span.end - clock_span.start).sum();
        self.samples_every(golden::day_step((counted as f64 / 60_000.0 / count as f64).max(1.0)))
    }

    fn days(&self) -> impl Iterator<Item = ClockSpan> {
        self.clock_spans.iter().flat_map(|clock_span| {
            let offset = Offset::from_seconds((clock_span.offset / 1000) as i32).unwrap_or(Offset::UTC);
            ClockSpan::days((clock_span.start, clock_span.end), |_| offset)
        })
    }
}

impl Span {
    /// The day that holds an instant, from midnight to midnight on a `clock` that gives its offset at any instant.
    pub fn day_around(at: Timestamp, clock: impl Fn(Timestamp) -> Offset) -> Self {
        const TWO_DAYS: i64 = 48 * 3_600_000;
        let now = at.as_millisecond();
        let mut around = ClockSpan::days((now - TWO_DAYS, now + TWO_DAYS), clock);
        let today = around.iter().find(|part| part.end > now).map(|part| part.date());
        around.retain(|part| Some(part.date()) == today);
        let instant = |time: Option<i64>| time.and_then(|time| Timestamp::from_millisecond(time).ok()).unwrap_or(at);
        let (start, end) =
            (instant(around.first().map(|first| first.start)), instant(around.last().map(|last| last.end)));
        Self { start, end }
    }
}

fn month_of(day: ClockSpan) -> i32 {
    let date = day.date();
    i32::from(date.year()) * 12 + i32::from(date.month()) - 1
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
    fn successive_days_are_sampled_at_different_clock_times() {
        let samples = Schedule::new(period("2026-02-02T00:00Z"), None).unwrap().fine_samples(40_000);
        let minutes: std::collections::HashSet<_> = samples.iter().map(|sample| sample.clock as u32).collect();
        assert_eq!(minutes.len(), 1440);
    }

    #[test]
    fn each_month_of_the_clock_has_its_own_hours() {
        let schedule = Schedule::new(period("2026-03-01T00:00Z"), None).unwrap();
        let schedule = schedule.on_clock(|_| Offset::from_seconds(-7200).unwrap()).by_month();
        let mut hours = [0.0; 3];
        schedule.samples().iter().for_each(|sample| hours[sample.band] += sample.hours);
        assert_eq!(schedule.months(), ["2025-12", "2026-01", "2026-02"]);
        assert_eq!(hours.map(f64::round), [2.0, 744.0, 670.0]);
    }

    #[test]
    fn useless_steps_are_refused() {
        for step in [0.0, -5.0, 1e-4, f64::NAN, f64::INFINITY] {
            assert!(Schedule::new(period("2026-01-02T00:00Z"), Some(step)).is_err(), "{step}");
        }
    }
}
