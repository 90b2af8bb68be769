//! Downloaded tiles, kept as `ROOT/v1-HASH/Z/X/Y.tile`, where HASH is the 64-bit FNV-1a of the URL template.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

use super::{Task, TerrainError, TileStore, cache::Cache, decode::decode};
use crate::{geo::TileId, platform::offload};

const PREFIX: &str = "v1-";

/// A store in front of a remote one. Only whole, decodable tiles are kept, and the least recently used go first.
pub struct DiskCache {
    remote: Arc<dyn TileStore>,
    disk: Arc<Disk>,
    /// Lets concurrent readers share a request, and remembers for a while what the remote store lacks.
    recent: Cache<Option<Vec<u8>>>,
}

struct Disk {
    root: PathBuf,
    folder: PathBuf,
    limit: u64,
    /// Bytes under `root`, counted at the first write.
    used: Mutex<Option<u64>>,
}

impl DiskCache {
    /// `limit` bounds the bytes of all sources under `root` together.
    pub fn new(remote: impl TileStore + 'static, template: &str, root: &Path, limit: u64) -> Self {
        let hash = template
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let disk = Disk {
            root: root.into(),
            folder: root.join(format!("{PREFIX}{hash:016x}")),
            limit,
            used: Mutex::new(None),
        };
        Self { remote: Arc::new(remote), disk: Arc::new(disk), recent: Cache::new(32) }
    }
}

impl TileStore for DiskCache {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        let (remote, disk) = (self.remote.clone(), self.disk.clone());
        let request = async move {
            let path = disk.folder.join(format!("{id}.tile"));
            let kept = path.clone();
            if let Ok(bytes) = offload(move || read_and_touch(&kept)).await {
                return Ok(Some(bytes));
            }
            let Some(bytes) = remote.read(id).await? else { return Ok(None) };
            offload(move || {
                decode(&bytes, None).map_err(|reason| TerrainError::of_tile(id, reason))?;
                // A full or read-only disk costs only the caching.
                disk.write(&path, &bytes).ok();
                Ok(Some(bytes))
            })
            .await
        };
        Box::pin(self.recent.get(id, Box::pin(request)))
    }
}

fn read_and_touch(path: &Path) -> io::Result<Vec<u8>> {
    let bytes = fs::read(path)?;
    File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
    Ok(bytes)
}

impl Disk {
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let folder = path.parent().unwrap_or(&self.folder);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;

        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        file.persist(path)?;
        *used = match used.map(|used| used + bytes.len() as u64) {
            Some(total) if total <= self.limit => Some(total),
            _ => Some(self.trim()),
        };
        Ok(())
    }

    /// If the cache exceeds its limit, removes the oldest files down to nine tenths of it. Returns the bytes left.
    fn trim(&self) -> u64 {
        let mut files = Vec::new();
        let mut folders: Vec<_> =
            entries(&self.root).filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)).collect();
        while let Some(entry) = folders.pop() {
            match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => folders.extend(entries(&entry.path())),
                Ok(metadata) => files.push((metadata.modified().ok(), metadata.len(), entry.path())),
                Err(_) => {}
            }
        }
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
