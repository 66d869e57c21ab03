//! The scalars of max-plus and min-plus algebra.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;

use crate::product::Shape;
use crate::{Error, Matrix, Semiring, Weight};

/// Which of two weights ⊕ keeps: [`Max`] or [`Min`]. The trait is sealed.
pub trait Direction: sealed::Sealed + Copy + Eq + fmt::Debug + Send + Sync + 'static {
    /// The other direction.
    type Dual: Direction;

    /// The weight for `Max` and its negative for `Min`, so that greater is better.
    #[doc(hidden)]
    fn orient<W: Weight>(weight: W) -> W;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Max {}
    impl Sealed for super::Min {}
}

/// ⊕ is the maximum, ε is −∞ and ⊤ is +∞.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Max {}

/// ⊕ is the minimum, ε is +∞ and ⊤ is −∞.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Min {}

impl Direction for Max {
    type Dual = Min;

    #[inline]
    fn orient<W: Weight>(weight: W) -> W {
        weight
    }
}

impl Direction for Min {
    type Dual = Max;

    #[inline]
    fn orient<W: Weight>(weight: W) -> W {
        weight.negated()
    }
}

/// Max-plus over `f64`.
pub type MaxPlus = Tropical<f64, Max>;
/// Max-plus over `f32`, whose matrix products are twice as fast.
pub type MaxPlusF32 = Tropical<f32, Max>;
/// Max-plus over `i64`, which is exact.
pub type MaxPlusI64 = Tropical<i64, Max>;
/// Min-plus over `f64`.
pub type MinPlus = Tropical<f64, Min>;
/// Min-plus over `f32`, whose matrix products are twice as fast.
pub type MinPlusF32 = Tropical<f32, Min>;
/// Min-plus over `i64`, which is exact.
pub type MinPlusI64 = Tropical<i64, Min>;

/// A number, ε or ⊤, where `+` is the maximum or the minimum (⊕), `*` is the ordinary sum (⊗) and
/// `/` is its residual. It is used through an alias such as [`MaxPlus`].
///
/// It is never NaN: ε absorbs ⊤. The order is that of the semiring, in which a ≤ b means
/// a ⊕ b = b. So ε is least, and min-plus reverses the order of the numbers.
///
/// ```
/// use maxplus_core::{MaxPlus, MinPlusI64};
///
/// let (two, three) = (MaxPlus::new(2.0)?, MaxPlus::new(3.0)?);
/// assert_eq!((two + three).get(), 3.0);
/// assert_eq!((two * three).get(), 5.0);
/// assert_eq!(MaxPlus::EPSILON * MaxPlus::TOP, MaxPlus::EPSILON);
///
/// let (two, three) = (MinPlusI64::new(2)?, MinPlusI64::new(3)?);
/// assert_eq!((two + three).get(), 2);
/// # Ok::<(), maxplus_core::Error>(())
/// ```
///
/// # Overflow
/// Where a sum of finite weights leaves their range, methods return [`Error::Overflow`] and
/// `checked_mul` and `checked_div` of `num_traits` return `None`. The operators have no way to say
/// so: over floats they round to ε or ⊤, and over `i64` they panic in every build profile.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Tropical<W, D> {
    /// The weight, negated for min-plus, so that each algorithm is written for max-plus only.
    pub(crate) level: W,
    direction: PhantomData<D>,
}

impl<W: Weight, D: Direction> Tropical<W, D> {
    /// ε, the zero: no arc, or an event that nothing has timed.
    pub const EPSILON: Self = Self::from_level(W::LEAST);

    /// e = 0, the unit: an arc that takes no time.
    pub const UNIT: Self = Self::from_level(W::ZERO);

    /// ⊤, the greatest value.
    pub const TOP: Self = Self::from_level(W::GREATEST);

    /// The scalar of a weight. The infinities give ε and ⊤.
    ///
    /// # Errors
    /// NaN is refused, and so is `-i64::MAX`, whose negative stands for +∞.
    #[inline]
    pub fn new(weight: W) -> Result<Self, Error> {
        if weight.is_finite() || weight == W::LEAST || weight == W::GREATEST {
            Ok(Self::from_level(D::orient(weight)))
        } else if weight.to_f64().is_nan() {
            Err(Error::NotANumber)
        } else {
            Err(Error::Overflow)
        }
    }

    /// The weight, which is infinite for ε and ⊤.
    #[inline]
    pub fn get(self) -> W {
        D::orient(self.level)
    }

    /// Whether it is neither ε nor ⊤.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.level.is_finite()
    }

    /// The same weight in the other semiring, so that ε and ⊤ change places.
    #[inline]
    pub fn dual(self) -> Tropical<W, D::Dual> {
        Tropical::from_level(self.level.negated())
    }

    #[inline]
    pub(crate) const fn from_level(level: W) -> Self {
        Self {
            level,
            direction: PhantomData,
        }
    }

    /// The negative weight in the same semiring.
    #[inline]
    pub(crate) fn conjugate(self) -> Self {
        Self::from_level(self.level.negated())
    }
}

impl<W: Weight, D: Direction> Semiring for Tropical<W, D> {
    const EPSILON: Self = Self::EPSILON;
    const UNIT: Self = Self::UNIT;

    #[inline]
    fn checked_product(self, other: Self) -> Result<Self, Error> {
        if self.is_finite() && other.is_finite() {
            match self.level.checked_sum(other.level) {
                Some(sum) => Ok(Self::from_level(sum)),
                None => Err(Error::Overflow),
            }
        } else {
            Ok(self * other)
        }
    }

    #[inline]
    fn multiply(c: &mut [Self], a: &[Self], b: &[Self], shape: Shape) -> Result<(), Error> {
        W::multiply(c, a, b, shape)
    }

    fn diverged_star(matrix: &Matrix<Self>, node: usize) -> Result<Matrix<Self>, Error> {
        matrix.star_past_rounding(node)
    }
}

impl<W: Weight, D: Direction> Default for Tropical<W, D> {
    /// ε.
    fn default() -> Self {
        Self::EPSILON
    }
}

impl<W: Weight, D: Direction> Eq for Tropical<W, D> {}

impl<W: Weight, D: Direction> Ord for Tropical<W, D> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.level > other.level).cmp(&(self.level < other.level))
    }
}

impl<W: Weight, D: Direction> PartialOrd for Tropical<W, D> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! conversions {
    ($($weight:ty),*) => {$(
        impl<D: Direction> TryFrom<$weight> for Tropical<$weight, D> {
            type Error = Error;

            fn try_from(weight: $weight) -> Result<Self, Error> {
                Self::new(weight)
            }
        }

        impl<D: Direction> From<Tropical<$weight, D>> for $weight {
            fn from(scalar: Tropical<$weight, D>) -> Self {
                scalar.get()
            }
        }
    )*};
}

conversions!(f64, f32, i64);

impl<W: Weight, D: Direction> fmt::Display for Tropical<W, D> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_finite() {
            return fmt::Display::fmt(&self.get(), f);
        }
        let name = if *self == Self::TOP { "⊤" } else { "ε" };
        write!(f, "{name:>width$}", width = f.width().unwrap_or(0))
    }
}

impl<W: Weight, D: Direction> fmt::Debug for Tropical<W, D> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_finite() {
            fmt::Debug::fmt(&self.get(), f)
        } else {
            fmt::Display::fmt(self, f)
        }
    }
}
