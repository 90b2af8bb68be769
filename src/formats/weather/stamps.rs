//! The dates and times of a weather file's records, as they are written.

use crate::formats::points::parse_number;

/// A date and a time of day.
#[derive(Clone, Copy)]
pub struct Stamp {
    /// In the file's order. Only the whole file shows whether the day or the month comes first.
    pub date: [i32; 3],
    /// From midnight, up to 24 hours.
    pub minute: i32,
    /// Minutes by which its clock is ahead of UTC, if it says so.
    pub ahead: Option<i32>,
}

/// Stands for the year in a file that has none. It shows that the year comes first.
const ANY_YEAR: i32 = 2001;

/// Where a row has its date and time.
pub enum Clock {
    /// EPW numbers the hour that a record lies in, and has so many records in each.
    Epw { records_an_hour: usize },
    /// A column for each part.
    Parts { month: usize, day: usize, hour: usize, minute: Option<usize> },
    /// As text, in one column or in two.
    Text(Vec<usize>),
}

impl Clock {
    /// The clock of a header with these plain names.
    pub fn among(names: &[String]) -> Option<Self> {
        let exactly = |wanted: &[&str]| names.iter().position(|name| wanted.contains(&&**name));
        let parts = [&["month", "mo", "m"][..], &["day", "dy", "dm"], &["hour", "hr", "h"]].map(exactly);
        if let [Some(month), Some(day), Some(hour)] = parts {
            return Some(Self::Parts { month, day, hour, minute: exactly(&["minute", "min"]) });
        }
        let beginning = |starts: &[&str]| {
            starts.iter().find_map(|start| names.iter().position(|name| name.starts_with(start) && name != "timezone"))
        };
        let date = beginning(&["date"]);
        let time = beginning(&["time", "observation", "periodend", "periodstart", "localtime", "hour"]);
        let columns: Vec<_> = date.into_iter().chain(time).collect();
        (!columns.is_empty()).then_some(Self::Text(columns))
    }

    /// The stamp of a row that has `index` records before it.
    pub fn read(&self, row: &[String], index: usize) -> Option<Stamp> {
        let part = |column: usize| parse_number(row.get(column)?).filter(|part| (0.0..=60.0).contains(part));
        let (month, day, minute) = match *self {
            Self::Epw { records_an_hour } => {
                let share = (index % records_an_hour + 1) as f64 / records_an_hour as f64;
                (part(1)?, part(2)?, (part(3)? - 1.0 + share) * 60.0)
            }
            Self::Parts { month, day, hour, minute } => {
                (part(month)?, part(day)?, part(hour)? * 60.0 + minute.map_or(Some(0.0), part)?)
            }
            Self::Text(ref columns) => {
                let cells: Option<Vec<_>> = columns.iter().map(|&column| row.get(column).map(String::as_str)).collect();
                return parse(&cells?.join(" "));
            }
        };
        Some(Stamp { date: [ANY_YEAR, month as i32, day as i32], minute: minute.round() as i32, ahead: None })
    }
}

/// Such as `01/31/1988 24:00`, `31-Jan-88 1:00 PM`, `20180131:2310` or `2018-01-31T23:00:00+01:00`. Of a period, which
/// has two joined by a slash, it is the start.
fn parse(text: &str) -> Option<Stamp> {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let mut text = text.to_ascii_lowercase();
    if let Some(slash) = text.find(':').and_then(|colon| Some(colon + text[colon..].find('/')?)) {
        text.truncate(slash);
    }
    let sign = text.find(':').and_then(|colon| Some(colon + text[colon..].find(['+', '-'])?));
    let (text, offset) = text.split_at(sign.unwrap_or(text.len()));
    let words: Vec<_> = text.split(|mark: char| !mark.is_ascii_alphabetic()).collect();
    let ahead = match sign {
        Some(_) => Some(minutes_ahead(offset)?),
        None => words.iter().any(|word| ["z", "utc"].contains(word)).then_some(0),
    };
    let named_month = words.iter().find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)));
    let numbers = integers(text)?;
    let (date, time) = match (named_month, &numbers[..]) {
        (Some(month), &[1000..=9999, day, ref time @ ..] | &[day, _, ref time @ ..]) => {
            ([ANY_YEAR, month as i32 + 1, day], time)
        }
        (None, &[date @ 10_000_000..100_000_000, ref time @ ..]) => {
            ([date / 10_000, date / 100 % 100, date % 100], time)
        }
        (None, &[first, second, third, ref time @ ..]) => ([first, second, third], time),
        _ => return None,
    };
    let (hour, minute) = match *time {
        // Spreadsheets leave out midnight.
        [] => (0, 0),
        [both] if numbers.len() == 2 => (both / 100, both % 100),
        [hour] => (hour, 0),
        [hour, minute, ..] => (hour, minute),
    };
    let hour = match words.iter().find(|word| ["am", "pm"].contains(word)) {
        Some(&"am") => hour % 12,
        Some(_) => hour % 12 + 12,
        None => hour,
    };
    (hour <= 24 && minute <= 60).then(|| Stamp { date, minute: hour * 60 + minute, ahead })
}

fn integers(text: &str) -> Option<Vec<i32>> {
    let parts = text.split(|mark: char| !mark.is_ascii_digit()).filter(|part| !part.is_empty());
    parts.map(|part| part.parse().ok()).collect()
}

/// An offset from UTC such as `+05:30`, `-0700` or `+1`.
pub fn minutes_ahead(text: &str) -> Option<i32> {
    let minutes = match integers(text)?[..] {
        [hours @ 0..=14] => hours * 60,
        [both @ 100..=1400] => both / 100 * 60 + both % 100,
        [hours @ 0..=14, minutes @ 0..60] => hours * 60 + minutes,
        _ => return None,
    };
    Some(if text.starts_with('-') { -minutes } else { minutes })
}
