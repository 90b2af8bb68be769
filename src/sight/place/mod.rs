//! One place: its skyline, and what follows from that.

mod calendar;
mod guesses;
mod moon_report;
mod report;
mod takers;
mod weather;

use jiff::{Timestamp, civil::Date, tz::Offset};
use serde::Serialize;

use self::{
    guesses::Estimates,
    takers::{Cause, Known, Register},
};
pub use self::{
    guesses::GuessedBuilding,
    moon_report::{MoonDay, MoonReport},
    report::{DayReport, HorizonFormat, PlaceReport},
    takers::{Taker, TakerKind},
    weather::WeatherEnergy,
};
use super::{
    Assumption, DataEdge, Footing, HeightFrom, Options, SightError, Span, StandsOn,
    caveats::{
        assumptions::Census,
        data_edge::{self, Outlook, Tally},
    },
    eye::{Eye, Nowhere, with_room},
    period::sunlit::{self, Spells},
};
use crate::{
    geo::{Area, Degrees, LonLat, sea_horizon_slope},
    parallel,
    platform::offload,
    sun::{Body, Panel, Sun, SunPath, SunPosition, TimeOutOfRange},
    terrain::{Foliage, Terrain},
    visibility::{
        Patch,
        rays::{Horizon, Light, RAYS, RAYS_PER_DEGREE, Surroundings, nearest_ray, vicinity},
    },
};

/// The time between the instants at which energy is summed, in milliseconds.
const ENERGY_STEP: i64 = 5 * 60_000;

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
    /// For each ray.
    causes: Vec<Cause>,
    known: Vec<Known>,
    foliage: Foliage,
    /// None unless some buildings around have guessed heights.
    estimates: Option<Estimates>,
    assumptions: Vec<Assumption>,
    /// Of a place under a balcony or a canopy, the place on top of that.
    on_top: Option<Box<Place>>,
    /// What unknown ground could hide toward each whole degree of azimuth. Empty if the terrain has no voids.
    outlooks: Vec<Outlook>,
    /// What is odd about the eye's position, and the layers that had no tile here.
    doubts: Vec<String>,
}

/// Clear-sky energy on a panel in kWh/m² for each month from January. Clouds are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Energy {
    /// With a flat horizon.
    pub open: [f64; 12],
    /// Behind the place's skyline.
    pub shaded: [f64; 12],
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
        let ids: Vec<_> = patch.rings().iter().flat_map(|ring| ring.tiles.ids()).collect();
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
        let outlook = |azimuth| Outlook::along(&around, &eye.ray(azimuth * RAYS_PER_DEGREE), eye.level, summit);
        let outlooks = if terrain.has_voids() { (0..360).map(outlook).collect() } else { Vec::new() };
        let undelivered = terrain.undelivered().into_iter().map(|error| error.to_string());
        let doubts = doubt_about(&eye, options).into_iter().chain(undelivered).collect();
        let stands_on = eye.stands_on(&around);
        let Traced { sky, causes, estimates, known } = offload(move || trace(&eye, &around, land.as_ref())).await;
        let is_sheltered = stands_on.covered && options.facing.is_none() && options.height_from == HeightFrom::Auto;
        let on_surface = Options { height_from: HeightFrom::Surface, ..*options };
        let on_top = match is_sheltered && !eye.is_shut_in {
            true => Some(Box::new(Box::pin(Self::survey(terrain, at, &on_surface)).await?)),
            false => None,
        };
        let mut census = Census::default();
        known.iter().filter(|known| !known.is_tree).for_each(|known| census.add(known.guess));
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
            known,
            foliage: terrain.foliage(),
            estimates,
            on_top,
            assumptions: census.assumptions(terrain, at),
            outlooks,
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
        let crowns = self.sky.veils[nearest_ray(azimuth)].iter().filter(|veil| veil.is_crown());
        crowns.map(|veil| [veil.low, veil.high].map(|altitude| Degrees(altitude.into()))).collect()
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
        Ok(self.spells(period)?.direct)
    }

    /// Every span in which the sun shines through crowns that take half of its light or more.
    pub fn dappled(&self, period: Span) -> Result<Vec<Span>, SightError> {
        Ok(self.spells(period)?.dappled)
    }

    /// The hours of sun within a period of up to a year. Light through crowns counts at its share.
    pub fn hours(&self, period: Span) -> Result<f64, SightError> {
        Ok(self.spells(period)?.hours)
    }

    fn spells(&self, period: Span) -> Result<Spells, SightError> {
        self.spells_under(&self.sky, period)
    }

    fn spells_under(&self, sky: &Horizon, period: Span) -> Result<Spells, SightError> {
        let (lowest, highest) = sky.range();
        Spells::find((self.body, period), (&sky.crowns(), self.foliage, self.at), |sun| {
            let seen = self.apparent(sun);
            (sky.light(seen), (seen.altitude.0 - highest).max(lowest - seen.altitude.0))
        })
    }

    /// What its answers take for granted.
    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    /// Unknown ground that lies near enough to hide some of the sun within a period of up to a year.
    pub fn data_edge(&self, period: Span) -> Result<Option<DataEdge>, SightError> {
        Ok(self.doubtful(period)?.map(|(edge, _)| edge))
    }

    /// The same, with the spans of sun that it could hide.
    fn doubtful(&self, period: Span) -> Result<Option<(DataEdge, Vec<Span>)>, SightError> {
        let (start, end) = period.checked()?;
        if self.outlooks.is_empty() {
            return Ok(None);
        }
        let (path, mut tally) = (SunPath::of(self.body, start as f64, end as f64)?, Tally::default());
        let mut spans = Vec::new();
        for time in (start..=end).step_by(DOUBT_STEP as usize) {
            let sun = self.apparent(path.at(time as f64));
            if self.sees(sun) {
                let doubt = self.outlooks[sun.azimuth.0.round() as usize % 360].doubt(sun);
                let instant = |time: i64| Timestamp::from_millisecond(time.clamp(start, end)).unwrap_or(period.end);
                spans.extend(doubt.map(|_| Span { start: instant(time), end: instant(time + DOUBT_STEP) }));
                tally.add(doubt);
            }
        }
        sunlit::join(&mut spans);
        Ok(tally.edge().filter(|_| tally.doubtful as f64 > period.hours() / 24.0).map(|edge| (edge, spans)))
    }

    /// Why the answers for a period may be wrong, each with its remedy, the gravest first.
    pub fn warnings(&self, period: Span) -> Result<Vec<String>, SightError> {
        let edge = self.data_edge(period)?.map(|edge| edge.to_string());
        Ok(self.doubts.iter().cloned().chain(edge).collect())
    }

    /// The same, with the clock times that are in doubt if they are those of one day. `clock` writes an instant in
    /// ISO 8601.
    pub fn warnings_on(&self, period: Span, clock: impl Fn(Timestamp) -> String) -> Result<Vec<String>, SightError> {
        let edge = self.doubtful(period)?.map(|(edge, spans)| match period.hours() <= 25.0 {
            true => edge.during(self.body, &spans, clock),
            false => edge.to_string(),
        });
        Ok(self.doubts.iter().cloned().chain(edge).collect())
    }

    /// Where a panel lies: here, or on top of the balcony or the canopy that [`HeightFrom::Auto`] has left it under.
    pub fn for_a_panel(&self) -> &Self {
        self.on_top.as_deref().unwrap_or(self)
    }

    /// Clear-sky energy on [a panel](Place::for_a_panel) through a year. Months begin at mean solar midnight.
    pub fn energy(&self, panel: &Panel, year: i16) -> Result<Energy, SightError> {
        if let Some(on_top) = &self.on_top {
            return on_top.energy(panel, year);
        }
        panel.check().map_err(|reason| SightError::OutOfRange(reason.into()))?;
        let ahead = (((self.at.lon + 180.0).rem_euclid(360.0) - 180.0) * 240_000.0) as i64;
        let begins = |month: i8| {
            let first = Date::new(year.saturating_add((month / 12).into()), month % 12 + 1, 1);
            let utc = first.and_then(|first| Offset::UTC.to_timestamp(first.at(0, 0, 0, 0)));
            utc.map(|utc| utc.as_millisecond() - ahead).map_err(|_| TimeOutOfRange)
        };
        let new_year = begins(0)?;
        let path = SunPath::new(new_year as f64, begins(12)? as f64)?;
        let sky_shares = self.sky_shares(panel);
        let kilowatt_hours = ENERGY_STEP as f64 / 3.6e9;
        let mut energy = Energy::default();
        for (month, (open, shaded)) in (0..).zip(energy.open.iter_mut().zip(&mut energy.shaded)) {
            for time in (begins(month)? + ENERGY_STEP / 2..begins(month + 1)?).step_by(ENERGY_STEP as usize) {
                let seen = self.apparent(path.at(time as f64));
                let day = ((time - new_year) / 86_400_000 + 1) as f64;
                let light = panel.irradiance(seen, self.level, day);
                let (direct, sky_share) = (light.sun * self.share_of(seen, time), sky_shares[self.season(time)]);
                *open += (light.sun + light.sky + light.ground) * kilowatt_hours;
                *shaded += (direct + light.sky * sky_share + light.ground) * kilowatt_hours;
            }
        }
        Ok(energy)
    }

    fn apparent(&self, sun: Sun) -> SunPosition {
        sun.position(self.at, self.level)
    }

    fn sees(&self, sun: SunPosition) -> bool {
        self.sky.light(sun) != Light::Hidden
    }

    /// As [`Place::share`], for an apparent sun at an instant in Unix milliseconds.
    pub fn share_of(&self, sun: SunPosition, time: i64) -> f64 {
        self.sky.light(sun).share(&self.foliage, || self.foliage.in_leaf(time as f64, self.at))
    }

    /// 0 while leaves are out at an instant in Unix milliseconds, and 1 while trees are bare.
    pub fn season(&self, time: i64) -> usize {
        usize::from(!self.foliage.in_leaf(time as f64, self.at))
    }

    /// The share of a panel's even sky light that arrives in each [season](Place::season).
    pub fn sky_shares(&self, panel: &Panel) -> [f64; 2] {
        let open = panel.sky_share(&self.horizon());
        [true, false].map(|in_leaf| (open - self.sky.veiled_share(panel, (&self.foliage, in_leaf))).max(0.0))
    }
}

/// All rays of an eye, and what each of them meets.
struct Traced {
    sky: Horizon,
    causes: Vec<Cause>,
    estimates: Option<Estimates>,
    known: Vec<Known>,
}

/// `land` is the bare ground, if that is not all there is.
fn trace(eye: &Eye, around: &Surroundings, land: Option<&Surroundings>) -> Traced {
    let seen = parallel::collect(RAYS, |ray| {
        let seen = eye.sightline(around, ray);
        let bare =
            land.map(|land| land.look(&eye.ray(ray), eye.level, [sea_horizon_slope(eye.level), f64::INFINITY], None));
        let bare = bare.as_ref().unwrap_or(&seen);
        Some(([bare.altitude() as f32, bare.distance as f32], seen))
    });
    let ((lands, seen), mut register): ((Vec<_>, Vec<_>), _) =
        (seen.into_iter().flatten().unzip(), Register::default());
    let sky = Horizon::new(&seen, |thing| register.number(thing));
    let causes = seen.iter().zip(lands).map(|(seen, land)| Cause {
        distance: seen.distance as f32,
        thing: seen.maker.map(|thing| register.number(thing)),
        land,
    });
    let causes = causes.collect();
    let own = eye.building(around).map(|thing| register.number(thing));
    let estimates = around.estimates().map(|arounds| {
        let eyes = eye.estimates();
        let seen = [0, 1].map(|index| {
            let seen = parallel::collect(RAYS, |ray| Some(eyes[index].sightline(&arounds[index], ray)));
            seen.into_iter().flatten().collect::<Vec<_>>()
        });
        let makers = seen[1].iter().map(|seen| seen.maker.map(|thing| register.number(thing))).collect();
        Estimates { skies: seen.each_ref().map(|seen| Horizon::new(seen, |thing| register.number(thing))), makers, own }
    });
    Traced { sky, causes, estimates, known: register.known }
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
