//! What a GeoTIFF says of itself, and where it keeps its heights and its mask.

use std::{cmp::Reverse, io::SeekFrom};

use glam::{DAffine2, DVec2, UVec2};
use tiff::{
    TiffError,
    decoder::Decoder,
    tags::{ByteOrder, Tag},
};

use super::{
    band::{Band, REPACK},
    facts::{Facts, check_size, unit_called},
    file::Content,
    input::Input,
};
use crate::formats::crs::GeoKeys;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// The most bytes of a text that are read, and the most images that are searched for masks and overviews.
const MAX_TEXT: u64 = 1 << 22;
const MAX_IMAGES: usize = 64;

/// The kinds of image, which add up.
const OVERVIEW: u32 = 1;
const FULL_SIZE_MASK: u32 = 4;

/// The units of what the first release wrote, which does not name itself.
const OWN_UNITS: [&str; 4] = ["hours", "share of the sun's disc", "255 sun, 0 shade", "1 sun, 0 shade"];

pub struct Tiff {
    decoder: Decoder<Box<dyn Input>>,
    content: Content,
    length: u64,
}

/// A band that is zero where there are no heights, and the file that it is in.
pub struct Mask(pub Band, pub Content);

pub fn explain(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(what) => format!("this kind of TIFF is not supported ({what}); {REPACK}"),
        TiffError::LimitsExceeded => "its header claims more than can be held in memory".into(),
        _ => format!("the TIFF is damaged or cut short ({error})"),
    }
}

impl Tiff {
    pub fn open(content: &Content) -> Result<Self, String> {
        let mut decoder = Decoder::new(content.open()?).map_err(explain)?;
        let length = decoder.inner().seek(SeekFrom::End(0)).map_err(|error| error.to_string())?;
        Ok(Self { decoder, content: content.clone(), length })
    }

    pub fn size(&mut self) -> Result<UVec2, String> {
        check_size(self.decoder.dimensions().map_err(explain)?.into())
    }

    /// TIFF's texts are meant to be ASCII. What is more than that is UTF-8 or, from older programs, Latin-1.
    fn text(&mut self, tag: Tag) -> Result<String, String> {
        let mut tags = self.decoder.image_ifd();
        let mut bytes = vec![0; tags.find_entry(tag).map_or(0, |entry| entry.count().min(MAX_TEXT) as usize)];
        tags.find_tag_bytes(tag, &mut bytes, 0).map_err(explain)?;
        bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| encoding_rs::mem::decode_latin1(error.as_bytes()).into()))
    }

    /// A list of numbers, which is empty if the tag is absent, and an error if it is damaged.
    fn numbers(&mut self, tag: Tag) -> Result<Vec<f64>, String> {
        self.decoder
            .find_tag(tag)
            .and_then(|value| value.map_or(Ok(Vec::new()), |value| value.into_f64_vec()))
            .map_err(explain)
    }

    fn integers(&mut self, tag: Tag) -> Result<Vec<u16>, String> {
        Ok(self.decoder.find_tag_unsigned_vec(tag).map_err(explain)?.unwrap_or_default())
    }

    pub fn facts(&mut self) -> Result<Facts, String> {
        let keys = GeoKeys {
            directory: self.integers(Tag::GeoKeyDirectoryTag)?,
            doubles: self.numbers(Tag::GeoDoubleParamsTag)?,
            citations: self.text(Tag::GeoAsciiParamsTag)?,
        };
        let (tie, steps) = (self.numbers(Tag::ModelTiepointTag)?, self.numbers(Tag::ModelPixelScaleTag)?);
        let placement = match (&self.numbers(Tag::ModelTransformationTag)?[..], &tie[..], &steps[..]) {
            // As in GDAL, rows run south whatever the sign of their step.
            (_, &[column, row, _, x, y, ..], &[across, down, ..]) if across * down != 0.0 => Some(
                DAffine2::from_translation(DVec2::new(x, y))
                    * DAffine2::from_scale(DVec2::new(across, -down.abs()))
                    * DAffine2::from_translation(-DVec2::new(column, row)),
            ),
            (&[a, b, _, x, c, d, _, y, ..], ..) => Some(DAffine2::from_cols_array(&[a, c, b, d, x, y])),
            _ => None,
        };
        let to_corner = DAffine2::from_translation(DVec2::splat(if keys.pixel_is_point() { -0.5 } else { 0.0 }));
        // With a vertical CRS, the tie point and the steps have a third dimension.
        let upward = match (&tie[..], &steps[..]) {
            (&[_, _, stored, _, _, height, ..], &[_, _, up]) if keys.has_vertical_crs() && up != 0.0 => {
                Some((up, height - stored * up))
            }
            _ => None,
        };
        // GDAL keeps a band's unit, scale and offset in XML: <Item name="SCALE" sample="0" role="scale">0.1</Item>.
        let metadata = self.text(GDAL_METADATA)?;
        let item = |role: &str| Some(metadata.split_once(&format!("role=\"{role}\">"))?.1.split_once('<')?.0.trim());
        let number = |role: &str| item(role).and_then(|text| text.parse().ok());
        Ok(Facts {
            placement: placement.map(|placement| placement * to_corner),
            crs: keys.definition(),
            keys: keys.definition().and(Some(keys.clone())),
            unit: match (item("unittype").and_then(unit_called), keys.height_unit()) {
                (Some(Ok(named)), of_crs) => Some(Ok(named.copysign(of_crs.unwrap_or(1.0)))),
                (named, of_crs) => of_crs.map(Ok).or(named),
            },
            scale: number("scale").or(upward.map(|(scale, _)| scale)),
            offset: number("offset").or(upward.map(|(_, offset)| offset)),
            no_data: self.text(Tag::GdalNodata)?.trim().replace(',', ".").parse().ok(),
            credit: Some(self.text(Tag::Copyright)?),
            is_result: self.text(Tag::Software)?.to_lowercase().starts_with("shadecast")
                || item("unittype").is_some_and(|unit| OWN_UNITS.contains(&unit)),
        })
    }

    pub fn band(&mut self, index: usize) -> Result<Band, String> {
        let big_endian = self.decoder.byte_order() == ByteOrder::BigEndian;
        Band::new(&mut self.decoder.image_ifd(), index, big_endian, self.length)
    }

    /// The band of heights, and the file's own mask or else its alpha band.
    pub fn heights(&mut self) -> Result<(Band, Option<Mask>), String> {
        let is_grey = matches!(self.integers(Tag::PhotometricInterpretation)?[..], [] | [0 | 1]);
        let alpha = match (&self.integers(Tag::SamplesPerPixel)?[..], &self.integers(Tag::ExtraSamples)?[..]) {
            _ if !is_grey => return Err("it is a colour picture, not a band of heights".into()),
            ([] | [1], _) => None,
            ([2], [1 | 2]) => Some(self.band(1)?),
            _ => return Err("it has several bands; keep that of the heights with `gdal_translate -b 1`".into()),
        };
        let mask = self.further(FULL_SIZE_MASK)?.into_iter().next().or(alpha);
        Ok((self.band(0)?, mask.map(|band| Mask(band, self.content.clone()))))
    }

    /// The coarser copies of the heights, from the finest on, each with its mask.
    pub fn overviews(&mut self) -> Result<Vec<(Band, Option<Mask>)>, String> {
        let (mut bands, mut masks) = (self.further(OVERVIEW)?, self.further(OVERVIEW | FULL_SIZE_MASK)?);
        bands.retain(|band| band.size.min_element() > 0);
        bands.sort_by_key(|band| Reverse(band.size.x));
        let masked = |band: Band| {
            let mask = masks.extract_if(.., |mask| mask.size == band.size).next();
            (band, mask.map(|mask| Mask(mask, self.content.clone())))
        };
        Ok(bands.into_iter().map(masked).collect())
    }

    /// The first band of each image of one kind after the first.
    fn further(&mut self, kind: u32) -> Result<Vec<Band>, String> {
        let big_endian = self.decoder.byte_order() == ByteOrder::BigEndian;
        let (mut next, mut bands) = (self.decoder.image_ifd().directory().next(), Vec::new());
        for _ in 0..MAX_IMAGES {
            let Some(pointer) = next else { break };
            let directory = self.decoder.read_directory(pointer).map_err(explain)?;
            let mut tags = self.decoder.read_directory_tags(&directory);
            if tags.find_tag_unsigned(Tag::NewSubfileType).map_err(explain)? == Some(kind) {
                bands.push(Band::new(&mut tags, 0, big_endian, self.length)?);
                if kind == FULL_SIZE_MASK {
                    break;
                }
            }
            next = directory.next();
        }
        Ok(bands)
    }
}

impl Mask {
    /// Makes voids of those `heights` that it hides. They are a rectangle of `size` from `origin`.
    pub fn hide(&self, heights: &mut [f32], origin: UVec2, size: UVec2) -> Result<(), String> {
        let (Self(band, content), end) = (self, origin + size);
        let (first, last, mut input) = (origin / band.chunk, (end - 1) / band.chunk, content.open()?);
        for corner in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y) * band.chunk)) {
            let (shown, own) =
                (band.read(&mut *input, corner, |value| value > 0.0)?, band.chunk.min(band.size - corner));
            let (from, to) = (corner.max(origin), (corner + own).min(end));
            for at in (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| UVec2::new(x, y))) {
                let index = |within: UVec2, width: u32| (within.y * width + within.x) as usize;
                if !shown[index(at - corner, own.x)] {
                    heights[index(at - origin, size.x)] = f32::NAN;
                }
            }
        }
        Ok(())
    }
}
