//! The moon, against JPL's ephemeris. `--nocapture` prints the figures.

use jiff::Timestamp;
use shadecast::{
    geo::{Degrees, LonLat},
    sun::{Moon, SunPosition},
};

use crate::support::*;

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn the_moon_stands_where_jpl_has_it() {
    let file = shared_value("reference/moon-positions.json");
    let mut worst = [0.0f64; 3];
    for case in file["positions"].as_array().unwrap() {
        let (moon, at) = (Moon::at(case["time"].as_str().unwrap().parse().unwrap()).unwrap(), numbers(&case["at"]));
        let [altitude, azimuth, lit] = ["true_altitude", "azimuth", "lit_share"].map(|key| case[key].as_f64().unwrap());
        let (at, truth) =
            (LonLat { lon: at[0], lat: at[1] }, SunPosition { altitude: Degrees(altitude), azimuth: Degrees(azimuth) });
        let [exact, light] =
            [moon.true_position(at), moon.light().true_position(at)].map(|ours| ours.separation(truth).0);
        worst = [worst[0].max(exact), worst[1].max(light), worst[2].max((moon.lit_share() - lit).abs())];
    }
    println!("the moon: {:.4}°, as a light {:.4}°, its lit share {:.4}", worst[0], worst[1], worst[2]);
    assert!(worst[0] < 0.0025 && worst[1] < 0.004 && worst[2] < 0.0006);
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn the_moon_is_above_a_skyline_when_jpl_s_is() {
    let (file, mut worst) = (shared_value("reference/moon.json"), 0);
    for day in file["days"].as_array().unwrap() {
        let (at, date, height) = (&day["at"], day["date"].as_str().unwrap(), &file["height_m"]);
        let words = format!("point --body moon --dem @terrain/tyrol --at={},{} --date {date}", at[0], at[1]);
        let ours = Desk::new().json(&format!("{words} --height {height}"));
        worst = worst.max(disputed_seconds(&ours["intervals"], &day["intervals"]));
    }
    println!("the moon above a skyline: {worst} s");
    assert!(worst <= 60);
}

#[test]
fn a_full_moon_shades_as_it_shines_and_has_no_energy() {
    let desk = Desk::new().with_flat_world();
    let words = "point --body moon --dem flat --at=11,47 --date 2026-03-03";
    let day = &desk.json(words)["days"][0];
    assert!(
        day["lit_share"].as_f64().unwrap() > 0.99 && day["phase"].as_str().unwrap().to_lowercase().contains("full")
    );
    assert!(day["moonrise"].as_str().unwrap().parse::<Timestamp>().unwrap() > "2026-03-03T16:00Z".parse().unwrap());
    for (time, light) in [("00:00", 255), ("12:00", 0)] {
        let mask = desk.mask(&format!("--body moon --dem flat --at=11,47 --size 8x8 --time 2026-03-03T{time}"));
        assert_eq!(mask, [light; 64]);
    }
    desk.refuses(&format!("{words} --tilt 30"), 2, "are for the sun");
}
