//! `shadecast info`.

use serde_json::{Value, json};

use crate::{
    ifc::{HUT, zipped},
    support::*,
};

/// Asserts the format of a file, and that each of some texts is in its answer.
fn assert_told(desk: &Desk, words: &str, format: &str, texts: &[&str]) -> Value {
    let info = desk.json(&format!("info {words}"));
    assert!(info["format"].as_str().unwrap().starts_with(format), "{words}: {info:#}");
    texts.iter().for_each(|text| assert!(info.to_string().contains(text), "{words}: {text}: {info:#}"));
    info
}

#[test]
fn a_model_tells_its_place_its_unit_and_what_casts_no_shade() {
    let desk = Desk::new();
    desk.write("hut.ifc", HUT);
    let (text, _) = desk.run("info hut.ifc");
    for line in [
        "Format      IFC4",
        "Lies at     47.2500° N, 11.4001° E, 8 m by 7 m",
        "Units       millimetres, with z up",
        "Notes       left out as casting no shade: 1 space, 2 openings",
    ] {
        assert!(text.lines().any(|found| found == line), "{line}:\n{text}");
    }
    desk.write("attachment.zip", zipped(&[("hut.ifc", HUT.as_bytes())]));
    assert_eq!(desk.json("info attachment.zip"), desk.json("info hut.ifc"));

    desk.write("sail.obj", "# Units: cm\nv 0 0 0\nv 400 0 0\nv 0 300 100\nf 1 2 3");
    let info =
        assert_told(&desk, "sail.obj", "OBJ", &["3 m high, 4 m wide", "centimetres, with y up", "no place of its own"]);
    assert_eq!(info["bounds"], Value::Null);
}

#[test]
fn tables_tracks_and_features_tell_their_bounds_and_bad_rows() {
    let desk = Desk::new();
    desk.write("huts.csv", "name;lat;lon;ghi\nA;47,1;11,2;5\nB;;;6\nC\u{1b}[2J;47,3;11,4;7\n");
    let info =
        assert_told(&desk, "huts.csv", "CSV", &["2 points, by the columns lon and lat", "1 row has no position"]);
    assert_eq!(info["bounds"], json!([11.2, 47.1, 11.4, 47.3]));
    desk.write("odd.csv", "a\u{1b}[2J,b\n179,2\n-179,3\n");
    desk.refuses("info odd.csv", 1, "(--lon-column and --lat-column)");
    let (text, _) = desk.run("info odd.csv --lon-column 1 --lat-column 2");
    assert!(text.contains("179.000000,2.000000,181.000000,3.000000") && !text.contains('\u{1b}'), "{text}");

    let track = r#"<trk><trkseg><trkpt lat="0" lon="0"><time>2026-01-01T10:00:00Z</time></trkpt>
        <trkpt lat="0.01" lon="0"/></trkseg></trk>"#;
    desk.write("walk.gpx", format!(r#"<gpx><wpt lat="1" lon="2"/>{track}</gpx>"#));
    assert_told(&desk, "walk.gpx", "GPX", &["1.1 km, with 2 points", "1 waypoint", "1 point has no readable time"]);

    let ring = "[[11,47],[11.001,47],[11.001,47.001],[11,47]]";
    desk.write("town.txt", format!(r#"{{"type":"Polygon","coordinates":[{ring}],"properties":{{"height":9}}}}"#));
    assert_eq!(
        assert_told(&desk, "town.txt", "GeoJSON", &["1 polygon"])["bounds"],
        json!([11.0, 47.0, 11.001, 47.001])
    );
}

#[test]
fn rasters_tiles_and_scenes_tell_their_cells_and_layers() {
    let desk = Desk::new().with_flat_world();
    desk.write("grid.asc", "ncols 2\nnrows 2\nxllcorner 500000\nyllcorner 5316300\ncellsize 2.5\n1 2\n3 4\n");
    let info = desk.json("info grid.asc --crs EPSG:25832");
    assert!(info["resolution"].as_str().unwrap().contains("2.5 m") && info["crs"] == "EPSG:25832", "{info}");
    assert!((numbers(&info["bounds"])[1] - 48.0).abs() < 1e-4);

    assert_told(&desk, "flat", "elevation tiles", &["zooms 0 to 6", "at the equator"]);
    assert_told(&desk, "sample", "elevation tiles", &["Geological Survey"]);
    desk.write("town.json", r#"{"tiles":["{z}/{x}/{y}.pbf"],"maxzoom":14}"#);
    assert_told(&desk, "town.json", "vector tiles", &["zoom 0 to 14"]);

    let layer = |kind: &str| json!({ "kind": kind, "files": [{ "name": "hut.ifc", "path": "1" }] });
    let layers = [layer("model"), layer("markers"), layer("clouds")];
    let manifest = json!({ "format": "shadecast-scene", "version": 1, "link": "map=17/47/11", "layers": layers });
    desk.write("plot", zipped(&[("scene.json", manifest.to_string().as_bytes()), ("1", HUT.as_bytes())]));
    assert_told(&desk, "plot", "Shadecast scene", &["Model: hut.ifc", "only the app", "`clouds` is not known"]);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let desk = Desk::new();
    desk.refuses("info missing.tif", 1, "cannot read missing.tif");
    for (name, content, cause) in [
        ("cut.ifc", &HUT[..900], "cut short"),
        ("plan.pdf", "%PDF-1.7", "it is a PDF file"),
        ("cut.gpx", "<gpx><trk>", "cut short"),
        ("cut.epw", "LOCATION,Nowhere", "cannot read cut.epw"),
    ] {
        desk.write(name, content);
        desk.refuses(&format!("info {name}"), 1, cause);
    }
}

#[test]
#[ignore = "reads SHADECAST_SHARED"]
fn real_files_of_each_kind_lie_where_they_are_from() {
    let desk = Desk::new();
    for (file, format, text, [lon, lat]) in [
        ("models/fzk-haus.ifczip", "IFC", "11 windows", [8.44, 49.1]),
        ("models/zurich-lod2.city.json", "CityJSON", "EPSG:2056", [8.5, 47.4]),
        ("vectors/helsinki-buildings.shp", "Shapefile", "494", [24.94, 60.17]),
        ("vectors/helsinki-buildings.gpkg", "GeoPackage", "494", [24.94, 60.17]),
        ("elevation/bilbao/DEM.tif", "GeoTIFF", "EPSG:25830", [-2.93, 43.26]),
        ("elevation/N42E001.hgt.zip", "SRTM", "EPSG:4326", [1.5, 42.5]),
        ("elevation/near-badschandau-z10-11.pmtiles", "elevation tiles", "zooms 11 to 12", [14.2, 50.9]),
        ("weather/bilbao-tmyx.epw", "EPW", "every 60 minutes", [-2.91, 43.3]),
        ("weather/pvgis-tmy-45N-8E.csv", "weather", "kWh/m²", [8.0, 45.0]),
    ] {
        let bounds = numbers(&assert_told(&desk, &format!("@samples/{file}"), format, &[text])["bounds"]);
        let off = ((bounds[0] + bounds[2]) / 2.0 - lon).hypot((bounds[1] + bounds[3]) / 2.0 - lat);
        assert!(off < 0.15, "{file}: {bounds:?}");
    }
    let unplaced =
        assert_told(&desk, "@samples/models/3dbag-multi-lod.city.json", "CityJSON", &["10 buildings", "CRS"]);
    assert_eq!(unplaced["bounds"], Value::Null);
}
