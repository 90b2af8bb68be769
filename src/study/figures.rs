//! The numbers of each window, garden and roof.

use std::sync::Arc;

use jiff::civil::date;
use serde::Serialize;

use super::{
    Clock, Finding, StudyOptions,
    brief::{Garden, Roof, Window},
    test_day,
    verdict::LOWEST_SUN,
};
use crate::{
    geo::{Degrees, Mercator, Shape},
    platform::offload,
    sight::{
        Footing, HeightFrom, Options, Place, SightError, Site, Span, StandsOn, Taker, elevations, exposures,
        spans_above,
    },
    sun::{Panel, SunPath, SunPosition},
    terrain::Terrain,
};

/// The hours of sun that half of a garden should get.
pub const GARDEN_HOURS: f64 = 2.0;

/// The direct irradiance in W/m² from which the sun is said to shine.
const SUNSHINE: f32 = 120.0;

/// In milliseconds. It is no even part of a day, so each day is looked at at other times.
const STEP: usize = 307_000;

/// A window of a study.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct WindowFigures {
    pub name: String,
    pub height_m: f64,
    pub facing_deg: f64,
    /// Whether it faces within 90° of the equator, for which alone probable sunlight is judged.
    pub faces_the_sun: bool,
    /// Before and after. There is none on the side on which its wall does not stand.
    pub sun: [Option<WindowSun>; 2],
    /// By how much the proposal lowers the year's [`WindowSun::sunlight_percent`].
    pub sunlight_loss_points: Option<f64>,
    /// The gravest of its figures' under BRE 209. There is none if its wall is gone.
    pub finding: Option<Finding>,
}

/// A window on one side of a proposal.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct WindowSun {
    /// In percent, with trees in leaf and bare.
    pub vertical_sky_component: [f64; 2],
    /// Of sun on 21 March, or in the south on 21 September.
    pub equinox_hours: f64,
    /// Those of them in which the sun is over 10° high.
    pub equinox_hours_above_10_deg: f64,
    /// Of sun on each of the study's dates.
    pub hours: Vec<f64>,
    /// The fewest and the most of `equinox_hours`, by how high the guessed buildings may be.
    pub equinox_hours_range: [f64; 2],
    /// The same for each of `hours`.
    pub hours_ranges: Vec<[f64; 2]>,
    /// Its sunshine in the year, and in the winter half of it, in percent of the year's in the open. With weather that
    /// is probable sunshine, and otherwise possible sunshine.
    pub sunlight_percent: [f64; 2],
}

/// A garden of a study.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct GardenFigures {
    pub name: String,
    pub area_m2: f64,
    /// The number of places that stand for it.
    pub samples: usize,
    /// Before and after.
    pub sun: [GardenSun; 2],
    /// Under BRE 209. There is none without elevation.
    pub finding: Option<Finding>,
}

/// A garden on one side of a proposal. Single figures are of the day of [`WindowSun::equinox_hours`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct GardenSun {
    /// Of its area that gets two hours or more.
    pub sunny_percent: f64,
    /// The same if only a sun over 10° high counts.
    pub sunny_percent_above_10_deg: f64,
    /// Over its area.
    pub mean_hours: f64,
    /// As `sunny_percent`, on each of the study's dates.
    pub sunny_percents: Vec<f64>,
    /// As `mean_hours`, on each of them.
    pub hours: Vec<f64>,
}

/// A roof of a study.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct RoofFigures {
    pub name: String,
    /// After the proposal.
    pub stands_on: StandsOn,
    pub tilt_deg: f64,
    pub azimuth_deg: f64,
    pub kwp: Option<f64>,
    /// Before and after.
    pub sun: [RoofSun; 2],
    /// What takes its sun after the proposal, with the most hours first.
    pub takers: Vec<Taker>,
    #[serde(skip)]
    pub(super) places: Vec<Arc<Place>>,
}

/// A roof's panels on one side of a proposal. Lists have a value for each month from January.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct RoofSun {
    /// Of sun in the year, under a clear sky.
    pub hours: f64,
    /// With a flat horizon: in the study's weather, or else under a clear sky.
    pub open_kwh_m2: [f64; 12],
    /// The same behind its skyline.
    pub shaded_kwh_m2: [f64; 12],
    /// Only with weather.
    pub kwh_per_kwp: Option<[f64; 12]>,
    /// Likewise.
    pub best_tilt_deg: Option<f64>,
}

/// One instant of the year at which the sun shines in the open.
struct Shine {
    time: i64,
    sun: SunPosition,
    is_winter: bool,
}

/// What the subjects of a study share.
pub(super) struct Survey<'a> {
    /// Before and, if there is a proposal, after.
    sides: &'a [&'a Terrain],
    options: &'a StudyOptions,
    sight: Options,
    year: Span,
    equinox: Span,
    /// The part of that day in which the sun is over [`LOWEST_SUN`] high.
    high_sun: Vec<Span>,
    days: Vec<Span>,
    shines: Arc<Vec<Shine>>,
    pub warnings: Vec<String>,
}

/// Before and after, from a value for each side.
fn pair<T: Clone>(sides: Vec<T>) -> [T; 2] {
    [sides[0].clone(), sides[sides.len() - 1].clone()]
}

impl<'a> Survey<'a> {
    pub fn new(
        sides: &'a [&'a Terrain],
        options: &'a StudyOptions,
        sight: Options,
        middle: &Place,
        year: Span,
        clock: Clock,
    ) -> Result<Self, SightError> {
        let (at, [start, end]) = (middle.position(), [year.start, year.end].map(|time| time.as_millisecond()));
        let (path, weather) =
            (SunPath::new(start as f64, end as f64)?, options.weather.as_ref().map(|weather| weather.for_place(at)));
        let northern_summer = clock.days(date(options.year, 3, 22), date(options.year, 9, 20))?;
        let northern_summer = northern_summer.start.as_millisecond()..northern_summer.end.as_millisecond();
        let shine = |time: i64| {
            let sun = path.at(time as f64).position(at, middle.elevation());
            let shines =
                sun.altitude.0 > 0.0 && weather.as_ref().is_none_or(|weather| weather.find(time).0.beam >= SUNSHINE);
            shines.then(|| Shine { time, sun, is_winter: northern_summer.contains(&time) != (at.lat >= 0.0) })
        };
        let day = test_day(options.year, at);
        let equinox = clock.days(day, day)?;
        Ok(Self {
            sides,
            options,
            sight,
            year,
            equinox,
            high_sun: spans_above(at, equinox, Degrees(LOWEST_SUN))?,
            days: options.dates.iter().map(|&day| clock.days(day, day)).collect::<Result<_, _>>()?,
            shines: Arc::new((start..end).step_by(STEP).filter_map(shine).collect()),
            warnings: weather.map_or(Vec::new(), |weather| weather.warnings(at, middle.elevation())),
        })
    }

    fn has_proposal(&self) -> bool {
        self.sides.len() > 1
    }

    /// Keeps what is odd about a subject's own position. Where the data ends is said once, for the study's middle.
    fn note_doubts(&mut self, name: &str, place: &Place) -> Result<(), SightError> {
        let no_time = Span { start: self.equinox.start, end: self.equinox.start };
        let own = place.warnings(no_time)?.into_iter().filter(|doubt| !self.warnings.contains(doubt));
        let named: Vec<_> = own.map(|doubt| format!("{name}: {doubt}")).collect();
        self.warnings.extend(named);
        Ok(())
    }

    async fn places(&self, at: crate::geo::LonLat, options: &Options) -> Result<Vec<Arc<Place>>, SightError> {
        let mut places = Vec::new();
        for terrain in self.sides {
            places.push(Arc::new(Place::survey(terrain, at, options).await?));
        }
        Ok(places)
    }

    pub async fn window(&mut self, window: &Window) -> Result<WindowFigures, SightError> {
        let &Window { ref name, at, height, facing, height_from, is_in_proposed_model } = window;
        let is_on_outer_face = is_in_proposed_model.is_some();
        let options = Options { height, height_from, facing: Some(Degrees(facing)), is_on_outer_face, ..self.sight };
        let places = self.places(at, &options).await?;
        let height_m = places[places.len() - 1].height();
        let is_on_wall = |place: &Arc<Place>| place.stands_on().kind == Footing::Wall;
        let is_free = !places.iter().any(is_on_wall);
        if is_free {
            self.warnings
                .push(format!("{name} is not within half a metre of a wall, and is taken as a free, upright surface"));
        }
        let mut sun = Vec::new();
        for (side, place) in places.into_iter().enumerate() {
            let (shines, days, equinox) = (self.shines.clone(), self.days.clone(), self.equinox);
            let high_sun = self.high_sun.clone();
            let is_yet_to_be_built = side == 0 && is_in_proposed_model == Some(true);
            let is_there = (is_free || is_on_wall(&place)) && !is_yet_to_be_built;
            if is_there {
                self.note_doubts(name, &place)?;
            }
            let figures = move || {
                let percent = |winter_only: bool| {
                    let counted = shines.iter().filter(|shine| shine.is_winter || !winter_only);
                    100.0 * counted.map(|shine| place.share_of(shine.sun, shine.time)).sum::<f64>()
                        / shines.len().max(1) as f64
                };
                Ok::<_, SightError>(WindowSun {
                    vertical_sky_component: [true, false]
                        .map(|in_leaf| place.vertical_sky_component(in_leaf).unwrap_or(0.0)),
                    equinox_hours: place.hours(equinox)?,
                    equinox_hours_above_10_deg: high_sun.iter().map(|&span| place.hours(span)).sum::<Result<_, _>>()?,
                    hours: days.iter().map(|&day| place.hours(day)).collect::<Result<_, _>>()?,
                    equinox_hours_range: place.hours_range(equinox)?,
                    hours_ranges: days.iter().map(|&day| place.hours_range(day)).collect::<Result<_, _>>()?,
                    sunlight_percent: [false, true].map(percent),
                })
            };
            sun.push(if is_there { Some(offload(figures).await?) } else { None });
        }
        let faces_the_sun = facing.to_radians().cos() * at.lat.signum() < 1e-9;
        let figures = WindowFigures {
            name: name.clone(),
            height_m,
            facing_deg: facing,
            faces_the_sun,
            sun: pair(sun),
            sunlight_loss_points: None,
            finding: None,
        };
        let sunlight_loss_points = figures.sunlight_loss().filter(|_| self.has_proposal());
        Ok(WindowFigures { sunlight_loss_points, finding: figures.judged(self.has_proposal()), ..figures })
    }

    pub async fn garden(&mut self, Garden { name, parts }: &Garden) -> Result<GardenFigures, SightError> {
        let ring = |ring: &Vec<_>| ring.iter().map(|&at| Mercator(at).to_lon_lat()).collect();
        let polygons = parts.iter().map(|part| part.rings().iter().map(ring).collect()).collect();
        let places = Shape { polygons, ..Shape::default() }.samples(0.25);
        // What is built over a garden takes its sun, rather than lifting it. A terrace stays on its roof.
        let (tops, grounds) = (
            elevations(self.sides[0], &places, &self.sight).await?,
            elevations(self.sides[0].bare(), &places, &self.sight).await?,
        );
        let is_terrace =
            2 * tops.iter().zip(grounds).filter(|&(top, ground)| top - ground > 2.0).count() > places.len();
        let options =
            Options { height_from: if is_terrace { HeightFrom::Surface } else { HeightFrom::Ground }, ..self.sight };
        // The test day, its high sun, and then each other date.
        let mut periods = vec![vec![self.equinox], self.high_sun.clone()];
        periods.extend(self.days.iter().filter(|&&day| day != self.equinox).map(|&day| vec![day]));
        let mut sun = Vec::new();
        for terrain in self.sides {
            let site = |period| Site { places: places.clone(), height: 0.0, facing: None, period };
            let found =
                exposures(terrain, (periods.len(), site), &periods, GARDEN_HOURS, &options, |_| {}).await?.sites;
            if found[0].unknown_share > 0.0 {
                let percent = 100.0 * found[0].unknown_share;
                self.warnings.push(format!("{percent:.0}% of {name} has no elevation, and is left out"));
            }
            let on = |day: &Span| found[periods.iter().position(|period| period[..] == [*day]).unwrap_or(0)];
            sun.push(GardenSun {
                sunny_percent: 100.0 * found[0].sun_share,
                sunny_percent_above_10_deg: 100.0 * found[1].sun_share,
                mean_hours: found[0].hours,
                sunny_percents: self.days.iter().map(|day| 100.0 * on(day).sun_share).collect(),
                hours: self.days.iter().map(|day| on(day).hours).collect(),
            });
        }
        let area_m2 = parts.iter().map(|part| part.area()).sum();
        let figures =
            GardenFigures { name: name.clone(), area_m2, samples: places.len(), sun: pair(sun), finding: None };
        Ok(GardenFigures { finding: figures.judged(self.has_proposal()), ..figures })
    }

    pub async fn roof(&mut self, Roof { name, at, tilt, azimuth, kwp, .. }: &Roof) -> Result<RoofFigures, SightError> {
        let places = self.places(*at, &Options { height_from: HeightFrom::Surface, ..self.sight }).await?;
        let [first, last] = pair(places.clone());
        if (first.elevation() - last.elevation()).abs() > 0.5 {
            self.warnings.push(format!(
                "the proposal changes what {name} stands on, so before and after are at different levels"
            ));
        }
        self.note_doubts(name, &last)?;
        let stands_on = last.stands_on().clone();
        let tilt_deg = tilt.unwrap_or(stands_on.tilt_deg);
        let azimuth_deg = azimuth.or(stands_on.azimuth_deg).unwrap_or(if at.lat >= 0.0 { 180.0 } else { 0.0 });
        let (panel, period, year) = (Panel::new(Degrees(tilt_deg), Degrees(azimuth_deg)), self.year, self.options.year);
        let mut sun = Vec::new();
        for place in &places {
            let (place, weather) = (place.clone(), self.options.weather.clone());
            let figures = move || {
                let hours = place.hours(period)?;
                Ok::<_, SightError>(match weather {
                    Some(weather) => {
                        let real = place.weather_energy(&panel, &weather, year)?;
                        let (kwh_per_kwp, best_tilt_deg) = (Some(real.kwh_per_kwp), Some(real.best_tilt_deg.0));
                        RoofSun {
                            hours,
                            open_kwh_m2: real.open_kwh_m2,
                            shaded_kwh_m2: real.shaded_kwh_m2,
                            kwh_per_kwp,
                            best_tilt_deg,
                        }
                    }
                    None => {
                        let clear = place.energy(&panel, year)?;
                        RoofSun {
                            hours,
                            open_kwh_m2: clear.open,
                            shaded_kwh_m2: clear.shaded,
                            kwh_per_kwp: None,
                            best_tilt_deg: None,
                        }
                    }
                })
            };
            sun.push(offload(figures).await?);
        }
        let takers = offload(move || last.takers(period)).await?;
        Ok(RoofFigures {
            name: name.clone(),
            stands_on,
            tilt_deg,
            azimuth_deg,
            kwp: *kwp,
            sun: pair(sun),
            takers,
            places,
        })
    }
}
