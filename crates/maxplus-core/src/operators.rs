//! The operators of the scalars, and their `num_traits`.

use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign};

use num_traits::{Bounded, CheckedDiv, CheckedMul, ConstOne, ConstZero, Inv, One, Pow, Zero};

use crate::{Direction, Error, Semiring, Tropical, Weight, power};

impl<W: Weight, D: Direction> Add for Tropical<W, D> {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if other.level > self.level {
            other
        } else {
            self
        }
    }
}

impl<W: Weight, D: Direction> Mul for Tropical<W, D> {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::from_level(self.level.absorbing_sum(other.level))
    }
}

impl<W: Weight, D: Direction> Div for Tropical<W, D> {
    type Output = Self;

    /// The residual b / a: the greatest x with a ⊗ x ≤ b. It is b − a, rounded so that the
    /// inequality holds, and ⊤ where a is ε or b is ⊤.
    #[inline]
    #[expect(clippy::suspicious_arithmetic_impl, reason = "⊗ is the ordinary sum")]
    fn div(self, divisor: Self) -> Self {
        (divisor * self.conjugate())
            .conjugate()
            .within(divisor, self)
    }
}

impl<W: Weight, D: Direction> Tropical<W, D> {
    /// `self / divisor`, unless it overflows.
    #[inline]
    pub(crate) fn checked_residual(self, divisor: Self) -> Result<Self, Error> {
        let negated = divisor.checked_product(self.conjugate())?;
        Ok(negated.conjugate().within(divisor, self))
    }

    /// Takes back the upward rounding of a difference x, if it made a ⊗ x exceed b.
    #[inline]
    pub(crate) fn within(self, a: Self, b: Self) -> Self {
        if W::ROUNDOFF > 0.0 && (a * self).level > b.level {
            Self::from_level(self.level.below())
        } else {
            self
        }
    }
}

impl<W: Weight, D: Direction> AddAssign for Tropical<W, D> {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<W: Weight, D: Direction> MulAssign for Tropical<W, D> {
    #[inline]
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl<W: Weight, D: Direction> Sum for Tropical<W, D> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::EPSILON, Add::add)
    }
}

impl<W: Weight, D: Direction> Product for Tropical<W, D> {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::UNIT, Mul::mul)
    }
}

impl<W: Weight, D: Direction> Zero for Tropical<W, D> {
    fn zero() -> Self {
        Self::EPSILON
    }

    fn is_zero(&self) -> bool {
        *self == Self::EPSILON
    }
}

impl<W: Weight, D: Direction> One for Tropical<W, D> {
    fn one() -> Self {
        Self::UNIT
    }
}

impl<W: Weight, D: Direction> ConstZero for Tropical<W, D> {
    const ZERO: Self = Self::EPSILON;
}

impl<W: Weight, D: Direction> ConstOne for Tropical<W, D> {
    const ONE: Self = Self::UNIT;
}

impl<W: Weight, D: Direction> Bounded for Tropical<W, D> {
    fn min_value() -> Self {
        Self::EPSILON
    }

    fn max_value() -> Self {
        Self::TOP
    }
}

impl<W: Weight, D: Direction> Inv for Tropical<W, D> {
    type Output = Self;

    /// e / a: the negative weight, with ε and ⊤ changing places.
    fn inv(self) -> Self {
        self.conjugate()
    }
}

impl<W: Weight, D: Direction> Pow<u32> for Tropical<W, D> {
    type Output = Self;

    fn pow(self, exponent: u32) -> Self {
        let times = |a: &Self, b: &Self| Ok::<_, std::convert::Infallible>(*a * *b);
        let Ok(power) = power::by_squaring(&self, exponent.into(), times);
        power.unwrap_or(Self::UNIT)
    }
}

impl<W: Weight, D: Direction> CheckedMul for Tropical<W, D> {
    fn checked_mul(&self, other: &Self) -> Option<Self> {
        self.checked_product(*other).ok()
    }
}

impl<W: Weight, D: Direction> CheckedDiv for Tropical<W, D> {
    fn checked_div(&self, divisor: &Self) -> Option<Self> {
        self.checked_residual(*divisor).ok()
    }
}
