//! The sun's track through a period, sorted by ray. It keeps returning to the same azimuths, so the hours above a
//! skyline are one look-up a ray.

use crate::{
    geo::{Degrees, LonLat},
    sight::{SightError, Span},
    sun::{Steps, SunPath, SunPosition},
    terrain::Foliage,
    visibility::rays::{Horizon, Light, RAYS, nearest_ray, rays_around},
};

/// The longest step in milliseconds.
pub const STEP: i64 = 60_000;

/// No eye sees a sun that is lower than so many degrees.
const LOWEST: f64 = -3.5;

/// The most degrees that the sun climbs in a step.
const FASTEST: f64 = 0.26;

pub struct SunChart {
    /// In the order of time.
    steps: Vec<Step>,
    rays: Vec<Suns>,
    foliage: Foliage,
}

/// The suns along one ray, from the highest down.
struct Suns {
    /// The first altitude once more, since most look-ups need no other.
    highest: f32,
    altitudes: Vec<f32>,
    /// For each altitude, what [`SunChart::above`] gives just below it.
    sums: Vec<[f32; 3]>,
}

impl Suns {
    fn new(mut suns: Vec<(f32, [f32; 3])>) -> Self {
        suns.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let sums = suns.iter().scan([0.0; 3], |sums, (_, hours)| {
            *sums = std::array::from_fn(|kind| sums[kind] + hours[kind]);
            Some(*sums)
        });
        Self {
            highest: suns.first().map_or(f32::MIN, |sun| sun.0),
            sums: sums.collect(),
            altitudes: suns.iter().map(|sun| sun.0).collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct Step {
    time: i64,
    altitude: f32,
    azimuth: f32,
    in_leaf: bool,
    /// The ray just before its azimuth.
    ray: u16,
}

impl SunChart {
    /// The chart for an eye `level` metres above the sea.
    pub fn new(place: LonLat, level: f64, period: &[Span], foliage: &Foliage) -> Result<Self, SightError> {
        let mut steps = Vec::new();
        let mut rays = vec![Vec::new(); RAYS];
        for span in period {
            let (start, end) = span.checked()?;
            let path = SunPath::new(start as f64, end as f64)?;
            let minutes = Steps::at_most(start as f64, end as f64, STEP as f64);
            let mut index = 0;
            while index < minutes.count() {
                let minute = minutes.get(index);
                let time = minute.middle;
                let sun = path.at(time).position(place, level);
                // By night, this skips the steps in which the sun cannot yet have risen.
                index += 1 + ((LOWEST - sun.altitude.0) / FASTEST) as usize;
                if sun.altitude.0 > LOWEST {
                    let (altitude, in_leaf) = (sun.altitude.0 as f32, foliage.in_leaf(time, place));
                    let hours = minute.hours as f32;
                    let azimuth = sun.azimuth.0 as f32;
                    let ray = rays_around(Degrees(azimuth.into())).0[0] as u16;
                    steps.push(Step { time: time as i64, altitude, azimuth, in_leaf, ray });
                    let taken = Light::OBSTRUCTED.map(|light| hours * (1.0 - light.share(foliage, || in_leaf) as f32));
                    rays[nearest_ray(sun.azimuth)].push((altitude, taken));
                }
            }
        }
        Ok(Self { steps, rays: rays.into_iter().map(Suns::new).collect(), foliage: *foliage })
    }

    /// Whether the sun ever passes a ray, or its neighbours.
    pub fn passes(&self, ray: usize) -> bool {
        [RAYS - 1, 0, 1].iter().any(|step| !self.rays[(ray + step) % RAYS].sums.is_empty())
    }

    /// What each of [`Light::OBSTRUCTED`] would take of the hours for which the sun stands above an altitude along a ray.
    fn above(&self, ray: usize, altitude: f32) -> [f32; 3] {
        let Suns { highest, altitudes, sums } = &self.rays[ray];
        if altitude < *highest { sums[altitudes.partition_point(|&sun| sun > altitude) - 1] } else { [0.0; 3] }
    }

    /// The hours that a solid or a crown between two altitudes takes along a ray.
    pub fn taken(&self, ray: usize, [low, high]: [f32; 2], light: Light) -> f64 {
        let [low, high] = [low, high.max(low)].map(|altitude| self.above(ray, altitude)[light as usize]);
        (low - high).into()
    }

    /// The hours of sun under a horizon.
    pub fn hours<Maker>(&self, horizon: &Horizon<Maker>) -> f64 {
        let along = |ray: usize| {
            let overhung = horizon.overhangs[ray]
                .iter()
                .map(|overhang| self.taken(ray, [overhang.low, overhang.high], overhang.light));
            self.taken(ray, [horizon.skyline[ray] as f32, 90.0], Light::Hidden) - overhung.sum::<f64>()
        };
        (0..RAYS).map(along).sum::<f64>().max(0.0)
    }

    /// The middles of the steps with direct sun under a horizon, in Unix milliseconds. It looks at every `stride`-th.
    pub fn sunny<Maker>(&self, horizon: &Horizon<Maker>, stride: usize) -> impl DoubleEndedIterator<Item = i64> {
        let is_lit = move |step: &&Step| {
            let sun = SunPosition { altitude: Degrees(step.altitude.into()), azimuth: Degrees(step.azimuth.into()) };
            Foliage::is_sun(horizon.light(sun).share(&self.foliage, || step.in_leaf))
        };
        let may_be_lit = |step: &&Step| {
            let (altitude, ray) = (f64::from(step.altitude), usize::from(step.ray));
            altitude > horizon.skyline[ray] || altitude > horizon.skyline[(ray + 1) % RAYS]
        };
        self.steps.iter().step_by(stride).filter(may_be_lit).filter(is_lit).map(|step| step.time)
    }
}
