//! The normal law.

use std::{f64::consts::SQRT_2, fmt};

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use statrs::{consts::LN_SQRT_2PI, function::erf::erfc_inv};

use super::{family::Family, special::both_tails};
use crate::kernels::{self, Lanes, ln_normal_cdf_lanes, mills_ratio};

/// Φ(z) = P(Z ≤ z) for a standard normal Z, to full relative precision in the lower tail.
///
/// ```
/// assert_eq!(particle_density::distribution::standard_normal_cdf(0.0), 0.5);
/// ```
pub fn standard_normal_cdf(z: f64) -> f64 {
    Normal::STANDARD.tails(z).0
}

/// The parameters of [`Distribution::normal`](super::Distribution::normal).
#[derive(Clone, Debug, PartialEq)]
pub struct Normal {
    pub(super) mean: f64,
    pub(super) sd: f64,
}

impl Normal {
    pub(super) const STANDARD: Self = Self { mean: 0.0, sd: 1.0 };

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

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let z = (x - self.mean) / self.sd;
        both_tails(
            mills_ratio(z.abs()).ln() - 0.5 * z * z - LN_SQRT_2PI,
            z < 0.0,
        )
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        let z = (x - self.mean) * self.sd.recip();
        (z * -0.5).mul_add(z, ln_scale)
    }

    fn ln_scale(&self) -> f64 {
        -self.sd.ln() - LN_SQRT_2PI
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        ln_normal_cdf_lanes((x - self.mean) * self.sd.recip())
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
