//! The sun along each link that a walk may use, for as long as it may be there.

use std::{ops::RangeInclusive, sync::Arc};

use petgraph::graph::{EdgeIndex, NodeIndex};

use super::{
    Prefer,
    network::Network,
    search::{Bounds, Costs},
};
use crate::{
    sight::{
        Options, Pace, Route, SightError,
        eye::{
            Eye,
            many::{Errand, each_eye},
        },
    },
    sun::{Sun, SunPath},
    terrain::{Cover, Terrain},
    visibility::rays::Surroundings,
};

/// What each metre costs beside one in the wrong light: a hundred metres more are walked to spare one.
const PER_METRE: f64 = 0.01;

/// In milliseconds: the longest time between two looks at the sun, and the time to which a change is found.
const LONGEST_LOOK: f64 = 240_000.0;
const SHORTEST_LOOK: f64 = 4_000.0;

/// Whether a point has the sun at first, and the instants at which that changes. It is unknown without ground.
type Timeline = Option<(bool, Vec<f64>)>;

/// The instants between which a point may be passed, in Unix milliseconds, and the suns then.
struct Passing {
    times: [f64; 2],
    suns: [Sun; 3],
}

impl Errand for Passing {
    fn suns(&self) -> &[Sun] {
        &self.suns
    }
}

/// A link among the points of a route.
#[derive(Clone)]
struct Laid {
    first_node: NodeIndex,
    points: RangeInclusive<usize>,
    /// The instant at which one would have set off to reach it on the level. Climbing to it makes that later.
    setting_off: f64,
    /// Its cost, if that never changes.
    fixed: Option<f64>,
}

pub struct Light<'a> {
    network: &'a Network,
    links: Vec<Option<Laid>>,
    /// For each point, the metres along the route, and its light.
    distances: Vec<f64>,
    timelines: Vec<Timeline>,
    prefer: Prefer,
    milliseconds_a_metre: f64,
}

impl<'a> Light<'a> {
    /// For a walk that starts at an instant in Unix milliseconds. `progress` hears the share that is done.
    pub async fn look(
        (terrain, options): (&Terrain, &Options),
        (network, bounds): (&'a Network, &Bounds),
        (start, pace, prefer): (f64, Pace, Prefer),
        mut progress: impl FnMut(f64),
    ) -> Result<Self, SightError> {
        let graph = &network.graph;
        let window = |link| Some((link, bounds.window(network.ends_of(link), graph[link].metres)?));
        let usable: Vec<_> = graph.edge_indices().filter_map(window).collect();
        let (route, ends) = lay(terrain, options, network, usable.iter().map(|&(link, _)| link)).await?;
        let first = usable.iter().zip(&ends).find_map(|(&(link, _), ends)| {
            Some(ends[network.ends_of(link).iter().position(|&node| node == bounds.ends[0])?])
        });
        let first_level = first.map_or(f64::NAN, |point| route.elevations()[point]);

        let (mut links, mut times) = (vec![None; graph.edge_count()], vec![[f64::MAX, f64::MIN]; route.points().len()]);
        let milliseconds_a_metre = 3600.0 / pace.speed;
        for (&(link, window), &[first, last]) in usable.iter().zip(&ends) {
            let setting_off = start + (route.elevations()[first] - first_level).max(0.0) / pace.climb * 3.6e6;
            let [earliest, latest] = window.map(|metres| setting_off + metres * milliseconds_a_metre);
            times[first..=last].iter_mut().for_each(|times| *times = [times[0].min(earliest), times[1].max(latest)]);
            links[link.index()] =
                Some(Laid { first_node: network.ends_of(link)[0], points: first..=last, setting_off, fixed: None });
        }
        let path = Arc::new(SunPath::new(start, times.iter().fold(start, |end, times| end.max(times[1])))?);
        let place = |point: usize| {
            let [earliest, latest] = times[point];
            let suns = [earliest, earliest.midpoint(latest), latest].map(|time| path.at(time));
            (route.points()[point], route.stance(point), Passing { times: times[point], suns })
        };
        let (own_path, foliage) = (path.clone(), terrain.foliage());
        let follow = move |around: &Surroundings, eye: Eye, passing: &Passing| {
            timeline(passing.times, |time| eye.is_in_sun(around, own_path.at(time), &foliage))
        };
        let progress = |done: usize| progress(done as f64 / times.len() as f64);
        let mut timelines = each_eye(terrain, (times.len(), place), options, follow, progress).await?;
        for (timeline, _) in timelines.iter_mut().zip(route.covers()).filter(|(_, cover)| **cover == Cover::Roofed) {
            *timeline = Some((false, Vec::new()));
        }

        let mut light =
            Self { network, links, distances: route.distances().into(), timelines, prefer, milliseconds_a_metre };
        for (link, _) in usable {
            let [least, most] = [false, true]
                .map(|is_wrong| light.sum(link, |timeline, _| light.is_ever(timeline, is_wrong) == is_wrong));
            light.links[link.index()].iter_mut().for_each(|laid| laid.fixed = (least == most).then_some(least));
        }
        Ok(light)
    }

    /// Whether a point's light is ever the wrong one, or ever the right one. Unknown ground is always wrong.
    fn is_ever(&self, timeline: &Timeline, wrong: bool) -> bool {
        self.is_wrong(timeline, f64::MIN) == wrong || timeline.as_ref().is_some_and(|(_, changes)| !changes.is_empty())
    }

    fn is_wrong(&self, timeline: &Timeline, time: f64) -> bool {
        timeline.as_ref().is_none_or(|(is_lit, changes)| {
            (*is_lit != (changes.partition_point(|&change| change <= time) % 2 == 1)) == (self.prefer == Prefer::Shade)
        })
    }

    /// The cost of a link, if `is_wrong` tells that of each point by its timeline and its metres from the link's first node.
    fn sum(&self, link: EdgeIndex, is_wrong: impl Fn(&Timeline, f64) -> bool) -> f64 {
        let Some(Laid { points, .. }) = &self.links[link.index()] else { return f64::INFINITY };
        let (first, last, distances) = (*points.start(), *points.end(), &self.distances);
        let wrong =
            points.clone().filter(|&point| is_wrong(&self.timelines[point], distances[point] - distances[first]));
        let stood_for =
            |point: usize| (distances[last.min(point + 1)] - distances[first.max(point.saturating_sub(1))]) / 2.0;
        wrong.map(stood_for).sum::<f64>() + PER_METRE * self.metres(link)
    }
}

impl Costs for Light<'_> {
    fn metres(&self, link: EdgeIndex) -> f64 {
        self.network.graph[link].metres
    }

    fn cost(&self, link: EdgeIndex, from: NodeIndex, metres: f64) -> f64 {
        let Some(Laid { first_node, setting_off, fixed, .. }) = &self.links[link.index()] else { return f64::INFINITY };
        fixed.unwrap_or_else(|| {
            let reached = |along: f64| metres + if from == *first_node { along } else { self.metres(link) - along };
            self.sum(link, |timeline, along| {
                self.is_wrong(timeline, setting_off + reached(along) * self.milliseconds_a_metre)
            })
        })
    }

    fn least(&self, link: EdgeIndex) -> f64 {
        self.sum(link, |timeline, _| !self.is_ever(timeline, false))
    }
}

/// Some links as one route in many parts, with the indices of each link's first and last point.
async fn lay(
    terrain: &Terrain,
    options: &Options,
    network: &Network,
    links: impl Iterator<Item = EdgeIndex>,
) -> Result<(Route, Vec<[usize; 2]>), SightError> {
    let (mut track, mut breaks, mut covers, mut lasts, mut before) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), None);
    for link in links {
        let ([from, to], own) = (network.ends_of(link), network.graph[link]);
        let begins_part = before.replace((own.way, to)) != Some((own.way, from));
        breaks.extend(begins_part.then_some(track.len()));
        track.extend(begins_part.then_some(from).into_iter().chain([to]).map(|node| (network.graph[node], None)));
        covers.resize(track.len(), own.cover);
        lasts.push(track.len() - 1);
    }
    let route = Route::survey_ways(terrain, &track, &breaks, &covers, options).await?;
    let ends = lasts.into_iter().map(|last| [route.corners()[last - 1], route.corners()[last]]).collect();
    Ok((route, ends))
}

/// Whether a point `is_lit` at the first of two instants, and when that changes until the second.
fn timeline([earliest, latest]: [f64; 2], is_lit: impl Fn(f64) -> bool) -> (bool, Vec<f64>) {
    let (at_first, looks) = (is_lit(earliest), ((latest - earliest) / LONGEST_LOOK).ceil());
    let (mut before, mut was_lit, mut changes) = (earliest, at_first, Vec::new());
    for time in (1..=looks as usize).map(|look| earliest + (latest - earliest) * look as f64 / looks) {
        if is_lit(time) != was_lit {
            let mut after = time;
            while after - before > SHORTEST_LOOK {
                let middle = before.midpoint(after);
                *(if is_lit(middle) == was_lit { &mut before } else { &mut after }) = middle;
            }
            changes.push(before.midpoint(after));
            was_lit = !was_lit;
        }
        before = time;
    }
    (at_first, changes)
}
