//! Elevation: sources, fetching, decoding and caching. Knows no GL.
//!
//! A [`TileStore`] yields encoded images. A [`TileSet`] decodes them, which makes it a [`Surface`]. A [`Terrain`]
//! turns any surface into a complete, cached pyramid of 256 x 256 height [`Tile`]s, which is all that shading sees.

mod archive;
pub(crate) mod buildings;
pub(crate) mod cache;
mod credit;
mod datum;
mod decode;
pub(crate) mod delivery;
#[cfg_attr(target_arch = "wasm32", path = "no_disk_cache.rs")]
mod disk_cache;
mod error;
pub(crate) mod http;
mod layers;
mod metadata;
pub(crate) mod packed;
pub(crate) mod protobuf;
mod pyramid;
mod regrid;
mod resample;
mod sea;
#[cfg(feature = "files")]
#[cfg_attr(target_arch = "wasm32", path = "no_shelf.rs")]
pub(crate) mod shelf;
pub(crate) mod streets;
mod tile;
mod tile_set;
pub(crate) mod town;
mod vector_tile;

#[cfg(not(target_arch = "wasm32"))]
mod encode;
#[cfg(not(target_arch = "wasm32"))]
mod folder;
mod open;

pub use crate::platform::{Shareable, Task};
pub use archive::Ranges;
pub use buildings::{Buildings, Guess, Purpose, Thing, VectorOptions};
pub use credit::{as_html, full_text, plain_text};
pub use decode::Encoding;
#[cfg(all(feature = "web-map", target_arch = "wasm32"))]
pub(crate) use decode::terrarium;
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub use encode::write_folder;
pub use error::{Failure, Fault, TerrainError};
pub use layers::Under;
pub use metadata::{Coverage, TileJson};
pub use open::{OpenOptions, name_of};
pub use pyramid::{Surface, Terrain};
pub use streets::{Cover, Streets};
pub use tile::Tile;
pub use tile_set::{TileSet, TileStore};
pub use town::{Foliage, Proposal, Trees};
