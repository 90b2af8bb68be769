//! Work that is spread over the cores where there are threads.

/// Calls `work` with the index and the items of each run of `length` items.
pub fn for_each_run<T: Send>(items: &mut [T], length: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    #[cfg(not(target_arch = "wasm32"))]
    use rayon::prelude::*;

    #[cfg(not(target_arch = "wasm32"))]
    let runs = items.par_chunks_mut(length);
    #[cfg(target_arch = "wasm32")]
    let runs = items.chunks_mut(length);
    runs.enumerate().for_each(|(index, run)| work(index, run));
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
