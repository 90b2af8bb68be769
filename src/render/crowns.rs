//! The crowns of trees around each plate, which `shaders/_crowns.glsl` marches through.

use std::{sync::Arc, time::Duration};

use glam::{DVec2, UVec2};

use super::{
    Freshness, RenderError, TileSupply,
    atlas::Atlas,
    constants::{CROWN_REACH, CROWN_STEP, CROWN_STEPS},
    gl::{Format, Gl, Pass, Texture},
    uniforms as u,
};
use crate::{
    geo::{TileId, TileRange, texels_at},
    sun::Sun,
    terrain::{Foliage, Tile, town::is_evergreen},
    visibility::{Patch, Ring},
};

/// A texel is then 0.6 m at most. A crown has no finer outline.
const FINEST_ZOOM: u8 = 18;

/// A texel is then 19 m at most, so coarser plates would show few trees, and no shadow of theirs.
const COARSEST_ZOOM: u8 = 13;

pub struct Crowns {
    atlas: Atlas,
    foliage: Foliage,
    /// For a plate that is too coarse to have any.
    none: Texture,
}

/// The canopy that can shade a patch.
pub fn ring_of(patch: &Patch) -> Option<Ring> {
    let zoom = patch.zoom.min(FINEST_ZOOM);
    let reach = CROWN_REACH / patch.area.centre.to_lon_lat().metres_per_unit().x + 2.0 / texels_at(zoom);
    let area = patch.area.grown(reach);
    (zoom >= COARSEST_ZOOM).then(|| Ring {
        tiles: TileRange::covering(area, zoom),
        area,
        reach: reach * patch.texels(),
    })
}

impl Crowns {
    pub fn new(gl: &Gl, foliage: Foliage) -> Result<Self, RenderError> {
        Ok(Self { atlas: Atlas::default(), foliage, none: Texture::new(gl, Format::Heights, UVec2::ONE)? })
    }

    /// Uploads those tiles of a canopy that have come. Returns whether there were any.
    pub fn stitch(&mut self, gl: &Gl, rings: &[Ring], canopy: &impl TileSupply) -> Result<bool, RenderError> {
        let before = self.atlas.revision;
        self.atlas.stitch(gl, rings, &Packed(canopy), Duration::MAX)?;
        Ok(self.atlas.revision != before)
    }

    /// Sets `_crowns.glsl` up as [`Atlas::bind`] does `_ring.glsl`.
    pub fn bind(&self, pass: &mut Pass, patch: &Patch, forward: DVec2, sun: Sun) {
        let found = ring_of(patch).and_then(|ring| Some((ring, self.atlas.mapping(&ring, patch, forward)?)));
        let Some((ring, (texture, origin, axes))) = found else {
            pass.texture(u::CROWNS, &self.none).set(u::CROWNS_TOP, f64::from(Tile::VOID));
            return;
        };
        let middle = patch.area.centre.to_lon_lat();
        pass.texture(u::CROWNS, texture)
            .set(u::CROWNS_ORIGIN, origin)
            .set(u::CROWNS_AXES, axes)
            .set(u::CROWNS_TEXEL, middle.metres_per_unit().x / texels_at(ring.tiles.zoom))
            .set(u::CROWNS_TOP, self.atlas.range(&[ring]).highest[0])
            .set(u::PASSING, DVec2::new(self.foliage.share_of(sun, middle), self.foliage.passing(true)));
    }
}

/// A canopy's tiles with each crown's depth in the lowest bits of its top, and above them a bit for an evergreen. At
/// 4,000 m that moves the top by 0.125 m.
struct Packed<'a, S>(&'a S);

impl<S: TileSupply> TileSupply for Packed<'_, S> {
    fn freshness(&self, id: TileId) -> Freshness {
        // A stand-in is interpolated, which would give each crown a skirt.
        Some(self.0.freshness(id)).filter(|&it| it == Freshness::Exact).unwrap_or(Freshness::Awaited)
    }

    fn tile(&self, id: TileId, freshness: Freshness) -> Option<Arc<Tile>> {
        let tile = self.0.tile(id, freshness)?;
        let packed = |(top, depth): (&f32, &f32)| {
            let steps = ((depth / CROWN_STEP as f32).round() as u32).min(CROWN_STEPS - 1);
            let kind = if is_evergreen(*depth) { CROWN_STEPS } else { 0 };
            // The nearest number that ends in those bits.
            f32::from_bits(
                (top.to_bits() + CROWN_STEPS).saturating_sub(kind | steps) & !(2 * CROWN_STEPS - 1) | kind | steps,
            )
        };
        Some(Arc::new(Tile::new(tile.heights().iter().zip(tile.cover()?).map(packed).collect())))
    }
}
