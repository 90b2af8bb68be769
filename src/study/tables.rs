//! The tables of windows and gardens, and the lines that sum them up.

use jiff::civil::Date;

use super::{
    Finding, GardenFigures, Study, WindowFigures, WindowSun,
    html::{day, duration, percent, table, text, whole},
    test_day,
    verdict::{HARMLESS_POINTS, LOWEST_SUN, Pair, SKY_COMPONENT, SUNLIGHT, SUNNY_GARDEN},
};
use crate::geo::Degrees;

/// Guessed heights matter where they leave so many hours of a day in doubt.
const DOUBTFUL_HOURS: f64 = 0.1;

/// A figure before and after, beside its guideline.
struct Row {
    name: String,
    /// Before, after, and their ratio.
    cells: [String; 3],
    guideline: String,
    finding: Option<Finding>,
}

impl Row {
    fn new(name: impl Into<String>, values: Pair, write: fn(f64) -> String) -> Self {
        let known = values.map(|value| value.filter(|value| !value.is_nan()));
        let [before, after] = known.map(|value| value.map_or("–".into(), write));
        let ratio = match known {
            [Some(before), Some(after)] if before > 0.0 => format!("{:.2}", after / before),
            _ => "–".into(),
        };
        Self::of_text(name, [before, after, ratio])
    }

    fn of_text(name: impl Into<String>, cells: [String; 3]) -> Self {
        Self { name: name.into(), cells, guideline: String::new(), finding: None }
    }

    fn beside(self, guideline: impl Into<String>) -> Self {
        Self { guideline: guideline.into(), ..self }
    }

    fn found(self, finding: Option<Finding>) -> Self {
        Self { finding, ..self }
    }
}

impl Study {
    pub(super) fn window_tables(&self) -> String {
        let article = |(number, window): (u32, &WindowFigures)| {
            let WindowFigures { name, height_m, facing_deg, sun, .. } = window;
            let wall = match sun {
                [None, _] => "; its wall is new",
                [_, None] => "; its wall is gone",
                _ => "",
            };
            let note = format!(
                "{height_m:.1} m above the ground, facing {} ({facing_deg:.0}°){wall}",
                Degrees(*facing_deg).compass_point()
            );
            let rows =
                self.sky_rows(window).into_iter().chain(self.sunlight_rows(window)).chain(self.hour_rows(window));
            self.article(&format!("W{number} {}", text(name)), &note, rows)
        };
        (1..).zip(&self.windows).map(article).collect()
    }

    pub(super) fn garden_tables(&self) -> String {
        let article = |(number, garden): (u32, &GardenFigures)| {
            let note = format!("{} m², judged at {} places", whole(garden.area_m2), garden.samples);
            self.article(&format!("G{number} {}", text(&garden.name)), &note, self.garden_rows(garden))
        };
        (1..).zip(&self.gardens).map(article).collect()
    }

    /// One for the windows and one for the gardens, if there are any.
    pub(super) fn headlines(&self) -> impl Iterator<Item = String> {
        let windows = self.headline("window", 'W', self.windows.iter().map(|window| window.finding).collect());
        windows.into_iter().chain(self.headline("garden", 'G', self.gardens.iter().map(|it| it.finding).collect()))
    }

    /// Names the windows whose hours depend on guessed heights, if there are any.
    pub(super) fn guessed_windows(&self) -> Option<String> {
        let is_doubtful =
            |sun: &WindowSun| is_wide(sun.equinox_hours_range) || sun.hours_ranges.iter().copied().any(is_wide);
        let doubtful = (1..).zip(&self.windows).filter(|(_, window)| window.sun.iter().flatten().any(is_doubtful));
        let marks = Vec::from_iter(doubtful.map(|(number, _)| format!("W{number}"))).join(", ");
        (!marks.is_empty()).then(|| {
            format!("The sun of {marks} depends on guessed heights; give the real ones before relying on a verdict.")
        })
    }

    fn headline(&self, noun: &str, letter: char, findings: Vec<Option<Finding>>) -> Option<String> {
        let marks = |wanted: Option<Finding>| {
            let numbers = (1..).zip(&findings).filter(|(_, finding)| **finding == wanted);
            let marks: Vec<_> = numbers.map(|(number, _)| format!("{letter}{number}")).collect();
            (!marks.is_empty()).then(|| marks.join(", "))
        };
        let below = marks(Some(Finding::Below)).map(|marks| match self.has_proposal {
            true => format!("The proposal leaves {marks} below a guideline of BRE 209."),
            false => format!("Nothing is proposed. As things are, a figure of {marks} is under BRE 209’s value."),
        });
        let undecided = marks(Some(Finding::Undecided))
            .map(|marks| format!("There is no verdict on {marks}, since two readings of BRE 209 differ."));
        let unjudged = marks(None).map(|marks| format!("There are no figures to judge for {marks}."));
        let mut sentences: Vec<_> = [below, undecided, unjudged].into_iter().flatten().collect();
        if sentences.is_empty() {
            sentences.push(match self.has_proposal {
                true => "Each figure meets BRE 209’s value, or keeps 0.8 of what it was.".into(),
                false => "Each figure meets BRE 209’s value.".into(),
            });
        }
        let plural = if findings.len() == 1 { "" } else { "s" };
        (!findings.is_empty()).then(|| format!("<b>{} {noun}{plural}.</b> {}", findings.len(), sentences.join(" ")))
    }

    fn sky_rows(&self, window: &WindowFigures) -> Vec<Row> {
        let row = |name: &str, season: usize| {
            Row::new(name, window.pair(|sun| sun.vertical_sky_component[season]), percent)
                .beside(format!("BRE 209: {SKY_COMPONENT}%"))
                .found(window.sky_finding(season, self.has_proposal))
        };
        let mut components = window.sun.iter().flatten().map(|sun| sun.vertical_sky_component);
        match components.any(|[in_leaf, bare]| bare - in_leaf >= 0.05) {
            true => vec![row("Vertical sky component, trees in leaf", 0), row("The same, trees bare", 1)],
            false => vec![row("Vertical sky component", 0)],
        }
    }

    fn sunlight_rows(&self, window: &WindowFigures) -> Vec<Row> {
        let kind = if self.options.weather.is_some() { "Probable" } else { "Possible" };
        let row = |(part, name): (usize, &str)| {
            let guideline = format!("BRE 209: {}%", SUNLIGHT[part]);
            Row::new(format!("{kind} sunlight, {name}"), window.pair(|sun| sun.sunlight_percent[part]), percent)
                .beside(if window.faces_the_sun { &guideline } else { "None, facing this way" })
                .found(window.sunlight_finding(part, self.has_proposal))
        };
        let loss = window.sunlight_loss_points.filter(|_| window.faces_the_sun).map(|points| {
            Row::of_text("Loss in the year", [String::new(), format!("{points:.1} points"), String::new()])
                .beside(format!("As recalled: {HARMLESS_POINTS} points"))
        });
        ["year", "winter"].into_iter().enumerate().map(row).chain(loss).collect()
    }

    /// EN 17037 is asked of one room of a new dwelling, so its hours are shown and not judged.
    fn hour_rows(&self, window: &WindowFigures) -> Vec<Row> {
        let name = format!("Sun on {}", self.day_name(self.test_day()));
        let equinox = Row::new(name, window.pair(|sun| sun.equinox_hours), duration);
        let mut rows = vec![equinox.beside("EN 17037, new homes: 1.5 h")];
        rows.extend(range_row(window, |sun| sun.equinox_hours_range));
        let high_sun = window.pair(|sun| sun.equinox_hours_above_10_deg);
        rows.push(Row::new(format!("That day’s sun above {LOWEST_SUN}°"), high_sun, duration));
        for (index, name) in self.other_days() {
            rows.push(Row::new(format!("Sun on {name}"), window.pair(|sun| sun.hours[index]), duration));
            rows.extend(range_row(window, |sun| sun.hours_ranges[index]));
        }
        rows
    }

    fn garden_rows(&self, garden: &GardenFigures) -> Vec<Row> {
        let area = |day: &str, values| Row::new(format!("Area with 2 h of sun on {day}"), values, percent);
        let mean = |day: &str, values| Row::new(format!("Mean sun on {day}"), values, duration);
        let test_day = self.day_name(self.test_day());
        let mut rows = vec![
            area(&test_day, garden.pair(|sun| sun.sunny_percent))
                .beside(format!("BRE 209: {SUNNY_GARDEN}%"))
                .found(garden.finding),
            Row::new(
                format!("The same, of sun above {LOWEST_SUN}°"),
                garden.pair(|sun| sun.sunny_percent_above_10_deg),
                percent,
            )
            .beside(format!("As recalled: {SUNNY_GARDEN}%"))
            .found(garden.finding),
            mean(&test_day, garden.pair(|sun| sun.mean_hours)),
        ];
        for (index, name) in self.other_days() {
            rows.push(area(&name, garden.pair(|sun| sun.sunny_percents[index])));
            rows.push(mean(&name, garden.pair(|sun| sun.hours[index])));
        }
        rows
    }

    fn test_day(&self) -> Date {
        test_day(self.year, self.position)
    }

    /// With its year, if that is not the study's.
    fn day_name(&self, date: Date) -> String {
        if date.year() == self.year { day(date) } else { format!("{} {}", day(date), date.year()) }
    }

    /// The study's dates but the test day, each with its index and its name.
    fn other_days(&self) -> impl Iterator<Item = (usize, String)> {
        let others = self.options.dates.iter().enumerate().filter(|(_, date)| **date != self.test_day());
        others.map(|(index, &date)| (index, self.day_name(date)))
    }

    fn article(&self, heading: &str, note: &str, rows: impl IntoIterator<Item = Row>) -> String {
        let cells = |Row { name, cells: [before, after, ratio], guideline, finding }| {
            let finding = match finding {
                None => "",
                Some(Finding::Meets) => r#"<span class="meets">Meets it</span>"#,
                Some(Finding::Keeps) => r#"<span class="keeps">No noticeable loss</span>"#,
                Some(Finding::Undecided) => r#"<span class="undecided">No verdict</span>"#,
                Some(Finding::Below) => r#"<span class="below">Below</span>"#,
            };
            let values = if self.has_proposal { vec![before, after, ratio] } else { vec![after] };
            [vec![name], values, vec![guideline, finding.into()]].concat()
        };
        let values: &[_] = if self.has_proposal { &["Before", "After", "Ratio"] } else { &["As it is"] };
        let head = [&["Figure"], values, &["Guideline", "Finding"]].concat();
        let table = table("figures", &head, rows.into_iter().map(cells));
        format!("<article><h3>{heading} <small>{note}</small></h3>{table}</article>")
    }
}

fn is_wide([low, high]: [f64; 2]) -> bool {
    high - low >= DOUBTFUL_HOURS
}

/// The fewest and the most hours of a day, if guessed heights matter on it.
fn range_row(window: &WindowFigures, range: impl Fn(&WindowSun) -> [f64; 2]) -> Option<Row> {
    let ranges = window.sun.each_ref().map(|sun| sun.as_ref().map(&range));
    let [before, after] =
        ranges.map(|range| range.map_or("–".into(), |[low, high]| format!("{low:.1} to {high:.1} h")));
    let row = Row::of_text("Its range, by guessed heights", [before, after, String::new()]);
    ranges.into_iter().flatten().any(is_wide).then_some(row)
}
