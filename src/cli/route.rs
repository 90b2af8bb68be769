//! `shadecast route`.

use std::{
    fmt::Write,
    io::{self, BufWriter},
    path::PathBuf,
};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};
use shadecast::{
    block_on,
    formats::Track,
    sight::{Pace, Route, SunState, Timing},
};

use crate::{
    args::{self, Encoding, Sight},
    clock::{self, Clock, When, ZoneChoice},
    drafts,
    output::{self, Output, printable},
    point::duration,
    source::Source,
};

/// The stretches into which the chart cuts the route.
const COLUMNS: usize = 60;

/// The largest file in bytes.
const MAX_SIZE: u64 = 500_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// A GPX track or route of up to 2,000 km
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
    /// Write a .geojson with a line for each stretch of sun or shade
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    encoding: Encoding,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    sight: Sight,
    #[command(flatten)]
    source: Source,
}

/// A route that has been gone, with the same for other starts on that day.
struct Tour {
    name: String,
    route: Route,
    clock: Clock,
    times: Vec<Timestamp>,
    states: Vec<SunState>,
    starts: Vec<Timestamp>,
    chart: Vec<SunState>,
}

pub fn run(args: Args) -> Result<()> {
    args.output.as_deref().map(|path| output::format_of(path, &[("geojson", ()), ("json", ())])).transpose()?;
    let output = args.output.as_deref().map(Output::create).transpose()?;
    drafts::protect(&args.file)?;
    let track = Track::from_gpx_in(output::read(&args.file, MAX_SIZE)?, args.encoding.name.as_deref());
    let track = track.map_err(|error| args::unreadable(&args.file, &error))?;
    let (terrain, options) = (args.source.open()?, args.sight.options_over(&args.source));
    let route =
        block_on(Route::survey_parts(&terrain, &track.points, &track.breaks, &options)).map_err(args::explain)?;
    let clock = args.zone.at(route.points()[0])?;

    let usual = Pace::default();
    let pace = Pace { speed: args.speed.unwrap_or(usual.speed), climb: args.climb.unwrap_or(usual.climb) };
    let paced = args.speed.or(args.climb).is_some() || route.recorded_start().is_err();
    let start = match (args.start, route.recorded_start()) {
        (Some(start), _) => clock.instant(start)?,
        (None, Ok(start)) => start,
        (None, Err(_)) => clock.instant(When::Clock(clock.date(Timestamp::now()).at(8, 0, 0, 0)))?,
    };
    let timing = Timing { start, pace: paced.then_some(pace) };
    let times = route.times(timing)?.into_iter().map(|time| Timestamp::from_millisecond(time as i64));
    let times = times.collect::<Result<_, _>>()?;
    let note = route.recorded_start().err().map(|problem| {
        let (start, Pace { speed, climb }) = (clock.iso(start), pace);
        format!("{problem}, so it is gone from {start} at {speed} km/h and {climb} m/h of ascent (--start, --speed, --climb)")
    });
    note.iter().for_each(|note| eprintln!("note: {note}"));

    let day = clock.day(clock.date(start))?;
    let starts: Vec<_> = (0..day.hours() as i64).map(|hour| day.start + SignedDuration::from_hours(hour)).collect();
    let states = block_on(route.states(timing)).map_err(args::explain)?;
    let chart = block_on(route.chart(&starts, timing.pace, COLUMNS)).map_err(args::explain)?;
    let mut warnings = block_on(route.warnings(timing, &states))?;
    if let percent @ 1.0.. = (100.0 * route.shares(&states).unknown - 1e-9).ceil() {
        let name = &terrain.coverage().name;
        warnings.insert(0, format!("{name} has no elevation for {percent}% of the route, which is unknown there"));
    }
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let assumptions = block_on(route.assumptions())?;
    output::note_assumptions(&assumptions);
    let tour = Tour { name: track.name, route, clock, times, states, starts, chart };
    if let Some(output) = output {
        let head = json!({ "type": "FeatureCollection" });
        write_json(output.writer(), &head, "features", tour.stretches()).context("cannot write the stretches")?;
        output.commit()?;
    }
    if !args.json {
        return output::print(&tour.describe()?);
    }
    let mut answer = tour.json();
    answer["timing"] = json!(if paced { "pace" } else { "recorded" });
    answer["note"] = json!(note);
    answer["assumptions"] = json!(assumptions);
    answer["warnings"] = json!(warnings);
    answer["terrain_zoom"] = json!(options.zoom_over(&terrain));
    Ok(write_json(BufWriter::new(io::stdout().lock()), &answer, "points", tour.points())?)
}

/// Writes the object `head` with one more member: a list whose items are never all in memory.
fn write_json(
    mut out: impl io::Write,
    head: &Value,
    name: &str,
    items: impl Iterator<Item = impl Serialize>,
) -> io::Result<()> {
    let head = head.to_string();
    write!(out, "{},\"{name}\":", head.strip_suffix('}').unwrap_or(&head))?;
    serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut out), items)?;
    out.write_all(b"}\n")?;
    out.flush()
}

fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

fn sun_share(row: &[SunState]) -> f64 {
    row.iter().filter(|&&state| state == SunState::Sun).count() as f64 / row.len() as f64
}

impl Tour {
    fn span(&self) -> (Timestamp, Timestamp) {
        (self.times[0], self.times[self.times.len() - 1])
    }

    fn rows(&self) -> impl Iterator<Item = (Timestamp, &[SunState])> {
        self.starts.iter().copied().zip(self.chart.chunks(COLUMNS))
    }

    fn describe(&self) -> Result<String> {
        let (shares, (start, end)) = (self.route.shares(&self.states), self.span());
        let [from, to] = [start, end].map(|time| self.clock.show(time, "%Y-%m-%d %H:%M"));
        let lasts = duration(end.duration_since(start).as_secs_f64() / 3600.0);
        let name = if self.name.is_empty() { "Route".into() } else { printable(&self.name) };
        let mut text = format!("{name}: {:.1} km in {}\n", self.route.length() / 1000.0, lasts.trim());
        writeln!(text, "{from} to {to}, {}", self.clock.name())?;
        let [sun, shade, unknown] = [shares.sun, shares.shade, shares.unknown].map(|share| share * 100.0);
        writeln!(text, "{sun:.0}% of the distance in sun, {shade:.0}% in shade, {unknown:.0}% unknown\n")?;
        writeln!(text, "Start   Sun  From start to end: # sun, . shade, ? unknown")?;
        for (start, row) in self.rows() {
            let marks: String =
                row.iter().map(|state| state.in_sun().map_or('?', |lit| if lit { '#' } else { '.' })).collect();
            writeln!(text, "{}  {:3.0}%  {marks}", self.clock.show(start, "%H:%M"), sun_share(row) * 100.0)?;
        }
        Ok(text)
    }

    fn points(&self) -> impl Iterator<Item = Value> {
        let route = &self.route;
        (0..self.states.len()).map(move |index| {
            json!({
                "lon": rounded(route.points()[index].lon, 7),
                "lat": rounded(route.points()[index].lat, 7),
                "distance_m": rounded(route.distances()[index], 1),
                "elevation_m": rounded(route.elevations()[index], 1),
                "time": self.clock.iso(self.times[index]),
                "in_sun": self.states[index].in_sun(),
            })
        })
    }

    /// All but the points.
    fn json(&self) -> Value {
        let (route, shares, (start, end)) = (&self.route, self.route.shares(&self.states), self.span());
        let row = |(start, row): (_, &[SunState])| {
            let in_sun: Vec<_> = row.iter().map(|state| state.in_sun()).collect();
            json!({ "start": self.clock.iso(start), "sun_share": rounded(sun_share(row), 4), "in_sun": in_sun })
        };
        json!({
            "name": self.name,
            "timezone": self.clock.name(),
            "start": self.clock.iso(start),
            "end": self.clock.iso(end),
            "distance_m": rounded(route.length(), 1),
            "sun_share": rounded(shares.sun, 4),
            "shade_share": rounded(shares.shade, 4),
            "unknown_share": rounded(shares.unknown, 4),
            "breaks": route.breaks(),
            "starts": self.rows().map(row).collect::<Vec<_>>(),
        })
    }

    /// A line for each run of one state, up to the first point of the next, coloured for viewers that read `stroke`.
    fn stretches(&self) -> impl Iterator<Item = Value> {
        let (breaks, count) = (self.route.breaks(), self.states.len());
        let parts = [&[0], breaks].concat().into_iter().zip([breaks, &[count]].concat());
        let runs = parts.flat_map(|(start, end)| {
            let runs = self.states[start..end - 1].chunk_by(PartialEq::eq);
            runs.scan(start, |next, run| Some((std::mem::replace(next, *next + run.len()), *next)))
        });
        runs.map(|(first, last)| {
            let in_sun = self.states[first].in_sun();
            let line: Vec<_> = self.route.points()[first..=last]
                .iter()
                .map(|at| [at.lon, at.lat].map(|part| rounded(part, 7)))
                .collect();
            let properties = json!({
                "in_sun": in_sun,
                "start": self.clock.iso(self.times[first]),
                "end": self.clock.iso(self.times[last]),
                "stroke": in_sun.map_or("#999999", |lit| if lit { "#f5b31b" } else { "#28397a" }),
            });
            let geometry = json!({ "type": "LineString", "coordinates": line });
            json!({ "type": "Feature", "properties": properties, "geometry": geometry })
        })
    }
}
