//! What the figures of a window or a garden come to under BRE 209.
//!
//! Two of its rules are known here only from memory. Each is worked out with and without that rule, and there is a
//! verdict only where both readings agree.

use serde::Serialize;

use super::{GardenFigures, GardenSun, WindowFigures, WindowSun};

/// The guide's values in percent: of the vertical sky component, of a window's sunlight in the year and in winter,
/// and of a garden that gets two hours of sun.
pub const SKY_COMPONENT: f64 = 27.0;
pub const SUNLIGHT: [f64; 2] = [25.0, 5.0];
pub const SUNNY_GARDEN: f64 = 50.0;

/// The share of its former value below which a loss is noticeable.
const NOTICEABLE: f64 = 0.8;

/// As recalled, a window's loss of sunlight must also exceed so many points of the year's.
pub const HARMLESS_POINTS: f64 = 4.0;

/// As recalled, the sun on a garden counts only above so many degrees.
pub const LOWEST_SUN: f64 = 10.0;

/// A figure, a window or a garden under its guideline. Later ones are graver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finding {
    /// It reaches the guideline's value.
    Meets,
    /// It may not reach that, but the proposal takes no noticeable share of it.
    Keeps,
    /// Two readings of the guideline disagree.
    Undecided,
    /// It does not reach the value, and has lost a noticeable share or has no former value to compare with.
    Below,
}

/// A value before and after. It has none where its wall does not stand.
pub type Pair = [Option<f64>; 2];

/// Judges by the `least` value that is asked for, and by the change.
pub fn judge([before, after]: Pair, least: f64, has_proposal: bool) -> Option<Finding> {
    let after = after.filter(|after| !after.is_nan())?;
    Some(if after >= least {
        Finding::Meets
    } else if has_proposal && before.is_some_and(|before| after >= NOTICEABLE * before) {
        Finding::Keeps
    } else {
        Finding::Below
    })
}

impl WindowFigures {
    pub(super) fn pair(&self, value: impl Fn(&WindowSun) -> f64) -> Pair {
        self.sun.each_ref().map(|sun| sun.as_ref().map(&value))
    }

    /// The points of the year's sunlight that it loses.
    pub(super) fn sunlight_loss(&self) -> Option<f64> {
        let [before, after] = self.pair(|sun| sun.sunlight_percent[0]);
        Some((before? - after?).max(0.0))
    }

    /// `season` is 0 with trees in leaf, and 1 with bare ones.
    pub(super) fn sky_finding(&self, season: usize, has_proposal: bool) -> Option<Finding> {
        judge(self.pair(|sun| sun.vertical_sky_component[season]), SKY_COMPONENT, has_proposal)
    }

    /// `part` is 0 for the year, and 1 for its winter.
    pub(super) fn sunlight_finding(&self, part: usize, has_proposal: bool) -> Option<Finding> {
        let found = judge(self.pair(|sun| sun.sunlight_percent[part]), SUNLIGHT[part], has_proposal);
        let is_slight = has_proposal && self.sunlight_loss().is_some_and(|points| points <= HARMLESS_POINTS);
        match found.filter(|_| self.faces_the_sun)? {
            Finding::Below if is_slight => Some(Finding::Undecided),
            found => Some(found),
        }
    }

    /// The gravest of its findings.
    pub(super) fn judged(&self, has_proposal: bool) -> Option<Finding> {
        let sky = [0, 1].map(|season| self.sky_finding(season, has_proposal));
        let sunlight = [0, 1].map(|part| self.sunlight_finding(part, has_proposal));
        sky.into_iter().chain(sunlight).flatten().max()
    }
}

impl GardenFigures {
    pub(super) fn pair(&self, value: impl Fn(&GardenSun) -> f64) -> Pair {
        self.sun.each_ref().map(|sun| Some(value(sun)))
    }

    pub(super) fn judged(&self, has_proposal: bool) -> Option<Finding> {
        let any_sun = judge(self.pair(|sun| sun.sunny_percent), SUNNY_GARDEN, has_proposal)?;
        let high_sun = judge(self.pair(|sun| sun.sunny_percent_above_10_deg), SUNNY_GARDEN, has_proposal)?;
        let agree = (any_sun == Finding::Below) == (high_sun == Finding::Below);
        Some(if agree { any_sun.max(high_sun) } else { Finding::Undecided })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The finding for a south window with a good sky, by its sunlight in the year and in winter.
    fn finding(before: Option<[f64; 2]>, after: [f64; 2]) -> Option<Finding> {
        let sun = |sunlight_percent| WindowSun {
            vertical_sky_component: [30.0; 2],
            equinox_hours: 0.0,
            equinox_hours_above_10_deg: 0.0,
            hours: Vec::new(),
            equinox_hours_range: [0.0; 2],
            hours_ranges: Vec::new(),
            sunlight_percent,
        };
        let window = WindowFigures {
            name: String::new(),
            height_m: 2.0,
            facing_deg: 180.0,
            faces_the_sun: true,
            sun: [before.map(sun), Some(sun(after))],
            sunlight_loss_points: None,
            finding: None,
        };
        window.judged(true)
    }

    #[test]
    fn a_window_is_below_only_if_it_loses_both_a_fifth_and_four_points() {
        assert_eq!(finding(Some([60.0, 20.0]), [30.0, 6.0]), Some(Finding::Meets));
        assert_eq!(finding(Some([20.0, 4.0]), [17.0, 3.5]), Some(Finding::Keeps));
        assert_eq!(finding(Some([40.0, 6.0]), [37.0, 3.0]), Some(Finding::Undecided));
        assert_eq!(finding(Some([40.0, 9.0]), [34.0, 3.0]), Some(Finding::Below));
    }

    #[test]
    fn a_window_on_a_new_wall_is_judged_by_its_values_alone() {
        assert_eq!(finding(None, [20.0, 4.0]), Some(Finding::Below));
    }
}
