//! Many places, sorted by the tile that they stand on.

use super::Options;
use crate::{
    geo::{LonLat, TileId, z_order},
    platform::offload,
    terrain::Terrain,
    visibility::Patch,
};

/// The places within a terrain, by tile. Tiles follow a Z curve, so that neighbours find their surroundings cached.
pub struct Groups {
    /// The tile's place on the curve, and the place's index.
    pub members: Vec<(u64, u32)>,
    pub zoom: u8,
    detail_zoom: u8,
}

impl Groups {
    pub async fn new(terrain: &Terrain, count: usize, place: impl Fn(usize) -> LonLat, options: &Options) -> Self {
        let zoom = options.zoom_over(terrain);
        let mut members = Vec::new();
        for index in 0..count {
            let LonLat { lon, lat } = place(index);
            let id = LonLat::new(lon, lat).map(|place| TileId::containing(place.to_mercator(), zoom));
            members.extend(
                id.ok().filter(|&id| terrain.covers(id)).map(|id| (z_order([id.x, id.y].into()), index as u32)),
            );
            breathe(index).await;
        }
        let members = offload(move || {
            members.sort_unstable();
            members
        });
        Self { members: members.await, zoom, detail_zoom: terrain.coverage().max_zoom }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Patch, &[(u64, u32)])> {
        let gather = |bits: u64| (0..self.zoom).fold(0, |value, bit| value | ((bits >> (2 * bit) & 1) as u32) << bit);
        self.members.chunk_by(|a, b| a.0 == b.0).map(move |members| {
            let id = TileId { z: self.zoom, x: gather(members[0].0), y: gather(members[0].0 >> 1) };
            (Patch::new(id.area(), self.zoom, self.detail_zoom), members)
        })
    }
}

/// Hands a page's thread back now and then in a long loop.
pub async fn breathe(index: usize) {
    if cfg!(target_arch = "wasm32") && index % 32_768 == 32_767 {
        crate::platform::sleep(std::time::Duration::ZERO).await;
    }
}
