//! Units of height.

use serde::{Deserialize, Serialize};

/// The unit of a raster's heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HeightUnit {
    /// Metres.
    Metres,
    /// Feet of 0.3048 m. A US survey foot is longer by 2 mm in 1,000 m.
    Feet,
    /// Tenths of a metre.
    Decimetres,
    /// Hundredths of a metre.
    Centimetres,
    /// Thousandths of a metre.
    Millimetres,
}

impl HeightUnit {
    /// The metres in one of it.
    pub fn metres(self) -> f64 {
        match self {
            Self::Metres => 1.0,
            Self::Feet => 0.3048,
            Self::Decimetres => 0.1,
            Self::Centimetres => 0.01,
            Self::Millimetres => 0.001,
        }
    }
}
