//! The exponential law.

use std::fmt;

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::family::{Family, ln_tails_of_hazard, tails_of_hazard};
use crate::kernels::{self, Lanes, ln_1m_exp_lanes};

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

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        ln_tails_of_hazard(self.rate * x)
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        x.mul_add(-self.rate, ln_scale)
    }

    fn ln_scale(&self) -> f64 {
        self.rate.ln()
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        ln_1m_exp_lanes(x * self.rate)
    }

    fn quantile(&self, p: f64) -> f64 {
        -(-p).ln_1p() / self.rate
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        rng.sample::<f64, _>(Exp1) / self.rate
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        kernels::fill_exponential(values, self.mean(), rng);
    }
}

impl fmt::Display for Exponential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exponential(rate {})", self.rate)
    }
}
