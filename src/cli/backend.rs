//! The choice between the GPU and the CPU for shading blocks.

use anyhow::{Context, Result};
use shadecast::{
    render::Offscreen,
    sight::{BlockShader, BlockTerrain},
    sun::Sun,
};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Choice {
    /// A hardware GPU if there is one, else the CPU
    #[default]
    Auto,
    /// OpenGL ES through EGL, even if that is a software rasteriser
    Gpu,
    /// All cores
    Cpu,
}

pub enum Backend {
    Cpu,
    Gpu(Box<Offscreen>),
}

/// A block that is ready to be shaded. The CPU's stitching is done when it is first needed, and then kept.
pub struct Ground {
    pub terrain: BlockTerrain,
    shader: Option<BlockShader>,
}

impl Ground {
    pub fn new(terrain: BlockTerrain) -> Self {
        Self { terrain, shader: None }
    }

    pub fn shader(&mut self) -> &mut BlockShader {
        self.shader.get_or_insert_with(|| BlockShader::new(&self.terrain))
    }
}

/// Suns between two reports of progress.
const GPU_BATCH: usize = 64;

impl Backend {
    pub fn new(choice: Choice) -> Result<Self> {
        let gpu = match choice {
            Choice::Cpu => None,
            Choice::Gpu => Some(Offscreen::new().context("there is no GPU to use; try --backend cpu")?),
            Choice::Auto => Offscreen::new().ok().filter(Offscreen::is_hardware),
        };
        Ok(gpu.map_or(Self::Cpu, |gpu| Self::Gpu(Box::new(gpu))))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Cpu => "the CPU".into(),
            Self::Gpu(gpu) => gpu.renderer_name(),
        }
    }

    /// The share of the sun's disc that shows; unless `soft`, 1 or 0 by its centre. Unknown ground is NaN.
    pub fn sunlight(&mut self, ground: &mut Ground, sun: Sun, soft: bool) -> Result<Vec<f32>> {
        let mut light = match self {
            Self::Cpu => ground.shader().sunlight(sun, soft),
            Self::Gpu(gpu) => gpu.sunlight(&ground.terrain.block, &ground.terrain.tiles, sun, soft)?,
        };
        ground.terrain.apply_cover(&mut light);
        Ok(light)
    }

    /// Hours of sun. `progress` hears how many more suns are done.
    pub fn hours(&mut self, ground: &mut Ground, suns: &[(Sun, f64)], progress: impl Fn(usize)) -> Result<Vec<f32>> {
        let mut hours = match self {
            Self::Cpu => {
                for &(sun, hours) in suns {
                    ground.shader().add_hours(sun, hours);
                    progress(1);
                }
                ground.shader().take_hours()
            }
            Self::Gpu(gpu) => {
                let BlockTerrain { block, tiles, .. } = &ground.terrain;
                let mut sums = vec![0.0; block.pixels.size.element_product() as usize];
                for batch in suns.chunks(GPU_BATCH) {
                    sums.iter_mut()
                        .zip(gpu.hours(block, tiles, batch)?)
                        .for_each(|(sum, hours)| *sum += f64::from(hours));
                    progress(batch.len());
                }
                sums.into_iter().map(|sum| sum as f32).collect()
            }
        };
        ground.terrain.apply_cover(&mut hours);
        Ok(hours)
    }
}
