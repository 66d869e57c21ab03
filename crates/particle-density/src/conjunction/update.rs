//! The product of particles with a density or a region.
//!
//! Reweighting (Algorithm 1) assumes nothing, but uses particles up. Sampling from their kernel
//! estimate renews them, but takes the density to be smooth. So reweighting stands while it is
//! healthy, and the kernel result replaces it only if the surviving particles do not refute it.
//! Where evidence keeps pulling one way, the reweighted particles are split towards it instead.

use rand::Rng;

use super::{
    formula::Formula,
    product::{FORERUNNER, Product},
    splitting::split,
};
use crate::{
    Error, Particles, Region,
    bounds::Bounds,
    density::component::{Component, Sample},
    estimate::{
        edges::{limits, shun},
        tails::{MISSING, departure},
        testimony::{CREDIBLE, VOCAL, differ},
        warp::Warp,
    },
    gaussian::{Gaussian, GaussianSum},
};

/// Particles are kept while their effective size is at least this share of their number.
pub(crate) const HEALTHY: f64 = 0.25;
/// The same for a normal sample with a variable that the dynamics leave constant. The noise of the
/// weights is never forgotten there, and renewing such a sample is cheap and adds none.
const FRESH: f64 = 0.6;
/// The share down to which they are kept under a lasting pull or in a region, where what counts
/// next is their own tail and not that of an estimate.
const WORKABLE: f64 = 0.1;
/// The effective size from which particles are believed if the weights hide no tail, as in a region.
pub(crate) const SUFFICIENT: f64 = 30.0;
/// The points at which the space around the particles is searched for the other factor.
const PROBES: usize = 4096;
/// How many times wider than the particles the mass that they have missed may be spread.
const HALO: f64 = 3.0;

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
            let credible = if factor.is_level() {
                SUFFICIENT
            } else {
                CREDIBLE
            };
            match (renewed, reweighted) {
                (Ok(Some(renewed)), _)
                    if is_missed && is_void(particles, factor, &renewed, rng)? =>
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
                (Ok(Some(renewed)), _) if renewed.is_sure() => {
                    from_estimate = Some(has_tails);
                    renewed
                }
                // The particles see only the tail of a factor whose peak lies beyond them.
                (Ok(Some(renewed)), Some((_, ln_seen)))
                    if has_tails && renewed.ln_overlap > ln_seen + 1.0 =>
                {
                    return Ok(Some(renewed));
                }
                (_, Some(result)) if size >= credible => keep(result),
                (renewed, _) => return renewed,
            }
        }
    };
    let is_open = share < WORKABLE && from_estimate != Some(true) && !factor.is_level();
    if is_open && ln_unseen(particles, factor, rng)? > product.ln_overlap {
        return Ok(Some(product.into_unknown()));
    }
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

/// The log-overlap of `factor` with a fraction of one more particle, spread widely around the rest.
///
/// They cannot rule that out, so a smaller overlap, as with the far tail of a factor, shows nothing.
fn ln_unseen(particles: &Particles, factor: &Formula, rng: &mut impl Rng) -> Result<f64, Error> {
    let outline = particles.outline()?;
    let halo = Gaussian::new(outline.mean, HALO * HALO * outline.covariance)?;
    let probes = GaussianSum(vec![(1.0, halo)]).draw_evenly(PROBES, rng);
    let mut levels = Region::from_bounds(limits(particles)).ln_indicator(&probes);
    for (sum, level) in levels.iter_mut().zip(factor.ln_density(&probes)) {
        *sum += level.min(f64::MAX);
    }
    let seen = Particles::equally_weighted(probes).reweighted(&levels)?;
    let ln_mass = (FORERUNNER / particles.effective_size()).ln();
    Ok(seen.map_or(f64::NEG_INFINITY, |(_, ln_mean)| ln_mass + ln_mean))
}

/// Whether a `factor` that all the particles miss truly has no mass in common with them.
///
/// It has none where their estimate expects many particles, as between the points of a lattice, nor
/// past an abrupt end of them. Where they thin out, no distance shows that their density has ended.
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
    Ok(match limits(particles).restricted(&reach) {
        None => true,
        Some(near) if near.is_bounded() && !factor.is_empirical() => {
            let probes = Component::uniform(&near)?.draw(PROBES, rng);
            !probes.survives(&factor.region.ln_indicator(probes.columns()))
        }
        Some(_) => false,
    })
}

/// Whether the reweighted particles differ from the kernel result by more than chance.
fn refutes((kept, ln_overlap): &(Particles, f64), renewed: &Product) -> Result<bool, Error> {
    let size = kept.effective_size();
    if size < VOCAL || renewed.is_unknown() {
        return Ok(false);
    }
    if (renewed.ln_overlap - ln_overlap).abs() > 0.05 + 4.0 / size.sqrt() {
        return Ok(true);
    }
    renewed
        .preview()
        .map_or(Ok(false), |fresh| differ(kept, fresh))
}
