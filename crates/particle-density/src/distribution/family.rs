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
    fn quantile(&self, p: f64) -> f64;

    fn sample(&self, rng: &mut impl Rng) -> f64;

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        values.fill_with(|| self.sample(rng));
    }
}

/// Whether `count` draws are worth making from vectors of gamma draws with these `shapes`. Those
/// of a smaller shape underflow, and those of a larger one are tested with too few digits.
pub(super) fn is_bulk(count: usize, shapes: &[f64]) -> bool {
    count >= 64 && shapes.iter().all(|shape| (0.1..=1e9).contains(shape))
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

/// ln(x^power), with 0⁰ = 1.
pub(super) fn ln_power(x: f64, power: f64) -> f64 {
    if power == 0.0 { 0.0 } else { power * x.ln() }
}
