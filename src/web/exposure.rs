//! A period's sun on the rows of a table.

use js_sys::{Float64Array, Function, Promise};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::{
    calls::{tell, unless},
    clock::Clock,
    questions::{DateOrPeriod, Sight},
    records::{HoursColumns, RowPlaces},
    terrain::WebTerrain,
    thrown::Thrown,
    values::{Js, given, instant},
};
use crate::{
    geo::Degrees,
    sight::{Assumption, ClockHours, Row, Site, Span, exposures},
};

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct HoursQuestion {
    rows: RowPlaces,
    heights: Js<Float64Array>,
    /// NaN for a row that faces no way.
    facings: Js<Float64Array>,
    when: DateOrPeriod,
    /// Clock times such as `09:00-17:00`.
    #[tsify(optional)]
    between: Option<String>,
    time_zone: String,
    /// The hours with which a part of a line or a polygon counts toward its `sunShare`.
    min_hours: f64,
    options: Sight,
}

impl HoursQuestion {
    fn spans(&self) -> Result<Vec<Span>, Thrown> {
        Clock::read(&self.time_zone, |clock| {
            let period = match self.when {
                DateOrPeriod::Date(time) => Span::day_around(instant(time)?, |at| clock.offset(at)),
                DateOrPeriod::Period(period) => period.span()?,
            };
            let Some(between) = &self.between else { return Ok(vec![period]) };
            Ok(between.parse::<ClockHours>()?.spans(period, |at| clock.offset(at))?)
        })
    }
}

#[derive(Serialize, Tsify)]
pub struct HoursAnswer {
    columns: HoursColumns,
    assumptions: Vec<Assumption>,
    warnings: Vec<String>,
}

#[wasm_bindgen]
impl WebTerrain {
    pub async fn hours(
        &self,
        question: Ts<HoursQuestion>,
        progress: Function,
        stop: Promise,
    ) -> Result<Ts<HoursAnswer>, Thrown> {
        unless(stop, async {
            let question = given(question)?;
            let periods = [question.spans()?];
            let HoursQuestion { rows, heights, facings, min_hours, options, .. } = question;
            let places = rows.positions.places();
            let (firsts, lines) = (rows.firsts.to_vec(), rows.lines.to_vec());
            let (heights, facings) = (heights.to_vec(), facings.to_vec());
            let first_place = |row: usize| (firsts[row] - firsts[0]) as usize;
            let site = |row| Row {
                site: Site {
                    places: places[first_place(row)..first_place(row + 1)].into(),
                    height: heights[row],
                    facing: Some(Degrees(facings[row])).filter(|facing| !facing.0.is_nan()),
                    period: 0,
                },
                is_line: lines[row] == 1,
            };
            let progress = |share| tell(&progress, share);
            let sites = (heights.len(), site);
            let found = exposures(&self.terrain, sites, &periods, min_hours, &options.options(), progress).await?;
            let columns = HoursColumns::of(&found.sites);
            Ok(HoursAnswer { columns, assumptions: found.assumptions, warnings: found.warnings }.into_ts()?)
        })
        .await
    }
}
