//! What panels make of the light on them.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use crate::{
    geo::{Degrees, LonLat},
    parallel,
    sight::{Schedule, Sky},
    sun::{Panel, SunPosition, Sunshine, photovoltaic_power},
};

/// The suns that stand for the year.
const SUNS: usize = 8760;

/// Planes within these degrees of tilt and of azimuth make the same of their light.
const ALIKE: [f64; 2] = [5.0, 15.0];

/// Without weather: the air's °C, and the wind's m/s.
const USUAL_AIR: [f64; 2] = [20.0, 1.0];

/// The light in the open at one instant.
struct Instant {
    month: usize,
    hours: f64,
    sun: SunPosition,
    light: Sunshine,
    air: [f64; 2],
}

/// A year in the open.
pub struct OpenYear {
    instants: Vec<Instant>,
    albedo: f64,
    latitude: f64,
}

/// The tilt and the azimuth of a plane, in degrees.
pub fn angles(normal: DVec3) -> [f64; 2] {
    [normal.z.min(1.0).acos().to_degrees(), normal.x.atan2(normal.y).to_degrees().rem_euclid(360.0)]
}

/// Planes that are alike have the same kind.
pub fn kind_of(normal: DVec3) -> [i32; 2] {
    [0, 1].map(|index| (angles(normal)[index] / ALIKE[index]).round() as i32)
}

impl OpenYear {
    /// At a place that is `level` metres above the sea.
    pub fn at(place: LonLat, level: f64, schedule: &Schedule, sky: &Sky) -> Self {
        let sky = sky.over(place);
        let instants = parallel::filter_map(&schedule.fine_samples(SUNS), |sample| {
            let sun = sample.sun.position(place, level);
            let light = sky.sunshine(sample.time, sun, level);
            let record = sky.weather.as_ref().map(|weather| weather.find(sample.time as i64).0);
            let air = record.map_or(USUAL_AIR, |record| [record.temperature, record.wind].map(f64::from));
            (light.global > 0.0).then_some(Instant { month: sample.band.min(11), hours: sample.hours, sun, light, air })
        });
        Self { instants, albedo: sky.albedo, latitude: place.lat }
    }

    fn panel(&self, [tilt, azimuth]: [f64; 2]) -> Panel {
        Panel { albedo: self.albedo, ..Panel::new(Degrees(tilt), Degrees(azimuth)) }
    }

    /// The kWh/m² on the best plane that faces the equator.
    pub fn best(&self) -> f64 {
        let energy = |tilt: i32| {
            let panel = self.panel([tilt.into(), if self.latitude >= 0.0 { 180.0 } else { 0.0 }]);
            self.instants.iter().map(|it| panel.catches(it.sun, it.light).total() * it.hours).sum::<f64>() / 1000.0
        };
        (0..=70).step_by(5).map(energy).fold(0.0, f64::max)
    }

    /// For each [kind](kind_of) of plane, the kWh that one kWp makes of one kWh/m² in each month.
    pub fn ratios(&self, kinds: BTreeSet<[i32; 2]>) -> BTreeMap<[i32; 2], [f64; 12]> {
        let ratios = |&kind: &[i32; 2]| {
            let (panel, mut sums) =
                (self.panel([0, 1].map(|index| f64::from(kind[index]) * ALIKE[index])), [[0.0; 2]; 12]);
            let [sky_passes, ground_passes] = [0..90, -90..0].map(|altitudes| panel.glass_passes_even(altitudes));
            for &Instant { month, hours, sun, light, air: [temperature, wind] } in &self.instants {
                let arriving = panel.catches(sun, light);
                let passed = arriving.sun * panel.glass_passes_sun(sun)
                    + arriving.sky * sky_passes
                    + arriving.ground * ground_passes;
                sums[month][0] += photovoltaic_power(arriving.total(), passed, temperature, wind) * hours;
                sums[month][1] += arriving.total() * hours;
            }
            (kind, sums.map(|[made, light]| made / light.max(1e-9)))
        };
        parallel::map(&Vec::from_iter(kinds), ratios).into_iter().collect()
    }
}
