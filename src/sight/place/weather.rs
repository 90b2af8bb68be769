//! What a panel at a place gathers in a year of real weather.

use std::{fmt::Write, ops::AddAssign};

use jiff::Timestamp;
use serde::Serialize;

use super::{Place, energy::LONGEST_STEP};
use crate::{
    geo::Degrees,
    sight::{SightError, rounding::rounded},
    sun::{Panel, Steps, SunPath, Weather, WeatherRecord, photovoltaic_power},
};

const HOUR: i64 = 3_600_000;

/// A year on a panel in real weather. Serialised, it is `weather_energy` in the JSON of `shadecast point`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct WeatherEnergy {
    /// The year whose sun it is.
    pub year: i16,
    /// The panel's tilt.
    pub tilt_deg: Degrees,
    /// Where it faces.
    pub azimuth_deg: Degrees,
    /// The share of light that the ground reflects.
    pub albedo: f64,
    /// For each month from January, with a flat horizon.
    pub open_kwh_m2: [f64; 12],
    /// The same behind the place's skyline.
    pub shaded_kwh_m2: [f64; 12],
    /// What a photovoltaic system of 1 kW peak delivers there in each month.
    pub kwh_per_kwp: [f64; 12],
    /// The share of the year's energy that the skyline takes, from 0 to 1.
    pub shading_loss: f64,
    /// The whole degree of tilt that gathers most in the year, at this azimuth and behind this skyline.
    pub best_tilt_deg: Degrees,
    /// What it gathers.
    pub best_tilt_kwh_m2: f64,
    /// From the place to the weather's station.
    pub distance_km: f64,
    /// Why the weather may not be that of the place, and what was derived or bridged in its file.
    pub warnings: Vec<String>,
    #[serde(skip)]
    hours: Vec<(i64, Means)>,
}

/// The means of an hour, in the order of [`COLUMNS`].
#[derive(Clone, Copy, Debug, Default)]
struct Means([f64; 8]);

const COLUMNS: &str = "ghi_wh_m2,dni_wh_m2,dhi_wh_m2,air_c,sun_share,open_wh_m2,shaded_wh_m2,wh_per_kwp";

impl AddAssign<[f64; 8]> for Means {
    fn add_assign(&mut self, values: [f64; 8]) {
        self.0.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    }
}

impl Place {
    /// Energy on a panel here through a year of `weather`. Each record holds through its interval, while the sun
    /// moves. Months begin at mean solar midnight, and the panel's turbidity plays no part. The panel lies as for
    /// [`Place::energy`].
    pub fn weather_energy(&self, panel: &Panel, weather: &Weather, year: i16) -> Result<WeatherEnergy, SightError> {
        let mount = self.mount(panel)?;
        let sky_shares = mount.sky_shares(panel);
        let at = self.position();
        let local = weather.for_place(at);
        // A month begins with the hour of records that is nearest to its midnight.
        let starts = mount.month_starts(year)?.map(|midnight| local.next_hour(midnight - HOUR / 2).0);
        let path = SunPath::new(starts[0] as f64, starts[12] as f64)?;
        let record_length = local.next_hour(0).1 as f64;
        let step = record_length / (record_length / LONGEST_STEP).ceil();
        let [sky_passes, ground_passes] = [0..90, -90..0].map(|altitudes| panel.glass_passes_even(altitudes));

        let mut months = [Means::default(); 12];
        let mut hours = Vec::new();
        let mut daylit = Vec::new();
        for (month, sums) in months.iter_mut().enumerate() {
            for hour in (starts[month]..starts[month + 1]).step_by(HOUR as usize) {
                let steps = Steps::new(hour as f64, (hour + HOUR) as f64, step);
                let mut means = Means::default();
                for sample in mount.samples(steps, &path, |time, sun| local.sunshine(time as f64, sun)) {
                    let WeatherRecord { global, beam, diffuse, temperature, wind } = local.find(sample.time).0;
                    let [global, beam, diffuse, air, wind] = [global, beam, diffuse, temperature, wind].map(f64::from);
                    let [open, arriving] = sample.on(panel, sky_shares);
                    let through_glass = arriving.sun * panel.glass_passes_sun(sample.sun)
                        + arriving.sky * sky_passes
                        + arriving.ground * ground_passes;
                    let power = photovoltaic_power(arriving.total(), through_glass, air, wind);
                    let columns = [global, beam, diffuse, air, sample.sun_share, open.total(), arriving.total(), power];
                    means += columns.map(|value| value * sample.hours);
                    daylit.extend((global + beam + diffuse > 0.0).then_some(sample));
                }
                *sums += means.0;
                hours.push((hour, means));
            }
        }

        let (best_tilt, most) = best_tilt(|tilt| {
            let panel = Panel { tilt, ..*panel };
            let sky_shares = mount.sky_shares(&panel);
            daylit.iter().map(|sample| sample.on(&panel, sky_shares)[1].total() * sample.hours).sum::<f64>() / 1000.0
        });
        let [open, shaded, power] = [5, 6, 7].map(|column| months.map(|sums| sums.0[column] / 1000.0));
        let lost = 1.0 - shaded.iter().sum::<f64>() / open.iter().sum::<f64>();
        Ok(WeatherEnergy {
            year,
            tilt_deg: panel.tilt,
            azimuth_deg: panel.azimuth,
            albedo: panel.albedo,
            open_kwh_m2: open.map(hundredths),
            shaded_kwh_m2: shaded.map(hundredths),
            kwh_per_kwp: power.map(hundredths),
            shading_loss: (lost.max(0.0) * 1e4).round() / 1e4,
            best_tilt_deg: best_tilt,
            best_tilt_kwh_m2: hundredths(most),
            distance_km: hundredths(weather.position().distance(at) / 1000.0),
            warnings: weather.warnings(at, mount.elevation),
            hours,
        })
    }
}

fn hundredths(value: f64) -> f64 {
    rounded(value, 2)
}

/// The whole degree from 0 to 90 at which `energy` is greatest, and that energy. It has one broad peak, so the search
/// takes the best of every 15° and closes in on it.
fn best_tilt(energy: impl Fn(Degrees) -> f64) -> (Degrees, f64) {
    let better = |best: (i32, f64), tilt: i32| match energy(Degrees(tilt.into())) {
        found if found > best.1 => (tilt, found),
        _ => best,
    };
    let mut best = (0..=90).step_by(15).fold((0, -1.0), better);
    for step in [8, 4, 2, 1] {
        best = [best.0 - step, best.0 + step].into_iter().filter(|tilt| (0..=90).contains(tilt)).fold(best, better);
    }
    (Degrees(best.0.into()), best.1)
}

impl WeatherEnergy {
    /// A row for each hour of the year. `clock` writes the instant at which it begins.
    pub fn hourly_csv(&self, clock: impl Fn(Timestamp) -> String) -> String {
        let mut text = format!("start,{COLUMNS}\n");
        for (start, Means(means)) in &self.hours {
            text += &clock(Timestamp::from_millisecond(*start).unwrap_or_default());
            for &mean in means {
                let _ = write!(text, ",{}", hundredths(mean));
            }
            text.push('\n');
        }
        text
    }
}
