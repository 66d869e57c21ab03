use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul};

use crate::{Error, Semiring, kernel};

/// A value of ℝ ∪ {ε, ⊤}, where `+` is the maximum (⊕) and `*` is the ordinary sum (⊗).
///
/// It is never NaN: ε absorbs ⊤.
///
/// ```
/// use maxplus_core::MaxPlus;
///
/// let (two, three) = (MaxPlus::new(2.0)?, MaxPlus::new(3.0)?);
/// assert_eq!((two + three).get(), 3.0);
/// assert_eq!((two * three).get(), 5.0);
/// assert_eq!(MaxPlus::EPSILON * MaxPlus::TOP, MaxPlus::EPSILON);
/// # Ok::<(), maxplus_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct MaxPlus(pub(crate) f64);

impl MaxPlus {
    /// ε = −∞, the zero: no arc, or an event that nothing has timed.
    pub const EPSILON: Self = Self(f64::NEG_INFINITY);

    /// e = 0, the unit: an arc that takes no time.
    pub const UNIT: Self = Self(0.0);

    /// ⊤ = +∞, the greatest value.
    pub const TOP: Self = Self(f64::INFINITY);

    /// The value of a float, with −∞ for ε and +∞ for ⊤.
    ///
    /// # Errors
    /// NaN is refused.
    pub const fn new(value: f64) -> Result<Self, Error> {
        if value.is_nan() {
            Err(Error::NotANumber)
        } else {
            Ok(Self(value))
        }
    }

    /// The value as a float.
    pub const fn get(self) -> f64 {
        self.0
    }
}

impl Semiring for MaxPlus {
    const EPSILON: Self = Self::EPSILON;
    const UNIT: Self = Self::UNIT;

    fn accumulate_product(c: &mut [Self], a: &[Self], b: &[Self], inner: usize) {
        kernel::accumulate_product(c, a, b, inner);
    }
}

impl Add for MaxPlus {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if other.0 > self.0 { other } else { self }
    }
}

impl Mul for MaxPlus {
    type Output = Self;

    #[inline]
    #[expect(clippy::suspicious_arithmetic_impl, reason = "⊗ is the ordinary sum")]
    fn mul(self, other: Self) -> Self {
        // −∞ + ∞ is the only NaN that can arise, and `max` turns it into ε.
        Self((self.0 + other.0).max(f64::NEG_INFINITY))
    }
}

impl Eq for MaxPlus {}

impl Ord for MaxPlus {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0 > other.0).cmp(&(self.0 < other.0))
    }
}

impl PartialOrd for MaxPlus {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl TryFrom<f64> for MaxPlus {
    type Error = Error;

    fn try_from(value: f64) -> Result<Self, Error> {
        Self::new(value)
    }
}

impl From<MaxPlus> for f64 {
    fn from(value: MaxPlus) -> Self {
        value.0
    }
}

impl fmt::Display for MaxPlus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = f.width().unwrap_or(0);
        match *self {
            Self::EPSILON => write!(f, "{:>width$}", "ε"),
            Self::TOP => write!(f, "{:>width$}", "⊤"),
            Self(value) => value.fmt(f),
        }
    }
}
