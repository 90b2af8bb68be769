//! What a scene rests on, and what is in doubt about it.

use serde::{Deserialize, Serialize};

use super::{Layer, PlacedModel};
use crate::geo::Bounds;

/// Data that an answer rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct DataSource {
    /// The part that it plays.
    pub kind: SourceKind,
    /// A file's name, or a server's.
    pub name: String,
    /// Whom it is from, as plain text. What is published must carry this.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub credit: String,
}

/// The part that a [`DataSource`] plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the kinds of `Layer`")]
pub enum SourceKind {
    Elevation,
    Overlay,
    Heights,
    Buildings,
    Trees,
    Model,
    Weather,
    Streets,
}

impl SourceKind {
    /// Drawn things are no data.
    pub(super) fn of(layer: &Layer) -> Option<Self> {
        Some(match layer {
            Layer::Overlay(_) => Self::Overlay,
            Layer::Heights(_) => Self::Heights,
            Layer::BuildingTiles(_) | Layer::Buildings(_) => Self::Buildings,
            Layer::Canopy(_) | Layer::Trees(_) => Self::Trees,
            Layer::Model(_) => Self::Model,
            Layer::Weather(_) => Self::Weather,
            Layer::Drawn(_) => return None,
        })
    }
}

impl DataSource {
    /// Such as `Buildings: town.geojson`.
    pub fn line(&self) -> String {
        let title = match self.kind {
            SourceKind::Elevation => "Elevation",
            SourceKind::Overlay => "Raster",
            SourceKind::Heights => "Heights above the ground",
            SourceKind::Buildings => "Buildings",
            SourceKind::Trees => "Trees",
            SourceKind::Model => "Model",
            SourceKind::Weather => "Weather file",
            SourceKind::Streets => "Streets",
        };
        format!("{title}: {}", self.name)
    }
}

/// Why answers over a scene may be wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Warning {
    /// What kind of doubt it is.
    pub code: WarningCode,
    /// The doubt and its remedy. It names the layer.
    pub message: String,
}

/// The kinds of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningCode {
    /// A reader left something out, or assumed something.
    Reading,
    /// The same of a model.
    Model,
    /// Buildings or trees stand on a surface that has them already.
    CountedTwice,
    /// One overlay covers most of another.
    Hidden,
    /// A drawn thing has no known kind, or finds nothing to change.
    Drawn,
    /// A layer could not be read, and casts no shade.
    LeftOut,
    /// A saved scene holds something that this release does not know.
    Unknown,
    /// A saved scene may rely on a basemap's buildings, which it does not hold.
    NoBasemap,
}

impl Warning {
    pub(super) fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// What was found in one layer.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LayerReport {
    /// The buildings or trees that were read. Rasters and tiles count as none.
    pub count: usize,
    /// The ground that it covers, unless that is unknown or the whole world.
    #[serde(serialize_with = "as_edges")]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "[number, number, number, number] | undefined"))]
    pub bounds: Option<Bounds>,
    /// What its reader left out or assumed.
    pub warnings: Vec<String>,
    /// Of an overlay, the index of another that covers most of it.
    pub hidden_by: Option<usize>,
    /// Of a model, what was placed.
    pub model: Option<PlacedModel>,
    /// HTML that says whom it is from.
    #[serde(skip)]
    pub(super) attribution: String,
}

fn as_edges<S: serde::Serializer>(bounds: &Option<Bounds>, serializer: S) -> Result<S::Ok, S::Error> {
    bounds.map(Bounds::to_array).serialize(serializer)
}
