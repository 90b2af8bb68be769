//! `shadecast route`.

use std::{fmt::Write, io, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use shadecast::{
    block_on,
    formats::Track,
    geo::LonLat,
    query::{Clock, OtherStart, Passage, RouteQuery, RouteReport, TrackPoint},
};

use crate::{
    args::{self, Encoding, Sight},
    clock::{self, When, ZoneChoice},
    drafts,
    output::{self, printable},
    point::duration,
    results::Target,
    scene::{SceneArgs, warn_beyond},
};

/// The largest file in bytes.
const MAX_SIZE: u64 = 500_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// A GPX track or route, or GeoJSON with a line, of up to 2,000 km
    file: PathBuf,
    /// When you set off [default: the track's own time, or 08:00 today]
    #[arg(long, value_name = "T", value_parser = clock::parse_time)]
    start: Option<When>,
    /// Use this speed on the level instead of the track's own times [default: 5]
    #[arg(long, value_name = "KM/H")]
    speed: Option<f64>,
    /// Add an hour for so many metres of ascent; `inf` for none [default: 600]
    #[arg(long, value_name = "M/H")]
    climb: Option<f64>,
    /// Print JSON, with every point
    #[arg(long)]
    json: bool,
    /// Write a .geojson or a .gpkg with a line for each stretch of sun or shade
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    encoding: Encoding,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    sight: Sight,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: Args) -> Result<()> {
    let target = args.output.as_deref().map(|path| Target::create(path, &["geojson", "json", "gpkg"])).transpose()?;
    drafts::protect(&args.file)?;
    let track = Track::read(output::read(&args.file, MAX_SIZE)?, args.encoding.name.as_deref());
    let track = track.map_err(|error| args::unreadable(&args.file, &error))?;
    track.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
    let clock = args.zone.at(track.points.first().context("the track has no points")?.0)?;
    let query = RouteQuery {
        points: track.points.into_iter().map(TrackPoint::from).collect(),
        breaks: track.breaks,
        name: track.name,
        start: args.start,
        speed: args.speed,
        climb: args.climb,
        eye: args.sight.eye_over(&args.scene),
    };
    let scene = args.scene.open()?;
    let mut answer = block_on(query.ask(&scene, &clock)).map_err(args::explain)?;
    if let Some(note) = &mut answer.report.note {
        note.push_str(" (--start, --speed, --climb)");
        eprintln!("note: {note}");
    }
    warn_beyond(&scene, &answer.report.warnings);
    output::note_assumptions(&answer.report.assumptions);
    target.map(|target| target.write(|file| write_legs(file, &answer.report.points, &clock))).transpose()?;
    if args.json { output::print_json(&answer) } else { output::print(&describe(&answer.report, &clock)?) }
}

fn describe(report: &RouteReport, clock: &Clock) -> Result<String> {
    let times = &report.points.times;
    let (start, end) = (times[0], times[times.len() - 1]);
    let [from, to] = [start, end].map(|time| clock.shows(time).strftime("%Y-%m-%d %H:%M"));
    let lasts = duration(end.duration_since(start).as_secs_f64() / 3600.0);
    let name = if report.name.is_empty() { "Route".into() } else { printable(&report.name) };
    let mut text = format!("{name}: {:.1} km in {}\n", report.distance_m / 1000.0, lasts.trim());
    writeln!(text, "{from} to {to}, {}", report.timezone)?;
    let [sun, shade, unknown] = [report.sun_share, report.shade_share, report.unknown_share].map(|share| share * 100.0);
    writeln!(text, "{sun:.0}% of the distance in sun, {shade:.0}% in shade, {unknown:.0}% unknown\n")?;
    writeln!(text, "Start   Sun  From start to end: # sun, . shade, ? unknown")?;
    for OtherStart { start, sun_share, in_sun, .. } in &report.starts {
        let marks: String = in_sun.iter().map(|state| state.map_or('?', |lit| if lit { '#' } else { '.' })).collect();
        writeln!(text, "{}  {:3.0}%  {marks}", &start[11..16], sun_share * 100.0)?;
    }
    Ok(text)
}

/// GeoJSON whose features are never all in memory.
pub fn write_legs(mut out: impl io::Write, passage: &Passage, clock: &Clock) -> io::Result<()> {
    out.write_all(br#"{"type":"FeatureCollection","features":"#)?;
    serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut out), legs(passage, clock))?;
    out.write_all(b"}\n")?;
    out.flush()
}

/// A line for each run of one state, up to the first point of the next, coloured for viewers that read `stroke`.
fn legs(Passage { route, times, states, .. }: &Passage, clock: &Clock) -> impl Iterator<Item = Value> {
    let breaks = route.breaks();
    let parts = [&[0], breaks].concat().into_iter().zip([breaks, &[states.len()]].concat());
    let runs = parts.flat_map(|(start, end)| {
        let runs = states[start..end - 1].chunk_by(PartialEq::eq);
        runs.scan(start, |next, run| Some((std::mem::replace(next, *next + run.len()), *next)))
    });
    runs.map(|(first, last)| {
        let in_sun = states[first].in_sun();
        let to_centimetres = |at: &LonLat| [at.lon, at.lat].map(|degrees| (degrees * 1e7).round() / 1e7);
        let line: Vec<_> = route.points()[first..=last].iter().map(to_centimetres).collect();
        let properties = json!({
            "in_sun": in_sun,
            "start": clock.iso(times[first]),
            "end": clock.iso(times[last]),
            "stroke": in_sun.map_or("#999999", |lit| if lit { "#f5b31b" } else { "#28397a" }),
        });
        let geometry = json!({ "type": "LineString", "coordinates": line });
        json!({ "type": "Feature", "properties": properties, "geometry": geometry })
    })
}
