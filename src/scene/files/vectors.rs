//! Files of features, on a disk or lent.

use std::path::{Path, PathBuf};

use super::{Files, Remedy, SceneError, read_limited};
use crate::{
    formats::{FormatError, MAX_VECTOR_SIZE, VectorFile, Vectors},
    scene::Source,
    terrain::{Purpose, VectorOptions},
};

impl Files {
    /// A file of features with its sidecars.
    pub fn vector_file(&mut self, source: &Source) -> Result<VectorFile, SceneError> {
        let (bytes, mut beside) = self.take(source, MAX_VECTOR_SIZE)?;
        if !self.lent.contains_key(&source.address) {
            for path in sidecars_of(source.address.as_ref()) {
                beside.push((path.display().to_string(), read_limited(&path, MAX_VECTOR_SIZE)?));
                self.read.push(path);
            }
        }
        VectorFile::open(&source.name, bytes, beside).map_err(|error| SceneError::of_file(self.shown(source), error))
    }

    /// One of its layers as GeoJSON.
    pub fn vectors(&mut self, source: &Source, options: &VectorOptions) -> Result<Vectors, SceneError> {
        let fallback_crs = options.fallback_crs.clone().or(self.fallback_crs.clone());
        let read = self.vector_file(source)?.read(&VectorOptions { fallback_crs, ..options.clone() });
        read.map_err(|error| SceneError::of_vectors(self.shown(source), options.purpose, error))
    }
}

impl SceneError {
    /// The error of a file of features that was read for some purpose.
    pub fn of_vectors(name: &str, purpose: Purpose, error: FormatError) -> Self {
        let remedy = match error {
            FormatError::Crs(_) => Some(Remedy::VectorCrs),
            FormatError::Layer(_) => Some(Remedy::Layer(purpose)),
            _ => None,
        };
        Self::Content { message: format!("cannot read {name}: {error}"), remedy }
    }
}

/// The files that have the name of a Shapefile or a GeoPackage but for their endings, in any letter case.
fn sidecars_of(path: &Path) -> Vec<PathBuf> {
    let lower = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if !lower(path).ends_with(".shp") && !lower(path).ends_with(".gpkg") {
        return Vec::new();
    }
    let wanted = VectorFile::SIDECARS.map(|ending| lower(&path.with_extension(ending)));
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let beside = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> = beside.filter(|other| wanted.contains(&lower(other)) && other.is_file()).collect();
    // Those with the very same stem come first.
    found.sort_by_key(|other| other.file_stem() != path.file_stem());
    found
}
