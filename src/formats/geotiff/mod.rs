//! Writes cloud-optimised GeoTIFFs of any size.
//!
//! Tiles come in any order, and are compressed into a spool. When all are there, overviews are made from them, and
//! the file is put together: its directories first, and then the tiles from the coarsest overview on.

mod directory;
mod rows;
mod tile;

use std::{
    collections::HashMap,
    io::{self, Read, Seek, SeekFrom, Write},
};

use glam::UVec2;

pub use self::{
    directory::{Georeference, Labels},
    rows::GeoTiffWriter,
};
use crate::{geo::WINDOW_SIZE, parallel};

/// What a band can hold.
pub trait Sample: bytemuck::Pod + Sync {
    /// TIFF's `SampleFormat`.
    const FORMAT: u16;
    /// The value that stands for unknown ground.
    const NO_DATA: &str;
}

impl Sample for u8 {
    const FORMAT: u16 = 1;
    const NO_DATA: &str = "128";
}

impl Sample for f32 {
    const FORMAT: u16 = 3;
    const NO_DATA: &str = "nan";
}

/// The samples of one tile: those of a window of a raster.
pub struct TileSamples<'a, T> {
    /// Its first column and row.
    pub offset: UVec2,
    /// Row by row, with the bands of a cell side by side.
    pub samples: &'a [T],
    /// A number of the caller's own, which is kept with it in the spool.
    pub note: u32,
}

/// Where a compressed tile lies in the spool.
#[derive(Clone, Copy)]
struct Spooled {
    start: u64,
    length: u32,
    note: u32,
}

/// A tiled, deflated GeoTIFF with overviews in the making. Past 4 GB it becomes a BigTIFF. No-data is NaN for `f32`,
/// and 128 for `u8`.
pub struct CogWriter<S, T> {
    spool: S,
    end: u64,
    georeference: Georeference,
    bands: usize,
    /// By the level of overview, and by the first column and row there.
    tiles: HashMap<(u32, UVec2), Spooled>,
    sample: std::marker::PhantomData<T>,
}

impl<S: Read + Write + Seek, T: Sample> CogWriter<S, T> {
    /// A writer that keeps its tiles in `spool`, from the present position on. It takes over those that an earlier
    /// writer of the same image has left there, as far as they are whole.
    pub fn new(mut spool: S, georeference: Georeference, bands: usize) -> io::Result<Self> {
        let end = spool.stream_position()?;
        let mut writer = Self { spool, end, georeference, bands, tiles: HashMap::new(), sample: Default::default() };
        let mut head = [0u32; 5];
        while writer.spool.read_exact(bytemuck::cast_slice_mut(&mut head)).is_ok() {
            let ([level, x, y, length, note], start) = (head, writer.end + size_of_val(&head) as u64);
            let spooled = Spooled { start, length, note };
            if level > 0 || writer.read(spooled).and_then(|bytes| tile::decode::<T>(&bytes, bands)).is_err() {
                break;
            }
            writer.tiles.insert((0, UVec2::new(x, y)), spooled);
            writer.end = start + u64::from(length);
        }
        Ok(writer)
    }

    /// The first column and row of each tile that it has, with its note.
    pub fn written(&self) -> HashMap<UVec2, u32> {
        self.tiles.iter().map(|(&(_, offset), tile)| (offset, tile.note)).collect()
    }

    /// Compresses some tiles on all cores, and adds them.
    pub fn write(&mut self, tiles: &[TileSamples<'_, T>]) -> io::Result<()> {
        let (size, bands) = (self.georeference.size, self.bands);
        let cells = |offset: UVec2| size.saturating_sub(offset).min(UVec2::splat(WINDOW_SIZE));
        let fits = |tile: &TileSamples<T>| {
            tile.offset % WINDOW_SIZE == UVec2::ZERO
                && tile.samples.len().max(1) == cells(tile.offset).element_product() as usize * bands
        };
        if !tiles.iter().all(fits) {
            return Err(io::Error::other("the samples do not fit their tile"));
        }
        let encoded = parallel::map(tiles, |tile| {
            tile::encode(bytemuck::cast_slice(tile.samples), cells(tile.offset).x, bands, size_of::<T>())
        });
        tiles.iter().zip(encoded).try_for_each(|(tile, bytes)| self.append((0, tile.offset), &bytes?, tile.note))
    }

    /// Writes the whole file to `out`.
    pub fn finish<W: Write>(mut self, mut out: W, labels: &Labels<'_>) -> io::Result<W> {
        let mut sizes = vec![self.georeference.size];
        while let Some(&finer) = sizes.last().filter(|size| size.max_element() > WINDOW_SIZE) {
            sizes.push((finer + 1) / 2);
        }
        if !offsets(sizes[0]).all(|offset| self.tiles.contains_key(&(0, offset))) || labels.bands.len() != self.bands {
            return Err(io::Error::other("the samples do not fill the image"));
        }
        (1..sizes.len()).try_for_each(|level| self.make_overview(level as u32, &sizes))?;
        let of_level = |(level, &size)| offsets(size).map(|offset| self.tiles[&(level, offset)]).collect();
        let levels: Vec<Vec<_>> = (0..).zip(&sizes).map(of_level).collect();
        let lengths: Vec<Vec<_>> = levels.iter().map(|tiles| tiles.iter().map(|tile| tile.length).collect()).collect();
        out.write_all(&directory::head::<T>(&self.georeference, labels, &sizes, &lengths, false))?;
        for &tile in levels.iter().rev().flatten() {
            // GDAL reads a tile's length from before it, and its last bytes again from after it.
            let bytes = self.read(tile)?;
            out.write_all(&tile.length.to_le_bytes())?;
            out.write_all(&bytes)?;
            out.write_all(&bytes[bytes.len() - 4..])?;
        }
        Ok(out)
    }

    /// Halves the level before, a few tiles at a time.
    fn make_overview(&mut self, level: u32, sizes: &[UVec2]) -> io::Result<()> {
        let (all, bands): (Vec<_>, _) = (offsets(sizes[level as usize]).collect(), self.bands);
        for some in all.chunks(4 * parallel::threads()) {
            let mut quarters = Vec::new();
            for &offset in some {
                let finer = offsets(UVec2::splat(2 * WINDOW_SIZE))
                    .map(|at| self.tiles.get(&(level - 1, 2 * offset + at)).copied());
                let finer: Vec<_> = finer.collect();
                let bytes: io::Result<Vec<_>> =
                    finer.into_iter().map(|tile| tile.map(|tile| self.read(tile)).transpose()).collect();
                quarters.push((bytes?, sizes[level as usize - 1] - 2 * offset));
            }
            let halved = parallel::map(&quarters, |(quarters, size)| tile::halve::<T>(quarters, *size, bands));
            some.iter().zip(halved).try_for_each(|(&offset, bytes)| self.append((level, offset), &bytes?, 0))?;
        }
        Ok(())
    }

    fn append(&mut self, (level, offset): (u32, UVec2), bytes: &[u8], note: u32) -> io::Result<()> {
        let head = [level, offset.x, offset.y, bytes.len() as u32, note];
        self.spool.seek(SeekFrom::Start(self.end))?;
        self.spool.write_all(bytemuck::cast_slice(&head))?;
        self.spool.write_all(bytes)?;
        let start = self.end + size_of_val(&head) as u64;
        self.tiles.insert((level, offset), Spooled { start, length: bytes.len() as u32, note });
        self.end = start + bytes.len() as u64;
        Ok(())
    }

    fn read(&mut self, tile: Spooled) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(tile.length.min(1 << 24) as usize);
        self.spool.seek(SeekFrom::Start(tile.start))?;
        (&mut self.spool).take(tile.length.into()).read_to_end(&mut bytes)?;
        if bytes.len() == tile.length as usize { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

impl<T: Sample> CogWriter<io::Cursor<Vec<u8>>, T> {
    /// The file of a whole image that is in memory, row by row, with the bands of a cell side by side.
    pub fn whole(georeference: Georeference, samples: &[T], labels: &Labels<'_>) -> io::Result<Vec<u8>> {
        let row = georeference.size.x as usize * labels.bands.len();
        if row == 0 || samples.len() != row * georeference.size.y as usize {
            return Err(io::Error::other("the samples do not fill the image"));
        }
        let mut writer = Self::new(Default::default(), georeference, labels.bands.len())?;
        for (top, rows) in (0..).step_by(WINDOW_SIZE as usize).zip(samples.chunks(row * WINDOW_SIZE as usize)) {
            writer.write_rows(top, rows)?;
        }
        writer.finish(Vec::new(), labels)
    }
}

/// The first column and row of each tile of an image, row by row.
fn offsets(size: UVec2) -> impl Iterator<Item = UVec2> {
    let steps = |end| (0..end).step_by(WINDOW_SIZE as usize);
    steps(size.y).flat_map(move |y| steps(size.x).map(move |x| UVec2::new(x, y)))
}
