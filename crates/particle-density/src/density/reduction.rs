//! Keeping a mixture small.

use std::sync::Arc;

use rand::Rng;

use super::{component::Component, mixture::Mixture};
use crate::{Distribution, Error, gaussian::Gaussian};

const MAX_GAUSSIANS: usize = 64;
const MAX_OTHERS: usize = 16;
/// Gaussians within this divergence differ only by rounding.
const SAME: f64 = 1e-20;

type Term = (f64, Arc<Gaussian>);

/// The mixture of `terms`, with equal components merged and their number bounded.
///
/// Excess Gaussians are merged in pairs, which keeps the mean and covariance exactly. The lightest
/// of too many other components are pooled into `particles` draws.
pub(crate) fn reduce(
    terms: Vec<(f64, Component)>,
    particles: usize,
    rng: &mut impl Rng,
) -> Result<Mixture, Error> {
    let mut gaussians: Vec<Term> = Vec::new();
    let mut others: Vec<(f64, Component)> = Vec::new();
    for (weight, component) in gather_atoms(Mixture::normalised(terms).0)? {
        if let Component::Gaussian(gaussian) = component {
            absorb(&mut gaussians, weight, gaussian, |a, b| {
                a.divergence(b) <= SAME
            });
            if gaussians.len() > MAX_GAUSSIANS {
                merge_closest(&mut gaussians)?;
            }
        } else {
            absorb(&mut others, weight, component, Component::eq);
        }
    }
    if others.len() > MAX_OTHERS {
        others.sort_by(|a, b| b.0.total_cmp(&a.0));
        let lightest = others.split_off(MAX_OTHERS / 2);
        let weight = lightest.iter().map(|term| term.0).sum();
        let pool = Mixture::normalised(lightest).represent(particles, rng)?;
        others.push((weight, Component::sample(pool, None)));
    }
    let gaussians = gaussians
        .into_iter()
        .map(|(weight, gaussian)| (weight, Component::Gaussian(gaussian)));
    Ok(Mixture::normalised(gaussians.chain(others).collect()))
}

/// Makes one empirical law of the point masses on a single variable, if there are many.
fn gather_atoms(terms: Vec<(f64, Component)>) -> Result<Vec<(f64, Component)>, Error> {
    let atom = |(weight, f): &(f64, Component)| match f {
        Component::Independent(laws) => match &laws[..] {
            [Distribution::Constant(point)] => Some((point.value(), *weight)),
            _ => None,
        },
        _ => None,
    };
    let (values, weights): (Vec<_>, Vec<_>) = terms.iter().filter_map(atom).unzip();
    if values.len() <= MAX_OTHERS / 2 {
        return Ok(terms);
    }
    let law = Distribution::weighted_empirical(&values, &weights)?;
    let others = terms.into_iter().filter(|term| atom(term).is_none());
    Ok(others
        .chain([(weights.iter().sum(), Component::independent(vec![law]))])
        .collect())
}

fn absorb<T>(terms: &mut Vec<(f64, T)>, weight: f64, new: T, same: impl Fn(&T, &T) -> bool) {
    match terms.iter_mut().find(|(_, known)| same(known, &new)) {
        Some((total, _)) => *total += weight,
        None => terms.push((weight, new)),
    }
}

/// Replaces the pair that is lightest and most alike by one Gaussian with its moments.
fn merge_closest(terms: &mut Vec<Term>) -> Result<(), Error> {
    let (mut least, mut pair) = (f64::INFINITY, (1, 0));
    for (i, (v, a)) in terms.iter().enumerate() {
        for (j, (w, b)) in terms[..i].iter().enumerate() {
            let cost = v / (v + w) * w * a.divergence(b);
            if cost < least {
                (least, pair) = (cost, (i, j));
            }
        }
    }
    let both = [terms.swap_remove(pair.0), terms.swap_remove(pair.1)];
    let weight = both[0].0 + both[1].0;
    let both = Mixture::normalised(
        both.map(|(w, gaussian)| (w, Component::Gaussian(gaussian)))
            .into(),
    );
    terms.push((
        weight,
        Arc::new(Gaussian::new(both.mean()?, both.covariance()?)?),
    ));
    Ok(())
}
