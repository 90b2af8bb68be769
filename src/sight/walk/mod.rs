//! The shadiest or the sunniest way between two places, judged at the time that each point is reached.

mod junctions;
mod light;
mod network;
mod search;

use jiff::Timestamp;
use petgraph::{
    algo::astar,
    graph::{EdgeIndex, NodeIndex},
};
use serde::{Deserialize, Serialize};

use self::{light::Light, network::Network, search::Bounds};
use super::{Options, Pace, SightError};
use crate::{
    geo::{Area, LonLat},
    terrain::{Cover, Streets, Terrain},
};

/// The most metres between a walk's ends, as the crow flies.
pub const MAX_WALK: f64 = 10_000.0;

/// The choice among ways is made on ground no finer than this, unless its data is. Buildings and trees are met exactly.
const CHOOSING_ZOOM: u8 = 16;

/// The light that a walk keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Prefer {
    #[default]
    Shade,
    Sun,
}

/// A walk that is to be found.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    /// Where it starts, and its target.
    pub ends: [LonLat; 2],
    /// When one sets off.
    pub start: Timestamp,
    /// How fast one goes.
    pub pace: Pace,
    /// The light that it keeps to.
    pub prefer: Prefer,
    /// The share by which it may be longer than the shortest way: 0 to 2.
    pub detour: f64,
}

/// The corners of a way, each with the cover of the leg that leads to it.
pub type Corners = Vec<(LonLat, Cover)>;

/// What [`Walk::find`] finds. Both begin and end at the nearest points of the streets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ways {
    /// The way with the fewest metres in the wrong light. Of two that are alike in that, it is the shorter.
    pub preferred: Corners,
    /// The shortest way.
    pub shortest: Corners,
}

impl Walk {
    /// The ground whose streets it may use. That reaches `times` the distance between its ends beyond them.
    pub fn area(&self, times: f64) -> Result<Area, SightError> {
        let [from, to] = self.ends;
        match from.distance(to) {
            _ if !(0.0..=2.0).contains(&self.detour) => {
                Err(SightError::OutOfRange("a detour must be 0 to 200 percent".into()))
            }
            MAX_WALK.. => {
                Err(SightError::OutOfRange("the ends of a walk may lie 10 km apart; plan it in parts".into()))
            }
            metres => Ok(Area::around(self.ends.map(|end| end.to_mercator().0))
                .grown(times * metres.max(1000.0) / from.metres_per_unit().x)),
        }
    }

    /// Searches the streets. `progress` hears the share that is done.
    pub async fn find(
        &self,
        terrain: &Terrain,
        streets: &Streets,
        options: &Options,
        progress: impl FnMut(f64),
    ) -> Result<Ways, SightError> {
        self.pace.check()?;
        let mut network = Network::of(streets, self.area(3.0)?);
        let ends @ [start, target] = network.enter(self.ends)?;
        let (network, graph) = (&network, &network.graph);
        let (length, nodes) =
            astar(graph, start, |node| node == target, |link| link.weight().metres, |_| 0.0).unwrap_or_default();
        if length < 1.0 {
            return Err(SightError::NoWay(
                "the start and the target lie at the same point of the streets; move one of them".into(),
            ));
        }
        let step = |pair: &[NodeIndex]| Some((graph.find_edge(pair[0], pair[1])?, pair[1]));
        let shortest: Vec<_> = nodes.windows(2).filter_map(step).collect();

        let away = ends.map(|end| search::costs_from(graph, end, |link| link.weight().metres));
        let bounds = Bounds { ends, away, longest: length * (1.0 + self.detour) + 1e-6 };
        let ground = terrain.town().map_or(terrain, |town| &town.backdrop).coverage().max_zoom;
        let is_wooded = terrain.town().is_some_and(|town| town.woods.is_some());
        let zoom = options.zoom_over(terrain).min(if is_wooded { u8::MAX } else { ground.max(CHOOSING_ZOOM) });
        let (options, start_time) = (Options { zoom: Some(zoom), ..*options }, self.start.as_millisecond() as f64);
        let light =
            Light::look((terrain, &options), (network, &bounds), (start_time, self.pace, self.prefer), progress)
                .await?;

        let corners = |path: &[(EdgeIndex, NodeIndex)]| {
            let later = path
                .iter()
                .filter(|&&(link, _)| graph[link].metres > 0.0)
                .map(|&(link, node)| (graph[node], graph[link].cover));
            [(graph[start], Cover::Open)].into_iter().chain(later).collect()
        };
        let preferred = search::cheapest(graph, &bounds, &light);
        Ok(Ways { preferred: corners(preferred.as_ref().unwrap_or(&shortest)), shortest: corners(&shortest) })
    }
}
