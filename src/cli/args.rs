//! Arguments that several commands share.

use shadecast::{geo::LonLat, sight};

/// How lines of sight are taken.
#[derive(clap::Args)]
pub struct Sight {
    /// Metres above the ground
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    height: f64,
    /// The terrain zoom [default: the finest that the source has, but 18 at most]
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=22))]
    zoom: Option<u8>,
    /// Refuse work that needs more elevation tiles than this
    #[arg(long, value_name = "N", default_value_t = 5000)]
    max_tiles: usize,
}

impl Sight {
    pub fn options(&self) -> sight::Options {
        let mut options = sight::Options::default();
        (options.height, options.zoom, options.max_tiles) = (self.height, self.zoom, Some(self.max_tiles));
        options
    }
}

/// Adds the remedy to an error about too many tiles.
pub fn explain(error: sight::SightError) -> anyhow::Error {
    match error {
        sight::SightError::TooManyTiles { .. } => anyhow::anyhow!("{error}; lower --zoom or raise --max-tiles"),
        error => error.into(),
    }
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
