//! `shadecast roofs`.

use std::{collections::HashSet, path::PathBuf};

use anyhow::Result;
use serde_json::json;
use shadecast::{
    query::{RoofRow, RoofsQuery, RoofsReport},
    sight::Panels,
};

use crate::{
    clock::ZoneChoice,
    results::{ChoiceArgs, Target, awaited, print_caveats},
    scene::SceneArgs,
};

#[derive(clap::Args)]
pub struct Args {
    /// A .csv, .geojson or .gpkg with a row for each face, the best first; or an .html map
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// An EPW, PVGIS, TMY3 or NSRDB file [default: the scene's, or a sky that is always clear]
    #[arg(long, value_name = "FILE")]
    weather: Option<PathBuf>,
    /// Also write each panel, as .geojson, .gpkg or .csv
    #[arg(long, value_name = "FILE")]
    layout: Option<PathBuf>,
    /// Also write the sheet of the building with the best face, as one .html page to print
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// The year whose sun it is [default: this one]
    #[arg(long)]
    year: Option<i16>,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    buildings: ChoiceArgs,
    #[command(flatten)]
    panels: PanelArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Panels")]
struct PanelArgs {
    /// The metres of a panel's sides [default: 1.13x1.72]
    #[arg(long, value_name = "WxL", value_parser = parse_size)]
    panel: Option<[f64; 2]>,
    /// Its peak watts [default: 430, or as many for each m²]
    #[arg(long, value_name = "W")]
    watts: Option<f64>,
    /// The metres that are kept clear along edges and around obstacles
    #[arg(long, value_name = "M", default_value_t = Panels::default().edge)]
    edge: f64,
    /// The degrees by which racks on a flat roof are tilted; 0 lays panels on the roof
    #[arg(long, value_name = "DEG", default_value_t = Panels::default().rack_tilt)]
    rack_tilt: f64,
    /// Leave out a panel that gets less than this percent of the light on the best open plane
    #[arg(long, value_name = "PERCENT", default_value_t = Panels::default().least_light)]
    least_light: f64,
    /// The most panels on a building; the best are kept
    #[arg(long, value_name = "N")]
    max_panels: Option<usize>,
}

fn parse_size(text: &str) -> Result<[f64; 2], String> {
    crate::args::numbers(&text.replace(['x', 'X', '×'], ","), "width x length in metres, such as 1.13x1.72")
}

pub fn run(args: Args) -> Result<()> {
    let table = Target::create(&args.output, &[&Target::TABLES[..], &["html"]].concat())?;
    let layout = args.layout.as_deref().map(|path| Target::create(path, &Target::TABLES)).transpose()?;
    let sheet = args.sheet.as_deref().map(|path| Target::create(path, &["html", "htm"])).transpose()?;
    let (mut panels, PanelArgs { panel, watts, edge, rack_tilt, least_light, max_panels }) =
        (Panels::default(), args.panels);
    (panels.size, panels.watts, panels.edge) = (panel.unwrap_or(panels.size), watts, edge);
    (panels.rack_tilt, panels.least_light, panels.max_panels) = (rack_tilt, least_light, max_panels);
    let query = RoofsQuery {
        buildings: args.buildings.read(&args.scene)?,
        panels,
        year: args.year,
        layout: layout.is_some(),
        sheet: sheet.is_some(),
    };
    let scene = args.scene.open_with(args.weather.as_deref())?.0;
    let clock = args.zone.at(query.buildings.position(&scene)?)?;
    let mut answer = awaited("Shading roofs", async |progress| query.ask(&scene, &clock, progress).await)?;
    print_caveats(&scene, &answer.report.caveats);

    if let Some((target, features)) = layout.zip(answer.report.layout.take()) {
        target.features(
            &features,
            &json!({ "type": "FeatureCollection", "sources": answer.sources, "features": features }),
        )?;
    }
    sheet.zip(answer.report.sheet.take()).map(|(target, page)| target.fill(page)).transpose()?;
    let RoofsReport { title, caveats, table: faces, .. } = &answer.report;
    table.table(&answer, (faces, caveats), (title, &[]))?;
    let rows = || faces.features.iter().map(|feature| &feature.properties);
    let (buildings, sum) =
        (rows().map(|row| &row.building).collect::<HashSet<_>>().len(), |cell: fn(&RoofRow) -> f64| {
            rows().map(cell).sum::<f64>()
        });
    let [area, kwp, kwh] = [sum(|row| row.area_m2), sum(|row| row.kwp), sum(|row| row.kwh)];
    eprintln!(
        "{}: {} faces on {buildings} buildings, {area:.0} m², {kwp:.1} kWp, {kwh:.0} kWh a year",
        args.output.display(),
        rows().len()
    );
    Ok(())
}
