//! The two promises, held against `tests/released`: what the program wrote at `8ca7a8c`, and what it was given.

use std::{
    fs,
    path::Path,
    time::{Duration, UNIX_EPOCH},
};

use serde_json::Value;
use shadecast::{
    block_on,
    geo::LonLat,
    sight::{Options, Place, Site, Span, exposures},
    terrain::{OpenOptions, Terrain},
};

use crate::support::*;

fn released() -> Desk {
    fn copy(desk: &Desk, from: &Path, name: &str) {
        match fs::read_dir(from) {
            Ok(entries) => entries
                .map(Result::unwrap)
                .for_each(|entry| copy(desk, &entry.path(), &format!("{name}/{}", entry.file_name().display()))),
            Err(_) => desk.write(name, fs::read(from).unwrap()),
        }
    }
    let desk = Desk::new();
    copy(&desk, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released"), ".");
    desk
}

/// Every member of `old` is in `new` with its value. Lists keep their length, and numbers may differ in rounding.
fn assert_holds(new: &Value, old: &Value, path: &str) {
    match (new, old) {
        (_, Value::Object(members)) => {
            for (name, old) in members {
                assert_holds(new.get(name).unwrap_or_else(|| panic!("{path}.{name} is gone")), old, name);
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_holds(new, old, path));
        }
        (Value::Number(new), Value::Number(old)) => {
            assert!((new.as_f64().unwrap() - old.as_f64().unwrap()).abs() < 0.011, "{path}: {new}, was {old}");
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn every_released_flag_is_still_offered() {
    let desk = released();
    for line in desk.text("flags.txt").lines() {
        let (command, flags) = line.split_once(' ').unwrap();
        let help = desk.run(&format!("{command} --help")).0;
        for flag in flags.split(' ') {
            assert!(help.split([' ', ',', '\n', '[']).any(|word| word == flag), "{command} {flag}");
        }
    }
}

#[test]
fn released_commands_print_every_member_that_they_did() {
    let desk = released();
    let point = "point --dem sample --at=-84.25,36.3 --from 2026-12-21 --to 2026-12-22 --height 2 --zoom 11 \
        --max-tiles 900 --timezone America/New_York --tilt 30 --azimuth 170 --turbidity 3.5 --albedo 0.3";
    let route = "route walk.gpx --dem sample --start 2026-12-21T10:00 --speed 4 --climb 400";
    for (command, file) in [(point, "point.json"), (route, "route.json")] {
        assert_holds(&desk.json(command), &serde_json::from_str(&desk.text(file)).unwrap(), file);
    }
}

#[test]
fn a_released_tile_cache_answers_without_its_server() {
    assert_eq!(released().json("point --dem cached.json --at=11.4,47.3 --date 2026-12-21")["elevation_m"], 600.0);
}

#[test]
fn a_released_tile_folder_opens_and_its_broken_off_command_goes_on() {
    let desk = released();
    let elevation =
        || desk.json("point --dem folder --at=11.4,47.3 --date 2026-12-21")["elevation_m"].as_f64().unwrap();
    assert_eq!(elevation().round(), 870.0);

    let made = UNIX_EPOCH + Duration::from_secs(1_767_225_600);
    fs::File::options().write(true).open(desk.path("hill.tif")).unwrap().set_modified(made).unwrap();
    ["folder/tiles.json", "folder/8/136/89.png"].into_iter().for_each(|name| fs::remove_file(desk.path(name)).unwrap());
    desk.run("tile hill.tif --max-zoom 8 -o folder");
    assert_eq!(elevation().round(), 870.0);
}

#[test]
fn a_program_still_gives_exposures_its_sites_as_they_were_released() {
    let terrain = block_on(Terrain::open("sample", &OpenOptions::default())).unwrap();
    let (at, options) = (LonLat { lon: -84.25, lat: 36.28 }, Options::default());
    let day = Span { start: "2026-12-21T05:00Z".parse().unwrap(), end: "2026-12-22T05:00Z".parse().unwrap() };
    let site = |_| Site { places: vec![at], height: 0.0, facing: None, period: 0 };
    let found = block_on(exposures(&terrain, (1, site), &[vec![day]], 0.0, &options, |_| ())).unwrap();
    let alone = block_on(Place::survey(&terrain, at, &options)).unwrap().hours(day).unwrap();
    assert!(alone > 1.0 && (found.sites[0].hours - alone).abs() < 1e-3, "{} is not {alone}", found.sites[0].hours);
}
