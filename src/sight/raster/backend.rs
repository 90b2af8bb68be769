//! The choice between the GPU and the CPU.

use std::sync::{
    Arc, Mutex, OnceLock, PoisonError,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use serde::{Deserialize, Serialize};

use crate::compute::{self, Gpu};

/// An open GPU is not worth asking for less than so many seconds of the CPU's work.
const LEAST_SECONDS: f64 = 0.01;

/// The milliseconds of work that this process has left to the CPU because no GPU was open.
static FORGONE: AtomicU64 = AtomicU64::new(0);

/// What works a raster out. Both give the same values, but for rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU, if the work repays opening it. Earlier work of the same process counts toward that.
    #[default]
    Auto,
    /// All cores.
    Cpu,
    /// A GPU, even if that is a program that stands in for one. If there is none, or it fails, the CPU takes over.
    Gpu,
}

/// What one raster is worked out on.
pub struct Processor {
    wanted: Backend,
    chosen: async_lock::OnceCell<Option<Arc<Gpu>>>,
    /// The GPU that has done some of the work.
    used: Mutex<Option<String>>,
    /// Why the CPU has taken over.
    failure: OnceLock<String>,
}

impl Processor {
    pub fn new(wanted: Backend) -> Self {
        Self { wanted, chosen: Default::default(), used: Mutex::default(), failure: OnceLock::new() }
    }

    #[cfg(test)]
    pub fn on(gpu: Gpu) -> Self {
        Self { chosen: Some(Arc::new(gpu)).into(), ..Self::new(Backend::Gpu) }
    }

    /// The GPU for work that would take the CPU about so many seconds in all, unless the CPU is to do it.
    pub async fn gpu(&self, seconds: f64) -> Option<Arc<Gpu>> {
        let choose = async || {
            let repays_opening = || {
                let earlier = FORGONE.fetch_add((seconds * 1000.0) as u64, Relaxed) as f64 / 1000.0;
                earlier + seconds > compute::START_SECONDS
            };
            match self.wanted {
                Backend::Gpu => compute::open().await.map_err(|reason| self.failure.set(reason)).ok(),
                Backend::Auto if !compute::may_have_hardware() => None,
                Backend::Auto if seconds > LEAST_SECONDS && (compute::is_open() || repays_opening()) => {
                    compute::open().await.ok().filter(|gpu| gpu.driver.is_hardware())
                }
                _ => None,
            }
        };
        self.chosen.get_or_init(choose).await.clone().filter(|_| self.failure.get().is_none())
    }

    /// Takes note of what a GPU made of some work. After a failure the CPU does that work, and all the rest.
    pub fn note<T>(&self, gpu: &Arc<Gpu>, result: Result<T, String>) -> Option<T> {
        match &result {
            Ok(_) => *self.used.lock().unwrap_or_else(PoisonError::into_inner) = Some(gpu.driver.name()),
            Err(reason) => {
                self.failure.get_or_init(|| reason.clone());
                compute::close(gpu);
            }
        }
        result.ok()
    }

    /// What has done the work so far, and why if that is the CPU in place of a GPU.
    pub fn name(&self) -> String {
        match (self.used.lock().unwrap_or_else(PoisonError::into_inner).clone(), self.failure.get()) {
            (Some(gpu), None) => gpu,
            (None, None) => "the CPU".into(),
            (Some(gpu), Some(reason)) => format!("{gpu} and then the CPU, since {reason}"),
            (None, Some(reason)) => format!("the CPU, since {reason}"),
        }
    }
}
