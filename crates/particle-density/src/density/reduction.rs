//! Keeping a mixture small.

use std::sync::Arc;

use rand::Rng;

use super::{component::Component, mixture::Mixture};
use crate::{Distribution, Error, gaussian::Gaussian};

const MAX_GAUSSIANS: usize = 64;
const MAX_OTHERS: usize = 16;
/// The other components among which an equal one is sought. With more, most are pooled anyway.
const MAX_COMPARED: usize = 256;
/// Gaussians within this divergence differ only by rounding.
const SAME: f64 = 1e-20;

/// The mixture of `terms`, with equal components merged and their number bounded.
///
/// Excess Gaussians are merged in pairs, which keeps the mean and covariance exactly. The lightest
/// of too many other components are pooled into `particles` draws.
pub(crate) fn reduce(
    terms: Vec<(f64, Component)>,
    particles: usize,
    rng: &mut impl Rng,
) -> Result<Mixture, Error> {
    let mut gaussians = Gaussians::default();
    let mut others: Vec<(f64, Component)> = Vec::new();
    for (weight, component) in gather_atoms(Mixture::normalised(terms).0)? {
        if let Component::Gaussian(gaussian) = component {
            gaussians.add(weight, gaussian)?;
        } else if let Some(known) = others
            .iter_mut()
            .take(MAX_COMPARED)
            .find(|known| known.1 == component)
        {
            known.0 += weight;
        } else {
            others.push((weight, component));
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
        .terms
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

/// At most [`MAX_GAUSSIANS`] weighted terms.
#[derive(Default)]
struct Gaussians {
    terms: Vec<(f64, Arc<Gaussian>)>,
    /// The divergence of each term from each one before it.
    gaps: Vec<Vec<f64>>,
}

impl Gaussians {
    fn add(&mut self, weight: f64, new: Arc<Gaussian>) -> Result<(), Error> {
        let gaps: Vec<_> = self
            .terms
            .iter()
            .map(|(_, known)| known.divergence(&new))
            .collect();
        if let Some(same) = gaps.iter().position(|&gap| gap <= SAME) {
            self.terms[same].0 += weight;
            return Ok(());
        }
        self.terms.push((weight, new));
        self.gaps.push(gaps);
        if self.terms.len() > MAX_GAUSSIANS {
            self.merge_closest()?;
        }
        Ok(())
    }

    /// Replaces the pair that is lightest and most alike by one Gaussian with its moments.
    fn merge_closest(&mut self) -> Result<(), Error> {
        let lightness: Vec<_> = self.terms.iter().map(|term| term.0.recip()).collect();
        let (mut least, mut pair) = (f64::INFINITY, [1, 0]);
        for (i, gaps) in self.gaps.iter().enumerate() {
            for (j, (gap, other)) in gaps.iter().zip(&lightness).enumerate() {
                if *gap < least * (lightness[i] + other) {
                    (least, pair) = (gap / (lightness[i] + other), [i, j]);
                }
            }
        }
        let both = pair.map(|index| self.remove(index));
        let (weight, both) = (both[0].0 + both[1].0, Mixture::normalised(both.into()));
        self.add(
            weight,
            Arc::new(Gaussian::new(both.mean()?, both.covariance()?)?),
        )
    }

    fn remove(&mut self, index: usize) -> (f64, Component) {
        self.gaps.remove(index);
        for later in &mut self.gaps[index..] {
            later.remove(index);
        }
        let (weight, gaussian) = self.terms.remove(index);
        (weight, Component::Gaussian(gaussian))
    }
}
