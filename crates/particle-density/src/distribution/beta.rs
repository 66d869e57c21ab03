//! The beta law, on any bounded range.

use std::fmt;

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use statrs::consts::LN_SQRT_2PI;

use super::{
    family::{Family, exponentiated, ln_power},
    special::{beta_tail_ratio, both_tails, deviance, digamma_gap, stirling_error},
};
use crate::{
    Error,
    kernels::{Lanes, ln_lanes},
};

/// The parameters of [`Distribution::beta`](super::Distribution::beta).
#[derive(Clone, Debug, PartialEq)]
pub struct Beta {
    a: f64,
    b: f64,
    min: f64,
    max: f64,
    /// ln(xᵃ (1 − x)ᵇ/B(a, b)) at the mean x = a/(a + b).
    ln_peak: f64,
    sampler: rand_distr::Beta<f64>,
}

impl Beta {
    /// The shape that pushes the mass up.
    pub fn alpha(&self) -> f64 {
        self.a
    }

    /// The shape that pushes the mass down.
    pub fn beta(&self) -> f64 {
        self.b
    }

    pub(super) fn new(a: f64, b: f64, min: f64, max: f64) -> Result<Self, Error> {
        let sampler = rand_distr::Beta::new(a, b)
            .map_err(|cause| Error::invalid("beta", cause.to_string()))?;
        let stirling = stirling_error(a + b) - stirling_error(a) - stirling_error(b);
        let ln_peak = 0.5 * (a * b / (a + b)).ln() - LN_SQRT_2PI + stirling;
        Ok(Self {
            a,
            b,
            min,
            max,
            ln_peak,
            sampler,
        })
    }

    fn width(&self) -> f64 {
        self.max - self.min
    }

    /// The shares of the range below and above `x`.
    fn shares(&self, x: f64) -> (f64, f64) {
        ((x - self.min) / self.width(), (self.max - x) / self.width())
    }

    /// ln(uᵃ vᵇ/B(a, b)), where u + v = 1.
    fn ln_front(&self, (u, v): (f64, f64)) -> f64 {
        let n = self.a + self.b;
        self.ln_peak - deviance(self.a, n * u) - deviance(self.b, n * v)
    }
}

impl Family for Beta {
    fn mean(&self) -> f64 {
        self.min + self.width() * (self.a / (self.a + self.b))
    }

    fn variance(&self) -> f64 {
        let n = self.a + self.b;
        self.width().powi(2) * (self.a / n) * (self.b / n) / (n + 1.0)
    }

    fn entropy(&self) -> f64 {
        let gap = |shape: f64| (shape - 1.0) * (digamma_gap(shape) - digamma_gap(self.a + self.b));
        gap(self.a) + gap(self.b) - self.ln_scale()
    }

    fn support(&self) -> (f64, f64) {
        (self.min, self.max)
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let (&Self { a, b, .. }, (u, v)) = (self, self.shares(x));
        self.ln_scale()
            + ln_power(u * ((a + b) / a), a - 1.0)
            + ln_power(v * ((a + b) / b), b - 1.0)
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        let (&Self { a, b, .. }, unit) = (self, (self.a + self.b) / self.width());
        let (ln_u, ln_v) = (
            ln_lanes((x - self.min) * (unit / a)),
            ln_lanes((-x + self.max) * (unit / b)),
        );
        ln_u.mul_add(a - 1.0, ln_v.mul_add(b - 1.0, ln_scale))
    }

    fn ln_scale(&self) -> f64 {
        let n = self.a + self.b;
        self.ln_peak - (self.a / n * (self.b / n) * self.width()).ln()
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        exponentiated(self.ln_tails(x))
    }

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let (&Self { a, b, .. }, (u, v)) = (self, self.shares(x));
        let is_lower = u * (b + 1.0) < v * (a + 1.0);
        let ratio = if is_lower {
            beta_tail_ratio(a, b, u)
        } else {
            beta_tail_ratio(b, a, v)
        };
        both_tails(self.ln_front((u, v)) + ratio.ln(), is_lower)
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        (self.min + self.width() * rng.sample(self.sampler)).min(self.max)
    }
}

impl fmt::Display for Beta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { a, b, min, max, .. } = self;
        write!(f, "beta(alpha {a}, beta {b}, min {min}, max {max})")
    }
}
