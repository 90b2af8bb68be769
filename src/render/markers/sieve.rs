//! Which markers of a large set can be seen on a flat map. Pure.
//!
//! In a crowd, later markers wholly cover most of the others. So the map is cut into squares, and in each the markers are
//! laid on a bitmap from the topmost down: one that touches no open texel is left out, and once none is open so are all
//! the rest. Translucent markers close a texel together, when enough of them lie on it. Squares are anchored to the
//! world, so a pan sifts only those that come into view.

use std::collections::HashMap;

use glam::{I64Vec2, UVec2};
use web_time::Instant;

use super::{
    Look, MarkerSet,
    order::Order,
    squares::{Square, growth},
    stamp::{BORDER, CORNER, Cover, MAX_REACH, PHASES, Stamp, WAIST},
};

/// The most texels in the largest marker's radius. With its corners and its margin it still fits a stamp.
const MAX_RADIUS: f64 = 14.0;

/// A smaller marker, in CSS pixels of radius, is nearly all soft edge, and is taken to cover nothing.
const LEAST_COVERING: f64 = 2.0;

/// What gives less than this share of a pixel's colour cannot be seen: about one step of 255.
const UNSEEN: f64 = 0.005;

/// A colour so faint that it takes more layers than this to hide anything is taken to cover nothing.
const MAX_LAYERS: f64 = 16.0;

/// Listing more markers than this would hold up a frame.
const MAX_KEPT: usize = 2_000_000;

/// Squares that are out of view are forgotten once all take more bytes than this.
const REMEMBERED_BYTES: usize = 16_000_000;

/// It is quicker to try fewer markers than the box around them.
const WORTH_A_BOX: usize = 8;

/// How markers are sized and painted, in steps. While it stays the same, so does what they cover in a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gauge {
    /// The largest marker's radius in texels, which are a CSS pixel or a little less unless markers are very large.
    pub radius: u8,
    /// The smallest marker's diameter in texels.
    least_diameter: u8,
    /// How many layers of paint hide what lies under them. With none, nothing does.
    layers: u8,
    /// The least alpha of a colour that counts as a layer.
    faintest: u8,
    /// Whether an opaque colour is drawn so, and counts as all layers.
    solid: bool,
}

impl Gauge {
    /// Whether any marker can hide another.
    pub fn covers(self) -> bool {
        self.layers > 0
    }

    /// `outer` texels from its middle, a marker of some radius no longer shows. Its outline is one pixel soft, of which a
    /// quarter is too faint to miss. With more `slack` it could outgrow smaller markers that cover it, so it has a margin.
    fn outer(self, radius: f64, shaped: bool, set: &MarkerSet, slack: u8) -> f64 {
        let corners = radius * if shaped { CORNER } else { 1.0 };
        let least = f64::from(self.least_diameter) / 2.0 * if set.is_shaped() { WAIST } else { 1.0 };
        corners + 0.25 + (growth(slack.into()) - 1.0) * (corners - least)
    }

    /// The layers that a marker adds, by its colour's alpha.
    fn layers_of(self, alpha: u8) -> u8 {
        if self.solid && alpha == u8::MAX { self.layers } else { self.layers.min((alpha >= self.faintest).into()) }
    }
}

/// A set as it is to be drawn.
#[derive(Clone, Copy)]
pub struct Crowd<'a> {
    pub set: &'a MarkerSet,
    pub order: &'a Order,
    pub look: &'a Look,
}

pub enum Sifted {
    Unfinished,
    /// So many show that all may as well be drawn.
    Most,
    /// The markers that show, in the order to draw them.
    Only(Vec<u32>),
}

/// A square whose markers are being laid.
struct Begun {
    key: (Gauge, Square),
    cover: Cover,
    ranks: Vec<u32>,
    batches_left: usize,
}

/// What has been sifted of one set with one style.
#[derive(Default)]
pub struct Sieve {
    /// For each colour of the palette.
    alphas: Vec<u8>,
    /// By size and by whether it is more than a circle, for one gauge and one slack.
    stamps: Vec<Option<Stamp>>,
    stamped: Option<(Gauge, u8)>,
    begun: Option<Begun>,
    /// The ranks of the markers that show in each square.
    sifted: HashMap<(Gauge, Square), Vec<u32>>,
}

impl Sieve {
    pub fn new(colours: &[[u8; 4]]) -> Self {
        Self { alphas: colours.iter().map(|&[.., alpha]| alpha).collect(), ..Self::default() }
    }

    /// Markers cover nothing if only some of them are drawn, or if some are `dimmed`.
    pub fn gauge(&self, Crowd { set, look, .. }: Crowd, dimmed: bool) -> Gauge {
        let [least, greatest] = set.sizes().map(|size| look.radius(size));
        let radius = greatest.ceil().min(MAX_RADIUS);
        let covers = look.only.is_none() && greatest >= LEAST_COVERING && (look.high_contrast || !dimmed);
        let layers_for = |alpha: u8| {
            let opacity = if look.high_contrast { 1.0 } else { f64::from(alpha) / 255.0 * look.opacity };
            (UNSEEN.ln() / (1.0 - opacity).ln()).abs().ceil().max(1.0)
        };
        let faintest = self.alphas.iter().copied().filter(|&alpha| covers && layers_for(alpha) <= MAX_LAYERS).min();
        Gauge {
            radius: radius as u8,
            least_diameter: (least / greatest * 2.0 * radius) as u8,
            layers: faintest.map_or(0, |alpha| layers_for(alpha) as u8),
            faintest: faintest.unwrap_or(0),
            solid: look.opacity == 1.0,
        }
    }

    /// Sifts some squares, or goes on with them, until a `deadline`.
    pub fn sift(&mut self, crowd: Crowd, gauge: Gauge, squares: &[Square], deadline: Instant) -> Sifted {
        let (most, mut count) = ((crowd.set.records().len() / 4 * 3).min(MAX_KEPT), 0);
        for &square in squares {
            let key = (gauge, square);
            if !self.sifted.contains_key(&key) {
                let Some(ranks) = self.sift_square(crowd, key, deadline) else { return Sifted::Unfinished };
                self.sifted.insert(key, ranks);
            }
            count += self.sifted[&key].len();
            if count > most {
                break;
            }
        }
        if self.sifted.values().map(|ranks| 64 + 4 * ranks.len()).sum::<usize>() > REMEMBERED_BYTES {
            self.sifted.retain(|(of, square), _| *of == gauge && squares.contains(square));
        }
        if count > most {
            return Sifted::Most;
        }

        // A bit for each rank puts the squares' markers in order, and names each once.
        let mut kept = vec![0u64; crowd.set.records().len().div_ceil(64)];
        for &square in squares {
            self.sifted[&(gauge, square)].iter().for_each(|&rank| kept[rank as usize / 64] |= 1 << (rank % 64));
        }
        let mut markers = Vec::with_capacity(count + 1);
        for (first, mut bits) in (0..).step_by(64).zip(kept) {
            while bits != 0 {
                markers.push(crowd.order.marker(first + bits.trailing_zeros()));
                bits &= bits - 1;
            }
        }
        Sifted::Only(markers)
    }

    /// The ranks of the markers that show in a square, or none if the time is up first.
    fn sift_square(&mut self, crowd: Crowd, key: (Gauge, Square), deadline: Instant) -> Option<Vec<u32>> {
        let (gauge, square) = key;
        if self.stamped.replace((gauge, square.slack)) != Some((gauge, square.slack)) {
            self.stamps = std::iter::repeat_with(|| None).take(2 << u8::BITS).collect();
        }
        let mut begun = self.begun.take().filter(|begun| begun.key == key).unwrap_or_else(|| Begun {
            key,
            cover: Cover::new(square.side(), gauge.layers),
            ranks: Vec::new(),
            batches_left: crowd.order.batches(),
        });
        while begun.batches_left > 0 && !begun.cover.is_full() && begun.ranks.len() <= MAX_KEPT {
            begun.batches_left -= 1;
            self.lay_batch(crowd, &mut begun);
            if Instant::now() >= deadline {
                self.begun = Some(begun);
                return None;
            }
        }
        Some(begun.ranks)
    }

    /// Lays the markers of the next batch under those so far.
    fn lay_batch(&mut self, Crowd { set, order, look }: Crowd, begun: &mut Begun) {
        let Begun { key: (gauge, square), cover, ranks, batches_left } = begun;
        let (origin, texel, largest) = (square.corner(), square.texel(), look.radius(set.sizes()[1]));
        let outer = gauge.outer(gauge.radius.into(), set.is_shaped(), set, square.slack);
        // A marker whose margin does not fit a stamp can never be known to be covered.
        let (covers, reach) = (outer <= MAX_REACH.into(), outer.min(MAX_REACH.into()));
        let [min, max] =
            [-reach, f64::from(square.side()) + reach].map(|texels| (origin + texels * texel).as_i64vec2());
        let (border, per_unit) = (origin - f64::from(BORDER) * texel, texel.recip());
        let texel_at = |at: I64Vec2, beyond: f64| ((at.as_dvec2() - border) * per_unit + beyond).as_ivec2();
        let mut records = Vec::new();
        for bin in order.bins_from_top(*batches_left, min, max) {
            if bin.ranks.len() >= WORTH_A_BOX && cover.is_covered(texel_at(bin.min, -reach), texel_at(bin.max, reach)) {
                continue;
            }
            // A bin's records lie far apart in memory. In a loop of their own, many are fetched at once.
            records.clear();
            records.extend(bin.ranks.clone().map(|rank| set.records()[order.marker(rank) as usize]));
            for (rank, &[x, y, _, symbol]) in bin.ranks.zip(&records).rev() {
                let at = I64Vec2::new(x.into(), y.into());
                if symbol == 0 || at.cmplt(min).any() || at.cmpgt(max).any() {
                    continue;
                }
                let parts = (UVec2::new(x, y).as_dvec2() - border) * per_unit * f64::from(PHASES);
                let [colour, size, shape, _] = symbol.to_le_bytes();
                let stamp = self.stamps[2 * usize::from(size) + usize::from(shape > 0)].get_or_insert_with(|| {
                    let radius = look.radius(size) / largest * f64::from(gauge.radius);
                    let inner = radius * if shape > 0 { WAIST } else { 1.0 } - 0.5;
                    Stamp::new(gauge.outer(radius, shape > 0, set, square.slack), inner)
                });
                let alpha = self.alphas.get(usize::from(colour)).filter(|_| covers);
                if cover.slip_under(stamp, parts.as_uvec2(), alpha.map_or(0, |&alpha| gauge.layers_of(alpha))) {
                    ranks.push(rank);
                }
            }
        }
    }
}
