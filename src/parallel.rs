//! Work that is spread over the cores where there are threads.

use std::{cell::RefCell, sync::Weak};

use crate::platform::offload;

thread_local!(static BUSY: RefCell<Weak<()>> = const { RefCell::new(Weak::new()) });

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

/// Runs `work` on this thread alone for as long as `busy` has more owners than there are threads. While every thread
/// has work of its own, sharing would only move data between their caches.
pub fn unshared_while(busy: &Weak<()>, work: impl FnOnce()) {
    let before = BUSY.replace(busy.clone());
    work();
    BUSY.set(before);
}

/// Calls `work` with the index and the items of each run of `length` items.
pub fn for_each_run<T: Send>(items: &mut [T], length: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    #[cfg(not(target_arch = "wasm32"))]
    if BUSY.with_borrow(Weak::strong_count) <= threads() {
        use rayon::prelude::*;

        return items.par_chunks_mut(length).enumerate().for_each(|(index, run)| work(index, run));
    }
    items.chunks_mut(length).enumerate().for_each(|(index, run)| work(index, run));
}

/// `make` of each of a few items, which are each worth a thread.
pub fn map<T: Sync, U: Send>(items: &[T], make: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let mut made: Vec<_> = items.iter().map(|_| None).collect();
    for_each_run(&mut made, 1, |index, made| made[0] = Some(make(&items[index])));
    made.into_iter().flatten().collect()
}

/// `make` of every index below `count`.
pub fn collect<T: Send + Clone + Default>(count: usize, make: impl Fn(usize) -> T + Sync) -> Vec<T> {
    const RUN: usize = 64;
    let mut items = vec![T::default(); count];
    for_each_run(&mut items, RUN, |run, items| {
        items.iter_mut().enumerate().for_each(|(index, item)| *item = make(run * RUN + index));
    });
    items
}
