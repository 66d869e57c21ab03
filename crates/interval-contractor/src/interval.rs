use std::fmt;

use crate::Error;
use crate::rounding::{add_down, add_up};

/// A closed interval of real numbers. It may be unbounded or empty.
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
    pub fn width(self) -> f64 {
        add_up(self.upper, -self.lower).max(0.0)
    }

    /// Whether this is the empty set.
    pub fn is_empty(self) -> bool {
        self.lower > self.upper
    }

    /// Whether a number lies inside. The infinities never do.
    pub fn contains(self, value: f64) -> bool {
        value.is_finite() && self.lower <= value && value <= self.upper
    }

    /// Whether every point lies in `other`.
    pub fn is_subset(self, other: Self) -> bool {
        other.lower <= self.lower && self.upper <= other.upper
    }

    /// The points within `radius` ≥ 0 of a non-empty interval.
    pub(crate) fn widened(self, radius: f64) -> Self {
        Self {
            lower: add_down(self.lower, -radius),
            upper: add_up(self.upper, radius),
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_empty() {
            f.write_str("∅")
        } else {
            write!(f, "[{}, {}]", self.lower, self.upper)
        }
    }
}
