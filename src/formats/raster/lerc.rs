//! A strip or tile of a TIFF in Esri's Limited Error Raster Compression.

use std::io::{self, Read};

use glam::UVec2;

/// One `sample` of each pixel that is `shown`, row by row, or NaN where it has none. The piece is `width` pixels wide.
pub fn samples(blob: impl Read, (width, most_rows): (u32, u32), shown: UVec2, sample: usize) -> io::Result<Vec<f64>> {
    let mut bytes = Vec::new();
    // No blob is larger than two doubles for each pixel, with their mask and a header.
    blob.take(17 * u64::from(width) * u64::from(most_rows) + 4096).read_to_end(&mut bytes)?;
    let misfit = || io::Error::other("a piece of LERC has another size than the TIFF says");
    let info = bytes.starts_with(b"Lerc2 ").then(|| size_of(&bytes)).flatten().ok_or_else(misfit)?;
    let [rows, columns, depth] = info;
    if columns != width || !(shown.y..=most_rows).contains(&rows) || !(sample as u32 + 1..=2).contains(&depth) {
        return Err(misfit());
    }
    let decoded = lerc_reader::decode_first_to_f64(&bytes).map_err(io::Error::other)?;
    let value = |pixel: usize| {
        let is_valid =
            decoded.info.valid_pixel_count > 0 && decoded.mask.as_ref().is_none_or(|mask| mask.get(pixel) != Some(&0));
        decoded.pixels.get(pixel * depth as usize + sample).filter(|_| is_valid).copied().unwrap_or(f64::NAN)
    };
    Ok((0..shown.y).flat_map(|y| y * width..y * width + shown.x).map(|pixel| value(pixel as usize)).collect())
}

/// The rows, the columns and the samples of a pixel that a blob claims. The decoder would make room for any number.
fn size_of(blob: &[u8]) -> Option<[u32; 3]> {
    let word = |index: usize| blob.get(6..)?.as_chunks().0.get(index).copied().map(u32::from_le_bytes);
    // Version 3 has added a checksum before them, and version 4 the samples.
    match word(0)? {
        ..3 => Some([word(1)?, word(2)?, 1]),
        3 => Some([word(2)?, word(3)?, 1]),
        _ => Some([word(2)?, word(3)?, word(4)?]),
    }
}
