//! The geometries of a Shapefile.

use std::io::Cursor;

use glam::DVec2;
use shapefile::{PolygonRing, ReadableShape, Shape, record::traits::HasXY};

use super::{
    Feature, Format, Layer, Visit, damaged,
    dbf::Attributes,
    geometry::{Corner, Geometry},
};
use crate::{
    formats::{FormatError, invalid},
    terrain::VectorOptions,
};

/// The bytes before the first record, in the `.shp` and in the `.shx`.
const HEADER_SIZE: usize = 100;

/// The type of shape that has the faces of solids.
const MULTIPATCH: u8 = 31;

/// The most pairs of an outline and a hole that are tried in one shape.
const MAX_PAIRS: usize = 10_000_000;

fn failed(cause: impl std::fmt::Display) -> FormatError {
    damaged(Format::Shapefile, cause)
}

/// The bytes that the number at `offset` stands for. The format counts in 16-bit words.
fn length_at(bytes: &[u8], offset: usize) -> Option<usize> {
    (u32::from_be_bytes(*bytes.get(offset..)?.first_chunk()?) as usize).checked_mul(2)
}

/// `sidecar` gives the file with an ending such as `dbf`.
pub fn layer<'a>(
    name: &str,
    bytes: &'a [u8],
    sidecar: &dyn Fn(&str) -> Option<&'a [u8]>,
    options: &VectorOptions,
) -> Result<Layer<'a>, FormatError> {
    let whole = length_at(bytes, 24).and_then(|length| bytes.get(..length)).filter(|it| it.len() >= HEADER_SIZE);
    let bytes = whole.ok_or_else(|| failed("its .shp is shorter than it says"))?;
    let records = records_in(bytes, sidecar("shx")).ok_or_else(|| failed("its .shp or its .shx points astray"))?;
    if bytes[32] == MULTIPATCH {
        return Err(invalid("it holds 3D multipatches; give their footprints, or export them as CityJSON or OBJ"));
    }
    let attributes = sidecar("dbf").map(|table| Attributes::open(table, sidecar("cpg"), options)).transpose()?;
    let warnings = match &attributes {
        Some(table) if table.count != records.len() => {
            let counts = format!("its .shp has {} shapes and its .dbf {} rows", records.len(), table.count);
            return Err(invalid(format!("{counts}; they must be of the same Shapefile")));
        }
        Some(_) => Vec::new(),
        None => vec!["it has no .dbf beside it, so its features have no heights and no other columns".into()],
    };
    let features = move |visit: Visit<'_>| {
        let mut rows = attributes.as_ref().map(Attributes::rows).transpose()?;
        for (index, record) in records.iter().enumerate() {
            let cells = rows.as_mut().map_or(Ok(Some(Vec::new())), |rows| rows.at(index))?;
            if cells.is_some_and(|cells| !visit(Feature { geometry: geometry_of(record), cells })) {
                break;
            }
        }
        Ok(())
    };
    let crs = sidecar("prj").map(|text| String::from_utf8_lossy(text).into_owned()).filter(|it| !it.trim().is_empty());
    Ok(Layer { name: name.into(), crs, warnings, features: Box::new(features) })
}

/// The content of each record. An edited file may have stale ones, which only its index passes over.
fn records_in<'a>(bytes: &'a [u8], index: Option<&[u8]>) -> Option<Vec<&'a [u8]>> {
    // A record begins with its number and its length.
    let record_at = |offset: usize| bytes.get(offset.checked_add(8)?..)?.get(..length_at(bytes, offset + 4)?);
    let mut records = Vec::new();
    if let Some(index) = index {
        let mut left = bytes.len();
        for entry in index.get(HEADER_SIZE..length_at(index, 24)?)?.chunks_exact(8) {
            let record = record_at(length_at(entry, 0)?)?;
            left = left.checked_sub(8 + record.len())?;
            records.push(record);
        }
    } else {
        let mut offset = HEADER_SIZE;
        while offset < bytes.len() {
            let record = record_at(offset)?;
            offset += 8 + record.len();
            records.push(record);
        }
    }
    Some(records)
}

/// Whether a record has room for the parts and the points that it counts, for which the crate sets memory aside.
fn has_room(record: &[u8]) -> bool {
    let count = |offset: usize| Some(u64::from(u32::from_le_bytes(*record.get(offset..)?.first_chunk()?)));
    let needed = || match count(0)? {
        // Lines and polygons: each part's first point follows the two counts.
        3 | 5 | 13 | 15 | 23 | 25 => {
            let (parts, points) = (count(36)?, count(40)?);
            let mut starts = (0..parts as usize).map(|part| count(44 + 4 * part));
            starts.all(|start| start.is_some_and(|start| start <= points)).then_some(4 * parts + 16 * points)
        }
        8 | 18 | 28 => Some(16 * count(36)?),
        0 | 1 | 11 | 21 => Some(0),
        _ => None,
    };
    needed().is_some_and(|bytes| bytes <= record.len() as u64)
}

fn geometry_of(record: &[u8]) -> Option<Geometry> {
    fn flat(point: &impl HasXY) -> Corner {
        Corner::new(point.x(), point.y(), f64::NAN)
    }
    fn raised(point: &shapefile::PointZ) -> Corner {
        Corner::new(point.x, point.y, point.z)
    }
    fn points<P>(points: &[P], corner: fn(&P) -> Corner) -> Geometry {
        Geometry { points: points.iter().map(corner).collect(), ..Geometry::default() }
    }
    fn lines<P>(parts: &[Vec<P>], corner: fn(&P) -> Corner) -> Geometry {
        Geometry { lines: parts.iter().map(|part| part.iter().map(corner).collect()).collect(), ..Geometry::default() }
    }
    fn polygons<P>(rings: &[PolygonRing<P>], corner: fn(&P) -> Corner) -> Option<Geometry> {
        let ring = |ring: &PolygonRing<P>| Ring::new(ring.points().iter().map(corner).collect());
        Some(Geometry { polygons: nested(rings.iter().map(ring).collect())?, ..Geometry::default() })
    }
    let size = i32::try_from(record.len()).ok().filter(|_| has_room(record))?;
    Some(match Shape::read_from(&mut Cursor::new(record), size).ok()? {
        Shape::NullShape => Geometry::default(),
        Shape::Point(point) => points(&[point], flat),
        Shape::PointM(point) => points(&[point], flat),
        Shape::PointZ(point) => points(&[point], raised),
        Shape::Multipoint(shape) => points(shape.points(), flat),
        Shape::MultipointM(shape) => points(shape.points(), flat),
        Shape::MultipointZ(shape) => points(shape.points(), raised),
        Shape::Polyline(shape) => lines(shape.parts(), flat),
        Shape::PolylineM(shape) => lines(shape.parts(), flat),
        Shape::PolylineZ(shape) => lines(shape.parts(), raised),
        Shape::Polygon(shape) => polygons(shape.rings(), flat)?,
        Shape::PolygonM(shape) => polygons(shape.rings(), flat)?,
        Shape::PolygonZ(shape) => polygons(shape.rings(), raised)?,
        Shape::Multipatch(_) => return None,
    })
}

struct Ring {
    corners: Vec<Corner>,
    min: DVec2,
    max: DVec2,
    /// Twice its area, which is negative if it runs clockwise.
    area: f64,
}

impl Ring {
    fn new(corners: Vec<Corner>) -> Self {
        let flat = || corners.iter().map(|corner| corner.truncate());
        let (min, max) = flat().fold((DVec2::MAX, DVec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let area = flat().zip(flat().cycle().skip(1)).map(|(from, to)| (from - min).perp_dot(to - min)).sum();
        Self { corners, min, max, area }
    }

    fn bounds(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all() && self.area.abs() > other.area.abs()
    }

    /// Goes by the middle of the other's first edge, since a hole may touch its outline at a corner.
    fn holds(&self, other: &Self) -> bool {
        let [from, to, ..] = other.corners[..] else { return false };
        let at = from.midpoint(to);
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let crosses = |(from, to): &(&Corner, &Corner)| {
            (from.y > at.y) != (to.y > at.y) && at.x < from.x + (to.x - from.x) * (at.y - from.y) / (to.y - from.y)
        };
        edges.filter(crosses).count() % 2 == 1
    }
}

/// A shape lists its rings in any order, the outlines clockwise and the holes the other way. Some programs have it
/// the wrong way round, so the largest ring tells which way outlines run. A hole in no outline is an outline too.
fn nested(rings: Vec<Ring>) -> Option<Vec<Vec<Vec<Corner>>>> {
    let largest = rings
        .iter()
        .map(|ring| ring.area)
        .fold(0.0, |most: f64, area| if area.abs() > most.abs() { area } else { most });
    let (holes, outlines): (Vec<_>, Vec<_>) = rings.into_iter().partition(|ring| ring.area * largest < 0.0);
    let mut budget = MAX_PAIRS.checked_sub(holes.len().saturating_mul(outlines.len()))?;
    let mut polygons: Vec<_> = outlines.iter().map(|outline| vec![outline.corners.clone()]).collect();
    for hole in holes {
        let mut around: Vec<_> = (0..outlines.len()).filter(|&index| outlines[index].bounds(&hole)).collect();
        if outlines.len() > 1 {
            budget = budget.checked_sub(around.iter().map(|&index| outlines[index].corners.len() / 16).sum())?;
            around.retain(|&index| outlines[index].holds(&hole));
        }
        match around.into_iter().min_by(|&one, &other| outlines[one].area.abs().total_cmp(&outlines[other].area.abs()))
        {
            Some(index) => polygons[index].push(hole.corners),
            None => polygons.push(vec![hole.corners]),
        }
    }
    Some(polygons)
}
