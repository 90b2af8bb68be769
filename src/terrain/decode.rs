use std::io::Cursor;

use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use serde::{Deserialize, Serialize};

use super::Tile;

/// The height of an opaque black pixel, which means that the source has no data there at this zoom.
pub const BLACK: f32 = -32_768.0;

/// The height of a white pixel in Terrarium.
const WHITE: f32 = 32_767.0;

/// How an image's colours stand for heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub enum Encoding {
    /// `R * 256 + G + B / 256 - 32768` metres.
    #[serde(rename = "terrarium")]
    Terrarium,
    /// `(R * 65536 + G * 256 + B) / 10 - 10000` metres.
    #[serde(rename = "mapbox", alias = "terrain-rgb")]
    TerrainRgb,
}

impl Encoding {
    fn height(self, [r, g, b, alpha]: [u8; 4]) -> f32 {
        let value = i32::from_be_bytes([0, r, g, b]);
        match self {
            _ if alpha == 0 => Tile::VOID,
            Self::Terrarium => (value - 0x80_0000) as f32 / 256.0,
            Self::TerrainRgb if value == 0 => BLACK,
            Self::TerrainRgb => (value - 100_000) as f32 / 10.0,
        }
    }

    /// Real ground has a red of 85 to 163 in Terrarium and of at most 2 in Terrain-RGB, so one cannot pass for the other.
    fn of(image: &RgbaImage) -> Self {
        let low_red = image.pixels().filter(|pixel| pixel[0] <= 2 && pixel.0[..3] != [0; 3]).count();
        let middle_red = image.pixels().filter(|pixel| (85..=163).contains(&pixel[0])).count();
        if low_red > middle_red { Self::TerrainRgb } else { Self::Terrarium }
    }
}

/// The Terrarium pixel of a height, to 1/256 m. A void is transparent.
#[cfg(any(feature = "web-map", not(target_arch = "wasm32")))]
pub fn terrarium(height: f32) -> [u8; 4] {
    match Tile::is_ground(height) {
        true => ((((height * 256.0).round() as i32 + 0x80_0000) as u32) << 8 | 255).to_be_bytes(),
        false => [0; 4],
    }
}

/// The heights of one source image: 256 or 512 a side, row by row.
pub struct HeightImage {
    pub size: usize,
    pub values: Vec<f32>,
}

/// Decodes a PNG or WebP tile. The error says what the bytes are instead.
#[cfg(not(target_arch = "wasm32"))]
pub fn decode(bytes: &[u8], encoding: Option<Encoding>) -> Result<HeightImage, String> {
    decode_with(bytes, encoding, |_| None)
}

/// Decodes a PNG or WebP tile, offering each row of pixels to `own` first.
pub fn decode_with(
    bytes: &[u8],
    encoding: Option<Encoding>,
    own: impl Fn(&[u8]) -> Option<Result<Vec<f32>, String>>,
) -> Result<HeightImage, String> {
    let image = read_image(bytes)?;
    let (size, border) = match image.dimensions() {
        (256, 256) => (256, 0),
        (258, 258) => (256, 1),
        (512, 512) => (512, 0),
        (514, 514) => (512, 1),
        (width, height) => {
            return Err(format!("it is {width} x {height} pixels, but tiles must be 256, 512 or 514 square"));
        }
    };
    let encoding = encoding.unwrap_or_else(|| Encoding::of(&image));
    let mut values = Vec::with_capacity(size * size);
    for row in image.as_chunks::<4>().0.chunks_exact(size + 2 * border).skip(border).take(size) {
        let row = &row[border..][..size];
        match own(row.as_flattened()) {
            Some(heights) => values.extend(heights?),
            None => values.extend(row.iter().map(|&pixel| encoding.height(pixel))),
        }
    }
    // A source's own no-data is black, white or clear. Any other picture is a service's way to say no.
    let strange = values.iter().filter(|&&height| !Tile::is_ground(height) && (BLACK + 1.0..WHITE).contains(&height));
    if strange.count() > values.len() / 2 {
        return Err("its colours are no heights: it is a placeholder or a map, or `encoding` is wrong".into());
    }
    Ok(HeightImage { size, values })
}

fn read_image(bytes: &[u8]) -> Result<RgbaImage, String> {
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::WebP)) => format,
        _ if bytes.trim_ascii_start().starts_with(b"<") => {
            return Err("it is a web page, not a PNG or WebP image".into());
        }
        _ => return Err("it is not a PNG or WebP image".into()),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(32 << 20);
    reader.limits(limits);
    Ok(reader.decode().map_err(|error| format!("the image is damaged or cut short ({error})"))?.into_rgba8())
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    fn encoded(image: RgbaImage, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn both_encodings_are_told_apart_in_png_and_webp() {
        for format in [ImageFormat::Png, ImageFormat::WebP] {
            for colour in [[131, 232, 128, 255], [1, 173, 181, 255]] {
                let heights = decode(&encoded(RgbaImage::from_pixel(256, 256, Rgba(colour)), format), None).unwrap();
                assert_eq!(heights.values[0], 1000.5);
            }
        }
    }

    #[test]
    fn the_border_of_a_514_pixel_tile_is_dropped() {
        let image = RgbaImage::from_fn(514, 514, |x, y| Rgba([128, (x % 200 + y % 7) as u8, 0, 255]));
        let heights = decode(&encoded(image, ImageFormat::Png), Some(Encoding::Terrarium)).unwrap();
        assert_eq!((heights.size, heights.values[0], heights.values[512 + 3]), (512, 2.0, 6.0));
    }

    #[test]
    fn what_is_no_tile_is_named() {
        let png = encoded(RgbaImage::new(256, 256), ImageFormat::Png);
        let complaint = |bytes: &[u8]| decode(bytes, None).err().unwrap();
        assert!(complaint(b"\n<!doctype html>").contains("web page"));
        assert!(complaint(&png[..png.len() / 2]).contains("cut short"));
        assert!(complaint(&encoded(RgbaImage::new(300, 200), ImageFormat::Png)).contains("300 x 200"));
        let grey = RgbaImage::from_pixel(256, 256, Rgba([238, 238, 238, 255]));
        assert!(complaint(&encoded(grey, ImageFormat::Png)).contains("placeholder"));
    }
}
