//! The exponential law.

use std::fmt;

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::family::{Family, tails_of_hazard};

/// The parameter of [`Distribution::exponential`](super::Distribution::exponential).
#[derive(Clone, Debug, PartialEq)]
pub struct Exponential {
    pub(super) rate: f64,
}

impl Exponential {
    /// The rate, which is one over the mean.
    pub fn rate(&self) -> f64 {
        self.rate
    }
}

impl Family for Exponential {
    fn mean(&self) -> f64 {
        self.rate.recip()
    }

    fn variance(&self) -> f64 {
        self.mean().powi(2)
    }

    fn entropy(&self) -> f64 {
        1.0 - self.rate.ln()
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        self.rate.ln() - self.rate * x
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        tails_of_hazard(self.rate * x)
    }

    fn quantile(&self, p: f64) -> f64 {
        -(-p).ln_1p() / self.rate
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        rng.sample::<f64, _>(Exp1) / self.rate
    }
}

impl fmt::Display for Exponential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exponential(rate {})", self.rate)
    }
}
