//! Sixteen numbers that are worked on together. Every operation is a plain loop that compiles to vector instructions.
//!
//! None is fused or reordered, so results are the same on every processor and in wasm.

use std::{
    f32::consts::FRAC_PI_2,
    ops::{Add, Div, Mul, Sub},
};

pub const LANES: usize = 16;

/// A cast would not vectorise, but adding 2²³ leaves the nearest whole number in a float's low bits.
pub const SHIFT: f32 = 8_388_608.0;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

#[inline(always)]
pub fn each<T: Copy + Default>(mut make: impl FnMut(usize) -> T) -> [T; LANES] {
    let mut values = [T::default(); LANES];
    for (lane, value) in values.iter_mut().enumerate() {
        *value = make(lane);
    }
    values
}

/// Stands between vector work and what then takes its lanes one by one. Without it, the compiler would also do the
/// work lane by lane.
#[inline(always)]
pub fn settled<T>(lanes: T) -> T {
    std::hint::black_box(lanes)
}

impl From<f32> for Lanes {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self([value; LANES])
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $sign:tt) => {
        impl<T: Into<Lanes>> $name<T> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let other = other.into();
                Self(each(|lane| self.0[lane] $sign other.0[lane]))
            }
        }
    };
}
operator!(Add, add, +);
operator!(Sub, sub, -);
operator!(Mul, mul, *);
operator!(Div, div, /);

impl Lanes {
    /// 0, 1, 2 and so on.
    pub const COUNT: Self = Self([0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.]);

    /// `yes` in the lanes that exceed `limit`, and `no` in the others.
    #[inline(always)]
    pub fn above(self, limit: impl Into<Self>, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
        let (limit, yes, no) = (limit.into(), yes.into(), no.into());
        Self(each(|lane| if self.0[lane] > limit.0[lane] { yes.0[lane] } else { no.0[lane] }))
    }

    /// Unlike `f32::max`, this is one instruction. NaN gives `other`.
    #[inline(always)]
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.above(other, self, other)
    }

    #[inline(always)]
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        other.above(self, self, other)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(each(|lane| self.0[lane].sqrt()))
    }

    #[inline(always)]
    pub fn mix(self, to: Self, share: Self) -> Self {
        self + (to - self) * share
    }

    /// The arc tangent to within 1.2e-5 radians, or 0.0007°: an odd polynomial up to 1, and its reflection beyond.
    #[inline(always)]
    pub fn atan(self) -> Self {
        let size = self.max(self * -1.0);
        let x = size.min(1.0) / size.max(1.0);
        let square = x * x;
        let near = x
            * ((((square * 0.020_835_1 - 0.085_133) * square + 0.180_141) * square - 0.330_299_5) * square + 0.999_866);
        let angle = size.above(1.0, near * -1.0 + FRAC_PI_2, near);
        self.above(0.0, angle, angle * -1.0)
    }

    /// The whole part and the fraction, held within 0 and `last`.
    #[inline(always)]
    pub fn split(self, last: f32) -> ([u32; LANES], Self) {
        let value = self.min(last).max(0.0);
        let nearest = (value + SHIFT) - SHIFT;
        let whole = nearest.above(value, nearest - 1.0, nearest);
        let shifted = whole + SHIFT;
        (settled(each(|lane| shifted.0[lane].to_bits() & 0x7f_ffff)), value - whole)
    }

    /// Whether any lane is below zero.
    #[inline(always)]
    pub fn has_negative(self) -> bool {
        self.0.iter().fold(0, |bits, value| bits | value.to_bits()) >> 31 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arc_tangent_is_within_its_stated_error() {
        for slope in (-899..900).map(|tenth| (tenth as f32 / 10.0).to_radians().tan()) {
            assert!((Lanes::from(slope).atan().0[0] - slope.atan()).abs() < 1.2e-5, "{slope}");
        }
    }
}
