//! What a family of distributions must supply.

use rand::Rng;

/// The formulas of one family. `Distribution` deals with the edges, so they need not.
pub(super) trait Family {
    fn mean(&self) -> f64;

    fn variance(&self) -> f64;

    fn entropy(&self) -> f64;

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    /// For a finite `x` in the support.
    fn ln_pdf(&self, x: f64) -> f64;

    /// P(X ≤ x) and P(X > x), each accurate when small, for `x` strictly inside the support.
    fn tails(&self, x: f64) -> (f64, f64);

    /// For 0 < p < 1.
    fn quantile(&self, p: f64) -> f64;

    fn sample(&self, rng: &mut impl Rng) -> f64;

    fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        values.fill_with(|| self.sample(rng));
    }
}

/// Both tails of a lifetime whose cumulative hazard has reached `hazard`.
pub(super) fn tails_of_hazard(hazard: f64) -> (f64, f64) {
    (-(-hazard).exp_m1(), (-hazard).exp())
}

/// ln(x^power), with 0⁰ = 1.
pub(super) fn ln_power(x: f64, power: f64) -> f64 {
    if power == 0.0 { 0.0 } else { power * x.ln() }
}
