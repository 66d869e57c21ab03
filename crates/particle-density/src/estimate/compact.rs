//! Estimates with few parameters, for more variables than kernels can fill.
//!
//! A small mixture of Gaussians is fitted to half of the particles by expectation–maximisation, on
//! each of a few scales. The other half chooses the scale and the number of terms.

use super::{scores::Scores, smoothing::smooth, tails, warp::Warp};
use crate::{
    Error, Particles,
    gaussian::{Gaussian, GaussianSum},
    kernels::{self, LogSum},
};

/// With fewer variables, kernels do as well.
const MIN_DIMENSION: usize = 4;
/// The effective particles that each variable needs.
const PER_VARIABLE: f64 = 50.0;
/// Each half has about this many particles at most.
const MAX_HALF: usize = 5000;
const MAX_TERMS: usize = 8;
/// The steps of expectation–maximisation after each split, and at the end.
const STEPS: usize = 6;
/// The gain in mean log-density, in nats, for which a richer estimate is taken.
const WORTHWHILE: f64 = 0.02;
/// The same for giving up the tails of a bell.
const TAILS: f64 = 0.03;

/// A scale and a mixture on it, if they predict held-out particles better than kernels on the scale
/// of `warp` do, or than their bell if the particles form one.
pub(crate) fn fit(
    particles: &Particles,
    warp: &Warp,
    is_bell: bool,
) -> Result<Option<(Warp, GaussianSum)>, Error> {
    let (d, size) = (particles.dimension(), particles.effective_size());
    if d < MIN_DIMENSION || size < PER_VARIABLE * d as f64 || particles.hull().flat_variables() > 0
    {
        return Ok(None);
    }
    let Some([train, test]) = particles.halves(MAX_HALF) else {
        return Ok(None);
    };
    let on_scale = |warp: &Warp| {
        let ln_jacobian = warp.points(test.columns()).1;
        let offset = kernels::weighted_sum(test.weights(), &ln_jacobian, 0.0);
        (warp.apply(&train), warp.apply(&test), offset)
    };
    let (seen, unseen, offset) = on_scale(warp);
    let rival = smooth(&seen)?;
    let mut bar = offset + rival.mean_level(&unseen);
    if is_bell {
        let departure = tails::departure(&warp.apply(particles))?;
        if let Some((bell, _)) = tails::bell(&rival, &seen.outline()?, departure, &seen)? {
            bar = offset + bell.mean_level(&unseen) + TAILS;
        }
    }
    let scores = [None, Some(particles.outline()?)]
        .into_iter()
        .filter_map(|frame| Scores::fitting(particles, frame))
        // The scores have seen both halves, so they pay Akaike's penalty.
        .map(|scores| (scores.parameters() as f64 / size, Warp::Scores(scores)));
    let mut scales = Vec::new();
    for (penalty, warp) in [(0.0, warp.clone())].into_iter().chain(scores) {
        let (seen, unseen, offset) = on_scale(&warp);
        let start = seen.outline()?.mean_level(&unseen) + offset - penalty;
        scales.push((start, warp, seen, unseen, offset - penalty));
    }
    // The most promising scale sets a bar at which the others can soon be given up.
    scales.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut best = None;
    for (_, warp, seen, unseen, offset) in scales {
        let (mixture, level) = grow(&seen, &unseen, bar - offset)?;
        if level + offset > bar {
            (bar, best) = (level + offset, Some((warp, mixture)));
        }
    }
    best.map(|(warp, mixture)| {
        let mixture = refine(mixture, &warp.apply(particles))?;
        Ok((warp, mixture))
    })
    .transpose()
}

/// A mixture for `train`, whose terms are split while `test` gains by it, and its level on `test`.
///
/// It stops short if the remaining splits, each as good as the last, could not reach `goal`.
fn grow(train: &Particles, test: &Particles, goal: f64) -> Result<(GaussianSum, f64), Error> {
    let mut best = GaussianSum(vec![(1.0, train.outline()?)]);
    let mut level = best.mean_level(test);
    for remaining in (0..MAX_TERMS - 1).rev() {
        let (mut bar, mut richer) = (level + WORTHWHILE, None);
        for start in splits(&best, train)? {
            let mixture = refine(start, train)?;
            let own = mixture.mean_level(test);
            if own > bar {
                (bar, richer) = (own, Some(mixture));
            }
        }
        let Some(richer) = richer else { break };
        let prospect = bar + remaining as f64 * (bar - level);
        (best, level) = (richer, bar);
        if prospect < goal {
            break;
        }
    }
    Ok((best, level))
}

/// The mixture with its bulkiest term cut into a core and a halo, and into two sides.
fn splits(mixture: &GaussianSum, particles: &Particles) -> Result<Vec<GaussianSum>, Error> {
    let bulk = |(weight, term): &(f64, Gaussian)| weight.ln() + term.entropy();
    let mut rest = mixture.clone();
    rest.0.sort_by(|a, b| bulk(b).total_cmp(&bulk(a)));
    let (weight, term) = rest.0.remove(0);
    let (levels, total) = (
        term.ln_density(particles.columns()),
        mixture.ln_density(particles.columns()),
    );
    let Some((own, _)) = particles.reweighted(&ln_ratios(levels.clone(), &total))? else {
        return Ok(Vec::new());
    };
    let white = own.whitened(&term);
    // Two modes show as a kurtosis below 3 + skewness², and the first variable to tell them apart
    // keeps that when whitened.
    let unimodality = |z: &Vec<f64>| {
        let squares: Vec<_> = z.iter().map(|z| z * z).collect();
        let times = |y: &[f64]| kernels::weighted_product(own.weights(), (&squares, 0.0), (y, 0.0));
        times(&squares) - times(z).powi(2)
    };
    let axes = white.columns().iter().map(|z| (unimodality(z), z));
    let axis = axes.min_by(|a, b| a.0.total_cmp(&b.0));
    let cuts = axis.map(|(_, z)| (z, 0.0)).into_iter();
    let mut splits = Vec::new();
    for (values, cut) in cuts.chain([(&levels, -term.entropy())]) {
        let mut split = rest.clone();
        for side in [true, false] {
            if let Some((part, share)) = own.subset(|i| (values[i] < cut) == side) {
                split.0.push((weight * share, refitted(&term, &part)?));
            }
        }
        splits.push(split);
    }
    Ok(splits)
}

/// Some steps of expectation–maximisation.
fn refine(mut mixture: GaussianSum, particles: &Particles) -> Result<GaussianSum, Error> {
    let frame = particles.outline()?;
    if mixture.0.len() == 1 {
        return Ok(GaussianSum(vec![(1.0, frame)]));
    }
    let mut own = particles.clone();
    for _ in 0..STEPS {
        let (mut sum, mut levels) = (LogSum::new(particles.count()), Vec::new());
        for (weight, term) in &mixture.0 {
            let level = term.ln_density(particles.columns());
            sum.add(weight.ln(), &level);
            levels.push(level);
        }
        let total = sum.finish();
        for ((weight, term), levels) in mixture.0.iter_mut().zip(levels) {
            let ln_share = own.reweight_from(particles, &ln_ratios(levels, &total))?;
            (*weight, *term) = (*weight * ln_share.exp(), refitted(&frame, &own)?);
        }
    }
    Ok(mixture)
}

/// The logarithm of the ratio of one term to the whole mixture, from their logarithms.
fn ln_ratios(mut term: Vec<f64>, total: &[f64]) -> Vec<f64> {
    for (own, all) in term.iter_mut().zip(total) {
        *own -= all;
    }
    term
}

/// The Gaussian of `particles`, which keeps a little of `parent` so that it cannot collapse.
fn refitted(parent: &Gaussian, particles: &Particles) -> Result<Gaussian, Error> {
    let (mean, d) = (particles.mean()?, parent.dimension() as f64);
    let kept = (d / (d + particles.effective_size())).powi(2);
    let covariance = (1.0 - kept) * particles.covariance_about(&mean)? + kept * &parent.covariance;
    Gaussian::fitted(mean, covariance)
}
