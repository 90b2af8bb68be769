//! Gathers the buildings and trees around some points, as far from each as a place's rays meet them.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use glam::Vec2;

use super::{
    Bvhs, Footing, Frame, Layer, Obstacles, Woods,
    parts::{GROUNDED, Part},
};
use crate::{
    geo::{Area, Mercator, TileId, TileRange, texels_at},
    parallel::compute,
    terrain::{
        Terrain, TerrainError, Thing, Tile,
        town::{EXACT_ZOOM, GROUND_ZOOM},
    },
    visibility::patch::RING_REACH,
};

/// Each **level** has the things within the ring of one zoom, on ground of that zoom. Beyond zoom 14 those are only the
/// buildings that are large enough to be listed there, and tall enough to matter.
const LEVELS: [u8; 5] = [GROUND_ZOOM, EXACT_ZOOM, 13, 12, 11];

/// A distant building matters if its height is this share of its distance: 0.25°, or the sun's radius.
const LEAST_SLOPE: f32 = 0.0044;

/// Things, each with the level of its foot.
type Standing = Vec<(Arc<Thing>, f32)>;

impl Frame {
    /// The ground between two corners, and so many metres around.
    pub(super) fn area(&self, [min, max]: [Vec2; 2], margin: f64) -> Area {
        let position = |metres| self.centre.0 + metres / self.metres;
        Area::between(position(min.as_dvec2() - margin), position(max.as_dvec2() + margin))
    }

    fn is_near(&self, thing: &Thing, [min, max]: [Vec2; 2], metres: f32) -> bool {
        self.offset(thing.max).cmpge(min - metres).all() && self.offset(thing.min).cmple(max + metres).all()
    }
}

/// The things of one level around the points between two corners.
async fn standing(
    terrain: &Terrain,
    zoom: u8,
    range: [f32; 2],
    frame: &Frame,
    corners: [Vec2; 2],
) -> Result<Standing, TerrainError> {
    let ids = TileRange::covering(frame.area(corners, range[1].into()), zoom.min(EXACT_ZOOM)).ids();
    let (mut met, mut by_ground) = (HashSet::new(), BTreeMap::<_, Vec<_>>::new());
    for thing in try_join_all(ids.map(|id| terrain.things(id))).await?.into_iter().flatten() {
        let matters = zoom >= EXACT_ZOOM || (!thing.is_tree() && thing.height > range[0] * LEAST_SLOPE);
        if matters && frame.is_near(&thing, corners, range[1]) && met.insert(Arc::as_ptr(&thing) as usize) {
            by_ground.entry(TileId::containing(Mercator(thing.middle()), zoom - 2)).or_default().push(thing);
        }
    }
    // The ground is read a few tiles at a time, which bounds memory.
    let stand = |things: Vec<Arc<Thing>>| async move {
        let bases = terrain.bases(&things, zoom).await?;
        Ok::<Standing, _>(things.into_iter().zip(bases).filter(|&(_, base)| Tile::is_ground(base)).collect())
    };
    stream::iter(by_ground.into_values()).map(stand).buffered(4).try_concat().await
}

fn layer_of(thing: &Thing, part: &Part) -> Layer {
    match thing.is_tree() {
        false if part.depth == GROUNDED => Layer::Ground,
        false => Layer::Solids,
        true if thing.is_evergreen() => Layer::Evergreens,
        true => Layer::Crowns,
    }
}

impl Obstacles {
    /// All that can shade the points between two corners, if there is anything, and the roofs among those points:
    /// the things of a `town`, and the crowns of a canopy at a zoom.
    pub async fn load(
        town: Option<&Terrain>,
        canopy: Option<(&Terrain, u8)>,
        frame: Frame,
        corners: [Vec2; 2],
    ) -> Result<Option<(Self, Footing)>, TerrainError> {
        let (mut levels, mut near) = (Vec::new(), 0.0);
        for (town, zoom) in town.into_iter().flat_map(|town| LEVELS.map(|zoom| (town, zoom))) {
            let range = [near, (RING_REACH * frame.metres.x / texels_at(zoom)) as f32];
            levels.push((range, standing(town, zoom, range, &frame, corners).await?));
            near = range[1];
        }
        let woods = match canopy {
            Some((canopy, zoom)) => Woods::load(canopy, zoom, &frame, corners).await?,
            None => None,
        };
        if woods.is_none() && levels.iter().all(|(_, standing)| standing.is_empty()) {
            return Ok(None);
        }
        let build = move || {
            let underfoot = levels.iter().take(1).flat_map(|(_, standing)| standing);
            let underfoot = underfoot.filter(|(thing, _)| !thing.is_tree() && frame.is_near(thing, corners, 0.1));
            (Self::of(&levels, woods, &frame), Footing::new(underfoot, &frame))
        };
        Ok(Some(compute(build).await))
    }

    fn of(levels: &[([f32; 2], Standing)], woods: Option<Woods>, frame: &Frame) -> Self {
        // Whatever stands is met before what hangs, so that the skyline does not depend on the order of meeting.
        let of_level = |(_, standing): &(_, Standing)| {
            let (mut by_layer, mut parts) = (<[Vec<Part>; 4]>::default(), Vec::new());
            for (thing, base) in standing {
                Part::cut(thing, *base, frame, &mut parts);
                parts.drain(..).for_each(|part| by_layer[layer_of(thing, &part) as usize].push(part));
            }
            by_layer
        };
        let (parts, mut bvhs) = (levels.iter().map(of_level).collect::<Vec<_>>(), Bvhs::default());
        for layer in [Layer::Ground, Layer::Solids, Layer::Evergreens, Layer::Crowns] {
            levels.iter().zip(&parts).for_each(|((range, _), parts)| bvhs.add(&parts[layer as usize], layer, *range));
        }
        let has = |layer: Layer| bvhs.trees.iter().any(|tree| tree.layer == layer);
        let has_solids = has(Layer::Solids);
        let has_evergreens = has(Layer::Evergreens) || woods.as_ref().is_some_and(|woods| woods.has_evergreens);
        let has_crowns = has_evergreens || has(Layer::Crowns) || woods.is_some();
        // Each layer takes only what the later ones leave, so a solid needs them all.
        let layers = [
            (Layer::Ground, true),
            (Layer::Solids, has_solids),
            (Layer::Evergreens, has_evergreens || (has_solids && has_crowns)),
            (Layer::Crowns, has_crowns),
        ];
        Self { layers: layers.into_iter().filter(|layer| layer.1).map(|layer| layer.0).collect(), bvhs, woods }
    }
}
