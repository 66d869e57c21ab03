//! The gamma law.

use std::fmt;

use rand::{Rng, RngExt};
use statrs::{
    consts::LN_SQRT_2PI,
    function::gamma::{digamma, gamma_lr, gamma_ur},
};

use super::{
    Normal,
    family::{Family, ln_power},
};
use crate::Error;

/// Above this shape the textbook formulas cancel and their series crawl, while Stirling's and
/// Wilson and Hilferty's approximations have become accurate.
const LARGE_SHAPE: f64 = 1e7;

/// The parameters of [`Distribution::gamma`](super::Distribution::gamma).
#[derive(Clone, Debug, PartialEq)]
pub struct Gamma {
    shape: f64,
    scale: f64,
    ln_gamma_of_shape: f64,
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
            ln_gamma_of_shape: libm::lgamma(shape),
            sampler,
        })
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
        let a = self.shape;
        if a > LARGE_SHAPE {
            return 0.5 * self.variance().ln() + LN_SQRT_2PI + 0.5 - 1.0 / (3.0 * a);
        }
        a + self.scale.ln() + self.ln_gamma_of_shape + (1.0 - a) * digamma(a)
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let (a, y) = (self.shape, x / self.scale);
        if y.is_infinite() {
            f64::NEG_INFINITY
        } else if a > LARGE_SHAPE {
            let excess = (y - a) / a;
            (a - 1.0) * excess.ln_1p()
                - a * excess
                - 0.5 * self.variance().ln()
                - LN_SQRT_2PI
                - 1.0 / (12.0 * a)
        } else {
            ln_power(y, a - 1.0) - y - self.ln_gamma_of_shape - self.scale.ln()
        }
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        let (a, y) = (self.shape, x / self.scale);
        if y < 1e-17 {
            // Only the first term of the series counts, and statrs rounds the smallest y to zero.
            let ln_below = a * y.ln() - libm::lgamma(a + 1.0);
            (ln_below.exp(), -ln_below.exp_m1())
        } else if y > 1e100 && y > 2.0 * a {
            (1.0, 0.0)
        } else if a > LARGE_SHAPE {
            let sd = (9.0 * a).sqrt().recip();
            Normal {
                mean: 1.0 - sd * sd,
                sd,
            }
            .tails((y / a).cbrt())
        } else if y <= a.max(1.0) {
            let below = gamma_lr(a, y).min(1.0);
            (below, 1.0 - below)
        } else {
            let above = gamma_ur(a, y);
            (1.0 - above, above)
        }
    }

    fn quantile(&self, p: f64) -> f64 {
        // Positive floats are ordered as their bits are, so this bisection ends within 63 steps.
        let (mut low, mut high) = (0, f64::MAX.to_bits());
        while high - low > 1 {
            let middle = u64::midpoint(low, high);
            let (below, above) = self.tails(f64::from_bits(middle));
            let reached = if p < 0.5 {
                below >= p
            } else {
                above <= 1.0 - p
            };
            if reached {
                high = middle;
            } else {
                low = middle;
            }
        }
        f64::from_bits(high)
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
