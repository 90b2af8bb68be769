//! `shadecast serve` as a process, in front of a loopback source.
#![cfg(feature = "cli")]

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, Barrier, Mutex},
    thread,
    time::Duration,
};

use serde_json::Value;

const TILE: &[u8] = include_bytes!("../tiles-cache/sample/10/272/401.png");
const PROGRAM: &str = env!("CARGO_BIN_EXE_shadecast");

struct Server {
    process: Child,
    address: String,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Server {
    fn start(mut program: Command, source: &str, cache: &Path) -> Self {
        program.args(["serve", "--offline", "--port", "0", "--dem", source, "--cache-dir"]).arg(cache);
        let mut process = program.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { process, address: line.rsplit("http://").next().unwrap().trim_end_matches(['/', '\n']).into() }
    }

    fn of(source: &str, cache: &Path) -> Self {
        Self::start(Command::new(PROGRAM), source, cache)
    }

    /// Sends the path exactly as written, which an HTTP library would tidy first.
    fn ask(&self, path: &str, headers: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n{headers}\r\n").as_bytes()).unwrap();
        stream
    }

    fn get(&self, path: &str) -> Reply {
        Reply::read(self.ask(path, ""))
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).body).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

impl Reply {
    fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let end = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        let head = String::from_utf8_lossy(&bytes[..end]).into_owned();
        Self { status: head[9..12].parse().unwrap(), head, body: bytes.split_off(end + 4) }
    }
}

/// A tile server whose `answer` gives the status line, with any headers, and the body for a path.
struct Upstream {
    template: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Upstream {
    fn new(answer: impl Fn(&str) -> (String, &'static [u8]) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let template = format!("http://{}/{{z}}/{{x}}/{{y}}.png?key=secret", listener.local_addr().unwrap());
        let (asked, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let log = asked.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (log, answer) = (log.clone(), answer.clone());
                thread::spawn(move || {
                    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                    let Some(path) = request.first().and_then(|line| line.split([' ', '?']).nth(1)) else { return };
                    log.lock().unwrap().push(path.to_owned());
                    let (status, body) = answer(path);
                    let head =
                        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
                    stream.write_all(&[head.as_bytes(), body].concat()).ok();
                });
            }
        });
        Self { template, asked }
    }

    fn healthy() -> Self {
        Self::new(|_| {
            thread::sleep(Duration::from_millis(30));
            ("200 OK".into(), TILE)
        })
    }

    fn count(&self, prefix: &str) -> usize {
        self.asked.lock().unwrap().iter().filter(|path| path.starts_with(prefix)).count()
    }
}

fn kept_tiles(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = paths.flat_map(|path| if path.is_dir() { kept_tiles(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "tile")).collect()
}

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
fn a_server_killed_while_it_stores_tiles_leaves_only_whole_ones() {
    let (upstream, cache) = (Upstream::healthy(), tempfile::tempdir().unwrap());
    for row in 0..5 {
        let server = Server::of(&upstream.template, cache.path());
        let mut waiting: Vec<_> = (0..40).map(|x| server.ask(&format!("/tiles/6/{x}/{row}"), "")).collect();
        assert_eq!(Reply::read(waiting.remove(row)).status, 200);
    }
    let kept = kept_tiles(cache.path());
    assert!(kept.len() >= 5 && kept.iter().all(|path| fs::read(path).unwrap() == TILE));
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
    let elsewhere = Upstream::healthy();
    let redirect = format!("302 Found\r\nLocation: {}", elsewhere.template.replace("{z}/{x}/{y}", "6/3/0"));
    let upstream = Upstream::new(move |path| match path {
        "/6/0/0.png" => ("404 Not Found".into(), b""),
        "/6/1/0.png" => ("200 OK".into(), b"<html>Sign in</html>"),
        "/6/2/0.png" => ("200 OK".into(), &TILE[..TILE.len() / 2]),
        "/6/3/0.png" => (redirect.clone(), b""),
        _ => ("200 OK".into(), TILE),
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
    assert_eq!((kept_tiles(cache.path()), elsewhere.count("/")), (kept, 0));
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
        serde_json::json!({ "elevation": elevation, "basemaps": [], "search": null })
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
