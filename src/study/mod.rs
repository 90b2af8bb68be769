//! The before-and-after study: what a proposal does to windows, gardens and roofs, as one page to print.
//!
//! A [`Brief`] says what is drawn and what is to be studied. [`Brief::study`] works out the [`Study`], which is written
//! as HTML or, without its plans, as JSON.

mod brief;
mod changes;
mod figures;
mod html;
mod labels;
mod page;
mod plans;
mod roof_sheet;
mod tables;
mod verdict;

use std::sync::Arc;

use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time, date, time},
    tz::Offset,
};
use serde::Serialize;

pub(crate) use self::brief::RoofLayout;
pub use self::{
    brief::Brief,
    figures::{GardenFigures, GardenSun, RoofFigures, RoofSun, WindowFigures, WindowSun},
    verdict::Finding,
};
use self::{figures::Survey, plans::Plans};
use crate::{
    geo::{LonLat, Mercator},
    sight::{Assumption, Options, Place, SightError, Span, assumptions},
    sun::{TimeOutOfRange, Weather},
    terrain::Terrain,
};

/// The most dates, and the most times of each, that a study has plans for.
pub const MAX_DATES: usize = 8;

/// The settings of a study.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StudyOptions {
    /// The page's heading.
    pub title: String,
    /// The proposal in its author's words, as plain text.
    pub description: String,
    /// Who hands the study in.
    pub author: String,
    /// Those of the plans. By default they are 21 March, 21 June and 21 December of `year`.
    pub dates: Vec<Date>,
    /// On the place's clock. By default they are 09:00, 12:00 and 15:00.
    pub times: Vec<Time>,
    /// The year of the figures, unless the first of `dates` gives it.
    pub year: i16,
    /// The name of the place's time zone.
    pub time_zone: String,
    /// Real weather, for probable sunlight and for the yield of roofs.
    pub weather: Option<Arc<Weather>>,
    /// The data that was used, a line each, as plain text.
    pub data: Vec<String>,
    /// Its credit, as plain text.
    pub credit: String,
    /// What is already known to be in doubt.
    pub warnings: Vec<String>,
    /// As [`Options::max_tiles`].
    pub max_tiles: Option<usize>,
}

/// A finished study. Pairs are before and after the proposal, and are alike if there is none.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Study {
    /// The middle of its plans.
    pub position: LonLat,
    /// The year of its figures.
    pub year: i16,
    /// Whether anything is proposed.
    pub has_proposal: bool,
    /// What is proposed, a line each.
    pub proposal: Vec<String>,
    /// The data that it rests on, a line each.
    pub data: Vec<String>,
    /// Whom that is from.
    pub credit: String,
    /// The days of the plans, and of each figure that is given by date.
    pub dates: Vec<String>,
    /// In the order of the brief.
    pub windows: Vec<WindowFigures>,
    /// Likewise.
    pub gardens: Vec<GardenFigures>,
    /// Likewise.
    pub roofs: Vec<RoofFigures>,
    /// What it takes for granted, such as guessed heights.
    pub assumptions: Vec<Assumption>,
    /// Why it may be wrong.
    pub warnings: Vec<String>,
    /// The day on which it was made, on the place's clock.
    #[serde(skip)]
    made: Date,
    #[serde(skip)]
    plans: Plans,
    #[serde(skip)]
    options: StudyOptions,
    /// What crowns let through, if there are any.
    #[serde(skip)]
    foliage: Option<crate::terrain::Foliage>,
    #[serde(skip)]
    zoom: u8,
}

/// A place's clock: its offset from UTC at any instant.
#[derive(Clone, Copy)]
struct Clock<'a>(&'a dyn Fn(Timestamp) -> Offset);

impl Clock<'_> {
    fn instant(self, shown: DateTime) -> Result<Timestamp, TimeOutOfRange> {
        let step = |guess: Timestamp| self.0(guess).to_timestamp(shown);
        Offset::UTC.to_timestamp(shown).and_then(step).and_then(step).map_err(|_| TimeOutOfRange)
    }

    /// From the start of one day to the end of another.
    fn days(self, first: Date, last: Date) -> Result<Span, TimeOutOfRange> {
        let end = last.tomorrow().map_err(|_| TimeOutOfRange)?;
        Ok(Span { start: self.instant(first.into())?, end: self.instant(end.into())? })
    }
}

/// The day for which sunlight is judged: 21 March, and six months later in the south.
fn test_day(year: i16, place: LonLat) -> Date {
    date(year, if place.lat >= 0.0 { 3 } else { 9 }, 21)
}

impl StudyOptions {
    /// Reads a day such as `2026-03-21`.
    pub fn parse_date(text: &str) -> Result<Date, String> {
        let parts: Option<Vec<i16>> = text.trim().split(['-', '/']).map(|part| part.parse().ok()).collect();
        let day = match parts.as_deref() {
            Some(&[year @ 1000..=9999, month @ 1..=12, day @ 1..=31]) => Date::new(year, month as i8, day as i8).ok(),
            _ => None,
        };
        day.ok_or(format!("{text:.40} is no date; give year-month-day, such as 2026-03-21"))
    }

    /// Reads a clock time such as `09:00`.
    pub fn parse_time(text: &str) -> Result<Time, String> {
        let (hour, minute) = text.trim().split_once(':').unwrap_or((text.trim(), "0"));
        let time =
            hour.parse().ok().zip(minute.parse().ok()).and_then(|(hour, minute)| Time::new(hour, minute, 0, 0).ok());
        time.ok_or(format!("{text:.40} is no time of day; give hours and minutes, such as 09:30"))
    }

    fn completed(mut self) -> Result<Self, SightError> {
        self.year = self.dates.first().map_or(self.year, |first| first.year());
        if !(1001..2999).contains(&self.year) {
            return Err(TimeOutOfRange.into());
        } else if self.dates.len().max(self.times.len()) > MAX_DATES {
            return Err(SightError::OutOfRange("a study may have 8 dates and 8 times at most".into()));
        }
        if self.dates.is_empty() {
            self.dates = [3, 6, 12].map(|month| date(self.year, month, 21)).into();
        }
        if self.times.is_empty() {
            self.times = [9, 12, 15].map(|hour| time(hour, 0, 0, 0)).into();
        }
        if self.title.trim().is_empty() {
            self.title = "Sun and shadow study".into();
        }
        Ok(self)
    }
}

impl Brief {
    /// The study over a `terrain` that has none of the brief's things yet. `clock` gives the place's offset from UTC at
    /// any instant, and `progress` hears the share that is done.
    pub async fn study(
        &self,
        terrain: &Terrain,
        mut options: StudyOptions,
        clock: impl Fn(Timestamp) -> Offset,
        progress: impl FnMut(f64),
    ) -> Result<Study, SightError> {
        let (before, doubts) = terrain.with_proposal(&self.existing).await?;
        let (after, idle) = before.with_proposal(&self.proposal).await?;
        options.warnings.extend([doubts, idle].concat());
        self.compare([&before, &after], options, clock, progress).await
    }

    /// The same for a scene that has the brief's things already, before and after its proposal.
    pub(crate) async fn compare(
        &self,
        [before, after]: [&Terrain; 2],
        options: StudyOptions,
        clock: impl Fn(Timestamp) -> Offset,
        mut progress: impl FnMut(f64),
    ) -> Result<Study, SightError> {
        let (options, clock, position) = (options.completed()?, Clock(&clock), self.position());
        let has_proposal = !self.proposal.is_empty();
        let sides = [before, after][..1 + usize::from(has_proposal)].to_vec();

        let sight = Options { max_tiles: options.max_tiles, ..Options::default() };
        let year = clock.days(date(options.year, 1, 1), date(options.year, 12, 31))?;
        let middle = Place::survey(after, position, &sight).await?;
        let mut survey = Survey::new(&sides, &options, sight, &middle, year, clock)?;
        survey.warnings.extend([options.warnings.clone(), self.warnings.clone(), middle.warnings(year)?].concat());

        // A garden is hundreds of places, and the plans are worth a few gardens.
        let total = (self.windows.len() + 4 * self.roofs.len() + 10 * self.gardens.len() + 30) as f64;
        let mut done = 0.0;
        let mut advance = |work: f64| {
            done += work;
            progress((done / total).min(1.0));
        };
        let (mut windows, mut gardens, mut roofs) = (Vec::new(), Vec::new(), Vec::new());
        for window in &self.windows {
            windows.push(survey.window(window).await?);
            advance(1.0);
        }
        for garden in &self.gardens {
            gardens.push(survey.garden(garden).await?);
            advance(10.0);
        }
        for roof in &self.roofs {
            roofs.push(survey.roof(roof).await?);
            advance(4.0);
        }
        let plans = Plans::draw(self, &sides, &options, clock, |share| advance(30.0 * share)).await?;

        let mut warnings = Vec::new();
        for warning in survey.warnings.into_iter().chain(after.undelivered().iter().map(ToString::to_string)) {
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
        let (foliage, zoom) = (after.canopy().map(|_| after.foliage()), middle.zoom());
        let now = crate::platform::now();
        Ok(Study {
            made: clock.0(now).to_datetime(now).date(),
            position,
            year: options.year,
            has_proposal,
            proposal: self.proposed.lines(),
            data: self.data(&options),
            credit: options.credit.clone(),
            dates: options.dates.iter().map(Date::to_string).collect(),
            windows,
            gardens,
            roofs,
            assumptions: self.assumptions(before, after, zoom).await?,
            warnings,
            plans,
            options,
            foliage,
            zoom,
        })
    }

    /// Those around its subjects after the proposal, and the guesses of buildings that the proposal does away with.
    async fn assumptions(&self, before: &Terrain, after: &Terrain, zoom: u8) -> Result<Vec<Assumption>, SightError> {
        let mut places = vec![self.position()];
        places.extend(self.windows.iter().map(|window| window.at).chain(self.roofs.iter().map(|roof| roof.at)));
        places.extend(self.gardens.iter().map(|garden| Mercator(garden.parts[0].middle()).to_lon_lat()));
        let around = |terrain| assumptions(terrain, (places.len(), |index| places[index]), zoom);
        let mut all = around(after).await?;
        for former in around(before).await? {
            if former.code.ends_with("-heights") && all.iter().all(|kept| kept.code != former.code) {
                all.push(former);
            }
        }
        Ok(all)
    }

    /// The caller's lines, the weather, and what is drawn as standing already.
    fn data(&self, options: &StudyOptions) -> Vec<String> {
        let weather = options.weather.iter().map(|weather| {
            let name = if weather.name().is_empty() { String::new() } else { format!("{}, ", weather.name()) };
            format!("Weather: {name}{:.0} km away", weather.position().distance(self.position()) / 1000.0)
        });
        let drawn = self.corrected.lines().into_iter().map(|line| format!("Drawn as standing today: {line}"));
        options.data.iter().cloned().chain(weather).chain(drawn).collect()
    }
}
