//! Terrains that a worker makes, from users' rasters, buildings, trees and proposals.

use std::sync::Arc;

use js_sys::{Float32Array, Function, Promise};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{
    calls::unless,
    records::{RastersDescription, RastersTile},
    terrain::WebTerrain,
    thrown::{Thrown, message_of},
    values::{Js, given},
};
use crate::{
    geo::{Bounds, DataGrid, TILE_SIZE, TileId},
    terrain::{
        Buildings, Foliage, OpenOptions, Proposal, Task, Terrain, TerrainError, Tile, Trees,
        town::{CloudPart, RasterTiles},
    },
};

/// The zoom of the vector tiles that have every building, in most basemaps.
const BUILDINGS_ZOOM: u8 = 14;

/// Tiles that the readers' module makes in this thread. The function is that of [`WebTerrain::of_heights`].
struct ForeignTiles(Function);

impl RasterTiles for ForeignTiles {
    fn tile_of(
        &self,
        part: Option<CloudPart>,
        grid: Option<DataGrid>,
        id: TileId,
    ) -> Task<'_, Result<Tile, TerrainError>> {
        const TEXELS: usize = TILE_SIZE * TILE_SIZE;
        Box::pin(async move {
            let failed = |thrown| TerrainError::of_tile(id, message_of(thrown));
            let wanted = RastersTile { part, grid, id }.into_ts().map_err(|error| TerrainError::of_tile(id, error))?;
            let promise: Promise = self.0.call1(&JsValue::UNDEFINED, &wanted.into()).map_err(failed)?.unchecked_into();
            let numbers = JsFuture::from(promise).await.map_err(failed)?.unchecked_into::<Float32Array>().to_vec();
            match numbers.len() {
                TEXELS => Ok(Tile::new(numbers)),
                count if count == 2 * TEXELS => Ok(Tile::layered(|index| (numbers[index], numbers[TEXELS + index]))),
                count => Err(TerrainError::of_tile(id, format!("the raster's reader made {count} heights"))),
            }
        })
    }
}

/// Vector tiles with a layer called `building` or `buildings`.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct BuildingTiles {
    /// A URL template, or the URL of TileJSON or of a PMTiles archive.
    url: String,
    /// For a template: 14 if absent.
    #[tsify(optional)]
    maxzoom: Option<u8>,
    /// The terrain zoom from which pictures and maps show them: 14, the least, if absent. Places always meet them.
    #[tsify(optional)]
    from_zoom: Option<u8>,
    /// With `false`, a `render_height` of 5 m is a real height, and not what OpenMapTiles gives an untagged building.
    #[tsify(optional)]
    replace_guesses: Option<bool>,
}

/// What is absent stays as it is for the trees that the terrain has already, or else has its usual value.
#[derive(Default, Deserialize, Tsify)]
#[serde(default)]
pub struct FoliageOptions {
    /// The share of a tree's height at which its crown begins: 0.25.
    trunk: Option<f64>,
    /// The share of light that passes a crown: 0.03 and 0.5. It holds for all the trees of a terrain.
    #[tsify(type = "[inLeaf: number, bare: number]")]
    transmission: Option<[f64; 2]>,
    /// The first and the last day in leaf, likewise: `05-01` and `10-31`, but not in the south or the tropics.
    #[tsify(type = "[first: string, last: string]")]
    leaves: Option<Vec<String>>,
}

/// A terrain with one more layer, and what was read for that layer.
#[derive(Serialize, Tsify)]
pub struct Layered {
    #[tsify(type = "WebTerrain")]
    terrain: Js<JsValue>,
    count: usize,
    bounds: Option<[f64; 4]>,
    warnings: Vec<String>,
}

fn layered(
    terrain: Terrain,
    count: usize,
    bounds: Option<Bounds>,
    warnings: Vec<String>,
) -> Result<Ts<Layered>, Thrown> {
    let terrain = Js(WebTerrain::from(terrain).into());
    Ok(Layered { terrain, count, bounds: bounds.map(Bounds::to_array), warnings }.into_ts()?)
}

#[wasm_bindgen]
impl WebTerrain {
    /// `tile` gives 256 x 256 heights, and then their cover if they have any.
    #[wasm_bindgen(js_name = ofHeights)]
    pub fn of_heights(
        description: Ts<RastersDescription>,
        #[wasm_bindgen(unchecked_param_type = "(tile: RastersTile) => Promise<Float32Array>")] tile: Function,
    ) -> Result<WebTerrain, Thrown> {
        let RastersDescription { coverage, has_decks } = description.to_rust()?;
        Ok(Terrain::of_rasters(Arc::new(ForeignTiles(tile)), coverage, has_decks).into())
    }

    #[wasm_bindgen(js_name = withBuildings)]
    pub fn with_buildings(
        &self,
        name: &str,
        geojson: &[u8],
        default_height: Option<f64>,
        height_field: Option<String>,
    ) -> Result<Ts<Layered>, Thrown> {
        self.built_up(Buildings::from_geojson_with_field(name, geojson, default_height, height_field.as_deref())?)
    }

    #[wasm_bindgen(js_name = withBuildingTiles)]
    pub async fn with_building_tiles(
        &self,
        tiles: Ts<BuildingTiles>,
        default_height: Option<f64>,
        stop: Promise,
    ) -> Result<Ts<Layered>, Thrown> {
        unless(stop, async {
            let BuildingTiles { url, maxzoom, from_zoom, replace_guesses } = given(tiles)?;
            let max_zoom = maxzoom.unwrap_or(BUILDINGS_ZOOM);
            let buildings = Buildings::open_tiles(&url, max_zoom, default_height, &OpenOptions::default()).await?;
            let buildings = buildings.from_zoom(from_zoom.unwrap_or(BUILDINGS_ZOOM));
            self.built_up(buildings.with_placeholders_kept(replace_guesses == Some(false)))
        })
        .await
    }

    #[wasm_bindgen(js_name = withTrees)]
    pub fn with_trees(&self, name: &str, geojson: &[u8], foliage: Ts<FoliageOptions>) -> Result<Ts<Layered>, Thrown> {
        self.planted(Trees::from_geojson(name, geojson)?, given(foliage)?)
    }

    #[wasm_bindgen(js_name = withCanopy)]
    pub fn with_canopy(&self, heights: &WebTerrain, foliage: Ts<FoliageOptions>) -> Result<Ts<Layered>, Thrown> {
        self.planted(Trees::of_canopy(heights.terrain.clone()), given(foliage)?)
    }

    /// Makes the changes that some GeoJSON proposes, or those that it marks as `existing`.
    #[wasm_bindgen(js_name = withProposal)]
    pub async fn with_proposal(&self, geojson: String, existing: bool, stop: Promise) -> Result<Ts<Layered>, Thrown> {
        unless(stop, async {
            let read = if existing { Proposal::existing_in_geojson } else { Proposal::from_geojson };
            let (changed, warnings) = self.terrain.with_proposal(&read(geojson.as_bytes())?).await?;
            layered(changed, 0, None, warnings)
        })
        .await
    }
}

impl WebTerrain {
    fn built_up(&self, buildings: Buildings) -> Result<Ts<Layered>, Thrown> {
        let (count, bounds, warnings) = (buildings.count(), buildings.bounds(), buildings.warnings().into());
        layered(self.terrain.with_buildings(buildings), count, bounds, warnings)
    }

    fn planted(&self, trees: Trees, options: FoliageOptions) -> Result<Ts<Layered>, Thrown> {
        let so_far = self.terrain.foliage();
        let leaves = options.leaves.map(|days| Foliage::parse_leaves(&days.join(",")));
        let foliage = Foliage {
            trunk: options.trunk.unwrap_or(so_far.trunk),
            transmission: options.transmission.unwrap_or(so_far.transmission),
            leaves: leaves.transpose().map_err(|reason| Thrown::new(&reason))?.or(so_far.leaves),
        };
        let (count, bounds, warnings) = (trees.count(), trees.bounds(), trees.warnings().into());
        layered(self.terrain.with_trees(trees, foliage)?, count, bounds, warnings)
    }
}
