//! The cheapest path within a limit on its length, where a link's cost depends on how far one has come.
//!
//! Arriving later may be better, since shadows move. So A* keeps the cheapest path to each node for each **slot** of
//! length. Slots are as short as the size of the graph allows: centimetres in a small one, and metres in a town.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
};

use petgraph::{
    algo::dijkstra,
    graph::{EdgeIndex, EdgeReference, NodeIndex, UnGraph},
    visit::EdgeRef,
};

/// The most slots of all nodes together.
const SLOTS: f64 = 500_000.0;

/// The least cost from a node to each other, by its index.
pub fn costs_from<N, E>(
    graph: &UnGraph<N, E>,
    node: NodeIndex,
    cost: impl Fn(EdgeReference<'_, E>) -> f64,
) -> Vec<f64> {
    let mut costs = vec![f64::INFINITY; graph.node_count()];
    dijkstra(graph, node, None, cost).into_iter().for_each(|(node, cost)| costs[node.index()] = cost);
    costs
}

pub trait Costs {
    fn metres(&self, link: EdgeIndex) -> f64;

    /// That of a link which is entered at a node, so many metres from the start.
    fn cost(&self, link: EdgeIndex, from: NodeIndex, metres: f64) -> f64;

    /// The least that this can be, or infinity for a link that is not to be used.
    fn least(&self, link: EdgeIndex) -> f64;
}

/// How long a path may be.
pub struct Bounds {
    pub ends: [NodeIndex; 2],
    /// The metres from each end to each node.
    pub away: [Vec<f64>; 2],
    pub longest: f64,
}

impl Bounds {
    /// The fewest and the most metres from the start at which a link can be walked on, if it can.
    pub fn window(&self, [a, b]: [NodeIndex; 2], metres: f64) -> Option<[f64; 2]> {
        let [start, target] = self.away.each_ref().map(|away| [away[a.index()], away[b.index()]]);
        let is_usable = (start[0] + target[1]).min(start[1] + target[0]) + metres <= self.longest;
        is_usable.then(|| [start[0].min(start[1]), self.longest - target[0].min(target[1])])
    }
}

/// A path, by its last step.
struct Step {
    node: NodeIndex,
    /// The link that leads there, and the index of the step before.
    from: Option<(EdgeIndex, usize)>,
    metres: f64,
    cost: f64,
}

/// Each link of the cheapest path with the node that it leads to. No node is passed twice.
pub fn cheapest<N, E>(
    graph: &UnGraph<N, E>,
    bounds: &Bounds,
    costs: &impl Costs,
) -> Option<Vec<(EdgeIndex, NodeIndex)>> {
    let Bounds { ends: [start, target], away: [from_start, to_target], longest } = bounds;
    let least_left = costs_from(graph, *target, |link| costs.least(link.id()));
    let spare = from_start.iter().zip(to_target).map(|(from, to)| (longest - from - to).max(0.0));
    let slot = (spare.sum::<f64>() / SLOTS).max(1e-3);

    let mut steps = vec![Step { node: *start, from: None, metres: 0.0, cost: 0.0 }];
    // The bits of numbers from 0 up are in the order of those numbers.
    let (mut queue, mut settled) = (BinaryHeap::from([Reverse((0u64, 0))]), HashSet::new());
    while let Some(Reverse((_, index))) = queue.pop() {
        let Step { node, metres, cost, .. } = steps[index];
        if node == *target {
            let path = path_to(&steps, index).filter_map(|step| Some((step.from?.0, step.node)));
            return Some(path.collect::<Vec<_>>().into_iter().rev().collect());
        } else if !settled.insert((node, (metres / slot) as u64)) {
            continue;
        }
        for link in graph.edges(node) {
            let (next, far) = (link.target(), metres + costs.metres(link.id()));
            let is_new = |steps| {
                let late_enough =
                    path_to(steps, index).take_while(|step| step.metres >= from_start[next.index()] - 1e-6);
                late_enough.map(|step| step.node).all(|passed| passed != next)
            };
            if far + to_target[next.index()] <= *longest
                && !settled.contains(&(next, (far / slot) as u64))
                && is_new(&steps)
            {
                let cost = cost + costs.cost(link.id(), node, metres);
                queue.push(Reverse(((cost + least_left[next.index()]).to_bits(), steps.len())));
                steps.push(Step { node: next, from: Some((link.id(), index)), metres: far, cost });
            }
        }
    }
    None
}

/// From a step back to the start.
fn path_to(steps: &[Step], last: usize) -> impl Iterator<Item = &Step> {
    std::iter::successors(Some(&steps[last]), |step| Some(&steps[step.from?.1]))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Each link's metres, and the metres from the start at which its cost changes from one value to another.
    struct Changing(Vec<(f64, f64, [f64; 2])>);

    impl Costs for Changing {
        fn metres(&self, link: EdgeIndex) -> f64 {
            self.0[link.index()].0
        }

        fn cost(&self, link: EdgeIndex, _: NodeIndex, metres: f64) -> f64 {
            let (_, change, costs) = self.0[link.index()];
            costs[usize::from(metres > change)]
        }

        fn least(&self, link: EdgeIndex) -> f64 {
            self.0[link.index()].2.into_iter().fold(f64::MAX, f64::min)
        }
    }

    fn brute_force(
        graph: &UnGraph<(), ()>,
        costs: &Changing,
        path: &mut Vec<NodeIndex>,
        [metres, longest]: [f64; 2],
    ) -> f64 {
        let (node, mut least) = (path[path.len() - 1], f64::INFINITY);
        if metres > longest || node.index() == 1 {
            return if metres > longest { least } else { 0.0 };
        }
        for link in graph.edges(node) {
            if !path.contains(&link.target()) {
                path.push(link.target());
                let rest = brute_force(graph, costs, path, [metres + costs.metres(link.id()), longest]);
                least = least.min(costs.cost(link.id(), node, metres) + rest);
                path.pop();
            }
        }
        least
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(26), ..ProptestConfig::default() })]
        #[test]
        fn the_cheapest_path_costs_what_the_best_of_all_paths_does(
            links in prop::collection::vec(((0..9u32, 0..9u32), (10.0..200.0, 0.0..400.0, [0.0..100.0, 0.0..100.0])), 12..24),
            detour in 1.0..3.0,
        ) {
            let graph = UnGraph::<(), ()>::from_edges(links.iter().map(|link| link.0).chain([(0, 1)]));
            let costs = Changing(links.iter().map(|link| link.1).chain([(500.0, 0.0, [500.0; 2])]).collect());
            let ends = [0, 1].map(NodeIndex::new);
            let away = ends.map(|end| costs_from(&graph, end, |link| costs.metres(link.id())));
            let bounds = Bounds { ends, longest: away[0][1] * detour + 1e-6, away };
            let (mut node, mut metres, mut cost) = (ends[0], 0.0, 0.0);
            for (link, next) in cheapest(&graph, &bounds, &costs).unwrap() {
                (cost, metres, node) = (cost + costs.cost(link, node, metres), metres + costs.metres(link), next);
            }
            prop_assert!((cost - brute_force(&graph, &costs, &mut vec![ends[0]], [0.0, bounds.longest])).abs() < 1e-9);
        }
    }
}
