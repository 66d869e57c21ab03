//! Weighted moments.

use fearless_simd::prelude::*;

use super::lanes::{Lanes, load, starts, vectorised};

/// Σ wᵢ (xᵢ − centre).
pub(crate) fn weighted_sum(weights: &[f64], x: &[f64], centre: f64) -> f64 {
    vectorised!(simd => {
        let mut sum = Lanes::splat(simd, 0.0);
        for at in starts(weights.len()) {
            sum = load(simd, weights, at, 0.0).mul_add(load(simd, x, at, centre) - centre, sum);
        }
        sum.reduce_sum()
    })
}

/// Σ wᵢ (xᵢ − x̄)(yᵢ − ȳ), for columns given with their centres.
pub(crate) fn weighted_product(weights: &[f64], x: (&[f64], f64), y: (&[f64], f64)) -> f64 {
    vectorised!(simd => {
        let mut sum = Lanes::splat(simd, 0.0);
        for at in starts(weights.len()) {
            let weighted = load(simd, weights, at, 0.0) * (load(simd, x.0, at, x.1) - x.1);
            sum = weighted.mul_add(load(simd, y.0, at, y.1) - y.1, sum);
        }
        sum.reduce_sum()
    })
}

/// How weighted values lie about a cut.
pub(crate) struct Sides {
    /// The share of the weight that lies below it.
    pub(crate) below: f64,
    /// The share that does not.
    pub(crate) above: f64,
    /// Σ wᵢ (cut − xᵢ) over those below.
    pub(crate) pull: f64,
}

pub(crate) fn sides(weights: &[f64], x: &[f64], cut: f64) -> Sides {
    let [below, above, pull] = vectorised!(simd => {
        let zero = Lanes::splat(simd, 0.0);
        let (mut below, mut above, mut pull) = (zero, zero, zero);
        for at in starts(weights.len()) {
            let (weight, x) = (load(simd, weights, at, 0.0), load(simd, x, at, 0.0));
            let low = x.simd_lt(cut).select(weight, zero);
            below += low;
            above += weight - low;
            pull = low.mul_add(-x + cut, pull);
        }
        [below.reduce_sum(), above.reduce_sum(), pull.reduce_sum()]
    });
    let total = below + above;
    Sides {
        below: below / total,
        above: above / total,
        pull,
    }
}

/// Adds `factor` · (xᵢ − x̄) to each of `sums`, for a column given with its centre.
pub(crate) fn add_scaled(sums: &mut [f64], factor: f64, (x, centre): (&[f64], f64)) {
    vectorised!(_simd, [sums, factor, x, centre] => for (sum, x) in sums.iter_mut().zip(x) {
        *sum += factor * (x - centre);
    });
}

/// Σ wᵢ, or NaN if a weight is negative or NaN.
pub(crate) fn total_weight(weights: &[f64]) -> f64 {
    vectorised!(simd => {
        let (whole, rest) = weights.as_chunks();
        let mut sum = load(simd, rest, 0, 0.0);
        let mut least = sum;
        for weights in whole {
            let weights = Lanes::load_array_ref(simd, weights);
            sum += weights;
            least = least.min(weights);
        }
        if least.reduce_min() < 0.0 { f64::NAN } else { sum.reduce_sum() }
    })
}

/// Whether no value is infinite or NaN.
pub(crate) fn all_finite(values: &[f64]) -> bool {
    // No early exit, so that the loop runs on vectors.
    vectorised!(_simd => values.iter().fold(true, |all, x| all & x.is_finite()))
}
