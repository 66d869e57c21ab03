//! Bayesian updates: the conjunction with evidence that is not itself a density over the state.

use std::{fmt, sync::Arc};

use nalgebra::DVector;
use rand::Rng;

use super::{formula::Formula, product::Product};
use crate::{
    Conjunction, Density, Error,
    density::{component::Component, pieces::check_sampled},
    limits::check_count,
};

/// The logarithm of how likely some evidence is in each state, judged on many points at once.
///
/// A closure from one point to `f64` is a likelihood. Implement the trait to work by column.
pub trait Likelihood: Send + Sync {
    /// Sets `ln_likelihoods[i]` for point i, whose variable j is `columns[j][i]`.
    ///
    /// Points may lie far from the state's mass. NaN counts as −∞, an impossible state.
    fn evaluate(&self, columns: &[&[f64]], ln_likelihoods: &mut [f64]);
}

impl<F: Fn(&[f64]) -> f64 + Send + Sync> Likelihood for F {
    fn evaluate(&self, columns: &[&[f64]], ln_likelihoods: &mut [f64]) {
        crate::region::each_point(columns, ln_likelihoods, self);
    }
}

/// A likelihood as a factor of a formula. It equals only its clones.
#[derive(Clone)]
pub(crate) struct Evidence(Arc<dyn Likelihood>);

impl Evidence {
    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Vec<f64> {
        let columns: Vec<_> = points.iter().map(Vec::as_slice).collect();
        let mut values = vec![0.0; columns[0].len()];
        self.0.evaluate(&columns, &mut values);
        values
    }
}

impl PartialEq for Evidence {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Evidence")
    }
}

impl Density {
    /// Bayes' rule: f · L normalised, with ln ∫fL, the log-evidence, as the overlap.
    ///
    /// It is a [`conjunction`](Self::conjunction) with a function that need not integrate to 1, such
    /// as a reading of one variable among several, and has the same methods and costs. Variables
    /// that the dynamics leave constant are renewed with the others, so they do not collapse.
    ///
    /// A likelihood can only be tried at points. Where it is 0 at all of some 300,000 around a
    /// parametric state, the result is empty. Give a reading of the whole state as a density.
    ///
    /// ```
    /// use particle_density::{Density, Distribution};
    ///
    /// let rng = &mut particle_density::rng(1);
    /// let sides = Density::independent(vec![Distribution::gamma(9.0, 1.0)?; 2])?;
    /// let noise = Distribution::normal(0.0, 2.0)?;
    /// let area_is_50 = move |x: &[f64]| noise.ln_pdf(50.0 - x[0] * x[1]);
    /// let sides = sides.update(area_is_50, 10_000, rng)?.density;
    /// assert!(sides.covariance()?[(0, 1)] < 0.0);
    /// # Ok::<(), particle_density::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the state is improper, and otherwise as [`conjunction`](Self::conjunction).
    pub fn update(
        &self,
        likelihood: impl Likelihood + 'static,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Conjunction, Error> {
        let mut products = Vec::new();
        if !self.is_empty() {
            let prior = self.proper(particles, rng)?.in_pieces(particles, rng)?;
            check_count(particles, prior.dimension())?;
            check_sampled(prior.0.iter().filter(|(_, f)| !f.is_point()))?;
            let factor = Formula::evidence(Evidence(Arc::new(likelihood)), prior.dimension());
            for (weight, f) in &prior.0 {
                let product = Product::with_factor(f, &factor, f.support(), &[f], rng)?;
                products.extend(product.map(|product| (weight.ln(), product)));
            }
        }
        Conjunction::sum(products, particles, rng)
    }

    /// The [`update`](Self::update) by a `reading` of h · x with normal noise of this `variance`,
    /// if it has a closed form.
    ///
    /// It has one for a mixture of Gaussians: the correction of a Kalman filter. An `h` that does
    /// not fit the state, or a variance that is not positive, gives `None` too.
    pub fn affine_update(
        &self,
        h: &DVector<f64>,
        reading: f64,
        variance: f64,
    ) -> Option<Conjunction> {
        if self.component_count() == 0 || self.dimension() != Some(h.len()) || variance <= 0.0 {
            return None;
        }
        let correct = |(weight, f): &(f64, Component)| {
            let Component::Gaussian(f) = f else {
                return None;
            };
            let (posterior, ln_evidence) = f.corrected(h, reading, variance).ok()?;
            let posterior = Component::Gaussian(Arc::new(posterior));
            Some((weight.ln() + ln_evidence, posterior))
        };
        let terms = self.components().iter().map(correct);
        Conjunction::of_terms(terms.collect::<Option<_>>()?)
    }
}
