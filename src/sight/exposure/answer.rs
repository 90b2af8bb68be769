//! The sun of one row of a table, and the columns that it fills.

use jiff::Timestamp;
use serde_json::Value;

use crate::sight::{Span, Stand, rounding::rounded};

/// The sun that a [`Site`](super::Site) gets. Hours and shares are of its places that have ground, and NaN if none has.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exposure {
    /// The mean hours of direct sun.
    pub hours: f64,
    /// The same if the buildings whose heights are guessed are high, and if they are low.
    pub hours_range: [f64; 2],
    /// The hours of its darkest place.
    pub min_hours: f64,
    /// The hours of its sunniest place.
    pub max_hours: f64,
    /// From the first instant at which any of it has sun to the last.
    pub sunlit: Option<Span>,
    /// The share of it that gets some sun, and at least the hours that are enough.
    pub sun_share: f64,
    /// The share of it that has no ground.
    pub unknown_share: f64,
    /// The mean [vertical sky component](crate::sight::Place::vertical_sky_component), with trees as they are when the
    /// period begins. It is NaN for a site that faces no way.
    pub sky_component: f64,
    /// What it stands on, unless none of it has ground.
    pub stands_on: Option<Stand>,
}

impl Exposure {
    /// The names under which a table gets its hours and times. The last four are for lines and polygons.
    pub const COLUMNS: [&str; 7] =
        ["sun_hours", "first_sun", "last_sun", "min_sun_hours", "max_sun_hours", "sun_share", "unknown_share"];

    /// A value for each of [`Exposure::COLUMNS`]. `clock` writes an instant.
    pub fn cells(&self, clock: impl Fn(Timestamp) -> String) -> Vec<Value> {
        let [first, last] = [self.sunlit.map(|span| span.start), self.sunlit.map(|span| span.end)];
        let rest = [self.min_hours, self.max_hours, self.sun_share, self.unknown_share].map(thousandths);
        [thousandths(self.hours), first.map(&clock).into(), last.map(&clock).into()].into_iter().chain(rest).collect()
    }
}

fn thousandths(value: f64) -> Value {
    rounded(value, 3).into()
}

/// The columns that a table gains. Those that none of its rows has a use for are left out.
#[derive(Clone, Copy, Debug)]
pub struct Columns {
    has_shapes: bool,
    has_windows: bool,
    has_range: bool,
}

impl Columns {
    /// For the answers of a table, which may have lines or polygons.
    pub fn of(answers: impl IntoIterator<Item = Exposure>, has_shapes: bool) -> Self {
        let mut columns = Self { has_shapes, has_windows: false, has_range: false };
        for Exposure { sky_component, hours_range: [low, high], .. } in answers {
            columns.has_windows |= !sky_component.is_nan();
            columns.has_range |= low < high;
        }
        columns
    }

    /// The same with the column of windows, if the table has any, even where none has an answer.
    pub fn with_windows(self, has_windows: bool) -> Self {
        Self { has_windows: self.has_windows || has_windows, ..self }
    }

    /// Their names.
    pub fn names(self) -> Vec<&'static str> {
        self.chosen(
            Exposure::COLUMNS.into(),
            "vertical_sky_component",
            Stand::COLUMN,
            ["sun_hours_low", "sun_hours_high"],
        )
    }

    /// A row's value in each. `clock` writes an instant.
    pub fn cells(self, row: &Exposure, clock: impl Fn(Timestamp) -> String) -> Vec<Value> {
        let stand = row.stands_on.map(Stand::name).into();
        self.chosen(row.cells(clock), rounded(row.sky_component, 2).into(), stand, row.hours_range.map(thousandths))
    }

    fn chosen<T>(self, mut usual: Vec<T>, of_windows: T, stand: T, range: [T; 2]) -> Vec<T> {
        usual.truncate(if self.has_shapes { Exposure::COLUMNS.len() } else { 3 });
        usual.extend(self.has_windows.then_some(of_windows));
        usual.push(stand);
        usual.extend(range.into_iter().filter(|_| self.has_range));
        usual
    }
}
