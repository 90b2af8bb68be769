//! An image made band by band, so that its size does not set the memory that it takes.

use std::{io::Write, path::Path};

use anyhow::{Context, Result};
use shadecast::{
    block_on,
    formats::{GeoTiffWriter, Sample, plain_text},
    geo::LonLat,
    sight::{BlockTerrain, Grid, terrain_zoom},
    sweep::Block,
    terrain::Terrain,
};

use crate::{
    area::AreaArgs,
    backend::{Backend, Choice, Ground},
    caption::Caption,
    output::{self, Output},
    source::Source,
};

/// What `shade`, `hours` and `animate` share.
#[derive(clap::Args)]
pub struct ImageArgs {
    /// What does the shading
    #[arg(long, value_enum, default_value_t)]
    pub backend: Choice,
    /// Leave the time, the legend and the terrain's credit out of a picture
    #[arg(long)]
    pub no_caption: bool,
    #[command(flatten)]
    pub area: AreaArgs,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    GeoTiff,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        output::format_of(path, &[("png", Self::Png), ("tif", Self::GeoTiff), ("tiff", Self::GeoTiff)])
    }
}

/// The value of unknown ground in a mask.
pub const MASK_NO_DATA: u8 = 128;

pub struct Image {
    pub terrain: Terrain,
    pub grid: Grid,
    pub zoom: u8,
}

impl Image {
    pub fn open(args: &ImageArgs) -> Result<Self> {
        let (terrain, focus) = args.source.open_with_focus()?;
        let grid = args.area.grid(focus, terrain.coverage().center)?;
        let zoom = terrain_zoom(&terrain, grid, args.area.zoom)?;
        Ok(Self { terrain, grid, zoom })
    }

    pub fn centre(&self) -> LonLat {
        self.grid.area.centre.to_lon_lat()
    }

    pub fn pixels(&self) -> u64 {
        self.grid.size.as_u64vec2().element_product()
    }

    pub fn credit(&self) -> String {
        plain_text(&self.terrain.coverage().attribution)
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> + use<> {
        self.grid.blocks(self.zoom, self.terrain.coverage().max_zoom)
    }

    pub fn load(&self, block: Block) -> Result<Ground> {
        Ok(Ground::new(block_on(BlockTerrain::load(&self.terrain, block))?))
    }

    /// Copies a block's pixels into rows of the image that begin at row `top`.
    pub fn place<T: Copy>(&self, rows: &mut [T], top: u32, block: &Block, pixels: &[T]) {
        let rows = rows.chunks_exact_mut(self.grid.size.x as usize).skip((block.offset.y - top) as usize);
        for (row, pixels) in rows.zip(pixels.chunks_exact(block.pixels.size.x as usize)) {
            row[block.offset.x as usize..][..pixels.len()].copy_from_slice(pixels);
        }
    }

    /// Calls `emit` with each band of whole rows, from the north, and the number of its first row.
    fn bands<T: Copy + Default>(
        &self,
        mut fill: impl FnMut(&mut Ground) -> Result<Vec<T>>,
        mut emit: impl FnMut(u32, &mut [T]) -> std::io::Result<()>,
    ) -> Result<()> {
        let mut band = Vec::new();
        for block in self.blocks() {
            band.resize((self.grid.size.x * block.pixels.size.y) as usize, T::default());
            self.place(&mut band, block.offset.y, &block, &fill(&mut self.load(block.clone())?)?);
            if block.offset.x + block.pixels.size.x == self.grid.size.x {
                emit(block.offset.y, &mut band).context("cannot write the image")?;
            }
        }
        Ok(())
    }

    pub fn write_geotiff<T: Sample + Default>(
        &self,
        output: &Output,
        (unit, title): (&str, &str),
        fill: impl FnMut(&mut Ground) -> Result<Vec<T>>,
    ) -> Result<()> {
        let mut writer = GeoTiffWriter::new(output.writer(), self.grid)?;
        self.bands(fill, |_, band| writer.write(band))?;
        let description = format!("{title}, terrain zoom {}", self.zoom);
        writer
            .finish(unit, &description, &self.credit())
            .and_then(|mut file| file.flush())
            .context("cannot write the image")
    }

    /// One grey band, in which [`MASK_NO_DATA`] is transparent.
    pub fn write_mask(
        &self,
        output: &Output,
        title: &str,
        fill: impl FnMut(&mut Ground) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let mut encoder = self.png(output.writer(), title)?;
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_trns(vec![0, MASK_NO_DATA]);
        write_png(encoder, |stream| self.bands(fill, |_, band| stream.write_all(band)))
    }

    pub fn write_picture(
        &self,
        output: &Output,
        (title, caption): (&str, Option<Caption>),
        fill: impl FnMut(&mut Ground) -> Result<Vec<[u8; 4]>>,
    ) -> Result<()> {
        write_png(self.png(output.writer(), title)?, |stream| {
            self.bands(fill, |top, band| {
                caption.iter().for_each(|caption| caption.draw(band, top));
                stream.write_all(band.as_flattened())
            })
        })
    }

    /// An RGBA encoder that knows the title and the credit.
    pub fn png<W: Write>(&self, out: W, title: &str) -> Result<png::Encoder<'static, W>> {
        let mut encoder = png::Encoder::new(out, self.grid.size.x, self.grid.size.y);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.add_itxt_chunk("Title".into(), format!("{title}, terrain zoom {}", self.zoom))?;
        encoder.add_itxt_chunk("Copyright".into(), self.credit())?;
        Ok(encoder)
    }

    /// Says what was made, and warns of ground without data.
    pub fn report(&self, path: &Path, backend: &Backend, unknown: u64) {
        let (size, zoom) = (self.grid.size, self.zoom);
        eprintln!("{}: {} x {} pixels at terrain zoom {zoom}, on {}", path.display(), size.x, size.y, backend.name());
        let percent = 100.0 * unknown as f64 / self.pixels() as f64;
        if percent >= 0.5 {
            let name = &self.terrain.coverage().name;
            eprintln!("warning: {name} has no elevation for {percent:.0}% of the image, which is marked as no-data");
        }
    }
}

pub fn write_png<W: Write>(encoder: png::Encoder<W>, rows: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    rows(&mut stream)?;
    stream.finish().and_then(|()| writer.finish()).context("cannot write the image")
}

pub fn count_unknown(values: &[f32]) -> u64 {
    values.iter().filter(|value| value.is_nan()).count() as u64
}
