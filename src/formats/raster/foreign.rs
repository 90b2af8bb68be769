//! Rasters that another library holds, such as an array in Python.

use std::sync::Arc;

use glam::{DAffine2, UVec2};

use super::facts::{Facts, check_size, unit_called};
use crate::{
    formats::{FormatError, crs::Definition},
    geo::Cells,
};

/// Where the cells of a raster lie.
#[derive(Clone, Debug)]
pub struct ForeignGrid {
    /// Columns and rows.
    pub size: UVec2,
    /// As [`Cells::new`] takes it.
    pub placement: DAffine2,
    /// A code such as `EPSG:25832`, a PROJ string or WKT.
    pub crs: String,
}

impl ForeignGrid {
    /// The cells for the raster engine, and why they may lie more than a few metres off.
    pub fn cells(&self) -> Result<(Cells, Option<String>), FormatError> {
        let middle = self.placement.transform_point2(self.size.as_dvec2() / 2.0);
        let crs = Definition::parse(&self.crs).and_then(|crs| crs.around(middle)).map_err(FormatError::Crs)?;
        let doubt = crs.doubt(0.0).map(String::from);
        let cells = Cells::new(self.size, self.placement, Arc::new(crs));
        Ok((cells.map_err(|error| FormatError::Crs(error.to_string()))?, doubt))
    }
}

/// From the first column and row of a piece, and its size, to its stored numbers, row by row.
type Reader = Box<dyn Fn(UVec2, UVec2) -> Result<Vec<f32>, String> + Send + Sync>;

/// Heights that are asked for piece by piece. [`RasterFile::foreign`](super::RasterFile::foreign) opens them.
#[non_exhaustive]
pub struct ForeignRaster {
    pub(super) grid: ForeignGrid,
    pub(super) chunk: UVec2,
    pub(super) read: Reader,
    /// The stored number that stands for a void, beside NaN.
    pub no_data: Option<f64>,
    /// What stored numbers are multiplied by.
    pub scale: Option<f64>,
    /// What is added to them then.
    pub offset: Option<f64>,
    /// The name of the heights' unit, such as `m` or `US survey foot`.
    pub unit: String,
    /// Whom the data is from, as plain text.
    pub credit: String,
}

impl ForeignRaster {
    /// `read` gives the numbers of the piece that has this first column and row and this size, row by row. It is asked
    /// only for the pieces that are needed, which begin at multiples of `chunk`.
    pub fn new(
        grid: ForeignGrid,
        chunk: UVec2,
        read: impl Fn(UVec2, UVec2) -> Result<Vec<f32>, String> + Send + Sync + 'static,
    ) -> Self {
        let (chunk, read, unit, credit) = (chunk.max(UVec2::ONE), Box::new(read), String::new(), String::new());
        Self { grid, chunk, read, no_data: None, scale: None, offset: None, unit, credit }
    }

    pub(super) fn open(&self) -> Result<(UVec2, Facts), String> {
        let facts = Facts {
            placement: Some(self.grid.placement),
            crs: Some(Definition::parse(&self.grid.crs)),
            unit: unit_called(&self.unit),
            scale: self.scale,
            offset: self.offset,
            no_data: self.no_data,
            credit: Some(self.credit.clone()),
            ..Facts::default()
        };
        Ok((check_size(self.grid.size)?, facts))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use glam::DVec2;

    use super::*;
    use crate::{
        formats::{RasterFile, Rasters},
        geo::{LonLat, TileId},
    };

    #[test]
    fn an_array_in_centimetres_names_that_cause() {
        let placement = DAffine2::from_scale_angle_translation(DVec2::new(1e-3, -1e-3), 0.0, DVec2::new(0.0, 1.0));
        let grid = ForeignGrid { size: UVec2::splat(8), placement, crs: "EPSG:4326".into() };
        let raster = ForeignRaster::new(grid, UVec2::splat(8), |_, _| Ok(vec![30_000.0; 64]));
        let rasters = Rasters::open(vec![RasterFile::foreign("array", raster)], &Default::default()).unwrap();
        let tile = rasters.make_tile(TileId::containing(LonLat { lon: 0.004, lat: 0.996 }.to_mercator(), 14));
        assert!(tile.is_err_and(|error| error.to_string().contains("reach 30000 m, and no ground lies above 9,000 m")));
    }

    #[test]
    fn a_coarse_tile_reads_only_the_part_of_a_long_raster_that_it_shows() {
        let placement = DAffine2::from_scale_angle_translation(DVec2::new(1e-3, -1e-3), 0.0, DVec2::new(0.0, 1.0));
        let grid = ForeignGrid { size: UVec2::new(60_000, 64), placement, crs: "EPSG:4326".into() };
        let asked = Arc::new(Mutex::new(Vec::new()));
        let mut raster = ForeignRaster::new(grid, UVec2::splat(512), {
            let asked = asked.clone();
            move |origin, size| {
                asked.lock().unwrap().push(origin.x);
                Ok(vec![1000.0; size.element_product() as usize])
            }
        });
        raster.unit = "ft".into();
        let rasters = Rasters::open(vec![RasterFile::foreign("strip", raster)], &Default::default()).unwrap();
        let tile = rasters.make_tile(TileId::containing(LonLat { lon: 30.0, lat: 0.97 }.to_mercator(), 7)).unwrap();
        assert!((tile.highest() - 304.8).abs() < 0.01);
        assert!(asked.lock().unwrap().iter().all(|column| (26_000..33_000).contains(column)), "{asked:?}");
    }
}
