//! Sorts the points of whole files into cells. They stream through, so memory does not grow with their number.

use std::collections::{BTreeMap, HashMap};

use glam::UVec2;

use super::{
    classes::{Class, Counts},
    las_file::{Chunk, LasFile},
    layout::{FINEST_CELL, Layout, pulses_needed},
    store::{BlockId, Writer},
    tally::{BLOCK, Point, Returns, Tally, place_of},
};
use crate::{formats::raster::header::unusable, parallel};

/// The points that are decoded side by side, and those that wait to be added up: 32 MB.
const DECODED_AT_ONCE: u64 = 800_000;
const MOST_WAITING: usize = 2_000_000;

/// A file is taken for damaged if more than this share of its points lies beyond its bounds.
const MOST_STRAYS: f64 = 0.01;

/// Writes the blocks of every level of some named files. Returns the cells that suit their real density.
pub fn grid(
    files: &[(&str, &LasFile)],
    mut layout: Layout,
    writer: &mut Writer,
    progress: &dyn Fn(f64),
) -> Result<(Layout, Counts), String> {
    // A file that is cut short is refused before any work is done.
    let chunks = files.iter().map(|(name, file)| file.chunks().map_err(|reason| unusable(name, &reason)));
    let chunks = chunks.collect::<Result<Vec<_>, _>>()?;
    let all: f64 = files.iter().map(|(_, file)| file.points as f64).sum();
    let failed = |reason: String| unusable(files[0].0, &reason);
    loop {
        let (mut sorter, mut counts) = (Sorter { writer, waiting: HashMap::new(), count: 0 }, Counts::default());
        for ((name, file), chunks) in files.iter().zip(&chunks) {
            let before = counts.all();
            let read = sorter.read(file, chunks, &layout, |points| progress((before + points) as f64 / all));
            counts.add(&read.map_err(|reason| unusable(name, &reason))?);
        }
        sorter.flush().map_err(failed)?;
        let occupied = add_coarser_levels(writer, layout.top()).map_err(failed)?;
        match suitable_level(&occupied, counts.pulses, layout.metres).ok_or_else(|| failed(nothing_kept(&counts)))? {
            level @ 0.. => {
                writer.drop_levels(level as u32);
                let metres = layout.metres * f64::from(1 << level);
                return Ok((layout.with_cells(metres), counts));
            }
            // The bounds in the headers were far wider than the points, which lie closer than they seemed.
            finer => {
                writer.drop_levels(u32::MAX);
                let metres = layout.metres / f64::from(1 << -finer);
                layout = layout.with_cells(metres);
            }
        }
    }
}

fn nothing_kept(counts: &Counts) -> String {
    format!("it has no points to keep, beside {}", counts.left_out().join(" and "))
}

/// The level of the finest cells that have enough pulses, going by the `occupied` cells of each level. It is negative
/// if those are finer than the `metres` of level 0. There is none without points.
fn suitable_level(occupied: &[u64], pulses: u64, metres: f64) -> Option<i32> {
    // Cells four times as large have points wherever the cloud has any, also between its scan lines.
    let has_enough = |level: &i32| {
        let (measured_at, size) = (level.max(&0) + 2, metres * 2f64.powi(*level));
        let cells = occupied[measured_at as usize] as f64 * 4f64.powi(measured_at - level);
        size >= FINEST_CELL && pulses as f64 >= cells * pulses_needed(size)
    };
    let last = occupied.len() as i32 - 3;
    // A cloud too small for even that keeps its first cells.
    (occupied[1] > 0).then(|| (-3..=last).find(has_enough).unwrap_or(0))
}

/// Points wait by block, so that each block is added up at once, whatever their order in the file.
struct Sorter<'a, 'b> {
    writer: &'a mut Writer<'b>,
    waiting: HashMap<UVec2, Vec<Point>>,
    count: usize,
}

impl Sorter<'_, '_> {
    /// `progress` hears how many of the file's points have been read.
    fn read(
        &mut self,
        file: &LasFile,
        mut chunks: &[Chunk],
        layout: &Layout,
        progress: impl Fn(u64),
    ) -> Result<Counts, String> {
        let (mut input, mut counts) = (file.content.open()?, Counts::default());
        while !chunks.is_empty() {
            let (mut batch, mut points) = (Vec::new(), 0);
            while points < DECODED_AT_ONCE
                && let Some(chunk) = chunks.split_off_first()
            {
                batch.push((input.piece(chunk.offset, chunk.length).map_err(|error| error.to_string())?, chunk.points));
                points += chunk.points.max(chunk.length / 64);
            }
            for decoded in parallel::map(&batch, |(bytes, count)| file.decode(bytes, *count, layout)) {
                let (points, own) = decoded?;
                counts.add(&own);
                self.add(&points)?;
            }
            if counts.of(Class::Stray) as f64 > MOST_STRAYS * file.points as f64 {
                return Err("its points lie beyond the bounds in its header, or beyond all heights of land: it is \
                            damaged; download it again, or mend its header with `pdal translate IN OUT.laz`"
                    .into());
            }
            progress(counts.all());
        }
        Ok(counts)
    }

    fn add(&mut self, points: &[Point]) -> Result<(), String> {
        let block = |point: &Point| point.cell / BLOCK as u32;
        for run in points.chunk_by(|a, b| block(a) == block(b)) {
            self.waiting.entry(block(&run[0])).or_default().extend_from_slice(run);
        }
        self.count += points.len();
        if self.count >= MOST_WAITING { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), String> {
        let mut blocks: Vec<_> = self.waiting.drain().collect();
        blocks.sort_unstable_by_key(|(block, _)| (block.y, block.x));
        let shares: Vec<_> = blocks.chunks(blocks.len().div_ceil(parallel::threads()).max(1)).collect();
        let packed = parallel::map(&shares, |share| {
            let mut tally = Tally::default();
            let pack = |(_, points): &(_, Vec<Point>)| {
                points.iter().for_each(|point| tally.add(point.cell, point.kind as usize, &Returns::of(point)));
                tally.pack().0
            };
            share.iter().map(pack).collect::<Vec<_>>()
        });
        self.count = 0;
        let mut pieces = blocks.iter().zip(packed.into_iter().flatten());
        pieces.try_for_each(|((block, _), bytes)| self.writer.add(BlockId::new(0, *block), &bytes))
    }
}

/// Adds up four cells to one, from level to level. Returns the cells with points of each level from 1 on.
fn add_coarser_levels(writer: &mut Writer, top: u32) -> Result<Vec<u64>, String> {
    let (mut tally, mut occupied) = (Tally::default(), vec![0]);
    for level in 1..=top {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for child in writer.blocks_of(level - 1) {
            families.entry(BlockId::new(level, child.place() / 2)).or_default().push(child);
        }
        let mut cells = 0;
        for (parent, children) in families {
            for child in children {
                for (entry, returns) in writer.entries(child)? {
                    let (cell, kind) = place_of(entry);
                    tally.add((child.place() * BLOCK as u32 + cell) / 2, kind, &returns);
                }
            }
            let (bytes, own) = tally.pack();
            writer.add(parent, &bytes)?;
            cells += own;
        }
        occupied.push(cells);
    }
    Ok(occupied)
}
