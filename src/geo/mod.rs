//! Places and grids on the earth and on the Web Mercator square. Pure.

mod area;
mod cells;
mod compass;
mod data_grid;
mod grid;
mod local;
mod model_place;
pub(crate) mod polygon;
mod position;
mod shape;
mod tile;
mod triangles;
mod unit;

pub use area::{Area, Bounds};
pub(crate) use cells::snapped;
pub use cells::{Cells, Projection};
pub use compass::compass_bearing;
#[doc(hidden)]
pub use data_grid::DataGrid;
pub use grid::{Band, Grid, WINDOW_SIZE};
pub(crate) use local::Local;
pub use model_place::{ModelPlace, ModelWindow};
pub use position::{Degrees, LonLat, Mercator};
pub use shape::Shape;
pub(crate) use tile::{MAX_ZOOM, z_order, zoom_for};
pub use tile::{TILE_SIZE, TileId, TileRange, texels_at};
pub(crate) use triangles::triangles_of;
pub use unit::HeightUnit;

/// The earth's mean radius in metres.
pub const EARTH_RADIUS: f64 = 6_371_008.8;

/// The radius of an earth over which light would travel straight: the terrestrial refraction coefficient is 0.13.
/// Ground `d` metres away appears `d² / (2 * OPTICAL_RADIUS)` lower than it is.
pub const OPTICAL_RADIUS: f64 = EARTH_RADIUS / (1.0 - 0.13);

/// The latitude at which the Web Mercator square ends.
pub const MAX_LATITUDE: f64 = 85.051_128_779_806_59;

/// The slope (rise over run, at most 0) of the sea-level horizon as seen from `height` metres.
pub fn sea_horizon_slope(height: f64) -> f64 {
    -(2.0 * height.max(0.0) / OPTICAL_RADIUS).sqrt()
}

/// A coordinate that names no place on the map.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GeoError {
    /// The longitude is not a finite number.
    #[error("longitude {0} is not a number of degrees")]
    Longitude(f64),
    /// The latitude lies beyond Web Mercator's edge.
    #[error("latitude {0} is off the map: it must lie between -85.05 and 85.05 (the order is longitude, latitude)")]
    Latitude(f64),
    /// The edges enclose nothing.
    #[error("the bounds enclose no ground: give west, south, east, north, with south below north")]
    EmptyBounds,
    /// A grid's cells have no place on the map.
    #[error("the grid's corner and cell size make no sense in its CRS, or it lies beyond 85° north or south")]
    Grid,
}
