//! The terrain and the cells of an image, and what its files say of them.

use std::{io::Write, path::Path};

use anyhow::{Context, Result};
use shadecast::{
    formats::{Georeference, full_text, plain_text},
    geo::LonLat,
    scene::Scene,
    sight::{Backend, Cells, RasterSettings},
    terrain::Terrain,
};

use crate::{area::AreaArgs, output, scene::SceneArgs};

/// What all commands that make images share.
#[derive(clap::Args)]
pub struct ImageArgs {
    /// What does the shading
    #[arg(long, value_enum, default_value_t)]
    backend: Choice,
    /// Leave the time, the legend and the terrain's credit out of a picture
    #[arg(long)]
    pub no_caption: bool,
    #[command(flatten)]
    pub area: AreaArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Choice {
    /// A hardware GPU if there is one and the work repays starting it, else the CPU
    #[default]
    Auto,
    /// Vulkan, Metal or Direct3D, even through a software driver. If that fails, the CPU takes over
    Gpu,
    /// All cores
    Cpu,
}

impl ImageArgs {
    /// The engine's settings, as far as these options go.
    pub fn settings(&self) -> RasterSettings {
        let mut settings = RasterSettings::default();
        settings.zoom = self.area.zoom;
        settings.backend = match self.backend {
            Choice::Auto => Backend::Auto,
            Choice::Gpu => Backend::Gpu,
            Choice::Cpu => Backend::Cpu,
        };
        settings
    }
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

pub struct Image {
    pub scene: Scene,
    /// That of the scene.
    pub terrain: Terrain,
    pub cells: Cells,
    pub georeference: Georeference,
}

impl Image {
    /// Unless the options name an area, it has the view of a saved scene, or else the bounds of the topmost layer.
    pub fn open(args: &ImageArgs, weather: Option<&Path>) -> Result<Self> {
        let (scene, saved) = args.scene.open_with(weather)?;
        let (terrain, focus) = (scene.terrain().clone(), saved.view.or(scene.focus()));
        let (cells, georeference) = args.area.cells(focus, terrain.coverage().center)?;
        Ok(Self { scene, terrain, cells, georeference })
    }

    pub fn centre(&self) -> LonLat {
        self.cells.middle()
    }

    pub fn pixels(&self) -> u64 {
        self.cells.size().as_u64vec2().element_product()
    }

    pub fn credit(&self) -> String {
        plain_text(&self.terrain.coverage().attribution)
    }

    /// The credit for a file's metadata.
    pub fn full_credit(&self) -> String {
        full_text(&self.terrain.coverage().attribution)
    }

    /// An RGBA encoder that knows the title and the credit.
    pub fn png<W: Write>(&self, out: W, title: &str) -> Result<png::Encoder<'static, W>> {
        let mut encoder = png::Encoder::new(out, self.cells.size().x, self.cells.size().y);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.add_itxt_chunk("Title".into(), title.into())?;
        encoder.add_itxt_chunk("Copyright".into(), self.full_credit())?;
        Ok(encoder)
    }

    /// Says what was made, and warns of ground without data.
    pub fn report(&self, path: &Path, zoom: u8, computed_on: &str, unknown: u64) {
        let size = self.cells.size();
        eprintln!("{}: {} x {} pixels at terrain zoom {zoom}, on {computed_on}", path.display(), size.x, size.y);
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
