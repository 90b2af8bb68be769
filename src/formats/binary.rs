//! Files that are not text, so that the advice can fit them.

/// What a file is, if its first bytes show that it is no text, and whether it is a spreadsheet's.
pub fn kind_of(bytes: &[u8]) -> Option<(&'static str, bool)> {
    let holds = |name: &[u8]| bytes[..bytes.len().min(1 << 16)].windows(name.len()).any(|part| part == name);
    let kind = match bytes {
        [b'P', b'K', 3, 4, ..] if holds(b".kml") => "a KMZ file",
        [b'P', b'K', 3, 4, ..] if holds(b"xl/") || holds(b"Content_Types") || holds(b"spreadsheet") => {
            return Some(("a workbook", true));
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => return Some(("a workbook", true)),
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => "an archive that must be unpacked",
        [_, _, _, _, _, _, _, _, b'.', b'F', b'I', b'T', ..] if bytes[0] < 32 => "a FIT file",
        _ if bytes.starts_with(b"SQLite format 3\0") => "a GeoPackage or another database",
        [0, 0, 0x27, 0x0a, ..] => "a shapefile",
        [b'f', b'g', b'b', 3, ..] => "a FlatGeobuf file",
        [b'P', b'A', b'R', b'1', 0x15, ..] => "a Parquet file",
        [b'I', b'I', 42 | 43, 0, ..]
        | [b'M', b'M', 0, 42 | 43, ..]
        | [0xff, 0xd8, 0xff, ..]
        | [0x89, b'P', b'N', b'G', ..] => "a picture or a raster",
        _ if bytes.get(6..15) == Some(b"OSMHeader") => "an extract of OpenStreetMap",
        _ if bytes.starts_with(b"%PDF-") => "a PDF file",
        // UTF-16 has zeros too, but hardly ever three in a row.
        _ if holds(&[0; 4]) => "no text",
        _ => return None,
    };
    Some((kind, false))
}
