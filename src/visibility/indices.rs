//! Interpolating between neighbouring values at sixteen places at once.
//!
//! Any places can be served, lane by lane. Those that lie side by side in one row, a value apart, need only one load.
//! Both ways give the same bits, so a result does not depend on the places that it is grouped with.

use std::ops::{Add, Div, Mul, Sub};

use super::lanes::{LANES, Lanes, SHIFT, each};

/// A number for each lane, or one for all.
pub trait Number:
    Copy + Into<Lanes> + From<f32> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
}

impl Number for f32 {}
impl Number for Lanes {}

/// Sixteen places.
pub struct Spots<'a, I: Indices> {
    pub across: &'a Lanes,
    /// The first and the last lane of `across`. Only [`Consecutive`] indices read them.
    pub ends: [f32; 2],
    pub along: I::Along,
}

/// An index for each lane.
pub trait Indices: Sized {
    type Along: Number;

    /// Where `across * scale + shift` lies among values, held within 0 and `last`: the index before each place, and
    /// the share of the way to the next.
    fn of(spots: &Spots<'_, Self>, scale: Self::Along, shift: Self::Along, last: f32) -> Option<(Self, Lanes)>;

    /// The indices of the same columns in the rows before `y`, and the share of the way down. `start` gives a row's first index.
    fn in_rows(self, y: Self::Along, last: f32, start: impl Fn(i32) -> u32) -> (Self, Lanes);

    /// Every index with `step` added, wrapping around.
    fn moved(self, step: u32) -> Self;

    /// The values at the indices, and the values one further on. An index beyond the end is held there.
    fn pairs(&self, values: &[f32]) -> (Lanes, Lanes);
}

/// Any indices.
pub struct Gathered(pub [u32; LANES]);

/// Successive indices, for places that [suit](Consecutive::suits) them.
pub struct Consecutive(pub u32);

impl<'a> Spots<'a, Gathered> {
    #[inline(always)]
    pub fn any(across: &'a Lanes, along: Lanes) -> Self {
        Self { across, ends: [0.0; 2], along }
    }
}

impl Indices for Gathered {
    type Along = Lanes;

    #[inline(always)]
    fn of(spots: &Spots<'_, Self>, scale: Lanes, shift: Lanes, last: f32) -> Option<(Self, Lanes)> {
        let (indices, share) = (*spots.across * scale + shift).split(last);
        Some((Self(indices), share))
    }

    #[inline(always)]
    fn in_rows(self, y: Lanes, last: f32, start: impl Fn(i32) -> u32) -> (Self, Lanes) {
        let (rows, down) = y.split(last);
        (Self(each(|lane| start(rows[lane] as i32) + self.0[lane])), down)
    }

    #[inline(always)]
    fn moved(self, step: u32) -> Self {
        Self(each(|lane| self.0[lane].wrapping_add(step)))
    }

    #[inline(always)]
    fn pairs(&self, values: &[f32]) -> (Lanes, Lanes) {
        let Some(last) = values.len().checked_sub(2) else { return Default::default() };
        let mut pairs = [[0.0; 2]; LANES];
        for (pair, &index) in pairs.iter_mut().zip(&self.0) {
            pair.copy_from_slice(&values[(index as usize).min(last)..][..2]);
        }
        (Lanes(each(|lane| pairs[lane][0])), Lanes(each(|lane| pairs[lane][1])))
    }
}

impl Consecutive {
    /// The most by which even places stray from a straight line.
    const STRAY: f32 = 1.0 / 512.0;

    /// Whether places are evenly spaced in one row, and about one apart.
    pub fn suits(across: &Lanes, along: &Lanes) -> bool {
        let step = (across.0[LANES - 1] - across.0[0]) / (LANES - 1) as f32;
        let stray = *across - (Lanes::COUNT * step + across.0[0]);
        let is_even = !(Lanes::from(Self::STRAY.powi(2)) - stray * stray).has_negative();
        (step - 1.0).abs() < 0.02 && is_even && along.0 == [along.0[0]; LANES]
    }
}

impl Indices for Consecutive {
    type Along = f32;

    #[inline(always)]
    fn of(spots: &Spots<'_, Self>, scale: f32, shift: f32, last: f32) -> Option<(Self, Lanes)> {
        let (start, end) =
            (spots.ends[0] * scale + (shift - 0.5), spots.ends[1] * scale + (shift + 0.5 - LANES as f32));
        let (shifted, room) = (start + SHIFT, 0.5 - 2.0 * Self::STRAY);
        let (first, index) = (shifted - SHIFT, shifted.to_bits().wrapping_sub(SHIFT.to_bits()));
        if (start - first).abs() < room
            && (end - first).abs() < room
            && index < (last as u32).saturating_sub(LANES as u32)
        {
            return Some((Self(index), *spots.across * scale + shift - (Lanes::COUNT + first)));
        }
        None
    }

    #[inline(always)]
    fn in_rows(self, y: f32, last: f32, start: impl Fn(i32) -> u32) -> (Self, Lanes) {
        let y = if y < last { y } else { last };
        let y = if y > 0.0 { y } else { 0.0 };
        let row = y as i32;
        (self.moved(start(row)), (y - row as f32).into())
    }

    #[inline(always)]
    fn moved(self, step: u32) -> Self {
        Self(self.0.wrapping_add(step))
    }

    #[inline(always)]
    fn pairs(&self, values: &[f32]) -> (Lanes, Lanes) {
        let (run, mut pairs) =
            (&values[(self.0 as usize).min(values.len() - LANES - 1)..][..LANES + 1], <(Lanes, Lanes)>::default());
        pairs.0.0.copy_from_slice(&run[..LANES]);
        pairs.1.0.copy_from_slice(&run[1..]);
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consecutive_indices_find_what_gathered_ones_would_or_decline() {
        let (values, mut runs): (Vec<_>, _) = ((0..102).map(|index| (index * index) as f32).collect(), 0);
        for (start, step) in
            [(3.25, 1.0), (3.0, 1.0), (3.9, 1.01), (3.5, 1.01), (-0.5, 1.0), (83.5, 1.0), (85.5, 1.0), (7.5, 0.0)]
        {
            let (across, along) = (&(Lanes::COUNT * step + start - 2.0), Lanes::default());
            let even = Spots { across, ends: [across.0[0], across.0[LANES - 1]], along: 0.0 };
            let Some((run, share)) =
                Consecutive::of(&even, 1.0, 2.0, 100.0).filter(|_| Consecutive::suits(across, &along))
            else {
                continue;
            };
            let (indices, expected) = Gathered::of(&Spots::any(across, along), 1.0.into(), 2.0.into(), 100.0).unwrap();
            assert_eq!(
                (run.pairs(&values).1.0, share.0),
                (indices.pairs(&values).1.0, expected.0),
                "{start} by {step}"
            );
            runs += 1;
        }
        assert_eq!(runs, 3);
    }
}
