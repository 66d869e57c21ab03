//! What a state says about one variable at a time.

use super::{component::Component, mixture::Mixture};
use crate::{Density, Error, Region, distribution::inversion::least_where, kernels};

impl Density {
    /// A box that holds all the mass: the smallest one for parametric states, and for particles
    /// the one that is known from where they came from.
    ///
    /// # Errors
    /// If the state is empty or homogeneous.
    pub fn support(&self) -> Result<Region, Error> {
        match self.as_region() {
            Some(region) => Region::new(region.bounds().iter().copied()),
            None => Ok(Region::from_bounds(self.mixture()?.support())),
        }
    }

    /// P(x\[`variable`\] ≤ `x`), which for particles is their weight up to there.
    ///
    /// The joint distribution function is the [`probability`](Self::probability) of a box.
    ///
    /// # Errors
    /// If there is no such variable or `x` is NaN, and otherwise as [`mean`](Self::mean).
    pub fn cdf(&self, variable: usize, x: f64) -> Result<f64, Error> {
        if x.is_nan() {
            return Err(Error::invalid("cdf", "the value is NaN"));
        }
        Ok(self.mixture()?.marginal_cdf(variable)?(x))
    }

    /// The least x with [`cdf`](Self::cdf)(`variable`, x) ≥ `p`, which costs at most 64 evaluations
    /// of that. At 0 and 1 it is an end of the [`support`](Self::support).
    ///
    /// # Errors
    /// If `p` is not from 0 to 1, and otherwise as [`cdf`](Self::cdf).
    pub fn quantile(&self, variable: usize, p: f64) -> Result<f64, Error> {
        if !(0.0..=1.0).contains(&p) {
            let cause = format!("the probability ({p}) is not from 0 to 1");
            return Err(Error::invalid("quantile", cause));
        }
        let mixture = self.mixture()?;
        let cdf = mixture.marginal_cdf(variable)?;
        let (min, max) = mixture.support().0[variable];
        if p == 0.0 || p == 1.0 {
            return Ok(if p == 0.0 { min } else { max });
        }
        if let [(_, only)] = &mixture.0[..]
            && let Some(laws) = only.marginals()
        {
            return Ok(laws[variable].quantile(p));
        }
        Ok(least_where((min, max), |x| cdf(x) >= p))
    }
}

impl Mixture {
    fn marginal_cdf(&self, variable: usize) -> Result<impl Fn(f64) -> f64, Error> {
        if variable >= self.dimension() {
            let cause = format!("there is no variable {variable} among {}", self.dimension());
            return Err(Error::invalid("density", cause));
        }
        let mut terms = Vec::new();
        for (weight, f) in &self.0 {
            let cdf: Box<dyn Fn(f64) -> f64> = match (f, f.marginals()) {
                (Component::Sample(sample), _) => {
                    let particles = &sample.particles;
                    particles.check_finite()?;
                    let (weights, values) = (particles.weights(), &particles.columns()[variable]);
                    Box::new(move |x| kernels::sides(weights, values, x.next_up()).below)
                }
                (_, Some(laws)) => Box::new(move |x| laws[variable].cdf(x)),
                (_, None) => return Err(Error::invalid("normal", "a variance overflows")),
            };
            terms.push((*weight, cdf));
        }
        let total: f64 = terms.iter().map(|term| term.0).sum();
        Ok(move |x| terms.iter().map(|(w, cdf)| w * cdf(x)).sum::<f64>() / total)
    }
}
