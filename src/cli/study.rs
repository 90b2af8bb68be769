//! `shadecast study`.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, anyhow};
use jiff::{
    Timestamp,
    civil::{Date, Time},
};
use shadecast::{
    block_on,
    formats::full_text,
    study::{Brief, StudyOptions},
};

use crate::{
    args,
    clock::ZoneChoice,
    drafts,
    output::{self, Output, printable},
    scene::Scene,
    source::Source,
    usage, weather,
};

#[derive(clap::Args)]
pub struct Args {
    /// A .shadecast file that the app has saved, or GeoJSON of drawn things
    scene: PathBuf,
    /// The page, as .html; or its figures, as .json
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The page's heading [default: the scene's]
    #[arg(long)]
    title: Option<String>,
    /// The days of the plans, up to eight [default: the scene's, or 21 March, 21 June and 21 December]
    #[arg(long = "date", alias = "dates", value_name = "DAY", value_delimiter = ',', value_parser = StudyOptions::parse_date)]
    dates: Vec<Date>,
    /// Their clock times, up to eight [default: the scene's, or 09:00,12:00,15:00]
    #[arg(long = "time", alias = "times", value_name = "HH:MM", value_delimiter = ',', value_parser = StudyOptions::parse_time)]
    times: Vec<Time>,
    /// A year of real weather, for probable sunlight and the yield of roofs [default: the scene's]
    #[arg(long, value_name = "FILE")]
    weather: Option<PathBuf>,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    source: Source,
}

/// What was `given`, or else the scene's setting.
fn listed<T>(given: Vec<T>, scene: &Scene, name: &str, parse: fn(&str) -> Result<T, String>) -> Result<Vec<T>> {
    let stored = scene.setting("study", name).as_array().into_iter().flatten().filter_map(|text| text.as_str());
    match given.is_empty() {
        true => stored
            .map(|text| parse(text).map_err(|reason| anyhow!("the scene's {name}: {}", printable(&reason))))
            .collect(),
        false => Ok(given),
    }
}

pub fn run(mut args: Args) -> Result<()> {
    let is_page = output::format_of(&args.output, &[("html", true), ("htm", true), ("json", false)])?;
    drafts::protect(&args.scene)?;
    let output = Output::create(&args.output)?;
    let mut scene = Scene::open(&args.scene).with_context(|| format!("cannot read {}", args.scene.display()))?;
    // The user chooses which servers are asked, not whoever made the scene.
    match scene.field("dem").filter(|_| args.source.dem.is_none()) {
        Some(preset @ ("aws" | "mapterhorn" | "sample")) => args.source.dem = Some(preset.into()),
        Some(other) => {
            return Err(usage(format!(
                "the scene's elevation is {:.200}; name that source with --dem",
                printable(other)
            )));
        }
        None => {}
    }
    args.source.below_sea_level |= scene.field("land") == Some("1");

    let foliage = args.source.foliage_over(scene.foliage(Default::default())?)?;
    let (terrain, _) = args.source.open_over(foliage, |ground| scene.lay_rasters(ground))?;
    let terrain = scene.build(terrain, foliage)?;
    let brief = Brief::from_geojson(&scene.drawn)
        .map_err(|error| anyhow!("{}: {}", args.scene.display(), printable(&error.to_string())))?;
    let clock = args.zone.at(brief.position())?;
    if scene.rests_on_a_basemap() && !args.source.has_buildings() {
        let lacking = "the scene holds no file of buildings, and a basemap's are not saved in it; if it relies on those, give their tiles with --buildings";
        scene.warnings.push(lacking.into());
    }

    let mut options = StudyOptions::default();
    options.title = args.title.or(scene.setting("study", "title").as_str().map(String::from)).unwrap_or_default();
    options.dates = listed(args.dates, &scene, "dates", StudyOptions::parse_date)?;
    options.times = listed(args.times, &scene, "times", StudyOptions::parse_time)?;
    let shown = scene.field("t").and_then(|time| time.get(..4)?.parse().ok());
    (options.year, options.time_zone) = (shown.unwrap_or(clock.date(Timestamp::now()).year()), clock.name().into());
    options.weather =
        args.weather.map_or_else(|| scene.weather(), |path| weather::read(&path).map(Some))?.map(Arc::new);
    options.data =
        [vec![format!("Elevation: {}", terrain.coverage().name)], args.source.layer_names(), scene.data].concat();
    (options.credit, options.warnings) =
        (full_text(&terrain.coverage().attribution), [output::input_warnings(), scene.warnings].concat());

    let bar = output::progress("Making the study", 1000);
    let study =
        brief.study(&terrain, options, |time| clock.offset(time), |share| bar.set_position((share * 1000.0) as u64));
    let study = block_on(study).map_err(args::explain)?;
    bar.finish_and_clear();
    let warned = output::input_warnings();
    study
        .warnings
        .iter()
        .filter(|warning| !warned.contains(warning))
        .for_each(|warning| eprintln!("warning: {}", printable(warning)));
    let text = if is_page { study.to_html() } else { serde_json::to_string(&study)? + "\n" };
    let mut file = output.writer();
    std::io::Write::write_all(&mut file, text.as_bytes())?;
    file.into_inner().map_err(|error| error.into_error())?;
    output.commit()
}
