//! What a family of distributions must supply.

use fearless_simd::prelude::*;
use rand::Rng;

use super::special::ln_complement;
use crate::kernels::Lanes;

/// The formulas of one family. `Distribution` deals with the edges, so they need not.
pub(super) trait Family {
    fn mean(&self) -> f64;

    fn variance(&self) -> f64;

    fn entropy(&self) -> f64;

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    /// P(X = x).
    fn mass_at(&self, _x: f64) -> f64 {
        0.0
    }

    /// For a finite `x` in the support.
    fn ln_pdf(&self, x: f64) -> f64;

    /// P(X ≤ x) and P(X > x), each accurate when small, for `x` strictly inside the support or
    /// at an atom that starts it.
    fn tails(&self, x: f64) -> (f64, f64);

    /// The logarithms of [`tails`](Self::tails). A family whose tails underflow has its own.
    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let (below, above) = self.tails(x);
        if below < above {
            (below.ln(), (-below).ln_1p())
        } else {
            ((-above).ln_1p(), above.ln())
        }
    }

    /// The constant term of [`ln_pdf_lanes`](Self::ln_pdf_lanes), which is worked out once a slice.
    fn ln_scale(&self) -> f64 {
        0.0
    }

    /// [`ln_pdf`](Self::ln_pdf) on vectors. A lane that is not finite is left to the scalar form.
    #[inline(always)]
    fn ln_pdf_lanes<S: Simd>(&self, x: Lanes<S>, _ln_scale: f64) -> Lanes<S> {
        Lanes::splat(x.simd, f64::NAN)
    }

    /// ln P(X ≤ x) on vectors, likewise.
    #[inline(always)]
    fn ln_cdf_lanes<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        Lanes::splat(x.simd, f64::NAN)
    }

    /// For 0 < p < 1.
    fn quantile(&self, p: f64) -> f64 {
        self.search(p, 0.0)
    }

    /// The quantile by bisection on the floats themselves, which ends within 64 steps.
    ///
    /// An upper tail may exceed 1 − p by `rounding`.
    fn search(&self, p: f64, rounding: f64) -> f64 {
        // Flipping the negative floats orders them all as integers, and flipping again undoes it.
        let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
        let float = |rank: i64| f64::from_bits(flip(rank).cast_unsigned());
        let rank = |x: f64| flip(x.clamp(f64::MIN, f64::MAX).to_bits().cast_signed());
        let (min, max) = self.support();
        if self.mass_at(min) >= p {
            return min;
        }
        let (mut low, mut high) = (rank(min), rank(max));
        while high.abs_diff(low) > 1 {
            let middle = low.midpoint(high);
            let x = float(middle);
            let reached = x >= max
                || x > min && {
                    let (below, above) = self.tails(x);
                    // The slack lets a level that a jump just reaches stay reached after rounding.
                    if p < 0.9 {
                        below >= p * (1.0 - 2.0 * f64::EPSILON)
                    } else {
                        above <= (1.0 - p) * (1.0 + 1e-13) + rounding
                    }
                };
            if reached {
                high = middle;
            } else {
                low = middle;
            }
        }
        float(high) + 0.0
    }

    fn sample(&self, rng: &mut impl Rng) -> f64;

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        values.fill_with(|| self.sample(rng));
    }
}

/// Both tails of a lifetime whose cumulative hazard has reached `hazard`.
pub(super) fn tails_of_hazard(hazard: f64) -> (f64, f64) {
    (-(-hazard).exp_m1(), (-hazard).exp())
}

/// Their logarithms.
pub(super) fn ln_tails_of_hazard(hazard: f64) -> (f64, f64) {
    (ln_complement(-hazard), -hazard)
}

pub(super) fn exponentiated((ln_below, ln_above): (f64, f64)) -> (f64, f64) {
    (ln_below.exp(), ln_above.exp())
}

/// NaN for a lane that has lost digits to underflow, or is negative.
#[inline(always)]
pub(super) fn normal_or_nan<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.simd_ge(f64::MIN_POSITIVE)
        .select(x, Lanes::splat(x.simd, f64::NAN))
}

/// ln(x^power), with 0⁰ = 1.
pub(super) fn ln_power(x: f64, power: f64) -> f64 {
    if power == 0.0 { 0.0 } else { power * x.ln() }
}
