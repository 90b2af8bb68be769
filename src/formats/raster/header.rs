//! From a file to all that it takes to read its heights.

use std::{io::Read, sync::Arc};

use glam::{DAffine2, UVec2};

use super::{
    ForeignRaster, RasterFile,
    ascii_grid::{self, AsciiGrid},
    band::Band,
    census::Census,
    cloud::CloudFile,
    facts::{Facts, Values},
    geotiff::{Mask, Tiff},
    hgt,
    input::Input,
    sidecars,
};
use crate::formats::{
    FileInfo, FormatError,
    crs::{Crs, Definition},
    invalid,
};

/// The most pixels of a raster on a server, or else of its coarsest copy. All of them are fetched for a far view.
const MAX_FETCHED_WHOLE: u64 = 1 << 26;

enum Format {
    GeoTiff(Band),
    AsciiGrid(AsciiGrid),
    Hgt,
    Foreign(Arc<ForeignRaster>),
    /// Its heights are those of a [`Cloud`](super::cloud::Cloud).
    Cloud(CloudFile),
}

/// A raster whose facts may still be filled in.
pub struct Described {
    pub file: RasterFile,
    pub facts: Facts,
    size: UVec2,
    /// The error is why it holds no heights, which is of no matter to its grid.
    format: Result<(Format, Option<Mask>), String>,
    /// Those of a GeoTIFF on a server. On a disk, exact means are made instead.
    overviews: Vec<(Band, Option<Mask>)>,
}

/// A raster that is ready to be read.
pub struct Header {
    pub file: RasterFile,
    pub size: UVec2,
    /// The size of the pieces in which it is stored.
    pub chunk: UVec2,
    /// From columns and rows, in which a pixel's centre is at a half, to the CRS.
    pub placement: DAffine2,
    pub crs: Arc<Crs>,
    pub credit: String,
    /// Its format, its CRS and its units.
    pub about: FileInfo,
    /// Its overviews, from the finest on.
    pub coarser: Vec<Header>,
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
        let mut overviews = Vec::new();
        let (size, own, format) = match (&file.foreign, &head[..]) {
            (Some(raster), _) => {
                raster.open().map(|(size, facts)| (size, facts, Ok((Format::Foreign(raster.clone()), None))))?
            }
            _ if CloudFile::begins(&head) => CloudFile::open(&file.content, &head)
                .map(|(cloud, facts)| (UVec2::ZERO, facts, Ok((Format::Cloud(cloud), None))))?,
            _ if head.starts_with(b"PK\x03\x04") || file.name.to_lowercase().ends_with(".hgt") => {
                hgt::open(&file).map(|(size, facts)| (size, facts, Ok((Format::Hgt, None))))?
            }
            (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => {
                let mut tiff = Tiff::open(&file.content)?;
                if file.content.is_remote() {
                    overviews = tiff.overviews()?;
                }
                (tiff.size()?, tiff.facts()?, tiff.heights().map(|(band, mask)| (Format::GeoTiff(band), mask)))
            }
            _ if head.trim_ascii_start().starts_with(b"<VRTDataset") || file.name.to_lowercase().ends_with(".vrt") => {
                return Err("it is a VRT, which only GDAL reads; give it to the Python package as \
                            `shadecast.Terrain(dem=\"FILE.vrt\")`, or give the folder of its rasters"
                    .into());
            }
            (_, [_, ..]) if file.content.is_remote() => {
                return Err("it is neither a GeoTIFF nor COPC; download it".into());
            }
            _ if ascii_grid::begins(&head) => ascii_grid::open(&file.content)
                .map(|(grid, facts)| (grid.size, facts, Ok((Format::AsciiGrid(grid), None))))?,
            (_, [0xff, 0xd8, ..] | [0x89, b'P', b'N', b'G', ..] | [b'R', b'I', b'F', b'F', ..]) => {
                return Err("it is a picture, not heights; give a GeoTIFF, an ASCII grid or an SRTM .hgt file".into());
            }
            (_, []) => return Err("it is empty".into()),
            _ => {
                let remedy = "convert it with `gdal_translate IN OUT.tif`";
                return Err(format!(
                    "it is neither a GeoTIFF, an ASCII grid, an SRTM .hgt file nor LAS or LAZ; {remedy}"
                ));
            }
        };
        let mut facts = sidecars::complete(&file, own)?;
        facts.crs = file.crs.as_deref().map(Definition::parse).or(facts.crs);
        facts.unit = file.unit.map(|unit| Ok(unit.metres())).or(facts.unit);
        Ok(Self { file, facts, size, format, overviews })
    }

    pub fn is_cloud(&self) -> bool {
        matches!(self.format, Ok((Format::Cloud(_), _)))
    }

    pub fn into_cloud(self) -> Option<(RasterFile, Facts, CloudFile)> {
        if let Ok((Format::Cloud(cloud), _)) = self.format { Some((self.file, self.facts, cloud)) } else { None }
    }

    /// Whether its format settles its CRS and its unit, so that no option can be meant for it.
    pub fn is_settled(&self) -> bool {
        matches!(self.format, Ok((Format::Hgt | Format::Cloud(CloudFile::Gridded(..)), _)))
    }

    /// Its size, its placement and its CRS. `failed` makes a message of a reason.
    pub fn grid(&self, failed: impl Fn(&str) -> String) -> Result<(UVec2, DAffine2, Crs), FormatError> {
        let nowhere = "it is a TIFF that does not say where it lies; export it as a GeoTIFF, or give its world file";
        let nowhere = if self.is_cloud() {
            "it is a point cloud, and not a raster; give it as a layer of its own"
        } else {
            nowhere
        };
        let placement = self.facts.placement.filter(|_| !self.is_cloud()).ok_or_else(|| invalid(failed(nowhere)))?;
        let crs = self.facts.crs_around(placement.transform_point2(self.size.as_dvec2() / 2.0));
        Ok((self.size, placement, crs.map_err(|reason| FormatError::Crs(failed(&reason)))?))
    }

    pub fn finish(self) -> Result<Header, FormatError> {
        let failed = |reason: &str| unusable(&self.file.name, reason);
        let grid = self.grid(failed);
        let (format, own_mask) = self.format.map_err(|reason| invalid(failed(&reason)))?;
        let (size, placement, crs) = grid?;
        self.facts.check_unit().map_err(|reason| FormatError::HeightUnit(failed(reason)))?;
        let mask = own_mask.or(sidecars::mask(&self.file).map_err(|reason| invalid(failed(&reason)))?);
        if mask.as_ref().is_some_and(|mask| mask.0.size != size) {
            return Err(invalid(failed("its mask has another size")));
        }
        let coarsest = self.overviews.last().map_or(size, |(band, _)| band.size);
        if self.file.content.is_remote() && coarsest.as_u64vec2().element_product() > MAX_FETCHED_WHOLE {
            let reason = "it has no overviews, so all of it would be fetched; download it, or convert it with `gdal_translate -of COG`";
            return Err(invalid(failed(reason)));
        }
        let (crs_name, units) = (self.facts.definition().map(|own| own.name().into()), Some(self.facts.units(&crs)));
        let (crs, values) = (Arc::new(crs), self.facts.values());
        let header = |format: Format, mask, own: UVec2| {
            let (chunk, name) = match &format {
                Format::GeoTiff(band) => (band.chunk, "GeoTIFF"),
                Format::AsciiGrid(grid) => (grid.chunk, "Esri ASCII grid"),
                Format::Foreign(raster) => (raster.chunk, "Raster"),
                Format::Hgt | Format::Cloud(_) => (own, "SRTM"),
            };
            Header {
                file: self.file.clone(),
                size: own,
                chunk,
                placement: placement * DAffine2::from_scale(size.as_dvec2() / own.as_dvec2()),
                crs: crs.clone(),
                credit: self.facts.credit.clone().unwrap_or_default(),
                about: FileInfo {
                    format: name.into(),
                    crs: crs_name.clone(),
                    units: units.clone(),
                    ..FileInfo::default()
                },
                coarser: Vec::new(),
                format,
                mask,
                values,
            }
        };
        let coarser = self.overviews.into_iter().map(|(band, mask)| (band.size, band, mask));
        let coarser = coarser.map(|(size, band, mask)| header(Format::GeoTiff(band), mask, size)).collect();
        Ok(Header { coarser, ..header(format, mask, size) })
    }
}

impl Header {
    /// Whether nothing of it is read before it is needed.
    pub fn is_read_late(&self) -> bool {
        self.file.foreign.is_some() || self.file.content.is_remote()
    }

    /// The heights in metres of the piece that begins at `origin`, with NaN for voids. `input` is the open file.
    pub fn read(&self, input: &mut dyn Input, origin: UVec2) -> Result<Vec<f32>, String> {
        let (size, metres) = (self.chunk.min(self.size - origin), |stored| self.values.metres(stored));
        let mut heights = match &self.format {
            Format::GeoTiff(band) => band.read(input, origin, metres),
            Format::AsciiGrid(grid) => grid.read(input, origin, metres),
            Format::Hgt => hgt::read(&self.file, size, metres),
            Format::Cloud(_) => Err("a point cloud has no pieces of heights".into()),
            Format::Foreign(raster) => {
                (raster.read)(origin, size).map(|stored| stored.into_iter().map(|at| metres(at.into())).collect())
            }
        }?;
        if heights.len() != size.element_product() as usize {
            return Err("it changed while it was read".into());
        }
        self.mask.iter().try_for_each(|mask| mask.hide(&mut heights, origin, size))?;
        // This is the first look at such a raster's numbers.
        if self.is_read_late() {
            let mut census = Census::default();
            census.add(&heights);
            census.finding().filter(|_| !census.has_ground() || census.is_in_another_unit()).map_or(Ok(()), Err)?;
        }
        Ok(heights)
    }
}
