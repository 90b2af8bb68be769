//! Why an answer may be wrong, the gravest first.

use crate::{
    sight::{DataEdge, Stand},
    terrain::Terrain,
};

/// The warnings of an answer for an area, a route or a table, whose rows have some `stands`.
pub fn warnings(terrain: &Terrain, stands: impl IntoIterator<Item = Stand>, edge: Option<DataEdge>) -> Vec<String> {
    let mut is_met = [false; Stand::ALL.len()];
    stands.into_iter().for_each(|stand| is_met[stand as usize] = true);
    let misplaced = [
        (
            Stand::AboveRoof,
            "some windows are higher than the roof of their building, and get the sun of open air; their stands_on is \
             above_roof: check their heights, or give the building's real one",
        ),
        (
            Stand::Inside,
            "some windows face a wall that is built against, and get no sun; their stands_on is inside: check the way \
             that they face",
        ),
    ];
    let misplaced = misplaced.into_iter().filter(|(stand, _)| is_met[*stand as usize]).map(|(_, text)| text.into());
    let undelivered = terrain.undelivered().into_iter().map(|error| error.to_string());
    undelivered.chain(misplaced).chain(edge.map(|edge| edge.to_string())).collect()
}
