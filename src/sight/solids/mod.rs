//! The buildings that a question about roofs or facades is about, with their shapes in metres.

pub mod planes;

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use glam::{DVec2, DVec3};

use super::SightError;
use crate::{
    geo::{Area, Local, LonLat, Mercator, TileId, triangles_of},
    terrain::{Buildings, Terrain, Thing, Tile},
};

/// The most metres across the ground that is asked about.
const WIDEST: f64 = 50_000.0;

/// Neighbours are looked up together within a tile of this zoom: 600 m at most.
const GROUP_ZOOM: u8 = 16;

/// Which buildings are meant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Chosen {
    /// The one at each of some places.
    At(Vec<LonLat>),
    /// Those whose middles lie within some ground.
    Within(Area),
    /// Those within some outlines, whose names they get. An outline in which the scene has none stands as it is.
    Outlines(Vec<Arc<Thing>>),
}

/// A thing on its ground.
#[derive(Clone)]
pub struct Solid {
    pub thing: Arc<Thing>,
    /// Metres above sea level of its foot.
    pub base: f64,
}

/// One chosen building.
#[derive(Clone)]
pub struct Building {
    /// The thing that was chosen, or the outline.
    pub outline: Arc<Thing>,
    /// What the scene has there.
    pub parts: Vec<Solid>,
    /// Those, and all others nearby.
    pub around: Arc<[Solid]>,
}

impl Chosen {
    /// The ground that they lie on.
    pub fn area(&self) -> Area {
        match self {
            Self::At(places) => Area::around(places.iter().map(|place| place.to_mercator().0)),
            Self::Within(area) => *area,
            Self::Outlines(outlines) => Area::around(outlines.iter().flat_map(|outline| [outline.min, outline.max])),
        }
    }

    /// Each of them that the terrain has as a thing, or that has an outline.
    pub(super) async fn buildings(&self, terrain: &Terrain) -> Result<Vec<Building>, SightError> {
        let outlines = self.outlines(terrain).await?;
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (index, outline) in outlines.iter().enumerate() {
            groups.entry(TileId::containing(Mercator(outline.middle()), GROUP_ZOOM)).or_default().push(index);
        }
        let (mut found, mut taken) = (vec![None; outlines.len()], HashSet::new());
        for indices in groups.values() {
            let area = Area::around(indices.iter().flat_map(|&index| [outlines[index].min, outlines[index].max]));
            let around: Arc<[_]> = solids(terrain, area).await?.into();
            let whole = |&index: &usize| (index, outlines[index].id(), outlines[index].area());
            let candidates: Vec<_> = indices.iter().map(whole).collect();
            for &index in indices {
                let outline = outlines[index].clone();
                found[index] = Some(Building { outline, parts: Vec::new(), around: around.clone() });
            }
            for solid in around.iter() {
                let (id, inside, area) = (solid.thing.id(), solid.thing.inside(), solid.thing.area());
                let holders = candidates.iter().filter(|&&(index, own, _)| match self {
                    Self::Outlines(_) => solid.touches(&outlines[index]) && outlines[index].covers(inside),
                    _ => id == own,
                });
                // A tower and the hall around it lie within each other's outlines: each goes to the one of its size.
                let holder = holders.min_by(|a, b| (a.2 - area).abs().total_cmp(&(b.2 - area).abs()));
                if let Some(building) = holder.filter(|_| taken.insert(id)).and_then(|it| found[it.0].as_mut()) {
                    building.parts.push(solid.clone());
                }
            }
        }
        Ok(found.into_iter().flatten().collect())
    }

    async fn outlines(&self, terrain: &Terrain) -> Result<Vec<Arc<Thing>>, SightError> {
        let mut things = Vec::new();
        match self {
            Self::Outlines(outlines) => return Ok(outlines.clone()),
            Self::Within(area)
                if 2.0 * area.half_size.max_element() * area.centre.to_lon_lat().metres_per_unit().x > WIDEST =>
            {
                return Err(SightError::OutOfRange(
                    "the buildings may lie 50 km apart at most; give smaller bounds".into(),
                ));
            }
            Self::Within(area) => {
                things = terrain.things_around(*area).await?;
                things.retain(|thing| area.contains(Mercator(thing.middle())));
            }
            Self::At(places) => {
                for place in places.iter().map(|place| place.to_mercator().0) {
                    let near = terrain.things_around(Area::between(place, place).grown(1e-9)).await?;
                    things.extend(near.into_iter().filter(|thing| thing.covers(place)));
                }
            }
        }
        let mut met = HashSet::new();
        things.retain(|thing| is_building(thing) && met.insert(thing.id()));
        Ok(things)
    }
}

fn is_building(thing: &Thing) -> bool {
    !thing.is_tree() && thing.name != Thing::BRIDGE
}

/// The buildings that reach into an area, unless their ground is unknown.
pub async fn solids(terrain: &Terrain, area: Area) -> Result<Vec<Solid>, SightError> {
    let mut things = terrain.things_around(area).await?;
    things.retain(|thing| is_building(thing));
    let bases = terrain.bases(&things, terrain.coverage().max_zoom).await?;
    let standing = things.into_iter().zip(bases).filter(|&(_, base)| Tile::is_ground(base));
    Ok(standing.map(|(thing, base)| Solid { thing, base: base.into() }).collect())
}

/// A terrain in which the outlines of some buildings stand, as far as it has nothing there.
pub fn with_outlines<'a>(terrain: &Terrain, buildings: impl Iterator<Item = &'a Building>) -> Terrain {
    let missing: Vec<_> = buildings.filter(|it| it.parts.is_empty()).map(|it| (*it.outline).clone()).collect();
    if missing.is_empty() { terrain.clone() } else { terrain.with_buildings(Buildings::of_things(missing)) }
}

impl Building {
    /// What its source calls it, or else its number from 1.
    pub fn name(&self, index: usize) -> String {
        if self.outline.name.is_empty() { (index + 1).to_string() } else { self.outline.name.clone() }
    }

    pub fn frame(&self) -> Local {
        Local::around(self.outline.middle())
    }

    pub fn has_meshes(&self) -> bool {
        self.parts.iter().any(Solid::is_mesh)
    }
}

impl Solid {
    pub fn is_mesh(&self) -> bool {
        !self.thing.triangles().is_empty()
    }

    /// Whether the rectangles around it and around another thing overlap.
    pub fn touches(&self, other: &Thing) -> bool {
        Area::between(self.thing.min, self.thing.max).touches(Area::between(other.min, other.max))
    }

    /// A mesh's triangles, or those of a prism's top, in metres east, north and above the sea.
    pub fn triangles(&self, frame: &Local) -> Vec<[DVec3; 3]> {
        let placed = |corner: DVec3| frame.metres_to(corner.truncate()).extend(self.base + corner.z);
        let top =
            |ring: &Vec<DVec2>| ring.iter().map(|corner| placed(corner.extend(self.thing.height.into()))).collect();
        match self.thing.triangles() {
            [] => triangles_of(&Vec::from_iter(self.thing.rings().iter().map(top))),
            triangles => triangles.iter().map(|corners| corners.map(placed)).collect(),
        }
    }

    /// The two triangles of each of a prism's walls, as [`Solid::triangles`] has them. They begin `depth` metres
    /// below its foot, unless it is raised.
    pub fn walls(&self, frame: &Local, depth: f64) -> impl Iterator<Item = [[DVec3; 3]; 2]> {
        let [low, high] = [self.thing.underside().map_or(-depth, f64::from), self.thing.height.into()]
            .map(|metres| self.base + metres);
        self.thing.edges().filter(|_| !self.is_mesh()).map(move |ends| {
            let [from, to] = ends.map(|end| frame.metres_to(end));
            [
                [from.extend(low), to.extend(low), to.extend(high)],
                [from.extend(low), to.extend(high), from.extend(high)],
            ]
        })
    }
}
