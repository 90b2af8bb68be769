//! A Web Mercator image that is shaded under one sun after another, for films and a study's plans.

use std::{collections::HashMap, sync::Arc};

use glam::{UVec2, Vec2};

use super::{
    Measure,
    ground::{Ground, Shading, relief_steps},
    tally::Method,
};
use crate::{
    geo::{Grid, TileId, snapped},
    parallel,
    sun::Sun,
    terrain::{Terrain, TerrainError, Tile},
    visibility::{Block, sweeps::BlockCanopy},
};

/// A block with the tiles of its rings: what a GPU is given to shade.
pub struct BlockTerrain<'a> {
    /// The block.
    pub block: &'a Block,
    /// The tiles of its rings.
    pub tiles: &'a HashMap<TileId, Arc<Tile>>,
}

/// Keeps an image's blocks in memory. Results run row by row from the north, with NaN on unknown ground.
pub struct ImageShader {
    size: UVec2,
    blocks: Vec<(Block, Ground)>,
}

impl ImageShader {
    /// Whether the blocks of an image have no more than so many texels in all, at a terrain zoom.
    pub fn fits(terrain: &Terrain, grid: Grid, zoom: u8, texels: f64) -> bool {
        let most = (texels / Block::side(zoom).powi(2)) as usize;
        Block::covering(grid, zoom, terrain.coverage().max_zoom).nth(most).is_none()
    }

    /// Reads the tiles, and finds the ground under each pixel.
    pub async fn load(terrain: &Terrain, grid: Grid, zoom: u8) -> Result<Self, TerrainError> {
        let mut blocks = Vec::new();
        for block in Block::covering(grid, zoom, terrain.coverage().max_zoom) {
            let Block { patch, pixels, .. } = block;
            let centre = patch.area.centre.0 * patch.texels();
            let place = |x, y| (snapped(pixels.centre(UVec2::new(x, y)).0 * patch.texels()) - centre).as_vec2();
            let places = (0..pixels.size.y).flat_map(|y| (0..pixels.size.x).map(move |x| place(x, y))).collect();
            let tiles = terrain.tiles(patch.tile_ids()).await?;
            let canopy = BlockCanopy::load(terrain, patch).await?;
            blocks.push((block, Ground::new(patch, tiles, canopy, places, 0.0)));
        }
        Ok(Self { size: grid.size, blocks })
    }

    /// The share of the sun's disc that shows; unless `soft`, 1 or 0 by its centre.
    pub fn sunlight(&self, sun: Sun, soft: bool) -> Vec<f32> {
        let method = Method::new(Measure::Shade { sun, soft }, false, &Default::default());
        self.joined(parallel::map(&self.blocks, |(_, ground)| {
            let mut shading = Shading::new(ground, &method);
            // One sun is one batch.
            shading.advance(ground);
            shading.finish(ground, 1)
        }))
    }

    /// The light that another `shader`, such as a GPU, gives each block's pixels. It knows of no crowns.
    pub fn sunlight_by<E>(&self, mut shader: impl FnMut(&BlockTerrain) -> Result<Vec<f32>, E>) -> Result<Vec<f32>, E> {
        let shade = |(block, ground): &(Block, Ground)| {
            shader(&BlockTerrain { block, tiles: &ground.around.tiles }).map(|light| ground.darken_covered(light))
        };
        Ok(self.joined(self.blocks.iter().map(shade).collect::<Result<_, _>>()?))
    }

    /// The ground's rise over run toward the east and the south at each pixel, for drawing relief.
    pub fn gradients(&self) -> Vec<[f32; 2]> {
        self.joined(parallel::map(&self.blocks, |(Block { patch, pixels, .. }, ground)| {
            let steps = relief_steps(patch, pixels.pixel_size().x * patch.texels());
            ground.gradients_across(|_| steps).iter().map(Vec2::to_array).collect()
        }))
    }

    /// The whole image from the pixels of each block.
    fn joined<T: Copy + Default>(&self, parts: Vec<Vec<T>>) -> Vec<T> {
        let mut image = vec![T::default(); self.size.element_product() as usize];
        for ((block, _), part) in self.blocks.iter().zip(parts) {
            for (y, row) in (block.offset.y..).zip(part.chunks_exact(block.pixels.size.x as usize)) {
                image[(y * self.size.x + block.offset.x) as usize..][..row.len()].copy_from_slice(row);
            }
        }
        image
    }
}
