use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures::future::{FutureExt, WeakShared};

use super::{Shareable, Task, TerrainError};
use crate::geo::TileId;

type Request<T> = Task<'static, Result<T, TerrainError>>;

/// Keeps the most recently used values, and the requests in flight: duplicates share one request, which is dropped
/// (and so cancelled) when its last waiter leaves. Failures are not kept.
pub struct Cache<T, K = TileId> {
    state: Arc<Mutex<State<T, K>>>,
}

struct State<T, K> {
    /// Each value with the tick of its last use.
    ready: HashMap<K, (T, u64)>,
    pending: HashMap<K, WeakShared<Request<T>>>,
    tick: u64,
    weight: fn(&T) -> usize,
    /// The sum of the weights in `ready`, and the most that it may be.
    load: usize,
    capacity: usize,
}

impl<T: Clone + Shareable + 'static, K: Copy + Eq + Hash + Shareable + 'static> Cache<T, K> {
    pub fn new(capacity: usize) -> Self {
        Self::weighing(capacity, |_| 1)
    }

    /// A cache whose values take up unequal shares of its `capacity`.
    pub fn weighing(capacity: usize, weight: fn(&T) -> usize) -> Self {
        let state = State { ready: HashMap::new(), pending: HashMap::new(), tick: 0, weight, load: 0, capacity };
        Self { state: Arc::new(Mutex::new(state)) }
    }

    pub fn peek(&self, id: K) -> Option<T> {
        lock(&self.state).touch(id)
    }

    /// The kept value, or else the one that `make` gives at once.
    #[cfg(feature = "files")]
    pub fn or_insert(&self, id: K, make: impl FnOnce() -> T) -> T {
        let mut state = lock(&self.state);
        state.touch(id).unwrap_or_else(|| {
            let value = make();
            state.insert(id, value.clone());
            value
        })
    }

    /// The value of a tile. `request` is polled only if that is neither kept nor on its way.
    pub async fn get(&self, id: K, request: Request<T>) -> Result<T, TerrainError> {
        let shared = {
            let mut state = lock(&self.state);
            if let Some(value) = state.touch(id) {
                return Ok(value);
            }
            state.pending.get(&id).and_then(WeakShared::upgrade).unwrap_or_else(|| {
                let shared = self.keeping(id, request).shared();
                state.pending.retain(|_, request| request.upgrade().is_some());
                state.pending.extend(shared.downgrade().map(|weak| (id, weak)));
                shared
            })
        };
        shared.await
    }

    fn keeping(&self, id: K, request: Request<T>) -> Request<T> {
        let state = self.state.clone();
        Box::pin(request.inspect(move |result| {
            let mut state = lock(&state);
            state.pending.remove(&id);
            if let Ok(value) = result {
                state.insert(id, value.clone());
            }
        }))
    }
}

impl<T: Clone, K: Copy + Eq + Hash> State<T, K> {
    fn touch(&mut self, id: K) -> Option<T> {
        let (value, used) = self.ready.get_mut(&id)?;
        self.tick += 1;
        *used = self.tick;
        Some(value.clone())
    }

    fn insert(&mut self, id: K, value: T) {
        self.tick += 1;
        self.remove(id);
        self.load += (self.weight)(&value);
        self.ready.insert(id, (value, self.tick));
        while self.load > self.capacity
            && let Some((&oldest, _)) = self.ready.iter().min_by_key(|(_, (_, used))| *used)
        {
            self.remove(oldest);
        }
    }

    fn remove(&mut self, id: K) {
        self.load -= self.ready.remove(&id).map_or(0, |(value, _)| (self.weight)(&value));
    }
}

fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use futures::{channel::oneshot, future::ready};

    use super::*;

    fn id(x: u32) -> TileId {
        TileId { z: 4, x, y: 0 }
    }

    #[test]
    fn duplicates_share_a_request_that_ends_when_the_last_waiter_leaves() {
        let cache = Cache::<u8>::new(1);
        let (sender, receiver) = oneshot::channel();
        let mut first = Box::pin(cache.get(id(0), Box::pin(receiver.map(Result::unwrap))));
        let mut second = Box::pin(cache.get(id(0), Box::pin(ready(Ok(9)))));
        assert!((&mut first).now_or_never().is_none() && (&mut second).now_or_never().is_none());
        drop(first);
        assert!(!sender.is_canceled());
        drop(second);
        assert!(sender.is_canceled());
    }

    #[test]
    fn failures_and_the_least_recently_used_value_are_forgotten() {
        let cache = Cache::<u8>::new(2);
        let put = |x, result| cache.get(id(x), Box::pin(ready(result))).now_or_never().unwrap();
        assert!(put(0, Err(TerrainError::of_tile(id(0), "down"))).is_err());
        assert_eq!([put(0, Ok(1)), put(1, Ok(2)), put(0, Ok(7)), put(2, Ok(3))], [Ok(1), Ok(2), Ok(1), Ok(3)]);
        assert_eq!([0, 1, 2].map(|x| cache.peek(id(x))), [Some(1), None, Some(3)]);
    }
}
