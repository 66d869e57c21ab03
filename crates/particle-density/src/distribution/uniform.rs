//! The uniform law.

use std::fmt;

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};

use super::family::Family;
use crate::kernels::{self, Lanes, ln_lanes};

/// The parameters of [`Distribution::uniform`](super::Distribution::uniform).
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    pub(super) min: f64,
    pub(super) max: f64,
}

impl Uniform {
    /// The lower bound.
    pub fn min(&self) -> f64 {
        self.min
    }

    /// The upper bound.
    pub fn max(&self) -> f64 {
        self.max
    }

    fn width(&self) -> f64 {
        self.max - self.min
    }
}

impl Family for Uniform {
    fn mean(&self) -> f64 {
        self.min.midpoint(self.max)
    }

    fn variance(&self) -> f64 {
        self.width().powi(2) / 12.0
    }

    fn entropy(&self) -> f64 {
        self.width().ln()
    }

    fn support(&self) -> (f64, f64) {
        (self.min, self.max)
    }

    fn ln_pdf(&self, _: f64) -> f64 {
        -self.width().ln()
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        ((x - self.min) / self.width(), (self.max - x) / self.width())
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        // The product keeps a NaN.
        x.mul_add(0.0, ln_scale)
    }

    fn ln_scale(&self) -> f64 {
        -self.width().ln()
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        ln_lanes((x - self.min) / self.width())
    }

    fn quantile(&self, p: f64) -> f64 {
        (self.min + p * self.width()).min(self.max)
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        self.quantile(rng.random())
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        kernels::fill_uniform(values, self.min, self.max, rng);
    }
}

impl fmt::Display for Uniform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "uniform(min {}, max {})", self.min, self.max)
    }
}
