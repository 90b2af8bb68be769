//! The options that say how servers are asked, and where what they send is kept.

use std::path::{Path, PathBuf};

use shadecast::terrain::OpenOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Network and cache")]
pub struct Fetching {
    /// Let no request leave this machine
    #[arg(long, env = "SHADECAST_OFFLINE", value_parser = clap::builder::FalseyValueParser::new())]
    pub offline: bool,
    /// Where downloads and gridded point clouds are kept [default: tiles-cache/ in a checkout, else your cache folder]
    #[arg(long, value_name = "DIR", env = "SHADECAST_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    /// The most that they may take up
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    cache_size: u32,
}

impl Fetching {
    pub fn options(&self) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.offline = self.offline;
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
