//! The triangular law.

use std::fmt;

use fearless_simd::prelude::*;
use rand::{Rng, RngExt};

use super::family::Family;
use crate::kernels::{self, Lanes, ln_lanes};

/// The parameters of [`Distribution::triangular`](super::Distribution::triangular).
#[derive(Clone, Debug, PartialEq)]
pub struct Triangular {
    pub(super) min: f64,
    pub(super) mode: f64,
    pub(super) max: f64,
}

impl Triangular {
    /// The lower bound.
    pub fn min(&self) -> f64 {
        self.min
    }

    /// The most plausible value.
    pub fn mode(&self) -> f64 {
        self.mode
    }

    /// The upper bound.
    pub fn max(&self) -> f64 {
        self.max
    }

    /// The widths of the rising side, the falling side and the whole.
    fn spans(&self) -> (f64, f64, f64) {
        (
            self.mode - self.min,
            self.max - self.mode,
            self.max - self.min,
        )
    }
}

impl Family for Triangular {
    fn mean(&self) -> f64 {
        let (rise, _, width) = self.spans();
        self.min + (rise + width) / 3.0
    }

    fn variance(&self) -> f64 {
        let (rise, fall, width) = self.spans();
        (width * width - rise * fall) / 18.0
    }

    fn entropy(&self) -> f64 {
        0.5 + ((self.max - self.min) / 2.0).ln()
    }

    fn support(&self) -> (f64, f64) {
        (self.min, self.max)
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let (rise, fall, width) = self.spans();
        let height = if x < self.mode {
            (x - self.min) / rise
        } else if x > self.mode {
            (self.max - x) / fall
        } else {
            1.0
        };
        (2.0 * height / width).ln()
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        let (rise, fall, width) = self.spans();
        // Each side is a sum of positive areas, since 1 − the other would lose a small one.
        let split = |to_end: f64, to_mode: f64, side: f64, other_side: f64| {
            let height = to_end / side;
            (
                height * to_end / width,
                (other_side + to_mode * (1.0 + height)) / width,
            )
        };
        if x <= self.mode {
            split(x - self.min, self.mode - x, rise, fall)
        } else {
            let (above, below) = split(self.max - x, x - self.mode, fall, rise);
            (below, above)
        }
    }

    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, ln_scale: f64) -> Lanes<S> {
        let (rise, fall, _) = self.spans();
        let height = x.simd_lt(self.mode).select(
            (x - self.min) * rise.recip(),
            (-x + self.max) * fall.recip(),
        );
        ln_lanes(height) + ln_scale
    }

    fn ln_scale(&self) -> f64 {
        (2.0 / (self.max - self.min)).ln()
    }

    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        let (rise, fall, width) = self.spans();
        let (from_min, height) = (x - self.min, (-x + self.max) * fall.recip());
        let falling = (x - self.mode).mul_add(height + 1.0, rise);
        let area = x
            .simd_le(self.mode)
            .select(from_min * rise.recip() * from_min, falling);
        let share = area / width;
        ln_lanes(share.simd_gt(1.0).select(Lanes::splat(x.simd, 1.0), share))
    }

    fn quantile(&self, p: f64) -> f64 {
        let (rise, fall, width) = self.spans();
        let peak = rise / width;
        if p < peak {
            self.min + (p * peak).sqrt() * width
        } else {
            // max − √((1 − p) · fall · width), rearranged to stay accurate next to the mode.
            let height = ((1.0 - p) * width / fall).sqrt();
            (self.mode + (p - peak) * width / (1.0 + height)).min(self.max)
        }
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        self.quantile(rng.random())
    }

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        kernels::fill_uniform(values, 0.0, 1.0, rng);
        for value in values {
            *value = self.quantile(*value);
        }
    }
}

impl fmt::Display for Triangular {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "triangular(min {}, mode {}, max {})",
            self.min, self.mode, self.max
        )
    }
}
