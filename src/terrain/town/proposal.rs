//! Changes to a town: buildings and trees that are added, moved, lowered or removed.

use std::{collections::HashSet, sync::Arc};

use futures::future::try_join_all;
use glam::DVec2;

use super::{EXACT_ZOOM, Things, among, canopy, trees::Size};
use crate::{
    geo::{Area, Bounds, Mercator, TileId, TileRange},
    terrain::{
        Task, Terrain, TerrainError, Thing,
        buildings::{
            self,
            features::{self, Feature},
            geojson, resting, tags,
        },
    },
};

/// The most metres across an outline that changes things, and the farthest that a thing is moved.
const WIDEST: f64 = 2000.0;

/// The kinds of drawn things that a study is about. They cast no shadow.
const STUDIED: [&str; 3] = ["window", "garden", "roof"];

/// What someone plans to do.
///
/// It is read from GeoJSON features whose property `kind` is `building`, `tree`, `remove`, `lower`, `move` or
/// `height`. A polygon with a height and any other kind, or none, is a building.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proposal {
    added: Vec<Thing>,
    changes: Vec<Change>,
    /// The features of no known kind that were taken for buildings, and those that were left out.
    taken_for_buildings: Vec<String>,
    left_out: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
struct Change {
    /// Says which one it is in a warning.
    name: String,
    target: Target,
    /// Whether it is meant for trees, if it is not meant for all things.
    of_trees: Option<bool>,
    action: Action,
}

#[derive(Clone, Debug, PartialEq)]
enum Target {
    /// The things that stand over a position.
    At(DVec2),
    /// Those whose middle lies within an outline, and whatever rasters have there.
    Within(Thing),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    /// Down to so many metres, which are 0 for a removal.
    Lower(f32),
    /// Up or down to so many metres.
    Height(f32),
    /// By a Mercator step.
    Move(DVec2),
}

impl Proposal {
    /// Reads the features that do not have `"existing": true`. Windows, gardens and roofs are passed over.
    pub fn from_geojson(bytes: &[u8]) -> Result<Self, TerrainError> {
        Self::read(bytes, false)
    }

    /// Reads those that do have it: what stands already, but is missing from the data or wrong in it.
    pub fn existing_in_geojson(bytes: &[u8]) -> Result<Self, TerrainError> {
        Self::read(bytes, true)
    }

    fn read(bytes: &[u8], existing: bool) -> Result<Self, TerrainError> {
        let mut proposal = Self::default();
        let mut add = |feature: Feature<'_>| match feature.tag("existing").eq_ignore_ascii_case("true") == existing {
            true => proposal.add(&feature),
            false => Ok(()),
        };
        features::each(bytes, &mut add).map_err(TerrainError::Proposal)?;
        resting::settle(&mut proposal.added);
        Ok(proposal)
    }

    fn add(&mut self, feature: &Feature) -> Result<(), String> {
        let kind = feature.tag("kind").to_ascii_lowercase();
        let name = match feature.tag("name") {
            "" if kind.is_empty() => "an unnamed feature".to_owned(),
            name if kind.is_empty() => format!("{name:.80}"),
            "" => format!("an unnamed `{kind}`"),
            name => format!("the `{kind}` called {name:.80}"),
        };
        let (height, before) = (tags::height(feature.tags), self.added.len() + self.changes.len());
        let metres = |key: &str| match feature.tag(key) {
            "" => Some(0.0),
            text => text.parse::<f64>().ok().filter(|metres| metres.abs() <= WIDEST),
        };
        match kind.as_str() {
            "building" => self.add_building(feature, &name)?,
            "tree" => self.added.extend(Size::of(feature, false).trees_of(feature)?),
            "remove" | "lower" | "height" | "move" => {
                let outlines = feature.polygons()?.into_iter().filter_map(|rings| Thing::new(rings, 1.0));
                for target in feature.points()?.into_iter().map(Target::At).chain(outlines.map(Target::Within)) {
                    let per_unit = target.area().centre.to_lon_lat().metres_per_unit();
                    if (target.area().half_size * per_unit).max_element() > WIDEST / 2.0 {
                        return Err(format!("{name} is more than 2 km across"));
                    }
                    let action = match (kind.as_str(), metres("east").zip(metres("north"))) {
                        ("remove", _) => Action::Lower(0.0),
                        ("lower", _) => Action::Lower(height.ok_or(format!("{name} needs the new height"))?),
                        ("height", _) => Action::Height(height.ok_or(format!("{name} needs the new height"))?),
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
            kind if STUDIED.contains(&kind) => return Ok(()),
            _ if geojson::is_mesh(feature) || (height > Some(0.0) && !feature.polygons()?.is_empty()) => {
                self.add_building(feature, &name)?;
                self.taken_for_buildings.push(name.clone());
            }
            _ => {
                self.left_out.push(name);
                return Ok(());
            }
        }
        let is_read = self.added.len() + self.changes.len() > before;
        is_read.then_some(()).ok_or(format!("{name} has no usable geometry or size"))
    }

    fn add_building(&mut self, feature: &Feature, name: &str) -> Result<(), String> {
        if geojson::is_mesh(feature) {
            self.added.extend(geojson::mesh(feature)?);
        } else {
            let height = tags::height(feature.tags).ok_or(format!("{name} needs a height of up to 1,000 m"))?;
            let (polygons, levels) =
                (feature.polygons()?.into_iter(), [tags::underside(feature.tags, Some(height)), height]);
            self.added.extend(polygons.filter_map(|rings| geojson::building(rings, levels, feature)));
        }
        Ok(())
    }

    /// What became of the features of no known kind.
    fn doubts(&self) -> Vec<String> {
        let fates = [
            (&self.left_out, "are left out; give each a kind such as building, tree, window or garden"),
            (&self.taken_for_buildings, "are taken for buildings, since they are polygons with a height"),
        ];
        let doubt = |(names, fate): (&Vec<String>, &str)| {
            Some(format!("{} of the features, such as {}, have no known kind, and {fate}", names.len(), names.first()?))
        };
        fates.into_iter().filter_map(doubt).collect()
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changes.is_empty()
    }

    /// Whether it plants any trees.
    pub(crate) fn has_trees(&self) -> bool {
        self.added.iter().any(Thing::is_tree)
    }

    /// Takes over the buildings and trees that another adds.
    pub(crate) fn add_things_of(&mut self, other: Self) {
        self.added.extend(other.added);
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

/// Positions within a thing, just beyond each border of the tile at `home` that it crosses.
fn seams(thing: &Thing, home: TileId) -> Vec<DVec2> {
    const STEPS: u32 = 32;
    let (min, max) = home.area().grown(1e-10).extent();
    let mut seams = Vec::new();
    for (axis, border) in [(0, min.x), (0, max.x), (1, min.y), (1, max.y)] {
        let mut along = (0..STEPS).map(|step| {
            let mut at = thing.min.lerp(thing.max, (f64::from(step) + 0.5) / f64::from(STEPS));
            at[axis] = border;
            at
        });
        seams.extend(along.find(|&at| thing.covers(at)));
    }
    seams
}

impl Terrain {
    /// The things that a change is aimed at. Vector tiles cut a building at their borders, and all its pieces count.
    async fn targeted(&self, target: &Target) -> Result<Vec<Arc<Thing>>, TerrainError> {
        let found = try_join_all(TileRange::covering(target.area(), EXACT_ZOOM).ids().map(|id| self.things(id)));
        let mut found: Vec<_> = found.await?.concat().into_iter().filter(|thing| target.has(thing)).collect();
        if let &Target::At(at) = target {
            let tile = |at| TileId::containing(Mercator(at), EXACT_ZOOM);
            let buildings = found.iter().filter(|thing| !thing.is_tree());
            for seam in buildings.flat_map(|thing| seams(thing, tile(at))).collect::<Vec<_>>() {
                let beyond = self.things(tile(seam)).await?;
                found.extend(beyond.into_iter().filter(|piece| !piece.is_tree() && piece.covers(seam)));
            }
        }
        let mut seen = HashSet::new();
        found.retain(|thing| seen.insert(thing.id()));
        Ok(found)
    }

    /// This terrain as a proposal would leave it. Warnings name the features of no known kind, and each change that
    /// finds nothing to change.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
    pub async fn with_proposal(&self, proposal: &Proposal) -> Result<(Terrain, Vec<String>), TerrainError> {
        if proposal.is_empty() {
            return Ok((self.clone(), proposal.doubts()));
        }
        let mut town = self.town_so_far();
        let (mut changed, mut warnings) = (Vec::<(u64, Thing)>::new(), proposal.doubts());
        for Change { name, target, of_trees, action } in &proposal.changes {
            let (mut is_idle, mut is_low_already) = (true, false);
            let is_meant = |thing: &&Arc<Thing>| of_trees.is_none_or(|trees| trees == thing.is_tree());
            for thing in self.targeted(target).await?.iter().filter(is_meant) {
                if matches!(*action, Action::Lower(height) if height >= thing.height) {
                    is_low_already = true;
                    continue;
                }
                // A thing may be both lowered and moved.
                let earlier = changed.iter().position(|(id, _)| *id == thing.id());
                let so_far = earlier.map_or_else(|| Thing::clone(thing), |index| changed.swap_remove(index).1);
                changed.push(match *action {
                    Action::Lower(height) | Action::Height(height) => (thing.id(), so_far.with_height(height)),
                    Action::Move(step) => (thing.id(), so_far.moved(step)),
                });
                is_idle = false;
            }
            if let (Target::Within(outline), &(Action::Lower(height) | Action::Height(height))) = (target, action) {
                is_idle &= !town.cut_rasters(outline, height, *of_trees).await?;
            }
            warnings.extend(is_idle.then(|| match is_low_already {
                true => {
                    format!("{name} changes nothing, since what it marks is no higher than that; give a lower height")
                }
                false => format!(
                    "{name} finds nothing to change; what is only in a raster can be lowered or removed by an outline, \
                     if that raster is heights above the ground or is marked as a surface"
                ),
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
