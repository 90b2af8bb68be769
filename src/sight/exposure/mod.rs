//! Hours of sun, and first and last sun, for many places, lines and polygons over a period.

mod answer;
mod areas;
mod observer;

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

use jiff::Timestamp;

pub use self::answer::{Columns, Exposure};
use self::observer::{Observed, Observer, is_long};
use super::{
    Assumption, DataEdge, Options, SightError, Span, Stand, assumptions,
    caveats::warnings::warnings,
    eye::{Eye, with_room},
    groups::Groups,
    period::chart::SunChart,
};
use crate::{
    geo::{Degrees, LonLat, TileId, z_order},
    golden, parallel,
    platform::offload,
    sun::Sun,
    terrain::Terrain,
    visibility::rays::{Surroundings, vicinity},
};

/// The most places that are followed one by one, those that stand for lines and polygons included.
pub const MAX_EXPOSED_PLACES: usize = 16_000_000;

/// Places that are answered side by side, between which a worker hears whether it is cancelled.
const BATCH: usize = if cfg!(target_arch = "wasm32") { 4 } else { 64 };

/// Places share a chart of the sun within a tile of this zoom, 5 km at most, and within so many metres of height.
const CHART_ZOOM: u8 = 13;
const CHART_LEVELS: f64 = 200.0;

/// About so many sightings of the sun, and so many of one place at most, are held against unknown ground.
const SIGHTINGS: (usize, usize) = (10_000, 48);

/// One row of a table.
#[derive(Clone, Debug)]
pub struct Site {
    /// One place, or the [samples](crate::geo::Shape::samples) of a line or a polygon.
    pub places: Vec<LonLat>,
    /// As [`Options::height`].
    pub height: f64,
    /// As [`Options::facing`].
    pub facing: Option<Degrees>,
    /// The index of its period. Sites in different time zones have different ones.
    pub period: usize,
}

/// A site, and whether it was sampled from a line. A line stays on the ground where it passes through a building.
#[derive(Clone, Debug)]
pub struct Row {
    /// The site.
    pub site: Site,
    /// Whether it is a line.
    pub is_line: bool,
}

impl From<Site> for Row {
    fn from(site: Site) -> Self {
        Self { site, is_line: false }
    }
}

/// What [`exposures`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exposures {
    /// One for each site.
    pub sites: Vec<Exposure>,
    /// Unknown ground that could hide some of that sun.
    pub data_edge: Option<DataEdge>,
    /// What the answer takes for granted.
    pub assumptions: Vec<Assumption>,
    /// Why it may be wrong, each with its remedy, the gravest first.
    pub warnings: Vec<String>,
}

/// The sun on each of `count` sites. A period is spans in order, of a year at most: one, or some hours of each day.
/// Each place has the intervals that a [`Place`](super::Place) has there; but among buildings and trees, a period of
/// over 20 days is summed in steps of a minute. Lines and polygons with over 10,000 places in all are summed in steps of
/// two minutes, if their period lies within three days. `enough` is the hours that count toward
/// [`Exposure::sun_share`], and `progress` hears the share that is done.
pub async fn exposures<S: Into<Row>>(
    terrain: &Terrain,
    (count, site): (usize, impl Fn(usize) -> S),
    periods: &[Vec<Span>],
    enough: f64,
    options: &Options,
    mut progress: impl FnMut(f64),
) -> Result<Exposures, SightError> {
    let (zoom, mut sums) = (options.zoom_over(terrain), Vec::with_capacity(count));
    // Sites that can be swept keep only their first place for now.
    let (mut places, mut swept) = (Vec::new(), Vec::new());
    for index in 0..count {
        let Row { site: own @ Site { height, facing, period, .. }, is_line } = site(index).into();
        Options { height, facing, ..*options }.check()?;
        if period >= periods.len() || places.len() + own.places.len() > MAX_EXPOSED_PLACES {
            return Err(SightError::OutOfRange("sites need a period, and may have 16 million places in all".into()));
        }
        sums.push(Sum { height, facing, period, is_line, places: own.places.len(), ..Sum::default() });
        match areas::suits(terrain, zoom, &own, &periods[period]) {
            true => swept.push((own.places[0], index)),
            false => places.extend(own.places.into_iter().map(|place| (place, index))),
        }
    }
    let places_of = |index: usize| site(index).into().site.places.into_iter().map(move |place| (place, index));
    let all = sums.iter().map(|sum| sum.places).sum::<usize>();
    if all - places.len() < areas::LEAST_PLACES {
        places.extend(swept.drain(..).flat_map(|(_, index)| places_of(index)));
    }
    let firsts = Groups::new(terrain, swept.len(), |index| swept[index].0, options).await;
    let groups = Groups::new(terrain, places.len(), |index| places[index].0, options).await;
    let has_windows = sums.iter().any(|sum| sum.facing.is_some());
    let groups: Vec<_> = groups.iter().map(|(patch, members)| (with_room(patch, has_windows), members)).collect();
    let mut needed = HashSet::new();
    for ((patch, _), limit) in groups.iter().copied().chain(firsts.iter()).zip(options.max_tiles.into_iter().cycle()) {
        needed.extend(patch.tile_ids().into_iter().filter(|&id| terrain.covers(id)));
        if needed.len() > limit {
            return Err(SightError::TooManyTiles { limit, zoom: patch.zoom });
        }
    }

    let periods = Arc::new(periods.to_vec());
    let mut found = Found { sums, enough, sightings: Vec::new(), done: 0, all };
    swept.sort_by_cached_key(|&(first, index)| {
        (found.sums[index].period, z_order((first.to_mercator().0 * f64::from(u32::MAX)).as_uvec2()))
    });
    let mut left = &swept[..];
    while let Some(&(_, first)) = left.first() {
        let (period, mut batch) = (found.sums[first].period, Vec::new());
        while let Some(&(_, index)) =
            left.first().filter(|&&(_, index)| batch.len() < areas::BATCH && found.sums[index].period == period)
        {
            batch.extend(places_of(index));
            left = &left[1..];
        }
        let own: Vec<_> = batch.iter().map(|&(place, index)| (place, found.sums[index].options(options))).collect();
        let progress = |share: f64| progress((found.done as f64 + share * own.len() as f64) / all as f64);
        let observed = areas::observe(terrain, &own, &periods[period], options, progress).await?;
        batch.into_iter().zip(observed).for_each(|((place, index), observed)| found.add(index, place, observed));
    }

    let mut batch = Vec::new();
    let mut left: usize = groups.iter().map(|(_, members)| members.len()).sum();
    let mut charts = HashMap::new();
    let foliage = terrain.foliage();
    for (patch, members) in groups {
        let tiles = vicinity::tiles(terrain, patch.tile_ids()).await?;
        let around = Arc::new(Surroundings::load(terrain, patch, &tiles).await?);
        let estimates = around.estimates().map(|arounds| arounds.map(Arc::new));
        let home = TileId::containing(patch.area.centre, CHART_ZOOM);
        charts.retain(|&(id, _, _), _| id == home);
        for (place, site) in members.iter().map(|&(_, index)| places[index as usize]) {
            let (position, sum @ Sum { facing, period, .. }) =
                (patch.area.nearest_copy(place.to_mercator()), found.sums[site]);
            let eye = Eye::new(&around, position, place, &sum.options(options)).ok();
            let is_charted =
                (terrain.town().is_some() || facing.is_some()) && patch.zoom >= CHART_ZOOM && is_long(&periods[period]);
            let key = eye.filter(|_| is_charted).map(|eye| (home, period, (eye.level / CHART_LEVELS).round() as i32));
            if let Some(Entry::Vacant(entry)) = key.map(|key| charts.entry(key)) {
                let (periods, level) = (periods.clone(), f64::from(entry.key().2) * CHART_LEVELS);
                let chart = move || SunChart::new(home.area().centre.to_lon_lat(), level, &periods[period], &foliage);
                entry.insert(Arc::new(offload(chart).await?));
            }
            let chart = key.map(|key| charts[&key].clone());
            let observer = |eye| Observer { around: around.clone(), estimates: estimates.clone(), eye, foliage, chart };
            batch.push((site, place, period, eye.map(observer)));
            left -= 1;
            if batch.len() < BATCH && left > 0 {
                continue;
            }
            let (observers, periods) = (std::mem::take(&mut batch), periods.clone());
            let look = move || {
                parallel::map(&observers, |(site, place, period, observer)| {
                    let observed = |observer: &Observer| {
                        Ok::<_, SightError>((observer.eye.stand(), observer.through(&periods[*period])?))
                    };
                    (*site, *place, observer.as_ref().map(observed).transpose())
                })
            };
            for (site, place, observed) in offload(look).await {
                found.add(site, place, observed?);
            }
            progress(found.done as f64 / (found.done + left) as f64);
        }
    }

    let (sightings_a_place, Found { sums, sightings, .. }) = (found.sightings_a_place(), found);
    places.extend(swept);
    let data_edge = DataEdge::of_places(terrain, sightings.len(), |index| sightings[index], options).await?;
    // One doubt among a place's many sightings is a few minutes at sunrise.
    let data_edge = data_edge.filter(|edge| edge.share * sightings.len() as f64 > sightings_a_place as f64 / 32.0);
    Ok(Exposures {
        sites: sums.iter().map(Sum::finish).collect(),
        data_edge,
        assumptions: assumptions(terrain, (places.len(), |index| places[index].0), zoom).await?,
        warnings: warnings(terrain, sums.iter().filter_map(|sum| sum.stand), data_edge),
    })
}

/// What has been found so far.
struct Found {
    sums: Vec<Sum>,
    /// The hours that count toward [`Exposure::sun_share`].
    enough: f64,
    /// A sample of the places in the sun.
    sightings: Vec<(LonLat, Sun)>,
    /// The places that are done, of all.
    done: usize,
    all: usize,
}

impl Found {
    fn sightings_a_place(&self) -> usize {
        (SIGHTINGS.0 / self.all.max(1)).clamp(1, SIGHTINGS.1)
    }

    /// Takes in a place of a site, with what it stands on and its sun if it has ground.
    fn add(&mut self, site: usize, place: LonLat, observed: Option<(Stand, Observed)>) {
        self.done += 1;
        let Some((stand, observed)) = observed else { return };
        self.sums[site].add(&observed, stand, self.enough);
        if self.done.is_multiple_of(self.all.div_ceil(SIGHTINGS.0)) {
            let spans = if observed.spans.is_empty() { observed.sunlit.as_slice() } else { &observed.spans };
            let times = spread(spans, self.sightings_a_place(), self.done);
            self.sightings.extend(times.filter_map(|time| Some((place, Sun::at(time).ok()?))));
        }
    }
}

/// So many instants, evenly spread over some spans. Each `turn` shifts them.
fn spread(spans: &[Span], count: usize, turn: usize) -> impl Iterator<Item = Timestamp> {
    let hours: f64 = spans.iter().map(|span| span.hours()).sum();
    let shift = golden::share(turn);
    (0..count).filter_map(move |step| {
        let mut left = (step as f64 + shift) / count as f64 * hours;
        for span in spans {
            if left < span.hours() {
                return Timestamp::from_millisecond(span.start.as_millisecond() + (left * 3.6e6) as i64).ok();
            }
            left -= span.hours();
        }
        None
    })
}

/// A site's running sums, while the answers of its places come in.
#[derive(Clone, Copy, Default)]
struct Sum {
    height: f64,
    facing: Option<Degrees>,
    period: usize,
    is_line: bool,
    places: usize,
    known: usize,
    sunny: usize,
    hours: f64,
    hours_range: [f64; 2],
    stand: Option<Stand>,
    sky_component: f64,
    range: Option<(f64, f64)>,
    sunlit: Option<Span>,
}

impl Sum {
    /// Those of its places.
    fn options(&self, usual: &Options) -> Options {
        Options { height: self.height, facing: self.facing, ..if self.is_line { usual.for_lines() } else { *usual } }
    }

    fn add(
        &mut self,
        &Observed { hours, sunlit, sky_component, hours_range, .. }: &Observed,
        stand: Stand,
        enough: f64,
    ) {
        self.stand = Some(if self.stand.is_none_or(|so_far| so_far == stand) { stand } else { Stand::Mixed });
        self.hours_range = [0, 1].map(|end| self.hours_range[end] + hours_range[end]);
        self.sky_component += sky_component;
        (self.known, self.hours) = (self.known + 1, self.hours + hours);
        self.sunny += usize::from(hours > 0.0 && hours >= enough);
        self.range = Some(self.range.map_or((hours, hours), |(min, max)| (min.min(hours), max.max(hours))));
        let all = sunlit.into_iter().chain(self.sunlit);
        self.sunlit = all.reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) });
    }

    fn finish(&self) -> Exposure {
        let (known, (min_hours, max_hours)) = (self.known as f64, self.range.unwrap_or((f64::NAN, f64::NAN)));
        let (sun_share, unknown_share) = (self.sunny as f64 / known, 1.0 - known / self.places.max(1) as f64);
        let (hours, sky_component) = (self.hours / known, self.sky_component / known);
        let hours_range = self.hours_range.map(|sum| sum / known);
        let (sunlit, stands_on) = (self.sunlit, self.stand);
        Exposure {
            hours,
            hours_range,
            min_hours,
            max_hours,
            sunlit,
            sun_share,
            unknown_share,
            sky_component,
            stands_on,
        }
    }
}
