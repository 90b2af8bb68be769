//! A GPU as a device that runs WGSL kernels. It knows nothing of what they work out.
//!
//! The kernels see these buffers, in group 0:
//!
//! | Binding | Is | Holds |
//! |---|---|---|
//! | 0 | A uniform, at an offset for each [`Dispatch`] | Its [`Dispatch::uniform`] |
//! | 1 | Read | Tiles of heights, which stay from one [`Work`] to the next |
//! | 2 | Written | Scratch |
//! | 3 | Written, and read back | The result |
//! | 4 to 7 | Read | The work's [`inputs`](Work::inputs) |

#[cfg(all(feature = "web-answers", target_arch = "wasm32"))]
mod browser;
#[cfg(all(feature = "compute", not(target_arch = "wasm32")))]
mod native;
mod resident;

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use self::resident::Resident;
use crate::{
    geo::TILE_SIZE,
    platform::{Shareable, Task},
    terrain::Tile,
};

/// The bytes of a dispatch's uniform, which is the alignment that every GPU accepts.
pub const UNIFORM_SIZE: usize = 256;

/// The bytes of a tile's heights.
pub const TILE_BYTES: usize = TILE_SIZE * TILE_SIZE * size_of::<f32>();

/// The tiles that a GPU holds: 128 MiB, which is the largest buffer that every GPU binds.
pub const RESIDENT_TILES: usize = 512;

/// False on Linux without a GPU's device file. Asking the drivers there would only load a software one, which is large
/// and complains on a server's standard error.
pub fn may_have_hardware() -> bool {
    let devices = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0"];
    !cfg!(target_os = "linux") || devices.iter().any(|device| Path::new(device).exists())
}

/// One run of a kernel.
pub struct Dispatch {
    /// Its entry point.
    pub kernel: &'static str,
    /// The workgroups along x and y.
    pub groups: [u32; 2],
    /// No more than [`UNIFORM_SIZE`] bytes.
    pub uniform: Vec<u8>,
}

/// Dispatches over the same buffers.
pub struct Work<'a> {
    /// WGSL. A driver keeps what it has compiled.
    pub source: String,
    /// The tiles that are read. The first input is given the place of each among the resident ones, before its own bytes.
    pub tiles: Vec<Arc<Tile>>,
    /// Each buffer in pieces.
    pub inputs: [Vec<&'a [u8]>; 4],
    /// In bytes.
    pub scratch_size: usize,
    /// In floats.
    pub result_length: usize,
    /// Each batch is submitted by itself, so that none lasts long enough for a driver's watchdog to end it.
    pub batches: Vec<Vec<Dispatch>>,
}

/// wgpu, or a browser's WebGPU.
pub trait Driver: Shareable {
    /// What its maker calls it.
    fn name(&self) -> String;

    /// Whether it is no program that stands in for a GPU.
    fn is_hardware(&self) -> bool;

    /// The most bytes in one buffer.
    fn largest_buffer(&self) -> usize;

    /// Writes each of the `uploads` to its place among the resident tiles, and queues the work behind all earlier
    /// work, before it returns. The task gives the result, or says what went wrong.
    fn submit(&self, work: &Work<'_>, uploads: &[(u32, Arc<Tile>)]) -> Task<'static, Result<Vec<f32>, String>>;
}

/// An open GPU.
pub struct Gpu {
    /// What runs it.
    pub driver: Box<dyn Driver>,
    resident: Mutex<Resident>,
}

impl Gpu {
    /// A GPU that holds no tiles yet.
    pub fn new(driver: impl Driver + 'static) -> Self {
        Self { driver: Box::new(driver), resident: Mutex::default() }
    }

    /// Queues some work. The error is a clause that follows "since".
    pub fn submit(&self, work: Work<'_>) -> Task<'static, Result<Vec<f32>, String>> {
        let sizes = work
            .inputs
            .iter()
            .map(|pieces| pieces.iter().map(|piece| piece.len()).sum::<usize>() + 4 * work.tiles.len());
        let largest = sizes.chain([work.scratch_size, 4 * work.result_length]).max().unwrap_or(0);
        if largest > self.driver.largest_buffer() || work.tiles.len() > RESIDENT_TILES {
            let reason = format!("{} has too little memory for this work", self.driver.name());
            return Box::pin(async { Err(reason) });
        }
        // The lock is held until the work is queued, so that later work cannot replace its tiles first.
        let mut resident = self.resident.lock().unwrap_or_else(PoisonError::into_inner);
        let (places, uploads) = resident.place(&work.tiles);
        let mut work: Work<'_> = work;
        work.inputs[0].insert(0, bytemuck::cast_slice(&places));
        self.driver.submit(&work, &uploads)
    }
}

#[cfg(all(feature = "compute", not(target_arch = "wasm32")))]
pub use native::{START_SECONDS, close, is_open, open};

#[cfg(all(feature = "web-answers", target_arch = "wasm32"))]
pub use browser::{START_SECONDS, close, is_open, open};

#[cfg(not(any(
    all(feature = "compute", not(target_arch = "wasm32")),
    all(feature = "web-answers", target_arch = "wasm32")
)))]
pub use absent::*;

#[cfg(not(any(
    all(feature = "compute", not(target_arch = "wasm32")),
    all(feature = "web-answers", target_arch = "wasm32")
)))]
mod absent {
    use super::{Arc, Gpu};

    /// No work is worth opening a GPU.
    pub const START_SECONDS: f64 = f64::INFINITY;

    /// There is none.
    pub async fn open() -> Result<Arc<Gpu>, String> {
        Err("this build has no code for a GPU".into())
    }

    /// None is ever open.
    pub fn is_open() -> bool {
        false
    }

    /// None is ever open.
    pub fn close(_: &Arc<Gpu>) {}
}
