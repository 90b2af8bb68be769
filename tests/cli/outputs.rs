//! The files that the commands write, and what they say instead.

use std::{fs, time::UNIX_EPOCH};

use serde_json::{Value, json};

use crate::{
    plot::{collection, rectangle},
    support::*,
};

const VIEW: &str = "--dem sample --bounds=-84.3,36.25,-84.2,36.3 --size 160x100";

#[test]
fn bad_arguments_and_sources_are_named_and_leave_no_file() {
    let desk = Desk::new();
    desk.write("page.json", "<html>");
    desk.write("torn/0/0/0.png", &include_bytes!("../../tiles-cache/sample/10/272/401.png")[..900]);
    for (words, code, cause) in [
        ("--dem sample --time noon", 2, "ISO 8601"),
        ("--dem sample --time 2026-02-30T12:00", 2, "a real date"),
        ("--dem sample --time 2026-12-21", 2, "add a time of day"),
        ("--dem sample --time now --size 40000x10", 2, "32768"),
        ("--dem sample --time now --bounds=1,2,3", 2, "west,south,east,north"),
        ("--dem sample --time now --bounds=1,4,3,2", 2, "south below north"),
        ("--dem sample --time now --bounds=-90,30,-80,40 --size 10 --zoom 15", 2, "too fine"),
        ("--time now", 2, "name the area"),
        ("--time now --at=11,47", 1, "offline"),
        ("--time now --dem nowhere", 1, "nowhere"),
        ("--time now --dem page.json", 1, "not TileJSON"),
        ("--time now --dem torn --at=11,47", 1, "cut short"),
        ("--time now --dem sample --buildings page.json", 1, "not GeoJSON"),
    ] {
        desk.refuses(&format!("shade -o out.png {words}"), code, cause);
    }
    desk.refuses("shade --dem sample --time now -o out.jpg", 2, ".png, .tif");
    desk.refuses("shade --dem sample --time now -o missing/out.png", 1, "cannot write into missing");
    desk.refuses("hours --dem sample --from 2026-01-01 --to 2027-06-01 -o out.png", 2, "a year at most");
    desk.refuses("point --dem sample --at=11,47 --date today", 1, "no elevation at longitude 11");
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 2);
}

#[test]
fn ground_without_data_is_no_data_and_is_warned_of() {
    let desk = Desk::new();
    let (_, said) =
        desk.run("shade --dem sample --bounds=-86,36.25,-84.2,36.35 --size 90x8 --time 2026-06-21T13:00 -o a.tif");
    let light = desk.floats("a.tif");
    assert!(light[0].is_nan() && light[89] == 1.0 && said.contains("no elevation for"), "{said}");
}

#[test]
#[ignore = "needs GDAL"]
fn gdal_reads_each_geotiff_at_the_right_place_with_its_unit_and_no_data() {
    let desk = Desk::new();
    for (command, kind, no_data, unit) in [
        ("hours --date 2026-12-21 --step 30", "Float32", Value::from("NaN"), "hours"),
        ("shade --time 2026-12-21T16:00 --mask", "Byte", Value::from(128.0), "255 sun, 0 shade"),
    ] {
        desk.run(&format!("{command} {VIEW} -o a.tif"));
        let info: Value = serde_json::from_str(&desk.gdal("gdalinfo -json a.tif", "")).unwrap();
        let (band, corners) = (&info["bands"][0], &info["wgs84Extent"]["coordinates"][0]);
        assert_eq!([numbers(&corners[0]), numbers(&corners[2])], [[-84.3, 36.3], [-84.2, 36.25]]);
        assert!(band["type"] == kind && band["noDataValue"] == no_data && band["unit"] == unit, "{band}");
        assert!(info["bands"].as_array().unwrap().len() == 1 && info["stac"]["proj:epsg"] == 3857);
    }
    desk.gdal("gdal_translate -of PNG a.tif gdal.png", "");
    assert_eq!(grey(&desk.path("gdal.png")), desk.mask(&format!("{VIEW} --time 2026-12-21T16:00")));
}

#[test]
fn a_film_has_its_frames_and_each_is_the_still_of_its_instant() {
    let desk = Desk::new();
    desk.run(&format!("animate {VIEW} --from 2026-12-21T09:00 --to 2026-12-21T17:00 --frames 5 -o frames"));
    desk.run(&format!("shade {VIEW} --time 2026-12-21T15:00 -o still.png"));
    let frames = [1, 4, 5].map(|number| grey(&desk.path(&format!("frames/000{number}.png"))));
    assert!(frames[1] == grey(&desk.path("still.png")) && frames[0] != frames[2]);
    desk.refuses(&format!("animate {VIEW} --date 2026-12-21 -o frames"), 1, "in use");

    desk.run(&format!("animate {VIEW} --date 2026-12-21 --frames 6 --fps 30 -o day.gif"));
    let gif = gif::DecodeOptions::new().read_info(fs::File::open(desk.path("day.gif")).unwrap()).unwrap();
    let frames: Vec<_> = gif.into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames[0].width, frames.iter().map(|frame| frame.delay).sum()), (6, 160, 20));
}

/// Writes an ASCII grid of 300 x 300 cells with ridges of a `height`, and its `.prj`.
fn write_hills(desk: &Desk, stem: &str, height: f64) {
    let cell = |index: u32| 5000.0 + height * (f64::from(index % 300) / 7.0).sin() * (f64::from(index) / 1700.0).sin();
    let heights: Vec<_> = (0..90_000).map(|index| format!("{:.0}", cell(index))).collect();
    let head = "ncols 300\nnrows 300\nxllcorner 675000\nyllcorner 5230000\ncellsize 30";
    desk.write(&format!("{stem}.asc"), format!("{head}\n{}\n", heights.join(" ")));
    desk.write(&format!("{stem}.prj"), "EPSG:32632");
}

/// Runs a command on a disk that is full once its first tile is saved.
#[cfg(unix)]
fn break_off(desk: &Desk, words: &str) {
    assert_refusal(desk.run_with_file_limit(words, 250, true), 1, "cannot write");
}

#[test]
#[cfg(unix)]
fn a_run_that_was_broken_off_starts_afresh_once_any_input_has_changed() {
    let desk = Desk::new();
    write_hills(&desk, "in/area", 300.0);
    desk.run("tile in/area.asc --max-zoom 9 -o tiles");
    desk.write("other.json", desk.text("tiles/tiles.json").replace("{z}", "tiles/{z}"));
    desk.write("town.geojson", collection(&[rectangle([0.0, 0.0, 9.0, 9.0], json!({ "height": 9 }))]));
    let feet = r#"<PAMDataset><PAMRasterBand band="1"><UnitType>ft</UnitType></PAMRasterBand></PAMDataset>"#;
    let touch = |name: &str| desk.write(name, fs::read(desk.path(name)).unwrap());
    let same_size_and_time = || {
        let time = fs::metadata(desk.path("in/area.asc")).unwrap().modified().unwrap();
        write_hills(&desk, "swapped", 200.0);
        fs::rename(desk.path("swapped.asc"), desk.path("in/area.asc")).unwrap();
        fs::File::options().write(true).open(desk.path("in/area.asc")).unwrap().set_modified(time).unwrap();
    };
    let changes: [(&str, &dyn Fn(), bool); 7] = [
        ("in", &|| desk.write("in/notes.txt", "no input"), true),
        ("in/area.asc", &same_size_and_time, false),
        ("in/area.asc", &|| desk.write("in/area.asc.aux.xml", feet), false),
        ("in", &|| write_hills(&desk, "in/more", 100.0), false),
        ("tiles", &|| touch("tiles/9/272/179.png"), false),
        ("other.json", &|| fs::remove_file(desk.path("tiles/0/0/0.png")).unwrap(), false),
        ("tiles --buildings town.geojson", &|| touch("town.geojson"), false),
    ];
    for (dem, change, resumes) in changes {
        let words = format!("sky --dem {dem} --bounds=11.32,47.21,11.41,47.27 --size 600x200 --zoom 9 -o area.tif");
        break_off(&desk, &words);
        change();
        assert_eq!(desk.run(&words).1.contains("resuming"), resumes, "{dem}");
    }
}

#[test]
fn a_second_run_for_one_output_is_refused() {
    let desk = Desk::new();
    write_hills(&desk, "area", 300.0);
    let (tile, sky) = ("tile area.asc --max-zoom 8 -o tiles", "sky --dem area.asc --size 20 -o a.tif");
    desk.run(tile);
    // A full disk leaves such a spool.
    desk.write("a.tif.part", "Shadec");
    for (words, held) in [(tile, "tiles/.shadecast-recipe"), (sky, "a.tif.part")] {
        let first = fs::File::open(desk.path(held)).unwrap();
        first.lock().unwrap();
        desk.refuses(words, 1, "another run is writing");
        first.unlock().unwrap();
        desk.run(words);
    }
    assert!(!desk.path("a.tif.part").exists());
}

#[test]
fn tiles_are_not_completed_from_a_raster_that_was_replaced_by_one_of_its_size_and_time() {
    let desk = Desk::new();
    let write = |height| {
        write_hills(&desk, "area", height);
        for name in ["area.asc", "area.prj"] {
            fs::File::options().write(true).open(desk.path(name)).unwrap().set_modified(UNIX_EPOCH).unwrap();
        }
    };
    write(300.0);
    desk.run("tile area.asc --max-zoom 8 -o tiles");
    write(200.0);
    desk.refuses("tile area.asc --max-zoom 8 -o tiles", 1, "have changed since");
}

#[test]
fn horizon_files_follow_their_programs_azimuths() {
    let desk = Desk::new();
    let point = "point --dem sample --at=-84.25,36.28 --date 2026-12-21";
    let skyline = numbers(&desk.json(point)["horizon_deg"]);
    let [pvgis, pvsyst] = ["a.txt", "a.hor"].map(|name| {
        desk.run(&format!("{point} --horizon {name}"));
        desk.text(name)
    });
    let near = |text: &str, azimuth: usize| (text.parse::<f64>().unwrap() - skyline[azimuth].max(0.0)).abs() < 0.01;
    assert_eq!(pvgis.lines().enumerate().filter(|&(azimuth, line)| near(line, azimuth)).count(), 360);
    for (theirs, compass) in [("-90;", 90), ("0;", 180), ("90;", 270)] {
        assert!(near(pvsyst.lines().find_map(|line| line.strip_prefix(theirs)).unwrap(), compass));
    }
}

#[test]
fn a_skyline_costs_more_energy_in_winter_than_in_summer() {
    let answer = Desk::new().json("point --dem sample --at=-84.25,36.28 --date 2026-12-21 --tilt 35");
    let [open, shaded] = ["open_kwh_m2", "shaded_kwh_m2"].map(|key| numbers(&answer["clear_sky_energy"][key]));
    assert!(shaded[11] / open[11] < shaded[5] / open[5] && shaded[5] < open[5], "{open:?} {shaded:?}");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Desk::new().run(&format!("completions {shell}")).0;
        assert!(script.contains("markers") && script.contains("max-tiles"), "{shell}");
    }
}
