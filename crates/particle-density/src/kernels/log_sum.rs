//! Sums of numbers that are known by their logarithms.

use fearless_simd::prelude::*;

use super::{
    elementary::{exp_lanes, ln_lanes},
    lanes::{Lanes, load, starts, store, vectorised},
};

const NOTHING: f64 = f64::NEG_INFINITY;

/// Shifts `ln_weights` so that their exponentials sum to 1, and writes those to `weights`.
///
/// Returns the logarithm of the sum before the shift. Unless that is finite, the slices are left
/// with nothing of use.
pub(crate) fn normalise(ln_weights: &mut [f64], weights: &mut [f64]) -> f64 {
    normalise_below(
        peak(ln_weights, None).max(f64::MIN),
        None,
        ln_weights,
        weights,
    )
    .0
}

/// The greatest of `terms`, each with its one of `others` added. It is NaN if any sum is.
pub(crate) fn peak(terms: &[f64], others: Option<&[f64]>) -> f64 {
    vectorised!(simd, [terms, others] => {
        let mut peak = Lanes::splat(simd, NOTHING);
        let mut is_number = peak.simd_eq(peak);
        for at in starts(terms.len()) {
            let mut term = load(simd, terms, at, NOTHING);
            if let Some(others) = others {
                term += load(simd, others, at, 0.0);
            }
            peak = peak.max(term);
            is_number &= term.simd_eq(term);
        }
        if is_number.all_true() { peak.reduce_max() } else { f64::NAN }
    })
}

/// [`normalise`] when the `peak` is known, of `terms` in the place of `ln_weights` if they are
/// given. Returns the effective sample size too.
pub(crate) fn normalise_below(
    peak: f64,
    terms: Option<&[f64]>,
    ln_weights: &mut [f64],
    weights: &mut [f64],
) -> (f64, f64) {
    vectorised!(simd, [peak, terms, ln_weights, weights] => {
        let (mut sum, mut squares) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 0.0));
        let source = terms.unwrap_or(ln_weights);
        for at in starts(weights.len()) {
            let scaled = exp_lanes(load(simd, source, at, NOTHING) - peak);
            store(scaled, weights, at);
            sum += scaled;
            squares = scaled.mul_add(scaled, squares);
        }
        let sum = sum.reduce_sum();
        let (scale, ln_sum) = (sum.recip(), sum.ln());
        // Backwards, to start with what is still in the cache.
        for at in starts(weights.len()).rev() {
            store(load(simd, weights, at, 0.0) * scale, weights, at);
            let term = load(simd, terms.unwrap_or(ln_weights), at, 0.0);
            store(term - peak - ln_sum, ln_weights, at);
        }
        (peak + ln_sum, sum * sum / squares.reduce_sum())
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
