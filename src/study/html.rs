//! Pieces of the page.

use jiff::civil::Date;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Anybody's text, safe within an element.
pub fn text(plain: &str) -> String {
    plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Anybody's text as a string of a style sheet, which it cannot end.
pub fn css_string(plain: &str) -> String {
    let escaped = |letter: char| match letter.is_alphanumeric() {
        true => letter.to_string(),
        false => format!("\\{:x} ", u32::from(letter)),
    };
    format!("\"{}\"", plain.chars().map(escaped).collect::<String>())
}

/// Such as `21 March`.
pub fn day(date: Date) -> String {
    format!("{} {}", date.day(), MONTHS[date.month() as usize - 1])
}

/// A whole number, with commas between its thousands.
pub fn whole(value: f64) -> String {
    match value.round() as i64 {
        large @ 1000.. => format!("{},{:03}", whole((large / 1000) as f64), large % 1000),
        small => small.to_string(),
    }
}

pub fn duration(hours: f64) -> String {
    let minutes = (hours * 60.0).round() as u64;
    format!("{} h {:02} min", minutes / 60, minutes % 60)
}

pub fn percent(value: f64) -> String {
    if value.is_nan() { "–".into() } else { format!("{value:.1}%") }
}

/// Each item in an element.
pub fn each(tag: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| format!("<{tag}>{}</{tag}>", item.as_ref())).collect()
}

/// A table from cells that are HTML already. The first of each row heads it.
pub fn table(class: &str, head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows = rows.into_iter().map(|row| format!(r#"<th scope="row">{}</th>{}"#, row[0], each("td", &row[1..])));
    format!(
        r#"<table class="{class}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>"#,
        each("th", head),
        each("tr", rows)
    )
}
