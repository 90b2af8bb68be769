//! What differs between a browser and a native process: threads and timers.

pub use current::*;

/// The present instant. `jiff`'s own has no clock in a browser.
pub fn now() -> jiff::Timestamp {
    let since_1970 = web_time::UNIX_EPOCH.elapsed().unwrap_or_default();
    jiff::Timestamp::UNIX_EPOCH + since_1970
}

#[cfg(not(target_arch = "wasm32"))]
mod current {
    use std::sync::LazyLock;

    pub use futures::future::BoxFuture as Task;
    pub use tokio::time::sleep;

    /// `Send + Sync` where there are threads.
    pub trait Shareable: Send + Sync {}
    impl<T: Send + Sync> Shareable for T {}

    /// Runs blocking or heavy work without holding up other requests.
    pub async fn offload<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
        tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    /// Waits for one of this crate's futures in a program that has no Tokio runtime of its own.
    pub fn block_on<T>(future: impl Future<Output = T>) -> T {
        static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
            let threads = std::thread::available_parallelism().map_or(4, |cores| cores.get() + 2);
            let runtime =
                tokio::runtime::Builder::new_current_thread().max_blocking_threads(threads).enable_all().build();
            runtime.expect("the operating system provides timers and an event queue")
        });
        RUNTIME.block_on(future)
    }
}

#[cfg(target_arch = "wasm32")]
mod current {
    use std::{cell::Cell, time::Duration};

    pub use futures::future::LocalBoxFuture as Task;
    pub use gloo_timers::future::sleep;

    /// `Send + Sync` where there are threads.
    pub trait Shareable {}
    impl<T> Shareable for T {}

    thread_local!(static SLICE: Cell<Duration> = const { Cell::new(Duration::from_millis(6)) });

    /// How long [`offload`] may keep this thread. A worker draws no frames, and needs it back only to hear messages.
    #[cfg(feature = "web")]
    pub fn set_slice(slice: Duration) {
        SLICE.set(slice);
    }

    /// Runs heavy work on this thread, and hands the thread back after every few milliseconds of it.
    pub async fn offload<T>(work: impl FnOnce() -> T) -> T {
        thread_local!(static SPENT: Cell<Duration> = const { Cell::new(Duration::ZERO) });

        while SPENT.get() > SLICE.get() {
            sleep(Duration::ZERO).await;
            SPENT.set(Duration::ZERO);
        }
        let start = web_time::Instant::now();
        let result = work();
        SPENT.set(SPENT.get() + start.elapsed());
        result
    }
}
