//! The gamma law.

use std::{f64::consts::EULER_GAMMA, fmt};

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use statrs::consts::LN_SQRT_2PI;

use super::{
    Normal,
    family::{Family, exponentiated, is_bulk, ln_power},
    inversion::refine,
    special::{both_tails, deviance, digamma_gap, ln_factorial_bend, ln_ratio, stirling_error},
};
use crate::{
    Error,
    kernels::{
        Lanes, gamma_tail_ratio, gamma_tail_ratio_lanes, ln_1m_exp_lanes, ln_lanes, mills_ratio,
        normal_or_nan, try_fill_gamma,
    },
};

/// Above this shape the series crawl near the mean, where an expansion has become accurate.
const LARGE_SHAPE: f64 = 1e5;
/// Below this shape the lower tail is so near 1 that the usual series loses the upper one.
const SMALL_SHAPE: f64 = 1e-4;

/// The parameters of [`Distribution::gamma`](super::Distribution::gamma).
#[derive(Clone, Debug, PartialEq)]
pub struct Gamma {
    shape: f64,
    scale: f64,
    /// ln(aᵃ e⁻ᵃ/Γ(a)) for the shape a.
    ln_peak: f64,
    sampler: rand_distr::Gamma<f64>,
}

impl Gamma {
    /// The shape.
    pub fn shape(&self) -> f64 {
        self.shape
    }

    /// The scale, in the unit of the variable.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub(super) fn new(shape: f64, scale: f64) -> Result<Self, Error> {
        let sampler = rand_distr::Gamma::new(shape, scale)
            .map_err(|cause| Error::invalid("gamma", cause.to_string()))?;
        Ok(Self {
            shape,
            scale,
            ln_peak: 0.5 * shape.ln() - LN_SQRT_2PI - stirling_error(shape),
            sampler,
        })
    }

    /// Replaces each of `values` by `combine` of it and a fresh draw.
    pub(super) fn fold_into(
        &self,
        values: &mut [f64],
        rng: &mut impl Rng,
        combine: impl Fn(f64, f64) -> f64,
    ) {
        let mut draws = [0.0; 512];
        for block in values.chunks_mut(draws.len()) {
            self.fill(&mut draws[..block.len()], rng);
            for (value, &draw) in block.iter_mut().zip(&draws) {
                *value = combine(*value, draw);
            }
        }
    }

    /// ln(yᵃ e⁻ʸ/Γ(a)) at y = x/scale, measured from its peak so that a large shape cancels nothing.
    fn ln_front(&self, x: f64) -> f64 {
        let (a, y) = (self.shape, x / self.scale);
        if y.is_infinite() {
            f64::NEG_INFINITY
        } else if y.is_normal() {
            self.ln_peak - deviance(a, y)
        } else {
            self.ln_peak + a * (1.0 + ln_ratio(x, self.mean()))
        }
    }
}

impl Family for Gamma {
    fn mean(&self) -> f64 {
        self.shape * self.scale
    }

    fn variance(&self) -> f64 {
        self.mean() * self.scale
    }

    fn entropy(&self) -> f64 {
        (self.shape - 1.0) * digamma_gap(self.shape) - self.ln_scale()
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        if x == 0.0 {
            return ln_power(x, self.shape - 1.0) - self.scale.ln();
        }
        self.ln_front(x) - x.ln()
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        let ratio = normal_or_nan(x * self.mean().recip());
        let ln_ratio = ln_lanes(ratio);
        (ln_ratio - (ratio - 1.0)).mul_add(self.shape, -ln_ratio + ln_scale)
    }

    fn ln_scale(&self) -> f64 {
        self.ln_peak - self.mean().ln()
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        exponentiated(self.ln_tails(x))
    }

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let (a, y) = (self.shape, x / self.scale);
        let excess = (y - a) / a;
        if a > LARGE_SHAPE && excess.abs() < 0.1 {
            // The first term of Temme's uniform expansion (DLMF 8.12).
            let deviance = deviance(a, y);
            let eta = (2.0 * deviance / a).sqrt().copysign(excess);
            let skew = if eta.abs() < 1e-4 {
                eta / 12.0 - 1.0 / 3.0
            } else {
                excess.recip() - eta.recip()
            };
            let ratio = mills_ratio((2.0 * deviance).sqrt()) + excess.signum() * skew / a.sqrt();
            return both_tails(ratio.ln() - deviance - LN_SQRT_2PI, excess < 0.0);
        }
        if a < SMALL_SHAPE && y < a + 1.0 {
            // DLMF 8.7.1 in its alternating form, where every part of the logarithm is of order a.
            let series = (1..=20).rev().map(f64::from);
            let series = series.fold(0.0, |sum, n| (sum + (a + n).recip()) * -y / n);
            let ln_front = a * (ln_ratio(x, self.scale) + EULER_GAMMA) - ln_factorial_bend(a);
            return both_tails(ln_front + (a * series).ln_1p(), true);
        }
        both_tails(self.ln_front(x) + gamma_tail_ratio(a, y).ln(), y < a + 1.0)
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        let (a, y) = (self.shape, x / self.scale);
        if a > LARGE_SHAPE {
            return Lanes::splat(x.simd, f64::NAN);
        }
        let ratio = normal_or_nan(y * a.recip());
        let ln_front = (ln_lanes(ratio) - (ratio - 1.0)).mul_add(a, self.ln_peak);
        let ln_tail = ln_front + ln_lanes(gamma_tail_ratio_lanes(a, y));
        let ln_tail = ln_tail
            .simd_gt(0.0)
            .select(Lanes::splat(x.simd, 0.0), ln_tail);
        y.simd_lt(a + 1.0)
            .select(ln_tail, ln_1m_exp_lanes(-ln_tail))
    }

    /// The guess is the cube of a normal (Wilson and Hilferty), or near 0 the series' first term.
    fn quantile(&self, p: f64) -> f64 {
        let a = self.shape;
        let root = 1.0 - (9.0 * a).recip() + Normal::STANDARD.quantile(p) / (9.0 * a).sqrt();
        let mut ratio = root.powi(3);
        if root < 0.7 {
            ratio = ratio.max((((p * a).ln() - self.ln_peak) / a - 1.0).exp());
        }
        refine(self, p, ratio * self.mean(), 0.0, |x| {
            a - 1.0 - x / self.scale
        })
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        if !is_bulk(values.len(), &[self.shape]) {
            return values.fill_with(|| self.sample(rng));
        }
        try_fill_gamma(values, self.shape, self.scale, rng);
        for rejected in values.iter_mut().filter(|x| x.is_nan()) {
            *rejected = self.sample(rng);
        }
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        rng.sample(self.sampler)
    }
}

impl fmt::Display for Gamma {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "gamma(shape {}, scale {})", self.shape, self.scale)
    }
}
