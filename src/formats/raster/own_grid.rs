//! The user's own grid for a result: that of a raster, or one that is spelled out.

use std::sync::Arc;

use glam::{DAffine2, DVec2, UVec2};

use super::{RasterFile, header::Described};
use crate::{
    formats::{
        FormatError, Georeference,
        crs::{Crs, Definition, GeoKeys},
        invalid,
    },
    geo::{Cells, GeoError, LonLat, Projection},
};

/// The GeoKey that says whether a cell is an area or a point, and those of a vertical CRS.
const RASTER_TYPE: u16 = 1025;
const VERTICAL: std::ops::Range<u16> = 4096..4100;

/// Cells in any CRS, both as the engine takes them and as a GeoTIFF states them.
pub struct OwnGrid {
    georeference: Georeference,
    crs: Arc<Crs>,
}

impl Projection for Crs {
    fn to_lon_lat(&self, at: DVec2) -> Option<LonLat> {
        Crs::to_lon_lat(self, at)
    }
}

impl OwnGrid {
    /// The CRS, the cells and the extent of a raster, whatever it holds. Only its header is read.
    pub fn of_file(file: &RasterFile) -> Result<Self, FormatError> {
        let failed = |reason: &str| format!("cannot use the grid of {}: {reason}", file.name);
        let raster = Described::read(file.clone()).map_err(|reason| invalid(failed(&reason)))?;
        let (size, placement, crs) = raster.grid(failed)?;
        let Some(GeoKeys { directory, doubles, citations }) = raster.facts.keys else {
            return Self::by_code(size, placement, crs).map_err(|reason| FormatError::Crs(failed(reason)));
        };
        // The keys are copied, so that whatever reads both files finds one CRS. A result's cells are areas, not heights.
        let keys = directory.as_chunks::<4>().0.iter().filter(|key| !VERTICAL.contains(&key[0]));
        let mut directory: Vec<_> =
            keys.flat_map(|&key| if key[0] == RASTER_TYPE { [RASTER_TYPE, 0, 1, 1] } else { key }).collect();
        if let count @ 1.. = directory.len() / 4 {
            directory[3] = count as u16 - 1;
        }
        let georeference =
            Georeference { size, placement: placement.to_cols_array(), keys: (directory, doubles, citations) };
        Ok(Self { georeference, crs: Arc::new(crs) })
    }

    /// So many columns and rows in a `crs` such as `EPSG:25832`. `placement` is as [`Cells::new`] takes it.
    pub fn new(size: UVec2, placement: DAffine2, crs: &str) -> Result<Self, FormatError> {
        let middle = placement.transform_point2(size.as_dvec2() / 2.0);
        let crs = Definition::parse(crs).and_then(|definition| definition.around(middle)).map_err(FormatError::Crs)?;
        Self::by_code(size, placement, crs).map_err(|reason| FormatError::Crs(reason.into()))
    }

    fn by_code(size: UVec2, placement: DAffine2, crs: Crs) -> Result<Self, &'static str> {
        let code = crs.code().and_then(|code| code.try_into().ok());
        let code =
            code.ok_or("the grid's CRS has no EPSG code; give the grid as a GeoTIFF that states its CRS itself")?;
        Ok(Self { georeference: Georeference::by_code(size, placement, code, crs.is_geographic()), crs: Arc::new(crs) })
    }

    /// For the raster engine.
    pub fn cells(&self) -> Result<Cells, GeoError> {
        Cells::new(self.size(), self.placement(), self.crs.clone())
    }

    /// For a [`CogWriter`](crate::formats::CogWriter).
    pub fn georeference(&self) -> &Georeference {
        &self.georeference
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.georeference.size
    }

    /// From columns and rows to the CRS.
    pub fn placement(&self) -> DAffine2 {
        DAffine2::from_cols_array(&self.georeference.placement)
    }

    /// The place at some coordinates.
    pub fn to_lon_lat(&self, at: DVec2) -> Option<LonLat> {
        self.crs.to_lon_lat(at)
    }

    /// Why the cells may lie more than a few metres off.
    pub fn warning(&self) -> Option<&str> {
        self.crs.doubt(0.0)
    }

    /// The CRS as [`OwnGrid::with_keys`] takes it.
    #[doc(hidden)]
    pub fn crs_text(&self) -> String {
        self.crs.text()
    }

    /// Another thread's grid, from its CRS and the GeoKeys of its [`Georeference`].
    #[doc(hidden)]
    pub fn with_keys(
        size: UVec2,
        placement: DAffine2,
        crs: &str,
        keys: (Vec<u16>, Vec<f64>, String),
    ) -> Result<Self, FormatError> {
        let georeference = Georeference { size, placement: placement.to_cols_array(), keys };
        Ok(Self { georeference, crs: Arc::new(Crs::parse(crs).map_err(FormatError::Crs)?) })
    }
}
