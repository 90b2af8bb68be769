//! What a raster says of itself, and what the options say of it. GDAL writes the files.

use std::fs;

use shadecast::{
    formats::{RasterFile, RasterOptions, Rasters},
    geo::{LonLat, TileId, texels_at},
};

use crate::support::*;

/// The middle of the cell in row 31 and column 36 of [`desk`]'s grid, by `gdaltransform`.
const AT: LonLat = LonLat { lon: 11.39888234, lat: 47.29821181 };
const HEIGHT: f32 = 1335.0;

/// A desk with `a.asc`, a slope without a CRS that has a hole of zeros, and `a.tif`, the same with its CRS.
fn desk() -> Desk {
    let desk = Desk::new();
    let cell = |row: u32, column: u32| if row < 9 && column < 9 { 0 } else { 1000 + 10 * row + column };
    let row = |row| (0..40).map(|column| format!("{} ", cell(row, column))).collect::<String>() + "\n";
    let head = "ncols 40\nnrows 40\nxllcorner 681000\nyllcorner 5241000\ncellsize 10\n";
    desk.write("a.asc", head.to_owned() + &(0..40).map(row).collect::<String>());
    desk.gdal("gdal_translate -ot Int16 -a_srs EPSG:32632 a.asc a.tif", "");
    desk
}

fn height(rasters: &Rasters, place: LonLat) -> f32 {
    let position = place.to_mercator();
    let texel = (position.0 * texels_at(22)).as_usizevec2() % 256;
    rasters.make_tile(TileId::containing(position, 22)).unwrap().row(texel.y)[texel.x]
}

/// `b.tif` or `b.asc`, opened from the disk and, with its sidecars, from memory.
fn both_ways(desk: &Desk, name: &str) -> [Rasters; 2] {
    let names = fs::read_dir(desk.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names.filter(|name| name.starts_with("b.")).collect();
    let read = |name: &String| RasterFile::in_memory(name, fs::read(desk.path(name)).unwrap());
    [vec![RasterFile::at(desk.path(name))], names.iter().map(read).collect()]
        .map(|files| Rasters::open(files, &RasterOptions::default()).unwrap())
}

fn clear(desk: &Desk) {
    for entry in fs::read_dir(desk.path("")).unwrap().map(Result::unwrap) {
        if entry.file_name().to_string_lossy().starts_with("b.") {
            fs::remove_file(entry.path()).unwrap();
        }
    }
}

#[test]
#[ignore = "needs GDAL"]
fn a_raster_has_the_same_heights_however_it_states_them() {
    let desk = desk();
    desk.write("own.prj", "+proj=tmerc +lon_0=9 +k=0.9996 +x_0=500001 +datum=WGS84");
    let tiles = "-co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16";
    let tenths = "-ot Int32 -scale 100 101 0 10 -a_scale 0.1 -a_offset 100";
    for words in [
        &format!("{tiles} -co COMPRESS=LZW"),
        &format!("{tiles} -co COMPRESS=LZW -co PREDICTOR=3 -ot Float64"),
        "-ot UInt16 -co NBITS=12 -co COMPRESS=PACKBITS",
        &format!("{tenths} -co PROFILE=GeoTIFF"),
        &format!("{tenths} -a_srs EPSG:32632+5703"),
        &format!("{tenths} -co PROFILE=BASELINE"),
        "-ot Float32 -scale 0 0.3048 0 1 -a_srs EPSG:32632+8228",
        "-a_srs own.prj -a_ullr 681001 5241400 681401 5241000",
        "-of AAIGrid",
    ] {
        let name = if words.contains("AAIGrid") { "b.asc" } else { "b.tif" };
        desk.gdal(&format!("gdal_translate {words} a.tif {name}"), "");
        for rasters in both_ways(&desk, name) {
            assert!((height(&rasters, AT) - HEIGHT).abs() < 0.002 && rasters.warnings().is_empty(), "{words}");
        }
        clear(&desk);
    }
    // A world file, a .prj, and a unit in an .aux.xml that is not in UTF-8.
    desk.gdal("gdal_translate -co PROFILE=BASELINE -co TFW=YES -ot Int32 -scale 0 1 0 100 a.tif b.tif", "");
    desk.write("b.PRJ", desk.gdal("gdalsrsinfo -o wkt_esri EPSG:32632", ""));
    desk.write(
        "b.tif.aux.xml",
        b"<PAMDataset><A>\xe1</A><PAMRasterBand><UnitType>cm</UnitType></PAMRasterBand></PAMDataset>",
    );
    assert!(both_ways(&desk, "b.tif").iter().all(|rasters| (height(rasters, AT) - HEIGHT).abs() < 0.002));
}

#[test]
#[ignore = "needs GDAL"]
fn masks_and_the_usual_markers_make_voids() {
    let (desk, hole) = (desk(), LonLat { lon: AT.lon - 0.004, lat: AT.lat + 0.0025 });
    desk.gdal("gdal_translate -a_nodata 0 a.tif holed.tif", "");
    assert_eq!(
        height(&Rasters::open(vec![RasterFile::at(desk.path("a.tif"))], &Default::default()).unwrap(), hole),
        0.0
    );
    for line in [
        "gdal_translate -a_nodata none -mask mask,1 --config GDAL_TIFF_INTERNAL_MASK YES",
        "gdal_translate -a_nodata none -mask mask,1 --config GDAL_TIFF_INTERNAL_MASK NO -co BLOCKYSIZE=7",
        "gdal_translate -a_nodata none -mask mask,1 -of COG",
        "gdalwarp -dstalpha -ot UInt16",
        "gdalwarp -ot Float32 -wo INIT_DEST=-9999 -dstnodata None",
    ] {
        desk.gdal(&format!("{line} holed.tif b.tif"), "");
        for rasters in both_ways(&desk, "b.tif") {
            assert!(height(&rasters, hole) < -1e9 && (height(&rasters, AT) - HEIGHT).abs() < 0.002, "{line}");
        }
        clear(&desk);
    }
}

#[test]
#[ignore = "needs GDAL"]
fn an_option_reaches_only_the_raster_that_it_is_meant_for() {
    let desk = desk();
    desk.gdal("gdalwarp -t_srs EPSG:3035 -tr 1 1 -r bilinear -ot Float32 a.tif base.tif", "");
    desk.gdal("gdal_translate -a_srs EPSG:32633 a.tif wrong.tif", "");
    desk.gdal("gdal_translate -a_srs EPSG:2263 a.tif feet.tif", "");
    desk.write("far.asc", desk.text("a.asc").replace("681000", "682000"));
    for (words, metres, said) in [
        ("base.tif --overlay far.asc --crs EPSG:32632", HEIGHT, ""),
        ("base.tif --overlay wrong.tif --crs EPSG:32632", HEIGHT, "is not used"),
        ("wrong.tif --crs EPSG:32632", HEIGHT, ""),
        (
            "wrong.tif --overlay far.asc --crs EPSG:32632 --crs wrong.tif=EPSG:32632 --z-unit wrong.tif=ft",
            HEIGHT * 0.3048,
            "",
        ),
        ("base.tif --overlay feet.tif --z-unit feet", HEIGHT, "base.tif as metres"),
    ] {
        let (out, errors) =
            desk.run(&format!("point --json --date today --zoom 17 --at={},{} --dem {words}", AT.lon, AT.lat));
        let found = serde_json::from_str::<serde_json::Value>(&out).unwrap()["elevation_m"].as_f64().unwrap();
        assert!((found as f32 - metres).abs() < 0.01 && errors.contains(said), "{words}: {found}, {errors}");
    }
    desk.refuses("point --date today --at=1,1 --dem a.tif --crs base.tif=EPSG:32632", 2, "not among the rasters");
    desk.refuses("point --date today --at=1,1 --dem a.asc", 1, "(--crs)");
}

#[test]
#[ignore = "needs GDAL"]
fn heights_beyond_all_ground_name_their_cause_and_each_remedy_works() {
    let desk = desk();
    let point = format!("point --date today --zoom 17 --at={},{} --dem", AT.lon, AT.lat);
    let elevation = |words: &str| desk.json(&format!("{point} {words}"))["elevation_m"].as_f64().unwrap() as f32;
    desk.gdal("gdal_translate -ot Int32 -scale 0 1 0 100 a.tif cm.tif", "");
    // Only its last strips pass 9,000.
    desk.gdal("gdal_translate -ot Int32 -scale 0 1 0 7 -co BLOCKYSIZE=2 a.tif high.tif", "");
    for file in ["cm.tif", "high.tif"] {
        desk.refuses(&format!("{point} {file}"), 1, "no ground lies above 9,000 m");
    }
    desk.gdal("gdal_translate -a_scale 0.01 cm.tif scaled.tif", "");
    assert!((elevation("cm.tif --z-unit cm") - HEIGHT).abs() < 0.01 && (elevation("scaled.tif") - HEIGHT).abs() < 0.01);

    for (void, is_warned_of) in [("20000", true), ("32767", false)] {
        desk.write("void.asc", desk.text("a.asc").replacen("\n0 0 ", &format!("\n{void} {void} "), 1));
        let said = desk.run(&format!("{point} void.asc --crs EPSG:32632")).1;
        assert_eq!(said.contains("-a_nodata"), is_warned_of, "{said}");
    }
}

#[test]
#[ignore = "needs GDAL"]
fn an_output_neither_replaces_a_layer_nor_becomes_one() {
    let desk = desk().with_flat_world();
    desk.write("dem/._a.tif", "\0\x05\x16\x07");
    desk.gdal("gdal_translate -mo TIFFTAG_COPYRIGHT=<b@x.org>&Co a.tif dem/a.tif", "");
    desk.gdal("gdal_translate -mo TIFFTAG_COPYRIGHT=IGN a.tif dem/b.tif", "");
    let shade = "shade --size 32 --time 2026-12-21T12:00";
    for words in [
        "--dem dem -o dem/../dem/b.tif",
        "--dem flat --overlay a.tif -o a.tif",
        "--dem flat --at=1,1 -o flat/0/0/0.png",
    ] {
        desk.refuses(&format!("{shade} {words}"), 2, "belongs to this command's input");
    }
    let words = format!("{shade} --dem dem -o dem/0.tif");
    let values = || desk.floats("dem/0.tif").into_iter().map(f32::to_bits).collect::<Vec<_>>();
    let [(_, first), (said, second)] = [0, 1].map(|_| (desk.run(&words).1, values()));
    assert!(first == second && said.contains("0.tif is left out"), "{said}");
    assert!(desk.gdal("gdalinfo dem/0.tif", "").contains("COPYRIGHT=<b@x.org>&Co, IGN"));
    desk.refuses(&format!("{shade} --dem dem/0.tif -o b.tif"), 1, "holds no heights");
}

#[test]
fn an_ascii_grid_that_does_not_add_up_is_refused() {
    let head = "NCOLS 2\r\nNROWS 2\r\nXLLCENTER 11\r\nYLLCENTER 47\r\nCELLSIZE 0,01\r\n";
    let open = |cells: &str| {
        let file = RasterFile::in_memory("a.txt", format!("\u{feff}{head}{cells}").into()).with_crs("EPSG:4326");
        Rasters::open(vec![file], &RasterOptions::default())
    };
    assert!((height(&open("1 2 300,5\r\n4").unwrap(), LonLat { lon: 11.0, lat: 47.0 }) - 300.5).abs() < 0.002);
    for (cells, cause) in [("1 2 3", "3 of 4 cells"), ("1 2 3 4 5", "5 cells"), ("1 2 x 4", "row 2, column 1")] {
        assert!(open(cells).err().unwrap().to_string().contains(cause), "{cells}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_draft_and_a_closed_standard_error_costs_nothing() {
    // A tile that is a named pipe holds the program up, from when it has begun its output until it is interrupted.
    let desk = Desk::new().with_flat_world();
    fs::create_dir_all(desk.path("flat/6/33")).unwrap();
    assert!(desk.command("mkfifo", "flat/6/33/22.png").status().unwrap().success());
    let mut run = desk.command(PROGRAM, "sky --dem flat --at=8,47 --size 8 --zoom 6 -o St.Anton.png").spawn().unwrap();
    // Opening the pipe waits for the program to read it.
    let _pipe = fs::File::options().write(true).open(desk.path("flat/6/33/22.png")).unwrap();
    let drafts = || fs::read_dir(desk.path("")).unwrap().count() - 1;
    assert_eq!(drafts(), 1);
    desk.command("sh", "-c").arg(format!("kill -INT {}", run.id())).status().unwrap();
    assert_eq!((run.wait().unwrap().code(), drafts()), (Some(130), 0));

    desk.write("a.csv", "lat,lon\nx,y\n36.3,-84.25\n");
    let closed = std::io::pipe().unwrap().1;
    let status = desk.command(PROGRAM, "markers a.csv --dem sample --time now -o b.csv").stderr(closed).status();
    assert!(status.unwrap().success() && desk.text("b.csv").lines().count() == 3);
}
