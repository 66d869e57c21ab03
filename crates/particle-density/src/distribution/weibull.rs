//! The Weibull law.

use std::{
    f64::consts::{EULER_GAMMA, PI},
    fmt,
};

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::family::{Family, ln_power, tails_of_hazard};

/// ζ(3).
const APERY: f64 = 1.202_056_903_159_594;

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
        (age / self.scale).powf(self.shape)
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
        // The two log-gammas cancel for a large shape, where their series takes over.
        let ln_ratio = if r < 1e-5 {
            r * r * (PI * PI / 6.0 - 2.0 * APERY * r)
        } else {
            libm::lgamma(1.0 + 2.0 * r) - 2.0 * libm::lgamma(1.0 + r)
        };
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
        (self.shape / self.scale).ln() + ln_power(x / self.scale, self.shape - 1.0) - hazard
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        tails_of_hazard(self.hazard(x))
    }

    fn quantile(&self, p: f64) -> f64 {
        self.age(-(-p).ln_1p())
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        self.age(rng.sample(Exp1))
    }
}

impl fmt::Display for Weibull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "weibull(shape {}, scale {})", self.shape, self.scale)
    }
}
