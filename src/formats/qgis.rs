//! A style for QGIS, which takes the `.qml` file beside a raster of the same name as it opens that raster.

use std::fmt::Write;

use crate::{geo::Band, sun::HOURS_RAMP};

/// How much shade darkens what lies beneath it, of 255.
const SHADE_ALPHA: u8 = 170;

/// The text of a `.qml` file that shows one `band` of a result in Shadecast's colours. `number` is its place in the
/// GeoTIFF, from 1. `range` holds its least and its greatest value, which the legend rounds outward.
pub fn qgis_style(band: &Band, number: usize, range: [f32; 2]) -> String {
    let stops = stops_of(band, range.map(|end| if end.is_finite() { end.into() } else { 0.0 }));
    let (least, most) = (stops[0].value, stops[stops.len() - 1].value);
    let mut items = String::new();
    for Stop { value, colour: [red, green, blue, alpha], label } in &stops {
        let colour = format!("#{red:02x}{green:02x}{blue:02x}");
        let _ =
            writeln!(items, r#"          <item value="{value}" color="{colour}" alpha="{alpha}" label="{label}"/>"#);
    }
    format!(
        r#"<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>
<qgis version="3.22" styleCategories="Symbology">
  <pipe>
    <rasterrenderer type="singlebandpseudocolor" band="{number}" opacity="1" alphaBand="-1" classificationMin="{least}" classificationMax="{most}">
      <rastershader>
        <colorrampshader colorRampType="INTERPOLATED" classificationMode="1" clip="0" minimumValue="{least}" maximumValue="{most}">
{items}          <rampLegendSettings useContinuousLegend="0"/>
        </colorrampshader>
      </rastershader>
    </rasterrenderer>
  </pipe>
</qgis>
"#
    )
}

struct Stop {
    value: f64,
    colour: [u8; 4],
    label: String,
}

/// The band's unit tells its measure.
fn stops_of(band: &Band, [least, most]: [f64; 2]) -> Vec<Stop> {
    let steps = (HOURS_RAMP.len() - 1) as f64;
    let along = |ends: [f64; 2], label: &dyn Fn(f64) -> String| {
        let stop = |(index, &colour): (usize, &[u8; 4])| {
            let value = ((ends[0] + (ends[1] - ends[0]) * index as f64 / steps) * 1000.0).round() / 1000.0;
            Stop { value, colour, label: label(value) }
        };
        let mut stops: Vec<_> = HOURS_RAMP.iter().enumerate().map(stop).collect();
        stops.sort_by(|one, other| one.value.total_cmp(&other.value));
        stops
    };
    // The least step of two round digits by which the colours span so much.
    let round_span = |span: f64| {
        let step = (span / steps).max(0.01);
        let digit = 10f64.powf(step.log10().floor()) / 2.0;
        (step / digit).ceil() * digit * steps
    };
    match band.unit.as_str() {
        "hours" => along([0.0, round_span(most)], &|hours| format!("{hours} h")),
        "kWh/m2" => along([0.0, round_span(most)], &|energy| format!("{energy} kWh/m²")),
        "share of the sky" => along([(1.0 - round_span(1.0 - least)).max(0.0), 1.0], &|share| format!("{share:.2}")),
        "minutes after midnight" => {
            let from = (least / 60.0).floor() * 60.0;
            let to = ((most / 60.0).ceil() * 60.0).max(from + 60.0);
            // The lighter colour is the longer day.
            let ends = if band.name.starts_with("first") { [to, from] } else { [from, to] };
            along(ends, &|minutes| format!("{:02}:{:02}", minutes as u32 / 60, minutes as u32 % 60))
        }
        // Shade lies over a basemap, as it does in the app.
        _ => {
            let [red, green, blue, _] = HOURS_RAMP[0];
            let stop =
                |value, alpha, label: &str| Stop { value, colour: [red, green, blue, alpha], label: label.into() };
            vec![
                stop(0.0, SHADE_ALPHA, "Shade"),
                stop(if band.unit.starts_with("255") { 255.0 } else { 1.0 }, 0, "Lit"),
            ]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn legend(name: &str, unit: &str, range: [f64; 2]) -> (Vec<String>, [u8; 4]) {
        let stops = stops_of(&Band { name: name.into(), unit: unit.into() }, range);
        (stops.iter().map(|stop| stop.label.clone()).collect(), stops[0].colour)
    }

    #[test]
    fn a_legend_has_round_steps_that_span_the_values() {
        let (labels, darkest) = legend("hours", "hours", [1.0, 8.3]);
        assert_eq!((labels.join(","), darkest), ("0 h,1.5 h,3 h,4.5 h,6 h,7.5 h,9 h".into(), HOURS_RAMP[0]));
        assert_eq!(legend("total", "kWh/m2", [0.0, 1730.0]).0[6], "1800 kWh/m²");
        assert_eq!(legend("sky view", "share of the sky", [0.45, 1.0]).0[0], "0.43");
    }

    #[test]
    fn an_early_first_sun_is_light_and_an_early_last_sun_is_dark() {
        let [first, last] = ["first", "last"].map(|name| legend(name, "minutes after midnight", [490.0, 650.0]));
        assert_eq!((&*first.0[0], &*first.0[1], first.1), ("08:00", "08:30", HOURS_RAMP[6]));
        assert_eq!((&*last.0[6], last.1), ("11:00", HOURS_RAMP[0]));
    }
}
