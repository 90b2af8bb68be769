//! A Web Mercator image that is shaded under one sun after another, for films and a study's plans.

use std::sync::Arc;

use futures::future::join_all;
use glam::{UVec2, Vec2};

use super::{
    Measure, RasterSettings,
    backend::Processor,
    engine::shade,
    ground::{Ground, Slopes},
    plan::Layout,
    sources::{Purpose, Sources},
    tally::Method,
};
use crate::{geo::Grid, parallel, sight::SightError, sun::Sun, terrain::Terrain};

/// Keeps an image's blocks in memory. Results run row by row from the north, with NaN on unknown ground.
pub struct ImageShader {
    size: UVec2,
    /// Each with the column and the row of its points.
    blocks: Vec<(Vec<UVec2>, Arc<Ground>)>,
    zoom: u8,
    has_walls: bool,
    processor: Processor,
    /// About what one sun takes the CPU.
    seconds: f64,
}

fn laid_out(terrain: &Terrain, grid: Grid, settings: &RasterSettings) -> Result<(Sources, Layout), SightError> {
    Sources::new(terrain, grid.into(), Purpose::Picture, settings)
}

impl ImageShader {
    /// The texels that the blocks of an image have in all.
    pub fn texels(terrain: &Terrain, grid: Grid, settings: &RasterSettings) -> Result<f64, SightError> {
        Ok(laid_out(terrain, grid, settings)?.1.texels())
    }

    /// Reads the tiles, and finds the ground under each pixel.
    pub async fn load(terrain: &Terrain, grid: Grid, settings: &RasterSettings) -> Result<Self, SightError> {
        let ((sources, layout), mut blocks) = (laid_out(terrain, grid, settings)?, Vec::new());
        for job in layout.jobs(1, |_| true) {
            let block = sources.load(&layout, &job, Slopes::OfRelief(layout.pixel())).await?;
            #[cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
            blocks.extend(block.map(|(indices, ground)| (indices, Arc::new(ground))));
        }
        let points = grid.size.as_dvec2().element_product();
        let seconds = points * sources.nanoseconds(&layout)[1] * 1e-9 / parallel::threads() as f64;
        Ok(Self {
            size: grid.size,
            blocks,
            zoom: sources.zoom,
            has_walls: sources.has_walls,
            processor: Processor::new(settings.backend),
            seconds,
        })
    }

    /// The terrain zoom.
    pub fn zoom(&self) -> u8 {
        self.zoom
    }

    /// As [`SunRaster::computed_on`](super::SunRaster::computed_on).
    pub fn computed_on(&self) -> String {
        self.processor.name()
    }

    /// The share of the sun's disc that shows; unless `soft`, 1 or 0 by its centre. It is one of so many `suns`.
    pub async fn sunlight(&self, sun: Sun, soft: bool, suns: usize) -> Vec<f32> {
        let method = Arc::new(Method::new(Measure::Shade { sun, soft }, self.has_walls, &Default::default()));
        // Sending the points costs a GPU about what one sun over bare ground costs the CPU.
        let has_things = self.blocks.iter().any(|(_, ground)| ground.town.is_some());
        self.processor.gpu(self.seconds * suns as f64 * f64::from(has_things)).await;
        let light = self.blocks.iter().map(|(_, ground)| shade(ground, &method, &self.processor, || 1, |_| ()));
        self.joined(join_all(light).await, f32::NAN)
    }

    /// The ground's rise over run toward the east and the south at each pixel, for drawing relief.
    pub fn gradients(&self) -> Vec<[f32; 2]> {
        let of_block = |(_, ground): &(_, Arc<Ground>)| ground.gradients.iter().map(Vec2::to_array).collect();
        self.joined(self.blocks.iter().map(of_block).collect(), [0.0; 2])
    }

    /// As [`RasterSettings::buildings`], for each pixel.
    pub fn buildings(&self) -> Vec<f32> {
        self.joined(self.blocks.iter().map(|(_, ground)| ground.buildings.clone()).collect(), 0.0)
    }

    /// The whole image from the pixels of each block.
    fn joined<T: Copy>(&self, parts: Vec<Vec<T>>, missing: T) -> Vec<T> {
        let mut image = vec![missing; self.size.element_product() as usize];
        for ((indices, _), part) in self.blocks.iter().zip(parts) {
            indices.iter().zip(part).for_each(|(at, value)| image[(at.y * self.size.x + at.x) as usize] = value);
        }
        image
    }
}
