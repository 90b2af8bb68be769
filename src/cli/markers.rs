//! `shadecast markers`.

use std::{collections::HashMap, path::PathBuf};

use anyhow::Result;
use serde_json::Value;
use shadecast::{
    block_on,
    formats::{PointTable, TableOptions},
    geo::{Degrees, texels_at},
    sight::{Assumption, Columns, ExplainedStates, Options, Row, Site, Stand, SunState, explained_states, exposures},
    sun::Sun,
    terrain::Terrain,
};

use crate::{
    args::{self, Facing, Sight},
    clock::{self, Between, Clock, Period, When, ZoneChoice},
    models::InModel,
    output,
    rows::{RowsOutput, TableArgs},
    scene::{SceneArgs, warn_beyond},
    usage,
};

#[derive(clap::Args)]
#[command(mut_arg("date", |date| date.required_unless_present("time")))]
pub struct Args {
    /// CSV, TSV, GPX waypoints, GeoJSON, a GeoPackage, a Shapefile (also zipped), FlatGeobuf or GeoParquet, with up to 16
    /// million points. Over a period, also lines and polygons
    file: PathBuf,
    /// ISO 8601, such as 2026-12-21T13:30Z, or `now`. Without an offset it is each point's own clock time
    #[arg(long, value_name = "T", value_parser = clock::parse_time)]
    #[arg(conflicts_with_all = ["date", "from", "to", "hours", "min_hours"])]
    time: Option<When>,
    #[command(flatten)]
    period: Period,
    #[command(flatten)]
    between: Between,
    /// A .csv, .geojson or .gpkg: the same rows, plus `stands_on`, and `in_sun` at --time or else `sun_hours`, `first_sun` and
    /// `last_sun`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    table: TableArgs,
    /// The column of each row's metres above the ground. --height stands in for its empty cells. With --in-model it is
    /// the column of z [default then: z]
    #[arg(long, value_name = "NAME", alias = "z-column")]
    height_column: Option<String>,
    /// The column of the way that each row faces, as a window. --facing stands in for its empty cells. Over a period,
    /// windows also get `vertical_sky_component`
    #[arg(long, value_name = "NAME")]
    facing_column: Option<String>,
    /// The hours with which a part of a line or a polygon counts toward its `sun_share` [default: any sun]
    #[arg(long, value_name = "H")]
    min_hours: Option<f64>,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    sight: Sight,
    #[command(flatten)]
    window: Facing,
    #[command(flatten)]
    in_model: InModel,
    #[command(flatten)]
    scene: SceneArgs,
}

/// A table on its terrain.
struct Question<'a> {
    args: &'a Args,
    table: PointTable,
    /// Empty if all rows have the height of the options.
    heights: Vec<f64>,
    /// The same for the way that they face.
    facings: Vec<Option<f64>>,
    terrain: Terrain,
    options: Options,
}

/// What a table gains.
struct Answer<'a> {
    columns: Vec<&'static str>,
    cells: Box<dyn Fn(usize) -> Vec<Value> + 'a>,
    summary: String,
    assumptions: Vec<Assumption>,
    warnings: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    if args.min_hours.is_some_and(|hours| !(0.0..).contains(&hours)) {
        return Err(usage("--min-hours must be 0 or more"));
    }
    let (output, mut options) = (RowsOutput::create(&args.output)?, Options::from(args.sight.eye_over(&args.scene)));
    let unreadable = |error| args::unreadable(&args.file, &error);
    let mut kinds = TableOptions::default();
    (kinds.shapes, kinds.in_model) = (args.time.is_none(), args.in_model.is_given());
    let mut table = args.table.read(&args.file, kinds, &args.scene)?;
    let height_column = args.height_column.as_ref().filter(|_| !args.in_model.is_given());
    let heights = height_column.map(|column| table.heights(column, options.height));
    let mut heights = heights.transpose().map_err(unreadable)?.unwrap_or_default();
    let facings = args.facing_column.as_ref().map(|column| table.facings(column));
    let mut facings = facings.transpose().map_err(unreadable)?.unwrap_or_default();
    let bad_count = table.bad_rows().1;

    let scene = args.scene.open()?;
    if let Some((frame, height_from)) = args.in_model.frame(&scene)? {
        let facing = |row: usize| facings.get(row).copied().flatten().or(args.window.facing.map(|facing| facing.0));
        let places = table.place_in_model(&frame, args.height_column.as_deref().unwrap_or("z"), facing);
        (heights, facings) = places.map_err(unreadable)?.iter().map(|place| (place.height, place.facing)).unzip();
        options.height_from = height_from;
    }
    let question = Question { args: &args, table, heights, facings, terrain: scene.terrain().clone(), options };
    let answer = args.time.map_or_else(|| question.over_period(), |time| question.at_moment(time))?;
    let Question { table, terrain, .. } = &question;
    warn_beyond(&scene, &answer.warnings);
    output::note_assumptions(&answer.assumptions);
    output.fill(table, &answer.columns, &answer.cells)?;
    let bad = if bad_count > 0 { format!(", {bad_count} without a position") } else { String::new() };
    eprintln!("{}: {}{bad}, at terrain zoom {}", args.output.display(), answer.summary, options.zoom_over(terrain));
    Ok(())
}

impl Question<'_> {
    fn height(&self, row: usize) -> f64 {
        self.heights.get(row).copied().unwrap_or(self.options.height)
    }

    fn facing(&self, row: usize) -> Option<Degrees> {
        self.facings.get(row).copied().flatten().map(Degrees).or(self.args.window.facing)
    }

    /// The clock of each time zone, and which of them each row has. `otherwise` is how to have one for all.
    fn clocks(&self, otherwise: &str) -> Result<(Vec<Clock>, Vec<u16>)> {
        let (mut clocks, mut which, mut zones) = (Vec::new(), Vec::new(), HashMap::new());
        for place in (0..self.table.len()).map(|row| self.table.position(row)) {
            let index = *zones.entry(self.args.zone.name_at(place)).or_insert(clocks.len());
            if index == clocks.len() {
                clocks.push(self.args.zone.at(place)?);
            }
            which.push(index as u16);
        }
        if clocks.len() > 1 {
            eprintln!("note: the points lie in {} time zones, each on its own clock; {otherwise}", clocks.len());
        }
        Ok((clocks, which))
    }

    fn at_moment(&self, time: When) -> Result<Answer<'_>> {
        let Self { table, terrain, options, .. } = self;
        let (suns, which) = if let When::Instant(time) = time {
            (vec![Sun::at(time)?], Vec::new())
        } else {
            let (clocks, which) = self.clocks("add an offset for one instant")?;
            (clocks.iter().map(|clock| Ok(Sun::at(clock.instant(time)?)?)).collect::<Result<_>>()?, which)
        };
        let sighting = |row: usize| (table.position(row), suns[which.get(row).map_or(0, |&sun| sun.into())]);
        let bar = output::progress("Looking for the sun", table.len() as u64);
        let progress = |done| bar.set_position(done as u64);
        let stance = |row| (self.height(row), self.facing(row));
        let found = block_on(explained_states(terrain, table.len(), sighting, stance, options, progress));
        let ExplainedStates { states, stands, assumptions, warnings, .. } = found.map_err(args::explain)?;

        let count = |wanted: SunState| states.iter().filter(|&&state| state == wanted).count();
        let [sun, shade, unknown] = [SunState::Sun, SunState::Shade, SunState::Unknown].map(count);
        Ok(Answer {
            // Scripts take the state from the end of a row.
            columns: vec![Stand::COLUMN, "in_sun"],
            cells: Box::new(move |row| vec![stands[row].map(Stand::name).into(), states[row].in_sun().into()]),
            summary: format!("{sun} in sun, {shade} in shade, {unknown} beyond the terrain"),
            assumptions,
            warnings,
        })
    }

    fn over_period(&self) -> Result<Answer<'_>> {
        let Self { args, table, terrain, options, .. } = self;
        let (clocks, which) = self.clocks("give --timezone for one clock")?;
        let periods = clocks.iter().map(|clock| args.between.spans(args.period.span(clock)?, clock));
        let (periods, texels) = (periods.collect::<Result<Vec<_>>>()?, texels_at(options.zoom_over(terrain)));
        let site = |row: usize| Row {
            site: Site {
                places: table.places(row, table.position(row).metres_per_unit().x / texels),
                height: self.height(row),
                facing: self.facing(row),
                period: which[row].into(),
            },
            is_line: table.shape(row).is_some_and(|shape| shape.is_line()),
        };
        let bar = output::progress("Counting hours", 1000);
        let (enough, progress) = (args.min_hours.unwrap_or(0.0), |share| bar.set_position((share * 1000.0) as u64));
        let found = block_on(exposures(terrain, (table.len(), site), &periods, enough, options, progress));
        let found = found.map_err(args::explain)?;

        let count = |test: fn(f64) -> bool| found.sites.iter().filter(|site| test(site.hours)).count();
        let (sun, shade, unknown) = (count(|hours| hours > 0.0), count(|hours| hours == 0.0), count(f64::is_nan));
        let has_windows = args.window.facing.is_some() || args.facing_column.is_some();
        let columns = Columns::of(found.sites.iter().copied(), table.has_shapes()).with_windows(has_windows);
        let cells =
            move |row: usize| columns.cells(&found.sites[row], |time| clocks[usize::from(which[row])].iso(time));
        Ok(Answer {
            columns: columns.names(),
            summary: format!("{sun} with sun, {shade} without, {unknown} beyond the terrain"),
            assumptions: found.assumptions,
            warnings: found.warnings,
            cells: Box::new(cells),
        })
    }
}
