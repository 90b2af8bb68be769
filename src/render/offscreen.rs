//! The GPU back end of the raster commands.

use std::{collections::HashMap, sync::Arc, time::Duration};

use glam::UVec2;

use super::{
    RenderError,
    gl::Egl,
    plate::{Framing, HARD, Plate, Resources, SOFT, TICKS_PER_HOUR},
};
use crate::{geo::TileId, sun::Sun, terrain::Tile, visibility::Block};

/// Shades blocks through EGL, on the thread that made it. One instance serves one terrain: it keeps uploaded tiles.
pub struct Offscreen {
    resources: Resources,
    plate: Option<Plate>,
}

impl Offscreen {
    pub fn new() -> Result<Self, RenderError> {
        Ok(Self { resources: Resources::new(Egl::gl()?), plate: None })
    }

    /// The driver's name for the GPU or the software rasteriser.
    pub fn renderer_name(&self) -> String {
        self.resources.programs.gl.renderer_name()
    }

    pub fn is_hardware(&self) -> bool {
        let name = self.renderer_name().to_lowercase();
        !["llvmpipe", "softpipe", "swiftshader", "software"].iter().any(|software| name.contains(software))
    }

    /// For each pixel, row by row: the share of the sun's disc that shows if `soft`, else 1 where its centre does.
    /// Unknown ground is NaN. `tiles` holds those of the block's rings.
    pub fn sunlight(
        &mut self,
        block: &Block,
        tiles: &HashMap<TileId, Arc<Tile>>,
        sun: Sun,
        soft: bool,
    ) -> Result<Vec<f32>, RenderError> {
        let (resources, plate) = self.frame(block, tiles)?;
        plate.light(resources, sun, if soft { SOFT } else { HARD })?;
        plate.draw_sunlight(resources)?;
        resources.programs.gl.finish()?;
        Ok(plate.read(UVec2::ZERO, block.pixels.size, |share| {
            if soft { share as f32 / 255.0 } else { f32::from(share >= 128) }
        }))
    }

    /// For each pixel, the sum of the hours of those `suns` whose centre shows. Unknown ground is NaN.
    pub fn hours(
        &mut self,
        block: &Block,
        tiles: &HashMap<TileId, Arc<Tile>>,
        suns: &[(Sun, f64)],
    ) -> Result<Vec<f32>, RenderError> {
        let (resources, plate) = self.frame(block, tiles)?;
        // A first pass that adds nothing still tells known ground from unknown.
        plate.add_hours(resources, 0.0, true)?;
        for &(sun, hours) in suns {
            plate.light(resources, sun, HARD)?;
            if !plate.is_dark() {
                plate.add_hours(resources, hours, false)?;
            }
        }
        resources.programs.gl.finish()?;
        Ok(plate.read(UVec2::ZERO, block.pixels.size, |ticks| (f64::from(ticks) / TICKS_PER_HOUR) as f32))
    }

    fn frame(
        &mut self,
        block: &Block,
        tiles: &HashMap<TileId, Arc<Tile>>,
    ) -> Result<(&mut Resources, &mut Plate), RenderError> {
        let framing = Framing::new(block.patch, block.pixels);
        self.resources.atlas.stitch(&self.resources.programs.gl, &framing.rings, tiles, Duration::MAX)?;
        let plate = self.plate.get_or_insert_with(|| Plate::new(framing.clone()));
        plate.reframe(framing);
        Ok((&mut self.resources, plate))
    }
}
