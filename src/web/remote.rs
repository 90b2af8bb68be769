//! A terrain that lives in another thread. Each thread has its own module, so tiles and errors cross as copies.

use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

use js_sys::{Float32Array, Function, Promise};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{
    calls::{tell, unless},
    terrain::WebTerrain,
    thing_columns::ThingColumns,
    thrown::{Thrown, message_of},
    values::Js,
};
use crate::{
    geo::{DataGrid, TILE_SIZE, TileId},
    platform::set_slice,
    terrain::{
        Coverage, Foliage, Surface, Task, Terrain, TerrainError, Thing, Tile,
        cache::Cache,
        town::{EXACT_ZOOM, Layers, Things, Town, among, canopy_coverage},
    },
};

/// This thread draws nothing, so long work pauses only often enough to hear that it is cancelled.
#[wasm_bindgen(js_name = becomeWorker)]
pub fn become_worker() {
    set_slice(Duration::from_millis(50));
}

/// The parts of a terrain that have tiles.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Part {
    Whole,
    Backdrop,
    Canopy,
    Woods,
    Solids,
    Overhead,
    Things,
    DrawnThings,
}

/// Names a tile of one part of a terrain. Only the modules read its members.
#[derive(Serialize, Deserialize, Tsify)]
#[tsify(type = "object")]
pub struct PartTile {
    id: TileId,
    part: Part,
    /// The raster's own grid that the tile is cut from, in place of the Mercator square.
    grid: Option<DataGrid>,
}

/// The answer to a request for a tile. Only the modules read its members.
#[derive(Serialize, Deserialize, Tsify)]
#[tsify(type = "object")]
pub struct RemoteTile {
    content: Content,
    /// The terrain's sources that have had none of the tiles that they were asked for.
    undelivered: Vec<TerrainError>,
}

#[derive(Serialize, Deserialize)]
enum Content {
    Void,
    Heights { heights: Js<Float32Array>, cover: Option<Js<Float32Array>> },
    Things(ThingColumns),
    Failed(TerrainError),
}

impl Content {
    fn of_tile(tile: &Tile) -> Self {
        match tile.highest() == Tile::VOID {
            true => Self::Void,
            false => Self::Heights { heights: Js::of(tile.heights()), cover: tile.cover().map(Js::of) },
        }
    }

    fn into_tile(self) -> Option<Arc<Tile>> {
        let texels = |column: Js<Float32Array>| Some(column.to_vec()).filter(|all| all.len() == TILE_SIZE * TILE_SIZE);
        match self {
            Self::Void => Some(Tile::void()),
            Self::Heights { heights, cover: None } => Some(Arc::new(Tile::new(texels(heights)?))),
            Self::Heights { heights, cover: Some(cover) } => {
                let (heights, cover) = (texels(heights)?, texels(cover)?);
                Some(Arc::new(Tile::layered(|index| (heights[index], cover[index]))))
            }
            Self::Things(_) | Self::Failed(_) => None,
        }
    }
}

/// What a terrain has, beside its bare ground. Only the modules read its members.
#[derive(Serialize, Deserialize, Tsify)]
#[tsify(type = "object")]
pub struct TerrainDescription {
    coverage: Coverage,
    town: Option<TownDescription>,
}

#[derive(Serialize, Deserialize)]
struct TownDescription {
    /// None if the backdrop is the bare ground.
    backdrop: Option<Coverage>,
    canopy: Option<Coverage>,
    woods: Option<Coverage>,
    /// None without things.
    all_drawn_from: Option<u8>,
    foliage: Foliage,
}

#[wasm_bindgen]
extern "C" {
    /// A request that is on its way to the other thread.
    type Request;

    #[wasm_bindgen(method, getter)]
    fn tile(this: &Request) -> Promise;

    #[wasm_bindgen(method, getter)]
    fn cancel(this: &Request) -> Function;
}

/// The way to the other thread.
struct Link {
    /// From a [`PartTile`] to a [`Request`].
    request: Function,
    /// As the other thread told it with its last answer.
    undelivered: RefCell<Vec<TerrainError>>,
    _release: OnDrop,
}

impl Link {
    async fn ask(&self, tile: PartTile) -> Result<Content, TerrainError> {
        let id = tile.id;
        let failed = |thrown| TerrainError::of_tile(id, message_of(thrown));
        let tile = tile.into_ts().map_err(|error| TerrainError::of_tile(id, error))?;
        let request: Request = self.request.call1(&JsValue::UNDEFINED, &tile.into()).map_err(failed)?.unchecked_into();
        let _cancel = OnDrop(request.cancel());
        let answer = JsFuture::from(request.tile()).await.map_err(failed)?;
        let RemoteTile { content, undelivered } = RemoteTile::from_js(answer).map_err(|_| damaged(id))?;
        self.undelivered.replace(undelivered);
        if let Content::Failed(error) = content { Err(error) } else { Ok(content) }
    }

    async fn things(&self, id: TileId, part: Part) -> Result<Vec<Arc<Thing>>, TerrainError> {
        let Content::Things(columns) = self.ask(PartTile { id, part, grid: None }).await? else {
            return Err(damaged(id));
        };
        columns.things().ok_or_else(|| damaged(id))
    }
}

/// Both sides are built from this file, so they disagree only if they are of different releases.
fn damaged(id: TileId) -> TerrainError {
    TerrainError::of_tile(id, "another thread's copy cannot be read; serve all of Shadecast's files from one release")
}

struct Remote {
    link: Rc<Link>,
    part: Part,
    coverage: Coverage,
    bare: Option<Terrain>,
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
        self.tile_on(None, id)
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        match self.coverage.data_zoom {
            Some(_) => self.tile_on(Some(grid.clone()), id),
            // Heights that come from no raster are interpolated in this thread, which spares the page that work.
            None => Box::pin(async { Ok(None) }),
        }
    }
}

impl Remote {
    fn tile_on(&self, grid: Option<DataGrid>, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        let content = self.link.ask(PartTile { id, part: self.part, grid });
        Box::pin(async move { content.await?.into_tile().ok_or_else(|| damaged(id)).map(Some) })
    }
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
        tell(&self.0, JsValue::UNDEFINED);
    }
}

#[wasm_bindgen]
impl WebTerrain {
    /// The terrain that another thread has described. `release` is called when its last user has gone.
    #[expect(clippy::arc_with_non_send_sync)]
    pub fn remote(
        description: Ts<TerrainDescription>,
        #[wasm_bindgen(unchecked_param_type = "(tile: PartTile) => { tile: Promise<RemoteTile>; cancel(): void }")]
        request: Function,
        release: Function,
        bare: Option<WebTerrain>,
    ) -> Result<WebTerrain, Thrown> {
        let link = Rc::new(Link { request, undelivered: RefCell::default(), _release: OnDrop(release) });
        let TerrainDescription { coverage, town } = description.to_rust()?;
        let bare = bare.map(|bare| bare.terrain);
        let part = |part, coverage, bare| Terrain::new(Remote { link: link.clone(), part, coverage, bare });
        let things = |all_drawn_from| {
            Arc::new(RemoteThings { link: link.clone(), cache: Cache::new(32), all_drawn_from }) as Arc<dyn Things>
        };
        let town = town.map(|town| {
            let backdrop = town.backdrop.map(|coverage| part(Part::Backdrop, coverage, bare.clone())).or(bare.clone());
            Ok::<_, Thrown>(Town {
                backdrop: backdrop.ok_or_else(|| Thrown::new("a town came from another thread without its ground"))?,
                things: town.all_drawn_from.map(things),
                canopy: town.canopy.map(|coverage| part(Part::Canopy, coverage, None)),
                woods: town.woods.map(|coverage| part(Part::Woods, coverage, None)),
                foliage: town.foliage,
            })
        });
        let layers = Layers {
            solids: part(Part::Solids, coverage.clone(), bare.clone()),
            overhead: Some(part(Part::Overhead, canopy_coverage(), None)),
        };
        Ok(part(Part::Whole, coverage, bare.clone()).with_town(town.transpose()?).with_layers(layers).into())
    }

    pub fn describe(&self) -> Result<Ts<TerrainDescription>, Thrown> {
        let of = |part: Option<&Terrain>| part.map(|part| part.coverage().clone());
        let town = self.terrain.town().map(|town| TownDescription {
            backdrop: of(Some(&town.backdrop).filter(|backdrop| !backdrop.is_bare())),
            canopy: of(town.canopy.as_ref()),
            woods: of(town.woods.as_ref()),
            all_drawn_from: town.things.as_ref().map(|things| things.all_drawn_from()),
            foliage: town.foliage,
        });
        Ok(TerrainDescription { coverage: self.terrain.coverage().clone(), town }.into_ts()?)
    }

    /// Answers another thread's request. It uses up this handle, so that the terrain's owner may free its own meanwhile.
    #[wasm_bindgen(js_name = intoRemoteTile)]
    pub async fn into_remote_tile(self, tile: Ts<PartTile>, stop: Promise) -> Result<Ts<RemoteTile>, Thrown> {
        unless(stop, async {
            let content = content_of(&self.terrain, tile.to_rust()?).await.unwrap_or_else(Content::Failed);
            Ok(RemoteTile { content, undelivered: self.terrain.undelivered() }.into_ts()?)
        })
        .await
    }
}

async fn content_of(terrain: &Terrain, PartTile { id, part, grid }: PartTile) -> Result<Content, TerrainError> {
    let town = terrain.town_so_far();
    let heights = match part {
        Part::Things => return Ok(Content::Things(ThingColumns::of(&terrain.things(id).await?))),
        Part::DrawnThings => return Ok(Content::Things(ThingColumns::of(&terrain.drawn_things(id).await?))),
        Part::Whole => Some(terrain.clone()),
        Part::Backdrop => Some(town.backdrop),
        Part::Canopy => town.canopy,
        Part::Woods => town.woods,
        Part::Solids => Some(terrain.layers().solids),
        Part::Overhead => terrain.layers().overhead,
    };
    let tile = heights.ok_or_else(|| damaged(id))?.tile_on(grid.as_ref(), id).await?;
    Ok(Content::of_tile(&tile))
}
