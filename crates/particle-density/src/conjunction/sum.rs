//! A conjunction as the sum of the products of its operands' terms.

use rand::Rng;

use super::{Conjunction, product::Product, shares};
use crate::{
    Density, Error,
    density::{component::Component, mixture::Mixture, reduction::reduce},
    kernels,
};

/// The share of a conjunction that may lie beyond the particles, and be dropped, without an error.
const NEGLIGIBLE: f64 = 0.01;
/// The share whose shape may be in doubt.
const MINOR: f64 = 0.1;

impl Conjunction {
    /// The mixture of components, each with the logarithm of its mass, unless none has any.
    pub(crate) fn of_terms(terms: Vec<(f64, Component)>) -> Option<Self> {
        let (weights, ln_overlap) = shares_of(terms.iter().map(|term| term.0));
        let terms = weights.into_iter().zip(terms).map(|(w, (_, f))| (w, f));
        ln_overlap.is_finite().then(|| Self {
            density: Density::from_mixture(Mixture::normalised(terms.collect())),
            ln_overlap,
        })
    }

    /// The sum of products, each with the logarithm of its weight.
    pub(crate) fn sum(
        mut products: Vec<(f64, Product)>,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let any_unknown = products.iter().any(|(_, product)| product.is_unknown());
        products.retain(|(_, product)| product.ln_overlap > f64::NEG_INFINITY);
        // A shared point mass is an infinite factor, so products with fewer count for nothing.
        let Some(atoms) = products
            .iter()
            .map(|(_, product)| product.shared_atoms)
            .max()
        else {
            return if any_unknown {
                Err(Error::Uninformed)
            } else {
                Ok(Self::EMPTY)
            };
        };
        products.retain(|(_, product)| product.shared_atoms == atoms);

        let (shares, ln_total) = shares_of(
            products
                .iter()
                .map(|(ln_weight, product)| ln_weight + product.ln_overlap),
        );
        let share_where = |test: fn(&Product) -> bool| -> f64 {
            let pairs = products.iter().zip(&shares);
            pairs
                .filter(|((_, product), _)| test(product))
                .map(|(_, share)| share)
                .sum()
        };
        if share_where(Product::is_unknown) > NEGLIGIBLE
            || share_where(|p| p.is_doubtful) > MINOR
            || !shares::are_firm(&products, ln_total)?
        {
            return Err(Error::Uninformed);
        }
        let (mut ln_masses, mut components) = (Vec::new(), Vec::new());
        for ((ln_weight, product), share) in products.into_iter().zip(shares) {
            if share > 0.0 && !product.is_unknown() {
                let (ln_overlap, component) = product.finish(allowance(share, particles), rng)?;
                ln_masses.push(ln_weight + ln_overlap);
                components.push(component);
            }
        }
        let (weights, ln_overlap) = shares_of(ln_masses.into_iter());
        let mixture = reduce(
            weights.into_iter().zip(components).collect(),
            particles,
            rng,
        )?;
        Ok(Self {
            density: Density::from_mixture(mixture),
            ln_overlap: if atoms > 0 { f64::INFINITY } else { ln_overlap },
        })
    }
}

/// The shares of some masses given by their logarithms, and the logarithm of their total.
fn shares_of(ln_masses: impl Iterator<Item = f64>) -> (Vec<f64>, f64) {
    let mut ln_masses: Vec<_> = ln_masses.collect();
    let mut shares = vec![0.0; ln_masses.len()];
    let ln_total = kernels::normalise(&mut ln_masses, &mut shares);
    (shares, ln_total)
}

/// The particles for a component with this share of the mass. A light one keeps enough for its own
/// moments, since later evidence may favour it.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "at most `particles`"
)]
fn allowance(share: f64, particles: usize) -> usize {
    ((share * particles as f64).round() as usize).max(particles.min(1024))
}
