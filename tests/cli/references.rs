//! Agreement with answers that were made by brute force. `--nocapture` prints the figures.

use std::fmt::Write;

use serde_json::Value;
use shadecast::{geo::Bounds, sight::Grid};

use crate::support::*;

/// A reference image's arguments.
fn area(case: &Value) -> String {
    let (bounds, size) = (case["bounds"].to_string(), &case["size"]);
    format!("--dem @terrain/tyrol --bounds={} --size {}x{}", bounds.trim_matches(['[', ']']), size[0], size[1])
}

fn text<'a>(case: &'a Value, key: &str) -> &'a str {
    case[key].as_str().unwrap()
}

fn truth(case: &Value) -> std::path::PathBuf {
    shared(&format!("reference/{}", text(case, "image")))
}

fn shade_agrees(backend: &str) {
    let desk = Desk::new();
    for case in shared_json("reference/shade.json") {
        let mask = desk.mask(&format!("{} --time {} --backend {backend}", area(&case), text(&case, "time")));
        let judged = grey(&truth(&case)).into_iter().zip(mask).filter(|&(truth, _)| truth != 128);
        let agreed = share(judged, |(truth, ours)| truth == ours);
        println!("{backend} {}: {:.3}%", case["image"], 100.0 * agreed);
        assert!(agreed >= 0.9995, "{}: {agreed}", case["image"]);
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn masks_from_the_cpu_agree_with_the_reference() {
    shade_agrees("cpu");
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn masks_from_the_gpu_agree_with_the_reference() {
    shade_agrees("gpu");
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn markers_at_judged_pixels_agree_with_the_reference() {
    let desk = Desk::new();
    for case in shared_json("reference/shade.json") {
        let (edges, size) = (numbers(&case["bounds"]), numbers(&case["size"]));
        let bounds = Bounds::new(edges[0], edges[1], edges[2], edges[3]).unwrap();
        let mut table = String::from("lon,lat,truth\n");
        let centres = pixels(Grid::new(bounds, size[0] as u32, size[1] as u32)).zip(grey(&truth(&case)));
        for (at, truth) in centres.step_by(61).filter(|&(_, truth)| truth != 128) {
            writeln!(table, "{},{},{}", at.to_lon_lat().lon, at.to_lon_lat().lat, truth == 255).unwrap();
        }
        desk.write("in.csv", table);
        desk.run(&format!("markers in.csv --dem @terrain/tyrol --time {} -o out.csv", text(&case, "time")));
        let same = |row: &str| row.ends_with("true,ground,true") || row.ends_with("false,ground,false");
        let agreed = share(desk.text("out.csv").lines().skip(1), same);
        println!("markers {}: {:.3}%", case["image"], 100.0 * agreed);
        assert!(agreed == 1.0, "{}: {agreed}", case["image"]);
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn hours_from_both_back_ends_agree_with_the_reference() {
    let desk = Desk::new();
    for (case, backend) in shared_json("reference/hours.json").iter().flat_map(|case| [(case, "cpu"), (case, "gpu")]) {
        desk.run(&format!("hours {} --date {} --step 4 --backend {backend} -o h.tif", area(case), text(case, "date")));
        let minutes = image::open(truth(case)).unwrap().into_luma16().into_raw();
        let errors =
            desk.floats("h.tif").into_iter().zip(&minutes).map(|(ours, &truth)| ours * 60.0 - f32::from(truth));
        let mean = errors.map(f32::abs).sum::<f32>() / minutes.len() as f32;
        println!("hours {backend}: {mean:.2} minutes");
        assert!(mean <= 2.2, "{backend}: {mean}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn skylines_and_intervals_agree_with_the_reference() {
    for place in shared_json("reference/points.json") {
        for (date, spans) in place["intervals"].as_object().unwrap() {
            let (at, height) = (&place["at"], &place["height_m"]);
            let words = format!("point --dem @terrain/tyrol --at={},{} --height {height} --date {date}", at[0], at[1]);
            let answer = Desk::new().json(&words);
            let skylines = numbers(&answer["horizon_deg"]).into_iter().zip(numbers(&place["horizon_deg"]));
            let mut errors: Vec<_> = skylines.map(|(ours, truth)| (ours - truth).abs()).collect();
            errors.sort_by(f64::total_cmp);
            let disputed = disputed_seconds(&answer["intervals"], spans);
            println!("{} {date}: median {:.3}°, {disputed} s", place["name"], errors[180]);
            assert!(errors.len() == 360 && errors[180] <= 0.014 && disputed <= 70, "{words}");
            assert!((answer["elevation_m"].as_f64().unwrap() - place["elevation_m"].as_f64().unwrap()).abs() < 0.05);
        }
    }
}

/// `scripts/check-energy.py` gives these, from pvlib 0.16.1.
#[test]
fn clear_sky_energy_agrees_with_pvlib() {
    let desk = Desk::new().with_flat_world();
    for (words, pvlib) in PVLIB {
        let answer = desk.json(&format!("point --dem flat --date 2026-06-01 {words}"));
        let months = numbers(&answer["clear_sky_energy"]["open_kwh_m2"]).into_iter().zip(pvlib);
        assert_eq!(months.filter(|(ours, theirs)| (ours / theirs - 1.0).abs() < 0.0004).count(), 12, "{answer}");
    }
}

const PVLIB: [(&str, [f64; 12]); 2] = [
    (
        "--at=11.39,47.27 --tilt 30",
        [114.99, 141.91, 202.52, 227.06, 249.08, 244.34, 249.61, 238.39, 206.26, 171.72, 121.88, 100.68],
    ),
    (
        "--at=151.2,-33.9 --height 2500 --tilt 90 --azimuth 70 --turbidity 2 --albedo 0.7",
        [253.8, 221.84, 224.43, 185.54, 159.71, 138.33, 149.77, 176.37, 202.36, 235.51, 241.65, 254.32],
    ),
];
