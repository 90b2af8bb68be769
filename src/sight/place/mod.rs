//! One place: its skyline, and what follows from that.

mod calendar;
mod energy;
mod guesses;
mod moon_report;
mod report;
mod takers;
mod weather;

use jiff::Timestamp;

pub use self::{
    energy::Energy,
    guesses::GuessedBuilding,
    moon_report::{MoonDay, MoonReport},
    report::{DayReport, HorizonFormat, PlaceReport},
    takers::{Taker, TakerKind},
    weather::WeatherEnergy,
};
use self::{
    energy::Top,
    guesses::Estimates,
    takers::{Cause, SeenThing, SeenThings},
};
use super::{
    Assumption, DataEdge, Footing, HeightFrom, Options, SightError, Span, StandsOn,
    caveats::{
        assumptions::BuildingCount,
        data_edge::{self, DoubtCount, SkylineBounds},
    },
    eye::{Eye, Nowhere, with_room},
    period::sunlit::{self, SunIntervals},
};
use crate::{
    geo::{Area, Degrees, LonLat, sea_horizon_slope},
    parallel,
    platform::offload,
    sun::{Body, Sun, SunPath, SunPosition},
    terrain::{Foliage, Terrain},
    visibility::{
        Patch,
        rays::{Horizon, Light, Obstructions, RAYS, RAYS_PER_DEGREE, Surroundings, nearest_ray, vicinity},
    },
};

/// The time between the instants at which the sun is held against unknown ground, in milliseconds. No more doubt
/// than one such step a day is within the error of the skyline itself.
const DOUBT_STEP: i64 = 2 * 60_000;

/// A place with its skyline. Once surveyed, it answers for any date without the terrain.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "web", derive(serde::Serialize, serde::Deserialize))]
pub struct Place {
    at: LonLat,
    elevation: f64,
    height: f64,
    zoom: u8,
    body: Body,
    /// The eye's metres above sea level.
    level: f64,
    facing: Option<f64>,
    stands_on: StandsOn,
    sky: Horizon,
    /// What makes the skyline along each ray.
    causes: Vec<Cause>,
    /// The buildings and trees that rays have met. Causes and overhangs refer to them by index.
    things: Vec<SeenThing>,
    foliage: Foliage,
    /// None unless some buildings around have guessed heights.
    estimates: Option<Estimates>,
    assumptions: Vec<Assumption>,
    /// Of a place under a balcony or a canopy, the top of that, where a panel would lie.
    on_top: Option<Top>,
    /// What unknown ground could hide toward each whole degree of azimuth. Empty if the terrain has no voids.
    skyline_bounds: Vec<SkylineBounds>,
    /// What is odd about the eye's position, and the layers that had no tile here.
    doubts: Vec<String>,
}

impl Place {
    /// Reads the terrain within 200 km of a place and traces its skyline.
    pub async fn survey(terrain: &Terrain, at: LonLat, options: &Options) -> Result<Self, SightError> {
        options.check()?;
        let position = at.to_mercator();
        let position = crate::geo::Mercator(position.0.with_x(position.0.x.rem_euclid(1.0)));
        let area = Area::between(position.0, position.0);
        let patch = Patch::new(area, options.zoom_over(terrain), terrain.coverage().max_zoom);
        let patch = with_room(patch, options.facing.is_some());
        let ids = patch.tile_ids();
        if let Some(limit) = options.max_tiles.filter(|&limit| ids.len() > limit) {
            return Err(SightError::TooManyTiles { limit, zoom: patch.zoom });
        }
        let around = Surroundings::load(terrain, patch, &vicinity::tiles(terrain, ids.clone()).await?).await?;
        let eye = Eye::new(&around, position, at, options).map_err(|nowhere| match nowhere {
            Nowhere::NoGround => SightError::NoGround { name: terrain.coverage().name.clone(), at },
            Nowhere::Underground(ground) => SightError::OutOfRange(format!(
                "{} m above sea level is beneath the ground, which the elevation has at {ground:.1} m there",
                options.height
            )),
        })?;
        let land = match terrain.is_bare() {
            true => None,
            false => Some(Surroundings::new(patch, &terrain.bare().tiles(ids).await?)),
        };
        let summit = data_edge::summit(&around);
        let bounds = |azimuth| SkylineBounds::along(&around, &eye.ray(azimuth * RAYS_PER_DEGREE), eye.level, summit);
        let skyline_bounds = if terrain.has_voids() { (0..360).map(bounds).collect() } else { Vec::new() };
        let undelivered = terrain.undelivered().into_iter().map(|error| error.to_string());
        let doubts = doubt_about(&eye, options).into_iter().chain(undelivered).collect();
        let stands_on = eye.stands_on(&around);
        let is_sheltered = stands_on.covered && options.facing.is_none() && options.height_from == HeightFrom::Auto;
        let on_surface = Options { height_from: HeightFrom::Surface, ..*options };
        let top_eye = (is_sheltered && !eye.is_shut_in).then(|| Eye::new(&around, position, at, &on_surface).ok());
        let trace_all =
            move || (trace(&eye, &around, land.as_ref()), top_eye.flatten().map(|eye| Top::trace(&eye, &around)));
        let (Traced { sky, causes, estimates, things }, on_top) = offload(trace_all).await;
        let mut building_count = BuildingCount::default();
        things.iter().filter(|thing| !thing.is_tree).for_each(|thing| building_count.add(thing.guess));
        let Eye { elevation, level, .. } = eye;
        let is_from_sea = options.height_from == HeightFrom::Sea;
        Ok(Self {
            at,
            elevation,
            height: if is_from_sea { ((level - elevation) * 100.0).round() / 100.0 } else { options.height },
            zoom: patch.zoom,
            body: Body::Sun,
            level,
            facing: options.facing.map(|facing| facing.0.rem_euclid(360.0)),
            stands_on,
            sky,
            causes,
            things,
            foliage: terrain.foliage(),
            estimates,
            on_top,
            assumptions: building_count.assumptions(terrain, at),
            skyline_bounds,
            doubts,
        })
    }

    /// The same place, whose states, intervals, hours and warnings are those of another body. Its energy and its
    /// takers stay the sun's.
    pub fn lit_by(self, body: Body) -> Self {
        Self { body, ..self }
    }

    /// Whose light it answers for.
    pub fn body(&self) -> Body {
        self.body
    }

    /// Where it is.
    pub fn position(&self) -> LonLat {
        self.at
    }

    /// The height of its ground above sea level in metres.
    pub fn elevation(&self) -> f64 {
        self.elevation
    }

    /// The height of the eye above that ground in metres.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// The terrain zoom at which it was surveyed.
    pub fn zoom(&self) -> u8 {
        self.zoom
    }

    /// Where it faces, if it is an upright surface.
    pub fn facing(&self) -> Option<Degrees> {
        self.facing.map(Degrees)
    }

    /// The ground, the roof or the wall that it lies on.
    pub fn stands_on(&self) -> &StandsOn {
        &self.stands_on
    }

    /// The skyline's altitude at each whole degree of azimuth, clockwise from north. Crowns are not a part of it.
    pub fn horizon(&self) -> Vec<Degrees> {
        self.sky.skyline.iter().step_by(RAYS_PER_DEGREE).map(|&altitude| Degrees(altitude)).collect()
    }

    /// The skyline's altitude toward any azimuth.
    pub fn skyline(&self, azimuth: Degrees) -> Degrees {
        self.sky.altitude(azimuth)
    }

    /// The metres to whatever makes the skyline toward an azimuth.
    pub fn skyline_distance(&self, azimuth: Degrees) -> f64 {
        self.causes[nearest_ray(azimuth)].distance.into()
    }

    /// The lowest and the highest altitude of each crown above the skyline toward an azimuth, from below.
    pub fn crowns(&self, azimuth: Degrees) -> Vec<[Degrees; 2]> {
        self.above_skyline(azimuth, true)
    }

    /// The same of each solid with sky beneath it: a raised part, a bridge or a balcony.
    pub fn overhangs(&self, azimuth: Degrees) -> Vec<[Degrees; 2]> {
        self.above_skyline(azimuth, false)
    }

    fn above_skyline(&self, azimuth: Degrees, are_crowns: bool) -> Vec<[Degrees; 2]> {
        let found = self.sky.overhangs[nearest_ray(azimuth)].iter().filter(|it| it.is_crown() == are_crowns);
        found.map(|overhang| [overhang.low, overhang.high].map(|altitude| Degrees(altitude.into()))).collect()
    }

    /// Of an upright surface, its light from the CIE's overcast sky in percent of that on open, level ground: 39.6 at
    /// most. Trees count in leaf or bare.
    pub fn vertical_sky_component(&self, in_leaf: bool) -> Option<f64> {
        Some(self.sky.vertical_sky_component(self.facing()?, (&self.foliage, in_leaf)))
    }

    /// Whether the centre of the sun stands above the skyline, and more than half of its light passes any crowns.
    pub fn in_sun(&self, time: Timestamp) -> Result<bool, SightError> {
        Ok(Foliage::is_sun(self.share(time)?))
    }

    /// The share of the sun's light that arrives: 0, 1, or that which passes a crown.
    pub fn share(&self, time: Timestamp) -> Result<f64, SightError> {
        Ok(self.share_of(self.apparent(self.body.at(time)?), time.as_millisecond()))
    }

    /// Every span of direct sun within a period of up to a year.
    pub fn intervals(&self, period: Span) -> Result<Vec<Span>, SightError> {
        Ok(self.sun_intervals(period)?.direct)
    }

    /// Every span in which the sun shines through crowns that take half of its light or more.
    pub fn dappled(&self, period: Span) -> Result<Vec<Span>, SightError> {
        Ok(self.sun_intervals(period)?.dappled)
    }

    /// The hours of sun within a period of up to a year. Light through crowns counts at its share.
    pub fn hours(&self, period: Span) -> Result<f64, SightError> {
        Ok(self.sun_intervals(period)?.hours)
    }

    fn sun_intervals(&self, period: Span) -> Result<SunIntervals, SightError> {
        self.sun_intervals_under(&self.sky, period)
    }

    fn sun_intervals_under(&self, sky: &Horizon, period: Span) -> Result<SunIntervals, SightError> {
        let judge = sky.judge();
        SunIntervals::find((self.body, period), (&sky.crowns(), self.foliage, self.at), |sun| judge(self.apparent(sun)))
    }

    /// What its answers take for granted.
    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    /// Unknown ground that lies near enough to hide some of the sun within a period of up to a year.
    pub fn data_edge(&self, period: Span) -> Result<Option<DataEdge>, SightError> {
        Ok(self.doubtful(period)?.map(|(edge, _)| edge))
    }

    /// As [`Place::data_edge`], with the spans of sun that the unknown ground could hide.
    fn doubtful(&self, period: Span) -> Result<Option<(DataEdge, Vec<Span>)>, SightError> {
        let (start, end) = period.checked()?;
        if self.skyline_bounds.is_empty() {
            return Ok(None);
        }
        let path = SunPath::of(self.body, start as f64, end as f64)?;
        let mut doubt_count = DoubtCount::default();
        let mut spans = Vec::new();
        for time in (start..=end).step_by(DOUBT_STEP as usize) {
            let sun = self.apparent(path.at(time as f64));
            if self.sees(sun) {
                let doubt = self.skyline_bounds[sun.azimuth.0.round() as usize % 360].doubt(sun);
                let instant = |time: i64| Timestamp::from_millisecond(time.clamp(start, end)).unwrap_or(period.end);
                spans.extend(doubt.map(|_| Span { start: instant(time), end: instant(time + DOUBT_STEP) }));
                doubt_count.add(doubt);
            }
        }
        sunlit::join(&mut spans);
        Ok(doubt_count.edge().filter(|_| doubt_count.doubtful as f64 > period.hours() / 24.0).map(|edge| (edge, spans)))
    }

    /// Why the answers for a period may be wrong, each with its remedy, the gravest first.
    pub fn warnings(&self, period: Span) -> Result<Vec<String>, SightError> {
        let edge = self.data_edge(period)?.map(|edge| edge.to_string());
        Ok(self.doubts.iter().cloned().chain(edge).collect())
    }

    /// As [`Place::warnings`], with the clock times that are in doubt if they are those of one day. `clock` writes an instant in
    /// ISO 8601.
    pub fn warnings_on(&self, period: Span, clock: impl Fn(Timestamp) -> String) -> Result<Vec<String>, SightError> {
        let edge = self.doubtful(period)?.map(|(edge, spans)| match period.hours() <= 25.0 {
            true => edge.during(self.body, &spans, clock),
            false => edge.to_string(),
        });
        Ok(self.doubts.iter().cloned().chain(edge).collect())
    }

    fn apparent(&self, sun: Sun) -> SunPosition {
        sun.position(self.at, self.level)
    }

    fn sees(&self, sun: SunPosition) -> bool {
        self.sky.light(sun) != Light::Hidden
    }

    /// As [`Place::share`], for an apparent sun at an instant in Unix milliseconds.
    pub(crate) fn share_of(&self, sun: SunPosition, time: i64) -> f64 {
        self.sky.light(sun).share(&self.foliage, || self.foliage.in_leaf(time as f64, self.at))
    }
}

/// All rays of an eye, and what each of them meets.
struct Traced {
    sky: Horizon,
    causes: Vec<Cause>,
    estimates: Option<Estimates>,
    things: Vec<SeenThing>,
}

/// Traces every ray. `land` is the bare ground, if anything stands on it: takers are told apart by its skyline.
fn trace(eye: &Eye, around: &Surroundings, land: Option<&Surroundings>) -> Traced {
    let seen = parallel::collect(RAYS, |ray| {
        let seen = eye.obstructions(around, ray);
        let bare =
            land.map(|land| land.look(&eye.ray(ray), eye.level, [sea_horizon_slope(eye.level), f64::INFINITY], None));
        let bare = bare.as_ref().unwrap_or(&seen);
        Some(([bare.altitude() as f32, bare.distance as f32], seen))
    });
    let (lands, seen): (Vec<_>, Vec<_>) = seen.into_iter().flatten().unzip();
    let mut seen_things = SeenThings::default();
    let sky = Horizon::new(&seen, |thing| seen_things.number(thing));
    let causes = seen.iter().zip(lands).map(|(seen, land)| Cause {
        distance: seen.distance as f32,
        thing: seen.maker.map(|thing| seen_things.number(thing)),
        land,
    });
    let causes = causes.collect();
    let own = eye.building(around).map(|thing| seen_things.number(thing));
    let estimates = around.estimates().map(|arounds| {
        let eyes = eye.estimates();
        let seen = [0, 1].map(|index| all_obstructions(&eyes[index], &arounds[index]));
        let makers = seen[1].iter().map(|seen| seen.maker.map(|thing| seen_things.number(thing))).collect();
        Estimates {
            skies: seen.each_ref().map(|seen| Horizon::new(seen, |thing| seen_things.number(thing))),
            makers,
            own,
        }
    });
    Traced { sky, causes, estimates, things: seen_things.things }
}

/// What an eye sees along each of its rays, which are traced side by side.
fn all_obstructions<'a>(eye: &Eye, around: &'a Surroundings) -> Vec<Obstructions<'a>> {
    parallel::collect(RAYS, |ray| Some(eye.obstructions(around, ray))).into_iter().flatten().collect()
}

/// Why an eye may not be where it was meant to be.
fn doubt_about(eye: &Eye, options: &Options) -> Option<String> {
    let is_lowered = matches!(options.height_from, HeightFrom::Ground | HeightFrom::Sea);
    Some(if let Some(roof) = eye.roof_below {
        format!(
            "the window is {:.1} m above the street, but the roof of its building only {:.1} m, so it gets the sun of \
             open air; check its height, or give the building's real one",
            eye.level - eye.elevation,
            roof - eye.elevation
        )
    } else if eye.is_shut_in && eye.facing.is_some() {
        "the wall that faces this way is built against, or lies under a solid canopy, so the window has no sun; check \
         the way that it faces"
            .into()
    } else if eye.is_shut_in && is_lowered {
        "the place is inside a building or a canopy, and so has no sun; for a window, give the way that it faces".into()
    } else if options.height_from == HeightFrom::Ground && eye.footing == Footing::Surface {
        "a surface model has no bare ground, so the height counts from its surface, be that a roof; count it from the \
         sea instead"
            .into()
    } else {
        return None;
    })
}
