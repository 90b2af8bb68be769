//! `shadecast tile`.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use anyhow::{Context, Result, bail};
use shadecast::{
    geo::TileRange,
    terrain::{Surface, write_folder},
};

use crate::{
    output,
    source::{RasterArgs, rasters_at},
    usage,
};

/// The most tiles at the finest zoom.
const MAX_TILES: i64 = 5_000_000;

/// The file that says what a folder's tiles are made from.
const RECIPE: &str = ".shadecast-recipe";

#[derive(clap::Args)]
pub struct Args {
    /// GeoTIFFs, SRTM .hgt or .hgt.zip files, or folders of them. Where they overlap, the first counts
    #[arg(value_name = "RASTER", required = true)]
    rasters: Vec<PathBuf>,
    /// A new folder, or one in which the same command was broken off
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The finest zoom [default: the one whose texels are just smaller than the rasters' pixels]
    #[arg(long, value_name = "ZOOM", value_parser = clap::value_parser!(u8).range(0..=22))]
    max_zoom: Option<u8>,
    /// The name to show [default: that of the first raster]
    #[arg(long)]
    name: Option<String>,
    /// The credit that maps and pictures are to carry
    #[arg(long, value_name = "TEXT")]
    attribution: Option<String>,
    #[command(flatten)]
    raster: RasterArgs,
    /// Accepted as by every command; this one makes no requests
    #[arg(long, hide = true)]
    offline: bool,
}

pub fn run(args: Args) -> Result<()> {
    let within = |path: &PathBuf| if path.is_dir() { rasters_at(path) } else { vec![path.clone()] };
    let paths: Vec<_> = args.rasters.iter().flat_map(within).collect();
    let rasters = args.raster.open(&paths)?;
    let mut coverage = rasters.coverage().clone();
    coverage.max_zoom = args.max_zoom.unwrap_or(rasters.pixel_zoom());
    coverage.name = args.name.unwrap_or(coverage.name);
    coverage.attribution = args.attribution.unwrap_or(coverage.attribution);

    let zoom = coverage.max_zoom;
    let count: i64 = rasters.ranges(zoom).map(|range| range.size().as_i64vec2().element_product()).sum();
    if count > MAX_TILES {
        return Err(usage(format!("zoom {zoom} needs {count} tiles, but 5 million is the most; lower --max-zoom")));
    }
    let mut seen = HashSet::new();
    let finest: Vec<_> = rasters.ranges(zoom).flat_map(TileRange::ids).filter(|&id| seen.insert(id)).collect();
    claim(&args.output, &recipe(&paths, zoom, &args.raster)?)?;

    let bar = output::progress("Tiling", finest.len() as u64 * 4 / 3 + u64::from(zoom));
    write_folder(&args.output, &coverage, finest, |id| rasters.make_tile(id), || bar.inc(1))
        .with_context(|| format!("stopped in {}, where the same command will go on", args.output.display()))?;
    drop(bar);
    eprintln!("{0}: Terrarium tiles of zoom 0 to {zoom}; use them with --dem {0}", args.output.display());
    Ok(())
}

/// All that the heights in the tiles depend on.
fn recipe(paths: &[PathBuf], zoom: u8, options: &RasterArgs) -> Result<String> {
    let mut files = Vec::new();
    for path in paths {
        let file = fs::metadata(path)?;
        let changed = file.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        files.push((path.file_name().unwrap_or_default().to_string_lossy(), file.len(), changed));
    }
    Ok(serde_json::json!({ "files": files, "zoom": zoom, "options": options }).to_string())
}

/// Makes the folder, unless it holds anything but the tiles of this recipe.
fn claim(folder: &Path, recipe: &str) -> Result<()> {
    if fs::read_to_string(folder.join(RECIPE)).is_ok_and(|kept| kept == recipe) {
        return Ok(());
    }
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        bail!("{} holds files that this command did not make; name a new or empty folder", folder.display());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    output::write(&folder.join(RECIPE), recipe)
}
