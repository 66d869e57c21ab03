//! The product of particles with a density or a region.
//!
//! Reweighting (Algorithm 1) assumes nothing, but uses particles up. Sampling from their kernel
//! estimate renews them, but takes the density to be smooth. So reweighting stands while it is
//! healthy, and the kernel result replaces it only if the surviving particles do not refute it.
//! Where evidence keeps pulling one way, the reweighted particles are split towards it instead.

use nalgebra::DMatrix;
use rand::Rng;

use crate::{
    Error, Particles,
    bounds::Bounds,
    component::{Component, Sample},
    formula::Formula,
    gaussian::Gaussian,
    product::Product,
    splitting::split,
    tails::{MISSING, fringe},
};

/// Particles are kept while their effective size is at least this share of their number.
pub(crate) const HEALTHY: f64 = 0.25;
/// The share down to which they are kept under a lasting pull or in a region, where what counts
/// next is their own tail and not that of an estimate.
const WORKABLE: f64 = 0.1;
/// The effective size from which reweighted particles are believed, whatever the weights.
const CREDIBLE: f64 = 150.0;
/// The effective size from which they are believed if the weights hide no tail, as in a region.
pub(crate) const SUFFICIENT: f64 = 30.0;
/// The effective size from which they can refute the kernel result.
const VOCAL: f64 = 8.0;
/// The standard errors by which the two results may differ.
const CHANCE: f64 = 5.0;
/// A kernel result that is wider by this factor of variance has smeared a curve or a lattice.
const SMEARED: f64 = 2.5;
/// A gap in which the estimate expects fewer particles than this is taken to hold no mass.
const VOID: f64 = 1e-3;
/// The points at which the space around the particles is searched for the other factor.
const PROBES: usize = 4096;

/// The product of `sample` and `factor`, or `None` if it vanishes. `operands` stand for the two.
pub(crate) fn update(
    sample: &Sample,
    factor: &Formula,
    support: &Bounds,
    operands: &[&Component],
    rng: &mut impl Rng,
) -> Result<Option<Product>, Error> {
    let particles = &sample.particles;
    particles.check_finite()?;
    let mut ancestry = sample.ancestry()?;
    let reweighted = particles.reweighted(&factor.ln_density(particles.columns()))?;
    let is_missed = reweighted.is_none();
    let reweighted = reweighted.filter(|(result, _)| factor.is_informed_about(result));
    let size = reweighted.as_ref().map_or(0.0, |r| r.0.effective_size());
    let share = size / particles.count() as f64;
    let pull = match &reweighted {
        Some((result, _)) if share >= WORKABLE => ancestry.pull(&result.mean()?),
        _ => None,
    };
    let healthy = if factor.is_level() { WORKABLE } else { HEALTHY };
    let keep = |result| Product::of_particles(result, support.clone());

    let mut from_estimate = None;
    let product = match (reweighted, pull) {
        (Some((result, ln_overlap)), Some(pull)) => keep((
            split(&result, &pull, &mut ancestry.exposures, rng)?,
            ln_overlap,
        )),
        (Some(result), None) if share >= healthy => keep(result),
        (reweighted, _) => {
            let own = sample.formula()?;
            let has_tails = own.has_tails();
            let renewed = Product::of_formulas(own, factor.clone(), support.clone(), operands, rng);
            let credible = if factor.is_level() {
                SUFFICIENT
            } else {
                CREDIBLE
            };
            match (renewed, reweighted) {
                (Ok(Some(renewed)), _)
                    if is_missed && is_void(particles, has_tails, factor, &renewed, rng)? =>
                {
                    return Ok(None);
                }
                (Ok(Some(renewed)), Some(result)) if refutes(&result, &renewed)? => {
                    if size >= SUFFICIENT {
                        keep(result)
                    } else {
                        renewed.into_unknown()
                    }
                }
                (Ok(Some(renewed)), _) if !renewed.is_unknown() => {
                    from_estimate = Some(has_tails);
                    renewed
                }
                (_, Some(result)) if size >= credible => keep(result),
                (renewed, _) => return renewed,
            }
        }
    };
    if let Some(has_tails) = from_estimate {
        ancestry.redraw(has_tails);
    }
    // The present particles have been judged already, by what remains of them or by their estimate.
    let mut product = product.descending_from(ancestry)?;
    if sample.is_bare() {
        product.ancestry.remember(particles)?;
        if let Some(has_tails) = from_estimate {
            product.ancestry.redraw(has_tails);
        }
    }
    Ok(Some(product))
}

/// Whether a `factor` that all the particles miss truly has no mass in common with them.
///
/// It has none where their estimate expects many particles, as between the points of a lattice. Nor
/// has it in a wide gap or well beyond them, unless they have tails.
fn is_void(
    particles: &Particles,
    has_tails: bool,
    factor: &Formula,
    renewed: &Product,
    rng: &mut impl Rng,
) -> Result<bool, Error> {
    let ln_height = if factor.is_level() {
        factor.ln_scale
    } else {
        0.0
    };
    let expected = particles.effective_size() * (renewed.ln_overlap - ln_height).exp();
    if factor.is_level() && expected > MISSING {
        return Ok(true);
    }
    if has_tails || !renewed.is_unknown() {
        return Ok(false);
    }
    if expected > 0.0 {
        return Ok(expected < VOID);
    }
    let Some(near) = fringe(particles)?.restricted(factor.bounds()) else {
        return Ok(true);
    };
    let probes = Component::uniform(&near)?.draw(PROBES, rng);
    Ok(!probes.survives(&factor.region.ln_indicator(probes.columns())))
}

/// Whether the reweighted particles differ from the kernel result by more than chance, in their
/// overlap, their first two moments or their thinness.
fn refutes((kept, ln_overlap): &(Particles, f64), renewed: &Product) -> Result<bool, Error> {
    let size = kept.effective_size();
    if size < VOCAL || renewed.is_unknown() {
        return Ok(false);
    }
    if (renewed.ln_overlap - ln_overlap).abs() > 0.05 + 4.0 / size.sqrt() {
        return Ok(true);
    }
    let Some(fresh) = renewed.preview() else {
        return Ok(false);
    };
    // A variable that is an affine function of others differs between the two only by rounding.
    let covariance = fresh.covariance()?;
    let rounding = DMatrix::from_diagonal(&(1e-6 * covariance.diagonal()));
    let frame = Gaussian::fitted(fresh.mean()?, covariance + rounding)?;
    let (kept, fresh) = (kept.whitened(&frame), fresh.whitened(&frame));
    let tolerance = CHANCE * (size.recip() + fresh.effective_size().recip()).sqrt();
    let spread = |set: &Particles, axis, order| {
        (set.moment(axis, 2 * order) - set.moment(axis, order).powi(2)).max(0.0)
    };
    let differs = |axis, order| {
        let (ours, theirs) = (spread(&kept, axis, order), spread(&fresh, axis, order));
        let gap = kept.moment(axis, order) - fresh.moment(axis, order);
        gap.abs() > tolerance * ours.max(theirs).sqrt()
            || size >= CREDIBLE && theirs > SMEARED * ours
    };
    let mut axes = (0..kept.dimension()).filter(|&axis| fresh.moment(axis, 2) > 0.5);
    Ok(axes.any(|axis| differs(axis, 1) || differs(axis, 2)))
}
