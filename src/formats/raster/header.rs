//! From a file to all that it takes to read its heights.

use std::{io::Read, sync::Arc};

use glam::{DAffine2, UVec2};

use super::{
    ForeignRaster, Input, RasterFile,
    ascii_grid::{self, AsciiGrid},
    band::Band,
    census::Census,
    facts::{Facts, Values},
    geotiff::{Mask, Tiff},
    hgt, sidecars,
};
use crate::formats::{
    FormatError,
    crs::{Crs, Definition, REMEDY},
    invalid,
};

enum Format {
    GeoTiff(Band),
    AsciiGrid(AsciiGrid),
    Hgt,
    Foreign(Arc<ForeignRaster>),
}

/// A raster whose facts may still be filled in.
pub struct Described {
    pub file: RasterFile,
    pub facts: Facts,
    size: UVec2,
    /// The error is why it holds no heights, which is of no matter to its grid.
    format: Result<(Format, Option<Mask>), String>,
}

/// A raster that is ready to be read.
pub struct Header {
    pub file: RasterFile,
    pub size: UVec2,
    /// The size of the pieces in which it is stored.
    pub chunk: UVec2,
    /// From columns and rows, in which a pixel's centre is at a half, to the CRS.
    pub placement: DAffine2,
    pub crs: Crs,
    pub credit: String,
    format: Format,
    mask: Option<Mask>,
    values: Values,
}

pub fn unusable(name: &str, reason: &str) -> String {
    format!("cannot use {name} as elevation: {reason}")
}

impl Described {
    pub fn read(file: RasterFile) -> Result<Self, String> {
        let mut head = Vec::new();
        file.content.open()?.take(64).read_to_end(&mut head).map_err(|error| error.to_string())?;
        let (size, own, format) = match (&file.foreign, &head[..]) {
            (Some(raster), _) => {
                raster.open().map(|(size, facts)| (size, facts, Ok((Format::Foreign(raster.clone()), None))))?
            }
            _ if head.starts_with(b"PK\x03\x04") || file.name.to_lowercase().ends_with(".hgt") => {
                hgt::open(&file).map(|(size, facts)| (size, facts, Ok((Format::Hgt, None))))?
            }
            (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => {
                let mut tiff = Tiff::open(&file.content)?;
                (tiff.size()?, tiff.facts()?, tiff.heights().map(|(band, mask)| (Format::GeoTiff(band), mask)))
            }
            _ if ascii_grid::begins(&head) => ascii_grid::open(&file.content)
                .map(|(grid, facts)| (grid.size, facts, Ok((Format::AsciiGrid(grid), None))))?,
            (_, [0xff, 0xd8, ..] | [0x89, b'P', b'N', b'G', ..] | [b'R', b'I', b'F', b'F', ..]) => {
                return Err("it is a picture, not heights; give a GeoTIFF, an ASCII grid or an SRTM .hgt file".into());
            }
            (_, []) => return Err("it is empty".into()),
            _ => {
                let remedy = "convert it with `gdal_translate IN OUT.tif`";
                return Err(format!("it is neither a GeoTIFF, an ASCII grid nor an SRTM .hgt file; {remedy}"));
            }
        };
        let mut facts = sidecars::complete(&file, own)?;
        facts.crs = file.crs.as_deref().map(Definition::parse).or(facts.crs);
        facts.unit = file.unit.map(|unit| Ok(unit.metres())).or(facts.unit);
        Ok(Self { file, facts, size, format })
    }

    /// Whether its format settles its CRS and its unit, so that no option can be meant for it.
    pub fn is_settled(&self) -> bool {
        matches!(self.format, Ok((Format::Hgt, _)))
    }

    /// Its size, its placement and its CRS. `failed` makes a message of a reason.
    pub fn grid(&self, failed: impl Fn(&str) -> String) -> Result<(UVec2, DAffine2, Crs), FormatError> {
        let nowhere = "it is a TIFF that does not say where it lies; export it as a GeoTIFF, or give its world file";
        let placement = self.facts.placement.ok_or_else(|| invalid(failed(nowhere)))?;
        let definition = self.facts.crs.clone().unwrap_or_else(|| Err(format!("it names no CRS; {REMEDY}")));
        let crs = definition.and_then(|own| own.around(placement.transform_point2(self.size.as_dvec2() / 2.0)));
        Ok((self.size, placement, crs.map_err(|reason| FormatError::Crs(failed(&reason)))?))
    }

    pub fn finish(self) -> Result<Header, FormatError> {
        let failed = |reason: &str| unusable(&self.file.name, reason);
        let grid = self.grid(failed);
        let (format, own_mask) = self.format.map_err(|reason| invalid(failed(&reason)))?;
        let (size, placement, crs) = grid?;
        if self.facts.needs_unit() {
            let reason = "its CRS is in feet, and it does not say whether its heights are too; give their unit";
            return Err(FormatError::HeightUnit(failed(reason)));
        }
        let mask = own_mask.or(sidecars::mask(&self.file).map_err(|reason| invalid(failed(&reason)))?);
        if mask.as_ref().is_some_and(|mask| mask.0.size != size) {
            return Err(invalid(failed("its mask has another size")));
        }
        let chunk = match &format {
            Format::GeoTiff(band) => band.chunk,
            Format::AsciiGrid(grid) => grid.chunk,
            Format::Hgt => size,
            Format::Foreign(raster) => raster.chunk,
        };
        let (values, credit) = (self.facts.values(), self.facts.credit.unwrap_or_default());
        Ok(Header { file: self.file, size, chunk, placement, crs, credit, format, mask, values })
    }
}

impl Header {
    /// The heights in metres of the piece that begins at `origin`, with NaN for voids. `input` is the open file.
    pub fn read(&self, input: &mut dyn Input, origin: UVec2) -> Result<Vec<f32>, String> {
        let (size, metres) = (self.chunk.min(self.size - origin), |stored| self.values.metres(stored));
        let mut heights = match &self.format {
            Format::GeoTiff(band) => band.read(input, origin, metres),
            Format::AsciiGrid(grid) => grid.read(input, origin, metres),
            Format::Hgt => hgt::read(&self.file, size, metres),
            Format::Foreign(raster) => {
                (raster.read)(origin, size).map(|stored| stored.into_iter().map(|at| metres(at.into())).collect())
            }
        }?;
        if heights.len() != size.element_product() as usize {
            return Err("it changed while it was read".into());
        }
        self.mask.iter().try_for_each(|mask| mask.hide(&mut heights, origin, size))?;
        // Such a raster is not read before it is needed, so this is the first look at its numbers.
        if let Format::Foreign(_) = self.format {
            let mut census = Census::default();
            census.add(&heights);
            census.finding().filter(|_| !census.has_ground() || census.is_in_another_unit()).map_or(Ok(()), Err)?;
        }
        Ok(heights)
    }
}
