//! `shadecast hours`.

use std::path::PathBuf;

use anyhow::Result;
use glam::DVec2;
use shadecast::sight::{Schedule, flat_spans};

use crate::{
    backend::{Backend, Ground},
    caption::Caption,
    clock::{Period, ZoneChoice},
    image::{Format, Image, ImageArgs, count_unknown},
    output::{self, Output},
    picture,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    period: Period,
    /// Minutes from one look at the sun to the next [default: 5, and more for periods beyond two weeks]
    #[arg(long, value_name = "MIN", allow_negative_numbers = true)]
    step: Option<f64>,
    /// A .tif with hours as float32, or a .png picture
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    image: ImageArgs,
}

pub fn run(args: Args) -> Result<()> {
    let format = Format::of(&args.output)?;
    let image = Image::open(&args.image)?;
    let clock = args.zone.at(image.centre())?;
    let period = args.period.span(&clock)?;
    let schedule = Schedule::new(period, args.step)?;
    let (from, to) = (clock.iso(period.start), clock.iso(period.end));
    let title = format!("Hours of direct sun from {from} to {to} in steps of {:.1} minutes", schedule.step_minutes());
    let output = Output::create(&args.output)?;
    let mut backend = Backend::new(args.image.backend)?;

    let (bar, mut unknown) = (output::progress("Counting hours", image.pixels() * schedule.suns().len() as u64), 0);
    let mut hours = |ground: &mut Ground| {
        let pixels = u64::from(ground.terrain.block.pixels.size.element_product());
        let hours = backend.hours(ground, schedule.suns(), |suns| bar.inc(pixels * suns as u64))?;
        unknown += count_unknown(&hours);
        Ok(hours)
    };
    if format == Format::GeoTiff {
        image.write_geotiff(&output, ("hours", &title), hours)?;
    } else {
        // The legend ends at the longest daylight in the picture, which is at its northern or southern edge.
        let mut most = 1.0;
        for edge in [DVec2::NEG_Y, DVec2::Y] {
            let daylight = flat_spans(image.grid.area.position(edge).to_lon_lat(), period)?;
            most = daylight.iter().map(|span| span.hours()).sum::<f64>().ceil().max(most);
        }
        let [first, last] =
            [period.start, period.end - jiff::SignedDuration::from_secs(1)].map(|time| clock.date(time));
        let days = if first == last { format!("Sun on {first}") } else { format!("Sun {first} to {last}") };
        let caption = Caption::new(image.grid.size, &days, Some(most), &image.credit());
        image.write_picture(&output, (&title, (!args.image.no_caption).then_some(caption)), |ground| {
            Ok(picture::hours_map(&hours(ground)?, most, &ground.shader().gradients()))
        })?;
    }
    output.commit()?;
    drop(bar);
    image.report(&args.output, &backend, unknown);
    Ok(())
}
