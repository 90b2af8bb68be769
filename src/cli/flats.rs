//! `shadecast flats`.

use std::path::PathBuf;

use anyhow::Result;
use shadecast::{
    formats::TableOptions,
    query::{FlatRow, FlatsQuery, Listing},
};

use crate::{
    args,
    clock::Clock,
    results::{awaited, print_caveats},
    rows::{RowsOutput, TableArgs},
    scene::SceneArgs,
};

#[derive(clap::Args)]
pub struct Args {
    /// A table with a place on or in each flat's building, its floor (the ground floor is 0) and its side (such as SE)
    file: PathBuf,
    /// A .csv, .geojson or .gpkg: the same rows, plus `winter_sun_hours`, `summer_sun_hours` and more
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The column of floors
    #[arg(long, value_name = "NAME", default_value = "floor")]
    floor_column: String,
    /// The column of sides
    #[arg(long, value_name = "NAME", default_value = "side")]
    side_column: String,
    /// The year whose sun it is [default: this one]
    #[arg(long)]
    year: Option<i16>,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: Args) -> Result<()> {
    let (output, table) =
        (RowsOutput::create(&args.output)?, args.table.read(&args.file, TableOptions::default(), &args.scene)?);
    let column = |name: &str, option: &str| {
        table
            .column(name)
            .map_err(|error| anyhow::anyhow!("{}; name it with {option}", args::unreadable(&args.file, &error)))
    };
    let (floor, side) = (column(&args.floor_column, "--floor-column")?, column(&args.side_column, "--side-column")?);
    let listing = |(row, cells): (usize, Vec<String>)| {
        let at = table.position(row);
        Listing { lon: at.lon, lat: at.lat, floor: cells[floor].clone().into(), side: cells[side].clone().into() }
    };
    let query = FlatsQuery { flats: table.rows(0..table.len()).enumerate().map(listing).collect(), year: args.year };
    let (scene, clock) = (args.scene.open()?, Clock::new("UTC", |_| jiff::tz::Offset::UTC));
    let report = awaited("Counting hours", async |progress| query.ask(&scene, &clock, progress).await)?.report;
    print_caveats(&scene, &report.caveats);
    output.fill(&table, &FlatRow::COLUMNS, |row| report.flats[row].cells())?;
    eprintln!("{}: {} flats", args.output.display(), table.len());
    Ok(())
}
