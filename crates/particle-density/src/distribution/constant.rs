//! The point mass.

use std::fmt;

use rand::Rng;

use super::family::Family;

/// The parameter of [`Distribution::constant`](super::Distribution::constant).
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub(super) value: f64,
}

impl Constant {
    /// Where the mass is.
    pub fn value(&self) -> f64 {
        self.value
    }
}

impl Family for Constant {
    fn mean(&self) -> f64 {
        self.value
    }

    fn variance(&self) -> f64 {
        0.0
    }

    fn entropy(&self) -> f64 {
        f64::NEG_INFINITY
    }

    fn support(&self) -> (f64, f64) {
        (self.value, self.value)
    }

    fn mass_at(&self, x: f64) -> f64 {
        f64::from(x == self.value)
    }

    fn ln_pdf(&self, _: f64) -> f64 {
        f64::INFINITY
    }

    fn tails(&self, _: f64) -> (f64, f64) {
        (1.0, 0.0)
    }

    fn quantile(&self, _: f64) -> f64 {
        self.value
    }

    fn sample(&self, _: &mut impl Rng) -> f64 {
        self.value
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "constant({})", self.value)
    }
}
