//! `shadecast point`.

mod text;

use std::path::PathBuf;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp, civil::Date};
use serde::Serialize;
use shadecast::{
    block_on,
    geo::{Degrees, LonLat},
    sight::{
        Energy, Footing, HeightFrom, HorizonFormat, Place, PlaceReport, Sensitivity, Span, Summit, Taker, WeatherEnergy,
    },
    sun::{Body, Panel, Weather},
    terrain::Terrain,
};

pub use self::text::{MONTHS, duration};
use crate::{
    args::{self, Facing, Sight},
    body::BodyChoice,
    clock::{Clock, Period, ZoneChoice},
    output,
    source::Source,
    weather,
};

#[derive(clap::Args)]
pub struct Args {
    /// The place
    #[arg(long, value_name = "LON,LAT", value_parser = args::parse_place, allow_hyphen_values = true)]
    at: LonLat,
    #[command(flatten)]
    period: Period,
    /// Print JSON, with the skyline
    #[arg(long)]
    json: bool,
    /// Print CSV: a row for each interval of sun
    #[arg(long, conflicts_with_all = ["json", "energy"])]
    csv: bool,
    /// List what takes the sun in that calendar year: the hours lost to each ridge, building and tree
    #[arg(long, conflicts_with = "csv")]
    takers: bool,
    /// Write the skyline: .csv, .txt for PVGIS, or .hor for PVsyst
    #[arg(long, value_name = "FILE")]
    horizon: Option<PathBuf>,
    /// Write an .ics calendar with each day's real sunrise and sunset
    #[arg(long, value_name = "FILE", visible_alias = "calendar")]
    ics: Option<PathBuf>,
    /// The place's name in that calendar [default: its position]
    #[arg(long, requires = "ics")]
    name: Option<String>,
    /// Move the place to the data's own top within 150 m
    #[arg(long, conflicts_with = "facing")]
    summit: bool,
    #[command(flatten)]
    body: BodyChoice,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    sight: Sight,
    #[command(flatten)]
    window: Facing,
    #[command(flatten)]
    panel: PanelArgs,
    #[command(flatten)]
    source: Source,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Energy on a panel, by month of that year")]
#[command(group = clap::ArgGroup::new("energy").args(["tilt", "weather"]).multiple(true))]
struct PanelArgs {
    /// A year of real weather: EPW, PVGIS, TMY3 or NSRDB [default: a clear sky]
    #[arg(long, value_name = "FILE")]
    weather: Option<PathBuf>,
    /// Write a .csv with each hour of that year's weather and energy
    #[arg(long, value_name = "FILE", requires = "weather")]
    hourly: Option<PathBuf>,
    /// The panel's tilt, from 0 (flat) to 90 [default with --weather: 0, and 90 with --facing]
    #[arg(long, value_name = "DEG")]
    tilt: Option<f64>,
    /// Where it faces, clockwise from north [default: --facing, or else the equator]
    #[arg(long, value_name = "DEG", requires = "energy", allow_negative_numbers = true)]
    azimuth: Option<f64>,
    /// Linke turbidity: 2 is clean mountain air, 5 is haze [default: 3]
    #[arg(long, requires = "tilt")]
    turbidity: Option<f64>,
    /// The share of light that the ground reflects [default: 0.2]
    #[arg(long, requires = "energy")]
    albedo: Option<f64>,
}

impl PanelArgs {
    fn panel(&self, place: &Place) -> Panel {
        let (tilt, facing) = place.facing().map_or((0.0, None), |facing| (90.0, Some(facing.0)));
        let azimuth = self.azimuth.or(facing).unwrap_or(if place.position().lat >= 0.0 { 180.0 } else { 0.0 });
        let mut panel = Panel::new(Degrees(self.tilt.unwrap_or(tilt)), Degrees(azimuth));
        panel.turbidity = self.turbidity.unwrap_or(panel.turbidity);
        panel.albedo = self.albedo.unwrap_or(panel.albedo);
        panel
    }
}

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    place: PlaceReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    clear_sky_energy: Option<EnergyReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weather_energy: Option<WeatherEnergy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    takers: Option<Vec<Taker>>,
}

#[derive(Serialize)]
struct EnergyReport {
    year: i16,
    tilt_deg: Degrees,
    azimuth_deg: Degrees,
    turbidity: f64,
    albedo: f64,
    open_kwh_m2: [f64; 12],
    shaded_kwh_m2: [f64; 12],
}

pub fn run(args: Args) -> Result<()> {
    let formats = [("csv", HorizonFormat::Csv), ("txt", HorizonFormat::Pvgis), ("hor", HorizonFormat::Pvsyst)];
    let horizon = args.horizon.as_deref().map(|path| output::format_of(path, &formats)).transpose()?;
    args.panel.hourly.as_deref().map(|path| output::format_of(path, &[("csv", ())])).transpose()?;
    if args.horizon.is_some() && args.horizon == args.panel.hourly {
        return Err(crate::usage("--horizon and --hourly name the same file"));
    }
    args.ics.as_deref().map(|path| output::format_of(path, &[("ics", ())])).transpose()?;
    let body = args.body.body;
    if body == Body::Moon && (args.takers || args.panel.tilt.is_some() || args.panel.weather.is_some()) {
        return Err(crate::usage("--takers, --tilt and --weather are for the sun, not for --body moon"));
    }
    let weather = args.panel.weather.as_deref().map(weather::read).transpose()?;
    let clock = args.zone.at(args.at)?;
    let period = args.period.span(&clock)?;
    let (days, iso) = (clock.days(period)?, |time| clock.iso(time));
    let (place, doubts) = survey(&args, &args.source.open()?, period)?;
    let write_files = || {
        if let Some((path, format)) = args.horizon.as_ref().zip(horizon) {
            output::write(path, place.horizon_file(format))?;
        }
        let Some(path) = &args.ics else { return Ok(()) };
        let LonLat { lon, lat } = place.position();
        let name = args.name.clone().unwrap_or(format!("{lat:.5}, {lon:.5}"));
        output::write(path, place.calendar(&days, &name, Timestamp::now(), iso)?)
    };
    let text = if body == Body::Moon {
        let mut report = place.moon_report(&days, clock.name(), iso)?;
        report.warnings.extend(doubts);
        report.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        match (args.json, args.csv) {
            (true, _) => serde_json::to_string(&report)? + "\n",
            (_, true) => {
                output::note_assumptions(&report.assumptions);
                report.to_csv()
            }
            _ => text::describe_moon(&report)?,
        }
    } else {
        let mut report = place.report(&days, clock.name(), iso)?;
        report.warnings.extend(doubts);
        sun_answer(&args, (&place, report), weather, (&clock, period))?
    };
    write_files()?;
    output::print(&text)
}

/// The place, and what is in doubt about its exact position.
fn survey(args: &Args, terrain: &Terrain, period: Span) -> Result<(Place, Vec<String>)> {
    let mut options = args.sight.options();
    options.facing = args.window.facing;
    // A panel lies on top of a carport or an awning, not beneath it.
    let is_panel = args.panel.tilt.is_some() || args.panel.weather.is_some();
    if is_panel && options.facing.is_none() && options.height_from == HeightFrom::Auto {
        options.height_from = HeightFrom::Surface;
    }
    let work = async {
        let summit = if args.summit { Summit::near(terrain, args.at, &options).await? } else { None };
        let at = summit.map_or(args.at, |summit| summit.at);
        let place = Place::survey(terrain, at, &options).await?.lit_by(args.body.body);
        let mut doubts = Vec::new();
        if args.summit && summit.is_none() {
            doubts.push("the elevation has no top within 150 m, so the place stays where it was given".into());
        }
        // A window or a roof is where it is.
        if place.stands_on().kind == Footing::Ground && options.facing.is_none() {
            let found = Sensitivity::of(terrain, (place.body(), at), period, &options).await?;
            doubts.extend(found.map(|found| match found.summit_distance_m {
                Some(_) => format!("{found}; move there with --summit, or give an altitude with --height-from sea"),
                None => found.to_string(),
            }));
        }
        Ok((place, doubts))
    };
    block_on(work).map_err(args::explain)
}

/// What is printed for the sun. It also writes --hourly.
fn sun_answer(
    args: &Args,
    (place, report): (&Place, PlaceReport),
    weather: Option<Weather>,
    (clock, period): (&Clock, Span),
) -> Result<String> {
    let (year, panel) = (clock.date(period.start).year(), args.panel.panel(place));
    let energy = |panel: Panel| {
        let Energy { open, shaded, .. } = place.energy(&panel, year)?;
        let [open_kwh_m2, shaded_kwh_m2] = [open, shaded].map(|months| months.map(|sum| (sum * 100.0).round() / 100.0));
        let Panel { tilt, azimuth, turbidity, albedo, .. } = panel;
        anyhow::Ok(EnergyReport {
            year,
            tilt_deg: tilt,
            azimuth_deg: azimuth,
            turbidity,
            albedo,
            open_kwh_m2,
            shaded_kwh_m2,
        })
    };
    let mut answer = Answer {
        place: report,
        clear_sky_energy: args.panel.tilt.map(|_| energy(panel)).transpose()?,
        weather_energy: weather.as_ref().map(|weather| place.weather_energy(&panel, weather, year)).transpose()?,
        takers: args.takers.then(|| anyhow::Ok(place.takers(calendar_year(year, clock)?)?)).transpose()?,
    };
    if answer.clear_sky_energy.is_some() || answer.weather_energy.is_some() || args.takers {
        // Energy is a whole year's, in which the sun takes every path.
        let year = Span { end: period.start + SignedDuration::from_hours(365 * 24), ..period };
        let edge = place.data_edge(year)?.filter(|_| answer.place.data_edge.is_none());
        let what = if args.takers { "takers" } else { "energy" };
        answer.place.warnings.extend(edge.map(|edge| format!("for the year's {what}, {edge}")));
    }
    answer.place.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    if let Some(energy) = &answer.weather_energy {
        energy.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        args.panel
            .hourly
            .as_ref()
            .map(|path| output::write(path, energy.hourly_csv(|time| clock.iso(time))))
            .transpose()?;
    }
    Ok(match (args.json, args.csv) {
        (true, _) => serde_json::to_string(&answer)? + "\n",
        (_, true) => {
            output::note_assumptions(&answer.place.assumptions);
            answer.place.to_csv()
        }
        _ => {
            let real = answer.weather_energy.as_ref().zip(weather.as_ref());
            text::describe(&answer)?
                + &real.map_or(Ok(String::new()), |(energy, weather)| weather::describe(energy, weather))?
        }
    })
}

fn calendar_year(year: i16, clock: &Clock) -> Result<Span> {
    Ok(Span { start: clock.day(Date::new(year, 1, 1)?)?.start, end: clock.day(Date::new(year, 12, 31)?)?.end })
}
