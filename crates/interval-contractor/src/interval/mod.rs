mod arithmetic;
mod elementary;
mod reverse;

use std::fmt;

use crate::Error;
use crate::rounding::Round::{Down, Up};

/// A closed interval of real numbers. It may be unbounded or empty.
///
/// An operation holds its result for every choice of points at which it is defined, as for the bare
/// intervals of IEEE 1788. `+`, `-`, `*` and `/` give the tightest such interval, and so does every
/// method that states no error.
///
/// ```
/// use interval_contractor::Interval;
///
/// let third = Interval::point(1.0)? / Interval::point(3.0)?;
/// assert_eq!(third.upper(), third.lower().next_up());
/// assert_eq!(Interval::new(-4.0, 9.0)?.sqrt(), Interval::new(0.0, 3.0)?);
/// # Ok::<(), interval_contractor::Error>(())
/// ```
///
/// A bound is the float that is given: `0.1` is the float nearest to a tenth, and not a tenth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    lower: f64,
    upper: f64,
}

impl Interval {
    /// The empty set.
    pub const EMPTY: Self = Self {
        lower: f64::INFINITY,
        upper: f64::NEG_INFINITY,
    };

    /// The whole real line.
    pub const ENTIRE: Self = Self {
        lower: f64::NEG_INFINITY,
        upper: f64::INFINITY,
    };

    pub(crate) const ZERO: Self = Self::raw(0.0, 0.0);
    pub(crate) const ONE: Self = Self::raw(1.0, 1.0);
    pub(crate) const NON_NEGATIVE: Self = Self::raw(0.0, f64::INFINITY);

    /// Bounds that are known to hold a real number.
    #[inline]
    pub(crate) const fn raw(lower: f64, upper: f64) -> Self {
        Self { lower, upper }
    }

    /// The reals from `lower` to `upper`.
    ///
    /// # Errors
    /// Bounds that hold no real number, NaN among them, are refused.
    pub fn new(lower: f64, upper: f64) -> Result<Self, Error> {
        if lower <= upper && lower < f64::INFINITY && upper > f64::NEG_INFINITY {
            Ok(Self { lower, upper })
        } else {
            Err(Error::Bounds { lower, upper })
        }
    }

    /// The interval of one number.
    ///
    /// # Errors
    /// The number must be finite.
    pub fn point(value: f64) -> Result<Self, Error> {
        Self::new(value, value)
    }

    /// The infimum, which is +∞ for the empty set.
    pub const fn lower(self) -> f64 {
        self.lower
    }

    /// The supremum, which is −∞ for the empty set.
    pub const fn upper(self) -> f64 {
        self.upper
    }

    /// The distance between the bounds, rounded up; 0 for the empty set.
    #[inline]
    pub fn width(self) -> f64 {
        greater(Up.add(self.upper, -self.lower), 0.0)
    }

    /// The float nearest to the centre, unless the interval is empty. It is 0 for the whole line,
    /// and the last finite float for a half-line.
    pub fn midpoint(self) -> Option<f64> {
        let centre = self.lower.midpoint(self.upper).clamp(f64::MIN, f64::MAX);
        (!self.is_empty()).then_some(if centre.is_nan() { 0.0 } else { centre })
    }

    /// Whether this is the empty set.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.lower > self.upper
    }

    /// Whether a number lies inside. The infinities never do.
    pub fn contains(self, value: f64) -> bool {
        value.is_finite() && self.lower <= value && value <= self.upper
    }

    /// Whether every point lies in `other`.
    #[inline]
    pub fn is_subset(self, other: Self) -> bool {
        other.lower <= self.lower && self.upper <= other.upper
    }

    /// The points that lie in both.
    #[inline]
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        let both = Self::raw(
            greater(self.lower, other.lower),
            lesser(self.upper, other.upper),
        );
        if both.is_empty() { Self::EMPTY } else { both }
    }

    /// The least interval that holds both.
    #[inline]
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self::raw(
            lesser(self.lower, other.lower),
            greater(self.upper, other.upper),
        )
    }

    /// Keeps the points that lie in `other`, and says whether there are any.
    #[inline]
    pub(crate) fn meet(&mut self, other: Self) -> bool {
        *self = self.intersection(other);
        !self.is_empty()
    }

    /// The points within `radius` ≥ 0 of a non-empty interval.
    pub(crate) fn widened(self, radius: f64) -> Self {
        Self {
            lower: Down.add(self.lower, -radius),
            upper: Up.add(self.upper, radius),
        }
    }
}

/// One instruction, where `f64::min` spends more on NaN.
#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("∅");
        }
        // Adding 0 turns −0 into 0.
        for (before, bound) in [("[", self.lower + 0.0), (", ", self.upper + 0.0)] {
            if bound == 0.0 || (1e-9..1e16).contains(&bound.abs()) {
                write!(f, "{before}{bound}")?;
            } else {
                write!(f, "{before}{bound:e}")?;
            }
        }
        f.write_str("]")
    }
}
