//! States of information.

mod affine;
pub(crate) mod component;
mod disjunction;
mod marginal;
pub(crate) mod mixture;
pub(crate) mod pieces;
pub(crate) mod reduction;

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use self::{component::Component, mixture::Mixture};
use crate::{
    Distribution, Error, Particles, Region,
    conjunction::update::HEALTHY,
    gaussian::Gaussian,
    limits::{MAX_DIMENSION, at_most, check_dimension},
};

/// A state of information: a degree of belief over any number of variables (Chiachío et al.,
/// Definition 2). Cloning one costs a reference count.
///
/// | State | Made by |
/// |---|---|
/// | Empty: no information, the identity of ∨ | [`empty`](Self::empty) |
/// | Homogeneous: complete ignorance, the identity of ∧ | [`homogeneous`](Self::homogeneous) |
/// | The indicator of a region | `From<Region>` |
/// | Parametric | `From<Distribution>`, [`independent`](Self::independent), [`normal`](Self::normal) |
/// | Particles | `From<Particles>` |
/// | A mixture of the last two | [`disjunction`](Self::disjunction) |
///
/// The empty and homogeneous states fit any dimension. Where a total mass is needed, a bounded
/// region stands for the uniform density over it, while an unbounded one and the homogeneous state
/// give [`Error::Improper`]: [`condition`](Self::condition) them on a bounded domain first.
///
/// A method that takes `particles` and a generator uses them only where it has no closed form.
/// Equality compares representations, not laws.
#[derive(Clone, Debug, PartialEq)]
pub struct Density(pub(crate) State);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum State {
    Empty,
    Homogeneous,
    Region(Arc<Region>),
    Mixture(Arc<Mixture>),
}

impl Density {
    /// The state ∅ that holds no information.
    pub const fn empty() -> Self {
        Self(State::Empty)
    }

    /// The state μ in which every value is as plausible as any other.
    pub const fn homogeneous() -> Self {
        Self(State::Homogeneous)
    }

    /// Independent variables with these laws. Up to 2,000 normal ones make a Gaussian.
    ///
    /// # Errors
    /// If there are none, or too many.
    pub fn independent(marginals: impl IntoIterator<Item = Distribution>) -> Result<Self, Error> {
        let marginals = at_most("independent", (MAX_DIMENSION, "variables"), marginals)?;
        check_dimension("independent", marginals.len())?;
        Ok(Self::from_component(Component::independent(marginals)))
    }

    /// The multivariate normal N(mean, covariance).
    ///
    /// # Errors
    /// Unless both are finite, and `covariance` is symmetric, positive definite and of the size of
    /// `mean`.
    pub fn normal(mean: DVector<f64>, covariance: DMatrix<f64>) -> Result<Self, Error> {
        check_dimension("normal", mean.len())?;
        Error::unless_same_dimension(mean.len(), covariance.nrows())?;
        Error::unless_same_dimension(mean.len(), covariance.ncols())?;
        let sd = covariance.diagonal().map(f64::sqrt);
        let asymmetry =
            (&covariance - covariance.transpose()).component_div(&(&sd * sd.transpose()));
        if asymmetry.iter().any(|relative| relative.abs() > 1e-9) {
            return Err(Error::invalid("normal", "the covariance is not symmetric"));
        }
        Ok(Self::from_component(Component::Gaussian(Arc::new(
            Gaussian::new(mean, covariance)?,
        ))))
    }

    pub(crate) fn from_component(component: Component) -> Self {
        Self::from_mixture(Mixture::single(component))
    }

    pub(crate) fn from_mixture(mixture: Mixture) -> Self {
        Self(State::Mixture(Arc::new(mixture)))
    }

    /// Whether this is the empty state.
    pub fn is_empty(&self) -> bool {
        matches!(self.0, State::Empty)
    }

    /// Whether this is the homogeneous state.
    pub fn is_homogeneous(&self) -> bool {
        matches!(self.0, State::Homogeneous)
    }

    /// The region, if this is the indicator of one.
    pub fn as_region(&self) -> Option<&Region> {
        match &self.0 {
            State::Region(region) => Some(region),
            _ => None,
        }
    }

    /// The particles, if this is one set of them.
    pub fn as_particles(&self) -> Option<&Particles> {
        match self.components() {
            [(_, Component::Sample(sample))] => Some(&sample.particles),
            _ => None,
        }
    }

    pub(crate) fn components(&self) -> &[(f64, Component)] {
        match &self.0 {
            State::Mixture(mixture) => &mixture.0,
            _ => &[],
        }
    }

    /// The number of parametric densities and particle sets that are mixed here: at most 80.
    pub fn component_count(&self) -> usize {
        self.components().len()
    }

    /// The number of variables, or `None` for the empty and homogeneous states.
    pub fn dimension(&self) -> Option<usize> {
        match &self.0 {
            State::Empty | State::Homogeneous => None,
            State::Region(region) => Some(region.dimension()),
            State::Mixture(mixture) => Some(mixture.dimension()),
        }
    }

    pub(crate) fn common_dimension(&self, other: &Self) -> Result<Option<usize>, Error> {
        if let (Some(expected), Some(found)) = (self.dimension(), other.dimension()) {
            Error::unless_same_dimension(expected, found)?;
        }
        Ok(self.dimension().or(other.dimension()))
    }

    /// The state as a density that integrates to 1, where that takes no sampling.
    pub(crate) fn mixture(&self) -> Result<Arc<Mixture>, Error> {
        match &self.0 {
            State::Empty => Err(Error::Empty),
            State::Mixture(mixture) => Ok(mixture.clone()),
            State::Region(region) if region.is_bounded() && region.is_box() => Ok(Arc::new(
                Mixture::single(Component::uniform(&region.bounds)?),
            )),
            State::Region(region) if region.is_bounded() => Err(Error::invalid(
                "region",
                "its moments under a predicate have no closed form; draw particles from it first",
            )),
            State::Homogeneous | State::Region(_) => Err(Error::Improper),
        }
    }

    /// The state as a density that integrates to 1.
    pub(crate) fn proper(
        &self,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Arc<Mixture>, Error> {
        self.normalised(particles, rng)?.mixture()
    }

    /// The uniform density over a bounded region, drawn as `particles` particles if it has a
    /// predicate. Any other state is returned as it is.
    ///
    /// # Errors
    /// [`Error::NoPoint`] if none of some 16 million points of the region's box meets the
    /// predicate, and otherwise as [`conjunction`](Self::conjunction).
    pub fn normalised(&self, particles: usize, rng: &mut impl Rng) -> Result<Self, Error> {
        let Some(region) = self.as_region().filter(|region| region.is_bounded()) else {
            return Ok(self.clone());
        };
        let uniform = region.uniform(particles, rng)?.density;
        if uniform.is_empty() {
            return Err(Error::NoPoint);
        }
        Ok(uniform)
    }

    /// E\[x\]. A Student law that has no mean counts at its centre.
    ///
    /// # Errors
    /// If the state is empty, improper or a region with a predicate, or a particle is not finite.
    pub fn mean(&self) -> Result<DVector<f64>, Error> {
        self.mixture()?.mean()
    }

    /// The variance of each variable.
    ///
    /// # Errors
    /// As [`mean`](Self::mean).
    pub fn variance(&self) -> Result<DVector<f64>, Error> {
        self.mixture()?.variance()
    }

    /// E\[(x − E\[x\])(x − E\[x\])ᵀ\].
    ///
    /// # Errors
    /// As [`mean`](Self::mean).
    pub fn covariance(&self) -> Result<DMatrix<f64>, Error> {
        self.mixture()?.covariance()
    }

    /// The density at `point`: the exponential of [`ln_pdf`](Self::ln_pdf).
    ///
    /// # Errors
    /// As [`ln_pdf`](Self::ln_pdf).
    pub fn pdf(&self, point: &[f64]) -> Result<f64, Error> {
        self.ln_pdf(point).map(f64::exp)
    }

    /// The logarithm of the density at `point`.
    ///
    /// The density is 0 for the empty state, 1 for the homogeneous one, the indicator for a region
    /// and +∞ on a point mass. For particles it is a weighted kernel estimate, built on first
    /// use, whose bandwidth follows their effective size and narrows where they are dense. It has
    /// at most 128 kernels, and only one below 16 (d + 1) effective particles in d variables. It
    /// tends to the fitted Gaussian as far as the particles give no evidence against that. It is
    /// mirrored where they end abruptly, and a positive, skewed variable is smoothed as a power.
    ///
    /// # Errors
    /// If `point` has the wrong dimension or holds NaN, or a particle is not finite.
    pub fn ln_pdf(&self, point: &[f64]) -> Result<f64, Error> {
        Error::unless_same_dimension(self.dimension().unwrap_or(point.len()), point.len())?;
        if point.iter().any(|x| x.is_nan()) {
            return Err(Error::invalid("density", "the point holds NaN"));
        }
        let columns: Vec<_> = point.iter().map(|&x| vec![x]).collect();
        Ok(self.ln_density(&columns, 1)?[0])
    }

    /// The log-density at each of `count` points of the right dimension.
    pub(crate) fn ln_density(&self, points: &[Vec<f64>], count: usize) -> Result<Vec<f64>, Error> {
        match &self.0 {
            State::Empty => Ok(vec![f64::NEG_INFINITY; count]),
            State::Homogeneous => Ok(vec![0.0; count]),
            State::Region(region) => Ok(region.ln_indicator(points)),
            State::Mixture(mixture) => mixture.ln_density(points),
        }
    }

    /// `count` equally weighted particles.
    ///
    /// They come grouped by component, each of which gives its share to within one particle.
    /// Particles are resampled systematically.
    ///
    /// # Errors
    /// If the state is empty or improper, or `count` is 0 or too large.
    pub fn draw(&self, count: usize, rng: &mut impl Rng) -> Result<Particles, Error> {
        self.proper(count, rng)?.draw(count, rng)
    }

    /// Makes this state `count` particles and lends them, so that dynamics can move them in place.
    ///
    /// If it is that many already, and a quarter of them are effective, nothing is drawn. Nothing
    /// is copied either, unless a clone of the state is alive or they are fresh from a conjunction.
    /// A light component of a mixture gets more than its share of particles, with weights to match.
    /// Keep them in their order, by which later conjunctions trace where their results came from.
    ///
    /// # Errors
    /// As [`draw`](Self::draw).
    pub fn particles_mut(
        &mut self,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<&mut Particles, Error> {
        let usable = |particles: &Particles| {
            particles.count() == count && particles.effective_size() >= HEALTHY * count as f64
        };
        if !self.as_particles().is_some_and(usable) {
            let samples = self.components().iter();
            let heaviest = samples
                .filter_map(|(weight, f)| Some((weight, f.empirical()?)))
                .max_by(|a, b| a.0.total_cmp(b.0));
            let ancestry = heaviest.map(|(_, sample)| sample.ancestry()).transpose()?;
            let particles = self.proper(count, rng)?.represent(count, rng)?;
            let mut ancestry = ancestry.unwrap_or_default();
            ancestry.redraw(false);
            *self = Self::from_component(Component::descendant(particles, None, ancestry));
        }
        if let State::Mixture(mixture) = &mut self.0
            && let [(_, Component::Sample(sample))] = &mut Arc::make_mut(mixture).0[..]
        {
            return Ok(Arc::make_mut(sample).particles_mut());
        }
        unreachable!("the state was just made one set of particles")
    }
}

impl From<Distribution> for Density {
    fn from(distribution: Distribution) -> Self {
        Self::from_component(Component::independent(vec![distribution]))
    }
}

impl From<Particles> for Density {
    fn from(particles: Particles) -> Self {
        Self::from_component(Component::sample(particles, None))
    }
}

impl From<Region> for Density {
    fn from(region: Region) -> Self {
        Self(State::Region(Arc::new(region)))
    }
}
