//! Meta and WRI's worldwide heights of trees: a cloud-optimised GeoTIFF for each tile of zoom 10, named by its quadkey.

use std::sync::Arc;

use super::{RasterFile, RasterOptions, Rasters};
use crate::{
    geo::{DataGrid, TileId},
    terrain::{
        Coverage, Fault, OpenOptions, Surface, Task, TerrainError, Tile,
        cache::Cache,
        delivery::Delivery,
        http::Http,
        name_of,
        town::{CloudPart, RasterTiles},
    },
};

const TEMPLATE: &str =
    "https://dataforgood-fb-data.s3.amazonaws.com/forests/v2/global/dinov3_global_chm_v2_ml3/chm/{quadkey}.tif";

const CREDIT: &str = "<a href=\"https://registry.opendata.aws/dataforgood-fb-forestsv2/\" title=\"Meta and World \
    Resources Institute (WRI), 2026, Version 2 High Resolution Canopy Height Maps (CHMv2), CC BY 4.0; source imagery \
    © 2016 Vantor\">Canopy heights: Meta and WRI (CC BY 4.0)</a>";

/// The zoom of the tile that a file covers, and that of its pixels.
const FILE_ZOOM: u8 = 10;
const PIXEL_ZOOM: u8 = 17;

/// Coarser tiles have no trees: a crown is a small part of a texel there, and many files would be read.
const COARSEST_ZOOM: u8 = 12;

/// The files that stay open.
const OPEN_FILES: usize = 8;

/// The metres from the ground to the treetops, for any place on land.
pub struct WorldCanopy {
    template: String,
    options: OpenOptions,
    http: Http,
    /// Tiles without land have no file.
    files: Cache<Option<Rasters>>,
    delivery: Delivery,
    coverage: Coverage,
}

impl WorldCanopy {
    /// What to tell whoever uses it.
    pub const WARNING: &str = "the worldwide canopy is estimated from satellite pictures, and its trees are about 3 m \
        too high or too low";

    /// Opens `canopy`, or a copy of its files at a URL with `{quadkey}`. Any other address is not one of it. The
    /// variable `SHADECAST_CANOPY` gives such a URL for `canopy`. No request is made yet.
    pub fn at(address: &str, options: &OpenOptions) -> Option<Result<Self, TerrainError>> {
        let template = match address {
            "canopy" => std::env::var("SHADECAST_CANOPY").unwrap_or_else(|_| TEMPLATE.into()),
            _ if address.contains("{quadkey}") => address.into(),
            _ => return None,
        };
        let coverage = Coverage {
            name: "the worldwide canopy".into(),
            attribution: CREDIT.into(),
            max_zoom: PIXEL_ZOOM,
            has_walls: true,
            ..Coverage::default()
        };
        let http = Http::new(options).map_err(|failure| failure.of_source(&name_of(&template)));
        let (options, files, delivery) = (options.clone(), Cache::new(OPEN_FILES), Delivery::default());
        Some(http.map(|http| Self { template, options, http, files, delivery, coverage }))
    }

    async fn file(&self, id: TileId) -> Result<Option<Rasters>, TerrainError> {
        let (url, http, options) =
            (self.template.replace("{quadkey}", &quadkey(id)), self.http.clone(), self.options.clone());
        let request = async move {
            let file = match RasterFile::fetch(http, &url, &options).await {
                Err(error) if error.fault() == Some(Fault::Missing) => return Ok(None),
                file => file?,
            };
            let failed = |error| TerrainError::of_source(name_of(&url), error);
            Ok(Some(Rasters::open(vec![file], &RasterOptions::default()).map_err(failed)?.stepped()))
        };
        let file = self.files.get(id, Box::pin(request)).await?;
        self.delivery.note(file.is_some());
        Ok(file)
    }
}

/// A digit for each zoom, which says in which quarter of its parent the tile lies.
fn quadkey(id: TileId) -> String {
    (0..id.z).rev().map(|bit| char::from(b'0' + (id.x >> bit & 1) as u8 + 2 * (id.y >> bit & 1) as u8)).collect()
}

impl RasterTiles for WorldCanopy {
    fn tile_of(
        &self,
        _: Option<CloudPart>,
        grid: Option<DataGrid>,
        id: TileId,
    ) -> Task<'_, Result<Tile, TerrainError>> {
        Box::pin(async move {
            if grid.is_some() {
                return Err(TerrainError::of_source(
                    &self.coverage.name,
                    "it has the heights of trees; give it as a canopy",
                ));
            }
            let file = if id.z >= COARSEST_ZOOM { self.file(id.ancestor(FILE_ZOOM)).await? } else { None };
            let heights = if let Some(file) = file { file.tile(id).await? } else { None };
            // The sea, and ground that clouds hid, have no trees.
            Ok(Tile::new(heights.unwrap_or_else(Tile::void).heights().iter().map(|height| height.max(0.0)).collect()))
        })
    }
}

impl Surface for WorldCanopy {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { Ok(Some(Arc::new(self.tile_of(None, None, id).await?))) })
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.delivery.failure().map(|failure| failure.of_source(&self.coverage.name)).into_iter().collect()
    }
}

#[test]
fn a_quadkey_is_as_in_the_example_of_bing_maps() {
    assert_eq!(quadkey(TileId { z: 3, x: 3, y: 5 }), "213");
}
