//! From the text that names a source to a tile set.

use std::{path::PathBuf, sync::Arc, time::Duration};

use reqwest::Url;

use super::{
    Failure, Fault, Ranges, Task, Terrain, TerrainError, TileJson, TileSet, TileStore,
    archive::Archive,
    disk_cache::{cached, keep_description, kept_description},
    http::{Http, HttpFile, HttpStore},
};
use crate::geo::TileId;

/// How a source is opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenOptions {
    /// No request leaves the machine. Cached tiles and loopback servers still work.
    pub offline: bool,
    /// Keeps every height below 0 m. Otherwise those outside the known depressions are taken for sea floor.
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
    /// Opens `aws`, `mapterhorn`, a URL template, or the URL of TileJSON or of a PMTiles archive; natively also
    /// `sample`, a tile folder, or such a file.
    pub async fn open(source: &str, options: &OpenOptions) -> Result<Self, TerrainError> {
        let found = match find_store(source, options).await {
            Err(failure) => as_last_seen(source, failure, options),
            found => found,
        };
        let stated = found.as_ref().ok().map(|(description, _)| description.clone());
        let set = Self::from_parts(source, found, options).await?;
        if let (Origin::Document(url) | Origin::Archive(url), Some(stated)) = (Origin::of(source), stated) {
            keep_description(url, &TileJson { tile_size: set.description().tile_size, ..stated }, options);
        }
        Ok(set)
    }

    /// Opens a PMTiles archive, wherever it is kept.
    pub async fn open_archive(name: &str, file: Arc<dyn Ranges>, options: &OpenOptions) -> Result<Self, TerrainError> {
        Self::from_parts(name, archive(file, None, options).await, options).await
    }

    /// Opens the tiles at the URL template in `description`.
    pub async fn open_described(description: TileJson, options: &OpenOptions) -> Result<Self, TerrainError> {
        let source = description.tiles.first().cloned().unwrap_or_default();
        let found = match Origin::of(&source) {
            Origin::Archive(_) => find_store(&source, options).await.map(|found| overruled(found, description)),
            _ => with_remote_store(description, options),
        };
        Self::from_parts(&source, found, options).await
    }

    async fn from_parts(source: &str, found: Found, options: &OpenOptions) -> Result<Self, TerrainError> {
        let name = name_of(source);
        let (mut description, store) = found.map_err(|failure| Failure { origin: None, ..failure }.of_source(&name))?;
        description.below_sea_level |= options.below_sea_level;
        description.surface |= options.surface;
        if description.name.is_empty() {
            description.name = name;
        }
        Self::new(description, store).await
    }
}

#[cfg(all(feature = "files", not(target_arch = "wasm32")))]
impl TileJson {
    /// The description of a source, if its tiles are vector tiles.
    pub(crate) async fn of_vector_tiles(source: &str, options: &OpenOptions) -> Option<Self> {
        let (description, store) =
            find_store(source, &OpenOptions { cache_dir: None, ..options.clone() }).await.ok()?;
        let is_vector = match store.any_tile() {
            Some(id) => image::guess_format(&store.read(id).await.ok()??).is_err(),
            None => [".pbf", ".mvt"].iter().any(|ending| description.tiles.concat().contains(ending)),
        };
        is_vector.then_some(description)
    }
}

/// What a source is called in messages and in files. Of a URL that is the host: any other part may hold a key.
pub fn name_of(source: &str) -> String {
    let (Origin::Template(url) | Origin::Document(url) | Origin::Archive(url)) = Origin::of(source) else {
        return source.into();
    };
    url.split(['/', '?', '#']).nth(2).and_then(|authority| authority.rsplit('@').next()).unwrap_or_default().into()
}

/// The kinds of address.
enum Origin<'a> {
    Template(&'a str),
    /// TileJSON.
    Document(&'a str),
    Archive(&'a str),
    /// A preset's name, or a path.
    Other(&'a str),
}

impl<'a> Origin<'a> {
    fn of(source: &'a str) -> Self {
        // MapLibre's styles put this before an archive's address, and its tiles' templates append to that.
        let archive = source.strip_prefix("pmtiles://").and_then(|rest| rest.split("/{z}").next());
        match archive.unwrap_or(source) {
            path if !(path.starts_with("http://") || path.starts_with("https://")) => Self::Other(path),
            url if url.contains('{') => Self::Template(url),
            url if archive.is_some() || is_archive(url) => Self::Archive(url),
            url => Self::Document(url),
        }
    }
}

fn is_archive(address: &str) -> bool {
    address.split('?').next().is_some_and(|path| path.to_ascii_lowercase().ends_with(".pmtiles"))
}

type Found = Result<(TileJson, Arc<dyn TileStore>), Failure>;

pub(super) async fn find_store(source: &str, options: &OpenOptions) -> Found {
    match Origin::of(source) {
        Origin::Template(url) => {
            with_remote_store(TileJson { tiles: vec![url.into()], ..TileJson::default() }, options)
        }
        Origin::Document(url) => with_remote_store(document(url, options).await?, options),
        Origin::Archive(url) => {
            archive(Arc::new(HttpFile { http: Http::new(options)?, url: url.into() }), Some(url), options).await
        }
        Origin::Other(name) => match TileJson::preset(name) {
            Some(description) => with_remote_store(description, options),
            None => local(name, options).await,
        },
    }
}

/// A source that cannot be opened now, by the description that was kept of it, so that its cached tiles still serve.
fn as_last_seen(source: &str, failure: Failure, options: &OpenOptions) -> Found {
    let passing = matches!(failure.fault, Some(fault) if fault != Fault::Refused && fault != Fault::Missing);
    let kept = |url| kept_description(url, options).filter(|_| passing).ok_or(failure.clone());
    match Origin::of(source) {
        Origin::Document(url) => with_remote_store(kept(url)?, options),
        Origin::Archive(url) => Ok((kept(url)?, cached(OutOfReach(failure), url, options))),
        _ => Err(failure),
    }
}

struct OutOfReach(Failure);

impl TileStore for OutOfReach {
    fn read(&self, id: TileId) -> Task<'_, Result<Option<Vec<u8>>, TerrainError>> {
        Box::pin(async move { Err(self.0.clone().of_tile(id)) })
    }
}

/// An archive, with what a style or TileJSON says of it beyond its own header.
fn overruled((own, store): (TileJson, Arc<dyn TileStore>), given: TileJson) -> (TileJson, Arc<dyn TileStore>) {
    let attribution = if given.attribution.is_empty() { own.attribution.clone() } else { given.attribution };
    let (below_sea_level, surface) = (given.below_sea_level, given.surface || own.surface);
    (TileJson { encoding: given.encoding, attribution, below_sea_level, surface, ..own }, store)
}

#[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]
async fn archive(file: Arc<dyn Ranges>, url: Option<&str>, options: &OpenOptions) -> Found {
    let (description, archive) = Archive::open(file).await?;
    Ok((description, if let Some(url) = url { cached(archive, url, options) } else { Arc::new(archive) }))
}

async fn document(url: &str, options: &OpenOptions) -> Result<TileJson, Failure> {
    let mut description = TileJson::parse(&Http::new(options)?.require(url, None).await?)?;
    for template in &mut description.tiles {
        let url = Url::parse(url).and_then(|base| base.join(template)).map_err(|error| error.to_string())?;
        *template = url.as_str().replace("%7B", "{").replace("%7D", "}");
    }
    Ok(description)
}

fn with_remote_store(description: TileJson, options: &OpenOptions) -> Found {
    let template = description.template()?;
    let store = HttpStore { http: Http::new(options)?, template: template.clone() };
    Ok((description, cached(store, &template, options)))
}

#[cfg(target_arch = "wasm32")]
async fn local(_source: &str, _options: &OpenOptions) -> Found {
    Err("give `aws`, `mapterhorn`, a URL template, or the URL of TileJSON or PMTiles".into())
}

#[cfg(not(target_arch = "wasm32"))]
async fn local(source: &str, options: &OpenOptions) -> Found {
    use super::folder::{DiskFile, FolderStore, SampleStore, describe};

    if source == "sample" {
        return Ok((SampleStore::description()?, Arc::new(SampleStore)));
    } else if is_archive(source) {
        return archive(Arc::new(DiskFile(source.into())), None, options).await;
    }
    let path = std::path::Path::new(source);
    let (root, file) =
        if path.is_dir() { (path, path.join("tiles.json")) } else { (path.parent().unwrap_or(path), path.into()) };
    let description = match std::fs::read(file) {
        Ok(bytes) => TileJson::parse(&bytes)?,
        Err(_) if path.is_dir() => describe(root).ok_or("the folder holds neither tiles.json nor Z/X/Y.png tiles")?,
        Err(error) => {
            let kinds = "`aws`, `mapterhorn`, `sample`, a tile folder, TileJSON, PMTiles, a raster or a URL template";
            return Err(format!("{error}; give {kinds}").into());
        }
    };
    let template = description.template()?;
    match Origin::of(&template) {
        Origin::Other(_) => Ok((description, Arc::new(FolderStore { root: root.into(), template }))),
        _ => with_remote_store(description, options),
    }
}
