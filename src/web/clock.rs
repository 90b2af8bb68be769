//! The clock of an IANA time zone. Its rules are the browser's or Node's, so no module carries a database of zones.

use std::{cell::OnceCell, rc::Rc};

use jiff::{SignedDuration, Timestamp, tz::Offset};
use js_sys::JsString;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::{
    thrown::{Thrown, message_of},
    values::unix_ms,
};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Intl)]
    #[derive(Clone)]
    type DateTimeFormat;

    #[wasm_bindgen(constructor, catch, js_namespace = Intl)]
    fn new(locale: &str, options: JsValue) -> Result<DateTimeFormat, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn format(this: &DateTimeFormat, unix_ms: f64) -> Result<JsString, JsValue>;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FormatOptions<'a> {
    time_zone: &'a str,
    time_zone_name: &'a str,
}

/// The library's functions take clocks that cannot fail. So this clock notes its first failure, and exists only within
/// [`Clock::read`], which then throws that failure in place of the result. Clones share the failure.
#[derive(Clone)]
pub struct Clock {
    format: DateTimeFormat,
    failure: Rc<OnceCell<String>>,
}

impl Clock {
    /// The result of `work` with the clock of a zone such as `Europe/Vienna`.
    pub fn read<T>(zone: &str, work: impl FnOnce(&Self) -> Result<T, Thrown>) -> Result<T, Thrown> {
        let clock = Self::of(zone)?;
        let result = work(&clock);
        clock.check(zone).and(result)
    }

    /// [`Clock::read`] for work that waits.
    pub async fn read_async<T>(zone: &str, work: impl AsyncFnOnce(&Self) -> Result<T, Thrown>) -> Result<T, Thrown> {
        let clock = Self::of(zone)?;
        let result = work(&clock).await;
        clock.check(zone).and(result)
    }

    fn of(zone: &str) -> Result<Self, Thrown> {
        let options = serde_wasm_bindgen::to_value(&FormatOptions { time_zone: zone, time_zone_name: "longOffset" })?;
        let format = DateTimeFormat::new("en", options).map_err(|thrown| unusable(zone, &message_of(thrown)))?;
        Ok(Self { format, failure: Rc::default() })
    }

    fn check(self, zone: &str) -> Result<(), Thrown> {
        self.failure.get().map_or(Ok(()), |reason| Err(unusable(zone, reason)))
    }

    /// By how much the clock is ahead of UTC at an instant.
    pub fn offset(&self, at: Timestamp) -> Offset {
        let text = self.format.format(unix_ms(at)).map(String::from).map_err(message_of);
        let offset = text.and_then(|text| offset_in(&text).ok_or_else(|| format!("\"{text}\" has no offset from GMT")));
        offset.unwrap_or_else(|reason| {
            self.failure.get_or_init(|| reason);
            Offset::UTC
        })
    }

    /// An instant in ISO 8601, to the second and with the zone's offset in whole minutes.
    pub fn iso(&self, at: Timestamp) -> String {
        let offset = self.offset(at);
        let odd_seconds = SignedDuration::from_secs((offset.seconds() % 60).into());
        format!("{:.0}", at.display_with_offset(offset - odd_seconds))
    }
}

/// Reads the end of a text such as `1/1/2026, GMT+05:30`. Old local times have seconds too, and `GMT` alone is UTC.
fn offset_in(text: &str) -> Option<Offset> {
    let mut signed = text.rsplit_once("GMT")?.1.chars();
    let sign = match signed.next() {
        None => return Some(Offset::UTC),
        Some('+') => 1,
        Some('-' | '−') => -1,
        Some(_) => return None,
    };
    let parts = signed.as_str().split(':').zip([3600, 60, 1]);
    let seconds: Option<i32> = parts.map(|(part, unit)| Some(i32::from(part.parse::<u8>().ok()?) * unit)).sum();
    Offset::from_seconds(sign * seconds?).ok()
}

fn unusable(zone: &str, reason: &str) -> Thrown {
    let remedy = "Give an IANA zone such as Europe/Vienna";
    let message = format!("cannot read the clock of the time zone \"{zone}\": {reason}. {remedy}");
    Thrown::again(js_sys::RangeError::new(&message)).with("code", "time-zone")
}
