//! Arguments that several commands share.

use std::path::{Path, PathBuf};

use shadecast::{
    block_on,
    geo::LonLat,
    sight,
    terrain::{OpenOptions, Terrain},
};

/// Where elevation comes from.
#[derive(clap::Args)]
#[command(next_help_heading = "Elevation")]
pub struct Source {
    /// `aws` (the default), `mapterhorn`, `sample`, a tile folder, TileJSON or a URL template
    #[arg(long, value_name = "SOURCE")]
    pub dem: Option<String>,
    /// Let no request leave this machine
    #[arg(long, env = "SHADECAST_OFFLINE", value_parser = clap::builder::FalseyValueParser::new())]
    pub offline: bool,
    /// Keep heights below 0 m as land instead of taking them for sea floor
    #[arg(long)]
    below_sea_level: bool,
    /// Where downloaded tiles are kept [default: tiles-cache/ in a checkout, else your cache folder]
    #[arg(long, value_name = "DIR", env = "SHADECAST_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    /// The most that downloaded tiles may take up
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    cache_size: u32,
}

impl Source {
    pub fn name(&self) -> &str {
        self.dem.as_deref().unwrap_or("aws")
    }

    pub fn open(&self) -> anyhow::Result<Terrain> {
        Ok(block_on(Terrain::open(self.name(), &self.options()))?)
    }

    pub fn options(&self) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.offline = self.offline;
        options.below_sea_level = self.below_sea_level;
        options.cache_dir = self.cache_dir.clone().or_else(default_cache_dir);
        options.cache_limit = u64::from(self.cache_size) << 20;
        options
    }
}

fn default_cache_dir() -> Option<PathBuf> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    if std::env::current_exe().is_ok_and(|program| program.starts_with(checkout)) {
        Some(checkout.join("tiles-cache"))
    } else {
        dirs::cache_dir().map(|folder| folder.join("shadecast"))
    }
}

/// How lines of sight are taken.
#[derive(clap::Args)]
pub struct Sight {
    /// Metres above the ground
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true)]
    height: f64,
    /// The terrain zoom [default: the finest that the source has]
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
