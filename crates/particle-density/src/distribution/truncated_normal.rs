//! The normal law, cut off at one end or both.

use std::fmt;

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

use super::{
    Normal,
    family::{Family, exponentiated},
    inversion::refine,
    special::{both_tails, quadrature},
    standard_normal_cdf,
};
use crate::kernels::{
    Lanes, exp_lanes, ln_cdf_of_tail, mills_ratio, mills_ratio_lanes, normal_or_nan,
};

/// The parameters of [`Distribution::truncated_normal`](super::Distribution::truncated_normal).
#[derive(Clone, Debug, PartialEq)]
pub struct TruncatedNormal {
    centre: f64,
    sd: f64,
    min: f64,
    max: f64,
    /// Everything is measured from the mode, so a range far out in a tail loses no digits.
    mode: f64,
    /// The mode's standard score.
    slope: f64,
    /// The logarithm of the area under the density scaled to 1 at the mode, in units of `sd`.
    ln_area: f64,
    /// The areas, likewise, that lie outwards from `min` and from `max`, away from the centre.
    outer: [f64; 2],
}

impl TruncatedNormal {
    /// The mean and the standard deviation of the normal law before it was cut.
    pub fn parent(&self) -> (f64, f64) {
        (self.centre, self.sd)
    }

    pub(super) fn new(centre: f64, sd: f64, min: f64, max: f64) -> Self {
        let mode = centre.clamp(min, max);
        let slope = (mode - centre) / sd;
        let mut law = Self {
            centre,
            sd,
            min,
            max,
            mode,
            slope,
            ln_area: 0.0,
            outer: [0.0; 2],
        };
        law.ln_area = law.ln_area_between(min, max);
        let ends = [min, max].map(|end| law.offset(end));
        law.outer = ends.map(|end| mills_ratio((slope + end).abs()) * (-law.fall(end)).exp());
        law
    }

    fn offset(&self, x: f64) -> f64 {
        (x - self.mode) / self.sd
    }

    /// How far the log-density lies below its peak, `offset` standard deviations from the mode.
    fn fall(&self, offset: f64) -> f64 {
        offset * (self.slope + 0.5 * offset)
    }

    fn ln_area_between(&self, from: f64, to: f64) -> f64 {
        if from < self.mode && self.mode < to {
            return (area(0.0, -self.offset(from)) + area(0.0, self.offset(to))).ln();
        }
        let near = self.offset(if to <= self.mode { to } else { from });
        area((self.slope + near).abs(), (to - from) / self.sd).ln() - self.fall(near)
    }

    /// E\[f(offset)\]. The closed forms cancel in a tail and on a narrow range, so it is a quadrature.
    fn expect(&self, f: impl Fn(f64) -> f64) -> f64 {
        const PANELS: u32 = 96;
        // The density has fallen by e⁴⁵ here.
        let reach = 90.0 / (self.slope.hypot(90f64.sqrt()) + self.slope.abs());
        let from = self.offset(self.min).max(-reach);
        let width = (self.offset(self.max).min(reach) - from) / f64::from(PANELS);
        let nodes = (0..PANELS).flat_map(|k| quadrature(from + f64::from(k) * width, width));
        nodes
            .map(|(s, weight)| weight * (-self.fall(s) - self.ln_area).exp() * f(s))
            .sum()
    }
}

/// ∫ exp(−z s − s²/2) ds from 0 to `width`, for z ≥ 0.
fn area(z: f64, width: f64) -> f64 {
    let height = |s: f64| (-s * (z + 0.5 * s)).exp();
    if width * (z + 1.0) < 0.1 {
        quadrature(0.0, width)
            .iter()
            .map(|&(s, weight)| weight * height(s))
            .sum()
    } else {
        mills_ratio(z) - mills_ratio(z + width) * height(width)
    }
}

impl Family for TruncatedNormal {
    fn mean(&self) -> f64 {
        self.mode + self.sd * self.expect(|s| s)
    }

    fn variance(&self) -> f64 {
        let mean = self.expect(|s| s);
        self.expect(|s| (self.sd * (s - mean)).powi(2))
    }

    fn entropy(&self) -> f64 {
        self.sd.ln() + self.ln_area + self.expect(|s| self.fall(s))
    }

    fn support(&self) -> (f64, f64) {
        (self.min, self.max)
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        -self.fall(self.offset(x)) - self.ln_area - self.sd.ln()
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        let offset = (x - self.mode) * self.sd.recip();
        offset.mul_add(offset.mul_add(-0.5, -self.slope), ln_scale)
    }

    fn ln_scale(&self) -> f64 {
        -self.ln_area - self.sd.ln()
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        exponentiated(self.ln_tails(x))
    }

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let ln_below = self.ln_area_between(self.min, x) - self.ln_area;
        if ln_below < -0.5 {
            both_tails(ln_below, true)
        } else {
            both_tails(self.ln_area_between(x, self.max) - self.ln_area, false)
        }
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        /// A difference that is less than this share of its terms is left to the scalar form.
        const CANCELLED: f64 = 1.0 / 256.0;
        let [before, after, nan] =
            [self.outer[0], self.outer[1], f64::NAN].map(|value| Lanes::splat(x.simd, value));
        let score = ((x - self.mode) * self.sd.recip() + self.slope).abs();
        let outward =
            normal_or_nan(mills_ratio_lanes(score) * exp_lanes(self.ln_pdf_lanes(x, 0.0)));
        let is_lower = x.simd_lt(self.mode);
        let area = outward - is_lower.select(before, after);
        let tail = area * (-self.ln_area).exp();
        let is_sound = area.simd_gt(outward * CANCELLED) & tail.simd_lt(1.0 - CANCELLED);
        ln_cdf_of_tail(is_sound.select(tail, nan), is_lower)
    }

    /// The guess is the closed form, which loses digits near an end and far out in a tail.
    fn quantile(&self, p: f64) -> f64 {
        let &Self {
            centre,
            sd,
            min,
            max,
            ..
        } = self;
        let unit = if min > centre || max.is_infinite() && p > 0.5 {
            -sd
        } else {
            sd
        };
        let [first, last] = [min, max].map(|end| standard_normal_cdf((end - centre) / unit));
        let guess = centre + unit * Normal::STANDARD.quantile((1.0 - p) * first + p * last);
        let origin = if max.is_infinite() || min.is_finite() && p < 0.5 {
            min
        } else {
            max
        };
        refine(self, p, guess, origin, |x| {
            (origin - x) / sd * (self.slope + self.offset(x))
        })
    }

    /// Rejection from a uniform, a normal or an exponential law, whichever accepts over 40%
    /// (Robert, *Simulation of truncated normal variables*).
    fn sample(&self, rng: &mut impl Rng) -> f64 {
        let (from, to) = (self.offset(self.min), self.offset(self.max));
        let is_flat = self.fall(from).max(self.fall(to)) <= 2.0;
        loop {
            let (offset, penalty) = if is_flat {
                let offset = from + (to - from) * rng.random::<f64>();
                (offset, self.fall(offset))
            } else if self.slope == 0.0 {
                (rng.sample(StandardNormal), 0.0)
            } else {
                let rate = self.slope.abs().midpoint(self.slope.hypot(2.0));
                let distance = rng.sample::<f64, _>(Exp1) / rate;
                (
                    distance.copysign(self.slope),
                    0.5 * (distance - rate.recip()).powi(2),
                )
            };
            if (from..=to).contains(&offset) && (penalty == 0.0 || penalty <= rng.sample(Exp1)) {
                return (self.mode + self.sd * offset).clamp(self.min, self.max);
            }
        }
    }
}

impl fmt::Display for TruncatedNormal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            centre,
            sd,
            min,
            max,
            ..
        } = self;
        write!(
            f,
            "truncated_normal(mean {centre}, sd {sd}, min {min}, max {max})"
        )
    }
}
