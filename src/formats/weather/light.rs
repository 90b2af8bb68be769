//! Checks a weather file's global, direct and diffuse light against each other, and derives what is lacking.
//!
//! On level ground, global = direct x the sine of the sun's altitude + diffuse. So any two give the third.

use super::{Calendar, FormatError, Quantity, Row, invalid};
use crate::{
    geo::LonLat,
    sun::{SunPath, Sunshine},
};

/// The start of 2026 in Unix milliseconds. The sun's path hardly differs from one year to the next.
const NEW_YEAR: f64 = 1_767_225_600_000.0;
const HOUR: f64 = 3_600_000.0;

/// Fewer W/m² are twilight, or a sensor's noise.
const DIM: f64 = 20.0;

/// Below this sine of its altitude, about 3°, the sun brings too little for a gap to matter.
const LOW_SUN: f64 = 0.05;

/// In W/m², with NaN for what is lacking.
#[derive(Clone, Copy)]
pub struct Light {
    pub global: f64,
    pub beam: f64,
    pub diffuse: f64,
}

/// The sun during one record.
#[derive(Clone, Copy, Default)]
struct Daylight {
    /// The mean sine of its altitude, which counts as 0 while it is down.
    up: f64,
    /// W/m² on level ground if there were no air.
    without_air: f64,
    /// The direct light of the clearest sky.
    most_beam: f64,
}

/// How a record's light was completed.
#[derive(Clone, Copy, PartialEq)]
enum Derived {
    Global,
    Beam,
    Diffuse,
    BeamAndDiffuse,
}

/// Where and when a file's records lie.
pub struct Sky<'a> {
    pub calendar: &'a Calendar,
    pub position: LonLat,
    pub elevation: f64,
    /// Otherwise its clock is wrong, and the sun says nothing about whether its kinds of light agree.
    pub is_on_time: bool,
}

/// About what a row has on level ground, whichever columns there are.
pub fn on_level_ground(row: &Row) -> f64 {
    row.get(Quantity::Global).max(row.get(Quantity::Diffuse)).max(0.0)
}

impl Sky<'_> {
    /// The whole light of each row, or of each of its hours if it has several.
    pub fn complete(&self, rows: &[Row], has_sums: bool, notes: &mut Vec<String>) -> Result<Vec<Light>, FormatError> {
        let step = self.calendar.step;
        let parts = (step as usize / 60).max(1);
        let year = self.daylight(parts)?;
        let parts_of = |index: usize| &year[(self.calendar.first + index) * parts % year.len()..][..parts];
        let suns: Vec<_> = (0..rows.len()).map(|index| Daylight::mean(parts_of(index))).collect();

        let to_means = if has_sums { 60.0 / f64::from(step) } else { 1.0 };
        let mut lights: Vec<_> = rows.iter().map(|row| Light::of(row, to_means)).collect();
        drop_empty_columns(&mut lights)?;
        if self.is_on_time {
            drop_what_disagrees(&mut lights, &suns, notes);
        }
        // Under a sky that is overcast all year, nothing is lacking.
        let is_overcast = lights.iter().all(|light| light.global == light.diffuse);
        let mut derived = Vec::new();
        for ((light, sun), row) in lights.iter_mut().zip(&suns).zip(rows) {
            let lacking = || {
                row.spot.error("the global irradiance is missing, and the record has too little else to derive it from")
            };
            derived.extend(light.complete(sun).ok_or_else(lacking)?.filter(|_| !is_overcast));
        }
        notes.extend(describe(&derived, lights.iter().filter(|light| light.global > DIM).count()));
        check_clearness(&lights, &suns, step, notes)?;
        if parts == 1 {
            return Ok(lights);
        }
        notes.push(format!("the weather's records of {parts} hours are spread over their hours by the sun's height"));
        let spread = |(index, light): (usize, &Light)| {
            let (light, whole) = (*light, suns[index]);
            parts_of(index).iter().map(move |part| light.during(part, &whole))
        };
        Ok(lights.iter().enumerate().flat_map(spread).collect())
    }

    /// The sun in each of the `parts` of each record of a year.
    fn daylight(&self, parts: usize) -> Result<Vec<Daylight>, FormatError> {
        let start = NEW_YEAR + self.calendar.start.clamp(-48.0, 48.0) * HOUR;
        let path = SunPath::new(start, start + 8760.0 * HOUR).map_err(invalid)?;
        let minutes = self.calendar.step as usize / parts;
        let (length, looks) = (minutes as f64 * HOUR / 60.0, minutes.div_ceil(5));
        let height = if self.elevation.is_nan() { 0.0 } else { self.elevation.clamp(0.0, 5000.0) };
        let during = |index: usize| {
            let day = (index * minutes / (24 * 60) + 1) as f64;
            let mut daylight = Daylight::default();
            for look in 0..looks {
                let time = start + (index as f64 + (look as f64 + 0.5) / looks as f64) * length;
                let sun = path.at(time).position(self.position, height);
                if sun.altitude.0 > 0.0 {
                    daylight.up += sun.altitude.radians().sin() / looks as f64;
                    daylight.most_beam = daylight.most_beam.max(Sunshine::clear(sun, height, day, 1.5).beam);
                }
            }
            Daylight { without_air: daylight.up * Sunshine::above_the_air(day), ..daylight }
        };
        Ok((0..self.calendar.records_a_year() * parts).map(during).collect())
    }
}

impl Daylight {
    fn mean(parts: &[Self]) -> Self {
        let count = parts.len() as f64;
        parts.iter().fold(Self::default(), |mean, part| Self {
            up: mean.up + part.up / count,
            without_air: mean.without_air + part.without_air / count,
            most_beam: mean.most_beam.max(part.most_beam),
        })
    }
}

impl Light {
    fn of(row: &Row, scale: f64) -> Self {
        let [global, beam, diffuse, level_beam] =
            [Quantity::Global, Quantity::Beam, Quantity::Diffuse, Quantity::LevelBeam]
                .map(|kind| row.get(kind) * scale);
        let global = if global.is_nan() { level_beam + diffuse } else { global };
        let diffuse = if diffuse.is_nan() { (global - level_beam).clamp(0.0, f64::MAX) } else { diffuse };
        Self { global, beam, diffuse }
    }

    /// By how much the global light exceeds its two parts.
    fn excess(&self, sun: &Daylight) -> f64 {
        self.global - self.beam * sun.up - self.diffuse
    }

    /// Fills in what is lacking, and says what that was unless it hardly matters. `None` if there is too little.
    fn complete(&mut self, sun: &Daylight) -> Option<Option<Derived>> {
        let Self { global, beam, diffuse } = *self;
        let derived = match [global, beam, diffuse].map(|value| !value.is_nan()) {
            [true, true, true] => return Some(None),
            [false, true, true] => {
                self.global = beam * sun.up + diffuse;
                (Derived::Global, self.global)
            }
            [true, true, false] => {
                self.diffuse = (global - beam * sun.up).max(0.0);
                (Derived::Diffuse, global)
            }
            [true, false, true] => {
                *self = Self::split(global, diffuse, sun);
                (Derived::Beam, global)
            }
            [true, false, false] => {
                *self = Self::split(global, global * diffuse_share(global / sun.without_air), sun);
                (Derived::BeamAndDiffuse, global)
            }
            _ if sun.up < LOW_SUN => {
                *self = Self::split(diffuse.max(0.0), diffuse.max(0.0), sun);
                return Some(None);
            }
            _ => return None,
        };
        let (kind, at_stake) = derived;
        Some((at_stake > DIM).then_some(kind))
    }

    /// Global light of which `diffuse` is from the sky. What a low sun cannot have brought is diffuse too.
    fn split(global: f64, diffuse: f64, sun: &Daylight) -> Self {
        let beam = if sun.up > 0.0 { ((global - diffuse) / sun.up).clamp(0.0, sun.most_beam) } else { 0.0 };
        Self { global, beam, diffuse: global - beam * sun.up }
    }

    /// The light in a `part` of a record, if the sky stays equally clear through the `whole`.
    fn during(self, part: &Daylight, whole: &Daylight) -> Self {
        let share = if whole.up > 0.0 { part.up / whole.up } else { 1.0 };
        Self::split(self.global * share, self.diffuse * share, part)
    }
}

/// The diffuse share of global light at a `clearness`, which is its share of the light without air (Erbs, Klein and
/// Duffie 1982).
fn diffuse_share(clearness: f64) -> f64 {
    if clearness <= 0.22 {
        1.0 - 0.09 * clearness
    } else if clearness <= 0.8 {
        [12.336, -16.638, 4.388, -0.1604, 0.9511].iter().fold(0.0, |sum, factor| sum * clearness + factor)
    } else {
        0.165
    }
}

/// A kind of light that is 0 all year was not measured.
fn drop_empty_columns(lights: &mut [Light]) -> Result<(), FormatError> {
    let kinds: [fn(&mut Light) -> &mut f64; 3] = [|at| &mut at.global, |at| &mut at.beam, |at| &mut at.diffuse];
    let measured = kinds.map(|kind| {
        let is_measured = lights.iter_mut().any(|light| *kind(light) > 0.0);
        lights.iter_mut().filter(|_| !is_measured).for_each(|light| *kind(light) = f64::NAN);
        is_measured
    });
    match measured {
        [true, _, _] | [_, true, true] => Ok(()),
        [false, false, false] => Err(invalid("it has no sunlight all year")),
        _ => Err(invalid("it has no global light, and only one of direct and diffuse; download it with GHI")),
    }
}

/// Where the three kinds of light do not add up, drops those that are likely wrong.
fn drop_what_disagrees(lights: &mut [Light], suns: &[Daylight], notes: &mut Vec<String>) {
    // An instant's light differs from the mean of its interval, and each sensor errs by some percent.
    let disagrees = |light: &Light, sun: &Daylight| light.excess(sun).abs() > 50.0 + 0.15 * light.global;
    let misfit = |reading: &dyn Fn(Light, &Daylight) -> Light| -> f64 {
        let read = lights.iter().zip(suns).map(|(light, sun)| (reading(*light, sun), sun));
        read.filter(|(light, sun)| disagrees(light, sun)).map(|(light, sun)| light.excess(sun).abs()).sum()
    };
    let swapped = |light: Light| Light { beam: light.diffuse, diffuse: light.beam, ..light };
    let as_stated = misfit(&|light, _| light);
    // Sound files have a few such records, and stay as they are.
    let matters = as_stated > 0.01 * lights.iter().map(|light| light.global.max(0.0)).sum::<f64>();
    let is_swapped = matters && misfit(&|light, _| swapped(light)) < as_stated / 10.0;
    let is_level =
        matters && misfit(&|light, sun| Light { beam: light.beam / sun.up.max(LOW_SUN), ..light }) < as_stated / 10.0;
    let mut dropped = 0;
    for (light, sun) in lights.iter_mut().zip(suns) {
        let Light { global, beam, diffuse } = *light;
        let is_wrong = matters && disagrees(light, sun);
        if is_level {
            light.beam = f64::NAN;
        } else if is_swapped {
            *light = swapped(*light);
        // Loggers write zeros for what they did not measure.
        } else if global == 0.0 && light.excess(sun) < -DIM {
            light.global = f64::NAN;
        } else if diffuse == 0.0 && light.excess(sun) > DIM {
            light.diffuse = f64::NAN;
            light.beam = if beam == 0.0 { f64::NAN } else { beam };
        } else if is_wrong && beam == 0.0 {
            light.beam = f64::NAN;
        } else if is_wrong {
            (light.beam, light.diffuse) = (f64::NAN, f64::NAN);
            dropped += 1;
        }
    }
    if is_level {
        notes.push("the weather's direct light is that on level ground, going by its global and diffuse light".into());
    } else if is_swapped {
        notes.push(
            "the weather's direct and diffuse light only add up to its global light if swapped, so they are".into(),
        );
    } else if dropped > 0 {
        notes.push(format!(
            "in {dropped} of the weather's records, direct and diffuse light do not add up to the global light, which \
             alone is used; check the file's columns and time zone"
        ));
    }
}

/// A sentence for each way in which light was derived. There are so many `bright` records.
fn describe(derived: &[Derived], bright: usize) -> impl Iterator<Item = String> {
    [
        (Derived::BeamAndDiffuse, "direct and diffuse light are estimated from its global light (Erbs 1982)"),
        (Derived::Beam, "direct light is derived from its global and diffuse light"),
        (Derived::Diffuse, "diffuse light is derived from its global and direct light"),
        (Derived::Global, "global light is derived from its direct and diffuse light"),
    ]
    .into_iter()
    .filter_map(move |(kind, sentence)| match derived.iter().filter(|other| **other == kind).count() {
        0 => None,
        count if count >= bright => Some(format!("the weather's {sentence}")),
        count => Some(format!("the weather's {sentence} in {count} of its {bright} records of daylight")),
    })
}

/// Objects to a year whose light no climate has. Real ones get about 25 to 80% of what there would be without air.
fn check_clearness(lights: &[Light], suns: &[Daylight], step: i32, notes: &mut Vec<String>) -> Result<(), FormatError> {
    let without_air: f64 = suns.iter().map(|sun| sun.without_air).sum();
    let percent = 100.0 * lights.iter().map(|light| light.global).sum::<f64>() / without_air;
    let finding = format!("light is {percent:.1}% of that above the air");
    if percent < 3.0 {
        return Err(invalid(format!("its {finding}; give it in W/m², or name its unit as in `GHI (kW/m2)`")));
    } else if percent > 95.0 {
        notes.push(format!("the weather's {finding}, which no sky lets through; check its unit and its latitude"));
    } else if percent < 20.0 && step < 60 {
        notes.push(format!("the weather's {finding}; if it is each record's sum, name its unit as in `GHI (Wh/m2)`"));
    }
    Ok(())
}
