//! `shadecast shade`.

use std::path::PathBuf;

use anyhow::Result;
use shadecast::sight::{Band, Measure, Window};

use crate::{
    body::BodyChoice,
    caption::Caption,
    clock::{self, When, ZoneChoice},
    export::{Export, MASK_NO_DATA, Style},
    image::{Format, Image, ImageArgs},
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
    style: Style,
    #[command(flatten)]
    body: BodyChoice,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    image: ImageArgs,
}

pub fn run(args: Args) -> Result<()> {
    let format = Format::of(&args.output)?;
    let image = Image::open(&args.image, None)?;
    let clock = args.zone.at(image.centre())?;
    let time = clock.instant(args.time)?;
    let body = args.body.body;
    let (sun, title) = (body.at(time)?, format!("{} and shade at {}", args.body.title(), clock.iso(time)));
    let mut settings = args.image.settings();
    settings.relief = format == Format::Png && !args.mask;
    settings.buildings = settings.relief;
    let export = Export::new(&image, (Measure::Shade { sun, soft: !args.mask }, settings), &args.output, &title)?;
    let export = export.styled(&args.style, 0)?;

    let level = |&light: &f32| if light.is_nan() { MASK_NO_DATA } else { light as u8 * 255 };
    let mask = |window: &Window| window.values.iter().map(level).collect::<Vec<_>>();
    match (format, args.mask) {
        (Format::GeoTiff, false) => export.write_floats(),
        (Format::GeoTiff, true) => export
            .write_geotiff(&[Band { name: body.to_string(), unit: format!("255 {body}, 0 shade") }], |window| {
                mask(window).into()
            }),
        (Format::Png, true) => export.write_mask(mask),
        (Format::Png, false) => {
            let when = clock::captioned(time, &args.zone.zone_at(image.centre())?) + &args.body.remark(time)?;
            let caption = Caption::new(image.cells.size(), &when, None, &image.credit());
            export.write_picture((!args.image.no_caption).then_some(caption), |window| {
                let cells = window.values.as_chunks::<4>().0;
                let pixel = |index: usize| (cells[index][0], [cells[index][1], cells[index][2]]);
                let mut pixels = picture::shaded_relief(
                    &image.cells,
                    (window.offset, window.size.x),
                    (body, sun),
                    pixel,
                    cells.len(),
                );
                picture::draw_buildings(&mut pixels, window.size.x as usize, picture::ROOF_TINT, |index| {
                    (cells[index][3], window.has_ground[index])
                });
                pixels
            })
        }
    }
}
