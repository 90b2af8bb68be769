//! Why there is no answer.

use crate::{geo::LonLat, sun::TimeOutOfRange, terrain::TerrainError};

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SightError {
    /// Elevation could not be had.
    #[error(transparent)]
    Terrain(#[from] TerrainError),
    /// The sun is not known that far from the present.
    #[error(transparent)]
    Time(#[from] TimeOutOfRange),
    /// The source has no ground at a place.
    #[error("{name} has no elevation at longitude {}, latitude {}; choose a place within it, or another source", at.lon, at.lat)]
    NoGround {
        /// The source's name.
        name: String,
        /// The place.
        at: LonLat,
    },
    /// The height above the ground is out of range.
    #[error("a height of {0} m above the ground is out of range: give 0 to 10,000")]
    Height(f64),
    /// The work needs more tiles than [`Options::max_tiles`](super::Options::max_tiles).
    #[error("these places need more than {limit} elevation tiles at zoom {zoom}")]
    TooManyTiles {
        /// The limit.
        limit: usize,
        /// The terrain zoom that was tried.
        zoom: u8,
    },
    /// The streets have no way between the ends of a walk.
    #[error("{0}")]
    NoWay(String),
    /// The scene has no buildings where roofs or facades are asked for.
    #[error("{0}")]
    NoBuildings(String),
    /// A period, a size or a pace is out of range.
    #[error("{0}")]
    OutOfRange(String),
}
