//! `shadecast markers`.

use std::{collections::HashMap, io::Write, path::PathBuf};

use anyhow::Result;
use serde_json::Value;
use shadecast::{
    block_on,
    formats::{ExportFormat, Exporter, FormatError, MAX_TEXT_SIZE, PointReader, PointTable, TableOptions, VectorFile},
    geo::{Degrees, texels_at},
    scene::{Files, Source},
    sight::{Assumption, Columns, ExplainedStates, Options, Row, Site, Stand, SunState, explained_states, exposures},
    sun::Sun,
    terrain::Terrain,
};

use crate::{
    args::{self, Encoding, Facing, Sight},
    clock::{self, Between, Clock, Period, When, ZoneChoice},
    drafts,
    models::InModel,
    output::{self, Output, printable},
    scene::{SceneArgs, explain, warn_beyond},
    tables, usage,
};

/// Rows between two reports of progress.
const BATCH: usize = 50_000;

/// The most bad rows that are listed.
const LISTED: usize = 20;

#[derive(clap::Args)]
#[command(mut_arg("date", |date| date.required_unless_present("time")))]
pub struct Args {
    /// CSV, TSV, GPX waypoints, GeoJSON, a GeoPackage, a Shapefile (also zipped), FlatGeobuf or GeoParquet, with up to 16
    /// million points. Over a period, also lines and polygons
    file: PathBuf,
    /// The layer to read [default: the only one that fits]
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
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
    /// The column of longitudes, by name or by number from 1 [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "lat_column", alias = "x-column")]
    lon_column: Option<String>,
    /// The column of latitudes [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "lon_column", alias = "y-column")]
    lat_column: Option<String>,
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
    encoding: Encoding,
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
    let formats = [
        ("csv", ExportFormat::Csv),
        ("geojson", ExportFormat::GeoJson),
        ("json", ExportFormat::GeoJson),
        ("gpkg", ExportFormat::GeoJson),
    ];
    let format = output::format_of(&args.output, &formats)?;
    tables::check_writable(&args.output)?;
    if args.min_hours.is_some_and(|hours| !(0.0..).contains(&hours)) {
        return Err(usage("--min-hours must be 0 or more"));
    }
    let (output, mut options) = (Output::create(&args.output)?, Options::from(args.sight.eye_over(&args.scene)));
    let unreadable = |error| args::unreadable(&args.file, &error);
    let mut table = read(open(&args)?).map_err(unreadable)?;
    let height_column = args.height_column.as_ref().filter(|_| !args.in_model.is_given());
    let heights = height_column.map(|column| table.heights(column, options.height));
    let mut heights = heights.transpose().map_err(unreadable)?.unwrap_or_default();
    let facings = args.facing_column.as_ref().map(|column| table.facings(column));
    let mut facings = facings.transpose().map_err(unreadable)?.unwrap_or_default();
    let (bad_rows, bad_count) = table.bad_rows();
    let bad_rows = bad_rows.iter().take(LISTED).map(|bad| format!("line {}: {}", bad.line, bad.reason));
    bad_rows.chain(table.warnings().to_vec()).for_each(|warning| eprintln!("warning: {}", printable(&warning)));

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
    for name in table.columns().iter().filter(|name| answer.columns.contains(&name.as_str())) {
        eprintln!("note: the table's own column {name} is replaced");
    }
    tables::write_features(&output, &args.output, |file| write(file, table, format, &answer))?;
    output.commit()?;
    let bad = if bad_count > 0 { format!(", {bad_count} without a position") } else { String::new() };
    eprintln!("{}: {}{bad}, at terrain zoom {}", args.output.display(), answer.summary, options.zoom_over(terrain));
    Ok(())
}

fn open(args: &Args) -> Result<PointReader> {
    let unreadable = |error| args::unreadable(&args.file, &error);
    let mut options = TableOptions::default();
    options.columns = args.lon_column.as_deref().zip(args.lat_column.as_deref()).map(<[&str; 2]>::from);
    (options.encoding, options.shapes) = (args.encoding.name.as_deref(), args.time.is_none());
    options.in_model = args.in_model.is_given();
    let mut choice = options.for_vectors();
    (choice.layer, choice.crs) = (args.layer.clone(), args.scene.raster.crs_of(&args.file));
    choice.fallback_crs = args.scene.raster.common_crs().map(String::from);

    // GeoJSON keeps its text, which the export passes on, unless it is given a CRS.
    let name = args.file.to_string_lossy();
    let is_json = name.to_lowercase().rsplit('.').next().is_some_and(|ending| ending.contains("json"));
    if !VectorFile::is_named(&name) || (is_json && choice.crs.is_none()) {
        let reader = PointReader::with_options(output::read(&args.file, MAX_TEXT_SIZE)?, options);
        return reader.map_err(|error| match error {
            FormatError::Columns { columns, .. } if options.in_model => unreadable(FormatError::Invalid(format!(
                "there are no columns x and y among: {:.300}; name them with --x-column and --y-column",
                columns.join(", ")
            ))),
            error => unreadable(error),
        });
    }
    if options.in_model {
        return Err(usage("a file of features has a CRS of its own; give places in a model's coordinates as CSV"));
    }
    let mut files = Files::default();
    let file = files.vector_file(&Source::at(name)).map_err(explain)?;
    files.paths_read().iter().try_for_each(|path| drafts::protect(path))?;
    file.read(&choice).and_then(|vectors| PointReader::of_vectors(vectors, options.shapes)).map_err(unreadable)
}

fn read(mut reader: PointReader) -> Result<PointTable, FormatError> {
    let bar = output::progress("Reading", 1000);
    while let Some(share) = reader.advance(BATCH)? {
        bar.set_position((share * 1000.0) as u64);
    }
    reader.finish()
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

fn write(file: &mut dyn Write, table: &PointTable, format: ExportFormat, answer: &Answer) -> std::io::Result<()> {
    let bar = output::progress("Writing", table.len() as u64);
    let (mut exporter, head) = Exporter::adding(table, format, &answer.columns);
    file.write_all(head.as_bytes())?;
    for first in (0..table.len()).step_by(BATCH) {
        let rows = first..table.len().min(first + BATCH);
        bar.set_position(rows.end as u64);
        file.write_all(exporter.rows_from(table, first, rows.map(&answer.cells)).as_bytes())?;
    }
    file.write_all(exporter.end().as_bytes())
}
