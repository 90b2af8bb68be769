//! A file on a server, of which only the needed ranges are fetched.
//!
//! The readers cannot wait, least of all in a browser. So a read of bytes that are not here yet fails, and notes what
//! it missed. [`fetching`] then fetches all of that at once, and runs the reader again.

use std::{
    cell::RefCell,
    collections::HashSet,
    io::{self, Read, Seek, SeekFrom},
    sync::Arc,
};

use futures::future::try_join_all;

use super::input::Input;
use crate::{
    platform::offload,
    terrain::{
        Failure, Fault, OpenOptions, Ranges, Shareable, TerrainError,
        cache::Cache,
        http::{Http, HttpFile},
        name_of,
        shelf::Shelf,
    },
};

/// Headers are read in pages of so many bytes, and of a long one up to so many pages at once.
const PAGE: u64 = 1 << 16;
const MOST_PAGES: u64 = 32;

/// The bytes of one file that stay in memory, beside the disk cache.
const CACHED_BYTES: usize = 96 << 20;

/// The most times that a reader is run, and the most bytes that are fetched for it at once.
const MAX_ROUNDS: usize = 64;
const MAX_AT_ONCE: u64 = 64 << 20;

/// Stands for a file's length, which a server need not tell a web page. A file that is cut short shows when it is read.
const UNKNOWN_LENGTH: u64 = 1 << 52;

/// What the disk cache calls a file's version, with a line break and its first page.
const HEAD: &str = "head";

/// An offset and a length.
type Range = (u64, u64);

thread_local!(static MISSED: RefCell<Vec<(Arc<RemoteFile>, Range)>> = const { RefCell::new(Vec::new()) });

pub struct RemoteFile {
    file: HttpFile,
    head: Arc<Vec<u8>>,
    /// A range that is cut short is the end of the file.
    ranges: Cache<Arc<Vec<u8>>, Range>,
    shelf: Shelf,
}

impl RemoteFile {
    /// Fetches its first page. That and the server's name for its version choose the ranges in the disk cache, so those
    /// of a file that has changed are not used. If the server cannot be reached, the version that was last seen is.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub async fn open(http: Http, url: &str, options: &OpenOptions) -> Result<Arc<Self>, Failure> {
        let (file, last_seen) = (HttpFile { http, url: url.into() }, Shelf::of(url, options));
        let seen = match file.fetch(0, PAGE).await {
            Ok(head) => {
                let seen = [file.version().unwrap_or_default().as_bytes(), b"\n", &head].concat();
                last_seen.keep(HEAD, &seen);
                seen
            }
            Err(failure) if matches!(failure.fault, None | Some(Fault::Refused | Fault::Missing)) => {
                return Err(failure);
            }
            Err(failure) => last_seen.read(HEAD).ok_or(failure)?,
        };
        let mut checksum = flate2::Crc::new();
        checksum.update(&seen);
        let head = seen.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default().into();
        let shelf = Shelf::of(&format!("{url} {}", checksum.sum()), options);
        let ranges = Cache::weighing(CACHED_BYTES, |bytes: &Arc<Vec<u8>>| bytes.len() + 4096);
        Ok(Arc::new(Self { file, head: Arc::new(head), ranges, shelf }))
    }

    /// The range, if it has been fetched. Otherwise it and the `following` ones of its length are noted as missed.
    fn known(self: &Arc<Self>, range: Range, following: impl FnOnce() -> u64) -> io::Result<Arc<Vec<u8>>> {
        let known = if range == (0, PAGE) { Some(self.head.clone()) } else { self.ranges.peek(range) };
        known.ok_or_else(|| {
            let wanted = (0..=following()).map(|next| (self.clone(), (range.0 + next * range.1, range.1)));
            MISSED.with_borrow_mut(|missed| missed.extend(wanted));
            io::Error::other("it has yet to be fetched")
        })
    }

    async fn fetch(self: Arc<Self>, range @ (offset, length): Range) -> Result<(), TerrainError> {
        let (remote, name) = (self.clone(), format!("{offset}+{length}.range"));
        let request = async move {
            let (shelf, kept_as) = (remote.shelf.clone(), name.clone());
            if let Some(bytes) = offload(move || shelf.read(&kept_as)).await {
                return Ok(Arc::new(bytes));
            }
            let bytes = remote.file.fetch(offset, length).await.map_err(|failure| failure.of_source(&remote.name()))?;
            let shelf = remote.shelf.clone();
            Ok(offload(move || {
                // The rest of a file that is still being uploaded may come later.
                if bytes.len() as u64 == length || length == PAGE {
                    shelf.keep(&name, &bytes);
                }
                Arc::new(bytes)
            })
            .await)
        };
        self.ranges.get(range, Box::pin(request)).await.map(drop)
    }

    fn name(&self) -> String {
        name_of(&self.file.url)
    }
}

/// What `read` gives once it has all that it needs of files on servers. It must read them on its own thread.
pub async fn fetching<T: Shareable + 'static>(
    read: impl Fn() -> T + Clone + Shareable + 'static,
) -> Result<T, TerrainError> {
    let mut name = String::new();
    for _ in 0..MAX_ROUNDS {
        let read = read.clone();
        let (result, mut missed) = offload(move || {
            MISSED.take();
            (read(), MISSED.take())
        })
        .await;
        let Some((first, _)) = missed.first() else { return Ok(result) };
        name = first.name();
        let (mut seen, mut bytes) = (HashSet::new(), 0);
        missed.retain(|(file, range)| {
            let is_taken = bytes < MAX_AT_ONCE && seen.insert((Arc::as_ptr(file) as usize, *range));
            bytes += if is_taken { range.1 } else { 0 };
            is_taken
        });
        try_join_all(missed.into_iter().map(|(file, range)| file.fetch(range))).await?;
    }
    Err(TerrainError::of_source(name, "its file is not laid out for reading in parts; download it"))
}

/// Reads a file on a server.
pub struct RemoteInput {
    pub file: Arc<RemoteFile>,
    pub position: u64,
}

impl Input for RemoteInput {
    fn piece(&mut self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let is_possible = length > 0 && offset.max(length) < UNKNOWN_LENGTH;
        let bytes = if is_possible { self.file.known((offset, length), || 0)? } else { Arc::default() };
        if bytes.len() as u64 == length { Ok(bytes.to_vec()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

impl Read for RemoteInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let page = self.position.min(UNKNOWN_LENGTH) / PAGE;
        // The longer a header has been, the more of it is asked for.
        let is_known = |&before: &u64| self.file.ranges.peek((before * PAGE, PAGE)).is_some();
        let bytes = self.file.known((page * PAGE, PAGE), || {
            (0..page).rev().take(MOST_PAGES as usize).take_while(is_known).count() as u64
        })?;
        let count = bytes.get((self.position % PAGE) as usize..).unwrap_or_default().read(buffer)?;
        self.position = self.position.saturating_add(count as u64);
        Ok(count)
    }
}

impl Seek for RemoteInput {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
            SeekFrom::End(step) => UNKNOWN_LENGTH.saturating_add_signed(step),
        };
        Ok(self.position)
    }
}
