//! The continued fraction of the incomplete beta function.

use fearless_simd::prelude::*;

use super::lanes::{Lanes, vectorised};

/// Iₓ(a, b) over xᵃ (1 − x)ᵇ/B(a, b), for x ≤ (a + 1)/(a + b + 2) (DLMF 8.17.22).
///
/// Costs O(√(a + b)) near that bound, and less elsewhere.
#[inline(always)]
pub(crate) fn beta_tail_ratio_lanes<S: Simd>(a: Lanes<S>, b: Lanes<S>, x: Lanes<S>) -> Lanes<S> {
    let zero = Lanes::splat(x.simd, 0.0);
    let x = (x.simd_gt(0.0) & x.simd_le(1.0)).select(x, zero);
    // Steed's method sums the differences between convergents.
    let first = (a + b) * x / (a + 1.0);
    let mut d = (-first + 1.0).recip();
    let (mut fraction, mut step, mut m) = (d, first * d, 0.0);
    loop {
        m += 1.0;
        let n = a + 2.0 * m;
        let even = (-b + m) * m * x / ((n - 1.0) * n);
        let odd = (a + m) * (a + b + m) * x / (n * (n + 1.0));
        for numerator in [even, odd] {
            let pull = numerator * d;
            d = (-pull + 1.0).recip();
            step *= pull * d;
            fraction += step;
        }
        let is_open = step.abs().simd_gt(fraction.abs() * f64::EPSILON);
        if is_open.all_false() {
            return fraction / a;
        }
        step = is_open.select(step, zero);
    }
}

/// [`beta_tail_ratio_lanes`] at one point.
pub(crate) fn beta_tail_ratio(a: f64, b: f64, x: f64) -> f64 {
    vectorised!(simd => {
        beta_tail_ratio_lanes(Lanes::splat(simd, a), Lanes::splat(simd, b), Lanes::splat(simd, x))[0]
    })
}
