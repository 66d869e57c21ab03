//! Student's t law.

use std::fmt;

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use statrs::consts::LN_SQRT_2PI;

use super::{
    Gamma, Normal,
    family::{Family, exponentiated, is_bulk},
    inversion::refine,
    special::{both_tails, digamma_gap, ln_ratio, stirling_error},
};
use crate::{
    Error,
    kernels::{
        Lanes, beta_tail_ratio, beta_tail_ratio_lanes, exp_lanes, ln_1p_lanes, ln_cdf_of_tail,
        normal_or_nan,
    },
};

/// The parameters of [`Distribution::student_t`](super::Distribution::student_t).
#[derive(Clone, Debug, PartialEq)]
pub struct StudentT {
    dof: f64,
    location: f64,
    scale: f64,
    /// The log-density at the centre, for a scale of 1.
    ln_peak: f64,
    sampler: rand_distr::StudentT<f64>,
}

impl StudentT {
    /// The degrees of freedom.
    pub fn dof(&self) -> f64 {
        self.dof
    }

    /// The centre of symmetry.
    pub fn location(&self) -> f64 {
        self.location
    }

    /// The scale, which is less than the standard deviation.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub(super) fn new(dof: f64, location: f64, scale: f64) -> Result<Self, Error> {
        let sampler = rand_distr::StudentT::new(dof)
            .map_err(|cause| Error::invalid("student_t", cause.to_string()))?;
        let a = 0.5 * dof;
        let stirling = stirling_error(a + 0.5) - stirling_error(a);
        let ln_peak = a * dof.recip().ln_1p() - 0.5 - LN_SQRT_2PI + stirling;
        Ok(Self {
            dof,
            location,
            scale,
            ln_peak,
            sampler,
        })
    }

    /// The value with the standard score `t`, short of overflow.
    fn placed(&self, t: f64) -> f64 {
        (self.location + self.scale * t).clamp(f64::MIN, f64::MAX)
    }

    /// For the standard score t of `x`: t²/dof, ln |t| and the log-density of t.
    fn standardised(&self, x: f64) -> (f64, f64, f64) {
        let distance = (x - self.location).abs().min(f64::MAX);
        let square = (distance / self.scale).powi(2) / self.dof;
        let ln_t = ln_ratio(distance, self.scale);
        let ln_base = if square.is_finite() {
            square.ln_1p()
        } else {
            2.0 * ln_t - self.dof.ln()
        };
        (
            square,
            ln_t,
            self.ln_peak - 0.5 * (self.dof + 1.0) * ln_base,
        )
    }
}

impl Family for StudentT {
    fn mean(&self) -> f64 {
        self.location
    }

    fn variance(&self) -> f64 {
        if self.dof > 2.0 {
            self.scale.powi(2) * self.dof / (self.dof - 2.0)
        } else {
            f64::INFINITY
        }
    }

    fn entropy(&self) -> f64 {
        let a = 0.5 * self.dof;
        let digammas = self.dof.recip().ln_1p() + digamma_gap(a) - digamma_gap(a + 0.5);
        (a + 0.5) * digammas - self.ln_scale()
    }

    fn support(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        self.standardised(x).2 - self.scale.ln()
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        let t = (x - self.location) * self.scale.recip();
        ln_1p_lanes(t * t * self.dof.recip()).mul_add(-0.5 * (self.dof + 1.0), ln_scale)
    }

    fn ln_scale(&self) -> f64 {
        self.ln_peak - self.scale.ln()
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        exponentiated(self.ln_tails(x))
    }

    /// P(|T| > t) is an incomplete beta function, whose leading factor is t times the density.
    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let (a, (square, ln_t, ln_density)) = (0.5 * self.dof, self.standardised(x));
        let ln_tail = if square * (a + 1.0) > 1.5 {
            ln_t + ln_density + (0.5 * beta_tail_ratio(a, 0.5, (1.0 + square).recip())).ln()
        } else {
            let within =
                (ln_t + ln_density).exp() * beta_tail_ratio(0.5, a, square / (1.0 + square));
            (0.5 - 0.5 * within).ln()
        };
        both_tails(ln_tail, x < self.location)
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        let [a, half, one] = [0.5 * self.dof, 0.5, 1.0].map(|value| Lanes::splat(x.simd, value));
        let t = (x - self.location) / self.scale;
        let square = t * t / self.dof;
        let density = normal_or_nan(exp_lanes(self.ln_pdf_lanes(x, self.ln_peak)));
        let is_far = (square * (a + 1.0)).simd_gt(1.5);
        let share = is_far.select(one, square) / (square + 1.0);
        let ratio = beta_tail_ratio_lanes(is_far.select(a, half), is_far.select(half, a), share);
        let part = t.abs() * density * ratio * 0.5;
        ln_cdf_of_tail(is_far.select(part, half - part), t.simd_lt(0.0))
    }

    /// The guess is the start of Fisher's expansion in 1/dof.
    fn quantile(&self, p: f64) -> f64 {
        let &Self {
            dof,
            location,
            scale,
            ..
        } = self;
        if p == 0.5 {
            return location;
        }
        let z = Normal::STANDARD.quantile(p);
        let guess = location + scale * z * (1.0 + (z * z + 1.0) / (4.0 * dof));
        refine(self, p, guess, location, |x| {
            -(dof + 1.0) / (1.0 + dof * (scale / (x - location)).powi(2))
        })
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        let a = 0.5 * self.dof;
        if is_bulk(values.len(), &[a])
            && let Ok(precision) = Gamma::new(a, a.recip())
        {
            Normal::STANDARD.fill(values, rng);
            precision.fold_into(values, rng, |z, g| self.placed(z / g.sqrt()));
        } else {
            values.fill_with(|| self.sample(rng));
        }
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        self.placed(rng.sample(self.sampler))
    }
}

impl fmt::Display for StudentT {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            dof,
            location,
            scale,
            ..
        } = self;
        write!(
            f,
            "student_t(dof {dof}, location {location}, scale {scale})"
        )
    }
}
