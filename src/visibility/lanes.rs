//! Sixteen numbers that are worked on together, with `fearless_simd`.
//!
//! A kernel is generic over its instruction set `S`, and is entered through [`dispatch!`], which picks the best that
//! the processor has. All that it calls with a [`Vector`], closures too, must be `#[inline(always)]`: only inlined
//! code is compiled for that instruction set.
//!
//! No operation is fused or reordered, so results are the same on every processor and in wasm.

use std::f32::consts::FRAC_PI_2;

pub use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd::{f32x16, i32x16};

pub const LANES: usize = 16;

/// Sixteen numbers in registers.
pub type Vector<S> = f32x16<S>;

/// Sixteen numbers in memory.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// 0, 1, 2 and so on.
    pub const COUNT: Self = Self([0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: Vector<S>) {
        vector.store_array(&mut self.0);
    }
}

/// A value for each lane. Unlike [`std::array::from_fn`], it is always inlined.
#[inline(always)]
pub fn each<T: Copy + Default>(mut make: impl FnMut(usize) -> T) -> [T; LANES] {
    let mut values = [T::default(); LANES];
    for (lane, value) in values.iter_mut().enumerate() {
        *value = make(lane);
    }
    values
}

/// What the kernels need of a [`Vector`] beyond arithmetic.
pub trait VectorMath<S: Simd>: Sized {
    /// `yes` in the lanes that exceed `limit`, and `no` in the others.
    fn above(self, limit: impl SimdInto<Self, S>, yes: impl SimdInto<Self, S>, no: impl SimdInto<Self, S>) -> Self;

    /// The greater of the two. NaN gives `least` on every processor, which `max` does not promise.
    fn at_least(self, least: impl SimdInto<Self, S>) -> Self;

    /// The lesser of the two. NaN gives `most`.
    fn at_most(self, most: impl SimdInto<Self, S>) -> Self;

    /// The numbers that lie `share` of the way from these to others.
    fn mix(self, to: Self, share: Self) -> Self;

    /// The arc tangent to within 1.2e-5 radians, or 0.0007°: an odd polynomial up to 1, and its reflection beyond.
    fn atan(self) -> Self;

    /// The whole part and the fraction, held within 0 and `last`.
    fn whole_and_fraction(self, last: f32) -> (i32x16<S>, Self);
}

impl<S: Simd> VectorMath<S> for Vector<S> {
    #[inline(always)]
    fn above(self, limit: impl SimdInto<Self, S>, yes: impl SimdInto<Self, S>, no: impl SimdInto<Self, S>) -> Self {
        self.simd_gt(limit).select(yes.simd_into(self.simd), no.simd_into(self.simd))
    }

    #[inline(always)]
    fn at_least(self, least: impl SimdInto<Self, S>) -> Self {
        let least: Self = least.simd_into(self.simd);
        self.above(least, self, least)
    }

    #[inline(always)]
    fn at_most(self, most: impl SimdInto<Self, S>) -> Self {
        let most: Self = most.simd_into(self.simd);
        most.above(self, self, most)
    }

    #[inline(always)]
    fn mix(self, to: Self, share: Self) -> Self {
        self + (to - self) * share
    }

    #[inline(always)]
    fn atan(self) -> Self {
        let size = self.abs();
        let x = size.at_most(1.0) / size.at_least(1.0);
        let square = x * x;
        let near = x
            * ((((square * 0.020_835_1 - 0.085_133) * square + 0.180_141) * square - 0.330_299_5) * square + 0.999_866);
        size.above(1.0, FRAC_PI_2 - near, near).copysign(self)
    }

    #[inline(always)]
    fn whole_and_fraction(self, last: f32) -> (i32x16<S>, Self) {
        let value = self.at_most(last).at_least(0.0);
        let whole: i32x16<S> = value.to_int();
        (whole, value - whole.to_float::<Self>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arc_tangent_is_within_its_stated_error_and_the_same_in_any_instruction_set() {
        for slope in (-899..900).map(|tenth| (tenth as f32 / 10.0).to_radians().tan()) {
            let [best, baseline] = [Level::new(), Level::baseline()]
                .map(|level| dispatch!(level, simd => Vector::splat(simd, slope).atan()[0]));
            assert!((best - slope.atan()).abs() < 1.2e-5 && best == baseline, "{slope}");
        }
    }
}
