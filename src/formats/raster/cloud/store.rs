//! A gridded cloud as a file, in the cache or in a folder of tiles.
//!
//! | Part | Holds |
//! |---|---|
//! | [`MAGIC`] | The format and its version |
//! | Pieces | Each a packed [`Tally`](super::tally::Tally) of one block. The pieces of a block add up |
//! | The index | JSON: the [`Summary`], and each piece's level, column, row, offset, length and CRC-32 |
//! | Eight bytes | The offset of the index, lowest byte first |

use std::{
    collections::BTreeMap,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Arc, Mutex, PoisonError},
};

use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::{
    Summary,
    tally::{Entry, unpack},
};
use crate::{
    formats::raster::input::Input,
    terrain::{cache::Cache, shelf::Spool},
};

/// What any version begins with, and what this one does.
pub const FAMILY: &[u8] = b"Shadecast cloud ";
const MAGIC: &[u8] = b"Shadecast cloud 1\n";

/// Its name in a folder.
pub const FILE_NAME: &str = "cloud.grid";

const DAMAGED: &str = "its gridded cloud is damaged or cut short; make it anew";

/// The most pieces in a file: about 5,000 km² in cells of half a metre.
const MAX_PIECES: usize = 1 << 19;

/// The most bytes of a piece, and of the index.
const MAX_PIECE: u32 = 8 << 20;
const MAX_INDEX: u64 = 64 << 20;

/// The entries that stay unpacked, since neighbouring blocks read them again: 40 MB.
const CACHED_ENTRIES: usize = 1 << 20;

/// A level, a row and a column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockId(u32, u32, u32);

impl BlockId {
    pub fn new(level: u32, place: UVec2) -> Self {
        Self(level, place.y, place.x)
    }

    pub fn level(self) -> u32 {
        self.0
    }

    /// Its column and row.
    pub fn place(self) -> UVec2 {
        UVec2::new(self.2, self.1)
    }
}

/// An offset, a length and a checksum.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Piece(u64, u32, u32);

type Pieces = BTreeMap<BlockId, Vec<Piece>>;

#[derive(Serialize, Deserialize)]
struct Index {
    summary: Summary,
    blocks: Vec<(BlockId, Vec<Piece>)>,
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

fn entries(file: &mut (impl Read + Seek + ?Sized), pieces: &Pieces, block: BlockId) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::new();
    for &Piece(offset, length, sum) in pieces.get(&block).into_iter().flatten() {
        let mut bytes = vec![0; length.min(MAX_PIECE) as usize];
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).map_err(|_| DAMAGED)?;
        entries.extend(Some(&bytes[..]).filter(|bytes| checksum(bytes) == sum).and_then(unpack).ok_or(DAMAGED)?);
    }
    Ok(entries)
}

pub struct Writer<'a> {
    file: &'a mut Spool,
    length: u64,
    pieces: Pieces,
    count: usize,
}

fn unwritable(error: io::Error) -> String {
    format!("its cells cannot be written ({error}); make room in the cache's folder")
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a mut Spool) -> Result<Self, String> {
        file.write_all(MAGIC).map_err(unwritable)?;
        Ok(Self { file, length: MAGIC.len() as u64, pieces: Pieces::new(), count: 0 })
    }

    fn append(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.file.seek(SeekFrom::Start(self.length)).and_then(|_| self.file.write_all(bytes)).map_err(unwritable)?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    pub fn add(&mut self, block: BlockId, packed: &[u8]) -> Result<(), String> {
        self.count += 1;
        if self.count > MAX_PIECES {
            return Err("its points cover too much ground, or are scattered all over it; give fewer files".into());
        }
        self.pieces.entry(block).or_default().push(Piece(self.length, packed.len() as u32, checksum(packed)));
        self.append(packed)
    }

    pub fn blocks_of(&self, level: u32) -> Vec<BlockId> {
        self.pieces.keys().copied().filter(|block| block.level() == level).collect()
    }

    pub fn entries(&mut self, block: BlockId) -> Result<Vec<Entry>, String> {
        entries(self.file, &self.pieces, block)
    }

    /// Forgets so many of the finest levels. The next becomes level 0.
    pub fn drop_levels(&mut self, count: u32) {
        let renumbered = |(block, pieces): (BlockId, _)| {
            Some((BlockId::new(block.level().checked_sub(count)?, block.place()), pieces))
        };
        self.pieces = std::mem::take(&mut self.pieces).into_iter().filter_map(renumbered).collect();
        self.count = self.pieces.values().map(Vec::len).sum();
    }

    pub fn finish(mut self, summary: Summary) -> Result<(), String> {
        let index = Index { summary, blocks: std::mem::take(&mut self.pieces).into_iter().collect() };
        let mut bytes = serde_json::to_vec(&index).map_err(|error| error.to_string())?;
        bytes.extend(self.length.to_le_bytes());
        self.append(&bytes)
    }
}

/// The file stays open, so the cache may drop it meanwhile.
pub struct Store {
    file: Mutex<Box<dyn Input>>,
    pieces: Pieces,
    unpacked: Cache<Arc<Vec<Entry>>, BlockId>,
}

impl Store {
    pub fn open(mut file: Box<dyn Input>) -> Result<(Self, Summary), String> {
        if file.piece(0, MAGIC.len() as u64).map_err(|_| DAMAGED)? != MAGIC {
            return Err("its gridded cloud is of a later release; update Shadecast".into());
        }
        let mut read = || {
            let end = file.seek(SeekFrom::End(-8)).ok()?;
            let start = u64::from_le_bytes(*file.piece(end, 8).ok()?.first_chunk()?);
            let length = end.checked_sub(start).filter(|&length| length <= MAX_INDEX)?;
            serde_json::from_slice::<Index>(&file.piece(start, length).ok()?).ok()
        };
        let Index { summary, blocks } = read().filter(|index| index.summary.layout.is_sound()).ok_or(DAMAGED)?;
        let unpacked = Cache::weighing(CACHED_ENTRIES, |entries: &Arc<Vec<_>>| entries.len() + 256);
        Ok((Self { file: Mutex::new(file), pieces: blocks.into_iter().collect(), unpacked }, summary))
    }

    /// The entries of a block. A cell may have several of one kind.
    pub fn entries(&self, block: BlockId) -> Result<Arc<Vec<Entry>>, String> {
        if let Some(known) = self.unpacked.peek(block) {
            return Ok(known);
        }
        let read = entries(&mut **self.file.lock().unwrap_or_else(PoisonError::into_inner), &self.pieces, block)?;
        Ok(self.unpacked.or_insert(block, || Arc::new(read)))
    }

    pub fn copy_to(&self, output: &mut dyn Write) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.rewind().and_then(|()| io::copy(&mut *file, output)).map(drop)
    }
}
