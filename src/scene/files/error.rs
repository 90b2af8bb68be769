//! Why a scene cannot be built, and which of its settings may mend that.

use std::{fmt::Display, io, path::Path};

use crate::{
    formats::{FormatError, Model},
    scene::{Warning, WarningCode},
    sight::SightError,
    terrain::{Purpose, TerrainError},
};

/// Why [`Files`](super::Files) cannot open a layer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// Tiles could not be had, or buildings or trees make no sense.
    #[error(transparent)]
    Terrain(#[from] TerrainError),
    /// The ground beneath a model could not be looked up.
    #[error(transparent)]
    Ground(#[from] SightError),
    /// A file cannot be opened.
    #[error("{0}")]
    Io(String),
    /// What a file holds cannot be used.
    #[error("{message}")]
    Content {
        /// Names the file and the cause.
        message: String,
        /// The setting that may mend it.
        remedy: Option<Remedy>,
    },
}

/// Something in a [`SceneSpec`](crate::scene::SceneSpec) to give or to change. Each front end has its own name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each names a field of a layer or of `InfoOptions`, or a kind of layer")]
pub enum Remedy {
    Crs,
    ZUnit,
    ModelCrs,
    ModelAt,
    ModelScale,
    ModelUp,
    Columns,
    Encoding,
    BuildingTiles,
    VectorCrs,
    Layer(Purpose),
}

impl Remedy {
    /// The one that a model's error or warning asks for.
    fn in_words_of_model(message: &str) -> Option<Self> {
        let endings = [
            (Model::SAY_WHERE, Self::ModelAt),
            (Model::CHECK_UNIT, Self::ModelScale),
            (Model::CHECK_UP, Self::ModelUp),
            ("+axis=", Self::ModelCrs),
            ("give its CRS", Self::ModelCrs),
        ];
        endings.into_iter().find(|(words, _)| message.contains(words)).map(|(_, remedy)| remedy)
    }
}

impl Warning {
    /// The setting that may end this doubt.
    pub fn remedy(&self) -> Option<Remedy> {
        match self.code {
            WarningCode::Model => Remedy::in_words_of_model(&self.message),
            WarningCode::NoBasemap => Some(Remedy::BuildingTiles),
            _ => None,
        }
    }
}

impl SceneError {
    /// The error of rasters, which names its file itself.
    pub fn of_rasters(error: FormatError) -> Self {
        let remedy = match error {
            FormatError::Crs(_) => Some(Remedy::Crs),
            FormatError::HeightUnit(_) => Some(Remedy::ZUnit),
            _ => None,
        };
        Self::Content { message: error.to_string(), remedy }
    }

    pub(super) fn of_io(path: &Path, error: &io::Error) -> Self {
        Self::Io(format!("cannot read {}: {error}", path.display()))
    }

    pub(super) fn of_file(name: impl Display, error: FormatError) -> Self {
        Self::Content { message: format!("cannot read {name}: {error}"), remedy: None }
    }

    pub(super) fn of_model(name: &str, error: FormatError) -> Self {
        let remedy = match &error {
            FormatError::Crs(_) => Some(Remedy::ModelCrs),
            error => Remedy::in_words_of_model(&error.to_string()),
        };
        Self::Content { message: format!("cannot read {name}: {error}"), remedy }
    }

    /// The setting that may mend it.
    pub fn remedy(&self) -> Option<Remedy> {
        if let Self::Content { remedy, .. } = self { *remedy } else { None }
    }
}
