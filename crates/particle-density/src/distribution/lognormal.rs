//! The lognormal law.

use std::fmt;

use fearless_simd::prelude::*;
use rand::Rng;

use super::{Normal, family::Family, special::ln_ratio};
use crate::kernels::{self, Lanes, ln_lanes, normal_or_nan};

/// The parameters of [`Distribution::lognormal`](super::Distribution::lognormal).
#[derive(Clone, Debug, PartialEq)]
pub struct LogNormal {
    pub(super) median: f64,
    pub(super) sigma: f64,
}

impl LogNormal {
    /// The median.
    pub fn median(&self) -> f64 {
        self.median
    }

    /// The standard deviation of the logarithm.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// The law of ln(X / median).
    fn exponent(&self) -> Normal {
        Normal {
            mean: 0.0,
            sd: self.sigma,
        }
    }
}

impl Family for LogNormal {
    fn mean(&self) -> f64 {
        self.median * (0.5 * self.sigma.powi(2)).exp()
    }

    fn variance(&self) -> f64 {
        self.mean().powi(2) * self.sigma.powi(2).exp_m1()
    }

    fn entropy(&self) -> f64 {
        self.exponent().entropy() + self.median.ln()
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        if x == 0.0 {
            return f64::NEG_INFINITY;
        }
        self.exponent().ln_pdf(ln_ratio(x, self.median)) - x.ln()
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        self.exponent().tails(ln_ratio(x, self.median))
    }

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        self.exponent().ln_tails(ln_ratio(x, self.median))
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        let exponent = ln_lanes(normal_or_nan(x / self.median));
        self.exponent().ln_pdf_lanes(exponent, ln_scale) - exponent
    }

    fn ln_scale(&self) -> f64 {
        self.exponent().ln_scale() - self.median.ln()
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        self.exponent()
            .ln_cdf_lanes(ln_lanes(normal_or_nan(x / self.median)))
    }

    fn quantile(&self, p: f64) -> f64 {
        self.median * self.exponent().quantile(p).exp()
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        self.median * self.exponent().sample(rng).exp()
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        self.exponent().fill(values, rng);
        kernels::exp(values);
        for value in values {
            *value *= self.median;
        }
    }
}

impl fmt::Display for LogNormal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lognormal(median {}, sigma {})", self.median, self.sigma)
    }
}
