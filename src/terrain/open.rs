//! From the text that names a source to a tile set.

use std::{path::PathBuf, sync::Arc, time::Duration};

use reqwest::Url;

use super::{
    Ranges, Terrain, TerrainError, TileJson, TileSet, TileStore,
    archive::Archive,
    http::{Http, HttpFile, HttpStore, NOTHING_THERE},
};

/// How a source is opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenOptions {
    /// No request leaves the machine. Cached tiles and loopback servers still work.
    pub offline: bool,
    /// Keeps heights below 0 m, for land such as the Dead Sea's shore. Otherwise they are taken for sea floor.
    pub below_sea_level: bool,
    /// Says that the heights are those of roofs and treetops rather than of bare ground.
    pub surface: bool,
    /// Where downloaded tiles are kept, if anywhere. Browsers have their own cache and ignore this.
    pub cache_dir: Option<PathBuf>,
    /// The most bytes that `cache_dir` may hold.
    pub cache_limit: u64,
    /// How long one request may take.
    pub timeout: Duration,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self {
            offline: false,
            below_sea_level: false,
            surface: false,
            cache_dir: None,
            cache_limit: 1 << 30,
            timeout: Duration::from_secs(15),
        }
    }
}

impl Terrain {
    /// Opens a source as [`TileSet::open`] does.
    pub async fn open(source: &str, options: &OpenOptions) -> Result<Self, TerrainError> {
        TileSet::open(source, options).await.map(Self::new)
    }
}

impl TileSet {
    /// Opens `aws`, `mapterhorn`, a URL template, or the URL of TileJSON or of a `.pmtiles` archive; natively
    /// also `sample`, a tile folder, or such a file.
    pub async fn open(source: &str, options: &OpenOptions) -> Result<Self, TerrainError> {
        Self::from_parts(source, find_store(source, options).await, options).await
    }

    /// Opens a PMTiles archive, wherever it is kept.
    pub async fn open_archive(name: &str, file: Arc<dyn Ranges>, options: &OpenOptions) -> Result<Self, TerrainError> {
        Self::from_parts(name, archive(file, None, options).await, options).await
    }

    /// Opens the tiles at the URL template in `description`.
    pub async fn open_described(description: TileJson, options: &OpenOptions) -> Result<Self, TerrainError> {
        let source = description.tiles.first().cloned().unwrap_or_default();
        Self::from_parts(&source, with_remote_store(description, options), options).await
    }

    async fn from_parts(source: &str, found: Found, options: &OpenOptions) -> Result<Self, TerrainError> {
        // A query often holds a key, which has no place in a name or a message.
        let name = source.split('?').next().unwrap_or(source);
        let (mut description, store) = found.map_err(|reason| TerrainError::of_source(name, reason))?;
        description.below_sea_level |= options.below_sea_level;
        description.surface |= options.surface;
        if description.name.is_empty() {
            description.name = name.into();
        }
        Self::new(description, store).await
    }
}

type Found = Result<(TileJson, Arc<dyn TileStore>), String>;

pub(super) async fn find_store(source: &str, options: &OpenOptions) -> Found {
    let is_archive = source.split('?').next().is_some_and(|path| path.to_ascii_lowercase().ends_with(".pmtiles"));
    match TileJson::preset(source) {
        Some(description) => with_remote_store(description, options),
        None if is_url(source) && is_archive => {
            let file = HttpFile { http: Http::new(options)?, url: source.into() };
            archive(Arc::new(file), Some(source), options).await
        }
        None if is_url(source) => remote(source, options).await,
        #[cfg(not(target_arch = "wasm32"))]
        None if is_archive => archive(Arc::new(super::folder::DiskFile(source.into())), None, options).await,
        None => local(source, options),
    }
}

#[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
async fn archive(file: Arc<dyn Ranges>, url: Option<&str>, options: &OpenOptions) -> Found {
    let (description, archive) = Archive::open(file).await?;
    Ok((description, if let Some(url) = url { cached(archive, url, options) } else { Arc::new(archive) }))
}

fn is_url(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

async fn remote(source: &str, options: &OpenOptions) -> Found {
    if source.contains('{') {
        return with_remote_store(TileJson { tiles: vec![source.into()], ..TileJson::default() }, options);
    }
    let body = Http::new(options)?.get(source).await?.ok_or(NOTHING_THERE)?;
    let mut description = TileJson::parse(&body)?;
    for template in &mut description.tiles {
        let url = Url::parse(source).and_then(|base| base.join(template)).map_err(|error| error.to_string())?;
        *template = url.as_str().replace("%7B", "{").replace("%7D", "}");
    }
    with_remote_store(description, options)
}

fn with_remote_store(description: TileJson, options: &OpenOptions) -> Found {
    let template = description.template()?;
    let store = HttpStore { http: Http::new(options)?, template: template.clone() };
    Ok((description, cached(store, &template, options)))
}

/// A remote store behind the disk cache, if there is one.
#[cfg_attr(target_arch = "wasm32", expect(unused_variables))]
fn cached(store: impl TileStore + 'static, address: &str, options: &OpenOptions) -> Arc<dyn TileStore> {
    #[cfg(not(target_arch = "wasm32"))]
    if let Some(root) = &options.cache_dir {
        return Arc::new(super::disk_cache::DiskCache::new(store, address, root, options.cache_limit));
    }
    Arc::new(store)
}

#[cfg(target_arch = "wasm32")]
fn local(_source: &str, _options: &OpenOptions) -> Found {
    Err("give `aws`, `mapterhorn`, a URL template, or the URL of TileJSON or PMTiles".into())
}

#[cfg(not(target_arch = "wasm32"))]
fn local(source: &str, options: &OpenOptions) -> Found {
    use super::folder::{FolderStore, SampleStore, describe};

    if source == "sample" {
        return Ok((SampleStore::description()?, Arc::new(SampleStore)));
    }
    let path = std::path::Path::new(source);
    let (root, file) =
        if path.is_dir() { (path, path.join("tiles.json")) } else { (path.parent().unwrap_or(path), path.into()) };
    let description = match std::fs::read(file) {
        Ok(bytes) => TileJson::parse(&bytes)?,
        Err(_) if path.is_dir() => describe(root).ok_or("the folder holds neither tiles.json nor Z/X/Y.png tiles")?,
        Err(error) => {
            return Err(format!(
                "{error}; give `aws`, `mapterhorn`, `sample`, a tile folder, TileJSON, PMTiles, a raster or a URL template"
            ));
        }
    };
    match description.template()? {
        template if is_url(&template) => with_remote_store(description, options),
        template => Ok((description, Arc::new(FolderStore { root: root.into(), template }))),
    }
}
