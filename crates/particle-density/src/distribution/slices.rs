//! Log-densities and log-probabilities over slices.

use fearless_simd::Simd;

use super::{Distribution, family::Family};
use crate::kernels::{Curve, Lanes, trace};

impl Distribution {
    /// Replaces each x by [`ln_pdf`](Self::ln_pdf) at x, on vectors for every law with a density.
    ///
    /// ```
    /// let mut waits = [-1.0, 0.0, 3.0];
    /// particle_density::Distribution::exponential(1.0)?.ln_pdf_each(&mut waits);
    /// assert_eq!(waits, [f64::NEG_INFINITY, 0.0, -3.0]);
    /// # Ok::<(), particle_density::Error>(())
    /// ```
    pub fn ln_pdf_each(&self, values: &mut [f64]) {
        if let Self::Mixture(mixture) = self
            && !mixture.is_sparse()
        {
            return mixture.ln_pdf_each(values);
        }
        with_family!(self, family => {
            let curve = LnPdf { law: self, family, ln_scale: family.ln_scale() };
            trace(&curve, family.support(), f64::NEG_INFINITY, values);
        });
    }

    /// Replaces each x by [`ln_cdf`](Self::ln_cdf) at x, on vectors for every law with a density.
    pub fn ln_cdf_each(&self, values: &mut [f64]) {
        if let Self::Mixture(mixture) = self
            && !mixture.is_sparse()
        {
            return mixture.ln_cdf_each(values);
        }
        with_family!(self, family => trace(&LnCdf { law: self, family }, family.support(), 0.0, values));
    }
}

struct LnPdf<'a, F> {
    law: &'a Distribution,
    family: &'a F,
    ln_scale: f64,
}

impl<F: Family> Curve for LnPdf<'_, F> {
    #[inline(always)]
    fn quick<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        self.family.ln_pdf_lanes(x, self.ln_scale)
    }

    fn careful(&self, x: f64) -> f64 {
        self.law.ln_pdf(x)
    }
}

struct LnCdf<'a, F> {
    law: &'a Distribution,
    family: &'a F,
}

impl<F: Family> Curve for LnCdf<'_, F> {
    #[inline(always)]
    fn quick<S: Simd>(&self, x: Lanes<S>) -> Lanes<S> {
        self.family.ln_cdf_lanes(x)
    }

    fn careful(&self, x: f64) -> f64 {
        self.law.ln_cdf(x)
    }
}
