//! The ground along single long lines, with only the tiles that they cross.

use std::{
    collections::HashMap,
    ops::{ControlFlow, Range},
    sync::{Arc, Mutex, PoisonError},
};

use glam::DVec2;

use super::{Options, SightError};
use crate::{
    geo::{Area, Degrees, LonLat, TileId, TileRange, texels_at},
    terrain::{Terrain, Tile},
    visibility::{rays::Ray, ring_tiles::RingTiles},
};

/// Texels of a line whose tiles are asked for together.
const LEG: f64 = 96.0;

/// Reads a terrain, and keeps the tiles that it has read.
pub struct Reader<'a> {
    terrain: &'a Terrain,
    pub zoom: u8,
    limit: Option<usize>,
    tiles: Mutex<HashMap<TileId, Arc<Tile>>>,
}

impl<'a> Reader<'a> {
    pub fn new(terrain: &'a Terrain, options: &Options) -> Self {
        Self { terrain, zoom: options.zoom_over(terrain), limit: options.max_tiles, tiles: Mutex::default() }
    }

    /// The metres in a texel of the finest zoom.
    pub fn texel(&self, place: LonLat) -> f64 {
        place.metres_per_unit().x / texels_at(self.zoom)
    }

    /// The finest ground within so many metres of a place.
    pub async fn around(&self, place: LonLat, metres: f64) -> Result<RingTiles, SightError> {
        let (centre, half) = (place.to_mercator().0, DVec2::splat(metres) / place.metres_per_unit());
        self.ring_tiles(Area::between(centre - half, centre + half), self.zoom).await
    }

    /// The top of the surface at a place.
    pub async fn surface(&self, place: LonLat) -> Result<f64, SightError> {
        let height = self.around(place, 0.0).await?.height(place.to_mercator().0);
        let no_ground = || SightError::NoGround { name: self.terrain.coverage().name.clone(), at: place };
        Tile::is_ground(height).then_some(height.into()).ok_or_else(no_ground)
    }

    /// Shows `visit` each distance, and its height if that is known, along a line, until it breaks off. Steps are half
    /// a texel, and texels are as wide as `detail` allows at a distance, in metres.
    pub async fn walk<T>(
        &self,
        (place, azimuth): (LonLat, Degrees),
        metres: Range<f64>,
        detail: impl Fn(f64) -> f64,
        mut visit: impl FnMut(f64, Option<f64>) -> ControlFlow<T>,
    ) -> Result<Option<T>, SightError> {
        let (ray, finest) = (Ray::new(place.to_mercator(), place, azimuth), self.texel(place));
        let mut distance = metres.start;
        while distance < metres.end {
            let coarser = ((detail(distance) / finest).log2().ceil() as u8).min(self.zoom);
            let texel = finest * f64::from(1 << coarser);
            let end = metres.end.min(distance + LEG * texel);
            let [from, to] = [distance, end].map(|distance| ray.at(distance));
            let ring_tiles = self.ring_tiles(Area::between(from.min(to), from.max(to)), self.zoom - coarser).await?;
            while distance < end {
                let height = Some(ring_tiles.height(ray.at(distance))).filter(|&height| Tile::is_ground(height));
                if let ControlFlow::Break(found) = visit(distance, height.map(f64::from)) {
                    return Ok(Some(found));
                }
                distance += texel / 2.0;
            }
        }
        Ok(None)
    }

    async fn ring_tiles(&self, area: Area, zoom: u8) -> Result<RingTiles, SightError> {
        let range = TileRange::covering(area.grown(3.0 / texels_at(zoom)), zoom);
        let tiles = || self.tiles.lock().unwrap_or_else(PoisonError::into_inner);
        let missing: Vec<_> = range.ids().filter(|id| !tiles().contains_key(id)).collect();
        if !missing.is_empty() {
            if let Some(limit) = self.limit.filter(|&limit| tiles().len() + missing.len() > limit) {
                return Err(SightError::TooManyTiles { limit, zoom: self.zoom });
            }
            let fetched = self.terrain.tiles(missing).await?;
            tiles().extend(fetched);
        }
        Ok(RingTiles::new(range, &tiles()))
    }
}
