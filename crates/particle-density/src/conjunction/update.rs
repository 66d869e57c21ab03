//! The product of particles with a density or a region.
//!
//! Reweighting (Algorithm 1) assumes nothing, but uses particles up. Sampling from their kernel
//! estimate renews them, but takes the density to be smooth. So reweighting stands while it is
//! healthy, and the kernel result replaces it only if the surviving particles do not refute it.
//! Where evidence keeps pulling one way, the reweighted particles are split towards it instead.

use rand::Rng;

use super::{formula::Formula, product::Product, splitting::split, unseen::PROBES};
use crate::{
    Error, Particles,
    bounds::Bounds,
    density::component::{Component, Sample},
    estimate::{
        doubt::fixes_variance,
        edges::{limits, shun},
        tails::{MISSING, departure},
        testimony::CREDIBLE,
        warp::Warp,
    },
};

/// Particles are kept while their effective size is at least this share of their number.
pub(crate) const HEALTHY: f64 = 0.25;
/// The same for a normal sample with a variable that the dynamics leave constant. The noise of the
/// weights is never forgotten there, and renewing such a sample is cheap and adds none.
const FRESH: f64 = 0.6;
/// The share down to which they are kept under a lasting pull or in a region, where what counts
/// next is their own tail and not that of an estimate.
pub(super) const WORKABLE: f64 = 0.1;
/// The effective size from which particles are believed if the weights hide no tail, as in a region.
pub(crate) const SUFFICIENT: f64 = 30.0;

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
    let healthy = if factor.is_level() {
        WORKABLE
    } else if ancestry.has_constant
        && (HEALTHY..FRESH).contains(&share)
        && departure(&Warp::fitting(particles).apply(particles))? == 0.0
    {
        FRESH
    } else {
        HEALTHY
    };
    let factor_error = match &reweighted {
        Some((result, ln_overlap)) if factor.is_empirical() => {
            match sample.formula()?.times(factor.clone())? {
                Some(both) => both.level_error(result, *ln_overlap, rng)?,
                None => None,
            }
        }
        _ => Some(0.0),
    };
    let keep = |result| Product::of_particles(result, support.clone(), factor_error);

    let mut from_estimate = None;
    let product = match (reweighted, pull) {
        (Some((result, ln_overlap)), Some(pull)) => keep((
            split(&result, &pull, &mut ancestry.exposures, rng)?,
            ln_overlap,
        )),
        // Only fresh particles can be rid of the bias in the estimate of another set.
        (Some(result), None) if share >= healthy && !factor.is_smoothed() => keep(result),
        (reweighted, _) => {
            let own = sample.formula()?;
            let has_tails = own.has_tails();
            let renewed = Product::of_formulas(own, factor.clone(), support.clone(), operands, rng);
            match (renewed, reweighted) {
                (Ok(Some(renewed)), _)
                    if is_missed && is_void(particles, factor, &renewed, rng)? =>
                {
                    return Ok(None);
                }
                (Ok(Some(renewed)), _) if renewed.is_sure() => {
                    from_estimate = Some(has_tails);
                    renewed
                }
                // The particles see only the tail of a factor whose peak lies beyond them.
                (Ok(Some(renewed)), Some((_, ln_seen)))
                    if has_tails && renewed.is_unknown() && renewed.ln_overlap > ln_seen + 1.0 =>
                {
                    return Ok(Some(renewed));
                }
                (_, Some(result)) if is_credible(&result.0, factor)? => keep(result),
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

/// Whether particles that were reweighted by `factor` can stand, with no estimate to back them.
fn is_credible(kept: &Particles, factor: &Formula) -> Result<bool, Error> {
    let size = kept.effective_size();
    if factor.is_level() {
        return Ok(size >= SUFFICIENT);
    }
    let is_ample = size >= WORKABLE * kept.count() as f64;
    Ok(size >= CREDIBLE && (is_ample || fixes_variance(kept, kept)?))
}

/// Whether a `factor` that all the particles miss truly has no mass in common with them.
///
/// It has none where their estimate expects many particles, as between the points of a lattice, nor
/// outside walls that enclose them. If they thin out, no distance shows that their density has ended.
fn is_void(
    particles: &Particles,
    factor: &Formula,
    renewed: &Product,
    rng: &mut impl Rng,
) -> Result<bool, Error> {
    let expected = particles.effective_size() * (renewed.ln_overlap - factor.ln_scale).exp();
    let reach = factor.limits();
    if factor.is_level() && expected > MISSING || shun(particles, &reach) {
        return Ok(true);
    }
    Ok(
        match limits(particles, &particles.support).restricted(&reach) {
            None => true,
            Some(near) if near.is_bounded() && !factor.is_empirical() => {
                let probes = Component::uniform(&near)?.draw(PROBES, rng);
                !probes.survives(&factor.region.ln_indicator(probes.columns()))
            }
            Some(_) => false,
        },
    )
}
