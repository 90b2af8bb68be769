//! The app's files. They are inside the program, so no request can name one on disk.

use std::{
    collections::HashMap,
    io::Read,
    path::Path,
    sync::{LazyLock, OnceLock},
};

use axum::{
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use flate2::{Compression, read::GzEncoder};
use include_dir::{Dir, File};

#[cfg(feature = "server")]
static APP: Dir = include_dir::include_dir!("$SHADECAST_APP");
#[cfg(not(feature = "server"))]
static APP: Dir = Dir::new("", &[]);

/// Each file is compressed when it is first asked for, and never again.
struct Asset {
    plain: &'static [u8],
    gzipped: OnceLock<Vec<u8>>,
}

static ASSETS: LazyLock<HashMap<&Path, Asset>> = LazyLock::new(|| {
    fn files(folder: &'static Dir) -> Vec<&'static File<'static>> {
        folder.files().chain(folder.dirs().flat_map(files)).collect()
    }
    files(&APP)
        .into_iter()
        .map(|file| (file.path(), Asset { plain: file.contents(), gzipped: OnceLock::new() }))
        .collect()
});

impl Asset {
    fn gzipped(&self) -> &[u8] {
        self.gzipped.get_or_init(|| {
            let mut packed = Vec::new();
            GzEncoder::new(self.plain, Compression::default()).read_to_end(&mut packed).expect("memory can be read");
            packed
        })
    }
}

pub async fn file(uri: Uri, request: HeaderMap) -> Response {
    let path = if uri.path() == "/" { "index.html" } else { uri.path().trim_start_matches('/') };
    let Some(asset) = ASSETS.get(Path::new(path)) else {
        let reason = if cfg!(feature = "server") { "Not found." } else { "This build has no `app` feature." };
        return (StatusCode::NOT_FOUND, reason).into_response();
    };
    let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    // The name of an asset holds the hash of its contents.
    let caching = if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, caching), (header::VARY, "accept-encoding")];
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|list| list.to_str().ok()).unwrap_or_default();
    let packed_already = kind == "image/png" || kind.contains("woff");
    if !packed_already
        && accepted.split(',').any(|coding| coding.trim() == "gzip")
        && let Ok(gzipped) = tokio::task::spawn_blocking(|| asset.gzipped()).await
    {
        return (headers, [(header::CONTENT_ENCODING, "gzip")], gzipped).into_response();
    }
    (headers, asset.plain).into_response()
}
