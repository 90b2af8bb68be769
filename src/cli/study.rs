//! `shadecast study`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use jiff::civil::{Date, Time};
use shadecast::{block_on, query::StudyQuery, study::StudyOptions};

use crate::{
    args,
    clock::ZoneChoice,
    output::{self, Output, printable},
    scene::{SceneArgs, warn_beyond},
};

#[derive(clap::Args)]
#[command(mut_arg("before", |before| before.hide(true).conflicts_with("output")))]
pub struct Args {
    /// A .shadecast file that the app has saved, or GeoJSON of drawn things; the same as --scene. The windows of an IFC
    /// --model need neither
    #[arg(value_name = "SCENE", required_unless_present_any = ["scene", "model", "proposed_model"])]
    #[arg(conflicts_with = "scene")]
    file: Option<PathBuf>,
    /// The page, as .html; or its figures, as .json
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The page's heading [default: the scene's]
    #[arg(long)]
    title: Option<String>,
    /// The proposal in your own words [default: the scene's]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Who hands the study in [default: the scene's]
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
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
    scene: SceneArgs,
}

pub fn run(mut args: Args) -> Result<()> {
    let is_page = output::format_of(&args.output, &[("html", true), ("htm", true), ("json", false)])?;
    let output = Output::create(&args.output)?;
    args.scene.scene = args.file.or(args.scene.scene.take());
    let about = args.scene.scene.as_ref().map_or(String::new(), |path| format!("{}: ", path.display()));
    let (scene, saved) = args.scene.open_with(args.weather.as_deref())?;

    let mut query = StudyQuery { settings: saved.study, page: is_page };
    query.settings.title = args.title.unwrap_or(query.settings.title);
    query.settings.description = args.description.unwrap_or(query.settings.description);
    query.settings.author = args.author.unwrap_or(query.settings.author);
    if !args.dates.is_empty() {
        query.settings.dates = args.dates.iter().map(Date::to_string).collect();
    }
    if !args.times.is_empty() {
        query.settings.times = args.times.iter().map(|time| time.strftime("%H:%M").to_string()).collect();
    }
    let position = StudyQuery::position(&scene);
    let position = position.map_err(|error| anyhow!("{about}{}", printable(&error.to_string())))?;
    let (clock, bar) = (args.zone.at(position)?, output::progress("Making the study", 1000));
    let answer = block_on(query.ask(&scene, &clock, |share| bar.set_position((share * 1000.0) as u64)));
    let mut answer = answer.map_err(args::explain)?;
    bar.finish_and_clear();
    warn_beyond(&scene, &answer.report.study.warnings);
    let text = answer.report.page.take().map_or_else(|| serde_json::to_string(&answer).map(|json| json + "\n"), Ok)?;
    let mut file = output.writer();
    std::io::Write::write_all(&mut file, text.as_bytes())?;
    file.into_inner().map_err(|error| error.into_error())?;
    output.commit()
}
