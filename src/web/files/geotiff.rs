//! GeoTIFFs of results, and the grids that those lie on.

use glam::{DAffine2, DVec2, UVec2};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{
    formats::{CogWriter, Labels, OwnGrid, RasterFile, full_text, qgis_style},
    geo::Bounds,
    sight::Assumption,
    sight::{Band, Grid},
    web::{records::RasterBand, thrown::Thrown, values::given},
};

/// A grid as a GeoTIFF states it.
#[derive(Serialize, Deserialize, Tsify)]
pub struct GridOnFile {
    width: u32,
    height: u32,
    /// GDAL's geotransform.
    transform: Vec<f64>,
    /// The CRS, in a form that may change.
    #[tsify(type = "object")]
    georeference: GridCrs,
    /// Why its cells may lie off their places.
    #[tsify(optional)]
    warning: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct GridCrs {
    definition: String,
    /// The GeoKey directory, and the numbers and the text that it points into.
    geo_keys: (Vec<u16>, Vec<f64>, String),
}

impl GridOnFile {
    fn of(grid: &OwnGrid) -> Self {
        let [a, c, b, d, x, y] = grid.placement().to_cols_array();
        Self {
            width: grid.size().x,
            height: grid.size().y,
            transform: vec![x, a, b, y, c, d],
            georeference: GridCrs { definition: grid.crs_text(), geo_keys: grid.georeference().keys.clone() },
            warning: grid.warning().map(Into::into),
        }
    }

    fn into_grid(self) -> Result<OwnGrid, Thrown> {
        let GridCrs { definition, geo_keys } = self.georeference;
        let size = UVec2::new(self.width, self.height);
        Ok(OwnGrid::with_keys(size, placement_of(&self.transform)?, &definition, geo_keys)?)
    }
}

fn placement_of(geotransform: &[f64]) -> Result<DAffine2, Thrown> {
    let &[x, a, b, y, c, d] = geotransform else { return Err(Thrown::new("a transform needs six numbers")) };
    Ok(DAffine2::from_cols_array(&[a, c, b, d, x, y]))
}

#[wasm_bindgen(js_name = gridOfFile)]
pub fn grid_of_file(name: &str, bytes: Vec<u8>) -> Result<Ts<GridOnFile>, Thrown> {
    Ok(GridOnFile::of(&OwnGrid::of_file(&RasterFile::in_memory(name, bytes))?).into_ts()?)
}

/// `transform` is GDAL's geotransform.
#[wasm_bindgen(js_name = gridInCrs)]
pub fn grid_in_crs(width: u32, height: u32, transform: &[f64], crs: &str) -> Result<Ts<GridOnFile>, Thrown> {
    Ok(GridOnFile::of(&OwnGrid::new(UVec2::new(width, height), placement_of(transform)?, crs)?).into_ts()?)
}

/// The CRS of a grid, for the answers' module, which has no projections of its own.
#[wasm_bindgen]
pub struct WebProjection(OwnGrid);

#[wasm_bindgen]
impl WebProjection {
    #[wasm_bindgen(constructor)]
    pub fn new(grid: Ts<GridOnFile>) -> Result<WebProjection, Thrown> {
        Ok(Self(given(grid)?.into_grid()?))
    }

    /// A longitude and a latitude, or nothing for coordinates that lie nowhere on earth.
    #[wasm_bindgen(js_name = toLonLat)]
    pub fn to_lon_lat(&self, x: f64, y: f64) -> Option<Vec<f64>> {
        self.0.to_lon_lat(DVec2::new(x, y)).map(|place| vec![place.lon, place.lat])
    }
}

#[derive(Deserialize, Tsify)]
pub struct RasterToWrite {
    bounds: [f64; 4],
    width: u32,
    height: u32,
    /// Replaces the bounds and the size.
    grid: Option<GridOnFile>,
    bands: Vec<RasterBand>,
    description: String,
    /// It may hold HTML.
    attribution: String,
    assumptions: Vec<Assumption>,
    warnings: Vec<String>,
}

#[wasm_bindgen(js_name = writeGeoTiff, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
pub fn write_geotiff(raster: Ts<RasterToWrite>) -> Result<Vec<u8>, Thrown> {
    let raster = given(raster)?;
    let notes = &Labels::caveats(&Assumption::line(&raster.assumptions), &raster.warnings);
    let RasterToWrite {
        bounds: [west, south, east, north], width, height, grid, bands, description, attribution, ..
    } = raster;
    let georeference = match grid {
        Some(grid) => grid.into_grid()?.georeference().clone(),
        None => Grid::new(Bounds::new(west, south, east, north)?, width, height).into(),
    };
    let cells = georeference.size.as_u64vec2().element_product();
    if let Some(RasterBand { name, values, .. }) = bands.iter().find(|band| u64::from(band.values.length()) != cells) {
        return Err(Thrown::new(&format!("the band \"{name}\" has {} values for {cells} cells", values.length())));
    }
    // The file has the bands of a cell side by side.
    let mut samples = vec![0.0; cells as usize * bands.len()];
    for (index, band) in bands.iter().enumerate() {
        let slots = samples.iter_mut().skip(index).step_by(bands.len());
        slots.zip(band.values.to_vec()).for_each(|(slot, value)| *slot = value);
    }
    let bands: Vec<_> = bands.into_iter().map(|RasterBand { name, unit, .. }| Band { name, unit }).collect();
    let credit = full_text(&attribution);
    let labels =
        Labels { bands: &bands, description: &description, credit: &credit, notes, software: Labels::SHADECAST };
    Ok(CogWriter::whole(georeference, &samples, &labels)?)
}

/// `number` is the band's place in its GeoTIFF, from 1.
#[wasm_bindgen(js_name = qgisStyle)]
pub fn style(name: String, unit: String, number: usize, values: &[f32]) -> String {
    let ends = [f32::min, f32::max].map(|pick| values.iter().copied().fold(f32::NAN, pick));
    qgis_style(&Band { name, unit }, number, ends)
}
