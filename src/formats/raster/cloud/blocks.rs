//! A cloud's finished cells at every level. Each block is finished when it is first needed.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{IVec2, UVec2};

use super::{
    crowns::crowns,
    ground::Ground,
    layout::Layout,
    octree::Octree,
    roofs::Roofs,
    sheet::{COARSER, Cell, Cells, RIM, SIDE, Sheet, neighbours, within},
    store::{BlockId, Store},
    tally::{BLOCK, KINDS, Returns, place_of},
};
use crate::terrain::cache::Cache;

/// About 90 MB.
const CACHED_BLOCKS: usize = 192;

/// Levels whose cells are smaller than so many metres lean on a coarser one. That bounds the gaps that are filled, and
/// the roofs that are told from the ground without a class.
const LARGEST_LEANING_CELL: f64 = 32.0;

/// Where the returns of cells come from.
pub enum Source {
    Gridded(Arc<Store>),
    Remote(Octree),
}

/// A block's cells, row by row. A block without any has none.
type Block = Arc<[Cell]>;

pub struct Blocks {
    pub source: Source,
    pub layout: Layout,
    trusts_vegetation: bool,
    /// A thread holds a block's lock while it finishes that, so no other does the same work.
    finished: Cache<Arc<Mutex<Option<Block>>>, BlockId>,
}

impl Blocks {
    pub fn new(source: Source, layout: Layout, trusts_vegetation: bool) -> Self {
        Self { source, layout, trusts_vegetation, finished: Cache::new(CACHED_BLOCKS) }
    }

    /// The blocks of a level that hold some of the cells from `first` up to `end`.
    fn covering(&self, level: u32, first: IVec2, end: IVec2) -> impl Iterator<Item = BlockId> + use<> {
        let last = ((self.layout.size() - 1) >> level).as_ivec2().min(end - 1);
        let [first, last] = [first.max(IVec2::ZERO), last].map(|cell| cell.div_euclid(IVec2::splat(BLOCK as i32)));
        let places = (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        places.map(move |place| BlockId::new(level, place.as_uvec2()))
    }

    /// So many cells of a level from `first` on. Those beyond the cloud are void.
    pub fn cells(&self, level: u32, first: IVec2, size: IVec2) -> Result<Cells, String> {
        // All are asked for before one may fail, so that what a server has of them is fetched together.
        let blocks: Vec<_> = self.covering(level, first, first + size).map(|id| (id, self.block(id))).collect();
        let mut cells = vec![Cell::VOID; size.element_product() as usize];
        for (id, block) in blocks {
            let (block, corner) = (block?, id.place().as_ivec2() * BLOCK as i32);
            let (from, to) = (corner.max(first), (corner + BLOCK as i32).min(first + size));
            for y in (from.y..to.y).filter(|_| !block.is_empty()) {
                let width = (to.x - from.x) as usize;
                let row = &block[(y - corner.y) as usize * BLOCK + (from.x - corner.x) as usize..][..width];
                cells[((y - first.y) * size.x + from.x - first.x) as usize..][..width].copy_from_slice(row);
            }
        }
        Ok(Cells { first, size, cells })
    }

    fn block(&self, id: BlockId) -> Result<Block, String> {
        let slot = self.finished.or_insert(id, Arc::default);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*slot {
            Some(block) => Ok(block.clone()),
            None => Ok(slot.insert(self.finish(id)?).clone()),
        }
    }

    fn finish(&self, id: BlockId) -> Result<Block, String> {
        let (level, first) = (id.level(), id.place().as_ivec2() * BLOCK as i32 - RIM as i32);
        let (metres, end) = (self.layout.metres * f64::from(1 << level), first + SIDE as i32);
        let files = self.layout.surveyed(level, [first, end].map(|corner| corner.as_dvec2()));
        if files.is_empty() {
            return Ok(Block::from([]));
        }
        let coarse = || self.cells(level + COARSER, (first >> COARSER) - 1, IVec2::splat((SIDE >> COARSER) as i32 + 2));
        let coarse = (metres < LARGEST_LEANING_CELL).then(coarse).transpose();
        let returns = self.returns(level, first);
        let sheet = Sheet { metres: metres as f32, first, returns: returns?, files, coarse: coarse? };

        let ground = Ground::of(&sheet);
        let roofs = Roofs::of(&sheet, &ground, self.trusts_vegetation);
        let ground = ground.heights;
        let crowns = crowns(&sheet, &ground, &roofs);
        let cell = |index: usize| match ground[index] {
            void if void.is_nan() => Cell::VOID,
            own => Cell {
                ground: own,
                solid: own.max(roofs.tops[index]),
                crown: crowns[index],
                deck: roofs.decks[index],
                is_inner: neighbours(index).into_iter().all(|cell| !ground[cell].is_nan() || !sheet.is_in_a_file(cell)),
            },
        };
        Ok(within(RIM).map(cell).collect())
    }

    /// The returns of a sheet of a level, from its `first` cell on.
    fn returns(&self, level: u32, first: IVec2) -> Result<Vec<[Returns; KINDS]>, String> {
        let mut returns = vec![[Returns::NONE; KINDS]; SIDE * SIDE];
        let mut add = |cell: UVec2, kind: usize, more: &Returns| {
            let within = (cell.as_ivec2() - first).as_uvec2();
            if within.max_element() < SIDE as u32 {
                returns[within.y as usize * SIDE + within.x as usize][kind].add(more);
            }
        };
        match &self.source {
            Source::Gridded(store) => {
                for block in self.covering(level, first, first + SIDE as i32) {
                    for (entry, more) in store.entries(block)?.iter() {
                        let (cell, kind) = place_of(*entry);
                        add(block.place() * BLOCK as u32 + cell, kind, more);
                    }
                }
            }
            Source::Remote(octree) => {
                let corners = [first.max(IVec2::ZERO), first + SIDE as i32].map(|cell| cell.as_uvec2() << level);
                octree.visit(&self.layout, level, corners, |points| {
                    points.iter().for_each(|point| add(point.cell >> level, point.kind as usize, &Returns::of(point)));
                })?;
            }
        }
        Ok(returns)
    }
}
