//! Reads a GeoTIFF's place on earth, its unit, and its strips or tiles.

use std::io::SeekFrom;

use glam::{DAffine2, DVec2, UVec2};
use tiff::{
    ColorType, TiffError,
    decoder::{ChunkType, Decoder, DecodingResult},
    tags::Tag,
};

use super::{Crs, Format, Header, HeightUnit, Input, RasterFile, RasterOptions, crs};

const MAX_SIDE: u32 = 1_000_000;
const MAX_PIXELS: u64 = 20_000_000_000;

/// The most pixels in one strip or tile, which is decoded whole.
const MAX_CHUNK: u64 = 1 << 25;

const REPACK: &str = "repack it with `gdal_translate -co TILED=YES -co COMPRESS=DEFLATE`";

const GDAL_METADATA: u16 = 42112;

// GeoKeys.
const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_CRS: u16 = 2048;
const PROJECTED_CRS: u16 = 3072;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;
const USER_DEFINED: u16 = 32767;

pub type Reader = Decoder<Box<dyn Input>>;

/// How stored numbers become metres.
pub struct Values {
    no_data: f64,
    scale: f64,
    offset: f64,
    /// The bytes of each chunk. One without any is all void.
    lengths: Vec<u64>,
}

pub fn reader(file: &RasterFile) -> Result<Reader, String> {
    Decoder::new(file.open().map_err(|error| error.to_string())?).map_err(explain)
}

fn explain(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(what) => format!("this kind of TIFF is not supported ({what}); {REPACK}"),
        TiffError::LimitsExceeded => "its header claims more than can be held in memory".into(),
        _ => format!("the TIFF is damaged or cut short ({error})"),
    }
}

pub fn header(file: &RasterFile, options: &RasterOptions) -> Result<Header, String> {
    let mut tiff = reader(file)?;
    let size = UVec2::from(tiff.dimensions().map_err(explain)?);
    if size.max_element() > MAX_SIDE || size.as_u64vec2().element_product() > MAX_PIXELS {
        return Err(format!(
            "it claims {} x {} pixels; the limit is a million a side and 20 billion in all",
            size.x, size.y
        ));
    }
    match tiff.colortype().map_err(explain)? {
        ColorType::Gray(8 | 16 | 32 | 64) => {}
        ColorType::Gray(bits) => return Err(format!("its samples have {bits} bits; {REPACK} and `-ot Float32`")),
        ColorType::Multiband { .. } | ColorType::GrayA(_) => {
            return Err("it has several bands; keep that of the heights with `gdal_translate -b 1`".into());
        }
        _ => return Err("it is a colour picture, not a band of heights".into()),
    }
    let (chunk, lengths) = chunks(&mut tiff, size)?;

    let keys = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let key = |id: u16| keys.chunks_exact(4).skip(1).find(|key| key[..2] == [id, 0]).map(|key| key[3]);
    let mut text = |tag| tiff.get_tag_ascii_string(tag).unwrap_or_default();
    let [citation, metadata, no_data, credit] =
        [Tag::GeoAsciiParamsTag, Tag::Unknown(GDAL_METADATA), Tag::GdalNodata, Tag::Copyright].map(&mut text);
    let placement = placement(&mut tiff, key(RASTER_TYPE) == Some(2))?;

    let projected = key(MODEL_TYPE).is_some_and(|model| model != 2) || key(PROJECTED_CRS).is_some();
    let crs = match (&options.crs, key(if projected { PROJECTED_CRS } else { GEOGRAPHIC_CRS })) {
        (Some(given), _) => Crs::parse(given)?,
        (None, Some(code @ 1..USER_DEFINED)) => Crs::parse(&format!("EPSG:{code}"))?,
        (None, code) => {
            return Err(
                match citation.split('|').next().filter(|name| !name.is_empty()).or(code.and(Some("unnamed"))) {
                    Some(name) => format!("its CRS, {:?}, has no EPSG code; {}", format!("{name:.80}"), crs::REMEDY),
                    None => format!("it names no CRS; {}", crs::REMEDY),
                },
            );
        }
    };

    // GDAL keeps a band's unit, scale and offset in XML: <Item name="SCALE" sample="0" role="scale">0.1</Item>.
    let item = |role: &str| Some(metadata.split_once(&format!("role=\"{role}\">"))?.1.split_once('<')?.0.trim());
    let unit = match options.unit.or_else(|| stated_unit(item("unittype"), key(VERTICAL_UNITS), key(VERTICAL_CRS))) {
        Some(HeightUnit::Feet) => 0.3048,
        None if crs.is_in_feet() => {
            return Err(
                "its CRS is in feet, and it does not say whether its heights are too; give their unit (--z-unit)"
                    .into(),
            );
        }
        _ => 1.0,
    };
    let number = |role: &str, otherwise: f64| item(role).and_then(|text| text.parse().ok()).unwrap_or(otherwise) * unit;
    let no_data = no_data.trim().parse().unwrap_or(f64::NAN);
    let values = Values { no_data, scale: number("scale", 1.0), offset: number("offset", 0.0), lengths };
    Ok(Header { size, chunk, placement, crs, format: Format::GeoTiff(values), credit })
}

/// The size of a chunk and the bytes of each, once it is clear that the file holds them all.
fn chunks(tiff: &mut Reader, size: UVec2) -> Result<(UVec2, Vec<u64>), String> {
    let (chunk, tags) = match tiff.get_chunk_type() {
        ChunkType::Strip => (UVec2::from(tiff.chunk_dimensions()).min(size), [Tag::StripOffsets, Tag::StripByteCounts]),
        ChunkType::Tile => (tiff.chunk_dimensions().into(), [Tag::TileOffsets, Tag::TileByteCounts]),
    };
    if !(1..=MAX_CHUNK).contains(&chunk.as_u64vec2().element_product()) {
        return Err(format!("it claims pieces of {} x {} pixels, which are too large; {REPACK}", chunk.x, chunk.y));
    }
    let [offsets, lengths] = tags.map(|tag| tiff.get_tag_u64_vec(tag).map_err(explain));
    let (offsets, lengths) = (offsets?, lengths?);
    let needed = offsets.iter().zip(&lengths).map(|(offset, length)| offset.saturating_add(*length)).max();
    let held = tiff.inner().seek(SeekFrom::End(0)).map_err(|error| error.to_string())?;
    match needed {
        Some(needed) if needed > held => Err(format!("it is cut short: it has {held} of {needed} bytes")),
        _ => Ok((chunk, lengths)),
    }
}

fn placement(tiff: &mut Reader, pixel_is_point: bool) -> Result<DAffine2, String> {
    let tags = [Tag::ModelTransformationTag, Tag::ModelTiepointTag, Tag::ModelPixelScaleTag];
    let [matrix, tie, scale] = tags.map(|tag| tiff.get_tag_f64_vec(tag).unwrap_or_default());
    let placement = match (&matrix[..], &tie[..], &scale[..]) {
        (_, &[column, row, _, x, y, _], &[across, down, ..]) => {
            DAffine2::from_translation(DVec2::new(x, y))
                * DAffine2::from_scale(DVec2::new(across, -down))
                * DAffine2::from_translation(-DVec2::new(column, row))
        }
        (&[a, b, _, x, c, d, _, y, ..], ..) => DAffine2::from_cols_array(&[a, c, b, d, x, y]),
        _ => return Err("it is a TIFF that does not say where it lies; export it as a GeoTIFF".into()),
    };
    Ok(placement * DAffine2::from_translation(DVec2::splat(if pixel_is_point { -0.5 } else { 0.0 })))
}

fn stated_unit(name: Option<&str>, units: Option<u16>, crs: Option<u16>) -> Option<HeightUnit> {
    /// The EPSG codes of heights in feet: NGVD29, Poolbeg, NAVD88 twice, and mean sea level twice.
    const IN_FEET: [u16; 6] = [5702, 5754, 6360, 8228, 8050, 8052];
    let name = name.unwrap_or_default().to_ascii_lowercase();
    match (units, crs) {
        _ if ["ft", "foot", "feet"].iter().any(|word| name.contains(word)) => Some(HeightUnit::Feet),
        _ if name == "m" || name.starts_with("met") => Some(HeightUnit::Metres),
        (Some(9002 | 9003), _) => Some(HeightUnit::Feet),
        (None, Some(code)) if IN_FEET.contains(&code) => Some(HeightUnit::Feet),
        (Some(9001), _) | (None, Some(1..USER_DEFINED)) => Some(HeightUnit::Metres),
        _ => None,
    }
}

impl Values {
    /// The `count` heights of a chunk in metres, with NaN for voids.
    pub fn read(&self, tiff: &mut Reader, chunk: u32, count: usize) -> Result<Vec<f32>, String> {
        if self.lengths.get(chunk as usize) == Some(&0) {
            return Ok(vec![f32::NAN; count]);
        }
        let heights = match tiff.read_chunk(chunk).map_err(explain)? {
            DecodingResult::U8(samples) => self.metres(samples, f64::from),
            DecodingResult::U16(samples) => self.metres(samples, f64::from),
            DecodingResult::U32(samples) => self.metres(samples, f64::from),
            DecodingResult::U64(samples) => self.metres(samples, |sample| sample as f64),
            DecodingResult::I8(samples) => self.metres(samples, f64::from),
            DecodingResult::I16(samples) => self.metres(samples, f64::from),
            DecodingResult::I32(samples) => self.metres(samples, f64::from),
            DecodingResult::I64(samples) => self.metres(samples, |sample| sample as f64),
            DecodingResult::F16(samples) => self.metres(samples, f64::from),
            DecodingResult::F32(samples) => self.metres(samples, f64::from),
            DecodingResult::F64(samples) => self.metres(samples, f64::from),
        };
        if heights.len() == count { Ok(heights) } else { Err("the TIFF is damaged: its pieces do not fit".into()) }
    }

    fn metres<T>(&self, samples: Vec<T>, number: impl Fn(T) -> f64) -> Vec<f32> {
        // No-data is written as text, with the digits of a single or of a double.
        let height = |value: f64| match value as f32 == self.no_data as f32 {
            true => f32::NAN,
            false => (value * self.scale + self.offset) as f32,
        };
        samples.into_iter().map(number).map(height).collect()
    }
}
