//! Damaged files give an error or a result, never a panic. `SHADECAST_FUZZ_ROUNDS=1000000` makes a long run of it.

use std::{fs, panic, sync::Arc};

use proptest::{
    prelude::{Rng, RngExt},
    test_runner::{RngAlgorithm, TestRng},
};
use serde_json::json;
use shadecast::{
    block_on,
    formats::{
        ExportFormat, Exporter, HeightUnit, PointReader, RasterFile, RasterOptions, Rasters, Track, VectorFile,
        VectorOptions,
    },
    geo::{LonLat, TileId},
    sight::{Options, Route, Timing},
    terrain::{Buildings, OpenOptions, Ranges, Surface, Task, Terrain, TileSet},
};

use crate::{plot, support::*, vectors};

/// Bytes that mean something to one of the readers.
const WORDS: &[&[u8]] = &[
    b"\0",
    b"\xff",
    b"\x7f",
    b"\x80",
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    b"\0\0\0\0\0\0\xf0\x7f",
    b"\xff\xff\xff\xff\xff\xff\xef\x7f",
    b"\"",
    b",",
    b";",
    b"\n",
    b"\r",
    b"[",
    b"]",
    b"{",
    b"}",
    b"<",
    b">",
    b"</",
    b"&#",
    b"\\",
    b"-",
    b"0",
    b"1e308",
    b"NaN",
    b"null",
    b"180",
    b"90",
    b"9999",
    "é".as_bytes(),
    "\u{feff}".as_bytes(),
];

fn damage(sample: &[u8], random: &mut impl Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.random_range(1..5) {
        // Headers matter most.
        let reach = if random.random() { bytes.len().min(600) } else { bytes.len() };
        let (at, word) = (random.random_range(0..=reach), WORDS[random.random_range(0..WORDS.len())]);
        let until = |length: usize| (at + length).min(bytes.len());
        let (end, replacement) = match random.random_range(0..12) {
            0 => (until(random.random_range(1..400)), Vec::new()),
            1 => (at, bytes[at..until(random.random_range(1..80))].to_vec()),
            2..4 => (at, word.to_vec()),
            4..8 => (until(word.len()), word.to_vec()),
            _ => (until(1), vec![random.random()]),
        };
        bytes.splice(at..end, replacement);
    }
    bytes
}

/// `read` says whether the file was accepted. A file that makes it panic is kept in the target folder.
fn fuzz(name: &str, samples: &[Vec<u8>], read: impl Fn(Vec<u8>) -> bool) {
    assert!(samples.iter().all(|sample| read(sample.clone())));
    let rounds = std::env::var("SHADECAST_FUZZ_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap());
    let (mut random, mut accepted) = (TestRng::deterministic_rng(RngAlgorithm::ChaCha), 0);
    for sample in samples.iter().cycle().take(rounds) {
        let bytes = damage(sample, &mut random);
        accepted +=
            panic::catch_unwind(panic::AssertUnwindSafe(|| usize::from(read(bytes.clone())))).unwrap_or_else(|_| {
                let path = format!("{}/{name}.finding", env!("CARGO_TARGET_TMPDIR"));
                fs::write(&path, &bytes).unwrap();
                panic!("the reader panicked on {path}")
            });
    }
    println!("{name}: {accepted} of {rounds} accepted");
}

const GPX: &str =
    "<?xml version='1.0'?><gpx><wpt lat='47' lon='11'><name>é &amp; <![CDATA[b]]></name></wpt><trk><name>a</name>
<trkseg><trkpt lat='36.3' lon='-84.25'><time>2026-01-01T15:00:00Z</time></trkpt><trkpt lat='36.3001' lon='-84.25'/>
<trkpt lat='36.3002' lon='-84.25'><time>2026-01-01T10:09:00-05:00</time></trkpt></trkseg></trk></gpx>";

const FEATURES: &str = r#"{"type":"FeatureCollection","features":[
{"id":1,"properties":{"height":"12'6\"","é":[1]},"geometry":{"type":"Point","coordinates":[11,47]}},
{"properties":{"building:levels":3},"geometry":{"type":"Polygon","coordinates":[[[11,47],[11.001,47],[11.001,47.001]]]}}]}"#;

#[test]
fn points() {
    let table = "Huts\nname;lat;lon\r\n\"a\"\"b\";47,5;11\nÖ;47°15'N;2 W\n";
    fuzz("points", &[table, FEATURES, GPX].map(Vec::from), |bytes| {
        let Ok(table) = PointReader::new(bytes, None).and_then(PointReader::finish) else { return false };
        let (mut exporter, head) = Exporter::adding(&table, ExportFormat::GeoJson, &["in_sun"]);
        let text = head + &exporter.rows_from(&table, 0, vec![vec![true.into()]; table.len()]) + exporter.end();
        let features = serde_json::from_str::<Collection>(&text).unwrap().features;
        assert_eq!(features.len(), table.len() + table.bad_rows().1);
        true
    });

    #[derive(serde::Deserialize)]
    struct Collection {
        features: Vec<serde::de::IgnoredAny>,
    }
}

#[test]
fn routes() {
    let terrain = block_on(Terrain::open("sample", &OpenOptions::default())).unwrap();
    fuzz("routes", &[GPX.into()], |bytes| {
        let Ok(track) = Track::from_gpx_in(bytes, None) else { return false };
        let Ok(route) = block_on(Route::survey(&terrain, &track.points, &Options::default())) else { return false };
        route.recorded_start().is_ok_and(|start| block_on(route.states(Timing { start, pace: None })).is_ok())
    });
}

#[test]
fn outlines() {
    let place = LonLat { lon: 11.0005, lat: 47.0002 };
    let ground = analytic(place, 17, |_| 0.0);
    fuzz("outlines", &[FEATURES.into()], |bytes| {
        let tile = |buildings| ground.with_buildings(buildings).tile(TileId::containing(place.to_mercator(), 17));
        Buildings::from_geojson("", &bytes, 5.0).is_ok_and(|buildings| block_on(tile(buildings)).is_ok())
    });
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn vector_tiles() {
    let (desk, id) = (Desk::new(), TileId { z: 14, x: 8712, y: 5744 });
    let (ground, folder) = (analytic(id.area().centre.to_lon_lat(), 14, |_| 0.0), desk.path("").display().to_string());
    fuzz("vector-tiles", &[fs::read(shared(&format!("samples/basemap/{id}.pbf"))).unwrap()], |bytes| {
        desk.write(&format!("{id}.pbf"), bytes);
        let buildings = block_on(Buildings::open_tiles(&folder, 14, 5.0, &OpenOptions::default())).unwrap();
        block_on(ground.with_buildings(buildings).tile(id)).is_ok_and(|tile| tile.highest() > 0.0)
    });
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn geotiffs() {
    let desk = Desk::new();
    let kinds = [
        "-co COMPRESS=LZW -co PREDICTOR=2",
        "-ot Float32 -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co COMPRESS=DEFLATE",
        "-ot Float32 -co COMPRESS=LERC -co MAX_Z_ERROR=0.1",
        "-a_srs EPSG:4326 -a_ullr 1 2 1.1 1.9 -a_scale 2 -a_nodata 3 -co BIGTIFF=YES",
    ];
    let samples = kinds.map(|kind| {
        desk.gdal(&format!("gdal_translate -outsize 20 20 {kind} @samples/elevation/bilbao/DEM.tif a.tif"), "");
        fs::read(desk.path("a.tif")).unwrap()
    });
    fuzz("geotiffs", &samples, |bytes| {
        let Ok(rasters) = Rasters::open(vec![RasterFile::in_memory("a.tif", bytes)], &RasterOptions::default()) else {
            return false;
        };
        let (centre, finest) = (rasters.coverage().bounds.unwrap().area().centre, rasters.coverage().max_zoom);
        [finest / 2, finest].iter().all(|&zoom| rasters.make_tile(TileId::containing(centre, zoom)).is_ok())
    });
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn clouds() {
    let copc = fs::read(shared("samples/clouds/simple_with_page.copc.laz")).unwrap();
    let mut options = RasterOptions::default();
    (options.crs, options.unit) = (Some("EPSG:2992".into()), Some(HeightUnit::Feet));
    let open = |bytes| Rasters::open(vec![RasterFile::in_memory("a.laz", bytes)], &options);
    let mut gridded = Vec::new();
    open(copc.clone()).unwrap().write_cloud(&mut gridded).unwrap();
    let older = fs::read(shared("samples/clouds/ign-no-crs.laz")).unwrap();
    fuzz("clouds", &[copc, older, gridded], |bytes| {
        let Ok(cloud) = open(bytes) else { return false };
        let centre = cloud.coverage().bounds.unwrap().area().centre;
        cloud.make_tile(TileId::containing(centre, 6)).is_ok()
    });
}

#[test]
#[ignore = "needs GDAL"]
fn files_of_features() {
    let desk = Desk::new();
    desk.write(
        "a.geojson",
        plot::collection(&[1, 2].map(|id| plot::rectangle([0.0, 0.0, 9.0, 9.0], json!({ "é": id })))),
    );
    desk.write("a.parquet", vectors::geoparquet(9.0, json!({})));
    for name in ["a.gpkg", "a.fgb", "a.shp", "a.shz"] {
        desk.gdal(&format!("ogr2ogr -t_srs EPSG:25832 {name} a.geojson"), "");
    }
    let file = |ending: &str| (format!("a.{ending}"), fs::read(desk.path(&format!("a.{ending}"))).unwrap());
    for ending in ["gpkg", "fgb", "parquet", "shz", "shp", "shx", "dbf"] {
        let is_part = ["shx", "dbf"].contains(&ending);
        let files = [if is_part { "shp" } else { ending }, "shx", "dbf", "prj"].map(file);
        fuzz(ending, &[file(ending).1], |bytes| {
            let mut files = files.to_vec();
            files.iter_mut().find(|(name, _)| name.ends_with(ending)).unwrap().1 = bytes;
            let (name, bytes) = files.remove(0);
            VectorFile::open(&name, bytes, files).and_then(|file| file.read(&VectorOptions::default())).is_ok()
        });
    }
}

struct InMemory(Vec<u8>);

impl Ranges for InMemory {
    fn read(&self, offset: u64, length: u64) -> Task<'_, Result<Vec<u8>, String>> {
        Box::pin(async move { Ok(self.0.iter().copied().skip(offset as usize).take(length as usize).collect()) })
    }
}

#[test]
fn archives() {
    // The root directory leads to a leaf, and that to the one tile.
    let tile = include_bytes!("../../tiles-cache/sample/0/0/0.png");
    let (root, leaf) = ([1, 0, 0, 6, 1], [1, 0, 1, tile.len() as u8 | 0x80, (tile.len() >> 7) as u8, 1]);
    let mut header = [b"PMTiles\x03", &[127u64, 5, 0, 0, 132, 6, 138].map(u64::to_le_bytes).concat()[..]].concat();
    header.resize(127, 0);
    fuzz("archives", &[[&header[..], &root, &leaf, tile].concat()], |bytes| {
        let opened = block_on(TileSet::open_archive("", Arc::new(InMemory(bytes)), &OpenOptions::default()));
        opened.is_ok_and(|set| block_on(Terrain::new(set).tile(TileId { z: 0, x: 0, y: 0 })).is_ok())
    });
}
