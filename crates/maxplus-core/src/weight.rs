//! The numbers that a scalar can hold.

use std::fmt::{Debug, Display};

use crate::product::Multiply;
use crate::spectral::Dyadic;

/// A number type behind a [`Tropical`](crate::Tropical) scalar: `f64`, `f32` or `i64`.
///
/// The trait is sealed. For `i64`, `i64::MIN` stands for −∞ and `i64::MAX` for +∞, and the finite
/// values are those of magnitude below `i64::MAX`.
pub trait Weight:
    Multiply + Dyadic + Copy + PartialOrd + Debug + Display + Default + Send + Sync + 'static
{
    /// −∞.
    const LEAST: Self;

    /// +∞.
    const GREATEST: Self;

    /// 0.
    const ZERO: Self;

    /// The greatest relative error of one rounded sum; 0 for `i64`.
    const ROUNDOFF: f64;

    /// The nearest `f64`, with the infinities kept.
    fn to_f64(self) -> f64;

    /// Whether it lies strictly between the infinities.
    fn is_finite(self) -> bool;

    /// Its negative, which swaps the infinities and never gives −0.
    #[must_use]
    fn negated(self) -> Self;

    /// The sum of two finite weights, unless it is not finite.
    fn checked_sum(self, other: Self) -> Option<Self>;

    /// The sum, in which −∞ absorbs +∞.
    #[doc(hidden)]
    #[must_use]
    fn absorbing_sum(self, other: Self) -> Self;

    /// The next weight below a finite one.
    #[doc(hidden)]
    #[must_use]
    fn below(self) -> Self;
}

macro_rules! float_weight {
    ($float:ty) => {
        impl Weight for $float {
            const LEAST: Self = Self::NEG_INFINITY;
            const GREATEST: Self = Self::INFINITY;
            const ZERO: Self = 0.0;
            const ROUNDOFF: f64 = Self::EPSILON as f64 / 2.0;

            #[inline]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline]
            fn is_finite(self) -> bool {
                self.abs() < Self::INFINITY
            }

            #[inline]
            fn negated(self) -> Self {
                0.0 - self
            }

            #[inline]
            fn checked_sum(self, other: Self) -> Option<Self> {
                Some(self + other).filter(|&sum| Weight::is_finite(sum))
            }

            #[inline]
            fn absorbing_sum(self, other: Self) -> Self {
                // −∞ + ∞ is the only NaN that can arise, and `max` turns it into −∞.
                (self + other).max(Self::NEG_INFINITY)
            }

            #[inline]
            fn below(self) -> Self {
                self.next_down()
            }
        }
    };
}

float_weight!(f64);
float_weight!(f32);

impl Weight for i64 {
    const LEAST: Self = Self::MIN;
    const GREATEST: Self = Self::MAX;
    const ZERO: Self = 0;
    const ROUNDOFF: f64 = 0.0;

    #[inline]
    fn to_f64(self) -> f64 {
        match self {
            Self::MIN => f64::NEG_INFINITY,
            Self::MAX => f64::INFINITY,
            finite => finite as f64,
        }
    }

    #[inline]
    fn is_finite(self) -> bool {
        -Self::MAX < self && self < Self::MAX
    }

    #[inline]
    fn negated(self) -> Self {
        match self {
            Self::MAX => Self::MIN,
            other => other.saturating_neg(),
        }
    }

    #[inline]
    fn checked_sum(self, other: Self) -> Option<Self> {
        self.checked_add(other).filter(|sum| sum.is_finite())
    }

    #[inline]
    fn absorbing_sum(self, other: Self) -> Self {
        match (self, other) {
            (Self::MIN, _) | (_, Self::MIN) => Self::MIN,
            (Self::MAX, _) | (_, Self::MAX) => Self::MAX,
            _ => self
                .checked_sum(other)
                .expect("a tropical product overflowed i64; `checked_mul` reports this"),
        }
    }

    #[inline]
    fn below(self) -> Self {
        self - 1
    }
}
