//! Arguments that several commands share.

use std::path::{Path, PathBuf};

use shadecast::terrain::OpenOptions;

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
