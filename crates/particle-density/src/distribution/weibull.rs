//! The Weibull law.

use std::{f64::consts::EULER_GAMMA, fmt};

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::{
    family::{Family, ln_power, ln_tails_of_hazard, tails_of_hazard},
    special::{ln_factorial_bend, ln_ratio},
};
use crate::kernels::{self, Lanes, exp_lanes, ln_1m_exp_lanes, ln_lanes, normal_or_nan};

/// The parameters of [`Distribution::weibull`](super::Distribution::weibull).
#[derive(Clone, Debug, PartialEq)]
pub struct Weibull {
    pub(super) shape: f64,
    pub(super) scale: f64,
}

impl Weibull {
    /// The shape.
    pub fn shape(&self) -> f64 {
        self.shape
    }

    /// The scale, in the unit of the variable.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The cumulative hazard at `age`.
    fn hazard(&self, age: f64) -> f64 {
        let ratio = age / self.scale;
        if ratio.is_normal() {
            ratio.powf(self.shape)
        } else {
            (self.shape * ln_ratio(age, self.scale)).exp()
        }
    }

    /// The age at which the cumulative hazard reaches `hazard`.
    fn age(&self, hazard: f64) -> f64 {
        self.scale * hazard.powf(self.shape.recip())
    }
}

impl Family for Weibull {
    fn mean(&self) -> f64 {
        self.scale * libm::tgamma(1.0 + self.shape.recip())
    }

    fn variance(&self) -> f64 {
        let r = self.shape.recip();
        let ln_ratio = ln_factorial_bend(2.0 * r) - 2.0 * ln_factorial_bend(r);
        self.mean().powi(2) * ln_ratio.exp_m1()
    }

    fn entropy(&self) -> f64 {
        EULER_GAMMA * (1.0 - self.shape.recip()) + (self.scale / self.shape).ln() + 1.0
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let hazard = self.hazard(x);
        if hazard.is_infinite() {
            return f64::NEG_INFINITY;
        }
        if x == 0.0 {
            return self.ln_scale() + ln_power(x, self.shape - 1.0);
        }
        self.ln_scale() + (self.shape - 1.0) * ln_ratio(x, self.scale) - hazard
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        tails_of_hazard(self.hazard(x))
    }

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let hazard = self.hazard(x);
        if hazard < f64::MIN_POSITIVE {
            return (self.shape * ln_ratio(x, self.scale), -hazard);
        }
        ln_tails_of_hazard(hazard)
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        let ln_age = ln_lanes(normal_or_nan(x / self.scale));
        ln_age.mul_add(self.shape - 1.0, ln_scale) - exp_lanes(ln_age * self.shape)
    }

    fn ln_scale(&self) -> f64 {
        (self.shape / self.scale).ln()
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        let ln_age = ln_lanes(normal_or_nan(x / self.scale));
        ln_1m_exp_lanes(normal_or_nan(exp_lanes(ln_age * self.shape)))
    }

    fn quantile(&self, p: f64) -> f64 {
        self.age(-(-p).ln_1p())
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        self.age(rng.sample(Exp1))
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        kernels::fill_exponential(values, 1.0, rng);
        kernels::ln(values);
        let power = self.shape.recip();
        for value in &mut *values {
            *value *= power;
        }
        kernels::exp(values);
        for value in values {
            *value *= self.scale;
        }
    }
}

impl fmt::Display for Weibull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "weibull(shape {}, scale {})", self.shape, self.scale)
    }
}
