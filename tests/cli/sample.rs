//! Agreement with brute force on the built-in sample, which anyone can run. `scripts/make-reference.py` makes the
//! reference, and `--nocapture` prints the figures.

use std::{fmt::Write, sync::LazyLock};

use serde_json::Value;
use shadecast::geo::{Bounds, Grid};

use crate::support::*;

static REFERENCE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../reference/sample.json")).unwrap());

fn members(key: &str) -> impl Iterator<Item = (&'static String, &'static Value)> {
    REFERENCE[key].as_object().unwrap().iter()
}

fn rows(image: &Value) -> Vec<&str> {
    image.as_array().unwrap().iter().map(|row| row.as_str().unwrap()).collect()
}

fn parsed(text: &str) -> Vec<f64> {
    text.split([' ', ',']).map(|number| number.parse().unwrap()).collect()
}

/// The arguments for a square image of the reference's area.
fn area(side: usize) -> String {
    format!("--dem sample --zoom 12 --bounds={} --size {side}x{side}", REFERENCE["bounds"].as_str().unwrap())
}

/// For each pixel whether it is in the sun. None is said where the skyline cuts the sun's disc.
fn sunny_pixels(image: &Value) -> Vec<Option<bool>> {
    rows(image).concat().chars().map(|mark| (mark != '?').then_some(mark == '.')).collect()
}

fn masks_agree(backend: &str) {
    for (time, image) in members("shade") {
        let mask = Desk::new().mask(&format!("{} --time {time} --backend {backend}", area(rows(image).len())));
        let truth = sunny_pixels(image);
        let wrong = truth.iter().zip(&mask).filter(|&(&truth, &ours)| truth == Some(ours != 255)).count();
        println!("{backend} {time}: {wrong} of {} pixels differ", mask.len());
        assert!(mask.len() == truth.len() && wrong == 0, "{time}: {wrong}");
    }
}

fn hours_agree(backend: &str) {
    let (desk, step) = (Desk::new(), &REFERENCE["step_minutes"]);
    for (date, image) in members("minutes_of_sun") {
        desk.run(&format!(
            "hours {} --date {date} --step {step} --backend {backend} -o h.tif",
            area(rows(image).len())
        ));
        let (ours, truth) = (desk.floats("h.tif"), parsed(&rows(image).join(" ")));
        let errors = ours.iter().zip(&truth).map(|(&hours, minutes)| (60.0 * f64::from(hours) - minutes).abs());
        let mean = errors.sum::<f64>() / truth.len() as f64;
        println!("{backend} {date}: a mean error of {mean:.2} minutes");
        assert!(ours.len() == truth.len() && mean < 0.4, "{date}: {mean}");
    }
}

#[test]
fn masks_from_the_cpu_agree_with_brute_force() {
    masks_agree("cpu");
}

#[test]
fn masks_from_the_gpu_agree_with_brute_force() {
    masks_agree("gpu");
}

#[test]
fn hours_from_the_cpu_agree_with_brute_force() {
    hours_agree("cpu");
}

#[test]
fn hours_from_the_gpu_agree_with_brute_force() {
    hours_agree("gpu");
}

#[test]
fn markers_at_every_judged_pixel_agree_with_brute_force() {
    let (desk, edges) = (Desk::new(), parsed(REFERENCE["bounds"].as_str().unwrap()));
    let bounds = Bounds::new(edges[0], edges[1], edges[2], edges[3]).unwrap();
    for (time, image) in members("shade") {
        let side = rows(image).len() as u32;
        let (mut table, mut truth) = (String::from("lon,lat\n"), Vec::new());
        for (at, is_sunny) in pixels(Grid::new(bounds, side, side)).zip(sunny_pixels(image)) {
            let Some(is_sunny) = is_sunny else { continue };
            writeln!(table, "{},{}", at.to_lon_lat().lon, at.to_lon_lat().lat).unwrap();
            truth.push(is_sunny);
        }
        desk.write("in.csv", table);
        desk.run(&format!("markers in.csv --dem sample --time {time} -o out.csv"));
        let ours: Vec<_> = desk.text("out.csv").lines().skip(1).map(|row| row.ends_with("true")).collect();
        assert!(ours == truth, "{time}");
    }
}

#[test]
fn skylines_and_intervals_agree_with_brute_force() {
    for place in REFERENCE["places"].as_array().unwrap() {
        let (at, truth) = (place["at"].as_str().unwrap(), parsed(place["horizon_deg"].as_str().unwrap()));
        for (date, intervals) in place["intervals"].as_object().unwrap() {
            let answer =
                Desk::new().json(&format!("point --dem sample --at={at} --height {} --date {date}", place["height_m"]));
            let skyline = numbers(&answer["horizon_deg"]).into_iter().step_by(360 / truth.len());
            let mut errors: Vec<_> = skyline.zip(&truth).map(|(ours, truth)| (ours - truth).abs()).collect();
            errors.sort_by(f64::total_cmp);
            let (median, worst) = (errors[truth.len() / 2], errors[truth.len() - 1]);
            let disputed = disputed_seconds(&answer["intervals"], intervals);
            println!("{at} {date}: median {median:.3}°, at worst {worst:.3}°, {disputed} s");
            assert!(median < 0.0015 && worst < 0.04 && disputed <= 6, "{at} {date}");
            assert_eq!(answer["elevation_m"], place["elevation_m"]);
        }
    }
}
