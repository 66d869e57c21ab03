//! Weighted sums of components.

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use crate::{
    Error, Particles,
    component::Component,
    kernels::LogSum,
    particles::{check_count, with_room},
    resampling::systematic_offspring,
};

/// Σ wₖ fₖ: at least one component, all of one dimension, with positive weights that sum to 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mixture(pub(crate) Vec<(f64, Component)>);

impl Mixture {
    pub(crate) fn single(component: Component) -> Self {
        Self(vec![(1.0, component)])
    }

    /// Scales the weights to sum to 1, and drops those that vanish. One must be positive.
    pub(crate) fn normalised(mut terms: Vec<(f64, Component)>) -> Self {
        let total: f64 = terms.iter().map(|term| term.0).sum();
        terms.retain_mut(|(weight, _)| {
            *weight /= total;
            *weight > 0.0
        });
        Self(terms)
    }

    pub(crate) fn dimension(&self) -> usize {
        self.0[0].1.dimension()
    }

    pub(crate) fn mean(&self) -> Result<DVector<f64>, Error> {
        // Offsets from one component keep the digits of means far from zero.
        let anchor = self.0[0].1.mean()?;
        let mut offset = DVector::zeros(anchor.len());
        for (weight, component) in &self.0[1..] {
            offset += *weight * (component.mean()? - &anchor);
        }
        Ok(anchor + offset)
    }

    /// The law of total covariance.
    pub(crate) fn covariance(&self) -> Result<DMatrix<f64>, Error> {
        if let [(_, only)] = &self.0[..] {
            return only.covariance();
        }
        let mean = self.mean()?;
        let term = |(weight, component): &(f64, Component)| {
            let offset = component.mean()? - &mean;
            Ok(*weight * (component.covariance()? + &offset * offset.transpose()))
        };
        self.0.iter().map(term).sum()
    }

    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
        let mut sum = LogSum::new(points[0].len());
        for (weight, component) in &self.0 {
            sum.add(weight.ln(), &component.ln_density(points)?);
        }
        Ok(sum.finish())
    }

    /// Equally weighted particles. Each component gives its share of them, to within one.
    pub(crate) fn draw(&self, count: usize, rng: &mut impl Rng) -> Result<Particles, Error> {
        check_count(count, self.dimension())?;
        let weights: Vec<_> = self.0.iter().map(|term| term.0).collect();
        let mut columns = with_room(count, self.dimension());
        let mut support = self.0[0].1.support();
        for ((_, component), share) in self
            .0
            .iter()
            .zip(systematic_offspring(&weights, count, rng))
        {
            component.draw_onto(&mut columns, share, rng);
            support = support.hull(&component.support());
        }
        let mut particles = Particles::equally_weighted(columns);
        particles.support = support;
        Ok(particles)
    }
}
