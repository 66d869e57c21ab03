//! Sums of numbers that are known by their logarithms.

use fearless_simd::prelude::*;

use super::{
    elementary::{exp_lanes, ln_lanes},
    lanes::{Lanes, load, starts, store, vectorised},
};

/// Shifts `ln_weights` so that their exponentials sum to 1, and writes those to `weights`.
///
/// Returns the logarithm of the sum before the shift. Unless that is finite, the slices are left
/// with nothing of use.
pub(crate) fn normalise(ln_weights: &mut [f64], weights: &mut [f64]) -> f64 {
    const NOTHING: f64 = f64::NEG_INFINITY;
    vectorised!(simd => {
        let mut peak = Lanes::splat(simd, f64::MIN);
        for at in starts(ln_weights.len()) {
            peak = peak.max(load(simd, ln_weights, at, NOTHING));
        }
        let peak = peak.reduce_max();
        let mut sum = Lanes::splat(simd, 0.0);
        for at in starts(ln_weights.len()) {
            let scaled = exp_lanes(load(simd, ln_weights, at, NOTHING) - peak);
            store(scaled, weights, at);
            sum += scaled;
        }
        let sum = sum.reduce_sum();
        let (scale, ln_sum) = (sum.recip(), sum.ln());
        for at in starts(ln_weights.len()) {
            store(load(simd, weights, at, 0.0) * scale, weights, at);
            store(load(simd, ln_weights, at, 0.0) - peak - ln_sum, ln_weights, at);
        }
        peak + ln_sum
    })
}

/// ln Σₖ exp(termₖ) at each of many points, taking one term at a time with one exponential each.
pub(crate) struct LogSum {
    peaks: Vec<f64>,
    /// The sums, divided by exp(peak).
    scaled: Vec<f64>,
}

impl LogSum {
    pub(crate) fn new(points: usize) -> Self {
        Self {
            peaks: vec![f64::NEG_INFINITY; points],
            scaled: vec![0.0; points],
        }
    }

    /// Adds exp(`ln_weight` + `ln_terms[i]`) at each point i.
    pub(crate) fn add(&mut self, ln_weight: f64, ln_terms: &[f64]) {
        let (peaks, scaled) = (self.peaks.as_mut_slice(), self.scaled.as_mut_slice());
        vectorised!(simd => for at in starts(peaks.len()) {
            let term = load(simd, ln_terms, at, 0.0) + ln_weight;
            let (peak, sum) = (load(simd, peaks, at, 0.0), load(simd, scaled, at, 0.0));
            // Equal infinities have no difference. A gap past 700 adds nothing, but is slower.
            let gap = term.simd_eq(peak).select(Lanes::splat(simd, 0.0), (term - peak).abs());
            let ratio = exp_lanes(-gap.simd_gt(700.0).select(Lanes::splat(simd, 700.0), gap));
            let rises = term.simd_gt(peak);
            store(rises.select(sum.mul_add(ratio, 1.0), sum + ratio), scaled, at);
            store(rises.select(term, peak), peaks, at);
        });
    }

    pub(crate) fn finish(self) -> Vec<f64> {
        let Self { mut peaks, scaled } = self;
        vectorised!(simd => for at in starts(peaks.len()) {
            let total = load(simd, &peaks, at, 0.0) + ln_lanes(load(simd, &scaled, at, 1.0));
            store(total, &mut peaks, at);
        });
        peaks
    }
}
