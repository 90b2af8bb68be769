//! FlatGeobuf. The crate verifies each buffer and reads its geometry. Its own reader of files trusts the lengths that
//! they state, so the file is walked here.

use flatgeobuf::{ColumnType, Crs, GeometryType, size_prefixed_root_as_feature, size_prefixed_root_as_header};

use super::{
    Feature, Format, Layer, Visit, check_columns, containers::Cell, damaged, geometry::Geometry, wkb::Builder,
};
use crate::formats::{FormatError, crs::Definition};

const MAGIC_SIZE: usize = 8;

/// The bytes of a node of the spatial index.
const NODE_SIZE: u64 = 40;

fn failed(cause: impl std::fmt::Display) -> FormatError {
    damaged(Format::FlatGeobuf, cause)
}

/// Takes a buffer that begins with its length off the front of `bytes`.
fn take_buffer<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(*bytes.first_chunk()?) as usize;
    bytes.split_off(..length.checked_add(4)?)
}

pub fn layer<'a>(name: &str, bytes: &'a [u8]) -> Result<Layer<'a>, FormatError> {
    let mut rest = bytes.get(MAGIC_SIZE..).unwrap_or_default();
    let header = take_buffer(&mut rest).and_then(|buffer| size_prefixed_root_as_header(buffer).ok());
    let header = header.ok_or_else(|| failed("in its header"))?;
    let columns: Vec<_> = header.columns().iter().flatten().map(|column| (column.name(), column.type_())).collect();
    check_columns(columns.len())?;
    let count = header.features_count();
    let index = index_size(count, header.index_node_size().into()).and_then(|size| usize::try_from(size).ok());
    let body = index.and_then(|size| rest.get(size..)).ok_or_else(|| failed("in its index"))?;

    let features = move |visit: Visit<'_>| {
        let (mut rest, mut number) = (body, 0);
        // A count of 0 is an unknown one.
        while number < count || (count == 0 && !rest.is_empty()) {
            number += 1;
            let at_feature = || failed(format!("at feature {number}"));
            let buffer = take_buffer(&mut rest).ok_or_else(at_feature)?;
            let feature = size_prefixed_root_as_feature(buffer).map_err(|_| at_feature())?;
            let cells = cells_of(feature.properties().map_or(&[], |it| it.bytes()), &columns).ok_or_else(at_feature)?;
            let geometry = geometry_of(feature.geometry(), header.geometry_type(), buffer.len());
            if !visit(Feature { geometry, cells }) {
                break;
            }
        }
        Ok(())
    };
    let name = header.name().filter(|name| !name.is_empty()).unwrap_or(name).into();
    Ok(Layer { name, crs: header.crs().and_then(crs_of), warnings: Vec::new(), features: Box::new(features) })
}

/// The bytes of a packed R-tree over so many features.
fn index_size(count: u64, children: u64) -> Option<u64> {
    if count == 0 || children == 0 {
        return Some(0);
    }
    let (mut level, mut nodes) = (count, count);
    loop {
        level = level.div_ceil(children.max(2));
        nodes = nodes.checked_add(level)?;
        if level == 1 {
            return nodes.checked_mul(NODE_SIZE);
        }
    }
}

/// By its code if that is known here, and else by its WKT.
fn crs_of(crs: Crs) -> Option<String> {
    let code = crs.code_string().map(String::from).or((crs.code() != 0).then(|| crs.code().to_string()));
    let coded = code.map(|code| format!("{}:{code}", crs.org().unwrap_or("EPSG")));
    coded.clone().filter(|code| Definition::parse(code).is_ok()).or(crs.wkt().map(String::from)).or(coded)
}

fn geometry_of(geometry: Option<flatgeobuf::Geometry>, kind: GeometryType, size: usize) -> Option<Geometry> {
    let has_corners = |geometry: &flatgeobuf::Geometry| geometry.xy().is_some_and(|xy| !xy.is_empty());
    match geometry.filter(|geometry| has_corners(geometry) || geometry.parts().is_some()) {
        None => Some(Geometry::default()),
        // Parts that share their coordinates could fill the memory from a small file.
        Some(geometry) if checked_corners(&geometry)? > size / 16 => None,
        Some(geometry) => Builder::build(|builder| geometry.process(builder, kind)),
    }
}

/// The number of a geometry's corners, unless it points beyond its lists.
fn checked_corners(geometry: &flatgeobuf::Geometry) -> Option<usize> {
    let numbers = geometry.xy().map(|xy| xy.len());
    let corners = numbers.unwrap_or(0) / 2;
    let ends: Vec<_> = geometry.ends().iter().flatten().map(|end| end as usize).collect();
    let is_sound = numbers.is_none_or(|numbers| numbers > 0 && numbers % 2 == 0)
        && geometry.z().is_none_or(|z| z.len() >= corners)
        && ends.is_sorted()
        && ends.last().is_none_or(|&last| last <= corners);
    let of_parts: Option<usize> = geometry.parts().iter().flatten().map(|part| checked_corners(&part)).sum();
    is_sound.then_some(corners + of_parts?)
}

/// A cell for each column. Each value follows its column's index, and text follows its length.
fn cells_of<'a>(mut bytes: &[u8], columns: &[(&'a str, ColumnType)]) -> Option<Vec<(&'a str, Cell)>> {
    fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
        bytes.split_off(..N)?.try_into().ok()
    }
    let mut cells: Vec<_> = columns.iter().map(|&(name, _)| (name, Cell::Null)).collect();
    let rest = &mut bytes;
    while let Some(index) = take(rest).map(u16::from_le_bytes) {
        let (_, kind) = *columns.get(usize::from(index))?;
        cells[usize::from(index)].1 = match kind {
            ColumnType::Bool => Cell::Flag(take(rest)? != [0]),
            ColumnType::Byte => Cell::Integer(i8::from_le_bytes(take(rest)?).into()),
            ColumnType::UByte => Cell::Integer(u8::from_le_bytes(take(rest)?).into()),
            ColumnType::Short => Cell::Integer(i16::from_le_bytes(take(rest)?).into()),
            ColumnType::UShort => Cell::Integer(u16::from_le_bytes(take(rest)?).into()),
            ColumnType::Int => Cell::Integer(i32::from_le_bytes(take(rest)?).into()),
            ColumnType::UInt => Cell::Integer(u32::from_le_bytes(take(rest)?).into()),
            ColumnType::Long => Cell::Integer(i64::from_le_bytes(take(rest)?)),
            ColumnType::ULong => {
                let number = u64::from_le_bytes(take(rest)?);
                number.try_into().map_or_else(|_| Cell::Text(number.to_string()), Cell::Integer)
            }
            ColumnType::Float => Cell::of_single(f32::from_le_bytes(take(rest)?)),
            ColumnType::Double => Cell::Real(f64::from_le_bytes(take(rest)?)),
            _ => match &take_buffer(rest)?[4..] {
                content if kind == ColumnType::Binary => Cell::Bytes(content.into()),
                content => Cell::Text(String::from_utf8_lossy(content).into()),
            },
        };
    }
    Some(cells)
}
