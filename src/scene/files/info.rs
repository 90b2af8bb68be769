//! What is understood of the file, the folder or the tiles at an address.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use super::{Files, Remedy, SceneError, disk, read_limited};
use crate::{
    formats::{FileInfo, FormatError, MAX_MODEL_SIZE, RasterFile, RasterOptions, Rasters, VectorOptions, rasters_at},
    scene::{
        InfoOptions, Source,
        info::{FileKind, of_tiles},
    },
    terrain::{Purpose, Surface, TileJson, TileSet, plain_text},
};

/// So many bytes at each end of a file tell its kind.
const PEEK: u64 = 1 << 16;

impl Files {
    /// What is in any file that a scene or a question takes, or in a folder, or at a URL.
    pub async fn info(&mut self, address: &str, options: &InfoOptions) -> Result<FileInfo, SceneError> {
        let (source, path) = (Source::at(address), Path::new(address));
        match kind_at(address).map_err(|error| SceneError::of_io(path, &error))? {
            FileKind::Rasters => {
                let mut files = Vec::new();
                for path in rasters_at(path) {
                    files.push(RasterFile::open(path, &self.options).await?);
                }
                let (crs, cache) = (options.crs.clone(), self.options.clone());
                let options = RasterOptions { crs, unit: options.z_unit, cache, ..Default::default() };
                Ok(Rasters::open(files, &options).map_err(SceneError::of_rasters)?.info())
            }
            FileKind::Tiles => match TileJson::of_vector_tiles(address, &self.options).await {
                Some(description) => Ok(of_vector_tiles(&description)),
                None => Ok(of_tiles(TileSet::open(address, &self.options).await?.coverage())),
            },
            FileKind::Features => {
                let InfoOptions { crs, layer, encoding, .. } = options.clone();
                let info =
                    self.vector_file(&source)?.info(&VectorOptions { crs, layer, encoding, ..Default::default() });
                info.map_err(|error| SceneError::of_vectors(address, Purpose::Shapes, error))
            }
            kind => {
                let bytes = read_limited(path, kind.limit())?;
                let buffers = disk::buffers_of(path, &bytes).into_iter();
                let buffers = buffers.map(|(name, path)| Ok((name, read_limited(&path, MAX_MODEL_SIZE)?)));
                let buffers: Vec<_> = buffers.collect::<Result<_, SceneError>>()?;
                kind.info((source.name, bytes), &buffers, options).map_err(|error| {
                    let remedy = match error {
                        FormatError::Columns { .. } => Some(Remedy::Columns),
                        FormatError::Encoding { .. } => Some(Remedy::Encoding),
                        _ => None,
                    };
                    SceneError::Content { message: format!("cannot read {address}: {error}"), remedy }
                })
            }
        }
    }
}

fn kind_at(address: &str) -> io::Result<FileKind> {
    let path = Path::new(address);
    let is_source = address.contains("://") || address == "sample" || TileJson::preset(address).is_some();
    if path.is_dir() || (is_source && !path.exists()) {
        return Ok(if rasters_at(path).is_empty() { FileKind::Tiles } else { FileKind::Rasters });
    }
    let (mut file, mut head, mut tail) = (File::open(path)?, Vec::new(), Vec::new());
    (&mut file).take(PEEK).read_to_end(&mut head)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(PEEK)))?;
    file.take(PEEK).read_to_end(&mut tail)?;
    Ok(FileKind::of(address, &head, &tail))
}

fn of_vector_tiles(tiles: &TileJson) -> FileInfo {
    let finest = tiles.maxzoom.map_or(String::new(), |zoom| format!(" to {zoom}"));
    let credit = Some(plain_text(&tiles.attribution)).filter(|credit| !credit.is_empty());
    let mut contents = vec![format!("tiles from zoom {}{finest}", tiles.minzoom)];
    contents.extend(credit.map(|credit| format!("credit: {credit:.300}")));
    FileInfo {
        format: "vector tiles".into(),
        contents,
        bounds: tiles.bounds,
        crs: Some("EPSG:3857".into()),
        warnings: vec!["only a layer called building or buildings is read".into()],
        ..FileInfo::default()
    }
}
