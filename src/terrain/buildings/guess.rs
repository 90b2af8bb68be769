//! Heights for buildings that state none, from the mapped buildings that are nearest in place and in footprint.

use geo_index::rtree::{RTree, RTreeBuilder, RTreeIndex, sort::HilbertSort};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Thing, resting, tags, thing::ROOF_DEPTH};
use crate::geo::Mercator;

/// The metres that OpenMapTiles gives a building whose height nobody has mapped.
pub const PLACEHOLDER: f32 = 5.0;

/// So many similar neighbours make a guess, out of so many mapped buildings that are nearest, within so many metres.
const NEIGHBOURS: usize = 7;
const CANDIDATES: usize = 64;
const FARTHEST: f64 = 1000.0;

/// A neighbour with twice or half the footprint is as unlike as one that is so many metres farther away.
const METRES_PER_DOUBLING: f64 = 200.0;

/// A building with over so many times the footprint says nothing of another: a church is no guide to cottages.
const MOST_UNLIKE: f64 = 3.0;

/// A footprint of fewer square metres is a shed or a garage. Mapped buildings that small are mostly towers.
const SHED: f64 = 35.0;

/// The metres of a roof without walls that states none, and the most that it probably has.
const OPEN_ROOF: [f32; 2] = [4.0, 6.0];

/// A raised part that states only where it begins is so many metres deep at least.
const STOREY: f32 = 3.0;

/// The metres between which the height of a building probably lies, where its source does not give it. They are equal
/// if the user has named one height for all such buildings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    /// The lower end.
    pub low: f32,
    /// The upper end.
    pub high: f32,
}

/// Which heights the buildings with a [`Guess`] are given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Estimate {
    Low,
    #[default]
    Likely,
    High,
}

impl Thing {
    /// The metres by which its top lies higher under an estimate.
    pub(crate) fn rise(&self, estimate: Estimate) -> f32 {
        match (self.guess, estimate) {
            (Some(guess), Estimate::Low) => guess.low - self.height,
            (Some(guess), Estimate::High) => guess.high - self.height,
            _ => 0.0,
        }
    }
}

/// What a source says of a building's height.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stated {
    Mapped,
    Missing,
    /// It stays as it is, but is probably a placeholder.
    Suspect,
}

/// The building of an outline whose `tags` state no height. It awaits [`completed`].
pub fn unmeasured(rings: Vec<Vec<DVec2>>, tags: &[(&str, &str)], given: Option<f32>) -> Option<Thing> {
    let underside = tags::underside(tags, None);
    if tags::is_open_roof(tags) {
        let height = if underside > 0.0 { underside + ROOF_DEPTH } else { given.unwrap_or(OPEN_ROOF[0]) };
        let mut roof = Thing::new(rings, height)?.raised(height - ROOF_DEPTH);
        roof.guess = Some(Guess { low: height, high: if given.is_some() { height } else { height.max(OPEN_ROOF[1]) } });
        return Some(roof);
    }
    let height = given.unwrap_or(PLACEHOLDER);
    Some(Thing::new(rings, if underside > 0.0 { height.max(underside + STOREY) } else { height })?.raised(underside))
}

/// The buildings, of which those without a height get the one that is `given`, or else a guess. Raised parts come to
/// rest on what is beneath them.
pub fn completed(buildings: Vec<(Thing, Stated)>, given: Option<f32>) -> Vec<Thing> {
    let is_mapped = |(_, stated): &&(Thing, Stated)| *stated == Stated::Mapped;
    let has_doubts = !buildings.iter().all(|building| is_mapped(&building));
    let mapped = Mapped::new(buildings.iter().filter(|_| has_doubts).filter(is_mapped).map(|(thing, _)| thing));
    let complete = |(mut thing, stated): (Thing, Stated)| {
        let least = thing.underside().map_or(0.0, |underside| underside + STOREY);
        let [low, height, high] = match (stated, given) {
            _ if thing.guess.is_some() => return thing,
            (Stated::Mapped, _) => return thing,
            (Stated::Missing, Some(height)) => [height.max(least); 3],
            (Stated::Missing, None) => mapped.heights_like(&thing).map(|height| height.max(least)),
            (Stated::Suspect, _) => {
                let [low, _, high] = mapped.heights_like(&thing);
                [low.max(least).min(thing.height), thing.height, high.max(thing.height)]
            }
        };
        (thing.height, thing.guess) = (height, Some(Guess { low, high }));
        thing
    };
    let mut things: Vec<_> = buildings.into_iter().map(complete).collect();
    resting::settle(&mut things);
    things
}

/// The low, the likely and the high metres of a building with a footprint, where no neighbour tells.
fn usual_heights(area: f64) -> [f32; 3] {
    match area {
        ..SHED => [2.5, 3.0, 5.0],
        ..200.0 => [4.0, 8.0, 13.0],
        _ => [6.0, 10.0, 19.0],
    }
}

/// The buildings whose heights are known.
struct Mapped {
    /// None if there are none.
    index: Option<RTree<f64>>,
    buildings: Vec<Known>,
}

struct Known {
    middle: DVec2,
    area: f64,
    height: f32,
}

impl Mapped {
    fn new<'a>(things: impl Iterator<Item = &'a Thing>) -> Self {
        let known = things.map(|thing| Known { middle: thing.middle(), area: thing.area(), height: thing.height });
        let buildings: Vec<_> = known.filter(|known| known.area >= SHED).collect();
        let index = (!buildings.is_empty()).then(|| {
            let mut index = RTreeBuilder::new(buildings.len() as u32);
            for Known { middle, .. } in &buildings {
                index.add(middle.x, middle.y, middle.x, middle.y);
            }
            index.finish::<HilbertSort>()
        });
        Self { index, buildings }
    }

    /// The second lowest, the median and the second highest of the similar neighbours' heights.
    fn heights_like(&self, thing: &Thing) -> [f32; 3] {
        let (middle, area) = (thing.middle(), thing.area());
        let usual = usual_heights(area);
        let Some(index) = self.index.as_ref().filter(|_| area >= SHED) else { return usual };
        let metres = Mercator(middle).to_lon_lat().metres_per_unit().x;
        let mut similar: Vec<_> = (index.neighbors(middle.x, middle.y, Some(CANDIDATES), None).into_iter())
            .filter_map(|number| {
                let other = &self.buildings[number as usize];
                let distance = other.middle.distance(middle) * metres;
                let doublings = (other.area / area).log2().abs();
                let unlikeness = distance.hypot(doublings * METRES_PER_DOUBLING);
                (distance <= FARTHEST && doublings <= MOST_UNLIKE.log2()).then_some((unlikeness, other.height))
            })
            .collect();
        similar.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        // The usual height stands in for each neighbour that is lacking.
        let ranked = |rank: usize, usual: f32| {
            let mut heights: [f32; NEIGHBOURS] = std::array::from_fn(|at| similar.get(at).map_or(usual, |it| it.1));
            heights.sort_unstable_by(f32::total_cmp);
            heights[rank]
        };
        let likely = ranked(NEIGHBOURS / 2, usual[1]);
        // Neighbours that all agree do not make it certain: it may well have a storey more or less.
        let storey = (likely / 4.0).min(3.0);
        [ranked(1, usual[0]).min(likely - storey), likely, ranked(NEIGHBOURS - 2, usual[2]).max(likely + storey)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A square building so many metres east of a place on the equator.
    fn square(east: f64, side: f64, height: Option<f32>) -> (Thing, Stated) {
        let corners = [(0.0, 0.0), (side, 0.0), (side, side), (0.0, side)];
        let ring = corners.map(|(x, y)| DVec2::new(east + x, y) / 40_075_016.0 + 0.5).to_vec();
        let stated = if height.is_some() { Stated::Mapped } else { Stated::Missing };
        (Thing::new(vec![ring], height.unwrap_or(1.0)).unwrap(), stated)
    }

    fn guessed(side: f64, neighbours: impl IntoIterator<Item = (Thing, Stated)>) -> [f32; 3] {
        let all = completed([square(0.0, side, None)].into_iter().chain(neighbours).collect(), None);
        let Guess { low, high } = all[0].guess.unwrap();
        [low, all[0].height, high]
    }

    fn street(from: f64, side: f64, heights: [f32; 7]) -> impl Iterator<Item = (Thing, Stated)> {
        (0..7).map(move |at| square(from + 40.0 * at as f64, side, Some(heights[at])))
    }

    #[test]
    fn a_building_gets_the_median_of_its_similar_neighbours_and_their_spread() {
        let near = street(30.0, 20.0, [9.0, 12.0, 15.0, 18.0, 21.0, 24.0, 60.0]);
        assert_eq!(guessed(20.0, near.chain(street(600.0, 20.0, [80.0; 7]))), [12.0, 18.0, 24.0]);
    }

    #[test]
    fn sheds_stay_low_and_neither_halls_nor_a_distant_town_raise_a_cottage() {
        assert_eq!(guessed(5.0, street(30.0, 7.0, [20.0; 7]))[1], 3.0);
        assert_eq!(guessed(10.0, street(30.0, 30.0, [25.0; 7]))[1], 8.0);
        assert_eq!(guessed(10.0, street(3000.0, 10.0, [25.0; 7]))[1], 8.0);
        assert_eq!(guessed(10.0, [square(30.0, 10.0, Some(40.0))])[1], 8.0);
    }

    #[test]
    fn a_height_that_the_user_gives_wins_and_has_no_range() {
        let all =
            completed([square(0.0, 20.0, None)].into_iter().chain(street(30.0, 20.0, [20.0; 7])).collect(), Some(6.0));
        assert_eq!((all[0].height, all[0].guess, all[1].guess), (6.0, Some(Guess { low: 6.0, high: 6.0 }), None));
    }
}
