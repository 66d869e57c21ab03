//! The gamma law.

use std::{f64::consts::EULER_GAMMA, fmt};

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use statrs::consts::LN_SQRT_2PI;

use super::{
    family::{Family, exponentiated, ln_power, normal_or_nan},
    special::{both_tails, deviance, digamma_gap, ln_factorial_bend, ln_ratio, stirling_error},
};
use crate::{
    Error,
    kernels::{
        Lanes, gamma_tail_ratio, gamma_tail_ratio_lanes, ln_1m_exp_lanes, ln_lanes, mills_ratio,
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

    /// Newton's method. The logarithm of either tail is concave in ln x, so it overshoots only once.
    fn quantile(&self, p: f64) -> f64 {
        let is_lower = p < 0.5;
        let (mut x, level) = (self.mean(), if is_lower { p.ln() } else { (-p).ln_1p() });
        for _ in 0..32 {
            let (below, above) = self.ln_tails(x);
            let (tail, sign) = if is_lower {
                (below, 1.0)
            } else {
                (above, -1.0)
            };
            x *= (sign * (level - tail) * (tail - self.ln_front(x)).exp()).exp();
            if !x.is_normal() {
                break;
            }
            // The step that was just taken has squared this miss.
            if (level - tail).abs() < 1e-7 {
                return x;
            }
        }
        self.search(p, 0.0)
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
