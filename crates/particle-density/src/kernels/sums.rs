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
