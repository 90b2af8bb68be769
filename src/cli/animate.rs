//! `shadecast animate`.

use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, Result, bail};
use jiff::{Timestamp, tz::TimeZone};
use rayon::prelude::*;
use shadecast::{
    geo::Degrees,
    sight::{Span, assumptions_of_area, flat_moon_spans, spans_above},
    sun::Body,
};

use crate::{
    body::BodyChoice,
    caption::Caption,
    clock::{Period, ZoneChoice, captioned},
    drafts,
    film::Set,
    image::{Image, ImageArgs, write_png},
    output::{self, Output},
    usage,
};

/// Frames that are compressed at the same time.
const BATCH: usize = 4;

/// A day's film runs while the sun is above this: from a little before the summits catch it.
const FIRST_LIGHT: Degrees = Degrees(-4.0);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    period: Period,
    /// The number of frames. With --date they run from first to last light, or from that day's moonrise to its setting
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(2..=10_000))]
    frames: u32,
    /// A GIF's frames a second
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: u32,
    /// A .gif, or a new folder for 0001.png, 0002.png and so on
    #[arg(short, long, value_name = "FILE|DIR")]
    output: PathBuf,
    #[command(flatten)]
    body: BodyChoice,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    image: ImageArgs,
}

struct Film<'a> {
    image: &'a Image,
    zone: TimeZone,
    body: &'a BodyChoice,
    set: Set<'a>,
    captioned: bool,
}

pub fn run(args: Args) -> Result<()> {
    // A folder may have a dot in its name, as St. Anton and 21.12.2026 do.
    let is_file_type = |ending: &str| {
        (2..=4).contains(&ending.len())
            && ending.starts_with(|first: char| first.is_ascii_alphabetic())
            && ending.chars().all(|letter| letter.is_ascii_alphanumeric())
    };
    let named_as_folder = args.output.is_dir() || args.output.to_string_lossy().ends_with(std::path::is_separator);
    let is_gif =
        !named_as_folder && args.output.extension().and_then(|ending| ending.to_str()).is_some_and(is_file_type);
    if is_gif {
        let remedy = "; for video, write frames to a folder and give them to ffmpeg";
        output::format_of(&args.output, &[("gif", ())]).map_err(|error| usage(format!("{error}{remedy}")))?;
    } else if fs::read_dir(&args.output).map_or(args.output.exists(), |mut entries| entries.next().is_some()) {
        bail!("{} is in use; name a new or empty folder", args.output.display());
    }
    let image = Image::open(&args.image, None)?;
    let clock = args.zone.at(image.centre())?;
    let mut period = args.period.span(&clock)?;
    if args.period.is_one_day() && args.body.body == Body::Moon {
        let two_days = Span { end: period.end + period.end.duration_since(period.start), ..period };
        let risen = flat_moon_spans(image.centre(), two_days)?.into_iter().find(|up| up.start > period.start);
        period = risen.unwrap_or(period);
    } else if args.period.is_one_day()
        && let [light] = spans_above(image.centre(), period, FIRST_LIGHT)?[..]
    {
        period = light;
    }
    let Span { start, end } = period;
    let step = end.duration_since(start) / (args.frames as i32 - 1);
    let times: Vec<_> = (0..args.frames as i32).map(|frame| start + step * frame).collect();

    let set = Set::load(&image, args.image.settings(), times.len())?;
    let zone = args.zone.zone_at(image.centre())?;
    let mut film = Film { image: &image, zone, body: &args.body, set, captioned: !args.image.no_caption };
    if is_gif { film.write_gif(&args, &times) } else { film.write_folder(&args, &times) }?;
    output::note_assumptions(&shadecast::block_on(assumptions_of_area(
        &image.terrain,
        image.cells.area(),
        film.set.shader.zoom(),
    ))?);
    image.report(&args.output, film.set.shader.zoom(), &film.set.shader.computed_on(), film.set.unknown);
    Ok(())
}

impl Film<'_> {
    fn frame(&mut self, time: Timestamp) -> Result<Vec<[u8; 4]>> {
        let mut pixels = self.set.frame((self.body.body, self.body.body.at(time)?))?;
        if self.captioned {
            let title = captioned(time, &self.zone) + &self.body.remark(time)?;
            Caption::new(self.image.cells.size(), &title, None, &self.image.credit()).draw(&mut pixels, 0);
        }
        Ok(pixels)
    }

    /// Calls `write` with the number, from 0, and the encoded form of each frame in turn.
    fn each<T: Send>(
        &mut self,
        times: &[Timestamp],
        encode: impl Fn(&mut [u8]) -> T + Sync,
        mut write: impl FnMut(usize, T) -> Result<()>,
    ) -> Result<()> {
        let bar = output::progress("Filming", times.len() as u64);
        for (batch, times) in times.chunks(BATCH).enumerate() {
            let mut frames = times.iter().map(|&time| self.frame(time)).collect::<Result<Vec<_>>>()?;
            let encoded: Vec<_> = frames.par_iter_mut().map(|pixels| encode(pixels.as_flattened_mut())).collect();
            (batch * BATCH..).zip(encoded).try_for_each(|(number, frame)| write(number, frame))?;
            bar.inc(times.len() as u64);
        }
        Ok(())
    }

    fn write_gif(&mut self, args: &Args, times: &[Timestamp]) -> Result<()> {
        let (output, size) = (Output::create(&args.output)?, self.image.cells.size().as_u16vec2());
        let mut encoder = gif::Encoder::new(output.writer(), size.x, size.y, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let encode = |pixels: &mut [u8]| {
            let mut frame = gif::Frame::from_rgba_speed(size.x, size.y, pixels, 20);
            frame.make_lzw_pre_encoded();
            frame
        };
        // Delays are whole hundredths of a second, so they vary to keep the rate.
        let begins = |number: usize| (number * 100 / args.fps as usize) as u32;
        self.each(times, encode, |number, mut frame| {
            frame.delay = (begins(number + 1) - begins(number)) as u16;
            encoder.write_lzw_pre_encoded_frame(&frame).context("cannot write the film")
        })?;
        encoder.into_inner()?.flush().context("cannot write the film")?;
        output.commit()
    }

    fn write_folder(&mut self, args: &Args, times: &[Timestamp]) -> Result<()> {
        let failed = || format!("cannot write {}", args.output.display());
        let folder = output::folder_of(&args.output);
        let draft = drafts::draft(|| tempfile::Builder::new().prefix(".shadecast-").tempdir_in(folder));
        let (draft, image) = (draft.with_context(failed)?, self.image);
        let title = format!("{} and shade, terrain zoom {}", self.body.title(), self.set.shader.zoom());
        let frames = draft.path().join("frames");
        fs::create_dir(&frames).with_context(failed)?;
        let encode = |pixels: &mut [u8]| {
            let mut bytes = Vec::new();
            write_png(image.png(&mut bytes, &title)?, |stream| Ok(stream.write_all(pixels)?))?;
            anyhow::Ok(bytes)
        };
        self.each(times, encode, |number, bytes| {
            fs::write(frames.join(format!("{:04}.png", number + 1)), bytes?).with_context(failed)
        })?;
        // Windows does not rename onto an empty folder.
        let _ = fs::remove_dir(&args.output);
        fs::rename(frames, &args.output).with_context(failed)
    }
}
