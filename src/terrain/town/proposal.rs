//! Changes to a town: buildings and trees that are added, moved, lowered or removed.

use std::{collections::HashSet, sync::Arc};

use futures::future::{try_join, try_join_all};
use glam::DVec2;

use super::{EXACT_ZOOM, Things, Town, among, canopy, trees::trees_of};
use crate::{
    geo::{Area, Bounds, Mercator, TILE_SIZE, TileId, TileRange, texels_at},
    platform::offload,
    terrain::{
        Coverage, Surface, Task, Terrain, TerrainError, Thing, Tile,
        buildings::{
            self,
            features::{self, Feature},
            geojson, tags,
        },
    },
};

/// The most metres across an outline that changes things, and the farthest that a thing is moved.
const WIDEST: f64 = 2000.0;

/// The zoom at which rasters are examined: a texel is then 1.2 m at most.
const EXAMINED_ZOOM: u8 = 17;

/// What someone plans to do.
///
/// It is read from GeoJSON features whose property `kind` is `building`, `tree`, `remove`, `lower` or `move`.
#[derive(Clone, Debug, Default)]
pub struct Proposal {
    added: Vec<Thing>,
    changes: Vec<Change>,
}

#[derive(Clone, Debug)]
struct Change {
    /// Says which one it is in a warning.
    name: String,
    target: Target,
    /// Whether it is meant for trees, if it is not meant for all things.
    of_trees: Option<bool>,
    action: Action,
}

#[derive(Clone, Debug)]
enum Target {
    /// The things that stand over a position.
    At(DVec2),
    /// Those whose middle lies within an outline, and whatever rasters have there.
    Within(Thing),
}

#[derive(Clone, Copy, Debug)]
enum Action {
    /// To so many metres, which are 0 for a removal.
    Lower(f32),
    /// By a Mercator step.
    Move(DVec2),
}

impl Proposal {
    /// Reads the features that do not have `"existing": true`. Those of other kinds are passed over.
    pub fn from_geojson(bytes: &[u8]) -> Result<Self, TerrainError> {
        Self::read(bytes, false)
    }

    /// Reads those that do have it: what stands already, but is missing from the data or wrong in it.
    pub fn existing_in_geojson(bytes: &[u8]) -> Result<Self, TerrainError> {
        Self::read(bytes, true)
    }

    fn read(bytes: &[u8], existing: bool) -> Result<Self, TerrainError> {
        let mut proposal = Self::default();
        let mut add = |feature: Feature<'_>| match (feature.tag("existing") == "true") == existing {
            true => proposal.add(&feature),
            false => Ok(()),
        };
        features::each(bytes, &mut add).map_err(TerrainError::Proposal)?;
        Ok(proposal)
    }

    fn add(&mut self, feature: &Feature) -> Result<(), String> {
        let kind = feature.tag("kind").to_ascii_lowercase();
        let name = match feature.tag("name") {
            "" => format!("an unnamed `{kind}`"),
            name => format!("the `{kind}` called {name:.80}"),
        };
        let (height, before) = (tags::height(feature.tags), self.added.len() + self.changes.len());
        let metres = |key: &str| match feature.tag(key) {
            "" => Some(0.0),
            text => text.parse::<f64>().ok().filter(|metres| metres.abs() <= WIDEST),
        };
        match kind.as_str() {
            "building" if geojson::is_mesh(feature) => self.added.extend(geojson::mesh(feature)?),
            "building" => {
                let height = height.ok_or(format!("{name} needs a height of up to 1,000 m"))?;
                let polygons = feature.polygons()?.into_iter();
                self.added.extend(polygons.filter_map(|rings| geojson::building(rings, height, feature)));
            }
            "tree" => self.added.extend(trees_of(feature)?.0),
            "remove" | "lower" | "move" => {
                let outlines = feature.polygons()?.into_iter().filter_map(|rings| Thing::new(rings, 1.0));
                for target in feature.points()?.into_iter().map(Target::At).chain(outlines.map(Target::Within)) {
                    let per_unit = target.area().centre.to_lon_lat().metres_per_unit();
                    if (target.area().half_size * per_unit).max_element() > WIDEST / 2.0 {
                        return Err(format!("{name} is more than 2 km across"));
                    }
                    let action = match (kind.as_str(), metres("east").zip(metres("north"))) {
                        ("remove", _) => Action::Lower(0.0),
                        ("lower", _) => Action::Lower(height.ok_or(format!("{name} needs the new height"))?),
                        (_, Some((east, north))) => Action::Move(DVec2::new(east, -north) / per_unit),
                        _ => return Err(format!("{name} needs `east` and `north` in metres, 2,000 at most")),
                    };
                    let of_trees = ["building", "tree"].iter().position(|&what| what == feature.tag("what"));
                    self.changes.push(Change {
                        name: name.clone(),
                        target,
                        of_trees: of_trees.map(|at| at == 1),
                        action,
                    });
                }
            }
            _ => return Ok(()),
        }
        let is_read = self.added.len() + self.changes.len() > before;
        is_read.then_some(()).ok_or(format!("{name} has no usable geometry or size"))
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changes.is_empty()
    }

    /// The metres of the highest thing that it adds.
    pub(crate) fn highest(&self) -> f32 {
        self.added.iter().fold(0.0, |highest, thing| highest.max(thing.height))
    }

    /// The ground on which it adds or changes something.
    pub fn bounds(&self) -> Option<Bounds> {
        let changed = self.changes.iter().map(|change| Bounds::of(change.target.area()));
        buildings::bounds_of(&self.added).into_iter().chain(changed).reduce(Bounds::union)
    }
}

impl Target {
    fn area(&self) -> Area {
        match self {
            Self::At(at) => Area::between(*at, *at).grown(1e-9),
            Self::Within(outline) => Area::between(outline.min, outline.max),
        }
    }

    fn has(&self, thing: &Thing) -> bool {
        match self {
            Self::At(at) => thing.covers(*at),
            Self::Within(outline) => outline.covers(thing.middle()),
        }
    }
}

impl Terrain {
    /// This terrain as a proposal would leave it, and a warning for each of its changes that finds nothing to change.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub async fn with_proposal(&self, proposal: &Proposal) -> Result<(Terrain, Vec<String>), TerrainError> {
        if proposal.is_empty() {
            return Ok((self.clone(), Vec::new()));
        }
        let mut town = self.town_so_far();
        let (mut changed, mut warnings) = (Vec::<(u64, Thing)>::new(), Vec::new());
        for Change { name, target, of_trees, action } in &proposal.changes {
            let found = try_join_all(TileRange::covering(target.area(), EXACT_ZOOM).ids().map(|id| self.things(id)));
            let (mut seen, mut is_idle) = (HashSet::new(), true);
            for thing in found.await?.iter().flatten() {
                if !(target.has(thing)
                    && of_trees.is_none_or(|trees| trees == thing.is_tree())
                    && seen.insert(thing.id()))
                {
                    continue;
                }
                // A thing may be both lowered and moved.
                let earlier = changed.iter().position(|(id, _)| *id == thing.id());
                let so_far = earlier.map_or_else(|| Thing::clone(thing), |index| changed.swap_remove(index).1);
                changed.push(match *action {
                    Action::Lower(height) => (thing.id(), so_far.with_height(height)),
                    Action::Move(step) => (thing.id(), so_far.moved(step)),
                });
                is_idle = false;
            }
            if let (Target::Within(outline), &Action::Lower(height)) = (target, action) {
                is_idle &= !town.cut_rasters(outline, height, *of_trees).await?;
            }
            warnings.extend(is_idle.then(|| {
                format!(
                    "{name} finds nothing to change; what is only in a raster can be lowered or removed by an outline, \
                     if that raster is heights above the ground or is marked as a surface"
                )
            }));
        }

        let trunk = town.foliage.trunk as f32;
        let planted = |thing: &Thing| if thing.is_tree() { thing.clone().leafy(trunk) } else { thing.clone() };
        let gone = changed.iter().map(|(id, _)| *id).collect();
        let added = changed.into_iter().map(|(_, thing)| thing).chain(proposal.added.iter().map(planted));
        let added: Vec<_> = added.filter(|thing| thing.height > 0.0).map(Arc::new).collect();
        let has_crowns = town.canopy.is_some() || added.iter().any(|thing| thing.is_tree());
        let before = town.things.take().unwrap_or_else(|| Arc::new(Vec::new()));
        let things: Arc<dyn Things> = Arc::new(Amended { before, gone, added });
        town.canopy = has_crowns.then(|| canopy::of_things(town.backdrop.bare(), things.clone(), town.woods.clone()));
        let built = buildings::built_up(&town.backdrop, things.clone(), self.coverage());
        Ok((built.with_town(Some(town.and(things))), warnings))
    }
}

/// Things without some, and with others.
struct Amended {
    before: Arc<dyn Things>,
    gone: HashSet<u64>,
    added: Vec<Arc<Thing>>,
}

impl Amended {
    fn applied_to(&self, mut things: Vec<Arc<Thing>>, id: TileId) -> Vec<Arc<Thing>> {
        things.retain(|thing| self.gone.is_empty() || !self.gone.contains(&thing.id()));
        [things, among(&self.added, id)].concat()
    }
}

impl Things for Amended {
    fn within(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move { Ok(self.applied_to(self.before.within(id).await?, id)) })
    }

    fn drawn(&self, id: TileId) -> Task<'_, Result<Vec<Arc<Thing>>, TerrainError>> {
        Box::pin(async move { Ok(self.applied_to(self.before.drawn(id).await?, id)) })
    }

    fn all_drawn_from(&self) -> u8 {
        self.before.all_drawn_from()
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.before.undelivered()
    }
}

impl Town {
    /// Cuts what its rasters have within an outline down to a height. Returns whether there was anything.
    async fn cut_rasters(
        &mut self,
        outline: &Thing,
        height: f32,
        of_trees: Option<bool>,
    ) -> Result<bool, TerrainError> {
        let ground = self.backdrop.bare().clone();
        let street = match ground.coverage().is_surface {
            true => Some(lowest_along(&ground, outline).await?),
            false => None,
        };
        let cut = |base: &Terrain, bare: Option<Terrain>, is_canopy: bool| Cut {
            base: base.clone(),
            ground: ground.clone(),
            coverage: Coverage { min_zoom: 0, ..base.coverage().clone() },
            outline: Arc::new(outline.clone()),
            bare,
            street,
            height,
            is_canopy,
        };
        let mut has_cut = false;
        if let Some(woods) = self.woods.as_ref().filter(|_| of_trees != Some(false)) {
            let woods = cut(woods, None, true);
            has_cut |= woods.takes_any().await?;
            self.woods = Some(Terrain::new(woods));
        }
        if street.is_some() || !self.backdrop.is_bare() {
            // What is built on a cleared surface model stands on the clearing.
            let bare = if street.is_some() { Terrain::new(cut(&ground, None, false)) } else { ground.clone() };
            let solids = cut(&self.backdrop, (!self.backdrop.is_bare()).then_some(bare), false);
            has_cut |= solids.takes_any().await?;
            self.backdrop = Terrain::new(solids);
        }
        Ok(has_cut)
    }
}

/// The lowest level along an outline, which stands for the street where a surface model knows no bare ground.
async fn lowest_along(surface: &Terrain, outline: &Thing) -> Result<f32, TerrainError> {
    let (texels, mut lowest) = (texels_at(EXAMINED_ZOOM), f32::MAX);
    for [from, to] in outline.edges() {
        let steps = (from.distance(to) * texels).ceil();
        for at in (0..steps as u32).map(|step| from.lerp(to, f64::from(step) / steps)) {
            let tile = surface.tile(TileId::containing(Mercator(at), EXAMINED_ZOOM)).await?;
            let texel = (at * texels).as_usizevec2() % TILE_SIZE;
            lowest =
                Some(tile.row(texel.y)[texel.x]).filter(|&at| Tile::is_ground(at)).map_or(lowest, |at| lowest.min(at));
        }
    }
    Ok(lowest)
}

/// Heights that are cut down within an outline.
struct Cut {
    base: Terrain,
    ground: Terrain,
    bare: Option<Terrain>,
    coverage: Coverage,
    outline: Arc<Thing>,
    /// The level from which `height` counts, in place of the ground's.
    street: Option<f32>,
    height: f32,
    is_canopy: bool,
}

impl Cut {
    async fn takes_any(&self) -> Result<bool, TerrainError> {
        for id in TileRange::covering(Area::between(self.outline.min, self.outline.max), EXAMINED_ZOOM).ids() {
            let (before, after) = try_join(self.base.tile(id), self.cut(id)).await?;
            if before.heights().iter().zip(after.heights()).any(|(before, after)| before - after > 0.5) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn cut(&self, id: TileId) -> Result<Arc<Tile>, TerrainError> {
        let base = self.base.tile(id).await?;
        if !self.outline.touches(id) {
            return Ok(base);
        }
        let (ground, outline) = (self.ground.tile(id).await?, self.outline.clone());
        let Self { street, height, is_canopy, .. } = *self;
        let cut = move || {
            let mut limits = vec![f32::MAX; TILE_SIZE * TILE_SIZE];
            outline.fill(id, |run| run.for_each(|at| limits[at] = street.unwrap_or(ground.heights()[at]) + height));
            Tile::layered(|index| {
                let (top, cover) = (base.heights()[index], base.cover_at(index));
                match cover - (top - limits[index]).max(0.0) {
                    ..=0.0 if is_canopy => (Tile::VOID, 0.0),
                    cover => (top.min(limits[index]), cover.max(0.0)),
                }
            })
        };
        Ok(Arc::new(offload(cut).await))
    }
}

impl Surface for Cut {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        self.bare.as_ref()
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.base.undelivered()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { self.cut(id).await.map(Some) })
    }
}
