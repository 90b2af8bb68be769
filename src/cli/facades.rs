//! `shadecast facades`.

use std::path::PathBuf;

use anyhow::Result;
use shadecast::{query::FacadesQuery, results::write_csv};

use crate::{
    clock::{Between, Period, ZoneChoice},
    results::{ChoiceArgs, Target, awaited, print_caveats},
    scene::SceneArgs,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    period: Period,
    #[command(flatten)]
    between: Between,
    /// About the metres between samples [default: 1.5]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    spacing: Option<f64>,
    /// A .csv, .geojson or .gpkg with a row for each sample; or a .glb with the hours painted on the walls
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write a .csv with a row for each building, side and floor
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// An EPW, PVGIS, TMY3 or NSRDB file for the energy [default: the scene's, or a sky that is always clear]
    #[arg(long, value_name = "FILE")]
    weather: Option<PathBuf>,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    buildings: ChoiceArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: Args) -> Result<()> {
    let target = Target::create(&args.output, &[&Target::TABLES[..], &["glb"]].concat())?;
    let summary = args.summary.as_deref().map(|path| Target::create(path, &["csv"])).transpose()?;
    let query = FacadesQuery {
        buildings: args.buildings.read(&args.scene)?,
        period: args.period.given()?,
        between: args.between.hours.map(|hours| hours.to_string()),
        spacing: args.spacing,
        glb: target.ending == "glb",
    };
    let scene = args.scene.open_with(args.weather.as_deref())?.0;
    let clock = args.zone.at(query.buildings.position(&scene)?)?;
    let answer = awaited("Shading walls", async |progress| query.ask(&scene, &clock, progress).await)?;
    let report = &answer.report;
    print_caveats(&scene, &report.caveats);
    summary
        .map(|summary| summary.write(|out| write_csv(out, report.summary.iter().map(|row| (row, None)))))
        .transpose()?;
    match &report.glb {
        Some(glb) => target.fill(glb)?,
        None => target.features(&report.table.features, &answer)?,
    }
    let area: f64 = report.summary.iter().map(|row| row.area_m2).sum();
    eprintln!("{}: {} samples on {area:.0} m² of wall", args.output.display(), report.table.features.len());
    Ok(())
}
