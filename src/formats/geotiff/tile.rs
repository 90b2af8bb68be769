//! One tile's bytes. Floats go through TIFF's floating-point predictor: each row is laid out byte plane by byte plane,
//! the highest first, and each byte is replaced by its difference from that of the cell before.

use std::io;

use glam::UVec2;

use super::Sample;
use crate::geo::WINDOW_SIZE;

const SIDE: usize = WINDOW_SIZE as usize;

/// The compressed tile of so many `columns` of cells, filled up with zeros. A sample has `size` bytes.
pub fn encode(samples: &[u8], columns: u32, bands: usize, size: usize) -> io::Result<Vec<u8>> {
    let (length, mut rows) = (SIDE * bands, samples.chunks_exact(columns as usize * bands * size));
    let (mut planes, mut differences) = (vec![0; length * size], vec![0; length * size]);
    let mut compressor = fdeflate::Compressor::new(Vec::with_capacity(samples.len()))?;
    for _ in 0..SIDE {
        let row = rows.next().unwrap_or_default();
        planes.fill(0);
        if size == 4 {
            for (plane, shift) in planes.chunks_exact_mut(length).zip([24, 16, 8, 0]) {
                let floats = plane.iter_mut().zip(row.as_chunks().0);
                floats.for_each(|(byte, &float)| *byte = (u32::from_ne_bytes(float) >> shift) as u8);
            }
        } else {
            planes[..row.len()].copy_from_slice(row);
        }
        differences[..bands].copy_from_slice(&planes[..bands]);
        for ((difference, byte), before) in differences[bands..].iter_mut().zip(&planes[bands..]).zip(&planes) {
            *difference = byte.wrapping_sub(*before);
        }
        compressor.write_data(&differences)?;
    }
    compressor.finish()
}

/// The samples of a whole tile, as bytes.
pub fn decode<T: Sample>(compressed: &[u8], bands: usize) -> io::Result<Vec<u8>> {
    let (length, size) = (SIDE * bands, size_of::<T>());
    let bytes = fdeflate::decompress_to_vec_bounded(compressed, SIDE * length * size).ok();
    let mut bytes = bytes.filter(|bytes| bytes.len() == SIDE * length * size).ok_or(io::ErrorKind::InvalidData)?;
    let mut planes = vec![0u8; length * size];
    for row in bytes.chunks_exact_mut(length * size) {
        planes.copy_from_slice(row);
        for band in 0..bands {
            let mut sum = 0u8;
            for byte in planes[band..].iter_mut().step_by(bands) {
                sum = sum.wrapping_add(*byte);
                *byte = sum;
            }
        }
        if size == 4 {
            let [a, b, c, d] = [0, 1, 2, 3].map(|plane| &planes[plane * length..][..length]);
            for (index, float) in row.as_chunks_mut().0[..length].iter_mut().enumerate() {
                *float = u32::from_be_bytes([a[index], b[index], c[index], d[index]]).to_ne_bytes();
            }
        } else {
            row.copy_from_slice(&planes);
        }
    }
    Ok(bytes)
}

/// The tile that shows four others, which hold cells up to `end`, at half their size. Floats are averaged where they
/// are known; bytes are classes, and one of each four is kept.
pub fn halve<T: Sample>(quarters: &[Option<Vec<u8>>], end: UVec2, bands: usize) -> io::Result<Vec<u8>> {
    let (cell, mut halved) = (bands * size_of::<T>(), vec![0u8; SIDE * SIDE * bands * size_of::<T>()]);
    for (quarter, compressed) in quarters.iter().enumerate() {
        let Some(compressed) = compressed else { continue };
        let (bytes, left, top) = (decode::<T>(compressed, bands)?, quarter % 2 * SIDE, quarter / 2 * SIDE);
        let (columns, rows) = ((end.x as usize - left).min(SIDE), (end.y as usize - top).min(SIDE));
        for (y, x) in (0..rows).step_by(2).flat_map(|y| (0..columns).step_by(2).map(move |x| (y, x))) {
            let (right, below) = ((x + 1).min(columns - 1), (y + 1).min(rows - 1));
            let four =
                [(x, y), (right, y), (x, below), (right, below)].map(|(x, y)| &bytes[(y * SIDE + x) * cell..][..cell]);
            let target = &mut halved[((top + y) / 2 * SIDE + (left + x) / 2) * cell..][..cell];
            if size_of::<T>() != 4 {
                target.copy_from_slice(four[0]);
                continue;
            }
            for (band, mean) in target.as_chunks_mut().0.iter_mut().enumerate() {
                let known = four
                    .iter()
                    .map(|cell| f32::from_ne_bytes(cell.as_chunks().0[band]))
                    .filter(|value| !value.is_nan());
                let (sum, count) = known.fold((0.0f32, 0.0), |(sum, count), value| (sum + value, count + 1.0));
                *mean = (sum / count).to_ne_bytes();
            }
        }
    }
    encode(&halved, WINDOW_SIZE, bands, size_of::<T>())
}
