//! Which tiles a GPU holds. Neighbouring blocks, and the next question, share most of theirs.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use super::RESIDENT_TILES;
use crate::terrain::Tile;

#[derive(Default)]
pub struct Resident {
    /// By a tile's address: what keeps another from getting that address, its place, and the turn of its last use.
    tiles: HashMap<usize, (Weak<Tile>, u32, u64)>,
    turn: u64,
}

impl Resident {
    /// The place of each of some tiles, and those that must be written there first. The longest unused give way.
    pub fn place(&mut self, tiles: &[Arc<Tile>]) -> (Vec<u32>, Vec<(u32, Arc<Tile>)>) {
        let address = |tile: &Arc<Tile>| Arc::as_ptr(tile) as usize;
        self.turn += 1;
        for tile in tiles {
            self.tiles.entry(address(tile)).and_modify(|(.., used)| *used = self.turn);
        }
        let mut uploads = Vec::new();
        let mut place = |tile: &Arc<Tile>| {
            if let Some(&(_, place, _)) = self.tiles.get(&address(tile)) {
                return place;
            }
            let is_full = self.tiles.len() == RESIDENT_TILES;
            let oldest = self.tiles.iter().filter(|_| is_full).min_by_key(|(_, (.., used))| *used).map(|(&key, _)| key);
            let place = oldest.and_then(|key| self.tiles.remove(&key)).map_or(self.tiles.len() as u32, |gone| gone.1);
            self.tiles.insert(address(tile), (Arc::downgrade(tile), place, self.turn));
            uploads.push((place, tile.clone()));
            place
        };
        (tiles.iter().map(&mut place).collect(), uploads)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_is_written_once_and_never_over_one_that_the_same_work_reads() {
        let tiles: Vec<_> = (0..=RESIDENT_TILES).map(|_| Arc::new(Tile::clone(&Tile::void()))).collect();
        let mut resident = Resident::default();
        assert_eq!(resident.place(&[tiles[0].clone(), tiles[0].clone()]).1.len(), 1);
        assert_eq!(resident.place(&tiles[1..2]).0, [1]);
        resident.place(&tiles[2..RESIDENT_TILES]);
        let (places, uploads) = resident.place(&[tiles[RESIDENT_TILES].clone(), tiles[0].clone()]);
        assert_eq!((places, uploads.len()), (vec![1, 0], 1));
    }
}
