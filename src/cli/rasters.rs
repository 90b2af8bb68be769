//! Which files a source names as rasters, and what the user says of them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
pub use shadecast::formats::rasters_at;
use shadecast::{
    block_on,
    formats::{HeightUnit, Progress, RasterFile, RasterOptions, Rasters, VectorFile},
    scene::SceneError,
    terrain::OpenOptions,
};

use crate::{drafts, output, scene::explain, usage};

/// What a raster may fail to say itself.
#[derive(clap::Args)]
#[command(next_help_heading = "Rasters and point clouds")]
pub struct RasterArgs {
    /// The CRS of files that name none, or of your only raster or cloud: a code such as EPSG:25830, or a PROJ string.
    /// FILE=CRS replaces that of one file or folder
    #[arg(long, value_name = "[FILE=]CRS", allow_hyphen_values = true, value_parser = parse_crs)]
    crs: Vec<Meant<String>>,
    /// The unit of heights, `metres`, `feet`, `dm`, `cm` or `mm`, in the same way [default: a raster's own, or metres]
    #[arg(long, value_name = "[FILE=]UNIT", value_parser = parse_unit)]
    z_unit: Vec<Meant<HeightUnit>>,
    /// The elevation is that of roofs and treetops, not of bare ground
    #[arg(long)]
    pub surface: bool,
}

/// A value, and the file or folder that it is for.
#[derive(Clone)]
struct Meant<T>(Option<PathBuf>, T);

fn parse_crs(text: &str) -> Result<Meant<String>, String> {
    // A PROJ string and WKT have equals signs of their own.
    Ok(match text.split_once('=').filter(|(file, _)| !file.trim_start().starts_with('+') && !file.contains("[\"")) {
        Some((file, crs)) => Meant(Some(file.into()), crs.into()),
        None => Meant(None, text.into()),
    })
}

fn parse_unit(text: &str) -> Result<Meant<HeightUnit>, String> {
    let (file, unit) = text.rsplit_once('=').map_or((None, text), |(file, unit)| (Some(file.into()), unit));
    Ok(Meant(file, parse_height_unit(unit)?))
}

pub fn parse_height_unit(text: &str) -> Result<HeightUnit, String> {
    match &*text.to_lowercase() {
        "metres" | "meters" | "m" => Ok(HeightUnit::Metres),
        "feet" | "ft" => Ok(HeightUnit::Feet),
        "decimetres" | "decimeters" | "dm" => Ok(HeightUnit::Decimetres),
        "centimetres" | "centimeters" | "cm" => Ok(HeightUnit::Centimetres),
        "millimetres" | "millimeters" | "mm" => Ok(HeightUnit::Millimetres),
        _ => Err("give metres or feet, or dm, cm or mm".into()),
    }
}

impl<T> Meant<T> {
    fn names(&self, path: &Path) -> bool {
        let [Some(own), Some(other)] = [self.0.as_deref(), Some(path)].map(|path| fs::canonicalize(path?).ok()) else {
            return self.0.as_ref().is_some_and(|own| path.ends_with(own));
        };
        other.starts_with(own)
    }
}

/// The value that is for no file in particular. Each of the others must name one of `paths`.
fn for_all<'a, T>(flag: &str, given: &'a [Meant<T>], paths: &[Vec<PathBuf>]) -> Result<Option<&'a T>> {
    let mut strays = given.iter().filter(|meant| !paths.iter().flatten().any(|path| meant.names(path)));
    if let Some(file) = strays.find_map(|meant| meant.0.as_ref()) {
        return Err(usage(format!("{flag} names {}, which is not among the rasters", file.display())));
    }
    match given.iter().filter(|meant| meant.0.is_none()).collect::<Vec<_>>()[..] {
        [_, _, ..] => Err(usage(format!("{flag} is given twice; say which file each is for, as in {flag} FILE=…"))),
        ref one => Ok(one.first().map(|meant| &meant.1)),
    }
}

impl RasterArgs {
    /// Opens the files of each layer, and keeps outputs off them. `cache` also says how servers are asked.
    pub fn open(&self, layers: &[Vec<PathBuf>], cache: &OpenOptions) -> Result<Vec<Rasters>> {
        let mut options = RasterOptions::default();
        (options.cache, options.progress) = (cache.clone(), gridding_bar());
        let has_rows = |file: &Path| VectorFile::is_named(&file.to_string_lossy()) || ends_in(file, &[".csv", ".tsv"]);
        let is_raster = |file: &PathBuf| !has_rows(file) || !file.is_file();
        let of_rasters: Vec<_> = self.crs.iter().filter(|crs| crs.0.as_ref().is_none_or(is_raster)).cloned().collect();
        options.crs = for_all("--crs", &of_rasters, layers)?.cloned();
        (options.unit, options.is_surface) = (for_all("--z-unit", &self.z_unit, layers)?.copied(), self.surface);
        if layers.is_empty() {
            return Ok(Vec::new());
        }
        let file = |path: &PathBuf| {
            let file = block_on(RasterFile::open(path, cache))?;
            let file = self.crs.iter().filter(|crs| crs.names(path)).fold(file, |file, crs| file.with_crs(&crs.1));
            Ok(self.z_unit.iter().filter(|unit| unit.names(path)).fold(file, |file, unit| file.with_unit(unit.1)))
        };
        let files = layers.iter().map(|paths| paths.iter().map(file).collect()).collect::<Result<_>>()?;
        let opened = Rasters::open_layers(files, &options).map_err(|error| explain(SceneError::of_rasters(error)))?;
        opened.iter().flat_map(Rasters::paths).try_for_each(drafts::protect)?;
        Ok(opened)
    }

    /// The CRS that is for this very file. That of a folder is for its rasters alone.
    pub fn crs_of(&self, path: &Path) -> Option<String> {
        self.crs
            .iter()
            .rfind(|crs| crs.names(path) && !crs.0.as_deref().is_some_and(Path::is_dir))
            .map(|crs| crs.1.clone())
    }

    /// The CRS that is for no file in particular.
    pub fn common_crs(&self) -> Option<&str> {
        self.crs.iter().find(|meant| meant.0.is_none()).map(|meant| &*meant.1)
    }

    /// These options in a tile folder's recipe, which has no list where there is one value for all files.
    pub fn recipe(&self) -> serde_json::Value {
        fn listed<T>(given: &[Meant<T>], text: impl Fn(&T) -> String) -> serde_json::Value {
            match given {
                [] => serde_json::Value::Null,
                [Meant(None, value)] => text(value).into(),
                _ => given.iter().map(|Meant(file, value)| format!("{file:?}={}", text(value))).collect(),
            }
        }
        let (crs, z_unit) = (listed(&self.crs, String::clone), listed(&self.z_unit, |unit| format!("{unit:?}")));
        serde_json::json!({ "crs": crs, "z_unit": z_unit, "surface": self.surface })
    }
}

/// A bar that appears when a cloud's gridding begins.
fn gridding_bar() -> Progress {
    const STEPS: f64 = 1000.0;
    let bar = LazyLock::new(|| output::progress("Gridding", STEPS as u64));
    Progress::new(move |share| bar.set_position((share * STEPS) as u64))
}

pub fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}
