//! Affine maps with normal noise, where they have a closed form.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::{component::Component, mixture::Mixture};
use crate::{Density, bounds::Bounds, gaussian::Gaussian};

impl Density {
    /// The law of A x + b + w, where w is N(0, Q), if it has a closed form.
    ///
    /// It has one for a mixture of Gaussians whose covariances A Σ Aᵀ + Q stay positive definite:
    /// the prediction of a Kalman filter. Where Q is zero and A is diagonal, the Gaussians may also
    /// have been conditioned on boxes. Any other state must be moved through
    /// [`particles_mut`](Self::particles_mut). Shapes that do not fit the state give `None` too.
    pub fn affine_image(
        &self,
        a: &DMatrix<f64>,
        b: &DVector<f64>,
        q: &DMatrix<f64>,
    ) -> Option<Self> {
        let d = self.dimension().filter(|_| self.component_count() > 0)?;
        if a.shape() != (d, d) || b.len() != d || q.shape() != (d, d) {
            return None;
        }
        let image = |(weight, f): &(f64, Component)| Some((*weight, image(f, a, b, q)?));
        let terms = self.components().iter().map(image).collect::<Option<_>>()?;
        Some(Self::from_mixture(Mixture(terms)))
    }
}

fn image(f: &Component, a: &DMatrix<f64>, b: &DVector<f64>, q: &DMatrix<f64>) -> Option<Component> {
    let moved = |g: &Gaussian| {
        let g = Gaussian::new(a * &g.mean + b, a * &g.covariance * a.transpose() + q).ok()?;
        // Rounding can let a singular covariance through its factorisation.
        let is_regular = |k| g.root[(k, k)].powi(2) > 1e-12 * g.covariance[(k, k)];
        (0..b.len()).all(is_regular).then(|| Arc::new(g))
    };
    let sample = match f {
        Component::Gaussian(gaussian) => return moved(gaussian).map(Component::Gaussian),
        Component::Sample(sample) if !sample.is_bare() => sample,
        _ => return None,
    };
    if q.iter().any(|&v| v != 0.0) || *a != DMatrix::from_diagonal(&a.diagonal()) {
        return None;
    }
    let mut formula = sample.formula().ok()?;
    let gaussian = formula.truncated_gaussian_mut()?;
    *gaussian = moved(gaussian)?;
    let map = |variable: usize, x: f64| a[(variable, variable)] * x + b[variable];
    let side = |(variable, &(min, max)): (usize, &(f64, f64))| {
        let ends = (map(variable, min), map(variable, max));
        (ends.0.min(ends.1), ends.0.max(ends.1))
    };
    let bounds = Bounds(formula.bounds().0.iter().enumerate().map(side).collect());
    let mut particles = sample.particles.clone();
    for (variable, column) in particles.columns_mut().into_iter().enumerate() {
        for x in column {
            *x = map(variable, *x);
        }
    }
    particles.support = bounds.clone();
    formula.region.bounds = bounds;
    (formula.bounds().flat_variables() == 0).then(|| Component::sample(particles, Some(formula)))
}
