//! A place's real sunrises and sunsets as an iCalendar file (RFC 5545).

use jiff::Timestamp;

use super::Place;
use crate::{
    sight::{SightError, Span},
    sun::Body,
};

/// The longest line in bytes.
const LINE: usize = 75;

impl Place {
    /// A calendar with two events on each of `days`: when the body first comes over the skyline, and when it last goes.
    /// If it never does either, one event over all the days says so, since a calendar without any cannot be imported.
    /// `name` is the place's, `made` the file's time stamp, and `clock` writes an instant in ISO 8601.
    pub fn calendar(
        &self,
        days: &[Span],
        name: &str,
        made: Timestamp,
        clock: impl Fn(Timestamp) -> String,
    ) -> Result<String, SightError> {
        let (at, name, body) = (self.position(), escaped(name), self.body());
        let stamp =
            |time: Timestamp| time.to_string().replace(['-', ':'], "").chars().take(15).collect::<String>() + "Z";
        let minute = |time| clock(time).chars().skip(11).take(5).collect::<String>();
        let [rise, set] = if body == Body::Sun { ["Sunrise", "Sunset"] } else { ["Moonrise", "Moonset"] };
        let mut lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Shadecast//EN"].map(String::from).to_vec();
        lines.push(format!("X-WR-CALNAME:The {body} at {name}"));
        let (heading, mut is_ever_up) = (lines.len(), false);
        for &day in days {
            let spans = self.intervals(day)?;
            is_ever_up |= !spans.is_empty();
            let rises = spans.iter().map(|span| span.start).find(|&start| start > day.start);
            let sets = spans.iter().map(|span| span.end).rfind(|&end| end < day.end);
            let listed: Vec<_> =
                spans.iter().map(|span| format!("{}-{}", minute(span.start), minute(span.end))).collect();
            for (title, time) in [(rise, rises), (set, sets)] {
                let Some(time) = time else { continue };
                // The same day and place give the same id, so a second import replaces the first.
                let id = format!("{title}-{}-{:.5}_{:.5}-{}m", stamp(day.start), at.lat, at.lon, self.height());
                lines.extend([
                    "BEGIN:VEVENT".into(),
                    format!("UID:{id}@shadecast"),
                    format!("DTSTAMP:{}", stamp(made)),
                    format!("DTSTART:{}", stamp(time)),
                    format!("DTEND:{}", stamp(time + jiff::SignedDuration::from_mins(1))),
                    format!("SUMMARY:{title} at {name}"),
                    format!("DESCRIPTION:The {body} is above the terrain {}.", listed.join("\\, ")),
                    format!("GEO:{:.6};{:.6}", at.lat, (at.lon + 180.0).rem_euclid(360.0) - 180.0),
                    "TRANSP:TRANSPARENT".into(),
                    "END:VEVENT".into(),
                ]);
            }
        }
        if let Some((first, last)) = days.first().zip(days.last()).filter(|_| lines.len() == heading) {
            let date = |time| clock(time).replace('-', "").chars().take(8).collect::<String>();
            lines.extend([
                "BEGIN:VEVENT".into(),
                format!("UID:{body}-{}-{:.5}_{:.5}-{}m@shadecast", stamp(first.start), at.lat, at.lon, self.height()),
                format!("DTSTAMP:{}", stamp(made)),
                format!("DTSTART;VALUE=DATE:{}", date(first.start)),
                format!("DTEND;VALUE=DATE:{}", date(last.end)),
                format!("SUMMARY:{} {body} at {name}", if is_ever_up { "Unbroken" } else { "No direct" }),
                "TRANSP:TRANSPARENT".into(),
                "END:VEVENT".into(),
            ]);
        }
        lines.push("END:VCALENDAR".into());
        Ok(lines.iter().map(|line| folded(line)).collect())
    }
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace(';', "\\;").replace(',', "\\,").replace(char::is_control, " ")
}

/// A line with its ending, continued on further ones where it is too long.
fn folded(line: &str) -> String {
    let (mut text, mut length) = (String::new(), 0);
    for letter in line.chars() {
        if length + letter.len_utf8() > LINE {
            text += "\r\n ";
            length = 1;
        }
        text.push(letter);
        length += letter.len_utf8();
    }
    text + "\r\n"
}

#[test]
fn a_name_stays_text_and_long_lines_fold_between_letters() {
    assert_eq!(escaped("a;b,c\\\r\nEND:VEVENT"), "a\\;b\\,c\\\\  END:VEVENT");
    let (line, text) = ("ö".repeat(100), folded(&"ö".repeat(100)));
    assert!(text.split("\r\n").all(|line| line.len() <= LINE) && text.replace("\r\n ", "") == line + "\r\n");
}
