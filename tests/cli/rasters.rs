//! GeoTIFF and SRTM as a source, against GDAL and against brute force.

use std::fs;

use glam::DVec2;
use shadecast::{
    block_on,
    formats::{RasterFile, RasterOptions, Rasters},
    geo::{Bounds, LonLat, TileId, texels_at},
    sight::{Grid, Options, Place},
    sun::Sun,
    terrain::{Terrain, Under},
};

use crate::support::*;

const DEM: &str = "@samples/elevation/bilbao/DEM.tif";
/// A built-up part of the town, in pixels the size of the lidar's.
const BILBAO: [f64; 4] = [-2.9835, 43.3035, -2.9765, 43.3085];
const SIDE: u32 = 224;

fn bilbao() -> String {
    format!("--bounds={} --size {SIDE}x{SIDE}", BILBAO.map(|edge| edge.to_string()).join(","))
}

fn open(name: &str) -> Rasters {
    Rasters::open(vec![RasterFile::at(shared(&format!("samples/elevation/{name}")))], &RasterOptions::default())
        .unwrap()
}

fn lines(points: impl Iterator<Item = DVec2>) -> String {
    points.map(|at| format!("{} {}\n", at.x, at.y)).collect()
}

fn points(text: &str) -> Vec<DVec2> {
    let point = |line: &str| DVec2::from_slice(&line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<_>>());
    text.lines().map(point).collect()
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn every_sample_of_elevation_shades() {
    let desk = Desk::new();
    for words in [
        "N42E001.hgt.zip",
        "N43E007.hgt.zip --at=7.3,43.9",
        "bilbao/DEM.tif",
        "near-badschandau-z10-11.pmtiles",
        "terrain-rgb-512 --at=11.4,47.3",
        "aws-terrarium --at=-112.24,36.1 --span 8",
    ] {
        let mask = desk.mask(&format!("--size 200 --time 2026-12-21T09:30 --dem @samples/elevation/{words}"));
        assert!([0, 255].iter().all(|&level| share(&mask, |&lit| lit == level) > 0.02), "{words}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn heights_at_the_centres_of_pixels_are_those_that_gdal_reads() {
    let desk = Desk::new();
    for name in ["bilbao/DEM.tif", "bilbao/BDSM.tif", "bilbao/CDSM.tif", "N42E001.hgt.zip", "N43E007.hgt.zip"] {
        let centres =
            lines((0..60).map(|step| DVec2::new(f64::from(step * 11) + 0.5, f64::from(step * 37 % 670) + 0.5)));
        let places = points(&desk.gdal(&format!("gdaltransform -t_srs EPSG:4326 @samples/elevation/{name}"), &centres));
        let theirs = desk.gdal(
            &format!("gdallocationinfo -valonly -wgs84 @samples/elevation/{name}"),
            &lines(places.iter().copied()),
        );
        let (rasters, mut worst) = (open(name), 0.0f32);
        for (at, theirs) in places.iter().zip(theirs.lines().map(|line| line.parse::<f32>().unwrap())) {
            // At zoom 22, a texel's centre is within 2 cm of any place.
            let position = LonLat { lon: at.x, lat: at.y }.to_mercator();
            let (tile, texel) = (
                rasters.make_tile(TileId::containing(position, 22)),
                (position.0 * texels_at(22)).as_usizevec2() % 256,
            );
            worst = worst.max((tile.unwrap().row(texel.y)[texel.x].max(-32_768.0) - theirs).abs());
        }
        println!("{name}: {worst} m");
        assert!(theirs.lines().count() == 60 && worst < 0.12, "{name}: {worst}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn variants_that_gdal_makes_of_one_raster_give_the_same_shade() {
    let desk = Desk::new();
    let mask = |words: &str| desk.mask(&format!("{} --time 2026-12-21T16:45 --dem {words}", bilbao()));
    let expected = mask(DEM);
    assert!((0.05..0.95).contains(&share(&expected, |&lit| lit == 0)));
    let feet = "gdal_translate -ot Float32 -scale 0 0.3048 0 1";
    for (index, (tool, words, least)) in [
        ("gdal_translate -co COMPRESS=LZW -co PREDICTOR=2 -ot Int32 -co ENDIANNESS=BIG", "", 1.0),
        ("gdal_translate -co COMPRESS=DEFLATE -co PREDICTOR=3 -ot Float32 -co TILED=YES", "", 1.0),
        ("gdal_translate -co COMPRESS=PACKBITS -ot Float64 -co BIGTIFF=YES -mo AREA_OR_POINT=Point", "", 1.0),
        ("gdal_translate -of COG -co COMPRESS=ZSTD -co BLOCKSIZE=128", "", 1.0),
        ("gdal_translate -ot UInt16 -scale -100 900 0 10000 -a_scale 0.1 -a_offset -100 -a_nodata none", "", 0.9999),
        ("gdal_translate -a_srs EPSG:32631", "--crs epsg:25830", 1.0),
        (feet, "--z-unit feet", 0.9999),
        (&format!("{feet} -a_srs EPSG:25830+8228"), "", 0.9999),
        // Reprojection resamples the heights.
        ("gdalwarp -ot Float32 -r bilinear -dstnodata nan -ts 2000 0 -t_srs EPSG:4326", "", 0.9915),
        ("gdalwarp -ot Float32 -r bilinear -dstnodata -9999 -ts 2000 0 -t_srs EPSG:3035", "", 0.9915),
        ("gdalwarp -ot Float32 -r bilinear -dstnodata -9999 -ts 2000 0 -t_srs EPSG:3857", "", 0.9915),
        ("gdalwarp -ot Float32 -r bilinear -dstnodata -9999 -ts 2000 0 -t_srs EPSG:2154", "", 0.9915),
    ]
    .into_iter()
    .enumerate()
    {
        desk.gdal(&format!("{tool} {DEM} {index}.tif"), "");
        let agreed = share(mask(&format!("{index}.tif {words}")).iter().zip(&expected), |(a, b)| a == b);
        println!("{tool}: {:.3}%", 100.0 * agreed);
        assert!(agreed >= least, "{tool}: {agreed}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn what_is_no_usable_raster_is_refused_under_a_memory_cap() {
    let desk = Desk::new();
    let [tiff, zip] = ["bilbao/DEM.tif", "N42E001.hgt.zip"]
        .map(|name| fs::read(shared(&format!("samples/elevation/{name}"))).unwrap());
    desk.write("half.tif", &tiff[..tiff.len() / 2]);
    desk.write("half.hgt.zip", &zip[..zip.len() / 2]);
    desk.write("N47E011.hgt", [0; 1000]);
    desk.write("alps.hgt", vec![0; 2 * 1201 * 1201]);
    desk.write("huge.tif", header_claiming(4_000_000_000, 4_000_000_000));
    desk.write("large.tif", header_claiming(100_000, 100_000));
    for line in [
        "-of JPEG -ot Byte DEM photo.jpg",
        "-ot Byte -b 1 -b 1 -b 1 -co PHOTOMETRIC=RGB DEM photo.tif",
        "--config GDAL_PAM_ENABLED NO -co PROFILE=BASELINE DEM nowhere.tif",
        "-a_srs EPSG:2263 DEM feet.tif",
        "-a_srs EPSG:4326 DEM degrees.tif",
        "-a_srs ESRI:54012 DEM own.tif",
        "-ot Byte -co COMPRESS=JPEG DEM lossy.tif",
    ] {
        desk.gdal(&format!("gdal_translate {}", line.replace("DEM", DEM)), "");
    }
    for (words, cause) in [
        ("half.tif", "cut short"),
        ("half.hgt.zip", "cut short"),
        ("N47E011.hgt", "1000 bytes"),
        ("alps.hgt", "where it lies"),
        ("huge.tif", "4000000000 x 4000000000"),
        ("large.tif", "100000 x 100000"),
        ("photo.jpg", "a picture"),
        ("photo.tif", "colour picture"),
        ("nowhere.tif", "where it lies"),
        ("feet.tif", "--z-unit"),
        ("degrees.tif", "--crs"),
        ("own.tif", "Eckert"),
        ("own.tif --crs EPSG:1", "EPSG:1 is not known"),
        ("lossy.tif", "gdal_translate"),
    ] {
        let mut capped = desk.command("sh", "-c");
        capped.args([&format!("ulimit -d 100000; exec \"$0\" shade --time now -o a.png --dem {words}"), PROGRAM]);
        assert_refusal(capped.output().unwrap(), 1, cause);
    }
}

/// A TIFF of 32-bit samples in one strip, without the samples.
fn header_claiming(width: u32, height: u32) -> Vec<u8> {
    let fields = [(256u16, width), (257, height), (258, 32), (259, 8), (262, 1), (273, 8), (278, height), (279, 8)];
    let field = |(tag, value): (u16, u32)| [&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat();
    [&b"II\x2a\0\x08\0\0\0\x08\0"[..], &fields.map(field).concat(), &[0; 4]].concat()
}

/// The march shares nothing with the product but the sun: GDAL reads the rasters and places the pixels in UTM, and
/// each ray then steps a sixteenth of a cell at a time over the buildings' grid, onto which GDAL has warped the ground.
#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn on_lidar_with_buildings_the_mask_agrees_with_a_brute_force_march() {
    const STEP: f64 = 2.5 / 16.0;
    let desk = Desk::new();
    desk.gdal("gdal_translate -ot Float32 @samples/elevation/bilbao/BDSM.tif BDSM.tif", "");
    fs::copy(desk.path("BDSM.tif"), desk.path("DEM.tif")).unwrap();
    desk.gdal(&format!("gdalwarp -r bilinear {DEM} DEM.tif"), "");
    let layers = ["DEM", "BDSM"].map(|name| {
        let info: serde_json::Value =
            serde_json::from_str(&desk.gdal(&format!("gdalinfo -json {name}.tif"), "")).unwrap();
        (desk.floats(&format!("{name}.tif")), numbers(&info["geoTransform"]), numbers(&info["size"])[0] as usize)
    });
    let height = |at: DVec2| -> Option<f64> {
        let sample = |(cells, placed, side): &(Vec<f32>, Vec<f64>, usize)| {
            let cell = (at - DVec2::new(placed[0], placed[3])) / DVec2::new(placed[1], placed[5]) - 0.5;
            let (index, part) = (cell.y as usize * side + cell.x as usize, cell.fract());
            let row = |index: usize| f64::from(cells[index]) * (1.0 - part.x) + f64::from(cells[index + 1]) * part.x;
            let inside = cell.min_element() >= 0.0 && cell.max_element() < *side as f64 - 1.0;
            inside.then(|| row(index) * (1.0 - part.y) + row(index + side) * part.y)
        };
        layers.iter().map(sample).sum()
    };
    // As `docs/reference/shade-model.md` says, a place on a wall between two cells stands on the face of its own.
    let foothold = |at: DVec2| {
        let (corner, cell) = (DVec2::new(layers[1].1[0], layers[1].1[3]), DVec2::new(layers[1].1[1], -layers[1].1[5]));
        let centre = corner + (((at - corner) / cell).floor() + 0.5) * cell;
        let is_wall = |step: DVec2| {
            let [on, back] = [step, -step].map(|step| (height(centre + step).unwrap() - height(centre).unwrap()).abs());
            on > 2.0 * step.length() || on > 2.0 * back + step.length()
        };
        let toward = (at - centre).signum() * cell;
        let mut off = DVec2::select(DVec2::AXES.map(|axis| is_wall(axis * toward)).into(), DVec2::ZERO, at - centre);
        if off.element_product() != 0.0 && is_wall(toward) {
            off *= DVec2::AXES[off.abs().max_position()];
        }
        centre + off
    };
    let grid = Grid::new(Bounds::new(BILBAO[0], BILBAO[1], BILBAO[2], BILBAO[3]).unwrap(), SIDE, SIDE);
    let degrees = pixels(grid).map(|at| at.to_lon_lat()).map(|at| DVec2::new(at.lon, at.lat));
    let starts = points(&desk.gdal("gdaltransform -s_srs EPSG:4326 -t_srs EPSG:25830", &lines(degrees)));
    let top: f64 = layers.iter().map(|(cells, ..)| f64::from(cells.iter().copied().fold(0.0, f32::max))).sum();
    let north = (starts[0] - starts[SIDE as usize]).normalize();

    for time in ["2026-06-21T12:00Z", "2026-09-23T09:00Z", "2026-12-21T15:00Z"] {
        let seen = Sun::at(time.parse().unwrap()).unwrap().position(grid.area.centre.to_lon_lat(), 0.0);
        let (toward, slope) = (DVec2::from_angle(-seen.azimuth.radians()).rotate(north), seen.altitude.radians().tan());
        let lit = |start: DVec2| {
            let eye = height(start).unwrap();
            let distances = (1..).map(|step| f64::from(step) * STEP).take_while(|metres| eye + metres * slope < top);
            let mut rises = distances.map_while(|metres| Some(height(start + toward * metres)? - eye - metres * slope));
            rises.all(|rise| rise <= 0.0)
        };
        let source = format!("--dem {DEM} --above-ground @samples/elevation/bilbao/BDSM.tif");
        let mask = desk.mask(&format!("{source} {} --time {time}", bilbao()));
        let agreed = share(starts.iter().zip(&mask), |(&start, &ours)| lit(foothold(start)) == (ours == 255));
        let shaded = share(&mask, |&lit| lit == 0);
        println!("sun at {:.0}°: {:.2}% agree, {:.0}% shaded", seen.altitude.0, 100.0 * agreed, 100.0 * shaded);
        assert!(agreed >= 0.994, "{time}: {agreed}");
    }
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn voids_are_unknown_alone_and_filled_by_a_wider_source() {
    let desk = Desk::new().with_flat_world();
    let view = "--bounds=1,42,2,43 --size 300 --time 2026-06-21T14:00";
    let alone = desk.mask(&format!("{view} --dem @samples/elevation/N42E001.hgt.zip"));
    assert!(alone.contains(&128) && share(&alone, |&lit| lit == 0) < 1e-4);
    assert!(!desk.mask(&format!("{view} --dem flat --overlay @samples/elevation/N42E001.hgt.zip")).contains(&128));
}

#[test]
fn a_fine_terrain_keeps_the_shadows_of_the_wide_one_around_it() {
    let place = LonLat { lon: 11.0, lat: 47.0 };
    let wide = analytic(place, 10, |at| if at.x > 10_000.0 { 2000.0 } else { 90.0 });
    let fine = analytic(place, 15, |at| if at.length() < 500.0 { 100.0 } else { f64::NAN });
    let survey = |terrain: &Terrain| block_on(Place::survey(terrain, place, &Options::default())).unwrap();
    let (alone, layered) = (survey(&fine), survey(&fine.over(&wide)));
    assert!(alone.horizon()[90].0 <= 0.0 && (layered.horizon()[90].0 - 10.6).abs() < 0.02);
    assert_eq!((layered.elevation(), layered.zoom()), (100.0, 15));
}

#[test]
fn under_a_canopy_one_stands_on_the_treetops_or_in_their_shade() {
    let place = LonLat { lon: 11.0, lat: 47.0 };
    let ground = analytic(place, 10, |_| 500.0);
    let [trees, bushes] =
        [20.0, 5.0].map(|height| analytic(place, 14, move |at| if at.length() < 100.0 { height } else { 0.0 }));
    let noon = "2026-06-21T11:18Z".parse().unwrap();
    for (under, height, elevation, lit) in
        [(Under::Top, 0.0, 520.0, true), (Under::Ground, 2.0, 500.0, false), (Under::Ground, 25.0, 500.0, true)]
    {
        let terrain = ground.with_heights(&trees, under).with_heights(&bushes, under);
        let mut options = Options::default();
        options.height = height;
        let answer = block_on(Place::survey(&terrain, place, &options)).unwrap();
        assert_eq!((answer.elevation(), answer.in_sun(noon).unwrap()), (elevation, lit));
        let grid = square(place.to_mercator(), 4, 16);
        let mask = block_on(shadecast::sight::shade_raster(&terrain, grid, 16, noon, |_| {})).unwrap();
        assert_eq!(mask, [f32::from(under == Under::Top); 16]);
    }
}
