//! What is kept on disk of a remote source, in `ROOT/v1-HASH`, where HASH is the 64-bit FNV-1a of its address.
//!
//! | File | Holds |
//! |---|---|
//! | `Z/X/Y.tile` | A tile as it was sent. Its time is that of its last use |
//! | `Z/X/Y.missing` | Nothing: at its time, the source had no such tile |
//! | `description.json` | The TileJSON that was last found at the address |
//! | Others | What a [`Shelf`](super::shelf::Shelf) holds |

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, SystemTime},
};

use super::{Fault, OpenOptions, Task, TerrainError, TileJson, TileStore, cache::Cache, decode::decode};
use crate::{geo::TileId, platform::offload};

const PREFIX: &str = "v1-";
const DESCRIPTION: &str = "description.json";

/// A tile that was missing is asked for again after this long.
const MISS_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// An empty file counts as so many bytes, so that the limit bounds those too.
const LEAST_SIZE: u64 = 512;

/// A remote store behind the disk cache, if there is one.
pub fn cached(store: impl TileStore + 'static, address: &str, options: &OpenOptions) -> Arc<dyn TileStore> {
    let Some(disk) = Disk::of(address, options) else { return Arc::new(store) };
    Arc::new(DiskCache { remote: Arc::new(store), disk: Arc::new(disk), in_flight: Cache::new(0) })
}

/// A full or read-only disk costs only the keeping.
pub fn keep_description(address: &str, description: &TileJson, options: &OpenOptions) {
    if let (Some(disk), Ok(text)) = (Disk::of(address, options), serde_json::to_vec(description)) {
        disk.write(&disk.folder.join(DESCRIPTION), &text).ok();
    }
}

pub fn kept_description(address: &str, options: &OpenOptions) -> Option<TileJson> {
    TileJson::parse(&fs::read(Disk::of(address, options)?.folder.join(DESCRIPTION)).ok()?).ok()
}

/// A store in front of a remote one. Only whole, decodable tiles are kept, and the least recently used go first.
struct DiskCache {
    remote: Arc<dyn TileStore>,
    disk: Arc<Disk>,
    /// Lets concurrent readers share a request.
    in_flight: Cache<Option<Vec<u8>>>,
}

pub(super) struct Disk {
    root: PathBuf,
    pub folder: PathBuf,
    /// Bounds the bytes of all sources under `root` together.
    pub limit: u64,
    /// Bytes under `root`, counted at the first write.
    used: Mutex<Option<u64>>,
    /// The misses of a source that has never had a tile are not believed: its server may just have been mended.
    has_tiles: AtomicBool,
}

impl DiskCache {
    /// Asks the remote store, and keeps its answer if the disk can.
    fn fetch(&self, id: TileId) -> Task<'static, Result<Option<Vec<u8>>, TerrainError>> {
        let (remote, disk) = (self.remote.clone(), self.disk.clone());
        Box::pin(async move {
            let answer = remote.read(id).await?;
            offload(move || {
                let [tile, miss] = disk.paths(id);
                let (kept, outdated) = if answer.is_some() { (tile, miss) } else { (miss, tile) };
                if let Some(bytes) = &answer {
                    decode(bytes, None).map_err(|reason| TerrainError::of_tile(id, reason))?;
                    disk.has_tiles.store(true, Relaxed);
                }
                fs::remove_file(outdated).ok();
                disk.write(&kept, answer.as_deref().unwrap_or_default()).ok();
                Ok(answer)
            })
            .await
        })
    }
}

impl TileStore for DiskCache {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        let (disk, fetch) = (self.disk.clone(), self.fetch(id));
        let request = async move {
            match offload(move || (read_and_touch(&disk.paths(id)[0]).ok(), disk.missing_for(id))).await {
                (Some(bytes), _) => Ok(Some(bytes)),
                (_, Some(age)) if age < MISS_LIFETIME => Ok(None),
                (_, missed) => match fetch.await {
                    Err(error) if missed.is_some() && error.fault() == Some(Fault::Offline) => Ok(None),
                    answer => answer,
                },
            }
        };
        Box::pin(self.in_flight.get(id, Box::pin(request)))
    }

    fn refresh(&self, id: TileId) -> Option<Task<'_, Result<Option<Vec<u8>>, TerrainError>>> {
        Some(self.fetch(id))
    }

    fn any_tile(&self) -> Option<TileId> {
        self.remote.any_tile()
    }
}

pub(super) fn read_and_touch(path: &Path) -> io::Result<Vec<u8>> {
    touch(path);
    fs::read(path)
}

/// Marks a file as just used.
pub(super) fn touch(path: &Path) {
    File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
}

impl Disk {
    pub fn of(address: &str, options: &OpenOptions) -> Option<Self> {
        let root = options.cache_dir.clone()?;
        let hash = address
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let folder = root.join(format!("{PREFIX}{hash:016x}"));
        let has_tiles = files(entries(&folder).collect()).any(|(path, _)| path.extension() == Some("tile".as_ref()));
        Some(Self { root, folder, limit: options.cache_limit, used: Mutex::new(None), has_tiles: has_tiles.into() })
    }

    /// Where a tile is kept, and where the mark that it is missing.
    fn paths(&self, id: TileId) -> [PathBuf; 2] {
        ["tile", "missing"].map(|extension| self.folder.join(format!("{id}.{extension}")))
    }

    /// How long ago the source had no such tile.
    fn missing_for(&self, id: TileId) -> Option<Duration> {
        let marked = fs::metadata(&self.paths(id)[1]).and_then(|mark| mark.modified()).ok()?;
        self.has_tiles.load(Relaxed).then(|| marked.elapsed().unwrap_or_default())
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let folder = path.parent().unwrap_or(&self.folder);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        self.keep(file, path)
    }

    /// Moves a finished file to its place, and makes room for it.
    pub fn keep(&self, file: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
        file.as_file().sync_data()?;
        let length = file.as_file().metadata()?.len();
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        file.persist(path)?;
        *used = match used.map(|used| used + LEAST_SIZE.max(length)) {
            Some(total) if total <= self.limit => Some(total),
            _ => Some(self.trim()),
        };
        Ok(())
    }

    /// If the cache exceeds its limit, removes the oldest files down to nine tenths of it. Returns the bytes left.
    fn trim(&self) -> u64 {
        let sources = entries(&self.root).filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
        let mut files: Vec<_> = files(sources.collect())
            .map(|(path, metadata)| (metadata.modified().ok(), LEAST_SIZE.max(metadata.len()), path))
            .collect();
        files.sort();
        let mut used: u64 = files.iter().map(|(_, size, _)| size).sum();
        let target = if used > self.limit { self.limit / 10 * 9 } else { used };
        for (_, size, path) in files {
            if used > target && fs::remove_file(path).is_ok() {
                used -= size;
            }
        }
        used
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The files among `pending`, and those in its folders at any depth.
fn files(mut pending: Vec<fs::DirEntry>) -> impl Iterator<Item = (PathBuf, fs::Metadata)> {
    std::iter::from_fn(move || {
        loop {
            let entry = pending.pop()?;
            match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => pending.extend(entries(&entry.path())),
                Ok(metadata) => return Some((entry.path(), metadata)),
                Err(_) => {}
            }
        }
    })
}
