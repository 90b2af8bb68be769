//! What crosses between the answers' module and the readers'.

use js_sys::{Float32Array, Float64Array, Uint8Array, Uint32Array};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{
    thrown::Thrown,
    values::{Js, span, unix_ms},
};
use crate::{
    geo::{DataGrid, LonLat, TileId},
    scene::UpAxis,
    sight::{Exposure, Stand},
    sun::{self, WeatherRecord},
    terrain::{Coverage, town::CloudPart},
};

/// What some rasters cover, with the grids of their own cells. Only the modules read its members.
#[derive(Serialize, Deserialize, Tsify)]
#[tsify(type = "object")]
pub struct RastersDescription {
    pub coverage: Coverage,
    /// Whether they are a cloud that may have bridges.
    pub has_decks: bool,
}

/// Names a tile of some rasters, or of a `part` of a cloud: on a `grid` of their own, or else on the Mercator square. Only the modules read its
/// members.
#[derive(Serialize, Deserialize, Tsify)]
#[tsify(type = "object")]
pub struct RastersTile {
    pub part: Option<CloudPart>,
    pub grid: Option<DataGrid>,
    pub id: TileId,
}

/// A year of weather at one station, which stands for every year.
#[derive(Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Weather {
    /// The station's name. It is the file's own text: never put it in a page as HTML.
    name: String,
    lng: f64,
    lat: f64,
    /// Metres above sea level, or NaN.
    elevation: f64,
    /// Its records, in a form that may change.
    numbers: Js<Float64Array>,
    /// The hours from the new year in UTC to the first record.
    start_hour: f64,
    /// What its reader derived, bridged or assumed.
    notes: Vec<String>,
}

impl Weather {
    pub fn of(weather: &sun::Weather) -> Self {
        let (start_hour, records, notes) = weather.parts();
        let numbers = records.iter().flat_map(|at| [at.global, at.beam, at.diffuse, at.temperature, at.wind]);
        Self {
            name: weather.name().into(),
            lng: weather.position().lon,
            lat: weather.position().lat,
            elevation: weather.elevation(),
            numbers: numbers.map(f64::from).collect(),
            start_hour,
            notes: notes.into(),
        }
    }

    pub fn into_year(self) -> Result<sun::Weather, Thrown> {
        let record = |numbers: &[f64; 5]| {
            let [global, beam, diffuse, temperature, wind] = numbers.map(|number| number as f32);
            WeatherRecord { global, beam, diffuse, temperature, wind }
        };
        let records = self.numbers.to_vec().as_chunks().0.iter().map(record).collect();
        let position = LonLat { lon: self.lng, lat: self.lat };
        let weather = sun::Weather::new(&self.name, position, self.elevation, self.start_hour, records);
        let weather = weather.ok_or_else(|| Thrown::new("the weather is no whole year; give what readWeather gave"))?;
        Ok(weather.with_notes(self.notes))
    }
}

/// What is known of a model once it stands.
#[derive(Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ModelFacts {
    /// Whether it lies where its file says, as CityJSON does.
    pub is_located: bool,
    pub count: usize,
    /// What was placed, such as `7 m high, 24 m wide and 12 m deep`.
    pub summary: String,
    /// The axis of the file that was taken to be up.
    pub up: UpAxis,
    /// Where its middle stands, unless it is CityJSON.
    pub middle: Option<LonLat>,
    /// The outer windows of IFC.
    pub windows: Vec<crate::geo::ModelWindow>,
    /// How the coordinates of its file lie on the earth, for `inModel`.
    pub frame: String,
    /// West, south, east and north of where its buildings stand. Across 180°, one edge lies beyond ±180.
    #[tsify(optional)]
    pub bounds: Option<[f64; 4]>,
    /// What was left out or assumed.
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct StandingModel {
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    pub geo_json: Js<Uint8Array>,
    pub facts: ModelFacts,
}

/// GeoJSON in UTF-8 and WGS84.
#[derive(Serialize, Deserialize, Tsify)]
pub struct PlainGeoJson {
    pub bytes: Js<Uint8Array>,
    /// Why its positions may be off.
    pub warnings: Vec<String>,
}

/// Many positions.
#[derive(Serialize, Deserialize, Tsify)]
pub struct PositionColumns {
    lng: Js<Float64Array>,
    lat: Js<Float64Array>,
}

impl PositionColumns {
    pub fn of(places: &[LonLat]) -> Self {
        Self { lng: places.iter().map(|at| at.lon).collect(), lat: places.iter().map(|at| at.lat).collect() }
    }

    /// The columns are copied a piece at a time, since the module's memory never shrinks.
    pub fn places(&self) -> Vec<LonLat> {
        const PIECE: u32 = 1 << 16;
        let mut places = Vec::with_capacity(self.lng.length() as usize);
        for first in (0..self.lng.length()).step_by(PIECE as usize) {
            let [lng, lat] = [&self.lng, &self.lat].map(|column| column.subarray(first, first + PIECE).to_vec());
            places.extend(lng.into_iter().zip(lat).map(|(lon, lat)| LonLat { lon, lat }));
        }
        places
    }
}

/// The points of a GPX file.
#[derive(Serialize, Deserialize, Tsify)]
pub struct TrackColumns {
    pub name: String,
    pub positions: PositionColumns,
    /// NaN for a point without a time.
    pub times: Js<Float64Array>,
    /// The index of each point that begins another track or segment.
    pub breaks: Vec<usize>,
}

/// The places that stand for the rows of a table.
#[derive(Serialize, Deserialize, Tsify)]
pub struct RowPlaces {
    pub positions: PositionColumns,
    /// Where each row's places begin and where the last row's end, counted from the first of these numbers.
    pub firsts: Js<Uint32Array>,
    /// 1 for a row that is a line.
    pub lines: Js<Uint8Array>,
}

/// One band of a raster.
#[derive(Serialize, Deserialize, Tsify)]
pub struct RasterBand {
    /// Such as `hours`, `direct` or `2026-01`.
    pub name: String,
    #[tsify(type = "'1 sun, 0 shade' | 'hours' | 'kWh/m2' | 'share of the sky' | 'minutes after midnight'")]
    pub unit: String,
    /// Row by row from the top, with NaN on unknown ground, and for first and last light where there is no sun.
    pub values: Js<Float32Array>,
}

/// A value for each row, or NaN where the terrain has no ground.
#[derive(Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct HoursColumns {
    /// Of direct sun. For a line or a polygon, the mean.
    hours: Js<Float64Array>,
    /// The first and the last instant of sun in Unix milliseconds, or NaN without any.
    first_sun: Js<Float64Array>,
    last_sun: Js<Float64Array>,
    /// Of the parts of a line or a polygon.
    min_hours: Js<Float64Array>,
    max_hours: Js<Float64Array>,
    /// The share of its length or area that gets sun, and the share that has no ground.
    sun_share: Js<Float64Array>,
    unknown_share: Js<Float64Array>,
    /// Of a row that faces some way, the vertical sky component in percent, with trees as they are on the first day.
    sky_component: Js<Float64Array>,
    /// The hours if the buildings whose heights are guessed are high, and if they are low.
    low_hours: Js<Float64Array>,
    high_hours: Js<Float64Array>,
    /// Each row's index in `STANDS`.
    stands_on: Js<Uint8Array>,
}

impl HoursColumns {
    pub fn of(rows: &[Exposure]) -> Self {
        let column = |value: fn(&Exposure) -> f64| rows.iter().map(value).collect();
        Self {
            hours: column(|row| row.hours),
            first_sun: column(|row| row.sunlit.map_or(f64::NAN, |sunlit| unix_ms(sunlit.start))),
            last_sun: column(|row| row.sunlit.map_or(f64::NAN, |sunlit| unix_ms(sunlit.end))),
            min_hours: column(|row| row.min_hours),
            max_hours: column(|row| row.max_hours),
            sun_share: column(|row| row.sun_share),
            unknown_share: column(|row| row.unknown_share),
            sky_component: column(|row| row.sky_component),
            low_hours: column(|row| row.hours_range[0]),
            high_hours: column(|row| row.hours_range[1]),
            stands_on: rows.iter().map(|row| stand_code(row.stands_on)).collect(),
        }
    }

    pub fn row(&self, row: u32) -> Result<Exposure, Thrown> {
        let (first_sun, last_sun) = (self.first_sun.get_index(row), self.last_sun.get_index(row));
        Ok(Exposure {
            hours: self.hours.get_index(row),
            hours_range: [self.low_hours.get_index(row), self.high_hours.get_index(row)],
            min_hours: self.min_hours.get_index(row),
            max_hours: self.max_hours.get_index(row),
            sunlit: (!first_sun.is_nan()).then(|| span(first_sun, last_sun)).transpose()?,
            sun_share: self.sun_share.get_index(row),
            unknown_share: self.unknown_share.get_index(row),
            sky_component: self.sky_component.get_index(row),
            stands_on: stand_of(self.stands_on.get_index(row)),
        })
    }
}

/// An index in `STANDS`. A row without ground gets a code beyond those.
pub fn stand_code(stand: Option<Stand>) -> u8 {
    stand.map_or(u8::MAX, |stand| stand as u8)
}

pub fn stand_of(code: u8) -> Option<Stand> {
    Stand::ALL.get(usize::from(code)).copied()
}
