//! Files of one source in the disk cache that are not tiles: pieces of a file on a server, and gridded clouds.

use std::{
    fs::{self, File},
    sync::Arc,
};

use tempfile::NamedTempFile;

use super::{
    OpenOptions,
    disk_cache::{Disk, read_and_touch, touch},
};

/// What is written and then read again.
pub type Spool = File;

/// The default keeps nothing.
#[derive(Clone, Default)]
pub struct Shelf(Option<Arc<Disk>>);

impl Shelf {
    pub fn of(address: &str, options: &OpenOptions) -> Self {
        Self(Disk::of(address, options).map(Arc::new))
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        read_and_touch(&self.0.as_ref()?.folder.join(name)).ok()
    }

    /// A full or read-only disk costs only the keeping.
    pub fn keep(&self, name: &str, bytes: &[u8]) {
        if let Some(disk) = &self.0 {
            disk.write(&disk.folder.join(name), bytes).ok();
        }
    }

    pub fn open(&self, name: &str) -> Option<Spool> {
        let path = self.0.as_ref()?.folder.join(name);
        touch(&path);
        File::open(path).ok()
    }

    /// The file that `write` fills. It is kept unless it would take more than half of the cache.
    pub fn make(&self, name: &str, write: impl FnOnce(&mut Spool) -> Result<(), String>) -> Result<Spool, String> {
        let failed = |error| format!("no temporary file can be made ({error})");
        let beside =
            |disk: &Arc<Disk>| fs::create_dir_all(&disk.folder).and_then(|()| NamedTempFile::new_in(&disk.folder)).ok();
        let mut draft = self.0.as_ref().and_then(beside).map_or_else(NamedTempFile::new, Ok).map_err(failed)?;
        write(draft.as_file_mut())?;
        let file = draft.as_file().try_clone().map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len();
        if let Some(disk) = self.0.as_ref().filter(|disk| length <= disk.limit / 2) {
            disk.keep(draft, &disk.folder.join(name)).ok();
        }
        Ok(file)
    }
}
