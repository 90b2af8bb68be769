//! `shadecast serve` as a process, in front of a loopback source.

use std::{
    fs,
    io::Read,
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::Command,
    sync::Barrier,
    thread,
};

use crate::support::*;

#[test]
fn two_hundred_clients_at_once_fetch_each_tile_once_and_a_restart_fetches_none() {
    let (upstream, cache) = (Upstream::healthy(), tempfile::tempdir().unwrap());
    for _run in 0..2 {
        let (server, start) = (Server::of(&upstream.template, cache.path()), Barrier::new(200));
        thread::scope(|scope| {
            for client in 0..200 {
                let (server, start) = (&server, &start);
                scope.spawn(move || {
                    start.wait();
                    for step in 0..3 {
                        assert!(server.get(&format!("/tiles/6/{}/7", (client + 17 * step) % 50)).body == TILE);
                    }
                });
            }
        });
        assert_eq!(upstream.count("/6/"), 50);
    }
}

#[test]
#[cfg(unix)]
fn a_server_killed_while_it_stores_a_tile_leaves_only_whole_ones() {
    let (upstream, cache) = (Upstream::healthy(), tempfile::tempdir().unwrap());
    assert!(Server::of(&upstream.template, cache.path()).get("/tiles/6/1/1").body == TILE);
    let kept = kept_tiles(cache.path());
    // A write beyond a limit on file size kills the program, part way through the next tile.
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -c 0; ulimit -f 4; exec "$0" "$@""#, PROGRAM]);
    let mut doomed = Server::start(limited, &upstream.template, cache.path());
    let _request = doomed.ask("/tiles/6/2/1", "");
    assert_eq!(doomed.wait().code(), None);
    assert!(kept_tiles(cache.path()) == kept && kept.iter().all(|path| fs::read(path).unwrap() == TILE));
    assert!(Server::of(&upstream.template, cache.path()).get("/tiles/6/2/1").body == TILE);
}

#[test]
#[cfg(unix)]
fn with_no_room_for_a_tile_it_is_still_served_and_no_part_of_it_is_kept() {
    let (upstream, cache) = (Upstream::healthy(), tempfile::tempdir().unwrap());
    // A limit on file size makes a write fail part way, as a full disk does.
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 4; exec "$0" "$@""#, PROGRAM]);
    assert!(Server::start(limited, &upstream.template, cache.path()).get("/tiles/6/1/1").body == TILE);
    assert_eq!(kept_tiles(cache.path()), [] as [PathBuf; 0]);
}

#[test]
fn a_failing_source_is_named_without_its_key_and_nothing_bad_is_kept() {
    let upstream = Upstream::new(move |path| match path {
        "/6/0/0.png" => answer("404 Not Found", ""),
        "/6/1/0.png" => ok("<html>Sign in</html>"),
        "/6/2/0.png" => ok(&TILE[..TILE.len() / 2]),
        "/6/3/0.png" => answer("302 Found\r\nLocation: /6/3/0.png?key=secret", ""),
        _ => ok(TILE),
    });
    let cache = tempfile::tempdir().unwrap();
    let server = Server::of(&upstream.template, cache.path());
    let kept = kept_tiles(cache.path());

    assert_eq!(server.get("/tiles/6/0/0").status, 404);
    for x in 1..=3 {
        let Reply { status, body, .. } = server.get(&format!("/tiles/6/{x}/0"));
        let message = String::from_utf8(body).unwrap();
        assert!(status == 502 && message.contains(&format!("6/{x}/0")) && !message.contains("secret"), "{message}");
    }
    assert_eq!(kept_tiles(cache.path()), kept);
    assert!(!format!("{} {}", server.json("/tiles/tiles.json"), server.json("/config.json")).contains("secret"));
}

#[test]
fn no_path_reaches_a_file_or_a_tile_that_is_not_the_sources() {
    let cache = tempfile::tempdir().unwrap();
    let server = Server::of("tiles-cache/sample", cache.path());
    assert!(server.get("/tiles/10/272/401").body == TILE);
    for path in [
        "/Cargo.toml",
        "/../../Cargo.toml",
        "/assets/../../../Cargo.toml",
        "/tiles/../../Cargo.toml",
        "/tiles/10/272/..%2F..%2F..%2F..%2FCargo.toml",
        "/tiles/10/272/-1",
        "/tiles/10/272/4000000000",
        "/tiles/200/0/0",
        concat!("/", env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"),
    ] {
        assert!([400, 404].contains(&server.get(path).status), "{path}");
    }
}

#[test]
fn it_listens_on_loopback_and_offline_offers_the_app_no_service() {
    let cache = tempfile::tempdir().unwrap();
    let server = Server::of("aws", cache.path());
    assert!(server.address.starts_with("127.0.0.1:"));
    let elevation = [serde_json::json!({ "id": "aws", "name": "AWS Terrain Tiles", "source": "tiles/tiles.json" })];
    assert_eq!(
        server.json("/config.json"),
        serde_json::json!({ "elevation": elevation, "basemaps": [], "search": null, "canopy": "canopy/tiles.json" })
    );
    assert!(String::from_utf8_lossy(&server.get("/tiles/0/0/0").body).contains("offline"));
    assert!(Reply::read(server.ask("/tiles/tiles.json", "Accept-Encoding: gzip\r\n")).head.contains("encoding: gzip"));
}

#[test]
fn a_port_in_use_or_a_bad_source_ends_it_with_the_cause() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (arguments, code, cause) in [
        (["--port", &port], 1, "choose another with --port"),
        (["--dem", "no-such-folder"], 1, "no-such-folder"),
        (["--port", "eighty"], 2, "--port"),
    ] {
        let output = Command::new(PROGRAM).args(["serve", "--offline"]).args(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && message.contains(cause), "{message}");
    }
}

#[test]
fn no_part_of_a_sources_address_reaches_the_browser_and_a_refusal_stays_one() {
    let (upstream, cache) = (
        Upstream::new(|path| if path.contains("/0/0/0") { ok(TILE) } else { answer("403 Forbidden", "") }),
        tempfile::tempdir().unwrap(),
    );
    let server =
        Server::of(&upstream.template.replace("://", "://me:secret@").replace("{z}", "secret/{z}"), cache.path());
    let refusal = server.get("/tiles/6/1/1");
    assert!(refusal.status == 502 && refusal.head.contains("shadecast-fault: refused"));
    let said = format!(
        "{} {} {}",
        server.json("/tiles/tiles.json"),
        server.json("/config.json"),
        String::from_utf8_lossy(&refusal.body)
    );
    assert!(!said.contains("secret") && !said.contains("127.0.0.1"), "{said}");
}

#[test]
fn a_connection_that_asks_nothing_is_closed() {
    let cache = tempfile::tempdir().unwrap();
    let server = Server::of("sample", cache.path());
    let mut idle = TcpStream::connect(&server.address).unwrap();
    idle.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    idle.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
#[cfg(feature = "app")]
fn the_app_comes_compressed_to_those_who_take_it() {
    let cache = tempfile::tempdir().unwrap();
    let server = Server::of("sample", cache.path());
    let (packed, mut unpacked) = (Reply::read(server.ask("/", "Accept-Encoding: br, gzip\r\n")), Vec::new());
    flate2::read::GzDecoder::new(&packed.body[..]).read_to_end(&mut unpacked).unwrap();
    assert!(packed.head.contains("content-encoding: gzip") && unpacked == server.get("/").body);
}
