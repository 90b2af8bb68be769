//! A raster from the engine to its file, window by window, so that its size does not set the memory that it takes.

use std::{collections::BTreeMap, io::Write, path::Path, pin::pin};

use anyhow::{Context, Result};
use futures::TryStreamExt;
use glam::UVec2;
use rayon::prelude::*;
use shadecast::{
    block_on,
    formats::{CogWriter, Labels, Sample, TileSamples, qgis_style},
    scene::{DataSource, SourceKind},
    sight::{Assumption, Band, Measure, RasterSettings, SunRaster, WINDOW_SIZE, Window},
};

use crate::{
    caption::Caption,
    image::{Format, Image, write_png},
    output::{self, Output},
    resume::Spool,
    usage,
};

/// The value of unknown ground in a mask.
pub const MASK_NO_DATA: u8 = 128;

pub struct Export<'a> {
    image: &'a Image,
    pub raster: SunRaster,
    path: &'a Path,
    output: Output,
    /// A line that says what the file shows.
    description: String,
    /// The cells on unknown ground so far.
    unknown: u64,
    /// The index of the band that a style for QGIS shows, and its file.
    style: Option<(usize, Output)>,
}

/// Whether a GeoTIFF gets a style.
#[derive(clap::Args)]
pub struct Style {
    /// Also write a .qml beside the .tif, by which QGIS shows it in Shadecast's colours
    #[arg(long, visible_alias = "qml")]
    qgis_style: bool,
}

/// What a finished raster takes for granted, and why it may be wrong.
struct Caveats {
    assumptions: Vec<Assumption>,
    warnings: Vec<String>,
}

impl<'a> Export<'a> {
    /// `title` begins the file's description.
    pub fn new(
        image: &'a Image,
        (measure, settings): (Measure, RasterSettings),
        path: &'a Path,
        title: &str,
    ) -> Result<Self> {
        let raster = SunRaster::new(&image.terrain, image.cells.clone(), measure, settings)?;
        let output = Output::create(path)?;
        Ok(Self {
            image,
            description: format!("{title}{}", raster.method()),
            raster,
            path,
            output,
            unknown: 0,
            style: None,
        })
    }

    /// The same with a style for the band of this index, if one is asked for.
    pub fn styled(self, asked: &Style, band: usize) -> Result<Self> {
        if asked.qgis_style && Format::of(self.path)? != Format::GeoTiff {
            return Err(usage("--qgis-style is for a GeoTIFF; name a .tif"));
        }
        let file = asked.qgis_style.then(|| Output::create(&self.path.with_extension("qml"))).transpose()?;
        Ok(Self { style: file.map(|file| (band, file)), ..self })
    }

    /// Calls `take` with the windows that are `wanted`, a few at a time.
    fn windows(&self, wanted: impl Fn(UVec2) -> bool, mut take: impl FnMut(&[Window]) -> Result<()>) -> Result<u64> {
        let (bar, mut unknown) = (output::progress("Shading", 1000), 0);
        let windows = self.raster.windows(wanted, |share| bar.set_position((share * 1000.0) as u64));
        block_on(async {
            let mut windows = pin!(windows.try_ready_chunks(64));
            while let Some(windows) = windows.try_next().await.map_err(|failed| failed.1)? {
                unknown += windows.iter().map(|window| window.unknown as u64).sum::<u64>();
                take(&windows)?;
            }
            Ok(unknown)
        })
    }

    /// The raster's own bands as floats.
    pub fn write_floats(self) -> Result<()> {
        let bands = self.raster.bands();
        self.write_geotiff(&bands, |window| window.values.as_slice().into())
    }

    pub fn write_geotiff<T: Sample + Send>(
        mut self,
        bands: &[Band],
        samples: impl Fn(&Window) -> std::borrow::Cow<'_, [T]>,
    ) -> Result<()> {
        let failed = || format!("cannot write {}", self.path.display());
        let is_long = !matches!(self.raster.measure(), Measure::Shade { .. });
        let work = is_long.then(|| format!("{} on {:?}", self.description, self.image.georeference));
        let mut spool = Spool::open(self.path, work.as_ref()).with_context(failed)?;
        let mut writer =
            CogWriter::new(&mut spool, self.image.georeference.clone(), bands.len()).with_context(failed)?;
        let before = writer.written();
        if !before.is_empty() {
            let all = ((self.image.cells.size() + (WINDOW_SIZE - 1)) / WINDOW_SIZE).element_product();
            eprintln!("note: resuming {}: {} of {all} tiles are done already", self.path.display(), before.len());
        }
        // The styled band's least and greatest value. Tiles of an earlier run that lie beyond get the end's colour.
        let mut range = [f32::NAN; 2];
        let unknown = self.windows(
            |offset| !before.contains_key(&offset),
            |windows| {
                if let Some((band, _)) = self.style {
                    let values = windows.iter().flat_map(|window| window.values[band..].iter().step_by(bands.len()));
                    range = values.fold(range, |[least, most], &value| [least.min(value), most.max(value)]);
                }
                let samples: Vec<_> = windows.iter().map(&samples).collect();
                let tiles = (windows.iter().zip(&samples)).map(|(window, samples)| TileSamples {
                    offset: window.offset,
                    samples,
                    note: window.unknown as u32,
                });
                writer.write(&tiles.collect::<Vec<_>>()).with_context(failed)
            },
        )?;
        let (description, credit) = (&self.description, &self.image.full_credit());
        let scene = &self.image.scene;
        let sources = scene.sources().iter().filter(|source| source.kind != SourceKind::Weather || self.uses_weather());
        let sources = ("SOURCES", sources.map(DataSource::line).collect::<Vec<_>>().join("; "));
        let caveats = self.caveats()?;
        let [assumptions, warnings] =
            Labels::caveats(&Assumption::line(&caveats.assumptions), &scene.warnings_with(caveats.warnings.clone()));
        let notes = &[sources, assumptions, warnings];
        let labels = Labels { bands, description, credit, notes, software: Labels::SHADECAST };
        let mut file = writer.finish(self.output.writer(), &labels).with_context(failed)?;
        file.flush().with_context(failed)?;
        // A network's disk may say only now that it is full, and the spool must outlast that.
        if is_long {
            file.get_ref().sync_data().with_context(failed)?;
        }
        drop(file);
        self.unknown = unknown + before.values().map(|&unknown| u64::from(unknown)).sum::<u64>();
        let style = self.style.take();
        self.commit(caveats)?;
        spool.remove();
        if let Some((band, file)) = style {
            file.fill(qgis_style(&bands[band], band + 1, range))?;
        }
        Ok(())
    }

    fn uses_weather(&self) -> bool {
        matches!(self.raster.measure(), Measure::Energy(_, sky) if sky.weather.is_some())
    }

    /// One grey band, in which [`MASK_NO_DATA`] is transparent.
    pub fn write_mask(mut self, levels: impl Fn(&Window) -> Vec<u8> + Sync) -> Result<()> {
        let mut encoder = self.image.png(self.output.writer(), &self.description)?;
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_trns(vec![0, MASK_NO_DATA]);
        let mut unknown = 0;
        write_png(encoder, |png| self.rows(levels, |_, rows| png.write_all(rows)).map(|count| unknown = count))?;
        self.unknown = unknown;
        self.caveats().and_then(|caveats| self.commit(caveats))
    }

    pub fn write_picture(
        mut self,
        caption: Option<Caption>,
        colours: impl Fn(&Window) -> Vec<[u8; 4]> + Sync,
    ) -> Result<()> {
        let mut unknown = 0;
        write_png(self.image.png(self.output.writer(), &self.description)?, |png| {
            unknown = self.rows(colours, |top, rows| {
                caption.iter().for_each(|caption| caption.draw(rows, top));
                png.write_all(rows.as_flattened())
            })?;
            Ok(())
        })?;
        self.unknown = unknown;
        self.caveats().and_then(|caveats| self.commit(caveats))
    }

    /// Calls `emit` with each strip of whole rows, from the top, and the number of its first row.
    fn rows<T: Copy + Default + Send>(
        &self,
        pixels: impl Fn(&Window) -> Vec<T> + Sync,
        mut emit: impl FnMut(u32, &mut [T]) -> std::io::Result<()>,
    ) -> Result<u64> {
        let (width, mut top) = (self.image.cells.size().x, 0);
        // Each strip with the number of its columns that are there.
        let mut strips = BTreeMap::<u32, (Vec<T>, u32)>::new();
        self.windows(
            |_| true,
            |windows| {
                for (window, pixels) in windows.iter().zip(windows.par_iter().map(&pixels).collect::<Vec<_>>()) {
                    let empty = || (vec![T::default(); (width * window.size.y) as usize], 0);
                    let (strip, columns) = strips.entry(window.offset.y).or_insert_with(empty);
                    place(&mut strip[window.offset.x as usize..], width, &pixels, window.size.x);
                    *columns += window.size.x;
                }
                while let Some(strip) =
                    strips.first_entry().filter(|strip| (*strip.key(), strip.get().1) == (top, width))
                {
                    emit(top, &mut strip.remove().0).context("cannot write the image")?;
                    top += WINDOW_SIZE;
                }
                Ok(())
            },
        )
    }

    fn caveats(&self) -> Result<Caveats> {
        Ok(Caveats { assumptions: block_on(self.raster.assumptions())?, warnings: block_on(self.raster.warnings())? })
    }

    fn commit(self, Caveats { assumptions, warnings }: Caveats) -> Result<()> {
        self.output.commit()?;
        crate::output::note_assumptions(&assumptions);
        self.image.report(self.path, self.raster.zoom(), &self.raster.computed_on(), self.unknown);
        warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        Ok(())
    }
}

/// Copies rows of `columns` pixels to the start of rows that are `width` long.
fn place<T: Copy>(image: &mut [T], width: u32, pixels: &[T], columns: u32) {
    for (row, pixels) in image.chunks_mut(width as usize).zip(pixels.chunks_exact(columns as usize)) {
        row[..pixels.len()].copy_from_slice(pixels);
    }
}
