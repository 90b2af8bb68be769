//! Writes one band in Web Mercator, row by row, so that an image need not fit in memory.

use std::io::{self, Seek, SeekFrom, Write};

use flate2::{Compression, write::ZlibEncoder};

use crate::{geo::Mercator, sight::Grid};

/// The side of the Web Mercator square in EPSG:3857's metres.
const WORLD: f64 = std::f64::consts::TAU * 6_378_137.0;

const ROWS_PER_STRIP: usize = 16;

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

/// A deflated GeoTIFF in the making. No-data is NaN for `f32`, and 128 for `u8`.
pub struct GeoTiffWriter<W, T> {
    out: W,
    grid: Grid,
    /// Samples that do not fill a strip yet.
    pending: Vec<T>,
    offsets: Vec<u32>,
    lengths: Vec<u32>,
}

impl<W: Write + Seek, T: Sample> GeoTiffWriter<W, T> {
    /// Begins the file for an image.
    pub fn new(mut out: W, grid: Grid) -> io::Result<Self> {
        out.write_all(if cfg!(target_endian = "little") { b"II" } else { b"MM" })?;
        out.write_all(bytemuck::cast_slice(&[42u16, 0, 0]))?;
        Ok(Self { out, grid, pending: Vec::new(), offsets: Vec::new(), lengths: Vec::new() })
    }

    /// Adds the next samples, row by row from the north.
    pub fn write(&mut self, samples: &[T]) -> io::Result<()> {
        let strip = ROWS_PER_STRIP * self.grid.size.x as usize;
        for part in samples.chunks(strip * 32) {
            self.pending.extend_from_slice(part);
            self.write_strips(self.pending.len() / strip * strip)?;
        }
        Ok(())
    }

    fn write_strips(&mut self, samples: usize) -> io::Result<()> {
        let strips: Vec<_> = self.pending[..samples].chunks(ROWS_PER_STRIP * self.grid.size.x as usize).collect();
        let mut deflated: Vec<_> = strips.iter().map(|_| Ok(Vec::new())).collect();
        crate::parallel::for_each_run(&mut deflated, 1, |index, deflated| {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
            deflated[0] = encoder.write_all(bytemuck::cast_slice(strips[index])).and_then(|()| encoder.finish());
        });
        for bytes in deflated {
            let bytes = bytes?;
            let offset = self.append(&bytes)?;
            self.offsets.push(offset);
            self.lengths.push(bytes.len() as u32);
        }
        self.pending.drain(..samples);
        Ok(())
    }

    /// Writes bytes, padded to an even length as TIFF requires, and returns where they begin.
    fn append(&mut self, bytes: &[u8]) -> io::Result<u32> {
        let offset = self.out.stream_position()?;
        self.out.write_all(bytes)?;
        self.out.write_all(&[0][..bytes.len() % 2])?;
        u32::try_from(offset).map_err(|_| io::Error::other("the GeoTIFF would exceed 4 GB; choose a smaller size"))
    }

    /// Ends the file, with the band's unit, a line that says what it shows, and the terrain's credit.
    pub fn finish(mut self, unit: &str, description: &str, credit: &str) -> io::Result<W> {
        self.write_strips(self.pending.len())?;
        if self.offsets.len() != (self.grid.size.y as usize).div_ceil(ROWS_PER_STRIP) {
            return Err(io::Error::other("the samples do not fill the image"));
        }
        let (Mercator(corner), pixel) = (self.grid.area.position(-glam::DVec2::ONE), self.grid.pixel_size() * WORLD);
        let unit = unit.replace(['<', '>', '&'], " ");
        let metadata =
            format!(r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">{unit}</Item></GDALMetadata>"#);
        let short = |values: &[u16]| (3u16, values.len(), bytemuck::cast_slice::<_, u8>(values).to_vec());
        let long = |values: &[u32]| (4, values.len(), bytemuck::cast_slice::<_, u8>(values).to_vec());
        let double = |values: &[f64]| (12, values.len(), bytemuck::cast_slice::<_, u8>(values).to_vec());
        let text = |text: &str| (2, text.len() + 1, [text.as_bytes(), &[0]].concat());
        let fields = [
            (256u16, long(&[self.grid.size.x])),
            (257, long(&[self.grid.size.y])),
            (258, short(&[8 * size_of::<T>() as u16])),
            (259, short(&[8])), // Deflate
            (262, short(&[1])), // Black is zero
            (270, text(description)),
            (273, long(&self.offsets)),
            (277, short(&[1])),
            (278, long(&[ROWS_PER_STRIP as u32])),
            (279, long(&self.lengths)),
            (339, short(&[T::FORMAT])),
            (33432, text(credit)),
            (33550, double(&[pixel.x, pixel.y, 0.0])),
            (33922, double(&[0.0, 0.0, 0.0, (corner.x - 0.5) * WORLD, (0.5 - corner.y) * WORLD, 0.0])),
            // Three GeoKeys: projected, pixels are areas, EPSG:3857.
            (34735, short(&[1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, 3857])),
            (42112, text(&metadata)),
            (42113, text(T::NO_DATA)),
        ];
        let mut directory = (fields.len() as u16).to_ne_bytes().to_vec();
        for (tag, (kind, count, mut value)) in fields {
            if value.len() > 4 {
                value = self.append(&value)?.to_ne_bytes().to_vec();
            }
            value.resize(4, 0);
            directory.extend([bytemuck::cast_slice(&[tag, kind]), &(count as u32).to_ne_bytes()[..], &value].concat());
        }
        directory.extend([0; 4]);
        let offset = self.append(&directory)?;
        self.out.seek(SeekFrom::Start(4))?;
        self.out.write_all(&offset.to_ne_bytes())?;
        Ok(self.out)
    }
}
