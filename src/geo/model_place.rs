//! Places that are known by a model.

use serde::{Deserialize, Serialize};

use super::LonLat;

/// Where a point of a model lies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ModelPlace {
    /// Its position.
    pub at: LonLat,
    /// Metres above the sea or the ground.
    pub height: f64,
    /// Whether the height counts from the sea. Otherwise it counts from the bare ground.
    pub is_from_sea: bool,
    /// Degrees clockwise from true north.
    pub facing: Option<f64>,
}

/// A window of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ModelWindow {
    /// As its file calls it. No two of one model are alike.
    pub name: String,
    /// Its middle, on the outer face of its wall, facing outward.
    pub place: ModelPlace,
}
