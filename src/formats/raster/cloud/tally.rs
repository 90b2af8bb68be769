//! What is kept of the points in a cell. Tallies add up, so points may come in any order and from any file, and a
//! coarser cell is the sum of four.

use glam::UVec2;

use crate::terrain::packed::varint;

/// The cells along a side of a block, which is what is stored and finished at once.
pub const BLOCK: usize = 128;

/// What a point has hit. All but the ground, buildings and bridges goes by its return.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Ground,
    Building,
    Deck,
    /// The last return of its pulse.
    Stopped,
    /// Its pulse went on, as it does through leaves.
    Pierced,
}

pub const KINDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Point {
    /// The column and the row of its finest cell.
    pub cell: UVec2,
    /// In metres.
    pub height: f32,
    pub kind: Kind,
    pub is_vegetation: bool,
}

/// The points of one kind in one cell. Heights are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Returns {
    pub count: u32,
    /// Those that are classed as vegetation.
    pub vegetation: u32,
    pub low: f32,
    pub high: f32,
    sum: f64,
    /// A bit for each whole metre of height that has a point, around a ring of 64.
    pub storeys: u64,
}

impl Returns {
    pub const NONE: Self = Self { count: 0, vegetation: 0, low: f32::MAX, high: f32::MIN, sum: 0.0, storeys: 0 };

    pub fn of(point: &Point) -> Self {
        let (height, vegetation) = (point.height, point.is_vegetation.into());
        Self { count: 1, vegetation, low: height, high: height, sum: height.into(), storeys: 1 << storey(height) }
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.vegetation = self.vegetation.saturating_add(other.vegetation);
        self.low = if other.low < self.low { other.low } else { self.low };
        self.high = if other.high > self.high { other.high } else { self.high };
        self.sum += other.sum;
        self.storeys |= other.storeys;
    }

    pub fn any(&self) -> bool {
        self.count > 0
    }

    /// NaN without points.
    pub fn mean(&self) -> f32 {
        (self.sum / f64::from(self.count)) as f32
    }
}

/// The bit of a height in [`Returns::storeys`].
pub fn storey(height: f32) -> u32 {
    // The offset is a whole number of rings, and spares the rounding of negative numbers.
    (height + 16_384.0) as u32 % 64
}

/// Some returns, and their place in a block: the number of their cell, row by row, times [`KINDS`], plus their kind.
pub type Entry = (u32, Returns);

/// The column and the row of an entry's cell in its block, and its kind's number.
pub fn place_of(entry: u32) -> (UVec2, usize) {
    let cell = entry / KINDS as u32;
    (UVec2::new(cell % BLOCK as u32, cell / BLOCK as u32), entry as usize % KINDS)
}

/// A block that is being added up. Packing it takes time only for the cells that have points.
pub struct Tally {
    returns: Vec<Returns>,
    /// A bit for each of those that has points.
    touched: Vec<u64>,
}

impl Default for Tally {
    fn default() -> Self {
        Self { returns: vec![Returns::NONE; BLOCK * BLOCK * KINDS], touched: vec![0; BLOCK * BLOCK * KINDS / 64] }
    }
}

impl Tally {
    /// `cell` counts from the corner of any block.
    #[inline]
    pub fn add(&mut self, cell: UVec2, kind: usize, returns: &Returns) {
        let index = (cell.y as usize % BLOCK * BLOCK + cell.x as usize % BLOCK) * KINDS + kind;
        self.returns[index].add(returns);
        self.touched[index / 64] |= 1 << (index % 64);
    }

    /// Empties it into bytes that [`unpack`] reads, with heights in centimetres. Also counts its cells that had points.
    pub fn pack(&mut self) -> (Vec<u8>, u64) {
        let (mut bytes, mut cells) = (Vec::new(), 0);
        let (mut next, mut last_means) = (0, [0; KINDS]);
        for (word, bits) in self.touched.iter_mut().enumerate() {
            while *bits != 0 {
                let index = word * 64 + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                cells += u64::from(next == 0 || (next - 1) / KINDS != index / KINDS);
                let returns = std::mem::replace(&mut self.returns[index], Returns::NONE);
                let [low, high] = [returns.low, returns.high].map(centimetres);
                let mean = centimetres(returns.mean()).clamp(low, high);
                let rise = mean - std::mem::replace(&mut last_means[index % KINDS], mean);
                put(&mut bytes, [(index - next) as u64, returns.count.into(), (rise << 1 ^ rise >> 63) as u64]);
                if returns.count > 1 {
                    put(&mut bytes, [(mean - low) as u64, (high - mean) as u64]);
                }
                if index % KINDS >= Kind::Stopped as usize {
                    put(&mut bytes, [returns.vegetation.into(), returns.storeys.rotate_right(storey(metres(low - 1)))]);
                }
                next = index + 1;
            }
        }
        (bytes, cells)
    }
}

/// The entries of a packed block, in order, or `None` if it is damaged.
pub fn unpack(mut bytes: &[u8]) -> Option<Vec<Entry>> {
    let (mut entries, mut next, mut last_means) = (Vec::with_capacity(bytes.len() / 4), 0, [0; KINDS]);
    let small = |bytes: &mut &[u8]| u32::try_from(varint(bytes)?).ok();
    while !bytes.is_empty() {
        let index = small(&mut bytes)?.checked_add(next).filter(|&index| (index as usize) < BLOCK * BLOCK * KINDS)?;
        let (count, rise, kind) = (small(&mut bytes)?, i64::from(small(&mut bytes)?), index as usize % KINDS);
        last_means[kind] += rise >> 1 ^ -(rise & 1);
        let mean = last_means[kind];
        let (below, above) = if count > 1 { (small(&mut bytes)?, small(&mut bytes)?) } else { (0, 0) };
        let (low, high) = (mean - i64::from(below), mean + i64::from(above));
        let (vegetation, storeys) = match kind >= Kind::Stopped as usize {
            true => (small(&mut bytes)?, varint(&mut bytes)?.rotate_left(storey(metres(low - 1)))),
            false => (0, 0),
        };
        let sum = f64::from(metres(mean)) * f64::from(count);
        entries.push((index, Returns { count, vegetation, low: metres(low), high: metres(high), sum, storeys }));
        next = index + 1;
    }
    Some(entries)
}

fn centimetres(metres: f32) -> i64 {
    // The offset makes it positive, so that cutting off the fraction rounds.
    (f64::from(metres) * 100.0 + 2_000_000.5) as i64 - 2_000_000
}

fn metres(centimetres: i64) -> f32 {
    centimetres as f32 / 100.0
}

/// Appends numbers as [`varint`] reads them.
#[inline]
fn put<const N: usize>(bytes: &mut Vec<u8>, numbers: [u64; N]) {
    for mut number in numbers {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
}

#[test]
fn a_packed_block_keeps_its_heights_to_a_centimetre_and_leaves_the_tally_empty() {
    let mut tally = Tally::default();
    let points = [(0, Kind::Ground, -3.214), (300, Kind::Pierced, 63.5), (300, Kind::Pierced, 70.25)];
    for (x, kind, height) in points {
        let point = Point { cell: UVec2::new(x, 0), height, kind, is_vegetation: height > 70.0 };
        tally.add(point.cell, kind as usize, &Returns::of(&point));
    }
    let (bytes, cells) = tally.pack();
    let [(0, ground), (leaves_at, leaves)] = unpack(&bytes).unwrap()[..] else { panic!() };
    assert_eq!((cells, ground.mean(), place_of(leaves_at)), (2, -3.21, (UVec2::new(300 % 128, 0), 4)));
    assert_eq!((leaves.count, leaves.vegetation, leaves.low, leaves.high), (2, 1, 63.5, 70.25));
    assert_eq!(leaves.storeys, 1 << 63 | 1 << 6);
    assert_eq!((tally.pack().0, unpack(&bytes[..bytes.len() - 1])), (Vec::new(), None));
}
