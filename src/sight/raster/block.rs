//! One block of a Web Mercator image, kept ready for one sun after another: for films, and for the GPU.

use std::{collections::HashMap, sync::Arc};

use glam::{DVec2, UVec2, Vec2};

use super::{
    Measure,
    ground::{Ground, Shading},
    tally::Method,
};
use crate::{
    geo::{TileId, snapped},
    sun::Sun,
    terrain::{Terrain, TerrainError, Tile},
    visibility::{Block, Patch, sweeps::Woods},
};

/// A block with the tiles that can shade it, for either back end.
pub struct BlockTerrain {
    /// The block.
    pub block: Block,
    /// The tiles of its rings.
    pub tiles: HashMap<TileId, Arc<Tile>>,
    /// Only the CPU shades with these.
    pub(super) woods: Option<Arc<Woods>>,
}

impl BlockTerrain {
    /// Reads the tiles.
    pub async fn load(terrain: &Terrain, block: Block) -> Result<Self, TerrainError> {
        let woods = Woods::load(terrain, block.patch).await?.map(Arc::new);
        Ok(Self { tiles: tiles_around(terrain, &block.patch).await?, woods, block })
    }

    /// Takes the sun from pixels that lie under a canopy, which the GPU does not do itself.
    pub fn apply_cover(&self, values: &mut [f32]) {
        if self.tiles.values().any(|tile| tile.cover().is_some()) {
            let BlockShader { ground, .. } = BlockShader::new(self);
            // Unknown ground stays NaN.
            values.iter_mut().enumerate().for_each(|(pixel, value)| *value *= f32::from(ground.is_open(pixel)));
        }
    }
}

pub(super) async fn tiles_around(terrain: &Terrain, patch: &Patch) -> Result<HashMap<TileId, Arc<Tile>>, TerrainError> {
    let ids: Vec<_> = patch.rings().iter().flat_map(|ring| ring.tiles.ids()).collect();
    terrain.tiles(ids).await
}

/// The steps across which relief is drawn, for pixels that are so many texels wide. Shorter ones would show the
/// facets of the data.
pub(super) fn relief_steps(patch: &Patch, pixel: f64) -> [Vec2; 2] {
    Vec2::AXES.map(|axis| axis * (pixel / 2.0).max(patch.lead()).max(0.75) as f32)
}

/// Shades one block under any number of suns. Results run row by row from the north, with NaN on unknown ground.
pub struct BlockShader {
    ground: Ground,
    /// A pixel's width in texels.
    pixel: f64,
}

impl BlockShader {
    /// Finds the ground under each pixel.
    pub fn new(BlockTerrain { block: Block { patch, pixels, .. }, tiles, woods }: &BlockTerrain) -> Self {
        let centre: DVec2 = patch.area.centre.0 * patch.texels();
        let place = |x, y| (snapped(pixels.centre(UVec2::new(x, y)).0 * patch.texels()) - centre).as_vec2();
        let places = (0..pixels.size.y).flat_map(|y| (0..pixels.size.x).map(move |x| place(x, y))).collect();
        let mut ground = Ground::new(*patch, tiles.clone(), places, 0.0);
        ground.woods.clone_from(woods);
        Self { ground, pixel: pixels.pixel_size().x * patch.texels() }
    }

    /// The share of the sun's disc that shows; unless `soft`, 1 or 0 by its centre.
    pub fn sunlight(&mut self, sun: Sun, soft: bool) -> Vec<f32> {
        let mut shading =
            Shading::new(&self.ground, &Method::new(Measure::Shade { sun, soft }, false, &Default::default()));
        shading.advance(&self.ground);
        shading.finish(&self.ground, 1)
    }

    /// The ground's rise over run toward the east and the south at each pixel, for drawing relief.
    pub fn gradients(&self) -> Vec<[f32; 2]> {
        let steps = relief_steps(&self.ground.surround.patch, self.pixel);
        self.ground.gradients_across(|_| steps).iter().map(Vec2::to_array).collect()
    }
}
