//! A study as one page of HTML, which needs nothing else and runs no script.

use super::{
    Study,
    html::{MONTHS, css_string, day, each, text, whole},
    plans::{Moment, SIDE},
};
use crate::sight::Assumption;

/// The rows of plans on one printed page.
const ROWS: usize = 3;

impl Study {
    /// The whole page.
    pub fn to_html(&self) -> String {
        let (title, style) = (text(&self.options.title), include_str!("style.css"));
        let (at, zone) = (self.position, text(&self.options.time_zone));
        let place = format!(
            "{:.5}° {}, {:.5}° {}",
            at.lat.abs(),
            if at.lat < 0.0 { "S" } else { "N" },
            at.lon.abs(),
            if at.lon < 0.0 { "W" } else { "E" }
        );
        let made = format!("{} {}", day(self.made), self.made.year());
        let author = Some(text(self.options.author.trim())).filter(|author| !author.is_empty());
        let byline = author.map_or(format!("Made on {made}"), |author| format!("By {author}, {made}"));
        let footer = css_string(&format!("{:.80} · {made}", self.options.title));
        let roofs = (1..).zip(&self.roofs).map(|(number, roof)| self.roof_sheet(number, roof)).collect();
        let sections = [
            self.summary(),
            section("Windows", self.window_tables()),
            section("Gardens", self.garden_tables()),
            roofs,
            self.plan_sheets(),
            self.method(),
        ]
        .concat();
        format!(
            r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title><style>{style}@page {{ @bottom-left {{ content: {footer} }} }}</style></head><body>
<svg class="drawings" aria-hidden="true"><defs>{}</defs></svg>
<header><h1>{title}</h1><p class="byline">{byline}</p><p>{place} · figures for {} · times of {zone}</p></header>
{sections}</body></html>
"#,
            self.plans.drawings, self.year
        )
    }

    fn summary(&self) -> String {
        let roofs = (1..)
            .zip(&self.roofs)
            .map(|(number, roof)| format!("<b>R{number} {}.</b> {}", text(&roof.name), self.roof_headline(roof)));
        let lines = self.headlines().chain(roofs);
        let proposal = match self.has_proposal {
            true => format!(
                "<p><b>The proposal.</b> {}</p>",
                Vec::from_iter(self.proposal.iter().map(|line| sentence(line))).join(" ")
            ),
            false => String::new(),
        };
        let description = each("p", self.options.description.lines().filter(|line| !line.trim().is_empty()).map(text));
        let assumed = [Assumption::line(&self.assumptions)].into_iter().chain(self.guessed_windows());
        let assumed = format!("<p><b>Assumed.</b> {}</p>", text(&Vec::from_iter(assumed).join(" ")));
        let doubts = match self.warnings.is_empty() {
            true => String::new(),
            false => format!(
                r#"<aside><h3>In doubt</h3><ul>{}</ul></aside>"#,
                each("li", self.warnings.iter().map(|warning| sentence(warning)))
            ),
        };
        // The plan with the sun nearest to the middle of its heights stands for all.
        let mut lit: Vec<_> = self.plans.moments.iter().filter(|moment| !moment.pictures.is_empty()).collect();
        lit.sort_by(|a, b| a.sun.altitude.0.total_cmp(&b.sun.altitude.0));
        let plan = lit.get(lit.len() / 2).map_or(String::new(), |moment| {
            format!(r#"<div class="plans lead">{}</div>{}"#, self.plan(moment), self.key())
        });
        format!(
            "<section>{description}<ul class=\"summary\">{}</ul>{proposal}{assumed}{doubts}{plan}<p class=\"note\">This is a calculation from the data that its last \
             section names. It is no certificate, and no assessment under BRE 209 or EN 17037.</p></section>",
            each("li", lines)
        )
    }

    fn plan(&self, Moment { shown, sun, pictures }: &Moment) -> String {
        let when = format!("{}, {:02}:{:02}", day(shown.date()), shown.hour(), shown.minute());
        if pictures.is_empty() {
            return format!(r#"<p class="night"><b>{when}</b> The sun is below the horizon.</p>"#);
        }
        let figure = |(side, picture): (usize, &String)| {
            let which = if self.has_proposal { [", before", ", after"][side] } else { "" };
            format!(
                r##"<figure><svg class="plan" viewBox="0 0 {SIDE} {SIDE}" role="img" aria-label="Shadows on {when}{which}"><image width="{SIDE}" height="{SIDE}" href="{picture}"/><use href="#side{side}"/><use href="#marks"/></svg><figcaption><b>{when}{which}</b> Sun {:.0}° high, at {:.0}°</figcaption></figure>"##,
                sun.altitude.0, sun.azimuth.0
            )
        };
        pictures.iter().enumerate().map(figure).collect()
    }

    fn key(&self) -> String {
        let changes = self.has_proposal;
        let keys = [
            (true, "shade", "Shadow"),
            (changes, "lost", "New shadow"),
            (changes, "gained", "New sun"),
            (changes, "new", "Proposed"),
            (changes, "gone", "Removed"),
            (self.foliage.is_some(), "tree", "Crown"),
            (!self.gardens.is_empty(), "garden", "Garden"),
            (self.plans.has_panels, "panels", "Panel"),
            (self.plans.has_unknown_ground, "unknown", "No elevation"),
        ];
        let shown =
            keys.into_iter().filter(|key| key.0).map(|(_, class, name)| format!(r#"<i class="{class}"></i>{name}"#));
        format!(r#"<ul class="key">{}</ul>"#, each("li", shown))
    }

    fn plan_sheets(&self) -> String {
        let sheet = |moments: &[Moment]| {
            let (date, plans) =
                (moments[0].shown.date(), moments.iter().map(|moment| self.plan(moment)).collect::<String>());
            format!(
                r#"<section class="sheet shadows"><h2>Shadows on {} {}</h2>{}<div class="plans">{plans}</div></section>"#,
                day(date),
                date.year(),
                self.key()
            )
        };
        // A row is one time before and after, or two times.
        let on_a_page = if self.has_proposal { ROWS } else { 2 * ROWS };
        self.plans.moments.chunks(self.options.times.len()).flat_map(|day| day.chunks(on_a_page)).map(sheet).collect()
    }

    fn method(&self) -> String {
        let options = &self.options;
        let data = self.data.iter().map(|line| text(line));
        let trees = self.foliage.map(|foliage| {
            let [first, last] = foliage.season(self.position).map(|(month, day)| format!("{day} {}", MONTHS[month as usize - 1]));
            let [trunk, in_leaf, bare] = [foliage.trunk, foliage.transmission[0], foliage.transmission[1]].map(|share| whole(100.0 * share));
            format!(
                "A crown is an upright prism from {trunk}% of its tree’s height to the top. It passes {in_leaf}% of the light from \
                 {first} to {last}, and {bare}% when bare. Hours count that light at its share."
            )
        });
        let has_windows = !self.windows.is_empty();
        let sunlight = match options.weather {
            Some(_) => {
                "Probable sunlight is the share of the weather’s sunshine, 120 W/m² of direct light or more, that reaches a window. It is not taken from BRE 209’s own charts."
            }
            None => {
                "Possible sunlight is the share of the year’s daylight hours in which a window sees the sun. BRE 209 asks for probable sunlight, which allows for clouds; without a weather file this figure stands in for it."
            }
        };
        let method = [
            Some(format!(
                "Sun means that the centre of its disc shows, with refraction. Terrain counts out to 200 km, from terrain zoom {}. Windows, \
                 gardens and roofs meet nearby outlines and models exactly. Plans come from heights in pixels of {:.2} m, and show \
                 roofs and the ground from above.",
                self.zoom, self.plans.pixel
            )),
            trees,
            has_windows.then(|| "A window is one point on the outer face of its wall. Its reveal is not modelled, so an assessment under EN 17037 would find fewer hours. The vertical sky component is that of the CIE overcast sky, and is 39.6% in the open.".into()),
            has_windows.then(|| format!("{sunlight} Winter is the half year between the equinoxes, and is also counted against the whole year.")),
            (self.position.lat < 0.0).then(|| "The guidelines are written for the northern hemisphere. Here their dates are moved by six months, and north takes the place of south.".into()),
            (!self.roofs.is_empty()).then(|| "A roof is one point. Shade on a part of a string of panels can cost more than is shown.".into()),
        ];
        let guidelines = match has_windows || !self.gardens.is_empty() {
            true => include_str!("guidelines.html"),
            false => "",
        };
        let credit = if options.credit.is_empty() {
            String::new()
        } else {
            format!("{}. ", text(options.credit.trim_end_matches('.')))
        };
        format!(
            r#"<section class="sheet method"><h2>Data and method</h2><h3>Data</h3><ul>{}</ul><h3>Method</h3>{}{guidelines}<h3>Credits</h3><p>{credit}Made with Shadecast {}.</p></section>"#,
            each("li", data),
            each("p", method.into_iter().flatten()),
            env!("CARGO_PKG_VERSION")
        )
    }
}

fn section(heading: &str, articles: String) -> String {
    if articles.is_empty() { articles } else { format!("<section><h2>{heading}</h2>{articles}</section>") }
}

/// A warning with a capital and a full stop.
fn sentence(warning: &str) -> String {
    let mut letters = warning.trim_end_matches('.').chars();
    text(&letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect::<String>())
}
