//! Days, clocks and the ends of the calendar and the map.

use serde_json::Value;

use crate::support::*;

fn point(desk: &Desk, words: &str) -> Value {
    desk.json(&format!("point --dem flat {words}"))
}

#[test]
fn a_time_is_that_of_the_place_whatever_the_machines_zone_and_locale() {
    let desk = Desk::new().with_flat_world();
    for locale in ["de_DE.UTF-8", "ja_JP.UTF-8", "ar_EG.UTF-8"] {
        for time in ["2026-08-22T23:36Z", "2026-08-23T11:36"] {
            let mut shade =
                desk.command(PROGRAM, &format!("shade --dem flat --at=175,-40 --size 8 -o a.tif --time {time}"));
            assert!(shade.env("TZ", "America/Los_Angeles").env("LC_ALL", locale).output().unwrap().status.success());
            let file = std::fs::read(desk.path("a.tif")).unwrap();
            assert!(String::from_utf8_lossy(&file).contains("at 2026-08-23T11:36:00+12:00"));
        }
    }
}

#[test]
fn days_on_which_the_clocks_change_last_23_and_25_hours_and_the_sun_never_jumps() {
    let desk = Desk::new().with_flat_world();
    // Under the midnight sun, the hours of sun are the length of the day.
    assert_eq!(point(&desk, "--at=8,-85 --date 2026-10-25 --timezone Europe/Zurich")["sun_hours"], 25.0);
    for (from, to) in [("2026-03-28", "2026-03-30"), ("2026-10-24", "2026-10-26")] {
        let answer = point(&desk, &format!("--at=8.54,47.37 --from {from} --to {to}"));
        let sunrises = answer["days"].as_array().unwrap().iter().map(|day| day["sunrise"].as_str().unwrap());
        let seconds: Vec<_> = sunrises.map(|time| time.parse::<jiff::Timestamp>().unwrap().as_second()).collect();
        assert!(seconds.len() == 3 && seconds.windows(2).all(|pair| (pair[1] - pair[0] - 86_400).abs() < 150));
        assert_eq!(answer["timezone"], "Europe/Zurich");
    }
    desk.write("walk.gpx", "<gpx><trkpt lat='47.37' lon='8.54'/><trkpt lat='47.371' lon='8.54'/></gpx>");
    for (date, hours) in [("2026-03-29", 23), ("2026-10-25", 25)] {
        let answer = desk.json(&format!("route walk.gpx --dem flat --start {date}T12:00"));
        assert_eq!(answer["starts"].as_array().unwrap().len(), hours);
    }
    desk.refuses("shade --dem flat --at=8.54,47.37 --time 2026-03-29T02:30 -o a.png", 2, "the clocks change");
}

#[test]
fn the_high_arctic_has_24_hours_and_then_none_which_is_not_no_data() {
    let desk = Desk::new().with_flat_world();
    for (date, hours) in [("2026-06-21", 24.0), ("2026-12-21", 0.0)] {
        assert_eq!(point(&desk, &format!("--at=12,79.1 --date {date}"))["sun_hours"], hours);
        for backend in ["cpu", "gpu"] {
            desk.run(&format!(
                "hours --dem flat --at=12,79.1 --size 16 --date {date} --step 120 --backend {backend} -o h.tif"
            ));
            assert!(desk.floats("h.tif").iter().all(|&value| f64::from(value) == hours), "{backend} {date}");
        }
    }
}

#[test]
fn the_first_and_the_last_minute_belong_to_the_same_local_day() {
    let desk = Desk::new().with_flat_world();
    for (at, offset) in [("-157.4,1.87", "+14:00"), ("85.32,27.7", "+05:45")] {
        let day = point(&desk, &format!("--at={at} --date 2026-05-05"));
        let minutes = point(&desk, &format!("--at={at} --from 2026-05-05T00:01 --to 2026-05-05T23:59"));
        assert_eq!(minutes["days"], day["days"]);
        let start = day["intervals"][0]["start"].as_str().unwrap();
        assert!(start.starts_with("2026-05-05T0") && start.ends_with(offset), "{start}");
    }
}

#[test]
fn the_years_1900_to_2100_work_and_far_ones_are_refused() {
    let desk = Desk::new().with_flat_world();
    for year in [1900, 1969, 2038, 2100] {
        let answer = point(&desk, &format!("--at=11.39,47.27 --date {year}-06-21 --tilt 30"));
        assert!((answer["sun_hours"].as_f64().unwrap() - 15.9).abs() < 0.03, "{answer}");
        assert!(
            desk.mask(&format!("--dem flat --at=11,47 --size 8 --time {year}-06-21T12:00"))
                .iter()
                .all(|&lit| lit == 255)
        );
    }
    desk.refuses("point --dem flat --at=11,47 --date 0500-01-01", 2, "years 1000 to 2999");
    desk.refuses("shade --dem flat --at=11,47 --time 9999-12-31T23:59 -o a.png", 2, "years 1000 to 2999");
}

#[test]
fn the_edges_of_the_map_work_and_the_poles_are_refused_or_unknown() {
    let desk = Desk::new().with_flat_world();
    for (bounds, level) in [("10,84.9,12,85.05", 255), ("179,-85.05,-179,-84.9", 0)] {
        let mask = desk.mask(&format!("--dem flat --bounds={bounds} --size 32x32 --time 2026-06-21T12:00Z"));
        assert!(share(mask, |lit| lit == level) == 1.0, "{bounds}");
    }
    desk.refuses("point --dem flat --at=0,90 --date 2026-06-21", 2, "between -85.05 and 85.05");
    desk.refuses("shade --dem flat --bounds=0,-90,10,0 --time now -o a.png", 2, "between -85.05 and 85.05");
    desk.write("poles.csv", "lon,lat\n0,90\n0,85\n0,-90\n");
    desk.run("markers poles.csv --dem flat --time 2026-06-21T12:00Z -o out.csv");
    assert_eq!(desk.text("out.csv"), "lon,lat,stands_on,in_sun\n0,90,,\n0,85,ground,true\n0,-90,,\n");
}
