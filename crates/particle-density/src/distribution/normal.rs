//! The normal law.

use std::{f64::consts::SQRT_2, fmt};

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use statrs::{consts::LN_SQRT_2PI, function::erf::erfc_inv};

use super::family::Family;
use crate::kernels;

/// The parameters of [`Distribution::normal`](super::Distribution::normal).
#[derive(Clone, Debug, PartialEq)]
pub struct Normal {
    pub(super) mean: f64,
    pub(super) sd: f64,
}

impl Normal {
    /// The mean.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The standard deviation.
    pub fn sd(&self) -> f64 {
        self.sd
    }
}

impl Family for Normal {
    fn mean(&self) -> f64 {
        self.mean
    }

    fn variance(&self) -> f64 {
        self.sd * self.sd
    }

    fn entropy(&self) -> f64 {
        self.sd.ln() + LN_SQRT_2PI + 0.5
    }

    fn support(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let z = (x - self.mean) / self.sd;
        -0.5 * z * z - self.sd.ln() - LN_SQRT_2PI
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        let z = (x - self.mean) / (self.sd * SQRT_2);
        let far = 0.5 * libm::erfc(z.abs());
        if z < 0.0 {
            (far, 1.0 - far)
        } else {
            (1.0 - far, far)
        }
    }

    fn quantile(&self, p: f64) -> f64 {
        self.mean - self.sd * SQRT_2 * erfc_inv(2.0 * p)
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        self.mean + self.sd * rng.sample::<f64, _>(StandardNormal)
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        kernels::fill_normal(values, self.mean, self.sd, rng);
    }
}

impl fmt::Display for Normal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "normal(mean {}, sd {})", self.mean, self.sd)
    }
}
