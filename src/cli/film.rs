//! The frames of a film. Its blocks stay in memory from one sun to the next.

use anyhow::Result;
use glam::UVec2;
use shadecast::{
    block_on,
    sight::{ImageShader, Measure, terrain_zoom},
    sun::{Body, Sun},
};

use crate::{backend::Backend, image::Image, picture, usage};

/// The most pixels in a frame, and the most texels in its blocks.
const MAX_PIXELS: u64 = 4096 * 2304;
const MAX_TEXELS: f64 = 48.0 * 1024.0 * 1024.0;

pub struct Set<'a> {
    image: &'a Image,
    pub zoom: u8,
    shader: ImageShader,
    gradients: Vec<[f32; 2]>,
    /// The pixels on unknown ground.
    pub unknown: u64,
}

impl<'a> Set<'a> {
    pub fn load(image: &'a Image, wanted_zoom: Option<u8>) -> Result<Self> {
        let grid =
            image.cells.grid().ok_or_else(|| usage("a film is in Web Mercator; give --bounds in place of --like"))?;
        let is_too_fine = |zoom| !ImageShader::fits(&image.terrain, grid, zoom, MAX_TEXELS);
        let mut zoom = terrain_zoom(&image.terrain, grid, wanted_zoom)?;
        while wanted_zoom.is_none() && zoom > grid.zoom() && is_too_fine(zoom) {
            zoom -= 1;
        }
        if image.pixels() > MAX_PIXELS || is_too_fine(zoom) {
            return Err(usage("a film may be 4096 x 2304 pixels at most, at a --zoom close to that of its pixels"));
        }
        let shader = block_on(ImageShader::load(&image.terrain, grid, zoom))?;
        Ok(Self { image, zoom, gradients: shader.gradients(), shader, unknown: 0 })
    }

    pub fn frame(&mut self, backend: &Backend, (body, sun): (Body, Sun)) -> Result<Vec<[u8; 4]>> {
        let measure = Measure::Shade { sun, soft: true };
        let light = match backend.shader(&measure).filter(|_| self.image.terrain.canopy().is_none()) {
            Some(gpu) => self.shader.sunlight_by(gpu)?,
            None => self.shader.sunlight(sun, true),
        };
        self.unknown = light.iter().filter(|light| light.is_nan()).count() as u64;
        let cells = &self.image.cells;
        Ok(picture::shaded_relief(
            cells,
            (UVec2::ZERO, cells.size().x),
            (body, sun),
            |pixel| (light[pixel], self.gradients[pixel]),
            light.len(),
        ))
    }
}
