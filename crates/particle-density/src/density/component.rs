//! The terms of a mixture.

use std::sync::{Arc, OnceLock};

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use crate::{
    Distribution, Error, Particles, Region,
    bounds::Bounds,
    conjunction::{ancestry::Ancestry, formula::Formula, unseen::Unseen},
    estimate::testimony::Testimony,
    gaussian::{Gaussian, grow},
    particles::with_room,
};

/// More independent normals than this stay apart, since their matrices would be too slow to use.
const MAX_JOINED: usize = 2000;

/// A density that integrates to 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Component {
    Gaussian(Arc<Gaussian>),
    /// Independent variables, not all of them normal.
    Independent(Arc<[Distribution]>),
    Sample(Arc<Sample>),
}

/// Particles, and what is known of the density that they stand for.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub(crate) particles: Particles,
    formula: Option<Formula>,
    ancestry: Ancestry,
    /// The bounded variables from before the particles were lent out, in case they were not moved.
    bounded: Vec<Bounded>,
    summaries: Summaries,
}

/// The support of a variable, and a few of its values by which to tell that it has not changed.
#[derive(Clone, Debug)]
struct Bounded {
    variable: usize,
    ends: (f64, f64),
    marks: [f64; 8],
}

fn marks(column: &[f64]) -> [f64; 8] {
    std::array::from_fn(|i| column[i * column.len() / 8])
}

/// What is worked out from the particles on first use, since callers ask again and again.
#[derive(Clone, Debug, Default)]
struct Summaries {
    mean: OnceLock<Result<DVector<f64>, Error>>,
    variance: OnceLock<Result<DVector<f64>, Error>>,
    covariance: OnceLock<Result<DMatrix<f64>, Error>>,
    estimate: OnceLock<Result<Arc<Testimony>, Error>>,
    unseen: OnceLock<Result<Unseen, Error>>,
}

impl Sample {
    fn mean(&self) -> Result<DVector<f64>, Error> {
        self.summaries
            .mean
            .get_or_init(|| self.particles.mean())
            .clone()
    }

    fn covariance(&self) -> Result<DMatrix<f64>, Error> {
        self.summaries
            .covariance
            .get_or_init(|| self.particles.covariance_about(&self.mean()?))
            .clone()
    }

    fn estimate(&self) -> Result<Arc<Testimony>, Error> {
        self.summaries
            .estimate
            .get_or_init(|| Testimony::new(&self.particles, self.support()).map(Arc::new))
            .clone()
    }

    pub(crate) fn unseen(&self) -> Result<&Unseen, Error> {
        let unseen = || Unseen::around(&self.particles, &self.support());
        self.summaries
            .unseen
            .get_or_init(unseen)
            .as_ref()
            .map_err(Error::clone)
    }

    /// The support of the particles, in which a constant keeps its bounds through every move.
    fn support(&self) -> Bounds {
        let mut support = self.particles.support.clone();
        for Bounded {
            variable,
            ends,
            marks: old,
        } in &self.bounded
        {
            if let Some(column) = self.particles.columns().get(*variable)
                && marks(column) == *old
                && column.iter().all(|x| (ends.0..=ends.1).contains(x))
            {
                support.0[*variable] = *ends;
            }
        }
        support
    }

    /// Whether nothing is known of the density but the particles.
    pub(crate) fn is_bare(&self) -> bool {
        self.formula.is_none()
    }

    /// The formula that the particles were drawn from, or else their kernel estimate.
    pub(crate) fn formula(&self) -> Result<Formula, Error> {
        match &self.formula {
            Some(formula) => Ok(formula.clone()),
            None => self.estimate().map(Formula::estimate),
        }
    }

    pub(crate) fn ancestry(&self) -> Result<Ancestry, Error> {
        self.ancestry.after_move(&self.particles)
    }

    fn note_bounds(&mut self) {
        // A lone variable is lent out only to be moved.
        if self.particles.dimension() == 1 {
            return;
        }
        let sides = self
            .support()
            .0
            .into_iter()
            .zip(self.particles.columns())
            .enumerate();
        let bounded = sides.filter(|(_, ((min, max), _))| min.is_finite() || max.is_finite());
        let note = |(variable, (ends, column)): (_, (_, &Vec<f64>))| Bounded {
            variable,
            ends,
            marks: marks(column),
        };
        self.bounded = bounded.map(note).collect();
    }

    /// The particles, which once changed no longer follow the formula or the summaries.
    pub(crate) fn particles_mut(&mut self) -> &mut Particles {
        self.ancestry.before_move(&self.particles);
        self.note_bounds();
        self.formula = None;
        self.summaries = Summaries::default();
        &mut self.particles
    }
}

impl PartialEq for Sample {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || self.particles == other.particles && self.formula == other.formula
    }
}

impl Component {
    pub(crate) fn independent(marginals: Vec<Distribution>) -> Self {
        let is_normal = |law: &Distribution| matches!(law, Distribution::Normal(_));
        if marginals.len() > MAX_JOINED || !marginals.iter().all(is_normal) {
            return Self::Independent(marginals.into());
        }
        let [mean, variance] =
            [Distribution::mean, Distribution::variance].map(|f| each(&marginals, f));
        Self::Gaussian(Arc::new(Gaussian::independent(mean, &variance)))
    }

    /// Uniform along each variable of a bounded box, and a point mass along a flat one.
    pub(crate) fn uniform(bounds: &Bounds) -> Result<Self, Error> {
        let marginals = bounds
            .0
            .iter()
            .map(|&(min, max)| Distribution::uniform(min, max));
        Ok(Self::Independent(marginals.collect::<Result<_, _>>()?))
    }

    pub(crate) fn sample(particles: Particles, formula: Option<Formula>) -> Self {
        Self::descendant(particles, formula, Ancestry::default())
    }

    pub(crate) fn descendant(
        particles: Particles,
        formula: Option<Formula>,
        ancestry: Ancestry,
    ) -> Self {
        Self::Sample(Arc::new(Sample {
            particles,
            formula,
            ancestry,
            bounded: Vec::new(),
            summaries: Summaries::default(),
        }))
    }

    pub(crate) fn dimension(&self) -> usize {
        match self {
            Self::Gaussian(gaussian) => gaussian.dimension(),
            Self::Independent(marginals) => marginals.len(),
            Self::Sample(sample) => sample.particles.dimension(),
        }
    }

    /// A box that surely holds all the mass.
    pub(crate) fn support(&self) -> Bounds {
        match self {
            Self::Gaussian(gaussian) => Bounds::everywhere(gaussian.dimension()),
            Self::Independent(marginals) => {
                Bounds(marginals.iter().map(Distribution::support).collect())
            }
            Self::Sample(sample) => sample.support(),
        }
    }

    /// The sample, if nothing else is known of the density.
    pub(crate) fn bare(&self) -> Option<&Sample> {
        self.empirical().filter(|sample| sample.is_bare())
    }

    /// The sample, if the density is known only through these or earlier particles.
    pub(crate) fn empirical(&self) -> Option<&Sample> {
        match self {
            Self::Sample(sample) if sample.formula.as_ref().is_none_or(Formula::is_empirical) => {
                Some(sample)
            }
            _ => None,
        }
    }

    /// The law of each variable, for a parametric component.
    pub(crate) fn marginals(&self) -> Option<Vec<Distribution>> {
        match self {
            Self::Gaussian(g) => (0..g.dimension())
                .map(|variable| {
                    Distribution::normal(
                        g.mean[variable],
                        g.covariance[(variable, variable)].sqrt(),
                    )
                    .ok()
                })
                .collect(),
            Self::Independent(marginals) => Some(marginals.to_vec()),
            Self::Sample(_) => None,
        }
    }

    /// The law of each variable, if they are parametric and independent.
    pub(crate) fn factors(&self) -> Option<Vec<Distribution>> {
        self.marginals().filter(|_| match self {
            Self::Gaussian(g) => g.covariance == DMatrix::from_diagonal(&g.covariance.diagonal()),
            _ => true,
        })
    }

    pub(crate) fn formula(&self) -> Result<Formula, Error> {
        Ok(match self {
            Self::Gaussian(gaussian) => Formula::gaussian(gaussian.clone()),
            Self::Independent(marginals) => Formula::independent(marginals),
            Self::Sample(sample) => sample.formula()?,
        })
    }

    /// The log-density at each point, which is +∞ on a point mass.
    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
        let mut values = self.ln_level(points)?;
        let formula = self.formula()?;
        if let Some(walls) = formula.walls() {
            let inside = Region::from_bounds(walls).ln_indicator(points);
            values
                .iter_mut()
                .zip(inside)
                .for_each(|(value, ln)| *value += ln);
        }
        if formula.bounds().flat_variables() > 0 {
            for value in values.iter_mut().filter(|value| value.is_finite()) {
                *value = f64::INFINITY;
            }
        }
        Ok(values)
    }

    /// The log-density at each point, leaving out the infinite factor of each point mass. That of
    /// bare particles goes on past the last of them.
    pub(crate) fn ln_level(&self, points: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
        let mut formula = self.formula()?;
        if self.bare().is_some() {
            let sides = formula.region.bounds.0.iter_mut();
            for ends in sides.filter(|(min, max)| min < max) {
                *ends = (f64::NEG_INFINITY, f64::INFINITY);
            }
        }
        Ok(formula.ln_density(points))
    }

    pub(crate) fn mean(&self) -> Result<DVector<f64>, Error> {
        match self {
            Self::Gaussian(gaussian) => Ok(gaussian.mean.clone()),
            Self::Independent(marginals) => Ok(each(marginals, Distribution::mean)),
            Self::Sample(sample) => sample.mean(),
        }
    }

    pub(crate) fn variance(&self) -> Result<DVector<f64>, Error> {
        match self {
            Self::Gaussian(gaussian) => Ok(gaussian.covariance.diagonal()),
            Self::Independent(marginals) => Ok(each(marginals, Distribution::variance)),
            Self::Sample(sample) => sample
                .summaries
                .variance
                .get_or_init(|| sample.particles.variance())
                .clone(),
        }
    }

    pub(crate) fn covariance(&self) -> Result<DMatrix<f64>, Error> {
        match self {
            Self::Gaussian(gaussian) => Ok(gaussian.covariance.clone()),
            Self::Independent(_) => Ok(DMatrix::from_diagonal(&self.variance()?)),
            Self::Sample(sample) => sample.covariance(),
        }
    }

    /// P(region), where the distribution functions give it or the region is known to hold all.
    pub(crate) fn exact_probability(&self, region: &Region) -> Option<f64> {
        if let Self::Sample(sample) = self {
            let support = Region::from_bounds(self.support());
            let known = sample
                .formula
                .as_ref()
                .map_or(&support, |formula| &formula.region);
            return known.is_within(region).then_some(1.0);
        }
        let marginals = self.marginals().filter(|_| region.is_box())?;
        let masses: Vec<_> = marginals
            .iter()
            .zip(region.bounds())
            .map(|(law, &ends)| mass_between(law, ends))
            .collect();
        let cut: Vec<_> = (0..masses.len())
            .filter(|&variable| masses[variable] < 1.0)
            .collect();
        let independent = match self {
            Self::Gaussian(g) => cut
                .iter()
                .all(|&i| cut.iter().all(|&j| i == j || g.covariance[(i, j)] == 0.0)),
            _ => true,
        };
        independent.then(|| masses.iter().product())
    }

    /// Appends `count` draws to `columns`.
    pub(crate) fn draw_onto(&self, columns: &mut [Vec<f64>], count: usize, rng: &mut impl Rng) {
        match self {
            Self::Gaussian(gaussian) => gaussian.draw_onto(columns, count, rng),
            Self::Independent(marginals) => {
                for (column, marginal) in columns.iter_mut().zip(marginals.iter()) {
                    marginal.fill(grow(column, count), rng);
                }
            }
            Self::Sample(sample) => sample.particles.draw_onto(columns, count, rng),
        }
    }

    pub(crate) fn draw(&self, count: usize, rng: &mut impl Rng) -> Particles {
        let mut columns = with_room(count, self.dimension());
        self.draw_onto(&mut columns, count, rng);
        Particles::equally_weighted(columns)
    }
}

fn each(marginals: &[Distribution], moment: fn(&Distribution) -> f64) -> DVector<f64> {
    DVector::from_iterator(marginals.len(), marginals.iter().map(moment))
}

/// P(min ≤ X ≤ max), from whichever tail keeps the digits.
fn mass_between(law: &Distribution, (min, max): (f64, f64)) -> f64 {
    let above_min = if law.cdf(min) < 0.5 {
        law.cdf(max) - law.cdf(min)
    } else {
        law.survival(min) - law.survival(max)
    };
    (above_min.max(0.0) + law.mass_at(min)).min(1.0)
}
