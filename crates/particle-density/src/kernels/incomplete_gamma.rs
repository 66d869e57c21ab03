//! The series and the continued fraction of the incomplete gamma function.

use fearless_simd::prelude::*;

use super::lanes::Lanes;

/// The lesser tail of the standard gamma law over yᵃ e⁻ʸ/Γ(a): the lower tail for y < a + 1, and
/// the upper one from there on (DLMF 8.7.1 and 8.9.2). Costs O(√a) near a, and less elsewhere.
#[inline(always)]
pub(crate) fn gamma_tail_ratio_lanes<S: Simd>(a: f64, y: Lanes<S>) -> Lanes<S> {
    let splat = |value| Lanes::splat(y.simd, value);
    let (lower, upper) = (y.simd_lt(a + 1.0), y.simd_ge(a + 1.0));
    // A lane that has no use for a loop gets terms of zero in it.
    let (mut sum, mut term, mut order) = (splat(1.0), splat(1.0), a);
    let near = lower.select(y.max(0.0), splat(0.0));
    while term.simd_gt(sum * f64::EPSILON).any_true() {
        order += 1.0;
        term *= near * order.recip();
        sum += term;
    }
    // Steed's method sums the differences between convergents.
    let mut b = y + (1.0 - a);
    let mut d = upper.select(b.recip(), splat(0.0));
    let (mut fraction, mut step, mut n) = (d, d, 0.0);
    while step.abs().simd_gt(fraction * f64::EPSILON).any_true() {
        n += 1.0;
        b += 2.0;
        let pull = d * (n - a) * n;
        d = (b - pull).recip();
        step *= pull * d;
        fraction += step;
    }
    lower.select(sum / a, fraction)
}

/// [`gamma_tail_ratio_lanes`] at one point.
pub(crate) fn gamma_tail_ratio(a: f64, y: f64) -> f64 {
    super::lanes::vectorised!(simd => gamma_tail_ratio_lanes(a, Lanes::splat(simd, y))[0])
}
