//! Requests to one source: how many at once, when to ask again, and when to give up.

mod answer;
#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod client;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use answer::Again;
use async_lock::Semaphore;
use client::Client;
use reqwest::Url;
use web_time::Instant;

use super::{Failure, Fault, OpenOptions, Ranges, Task, TerrainError, TileStore};
use crate::{geo::TileId, platform::sleep};

/// The waits before the second and the third attempt.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1200)];
const MAX_CONCURRENT_REQUESTS: usize = 12;

/// An HTTP client with bounded concurrency and retries. Dropping a request's future aborts it.
#[derive(Clone)]
pub struct Http(Arc<Shared>);

struct Shared {
    client: Client,
    permits: Semaphore,
    timeout: Duration,
    health: Mutex<Health>,
}

/// What all requests learn from each other.
#[derive(Default)]
struct Health {
    /// Counts the answers that were of use.
    answers: u64,
    /// Counts the time-outs during which no such answer came.
    stalls: u64,
    /// The server has asked to be left alone until then.
    resting_until: Option<Instant>,
}

impl Http {
    pub fn new(options: &OpenOptions) -> Result<Self, Failure> {
        Ok(Self(Arc::new(Shared {
            client: Client::new(options)?,
            permits: Semaphore::new(MAX_CONCURRENT_REQUESTS),
            timeout: options.timeout,
            health: Mutex::default(),
        })))
    }

    /// The body at `url`, or `None` if the server has no such thing.
    pub async fn get(&self, url: &str) -> Result<Option<Vec<u8>>, Failure> {
        self.get_part(url, None).await
    }

    /// The body at `url`, which must exist. `range` is the value of a `Range` header.
    pub(super) async fn require(&self, url: &str, range: Option<&str>) -> Result<Vec<u8>, Failure> {
        let nothing = || Failure::new(Fault::Missing, "the server has nothing at that address");
        self.get_part(url, range).await?.ok_or_else(nothing)
    }

    async fn get_part(&self, url: &str, range: Option<&str>) -> Result<Option<Vec<u8>>, Failure> {
        let url = Url::parse(url).map_err(|error| format!("its address is not a URL ({error})"))?;
        let origin = Some(url.origin().ascii_serialization());
        let (stalls, mut delays) = (self.health().stalls, RETRY_DELAYS.into_iter());
        loop {
            let answers = self.health().answers;
            let (failure, again) = match self.attempt(&url, range, stalls).await {
                Ok(body) => return Ok(body),
                Err(setback) => setback,
            };
            match again {
                // Taking turns under a rate limit uses up no attempt, as long as others get through.
                Again::After(_) if self.health().answers > answers => {}
                Again::After(_) if delays.next().is_some() => {}
                Again::Soon if delays.len() > 0 => sleep(delays.next().unwrap_or_default()).await,
                _ => return Err(Failure { origin, ..failure }),
            }
        }
    }

    /// `stalls` is their count when the request was first made.
    async fn attempt(&self, url: &Url, range: Option<&str>, stalls: u64) -> Result<Option<Vec<u8>>, (Failure, Again)> {
        let _permit = self.0.permits.acquire().await;
        while let Some(rest) = self.rest() {
            sleep(rest).await;
        }
        // Those that queued behind a stalled request would only wait as long again.
        if self.health().stalls > stalls {
            return Err(answer::timed_out(self.0.timeout));
        }
        let answers = self.health().answers;
        let result = match self.0.client.send(url, range, self.0.timeout).await {
            Ok(response) => answer::read(response, range.is_some(), self.0.timeout).await,
            Err(setback) => Err(setback),
        };
        let mut health = self.health();
        match &result {
            Ok(_) => health.answers += 1,
            Err((_, Again::After(wait))) => {
                health.resting_until = health.resting_until.max(Some(Instant::now() + *wait))
            }
            Err((Failure { fault: Some(Fault::Timeout), .. }, _)) if health.answers == answers => health.stalls += 1,
            Err(_) => {}
        }
        result
    }

    fn rest(&self) -> Option<Duration> {
        self.health().resting_until?.checked_duration_since(Instant::now()).filter(|rest| !rest.is_zero())
    }

    fn health(&self) -> MutexGuard<'_, Health> {
        self.0.health.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Tiles behind a URL template.
pub struct HttpStore {
    pub http: Http,
    pub template: String,
}

impl TileStore for HttpStore {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        Box::pin(async move { self.http.get(&id.fill(&self.template)).await.map_err(|failure| failure.of_tile(id)) })
    }
}

/// One file on a server.
pub struct HttpFile {
    pub http: Http,
    pub url: String,
}

#[cfg(feature = "files")]
impl HttpFile {
    /// What its server calls the state in which its beginning was read.
    pub fn version(&self) -> Option<String> {
        self.http.0.client.version_of(&Url::parse(&self.url).ok()?)
    }
}

impl Ranges for HttpFile {
    fn read(&self, offset: u64, length: u64) -> Task<'_, Result<Vec<u8>, String>> {
        Box::pin(async move { self.fetch(offset, length).await.map_err(|failure| failure.reason) })
    }

    fn fetch(&self, offset: u64, length: u64) -> Task<'_, Result<Vec<u8>, Failure>> {
        Box::pin(
            async move { self.http.require(&self.url, Some(&format!("bytes={offset}-{}", offset + length - 1))).await },
        )
    }
}
