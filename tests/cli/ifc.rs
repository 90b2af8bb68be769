//! IFC models and places in a model's own coordinates, on a hut whose sun is known by geometry.

use std::io::{Cursor, Write};

use serde_json::Value;
use shadecast::{
    formats::{Model, ModelOptions},
    geo::LonLat,
};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::*;

pub const HUT: &str = include_str!("../models/hut.ifc");
const SITE: LonLat = LonLat { lon: 11.4, lat: 47.25 };
const POINT: &str = "point --dem flat --date 2026-03-21";

/// The hut with some of its text replaced, and with more records.
fn hut(replaced: &[(&str, &str)], more: &str) -> String {
    let text = replaced.iter().fold(HUT.to_string(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    text.replace("ENDSEC;\nEND-", &format!("{more}\nENDSEC;\nEND-"))
}

pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn study(desk: &Desk, options: &str) -> Value {
    desk.run(&format!("study --dem flat --date 2026-03-21,2026-06-21 --time 12:00 -o study.json {options}"));
    serde_json::from_str(&desk.text("study.json")).unwrap()
}

fn assert_near(found: f64, exact: f64, tolerance: f64) {
    assert!((found - exact).abs() <= tolerance, "{found}, not {exact}");
}

/// The kitchen's window has the whole day at the equinox. At the solstice the sun is never lower than 66° across the
/// wall, and the roof's edge is at 56°. The bedroom's window has the mornings.
fn assert_sun_of_hut(study: &Value) {
    let windows = study["windows"].as_array().unwrap();
    assert_eq!(Vec::from_iter(windows.iter().map(|window| &window["name"])), ["Kitchen", "Bedroom"]);
    for (window, exact) in windows.iter().zip([[11.95, 0.0], [6.08, 7.93]]) {
        assert_near(window["height_m"].as_f64().unwrap(), 1.5, 0.01);
        let hours = numbers(&window["sun"][1]["hours"]);
        hours.into_iter().zip(exact).for_each(|(found, exact)| assert_near(found, exact, 0.08));
    }
}

#[test]
fn the_windows_of_ifc_are_studied_on_the_outer_faces_of_their_walls() {
    let desk = Desk::new().with_flat_world();
    desk.write("hut.ifc", HUT);
    desk.write("HUT.IFCZIP", zipped(&[("__MACOSX/._hut.ifc", b"\0"), ("plans/Hut.IFC", HUT.as_bytes())]));
    assert_sun_of_hut(&study(&desk, "--model hut.ifc"));
    let proposed = study(&desk, "--proposed-model HUT.IFCZIP");
    assert_sun_of_hut(&proposed);
    assert_eq!(proposed["windows"][0]["sun"][0], Value::Null);
    assert_eq!(study(&desk, "--proposed-model hut.ifc --no-model-windows")["windows"], serde_json::json!([]));
}

#[test]
fn a_saved_scene_has_ifc_at_its_own_place_or_where_it_was_put() {
    let desk = Desk::new().with_flat_world();
    let save = |settings: &str| {
        let layer = format!(r#"{{"kind":"model","files":[{{"name":"hut.ifc","path":"1"}}],"settings":{settings}}}"#);
        let manifest = format!(r#"{{"format":"shadecast-scene","version":1,"layers":[{layer}]}}"#);
        desk.write("plot.shadecast", zipped(&[("scene.json", manifest.as_bytes()), ("1", HUT.as_bytes())]));
    };
    save(r#"{"ownPlace":true,"lng":3,"lat":4,"turn":0}"#);
    assert_sun_of_hut(&study(&desk, "plot.shadecast"));
    save(r#"{"lng":3,"lat":4}"#);
    let middle = desk.json(&format!("{POINT} --scene plot.shadecast --in-model --at=4000,2500,5000"));
    assert_near(middle["lat"].as_f64().unwrap(), 4.0, 1e-7);
}

#[test]
fn ifc_is_placed_and_turned_by_its_site_or_its_map_conversion() {
    let conversion = |east: &str, north: &str, scale: &str, unit: &str| {
        format!(
            "#20=IFCPROJECTEDCRS('EPSG:25832',$,$,$,$,$,{unit});#21=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);\
             #22=IFCMAPCONVERSION(#5,#20,{east},{north},0.,0.,1.,{scale});"
        )
    };
    let properties = "#20=IFCPROPERTYSET('a',$,'ePSet_MapConversion',$,(#21,#22,#23,#24,#25));\
        #21=IFCPROPERTYSINGLEVALUE('Eastings',$,IFCLENGTHMEASURE(500000.),$);\
        #22=IFCPROPERTYSINGLEVALUE('Northings',$,IFCLENGTHMEASURE(5316300.2245),$);\
        #23=IFCPROPERTYSINGLEVALUE('XAxisAbscissa',$,IFCREAL(0.),$);\
        #24=IFCPROPERTYSINGLEVALUE('XAxisOrdinate',$,IFCREAL(1.),$);\
        #25=IFCPROPERTYSINGLEVALUE('TargetCRS',$,IFCLABEL('EPSG:25832'),$);";
    let own_unit = "#3=IFCCONVERSIONBASEDUNIT(*,.LENGTHUNIT.,'odd',#30);#30=IFCMEASUREWITHUNIT(IFCREAL(0.002),#31);\
        #31=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);";
    // 500000, 5316300.2245 of that CRS.
    let on_map = LonLat { lon: 9.0, lat: 48.0 };
    let south_west = LonLat { lon: -11.4, lat: -0.25 };
    let signs = [("(47,15,0,0),(11,24,0,0)", "(0,-15,0),(-11,24,0,0)")];
    // The kitchen's window: the metres east and north from the origin, and the way that it faces.
    for (text, origin, exact, facing) in [
        (hut(&[], ""), SITE, [4.0, 0.0], 180.0),
        (hut(&[("DIRECTION((0.,1.))", "DIRECTION((1.,0.))")], ""), SITE, [0.0, 4.0], 90.0),
        (hut(&signs, ""), south_west, [4.0, 0.0], 180.0),
        (hut(&[("#3=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);", own_unit)], ""), SITE, [8.0, 0.0], 180.0),
        (hut(&[], &conversion("500000.", "5316300.2245", "0.001", "#21")), on_map, [0.0, 4.0], 90.0),
        (hut(&[], &conversion("500000000.", "5316300224.5", "$", "$")), on_map, [0.0, 4.0], 90.0),
        (hut(&[], &conversion("500000.", "5316300.2245", "1.", "$")), on_map, [0.0, 4.0], 90.0),
        (hut(&[], properties), on_map, [0.0, 4.0], 90.0),
    ] {
        let model = Model::read("hut.ifc", text.as_bytes(), &[], &ModelOptions::default()).unwrap();
        let window = model.windows()[0].place;
        let found = metres_from(origin, window.at.to_mercator());
        assert!(found.distance(exact.into()) < 0.02, "{found}, not {exact:?}: {}", model.summary());
        assert_near(window.facing.unwrap(), facing, 0.01);
    }
}

#[test]
fn ifc_without_a_place_asks_for_one_and_keeps_its_north() {
    let desk = Desk::new().with_flat_world();
    desk.write("hut.ifc", hut(&[("(47,15,0,0),(11,24,0,0)", "$,$"), ("DIRECTION((0.,1.))", "DIRECTION((1.,0.))")], ""));
    let point = format!("{POINT} --model hut.ifc --in-model --at=4000,0,1500 --facing S");
    desk.refuses(&point, 1, "say where it stands (--model-at)");
    for (turn, facing) in [(0, 90.0), (30, 120.0)] {
        let found = desk.json(&format!("{point} --model-at=5,5 --model-turn {turn}"));
        assert_near(found["facing_deg"].as_f64().unwrap(), facing, 0.01);
    }
}

#[test]
fn places_and_tables_may_be_in_a_models_own_coordinates() {
    let desk = Desk::new().with_flat_world();
    desk.write("hut.ifc", HUT);
    // The middle of the pane, which is nearer to the room than to the garden.
    let pane = desk.json(&format!("{POINT} --model hut.ifc --in-model --at=4000,330,1500 --facing S"));
    assert_eq!(pane["stands_on"]["kind"], "wall");
    assert_near(pane["sun_hours"].as_f64().unwrap(), 11.95, 0.08);

    desk.write("spots.csv", "name;X;Y;Z\nbehind;4000,5;7000;100\nabove;4000;3000;4000\nbad;left;0;0\n");
    let markers = "markers spots.csv --dem flat --time 2026-03-21T12:00 --model hut.ifc -o out.csv";
    assert!(desk.run(&format!("{markers} --in-model=hut.ifc")).1.contains("line 4: its x or its y is not a number"));
    let out = desk.text("out.csv");
    let rows: Vec<_> = out.lines().collect();
    assert!(rows[1].contains("7000") && rows[1].ends_with("false") && rows[2].ends_with("true"), "{out}");

    for thousands in ["x,y,z\n\"4,000.5\",\"7,000\",100\n", "x;y;z\n4.000,5;7.000;100\n"] {
        desk.write("spots.csv", thousands);
        desk.run(&format!("{markers} --in-model"));
        assert!(desk.text("out.csv").trim_end().ends_with("false"), "{thousands}");
    }

    desk.refuses(&format!("{markers} --in-model=other.ifc"), 2, "no model called other.ifc, but hut.ifc");
    desk.refuses(&format!("{POINT} --in-model --at=1,2,3"), 2, "the scene has no model");
    desk.refuses(&format!("{POINT} --model hut.ifc --in-model --at=1,2"), 2, "x,y,z");
}

#[test]
fn a_truncated_oversized_or_hostile_ifc_is_refused_with_its_cause() {
    let desk = Desk::new().with_flat_world();
    let as_roof = |records: &str| hut(&[("'SweptSolid',(#143)", "'MappedRepresentation',(#1000)")], records);
    let twice = |number: usize, inner: usize| {
        format!(
            "#{number}=IFCMAPPEDITEM(#{},$);#{0}=IFCREPRESENTATIONMAP(#7,#{});\
             #{1}=IFCSHAPEREPRESENTATION(#5,'Body','MappedRepresentation',(#{inner},#{inner}));",
            number + 1,
            number + 2
        )
    };
    let doubled: String = (100..130).map(|at| twice(10 * at, if at < 129 { 10 * at + 10 } else { 143 })).collect();
    let archive = zipped(&[("hut.ifc", HUT.as_bytes())]);
    let mut swollen = archive.clone();
    let directory = swollen.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
    swollen[directory + 24..][..4].copy_from_slice(&3_000_000_000_u32.to_le_bytes());
    for (bytes, cause) in [
        (HUT[..HUT.len() / 2].into(), "the IFC is cut short"),
        (archive[..archive.len() / 2].to_vec(), "the archive is damaged or cut short"),
        (swollen, "unpacked, it is larger than 200 MB"),
        (as_roof(&doubled).into(), "far over 1,000,000 triangles"),
        (as_roof(&twice(1000, 1000)).into(), "contains itself"),
        (hut(&[("'IFC4'", "'AUTOMOTIVE_DESIGN'")], "").into(), "it is STEP, but not IFC"),
        (hut(&[("IFCEXTRUDEDAREASOLID", "IFCNOTHING")], "").into(), "export it with its 3D geometry"),
        (br#"<?xml version="1.0"?><ifcXML/>"#.into(), "it is ifcXML"),
    ] {
        desk.write("bad.ifc", bytes);
        desk.refuses(&format!("{POINT} --at=11.4,47.25 --model bad.ifc"), 1, cause);
    }
}
