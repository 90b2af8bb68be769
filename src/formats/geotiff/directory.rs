//! What a GeoTIFF says of itself: its header, and a directory of tags for the image and for each overview.

use glam::{DAffine2, DVec2, UVec2};

use super::Sample;
use crate::{
    geo::{Band, Grid, WINDOW_SIZE},
    terrain::as_html,
};

/// The side of the Web Mercator square in EPSG:3857's metres.
const WORLD: f64 = std::f64::consts::TAU * 6_378_137.0;

/// How GDAL knows a cloud-optimised file without walking through it.
const LAYOUT: &str = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n\
                      BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";

/// Where a GeoTIFF's cells lie.
#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    pub(crate) size: UVec2,
    /// From columns and rows to the CRS: the columns of a [`DAffine2`].
    pub(crate) placement: [f64; 6],
    /// The GeoKey directory, and the numbers and the text that it points into.
    pub(crate) keys: (Vec<u16>, Vec<f64>, String),
}

impl Georeference {
    /// Cells in the CRS that has an EPSG code.
    pub(crate) fn by_code(size: UVec2, placement: DAffine2, code: u16, is_geographic: bool) -> Self {
        let (model, key) = if is_geographic { (2, 2048) } else { (1, 3072) };
        // Three GeoKeys: the kind of CRS, that cells are areas, and the code.
        let keys = vec![1, 1, 0, 3, 1024, 0, 1, model, 1025, 0, 1, 1, key, 0, 1, code];
        Self { size, placement: placement.to_cols_array(), keys: (keys, Vec::new(), String::new()) }
    }
}

impl From<Grid> for Georeference {
    fn from(grid: Grid) -> Self {
        let metres = DVec2::new(WORLD, -WORLD);
        let (cell, corner) = (grid.pixel_size() * metres, (grid.area.extent().0 - 0.5) * metres);
        Self::by_code(grid.size, DAffine2::from_scale_angle_translation(cell, 0.0, corner), 3857, false)
    }
}

/// The words in a GeoTIFF.
pub struct Labels<'a> {
    /// The name and the unit of each band.
    pub bands: &'a [Band],
    /// A line that says what it shows.
    pub description: &'a str,
    /// The terrain's credit.
    pub credit: &'a str,
    /// Further facts by their names, such as `ASSUMPTIONS`, which GDAL shows as the file's metadata.
    pub notes: &'a [(&'a str, String)],
    /// What made it. A file by [`Labels::SHADECAST`] is never taken for elevation.
    pub software: &'a str,
}

impl Labels<'_> {
    /// The software that marks a result.
    pub const SHADECAST: &'static str = "Shadecast";

    /// The notes on what a result takes for granted, and on why it may be wrong.
    pub fn caveats(assumptions: &str, warnings: &[String]) -> [(&'static str, String); 2] {
        [("ASSUMPTIONS", assumptions.into()), ("WARNINGS", warnings.join(" | "))]
    }
}

/// A tag's type, its count and its bytes.
type Field = (u16, usize, Vec<u8>);

fn numbers<T: bytemuck::Pod>(kind: u16, values: &[T]) -> Field {
    (kind, values.len(), bytemuck::cast_slice(values).to_vec())
}

fn short(values: &[u16]) -> Field {
    numbers(3, values)
}

fn long(values: &[u32]) -> Field {
    numbers(4, values)
}

fn double(values: &[f64]) -> Field {
    numbers(12, values)
}

fn text(text: &str) -> Field {
    numbers(2, &if text.is_empty() { Vec::new() } else { [text.as_bytes(), &[0]].concat() })
}

/// All that comes before the tiles, whose `lengths` are given for each level. It is a BigTIFF's if `big`, or if need be.
pub fn head<T: Sample>(
    place: &Georeference,
    labels: &Labels<'_>,
    sizes: &[UVec2],
    lengths: &[Vec<u32>],
    big: bool,
) -> Vec<u8> {
    let with_tiles_from = |mut next: u64| {
        let mut directories = Vec::new();
        for (level, lengths) in lengths.iter().enumerate().rev() {
            // Four bytes lead each tile, and four trail it.
            let start = |&length: &u32| {
                let after = next + u64::from(length) + 8;
                std::mem::replace(&mut next, after) + 4
            };
            let starts: Vec<_> = lengths.iter().map(start).collect();
            let starts =
                if big { numbers(16, &starts) } else { long(&starts.iter().map(|&at| at as u32).collect::<Vec<_>>()) };
            let mut fields = image_fields::<T>(sizes[level], labels.bands.len(), level);
            fields.extend([(324, starts), (325, long(lengths))]);
            fields.extend(if level == 0 { described(place, labels) } else { Vec::new() });
            fields.retain(|(_, field)| field.1 > 0);
            fields.sort_by_key(|&(tag, _)| tag);
            directories.insert(0, fields);
        }
        (lay_out(directories, big), next)
    };
    match with_tiles_from(with_tiles_from(0).0.len() as u64) {
        (_, end) if end > u32::MAX.into() && !big => head::<T>(place, labels, sizes, lengths, true),
        (head, _) => head,
    }
}

fn image_fields<T: Sample>(size: UVec2, bands: usize, level: usize) -> Vec<(u16, Field)> {
    vec![
        (254, long(&[1][..level.min(1)])), // An overview
        (256, long(&[size.x])),
        (257, long(&[size.y])),
        (258, short(&vec![8 * size_of::<T>() as u16; bands])),
        (259, short(&[8])), // Deflate
        (262, short(&[1])), // Black is zero
        (277, short(&[bands as u16])),
        (284, short(&[1])),                                       // A cell's bands lie side by side
        (317, short(&[if size_of::<T>() == 4 { 3 } else { 2 }])), // The predictor
        (322, long(&[WINDOW_SIZE])),
        (323, long(&[WINDOW_SIZE])),
        (338, short(&vec![0; bands - 1])), // No band is an alpha
        (339, short(&vec![T::FORMAT; bands])),
        (42113, text(T::NO_DATA)),
    ]
}

fn described(Georeference { placement, keys, .. }: &Georeference, labels: &Labels<'_>) -> Vec<(u16, Field)> {
    let mut metadata = String::from("<GDALMetadata>");
    for (name, note) in labels.notes.iter().filter(|(_, note)| !note.is_empty()) {
        // GDAL takes the marks out of an item's text twice.
        let note = as_html(&as_html(&note.replace(char::is_control, " ")));
        metadata += &format!(r#"<Item name="{name}">{note}</Item>"#);
    }
    for (band, Band { name, unit }) in labels.bands.iter().enumerate() {
        for (role, value) in [("description", name), ("unittype", unit)].into_iter().filter(|item| !item.1.is_empty()) {
            let (name, value) = (role.to_uppercase(), value.replace(['<', '>', '&'], " "));
            metadata += &format!(r#"<Item name="{name}" sample="{band}" role="{role}">{value}</Item>"#);
        }
    }
    let mut fields = vec![
        (270, text(labels.description)),
        (305, text(labels.software)),
        (33432, text(labels.credit)),
        (34735, short(&keys.0)),
        (34736, double(&keys.1)),
        (34737, text(&keys.2)),
        (42112, text(&(metadata + "</GDALMetadata>"))),
    ];
    match *placement {
        [across, 0.0, 0.0, down @ ..0.0, x, y] if across > 0.0 => {
            fields.extend([(33550, double(&[across, -down, 0.0])), (33922, double(&[0.0, 0.0, 0.0, x, y, 0.0]))]);
        }
        [a, c, b, d, x, y] => fields.push((34264, double(&[a, b, 0., x, c, d, 0., y, 0., 0., 0., 0., 0., 0., 0., 1.]))),
    }
    fields
}

/// The header, the directories, and then the values that do not fit into them, with the long lists of tiles last.
fn lay_out(directories: Vec<Vec<(u16, Field)>>, big: bool) -> Vec<u8> {
    let word =
        |value: usize| if big { (value as u64).to_ne_bytes().to_vec() } else { (value as u32).to_ne_bytes().to_vec() };
    let (width, mut bytes) = (word(0).len(), if cfg!(target_endian = "little") { b"II" } else { b"MM" }.to_vec());
    bytes.extend(short(if big { &[43, 8, 0] } else { &[42] }).2);
    // Where the offset of the next directory goes.
    let mut link = bytes.len();
    bytes.extend(word(0));
    bytes.extend(format!("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{LAYOUT}", LAYOUT.len()).bytes());
    // TIFF wants all that is pointed to at an even offset.
    let point_here = |bytes: &mut Vec<u8>, link: usize| {
        bytes.resize(bytes.len().next_multiple_of(2), 0);
        let here = word(bytes.len());
        bytes[link..][..width].copy_from_slice(&here);
    };
    let mut values = Vec::new();
    for fields in directories {
        point_here(&mut bytes, link);
        bytes.extend(if big { word(fields.len()) } else { short(&[fields.len() as u16]).2 });
        for (tag, (kind, count, mut value)) in fields {
            bytes.extend([short(&[tag, kind]).2, word(count)].concat());
            if value.len() > width {
                values.push((matches!(tag, 324 | 325), bytes.len(), std::mem::take(&mut value)));
            }
            value.resize(width, 0);
            bytes.extend(value);
        }
        link = bytes.len();
        bytes.extend(word(0));
    }
    values.sort_by_key(|value| value.0);
    for (_, link, value) in values {
        point_here(&mut bytes, link);
        bytes.extend(value);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use tiff::{decoder::Decoder, tags::Tag};

    use super::*;
    use crate::geo::Bounds;

    #[test]
    fn a_file_past_4_gb_is_a_bigtiff_whose_tiles_lie_where_it_says() {
        let grid = Grid::new(Bounds::new(0.0, 0.0, 1.0, 1.0).unwrap(), 512, 256);
        let bands = [Band { name: "a".into(), unit: "b".into() }];
        let labels = Labels { bands: &bands, description: "", credit: "", notes: &[], software: "" };
        for (length, version) in [(1_000_000_000, 42), (4_294_967_000, 43)] {
            let head = head::<f32>(&grid.into(), &labels, &[grid.size], &[vec![length; 2]], false);
            let starts = Decoder::new(Cursor::new(&head)).unwrap().get_tag_u64_vec(Tag::TileOffsets).unwrap();
            let first = head.len() as u64 + 4;
            assert_eq!((head[2] | head[3], starts), (version, vec![first, first + u64::from(length) + 8]));
        }
    }
}
