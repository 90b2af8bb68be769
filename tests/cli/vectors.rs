//! GeoPackage, Shapefile, FlatGeobuf and GeoParquet, as GDAL writes them and as they get damaged.

use std::{fs, io::Write, sync::Arc};

use parquet::{
    data_type::{ByteArray, ByteArrayType, DoubleType},
    file::{metadata::KeyValue, properties::WriterProperties, writer::SerializedFileWriter},
    schema::parser::parse_message_type,
};
use serde_json::{Value, json};
use shadecast::{
    formats::{VectorFile, VectorOptions, write_geopackage},
    scene::{Files, Source},
};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{plot::*, support::*};

const DAY: &str = "--date 2026-03-21";

/// Its north wall is 10 m south of the plot's middle.
const BLOCK: [f64; 4] = [-20.0, -30.0, 20.0, -10.0];

/// The skyline at the plot's middle, and what the program says.
fn skyline(desk: &Desk, layers: &str) -> (Vec<f64>, String) {
    skyline_at(desk, &at(0.0, 0.0), layers)
}

fn skyline_at(desk: &Desk, place: &str, layers: &str) -> (Vec<f64>, String) {
    let (out, said) = desk.run(&format!("point --dem flat {place} {DAY} --json {layers}"));
    (numbers(&serde_json::from_str::<Value>(&out).unwrap()["horizon_deg"]), said)
}

/// The height of [`BLOCK`], by the skyline to the south.
#[track_caller]
fn assert_block(desk: &Desk, layers: &str, height: f64) -> String {
    let (skyline, said) = skyline(desk, layers);
    assert!((skyline[180] - height.atan2(10.0).to_degrees()).abs() < 0.1, "{layers}: {} {said}", skyline[180]);
    said
}

fn refuses(desk: &Desk, layers: &str, cause: &str) {
    desk.refuses(&format!("point --dem flat {} {DAY} {layers}", at(0.0, 0.0)), 1, cause);
}

fn zipped(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn bytes_of(desk: &Desk, name: &str) -> Vec<u8> {
    fs::read(desk.path(name)).unwrap()
}

pub fn geopackage(layer: &str, features: &[Value]) -> Vec<u8> {
    write_geopackage(layer, collection(features).as_bytes()).unwrap()
}

/// [`BLOCK`] as GeoParquet, with this `geo` metadata for its column.
pub fn geoparquet(height: f64, column: Value) -> Vec<u8> {
    let ring = rectangle(BLOCK, json!({}))["geometry"]["coordinates"][0].clone();
    let corners = ring.as_array().unwrap().iter().flat_map(numbers).flat_map(f64::to_le_bytes);
    let wkb: Vec<u8> = [1].into_iter().chain([3_u32, 1, 5].map(u32::to_le_bytes).concat()).chain(corners).collect();
    let schema = parse_message_type("message m { required double height; required binary shape; }").unwrap();
    let geo = json!({ "primary_column": "shape", "columns": { "shape": column } }).to_string();
    let properties = WriterProperties::builder().set_key_value_metadata(Some(vec![KeyValue::new("geo".into(), geo)]));
    let mut writer = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build())).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut heights = group.next_column().unwrap().unwrap();
    heights.typed::<DoubleType>().write_batch(&[height], None, None).unwrap();
    heights.close().unwrap();
    let mut shapes = group.next_column().unwrap().unwrap();
    shapes.typed::<ByteArrayType>().write_batch(&[ByteArray::from(wkb)], None, None).unwrap();
    shapes.close().unwrap();
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn helsinki_has_one_skyline_in_every_format() {
    let desk = Desk::new().with_flat_world();
    let stem = "@samples/vectors/helsinki-buildings";
    desk.gdal(&format!("ogr2ogr -t_srs EPSG:3879 city.shp.zip {stem}.gpkg"), "");
    let files = ["geojson", "gpkg", "shp", "fgb"].map(|ending| format!("{stem}.{ending}"));
    for place in ["--at=24.9460,60.1678", "--at=24.9500,60.1677", "--at=24.9390,60.1745"] {
        let of = |file: &str| skyline_at(&desk, place, &format!("--buildings {file}")).0;
        let first = of(&files[0]);
        assert!(share(&first, |&altitude| altitude > 3.0) > 0.5, "{place} is not among buildings");
        for file in files[1..].iter().map(String::as_str).chain(["city.shp.zip"]) {
            let worst = first.iter().zip(of(file)).map(|(one, other)| (one - other).abs()).fold(0.0, f64::max);
            println!("{file} {place}: {worst:.4}°");
            assert!(worst < 0.05, "{file} {place}: {worst}");
        }
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn files_as_overture_and_an_agency_deliver_them_are_described_and_read() {
    let open = |name: &str| {
        let source = Source::at(shared(&format!("samples/vectors/{name}")).display().to_string());
        Files::default().vector_file(&source).unwrap()
    };
    let info = open("nz-building-outlines-small.fgb").info(&VectorOptions::default()).unwrap();
    assert_eq!(
        (&*info.format, info.crs.as_deref(), info.units.as_deref()),
        ("FlatGeobuf", Some("EPSG:2193"), Some("metres"))
    );
    assert!(info.contents[0].starts_with("nz-building-outlines: 2000 polygons; columns building_id"), "{info:?}");
    assert!(
        info.bounds.is_some_and(|[west, south, ..]| (171.0..172.0).contains(&west) && (-45.0..-44.0).contains(&south))
    );

    let overture = open("overture_buildings.parquet").read(&VectorOptions::default()).unwrap();
    let buildings = shadecast::terrain::Buildings::from_geojson("", &overture.geojson, None).unwrap();
    let rows: Value = serde_json::from_slice(&overture.geojson).unwrap();
    assert_eq!(buildings.count(), rows["features"].as_array().unwrap().len());
}

#[test]
fn overture_s_floors_names_and_cellars_are_understood() {
    let house = rectangle(BLOCK, json!({ "height": null, "num_floors": 4, "names": { "primary": "Old Mill" } }));
    let cellar = rectangle([-5.0, 5.0, 5.0, 15.0], json!({ "height": 9, "is_underground": true }));
    let desk = desk_with(&[house, cellar]);
    let said = assert_block(&desk, "--buildings town.geojson", 12.0);
    assert!(
        said.contains("1 of the features lie underground") && skyline(&desk, "--buildings town.geojson").0[0] <= 0.0
    );
    let answer = desk.json(&format!("point --dem flat {} {DAY} --buildings town.geojson", at(0.0, -20.0)));
    assert_eq!(answer["stands_on"]["name"], "Old Mill");
}

#[test]
#[ignore = "needs GDAL"]
fn a_block_keeps_its_place_its_courtyard_and_its_cut_storeys_in_any_format_and_crs() {
    let mut court = rectangle([-30.0, -30.0, 30.0, 30.0], json!({ "building:levels": 5 }));
    let hole = rectangle([-10.0, -10.0, 10.0, 10.0], json!({}))["geometry"]["coordinates"][0].clone();
    court["geometry"]["coordinates"].as_array_mut().unwrap().push(hole);
    let desk = desk_with(&[court]);
    for (name, options) in [
        ("a.shp", "-t_srs EPSG:25832"),
        ("b.shp", "-t_srs EPSG:3035 -dim XYZM"),
        ("c.shz", "-t_srs EPSG:3857"),
        ("d.gpkg", "-t_srs EPSG:32632 -nlt CURVEPOLYGON"),
        ("e.fgb", "-t_srs EPSG:25832 -nlt MULTIPOLYGON -dim XYZ"),
        ("f.fgb", "-lco SPATIAL_INDEX=NO"),
    ] {
        desk.gdal(&format!("ogr2ogr {options} {name} town.geojson"), "");
        assert_block(&desk, &format!("--buildings {name}"), 15.0);
    }
    assert_block(&desk, "--buildings a.shp --height-field building:levels", 15.0);

    let members = ["SHP", "DBF", "PRJ"]
        .map(|ending| (format!("Data/Town.{ending}"), bytes_of(&desk, &format!("a.{}", ending.to_lowercase()))));
    let mut members: Vec<_> = members.iter().map(|(name, bytes)| (name.as_str(), bytes.clone())).collect();
    members.extend([("__MACOSX/Data/._Town.SHP", vec![0; 9]), ("readme.pdf", vec![0; 9])]);
    desk.write("download.zip", zipped(&members));
    assert_block(&desk, "--buildings download.zip", 15.0);
}

#[test]
#[ignore = "needs GDAL"]
fn an_arc_is_followed() {
    let desk = Desk::new().with_flat_world();
    desk.write("round.csv", "WKT,height\n\"CURVEPOLYGON(CIRCULARSTRING(-10 -20,0 -10,10 -20,0 -30,-10 -20))\",20\n");
    desk.gdal("ogr2ogr round.gpkg round.csv", "");
    let mut command =
        desk.command(PROGRAM, &format!("point --dem flat {} {DAY} --json --buildings round.gpkg", at(0.0, 0.0)));
    let out = command.args(["--crs", "round.gpkg=+proj=tmerc +lat_0=47 +lon_0=11 +ellps=WGS84"]).output().unwrap();
    let skyline = numbers(&serde_json::from_slice::<Value>(&out.stdout).unwrap()["horizon_deg"]);
    // 20° off the way to its middle, the ray meets the circle after 11.50 m.
    assert!((skyline[160] - 20f64.atan2(11.5).to_degrees()).abs() < 0.05 && skyline[149] <= 0.0, "{}", skyline[160]);
}

#[test]
#[ignore = "needs GDAL"]
fn a_missing_crs_is_asked_for_and_is_never_guessed() {
    let desk = desk_with(&[rectangle(BLOCK, json!({ "height": 20 }))]);
    desk.gdal("ogr2ogr -t_srs EPSG:25832 town.shp town.geojson", "");
    fs::remove_file(desk.path("town.prj")).unwrap();
    desk.gdal("ogr2ogr town.gpkg town.shp", "");
    desk.gdal("ogr2ogr town.fgb town.shp", "");
    for name in ["town.shp", "town.gpkg", "town.fgb"] {
        refuses(&desk, &format!("--buildings {name}"), "names no CRS");
        refuses(&desk, &format!("--buildings {name} --crs {name}=EPSG:4326"), "make no sense in EPSG:4326");
        assert_block(&desk, &format!("--buildings {name} --crs {name}=EPSG:25832"), 20.0);
    }
    assert_block(&desk, "--buildings town.shp --crs EPSG:25832", 20.0);
    refuses(&desk, "--buildings town.dbf", "give the .shp");
}

#[test]
fn geoparquet_is_in_degrees_unless_it_says_that_its_crs_is_unknown() {
    let desk = Desk::new().with_flat_world();
    desk.write("town.parquet", geoparquet(20.0, json!({ "encoding": "WKB" })));
    assert_block(&desk, "--buildings town.parquet", 20.0);
    desk.write("lost.parquet", geoparquet(20.0, json!({ "encoding": "WKB", "crs": null })));
    refuses(&desk, "--buildings lost.parquet", "--crs FILE=CRS");
    assert_block(&desk, "--buildings lost.parquet --crs lost.parquet=4326", 20.0);
}

#[test]
#[ignore = "needs GDAL"]
fn the_only_layer_that_fits_is_taken_and_others_must_be_named_also_in_a_saved_scene() {
    let desk = desk_with(&[rectangle(BLOCK, json!({ "height": 20 }))]);
    desk.write("plan.geojson", collection(&[rectangle(BLOCK, json!({ "height": 30 }))]));
    desk.write("trees.geojson", collection(&[point(0.0, -14.0, json!({ "height": 15, "crown_diameter": 8 }))]));
    desk.gdal("ogr2ogr site.gpkg town.geojson -nln Houses", "");
    desk.gdal("ogr2ogr -update site.gpkg trees.geojson -nln limes", "");
    assert!(assert_block(&desk, "--buildings site.gpkg", 20.0).contains("of its 2 layers, only Houses is read"));
    let sun_hours =
        |layers: &str| desk.json(&format!("point --dem flat {} {DAY} {layers}", at(0.0, 0.0)))["sun_hours"].clone();
    desk.gdal("ogr2ogr trees.shp trees.geojson", "");
    for file in ["site.gpkg", "trees.shp"] {
        assert_eq!(sun_hours(&format!("--trees {file}")), sun_hours("--trees trees.geojson"), "{file}");
    }
    assert_ne!(sun_hours("--trees trees.geojson"), sun_hours(""));

    desk.gdal("ogr2ogr -update site.gpkg plan.geojson -nln plan", "");
    refuses(&desk, "--buildings site.gpkg", "choose one of Houses (polygons), plan (polygons) (--buildings-layer)");
    refuses(&desk, "--buildings site.gpkg --buildings-layer roads", "no layer called roads");
    assert_block(&desk, "--buildings site.gpkg --buildings-layer houses", 20.0);

    desk.gdal("ogr2ogr -t_srs EPSG:25832 town.shp town.geojson", "");
    for (names, settings, height) in [
        (&["site.gpkg"][..], json!({ "layer": "plan" }), 30.0),
        (&["town.shp", "town.dbf"], json!({ "crs": "EPSG:25832" }), 20.0),
    ] {
        let files: Vec<_> = names.iter().map(|name| json!({ "name": name, "path": name })).collect();
        let layers = [json!({ "kind": "buildings", "files": files, "settings": settings })];
        let manifest = json!({ "format": "shadecast-scene", "version": 1, "link": "", "layers": layers });
        let mut members = vec![("scene.json", manifest.to_string().into_bytes())];
        members.extend(names.iter().map(|name| (*name, bytes_of(&desk, name))));
        desk.write("plot.shadecast", zipped(&members));
        assert_block(&desk, "--scene plot.shadecast", height);
    }
}

#[test]
fn a_geopackage_that_is_open_for_editing_has_its_saved_changes() {
    let desk = Desk::new().with_flat_world();
    desk.write("town.gpkg", geopackage("town", &[rectangle(BLOCK, json!({ "height": 20 }))]));
    let editor = rusqlite::Connection::open(desk.path("town.gpkg")).unwrap();
    editor.pragma_update(None, "journal_mode", "WAL").unwrap();
    editor.execute_batch("UPDATE town SET height = 30; BEGIN; UPDATE town SET height = 40").unwrap();
    editor.cache_flush().unwrap();
    assert_block(&desk, "--buildings town.gpkg", 30.0);
}

#[test]
fn a_bad_ring_is_left_out_and_counted() {
    let polygon = |ring: Value| json!({ "properties": { "height": 9 }, "geometry": { "type": "Polygon", "coordinates": [ring] } });
    let [a, b] = [position(0.0, 5.0), position(5.0, 5.0)];
    let bad = [json!([a, b, a]), json!([a, b, [11, null], a]), json!([a, b, [11, 470], a])].map(polygon);
    let desk = desk_with(&[&[rectangle(BLOCK, json!({ "height": 20 }))], &bad[..]].concat());
    assert!(assert_block(&desk, "--buildings town.geojson", 20.0).contains("3 of the rings"));
    assert!(skyline(&desk, "--trees town.geojson").1.contains("3 of the rings"));
}

#[test]
#[ignore = "needs GDAL"]
fn a_shapefile_s_text_is_in_the_encoding_of_its_cpg_or_of_its_header_or_is_asked_for() {
    let desk = Desk::new().with_flat_world();
    let name_in = |words: &str| {
        desk.run(&format!("markers {words} --dem flat --time 2026-03-21T12:00 -o out.geojson"));
        serde_json::from_str::<Value>(&desk.text("out.geojson")).unwrap()["features"][0]["properties"]["name"].clone()
    };
    for (file, name, option) in
        [("a", "Roßkopf", ""), ("b", "東京", "-lco ENCODING=UTF-8"), ("c", "Киев", "-lco ENCODING=CP1251")]
    {
        desk.write("rows.geojson", collection(&[point(0.0, 0.0, json!({ "name": name }))]));
        desk.gdal(&format!("ogr2ogr {option} {file}.shp rows.geojson"), "");
        assert_eq!(name_in(&format!("{file}.shp")), name);
    }
    fs::remove_file(desk.path("c.cpg")).unwrap();
    desk.refuses("markers c.shp --dem flat --time now -o out.csv", 1, "--encoding");
    assert_eq!(name_in("c.shp --encoding windows-1251"), "Киев");
}

#[test]
#[ignore = "needs GDAL"]
fn a_file_that_is_cut_short_is_refused_as_such() {
    let blocks: Vec<_> = (0..200).map(|_| rectangle(BLOCK, json!({ "height": 20 }))).collect();
    let desk = desk_with(&blocks);
    desk.write("a.parquet", geoparquet(20.0, json!({})));
    for name in ["a.gpkg", "a.fgb", "a.shp", "a.shp.zip", "b.shp"] {
        desk.gdal(&format!("ogr2ogr {name} town.geojson"), "");
    }
    for name in ["a.gpkg", "a.fgb", "a.shp", "a.shp.zip", "b.dbf", "a.parquet"] {
        let whole = bytes_of(&desk, name);
        for length in [20, whole.len() / 2, whole.len() - 10] {
            desk.write(name, &whole[..length]);
            refuses(&desk, &format!("--buildings {}", name.replace("dbf", "shp")), "cut short");
        }
    }
}

#[test]
fn what_would_fill_the_memory_or_never_end_is_refused_before_it_is_read() {
    let desk = Desk::new().with_flat_world();
    fs::File::create(desk.path("huge.gpkg")).unwrap().set_len(600_000_000).unwrap();
    refuses(&desk, "--buildings huge.gpkg", "500 MB");

    // The directory at an archive's end states each member's size.
    let mut bomb = zipped(&[("a.shp", vec![0; 100_000])]);
    let entry = bomb.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    for (size, cause) in [(4_000_000_000_u32, "unpacked, it is larger than 500 MB"), (100, "cannot be unpacked")] {
        bomb[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        desk.write("bomb.zip", &bomb);
        refuses(&desk, "--buildings bomb.zip", cause);
    }

    desk.write("endless.gpkg", geopackage("town", &[rectangle(BLOCK, json!({}))]));
    let endless = "ALTER TABLE town RENAME TO seed; CREATE VIEW town AS \
        WITH RECURSIVE more(geom) AS (SELECT geom FROM seed UNION ALL SELECT geom FROM more) SELECT geom FROM more";
    rusqlite::Connection::open(desk.path("endless.gpkg")).unwrap().execute_batch(endless).unwrap();
    refuses(&desk, "--buildings endless.gpkg", "are views");
}

#[test]
fn a_layer_is_described_even_without_a_crs() {
    let info =
        |name: &str, bytes| VectorFile::open(name, bytes, Vec::new()).unwrap().info(&VectorOptions::default()).unwrap();
    let features = [rectangle(BLOCK, json!({ "height": 20 })), rectangle(BLOCK, json!({ "height": null }))];
    let town = info("a.gpkg", geopackage("town", &features));
    assert_eq!(town.contents, ["town: 2 polygons, 1 with a height or levels; columns fid, height"]);
    assert_eq!(
        town.bounds.unwrap().map(|edge| edge as f32),
        [position(-20.0, -30.0), position(20.0, -10.0)]
            .as_flattened()
            .iter()
            .map(|&edge| edge as f32)
            .collect::<Vec<_>>()[..]
    );
    let lost = info("lost.parquet", geoparquet(20.0, json!({ "crs": null })));
    assert!(lost.format == "GeoParquet" && lost.bounds.is_none() && lost.warnings[0].contains("no CRS"), "{lost:?}");
}
