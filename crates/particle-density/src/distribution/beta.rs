//! The beta law, on any bounded range.

use std::fmt;

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use statrs::consts::LN_SQRT_2PI;

use super::{
    Gamma, Normal,
    family::{Family, exponentiated, is_bulk, ln_power},
    inversion::refine,
    special::{both_tails, deviance, digamma_gap, stirling_error},
};
use crate::{
    Error,
    kernels::{
        Lanes, beta_tail_ratio, beta_tail_ratio_lanes, exp_lanes, ln_cdf_of_tail, ln_lanes,
        normal_or_nan,
    },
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

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        let &Self { a, b, .. } = self;
        let (u, v) = (
            (x - self.min) / self.width(),
            (-x + self.max) / self.width(),
        );
        let (r, s) = (
            normal_or_nan(u) * ((a + b) / a),
            normal_or_nan(v) * ((a + b) / b),
        );
        let ln_front = (ln_lanes(r) - (r - 1.0)) * a + (ln_lanes(s) - (s - 1.0)) * b + self.ln_peak;
        let is_lower = (u * (b + 1.0)).simd_lt(v * (a + 1.0));
        let (a, b) = (Lanes::splat(x.simd, a), Lanes::splat(x.simd, b));
        let ratio = beta_tail_ratio_lanes(
            is_lower.select(a, b),
            is_lower.select(b, a),
            is_lower.select(u, v),
        );
        ln_cdf_of_tail(normal_or_nan(exp_lanes(ln_front)) * ratio, is_lower)
    }

    /// The guess takes the log-odds to be normal.
    fn quantile(&self, p: f64) -> f64 {
        let &Self { a, b, min, max, .. } = self;
        let spread = (a.recip() + b.recip()).sqrt();
        let odds = a / b * (spread * Normal::STANDARD.quantile(p)).exp();
        let origin = if p < 0.5 { min } else { max };
        refine(
            self,
            p,
            min + self.width() * odds / (1.0 + odds),
            origin,
            |x| (x - origin) * ((a - 1.0) / (x - min) - (b - 1.0) / (max - x)),
        )
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        if is_bulk(values.len(), &[self.a, self.b])
            && let (Ok(lower), Ok(upper)) = (Gamma::new(self.a, 1.0), Gamma::new(self.b, 1.0))
        {
            lower.fill(values, rng);
            upper.fold_into(values, rng, |x, y| {
                (self.min + self.width() * (x / (x + y))).min(self.max)
            });
        } else {
            values.fill_with(|| self.sample(rng));
        }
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
