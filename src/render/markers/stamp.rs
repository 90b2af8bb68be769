//! A square of the map as bitmaps of what markers have covered. Pure.

use glam::{DVec2, IVec2, UVec2};

/// The most texels along each side of the square.
pub const SIDE: u32 = 256;

/// The most texels that a stamp reaches from its middle, so that a row of it fits a word.
pub const MAX_REACH: u32 = 24;

/// The corners of a shape other than a circle reach so many radii, and its outline comes as near as `WAIST`.
pub const CORNER: f64 = 1.3;
pub const WAIST: f64 = 0.65;

/// A stamp is placed to within one of so many parts of a texel.
pub const PHASES: u32 = 4;

/// Texels around the square, all marked as covered, so that no stamp has to be clipped.
pub const BORDER: u32 = u64::BITS;
const ROWS: usize = (SIDE + 2 * BORDER) as usize;
const COLUMNS: usize = ROWS / u64::BITS as usize;

/// A word for each row of a strip 64 texels wide, strip after strip. So the words under a stamp follow each other.
type Bitmap = [[u64; ROWS]; COLUMNS];

/// The texels that a marker touches and those that it covers, as bits.
pub struct Stamp {
    reach: u32,
    /// The rows for each place of the marker within a texel, one after the other.
    touched: Vec<u64>,
    covered: Vec<u64>,
}

/// The bits from one place in a word up to another. Either may lie beyond it.
fn bits_between(from: i32, to: i32) -> u64 {
    let from_on = |place: i32| u64::MAX.unbounded_shl(place.max(0) as u32);
    from_on(from) & !from_on(to)
}

impl Stamp {
    /// For a marker that shows within `outer` texels of its middle, and covers what lies within `inner`.
    pub fn new(outer: f64, inner: f64) -> Self {
        // Wherever it lies, it touches at least the nearest texel.
        let outer = outer.clamp(0.75, f64::from(MAX_REACH));
        let reach = ((outer + 0.5) as u32).min(MAX_REACH);
        let disc = |radius: f64| {
            let rows = (0..PHASES * PHASES).flat_map(|phase| (0..=2 * reach).map(move |y| (phase, y)));
            Vec::from_iter(rows.map(|(phase, y)| {
                let within = (UVec2::new(phase % PHASES, phase / PHASES).as_dvec2() + 0.5) / f64::from(PHASES);
                let DVec2 { x, y } = within + f64::from(reach) - DVec2::Y * (f64::from(y) + 0.5);
                let half_chord = (radius * radius - y * y).max(0.0).sqrt();
                bits_between((x - half_chord).round() as i32, (x + half_chord).round() as i32)
            }))
        };
        Self { reach, touched: disc(outer), covered: disc(inner.clamp(0.0, outer)) }
    }
}

/// A bitmap for each layer of paint. A texel is covered once it is set in the first, which is the last to be painted.
pub struct Cover(Vec<Bitmap>);

impl Cover {
    pub fn new(side: u32, layers: u8) -> Self {
        let mut bare = [[u64::MAX; ROWS]; COLUMNS];
        for (left, strip) in (0..).step_by(64).zip(&mut bare) {
            let inside = bits_between(BORDER as i32 - left, (BORDER + side) as i32 - left);
            strip[BORDER as usize..][..side as usize].fill(!inside);
        }
        Self(vec![bare; layers.max(1).into()])
    }

    /// Lays a marker with so many layers of paint under those so far, and returns whether any of it shows. `at` counts
    /// in parts of texels from the border's corner, and lies within the stamp's reach of the square.
    pub fn slip_under(&mut self, stamp: &Stamp, at: UVec2, layers: u8) -> bool {
        let (corner, phase, height) = (at / PHASES - stamp.reach, at % PHASES, 2 * stamp.reach as usize + 1);
        let first = (phase.y * PHASES + phase.x) as usize * height;
        let [touched, covered] = [&stamp.touched, &stamp.covered].map(|rows| &rows[first..][..height]);
        let (column, shift, top) = (corner.x as usize / 64, corner.x % 64, corner.y as usize);
        // A stamp may run on into the next strip.
        let runs_on = shift as usize + height > 64;
        let shows = self.is_open(column, top, touched, |row| row << shift)
            || runs_on && self.is_open(column + 1, top, touched, |row| row >> (64 - shift));
        if shows && layers > 0 {
            self.paint(column, top, covered, layers, |row| row << shift);
            if runs_on {
                self.paint(column + 1, top, covered, layers, |row| row >> (64 - shift));
            }
        }
        shows
    }

    fn is_open(&self, column: usize, top: usize, rows: &[u64], shifted: impl Fn(u64) -> u64) -> bool {
        self.0[0][column][top..].iter().zip(rows).fold(0, |open, (word, &row)| open | shifted(row) & !word) != 0
    }

    fn paint(&mut self, column: usize, top: usize, rows: &[u64], layers: u8, shifted: impl Fn(u64) -> u64) {
        let mut bitmaps = self.0.as_mut_slice();
        // Each bitmap takes over from the one that has so many layers less.
        while let [bitmap, thinner @ ..] = bitmaps {
            let beneath = thinner.get(usize::from(layers) - 1).map_or(&[u64::MAX; ROWS], |it| &it[column]);
            let words = bitmap[column][top..].iter_mut().zip(&beneath[top..]);
            words.zip(rows).for_each(|((word, beneath), &row)| *word |= shifted(row) & beneath);
            bitmaps = thinner;
        }
    }

    /// Whether all is covered between two texels, which count from the border's corner.
    pub fn is_covered(&self, min: IVec2, max: IVec2) -> bool {
        let [top, bottom] = [min.y, max.y.saturating_add(1)].map(|y| y.clamp(0, ROWS as i32) as usize);
        (0..).step_by(64).zip(&self.0[0]).all(|(left, strip)| {
            let within = bits_between(min.x.saturating_sub(left), max.x.saturating_sub(left - 1));
            within == 0 || strip[top..bottom].iter().all(|word| within & !word == 0)
        })
    }

    pub fn is_full(&self) -> bool {
        self.is_covered(IVec2::MIN, IVec2::MAX)
    }
}
