//! Keeps the tiles that a live view wants coming, and cancels those that it no longer does.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use futures::future::{FutureExt, RemoteHandle, join, pending, select};
use wasm_bindgen::JsValue;
use web_time::Instant;

use super::{calls::tell, thrown::Thrown};
use crate::{
    geo::TileId,
    platform::sleep,
    render::{Freshness, TileSupply},
    terrain::{Terrain, Tile},
};

/// A failed tile is asked for again when the view has changed, but not sooner than this.
const REST: Duration = Duration::from_secs(3);

/// When no tile has come for this long, coarse ground stands in no more: it would be taken for the answer.
const HANG: Duration = Duration::from_secs(4);

pub struct Loader {
    pub terrain: Terrain,
    entries: Rc<RefCell<HashMap<TileId, Entry>>>,
    /// Counts the tiles that have come.
    arrivals: Rc<Cell<u32>>,
    /// Called when a tile has arrived, or with an error when one has failed.
    notify: js_sys::Function,
}

#[derive(Default)]
struct Entry {
    /// Held here, so that the cache cannot evict what is in view.
    tile: Option<Arc<Tile>>,
    failed_at: Option<Instant>,
    is_overdue: bool,
    /// Dropping this cancels the request.
    request: Option<RemoteHandle<()>>,
}

impl Loader {
    pub fn new(terrain: Terrain, notify: js_sys::Function) -> Self {
        Self { terrain, entries: Rc::default(), arrivals: Rc::default(), notify }
    }

    /// Makes `ids` the wanted tiles, and requests the new ones in their order.
    pub fn want(&self, ids: &[TileId]) {
        let mut entries = self.entries.borrow_mut();
        let mut before = std::mem::take(&mut *entries);
        for &id in ids.iter().filter(|&&id| self.terrain.covers(id)) {
            let mut entry =
                before.remove(&id).unwrap_or_else(|| Entry { tile: self.terrain.cached(id), ..Entry::default() });
            if entry.failed_at.is_none_or(|time| time.elapsed() > REST) {
                self.request(id, &mut entry);
            }
            entries.insert(id, entry);
        }
    }

    /// Asks again for the tiles that have failed.
    pub fn retry(&self) {
        self.entries.borrow_mut().iter_mut().for_each(|(&id, entry)| self.request(id, entry));
    }

    fn request(&self, id: TileId, entry: &mut Entry) {
        if entry.tile.is_some() || entry.request.is_some() {
            return;
        }
        let (entries, arrivals, watch) = (Rc::downgrade(&self.entries), self.arrivals.clone(), self.watch(id));
        let (notify, notify_of_ground) = (self.notify.clone(), self.notify.clone());
        let (tile, ground) = (self.terrain.tile(id), self.terrain.bare().tile(id));
        // Buildings may take far longer than the ground under them, which is shown meanwhile.
        let ground = ground.map(move |_| tell(&notify_of_ground, JsValue::UNDEFINED));
        // Starting a dozen requests takes milliseconds, which the frame that wants them should not pay.
        let (task, handle) = sleep(Duration::ZERO)
            .then(|()| {
                select(join(tile, ground), watch.then(|()| pending()).boxed_local()).map(|first| first.factor_first().0)
            })
            .map(move |(result, _)| {
                arrivals.set(arrivals.get().wrapping_add(result.is_ok().into()));
                let error = result.clone().err().map_or(JsValue::UNDEFINED, |error| Thrown::from(error).into());
                if let Some(entries) = entries.upgrade() {
                    entries.borrow_mut().insert(
                        id,
                        Entry { failed_at: result.is_err().then(Instant::now), tile: result.ok(), ..Entry::default() },
                    );
                }
                tell(&notify, error);
            })
            .remote_handle();
        entry.request = Some(handle);
        wasm_bindgen_futures::spawn_local(task);
    }

    /// Marks a tile as overdue once no other has come for a [`HANG`].
    fn watch(&self, id: TileId) -> impl Future<Output = ()> + use<> {
        let (entries, arrivals, notify) = (Rc::downgrade(&self.entries), self.arrivals.clone(), self.notify.clone());
        async move {
            let mut seen = None;
            while seen.replace(arrivals.get()) != Some(arrivals.get()) {
                sleep(HANG).await;
            }
            let Some(entries) = entries.upgrade() else { return };
            entries.borrow_mut().entry(id).and_modify(|entry| entry.is_overdue = true);
            tell(&notify, JsValue::UNDEFINED);
        }
    }

    /// How many of the wanted tiles have arrived, are on their way, and have failed.
    pub fn counts(&self) -> [u32; 3] {
        self.entries.borrow().values().fold([0; 3], |mut counts, entry| {
            counts[if entry.tile.is_some() {
                0
            } else if entry.request.is_some() {
                1
            } else {
                2
            }] += 1;
            counts
        })
    }
}

impl TileSupply for Loader {
    fn freshness(&self, id: TileId) -> Freshness {
        match self.entries.borrow().get(&id) {
            Some(Entry { failed_at: Some(_), .. }) => Freshness::Failed,
            Some(Entry { tile: None, is_overdue, .. }) => match self.terrain.stand_in_zoom(id) {
                // The tile's own ground may stand in for its buildings however long they take.
                zoom if *is_overdue && zoom != Some(id.z) => Freshness::Failed,
                zoom => zoom.map_or(Freshness::Awaited, Freshness::StandIn),
            },
            _ => Freshness::Exact,
        }
    }

    fn is_covered(&self) -> bool {
        self.terrain.coverage().covered
    }

    fn tile(&self, id: TileId, freshness: Freshness) -> Option<Arc<Tile>> {
        match freshness {
            Freshness::StandIn(zoom) => self.terrain.stand_in(id, zoom),
            _ => self.entries.borrow().get(&id)?.tile.clone(),
        }
    }
}
