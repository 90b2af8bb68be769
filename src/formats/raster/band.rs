//! The samples of one band of a TIFF, a strip or tile at a time.
//!
//! The `tiff` crate only reads the tags. Its decoder takes sound LZW tiles at an image's edge for cut short, and it
//! reads neither masks nor alpha bands.

use std::io::{self, Read};

use glam::UVec2;
use tiff::{decoder::IfdDecoder, tags::Tag};

use super::{geotiff::explain, input::Input, lerc};

/// The most pixels in one strip or tile, which is decoded whole.
const MAX_CHUNK: u64 = 1 << 25;

/// The number of LERC among the compressions, and the tag that says what its pieces are packed in once more.
const LERC: u64 = 34887;
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);

pub const REPACK: &str = "repack it with `gdal_translate -co TILED=YES -co COMPRESS=DEFLATE`";

#[derive(Clone, Copy, PartialEq)]
enum Compression {
    None,
    Lzw,
    Deflate,
    PackBits,
    #[cfg(not(target_arch = "wasm32"))]
    Zstandard,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

pub struct Band {
    pub size: UVec2,
    /// The size of a strip or tile.
    pub chunk: UVec2,
    /// The offset and the length of each. One without a length was left out.
    pieces: Vec<(u64, u64)>,
    bits: usize,
    kind: Kind,
    /// Which of the samples of a pixel is this band's, and how many there are.
    sample: (usize, usize),
    /// Around LERC, if it `is_lerc`.
    compression: Compression,
    is_lerc: bool,
    predictor: u64,
    big_endian: bool,
}

impl Band {
    /// The band with an index from 0, in a file of `length` bytes. The image must have one or two.
    pub fn new(tags: &mut IfdDecoder, index: usize, big_endian: bool, length: u64) -> Result<Self, String> {
        let mut list =
            |tag| Ok::<_, String>(tags.find_tag_unsigned_vec::<u64>(tag).map_err(explain)?.unwrap_or_default());
        let mut first = |tag, otherwise| list(tag).map(|values| values.first().copied().unwrap_or(otherwise));
        let mut pair = |tags: [Tag; 2]| {
            Ok::<_, String>(glam::U64Vec2::new(first(tags[0], 0)?, first(tags[1], u32::MAX.into())?).as_uvec2())
        };
        let (size, tile) = (pair([Tag::ImageWidth, Tag::ImageLength])?, pair([Tag::TileWidth, Tag::TileLength])?);
        let (chunk, places) = match tile.x {
            0 => (pair([Tag::ImageWidth, Tag::RowsPerStrip])?.min(size), [Tag::StripOffsets, Tag::StripByteCounts]),
            _ => (tile, [Tag::TileOffsets, Tag::TileByteCounts]),
        };
        if !(1..=MAX_CHUNK).contains(&chunk.as_u64vec2().element_product()) {
            return Err(format!("it claims pieces of {} x {} pixels, which are too large; {REPACK}", chunk.x, chunk.y));
        }
        let (bits, predictor) = (first(Tag::BitsPerSample, 1)?, first(Tag::Predictor, 1)?);
        let kind = match (first(Tag::SampleFormat, 1)?, bits, predictor) {
            (1, 8 | 16 | 32 | 64, 1 | 2) | (1, 1..16, 1) => Kind::Unsigned,
            (2, 8 | 16 | 32 | 64, 1 | 2) => Kind::Signed,
            (3, 16 | 32 | 64, 1..=3) => Kind::Float,
            _ => return Err(format!("its samples of {bits} bits are not supported; {REPACK} and `-ot Float32`")),
        };
        let (scheme, planes, samples) =
            (first(Tag::Compression, 1)?, first(Tag::PlanarConfiguration, 1)?, first(Tag::SamplesPerPixel, 1)?);
        let is_lerc = scheme == LERC;
        let around_lerc =
            |parameters: Vec<u64>| parameters.get(1).and_then(|&more| [1, 8, 50000].get(more as usize).copied());
        let compression = match if is_lerc { around_lerc(list(LERC_PARAMETERS)?).unwrap_or(1) } else { scheme } {
            1 => Compression::None,
            5 => Compression::Lzw,
            8 | 32946 => Compression::Deflate,
            32773 => Compression::PackBits,
            #[cfg(not(target_arch = "wasm32"))]
            50000 => Compression::Zstandard,
            other => return Err(format!("its compression, number {other}, is not supported; {REPACK}")),
        };
        let count = size.x.div_ceil(chunk.x) as usize * size.y.div_ceil(chunk.y) as usize;
        let (skipped, sample) = match planes {
            2 => (index * count, (0, 1)),
            _ => (0, (index, samples.clamp(1, 2) as usize)),
        };
        let pieces: Vec<_> = list(places[0])?.into_iter().zip(list(places[1])?).skip(skipped).take(count).collect();
        match pieces.iter().map(|(offset, length)| offset.saturating_add(*length)).max() {
            _ if pieces.len() < count => Err("the TIFF is damaged: its pieces do not fit".into()),
            Some(needed) if needed > length => Err(format!("it is cut short: it has {length} of {needed} bytes")),
            _ => Ok(Self {
                size,
                chunk,
                pieces,
                bits: bits as usize,
                kind,
                sample,
                compression,
                is_lerc,
                predictor,
                big_endian,
            }),
        }
    }

    /// What `map` makes of each sample of the piece that begins at `origin`, up to the image's edge. A piece that was
    /// left out has NaN.
    pub fn read<T: Clone>(
        &self,
        input: &mut dyn Input,
        origin: UVec2,
        map: impl Fn(f64) -> T,
    ) -> Result<Vec<T>, String> {
        let (at, shown) = (origin / self.chunk, self.chunk.min(self.size - origin).as_usizevec2());
        let (offset, length) = self.pieces[at.y as usize * self.size.x.div_ceil(self.chunk.x) as usize + at.x as usize];
        if length == 0 {
            return Ok(vec![map(f64::NAN); shown.element_product()]);
        }
        let row_length = (self.chunk.x as usize * self.sample.1 * self.bits).div_ceil(8);
        let damaged = |error| format!("the TIFF is damaged or cut short ({error})");
        // No compression makes a piece twice as large.
        let piece =
            input.piece(offset, length.min(2 * row_length as u64 * u64::from(self.chunk.y) + 4096)).map_err(damaged)?;
        if self.is_lerc {
            let samples = self
                .stream(&piece)
                .and_then(|blob| lerc::samples(blob, self.chunk.into(), shown.as_uvec2(), self.sample.0));
            return Ok(samples.map_err(damaged)?.into_iter().map(map).collect());
        }
        let mut bytes = vec![0; row_length * shown.y];
        self.unpack(&piece, &mut bytes).map_err(damaged)?;

        let mut values = Vec::with_capacity(shown.element_product());
        for row in bytes.chunks_exact_mut(row_length) {
            self.restore(row);
            macro_rules! take {
                ($number:expr) => {{
                    let (samples, value) = (row.as_chunks().0, |&bytes| map($number(bytes) as f64));
                    match self.sample {
                        (_, 1) => values.extend(samples[..shown.x].iter().map(value)),
                        (own, of) => values.extend(samples.iter().skip(own).step_by(of).take(shown.x).map(value)),
                    }
                }};
            }
            match (self.kind, self.bits) {
                (Kind::Unsigned, 8) => take!(u8::from_le_bytes),
                (Kind::Unsigned, 16) => take!(u16::from_le_bytes),
                (Kind::Unsigned, 32) => take!(u32::from_le_bytes),
                (Kind::Unsigned, 64) => take!(u64::from_le_bytes),
                (Kind::Signed, 8) => take!(i8::from_le_bytes),
                (Kind::Signed, 16) => take!(i16::from_le_bytes),
                (Kind::Signed, 32) => take!(i32::from_le_bytes),
                (Kind::Signed, _) => take!(i64::from_le_bytes),
                (Kind::Float, 16) => take!(|bytes| half::f16::from_le_bytes(bytes).to_f32()),
                (Kind::Float, 32) => take!(f32::from_le_bytes),
                (Kind::Float, _) => take!(f64::from_le_bytes),
                (Kind::Unsigned, bits) => values.extend((0..shown.x).map(|x| {
                    let first = (x * self.sample.1 + self.sample.0) * bits;
                    let bit = |at: usize| u32::from(row[at / 8] >> (7 - at % 8) & 1);
                    map((first..first + bits).fold(0, |value, at| value << 1 | bit(at)).into())
                })),
            }
        }
        Ok(values)
    }

    /// The bytes of a piece that has neither of TIFF's own two compressions.
    fn stream<'a>(&self, piece: &'a [u8]) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self.compression {
            Compression::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(piece)),
            #[cfg(not(target_arch = "wasm32"))]
            Compression::Zstandard => Box::new(zstd::Decoder::with_buffer(piece)?),
            _ => Box::new(piece),
        })
    }

    /// Fills `bytes` from a compressed piece.
    fn unpack(&self, mut piece: &[u8], mut bytes: &mut [u8]) -> io::Result<()> {
        match self.compression {
            Compression::Lzw => {
                let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
                // What follows the last sample does not matter: padding, or no end code.
                let _ = decoder.into_stream(&mut bytes).decode_all(piece);
                if !bytes.is_empty() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Compression::PackBits => {
                while !bytes.is_empty() {
                    let mut head = [0];
                    piece.read_exact(&mut head)?;
                    let count = if head[0] == 128 { 0 } else { usize::from((head[0] as i8).unsigned_abs()) + 1 };
                    let (run, rest) = bytes.split_at_mut(count.min(bytes.len()));
                    if head[0] > 128 {
                        piece.read_exact(&mut head)?;
                        run.fill(head[0]);
                    } else {
                        piece.read_exact(run)?;
                    }
                    bytes = rest;
                }
            }
            _ => self.stream(piece)?.read_exact(bytes)?,
        }
        Ok(())
    }

    /// Undoes the predictor of a row, and makes its samples little-endian.
    fn restore(&self, row: &mut [u8]) {
        let (width, stride) = (self.bits / 8, self.sample.1);
        macro_rules! add_up {
            ($number:ty) => {{
                for first in 0..stride {
                    let mut sum: $number = 0;
                    for pixel in row.as_chunks_mut().0.chunks_exact_mut(stride) {
                        sum = sum.wrapping_add(<$number>::from_le_bytes(pixel[first]));
                        pixel[first] = sum.to_le_bytes();
                    }
                }
            }};
        }
        if self.predictor == 3 {
            // The row holds differences of bytes: first the highest byte of every float, then the next.
            add_up!(u8);
            let (planes, count) = (row.to_vec(), row.len() / width);
            for (plane, bytes) in planes.chunks_exact(count).rev().enumerate() {
                row[plane..].iter_mut().step_by(width).zip(bytes).for_each(|(byte, own)| *byte = *own);
            }
            return;
        }
        if self.big_endian && width > 1 {
            row.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        match (self.predictor, width) {
            (2, 1) => add_up!(u8),
            (2, 2) => add_up!(u16),
            (2, 4) => add_up!(u32),
            (2, _) => add_up!(u64),
            _ => {}
        }
    }
}
