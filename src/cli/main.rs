//! The `shadecast` program.

/// Unlike the standard one, this does not panic when standard error is closed, which would cost the result.
macro_rules! eprintln {
    ($($line:tt)*) => {{
        let _ = std::io::Write::write_all(&mut std::io::stderr(), (format!($($line)*) + "\n").as_bytes());
    }};
}

mod align;
mod animate;
mod area;
mod args;
mod body;
mod caption;
mod clock;
mod drafts;
mod export;
mod facades;
mod fetching;
mod film;
mod flats;
mod image;
mod info;
mod maps;
mod markers;
mod models;
mod output;
mod picture;
mod point;
mod rasters;
mod results;
mod resume;
mod roofs;
mod route;
mod rows;
mod scene;
mod serve;
mod shade;
mod streets;
mod study;
mod tables;
mod tile;
mod walk;

use std::{io::ErrorKind, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use shadecast::{geo::GeoError, query::QueryError, sight::SightError, sun::TimeOutOfRange};

/// Where terrain shadows fall, anywhere, at any moment.
#[derive(Parser)]
#[command(version, after_help = "Try: shadecast shade --dem sample --time 2026-12-21T16:00 -o shade.png")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the web app, with a disk cache of elevation tiles
    Serve(serve::Args),
    /// Draw the shadows at one moment, as a picture, a mask or a GeoTIFF
    Shade(shade::Args),
    /// Map the hours of direct sun in a day or a longer period
    Hours(maps::HoursArgs),
    /// Map the sun's energy on each cell's slope, in kWh/m²
    Energy(maps::EnergyArgs),
    /// Map the share of the sky that a level surface sees
    Sky(maps::Map),
    /// Map the first and the last direct sun of a day
    Light(maps::LightArgs),
    /// Film the shadows through a day or a period, as a GIF or a folder of frames
    Animate(animate::Args),
    /// Tell when one place has sun, with its skyline and the energy on a panel
    Point(point::Args),
    /// Tell when, or from where, the sun or the moon is seen on a summit or a tower
    Align(align::Args),
    /// Add `in_sun`, or the hours of sun in a period, to every row of a CSV, GeoJSON or GPX file
    Markers(markers::Args),
    /// Tell where a track is in the sun at the time that each point is reached
    Route(route::Args),
    /// Find the shadiest or the sunniest way between two places
    Walk(walk::Args),
    /// Tell how much shade each stretch of street, each stop and each playground has
    Streets(streets::Args),
    /// Find the faces of roofs, and what panels on them would yield
    Roofs(roofs::Args),
    /// Tell the sun, the energy and the sky on a grid over the walls of buildings
    Facades(facades::Args),
    /// Add the winter and summer sun to a table of flats, each with its floor and side
    Flats(flats::Args),
    /// Write the before-and-after study of a saved scene, as one page to print
    Study(study::Args),
    /// Turn GeoTIFF or SRTM rasters into a folder of elevation tiles
    Tile(tile::Args),
    /// Tell what is understood of a file: where it lies, its units, its resolution and what is left out
    Info(info::Args),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Arguments that cannot work, whatever the data. The program then exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

fn usage(message: impl ToString) -> anyhow::Error {
    Usage(message.to_string()).into()
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Serve(args) => serve::run(args),
        Command::Shade(args) => shade::run(args),
        Command::Hours(args) => maps::hours(args),
        Command::Energy(args) => maps::energy(args),
        Command::Sky(args) => maps::sky(args),
        Command::Light(args) => maps::light(args),
        Command::Animate(args) => animate::run(args),
        Command::Point(args) => point::run(args),
        Command::Align(args) => align::run(args),
        Command::Markers(args) => markers::run(args),
        Command::Route(args) => route::run(args),
        Command::Walk(args) => walk::run(args),
        Command::Streets(args) => streets::run(args),
        Command::Roofs(args) => roofs::run(args),
        Command::Facades(args) => facades::run(args),
        Command::Flats(args) => flats::run(args),
        Command::Study(args) => study::run(args),
        Command::Tile(args) => tile::run(args),
        Command::Info(args) => info::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "shadecast", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads the output, `head` perhaps, has had enough.
        Err(error) if error.downcast_ref().map(std::io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(if is_misuse(&error) { 2 } else { 1 })
        }
    }
}

fn is_misuse(error: &anyhow::Error) -> bool {
    let of_sight = match error.downcast_ref() {
        Some(QueryError::Invalid(_)) => return true,
        Some(QueryError::Sight(error)) => Some(error),
        _ => error.downcast_ref(),
    };
    matches!(of_sight, Some(SightError::Time(_) | SightError::Height(_) | SightError::OutOfRange(_)))
        || error.is::<Usage>()
        || error.is::<GeoError>()
        || error.is::<TimeOutOfRange>()
}
