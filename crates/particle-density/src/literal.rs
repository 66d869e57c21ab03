//! The particle algorithms of Chiachío et al. as published, for comparison.
//!
//! Prefer [`Density::conjunction`] and [`Density::disjunction`], which are exact where these are
//! noisy, and right where the first of these collapses.

use rand::Rng;

use crate::{
    Density, Error, Particles,
    limits::{MAX_PARTS, at_most, check_count},
};

/// f ∧ g by drawing from `f` and weighting by `g` (Chiachío et al., Algorithm 1).
///
/// If `f` is `count` particles they are used as they are, and their weights are multiplied by g(x):
/// line 3 of the algorithm drops those weights, which biases a repeated conjunction. The evidence
/// of the result grows by the estimate of ln ∫fg. Costs O(`count`).
///
/// No particle ever moves. For N(0, 1) ∧ N(10, 1) a thousand of them give a mean near 3, not 5, and
/// repeated use leaves all the weight on one.
///
/// # Errors
/// [`Error::Uninformed`] if `g` is zero at every particle. Also if `f` cannot be drawn from, or the
/// dimensions differ.
pub fn reweighting_conjunction(
    f: &Density,
    g: &Density,
    count: usize,
    rng: &mut impl Rng,
) -> Result<Particles, Error> {
    f.common_dimension(g)?;
    let particles = weighted_draws(f, count, rng)?;
    let reweighted = particles.reweighted(&g.ln_density(particles.columns(), count)?)?;
    reweighted
        .map(|(particles, _)| particles)
        .ok_or(Error::Uninformed)
}

/// f₁ ∨ ⋯ ∨ fₘ by pooling `count` draws from each and resampling `count` of them (Chiachío et al.,
/// Algorithm 2, extended to Eq. 9 with weights). Empty terms drop out. Costs O(m · `count`).
///
/// # Errors
/// If a term cannot be drawn from, the weights are not valid, the dimensions differ, or the pool
/// would be too large. [`Error::Empty`] if every term is empty.
pub fn resampling_disjunction<'a>(
    terms: impl IntoIterator<Item = (f64, &'a Density)>,
    count: usize,
    rng: &mut impl Rng,
) -> Result<Particles, Error> {
    let mut terms = at_most("disjunction", (MAX_PARTS, "terms"), terms)?;
    terms.retain(|(_, density)| !density.is_empty());
    let &(_, first) = terms.first().ok_or(Error::Empty)?;
    let dimension = first.dimension().ok_or(Error::Improper)?;
    check_count(count.saturating_mul(terms.len()), dimension)?;
    let (mut columns, mut weights) = (vec![Vec::new(); dimension], Vec::new());
    for (weight, density) in terms {
        first.common_dimension(density)?;
        let draws = weighted_draws(density, count, rng)?;
        columns
            .iter_mut()
            .zip(draws.columns())
            .for_each(|(pool, column)| pool.extend(column));
        weights.extend(draws.weights().iter().map(|w| weight * w));
    }
    let mut pool = Particles::weighted(columns, &weights)?;
    pool.resample(count, rng)?;
    Ok(pool)
}

fn weighted_draws(density: &Density, count: usize, rng: &mut impl Rng) -> Result<Particles, Error> {
    match density.as_particles() {
        Some(particles) if particles.count() == count => {
            particles.check_finite().map(|()| particles.clone())
        }
        _ => density.draw(count, rng),
    }
}
