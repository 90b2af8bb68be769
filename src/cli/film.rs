//! The frames of a film. Its blocks stay in memory from one sun to the next.

use anyhow::Result;
use glam::UVec2;
use rayon::prelude::*;
use shadecast::{
    block_on,
    sight::{Block, BlockShader, BlockTerrain, Measure, terrain_zoom},
    sun::{Body, Sun},
};

use crate::{backend::Backend, export::place, image::Image, picture, usage};

/// The most pixels in a frame, and the most texels in its blocks.
const MAX_PIXELS: u64 = 4096 * 2304;
const MAX_TEXELS: f64 = 48.0 * 1024.0 * 1024.0;

pub struct Set<'a> {
    image: &'a Image,
    pub zoom: u8,
    blocks: Vec<(BlockTerrain, BlockShader)>,
    gradients: Vec<[f32; 2]>,
    /// The pixels on unknown ground.
    pub unknown: u64,
}

impl<'a> Set<'a> {
    pub fn load(image: &'a Image, wanted_zoom: Option<u8>) -> Result<Self> {
        let grid =
            image.cells.grid().ok_or_else(|| usage("a film is in Web Mercator; give --bounds in place of --like"))?;
        let blocks = |zoom| Block::covering(grid, zoom, image.terrain.coverage().max_zoom);
        let is_too_fine = |zoom| blocks(zoom).nth((MAX_TEXELS / Block::side(zoom).powi(2)) as usize).is_some();
        let mut zoom = terrain_zoom(&image.terrain, grid, wanted_zoom)?;
        while wanted_zoom.is_none() && zoom > grid.zoom() && is_too_fine(zoom) {
            zoom -= 1;
        }
        if image.pixels() > MAX_PIXELS || is_too_fine(zoom) {
            return Err(usage("a film may be 4096 x 2304 pixels at most, at a --zoom close to that of its pixels"));
        }
        let load = |block| {
            block_on(BlockTerrain::load(&image.terrain, block)).map(|ground| (BlockShader::new(&ground), ground))
        };
        let blocks = blocks(zoom).map(|block| load(block).map(|(shader, ground)| (ground, shader)));
        let mut set =
            Self { image, zoom, blocks: blocks.collect::<Result<_, _>>()?, gradients: Vec::new(), unknown: 0 };
        set.gradients = set.joined(set.blocks.par_iter().map(|(_, shader)| shader.gradients()).collect());
        Ok(set)
    }

    pub fn frame(&mut self, backend: &Backend, (body, sun): (Body, Sun)) -> Result<Vec<[u8; 4]>> {
        let light =
            match backend.shader(&Measure::Shade { sun, soft: true }).filter(|_| self.image.terrain.canopy().is_none())
            {
                Some(shader) => {
                    let covered = |ground| shader(ground).map(|mut light| (ground.apply_cover(&mut light), light).1);
                    self.blocks.iter().map(|(ground, _)| covered(ground)).collect::<Result<_, _>>()?
                }
                None => self.blocks.par_iter_mut().map(|(_, shader)| shader.sunlight(sun, true)).collect(),
            };
        let light = self.joined(light);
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

    /// The whole image from the pixels of each block.
    fn joined<T: Copy + Default>(&self, parts: Vec<Vec<T>>) -> Vec<T> {
        let (width, mut image) = (self.image.cells.size().x, vec![T::default(); self.image.pixels() as usize]);
        for ((BlockTerrain { block, .. }, _), part) in self.blocks.iter().zip(parts) {
            place(&mut image[(block.offset.y * width + block.offset.x) as usize..], width, &part, block.pixels.size.x);
        }
        image
    }
}
