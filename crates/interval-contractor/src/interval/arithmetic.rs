//! The operations whose results are the tightest possible.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Interval, greater, lesser};
use crate::rounding::Round::{self, Down, Up};

impl Neg for Interval {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::raw(-self.upper, -self.lower)
    }
}

impl Add for Interval {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        Self::raw(
            Down.add(self.lower, other.lower),
            Up.add(self.upper, other.upper),
        )
    }
}

impl Sub for Interval {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let (a, b) = if self.upper <= 0.0 {
            (-self, -other)
        } else {
            (self, other)
        };
        if a.lower >= 0.0 {
            let for_lower = if b.lower >= 0.0 { a.lower } else { a.upper };
            let for_upper = if b.upper >= 0.0 { a.upper } else { a.lower };
            return Self::raw(Down.mul(for_lower, b.lower), Up.mul(for_upper, b.upper));
        }
        Self::raw(
            lesser(Down.mul(a.lower, b.upper), Down.mul(a.upper, b.lower)),
            greater(Up.mul(a.lower, b.lower), Up.mul(a.upper, b.upper)),
        )
    }
}

/// Leaves out the divisor 0, so dividing by [0, 0] gives the empty set.
impl Div for Interval {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        let [by_negative, by_positive] = self.quotients(other);
        by_negative.hull(by_positive)
    }
}

impl Interval {
    /// The quotients by the negative and by the positive points of `divisor`.
    #[inline]
    pub(super) fn quotients(self, divisor: Self) -> [Self; 2] {
        [(-self).over_positive(-divisor), self.over_positive(divisor)]
    }

    #[inline]
    fn over_positive(self, divisor: Self) -> Self {
        if divisor.upper <= 0.0 || self.is_empty() {
            return Self::EMPTY;
        }
        let (small, large) = (greater(divisor.lower, 0.0), divisor.upper);
        Self::raw(
            Down.div(self.lower, if self.lower < 0.0 { small } else { large }),
            Up.div(self.upper, if self.upper > 0.0 { small } else { large }),
        )
    }

    /// 1 / x, for x other than 0.
    #[must_use]
    pub fn recip(self) -> Self {
        Self::ONE / self
    }

    /// x², which is tighter than `x * x` around 0.
    #[inline]
    #[must_use]
    pub fn sqr(self) -> Self {
        self.abs().rising(|round, x| round.mul(x, x))
    }

    /// √x, for x ≥ 0.
    #[inline]
    #[must_use]
    pub fn sqrt(self) -> Self {
        self.intersection(Self::NON_NEGATIVE).rising(Round::sqrt)
    }

    /// |x|.
    #[inline]
    #[must_use]
    pub fn abs(self) -> Self {
        // The empty set maps to itself.
        Self::raw(
            greater(greater(self.lower, -self.upper), 0.0),
            greater(-self.lower, self.upper),
        )
    }

    /// The lesser of a point of each.
    #[inline]
    #[must_use]
    pub fn min(self, other: Self) -> Self {
        -(-self).max(-other)
    }

    /// The greater of a point of each.
    #[inline]
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        Self::raw(
            greater(self.lower, other.lower),
            greater(self.upper, other.upper),
        )
    }

    /// The image under a function that never decreases.
    #[inline]
    pub(super) fn rising(self, function: impl Fn(Round, f64) -> f64) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::raw(function(Down, self.lower), function(Up, self.upper))
    }
}
