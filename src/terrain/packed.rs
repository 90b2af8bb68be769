//! The two packings that PMTiles, vector tiles and gridded clouds use.

use std::io::Read;

/// The most bytes that a tile or a directory may have, packed or not.
pub const MAX_SIZE: u64 = 32 << 20;

/// Takes a number in seven-bit groups, lowest first, off the front of `bytes`.
pub fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}

pub fn gunzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let mut plain = Vec::new();
    match flate2::bufread::GzDecoder::new(bytes).take(MAX_SIZE).read_to_end(&mut plain) {
        Ok(length) if (length as u64) < MAX_SIZE => Ok(plain),
        Ok(_) => Err("it unpacks to more than 32 MB".into()),
        Err(_) => Err("its compressed data is damaged or cut short".into()),
    }
}
