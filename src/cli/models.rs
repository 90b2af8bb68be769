//! 3D models of buildings, and where they stand.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Result, anyhow};
use shadecast::{
    block_on,
    formats::{FormatError, MAX_MODEL_SIZE, Model, ModelOptions},
    geo::LonLat,
    sight,
    terrain::{Buildings, Terrain},
};

use crate::{
    args, drafts,
    output::{self, printable},
    rasters::ends_in,
};

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    /// CityJSON, which lies where its CRS says, or glTF, GLB or OBJ, which stands at --model-at
    #[arg(long, value_name = "FILE")]
    pub model: Vec<String>,
    /// The CRS of CityJSON that names none, or a wrong one. Add +axis=neu if latitude or northing comes first
    #[arg(long, value_name = "CRS", allow_hyphen_values = true)]
    model_crs: Option<String>,
    /// Where the middle of a glTF or OBJ model stands
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, value_parser = args::parse_place)]
    model_at: Option<LonLat>,
    /// Degrees by which it is turned clockwise. Unturned, its x runs east
    #[arg(long, value_name = "DEG", default_value_t = 0.0, allow_negative_numbers = true, requires = "model_at")]
    model_turn: f64,
    /// Metres from the ground to its lowest point
    #[arg(long, value_name = "M", default_value_t = 0.0, allow_negative_numbers = true, requires = "model_at")]
    model_raise: f64,
    /// Metres in one of its units [default: what an OBJ states, else 1, or less if it would be too large]
    #[arg(long, value_name = "M", requires = "model_at")]
    model_scale: Option<f64>,
    /// Its upward axis [default: y, or z if an OBJ or its maker says so]
    #[arg(long, value_name = "AXIS", value_parser = ["y", "z"], requires = "model_at")]
    model_up: Option<String>,
}

/// Whether a source of buildings is a model, going by its name.
pub fn is_model(path: &Path) -> bool {
    ends_in(path, &[".city.json", ".city.jsonl", ".cityjson", ".gltf", ".glb", ".obj"])
}

impl ModelArgs {
    /// A model's buildings on the bare ground of a terrain. `crs` is for CityJSON that has no usable one.
    pub fn open(&self, path: &Path, terrain: &Terrain, crs: Option<&str>) -> Result<Buildings> {
        drafts::protect(path)?;
        let (name, bytes) =
            (path.file_name().unwrap_or_default().to_string_lossy(), output::read(path, MAX_MODEL_SIZE)?);
        let beside = if ends_in(path, &[".gltf", ".glb"]) { buffers_of(path, &bytes)? } else { Vec::new() };
        let mut options = ModelOptions::default();
        (options.crs, options.at, options.turn) = (self.model_crs.clone(), self.model_at, self.model_turn);
        (options.raise, options.scale) = (self.model_raise, self.model_scale);
        [options.y_up, options.z_up] = ["y", "z"].map(|axis| self.model_up.as_deref() == Some(axis));
        let mut read = Model::read(&name, &bytes, &beside, &options);
        if matches!(read, Err(FormatError::Crs(_))) && options.crs.is_none() && crs.is_some() {
            options.crs = crs.map(String::from);
            read = Model::read(&name, &bytes, &beside, &options);
        }
        let mut model = read.map_err(|error| {
            let reason = printable(&error.to_string());
            let flag = if let FormatError::Crs(_) = error { " (--model-crs)" } else { flag_for(&reason) };
            anyhow!("cannot read {}: {reason}{flag}", path.display())
        })?;
        model.settle(&block_on(sight::elevations(terrain.bare(), &model.probes(), &sight::Options::default()))?);
        eprintln!("note: {}: placed {}", path.display(), model.summary());
        for warning in model.warnings() {
            output::warn_of_input(format!("{}: {}{}", path.display(), printable(warning), flag_for(warning)));
        }
        Ok(Buildings::from_geojson(&name, model.to_geojson().as_bytes(), Buildings::DEFAULT_HEIGHT)?)
    }
}

/// The option that mends what a message complains of.
fn flag_for(message: &str) -> &'static str {
    let flags = [
        (Model::UNPLACED, " (--model-at)"),
        (Model::CHECK_UNIT, " (--model-scale)"),
        (Model::CHECK_UP, " (--model-up)"),
        ("+axis=", " (--model-crs)"),
    ];
    flags.into_iter().find(|(words, _)| message.contains(words)).map_or("", |(_, flag)| flag)
}

/// The files that hold the buffers of a glTF file, by the names that it gives them.
fn buffers_of(path: &Path, gltf: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    let mut buffers: Vec<(String, _)> = Vec::new();
    for name in Model::files_named(gltf) {
        let is_new = buffers.iter().all(|(other, _)| *other != name);
        if let Some(file) = find_within(output::folder_of(path), name.as_ref()).filter(|_| is_new) {
            drafts::protect(&file)?;
            buffers.push((name, output::read(&file, MAX_MODEL_SIZE)?));
        }
    }
    Ok(buffers)
}

/// The file at a path below a folder, or else one of that name in the folder itself, in any letter case. A model may
/// name no file elsewhere.
fn find_within(folder: &Path, named: &Path) -> Option<PathBuf> {
    let stays_within = named.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if stays_within && folder.join(named).is_file() {
        return Some(folder.join(named));
    }
    let lower = |path: &Path| Some(path.file_name()?.to_string_lossy().to_lowercase());
    let mut beside = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    beside.find(|other| lower(other) == lower(named) && other.is_file())
}
