//! The question about a table of flats.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Answer, Caveats, Clock, QueryError, invalid, rounded};
use crate::{
    geo::{Degrees, LonLat, compass_bearing},
    scene::Scene,
    sight::{Flat, FlatSun, Stand, flats, floor_of},
};

/// The sun of some flats on the shortest and on the longest day.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub struct FlatsQuery {
    /// The flats.
    pub flats: Vec<Listing>,
    /// The year whose sun it is: this one.
    #[serde(default)]
    pub year: Option<i16>,
}

/// A flat as a listing gives it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Listing {
    /// Any place on or in its building.
    pub lon: f64,
    /// Likewise.
    pub lat: f64,
    /// Such as `3`, `3rd` or `ground`, which is 0.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "number | string"))]
    pub floor: Value,
    /// Such as `south-east`, `SE` or 135.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "number | string"))]
    pub side: Value,
}

/// The answer to a [`FlatsQuery`].
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct FlatsReport {
    /// One for each listing.
    pub flats: Vec<FlatRow>,
    /// What they rest on.
    #[serde(flatten)]
    pub caveats: Caveats,
}

/// The sun of one flat. It has no figures if it has a `problem`.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names carry their units")]
pub struct FlatRow {
    pub winter_sun_hours: Option<f64>,
    pub summer_sun_hours: Option<f64>,
    /// In percent, with trees as they are in summer.
    pub vertical_sky_component: Option<f64>,
    /// The fewest and the most hours, by how high the guessed buildings may be.
    pub winter_sun_hours_low: Option<f64>,
    pub winter_sun_hours_high: Option<f64>,
    pub summer_sun_hours_low: Option<f64>,
    pub summer_sun_hours_high: Option<f64>,
    pub problem: Option<String>,
}

impl Listing {
    fn flat(&self) -> Result<Flat, String> {
        let [floor, side] = [&self.floor, &self.side]
            .map(|cell| cell.as_str().map_or_else(|| cell.to_string(), |text| text.trim().into()));
        let degrees =
            side.trim_end_matches('°').replace(',', ".").parse().ok().filter(|degrees: &f64| degrees.abs() <= 360.0);
        Ok(Flat {
            at: LonLat::new(self.lon, self.lat).map_err(|error| error.to_string())?,
            floor: floor_of(&floor).ok_or(format!("the floor \"{floor:.40}\" is not 0 to 300, or ground"))?,
            side: Degrees(
                degrees
                    .or(compass_bearing(&side))
                    .ok_or(format!("the side \"{side:.40}\" is no direction such as SE or 135"))?,
            ),
        })
    }
}

impl FlatRow {
    /// The names of its members.
    pub const COLUMNS: [&str; 8] = [
        "winter_sun_hours",
        "summer_sun_hours",
        "vertical_sky_component",
        "winter_sun_hours_low",
        "winter_sun_hours_high",
        "summer_sun_hours_low",
        "summer_sun_hours_high",
        "problem",
    ];

    /// A value for each of [`FlatRow::COLUMNS`].
    pub fn cells(&self) -> Vec<Value> {
        let members = serde_json::json!(self);
        Self::COLUMNS.map(|column| members[column].clone()).into()
    }

    /// A window that is not on a wall would get the sun of open air.
    fn of(FlatSun { winter, summer }: FlatSun) -> Result<Self, String> {
        let hours = |hours: f64| Some(rounded(hours, 2));
        let ([winter_sun_hours_low, winter_sun_hours_high], [summer_sun_hours_low, summer_sun_hours_high]) =
            (winter.hours_range.map(hours), summer.hours_range.map(hours));
        match winter.stands_on {
            None => Err("the scene has no elevation there".into()),
            Some(Stand::AboveRoof) => {
                Err("that floor is above its building's roof; check the floor, or give the building's height".into())
            }
            Some(Stand::Inside) => Err("that side is built against; check the side".into()),
            Some(Stand::Wall) => Ok(Self {
                winter_sun_hours: hours(winter.hours),
                summer_sun_hours: hours(summer.hours),
                vertical_sky_component: hours(summer.sky_component),
                winter_sun_hours_low,
                winter_sun_hours_high,
                summer_sun_hours_low,
                summer_sun_hours_high,
                problem: None,
            }),
            Some(_) => Err("no building there has a wall on that side; move the place into its building".into()),
        }
    }
}

impl FlatsQuery {
    /// Its answer. `progress` hears the share that is done.
    pub async fn ask(
        &self,
        scene: &Scene,
        clock: &Clock,
        progress: impl FnMut(f64),
    ) -> Result<Answer<FlatsReport>, QueryError> {
        let read: Vec<_> = self.flats.iter().map(Listing::flat).collect();
        let readable: Vec<_> = read.iter().flatten().copied().collect();
        if readable.is_empty() {
            return Err(invalid(
                read.into_iter()
                    .find_map(Result::err)
                    .map_or("there are no flats".into(), |first| format!("no flat can be read: {first}")),
            ));
        }
        let found = flats(
            scene.terrain(),
            &readable,
            self.year.unwrap_or_else(|| clock.date(crate::platform::now()).year()),
            progress,
        )
        .await?;
        let mut suns = found.flats.into_iter();
        let row = |flat: Result<Flat, String>| flat.and_then(|_| FlatRow::of(suns.next().ok_or(String::new())?));
        let flats: Vec<_> = read
            .into_iter()
            .map(row)
            .map(|row| row.unwrap_or_else(|problem| FlatRow { problem: Some(problem), ..FlatRow::default() }))
            .collect();
        let failed = flats.iter().filter(|row| row.problem.is_some()).count();
        let failed = (failed > 0)
            .then(|| format!("{failed} of the {} flats have no answer; their column problem says why", flats.len()));
        let others = found.warnings.into_iter().filter(|warning| !warning.contains(Stand::COLUMN));
        let caveats =
            Caveats { assumptions: found.assumptions, warnings: scene.warnings_with(failed.into_iter().chain(others)) };
        Ok(Answer::new(scene, FlatsReport { flats, caveats }, false))
    }
}
