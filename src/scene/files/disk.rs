//! What an address on a disk stands for.

use std::{
    fs,
    io::Read,
    path::{Component, Path, PathBuf},
};

use super::SceneError;
use crate::{
    formats::{Model, VectorFile},
    scene::{Layer, ModelSpec, Outlines, Source, TreeFile, VectorTiles},
    terrain::TileJson,
};

/// The most bytes of TileJSON.
const MAX_DESCRIPTION: u64 = 4_000_000;

impl Layer {
    /// The buildings at a path or a URL: vector tiles, a model or a file of features, whichever is there.
    pub fn buildings_at(address: &str, default_height: Option<f64>, height_field: Option<&str>) -> Self {
        let (source, path) = (Source::at(address), Path::new(address));
        let is_tiled = address.contains("://") || address.contains("{z}") || path.is_dir();
        if Model::is_named(address) {
            Self::Model(ModelSpec { source, ..ModelSpec::default() })
        } else if is_tiled || ends_in(path, &[".pmtiles"]) || describes_tiles(path) {
            Self::BuildingTiles(VectorTiles { source, default_height, ..VectorTiles::default() })
        } else {
            let height_field = height_field.map(String::from);
            Self::Buildings(Outlines { source, default_height, height_field, ..Outlines::default() })
        }
    }

    /// The trees at a path or a URL: a file of features, or else a raster or tiles of their heights.
    pub fn trees_at(address: &str) -> Self {
        let (source, path) = (Source::at(address), Path::new(address));
        match !address.contains("://") && VectorFile::is_named(address) && !describes_tiles(path) {
            true => Self::Trees(TreeFile { source, ..TreeFile::default() }),
            false => Self::Canopy(source.into()),
        }
    }
}

/// The bytes of a file that has no more than `limit` of them.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>, SceneError> {
    let failed = |error| SceneError::of_io(path, &error);
    let file = fs::File::open(path).map_err(failed)?;
    // A pipe has no length, and is read until it passes the limit.
    let length = file.metadata().map_or(0, |file| file.len());
    let mut bytes = Vec::new();
    if length <= limit {
        bytes.reserve_exact(length as usize);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    }
    if length.max(bytes.len() as u64) <= limit {
        return Ok(bytes);
    }
    let limit = match limit {
        ..1_000_000_000 => format!("{} MB", limit / 1_000_000),
        _ => format!("{} GB", limit as f64 / 1e9),
    };
    let message = format!("cannot read {}: it is larger than {limit}; cut it down or split it up", path.display());
    Err(SceneError::Content { message, remedy: None })
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// Whether a file is TileJSON, whatever its name: small, and with templates under `tiles`.
fn describes_tiles(path: &Path) -> bool {
    // A pipe could not be read a second time.
    let bytes = path.is_file().then(|| read_limited(path, MAX_DESCRIPTION).ok()).flatten();
    bytes.is_some_and(|bytes| TileJson::parse(&bytes).is_ok_and(|description| !description.tiles.is_empty()))
}

/// The files that hold the buffers of a glTF model, with the names that it gives them.
pub(super) fn buffers_of(path: &Path, model: &[u8]) -> Vec<(String, PathBuf)> {
    let mut names = if ends_in(path, &[".gltf", ".glb"]) { Model::files_named(model) } else { Vec::new() };
    names.sort();
    names.dedup();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    names.into_iter().filter_map(|name| find_within(folder, name.as_ref()).map(|file| (name, file))).collect()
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
