//! `shadecast align`.

use std::{fmt::Write, path::PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use shadecast::{
    block_on,
    geo::LonLat,
    query::{self, AlignQuery},
    sight::{Alignments, Target},
    sun::Body,
};

use crate::{
    args,
    body::BodyChoice,
    clock::{Clock, Period, When, ZoneChoice},
    output,
    scene::{SceneArgs, warn_beyond},
    usage,
};

#[derive(clap::Args)]
#[command(mut_arg("date", |date| date.required_unless_present("at")))]
#[command(after_help = "With --at: when it stands there, in the period or the coming year. Without: where to stand.")]
pub struct Args {
    /// The summit or tower on which the sun or the moon is to stand
    #[arg(long, value_name = "LON,LAT", value_parser = args::parse_place, allow_hyphen_values = true)]
    target: LonLat,
    /// The target's metres above the surface there, as for a tower that the data lacks
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    target_height: f64,
    /// Or its metres above the sea
    #[arg(long, value_name = "M", conflicts_with = "target_height", allow_negative_numbers = true)]
    target_altitude: Option<f64>,
    /// Move the target to the data's own top within 150 m, or to the crest that hides that top from the spot
    #[arg(long, conflicts_with_all = ["target_height", "target_altitude"])]
    summit: bool,
    /// The spot from which it is seen
    #[arg(long, value_name = "LON,LAT", value_parser = args::parse_place, allow_hyphen_values = true)]
    at: Option<LonLat>,
    /// The eye's metres above the ground
    #[arg(long, value_name = "M", default_value_t = 1.6, allow_negative_numbers = true)]
    height: f64,
    /// Also list dates that need a walk of up to so many metres from the spot [default: 200]
    #[arg(long, value_name = "M", requires = "at", allow_negative_numbers = true)]
    walk: Option<f64>,
    /// How far from the target the line may lie [default: 30]
    #[arg(long, value_name = "KM", conflicts_with = "at", allow_negative_numbers = true)]
    within: Option<f64>,
    #[command(flatten)]
    body: BodyChoice,
    #[command(flatten)]
    period: Period,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write a .gpx with the spots and their times
    #[arg(short, long, visible_alias = "gpx", value_name = "FILE")]
    output: Option<PathBuf>,
    /// The terrain zoom: the zoom level of the elevation tiles that are read nearby. Each step up halves their cells
    /// [default: the finest that the source has, but 18 at most]
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=22))]
    zoom: Option<u8>,
    /// Refuse work that needs more elevation tiles than this
    #[arg(long, value_name = "N", default_value_t = 5000)]
    max_tiles: usize,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: Args) -> Result<()> {
    args.output.as_deref().map(|path| output::format_of(path, &[("gpx", ())])).transpose()?;
    let clock = args.zone.at(args.at.unwrap_or(args.target))?;
    let period = match args.period.is_given() {
        true => args.period.given()?,
        false if args.at.is_none() => return Err(usage("give --date for where to stand, or --at for when")),
        false => {
            let today = clock.date(Timestamp::now());
            query::Period { from: When::Day(today), to: Some(When::Day(today + SignedDuration::from_hours(365 * 24))) }
        }
    };
    clock.span(period)?;
    let query = AlignQuery {
        target: args.target,
        period,
        target_height: args.target_height,
        target_altitude: args.target_altitude,
        summit: args.summit,
        at: args.at,
        height: Some(args.height),
        walk: args.walk,
        reach: args.within.map(|kilometres| 1000.0 * kilometres),
        body: args.body.body,
        zoom: args.zoom,
        max_tiles: Some(args.max_tiles),
    };
    let scene = args.scene.open()?;
    let answer = block_on(query.ask(&scene, &clock)).map_err(args::explain)?;
    let found = &answer.report.found;
    warn_beyond(&scene, &found.warnings);
    output::note_assumptions(&answer.report.assumptions);
    args.output.map(|path| output::write(&path, found.to_gpx(|time| clock.iso(time)))).transpose()?;
    output::print(&if args.json { serde_json::to_string(&answer)? + "\n" } else { describe(found, &clock)? })
}

fn describe(found: &Alignments, clock: &Clock) -> Result<String> {
    let (Target { at, top, .. }, body) = (found.target, found.body);
    let mut text =
        format!("The {body} on {:.6},{:.6} at {top:.0} m, seen from {} m up\n", at.lon, at.lat, found.height);
    if let Some(reason) = &found.reason {
        return Ok(format!("{text}Nothing aligns: {reason}.\n"));
    }
    writeln!(text, "Times are those of {}.\n", clock.name())?;
    let (way, phase) = (if found.spot.is_some() { "Walk" } else { "Distance" }, body == Body::Moon);
    writeln!(text, "{:21}{:23}{way:18}High  Light{}", "Time", "Stand at", if phase { ", phase" } else { "" })?;
    for each in found.marked() {
        let way = match found.spot {
            Some(spot) if spot == each.at => "none".into(),
            Some(spot) => format!("{:.0} m {}", spot.distance(each.at), spot.azimuth_to(each.at).compass_point()),
            None => format!("{:.2} km", each.distance / 1000.0),
        };
        let (time, stand) =
            (clock.shows(each.time).strftime("%F %T").to_string(), format!("{:.5},{:.5}", each.at.lon, each.at.lat));
        let phase = each.moon.map(|moon| format!(", {} {:.0}%", moon.phase(), 100.0 * moon.lit_share()));
        let (high, light) = (each.position.altitude.0, each.twilight());
        writeln!(
            text,
            "{time:21}{stand:23}{way:17}{high:4.1}°  {light}{}; {}",
            phase.unwrap_or_default(),
            each.passage.verb()
        )?;
    }
    Ok(text)
}
