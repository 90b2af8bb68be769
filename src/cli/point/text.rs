//! A place's answers as text for a terminal.

use std::fmt::Write;

use anyhow::Result;
use shadecast::{
    query::{ClearSkyEnergy, SunReport},
    sight::{Assumption, Footing, GuessedBuilding, MoonReport, PlaceReport, StandsOn, Taker, WeatherEnergy},
};

use crate::output;

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// `station` is the name of the weather's, if there is weather.
pub fn describe(answer: &SunReport, station: Option<&str>) -> Result<String> {
    let SunReport { report: place, clear_sky_energy, weather_energy, takers, .. } = answer;
    let PlaceReport { lon, lat, elevation_m, height_m, terrain_zoom, timezone, .. } = place;
    let mut text =
        format!("{lon},{lat}: {height_m} m above ground at {elevation_m:.0} m, terrain zoom {terrain_zoom}\n");
    text += &footing(&place.stands_on);
    if let Some((facing, percent)) = place.facing_deg.zip(place.vertical_sky_component) {
        writeln!(text, "It faces {facing}°, and has a vertical sky component of {percent:.1}% (39.6% in the open).")?;
    }
    writeln!(text, "Times are those of {timezone}. Sunrise and sunset are for a flat horizon.\n")?;
    writeln!(text, "Day         Sunrise  Sunset  Direct sun")?;
    for day in &place.days {
        let minute = |time| minute(&day.date, time);
        let spans =
            [(&day.intervals, ""), (&day.dappled_intervals, " through crowns")].into_iter().flat_map(|(spans, how)| {
                spans
                    .iter()
                    .map(move |span| format!("  {}-{}{how}", minute(Some(&span.start)), minute(Some(&span.end))))
            });
        let [sunrise, sunset] = [&day.sunrise, &day.sunset].map(|time| minute(time.as_deref()));
        writeln!(
            text,
            "{}  {sunrise:7}  {sunset:6}  {}{}",
            day.date,
            duration(day.sun_hours),
            spans.collect::<String>()
        )?;
    }
    if place.days.len() > 1 {
        writeln!(text, "{:29}{}", "In all", duration(place.sun_hours))?;
    }
    text += &guesses(place)?;
    writeln!(text, "\n{}", Assumption::line(&place.assumptions))?;
    if let Some(ClearSkyEnergy { year, tilt_deg, azimuth_deg, open_kwh_m2, shaded_kwh_m2, .. }) = clear_sky_energy
        && weather_energy.is_none()
    {
        let (tilt, azimuth) = (tilt_deg.0, azimuth_deg.0);
        writeln!(text, "\nClear-sky kWh/m² in {year} at tilt {tilt}°, azimuth {azimuth}°. Clouds are not counted.\n")?;
        writeln!(text, "Month  Flat horizon  This skyline")?;
        let months = (0..12).map(|month| (MONTHS[month], open_kwh_m2[month], shaded_kwh_m2[month]));
        for (name, open, shaded) in months.chain([("Year", open_kwh_m2.iter().sum(), shaded_kwh_m2.iter().sum())]) {
            writeln!(text, "{name:5}  {open:12.1}  {shaded:12.1}")?;
        }
    }
    if let Some(takers) = takers {
        writeln!(text, "\nHours lost in the year  Distance  To")?;
        for Taker { hours, distance_m, label, .. } in takers {
            writeln!(text, "{hours:22.1}  {distance_m:6.0} m  {}", output::printable(label))?;
        }
    }
    if let Some((energy, station)) = weather_energy.as_ref().zip(station) {
        text += &in_weather(energy, station)?;
    }
    Ok(text)
}

fn in_weather(energy: &WeatherEnergy, station: &str) -> Result<String> {
    let WeatherEnergy { open_kwh_m2, shaded_kwh_m2, kwh_per_kwp, distance_km, best_tilt_kwh_m2, .. } = energy;
    let (tilt, azimuth, best) = (energy.tilt_deg.0, energy.azimuth_deg.0, energy.best_tilt_deg.0);
    let station = if station.is_empty() { "a station".into() } else { output::printable(station) };
    let mut text = format!(
        "\nkWh/m² at tilt {tilt}°, azimuth {azimuth}°, in the weather of {station}, {distance_km:.0} km away.\n\n"
    );
    writeln!(text, "Month  Flat horizon  This skyline  kWh per kWp")?;
    let columns = [open_kwh_m2, shaded_kwh_m2, kwh_per_kwp];
    let months = (0..12).map(|month| (MONTHS[month], columns.map(|column| column[month])));
    for (name, [open, shaded, power]) in months.chain([("Year", columns.map(|column| column.iter().sum()))]) {
        writeln!(text, "{name:5}  {open:12.1}  {shaded:12.1}  {power:11.1}")?;
    }
    let loss = energy.shading_loss * 100.0;
    writeln!(text, "\nThe skyline takes {loss:.1}%. The best tilt is {best}°, with {best_tilt_kwh_m2:.1} kWh/m².")?;
    Ok(text)
}

pub fn describe_moon(report: &MoonReport) -> Result<String> {
    let MoonReport { lon, lat, elevation_m, height_m, terrain_zoom, timezone, .. } = report;
    let mut text =
        format!("{lon},{lat}: {height_m} m above ground at {elevation_m:.0} m, terrain zoom {terrain_zoom}\n");
    writeln!(text, "Times are those of {timezone}. Moonrise and moonset are for a flat horizon.\n")?;
    writeln!(text, "Day         Moonrise  Moonset  Phase                 Above the skyline")?;
    for day in &report.days {
        let minute = |time| minute(&day.date, time);
        let [rise, set] = [&day.moonrise, &day.moonset].map(|time| minute(time.as_deref()));
        let phase = format!("{} {:.0}%", day.phase, 100.0 * day.lit_share);
        write!(text, "{}  {rise:8}  {set:7}  {phase:20}  {}", day.date, duration(day.moon_hours))?;
        for span in &day.intervals {
            write!(text, "  {}-{}", minute(Some(&span.start)), minute(Some(&span.end)))?;
        }
        text.push('\n');
    }
    writeln!(text, "\n{}", Assumption::line(&report.assumptions))?;
    Ok(text)
}

/// The range of the hours, and the buildings that it is due to, if guessed heights matter.
fn guesses(place: &PlaceReport) -> Result<String> {
    const LISTED: usize = 5;
    let [low, high] = place.sun_hours_range.map(duration);
    if low == high {
        return Ok(String::new());
    }
    let (low, high) = (low.trim(), high.trim());
    let mut text =
        format!("\nWith other likely heights for the guessed buildings: {low} to {high}. These matter most:\n");
    for GuessedBuilding { name, position, height_m, height_range_m: [low, high], .. } in
        place.guessed_buildings.iter().take(LISTED)
    {
        let (lon, lat, name) = (position.lon, position.lat, output::printable(name));
        writeln!(
            text,
            "{}",
            format!("  {lon:.6},{lat:.6}  {height_m:.0} m ({low:.0} to {high:.0})  {name}").trim_end()
        )?;
    }
    Ok(text)
}

/// The hours and minutes of a time in ISO 8601, within a day or at its end.
fn minute<'a>(date: &str, time: Option<&'a str>) -> &'a str {
    match time {
        Some(time) if !time.starts_with(date) => "24:00",
        time => time.and_then(|time| time.get(11..16)).unwrap_or("none"),
    }
}

/// A line that says what a place lies on, unless that is just the ground.
fn footing(StandsOn { kind, name, above_ground_m, tilt_deg, azimuth_deg, covered, .. }: &StandsOn) -> String {
    let of = if name.is_empty() { String::new() } else { format!(" of {}", output::printable(name)) };
    let slope = azimuth_deg.map_or(String::new(), |azimuth| format!(", tilted {tilt_deg}° toward {azimuth}°"));
    match kind {
        Footing::Roof => format!("It stands on a roof{of}, {above_ground_m} m above the street{slope}.\n"),
        Footing::Wall => format!("It lies on a wall{of}.\n"),
        _ if *covered => "It stands beneath a building or a part of one.\n".into(),
        _ => String::new(),
    }
}

/// Hours as hours and minutes.
pub fn duration(hours: f64) -> String {
    let minutes = (hours * 60.0).round() as u64;
    format!("{:2} h {:02} min", minutes / 60, minutes % 60)
}
