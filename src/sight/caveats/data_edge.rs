//! Whether ground that the elevation lacks could hide a sun that an answer reports.
//!
//! Unknown ground casts no shadow, so an answer near the edge of its data is too sunny if a mountain stands there.
//! To tell when that matters, each line of sight is followed once more, with the unknown ground as high as it could
//! well be: it rises steeply from the last known ground, up to a [`summit`].

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    geo::{Area, Degrees, LonLat, Mercator, OPTICAL_RADIUS, sea_horizon_slope, zoom_for},
    golden,
    parallel::{self, compute},
    sight::{Options, SightError, Span},
    sun::{Body, Sun, SunPosition},
    terrain::{Terrain, Tile},
    visibility::{
        Patch,
        rays::{Ray, Surroundings},
    },
};

/// Unknown ground rises by so many metres a metre at most, which is 56°. A small void therefore hides little.
const STEEPEST_FLANK: f64 = 1.5;

/// A valley floor may have walls that are so many times as high as it lies above the sea, however level the data is.
/// Their metres stay within these bounds: those of a row of houses in the lowlands, and those of an alpine valley.
const RELIEF_BY_ALTITUDE: f64 = 4.0;
const LEAST_RELIEF: (f64, f64) = (20.0, 2000.0);

/// A warning lists so many spans of the day at most, and else the whole of them.
const LISTED_SPANS: usize = 3;

/// The side in texels of the coarse terrain on which an area is examined.
const EXAMINED_TEXELS: f64 = 256.0;

/// Places along each side of an area, and suns of a period, that stand for all of them.
const SAMPLED_SIDE: usize = 12;
const SAMPLED_SUNS: usize = 48;

/// The places take turns, each with so many of those suns.
const SUNS_A_PLACE: usize = 12;

/// The most places of a table or a route that are examined.
const SAMPLED_PLACES: usize = 20_000;

/// Less of an area's sunshine than this is within the error of its sums.
const NOTABLE_SHARE: f64 = 0.02;

/// Unknown ground that lies near enough to hide sun that an answer reports. It displays as a warning with its remedy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct DataEdge {
    /// Metres to the nearest unknown ground that matters.
    pub distance_m: f64,
    /// The direction of that ground, clockwise from north.
    pub azimuth_deg: f64,
    /// The altitude of the highest sun that it could hide.
    pub altitude_deg: f64,
    /// The share of the reported sun that it could hide: of the hours, or of the places in the sun.
    pub share: f64,
}

impl fmt::Display for DataEdge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.warning(&format!("some light from under {}° high", self.altitude_deg)))
    }
}

impl DataEdge {
    fn warning(&self, doubtful: &str) -> String {
        let distance = match self.distance_m.ceil() as u32 {
            metres @ ..2000 => format!("{metres} m"),
            metres => format!("{} km", metres.div_ceil(1000)),
        };
        format!(
            "the elevation data ends {distance} to the {}, and nothing beyond casts a shadow, so {doubtful} is in doubt; \
             use elevation that reaches farther, alone or with this one as an overlay",
            Degrees(self.azimuth_deg).compass_point()
        )
    }

    /// Its warning, with the clock times of the `spans` that it could hide. `clock` writes an instant in ISO 8601.
    pub(crate) fn during(&self, body: Body, spans: &[Span], clock: impl Fn(Timestamp) -> String) -> String {
        let minute = |time| clock(time).chars().skip(11).take(5).collect::<String>();
        let between = |first: &Span, last: &Span| format!("from {} to {}", minute(first.start), minute(last.end));
        let times = match spans {
            [first, .., last] if spans.len() > LISTED_SPANS => format!("at times {}", between(first, last)),
            _ => spans.iter().map(|span| between(span, span)).collect::<Vec<_>>().join(" and "),
        };
        self.warning(&format!("the {body} {times}"))
    }

    /// For the hours or the shade of an upright `area`, under `suns` that are spread evenly over the period. It looks
    /// at a sample, on coarse terrain. Ask after the answer itself: a source without bounds shows its voids only then.
    pub async fn of_area(
        terrain: &Terrain,
        area: Area,
        suns: &[Sun],
        options: &Options,
    ) -> Result<Option<Self>, SightError> {
        let Some(around) = coarse_surroundings(terrain, area, options).await? else { return Ok(None) };
        let (middle, height) = (area.centre.to_lon_lat(), options.height);
        let risen: Vec<_> = suns.iter().copied().filter(|sun| sun.true_position(middle).altitude.0 > -5.0).collect();
        let suns: Vec<_> = golden::sample(risen.len(), SAMPLED_SUNS).map(|index| risen[index]).collect();
        let examine = move || {
            let summit = summit(&around);
            let each = suns.len().min(SUNS_A_PLACE);
            let sightings = parallel::collect(SAMPLED_SIDE.pow(2) * each, |index| {
                // The next row of places begins one turn later, so that no column keeps to the same suns.
                let (cell, row) = (index / each, index / each / SAMPLED_SIDE);
                let sun = suns[(index + row * each) % suns.len()];
                let cell = glam::USizeVec2::new(cell % SAMPLED_SIDE, cell / SAMPLED_SIDE).as_dvec2();
                let position = area.position((cell + 0.5) * 2.0 / SAMPLED_SIDE as f64 - 1.0);
                let eye = around.ground(position)?.0 + height;
                let (ray, seen) = toward(sun, position, eye)?;
                let bounds = SkylineBounds::along(&around, &ray, eye, summit);
                (bounds.known < seen.altitude.radians().tan()).then(|| bounds.doubt(seen))
            });
            DoubtCount::of(sightings.into_iter().flatten()).edge().filter(|edge| edge.share >= NOTABLE_SHARE)
        };
        Ok(compute(examine).await)
    }

    /// For places that were found to be in the sun: `sunny` gives each of `count` with its sun. Of more than 20,000 it
    /// looks at a sample. Ask after the answer itself, as for [`DataEdge::of_area`].
    pub async fn of_places(
        terrain: &Terrain,
        count: usize,
        sunny: impl Fn(usize) -> (LonLat, Sun),
        options: &Options,
    ) -> Result<Option<Self>, SightError> {
        let sample = golden::sample(count, SAMPLED_PLACES).map(sunny).map(|(place, sun)| (place.to_mercator(), sun));
        let mut sample: Vec<_> = sample.collect();
        let Some(&(first, _)) = sample.first() else { return Ok(None) };
        sample.iter_mut().for_each(|(at, _)| *at = Area::between(first.0, first.0).nearest_copy(*at));
        let (min, max) = sample.iter().fold((first.0, first.0), |(min, max), (at, _)| (min.min(at.0), max.max(at.0)));
        let Some(around) = coarse_surroundings(terrain, Area::between(min, max), options).await? else {
            return Ok(None);
        };
        let height = options.height;
        let examine = move || {
            let summit = summit(&around);
            let doubts = parallel::collect(sample.len(), |index| {
                let (position, sun) = sample[index];
                // A place whose ground the coarse terrain lacks lies at the very edge.
                let eye = around.ground(position).map_or_else(|| around.relief().0, |(ground, _)| ground) + height;
                let (ray, seen) = toward(sun, position, eye)?;
                SkylineBounds::along(&around, &ray, eye, summit).doubt(seen)
            });
            DoubtCount::of(doubts).edge()
        };
        Ok(compute(examine).await)
    }
}

/// The rings around an area, at a coarse zoom. A terrain without voids needs none.
async fn coarse_surroundings(
    terrain: &Terrain,
    area: Area,
    options: &Options,
) -> Result<Option<Surroundings>, SightError> {
    if !terrain.has_voids() {
        return Ok(None);
    }
    let zoom = zoom_for(2.0 * area.half_size.max_element() / EXAMINED_TEXELS).min(options.zoom_over(terrain));
    let patch = Patch::new(area, zoom, terrain.coverage().max_zoom);
    Ok(Some(Surroundings::new(patch, &terrain.tiles(patch.tile_ids()).await?)))
}

/// The line of sight to a sun that is above the sea-level horizon, and where it is seen.
fn toward(sun: Sun, position: Mercator, eye: f64) -> Option<(Ray, SunPosition)> {
    let place = position.to_lon_lat();
    let seen = sun.position(place, eye);
    let slope = seen.altitude.radians().tan();
    (slope > sea_horizon_slope(eye)).then(|| (Ray::new(position, place, seen.azimuth), seen))
}

/// How high unknown ground is taken to be at most: as the highest that is known, or as the lowest with the walls
/// that a valley at its altitude may have.
pub(crate) fn summit(around: &Surroundings) -> f64 {
    let (lowest, highest) = around.relief();
    highest.max(lowest + (RELIEF_BY_ALTITUDE * lowest).clamp(LEAST_RELIEF.0, LEAST_RELIEF.1))
}

/// How steep the skyline along one ray is, and how steep unknown ground could make it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SkylineBounds {
    /// The slope to known ground. The steps are long, so this may fall short of the skyline.
    known: f64,
    /// The slope to unknown ground, were it as high as it could well be.
    feared: f64,
    /// Metres to where that unknown ground begins.
    distance: f64,
}

impl SkylineBounds {
    pub fn along(around: &Surroundings, ray: &Ray, eye: f64, summit: f64) -> Self {
        let slope = |height: f64, distance: f64| (height - eye) / distance - distance / (2.0 * OPTICAL_RADIUS);
        let mut bounds = Self { known: f64::MIN, feared: f64::MIN, distance: 0.0 };
        // A void has the last known ground before it, and perhaps some after it. Each is a distance and a height.
        let mut bridge = |void: &mut Vec<f64>, before: (f64, f64), after: Option<(f64, f64)>| {
            for &distance in void.iter() {
                let flanks = after.into_iter().chain([before]);
                let top =
                    flanks.map(|(at, height)| height + STEEPEST_FLANK * (distance - at).abs()).fold(summit, f64::min);
                if slope(top, distance) > bounds.feared {
                    (bounds.feared, bounds.distance) = (slope(top, distance), void[0]);
                }
            }
            void.clear();
        };
        let (mut void, mut last, mut known) = (Vec::new(), (0.0, eye), f64::MIN);
        for (distance, height) in around.profile(ray) {
            if Tile::is_ground(height) {
                let here = (distance, f64::from(height));
                bridge(&mut void, std::mem::replace(&mut last, here), Some(here));
                known = known.max(slope(here.1, distance));
            } else {
                void.push(distance);
            }
        }
        bridge(&mut void, last, None);
        Self { known, ..bounds }
    }

    /// The unknown ground that could hide a sun along this line.
    pub fn doubt(&self, sun: SunPosition) -> Option<Doubt> {
        (self.feared > sun.altitude.radians().tan()).then_some(Doubt { distance: self.distance, sun })
    }
}

/// A sun, and the metres to unknown ground that could hide it.
#[derive(Clone, Copy)]
pub(crate) struct Doubt {
    distance: f64,
    sun: SunPosition,
}

/// Counts sightings of the sun, and those of them that are in doubt.
#[derive(Default)]
pub(crate) struct DoubtCount {
    sunny: usize,
    pub doubtful: usize,
    nearest: Option<Doubt>,
    /// In degrees.
    highest_sun: f64,
}

impl DoubtCount {
    fn of(doubts: impl IntoIterator<Item = Option<Doubt>>) -> Self {
        let mut doubt_count = Self::default();
        doubts.into_iter().for_each(|doubt| doubt_count.add(doubt));
        doubt_count
    }

    pub fn add(&mut self, doubt: Option<Doubt>) {
        self.sunny += 1;
        self.doubtful += usize::from(doubt.is_some());
        self.nearest = self.nearest.into_iter().chain(doubt).min_by(|a, b| a.distance.total_cmp(&b.distance));
        self.highest_sun = doubt.map_or(self.highest_sun, |doubt| doubt.sun.altitude.0.max(self.highest_sun));
    }

    pub fn edge(&self) -> Option<DataEdge> {
        let share = (1000.0 * self.doubtful as f64 / self.sunny as f64).ceil() / 1000.0;
        let Doubt { distance, sun } = self.nearest?;
        let altitude_deg = self.highest_sun.ceil().max(1.0);
        Some(DataEdge { distance_m: distance.ceil(), azimuth_deg: sun.azimuth.0.round(), altitude_deg, share })
    }
}
