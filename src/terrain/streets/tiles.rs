//! Streets from the vector tiles of a basemap in the schema of OpenMapTiles.

use futures::{StreamExt, TryStreamExt, stream};
use glam::DVec2;

use super::{OPEN_STREET_MAP, Streets, Tags};
use crate::{
    geo::{Area, Mercator, TileId, TileRange},
    terrain::{
        Failure, OpenOptions, TerrainError, full_text, name_of,
        open::find_store,
        vector_tile::{self, Feature},
    },
};

/// The zoom from which a basemap has every path.
const ZOOM: u8 = 14;

/// The most tiles that are read: about 25 km each way.
const MOST_TILES: i32 = 256;

impl Streets {
    /// Those in the tiles around some ground. `source` is a URL template, TileJSON or PMTiles, and natively a folder too.
    pub async fn from_tiles(source: &str, area: Area, options: &OpenOptions) -> Result<Self, TerrainError> {
        let failed = |failure: Failure| failure.of_streets(&name_of(source));
        let range = TileRange::covering(area, ZOOM);
        if range.size().as_dvec2().element_product() > MOST_TILES.into() {
            return Err(failed("the area is too large for a basemap; take a smaller one, or a file of streets".into()));
        }
        // The disk cache keeps elevation images only.
        let (description, store) =
            find_store(source, &OpenOptions { cache_dir: None, ..options.clone() }).await.map_err(failed)?;
        let credit = Some(full_text(&description.attribution)).filter(|credit| !credit.is_empty());
        let mut streets =
            Self { are_generalised: true, credit: credit.unwrap_or(OPEN_STREET_MAP.into()), ..Self::default() };
        let read = |id: TileId| {
            let store = store.clone();
            async move { Ok::<_, TerrainError>((id, store.read(id).await?)) }
        };
        let mut tiles = stream::iter(range.ids().collect::<Vec<_>>()).map(read).buffered(8);
        while let Some((id, bytes)) = tiles.try_next().await.map_err(|error| failed(error.into()))? {
            let mut add = |feature: Feature<'_>| streets.add_of_tile(feature, id);
            vector_tile::each(&bytes.unwrap_or_default(), id, &["transportation", "poi"], &mut add)
                .map_err(|reason| failed(reason.into()))?;
        }
        match streets.ways.is_empty() {
            true => Err(failed("it has no ways to walk on here, in a layer called transportation".into())),
            false => Ok(streets),
        }
    }

    /// A tile reaches into its neighbours, so only what lies within it is taken.
    fn add_of_tile(&mut self, Feature { layer, tags, kind, mut parts }: Feature<'_>, id: TileId) {
        if kind == Feature::POINTS {
            let within = parts.concat().into_iter().filter(|&at| layer == "poi" && id.area().contains(Mercator(at)));
            self.add(Tags(tags), within.collect(), Vec::new(), Vec::new());
        } else if layer != "poi" && (kind != Feature::POLYGONS || Tags(tags).is_square()) {
            parts.iter_mut().filter(|_| kind == Feature::POLYGONS).for_each(|ring| ring.push(ring[0]));
            let lines = parts.iter().flat_map(|line| id.area().clipped(line));
            self.add(Tags(tags), Vec::<DVec2>::new(), lines.collect(), Vec::new());
        }
    }
}
