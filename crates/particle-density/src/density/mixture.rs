//! Weighted sums of components.

use std::iter::repeat_n;

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use super::component::Component;
use crate::{
    Error, Particles, bounds::Bounds, kernels::LogSum, limits::check_count, particles::with_room,
    resampling::systematic_offspring,
};

/// The share of the particles that is divided evenly, if need be, among the components.
const RESERVE: f64 = 0.1;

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

    /// The law of total variance.
    pub(crate) fn variance(&self) -> Result<DVector<f64>, Error> {
        let mean = self.mean()?;
        let mut sum = DVector::zeros(mean.len());
        for (weight, f) in &self.0 {
            sum += *weight * (f.variance()? + (f.mean()? - &mean).map(|x| x * x));
        }
        Ok(sum)
    }

    /// The law of total covariance.
    pub(crate) fn covariance(&self) -> Result<DMatrix<f64>, Error> {
        if let [(_, only)] = &self.0[..] {
            return only.covariance();
        }
        let mean = self.mean()?;
        let mut sum = DMatrix::zeros(mean.len(), mean.len());
        for (weight, f) in &self.0 {
            let offset = f.mean()? - &mean;
            sum += *weight * (f.covariance()? + &offset * offset.transpose());
        }
        Ok(sum)
    }

    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
        let mut sum = LogSum::new(points[0].len());
        for (weight, component) in &self.0 {
            sum.add(weight.ln(), &component.ln_density(points)?);
        }
        Ok(sum.finish())
    }

    /// A box that surely holds all the mass.
    pub(crate) fn support(&self) -> Bounds {
        let others = self.0[1..].iter();
        others.fold(self.0[0].1.support(), |hull, (_, f)| {
            hull.hull(&f.support())
        })
    }

    /// Equally weighted particles. Each component gives its share of them, to within one.
    pub(crate) fn draw(&self, count: usize, rng: &mut impl Rng) -> Result<Particles, Error> {
        let weights: Vec<_> = self.0.iter().map(|term| term.0).collect();
        check_count(count, self.dimension())?;
        Ok(self.draw_each(&systematic_offspring(&weights, count, rng), rng))
    }

    /// Weighted particles, of which even the lightest component has enough to be heard if later
    /// evidence favours it.
    pub(crate) fn represent(&self, count: usize, rng: &mut impl Rng) -> Result<Particles, Error> {
        let least = RESERVE / self.0.len() as f64;
        if least * (count as f64) < 2.0 || self.0.iter().all(|term| term.0 >= least) {
            return self.draw(count, rng);
        }
        check_count(count, self.dimension())?;
        let total: f64 = self.0.iter().map(|term| term.0.max(least)).sum();
        let shares: Vec<_> = self
            .0
            .iter()
            .map(|term| term.0.max(least) / total)
            .collect();
        let counts = systematic_offspring(&shares, count, rng);
        let each = |((weight, _), &n): (&(f64, _), _)| {
            repeat_n((weight * count as f64 / n as f64).ln(), n)
        };
        let ln_weights: Vec<_> = self.0.iter().zip(&counts).flat_map(each).collect();
        let mut particles = self.draw_each(&counts, rng);
        particles.reweight(&ln_weights)?;
        Ok(particles)
    }

    fn draw_each(&self, counts: &[usize], rng: &mut impl Rng) -> Particles {
        let mut columns = with_room(counts.iter().sum(), self.dimension());
        for ((_, component), &count) in self.0.iter().zip(counts) {
            component.draw_onto(&mut columns, count, rng);
        }
        let mut particles = Particles::equally_weighted(columns);
        particles.support = self.support();
        particles
    }
}
