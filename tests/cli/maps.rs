//! `hours`, `energy`, `sky` and `light`, and their GeoTIFFs as GDAL sees them.

use std::fs;

use serde_json::Value;

use crate::support::*;

const VIEW: &str = "--dem sample --bounds=-84.3,36.25,-84.2,36.3 --size 80x50";
const YEAR: &str = "--from 2026-01-01 --to 2026-12-31";

fn info(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&desk.gdal(&format!("gdalinfo -json {name}"), "")).unwrap()
}

/// All bands at some columns and rows, by GDAL.
fn at(desk: &Desk, name: &str, cells: &str) -> Vec<f64> {
    desk.gdal(&format!("gdallocationinfo -valonly {name}"), cells).lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn every_measure_agrees_with_the_reference_on_its_utm_grid() {
    let reference = shared_value("reference/sky.json");
    let (desk, cells) = (Desk::new(), reference["cells"].as_array().unwrap());
    let places: String = cells.iter().map(|cell| format!("{} {}\n", cell["col"], cell["row"])).collect();
    let made = |words: &str| {
        desk.run(&format!("{words} --dem @terrain/tyrol --like @reference/grid.tif -o a.tif"));
        at(&desk, "a.tif", &places)
    };
    for (words, key, stride, limit) in [
        (format!("hours {YEAR}"), "hours", 1, 0.0012),
        (format!("hours {YEAR} --by month"), "monthly_hours", 1, 0.003),
        (format!("energy {YEAR}"), "energy_kwh_m2", 4, 0.0009),
        ("sky".into(), "sky_view", 1, 0.0005),
    ] {
        let truth =
            cells.iter().flat_map(|cell| cell[key].as_f64().map_or_else(|| numbers(&cell[key]), |one| vec![one]));
        let (truth, ours): (Vec<_>, Vec<_>) = (truth.collect(), made(&words).into_iter().step_by(stride).collect());
        let error =
            ours.iter().zip(&truth).map(|(ours, truth)| (ours - truth).abs()).sum::<f64>() / truth.iter().sum::<f64>();
        println!("{key}: {:.2}% of the mean", 100.0 * error);
        assert!(ours.len() == truth.len() && error <= limit, "{key}: {error}");
    }
    let truth = cells.iter().flat_map(|cell| ["first", "last"].map(|key| cell[key].as_f64().unwrap_or(f64::NAN)));
    let pairs: Vec<_> = made("light --date 2026-12-21").into_iter().zip(truth).collect();
    let mut errors: Vec<_> =
        pairs.iter().map(|(ours, truth)| (ours - truth).abs()).filter(|error| error.is_finite()).collect();
    errors.sort_by(f64::total_cmp);
    println!("first and last light: median {} minutes", errors[errors.len() / 2]);
    assert!(errors[errors.len() / 2] <= 1.0 && share(&pairs, |(ours, truth)| ours.is_nan() == truth.is_nan()) == 1.0);
}

#[test]
#[ignore = "needs GDAL"]
fn a_map_has_the_grid_of_its_model_whatever_that_holds_and_named_bands() {
    let desk = Desk::new();
    desk.run(&format!("sky {VIEW} -o mercator.tif"));
    for (crs, command, names) in [
        ("EPSG:32616", format!("energy {YEAR}"), "total direct diffuse reflected"),
        ("EPSG:4326", "light --date 2026-12-21 --step 20".into(), "first last"),
        ("EPSG:2274", "hours --from 2026-11-20 --to 2027-01-31 --by month".into(), "2026-11 2026-12 2027-01"),
        ("EPSG:5070", "sky".into(), "sky view"),
    ] {
        desk.gdal(&format!("gdalwarp -q -overwrite -t_srs {crs} -ot Byte -dstalpha mercator.tif model.tif"), "");
        desk.run(&format!("{command} --dem sample --like model.tif -o a.tif"));
        let (ours, model) = (info(&desk, "a.tif"), info(&desk, "model.tif"));
        for key in ["size", "geoTransform", "coordinateSystem"] {
            assert_eq!(ours[key], model[key], "{crs}");
        }
        let bands = ours["bands"].as_array().unwrap().iter().map(|band| band["description"].as_str().unwrap());
        assert_eq!(bands.collect::<Vec<_>>().join(" "), names);
    }
    // GDAL's own reprojection puts the same values in the same places.
    desk.gdal("gdalwarp -q -t_srs EPSG:5070 -r bilinear mercator.tif warped.tif", "");
    let pairs = desk.floats("a.tif").into_iter().zip(desk.floats("warped.tif")).filter(|pair| pair.1.is_finite());
    assert!(share(pairs, |(ours, warped)| (ours - warped).abs() < 0.02) > 0.999);
}

#[test]
#[ignore = "needs GDAL"]
fn a_geotiff_is_cloud_optimised_and_its_overviews_are_means() {
    let desk = Desk::new();
    desk.run("hours --dem sample --bounds=-84.3,36.25,-84.2,36.3 --size 600x300 --zoom 10 --date 2026-12-21 --step 60 -o a.tif");
    let info = info(&desk, "a.tif");
    assert_eq!(info["metadata"]["IMAGE_STRUCTURE"]["LAYOUT"], "COG");
    assert_eq!(info["bands"][0]["overviews"].to_string(), r#"[{"size":[300,150]},{"size":[150,75]}]"#);
    let four = at(&desk, "a.tif", "540 280\n541 280\n540 281\n541 281\n");
    assert_eq!(at(&desk, "-oo OVERVIEW_LEVEL=0 a.tif", "270 140\n"), [four.iter().sum::<f64>() / 4.0]);
    assert_eq!(f64::from(desk.floats("a.tif")[280 * 600 + 540]), four[0]);
}

#[test]
#[cfg(unix)]
fn a_killed_run_goes_on_where_it_stopped_and_another_command_starts_afresh() {
    let desk = Desk::new();
    let words =
        "hours --dem sample --bounds=-84.26,36.2,-84.25,36.4 --size 40x3000 --zoom 14 --date 2026-12-21 --step 90";
    // It is killed in the middle of a tile.
    assert_eq!(desk.run_with_file_limit(&format!("{words} -o a.tif"), 29, false).status.code(), None);
    let saved = fs::read(desk.path("a.tif.part")).unwrap();
    assert!(desk.run(&format!("{words} -o a.tif")).1.contains("resuming") && !desk.path("a.tif.part").exists());
    desk.run(&format!("{words} -o whole.tif"));
    assert_eq!(desk.floats("a.tif"), desk.floats("whole.tif"));

    desk.write("a.tif.part", &saved);
    assert!(!desk.run(&format!("{words} --height 50 -o a.tif")).1.contains("resuming"));
    desk.write("b.tif.part", "mine");
    desk.run(&format!("sky {VIEW} -o b.tif"));
    assert_eq!(desk.text("b.tif.part"), "mine");
}

#[test]
fn clock_times_count_on_the_places_own_clock() {
    let desk = Desk::new().with_flat_world();
    // Vienna's clocks change in this week, and the sun is up from before 07:00 in all of it.
    let week = "hours --dem flat --at=16.4,48.2 --size 2x2 --from 2026-03-26 --to 2026-04-01 -o a.tif --between";
    let hours =
        ["07:00-09:30", "22:00-04:00"].map(|times| (desk.run(&format!("{week} {times}")), desk.floats("a.tif")[0]).1);
    assert!((hours[0] - 17.5).abs() < 1e-3 && hours[1] == 0.0, "{hours:?}");
}

#[test]
fn each_measure_makes_a_picture() {
    let desk = Desk::new();
    for command in ["energy --from 2026-12-01 --to 2026-12-31", "sky", "light --date 2026-12-21 --step 20"] {
        desk.run(&format!("{command} {VIEW} --zoom 10 --no-caption -o a.png"));
        let shades: std::collections::HashSet<_> = grey(&desk.path("a.png")).into_iter().collect();
        assert!(shades.len() > 20, "{command}");
    }
}

#[test]
fn requests_that_cannot_work_are_named_and_leave_no_file() {
    let desk = Desk::new();
    desk.write("notes.tif", "not a raster");
    for (words, code, cause) in [
        ("hours --date 2026-12-21 --by month -o a.png", 2, "name a .tif"),
        ("hours --date 2026-12-21 --between 9 -o a.tif", 2, "09:00-17:30"),
        ("hours --from 2026-12-21T08:00 --to 2026-12-21T09:00 --between 10-11 -o a.tif", 2, "no part of the period"),
        ("hours --date 2026-12-21 --height=-1 -o a.tif", 2, "0 to 10,000"),
        ("energy --date 2026-12-21 --albedo 20 -o a.tif", 2, "albedo 0 to 1"),
        ("energy --date 2026-12-21 --weather notes.tif -o a.tif", 1, "notes.tif"),
        ("sky --like notes.tif -o a.tif", 1, "notes.tif"),
        ("sky --like notes.tif --size 10 -o a.tif", 2, "cannot be used with"),
    ] {
        desk.refuses(&format!("{words} --dem sample"), code, cause);
    }
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);
}
