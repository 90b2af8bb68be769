//! Tiles on disk, and the sample that is built into the program.

use std::{
    fs,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

use super::{Ranges, Task, TerrainError, TileJson, TileStore};
use crate::{geo::TileId, platform::offload};

/// Files named by a template such as `{z}/{x}/{y}.png`.
pub struct FolderStore {
    pub root: PathBuf,
    pub template: String,
}

impl TileStore for FolderStore {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        let path = self.root.join(id.fill(&self.template));
        Box::pin(offload(move || match fs::read(&path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(TerrainError::of_tile(id, format!("cannot read {}: {error}", path.display()))),
        }))
    }
}

/// One file on disk.
pub struct DiskFile(pub PathBuf);

impl Ranges for DiskFile {
    fn read(&self, offset: u64, length: u64) -> Task<'_, Result<Vec<u8>, String>> {
        let path = self.0.clone();
        let read = move || {
            let (mut file, mut bytes) = (fs::File::open(path)?, Vec::new());
            file.seek(io::SeekFrom::Start(offset))?;
            file.take(length).read_to_end(&mut bytes).map(|_| bytes)
        };
        Box::pin(offload(move || read().map_err(|error| error.to_string())))
    }
}

/// The description of a folder without `tiles.json`, read off its `Z/X/Y.png` or `.webp` files.
pub fn describe(root: &Path) -> Option<TileJson> {
    let mut zooms = numbered(root);
    zooms.retain(|&(zoom, _)| zoom <= TileJson::MAX_ZOOM.into());
    let (&(minzoom, _), (maxzoom, finest)) = (zooms.first()?, zooms.last()?);
    let middle = |mut entries: Vec<(u32, PathBuf)>| entries.split_off(entries.len() / 2).into_iter().next();
    let (x, column) = middle(numbered(finest))?;
    let (y, file) = middle(numbered(&column))?;
    let centre = TileId { z: *maxzoom as u8, x, y }.area().centre.to_lon_lat();
    Some(TileJson {
        tiles: vec![format!("{{z}}/{{x}}/{{y}}.{}", file.extension()?.to_str()?)],
        minzoom: minzoom as u8,
        maxzoom: Some(*maxzoom as u8),
        center: Some([centre.lon, centre.lat, f64::from(maxzoom.saturating_sub(1))]),
        ..TileJson::default()
    })
}

/// The entries of a folder whose names are numbers, in order.
fn numbered(folder: &Path) -> Vec<(u32, PathBuf)> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entries: Vec<_> =
        paths.filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path))).collect();
    entries.sort();
    entries
}

static SAMPLE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/tiles-cache/sample");

/// The built-in sample.
pub struct SampleStore;

impl SampleStore {
    pub fn description() -> Result<TileJson, String> {
        TileJson::parse(SAMPLE.get_file("tiles.json").map_or(&[], |file| file.contents()))
    }
}

impl TileStore for SampleStore {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        Box::pin(async move { Ok(SAMPLE.get_file(format!("{id}.png")).map(|file| file.contents().to_vec())) })
    }
}
