//! What a LAS, LAZ or COPC file says of itself, and where it keeps its points.

use std::io::{Read, SeekFrom};

use glam::{DVec3, Vec3Swizzles};
use las::raw;
use laz::{LazItemRecordBuilder, LazVlr, laszip::ChunkTable};

use super::{super::facts::Facts, super::file::Content, octree::Root};
use crate::formats::{
    crs::{Definition, GeoKeys},
    raster::input::Input,
};

pub const CUT_SHORT: &str = "it is damaged or cut short; download it again";
const REWRITE: &str = "write it anew with `pdal translate IN OUT.laz`";

/// The most points in a chunk and the most bytes, since a chunk is decoded whole. Writers put 50,000 points in each.
const MAX_CHUNK_POINTS: u64 = 4_000_000;
const MAX_CHUNK_BYTES: u64 = 128 << 20;

/// The most chunks in a file, the most records that describe it, and the most bytes of one that is read.
const MAX_CHUNKS: u32 = 2_000_000;
const MAX_RECORDS: u32 = 1000;
const MAX_RECORD_BYTES: u64 = 1 << 20;

/// The bytes of a point in each format, before any extra ones.
const POINT_SIZES: [u16; 11] = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];

pub struct LasFile {
    pub content: Content,
    /// Such as `LAZ 1.4`.
    pub format: String,
    pub points: u64,
    /// The first returns among them.
    pub pulses: u64,
    /// The corners of its bounds, in its own units.
    pub min: DVec3,
    pub max: DVec3,
    /// From stored numbers to those units.
    pub scale: DVec3,
    pub offset: DVec3,
    /// The bytes of a point, and whether it has one of the formats that LAS 1.4 added.
    pub point_size: usize,
    pub is_extended: bool,
    pub compression: Option<LazVlr>,
    /// Present in COPC.
    pub octree: Option<Root>,
    first_point: u64,
}

/// Points that are decoded together.
#[derive(Clone, Copy)]
pub struct Chunk {
    pub offset: u64,
    pub length: u64,
    pub points: u64,
}

impl Chunk {
    pub fn checked(self) -> Result<Self, String> {
        let is_small = self.points <= MAX_CHUNK_POINTS && self.length <= MAX_CHUNK_BYTES;
        is_small.then_some(self).ok_or_else(|| {
            format!("it claims {} points in one chunk, and the limit is 4 million; {REWRITE}", self.points)
        })
    }
}

/// The records that describe a file, beside its header.
struct Records(Vec<raw::Vlr>);

impl Records {
    fn read(input: &mut dyn Input, header: &raw::Header) -> Option<Self> {
        let mut records = Vec::new();
        input.seek(SeekFrom::Start(header.header_size.into())).ok()?;
        let mut before_points = input.take(header.offset_to_point_data.checked_sub(header.header_size.into())?.into());
        for _ in 0..header.number_of_variable_length_records.min(MAX_RECORDS) {
            records.push(raw::Vlr::read_from(&mut before_points, false).ok()?);
        }
        // Those after the points may be huge, so each is measured before it is read.
        let (mut start, count) = header.evlr.map_or((0, 0), |after| (after.start_of_first_evlr, after.number_of_evlrs));
        for _ in 0..count.min(MAX_RECORDS) {
            let mut head = [0; 60];
            input.seek(SeekFrom::Start(start)).and_then(|_| input.read_exact(&mut head)).ok()?;
            let length = u64::from_le_bytes(*head[20..].first_chunk()?);
            if head[2..].starts_with(b"LASF_Projection") && length <= MAX_RECORD_BYTES {
                records.push(raw::Vlr::read_from(head.chain(&mut *input), true).ok()?);
            }
            start = start.checked_add(length)?.checked_add(head.len() as u64)?;
        }
        Some(Self(records))
    }

    fn find(&self, user: &str, number: u16) -> Option<&[u8]> {
        let is_it = |record: &&raw::Vlr| record.user_id.starts_with(user.as_bytes()) && record.record_id == number;
        self.0.iter().find(is_it).map(|record| &record.data[..])
    }

    /// Its CRS, as WKT or as the keys of a GeoTIFF. A file may have both, and its header says which counts.
    fn facts(&self, prefers_wkt: bool) -> Facts {
        let projection = |number| self.find("LASF_Projection", number).unwrap_or_default();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned();
        let keys = GeoKeys {
            directory: projection(34735).as_chunks().0.iter().copied().map(u16::from_le_bytes).collect(),
            doubles: projection(34736).as_chunks().0.iter().copied().map(f64::from_le_bytes).collect(),
            citations: text(projection(34737)),
        };
        let wkt = Some(text(projection(2112))).filter(|wkt| wkt.contains('['));
        let by_wkt = Facts { crs: wkt.as_deref().map(Definition::parse), ..Facts::default() };
        let by_keys = Facts { crs: keys.definition(), unit: keys.height_unit().map(Ok), ..Facts::default() };
        match by_wkt.crs.is_some() && (prefers_wkt || by_keys.definition().is_none()) {
            true => by_wkt,
            false => by_keys,
        }
    }
}

impl LasFile {
    pub fn open(content: &Content) -> Result<(Self, Facts), String> {
        const WKT_COUNTS: u16 = 1 << 4;
        let mut input = content.open()?;
        let header = raw::Header::read_from(&mut input).map_err(|_| CUT_SHORT)?;
        let records = Records::read(&mut *input, &header).ok_or(CUT_SHORT)?;
        // The upper bits say that it is compressed.
        let point_format = header.point_data_record_format & 0x3f;
        let size = POINT_SIZES.get(usize::from(point_format));
        let extra = size.and_then(|&size| header.point_data_record_length.checked_sub(size));
        let extra = extra.ok_or(format!("its points have the format {point_format}, or a size, that LAS has not"))?;
        let compression = match header.point_data_record_format == point_format {
            true => None,
            false => Some(compression(records.find(LazVlr::USER_ID, LazVlr::RECORD_ID), point_format, extra)?),
        };
        let (points, pulses) = match header.large_file.filter(|large| large.number_of_point_records > 0) {
            Some(large) => (large.number_of_point_records, large.number_of_points_by_return[0]),
            None => (header.number_of_point_records.into(), header.number_of_points_by_return[0].into()),
        };
        let octree = records.find("copc", 1).filter(|_| compression.is_some()).and_then(Root::read);
        let kind = if octree.is_some() { "COPC" } else { compression.as_ref().map_or("LAS", |_| "LAZ") };
        let file = Self {
            content: content.clone(),
            format: format!("{kind} {}", header.version),
            points,
            pulses: if pulses == 0 { points } else { pulses.min(points) },
            min: DVec3::new(header.min_x, header.min_y, header.min_z),
            max: DVec3::new(header.max_x, header.max_y, header.max_z),
            scale: DVec3::new(header.x_scale_factor, header.y_scale_factor, header.z_scale_factor),
            offset: DVec3::new(header.x_offset, header.y_offset, header.z_offset),
            point_size: header.point_data_record_length.into(),
            is_extended: point_format >= 6,
            compression,
            octree,
            first_point: header.offset_to_point_data.into(),
        };
        let is_sound = [file.min, file.max, file.scale, file.offset].iter().all(|numbers| numbers.is_finite())
            && file.scale.element_product() != 0.0
            && file.min.xy().cmplt(file.max.xy()).all();
        if points > 1 && !is_sound {
            return Err(format!("the bounds or the scale in its header make no sense; {REWRITE}"));
        }
        Ok((file, records.facts(header.global_encoding & WKT_COUNTS != 0)))
    }

    /// All its points, in the order of the file. It is known from this whether the file is whole.
    pub fn chunks(&self) -> Result<Vec<Chunk>, String> {
        let mut input = self.content.open()?;
        let length = input.seek(SeekFrom::End(0)).map_err(|error| error.to_string())?;
        let (mut offset, mut left) = (self.first_point, self.points);
        // The points and the bytes of each.
        let sizes: Vec<_> = match &self.compression {
            Some(compression) => {
                offset += ChunkTable::OFFSET_SIZE as u64;
                let table = self.chunk_table(&mut *input, compression, length).ok_or(CUT_SHORT)?;
                table.as_ref().iter().map(|entry| (entry.point_count, entry.byte_count)).collect()
            }
            None => {
                let (size, each) = (self.point_size as u64, (1 << 21) / self.point_size as u64);
                let whole = (length.saturating_sub(offset) / size).min(left);
                (0..whole).step_by(each as usize).map(|first| each.min(whole - first)).map(|n| (n, n * size)).collect()
            }
        };
        let mut chunks = Vec::new();
        for (points, bytes) in sizes {
            let chunk = Chunk { offset, length: bytes, points: points.min(left) }.checked()?;
            (offset, left) = (offset + bytes, left - chunk.points);
            chunks.extend((chunk.points > 0).then_some(chunk));
        }
        match left == 0 && offset <= length {
            true => Ok(chunks),
            false => Err(format!("{CUT_SHORT}: its header claims {} points, which it does not hold", self.points)),
        }
    }

    fn chunk_table(&self, input: &mut dyn Input, compression: &LazVlr, length: u64) -> Option<ChunkTable> {
        let mut eight_at = |offset: u64| {
            let mut bytes = [0; 8];
            input.seek(SeekFrom::Start(offset)).and_then(|_| input.read_exact(&mut bytes)).ok().map(|()| bytes)
        };
        // A writer that cannot go back puts the table's offset at the end.
        let start = match i64::from_le_bytes(eight_at(self.first_point)?) {
            start if start > self.first_point as i64 => start as u64,
            _ => u64::from_le_bytes(eight_at(length.checked_sub(8)?)?),
        };
        // The reader of the table would make room for whatever number it is told.
        let count = u32::from_le_bytes(*eight_at(start)?.last_chunk()?);
        input.seek(SeekFrom::Start(self.first_point)).ok().filter(|_| count <= MAX_CHUNKS)?;
        ChunkTable::read_from(input, compression).ok()
    }
}

/// How points of a format, with so many `extra` bytes, are compressed, going by the record that says so.
fn compression(record: Option<&[u8]>, point_format: u8, extra: u16) -> Result<LazVlr, String> {
    const WITHOUT_CHUNKS: [u8; 2] = [1, 0];
    let record = record.ok_or(CUT_SHORT)?;
    if record.starts_with(&WITHOUT_CHUNKS) {
        return Err(format!("it has the compression of LASzip 1, which is not supported; {REWRITE}"));
    }
    let stated = LazVlr::from_buffer(record).map_err(|error| format!("its compression is not known ({error})"))?;
    let usual = LazItemRecordBuilder::default_for_point_format_id(point_format, extra).unwrap_or_default();
    let shapes = |items: &[laz::LazItem]| items.iter().map(|item| (item.item_type(), item.size())).collect::<Vec<_>>();
    match !usual.is_empty() && shapes(stated.items()) == shapes(&usual) {
        true => Ok(stated),
        false => Err(format!("its compression does not fit its points; {REWRITE}")),
    }
}
