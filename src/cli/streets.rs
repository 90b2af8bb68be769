//! `shadecast streets`.

use std::path::PathBuf;

use anyhow::Result;
use shadecast::{
    geo::Bounds,
    query::{StreetsQuery, StreetsReport},
};

use crate::{
    area::parse_bounds,
    args::Sight,
    clock::{Between, Period, ZoneChoice},
    results::{StreetArgs, Target, awaited, print_caveats},
    scene::SceneArgs,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    streets: StreetArgs,
    #[command(flatten)]
    period: Period,
    #[command(flatten)]
    between: Between,
    /// Only the streets within these edges [default: all in the file]
    #[arg(long, value_name = "W,S,E,N", value_parser = parse_bounds, allow_hyphen_values = true)]
    bounds: Option<Bounds>,
    /// About the metres of a stretch [default: 25]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    length: Option<f64>,
    /// A .csv, .geojson or .gpkg with a row for each stretch, stop and playground; or an .html map
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    sight: Sight,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: Args) -> Result<()> {
    let target = Target::create(&args.output, &[&Target::TABLES[..], &["html"]].concat())?;
    let query = StreetsQuery {
        streets: args.streets.read(&args.scene)?,
        bounds: args.bounds.map(Bounds::to_array),
        period: args.period.given()?,
        between: args.between.hours.map(|hours| hours.to_string()),
        length: args.length,
        eye: args.sight.eye_over(&args.scene),
        outlines: target.ending == "html",
    };
    let (clock, scene) = (args.zone.at(query.position()?)?, args.scene.open()?);
    let answer = awaited("Shading streets", async |progress| query.ask(&scene, &clock, progress).await)?;
    let StreetsReport { title, closed, caveats, table, outlines, .. } = &answer.report;
    print_caveats(&scene, caveats);
    target.table(&answer, (table, caveats), (title, outlines))?;
    let kilometres = table.features.iter().filter_map(|feature| feature.properties.length_m).sum::<f64>() / 1000.0;
    let rows = table.features.len();
    eprintln!(
        "{}: {rows} rows for {kilometres:.1} km of street; {closed} lines are not for walking, and are left out",
        args.output.display()
    );
    Ok(())
}
