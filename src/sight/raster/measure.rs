//! What a raster can show.

use std::sync::Arc;

use crate::{
    geo::{Band, LonLat},
    sight::Schedule,
    sun::{Sun, SunPosition, Sunshine, Weather},
};

/// What a raster shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Measure {
    /// 1 where the centre of the sun shows and else 0, at each cell's centre however large the cell is.
    Shade {
        /// The sun.
        sun: Sun,
        /// Gives the share of the sun's disc that shows instead.
        soft: bool,
    },
    /// Hours of direct sun: one band, or one for each month.
    Hours(Schedule),
    /// kWh/m² on the surface's own slope: total, direct, diffuse and reflected, or the total of each month.
    Energy(Schedule, Sky),
    /// The share of an even sky's light that reaches a level surface, from 0 to 1.
    SkyView,
    /// The first and the last direct sun of a day, in the schedule's clock minutes after midnight. NaN without sun.
    Light(Schedule),
}

impl Measure {
    /// The values that each cell gets.
    pub fn bands(&self) -> Vec<Band> {
        let (names, unit, schedule): (&[&str], _, _) = match self {
            Self::Shade { soft: true, .. } => (&["sun"], "share of the sun's disc", None),
            Self::Shade { soft: false, .. } => (&["sun"], "1 sun, 0 shade", None),
            Self::Hours(schedule) => (&["hours"], "hours", Some(schedule)),
            Self::Energy(schedule, _) => (&["total", "direct", "diffuse", "reflected"], "kWh/m2", Some(schedule)),
            Self::SkyView => (&["sky view"], "share of the sky", None),
            Self::Light(_) => (&["first", "last"], "minutes after midnight", None),
        };
        let months = schedule.map(Schedule::months).filter(|months| !months.is_empty());
        let names = months.unwrap_or_else(|| names.iter().map(|&name| name.into()).collect());
        names.into_iter().map(|name| Band { name, unit: unit.into() }).collect()
    }
}

/// Where the light of an energy map comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sky {
    /// Real weather. Without it the sky is always clear.
    pub weather: Option<Arc<Weather>>,
    /// The Linke turbidity of a clear sky: about 2 in clean mountain air, 3 by default, 5 in haze.
    pub turbidity: f64,
    /// The share of light that the ground reflects: 0.2 by default, about 0.7 for snow.
    pub albedo: f64,
}

impl Default for Sky {
    fn default() -> Self {
        Self { weather: None, turbidity: 3.0, albedo: 0.2 }
    }
}

impl Sky {
    pub(crate) fn over(&self, place: LonLat) -> Self {
        Self { weather: self.weather.as_ref().map(|weather| Arc::new(weather.for_place(place))), ..*self }
    }

    /// The light at an instant in Unix milliseconds, from an apparent `sun`, `height` metres above sea level.
    pub(crate) fn sunshine(&self, time: f64, sun: SunPosition, height: f64) -> Sunshine {
        let day = (time / 86_400_000.0).rem_euclid(365.2425) + 0.5;
        self.weather
            .as_ref()
            .map_or_else(|| Sunshine::clear(sun, height, day, self.turbidity), |weather| weather.sunshine(time, sun))
    }
}
