//! Bounds on a number in one instruction each. `f64::max` takes six, to pass over a NaN bound.

pub(super) trait Bound {
    /// The greater of the two, or `least` if either is NaN.
    fn at_least(self, least: Self) -> Self;
    /// The lesser of the two, or `most` if either is NaN.
    fn at_most(self, most: Self) -> Self;
}

impl Bound for f64 {
    #[inline]
    fn at_least(self, least: Self) -> Self {
        if self > least { self } else { least }
    }

    #[inline]
    fn at_most(self, most: Self) -> Self {
        if self < most { self } else { most }
    }
}
