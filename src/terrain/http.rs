use std::{sync::Arc, time::Duration};

use async_lock::Semaphore;
use reqwest::{Client, Url, header::RANGE};

use super::{OpenOptions, Ranges, Task, TerrainError, TileStore};
use crate::{geo::TileId, platform::sleep};

/// The waits before the second and the third attempt.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1200)];
const MAX_CONCURRENT_REQUESTS: usize = 12;

pub const NOTHING_THERE: &str = "the server has nothing at that address";

/// An HTTP client with bounded concurrency and retries. Dropping a request's future aborts it.
#[derive(Clone)]
pub struct Http {
    client: Client,
    permits: Arc<Semaphore>,
    offline: bool,
    timeout: Duration,
}

struct Failure {
    reason: String,
    /// Whether asking again may help.
    passing: bool,
}

impl Http {
    pub fn new(options: &OpenOptions) -> Result<Self, String> {
        Ok(Self {
            client: client(options.offline).map_err(|error| error.to_string())?,
            permits: Arc::new(Semaphore::new(MAX_CONCURRENT_REQUESTS)),
            offline: options.offline,
            timeout: options.timeout,
        })
    }

    /// The body at `url`, or `None` if the server has no such thing.
    pub async fn get(&self, url: &str) -> Result<Option<Vec<u8>>, String> {
        self.get_part(url, None).await
    }

    /// As [`Http::get`], but only the bytes that the value of a `Range` header names.
    async fn get_part(&self, url: &str, range: Option<&str>) -> Result<Option<Vec<u8>>, String> {
        let url = Url::parse(url).map_err(|error| format!("{url} is not a URL ({error})"))?;
        // Queries are left out of messages, since they often hold a key.
        let name = format!("{}{}", url.origin().ascii_serialization(), url.path());
        if self.offline && !is_loopback(&url) {
            return Err(format!(
                "{name} is not cached, and cannot be fetched offline; go online or use `--dem sample`"
            ));
        }
        let mut delays = RETRY_DELAYS.into_iter();
        loop {
            let failure = match self.attempt(url.clone(), range).await {
                Ok(body) => return Ok(body),
                Err(failure) => failure,
            };
            match delays.next() {
                Some(delay) if failure.passing => sleep(delay).await,
                _ => return Err(format!("{name} {}", failure.reason)),
            }
        }
    }

    async fn attempt(&self, url: Url, range: Option<&str>) -> Result<Option<Vec<u8>>, Failure> {
        let request = range.into_iter().fold(self.client.get(url), |request, range| request.header(RANGE, range));
        let _permit = self.permits.acquire().await;
        let broken = |error: reqwest::Error| Failure {
            reason: if error.is_timeout() {
                format!("timed out after {} s", self.timeout.as_secs_f32())
            } else if error.is_body() || error.is_decode() {
                "broke off its answer".into()
            } else {
                UNREACHABLE.into()
            },
            passing: true,
        };
        let response = request.timeout(self.timeout).send().await.map_err(broken)?;
        match response.status().as_u16() {
            // S3 answers 403 for a key that does not exist.
            204 | 403 | 404 => Ok(None),
            416 if range.is_some() => Ok(Some(Vec::new())),
            200 if range.is_some() => {
                Err(Failure { reason: "ignores range requests, which PMTiles needs".into(), passing: false })
            }
            200..300 => Ok(Some(response.bytes().await.map_err(broken)?.into())),
            status => Err(Failure {
                reason: format!("answered HTTP {}", response.status()),
                passing: matches!(status, 408 | 429 | 500..),
            }),
        }
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

#[cfg(target_arch = "wasm32")]
const UNREACHABLE: &str = "could not be reached: the network is down, or the server sends no CORS header";
#[cfg(not(target_arch = "wasm32"))]
const UNREACHABLE: &str = "could not be reached; check the address and the network";

#[cfg(target_arch = "wasm32")]
fn client(_offline: bool) -> reqwest::Result<Client> {
    Client::builder().build()
}

#[cfg(not(target_arch = "wasm32"))]
fn client(offline: bool) -> reqwest::Result<Client> {
    let within_origin = reqwest::redirect::Policy::custom(|attempt| match attempt.previous() {
        [first, ..] if first.origin() == attempt.url().origin() && attempt.previous().len() < 5 => attempt.follow(),
        _ => attempt.stop(),
    });
    let builder =
        Client::builder().user_agent(concat!("shadecast/", env!("CARGO_PKG_VERSION"))).redirect(within_origin);
    if offline { builder.no_proxy() } else { builder }.build()
}

/// Tiles behind a URL template.
pub struct HttpStore {
    pub http: Http,
    pub template: String,
}

impl TileStore for HttpStore {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        Box::pin(async move {
            self.http.get(&id.fill(&self.template)).await.map_err(|reason| TerrainError::of_tile(id, reason))
        })
    }
}

/// One file on a server.
pub struct HttpFile {
    pub http: Http,
    pub url: String,
}

impl Ranges for HttpFile {
    fn read(&self, offset: u64, length: u64) -> Task<'_, Result<Vec<u8>, String>> {
        Box::pin(async move {
            let range = format!("bytes={offset}-{}", offset + length - 1);
            self.http.get_part(&self.url, Some(&range)).await?.ok_or(NOTHING_THERE.into())
        })
    }
}
