//! Work that is spread over the cores where there are threads.

#[cfg(not(target_arch = "wasm32"))]
use rayon::prelude::*;

use crate::platform::offload;

/// `Sync` where there are threads.
#[cfg(not(target_arch = "wasm32"))]
use std::marker::Sync as Shared;

/// `Sync` where there are threads.
#[cfg(target_arch = "wasm32")]
use crate::platform::Shareable as Shared;

/// How many threads share the work.
pub fn threads() -> usize {
    #[cfg(not(target_arch = "wasm32"))]
    return rayon::current_num_threads();
    #[cfg(target_arch = "wasm32")]
    1
}

/// Runs heavy work on those threads and no others, without holding up requests.
#[cfg(not(target_arch = "wasm32"))]
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    offload(|| rayon::scope(|_| work())).await
}

#[cfg(target_arch = "wasm32")]
pub async fn compute<T>(work: impl FnOnce() -> T) -> T {
    offload(work).await
}

/// Calls `work` with the index and the items of each run of `length` items.
pub fn for_each_run<T: Send>(items: &mut [T], length: usize, work: impl Fn(usize, &mut [T]) + Shared) {
    #[cfg(not(target_arch = "wasm32"))]
    let runs = items.par_chunks_mut(length);
    #[cfg(target_arch = "wasm32")]
    let runs = items.chunks_mut(length);
    runs.enumerate().for_each(|(index, run)| work(index, run));
}

/// `make` of each of a few items, which are each worth a thread.
pub fn map<T: Shared, U: Send>(items: &[T], make: impl Fn(&T) -> U + Shared) -> Vec<U> {
    let mut made: Vec<_> = items.iter().map(|_| None).collect();
    for_each_run(&mut made, 1, |index, made| made[0] = Some(make(&items[index])));
    made.into_iter().flatten().collect()
}

/// Whatever `make` gives for each of many items, in their order.
pub fn filter_map<T: Sync, U: Send>(items: &[T], make: impl Fn(&T) -> Option<U> + Sync) -> Vec<U> {
    let runs: Vec<_> = items.chunks(2048).collect();
    let made = map(&runs, |run| run.iter().filter_map(&make).collect::<Vec<_>>());
    let mut all = Vec::with_capacity(made.iter().map(Vec::len).sum());
    made.into_iter().for_each(|mut run| all.append(&mut run));
    all
}

/// `make` of every index below `count`.
pub fn collect<T: Send + Clone + Default>(count: usize, make: impl Fn(usize) -> T + Shared) -> Vec<T> {
    const RUN: usize = 64;
    let mut items = vec![T::default(); count];
    for_each_run(&mut items, RUN, |run, items| {
        items.iter_mut().enumerate().for_each(|(index, item)| *item = make(run * RUN + index));
    });
    items
}
