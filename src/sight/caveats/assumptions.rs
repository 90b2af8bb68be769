//! What an answer takes for granted: how fine the elevation is, which heights are guessed, and what is not there.

use std::collections::{BTreeSet, HashSet};

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::{
    geo::{Area, LonLat, TileId, TileRange, texels_at},
    golden,
    sight::SightError,
    terrain::{Guess, Terrain, Thing},
};

/// So many places stand for all of an answer's, each with the buildings in the tiles within so many metres of it.
const SAMPLED_PLACES: usize = 16;
const NEARBY: f64 = 100.0;

/// The finest zoom of the tiles in which buildings are counted. They are 600 m across at most.
const FINEST_ZOOM: u8 = 16;

/// Something that an answer takes for granted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Assumption {
    /// `elevation-cells`, `solid-heights`, `guessed-heights`, `default-heights`, `no-buildings`, `no-trees`, `leaves` or
    /// `clear-sky`.
    #[cfg_attr(
        target_arch = "wasm32",
        tsify(type = "'elevation-cells' | 'solid-heights' | 'guessed-heights' | 'default-heights' | 'no-buildings' \
            | 'no-trees' | 'leaves' | 'clear-sky'")
    )]
    pub code: String,
    /// A whole sentence.
    pub sentence: String,
}

impl Assumption {
    pub(crate) fn clear_sky() -> Self {
        Self { code: "clear-sky".into(), sentence: "Energy is for a sky that is always clear.".into() }
    }

    /// Some assumptions as one line of text.
    pub fn line(assumptions: &[Self]) -> String {
        assumptions.iter().map(|assumption| assumption.sentence.as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// The buildings that an answer depends on.
#[derive(Default)]
pub(crate) struct BuildingCount {
    buildings: usize,
    guessed: usize,
    /// The buildings that have the height which the user gave for all without one, and that height.
    by_default: usize,
    default_height: f32,
}

impl BuildingCount {
    pub fn add(&mut self, guess: Option<Guess>) {
        self.buildings += 1;
        match guess {
            Some(Guess { low, high }) if low < high => self.guessed += 1,
            Some(Guess { low, .. }) => (self.by_default, self.default_height) = (self.by_default + 1, low),
            None => {}
        }
    }

    /// What an answer around a place assumes, if these are its buildings.
    pub fn assumptions(&self, terrain: &Terrain, place: LonLat) -> Vec<Assumption> {
        let Self { buildings, guessed, by_default, default_height } = *self;
        let ground = terrain.bare().coverage().part_at(place);
        let has_heights = !terrain.town_so_far().backdrop.is_bare();
        let is_solid = ground.is_surface || has_heights;
        let solids = match ground.is_cloud {
            true => "Roofs, trees and bridges are as the point cloud found them. Under a roof all is solid.",
            false => "Roofs and treetops in the rasters are solid.",
        };
        let some = |count: usize| match buildings {
            1 => "The one building nearby".into(),
            _ if count == buildings => format!("Each of the {buildings} buildings nearby"),
            _ => format!("{count} of the {buildings} buildings nearby"),
        };
        let verb = |count: usize| if count == 1 || count == buildings { ["has", "is"] } else { ["have", "are"] };
        let [in_leaf, bare] = terrain.foliage().transmission.map(|share| (100.0 * share).round());
        let is_wooded = terrain.canopy().is_some();
        let no_buildings =
            if terrain.has_things() { "No buildings are counted nearby." } else { "No buildings are added." };
        let sentences = [
            ("elevation-cells", Some(cells(terrain, place))),
            ("solid-heights", is_solid.then(|| solids.into())),
            (
                "guessed-heights",
                (guessed > 0).then(|| format!("{} {} a guessed height.", some(guessed), verb(guessed)[0])),
            ),
            (
                "default-heights",
                (by_default > 0).then(|| {
                    format!("{} {} taken to be {default_height} m high.", some(by_default), verb(by_default)[1])
                }),
            ),
            ("no-buildings", (buildings == 0 && !is_solid).then(|| no_buildings.into())),
            ("no-trees", (!is_wooded && !is_solid).then(|| "No trees are added.".into())),
            (
                "leaves",
                is_wooded.then(|| format!("Trees let {in_leaf}% of the light through in leaf, and {bare}% when bare.")),
            ),
        ];
        let stated =
            |(code, sentence): (&str, Option<String>)| Some(Assumption { code: code.into(), sentence: sentence? });
        sentences.into_iter().filter_map(stated).collect()
    }
}

fn cells(terrain: &Terrain, place: LonLat) -> String {
    let ground = terrain.bare().coverage().part_at(place);
    let metres = |size: f64| if size < 10.0 { (size * 10.0).round().max(1.0) / 10.0 } else { size.round() };
    match ground.cell_size.map(metres) {
        Some(size) if ground.bounds.is_none() => {
            format!("The elevation has cells of about {size} m, or finer in places.")
        }
        Some(size) => format!("The elevation has cells of {size} m."),
        None => {
            let texel = place.metres_per_unit().x / texels_at(ground.max_zoom);
            format!("The elevation has cells of {} m or more.", metres(texel))
        }
    }
}

/// What an answer at a terrain zoom assumes around `count` places. Of more than 16 it looks at a sample.
pub async fn assumptions(
    terrain: &Terrain,
    (count, place): (usize, impl Fn(usize) -> LonLat),
    zoom: u8,
) -> Result<Vec<Assumption>, SightError> {
    let places: Vec<_> =
        golden::sample(count, SAMPLED_PLACES).map(place).filter_map(|at| LonLat::new(at.lon, at.lat).ok()).collect();
    let near = |place: &LonLat| {
        let area =
            Area::between(place.to_mercator().0, place.to_mercator().0).grown(NEARBY / place.metres_per_unit().x);
        TileRange::covering(area, zoom.min(FINEST_ZOOM)).ids()
    };
    let ids: BTreeSet<_> = places.iter().flat_map(near).collect();
    let things = try_join_all(ids.into_iter().map(|id| terrain.things(id))).await?.concat();
    Ok(places
        .first()
        .map_or(Vec::new(), |&place| building_count(things.iter().map(|thing| &**thing)).assumptions(terrain, place)))
}

/// What a picture or a map of an area assumes, at a terrain zoom.
pub async fn assumptions_of_area(terrain: &Terrain, area: Area, zoom: u8) -> Result<Vec<Assumption>, SightError> {
    let range = TileRange::covering(area, zoom.min(FINEST_ZOOM));
    let size = range.size().as_usizevec2();
    let tile = |index: usize| {
        TileId::wrapped(range.zoom, range.min + glam::USizeVec2::new(index % size.x, index / size.x).as_ivec2())
    };
    let ids = golden::sample(size.element_product(), 4 * SAMPLED_PLACES).filter_map(tile);
    let things = try_join_all(ids.map(|id| terrain.drawn_things(id))).await?.concat();
    Ok(building_count(things.iter().map(|thing| &**thing)).assumptions(terrain, area.centre.to_lon_lat()))
}

fn building_count<'a>(things: impl Iterator<Item = &'a Thing>) -> BuildingCount {
    let (mut building_count, mut seen) = (BuildingCount::default(), HashSet::new());
    things
        .filter(|thing| !thing.is_tree() && seen.insert(thing.id()))
        .for_each(|thing| building_count.add(thing.guess));
    building_count
}
