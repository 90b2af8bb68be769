use std::sync::{Arc, LazyLock, OnceLock};

use super::town::is_evergreen;
use crate::geo::TILE_SIZE;

/// 256 x 256 heights in metres, row by row from the north-west. Each sits at the centre of its texel.
#[derive(Clone, Debug)]
pub struct Tile {
    heights: Box<[f32]>,
    lowest: f32,
    highest: f32,
    cover: Option<Box<[f32]>>,
    peaks: OnceLock<Box<[f32]>>,
    has_evergreens: OnceLock<bool>,
}

impl PartialEq for Tile {
    fn eq(&self, other: &Self) -> bool {
        (&self.heights, &self.cover) == (&other.heights, &other.cover)
    }
}

impl Tile {
    /// Stands for ground without data. It is so low that it casts no shadow, and that any interpolation which
    /// touches it is a void too.
    pub const VOID: f32 = -1e20;

    /// No real ground lies lower or higher, in metres.
    pub(crate) const LOWEST: f32 = -11_000.0;
    pub(crate) const HIGHEST: f32 = 9_000.0;

    /// Whether a height, stored or interpolated, is real ground.
    #[inline]
    pub fn is_ground(height: f32) -> bool {
        (Self::LOWEST..=Self::HIGHEST).contains(&height)
    }

    /// A tile of `heights`, in which whatever is not ground (NaN too) becomes a void.
    ///
    /// # Panics
    /// If there are not 256 x 256 heights.
    pub fn new(mut heights: Vec<f32>) -> Self {
        assert_eq!(heights.len(), TILE_SIZE * TILE_SIZE);
        // One range a column, so that the loop vectorises.
        let (mut lowest, mut highest) = ([f32::INFINITY; TILE_SIZE], [Self::VOID; TILE_SIZE]);
        for row in heights.chunks_exact_mut(TILE_SIZE) {
            for ((height, low), high) in row.iter_mut().zip(&mut lowest).zip(&mut highest) {
                let ground = Self::is_ground(*height);
                *height = if ground { *height } else { Self::VOID };
                *low = if ground && *height < *low { *height } else { *low };
                *high = if *height > *high { *height } else { *high };
            }
        }
        Self {
            heights: heights.into(),
            lowest: lowest.into_iter().fold(f32::INFINITY, f32::min),
            highest: highest.into_iter().fold(Self::VOID, f32::max),
            cover: None,
            peaks: OnceLock::new(),
            has_evergreens: OnceLock::new(),
        }
    }

    /// A tile with the height and the [cover](Tile::cover) that `texel` gives each index, row by row.
    pub(crate) fn layered(texel: impl Fn(usize) -> (f32, f32)) -> Self {
        let (heights, cover): (Vec<_>, Vec<_>) = (0..TILE_SIZE * TILE_SIZE).map(texel).unzip();
        Self { cover: cover.iter().any(|&depth| depth > 0.0).then(|| cover.into()), ..Self::new(heights) }
    }

    /// For each texel, the metres by which one stands below its height, under a canopy that lets no sun through.
    pub fn cover(&self) -> Option<&[f32]> {
        self.cover.as_deref()
    }

    pub(crate) fn cover_at(&self, index: usize) -> f32 {
        self.cover().map_or(0.0, |cover| cover[index])
    }

    /// Whether a canopy's tile has any.
    pub(crate) fn has_evergreens(&self) -> bool {
        *self.has_evergreens.get_or_init(|| self.cover().is_some_and(|depths| depths.iter().copied().any(is_evergreen)))
    }

    /// The heights with their lowest bit set where there is cover, and cleared where there is none.
    #[doc(hidden)]
    pub fn heights_marked(&self) -> Vec<f32> {
        let marked = |(index, height): (_, &f32)| height.to_bits() & !1 | u32::from(self.cover_at(index) > 0.0);
        self.heights.iter().enumerate().map(marked).map(f32::from_bits).collect()
    }

    /// A tile with the height that `height(column, row)` gives each texel.
    pub fn from_fn(mut height: impl FnMut(usize, usize) -> f32) -> Self {
        Self::new((0..TILE_SIZE * TILE_SIZE).map(|index| height(index % TILE_SIZE, index / TILE_SIZE)).collect())
    }

    /// The tile without any data.
    pub fn void() -> Arc<Self> {
        static VOID: LazyLock<Arc<Tile>> = LazyLock::new(|| Arc::new(Tile::from_fn(|_, _| Tile::VOID)));
        VOID.clone()
    }

    /// All heights, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The heights of one row.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.heights[row * TILE_SIZE..][..TILE_SIZE]
    }

    /// The side in texels of the squares of [`Tile::peaks`].
    pub(crate) const SQUARE: usize = 16;

    /// The highest ground in each square, row by row.
    pub(crate) fn peaks(&self) -> &[f32] {
        self.peaks.get_or_init(|| {
            let mut peaks = Vec::with_capacity((TILE_SIZE / Self::SQUARE).pow(2));
            for rows in self.heights.chunks_exact(Self::SQUARE * TILE_SIZE) {
                let mut highest = [Self::VOID; TILE_SIZE];
                for row in rows.chunks_exact(TILE_SIZE) {
                    highest.iter_mut().zip(row).for_each(|(high, &at)| *high = if at > *high { at } else { *high });
                }
                peaks.extend(
                    highest.chunks_exact(Self::SQUARE).map(|run| run.iter().copied().fold(Self::VOID, f32::max)),
                );
            }
            peaks.into()
        })
    }

    /// The lowest ground, or infinity if there is none.
    pub fn lowest(&self) -> f32 {
        self.lowest
    }

    /// The highest ground, or [`Tile::VOID`] if there is none.
    pub fn highest(&self) -> f32 {
        self.highest
    }
}
