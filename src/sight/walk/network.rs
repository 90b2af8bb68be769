//! The ways around a walk as a graph, and the way onto it from any place.

use std::collections::{HashMap, HashSet};

use glam::DVec2;
use petgraph::{
    graph::{EdgeIndex, NodeIndex, UnGraph},
    unionfind::UnionFind,
    visit::EdgeRef,
};

use super::junctions::Junctions;
use crate::{
    geo::{Area, Local, LonLat, polygon::nearest_share},
    sight::SightError,
    terrain::{Cover, Streets},
};

/// The most metres from a walk's end to a way.
const FARTHEST_WAY: f64 = 250.0;

/// A way that is so many metres farther than the nearest will do, if the nearest leads nowhere.
const SECOND_CHOICE: f64 = 20.0;

/// A straight piece of a way.
#[derive(Clone, Copy)]
pub struct Link {
    pub metres: f64,
    pub cover: Cover,
    /// The index of its way.
    pub way: usize,
    /// Whether it runs beneath the street or above it, where a walk seldom begins.
    is_off_street: bool,
}

pub struct Network {
    pub graph: UnGraph<LonLat, Link>,
    local: Local,
}

/// The nearest point of a link to some place.
#[derive(Clone, Copy)]
struct Landing {
    link: EdgeIndex,
    at: DVec2,
    /// The metres to it, and more if it is off the street.
    effort: f64,
}

impl Network {
    /// That of the ways which reach into an area.
    pub fn of(streets: &Streets, area: Area) -> Self {
        let reaches_in = |corners: &[DVec2]| Area::around(corners.iter().copied()).touches(area);
        let ways: Vec<_> = streets.ways.iter().filter(|way| reaches_in(&way.corners)).collect();
        let local = Local::around(area.centre.0);
        let Junctions { points, sides, same } = Junctions::of(&ways, &local, streets.are_generalised);
        let centimetres = |at: DVec2| (at * 100.0).round().as_i64vec2();
        let barriers: HashSet<_> = streets.barriers.iter().map(|&at| centimetres(local.metres_to(at))).collect();

        let (mut network, mut nodes) = (Self { graph: UnGraph::default(), local }, HashMap::new());
        for side in &sides {
            let (way, mut last) = (ways[side.way], None);
            for point in side.points() {
                let junction = same.find(point);
                let mut add = || network.graph.add_node(local.place(points[junction]));
                // Each link has a node of its own at a barrier, so nothing leads through.
                let is_barrier = barriers.contains(&centimetres(points[point]));
                let node = if is_barrier { add() } else { *nodes.entry(junction).or_insert_with(add) };
                if let Some(last) = last.replace(node).filter(|&last| last != node) {
                    network.link(
                        [last, node],
                        Link {
                            metres: 0.0,
                            cover: way.cover,
                            way: side.way,
                            is_off_street: way.layer != 0 && way.cover != Cover::Bridge,
                        },
                    );
                }
            }
        }
        network
    }

    /// Adds a link that is like another but for its length.
    fn link(&mut self, [from, to]: [NodeIndex; 2], like: Link) {
        self.graph.add_edge(from, to, Link { metres: self.graph[from].distance(self.graph[to]), ..like });
    }

    /// Adds a node for each end of a walk, on the nearest ways that are connected.
    pub fn enter(&mut self, ends: [LonLat; 2]) -> Result<[NodeIndex; 2], SightError> {
        let mut parts = UnionFind::new(self.graph.node_count());
        for link in self.graph.edge_references() {
            parts.union(link.source(), link.target());
        }
        let [starts, targets] = [0, 1].map(|end| self.landings(ends[end], &parts));
        for (landings, end) in [(&starts, "start"), (&targets, "target")] {
            if landings.is_empty() {
                return Err(SightError::NoWay(format!(
                    "no way to walk on lies within 250 m of the {end}; move it, or give streets that reach there"
                )));
            }
        }
        let pairs = starts.iter().filter_map(|(part, &start)| Some([start, *targets.get(part)?]));
        let best = pairs.min_by(|a, b| (a[0].effort + a[1].effort).total_cmp(&(b[0].effort + b[1].effort)));
        let best = best.ok_or_else(|| {
            let remedy = "move one of them to a larger street, or give streets that reach farther";
            SightError::NoWay(format!(
                "no connected way that people may walk on leads from the start to the target; {remedy}"
            ))
        })?;
        let nodes = best.map(|Landing { link, at, .. }| {
            let (node, ends) = (self.graph.add_node(self.local.place(at)), self.ends_of(link));
            [[ends[0], node], [node, ends[1]]].into_iter().for_each(|part| self.link(part, self.graph[link]));
            node
        });
        if best[0].link == best[1].link {
            self.link(nodes, self.graph[best[0].link]);
        }
        Ok(nodes)
    }

    pub fn ends_of(&self, link: EdgeIndex) -> [NodeIndex; 2] {
        let edge = &self.graph.raw_edges()[link.index()];
        [edge.source(), edge.target()]
    }

    /// The best landing near a place on each connected part.
    fn landings(&self, place: LonLat, parts: &UnionFind<NodeIndex>) -> HashMap<NodeIndex, Landing> {
        let metres = |place: LonLat| self.local.metres_to(place.to_mercator().0);
        let (from, mut best) = (metres(place), HashMap::<_, Landing>::new());
        for link in self.graph.edge_references() {
            let line = [link.source(), link.target()].map(|node| metres(self.graph[node]));
            let at = line[0].lerp(line[1], nearest_share(line, from));
            let effort = at.distance(from) + if link.weight().is_off_street { SECOND_CHOICE / 2.0 } else { 0.0 };
            let landing = Landing { link: link.id(), at, effort };
            let known = best.entry(parts.find(link.source())).or_insert(landing);
            *known = if effort < known.effort { landing } else { *known };
        }
        let least = best.values().fold(f64::MAX, |least, landing| least.min(landing.effort));
        best.retain(|_, landing| landing.effort <= FARTHEST_WAY.min(least + SECOND_CHOICE));
        best
    }
}
