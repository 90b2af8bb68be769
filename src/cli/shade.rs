//! `shadecast shade`.

use std::path::PathBuf;

use anyhow::Result;
use shadecast::sun::Sun;

use crate::{
    backend::{Backend, Ground},
    caption::Caption,
    clock::{self, When, ZoneChoice},
    image::{Format, Image, ImageArgs, MASK_NO_DATA, count_unknown},
    output::{self, Output},
    picture,
};

#[derive(clap::Args)]
pub struct Args {
    /// ISO 8601, such as 2026-12-21T14:30, or `now`. Without an offset it is the place's own clock time
    #[arg(long, value_name = "T", value_parser = clock::parse_time)]
    time: When,
    /// A .png picture, or a .tif with the share of the sun's disc that shows
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// One band instead: 255 sun, 0 shade, 128 no data
    #[arg(long)]
    mask: bool,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    image: ImageArgs,
}

pub fn run(args: Args) -> Result<()> {
    let format = Format::of(&args.output)?;
    let image = Image::open(&args.image)?;
    let clock = args.zone.at(image.centre())?;
    let time = clock.instant(args.time)?;
    let (sun, title) = (Sun::at(time)?, format!("Sun and shade at {}", clock.iso(time)));
    let output = Output::create(&args.output)?;
    let mut backend = Backend::new(args.image.backend)?;

    let (bar, mut unknown) = (output::progress("Shading", image.pixels()), 0);
    let mut light = |ground: &mut Ground| {
        let light = backend.sunlight(ground, sun, !args.mask)?;
        unknown += count_unknown(&light);
        bar.inc(light.len() as u64);
        Ok(light)
    };
    let level = |light: f32| if light.is_nan() { MASK_NO_DATA } else { light as u8 * 255 };
    let mask = |light: Vec<f32>| light.into_iter().map(level).collect();
    match (format, args.mask) {
        (Format::GeoTiff, false) => image.write_geotiff(&output, ("share of the sun's disc", &title), light),
        (Format::GeoTiff, true) => {
            image.write_geotiff(&output, ("255 sun, 0 shade", &title), |ground| light(ground).map(mask))
        }
        (Format::Png, true) => image.write_mask(&output, &title, |ground| light(ground).map(mask)),
        (Format::Png, false) => {
            let caption = Caption::new(image.grid.size, &clock.show(time, "%Y-%m-%d %H:%M %Z"), None, &image.credit());
            image.write_picture(&output, (&title, (!args.image.no_caption).then_some(caption)), |ground| {
                Ok(picture::shaded_relief(
                    ground.terrain.block.pixels,
                    sun,
                    &light(ground)?,
                    &ground.shader().gradients(),
                ))
            })
        }
    }?;
    output.commit()?;
    drop(bar);
    image.report(&args.output, &backend, unknown);
    Ok(())
}
