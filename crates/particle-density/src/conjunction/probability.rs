//! The probability and the volume of a region.

use rand::Rng;

use super::{Conjunction, product::Product};
use crate::{
    Density, Error, Region,
    density::{component::Component, pieces::check_sampled},
    limits::check_count,
};

/// The probability from which one count of hits is accurate enough.
const COMMON: f64 = 0.2;
/// The searches, of a million points each, after which a region is taken to have no volume.
const SEARCHES: usize = 16;

impl Density {
    /// P(x ∈ region) (Chiachío et al., Eq. 4).
    ///
    /// Exact for a box whose bounded variables are parametric and independent. For particles it is
    /// the weight inside, which may be 0. Otherwise it is the share of `particles` draws that hit,
    /// and where that is under a fifth, sampling goes on so that the relative error stays small.
    ///
    /// # Errors
    /// If the state is empty or improper, or as [`conjunction`](Self::conjunction).
    pub fn probability(
        &self,
        region: &Region,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<f64, Error> {
        let mixture = self.proper(particles, rng)?;
        Error::unless_same_dimension(mixture.dimension(), region.dimension())?;
        check_count(particles, region.dimension())?;
        let is_exact = mixture
            .0
            .iter()
            .all(|(_, f)| f.exact_probability(region).is_some());
        let mixture = if is_exact {
            mixture
        } else {
            let pieces = mixture.in_pieces(particles, rng)?;
            check_sampled(
                pieces
                    .cut_by(region)
                    .filter(|f| f.exact_probability(region).is_none()),
            )?;
            pieces
        };
        // Dividing by the sum of the weights makes a sure event exactly 1.
        let (mut inside, mut total) = (0.0, 0.0);
        for (weight, f) in &mixture.0 {
            inside += weight * probability(f, region, particles, rng)?;
            total += weight;
        }
        Ok((inside / total).min(1.0))
    }
}

/// P(region) under one component: by counting draws, unless too few of them hit.
fn probability(
    f: &Component,
    region: &Region,
    particles: usize,
    rng: &mut impl Rng,
) -> Result<f64, Error> {
    if let Some(exact) = f.exact_probability(region) {
        return Ok(exact);
    }
    let share = match f {
        Component::Sample(sample) => sample.particles.probability(region)?,
        _ => f.draw(particles, rng).probability(region)?,
    };
    if share >= COMMON || f.empirical().is_some() {
        return Ok(share);
    }
    match Product::within(f, region, rng)? {
        Some(product) => Ok(product.finish(particles.div_ceil(4), rng)?.0.exp()),
        None => Ok(0.0),
    }
}

impl Region {
    /// The uniform density over a bounded region, and the share of its box that it fills.
    pub(crate) fn uniform(
        &self,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Conjunction, Error> {
        if !self.is_bounded() {
            return Err(Error::Improper);
        }
        let (whole, part) = (Component::uniform(&self.bounds)?, self.clone().into());
        let whole = Density::from_component(whole);
        for _ in 0..SEARCHES {
            let found = whole.conjunction(&part, particles, rng)?;
            if !found.density.is_empty() {
                return Ok(found);
            }
        }
        Ok(Conjunction::EMPTY)
    }

    /// Exact for a box, estimated under a predicate, and taken to be +∞ if the box is unbounded.
    pub(crate) fn ln_volume(&self, particles: usize, rng: &mut impl Rng) -> Result<f64, Error> {
        let ln_share = if self.is_box() || !self.is_bounded() {
            0.0
        } else {
            self.uniform(particles, rng)?.ln_overlap
        };
        Ok(self.bounds.ln_volume() + ln_share)
    }
}
