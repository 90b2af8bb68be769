//! What stands on the ground, kept apart from the heights that show it.
//!
//! | Part of a terrain | Holds | Serves |
//! |---|---|---|
//! | Its tiles | The top of all that is solid | Pictures, rasters, and lines of sight far from the eye |
//! | [`Terrain::things`] | Buildings and trees with their exact shapes | Lines of sight near the eye |
//! | The backdrop | Its tiles without those things | The same |
//! | [`Terrain::canopy`] | The top and the depth of every crown | Pictures and rasters |
//! | [`Layers`] | The solids, apart from the crowns and the raised parts that light passes beneath | The live picture |

mod bvh;
mod canopy;
mod clearing;
#[cfg(any(feature = "files", feature = "web-answers"))]
mod cloud;
#[cfg(any(feature = "files", feature = "web-answers"))]
mod decks;
mod foliage;
mod layers;
mod overlaid;
mod proposal;
mod trees;

use std::{
    collections::HashSet,
    sync::{Arc, OnceLock},
};

use futures::future::{try_join, try_join_all};

pub(crate) use self::bvh::{Crossing, Hit, Line, Roof, TileBvh, Wall};
pub(crate) use self::canopy::{coverage as canopy_coverage, is_evergreen, marked_depth};
#[cfg(any(feature = "files", feature = "web-answers"))]
pub(crate) use self::cloud::{CloudPart, RasterTiles};
#[doc(hidden)]
pub use self::layers::Layers;
pub(crate) use self::overlaid::unmeasured;
pub use self::{foliage::Foliage, proposal::Proposal, trees::Trees};
use super::{Shareable, Task, Terrain, TerrainError, Thing, Tile, buildings::Estimate, cache::Cache};
use crate::{
    geo::{Area, Mercator, TILE_SIZE, TileId, TileRange, texels_at},
    platform::offload,
};

/// From this zoom on a tile lists all its things, however small. Basemaps leave most out of coarser tiles.
pub(crate) const EXACT_ZOOM: u8 = 14;

/// The finest zoom at which the ground under a thing is looked up, so that its top is the same at all beyond.
pub(crate) const GROUND_ZOOM: u8 = 17;

/// Crowns cast shade within so many texels of [`EXACT_ZOOM`], about 1.5 km: for places, on maps and in the live picture.
pub(crate) const CROWN_REACH: f64 = 240.0;

/// Somewhere that things come from.
pub(crate) trait Things: Shareable {
    /// Those of [`Terrain::things`].
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>>;

    /// Those of them that the tile's heights show. A basemap may leave its own out of coarse tiles, to spare requests.
    fn drawn(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        self.within(id)
    }

    /// The zoom from which [`Things::drawn`] leaves none out.
    fn all_drawn_from(&self) -> u8 {
        0
    }

    /// As [`Terrain::undelivered`].
    fn undelivered(&self) -> Vec<TerrainError> {
        Vec::new()
    }
}

/// Those of some things that belong to a tile.
pub(crate) fn among(things: &[Arc<Thing>], id: TileId) -> Vec<Arc<Thing>> {
    let belongs = |thing: &&Arc<Thing>| thing.touches(id) && (id.z >= EXACT_ZOOM || thing.shows_at(id.z));
    things.iter().filter(belongs).cloned().collect()
}

impl Things for Vec<Arc<Thing>> {
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move { Ok(among(self, id)) })
    }
}

impl Things for [Arc<dyn Things>; 2] {
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move { Ok(<[_; 2]>::from(try_join(self[0].within(id), self[1].within(id)).await?).concat()) })
    }

    fn drawn(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move { Ok(<[_; 2]>::from(try_join(self[0].drawn(id), self[1].drawn(id)).await?).concat()) })
    }

    fn all_drawn_from(&self) -> u8 {
        self[0].all_drawn_from().max(self[1].all_drawn_from())
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.iter().flat_map(|things| things.undelivered()).collect()
    }
}

/// Another thing in the place of one, or none.
pub(crate) trait Change: Fn(&Arc<Thing>) -> Option<Arc<Thing>> + Shareable + 'static {}
impl<T: Fn(&Arc<Thing>) -> Option<Arc<Thing>> + Shareable + 'static> Change for T {}

struct Changed<F>(Arc<dyn Things>, F);

impl<F: Change> Things for Changed<F> {
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move { Ok(self.0.within(id).await?.iter().filter_map(&self.1).collect()) })
    }
}

/// The parts of a terrain beside its tiles.
#[derive(Clone)]
pub(crate) struct Town {
    pub backdrop: Terrain,
    pub things: Option<Arc<dyn Things>>,
    pub canopy: Option<Terrain>,
    /// The canopy without the trees that are things.
    pub woods: Option<Terrain>,
    pub foliage: Foliage,
}

impl Town {
    /// The same with more things.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub fn and(self, more: Arc<dyn Things>) -> Self {
        let things = self.things.map_or(more.clone(), |things| Arc::new([things, more]));
        Self { things: Some(things), ..self }
    }
}

/// A town, and the hierarchies that have been built of its tiles.
pub(super) struct Settled {
    town: Town,
    bvhs: Cache<Arc<TileBvh>>,
    layers: OnceLock<Layers>,
}

impl Terrain {
    /// The buildings and trees that reach into a tile. Below zoom 14, those smaller than a texel are left out.
    pub async fn things(&self, id: TileId) -> Result<Vec<Arc<Thing>>, TerrainError> {
        let Some(things) = self.town().and_then(|town| town.things.as_ref()) else { return Ok(Vec::new()) };
        things.within(id).await
    }

    /// Those of [`Terrain::things`] that the tile's heights or crowns show.
    pub(crate) async fn drawn_things(&self, id: TileId) -> Result<Vec<Arc<Thing>>, TerrainError> {
        let Some(things) = self.town().and_then(|town| town.things.as_ref()) else { return Ok(Vec::new()) };
        things.drawn(id).await
    }

    /// Whether any buildings or trees were added to it with their shapes.
    pub fn has_things(&self) -> bool {
        self.town().is_some_and(|town| town.things.is_some())
    }

    /// The metres above sea level of each thing's foot, over ground of a zoom; [`Tile::VOID`] where that is unknown.
    pub async fn bases(&self, things: &[Arc<Thing>], zoom: u8) -> Result<Vec<f32>, TerrainError> {
        let zoom = zoom.min(GROUND_ZOOM);
        let home = |thing: &Arc<Thing>| TileId::containing(Mercator(thing.anchor()), zoom);
        let homes: HashSet<_> = things.iter().filter(|thing| thing.foot().is_none()).map(home).collect();
        let ground = if homes.is_empty() { Default::default() } else { self.bare().tiles(homes).await? };
        let base = |thing: &Arc<Thing>| {
            let texel = (thing.anchor().fract_gl() * texels_at(zoom)).as_usizevec2() % TILE_SIZE;
            thing.foot().unwrap_or_else(|| ground[&home(thing)].row(texel.y)[texel.x])
        };
        Ok(things.iter().map(base).collect())
    }

    /// The crowns of its trees, which are not in its own tiles. A tile of the canopy has their tops above sea level,
    /// with voids between them, and their depths as its [cover](Tile::cover).
    pub fn canopy(&self) -> Option<&Terrain> {
        self.town()?.canopy.as_ref()
    }

    /// Its solids, apart from what has open space beneath it.
    #[doc(hidden)]
    pub fn layers(&self) -> Layers {
        match self.settled.as_deref() {
            Some(Settled { town: town @ Town { things: Some(things), .. }, layers, .. }) => {
                layers.get_or_init(|| Layers::of(town, things, self.coverage())).clone()
            }
            _ => Layers { solids: self.clone(), overhead: self.canopy().cloned() },
        }
    }

    /// The same with [layers](Terrain::layers) that another thread draws.
    #[cfg(all(feature = "web", target_arch = "wasm32"))]
    pub(crate) fn with_layers(self, layers: Layers) -> Self {
        if let Some(settled) = &self.settled {
            settled.layers.get_or_init(|| layers);
        }
        self
    }

    /// What light its crowns let through.
    pub fn foliage(&self) -> Foliage {
        self.town().map_or_else(Foliage::default, |town| town.foliage)
    }

    pub(crate) fn town(&self) -> Option<&Town> {
        self.settled.as_ref().map(|settled| &settled.town)
    }

    /// The same terrain, in which lines of sight meet other things near the eye. Its tiles stay as they are.
    pub(crate) fn with_things_changed(&self, change: impl Change) -> Self {
        let Some(town @ Town { things: Some(things), .. }) = self.town() else { return self.clone() };
        self.clone().with_town(Some(Town { things: Some(Arc::new(Changed(things.clone(), change))), ..town.clone() }))
    }

    /// The same with the buildings whose heights are guessed as high as an estimate has them.
    pub(crate) fn under(&self, estimate: Estimate) -> Self {
        self.with_things_changed(move |thing: &Arc<Thing>| match thing.rise(estimate) {
            0.0 => Some(thing.clone()),
            rise => Some(Arc::new((**thing).clone().with_height(thing.height + rise))),
        })
    }

    /// The buildings and trees that reach into an upright area, each once.
    pub(crate) async fn things_around(&self, area: Area) -> Result<Vec<Arc<Thing>>, TerrainError> {
        let tiles = try_join_all(TileRange::covering(area, EXACT_ZOOM).ids().map(|id| self.things(id))).await?;
        let mut met = HashSet::new();
        Ok(tiles
            .into_iter()
            .flatten()
            .filter(|thing| Area::between(thing.min, thing.max).touches(area) && met.insert(thing.id()))
            .collect())
    }

    /// Its town, or an empty one to add to.
    pub(crate) fn town_so_far(&self) -> Town {
        let foliage = Foliage::default();
        self.town().cloned().unwrap_or(Town {
            backdrop: self.clone(),
            things: None,
            canopy: None,
            woods: None,
            foliage,
        })
    }

    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub(crate) fn with_town(mut self, town: Option<Town>) -> Self {
        /// About 100 MB.
        const CACHED_PARTS: usize = 1 << 20;
        let bvhs = || Cache::weighing(CACHED_PARTS, |bvh: &Arc<TileBvh>| bvh.len() + CACHED_PARTS / 1024);
        self.settled = town.map(|town| Arc::new(Settled { town, bvhs: bvhs(), layers: OnceLock::new() }));
        self
    }

    /// The things of a tile on their ground, ready for lines of sight.
    pub(crate) async fn bvh(&self, id: TileId) -> Result<Arc<TileBvh>, TerrainError> {
        let terrain = self.clone();
        let request = async move {
            let things = terrain.things(id).await?;
            let bases = terrain.bases(&things, id.z).await?;
            let standing = things.into_iter().zip(bases).filter(|&(_, base)| Tile::is_ground(base)).collect();
            Ok(Arc::new(offload(move || TileBvh::new(id, standing)).await))
        };
        match &self.settled {
            Some(settled) => settled.bvhs.get(id, Box::pin(request)).await,
            None => request.await,
        }
    }
}
