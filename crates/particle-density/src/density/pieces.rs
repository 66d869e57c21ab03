//! Laws that are mixtures or sets of atoms, taken apart so that each piece is weighed on its own.

use std::sync::Arc;

use rand::Rng;

use super::{component::Component, mixture::Mixture};
use crate::{Density, Distribution, Error, density::State};

/// The most pieces of a component over several variables, each of which may need its own sampler.
const MAX_PIECES: usize = 256;
/// The most pairs of pieces that one operation goes through.
const MAX_PAIRS: usize = 1 << 24;

impl Density {
    /// The same law, as a mixture in which no variable has a mixture or an empirical law.
    ///
    /// A component over several variables that has too many pieces becomes `particles` draws.
    pub(crate) fn in_pieces(&self, particles: usize, rng: &mut impl Rng) -> Result<Self, Error> {
        match &self.0 {
            State::Mixture(mixture) => Ok(Self(State::Mixture(mixture.in_pieces(particles, rng)?))),
            _ => Ok(self.clone()),
        }
    }
}

impl Mixture {
    /// As [`Density::in_pieces`].
    pub(crate) fn in_pieces(
        self: &Arc<Self>,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Arc<Self>, Error> {
        if self.0.iter().all(|(_, f)| compound(f).is_none()) {
            return Ok(self.clone());
        }
        let mut terms = Vec::new();
        for (weight, f) in &self.0 {
            let Some(laws) = compound(f) else {
                terms.push((*weight, f.clone()));
                continue;
            };
            let variables: Vec<_> = laws.iter().map(pieces).collect::<Result<_, _>>()?;
            let count = variables.iter().fold(1, |count: usize, variable| {
                count.saturating_mul(variable.len())
            });
            if variables.len() > 1 && count > MAX_PIECES {
                let drawn = Self::single(f.clone()).draw(particles, rng)?;
                terms.push((*weight, Component::sample(drawn, None)));
                continue;
            }
            for mut index in 0..count {
                let (mut weight, mut laws) = (*weight, Vec::new());
                for variable in &variables {
                    let (share, law) = &variable[index % variable.len()];
                    (weight, index) = (weight * share, index / variable.len());
                    laws.push(law.clone());
                }
                terms.push((weight, Component::independent(laws)));
            }
        }
        Ok(Arc::new(Self::normalised(terms)))
    }

    /// Refuses to pair each of these components with each of the `other`, if that would take long.
    pub(crate) fn check_pairs(&self, other: &Self) -> Result<(), Error> {
        let (a, b) = (self.0.len(), other.0.len());
        if a.saturating_mul(b) > MAX_PAIRS {
            let cause = format!(
                "{a} atoms against {b} make more than {MAX_PAIRS} pairs; give one set as particles"
            );
            return Err(Error::invalid("empirical", cause));
        }
        Ok(())
    }
}

/// The laws of the variables, if one of them has pieces.
fn compound(f: &Component) -> Option<&[Distribution]> {
    let has_pieces =
        |law: &Distribution| matches!(law, Distribution::Mixture(_) | Distribution::Empirical(_));
    match f {
        Component::Independent(laws) if laws.iter().any(has_pieces) => Some(laws),
        _ => None,
    }
}

/// The simple laws that make up `law`, with their weights.
fn pieces(law: &Distribution) -> Result<Vec<(f64, Distribution)>, Error> {
    match law {
        Distribution::Empirical(law) => {
            let atoms = law.masses().iter().zip(law.values());
            atoms
                .map(|(&mass, &x)| Ok((mass, Distribution::constant(x)?)))
                .collect()
        }
        Distribution::Mixture(law) => {
            let mut all = Vec::new();
            for (weight, part) in law.parts() {
                for (share, piece) in pieces(part)? {
                    all.push((weight * share, short_of(law.seam(&piece), piece)));
                }
            }
            Ok(all)
        }
        _ => Ok(vec![(1.0, law.clone())]),
    }
}

/// The piece without its last point, where the next takes over. An atom there would meet both.
fn short_of(seam: Option<f64>, piece: Distribution) -> Distribution {
    let start = piece.support().0;
    let shortened = seam
        .map(f64::next_down)
        .filter(|&end| start < end)
        .and_then(|end| match &piece {
            Distribution::Uniform(_) => Distribution::uniform(start, end).ok(),
            Distribution::Triangular(law) => {
                Distribution::triangular(start, law.mode().min(end), end).ok()
            }
            Distribution::TruncatedNormal(law) => {
                let (mean, sd) = law.parent();
                Distribution::truncated_normal(mean, sd, start, end).ok()
            }
            _ => None,
        });
    shortened.unwrap_or(piece)
}
