//! Browsers have no disk cache of ours, so nothing is kept, and a file is made in memory.

use std::io::Cursor;

use super::OpenOptions;

pub type Spool = Cursor<Vec<u8>>;

#[derive(Clone, Default)]
pub struct Shelf(());

impl Shelf {
    pub fn of(_address: &str, _: &OpenOptions) -> Self {
        Self(())
    }

    pub fn read(&self, _name: &str) -> Option<Vec<u8>> {
        None
    }

    pub fn keep(&self, _name: &str, _: &[u8]) {}

    pub fn open(&self, _name: &str) -> Option<Spool> {
        None
    }

    pub fn make(&self, _name: &str, write: impl FnOnce(&mut Spool) -> Result<(), String>) -> Result<Spool, String> {
        let mut file = Spool::default();
        write(&mut file).map(|()| file)
    }
}
