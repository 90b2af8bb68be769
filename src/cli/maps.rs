//! `shadecast hours`, `energy`, `sky` and `light`: one measure each, for every cell of an area.

use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::DVec2;
use shadecast::sight::{self, Measure, Schedule, Sky, Span, flat_spans};

use crate::{
    caption::{Caption, Legend},
    clock::{self, Between, Clock, Period, When, ZoneChoice},
    export::{Export, Style},
    image::{Format, Image, ImageArgs},
    picture, usage,
};

/// What the four commands share.
#[derive(clap::Args)]
pub struct Map {
    /// Metres above the surface
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    height: f64,
    /// What --height counts from
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true, default_value_t)]
    height_from: HeightFrom,
    /// A .tif with the values as float32, or a .png picture
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    image: ImageArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum HeightFrom {
    /// The ground, or the topmost roof
    #[default]
    #[value(alias = "auto")]
    Surface,
    /// The bare ground, also under roofs, bridges and crowns. Cells inside a building have no data
    Ground,
}

/// The time that is summed.
#[derive(clap::Args)]
struct Sum {
    #[command(flatten)]
    period: Period,
    #[command(flatten)]
    between: Between,
    /// One band for each month of the period
    #[arg(long, value_enum, value_name = "UNIT", ignore_case = true)]
    by: Option<By>,
    /// Minutes from one look at the sun to the next [default: 5 for a day's hours, 2 among walls; else 1 to 30, at other clock times each day]
    #[arg(long, value_name = "MIN", allow_negative_numbers = true)]
    step: Option<f64>,
    #[command(flatten)]
    zone: ZoneChoice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    #[value(alias = "months")]
    Month,
}

#[derive(clap::Args)]
pub struct HoursArgs {
    #[command(flatten)]
    sum: Sum,
    #[command(flatten)]
    map: Map,
}

#[derive(clap::Args)]
pub struct EnergyArgs {
    #[command(flatten)]
    sum: Sum,
    /// An EPW, PVGIS, TMY3 or NSRDB file [default: the scene's, or a sky that is always clear]
    #[arg(long, value_name = "FILE")]
    weather: Option<PathBuf>,
    /// The clear sky's Linke turbidity: 2 in clean mountain air, 5 in haze [default: 3]
    #[arg(long, conflicts_with = "weather")]
    turbidity: Option<f64>,
    /// The share of light that the ground reflects: 0.7 for snow
    #[arg(long, default_value_t = Sky::default().albedo)]
    albedo: f64,
    #[command(flatten)]
    map: Map,
}

#[derive(clap::Args)]
pub struct LightArgs {
    /// The place's own day, such as 2026-12-21, or `today`
    #[arg(long, value_name = "D", value_parser = clock::parse_day)]
    date: When,
    /// Minutes from one look at the sun to the next [default: 2]
    #[arg(long, value_name = "MIN", allow_negative_numbers = true)]
    step: Option<f64>,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    map: Map,
}

/// A [`Sum`] at its place.
struct Summed {
    schedule: Schedule,
    /// The period for a file's description, and for a caption.
    long: String,
    short: String,
    /// The most hours for which the sun is up anywhere in the image.
    daylight: f64,
}

impl Sum {
    fn at(&self, image: &Image, map: &Map) -> Result<Summed> {
        let clock = self.zone.at(image.centre())?;
        let period = self.period.span(&clock)?;
        let mut schedule = Schedule::new(period, self.step)?;
        let (mut long, mut short) =
            (format!("from {} to {}", clock.iso(period.start), clock.iso(period.end)), days(&clock, period));
        if self.between.hours.is_some() || self.by.is_some() {
            schedule = schedule.on_clock(|at| clock.offset(at));
        }
        if let Some(hours) = self.between.hours {
            (schedule, long, short) =
                (schedule.between(hours)?, format!("{long}, {hours} each day"), format!("{short}, {hours}"));
        }
        let is_picture = Format::of(&map.output)? == Format::Png;
        if self.by.is_some() && is_picture {
            return Err(usage("a picture cannot hold a band for each month; name a .tif"));
        }
        // The longest daylight is at the northern or the southern edge.
        let mut daylight = 0.0;
        for edge in [DVec2::NEG_Y, DVec2::Y].into_iter().filter(|_| is_picture) {
            let (place, mut hours) = (image.cells.area().position(edge).to_lon_lat(), 0.0);
            for span in self.between.spans(period, &clock)? {
                hours += flat_spans(place, span)?.iter().map(|span| span.hours()).sum::<f64>();
            }
            daylight = hours.max(daylight);
        }
        Ok(Summed { schedule: if self.by.is_some() { schedule.by_month() } else { schedule }, long, short, daylight })
    }
}

fn days(clock: &Clock, period: Span) -> String {
    let [first, last] = [period.start, period.end - jiff::SignedDuration::from_secs(1)].map(|time| clock.date(time));
    if first == last { format!("on {first}") } else { format!("{first} to {last}") }
}

impl Map {
    fn open(&self, weather: Option<&Path>) -> Result<Image> {
        Format::of(&self.output)?;
        Image::open(&self.image, weather)
    }

    /// `title` describes the file. A picture shows `band` by a legend, which `caption` stands before.
    fn write(
        &self,
        image: &Image,
        measure: Measure,
        title: &str,
        (caption, band, legend): (&str, usize, Legend),
    ) -> Result<()> {
        let mut settings = self.image.settings();
        settings.height_from = match self.height_from {
            HeightFrom::Surface => sight::HeightFrom::Surface,
            HeightFrom::Ground => sight::HeightFrom::Ground,
        };
        (settings.height, settings.relief) = (self.height, Format::of(&self.output)? == Format::Png);
        settings.buildings = settings.relief;
        // A map of energy is read for its roofs.
        let tint = if let Measure::Energy(..) = measure { 0.0 } else { picture::ROOF_TINT };
        let export = Export::new(image, (measure, settings), &self.output, title)?.styled(&self.style, band)?;
        if !settings.relief {
            return export.write_floats();
        }
        let (bands, range) = (export.raster.bands().len(), legend.range);
        let caption = Caption::new(image.cells.size(), caption, Some(legend), &image.credit());
        export.write_picture((!self.image.no_caption).then_some(caption), |window| {
            let colour =
                |cell: &[f32]| picture::value_over_relief(cell[band], range, [cell[bands - 3], cell[bands - 2]]);
            let mut pixels: Vec<_> = window.values.chunks_exact(bands).map(colour).collect();
            let cell = |index: usize| (window.values[(index + 1) * bands - 1], window.has_ground[index]);
            picture::draw_buildings(&mut pixels, window.size.x as usize, tint, cell);
            pixels
        })
    }
}

pub fn hours(HoursArgs { sum, map }: HoursArgs) -> Result<()> {
    let image = map.open(None)?;
    let Summed { schedule, long, short, daylight } = sum.at(&image, &map)?;
    let legend = Legend::up_to(daylight.ceil().max(1.0), " h");
    map.write(
        &image,
        Measure::Hours(schedule),
        &format!("Hours of direct sun {long}"),
        (&format!("Sun {short}"), 0, legend),
    )
}

pub fn energy(args: EnergyArgs) -> Result<()> {
    let mut sky = Sky::default();
    (sky.turbidity, sky.albedo) = (args.turbidity.unwrap_or(sky.turbidity), args.albedo);
    let image = args.map.open(args.weather.as_deref())?;
    sky.weather = image.scene.weather().filter(|_| args.turbidity.is_none()).cloned();
    let Summed { schedule, long, short, daylight } = args.sum.at(&image, &args.map)?;
    // The legend ends at about what a slope that faces the sun gathers, in kWh/m² for each hour of daylight.
    let (source, per_hour) = match &sky.weather {
        Some(weather) => (format!("in the weather of {}", crate::output::printable(weather.name())), 0.5),
        None => {
            eprintln!("note: this is for a sky that is always clear; give --weather for what a surface really gets");
            (format!("under a clear sky of turbidity {}", sky.turbidity), 0.7)
        }
    };
    let unit = 10f64.powf((daylight * per_hour / 3.0).log10().floor().max(0.0));
    let legend = Legend::up_to((daylight * per_hour / unit).ceil().max(1.0) * unit, " kWh/m²");
    let title = format!("Energy on the surface's slope {long}, {source}, with an albedo of {}", sky.albedo);
    args.map.write(&image, Measure::Energy(schedule, sky), &title, (&format!("Energy {short}"), 0, legend))
}

pub fn sky(map: Map) -> Result<()> {
    map.write(
        &map.open(None)?,
        Measure::SkyView,
        "Sky view of a level surface",
        ("Sky view", 0, Legend::up_to(1.0, "")),
    )
}

pub fn light(LightArgs { date, step, zone, map }: LightArgs) -> Result<()> {
    let image = map.open(None)?;
    let clock = zone.at(image.centre())?;
    let date = clock.date(clock.instant(date)?);
    let day = clock.day(date)?;
    // The legend runs through the whole hours from sunrise to sunset.
    let [from, to] = match flat_spans(image.centre(), day)?[..] {
        [light] if light.end < day.end => {
            [(light.start, 0), (light.end, 1)].map(|(time, more)| clock.shows(time).hour() + more)
        }
        _ => [0, 24],
    };
    let legend = Legend {
        range: [from, to].map(|hour| f32::from(hour) * 60.0),
        labels: [from, to].map(|hour| format!("{hour:02}:00")),
    };
    let measure = Measure::Light(Schedule::new(day, step)?.on_clock(|at| clock.offset(at)));
    let title = format!("First and last direct sun on {date}, by the clock of {}", clock.name());
    map.write(&image, measure, &title, (&format!("Last sun on {date}"), 1, legend))
}
