//! The product of one component with another, or with a region.

use std::sync::Arc;

use rand::Rng;

use crate::{
    Error, Particles, Region, bounds::Bounds, component::Component, formula::Formula,
    importance::Sampler,
};

/// Particles are kept while their effective size is at least this share of their number.
pub(crate) const HEALTHY: f64 = 0.25;
/// The effective size from which reweighted particles are believed over their kernel estimate.
const CREDIBLE: f64 = 150.0;
/// Draws from each operand that show the sampler where to start.
const SEEDS: usize = 512;

/// A product that is not known to vanish.
pub(crate) struct Product {
    /// ln ∫fg, leaving out the infinite factor of each shared point mass.
    pub(crate) ln_overlap: f64,
    /// The number of variables on which both operands are point masses.
    pub(crate) shared_atoms: usize,
    shape: Shape,
}

enum Shape {
    Known(Component),
    /// Not yet drawn, because the number of particles that it deserves depends on its rivals.
    Pending {
        sampler: Box<Sampler>,
        support: Bounds,
        exact_overlap: bool,
    },
    /// It lies beyond the particles, and the overlap is only a guess.
    Unknown,
}

impl Product {
    fn new(ln_overlap: f64, shape: Shape) -> Self {
        Self {
            ln_overlap,
            shared_atoms: 0,
            shape,
        }
    }

    fn beyond_the_particles() -> Self {
        Self::new(f64::NEG_INFINITY, Shape::Unknown)
    }

    /// f · g, or `None` if it vanishes.
    pub(crate) fn of(
        f: &Component,
        g: &Component,
        rng: &mut impl Rng,
    ) -> Result<Option<Self>, Error> {
        if let (Component::Gaussian(f), Component::Gaussian(g)) = (f, g) {
            let (product, ln_overlap) = f.product(g)?;
            return Ok(Some(Self::new(
                ln_overlap,
                Shape::Known(Component::Gaussian(Arc::new(product))),
            )));
        }
        let Some((support, _)) = f.support().product(&g.support()) else {
            return Ok(None);
        };
        let Some(reweighted) = reweight(f, g)? else {
            return Self::of_formulas(f, g, support, rng);
        };
        let size = reweighted.0.effective_size();
        if size < HEALTHY * reweighted.0.count() as f64 {
            // Reweighting is unbiased, so while it has a say it can expose a poor kernel estimate.
            let agrees = |renewed: &Self| {
                !renewed.is_unknown()
                    && (renewed.ln_overlap - reweighted.1).abs() <= 0.05 + 4.0 / size.sqrt()
            };
            let renewed = Self::of_formulas(f, g, support.clone(), rng);
            if size < CREDIBLE || matches!(&renewed, Ok(Some(renewed)) if agrees(renewed)) {
                return renewed;
            }
        }
        Ok(Some(Self::of_particles(reweighted, support)))
    }

    /// The product of the formulas, with a kernel estimate for particles that have none.
    fn of_formulas(
        f: &Component,
        g: &Component,
        support: Bounds,
        rng: &mut impl Rng,
    ) -> Result<Option<Self>, Error> {
        let (a, b) = (f.formula()?, g.formula()?);
        let nothing = (a.is_empirical() || b.is_empirical()).then(Self::beyond_the_particles);
        let (Some((_, shared_atoms)), Some(formula)) =
            (a.bounds().product(b.bounds()), a.times(b)?)
        else {
            return Ok(nothing);
        };
        let product = Self::of_formula(&formula, support, &[f, g], rng)?;
        Ok(product
            .map(|product| Self {
                shared_atoms,
                ..product
            })
            .or(nothing))
    }

    fn of_particles((mut particles, ln_overlap): (Particles, f64), support: Bounds) -> Self {
        particles.support = support;
        Self::new(ln_overlap, Shape::Known(Component::sample(particles, None)))
    }

    /// f · 1(region), or `None` if it vanishes.
    pub(crate) fn within(
        f: &Component,
        region: &Region,
        rng: &mut impl Rng,
    ) -> Result<Option<Self>, Error> {
        let Some(support) = f.support().restricted(&region.bounds) else {
            return Ok(None);
        };
        let probability = f.exact_probability(region);
        if probability == Some(1.0) {
            return Ok(Some(Self::new(0.0, Shape::Known(f.clone()))));
        }
        if let Some(particles) = f.empirical_particles() {
            particles.check_finite()?;
            let inside = particles.reweighted(&region.ln_indicator(particles.columns()))?;
            return Ok(Some(
                inside.map_or_else(Self::beyond_the_particles, |inside| {
                    Self::of_particles(inside, support)
                }),
            ));
        }
        let Some(formula) = f.formula()?.times(Formula::indicator(region.clone()))? else {
            return Ok(None);
        };
        let mut product = Self::of_formula(&formula, support, &[f], rng)?;
        if let Some(Self {
            ln_overlap,
            shape: Shape::Pending { exact_overlap, .. },
            ..
        }) = &mut product
            && let Some(probability) = probability.filter(|p| p.is_normal())
        {
            (*ln_overlap, *exact_overlap) = (probability.ln(), true);
        }
        Ok(product)
    }

    fn of_formula(
        formula: &Formula,
        support: Bounds,
        operands: &[&Component],
        rng: &mut impl Rng,
    ) -> Result<Option<Self>, Error> {
        let bounds = formula.bounds();
        if formula.is_flat() || bounds.flat_axes() == bounds.0.len() {
            let corner =
                Particles::equally_weighted(bounds.0.iter().map(|ends| vec![ends.0]).collect());
            // A point mass on a pole outweighs any rival, but its share must stay a number.
            let ln_overlap =
                formula.ln_density(corner.columns())[0].min(f64::MAX) + bounds.ln_volume();
            let shape = if formula.is_informed_about(&corner) {
                Shape::Known(Component::uniform(bounds)?)
            } else {
                Shape::Unknown
            };
            return Ok((ln_overlap > f64::NEG_INFINITY).then(|| Self::new(ln_overlap, shape)));
        }
        let seeds: Vec<_> = operands
            .iter()
            .map(|operand| operand.draw(SEEDS, rng))
            .collect();
        Ok(
            Sampler::adapt(formula, &seeds, rng)?.map(|(sampler, pilot)| {
                let shape = if sampler.formula().is_informed_about(&pilot) {
                    Shape::Pending {
                        sampler: Box::new(sampler),
                        support,
                        exact_overlap: false,
                    }
                } else {
                    Shape::Unknown
                };
                Self::new(pilot.ln_evidence(), shape)
            }),
        )
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.shape, Shape::Unknown)
    }

    /// The final ln ∫fg and the normalised product, drawn as `count` particles if need be.
    pub(crate) fn finish(
        self,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<(f64, Component), Error> {
        match self.shape {
            Shape::Known(component) => Ok((self.ln_overlap, component)),
            Shape::Unknown => Err(Error::Uninformed),
            Shape::Pending {
                sampler,
                support,
                exact_overlap,
            } => {
                let (mut particles, ln_integral) = sampler.draw(count, rng)?;
                particles.support = support;
                let ln_overlap = if exact_overlap {
                    self.ln_overlap
                } else {
                    ln_integral
                };
                let mut formula = sampler.formula().clone();
                formula.ln_scale -= ln_overlap;
                Ok((
                    ln_overlap,
                    Component::sample(particles, Some(formula).filter(Formula::is_worth_keeping)),
                ))
            }
        }
    }

    /// Whether f · g is positive somewhere. Supports decide it unless there is a predicate, a point
    /// mass or a set of particles.
    pub(crate) fn exists(f: &Component, g: &Component, rng: &mut impl Rng) -> Result<bool, Error> {
        let Some((support, _)) = f.support().product(&g.support()) else {
            return Ok(false);
        };
        if f.marginals().is_some() && g.marginals().is_some() && support.flat_axes() == 0 {
            return Ok(true);
        }
        for (sampled, other) in [(f, g), (g, f)] {
            if let (Component::Sample(sample), Some(_)) = (sampled, other.marginals())
                && support.flat_axes() == 0
                && sample.particles.survives(
                    &other
                        .formula()?
                        .region
                        .ln_indicator(sample.particles.columns()),
                )
            {
                return Ok(true);
            }
        }
        Ok(Self::of(f, g, rng)?.is_some_and(|product| product.ln_overlap > f64::NEG_INFINITY))
    }

    /// Whether f has any mass in `region`.
    pub(crate) fn exists_within(
        f: &Component,
        region: &Region,
        rng: &mut impl Rng,
    ) -> Result<bool, Error> {
        if let Some(particles) = f.empirical_particles() {
            particles.check_finite()?;
            return Ok(particles.survives(&region.ln_indicator(particles.columns())));
        }
        if region.is_box() && f.formula()?.region.is_box() {
            return Ok(f.support().restricted(&region.bounds).is_some());
        }
        let probe = f.draw(SEEDS, rng);
        Ok(probe.survives(&region.ln_indicator(probe.columns()))
            || Self::within(f, region, rng)?.is_some())
    }
}

/// The particles and ln ∫fg by Algorithm 1, if one operand is bare particles and some survive.
fn reweight(f: &Component, g: &Component) -> Result<Option<(Particles, f64)>, Error> {
    let spread = |f: &Component| f.covariance().map(|c| c.diagonal().map(f64::ln).sum());
    let (particles, other) = match (f.bare_particles(), g.bare_particles()) {
        // The wider set is the smoother, so its kernel estimate errs less.
        (Some(_), Some(b)) if spread(g)? < spread(f)? => (b, f),
        (Some(a), _) => (a, g),
        (None, Some(b)) => (b, f),
        (None, None) => return Ok(None),
    };
    particles.check_finite()?;
    let likelihood = other.formula()?;
    if likelihood.bounds().flat_axes() > 0 {
        return Ok(None);
    }
    let reweighted = particles.reweighted(&likelihood.ln_density(particles.columns()))?;
    Ok(reweighted.filter(|(result, _)| likelihood.is_informed_about(result)))
}
