//! Tile folders that `shadecast tile` makes, and PMTiles archives.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use crate::support::*;

const ARCHIVE: &str = "samples/elevation/near-badschandau-z10-11.pmtiles";

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn a_tile_folder_shades_as_its_raster_does_and_is_completed_after_a_break() {
    let desk = Desk::new();
    let tile = "tile @samples/elevation/N42E001.hgt.zip --max-zoom 10 --attribution USGS -o tiles";
    desk.run(tile);
    let description: serde_json::Value = serde_json::from_str(&desk.text("tiles/tiles.json")).unwrap();
    assert!(
        description["encoding"] == "terrarium"
            && description["tileSize"] == 256
            && description["attribution"] == "USGS"
    );
    let view = "--at=1.5,42.5 --size 200 --zoom 10 --time 2026-12-21T15:00";
    let [direct, tiled] =
        ["@samples/elevation/N42E001.hgt.zip", "tiles"].map(|dem| desk.mask(&format!("{view} --dem {dem}")));
    assert!(share(direct.iter().zip(&tiled), |(a, b)| a == b) > 0.999);

    let (lost, kept) = (["10/516/378.png", "9/258/189.png", "0/0/0.png", "tiles.json"], "tiles/10/515/378.png");
    let read = || lost.map(|name| fs::read(desk.path("tiles").join(name)).unwrap());
    let written = || fs::metadata(desk.path(kept)).unwrap().modified().unwrap();
    let before = (read(), written());
    lost.iter().for_each(|name| fs::remove_file(desk.path("tiles").join(name)).unwrap());
    desk.run(tile);
    assert!((read(), written()) == before);
    desk.refuses("tile @samples/elevation/N43E007.hgt.zip --max-zoom 10 -o tiles", 1, "new or empty folder");
    desk.refuses("tile @samples/elevation/N43E007.hgt.zip --max-zoom 22 -o more", 2, "lower --max-zoom");
}

/// The address of a loopback server that has one file. It answers range requests for `/ranges.pmtiles` only.
fn serve(file: Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
            let (status, body) = match range.filter(|_| head[0].contains("/ranges")) {
                Some((first, last)) => (206, &file[first.parse().unwrap()..=last.parse().unwrap()]),
                None => (200, &file[..]),
            };
            let head = format!("HTTP/1.1 {status} OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), body].concat()).ok();
        }
    });
    address
}

#[test]
#[ignore = "needs SHADECAST_SHARED"]
fn an_archive_gives_the_same_shade_from_disk_and_by_range_requests() {
    let (desk, file) = (Desk::new(), fs::read(shared(ARCHIVE)).unwrap());
    desk.write("half.pmtiles", &file[..file.len() / 2]);
    let (address, view) = (serve(file), "--size 100 --time 2026-12-21T15:00");
    assert_eq!(
        desk.mask(&format!("{view} --dem {address}/ranges.pmtiles")),
        desk.mask(&format!("{view} --dem @{ARCHIVE}"))
    );
    desk.refuses(&format!("shade {view} --dem {address}/whole.pmtiles -o a.png"), 1, "ignores range requests");
    desk.refuses(&format!("shade {view} --dem half.pmtiles -o a.png"), 1, "cut short");
}
