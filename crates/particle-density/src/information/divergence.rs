//! The Kullback–Leibler divergence.

use std::sync::Arc;

use rand::Rng;

use crate::{
    Density, Error,
    bounds::Bounds,
    density::{component::Component, mixture::Mixture},
    information::nodes,
    kernels::LogSum,
    limits::check_count,
};

impl Density {
    /// KL(f‖g) = ∫ f ln(f/g) in nats, from this state f to the `other`, g.
    ///
    /// It is +∞ if f has mass where g has none, or a point mass that g lacks. Two Gaussians have a
    /// closed form, and parametric states are integrated numerically if they have one variable or
    /// independent ones. Otherwise it is the mean of the difference in [`ln_pdf`](Self::ln_pdf) over
    /// the particles of f, or over `particles` draws from each of its components.
    ///
    /// # Errors
    /// [`Error::Uninformed`] if g is known only by particles, and they are too few where f lies.
    /// Also if the dimensions differ, or as [`entropy`](Self::entropy) of either.
    pub fn kl_divergence(
        &self,
        other: &Self,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<f64, Error> {
        self.common_dimension(other)?;
        let (f, g) = (self.proper(particles, rng)?, other.proper(particles, rng)?);
        check_count(particles, f.dimension())?;
        // Sampling error must not make it negative.
        Ok(divergence(&f, &g, particles, rng)?.max(0.0))
    }
}

fn divergence(
    f: &Arc<Mixture>,
    g: &Arc<Mixture>,
    count: usize,
    rng: &mut impl Rng,
) -> Result<f64, Error> {
    match (&f.0[..], &g.0[..]) {
        _ if f == g => return Ok(0.0),
        ([(_, Component::Gaussian(f))], [(_, Component::Gaussian(g))]) => {
            let spread = (g.whitener() * &f.root).norm_squared() - f.dimension() as f64;
            let shift = (g.whitener() * (&f.mean - &g.mean)).norm_squared();
            return Ok(0.5 * (spread + shift) + g.entropy() - f.entropy());
        }
        ([(_, f)], [(_, g)]) if f.dimension() > 1 => {
            if let (Some(f), Some(g)) = (f.factors(), g.factors()) {
                let single = |law| Arc::new(Mixture::single(Component::independent(vec![law])));
                let pairs = f.into_iter().zip(g);
                return pairs
                    .map(|(f, g)| divergence(&single(f), &single(g), count, rng))
                    .sum();
            }
        }
        _ => {}
    }
    let (f, g) = (f.in_pieces(count, rng)?, g.in_pieces(count, rng)?);
    f.pairs(&f).and_then(|_| f.pairs(&g))?;
    let (f_bounds, g_bounds, mut sum) = (bounds_of(&f)?, bounds_of(&g)?, 0.0);
    for (weight, component) in &f.0 {
        let bounds = component.formula()?.region.bounds;
        let (ours, theirs) = (alike(&f, &f_bounds, &bounds), alike(&g, &g_bounds, &bounds));
        if theirs.is_empty() || component.empirical().is_none() && sticks_out(&bounds, &theirs) {
            return Ok(f64::INFINITY);
        }
        let nodes = nodes(component, count, rng)?;
        let (ln_f, ln_g) = (
            ln_sum(&ours, nodes.columns())?,
            ln_sum(&theirs, nodes.columns())?,
        );
        let mut term = 0.0;
        for ((ln_f, ln_g), &w) in ln_f.into_iter().zip(&ln_g).zip(nodes.weights()) {
            // A node that was rounded onto a pole or an end of the support holds no mass.
            if w > 0.0 && ln_f.is_finite() && *ln_g < f64::INFINITY {
                term += w * (ln_f - ln_g);
            }
        }
        for (share, g) in theirs.iter().filter(|(_, g)| g.empirical().is_some()) {
            // Each estimate answers for the nodes as far as it supplies their density.
            let own = g.ln_level(nodes.columns())?.into_iter().zip(&ln_g);
            let ln_shares: Vec<_> = own.map(|(own, all)| share.ln() + own - all).collect();
            if let Ok(Some((part, ln_part))) = nodes.reweighted(&ln_shares)
                && term.is_finite()
                && weight * ln_part.exp() > 0.05
                && !g.formula()?.is_informed_about(&part)
            {
                return Err(Error::Uninformed);
            }
        }
        sum += weight * term;
    }
    Ok(sum)
}

fn bounds_of(mixture: &Mixture) -> Result<Vec<Bounds>, Error> {
    mixture
        .0
        .iter()
        .map(|(_, f)| Ok(f.formula()?.region.bounds))
        .collect()
}

/// The terms, with `all` their bounds, that are point masses on the same variables and at the same
/// values as one with these `bounds`, and may reach it. The others have no mass in common with it.
fn alike<'a>(mixture: &'a Mixture, all: &[Bounds], bounds: &Bounds) -> Vec<&'a (f64, Component)> {
    let is_alike = |own: &Bounds| {
        own.0
            .iter()
            .zip(&bounds.0)
            .all(|(a, b)| a == b || a.0 < a.1 && b.0 < b.1)
    };
    let terms = mixture.0.iter().zip(all);
    terms
        .filter(|((_, f), own)| is_alike(own) && (own.meets(bounds) || f.empirical().is_some()))
        .map(|(term, _)| term)
        .collect()
}

/// Whether `bounds` take in values of some variable that none of the `terms` allows.
fn sticks_out(bounds: &Bounds, terms: &[&(f64, Component)]) -> bool {
    let supports: Vec<_> = terms.iter().map(|(_, g)| g.support()).collect();
    bounds.0.iter().enumerate().any(|(variable, &(min, max))| {
        let mut sides: Vec<_> = supports.iter().map(|support| support.0[variable]).collect();
        sides.sort_by(|a, b| a.0.total_cmp(&b.0));
        let extend = |end: f64, &(low, high): &(f64, f64)| {
            if low <= end.next_up() {
                end.max(high)
            } else {
                end
            }
        };
        sides.iter().fold(min, extend) < max
    })
}

fn ln_sum(terms: &[&(f64, Component)], points: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
    let mut sum = LogSum::new(points[0].len());
    for (weight, component) in terms {
        sum.add(weight.ln(), &component.ln_level(points)?);
    }
    Ok(sum.finish())
}
