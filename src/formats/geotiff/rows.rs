//! Images that come row by row.

use std::io::{self, Read, Seek, Write};

use glam::UVec2;

use super::{CogWriter, Labels, Sample, TileSamples};
use crate::geo::{Band, Grid, WINDOW_SIZE};

#[cfg(not(target_arch = "wasm32"))]
type Spool = tempfile::SpooledTempFile;
#[cfg(target_arch = "wasm32")]
type Spool = io::Cursor<Vec<u8>>;

/// A GeoTIFF of one band in Web Mercator in the making. No-data is NaN for `f32`, and 128 for `u8`.
pub struct GeoTiffWriter<W, T> {
    out: W,
    tiles: CogWriter<Spool, T>,
    /// Samples that do not fill a row of tiles yet, and the row at which they begin.
    pending: Vec<T>,
    top: u32,
}

impl<W: Write + Seek, T: Sample> GeoTiffWriter<W, T> {
    /// Begins the file for an image.
    pub fn new(out: W, grid: Grid) -> io::Result<Self> {
        #[cfg(not(target_arch = "wasm32"))]
        let spool = Spool::new(1 << 26);
        #[cfg(target_arch = "wasm32")]
        let spool = Spool::default();
        Ok(Self { out, tiles: CogWriter::new(spool, grid.into(), 1)?, pending: Vec::new(), top: 0 })
    }

    /// Adds the next samples, row by row from the north.
    pub fn write(&mut self, mut samples: &[T]) -> io::Result<()> {
        let full = (WINDOW_SIZE * self.tiles.georeference.size.x.max(1)) as usize;
        while let Some((now, later)) = samples.split_at_checked(full - self.pending.len()) {
            self.pending.extend_from_slice(now);
            self.tiles.write_rows(self.top, &std::mem::take(&mut self.pending))?;
            (samples, self.top) = (later, self.top + WINDOW_SIZE);
        }
        self.pending.extend_from_slice(samples);
        Ok(())
    }

    /// Ends the file, with the band's unit, a line that says what it shows, and the terrain's credit.
    pub fn finish(mut self, unit: &str, description: &str, credit: &str) -> io::Result<W> {
        if !self.pending.is_empty() {
            self.tiles.write_rows(self.top, &self.pending)?;
        }
        let bands = [Band { name: String::new(), unit: unit.into() }];
        // Its callers may well write elevation, which must not be taken for a result.
        self.tiles.finish(self.out, &Labels { bands: &bands, description, credit, notes: &[], software: "" })
    }
}

impl<S: Read + Write + Seek, T: Sample> CogWriter<S, T> {
    /// Adds one row of tiles, from the whole rows of the image that begin at `top`.
    pub(super) fn write_rows(&mut self, top: u32, rows: &[T]) -> io::Result<()> {
        let (width, side) = (self.georeference.size.x as usize * self.bands, WINDOW_SIZE as usize * self.bands);
        let cut = |left: usize| {
            rows.chunks_exact(width).flat_map(|row| &row[left..width.min(left + side)]).copied().collect()
        };
        let samples: Vec<Vec<T>> = (0..width).step_by(side).map(cut).collect();
        let offsets = (0..).map(|column| UVec2::new(column * WINDOW_SIZE, top));
        self.write(
            &samples
                .iter()
                .zip(offsets)
                .map(|(samples, offset)| TileSamples { offset, samples, note: 0 })
                .collect::<Vec<_>>(),
        )
    }
}
