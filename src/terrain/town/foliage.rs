//! What light a crown lets through, and when.

use jiff::{Timestamp, civil::Date, tz::Offset};

use crate::{geo::LonLat, sun::Sun};

/// The latitude of the tropics, between which trees have no winter.
const TROPIC: f64 = 23.44;

/// What all the trees of a terrain have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "web", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Foliage {
    /// The share of a tree's height at which its crown begins: 0.25 by default.
    pub trunk: f64,
    /// The share of light that passes crowns in leaf, and bare ones: 0.03 and 0.5 by default.
    pub transmission: [f64; 2],
    /// The month and the day of the first and of the last day in leaf. By default leaves are out from May to October,
    /// six months later in the south, and all year in the tropics. Evergreens always keep theirs.
    pub leaves: Option<[(i8, i8); 2]>,
}

impl Default for Foliage {
    fn default() -> Self {
        Self { trunk: 0.25, transmission: [0.03, 0.5], leaves: None }
    }
}

impl Foliage {
    /// Reads [`Foliage::leaves`] from `MM-DD,MM-DD`.
    pub fn parse_leaves(text: &str) -> Result<[(i8, i8); 2], String> {
        let day = |text: &str| {
            let (month, day) = text.split_once(['-', '/'])?;
            let date = Date::new(2024, month.trim().parse().ok()?, day.trim().parse().ok()?).ok()?;
            Some((date.month(), date.day()))
        };
        let days = text.split_once(',').and_then(|(first, last)| Some([day(first)?, day(last)?]));
        days.ok_or("give the first and the last day in leaf as MM-DD,MM-DD, such as 05-01,10-31".into())
    }

    /// Says what is out of range.
    pub fn check(&self) -> Result<(), String> {
        if !(0.0..1.0).contains(&self.trunk) {
            return Err(format!(
                "a trunk of {} is out of range: give a share of the height, from 0 to below 1",
                self.trunk
            ));
        }
        match self.transmission.iter().find(|share| !(0.0..=1.0).contains(*share)) {
            Some(share) => Err(format!("a transmission of {share} is out of range: give shares from 0 to 1")),
            None => Ok(()),
        }
    }

    /// The first and the last day in leaf at a place.
    pub fn season(&self, place: LonLat) -> [(i8, i8); 2] {
        self.leaves.unwrap_or(match place.lat {
            lat if lat.abs() < TROPIC => [(1, 1), (12, 31)],
            0.0.. => [(5, 1), (10, 31)],
            _ => [(11, 1), (4, 30)],
        })
    }

    /// Whether leaves are out at an instant in Unix milliseconds. Days begin at the place's mean solar midnight.
    pub fn in_leaf(&self, time: f64, place: LonLat) -> bool {
        let ahead = ((place.lon + 180.0).rem_euclid(360.0) - 180.0) * 240_000.0;
        let date = Offset::UTC.to_datetime(Timestamp::from_millisecond((time + ahead) as i64).unwrap_or_default());
        let (day, [first, last]) = ((date.month(), date.day()), self.season(place));
        if first <= last { first <= day && day <= last } else { first <= day || day <= last }
    }

    /// The share of light that passes a crown at that instant.
    pub fn share(&self, time: f64, place: LonLat) -> f64 {
        self.passing(self.in_leaf(time, place))
    }

    /// The same under a sun. For one without a time, leaves are out.
    pub fn share_of(&self, sun: Sun, place: LonLat) -> f64 {
        self.passing(self.in_leaf_under(sun, place))
    }

    pub(crate) fn in_leaf_under(&self, sun: Sun, place: LonLat) -> bool {
        sun.time().is_none_or(|time| self.in_leaf(time, place))
    }

    /// The share of light that passes a crown in leaf, or a bare one.
    pub fn passing(&self, in_leaf: bool) -> f64 {
        self.transmission[usize::from(!in_leaf)]
    }

    /// Where there is only sun or shade, a share of the light counts as sun if it is more than half.
    pub fn is_sun(share: f64) -> bool {
        share > 0.5
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_are_out_from_the_first_day_to_the_last_and_half_a_year_later_in_the_south() {
        let in_leaf = |foliage: Foliage, lat: f64| {
            let noon = |day| format!("2026-{day}T12:00Z").parse::<Timestamp>().unwrap().as_millisecond() as f64;
            ["04-30", "05-01", "10-31", "11-01"].map(|day| foliage.in_leaf(noon(day), LonLat { lon: 10.0, lat }))
        };
        assert_eq!(in_leaf(Foliage::default(), 50.0), [false, true, true, false]);
        assert_eq!(in_leaf(Foliage::default(), -30.0), [true, false, false, true]);
        assert_eq!(in_leaf(Foliage::default(), 1.3), [true; 4]);
        let given = Foliage { leaves: Foliage::parse_leaves("4-30, 05-01").ok(), ..Foliage::default() };
        assert_eq!(in_leaf(given, -30.0), [true, true, false, false]);
        assert!(Foliage::parse_leaves("02-30,10-01").is_err() && Foliage::parse_leaves("05-01").is_err());
    }
}
