//! The choice between rejection and importance sampling.

use rand::Rng;

use super::{
    importance::Sampler,
    rejection::{Sieve, Source},
};
use crate::{Error, Particles, conjunction::formula::Formula, density::component::Component};

/// Draws from each operand that show the sampler where to start.
pub(crate) const SEEDS: usize = 512;

/// A way to draw from a formula. Rejection comes first wherever there is a predicate.
pub(crate) enum Method {
    Rejection(Sieve),
    Importance(Sampler),
}

impl Method {
    /// A way to sample `formula` and a pilot sample, unless no point of positive density is found.
    pub(crate) fn choose(
        formula: &Formula,
        operands: &[&Component],
        rng: &mut impl Rng,
    ) -> Result<Option<(Self, Particles)>, Error> {
        let seeds: Vec<_> = operands.iter().map(|f| f.draw(SEEDS, rng)).collect();
        let mut hits = None;
        if !formula.region.is_box() {
            let source = match operands {
                [f @ (Component::Gaussian(_) | Component::Independent(_))]
                    if f.support() == *formula.bounds() =>
                {
                    Source::Exact((*f).clone())
                }
                _ => match Sampler::adapt(&formula.without_predicates(), &seeds, None, rng)? {
                    Some((sampler, _)) => Source::Weighted(sampler),
                    None => return Ok(None),
                },
            };
            let mut sieve = Sieve::new(source, formula.region.clone());
            let suffices = sieve.suffices(rng);
            hits = sieve.hits();
            if suffices {
                return Ok(hits.map(|pilot| (Self::Rejection(sieve), pilot)));
            }
        }
        let adapted = Sampler::adapt(formula, &seeds, hits.as_ref(), rng)?;
        Ok(adapted.map(|(sampler, pilot)| (Self::Importance(sampler), pilot)))
    }

    /// About `count` particles, and an estimate of the logarithm of the formula's integral.
    pub(crate) fn draw(self, count: usize, rng: &mut impl Rng) -> Result<(Particles, f64), Error> {
        match self {
            Self::Rejection(sieve) => sieve.draw(count, rng),
            Self::Importance(sampler) => sampler.draw(count, rng),
        }
    }
}
