//! A layer as GeoJSON in WGS84.

use std::{borrow::Cow, io::Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{
    Feature, GeometryKind, Layer, MAX_VECTOR_SIZE, Vectors,
    choice::Sample,
    containers::Cell,
    geometry::{Corner, Geometry},
    placing::Placing,
    too_large,
};
use crate::{
    formats::{FormatError, projected::FEET},
    terrain::{VectorOptions, buildings::tags},
};

/// A table keeps each of its rows, with no geometry where that is bad. Buildings and trees keep only what may describe
/// them, since Overture's lists of sources alone are larger than its outlines.
pub fn geojson_of(layer: &Layer, options: &VectorOptions) -> Result<Vectors, FormatError> {
    let mut placing = Placing::of(layer, Sample::of(layer)?.middle, options)?;
    let is_table = options.purpose.is_table();
    let mut assumes_feet = false;
    let mut out = br#"{"type":"FeatureCollection","features":["#.to_vec();
    let mut separator: &[u8] = b"";
    (layer.features)(&mut |Feature { geometry, mut cells }| {
        let Some(geometry) = placing.place(geometry).or(is_table.then(Geometry::default)) else { return true };
        if !is_table {
            cells.retain(|(name, cell)| match cell {
                Cell::Null | Cell::Bytes(_) => false,
                Cell::Json(_) => *name == "names",
                _ => true,
            });
            if placing.is_in_feet && cells.iter().all(|(name, _)| tags::uncut(name) != tags::UNIT_KEY) {
                cells.push((tags::UNIT_KEY, Cell::Text("ft".into())));
                assumes_feet = true;
            }
        }
        out.extend(std::mem::replace(&mut separator, b",\n"));
        write_feature(&mut out, &geometry, &cells);
        out.len() as u64 <= MAX_VECTOR_SIZE
    })?;
    out.extend(b"]}\n");
    if out.len() as u64 > MAX_VECTOR_SIZE {
        return Err(too_large("as GeoJSON, its features are"));
    }
    let warnings = [placing.warnings(), layer.warnings.clone(), Vec::from_iter(assumes_feet.then(|| FEET.into()))];
    Ok(Vectors { geojson: out, warnings: warnings.concat() })
}

/// A cell as text, unless it is binary.
pub fn plain(cell: &Cell) -> Cow<'_, str> {
    match cell {
        Cell::Null | Cell::Bytes(_) => "".into(),
        Cell::Flag(flag) => flag.to_string().into(),
        Cell::Integer(number) => number.to_string().into(),
        Cell::Real(number) => number.to_string().into(),
        Cell::Text(text) | Cell::Json(text) => text.into(),
    }
}

/// Writing to memory does not fail.
fn write_json(out: &mut Vec<u8>, value: &(impl serde::Serialize + ?Sized)) {
    let _ = serde_json::to_writer(out, value);
}

/// The items between two brackets, with commas.
fn write_list<T>(out: &mut Vec<u8>, [open, close]: [u8; 2], items: &[T], mut write: impl FnMut(&mut Vec<u8>, &T)) {
    out.push(open);
    for (index, item) in items.iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        write(out, item);
    }
    out.push(close);
}

fn write_feature(out: &mut Vec<u8>, geometry: &Geometry, cells: &[(&str, Cell)]) {
    out.extend(br#"{"type":"Feature","geometry":"#);
    match geometry.kinds().collect::<Vec<_>>()[..] {
        [] => out.extend(b"null"),
        [kind] => write_parts(out, geometry, kind),
        ref kinds => {
            out.extend(br#"{"type":"GeometryCollection","geometries":"#);
            write_list(out, *b"[]", kinds, |out, &kind| write_parts(out, geometry, kind));
            out.push(b'}');
        }
    }
    out.extend(br#","properties":"#);
    write_list(out, *b"{}", cells, |out, (name, cell)| {
        write_json(out, name);
        out.push(b':');
        match cell {
            Cell::Null => out.extend(b"null"),
            Cell::Flag(flag) => write_json(out, flag),
            Cell::Integer(number) => write_json(out, number),
            Cell::Real(number) => write_json(out, number),
            Cell::Text(text) => write_json(out, text),
            Cell::Json(json) => out.extend(json.bytes().filter(|byte| !b"\r\n".contains(byte))),
            Cell::Bytes(bytes) => write_json(out, &BASE64_STANDARD.encode(bytes)),
        }
    });
    out.push(b'}');
}

/// The parts of one kind, as one geometry.
fn write_parts(out: &mut Vec<u8>, geometry: &Geometry, kind: GeometryKind) {
    let corner = |out: &mut Vec<u8>, corner: &Corner| {
        write_json(out, &corner.to_array()[..2 + usize::from(corner.z.is_finite())]);
    };
    let line = |out: &mut Vec<u8>, corners: &Vec<Corner>| write_list(out, *b"[]", corners, corner);
    let polygon = |out: &mut Vec<u8>, rings: &Vec<Vec<Corner>>| write_list(out, *b"[]", rings, line);
    let is_multiple = geometry.is_multiple || geometry.count(kind) > 1;
    let _ = write!(out, r#"{{"type":"{}{}","coordinates":"#, if is_multiple { "Multi" } else { "" }, kind.type_name());
    match (kind, is_multiple) {
        (GeometryKind::Points, false) => corner(out, &geometry.points[0]),
        (GeometryKind::Points, true) => line(out, &geometry.points),
        (GeometryKind::Lines, false) => line(out, &geometry.lines[0]),
        (GeometryKind::Lines, true) => polygon(out, &geometry.lines),
        (GeometryKind::Polygons, false) => polygon(out, &geometry.polygons[0]),
        (GeometryKind::Polygons, true) => write_list(out, *b"[]", &geometry.polygons, polygon),
    }
    out.push(b'}');
}
