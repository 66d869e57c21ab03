//! Sums of numbers that are known by their logarithms.

use fearless_simd::prelude::*;

use super::{
    elementary::{exp_lanes, exp_near_zero, exp_reduced, ln_lanes},
    lanes::{Lanes, WIDTH, load, starts, store, vectorised},
};

const NOTHING: f64 = f64::NEG_INFINITY;

/// Shifts `ln_weights` so that their exponentials sum to 1, and writes those to `weights`.
///
/// Returns the logarithm of the sum before the shift. Unless that is finite, the slices are left
/// with nothing of use.
pub(crate) fn normalise(ln_weights: &mut [f64], weights: &mut [f64]) -> f64 {
    let peak = peak(ln_weights, None).max(f64::MIN);
    let (ln_sum, _) = shares_below(peak, None, ln_weights, weights);
    for ln_weight in ln_weights {
        *ln_weight -= ln_sum;
    }
    peak + ln_sum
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

/// Lowers `ln_ratios`, or `terms` in their place, by their `peak`, and writes to `weights` the share
/// of each exponential in their sum. Returns the logarithm of that sum and the effective size.
pub(crate) fn shares_below(
    peak: f64,
    terms: Option<&[f64]>,
    ln_ratios: &mut [f64],
    weights: &mut [f64],
) -> (f64, f64) {
    const BLOCK: usize = 32 * WIDTH;
    vectorised!(simd, [peak, terms, ln_ratios, weights] => {
        let (mut sum, mut squares) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 0.0));
        let (mut rests, mut powers) = ([0.0; BLOCK], [0.0; BLOCK]);
        for start in (0..weights.len()).step_by(BLOCK) {
            let block = start..weights.len().min(start + BLOCK);
            let terms = terms.map(|terms| &terms[block.clone()]);
            let (ln_ratios, weights) = (&mut ln_ratios[block.clone()], &mut weights[block]);
            // Two short loops, because the processor cannot overlap the iterations of one long one.
            for at in starts(weights.len()) {
                let ln_ratio = load(simd, terms.unwrap_or(ln_ratios), at, NOTHING) - peak;
                let (rest, power) = exp_reduced(ln_ratio);
                store(ln_ratio, ln_ratios, at);
                store(rest, &mut rests, at);
                store(power, &mut powers, at);
            }
            for at in starts(weights.len()) {
                let ratio = exp_near_zero(load(simd, &rests, at, 0.0)) * load(simd, &powers, at, 0.0);
                store(ratio, weights, at);
                sum += ratio;
                squares = ratio.mul_add(ratio, squares);
            }
        }
        let sum = sum.reduce_sum();
        let scale = sum.recip();
        // Backwards, to start with what is still in the cache.
        for block in weights.rchunks_mut(16 * BLOCK) {
            for weight in block {
                *weight *= scale;
            }
        }
        (sum.ln(), sum * sum / squares.reduce_sum())
    })
}

/// ln Σₖ exp(termₖ) at each of many points, taking one term at a time with one exponential each.
pub(crate) struct LogSum<Buffer = Vec<f64>> {
    peaks: Buffer,
    /// The sums, divided by exp(peak).
    scaled: Buffer,
}

impl LogSum {
    pub(crate) fn new(points: usize) -> Self {
        Self::within(vec![0.0; points], vec![0.0; points])
    }
}

impl<Buffer: AsMut<[f64]>> LogSum<Buffer> {
    /// Empty sums, kept in two buffers of one length. The first gets the result.
    pub(crate) fn within(mut peaks: Buffer, mut scaled: Buffer) -> Self {
        peaks.as_mut().fill(NOTHING);
        scaled.as_mut().fill(0.0);
        Self { peaks, scaled }
    }

    /// Adds exp(`ln_weight` + `ln_terms[i]`) at each point i.
    pub(crate) fn add(&mut self, ln_weight: f64, ln_terms: &[f64]) {
        let (peaks, scaled) = (self.peaks.as_mut(), self.scaled.as_mut());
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

    pub(crate) fn finish(mut self) -> Buffer {
        let (peaks, scaled) = (self.peaks.as_mut(), self.scaled.as_mut());
        vectorised!(simd => for at in starts(peaks.len()) {
            let total = load(simd, peaks, at, 0.0) + ln_lanes(load(simd, scaled, at, 1.0));
            store(total, peaks, at);
        });
        self.peaks
    }
}
