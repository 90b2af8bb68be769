//! A terrain that lives in another thread. Each thread has its own module, so tiles and errors cross as copies.

use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

use futures::TryFutureExt;
use js_sys::{Array, Float32Array, Function, Promise, Uint8Array};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{
    calls::{message_of, unless},
    terrain::WebTerrain,
    thrown::Thrown,
};
use crate::{
    geo::{TILE_SIZE, TileId},
    platform::set_slice,
    terrain::{
        Coverage, Foliage, Surface, Task, Terrain, TerrainError, Thing, Tile,
        cache::Cache,
        town::{EXACT_ZOOM, Things, Town, among},
    },
};

/// A value as bytes for the same module in another thread. The format knows no optional members.
pub(super) fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::new()).unwrap_or_default()
}

pub(super) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Thrown> {
    postcard::from_bytes(bytes).map_err(|_| Thrown::new("a message from another thread is damaged"))
}

/// This thread draws nothing, so long work pauses only often enough to hear that it is cancelled.
#[wasm_bindgen(js_name = becomeWorker)]
pub fn become_worker() {
    set_slice(Duration::from_millis(50));
}

/// A request's error, or else the terrain's undelivered sources and the things that were asked for.
type Outcome = Result<(Vec<TerrainError>, Vec<u8>), TerrainError>;

/// What a tile is asked of.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Part {
    Whole,
    Backdrop,
    Canopy,
    Woods,
    Things,
    DrawnThings,
}

/// What a terrain has, beside its bare ground.
#[derive(Serialize, Deserialize)]
struct Description {
    coverage: Coverage,
    town: Option<TownDescription>,
}

#[derive(Serialize, Deserialize)]
struct TownDescription {
    /// None if that is the bare ground.
    backdrop: Option<Coverage>,
    canopy: Option<Coverage>,
    woods: Option<Coverage>,
    /// None without things.
    all_drawn_from: Option<u8>,
    foliage: Foliage,
}

/// The way to the other thread.
struct Link {
    /// From z, x, y and a part to `[promise, cancel]`. The promise is that of `packedTile` there.
    request: Function,
    /// As the other thread told it with its last answer.
    undelivered: RefCell<Vec<TerrainError>>,
    _release: OnDrop,
}

impl Link {
    /// A tile's texels, and its packed things.
    async fn ask(&self, id: TileId, part: Part) -> Result<(Vec<f32>, Vec<u8>), TerrainError> {
        let failed = |thrown| TerrainError::of_tile(id, message_of(thrown));
        let arguments = Array::of4(&id.z.into(), &id.x.into(), &id.y.into(), &part.into());
        let asked: Array = self.request.apply(&JsValue::UNDEFINED, &arguments).map_err(failed)?.unchecked_into();
        let _cancel = OnDrop(asked.get(1).unchecked_into());
        let answer = JsFuture::from(asked.get(0).unchecked_into::<Promise>()).map_err(failed).await?;
        let [texels, outcome] = [0, 1].map(|index| answer.unchecked_ref::<Array>().get(index));
        let outcome: Outcome =
            unpack(&outcome.unchecked_into::<Uint8Array>().to_vec()).map_err(|damaged| failed(damaged.into()))?;
        let (undelivered, things) = outcome?;
        self.undelivered.replace(undelivered);
        Ok((texels.unchecked_into::<Float32Array>().to_vec(), things))
    }

    async fn things(&self, id: TileId, part: Part) -> Result<Vec<Arc<Thing>>, TerrainError> {
        let packed: Vec<_> = unpack(&self.ask(id, part).await?.1)
            .map_err(|damaged| TerrainError::of_tile(id, message_of(damaged.into())))?;
        Ok(packed.into_iter().filter_map(Thing::unpacked).map(Arc::new).collect())
    }
}

struct Remote {
    link: Rc<Link>,
    part: Part,
    coverage: Coverage,
    bare: Option<Terrain>,
}

struct RemoteThings {
    link: Rc<Link>,
    /// Fine tiles share the things of one request.
    cache: Cache<Rc<Vec<Arc<Thing>>>>,
    all_drawn_from: u8,
}

impl Things for RemoteThings {
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        let (link, coarse) = (self.link.clone(), id.ancestor(id.z.min(EXACT_ZOOM)));
        let request = async move { Ok(Rc::new(link.things(coarse, Part::Things).await?)) };
        Box::pin(async move { Ok(among(&self.cache.get(coarse, Box::pin(request)).await?, id)) })
    }

    fn drawn(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        if id.z < self.all_drawn_from { Box::pin(self.link.things(id, Part::DrawnThings)) } else { self.within(id) }
    }

    fn all_drawn_from(&self) -> u8 {
        self.all_drawn_from
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.link.undelivered.borrow().clone()
    }
}

/// Calls its function when it is dropped.
struct OnDrop(Function);

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.call0(&JsValue::UNDEFINED).ok();
    }
}

impl Surface for Remote {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        self.bare.as_ref()
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        if let Part::Whole = self.part { self.link.undelivered.borrow().clone() } else { Vec::new() }
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { Ok(Some(tile_of(self.link.ask(id, self.part).await?.0))) })
    }
}

/// A void has no texels. Other tiles have their heights, and then their cover if there is any.
fn texels_of(tile: &Tile) -> Float32Array {
    match tile.cover() {
        _ if tile.highest() == Tile::VOID => Float32Array::new_with_length(0),
        None => tile.heights().into(),
        Some(cover) => [tile.heights(), cover].concat()[..].into(),
    }
}

fn tile_of(texels: Vec<f32>) -> Arc<Tile> {
    match texels.split_at_checked(TILE_SIZE * TILE_SIZE) {
        None => Tile::void(),
        Some((_, [])) => Arc::new(Tile::new(texels)),
        Some((heights, cover)) => Arc::new(Tile::layered(|index| (heights[index], cover[index]))),
    }
}

#[wasm_bindgen]
impl WebTerrain {
    /// The terrain whose `packedCoverage` is given, and whose tiles `request` asks for. `release` is called
    /// when its last user has gone.
    #[expect(clippy::arc_with_non_send_sync)]
    pub fn remote(
        coverage: &[u8],
        request: Function,
        release: Function,
        bare: Option<WebTerrain>,
    ) -> Result<WebTerrain, Thrown> {
        let (bare, Description { coverage, town }) = (bare.map(|bare| bare.terrain), unpack(coverage)?);
        let link = Rc::new(Link { request, undelivered: RefCell::default(), _release: OnDrop(release) });
        let part = |part, coverage, bare| Terrain::new(Remote { link: link.clone(), part, coverage, bare });
        let town = town.and_then(|town| {
            let things = |all_drawn_from| {
                Arc::new(RemoteThings { link: link.clone(), cache: Cache::new(32), all_drawn_from }) as Arc<dyn Things>
            };
            Some(Town {
                backdrop: town.backdrop.map(|coverage| part(Part::Backdrop, coverage, bare.clone())).or(bare.clone())?,
                things: town.all_drawn_from.map(things),
                canopy: town.canopy.map(|coverage| part(Part::Canopy, coverage, None)),
                woods: town.woods.map(|coverage| part(Part::Woods, coverage, None)),
                foliage: town.foliage,
            })
        });
        Ok(part(Part::Whole, coverage, bare.clone()).with_town(town).into())
    }

    #[wasm_bindgen(js_name = packedCoverage)]
    pub fn packed_coverage(&self) -> Vec<u8> {
        let of = |part: Option<&Terrain>| part.map(|part| part.coverage().clone());
        let town = self.terrain.town().map(|town| TownDescription {
            backdrop: of(Some(&town.backdrop).filter(|backdrop| !backdrop.is_bare())),
            canopy: of(town.canopy.as_ref()),
            woods: of(town.woods.as_ref()),
            all_drawn_from: town.things.as_ref().map(|things| things.all_drawn_from()),
            foliage: town.foliage,
        });
        pack(&Description { coverage: self.terrain.coverage().clone(), town })
    }

    /// The texels of a part's tile, and the bytes of its [`Outcome`].
    #[wasm_bindgen(js_name = packedTile, unchecked_return_type = "Promise<[Float32Array, Uint8Array]>")]
    pub fn packed_tile(&self, z: u8, x: u32, y: u32, part: Part, stop: Promise) -> Promise {
        let (terrain, id) = (self.terrain.clone(), TileId { z, x, y });
        unless(stop, async move {
            let town = terrain.town_so_far();
            let heights = match part {
                Part::Whole => Some(terrain.clone()),
                Part::Backdrop => Some(town.backdrop),
                Part::Canopy => town.canopy,
                Part::Woods => town.woods,
                Part::Things | Part::DrawnThings => None,
            };
            let packed = |things: Vec<Arc<Thing>>| pack(&things.iter().map(|thing| thing.packed()).collect::<Vec<_>>());
            let without_texels = |things| (Tile::void(), packed(things));
            let found = match (heights, part) {
                (Some(heights), _) => heights.tile(id).await.map(|tile| (tile, Vec::new())),
                (_, Part::DrawnThings) => terrain.drawn_things(id).await.map(without_texels),
                _ => terrain.things(id).await.map(without_texels),
            };
            let texels = texels_of(found.as_ref().map_or(&Tile::void(), |(tile, _)| tile));
            let outcome: Outcome = found.map(|(_, things)| (terrain.undelivered(), things));
            Ok(Array::of2(&texels, &Uint8Array::from(&pack(&outcome)[..])).into())
        })
    }

    /// A warning for each source or layer that has had none of the tiles that it was asked for.
    pub fn undelivered(&self) -> Vec<String> {
        self.terrain.undelivered().iter().map(TerrainError::to_string).collect()
    }

    /// Another handle on the same terrain and its cache, which outlives this one.
    pub fn share(&self) -> WebTerrain {
        self.terrain.clone().into()
    }

    /// The ground beneath its buildings and trees, which is itself if it has none.
    pub fn bare(&self) -> WebTerrain {
        self.terrain.bare().clone().into()
    }

    #[wasm_bindgen(getter, js_name = isBare)]
    pub fn is_bare(&self) -> bool {
        self.terrain.is_bare()
    }
}
