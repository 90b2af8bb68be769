//! Lines of sight from one eye, marched over rings of tiles and met with the buildings and trees nearby.

mod fan;
mod horizon;
mod own_cells;
mod ray;
mod surroundings;
pub mod vicinity;

pub use fan::{RAYS, RAYS_PER_DEGREE, azimuth_of, nearest_ray, rays_around};
pub use horizon::{Horizon, Light, overcast_above};
pub use ray::{Ray, clears_after};
pub use surroundings::Surroundings;
pub use vicinity::{Obstructions, Overhang};
