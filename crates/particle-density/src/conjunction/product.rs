//! The product of one component with another, or with a region.

use std::sync::Arc;

use nalgebra::DVector;
use rand::Rng;

use super::{
    ancestry::Ancestry,
    formula::Formula,
    update::{HEALTHY, SUFFICIENT, WORKABLE, update},
};
use crate::{
    Error, Particles, Region,
    bounds::Bounds,
    density::component::{Component, Sample},
    estimate::calibration::calibrate,
    sampling::method::{Method, SEEDS},
};

/// The weight, in particles of mean weight, from which they have reached a region.
const FORERUNNER: f64 = 0.1;
/// The standard error of a log-overlap that the particles do not bear out.
const GUESSED: f64 = 1.0;

/// The mean and the variance of each variable.
pub(super) type Moments = (DVector<f64>, DVector<f64>);

/// A product that is not known to vanish.
pub(crate) struct Product {
    /// ln ∫fg, leaving out the infinite factor of each shared point mass.
    pub(crate) ln_overlap: f64,
    /// The number of variables on which both operands are point masses.
    pub(crate) shared_atoms: usize,
    shape: Shape,
    /// Whether it comes from an estimate whose particles do not bear it out.
    pub(crate) is_doubtful: bool,
    /// The standard error of `ln_overlap` that comes from knowing an operand only by particles.
    pub(crate) level_error: f64,
    /// The log-overlap and the moments of what each set of particles may have missed of it.
    pub(super) unseen: Vec<(f64, Moments)>,
    pub(crate) ancestry: Ancestry,
}

enum Shape {
    Known(Component),
    Reweighted(Particles),
    /// Not yet drawn, because the number of particles that it deserves depends on its rivals.
    Pending(Box<Pending>),
    /// It lies beyond the particles, and the overlap is only a guess, as is any sample of it.
    Unknown(Option<Particles>),
}

struct Pending {
    formula: Formula,
    method: Method,
    pilot: Particles,
    support: Bounds,
    exact_overlap: bool,
}

impl Product {
    fn new(ln_overlap: f64, shape: Shape) -> Self {
        Self {
            ln_overlap,
            shared_atoms: 0,
            shape,
            is_doubtful: false,
            level_error: 0.0,
            unseen: Vec::new(),
            ancestry: Ancestry::default(),
        }
    }

    /// The product with the error that its particles leave, or in doubt if they do not bear it out.
    fn with_verdict(self, level_error: Option<f64>) -> Self {
        Self {
            is_doubtful: level_error.is_none() && !self.is_unknown(),
            level_error: level_error.unwrap_or(GUESSED),
            ..self
        }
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
        let (f, g) = if is_reweighted_by(g, f)? {
            (g, f)
        } else {
            (f, g)
        };
        Self::with_factor(f, &g.formula()?, support, &[f, g], rng)
    }

    /// f · `factor`, or `None` if it vanishes. The `operands` are the components among the two.
    pub(crate) fn with_factor(
        f: &Component,
        factor: &Formula,
        support: Bounds,
        operands: &[&Component],
        rng: &mut impl Rng,
    ) -> Result<Option<Self>, Error> {
        let product = if let Some(sample) = f.bare()
            && factor.bounds().flat_variables() == 0
        {
            update(sample, factor, &support, operands, rng)?
        } else {
            let product = Self::of_formulas(f.formula()?, factor.clone(), support, operands, rng)?;
            let sample = operands.iter().find_map(|f| f.empirical());
            let mut ancestry = sample.map_or_else(|| Ok(Ancestry::default()), Sample::ancestry)?;
            ancestry.redraw(false);
            product
                .map(|product| product.descending_from(ancestry))
                .transpose()?
        };
        let Some(mut product) = product else {
            return Ok(None);
        };
        let g = operands.get(1).copied();
        // An estimate may have light modes, which are not weighed one by one as terms are.
        if (factor.is_empirical() || !product.is_ample()) && product.may_miss(f)? {
            product.add_unseen(f, factor, g, rng)?;
        }
        if let Some(g) = g
            && product.may_miss(g)?
        {
            product.add_unseen(g, &f.formula()?, Some(f), rng)?;
        }
        Ok(Some(product))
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
        let indicator = Formula::indicator(region.clone());
        if let Some(sample) = f.empirical() {
            return update(sample, &indicator, &support, &[f], rng);
        }
        let Some(formula) = f.formula()?.times(indicator)? else {
            return Ok(None);
        };
        let mut product = Self::of_formula(formula, support, &[f], rng)?;
        if let Some(product) = &mut product
            && let Shape::Pending(pending) = &mut product.shape
            && let Some(probability) = probability.filter(|p| p.is_normal())
        {
            (product.ln_overlap, pending.exact_overlap) = (probability.ln(), true);
        }
        Ok(product)
    }

    pub(crate) fn of_particles(
        (mut particles, ln_overlap): (Particles, f64),
        support: Bounds,
        factor_error: Option<f64>,
    ) -> Self {
        particles.support = support;
        let own_error = particles.effective_size().sqrt().recip();
        Self::new(ln_overlap, Shape::Reweighted(particles))
            .with_verdict(factor_error.map(|error| error.max(own_error)))
    }

    /// a · b. The `operands` are the components that they describe, less any indicator.
    pub(crate) fn of_formulas(
        a: Formula,
        b: Formula,
        support: Bounds,
        operands: &[&Component],
        rng: &mut impl Rng,
    ) -> Result<Option<Self>, Error> {
        let nothing = (a.is_empirical() || b.is_empirical())
            .then(|| Self::new(f64::NEG_INFINITY, Shape::Unknown(None)));
        let (Some((_, shared_atoms)), Some(formula)) =
            (a.bounds().product(b.bounds()), a.times(b)?)
        else {
            return Ok(nothing);
        };
        let product = Self::of_formula(formula, support, operands, rng)?;
        Ok(product
            .map(|product| Self {
                shared_atoms,
                ..product
            })
            .or(nothing))
    }

    fn of_formula(
        formula: Formula,
        support: Bounds,
        operands: &[&Component],
        rng: &mut impl Rng,
    ) -> Result<Option<Self>, Error> {
        let bounds = formula.bounds();
        if formula.is_level() && formula.region.is_box()
            || bounds.flat_variables() == bounds.0.len()
        {
            let corner =
                Particles::equally_weighted(bounds.0.iter().map(|ends| vec![ends.0]).collect());
            // A point mass on a pole outweighs any rival, but its share must stay a number.
            let ln_overlap =
                formula.ln_density(corner.columns())[0].min(f64::MAX) + bounds.ln_volume();
            let shape = if formula.is_informed_about(&corner) {
                Shape::Known(Component::uniform(bounds)?)
            } else {
                Shape::Unknown(None)
            };
            return Ok((ln_overlap > f64::NEG_INFINITY).then(|| Self::new(ln_overlap, shape)));
        }
        let Some((method, pilot)) = Method::choose(&formula, operands, rng)? else {
            return Ok(None);
        };
        let ln_overlap = pilot.ln_evidence();
        let mut verdict = None;
        let shape = if formula.is_informed_about(&pilot) {
            verdict = formula.level_error(&pilot, ln_overlap, rng)?;
            Shape::Pending(Box::new(Pending {
                formula,
                method,
                pilot,
                support,
                exact_overlap: false,
            }))
        } else {
            Shape::Unknown(Some(pilot))
        };
        Ok(Some(Self::new(ln_overlap, shape).with_verdict(verdict)))
    }

    /// Whether it is reweighted particles, so many of which count that one more could not matter.
    fn is_ample(&self) -> bool {
        matches!(&self.shape, Shape::Reweighted(kept)
            if kept.effective_size() >= WORKABLE * kept.count() as f64)
    }

    /// Whether it depends on the particles of `f`, with no believed tail to stand in beyond them.
    fn may_miss(&self, f: &Component) -> Result<bool, Error> {
        Ok(f.empirical().is_some()
            && (self.is_unknown() || f.bare().is_some() && !f.formula()?.has_tails()))
    }

    /// Notes the product of what `f` may have missed with `factor`, the formula of any `other`.
    fn add_unseen(
        &mut self,
        f: &Component,
        factor: &Formula,
        other: Option<&Component>,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        if let Some(sample) = f.empirical()
            && let Some((missed, ln_overlap)) = sample.unseen()?.times(factor, other, rng)?
        {
            self.unseen.push((ln_overlap, moments_of(&missed)?));
            if self.is_unknown() {
                self.ln_overlap = self.ln_overlap.max(ln_overlap);
            }
        }
        Ok(())
    }

    /// Whether it can stand by itself.
    pub(crate) fn is_sure(&self) -> bool {
        !self.is_unknown() && !self.is_doubtful
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.shape, Shape::Unknown(_))
    }

    pub(crate) fn into_unknown(self) -> Self {
        Self {
            shape: Shape::Unknown(self.preview().cloned()),
            level_error: GUESSED,
            ..self
        }
    }

    /// Its moments, or a guess at them, if there is any.
    pub(crate) fn moments(&self) -> Result<Option<Moments>, Error> {
        match &self.shape {
            Shape::Known(f) => Ok(f.mean().ok().zip(f.variance().ok())),
            Shape::Unknown(guess) => guess.as_ref().map(moments_of).transpose(),
            _ => self.preview().map(moments_of).transpose(),
        }
    }

    /// Particles that show the shape of the product, unless it is parametric or unknown.
    pub(crate) fn preview(&self) -> Option<&Particles> {
        match &self.shape {
            Shape::Reweighted(particles) => Some(particles),
            Shape::Pending(pending) => Some(&pending.pilot),
            Shape::Known(_) | Shape::Unknown(_) => None,
        }
    }

    /// The product with this ancestry, which is unknown if it comes from beyond an ancestor.
    pub(crate) fn descending_from(self, ancestry: Ancestry) -> Result<Self, Error> {
        Ok(match self.preview() {
            Some(preview) if !ancestry.covers(preview)? => self.into_unknown(),
            _ => Self { ancestry, ..self },
        })
    }

    /// The final ln ∫fg and the normalised product, drawn as `count` particles if need be.
    pub(crate) fn finish(
        self,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<(f64, Component), Error> {
        let mut ln_overlap = self.ln_overlap;
        let (particles, formula) = match self.shape {
            Shape::Known(component) => return Ok((ln_overlap, component)),
            Shape::Unknown(_) => return Err(Error::Uninformed),
            Shape::Reweighted(particles) => (particles, None),
            Shape::Pending(pending) => {
                let (mut particles, ln_integral) = pending.method.draw(count, rng)?;
                particles.support = pending.support;
                if !pending.exact_overlap {
                    ln_overlap = ln_integral;
                }
                let mut formula = pending.formula;
                let unsmoothed = formula.unsmoothed();
                formula.ln_scale -= ln_overlap;
                ln_overlap = calibrate(&mut particles, ln_overlap, &unsmoothed)?;
                (particles, Some(formula).filter(Formula::is_worth_keeping))
            }
        };
        Ok((
            ln_overlap,
            Component::descendant(particles, formula, self.ancestry),
        ))
    }

    /// Whether f · g is positive somewhere. Supports decide it unless there is a predicate, a point
    /// mass or a set of particles.
    pub(crate) fn exists(f: &Component, g: &Component, rng: &mut impl Rng) -> Result<bool, Error> {
        let Some((support, _)) = f.support().product(&g.support()) else {
            return Ok(false);
        };
        if f.marginals().is_some() && g.marginals().is_some() && support.flat_variables() == 0 {
            return Ok(true);
        }
        for (sampled, other) in [(f, g), (g, f)] {
            if let (Component::Sample(_), Some(_)) = (sampled, other.marginals())
                && support.flat_variables() == 0
            {
                return Self::exists_within(sampled, &other.formula()?.region, rng);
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
        if let Some(Sample { particles, .. }) = f.empirical() {
            particles.check_finite()?;
            // A few forerunners count only if the conjunction can tell what lies around them.
            let ln_indicator = region.ln_indicator(particles.columns());
            let inside = particles.weights().iter().zip(ln_indicator);
            let inside = inside.map(|(w, ln)| if ln == 0.0 { *w } else { 0.0 });
            let (mass, squares) = inside.fold((0.0, 0.0), |(m, s), w| (m + w, s + w * w));
            let enough = SUFFICIENT.min(HEALTHY * particles.count() as f64);
            let has_arrived = mass * particles.count() as f64 >= FORERUNNER;
            return Ok(has_arrived
                && (mass * mass >= enough * squares
                    || Self::within(f, region, rng)?.is_some_and(|p| p.is_sure())));
        }
        if region.is_box() && f.formula()?.region.is_box() {
            return Ok(f.support().restricted(&region.bounds).is_some());
        }
        let probe = f.draw(SEEDS, rng);
        Ok(probe.survives(&region.ln_indicator(probe.columns()))
            || Self::within(f, region, rng)?.is_some())
    }
}

fn moments_of(set: &Particles) -> Result<Moments, Error> {
    Ok((set.mean()?, set.variance()?))
}

/// Whether `f` has bare particles that are better reweighted by `g` than the other way round.
fn is_reweighted_by(f: &Component, g: &Component) -> Result<bool, Error> {
    let spread = |f: &Component| f.variance().map(|v| v.map(f64::ln).sum());
    // The wider set is the smoother, so its kernel estimate errs less.
    Ok(f.bare().is_some() && (g.bare().is_none() || spread(f)? < spread(g)?))
}
