//! `shadecast walk`.

use std::path::PathBuf;

use anyhow::Result;
use shadecast::{
    geo::LonLat,
    query::{RouteReport, WalkQuery},
    sight::Prefer,
};

use crate::{
    args::{self, Sight},
    clock::{self, When, ZoneChoice},
    output,
    results::{StreetArgs, Target, awaited},
    route,
    scene::{SceneArgs, warn_beyond},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    streets: StreetArgs,
    /// Where you set off
    #[arg(long, value_name = "LON,LAT", value_parser = args::parse_place, allow_hyphen_values = true)]
    at: LonLat,
    /// Where you are going, up to 10 km away
    #[arg(long, value_name = "LON,LAT", value_parser = args::parse_place, allow_hyphen_values = true)]
    target: LonLat,
    /// When you set off: ISO 8601, or `now`. Without an offset it is the place's own clock time
    #[arg(long, value_name = "T", value_parser = clock::parse_time)]
    start: When,
    /// The light to keep to
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    prefer: Light,
    /// The percent by which the walk may be longer than the shortest way [default: 30]
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    detour: Option<f64>,
    /// The speed on the level [default: 5]
    #[arg(long, value_name = "KM/H")]
    speed: Option<f64>,
    /// Add an hour for so many metres of ascent; `inf` for none [default: 600]
    #[arg(long, value_name = "M/H")]
    climb: Option<f64>,
    /// Print JSON, with every point, and the same for the shortest way
    #[arg(long)]
    json: bool,
    /// Write a .gpx track; or a .geojson or a .gpkg with a line for each stretch of sun or shade
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    sight: Sight,
    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Light {
    #[default]
    Shade,
    Sun,
}

pub fn run(args: Args) -> Result<()> {
    let target =
        args.output.as_deref().map(|path| Target::create(path, &["gpx", "geojson", "json", "gpkg"])).transpose()?;
    let query = WalkQuery {
        streets: args.streets.read(&args.scene)?,
        at: args.at,
        target: args.target,
        start: args.start,
        prefer: if let Light::Shade = args.prefer { Prefer::Shade } else { Prefer::Sun },
        detour: args.detour,
        speed: args.speed,
        climb: args.climb,
        eye: args.sight.eye_over(&args.scene),
        gpx: target.as_ref().is_some_and(|target| target.ending == "gpx"),
    };
    let (clock, scene) = (args.zone.at(args.at)?, args.scene.open()?);
    let mut answer = awaited("Finding the way", async |progress| query.ask(&scene, &clock, progress).await)?;
    warn_beyond(&scene, &answer.report.route.warnings);
    output::note_assumptions(&answer.report.route.assumptions);
    match (target, answer.report.gpx.take()) {
        (Some(target), Some(gpx)) => target.fill(gpx)?,
        (Some(target), None) => target.write(|out| route::write_legs(out, &answer.report.route.points, &clock))?,
        (None, _) => {}
    }
    let line = |way: &RouteReport| {
        let minutes =
            way.points.times[way.points.times.len() - 1].duration_since(way.points.times[0]).as_secs_f64() / 60.0;
        let [sun, shade] = [way.sun_share, way.shade_share].map(|share| share * 100.0);
        format!(
            "{}: {:.0} m in {minutes:.0} min, {sun:.0}% in sun and {shade:.0}% in shade\n",
            way.name, way.distance_m
        )
    };
    if args.json {
        output::print_json(&answer)
    } else {
        output::print(&(line(&answer.report.route) + &line(&answer.report.shortest)))
    }
}
