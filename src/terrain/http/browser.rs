//! Requests through a browser's `fetch`, which follows redirects and guards private networks itself.

use std::time::Duration;

use reqwest::{Response, Url, header::RANGE};

use super::answer::{Again, timed_out};
use crate::terrain::{Failure, Fault, OpenOptions};

const UNREACHABLE: &str = "the server could not be reached: the network is down, or it sends no CORS header";

pub struct Client(reqwest::Client);

impl Client {
    pub fn new(_: &OpenOptions) -> Result<Self, Failure> {
        Ok(Self(reqwest::Client::builder().build().map_err(|error| error.to_string())?))
    }

    /// Only the disk cache needs this.
    #[cfg(feature = "files")]
    pub fn version_of(&self, _: &Url) -> Option<String> {
        None
    }

    pub async fn send(&self, url: &Url, range: Option<&str>, timeout: Duration) -> Result<Response, (Failure, Again)> {
        let request = self.0.get(url.clone()).timeout(timeout);
        // Chromium's cache on Windows mixes up concurrent ranges of one file (protomaps/PMTiles, issue 445).
        let request =
            range.into_iter().fold(request, |request, range| request.header(RANGE, range).fetch_cache_no_store());
        request.send().await.map_err(|error| match error.is_timeout() {
            true => timed_out(timeout),
            false => (Failure::new(Fault::Unreachable, UNREACHABLE), Again::Soon),
        })
    }
}

/// The time from now until an HTTP date.
pub fn time_until(date: &str) -> Option<Duration> {
    let milliseconds = js_sys::Date::parse(date) - js_sys::Date::now();
    milliseconds.is_finite().then(|| Duration::from_millis(milliseconds as u64))
}
