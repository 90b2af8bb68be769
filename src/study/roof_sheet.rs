//! A roof's sheet, for a solar customer: its yield, its sky, and what takes its sun.

use jiff::{civil::date, tz::Offset};

use super::{
    RoofFigures, RoofSun, Study,
    html::{MONTHS, percent, table, text, whole},
};
use crate::{
    geo::Degrees,
    sight::{Footing, Place, Taker, TakerKind},
    sun::Sun,
};

/// The most takers that are listed.
const LISTED: usize = 6;

fn year(months: &[f64; 12]) -> f64 {
    months.iter().sum()
}

/// The percent of the open year's energy that shade takes.
fn loss(sun: &RoofSun) -> f64 {
    (100.0 * (1.0 - year(&sun.shaded_kwh_m2) / year(&sun.open_kwh_m2))).max(0.0)
}

fn distance(taker: &Taker) -> String {
    if taker.kind == TakerKind::Roof { String::new() } else { format!("{} m", whole(taker.distance_m)) }
}

impl Study {
    pub(super) fn roof_headline(&self, roof: &RoofFigures) -> String {
        let [before, after] = &roof.sun;
        let gathered = match (after.kwh_per_kwp, roof.kwp) {
            (Some(each), Some(kwp)) => format!("{} kWh a year from {kwp} kWp", whole(year(&each) * kwp)),
            (Some(each), None) => format!("{} kWh a year from each kWp", whole(year(&each))),
            _ => format!("{} kWh/m² a year under a cloudless sky", whole(year(&after.shaded_kwh_m2))),
        };
        let was = if self.has_proposal { format!(", against {} before", percent(loss(before))) } else { String::new() };
        format!("{gathered}. Shade takes {}{was}.", percent(loss(after)))
    }

    pub(super) fn roof_sheet(&self, number: u32, roof: &RoofFigures) -> String {
        let RoofFigures { name, stands_on, tilt_deg, azimuth_deg, sun: [before, after], .. } = roof;
        let on = match stands_on.kind {
            Footing::Roof => format!("On a roof {:.1} m above the street", stands_on.above_ground_m),
            Footing::Ground => "On the ground, for the data has no roof here".into(),
            _ => "On the surface model".into(),
        };
        let best = after.best_tilt_deg.map_or(String::new(), |tilt| format!(" The best tilt that way is {tilt}°."));
        let clouds = match after.kwh_per_kwp {
            Some(_) => "",
            None => {
                " <b>Clouds are not counted, so these figures are too high for a quote. Add a weather file for the yield.</b>"
            }
        };
        let row = |name: &str, months: &[f64; 12], factor: f64| {
            let values = months.iter().copied().chain([year(months)]).map(|value| whole(value * factor));
            [name.to_owned()].into_iter().chain(values).collect::<Vec<_>>()
        };
        let mut rows = vec![row("kWh/m², open", &after.open_kwh_m2, 1.0)];
        let sides =
            if self.has_proposal { vec![(", before", before), (", after", after)] } else { vec![(", here", after)] };
        rows.extend(sides.iter().map(|(side, sun)| row(&format!("kWh/m²{side}"), &sun.shaded_kwh_m2, 1.0)));
        let unit = if roof.kwp.is_some() { "kWh" } else { "kWh/kWp" };
        let made = |(side, sun): &(&str, &RoofSun)| {
            Some(row(&format!("{unit}{side}"), &sun.kwh_per_kwp?, roof.kwp.unwrap_or(1.0)))
        };
        rows.extend(sides.iter().filter_map(made));
        let head: Vec<_> = ["Month"].into_iter().chain(MONTHS.map(|month| &month[..3])).chain(["Year"]).collect();
        let takers = roof.takers.iter().filter(|taker| taker.hours >= 0.5).take(LISTED);
        let takers: Vec<_> =
            takers.map(|taker| vec![text(&taker.label), distance(taker), whole(taker.hours)]).collect();
        let takers = match takers.is_empty() {
            true => "<p>Nothing stands above its horizon.</p>".into(),
            false => table("takers", &["What takes its sun", "Distance", "Hours a year"], takers),
        };
        format!(
            r#"<section class="sheet"><h2>R{number} {}</h2><p class="headline">{}</p><p>{on}. Panels are tilted {tilt_deg:.0}° toward the {} ({azimuth_deg:.0}°).{best} It sees the sun for {} hours a year.{clouds}</p>{}{}{takers}</section>"#,
            text(name),
            self.roof_headline(roof),
            Degrees(*azimuth_deg).compass_point(),
            whole(after.hours),
            table("months", &head, rows),
            self.sky(roof),
        )
    }

    /// The skyline under the sun's paths: two units to a degree of azimuth, with the equator in the middle.
    fn sky(&self, roof: &RoofFigures) -> String {
        const PER_DEGREE: f64 = 2.6;
        let (at, first) = (roof.stands_on.position, if self.position.lat >= 0.0 { 0.0 } else { 180.0 });
        let y = |altitude: Degrees| (90.0 - altitude.0.max(0.0)) * PER_DEGREE;
        let columns = || (0..=720).map(|x| (x, Degrees(first + f64::from(x) / 2.0)));
        let skyline = |place: &Place| -> String {
            columns().map(|(x, azimuth)| format!(" {x} {:.1}", y(place.skyline(azimuth)))).collect()
        };
        let (before, after, ground) = (&roof.places[0], &roof.places[roof.places.len() - 1], y(Degrees(0.0)));
        let bands = |class: &str, of: fn(&Place, Degrees) -> Vec<[Degrees; 2]>| {
            let bar = |x: i32, [low, high]: [Degrees; 2]| format!("M{x} {:.1}V{:.1}h1V{:.1}z", y(low), y(high), y(low));
            let bars = columns().flat_map(|(x, azimuth)| of(after, azimuth).into_iter().map(move |band| bar(x, band)));
            format!(r#"<path class="{class}" d="{}"/>"#, bars.collect::<String>())
        };
        let mut drawn = bands("crowns", Place::crowns) + &bands("overhangs", Place::overhangs);
        if self.has_proposal {
            drawn += &format!(r#"<path class="lost" d="M0 {ground}{} 720 {ground}z"/>"#, skyline(after));
        }
        let kept: String = columns()
            .map(|(x, azimuth)| format!(" {x} {:.1}", y(before.skyline(azimuth)).max(y(after.skyline(azimuth)))))
            .collect();
        drawn += &format!(r#"<path class="skyline" d="M0 {ground}{kept} 720 {ground}z"/>"#);
        for month in [3, 6, 12] {
            let midnight =
                Offset::UTC.to_timestamp(date(self.year, month, 21).into()).unwrap_or_default().as_millisecond() as f64
                    - at.lon * 240_000.0;
            let suns = (0..=288).filter_map(|step| Sun::at_unix_ms(midnight + f64::from(step) * 300_000.0).ok());
            let suns = suns.map(|sun| sun.position(at, 0.0)).filter(|sun| sun.altitude.0 > 0.0);
            let points: Vec<_> =
                suns.map(|sun| ((sun.azimuth.0 - first).rem_euclid(360.0) * 2.0, y(sun.altitude))).collect();
            // In the tropics a path leaves at one side and comes back at the other.
            for run in points.chunk_by(|a, b| (a.0 - b.0).abs() < 360.0) {
                drawn += &format!(
                    r#"<path class="sun" d="M{}"/>"#,
                    run.iter().map(|(x, y)| format!(" {x:.1} {y:.1}")).collect::<String>()
                );
            }
            if let Some((x, y)) = points.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
                drawn += &format!(
                    r#"<text x="{:.0}" y="{:.0}">21 {}</text>"#,
                    x.clamp(50.0, 670.0),
                    (y - 5.0).max(12.0),
                    MONTHS[month as usize - 1]
                );
            }
        }
        for x in (90..720).step_by(90) {
            drawn += &format!(
                r#"<text x="{x}" y="{}">{}</text>"#,
                ground + 15.0,
                Degrees(first + f64::from(x) / 2.0).compass_point()
            );
        }
        for altitude in [30.0, 60.0] {
            let y = y(Degrees(altitude));
            drawn += &format!(r#"<path class="grid" d="M0 {y}H720"/><text x="14" y="{}">{altitude}°</text>"#, y - 3.0);
        }
        let new = if self.has_proposal { " What the proposal adds is red." } else { "" };
        format!(
            r#"<figure><svg class="sky" viewBox="0 0 720 {}" role="img" aria-label="The skyline and the sun’s paths">{drawn}</svg><figcaption>The skyline, and the sun’s paths over it.{new}</figcaption></figure>"#,
            ground + 20.0
        )
    }
}
