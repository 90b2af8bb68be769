//! The frames of a film. Its blocks stay in memory from one sun to the next.

use anyhow::Result;
use glam::UVec2;
use shadecast::{
    block_on,
    sight::{ImageShader, RasterSettings, terrain_zoom},
    sun::{Body, Sun},
};

use crate::{image::Image, picture, usage};

/// The most pixels in a frame, and the most texels in its blocks.
const MAX_PIXELS: u64 = 4096 * 2304;
const MAX_TEXELS: f64 = 48.0 * 1024.0 * 1024.0;

pub struct Set<'a> {
    image: &'a Image,
    frames: usize,
    pub shader: ImageShader,
    gradients: Vec<[f32; 2]>,
    buildings: Vec<f32>,
    /// The pixels on unknown ground.
    pub unknown: u64,
}

impl<'a> Set<'a> {
    pub fn load(image: &'a Image, mut settings: RasterSettings, frames: usize) -> Result<Self> {
        let grid =
            image.cells.grid().ok_or_else(|| usage("a film is in Web Mercator; give --bounds in place of --like"))?;
        let is_too_fine = |settings: &_| anyhow::Ok(ImageShader::texels(&image.terrain, grid, settings)? > MAX_TEXELS);
        let mut zoom = terrain_zoom(&image.terrain, grid, settings.zoom)?;
        let is_chosen = settings.zoom.is_some();
        while !is_chosen && zoom > grid.zoom() && is_too_fine(&settings)? {
            zoom -= 1;
            settings.zoom = Some(zoom);
        }
        if image.pixels() > MAX_PIXELS || is_too_fine(&settings)? {
            return Err(usage("a film may be 4096 x 2304 pixels at most, at a --zoom close to that of its pixels"));
        }
        settings.buildings = true;
        let shader = block_on(ImageShader::load(&image.terrain, grid, &settings))?;
        Ok(Self { image, frames, gradients: shader.gradients(), buildings: shader.buildings(), shader, unknown: 0 })
    }

    pub fn frame(&mut self, (body, sun): (Body, Sun)) -> Result<Vec<[u8; 4]>> {
        let light = block_on(self.shader.sunlight(sun, true, self.frames));
        self.unknown = light.iter().filter(|light| light.is_nan()).count() as u64;
        let cells = &self.image.cells;
        let mut pixels = picture::shaded_relief(
            cells,
            (UVec2::ZERO, cells.size().x),
            (body, sun),
            |pixel| (light[pixel], self.gradients[pixel]),
            light.len(),
        );
        picture::draw_buildings(&mut pixels, cells.size().x as usize, picture::ROOF_TINT, |pixel| {
            (self.buildings[pixel], !light[pixel].is_nan())
        });
        Ok(pixels)
    }
}
