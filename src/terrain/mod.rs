//! Elevation: sources, fetching, decoding and caching. Knows no GL.
//!
//! A [`TileStore`] yields encoded images. A [`TileSet`] decodes them, which makes it a [`Surface`]. A [`Terrain`]
//! turns any surface into a complete, cached pyramid of 256 x 256 height [`Tile`]s, which is all that shading sees.

mod cache;
mod decode;
mod error;
pub(crate) mod http;
mod metadata;
mod pyramid;
mod resample;
mod tile;
mod tile_set;

#[cfg(not(target_arch = "wasm32"))]
mod disk_cache;
#[cfg(not(target_arch = "wasm32"))]
mod folder;
mod open;

pub use crate::platform::{Shareable, Task};
pub use decode::Encoding;
pub use error::TerrainError;
pub use metadata::{Coverage, TileJson};
pub use open::OpenOptions;
pub use pyramid::{Surface, Terrain};
pub use tile::Tile;
pub use tile_set::{TileSet, TileStore};
