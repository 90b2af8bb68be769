//! Rectangles of a raster's pixels, at its own resolution or averaged, through a bounded cache of decoded chunks.

use std::{
    collections::{HashMap, VecDeque, hash_map::Entry},
    mem::take,
    sync::{Arc, Mutex, PoisonError},
};

use glam::{DVec2, UVec2};

use super::mosaic::Raster;
use crate::terrain::Tile;

/// The most pixels in the cache: 192 MiB.
const CACHED_PIXELS: usize = 48 << 20;

/// An overview has at most so many pixels, and at most an eighth of the raster's resolution.
const OVERVIEW: (u64, u32) = (4 << 20, 3);

/// An overview is made in pieces of so many of its pixels a side, or of a multiple where the file's own are larger.
const OVERVIEW_PIECE: u32 = 256;

/// A raster at a low resolution. Each piece is made when a coarse tile first needs it, and kept.
#[derive(Default)]
pub struct Overview(Mutex<HashMap<UVec2, Window>>);

/// Heights in metres, with NaN for voids. One pixel at `level` is the mean of `2^level` a side in the file.
pub struct Window {
    level: u32,
    origin: UVec2,
    size: UVec2,
    heights: Vec<f32>,
}

impl Window {
    pub fn new(level: u32, origin: UVec2, size: UVec2, heights: Vec<f32>) -> Self {
        Self { level, origin, size, heights }
    }

    /// The interpolated height at a column and row of the file. It is a void where the nearest pixel is one, and
    /// leaves out the voids among the others, so that they neither spread nor pull it down.
    pub fn sample(&self, at: DVec2) -> f32 {
        let last = self.size - 1;
        let at = (at / f64::from(1 << self.level) - self.origin.as_dvec2() - 0.5).clamp(DVec2::ZERO, last.as_dvec2());
        let height = |pixel: UVec2| self.heights[(pixel.y * self.size.x + pixel.x) as usize];
        let nearest = (at + 0.5).as_uvec2();
        if height(nearest).is_nan() || at.abs_diff_eq(nearest.as_dvec2(), 1e-6) {
            return height(nearest);
        }
        let corner = at.as_uvec2();
        let (share, mut sum, mut weights) = ((at - corner.as_dvec2()).as_vec2(), 0.0, 0.0);
        for step in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
            let (height, weight) =
                (height((corner + step).min(last)), (1.0 - step.as_vec2() - share).abs().element_product());
            if !height.is_nan() {
                (sum, weights) = (sum + f64::from(height) * f64::from(weight), weights + f64::from(weight));
            }
        }
        (sum / weights) as f32
    }
}

/// A window in the making.
struct Means {
    window: Window,
    counts: Vec<u32>,
}

impl Means {
    fn new(level: u32, (min, end): (UVec2, UVec2)) -> Self {
        let count = (end - min).element_product() as usize;
        Self {
            window: Window { level, origin: min, size: end - min, heights: vec![0.0; count] },
            counts: vec![0; count],
        }
    }

    /// Takes in the pixels of a window of the same or a finer level.
    fn add(&mut self, part: &Window) {
        let Window { level, origin, size, ref mut heights } = self.window;
        let shift = level - part.level;
        let (min, end) = ((origin << shift).max(part.origin), ((origin + size) << shift).min(part.origin + part.size));
        if min.cmpge(end).any() {
            return;
        }
        // Rows are added up first, a column to each lane of a vector, and columns only once for all of them.
        let width = (end.x - min.x) as usize;
        let (mut sums, mut counts) = (vec![0.0; width], vec![0; width]);
        for y in min.y..end.y {
            let row = &part.heights[((y - part.origin.y) * part.size.x + min.x - part.origin.x) as usize..][..width];
            for ((sum, count), &height) in sums.iter_mut().zip(&mut counts).zip(row) {
                let is_ground = Tile::is_ground(height);
                (*sum, *count) = (*sum + if is_ground { height } else { 0.0 }, *count + u32::from(is_ground));
            }
            if y + 1 == end.y || (y + 1) >> shift != y >> shift {
                let start = ((y >> shift) - origin.y) * size.x;
                for ((x, sum), count) in (min.x..).zip(&mut sums).zip(&mut counts) {
                    let index = (start + (x >> shift) - origin.x) as usize;
                    heights[index] += take(sum);
                    self.counts[index] += take(count);
                }
            }
        }
    }

    fn finish(mut self) -> Window {
        self.window.heights.iter_mut().zip(self.counts).for_each(|(sum, count)| *sum /= count as f32);
        self.window
    }
}

/// The number of a raster, and that of one of its chunks.
type Key = ((usize, usize), u32);

/// Decoded chunks. The oldest go first.
#[derive(Default)]
pub struct ChunkCache(Mutex<Chunks>);

#[derive(Default)]
struct Chunks {
    kept: HashMap<Key, Arc<Window>>,
    order: VecDeque<Key>,
    pixels: usize,
}

impl ChunkCache {
    /// The pixels at `level` from the first of `corners` up to the second.
    pub fn window(&self, raster: &Raster, level: u32, corners: (UVec2, UVec2)) -> Result<Window, String> {
        let size = raster.header.size;
        let pixels = size.as_u64vec2().element_product();
        let coarse = (OVERVIEW.1..).find(|level| pixels >> (2 * level) <= OVERVIEW.0).unwrap_or(OVERVIEW.1);
        if level < coarse {
            return self.read(raster, level, corners, true);
        }
        let (whole, shift) = (((size - 1) >> coarse) + 1, level - coarse);
        let side = (((raster.header.chunk - 1) >> coarse) + 1).map(|side| side.next_multiple_of(OVERVIEW_PIECE));
        let (first, last) = ((corners.0 << shift) / side, ((corners.1 << shift).min(whole) - 1) / side);
        let (mut means, mut pieces) =
            (Means::new(level, corners), raster.overview.0.lock().unwrap_or_else(PoisonError::into_inner));
        for at in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y) * side)) {
            means.add(match pieces.entry(at) {
                Entry::Occupied(piece) => piece.into_mut(),
                // A large raster's far chunks are wanted only this once, and would push the near ones out.
                Entry::Vacant(gap) => {
                    let corners = (at, (at + side).min(whole));
                    gap.insert(self.read(raster, coarse, corners, pixels <= CACHED_PIXELS as u64)?)
                }
            });
        }
        Ok(means.finish())
    }

    /// With `keep`, the chunks that it decodes stay in the cache.
    fn read(&self, raster: &Raster, level: u32, corners: (UVec2, UVec2), keep: bool) -> Result<Window, String> {
        let (size, chunk) = (raster.header.size, raster.header.chunk);
        let (first, last) = ((corners.0 << level) / chunk, ((corners.1 << level).min(size) - 1) / chunk);
        let (mut means, mut input, mut outcome) = (Means::new(level, corners), None, Ok(()));
        for at in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
            let (number, origin) = (at.y * size.x.div_ceil(chunk.x) + at.x, at * chunk);
            let size = chunk.min(size - origin);
            let decode = || {
                let input =
                    if let Some(open) = &mut input { open } else { input.insert(raster.header.file.content.open()?) };
                Ok(Window { level: 0, origin, size, heights: raster.header.read(&mut **input, origin)? })
            };
            match self.get((raster.number, number), keep, decode) {
                Ok(chunk) => means.add(&chunk),
                // All that a server has are asked for, so that they are fetched together.
                Err(reason) if raster.header.file.content.is_remote() => outcome = outcome.and(Err(reason)),
                Err(reason) => return Err(reason),
            }
        }
        outcome.map(|()| means.finish())
    }

    /// The lock is held while a chunk is decoded, so that threads do not each hold a copy of a large one.
    fn get(
        &self,
        key: Key,
        keep: bool,
        decode: impl FnOnce() -> Result<Window, String>,
    ) -> Result<Arc<Window>, String> {
        let mut chunks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(chunk) = chunks.kept.get(&key) {
            return Ok(chunk.clone());
        }
        let chunk = Arc::new(decode()?);
        if !keep {
            return Ok(chunk);
        }
        // Tiny chunks cost more than their pixels.
        let cost = |chunk: &Window| chunk.heights.len() + 32;
        chunks.pixels += cost(&chunk);
        while chunks.pixels > CACHED_PIXELS
            && let Some(oldest) = chunks.order.pop_front()
        {
            chunks.pixels -= chunks.kept.remove(&oldest).map_or(0, |chunk| cost(&chunk));
        }
        chunks.order.push_back(key);
        chunks.kept.insert(key, chunk.clone());
        Ok(chunk)
    }
}

#[test]
fn means_are_those_of_the_ground_in_each_square_however_the_parts_are_cut() {
    let height = |x: u32, y: u32| {
        if (x + 3 * y).is_multiple_of(7) || x < 8 && y < 8 { f32::NAN } else { (x * x + 5 * y) as f32 }
    };
    let part = |origin: UVec2, size: UVec2| {
        let heights = (0..size.element_product()).map(|at| height(origin.x + at % size.x, origin.y + at / size.x));
        Window { level: 0, origin, size, heights: heights.collect() }
    };
    for cut in [UVec2::new(21, 1), UVec2::new(3, 7), UVec2::new(21, 21)] {
        let mut means = Means::new(2, (UVec2::ONE, UVec2::new(5, 4)));
        for y in (0..21).step_by(cut.y as usize) {
            (0..21).step_by(cut.x as usize).for_each(|x| means.add(&part(UVec2::new(x, y), cut)));
        }
        for (index, mean) in (0..).zip(means.finish().heights) {
            let mut ground = part(UVec2::new(1 + index % 4, 1 + index / 4) * 4, UVec2::splat(4)).heights;
            ground.retain(|height| !height.is_nan());
            let truth = ground.iter().sum::<f32>() / ground.len() as f32;
            assert!(mean == truth || index == 0 && mean.is_nan(), "{cut}, {index}: {mean} for {truth}");
        }
    }
}
