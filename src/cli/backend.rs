//! The choice between the GPU and the CPU for shading blocks.

use std::cell::RefCell;

use anyhow::{Context, Result};
use shadecast::{
    render::{Offscreen, RenderError},
    sight::{BlockTerrain, Measure},
};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Choice {
    /// A hardware GPU if there is one and the work suits it, else the CPU
    #[default]
    Auto,
    /// OpenGL ES through EGL, even if that is a software rasteriser
    Gpu,
    /// All cores
    Cpu,
}

/// The GPU, unless the CPU does the work.
pub struct Backend(Option<RefCell<Offscreen>>);

/// Suns that the GPU adds up before its sums are read.
const GPU_BATCH: usize = 64;

impl Backend {
    pub fn new(choice: Choice) -> Result<Self> {
        let gpu = match choice {
            Choice::Cpu => None,
            Choice::Gpu => Some(Offscreen::new().context("there is no GPU to use; try --backend cpu")?),
            Choice::Auto => Offscreen::new().ok().filter(Offscreen::is_hardware),
        };
        Ok(Self(gpu.map(RefCell::new)))
    }

    pub fn name(&self) -> String {
        self.0.as_ref().map_or("the CPU".into(), |gpu| gpu.borrow().renderer_name())
    }

    /// What gives the shade or the hours of a block's pixels, if there is a GPU. Unknown ground is NaN.
    pub fn shader(&self, measure: &Measure) -> Option<impl Fn(&BlockTerrain) -> Result<Vec<f32>, RenderError>> {
        let gpu = self.0.as_ref()?;
        Some(move |&BlockTerrain { block, tiles }: &BlockTerrain| {
            let suns = match measure {
                &Measure::Shade { sun, soft } => return gpu.borrow_mut().sunlight(block, tiles, sun, soft),
                Measure::Hours(schedule) => schedule.suns(),
                _ => &[],
            };
            let mut sums = vec![0.0; block.pixels.size.element_product() as usize];
            for batch in suns.chunks(GPU_BATCH) {
                let hours = gpu.borrow_mut().hours(block, tiles, batch)?;
                sums.iter_mut().zip(hours).for_each(|(sum, hours)| *sum += f64::from(hours));
            }
            Ok(sums.into_iter().map(|sum| sum as f32).collect())
        })
    }
}
