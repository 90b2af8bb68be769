//! An open file of heights, wherever it is kept.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek, SeekFrom},
};

use crate::terrain::Shareable;

pub trait Input: Read + Seek + Shareable {
    /// So many bytes from an offset on. A server is asked for just those.
    fn piece(&mut self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(1 << 22) as usize);
        self.seek(SeekFrom::Start(offset))?;
        self.take(length).read_to_end(&mut bytes)?;
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

impl Input for File {}
impl Input for BufReader<File> {}
impl<T: AsRef<[u8]> + Shareable> Input for Cursor<T> {}
