//! Interpolating between neighbouring values at sixteen places at once.
//!
//! Any places can be served, lane by lane. Those that lie side by side in one row, a value apart, need only one load.
//! Both ways give the same bits, so a result does not depend on the places that it is grouped with.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::u32x16;

use super::lanes::*;

/// A number for each lane, or one for all.
pub trait Number<S: Simd>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn constant(simd: S, value: f32) -> Self;

    fn to_vector(self, simd: S) -> Vector<S>;
}

impl<S: Simd> Number<S> for f32 {
    #[inline(always)]
    fn constant(_: S, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn to_vector(self, simd: S) -> Vector<S> {
        Vector::splat(simd, self)
    }
}

impl<S: Simd> Number<S> for Vector<S> {
    #[inline(always)]
    fn constant(simd: S, value: f32) -> Self {
        Self::splat(simd, value)
    }

    #[inline(always)]
    fn to_vector(self, _: S) -> Self {
        self
    }
}

/// Sixteen places.
pub struct Spots<S: Simd, I: Indices<S>> {
    pub across: Vector<S>,
    /// The first and the last lane of `across`. Only [`Consecutive`] indices read them.
    pub ends: [f32; 2],
    pub along: I::Along,
}

impl<S: Simd, I: Indices<S>> Spots<S, I> {
    /// A number of the same kind as `along`.
    #[inline(always)]
    pub fn number(&self, value: f32) -> I::Along {
        I::Along::constant(self.across.simd, value)
    }
}

impl<S: Simd> Spots<S, Gathered<S>> {
    #[inline(always)]
    pub fn any(across: Vector<S>, along: Vector<S>) -> Self {
        Self { across, ends: [0.0; 2], along }
    }
}

/// Which rows some values hold, and how many values each has. A row beyond them stands for the nearest.
#[derive(Clone, Copy, Default)]
pub struct Rows {
    pub first: i32,
    pub last: i32,
    pub length: i32,
}

impl Rows {
    /// The index at which a row begins.
    #[inline(always)]
    pub fn start(self, row: i32) -> u32 {
        ((row.min(self.last) - self.first).max(0) * self.length) as u32
    }
}

/// An index for each lane.
pub trait Indices<S: Simd>: Sized {
    type Along: Number<S>;

    /// Where `across * scale + shift` lies among values, held within 0 and `last`: the index before each place, and
    /// the share of the way to the next.
    fn of(spots: &Spots<S, Self>, scale: Self::Along, shift: Self::Along, last: f32) -> Option<(Self, Vector<S>)>;

    /// The indices of the same columns in the rows before `y`, held within 0 and `last`, and the share of the way down.
    fn in_rows(self, y: Self::Along, last: f32, rows: Rows) -> (Self, Vector<S>);

    /// The index of one lane.
    fn of_lane(&self, lane: usize) -> usize;

    /// Every index with `step` added, wrapping around.
    fn moved(self, step: u32) -> Self;

    /// The values at the indices, and the values one further on. An index beyond the end is held there.
    fn pairs(&self, values: &[f32]) -> (Vector<S>, Vector<S>);
}

/// Any indices.
pub struct Gathered<S: Simd>(pub u32x16<S>);

/// The indices from one on, for places that are [evenly spaced](are_evenly_spaced).
pub struct Consecutive<S>(pub S, pub u32);

impl<S: Simd> Indices<S> for Gathered<S> {
    type Along = Vector<S>;

    #[inline(always)]
    fn of(spots: &Spots<S, Self>, scale: Vector<S>, shift: Vector<S>, last: f32) -> Option<(Self, Vector<S>)> {
        let (indices, share) = (spots.across * scale + shift).whole_and_fraction(last);
        Some((Self(indices.bitcast()), share))
    }

    #[inline(always)]
    fn in_rows(self, y: Vector<S>, last: f32, rows: Rows) -> (Self, Vector<S>) {
        let (row, down) = y.whole_and_fraction(last);
        let starts: u32x16<S> = ((row.min(rows.last) - rows.first).max(0) * rows.length).bitcast();
        (Self(starts + self.0), down)
    }

    #[inline(always)]
    fn of_lane(&self, lane: usize) -> usize {
        self.0[lane] as usize
    }

    #[inline(always)]
    fn moved(self, step: u32) -> Self {
        Self(self.0 + step)
    }

    #[inline(always)]
    fn pairs(&self, values: &[f32]) -> (Vector<S>, Vector<S>) {
        let (simd, mut pairs) = (self.0.simd, [[0.0; 2]; LANES]);
        if let Some(last) = values.len().checked_sub(2) {
            for (pair, &index) in pairs.iter_mut().zip(self.0.as_slice()) {
                pair.copy_from_slice(&values[(index as usize).min(last)..][..2]);
            }
        }
        let (first_half, second_half) = pairs.as_flattened().split_at(LANES);
        Vector::from_slice(simd, first_half).deinterleave(Vector::from_slice(simd, second_half))
    }
}

/// The most by which evenly spaced places stray from a straight line.
const STRAY: f32 = 1.0 / 512.0;

/// Whether places are evenly spaced in one row, and about one apart.
pub fn are_evenly_spaced(Lanes(across): &Lanes, Lanes(along): &Lanes) -> bool {
    let step = (across[LANES - 1] - across[0]) / (LANES - 1) as f32;
    let is_in_step = |lane: usize| (across[lane] - (Lanes::COUNT.0[lane] * step + across[0])).abs() <= STRAY;
    (step - 1.0).abs() < 0.02 && each(is_in_step) == [true; LANES] && *along == [along[0]; LANES]
}

impl<S: Simd> Indices<S> for Consecutive<S> {
    type Along = f32;

    #[inline(always)]
    fn of(spots: &Spots<S, Self>, scale: f32, shift: f32, last: f32) -> Option<(Self, Vector<S>)> {
        /// Adding 2²³ leaves the nearest whole number in a float's low bits. A negative one wraps far beyond `last`.
        const ROUNDING: f32 = 8_388_608.0;
        // The first index is `start` rounded, and also `end` rounded if the places keep in step with the indices.
        let start = spots.ends[0] * scale + (shift - 0.5);
        let end = spots.ends[1] * scale + (shift + 0.5 - LANES as f32);
        let first = (start + ROUNDING) - ROUNDING;
        let index = (start + ROUNDING).to_bits().wrapping_sub(ROUNDING.to_bits());
        let room = 0.5 - 2.0 * STRAY;
        if (start - first).abs() < room
            && (end - first).abs() < room
            && index < (last as u32).saturating_sub(LANES as u32)
        {
            let simd = spots.across.simd;
            return Some((Self(simd, index), spots.across * scale + shift - (Lanes::COUNT.load(simd) + first)));
        }
        None
    }

    #[inline(always)]
    fn in_rows(self, y: f32, last: f32, rows: Rows) -> (Self, Vector<S>) {
        let y = if y < last { y } else { last };
        let y = if y > 0.0 { y } else { 0.0 };
        let row = y as i32;
        let down = Vector::splat(self.0, y - row as f32);
        (self.moved(rows.start(row)), down)
    }

    #[inline(always)]
    fn of_lane(&self, lane: usize) -> usize {
        self.1 as usize + lane
    }

    #[inline(always)]
    fn moved(self, step: u32) -> Self {
        Self(self.0, self.1.wrapping_add(step))
    }

    #[inline(always)]
    fn pairs(&self, values: &[f32]) -> (Vector<S>, Vector<S>) {
        let run = &values[(self.1 as usize).min(values.len() - LANES - 1)..][..LANES + 1];
        (Vector::from_slice(self.0, &run[..LANES]), Vector::from_slice(self.0, &run[1..]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether consecutive indices serve places from `start` on, which they must do as gathered ones would.
    fn are_served<S: Simd>(simd: S, start: f32, step: f32) -> bool {
        let values: Vec<_> = (0..102).map(|index| (index * index) as f32).collect();
        let across = Lanes::COUNT.load(simd) * step + start - 2.0;
        let even = Spots { across, ends: [across[0], across[LANES - 1]], along: 0.0 };
        let is_even = are_evenly_spaced(&Lanes(*across), &Lanes::default());
        let Some((consecutive, share)) = Consecutive::of(&even, 1.0, 2.0, 100.0).filter(|_| is_even) else {
            return false;
        };
        let any = Spots::any(across, Vector::splat(simd, 0.0));
        let (gathered, expected) = Gathered::of(&any, any.number(1.0), any.number(2.0), 100.0).unwrap();
        assert_eq!(
            (*consecutive.pairs(&values).1, *share),
            (*gathered.pairs(&values).1, *expected),
            "{start} by {step}"
        );
        true
    }

    #[test]
    fn consecutive_indices_find_what_gathered_ones_would_or_decline() {
        let places =
            [(3.25, 1.0), (3.0, 1.0), (3.9, 1.01), (3.5, 1.01), (-0.5, 1.0), (83.5, 1.0), (85.5, 1.0), (7.5, 0.0)];
        let served = places.map(|(start, step)| dispatch!(Level::new(), simd => are_served(simd, start, step)));
        assert_eq!(served.iter().filter(|&&is_served| is_served).count(), 3);
    }
}
