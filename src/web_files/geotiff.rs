//! GeoTIFFs of results, and the grids that those lie on.

use glam::{DAffine2, DVec2, UVec2};
use wasm_bindgen::prelude::*;

use crate::{
    formats::{CogWriter, Labels, OwnGrid, RasterFile, full_text},
    geo::{Band, Bounds, Grid},
};

#[wasm_bindgen]
pub struct WebGrid(OwnGrid);

#[wasm_bindgen]
impl WebGrid {
    #[wasm_bindgen(js_name = ofFile)]
    pub fn of_file(name: &str, bytes: Vec<u8>) -> Result<WebGrid, JsError> {
        Ok(Self(OwnGrid::of_file(&RasterFile::in_memory(name, bytes))?))
    }

    /// `transform` is GDAL's geotransform.
    #[wasm_bindgen(js_name = ofCrs)]
    pub fn of_crs(width: u32, height: u32, transform: &[f64], crs: &str) -> Result<WebGrid, JsError> {
        let &[x, a, b, y, c, d] = transform else { return Err(JsError::new("a transform needs six numbers")) };
        Ok(Self(OwnGrid::new(UVec2::new(width, height), DAffine2::from_cols_array(&[a, c, b, d, x, y]), crs)?))
    }

    #[wasm_bindgen(js_name = ofText)]
    pub fn of_text(text: &str) -> Result<WebGrid, JsError> {
        OwnGrid::from_text(text).map(Self).ok_or_else(|| JsError::new("the grid is not one that sunRaster gave"))
    }

    #[wasm_bindgen(getter)]
    pub fn text(&self) -> String {
        self.0.to_text()
    }

    #[wasm_bindgen(getter)]
    pub fn width(&self) -> u32 {
        self.0.size().x
    }

    #[wasm_bindgen(getter)]
    pub fn height(&self) -> u32 {
        self.0.size().y
    }

    #[wasm_bindgen(getter)]
    pub fn transform(&self) -> Vec<f64> {
        let [a, c, b, d, x, y] = self.0.placement().to_cols_array();
        vec![x, a, b, y, c, d]
    }

    #[wasm_bindgen(getter)]
    pub fn warning(&self) -> Option<String> {
        self.0.warning().map(Into::into)
    }

    #[wasm_bindgen(js_name = toLonLat)]
    pub fn to_lon_lat(&self, x: f64, y: f64) -> Option<Vec<f64>> {
        self.0.to_lon_lat(DVec2::new(x, y)).map(|place| vec![place.lon, place.lat])
    }
}

/// A `grid` replaces the `bounds`. `texts` are the description, the credit, and then the name and the unit of each band.
#[wasm_bindgen(js_name = writeGeoTiff)]
pub fn write_geotiff(
    bounds: &[f64],
    width: u32,
    grid: Option<String>,
    samples: &[f32],
    texts: Vec<String>,
) -> Result<Vec<u8>, JsError> {
    let (&[west, south, east, north], [description, credit, bands @ ..], 1..) = (bounds, &texts[..], width) else {
        return Err(JsError::new("a raster needs four bounds and a width"));
    };
    let bands: Vec<_> = bands.as_chunks().0.iter().cloned().map(|[name, unit]| Band { name, unit }).collect();
    let height = (samples.len() / bands.len().max(1)) as u32 / width;
    let georeference = match grid {
        Some(text) => WebGrid::of_text(&text)?.0.georeference().clone(),
        None => Grid::new(Bounds::new(west, south, east, north)?, width, height).into(),
    };
    let labels = Labels { bands: &bands, description, credit: &full_text(credit), software: Labels::SHADECAST };
    Ok(CogWriter::whole(georeference, samples, &labels)?)
}
