//! What the library makes of services that refuse, stall, redirect or lack tiles.

use std::{
    fs,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant, SystemTime},
};

use shadecast::{
    block_on,
    geo::{LonLat, TileId},
    sight::{Options, Place, SightError},
    terrain::{Buildings, Fault, OpenOptions, Terrain, TerrainError, TileJson, TileSet},
};

use crate::support::*;

const ID: TileId = TileId { z: 6, x: 34, y: 22 };
const AT_600_M: [u8; 3] = [130, 88, 0];

fn options(cache: Option<&Path>) -> OpenOptions {
    let mut options = OpenOptions::default();
    (options.offline, options.cache_dir) = (true, cache.map(Into::into));
    options
}

fn open(upstream: &Upstream, options: &OpenOptions) -> Terrain {
    let tiles = vec![upstream.template.clone()];
    let description = TileJson { tiles, tile_size: Some(256), maxzoom: Some(6), ..TileJson::default() };
    Terrain::new(block_on(TileSet::open_described(description, options)).unwrap())
}

/// The lowest and the highest ground in [`ID`], by a terrain that has only the disk cache to go on.
fn heights(upstream: &Upstream, cache: Option<&Path>) -> Result<(f32, f32), TerrainError> {
    let tile = block_on(open(upstream, &options(cache)).tile(ID))?;
    assert!(!tile.heights().contains(&shadecast::terrain::Tile::VOID));
    Ok((tile.lowest(), tile.highest()))
}

/// Level ground at 600 m, but for what `finest` answers at zoom 6.
fn level_but(finest: impl Fn() -> Option<(String, Vec<u8>)> + Send + Sync + 'static) -> Upstream {
    let level = png(256, |_| AT_600_M);
    Upstream::new(move |path| path.starts_with("/6/").then(&finest).flatten().unwrap_or_else(|| ok(&level)))
}

fn switch() -> (Arc<AtomicBool>, Arc<AtomicBool>) {
    let on = Arc::new(AtomicBool::new(true));
    (on.clone(), on)
}

#[test]
fn a_refusal_is_an_error_for_elevation_and_buildings_but_s3s_missing_key_is_a_missing_tile() {
    let spent = level_but(|| Some(answer("403 Forbidden", r#"{"message":"Quota exceeded"}"#)));
    let error = heights(&spent, None).unwrap_err();
    assert_eq!((error.code(), error.fault()), ("elevation-tile", Some(Fault::Refused)));

    let s3 = level_but(|| Some(answer("403 Forbidden", "<Code>AccessDenied</Code><Message>Access Denied</Message>")));
    assert_eq!(heights(&s3, None), Ok((600.0, 600.0)));

    let buildings = block_on(Buildings::open_tiles(&spent.template, 6, 10.0, &options(None))).unwrap();
    let error = block_on(open(&s3, &options(None)).with_buildings(buildings).tile(TileId { z: 15, x: 9, y: 9 }));
    assert_eq!(error.map_err(|error| (error.code(), error.fault())).err(), Some(("buildings", Some(Fault::Refused))));
}

#[test]
fn a_source_without_one_tile_is_an_error_and_such_a_layer_is_named() {
    let (empty, level) = (Upstream::new(|_| answer("404 Not Found", "")), level_but(|| None));
    let survey =
        |terrain: &Terrain| block_on(Place::survey(terrain, LonLat { lon: 11.4, lat: 47.3 }, &Options::default()));
    let Err(SightError::Terrain(error)) = survey(&open(&empty, &options(None))) else { panic!("it answered") };
    assert_eq!((error.code(), error.fault()), ("elevation-source", Some(Fault::Missing)));

    let layered = open(&empty, &options(None)).over(&open(&level, &options(None)));
    assert_eq!((survey(&layered).unwrap().elevation(), layered.undelivered()), (600.0, vec![error]));
}

#[test]
fn coarser_tiles_stand_in_for_black_ones_and_for_black_pixels() {
    assert_eq!(heights(&level_but(|| Some(ok(png(256, |_| [0; 3])))), None), Ok((600.0, 600.0)));
    let half = level_but(|| Some(ok(png(256, |x| if x < 100 { [0; 3] } else { [130, 98, 0] }))));
    assert_eq!(heights(&half, None), Ok((600.0, 610.0)));
}

#[test]
fn a_redirect_to_another_origin_is_followed() {
    let mirror = level_but(|| None);
    let location = format!("302 Found\r\nLocation: {}", ID.fill(&mirror.template));
    assert_eq!(heights(&Upstream::new(move |_| answer(&location, "")), None), Ok((600.0, 600.0)));
}

#[test]
fn a_named_pause_is_kept_and_a_long_one_is_reported() {
    let first = std::sync::OnceLock::new();
    let limited = level_but(move || {
        let early = first.get_or_init(Instant::now).elapsed() < Duration::from_secs(2);
        early.then(|| answer("429 Too Many Requests\r\nRetry-After: 2", ""))
    });
    assert_eq!((heights(&limited, None), limited.count("/")), (Ok((600.0, 600.0)), 2));

    let spent = level_but(|| Some(answer("429 Too Many Requests\r\nRetry-After: 3600", "")));
    let error = heights(&spent, None).unwrap_err();
    assert!(error.fault() == Some(Fault::Busy) && error.to_string().contains("3600 s") && spent.count("/") == 1);
}

#[test]
fn a_stall_times_out_once_for_all_the_requests_behind_it() {
    let silent = Upstream::new(|_| {
        loop {
            thread::park()
        }
    });
    let mut options = options(None);
    options.timeout = Duration::from_millis(500);
    let terrain = open(&silent, &options);
    let results = block_on(futures::future::join_all((0..60).map(|x| terrain.tile(TileId { x, ..ID }))));
    assert!(results.iter().all(|result| result.as_ref().is_err_and(|error| error.fault() == Some(Fault::Timeout))));
    assert!(silent.count("/") <= 12);
}

#[test]
fn a_bad_cached_tile_is_fetched_again() {
    for bad in [png(512, |_| AT_600_M), png(256, |_| [238; 3])] {
        let (cache, (ailing, ails)) = (tempfile::tempdir().unwrap(), switch());
        let upstream = level_but(move || ails.load(SeqCst).then(|| ok(&bad)));
        assert!(heights(&upstream, Some(cache.path())).is_err());
        ailing.store(false, SeqCst);
        assert_eq!(heights(&upstream, Some(cache.path())), Ok((600.0, 600.0)));
        fs::write(&kept_tiles(cache.path())[0], "").unwrap();
        assert_eq!(heights(&upstream, Some(cache.path())), Ok((600.0, 600.0)));
    }
}

#[test]
fn a_miss_is_remembered_for_a_day() {
    let (cache, upstream) = (tempfile::tempdir().unwrap(), level_but(|| Some(answer("404 Not Found", ""))));
    let asked = || heights(&upstream, Some(cache.path())).map(|_| upstream.count("/6/")).unwrap();
    assert_eq!([asked(), asked()], [1, 1]);
    let mark = fs::read_dir(cache.path()).unwrap().next().unwrap().unwrap().path().join(format!("{ID}.missing"));
    fs::File::create(mark).unwrap().set_modified(SystemTime::now() - Duration::from_secs(25 * 3600)).unwrap();
    assert_eq!([asked(), asked()], [2, 2]);
}

#[test]
fn a_warm_cache_serves_while_the_tilejson_is_down_but_not_once_it_is_refused() {
    let (cache, status) = (tempfile::tempdir().unwrap(), Arc::new(AtomicUsize::new(0)));
    let (state, level) = (status.clone(), png(256, |_| AT_600_M));
    let upstream = Upstream::new(move |path| match (state.load(SeqCst), path) {
        (0, "/tiles.json") => ok(r#"{"tiles":["{z}/{x}/{y}.png"],"maxzoom":6}"#),
        (0, _) => ok(&level),
        (status, _) => answer(&format!("{status} No"), ""),
    });
    let source = upstream.template.replace("{z}/{x}/{y}.png", "tiles.json");
    let height = |code| {
        status.store(code, SeqCst);
        let tile = block_on(async { Terrain::open(&source, &options(Some(cache.path()))).await?.tile(ID).await });
        tile.map(|tile| tile.highest()).map_err(|error| error.fault())
    };
    assert_eq!([0, 503, 403].map(height), [Ok(600.0), Ok(600.0), Err(Some(Fault::Refused))]);
}

#[test]
fn a_sparse_archive_shows_its_tile_size_wherever_its_tiles_are() {
    // One 512 px tile, 1/1/0, in an archive whose centre and other zoom have none.
    let tile = png(512, |_| AT_600_M);
    let root = [1, 4, 1, tile.len() as u8 | 0x80, (tile.len() >> 7) as u8, 1];
    assert!((128..1 << 14).contains(&tile.len()));
    let mut file = [b"PMTiles\x03", &[127u64, 6, 0, 0, 0, 0, 133, 0].map(u64::to_le_bytes).concat()[..]].concat();
    file.resize(127, 0);
    file[101] = 1;
    let file = [&file[..], &root, &tile].concat();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sparse.pmtiles"), file).unwrap();
    let source = format!("pmtiles://{}/sparse.pmtiles", folder.path().display());
    assert_eq!(block_on(TileSet::open(&source, &options(None))).unwrap().description().tile_size, Some(512));
}

#[test]
fn a_failed_connection_names_its_cause_and_plain_http_needs_no_certificates() {
    let upstream = level_but(|| None);
    let run = |source: &str, certificates: bool| {
        let (mut program, cache) = (std::process::Command::new(PROGRAM), tempfile::tempdir().unwrap());
        program.args(["point", "--offline", "--at=11,47", "--date=2026-06-01", "--zoom=3", "--dem", source]);
        if !certificates {
            program.env("SSL_CERT_FILE", cache.path().join("none")).env("SSL_CERT_DIR", cache.path());
        }
        let output = program.arg("--cache-dir").arg(cache.path()).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(run(&upstream.template, false).0);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert!(run(&format!("http://{closed}/{{z}}/{{x}}/{{y}}"), true).1.contains("refused"));
    if cfg!(target_os = "linux") {
        assert!(run(&upstream.template.replace("http", "https"), false).1.contains("ca-certificates"));
    }
}
