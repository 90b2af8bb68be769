//! Raised parts that rest on other parts, as a tower does on its podium.
//!
//! Each outline stands on the ground at its own middle, so on a slope two parts that touch on paper would leave a slit.

use geo_index::rtree::{RTreeBuilder, RTreeIndex, sort::HilbertSort};
use glam::DVec2;

use super::Thing;
use crate::geo::Mercator;

/// A part rests on another that ends up to so many metres beneath it. Storeys and metres seldom add up exactly.
const SLIT: f32 = 1.0;

/// A part that juts out by fewer metres overhangs nothing. Vector tiles round corners to about as much.
const JUT: f64 = 0.5;

/// The positions across a part, each way, at which a support is looked for.
const SAMPLES: u32 = 8;

/// A raised part that is supported throughout becomes a solid from the ground up. One that overhangs its support
/// stands on the same ground as that support, and reaches down to it.
pub fn settle(things: &mut [Thing]) {
    let mut raised: Vec<_> = (0..things.len())
        .filter_map(|at| Some((at, things[at].underside().filter(|_| !things[at].is_tree())?)))
        .collect();
    if raised.is_empty() {
        return;
    }
    let mut index = RTreeBuilder::new(things.len() as u32);
    for Thing { min, max, .. } in &*things {
        index.add(min.x, min.y, max.x, max.y);
    }
    let index = index.finish::<HilbertSort>();
    // From the lowest up, so that a whole stack settles.
    raised.sort_by(|a, b| a.1.total_cmp(&b.1));
    for (at, underside) in raised {
        let part = &things[at];
        // A building of unknown height is taken to reach the part that is mapped on top of it.
        let reaches = |other: &&Thing| {
            let is_high_enough = other.guess.is_some() || other.height >= underside - SLIT;
            other.triangles().is_empty()
                && !other.is_tree()
                && is_high_enough
                && other.underside().is_none_or(|own| own < underside)
        };
        let near = index.search(part.min.x, part.min.y, part.max.x, part.max.y);
        let supports: Vec<_> = near.into_iter().map(|other| &things[other as usize]).filter(reaches).collect();
        let samples = samples(part);
        let is_held = |&at: &DVec2| supports.iter().any(|other| other.underside().is_none() && other.covers(at));
        let share = |other: &Thing| samples.iter().filter(|&&at| other.covers(at)).count();
        let mapped = supports.iter().filter(|other| other.guess.is_none());
        let main = mapped.map(|other| (share(other), other)).filter(|&(held, _)| held > 0).max_by_key(|it| it.0);
        things[at] = match main {
            _ if samples.iter().all(is_held) => part.clone().raised(0.0),
            Some((_, main)) => part.clone().raised(underside.min(main.height)).anchored(main.anchor()),
            None => continue,
        };
    }
}

/// Positions all over a part, and just within each of its sides.
fn samples(part: &Thing) -> Vec<DVec2> {
    let inset = JUT / Mercator(part.middle()).to_lon_lat().metres_per_unit().x;
    let beside_sides = part.edges().flat_map(|[from, to]| {
        let across = (to - from).normalize().perp() * inset;
        [from.midpoint(to) + across, from.midpoint(to) - across]
    });
    let inner = (part.max - part.min - 2.0 * inset).max(DVec2::ZERO);
    let grid = (0..SAMPLES * SAMPLES).map(|at| {
        let share = DVec2::new((at % SAMPLES).into(), (at / SAMPLES).into()) / f64::from(SAMPLES - 1);
        part.middle() + (share - 0.5) * inner
    });
    let is_well_within =
        |at: &DVec2| DVec2::AXES.iter().all(|&axis| [-0.9, 0.9].iter().all(|way| part.covers(at + axis * way * inset)));
    grid.chain(beside_sides).filter(is_well_within).chain([part.inside()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A part between so many metres east on the equator, and 10 m deep.
    fn part([west, east]: [f64; 2], [underside, height]: [f32; 2]) -> Thing {
        let corners = [(west, 0.0), (east, 0.0), (east, 10.0), (west, 10.0)];
        Thing::new(vec![corners.map(|at| DVec2::from(at) / 40_075_016.0 + 0.5).to_vec()], height)
            .unwrap()
            .raised(underside)
    }

    #[test]
    fn a_stack_becomes_solid_and_an_overhang_shares_the_ground_of_its_support() {
        let mut things = [
            part([2.0, 8.0], [40.0, 60.0]),
            part([-0.3, 10.0], [20.5, 40.0]),
            part([0.0, 50.0], [0.0, 20.0]),
            part([40.0, 55.0], [20.5, 30.0]),
            part([20.0, 30.0], [23.0, 24.0]),
            part([70.0, 80.0], [6.0, 7.0]),
        ];
        settle(&mut things);
        assert_eq!(things.each_ref().map(Thing::underside), [None, None, None, Some(20.0), Some(23.0), Some(6.0)]);
        assert_eq!([things[3].anchor(), things[5].anchor()], [things[2].middle(), things[5].middle()]);
    }
}
