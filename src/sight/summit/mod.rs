//! The data's own top near a listed summit, and how much an answer hangs on a few metres.

mod sensitivity;

use glam::{DVec2, IVec2};

pub use self::sensitivity::Sensitivity;
use super::{Options, SightError, transect::Reader};
use crate::{
    geo::{LonLat, Mercator, texels_at},
    terrain::{Terrain, Tile},
};

/// The highest top near a place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summit {
    /// Where it is.
    pub at: LonLat,
    /// Its metres above sea level.
    pub elevation: f64,
}

impl Summit {
    /// A top is looked for within so many metres.
    pub const RADIUS: f64 = 150.0;

    /// The highest texel within [`Summit::RADIUS`] than which no neighbour is higher. There is none on a slope or a
    /// plain. Coarse data is searched for two texels around.
    pub async fn near(terrain: &Terrain, at: LonLat, options: &Options) -> Result<Option<Self>, SightError> {
        let reader = Reader::new(terrain, options);
        reader.surface(at).await?;
        let (texel, texels) = (reader.texel(at), texels_at(reader.zoom));
        let radius = Self::RADIUS.max(2.0 * texel);
        let (ground, steps) = (reader.around(at, radius + 2.0 * texel).await?, (radius / texel).ceil() as i32);
        let (here, middle) = (at.to_mercator().0 * texels, (at.to_mercator().0 * texels).floor() + 0.5);
        let height = |place: DVec2| ground.height(place / texels);
        let square =
            |half: i32| (-half..=half).flat_map(move |y| (-half..=half).map(move |x| IVec2::new(x, y).as_dvec2()));
        let (mut lowest, mut best) = (f32::MAX, None::<(f32, f64, DVec2)>);
        for place in square(steps).map(|offset| middle + offset).filter(|place| place.distance(here) * texel <= radius)
        {
            let (top, nearness) = (height(place), -place.distance(here));
            lowest = if Tile::is_ground(top) { lowest.min(top) } else { lowest };
            if best.is_none_or(|best| (top, nearness) > (best.0, best.1))
                && square(1).all(|offset| Tile::is_ground(height(place + offset)) && height(place + offset) <= top)
            {
                best = Some((top, nearness, place));
            }
        }
        // A ledge or a hummock on a slope is no summit for a place above it.
        let is_summit = |top: f32| top > lowest && top >= height(here);
        let best = best.filter(|&(top, ..)| is_summit(top));
        Ok(best.map(|(top, _, place)| Self { at: Mercator(place / texels).to_lon_lat(), elevation: top.into() }))
    }
}
