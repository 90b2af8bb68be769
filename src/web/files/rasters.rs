//! Rasters and point clouds, in memory or on a server, and the worldwide canopy.

use std::sync::Arc;

use js_sys::Function;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{
    formats::{FileInfo, HeightUnit, Progress, RasterFile, RasterOptions, Rasters, WorldCanopy},
    terrain::{OpenOptions, Surface, town::RasterTiles},
    web::{
        records::{RastersDescription, RastersTile},
        thrown::Thrown,
        values::given,
    },
};

#[wasm_bindgen]
#[derive(Default)]
pub struct WebRasterFiles(Vec<RasterFile>);

#[wasm_bindgen]
impl WebRasterFiles {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.push(RasterFile::in_memory(name, bytes));
    }

    /// Adds a cloud-optimised GeoTIFF or COPC.
    pub async fn fetch(&mut self, url: String) -> Result<(), Thrown> {
        self.0.push(RasterFile::open(url, &OpenOptions::default()).await?);
        Ok(())
    }

    /// A canopy has level pixels.
    pub fn open(
        self,
        crs: Option<String>,
        unit: Option<Ts<HeightUnit>>,
        is_surface: bool,
        is_canopy: bool,
        #[wasm_bindgen(unchecked_param_type = "(share: number) => void")] progress: Function,
    ) -> Result<WebRasters, Thrown> {
        let unit = unit.map(given).transpose()?;
        let progress = Progress::new(move |share| drop(progress.call1(&JsValue::UNDEFINED, &share.into())));
        let rasters = Rasters::open(self.0, &RasterOptions { crs, unit, is_surface, progress, ..Default::default() })?;
        let description =
            RastersDescription { coverage: rasters.coverage_of_parts(), has_decks: rasters.may_have_decks() };
        let (info, warnings) = (rasters.info(), rasters.warnings().into());
        Ok(WebRasters::new(if is_canopy { rasters.stepped() } else { rasters }, description, info, warnings))
    }
}

#[wasm_bindgen]
pub struct WebRasters {
    tiles: Arc<dyn RasterTiles>,
    description: RastersDescription,
    info: FileInfo,
    warnings: Vec<String>,
}

impl WebRasters {
    fn new(
        tiles: impl RasterTiles + 'static,
        description: RastersDescription,
        info: FileInfo,
        warnings: Vec<String>,
    ) -> Self {
        Self { tiles: Arc::new(tiles), description, info, warnings }
    }
}

#[wasm_bindgen]
impl WebRasters {
    /// The worldwide canopy, if that is what an address names.
    #[wasm_bindgen(js_name = worldCanopy)]
    pub fn world_canopy(address: &str) -> Result<Option<WebRasters>, Thrown> {
        let Some(canopy) = WorldCanopy::at(address, &OpenOptions::default()).transpose()? else { return Ok(None) };
        let description = RastersDescription { coverage: canopy.coverage().clone(), has_decks: false };
        Ok(Some(Self::new(canopy, description, FileInfo::default(), vec![WorldCanopy::WARNING.into()])))
    }

    pub fn description(&self) -> Result<Ts<RastersDescription>, Thrown> {
        Ok(self.description.into_ts()?)
    }

    pub fn info(&self) -> Result<Ts<FileInfo>, Thrown> {
        Ok(self.info.into_ts()?)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    /// The heights of a tile, and then its cover if it has any.
    pub async fn tile(&self, tile: Ts<RastersTile>) -> Result<Vec<f32>, Thrown> {
        let RastersTile { part, grid, id } = tile.to_rust()?;
        let tile = self.tiles.tile_of(part, grid, id).await.map_err(|error| Thrown::new(&error.reason()))?;
        Ok([tile.heights(), tile.cover().unwrap_or_default()].concat())
    }
}
