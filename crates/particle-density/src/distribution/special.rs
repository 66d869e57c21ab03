//! Special functions, in forms that keep their digits at large parameters and in far tails.

use std::f64::consts::{EULER_GAMMA, LN_2, PI};

use statrs::consts::LN_SQRT_2PI;

/// ln Γ(a) less Stirling's formula (a − ½) ln a − a + ln √(2π).
pub(super) fn stirling_error(a: f64) -> f64 {
    if a < 20.0 {
        return libm::lgamma(a) - (a - 0.5) * a.ln() + a - LN_SQRT_2PI;
    }
    let r = (a * a).recip();
    (1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r * (1.0 / 1680.0 - r / 1188.0)))) / a
}

/// ln Γ(1 + a) less its tangent at 0, −γa, for a ≥ 0 (DLMF 5.7.3).
pub(super) fn ln_factorial_bend(a: f64) -> f64 {
    /// ζ(3).
    const APERY: f64 = 1.202_056_903_159_594;
    if a < 1e-3 {
        a * a * (PI * PI / 12.0 - a * (APERY / 3.0 - a * PI.powi(4) / 360.0))
    } else {
        libm::lgamma(1.0 + a) + EULER_GAMMA * a
    }
}

/// ln a − ψ(a), for the digamma function ψ.
pub(super) fn digamma_gap(a: f64) -> f64 {
    if a < 20.0 {
        return digamma_gap(a + 1.0) + a.recip() - (a + 1.0).ln() + a.ln();
    }
    let r = (a * a).recip();
    0.5 / a
        + r * (1.0 / 12.0 - r * (1.0 / 120.0 - r * (1.0 / 252.0 - r * (1.0 / 240.0 - r / 132.0))))
}

/// y − a − a ln(y/a), which is never negative, for y ≥ 0.
pub(super) fn deviance(a: f64, y: f64) -> f64 {
    let v = (y - a) / (y + a);
    if v.abs() < 0.1 {
        // ln(y/a) = 2 atanh v, whose first term would cancel.
        let series = (1..9)
            .rev()
            .fold(0.0, |sum, k| (sum + f64::from(2 * k + 1).recip()) * v * v);
        v * (y - a - 2.0 * a * series)
    } else {
        y - a - a * ln_ratio(y, a)
    }
}

/// ln(x/y), also where the quotient would overflow or underflow.
pub(super) fn ln_ratio(x: f64, y: f64) -> f64 {
    if (x / y).is_normal() {
        (x / y).ln()
    } else {
        x.ln() - y.ln()
    }
}

/// ln(1 − p), from ln p.
pub(super) fn ln_complement(ln_p: f64) -> f64 {
    if ln_p > -LN_2 {
        (-ln_p.exp_m1()).ln()
    } else {
        (-ln_p.exp()).ln_1p()
    }
}

/// The logarithms of the lower and the upper tail, from that of one of them.
pub(super) fn both_tails(ln_tail: f64, is_lower: bool) -> (f64, f64) {
    let ln_tail = ln_tail.min(0.0);
    let ln_other = ln_complement(ln_tail);
    if is_lower {
        (ln_tail, ln_other)
    } else {
        (ln_other, ln_tail)
    }
}

/// ln Σ exp(termᵢ).
pub(super) fn ln_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (mut peak, mut scaled) = (f64::NEG_INFINITY, 1.0);
    for term in terms {
        if term > peak {
            (peak, scaled) = (term, scaled * (peak - term).exp() + 1.0);
        } else if term.is_finite() {
            scaled += (term - peak).exp();
        }
    }
    peak + scaled.ln()
}

/// The five nodes and weights of Gauss–Legendre quadrature on an interval.
pub(super) fn quadrature(from: f64, width: f64) -> [(f64, f64); 5] {
    [
        (-0.906_179_845_938_664, 0.236_926_885_056_189_1),
        (-0.538_469_310_105_683_1, 0.478_628_670_499_366_47),
        (0.0, 128.0 / 225.0),
        (0.538_469_310_105_683_1, 0.478_628_670_499_366_47),
        (0.906_179_845_938_664, 0.236_926_885_056_189_1),
    ]
    .map(|(node, weight)| (from + 0.5 * width * (1.0 + node), 0.5 * width * weight))
}
