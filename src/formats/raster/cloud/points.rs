//! From the bytes of a chunk to points in their cells.

use std::io::Cursor;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use laz::{
    DecompressionSelection, LazItemType, LazVlr,
    record::{LayeredPointRecordDecompressor, RecordDecompressor, SequentialPointRecordDecompressor},
};

use super::{
    classes::{Class, Counts},
    las_file::{CUT_SHORT, LasFile},
    layout::Layout,
    tally::{Kind, Point},
};
use crate::terrain::Tile;

/// The metres by which a point may lie beyond the bounds of its file, which writers round.
const SLACK: f64 = 2.0;

impl LasFile {
    /// Those of a chunk's `count` points that are kept, and the counts of all.
    pub fn decode(&self, bytes: &[u8], count: u64, layout: &Layout) -> Result<(Vec<Point>, Counts), String> {
        let mut sorter = Sorter::new(self, layout, count);
        let Some(compression) = &self.compression else {
            bytes.chunks_exact(self.point_size).for_each(|record| sorter.take(record));
            return Ok((sorter.points, sorter.counts));
        };
        let mut decoder: Box<dyn RecordDecompressor<_>> = match self.is_extended {
            true if has_its_layers(bytes, compression) => {
                Box::new(LayeredPointRecordDecompressor::new(Cursor::new(bytes)))
            }
            true => return Err(CUT_SHORT.into()),
            false => Box::new(SequentialPointRecordDecompressor::new(Cursor::new(bytes))),
        };
        decoder
            .set_fields_from(compression.items())
            .map_err(|error| format!("its compression is not known ({error})"))?;
        // Times, colours and intensities are most of a file, and the newer formats let them be skipped.
        decoder.set_selection(
            DecompressionSelection::base().decompress_z().decompress_classification().decompress_flags(),
        );
        let mut record = vec![0; self.point_size];
        for _ in 0..count {
            decoder.decompress_next(&mut record).map_err(|_| CUT_SHORT)?;
            sorter.take(&record);
        }
        Ok((sorter.points, sorter.counts))
    }
}

/// Whether a chunk holds as many bytes as it says that its layers have. The decoder would make room for any number.
fn has_its_layers(chunk: &[u8], compression: &LazVlr) -> bool {
    let layers_of = |item: &laz::LazItem| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(count) => count.into(),
        _ => 1,
    };
    // Their sizes follow the first point and the number of points.
    let sizes = chunk.get(compression.items_size() as usize + 4..).unwrap_or_default().as_chunks().0.iter();
    let sizes = sizes.take(compression.items().iter().map(layers_of).sum());
    sizes.map(|&size| u64::from(u32::from_le_bytes(size))).sum::<u64>() <= chunk.len() as u64
}

/// Takes points as LAS lays them out.
struct Sorter {
    is_extended: bool,
    /// From stored numbers to columns, rows and metres.
    scale: DVec3,
    offset: DVec3,
    /// The columns and rows between which the file's points lie.
    bounds: [DVec2; 2],
    /// The last column and row of the cloud.
    last: DVec2,
    points: Vec<Point>,
    counts: Counts,
}

impl Sorter {
    fn new(file: &LasFile, layout: &Layout, count: u64) -> Self {
        let [min, max] = layout.cells_of(file.min.xy(), file.max.xy());
        let slack = SLACK / layout.metres;
        Self {
            is_extended: file.is_extended,
            scale: file.scale * layout.step().recip().extend(layout.up),
            offset: layout.cell_at(file.offset.xy()).extend(file.offset.z * layout.up),
            bounds: [min - slack, max + slack],
            last: (layout.size() - 1).as_dvec2(),
            points: Vec::with_capacity(count as usize),
            counts: Counts::default(),
        }
    }

    #[inline]
    fn take(&mut self, record: &[u8]) {
        let Some(record) = record.first_chunk::<20>() else { return };
        let stored = IVec3::from(std::array::from_fn(|axis| i32::from_le_bytes(record.as_chunks().0[axis])));
        let at = stored.as_dvec3() * self.scale + self.offset;
        let (number, returns, class) = match self.is_extended {
            true => (record[14] & 15, record[14] >> 4, flagged(record[16], record[15] & 4 != 0, record[15] & 8 != 0)),
            false => (record[14] & 7, record[14] >> 3 & 7, flagged(record[15] & 31, record[15] & 128 != 0, false)),
        };
        let is_within = at.xy().cmpge(self.bounds[0]).all() && at.xy().cmple(self.bounds[1]).all();
        let class = match class {
            Class::Noise | Class::Overlap | Class::Wire => class,
            _ if is_within && Tile::is_ground(at.z as f32) => class,
            _ => Class::Stray,
        };
        self.counts.count(class);
        let is_pierced = (1..returns).contains(&number);
        let kind = match class {
            Class::Ground => Kind::Ground,
            Class::Building => Kind::Building,
            Class::Deck => Kind::Deck,
            Class::Vegetation | Class::Unclassified if is_pierced => Kind::Pierced,
            Class::Vegetation | Class::Unclassified => Kind::Stopped,
            Class::Noise | Class::Overlap | Class::Wire | Class::Stray => return,
        };
        self.counts.pulses += u64::from(number <= 1);
        self.counts.pierced += u64::from(is_pierced);
        let (cell, is_vegetation) = (at.xy().min(self.last).as_uvec2(), class == Class::Vegetation);
        self.points.push(Point { cell, height: at.z as f32, kind, is_vegetation });
    }
}

fn flagged(number: u8, is_withheld: bool, is_overlap: bool) -> Class {
    match (is_withheld, is_overlap) {
        (true, _) => Class::Noise,
        (_, true) => Class::Overlap,
        _ => Class::numbered(number),
    }
}
