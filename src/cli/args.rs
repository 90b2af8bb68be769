//! Arguments that several commands share.

use std::path::Path;

use shadecast::{
    formats::FormatError,
    geo::{Degrees, LonLat},
    query::{EyeQuery, QueryError},
    sight,
};

use crate::{output::printable, scene::SceneArgs};

/// How lines of sight are taken.
#[derive(clap::Args)]
pub struct Sight {
    /// Metres above the ground, or above the roof that a point is on, unless --height-from says otherwise
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    height: f64,
    /// What --height counts from
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    height_from: HeightFrom,
    /// The terrain zoom: the zoom level of the elevation tiles that are read nearby. Each step up halves their cells
    /// [default: the finest that the source has, but 18 at most]
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=22))]
    zoom: Option<u8>,
    /// Refuse work that needs more elevation tiles than this [default: 5000, and no limit for files on this machine]
    #[arg(long, value_name = "N")]
    max_tiles: Option<usize>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum HeightFrom {
    /// A point's roof, but the ground under a balcony or an arcade, for lines and routes, and outside a window
    #[default]
    Auto,
    /// The topmost surface, be that a roof or a balcony
    Surface,
    /// The bare ground, also beneath a building
    Ground,
    /// Sea level
    Sea,
}

/// The way that a window faces.
#[derive(clap::Args)]
pub struct Facing {
    /// An upright surface that faces this way: degrees clockwise from north, or a point such as SW. On or in a
    /// building, it lies on the outer face of the wall that faces this way
    #[arg(long, value_name = "AZ", value_parser = parse_facing, allow_negative_numbers = true)]
    pub facing: Option<Degrees>,
}

fn parse_facing(text: &str) -> Result<Degrees, String> {
    let degrees = text.trim_end_matches('°').parse::<f64>().ok().filter(|degrees| degrees.abs() <= 360.0);
    let degrees = degrees.or(sight::compass_bearing(text)).map(|degrees| Degrees(degrees.rem_euclid(360.0)));
    degrees.ok_or("give 0 to 360 degrees clockwise from north, or a point of the compass such as SW".into())
}

impl Sight {
    pub fn eye(&self) -> EyeQuery {
        let height_from = match self.height_from {
            HeightFrom::Auto => sight::HeightFrom::Auto,
            HeightFrom::Surface => sight::HeightFrom::Surface,
            HeightFrom::Ground => sight::HeightFrom::Ground,
            HeightFrom::Sea => sight::HeightFrom::Sea,
        };
        EyeQuery {
            height: self.height,
            height_from,
            facing: None,
            zoom: self.zoom,
            max_tiles: self.max_tiles.or(Some(5000)),
        }
    }

    /// The limit on tiles spares servers, so by default it does not hold for local files.
    pub fn eye_over(&self, scene: &SceneArgs) -> EyeQuery {
        if scene.is_local() { EyeQuery { max_tiles: self.max_tiles, ..self.eye() } } else { self.eye() }
    }
}

/// Adds the remedy to an error about too many tiles.
pub fn explain(error: impl Into<QueryError>) -> anyhow::Error {
    match error.into() {
        QueryError::Sight(error @ sight::SightError::TooManyTiles { .. }) => {
            anyhow::anyhow!("{error}; lower --zoom or raise --max-tiles")
        }
        error => error.into(),
    }
}

/// The encoding of a file of points or a track.
#[derive(clap::Args)]
pub struct Encoding {
    /// The file's encoding, such as windows-1252 [default: the one that it declares, or UTF-8]
    #[arg(long = "encoding", value_name = "NAME")]
    pub name: Option<String>,
}

/// Adds a file's name to a reader's error, and the options that mend it.
pub fn unreadable(path: &Path, error: &FormatError) -> anyhow::Error {
    let remedy = match error {
        FormatError::Columns { .. } => "; name them with --lon-column and --lat-column",
        FormatError::Layer(_) => " (--layer)",
        FormatError::Crs(_) => " (--crs FILE=CRS)",
        FormatError::Encoding { .. } => "; name its encoding, as in --encoding windows-1252, or save it as UTF-8",
        _ => "",
    };
    anyhow::anyhow!("cannot read {}: {}{remedy}", path.display(), printable(&error.to_string()))
}

/// So many numbers with commas between them. `form` shows what they stand for.
pub fn numbers<const N: usize>(text: &str, form: &str) -> Result<[f64; N], String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("give {form}"))
}

pub fn parse_place(text: &str) -> Result<LonLat, String> {
    let [lon, lat] = numbers(text, "longitude,latitude in degrees, such as 11.39,47.27")?;
    if lon.abs() > 720.0 {
        return Err(format!("longitude {lon} is out of range; give degrees"));
    }
    LonLat::new(lon, lat).map_err(|error| error.to_string())
}
