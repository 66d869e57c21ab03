//! Densities that can be evaluated: products of factors over a region.
//!
//! Particles that come from a conjunction keep its formula. The next conjunction then samples the
//! whole product afresh, so that errors do not build up and the particles never collapse.

use std::sync::Arc;

use rand::Rng;

use super::likelihood::Evidence;
use crate::{
    Distribution, Error, Particles, Region,
    bounds::Bounds,
    estimate::{edges, testimony::Testimony},
    gaussian::Gaussian,
};

/// A formula with more distinct factors per variable costs too much to keep.
const MAX_FACTORS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
enum Factor {
    Marginal(usize, Distribution),
    Estimate(Arc<Testimony>),
    Evidence(Evidence),
}

/// scale · gaussian(x) · Π factor(x)^power inside a region, and zero outside.
///
/// Along a flat variable of the region it is a point mass, whose infinite height is left out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Formula {
    pub(crate) region: Region,
    pub(crate) ln_scale: f64,
    gaussian: Option<Arc<Gaussian>>,
    factors: Vec<(Factor, f64)>,
}

impl Formula {
    pub(crate) fn indicator(region: Region) -> Self {
        Self {
            region,
            ln_scale: 0.0,
            gaussian: None,
            factors: Vec::new(),
        }
    }

    pub(crate) fn gaussian(gaussian: Arc<Gaussian>) -> Self {
        let everywhere = Region::from_bounds(Bounds::everywhere(gaussian.dimension()));
        Self {
            gaussian: Some(gaussian),
            ..Self::indicator(everywhere)
        }
    }

    pub(crate) fn independent(marginals: &[Distribution]) -> Self {
        let support = Bounds(marginals.iter().map(Distribution::support).collect());
        let mut formula = Self::indicator(Region::from_bounds(support));
        for (variable, marginal) in marginals.iter().enumerate() {
            match marginal {
                Distribution::Constant(_) => {}
                Distribution::Uniform(uniform) => {
                    formula.ln_scale += marginal.ln_pdf(uniform.min());
                }
                _ => formula
                    .factors
                    .push((Factor::Marginal(variable, marginal.clone()), 1.0)),
            }
        }
        formula
    }

    /// The estimate, cut off at its bounds so that positive quantities stay positive.
    pub(crate) fn estimate(testimony: Arc<Testimony>) -> Self {
        let bounds = Region::from_bounds(testimony.bounds.clone());
        Self {
            factors: vec![(Factor::Estimate(testimony), 1.0)],
            ..Self::indicator(bounds)
        }
    }

    pub(crate) fn evidence(evidence: Evidence, dimension: usize) -> Self {
        Self {
            factors: vec![(Factor::Evidence(evidence), 1.0)],
            ..Self::indicator(Region::from_bounds(Bounds::everywhere(dimension)))
        }
    }

    pub(crate) fn bounds(&self) -> &Bounds {
        &self.region.bounds
    }

    /// The product, or `None` if the two boxes are disjoint.
    pub(crate) fn times(mut self, other: Self) -> Result<Option<Self>, Error> {
        let Some(region) = self.region.intersection(&other.region) else {
            return Ok(None);
        };
        self.region = region;
        self.ln_scale += other.ln_scale;
        self.gaussian = match (self.gaussian, other.gaussian) {
            (Some(a), Some(b)) => {
                let (product, ln_overlap) = a.product(&b)?;
                self.ln_scale += ln_overlap;
                Some(Arc::new(product))
            }
            (a, b) => a.or(b),
        };
        for (factor, power) in other.factors {
            match self.factors.iter_mut().find(|known| known.0 == factor) {
                Some(known) => known.1 += power,
                None => self.factors.push((factor, power)),
            }
        }
        Ok(Some(self))
    }

    /// Whether it is constant over its region.
    pub(crate) fn is_level(&self) -> bool {
        self.gaussian.is_none() && self.factors.is_empty()
    }

    /// The formula over the whole of its box.
    pub(crate) fn without_predicates(&self) -> Self {
        Self {
            region: Region::from_bounds(self.bounds().clone()),
            ..self.clone()
        }
    }

    /// The Gaussian, if the formula is no more than one over a box.
    pub(crate) fn truncated_gaussian_mut(&mut self) -> Option<&mut Arc<Gaussian>> {
        let is_plain = self.factors.is_empty() && self.region.is_box();
        self.gaussian.as_mut().filter(|_| is_plain)
    }

    pub(crate) fn is_worth_keeping(&self) -> bool {
        self.factors.len() + self.region.predicate_count() <= MAX_FACTORS * self.region.dimension()
    }

    fn estimates(&self) -> impl Iterator<Item = &Testimony> {
        self.factors.iter().filter_map(|(factor, _)| match factor {
            Factor::Estimate(estimate) => Some(&**estimate),
            _ => None,
        })
    }

    /// Whether some factor is known only through particles.
    pub(crate) fn is_empirical(&self) -> bool {
        self.estimates().next().is_some()
    }

    /// Whether some factor is a likelihood, which may vanish anywhere.
    pub(crate) fn has_evidence(&self) -> bool {
        let is_evidence = |(factor, _): &(Factor, f64)| matches!(factor, Factor::Evidence(_));
        self.factors.iter().any(is_evidence)
    }

    /// Whether some factor is an estimate with the bias of smoothing.
    pub(crate) fn is_smoothed(&self) -> bool {
        self.estimates().any(Testimony::is_smoothed)
    }

    /// Whether some factor is an estimate that goes on beyond its particles.
    pub(crate) fn has_tails(&self) -> bool {
        self.estimates().any(Testimony::has_tails)
    }

    /// Whether every estimate among the factors had data where `result` lies.
    pub(crate) fn is_informed_about(&self, result: &Particles) -> bool {
        self.estimates().all(|own| own.is_informed_about(result))
    }

    /// The standard error of `ln_integral`, if the particles behind every estimate bear out both it
    /// and `result`, a sample of this formula.
    pub(crate) fn level_error(
        &self,
        result: &Particles,
        ln_integral: f64,
        rng: &mut impl Rng,
    ) -> Result<Option<f64>, Error> {
        let mut total = 0.0_f64;
        for (testimony, ln_rest) in self.witnesses() {
            match testimony.level_error(result, ln_integral, &ln_rest, rng)? {
                Some(error) => total = total.hypot(error),
                None => return Ok(None),
            }
        }
        Ok(Some(total))
    }

    /// For each estimate with the bias of smoothing, its particles reweighted by all the rest, and
    /// the logarithm of the integral by them.
    pub(crate) fn unsmoothed(&self) -> Vec<(Particles, f64)> {
        if !self.is_smoothed() {
            return Vec::new();
        }
        self.witnesses()
            .filter(|(own, _)| own.is_smoothed())
            .filter_map(|(own, ln_rest)| own.particles.reweighted(&ln_rest).ok()?)
            .collect()
    }

    /// Each estimate, with the logarithm of all the rest at its particles.
    fn witnesses(&self) -> impl Iterator<Item = (&Testimony, Vec<f64>)> {
        self.factors
            .iter()
            .enumerate()
            .filter_map(|(index, (factor, _))| {
                let Factor::Estimate(testimony) = factor else {
                    return None;
                };
                let mut rest = self.clone();
                rest.factors[index].1 -= 1.0;
                rest.factors.retain(|(_, power)| *power > 0.0);
                Some((&**testimony, rest.ln_density(testimony.particles.columns())))
            })
    }

    /// The box between the walls of its estimate, if it is no more than one.
    pub(crate) fn walls(&self) -> Option<Bounds> {
        match &self.factors[..] {
            [(Factor::Estimate(own), _)] => Some(own.walls.clone()),
            _ => None,
        }
    }

    /// A box beyond which there is surely no mass, though estimates may end sooner.
    pub(crate) fn limits(&self) -> Bounds {
        let limits = self
            .estimates()
            .map(|own| edges::limits(&own.particles, &own.particles.support));
        limits.fold(self.bounds().clone(), |hull, limits| hull.hull(&limits))
    }

    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Vec<f64> {
        let mut total = self.region.ln_indicator(points);
        let mut add = |power: f64, values: Vec<f64>| {
            total
                .iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += power * value);
        };
        if let Some(gaussian) = &self.gaussian {
            add(1.0, gaussian.ln_density(points));
        }
        for (factor, power) in &self.factors {
            add(
                *power,
                match factor {
                    Factor::Marginal(variable, law) => {
                        let mut values = points[*variable].clone();
                        law.ln_pdf_each(&mut values);
                        values
                    }
                    Factor::Estimate(own) => own.ln_density(points),
                    Factor::Evidence(evidence) => evidence.ln_density(points),
                },
            );
        }
        // NaN is a zero times a pole, or a point at infinity. Neither holds any mass.
        for sum in &mut total {
            *sum = if sum.is_nan() {
                f64::NEG_INFINITY
            } else {
                *sum + self.ln_scale
            };
        }
        total
    }
}
