//! `shadecast tile`.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufReader, Seek, Write},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use shadecast::{
    formats::{RasterOptions, Rasters, as_html, plain_text},
    geo::TileRange,
    scene::{SavedScene, SceneError},
    terrain::{Surface, write_folder},
};

use crate::{
    fetching::Fetching,
    output,
    rasters::{RasterArgs, rasters_at},
    resume,
    scene::explain,
    usage,
};

/// The most tiles at the finest zoom.
const MAX_TILES: i64 = 5_000_000;

/// The file that says what a folder's tiles are made from.
const RECIPE: &str = ".shadecast-recipe";

#[derive(clap::Args)]
pub struct Args {
    /// GeoTIFFs, ASCII grids, SRTM .hgt or .hgt.zip files, LAS or LAZ, or folders of them. Where rasters overlap, the first counts
    #[arg(value_name = "RASTER", required_unless_present = "scene")]
    rasters: Vec<PathBuf>,
    /// Tile the elevation rasters of a .shadecast file instead, with the settings that they have there
    #[arg(long, value_name = "FILE", conflicts_with_all = ["rasters", "crs", "z_unit"])]
    scene: Option<PathBuf>,
    /// A new folder, or one in which the same command was broken off
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The finest zoom level [default: the first whose cells are smaller than the rasters' cells]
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
    #[command(flatten)]
    fetching: Fetching,
}

pub fn run(args: Args) -> Result<()> {
    let within = |path: &PathBuf| if path.is_dir() { rasters_at(path) } else { vec![path.clone()] };
    let paths: Vec<_> = args.rasters.iter().flat_map(within).chain(args.scene.clone()).collect();
    if paths.iter().any(|path| path.to_string_lossy().contains("://")) {
        return Err(usage("tiles are made of whole files; download the file at that URL first"));
    }
    let rasters = match &args.scene {
        Some(path) => rasters_of_scene(path, args.raster.surface)?,
        None => args.raster.open(std::slice::from_ref(&paths), &args.fetching.options())?.remove(0),
    };
    rasters.warnings().iter().for_each(|warning| eprintln!("warning: {}", output::printable(warning)));
    let mut coverage = rasters.coverage().clone();
    coverage.max_zoom = args.max_zoom.unwrap_or(rasters.pixel_zoom());
    coverage.name = args.name.unwrap_or(coverage.name);
    // A credit with a closing tag is HTML, such as a link. Any other is text, whatever brackets it has.
    let credit =
        args.attribution.map(|credit| if credit.contains("</") { credit } else { as_html(&plain_text(&credit)) });
    coverage.attribution = credit.unwrap_or(coverage.attribution);

    let zoom = coverage.max_zoom;
    let count: i64 = rasters.ranges(zoom).map(|range| range.size().as_i64vec2().element_product()).sum();
    if count > MAX_TILES {
        return Err(usage(format!("zoom {zoom} needs {count} tiles, but 5 million is the most; lower --max-zoom")));
    }
    let mut seen = HashSet::new();
    let finest: Vec<_> = rasters.ranges(zoom).flat_map(TileRange::ids).filter(|&id| seen.insert(id)).collect();
    let _lock = claim(&args.output, recipe(&paths, &rasters, zoom, &args.raster)?)?;

    if rasters.is_cloud() {
        keep_cloud(&rasters, &args.output).with_context(|| format!("cannot write into {}", args.output.display()))?;
    }
    let bar = output::progress("Tiling", finest.len() as u64 * 4 / 3 + u64::from(zoom));
    write_folder(&args.output, &coverage, finest, |id| rasters.make_tile(id), || bar.inc(1))
        .with_context(|| format!("stopped in {}, where the same command will go on", args.output.display()))?;
    drop(bar);
    eprintln!("{0}: Terrarium tiles of zoom 0 to {zoom}; use them with --dem {0}", args.output.display());
    Ok(())
}

/// Tiles hold the top of everything. With this file beside them, the folder opens as the cloud itself.
fn keep_cloud(cloud: &Rasters, folder: &Path) -> io::Result<()> {
    let draft = folder.join(format!("{}.part", Rasters::GRIDDED_CLOUD));
    cloud.write_cloud(&mut File::create(&draft)?)?;
    fs::rename(draft, folder.join(Rasters::GRIDDED_CLOUD))
}

fn rasters_of_scene(path: &Path, is_surface: bool) -> Result<Rasters> {
    let failed = |error| explain(SceneError::of_rasters(error));
    let read = || anyhow::Ok(SavedScene::read("the scene", BufReader::new(File::open(path)?))?);
    let saved = read().with_context(|| format!("cannot read {}", path.display()))?;
    let (files, others) = saved.overlay_files().map_err(failed)?;
    ensure!(!files.is_empty(), "{} holds no raster of elevation; name the rasters instead", path.display());
    if others > 0 {
        eprintln!("note: tiles hold only elevation, so {others} of the scene's layers are left out");
    }
    let mut options = RasterOptions::default();
    options.is_surface = is_surface;
    Rasters::open(files, &options).map_err(failed)
}

/// All that the heights in the tiles depend on.
fn recipe(paths: &[PathBuf], rasters: &Rasters, zoom: u8, options: &RasterArgs) -> Result<Value> {
    let stamp = |path: &Path| {
        let file = fs::metadata(path)?;
        let changed = file.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        Ok(json!([path.file_name().unwrap_or_default().to_string_lossy(), file.len(), changed]))
    };
    let files: Result<Vec<_>> = paths.iter().map(|path| stamp(path)).collect();
    let sidecars: Result<Vec<_>> =
        rasters.paths().filter(|path| !paths.iter().any(|own| own == path)).map(stamp).collect();
    // A file may be replaced within a second, or by one that keeps its time.
    let mut read: Vec<_> = rasters.paths().collect();
    if read.is_empty() {
        read.extend(paths.iter().map(PathBuf::as_path));
    }
    let checksums: io::Result<Vec<_>> = read.into_par_iter().map(resume::checksum).collect();
    let options = options.recipe();
    Ok(json!({ "files": files?, "sidecars": sidecars?, "checksums": checksums?, "zoom": zoom, "options": options }))
}

/// Makes the folder, unless it holds anything but the tiles of this recipe. Other runs keep off it while the file that
/// is returned stays open.
fn claim(folder: &Path, recipe: Value) -> Result<File> {
    let (path, failed) = (folder.join(RECIPE), || format!("cannot write into {}", folder.display()));
    let has_others = fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| entry.file_name() != RECIPE);
    let refusal = || {
        let others = "files that this command did not make, or made of rasters that have changed since";
        anyhow!("{} holds {others}; name a new or empty folder", folder.display())
    };
    if has_others && !path.exists() {
        return Err(refusal());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(path).with_context(failed)?;
    resume::lock(&file).with_context(failed)?;
    match serde_json::from_reader::<_, Map<_, _>>(BufReader::new(&file)) {
        // Earlier releases' recipes have fewer members.
        Ok(kept) if kept.contains_key("files") && kept.iter().all(|(key, value)| recipe[key] == *value) => {}
        Err(_) if !has_others => {
            file.set_len(0).and_then(|()| file.rewind()).with_context(failed)?;
            file.write_all(recipe.to_string().as_bytes()).with_context(failed)?;
        }
        _ => return Err(refusal()),
    }
    Ok(file)
}
