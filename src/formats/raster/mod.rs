//! Elevation rasters as a surface. They are read piece by piece, so their size does not set the memory needed.

mod crs;
mod geotiff;
mod hgt;
mod pixels;
mod warp;

use std::{
    io::{self, BufReader, Cursor, Read, Seek},
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use glam::{DAffine2, UVec2};

use self::{
    crs::Crs,
    pixels::{ChunkCache, Window},
};
use super::FormatError;
use crate::{
    geo::{Area, Bounds, TILE_SIZE, TileId, TileRange},
    platform::offload,
    terrain::{Coverage, Surface, Task, TerrainError, Tile, TileJson},
};

/// A GeoTIFF, or an SRTM `.hgt` file, which may be zipped.
pub struct RasterFile {
    name: String,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Disk(PathBuf),
    Memory(Shared),
}

#[derive(Clone)]
struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

trait Input: Read + Seek {}
impl<T: Read + Seek> Input for T {}

impl RasterFile {
    /// The file at a path. It must stay there while it is in use.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { name: path.file_name().unwrap_or_default().to_string_lossy().into(), content: Content::Disk(path) }
    }

    /// A file that has been read. The name of an `.hgt` file says where it lies.
    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), content: Content::Memory(Shared(Arc::new(bytes))) }
    }

    fn open(&self) -> io::Result<Box<dyn Input>> {
        Ok(match &self.content {
            Content::Disk(path) => Box::new(BufReader::new(std::fs::File::open(path)?)),
            Content::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}

/// The unit of a raster's heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightUnit {
    /// Metres.
    Metres,
    /// Feet of 0.3048 m. A US survey foot is longer by 2 mm in 1,000 m.
    Feet,
}

/// What rasters may fail to say themselves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RasterOptions {
    /// `EPSG:25830` or a PROJ string. It replaces that of a GeoTIFF.
    pub crs: Option<String>,
    /// It replaces that of a GeoTIFF.
    pub unit: Option<HeightUnit>,
    /// Whether the heights are those of roofs and treetops rather than of bare ground.
    pub is_surface: bool,
}

/// What a file's header says.
struct Header {
    size: UVec2,
    /// The size of the pieces in which it is stored.
    chunk: UVec2,
    /// From columns and rows, in which a pixel's centre is at a half, to the CRS.
    placement: DAffine2,
    crs: Crs,
    format: Format,
    credit: String,
}

enum Format {
    GeoTiff(geotiff::Values),
    Hgt,
}

struct Raster {
    file: RasterFile,
    header: Header,
    area: Area,
    /// The whole raster at a low resolution, made when a coarse tile first needs it.
    overview: OnceLock<Result<Window, String>>,
}

/// One or more rasters as a [`Surface`]. Where they overlap, the first that has ground counts.
#[derive(Clone)]
pub struct Rasters(Arc<Mosaic>);

struct Mosaic {
    rasters: Vec<Raster>,
    coverage: Coverage,
    chunks: ChunkCache,
}

impl Rasters {
    /// Reads and checks the headers. The error names the file and the cause.
    pub fn open(files: Vec<RasterFile>, options: &RasterOptions) -> Result<Self, FormatError> {
        let (mut rasters, mut max_zoom, chunks) = (Vec::new(), 0, ChunkCache::default());
        for (index, file) in files.into_iter().enumerate() {
            let name = file.name.clone();
            let failed = |reason| super::invalid(format!("cannot use {name} as elevation: {reason}"));
            let header = read_header(&file, options).map_err(failed)?;
            let (area, zoom) = warp::locate(&header).map_err(failed)?;
            let raster = Raster { file, header, area, overview: OnceLock::new() };
            // Decoding one piece shows at once whether the rest can be.
            chunks.window(index, &raster, 0, (UVec2::ZERO, UVec2::ONE)).map_err(failed)?;
            max_zoom = zoom.clamp(max_zoom, TileJson::MAX_ZOOM);
            rasters.push(raster);
        }
        let bounds = rasters.iter().map(|raster| Bounds::of(raster.area)).reduce(Bounds::union);
        let (Some(bounds), Some(first)) = (bounds, rasters.first()) else {
            return Err(super::invalid("no raster was given"));
        };
        let coverage = Coverage {
            name: match rasters.len() - 1 {
                0 => first.file.name.clone(),
                more => format!("{} and {more} more", first.file.name),
            },
            attribution: first.header.credit.replace('&', "&amp;").replace('<', "&lt;"),
            center: Some(bounds.view()),
            bounds: Some(bounds),
            max_zoom,
            has_walls: max_zoom >= Coverage::ZOOM_OF_WALLS,
            is_surface: options.is_surface,
            ..Coverage::default()
        };
        Ok(Self(Arc::new(Mosaic { rasters, coverage, chunks })))
    }

    /// The zoom whose texels are just smaller than the finest pixels. The coverage reaches two zooms further.
    pub fn pixel_zoom(&self) -> u8 {
        self.0.coverage.max_zoom.saturating_sub(warp::EXTRA_ZOOMS)
    }

    /// For each raster, the tiles at `zoom` that it touches.
    pub fn ranges(&self, zoom: u8) -> impl Iterator<Item = TileRange> {
        self.0.rasters.iter().map(move |raster| TileRange::covering(raster.area, zoom))
    }

    /// The heights of a tile at any zoom: interpolated where pixels are larger than texels, and averaged where not.
    pub fn make_tile(&self, id: TileId) -> Result<Tile, TerrainError> {
        let mut heights = vec![f32::NAN; TILE_SIZE * TILE_SIZE];
        for (index, raster) in self.0.rasters.iter().enumerate() {
            let window = |level, corners| self.0.chunks.window(index, raster, level, corners);
            let drawn = warp::draw(raster, id, &mut heights, window);
            drawn.map_err(|reason| TerrainError::of_source(&raster.file.name, reason))?;
        }
        Ok(Tile::new(heights))
    }
}

impl Surface for Rasters {
    fn coverage(&self) -> &Coverage {
        &self.0.coverage
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        let rasters = self.clone();
        Box::pin(offload(move || rasters.make_tile(id).map(|tile| Some(Arc::new(tile)))))
    }
}

fn read_header(file: &RasterFile, options: &RasterOptions) -> Result<Header, String> {
    let mut magic = Vec::new();
    file.open().and_then(|input| input.take(4).read_to_end(&mut magic)).map_err(|error| error.to_string())?;
    match magic[..] {
        [b'P', b'K', 3, 4] => hgt::header(file),
        _ if file.name.to_lowercase().ends_with(".hgt") => hgt::header(file),
        [b'I', b'I', 42 | 43, 0] | [b'M', b'M', 0, 42 | 43] => geotiff::header(file, options),
        [0xff, 0xd8, ..] | [0x89, b'P', b'N', b'G'] | [b'R', b'I', b'F', b'F'] => {
            Err("it is a picture, not heights; give a GeoTIFF or an SRTM .hgt file".into())
        }
        [] => Err("it is empty".into()),
        _ => Err("it is neither a GeoTIFF nor an SRTM .hgt file; convert it with `gdal_translate IN OUT.tif`".into()),
    }
}
