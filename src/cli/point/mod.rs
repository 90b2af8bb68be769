//! `shadecast point`.

mod text;

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use shadecast::{
    block_on,
    geo::LonLat,
    query::{PanelQuery, PlaceAnswer, PlaceQuery},
    scene::Scene,
    sight::HorizonFormat,
    sun::Body,
};

pub use self::text::duration;
use crate::{
    args::{self, Facing, Sight},
    body::BodyChoice,
    clock::{Period, ZoneChoice},
    models::InModel,
    output,
    scene::{SceneArgs, warn_beyond},
};

#[derive(clap::Args)]
pub struct Args {
    /// The place. With --in-model it is X,Y,Z
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true)]
    at: String,
    #[command(flatten)]
    period: Period,
    /// Print JSON, with the skyline
    #[arg(long)]
    json: bool,
    /// Print CSV: a row for each interval of sun
    #[arg(long, conflicts_with_all = ["json", "energy"])]
    csv: bool,
    /// List what takes the sun in that calendar year: the hours lost to each ridge, building and tree
    #[arg(long, conflicts_with = "csv")]
    takers: bool,
    /// Write the skyline: .csv, .txt for PVGIS, or .hor for PVsyst
    #[arg(long, value_name = "FILE")]
    horizon: Option<PathBuf>,
    /// Its format, whatever its name: csv, pvgis, pvsyst, forecast-solar, or open-meteo for Home Assistant
    #[arg(long, value_name = "FORMAT", requires = "horizon")]
    horizon_format: Option<HorizonFormat>,
    /// Write an .ics calendar with each day's real sunrise and sunset
    #[arg(long, value_name = "FILE", visible_alias = "calendar")]
    ics: Option<PathBuf>,
    /// The place's name in that calendar [default: its position]
    #[arg(long, requires = "ics")]
    name: Option<String>,
    /// Move the place to the data's own top within 150 m
    #[arg(long, conflicts_with_all = ["facing", "in_model"])]
    summit: bool,
    #[command(flatten)]
    body: BodyChoice,
    #[command(flatten)]
    zone: ZoneChoice,
    #[command(flatten)]
    sight: Sight,
    #[command(flatten)]
    window: Facing,
    #[command(flatten)]
    in_model: InModel,
    #[command(flatten)]
    panel: PanelArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Energy on a panel, by month of that year")]
#[command(group = clap::ArgGroup::new("energy").args(["tilt", "weather"]).multiple(true))]
struct PanelArgs {
    /// A year of real weather: EPW, PVGIS, TMY3 or NSRDB [default: the scene's, or a clear sky]
    #[arg(long, value_name = "FILE")]
    weather: Option<PathBuf>,
    /// Write a .csv with each hour of that year's weather and energy
    #[arg(long, value_name = "FILE", requires = "weather")]
    hourly: Option<PathBuf>,
    /// The panel's tilt, from 0 (flat) to 90 [default with --weather: 0, and 90 with --facing]
    #[arg(long, value_name = "DEG")]
    tilt: Option<f64>,
    /// Where it faces, clockwise from north [default: --facing, or else the equator]
    #[arg(long, value_name = "DEG", requires = "energy", allow_negative_numbers = true)]
    azimuth: Option<f64>,
    /// Linke turbidity: 2 is clean mountain air, 5 is haze [default: 3]
    #[arg(long, requires = "tilt")]
    turbidity: Option<f64>,
    /// The share of light that the ground reflects [default: 0.2]
    #[arg(long, requires = "energy")]
    albedo: Option<f64>,
}

impl Args {
    fn unusable_place(&self, reason: impl std::fmt::Display) -> anyhow::Error {
        crate::usage(format!("invalid value '{}' for '--at': {reason}", output::printable(&self.at)))
    }

    /// The same query at the place that --at names in a model, if --in-model is given.
    fn in_model(&self, mut query: PlaceQuery, scene: &Scene) -> Result<PlaceQuery> {
        let Some((frame, height_from)) = self.in_model.frame(scene)? else { return Ok(query) };
        let point = args::numbers(&self.at, "the model's x,y,z, such as 2.8,0,1.5")
            .map_err(|reason| self.unusable_place(reason))?;
        let place = frame.places([(point, query.eye.facing)]).map_err(|reason| self.unusable_place(reason))?[0];
        (query.at, query.eye.facing) = (place.at, place.facing);
        (query.eye.height, query.eye.height_from) = (place.height, height_from);
        Ok(query)
    }

    /// A place in a model is not yet on the earth.
    fn query(&self) -> Result<PlaceQuery> {
        let PanelArgs { tilt, azimuth, turbidity, albedo, .. } = self.panel;
        let has_panel = tilt.is_some() || self.panel.weather.is_some();
        if self.body.body == Body::Moon && (self.takers || has_panel) {
            return Err(crate::usage("--takers, --tilt and --weather are for the sun, not for --body moon"));
        }
        let mut eye = self.sight.eye();
        eye.facing = self.window.facing.map(|facing| facing.0);
        let at = if self.in_model.is_given() { Ok(LonLat { lon: 0.0, lat: 0.0 }) } else { args::parse_place(&self.at) };
        Ok(PlaceQuery {
            at: at.map_err(|reason| self.unusable_place(reason))?,
            period: self.period.given()?,
            eye,
            body: self.body.body,
            summit: self.summit,
            takers: self.takers,
            panel: has_panel.then_some(PanelQuery { tilt, azimuth, turbidity, albedo }),
        })
    }
}

pub fn run(args: Args) -> Result<()> {
    let formats = [("csv", HorizonFormat::Csv), ("txt", HorizonFormat::Pvgis), ("hor", HorizonFormat::Pvsyst)];
    let format_of = |path| args.horizon_format.map_or_else(|| output::format_of(path, &formats), Ok);
    let horizon = args.horizon.as_deref().map(format_of).transpose()?;
    args.panel.hourly.as_deref().map(|path| output::format_of(path, &[("csv", ())])).transpose()?;
    if args.horizon.is_some() && args.horizon == args.panel.hourly {
        return Err(crate::usage("--horizon and --hourly name the same file"));
    }
    args.ics.as_deref().map(|path| output::format_of(path, &[("ics", ())])).transpose()?;
    let query = args.query()?;
    // A wrong period is refused before the scene is read.
    args.zone.at(query.at)?.span(query.period)?;
    let (scene, _) = args.scene.open_with(args.panel.weather.as_deref())?;
    let query = args.in_model(query, &scene)?;
    let clock = args.zone.at(query.at)?;
    let (days, iso) = (clock.days(clock.span(query.period)?)?, |time| clock.iso(time));
    let mut answer = block_on(query.ask(&scene, &clock)).map_err(args::explain)?;

    let warnings = match &mut answer.report {
        PlaceAnswer::Sun(sun) => &mut sun.report.warnings,
        PlaceAnswer::Moon { report, .. } => &mut report.warnings,
    };
    for warning in warnings.iter_mut() {
        let remedy = "move there with --summit, or give an altitude with --height-from sea";
        *warning = warning.replace(PlaceQuery::SUMMIT_REMEDY, remedy);
    }
    warn_beyond(&scene, warnings);
    if let PlaceAnswer::Sun(sun) = &answer.report
        && let Some(energy) = &sun.weather_energy
    {
        warn_beyond(&scene, &energy.warnings);
        args.panel.hourly.as_ref().map(|path| output::write(path, energy.hourly_csv(iso))).transpose()?;
    }

    let place = answer.report.place();
    if let Some((path, format)) = args.horizon.as_ref().zip(horizon) {
        output::write(path, place.horizon_file(format))?;
    }
    if let Some(path) = &args.ics {
        let LonLat { lon, lat } = place.position();
        let name = args.name.clone().unwrap_or(format!("{lat:.5}, {lon:.5}"));
        output::write(path, place.calendar(&days, &name, Timestamp::now(), iso)?)?;
    }
    output::print(&match &answer.report {
        _ if args.json => serde_json::to_string(&answer)? + "\n",
        PlaceAnswer::Sun(sun) if args.csv => {
            output::note_assumptions(&sun.report.assumptions);
            sun.report.to_csv()
        }
        PlaceAnswer::Moon { report, .. } if args.csv => {
            output::note_assumptions(&report.assumptions);
            report.to_csv()
        }
        PlaceAnswer::Sun(sun) => text::describe(sun, scene.weather().map(|weather| weather.name()))?,
        PlaceAnswer::Moon { report, .. } => text::describe_moon(report)?,
    })
}
