//! Energy on a panel at a place. A clear sky, a year of weather and a table of records all take their samples from
//! [`Mount::samples`].

use jiff::{Timestamp, civil::Date, tz::Offset};
use serde::{Deserialize, Serialize};

use super::{Place, all_obstructions};
use crate::{
    geo::{Degrees, LonLat},
    sight::{SightError, eye::Eye},
    sun::{Irradiance, Panel, Steps, SunPath, SunPosition, Sunshine, TimeOutOfRange},
    terrain::Foliage,
    visibility::rays::{Horizon, RAYS_PER_DEGREE, Surroundings},
};

/// The longest time for which the sun is taken to stand still, in milliseconds.
pub const LONGEST_STEP: f64 = 5.0 * 60_000.0;

/// Clear-sky energy on a panel in kWh/m² for each month from January. Clouds are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Energy {
    /// With a flat horizon.
    pub open: [f64; 12],
    /// Behind the place's skyline.
    pub shaded: [f64; 12],
}

/// The top of the balcony or the canopy that a place lies under. Only its sky is traced: energy needs no more.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Top {
    /// Metres above sea level of the eye, and of the surface.
    level: f64,
    elevation: f64,
    sky: Horizon,
}

impl Top {
    pub fn trace(eye: &Eye, around: &Surroundings) -> Self {
        Self { level: eye.level, elevation: eye.elevation, sky: Horizon::new(&all_obstructions(eye, around), |_| 0) }
    }
}

/// Where a panel lies, and the sky that it has there.
pub struct Mount<'a> {
    at: LonLat,
    /// Metres above sea level of the panel, and of the surface beneath it.
    level: f64,
    pub elevation: f64,
    sky: &'a Horizon,
    foliage: &'a Foliage,
}

/// The light at a [`Mount`] in one step of a period, before it falls on a panel.
pub struct EnergySample {
    /// The step's middle in Unix milliseconds, and its length.
    pub time: i64,
    pub hours: f64,
    pub sun: SunPosition,
    pub sunshine: Sunshine,
    /// The share of the direct light that passes the skyline and any crowns.
    pub sun_share: f64,
    in_leaf: bool,
}

/// The share of a panel's even sky light that arrives in each season.
#[derive(Clone, Copy)]
pub struct SkyShares {
    in_leaf: f64,
    bare: f64,
}

impl EnergySample {
    /// What reaches a panel under a flat horizon, and what reaches it behind the skyline.
    pub fn on(&self, panel: &Panel, sky_shares: SkyShares) -> [Irradiance; 2] {
        let open = panel.catches(self.sun, self.sunshine);
        let sky_share = if self.in_leaf { sky_shares.in_leaf } else { sky_shares.bare };
        [open, Irradiance { sun: open.sun * self.sun_share, sky: open.sky * sky_share, ground: open.ground }]
    }
}

impl Mount<'_> {
    /// A sample for each of `steps`. `sunshine` gives the light at an instant, at which the sun appears at a position.
    pub fn samples(
        &self,
        steps: Steps,
        path: &SunPath,
        sunshine: impl Fn(i64, SunPosition) -> Sunshine,
    ) -> impl Iterator<Item = EnergySample> {
        steps.iter().map(move |step| {
            let time = step.middle as i64;
            let sun = path.at(step.middle).position(self.at, self.level);
            let in_leaf = self.foliage.in_leaf(step.middle, self.at);
            let sun_share = self.sky.light(sun).share(self.foliage, || in_leaf);
            EnergySample { time, hours: step.hours, sun, sunshine: sunshine(time, sun), sun_share, in_leaf }
        })
    }

    pub fn sky_shares(&self, panel: &Panel) -> SkyShares {
        let skyline: Vec<_> = self.sky.skyline.iter().step_by(RAYS_PER_DEGREE).copied().map(Degrees).collect();
        let above_skyline = panel.sky_share(&skyline);
        let passing = |in_leaf| (above_skyline - self.sky.lost_to_overhangs(panel, (self.foliage, in_leaf))).max(0.0);
        SkyShares { in_leaf: passing(true), bare: passing(false) }
    }

    /// The mean solar midnights at which each month of a year begins and the last one ends, in Unix milliseconds.
    pub fn month_starts(&self, year: i16) -> Result<[i64; 13], TimeOutOfRange> {
        let ahead_of_utc = (((self.at.lon + 180.0).rem_euclid(360.0) - 180.0) * 240_000.0) as i64;
        let mut starts = [0; 13];
        for (month, start) in (0i8..).zip(&mut starts) {
            let first = Date::new(year.saturating_add((month / 12).into()), month % 12 + 1, 1);
            let midnight = first.and_then(|first| Offset::UTC.to_timestamp(first.at(0, 0, 0, 0)));
            *start = midnight.map_err(|_| TimeOutOfRange)?.as_millisecond() - ahead_of_utc;
        }
        Ok(starts)
    }
}

impl Place {
    /// Checks a panel, and lays it here or on top of what the place is under.
    pub(super) fn mount(&self, panel: &Panel) -> Result<Mount<'_>, SightError> {
        panel.check().map_err(|reason| SightError::OutOfRange(reason.into()))?;
        let (level, elevation, sky) = match &self.on_top {
            Some(top) => (top.level, top.elevation, &top.sky),
            None => (self.level, self.elevation, &self.sky),
        };
        Ok(Mount { at: self.at, level, elevation, sky, foliage: &self.foliage })
    }

    /// Clear-sky energy on a panel through a year. Months begin at mean solar midnight.
    ///
    /// If [`HeightFrom::Auto`](crate::sight::HeightFrom::Auto) has left the place under a balcony or a canopy, the
    /// panel lies on top of that.
    pub fn energy(&self, panel: &Panel, year: i16) -> Result<Energy, SightError> {
        let mount = self.mount(panel)?;
        let sky_shares = mount.sky_shares(panel);
        let starts = mount.month_starts(year)?;
        let path = SunPath::new(starts[0] as f64, starts[12] as f64)?;
        let clear_sky = |time: i64, sun| {
            let day_of_year = (time - starts[0]) / 86_400_000 + 1;
            Sunshine::clear(sun, mount.level, day_of_year as f64, panel.turbidity)
        };
        let mut energy = Energy::default();
        for month in 0..12 {
            let steps = Steps::new(starts[month] as f64, starts[month + 1] as f64, LONGEST_STEP);
            for sample in mount.samples(steps, &path, clear_sky) {
                let [open, shaded] = sample.on(panel, sky_shares).map(|light| light.total() * (sample.hours / 1000.0));
                energy.open[month] += open;
                energy.shaded[month] += shaded;
            }
        }
        Ok(energy)
    }

    /// The mean W/m² on a panel from the sun's disc, the sky and the ground, in each of some intervals. These have
    /// `starts` in Unix milliseconds and one `length` in milliseconds. Each of their `records` is the mean direct
    /// normal, diffuse horizontal and global horizontal irradiance. The panel lies as for [`Place::energy`].
    ///
    /// As in pvlib, the light from right around the sun counts as the sky's.
    pub fn irradiance(
        &self,
        panel: &Panel,
        starts: &[i64],
        length: u32,
        records: &[[f64; 3]],
    ) -> Result<Vec<[f64; 3]>, SightError> {
        let mount = self.mount(panel)?;
        let Some((&first, &last)) = starts.iter().min().zip(starts.iter().max()) else { return Ok(Vec::new()) };
        let length = f64::from(length.max(1));
        let path = SunPath::new(first as f64, last as f64 + length)?;
        let sky_shares = mount.sky_shares(panel);
        let means = |(&start, &record): (&i64, &[f64; 3])| {
            let date = Offset::UTC.to_datetime(Timestamp::from_millisecond(start).map_err(|_| TimeOutOfRange)?);
            let observed = |_, sun| Sunshine::observed(sun, date.day_of_year().into(), record);
            let steps = Steps::at_most(start as f64, start as f64 + length, LONGEST_STEP);
            let mut sums = [0.0; 3];
            for sample in mount.samples(steps, &path, observed) {
                let [_, arriving] = sample.on(panel, sky_shares);
                let disc_and_halo = sample.sunshine.with_the_sun(sample.sun.altitude.radians().sin());
                let disc = arriving.sun * sample.sunshine.beam / disc_and_halo.max(1e-9);
                let parts = [disc, arriving.sun - disc + arriving.sky, arriving.ground];
                sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
            }
            Ok(sums.map(|sum| sum / steps.count() as f64))
        };
        starts.iter().zip(records).map(means).collect()
    }
}
