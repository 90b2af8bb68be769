//! The winter and summer sun of flats, each given by its building, its floor and its side.

use jiff::{SignedDuration, civil::date, tz::Offset};

use crate::{
    geo::{Degrees, LonLat},
    sight::{Assumption, Exposure, Options, SightError, Site, Span, exposures},
    sun::TimeOutOfRange,
    terrain::Terrain,
};

/// The metres of a storey, and those from a floor to the middle of its window.
const STOREY: f64 = 3.0;
const WINDOW: f64 = 1.6;

/// A flat's window.
#[derive(Clone, Copy, Debug)]
pub struct Flat {
    /// Any place on or in its building.
    pub at: LonLat,
    /// The ground floor is 0.
    pub floor: u16,
    /// Where it faces.
    pub side: Degrees,
}

/// A flat's sun on the shortest and on the longest day.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct FlatSun {
    pub winter: Exposure,
    pub summer: Exposure,
}

/// What [`flats`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlatsSun {
    /// One for each flat.
    pub flats: Vec<FlatSun>,
    /// What the answer takes for granted.
    pub assumptions: Vec<Assumption>,
    /// Why it may be wrong.
    pub warnings: Vec<String>,
}

/// The floor that lies so many metres above the ground.
pub fn floor_at(height: f64) -> u16 {
    (height / STOREY) as u16
}

/// The floor that a listing names, as in `3`, `3rd floor`, `3. OG` or `ground`.
pub fn floor_of(text: &str) -> Option<u16> {
    let text = text.trim().to_lowercase();
    let numbers: Vec<_> =
        text.split(|mark: char| !mark.is_ascii_digit() && mark != '-').filter(|part| !part.is_empty()).collect();
    let is_buried = ["ug", "basement", "b"]
        .iter()
        .any(|word| text.split(|mark: char| !mark.is_alphabetic()).any(|own| own == *word));
    match numbers[..] {
        [] => ["g", "gf", "ground", "ground floor", "eg", "rdc", "bajo", "pb"].contains(&&*text).then_some(0),
        // A spreadsheet writes `3.0`.
        [number] | [number, "0"] => number.parse().ok().filter(|&floor| floor <= 300 && !is_buried),
        _ => None,
    }
}

/// The sun of 21 June and 21 December in a year, each from one solar midnight to the next. `progress` hears the share
/// that is done.
pub async fn flats(
    terrain: &Terrain,
    flats: &[Flat],
    year: i16,
    progress: impl FnMut(f64),
) -> Result<FlatsSun, SightError> {
    if !(1001..2999).contains(&year) {
        return Err(TimeOutOfRange.into());
    }
    // Both days for each hour of longitude, from the antimeridian on.
    let day = |index: i64| {
        let midnight =
            Offset::UTC.to_timestamp(date(year, if index % 2 == 0 { 12 } else { 6 }, 21).into()).unwrap_or_default();
        let start = midnight + SignedDuration::from_hours(12 - index / 2);
        vec![Span { start, end: start + SignedDuration::from_hours(24) }]
    };
    let site = |index: usize| {
        let Flat { at, floor, side } = flats[index / 2];
        let period =
            2 * ((at.lon + 180.0).rem_euclid(360.0) / 15.0).round() as usize + (index + usize::from(at.lat < 0.0)) % 2;
        Site { places: vec![at], height: WINDOW + STOREY * f64::from(floor), facing: Some(side), period }
    };
    let periods: Vec<_> = (0..50).map(day).collect();
    let found = exposures(terrain, (2 * flats.len(), site), &periods, 0.0, &Options::default(), progress).await?;
    let flats = found.sites.as_chunks().0.iter().map(|&[winter, summer]| FlatSun { winter, summer }).collect();
    Ok(FlatsSun { flats, assumptions: found.assumptions, warnings: found.warnings })
}

#[test]
fn floors_are_read_as_listings_write_them() {
    let read = ["3", "3.0", "Floor 3", "3rd", "3. OG", " Ground ", "EG", "-1", "1. UG", "2/5", "top", ""].map(floor_of);
    assert_eq!(read, [[Some(3); 5].as_slice(), &[Some(0); 2], &[None; 5]].concat()[..]);
}
