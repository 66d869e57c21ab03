//! Laws that are mixtures or sets of atoms, taken apart so that each piece is weighed on its own.

use std::sync::Arc;

use rand::Rng;

use super::{component::Component, mixture::Mixture};
use crate::{Density, Distribution, Error, Region, density::State};

/// The most pieces of a component over several variables, each of which may need its own sampler.
const MAX_PIECES: usize = 256;
/// The most pairs of pieces that one operation goes through.
const MAX_PAIRS: usize = 1 << 24;
/// The most pieces, or pairs of them that overlap. Each takes about a kilobyte.
const MAX_OVERLAPS: usize = 1 << 20;
/// The most of those that need a sampler, which takes milliseconds to adapt.
const MAX_SAMPLED: usize = 1 << 12;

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
            let count = laws.iter().map(piece_count).fold(1, usize::saturating_mul);
            if laws.len() > 1 && count > MAX_PIECES {
                let drawn = Self::single(f.clone()).draw(particles, rng)?;
                terms.push((*weight, Component::sample(drawn, None)));
                continue;
            }
            if terms.len().saturating_add(count) > MAX_OVERLAPS {
                return Err(too_many(MAX_OVERLAPS, "parts"));
            }
            let variables: Vec<_> = laws.iter().map(pieces).collect::<Result<_, _>>()?;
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

    /// The pairs of one of these terms and one of the `other` whose supports meet, unless there are
    /// too many to go through.
    pub(crate) fn pairs<'a>(
        &'a self,
        other: &'a Self,
    ) -> Result<Vec<[&'a (f64, Component); 2]>, Error> {
        if self.0.len().saturating_mul(other.0.len()) > MAX_PAIRS {
            return Err(too_many(MAX_PAIRS, "pairs of parts"));
        }
        let supports: Vec<_> = other.0.iter().map(|(_, g)| g.support()).collect();
        let mut pairs = Vec::new();
        for f in &self.0 {
            let own = f.1.support();
            let met = other
                .0
                .iter()
                .zip(&supports)
                .filter(|(_, theirs)| own.meets(theirs));
            pairs.extend(met.map(|(g, _)| [f, g]));
            if pairs.len() > MAX_OVERLAPS {
                return Err(too_many(MAX_OVERLAPS, "pairs of parts that overlap"));
            }
        }
        Ok(pairs)
    }

    /// The components that may lie partly in `region`.
    pub(crate) fn cut_by(&self, region: &Region) -> impl Iterator<Item = &Component> {
        self.0.iter().map(|(_, f)| f).filter(|f| {
            let support = Region::from_bounds(f.support());
            !f.is_point() && support.bounds.meets(&region.bounds) && !support.is_within(region)
        })
    }
}

impl Component {
    /// Whether it is one point mass.
    pub(crate) fn is_point(&self) -> bool {
        matches!(self, Self::Independent(laws) if laws.iter().all(|law| matches!(law, Distribution::Constant(_))))
    }

    /// Whether it is constant over a box.
    pub(crate) fn is_level(&self) -> bool {
        let is_level = |law: &Distribution| {
            matches!(law, Distribution::Constant(_) | Distribution::Uniform(_))
        };
        matches!(self, Self::Independent(laws) if laws.iter().all(is_level))
    }

    /// Whether its product with `other` needs no sampler.
    pub(crate) fn has_exact_product(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Gaussian(_), Self::Gaussian(_)))
            || self.is_point()
            || other.is_point()
            || self.is_level() && other.is_level()
    }
}

/// Refuses to adapt a sampler for each of some `products`, if that would take long.
pub(crate) fn check_sampled(products: impl Iterator) -> Result<(), Error> {
    if products.count() > MAX_SAMPLED {
        return Err(too_many(MAX_SAMPLED, "parts with no closed form"));
    }
    Ok(())
}

fn too_many(limit: usize, what: &str) -> Error {
    let cause = format!("there are more than {limit} {what}; give a state as particles");
    Error::invalid("mixture", cause)
}

fn piece_count(law: &Distribution) -> usize {
    match law {
        Distribution::Empirical(law) => law.values().len(),
        Distribution::Mixture(law) => {
            let counts = law.parts().iter().map(|part| piece_count(&part.1));
            counts.fold(0, usize::saturating_add)
        }
        _ => 1,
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
