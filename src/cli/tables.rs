//! Files of features: any that is read, and GeoJSON or a GeoPackage to write.

use std::{io::Write, path::Path};

use anyhow::{Context, Result};
use shadecast::{
    formats::{MAX_GEOPACKAGE_TEXT, VectorOptions, Vectors, write_geopackage},
    scene::{Files, Source},
};

use crate::{
    args, drafts,
    output::Output,
    rasters::ends_in,
    scene::{SceneArgs, explain},
};

/// A layer as GeoJSON in WGS84. The scene's options may give its CRS.
pub fn read_features(path: &Path, mut options: VectorOptions, scene: &SceneArgs) -> Result<Vectors> {
    (options.crs, options.fallback_crs) = (scene.raster.crs_of(path), scene.raster.common_crs().map(String::from));
    let mut files = Files::default();
    let file = files.vector_file(&Source::at(path.to_string_lossy())).map_err(explain)?;
    files.paths_read().iter().try_for_each(|path| drafts::protect(path))?;
    file.read(&options).map_err(|error| args::unreadable(path, &error))
}

/// Fills `output` with the GeoJSON that `write` gives. If `path` ends in `.gpkg`, that becomes a GeoPackage, whose
/// layer has the file's name.
pub fn write_features(
    output: &Output,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    let failed = || format!("cannot write {}", path.display());
    let mut file = output.writer();
    if ends_in(path, &[".gpkg"]) {
        let mut text = Capped(Vec::new());
        write(&mut text).with_context(failed)?;
        let layer = path.file_stem().unwrap_or_default().to_string_lossy();
        file.write_all(&write_geopackage(&layer, &text.0).with_context(failed)?).with_context(failed)?;
    } else {
        write(&mut file).with_context(failed)?;
    }
    file.flush().with_context(failed)
}

/// Refuses a GeoPackage before the work is done, in a build that cannot write one.
pub fn check_writable(path: &Path) -> Result<()> {
    if ends_in(path, &[".gpkg"]) {
        write_geopackage("trial", b"[]").with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Text that stops growing once it is too long for a GeoPackage.
struct Capped(Vec<u8>);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() <= MAX_GEOPACKAGE_TEXT {
            self.0.extend(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
