//! `shadecast point --weather`.

use std::fs;

use serde_json::Value;
use shadecast::{
    block_on,
    geo::{Degrees, LonLat},
    sight::{Options, Place},
    sun::{Panel, Weather, WeatherRecord},
};

use crate::support::*;

fn year(months: &Value) -> f64 {
    numbers(months).iter().sum()
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_year_on_open_panels_agrees_with_pvlib() {
    let desk = Desk::new().with_flat_world();
    let reference = shared_value("reference/weather.json");
    for panel in reference["panels"].as_array().unwrap() {
        let (file, at, tilt, azimuth) =
            (panel["file"].as_str().unwrap(), &panel["at"], &panel["tilt"], &panel["azimuth"]);
        let place = format!("point --dem flat --date 2026-06-21 --at={},{}", at[0], at[1]);
        let answer = desk.json(&format!("{place} --weather @samples/weather/{file} --tilt {tilt} --azimuth {azimuth}"));
        let error = year(&answer["weather_energy"]["open_kwh_m2"]) / panel["open_kwh_m2"].as_f64().unwrap() - 1.0;
        println!("{file}, tilt {tilt}, azimuth {azimuth}: {:+.3}%", 100.0 * error);
        assert!(error.abs() < 0.00006 && answer["weather_energy"]["warnings"] == serde_json::json!([]), "{error}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn the_yield_agrees_with_pvwatts_8() {
    let desk = Desk::new().with_flat_world();
    // kWh for each kWp, by `scripts/check-yield.py`. On steep panels the two models of the sky differ.
    for (tilt, azimuth, theirs, tolerance) in [
        (0, 180, [1119.0, 1091.0], 0.01),
        (30, 180, [1309.0, 1329.0], 0.027),
        (45, 90, [924.0, 954.0], 0.027),
        (30, 0, [747.0, 691.0], 0.027),
        (90, 0, [309.0, 291.0], 0.05),
    ] {
        for (station, theirs) in
            ["bilbao-tmyx.epw --at=-2.9058,43.298", "pvgis-tmy-45N-8E.csv --at=8,45"].iter().zip(theirs)
        {
            let panel = format!("--tilt {tilt} --azimuth {azimuth} --weather @samples/weather/{station}");
            let answer = desk.json(&format!("point --dem flat --date 2026-06-21 {panel}"));
            let error = year(&answer["weather_energy"]["kwh_per_kwp"]) / theirs - 1.0;
            println!("{panel}: {:+.2}%", 100.0 * error);
            assert!(error.abs() < tolerance, "{panel}: {error}");
        }
    }
}

#[test]
fn light_that_was_derived_is_told_of_by_a_place_and_by_a_map() {
    let desk = Desk::new().with_flat_world();
    let record = |hour: i64| {
        let time = jiff::civil::date(2021, 1, 1).at(0, 30, 0, 0) + jiff::SignedDuration::from_hours(hour);
        format!("{time},{},10,2\n", if (8..16).contains(&(hour % 24)) { 500 } else { 0 })
    };
    let head = "Latitude: 0\nLongitude: 0\ntime (UTC),GHI,Temperature,Wind Speed\n".to_owned();
    desk.write("w.csv", head + &(0..8760).map(record).collect::<String>());
    let (out, said) = desk.run("point --json --dem flat --date 2026-06-21 --at=0,0 --weather w.csv");
    let energy = &serde_json::from_str::<Value>(&out).unwrap()["weather_energy"];
    assert!((year(&energy["open_kwh_m2"]) - 1460.0).abs() < 0.01, "{energy}");
    let on_a_map =
        desk.run("energy --dem flat --date 2026-06-21 --at=0,0 --span 1 --size 8x8 --weather w.csv -o e.tif").1;
    for text in [said, energy["warnings"].to_string(), on_a_map] {
        assert!(text.contains("direct and diffuse light are estimated from its global light"), "{text}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn the_hours_add_up_to_the_year_and_far_weather_is_warned_of() {
    let desk = Desk::new().with_flat_world();
    desk.write("w.csv", fs::read(shared("samples/weather/pvgis-tmy-45N-8E.csv")).unwrap());
    let words = "point --dem flat --date 2026-06-21 --at=11.4,47.3 --weather w.csv --tilt 30";
    let (out, said) = desk.run(&format!("{words} --hourly h.csv --json"));
    assert!(said.contains("366 km away"), "{said}");
    let (energy, hours) = (&serde_json::from_str::<Value>(&out).unwrap()["weather_energy"], desk.text("h.csv"));
    let power = hours.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap());
    assert!(hours.lines().count() == 8761 && (power.sum::<f64>() / 1000.0 - year(&energy["kwh_per_kwp"])).abs() < 0.02);
    assert!((35.0..45.0).contains(&energy["best_tilt_deg"].as_f64().unwrap()));
    desk.refuses(&format!("{words} --hourly w.csv"), 2, "input");
}

#[test]
fn a_bowl_takes_its_share_of_an_overcast_year() {
    let at = LonLat { lon: 11.0, lat: 47.0 };
    let bowl = analytic(at, 12, |away| (away.length().min(4000.0) - 100.0).max(0.0) * 4000.0 / 3900.0 / 3f64.sqrt());
    let overcast = WeatherRecord { global: 100.0, beam: 0.0, diffuse: 100.0, temperature: 22.0, wind: 0.0 };
    let weather = Weather::new("", at, 0.0, 0.0, vec![overcast; 8760]).unwrap();
    let place = block_on(Place::survey(&bowl, at, &Options::default())).unwrap();
    let energy = place.weather_energy(&Panel::new(Degrees(0.0), Degrees(180.0)), &weather, 2026).unwrap();
    // A rim at 30° leaves three quarters of the sky, and 75 W/m² warm the cells to their rated 25 °C.
    assert!(energy.open_kwh_m2[0] == 74.4 && (energy.shading_loss - 0.25).abs() < 0.0005, "{}", energy.shading_loss);
    // By pvlib, the glass passes 0.9542 of an even sky's light, and the inverter then delivers 0.8980 of its input.
    assert!((energy.kwh_per_kwp[0] / energy.shaded_kwh_m2[0] - 0.9542 * 0.86 * 0.8980).abs() < 1e-4);
    assert!(energy.best_tilt_deg.0 < 3.0);
}
