//! Ancestors' indices under each resampling scheme, beside `particles`.

use std::hint::black_box;

use anyhow::Result;
use particle_density::{Resampler, Scheme};
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;

use super::{PARTICLE_COUNTS, PYTHON_PARTICLES, weighted_cloud};
use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Timing, race};

const SCHEMES: [(Scheme, &str); 4] = [
    (Scheme::Systematic, "particles systematic"),
    (Scheme::Stratified, "particles stratified"),
    (Scheme::Multinomial, "particles multinomial"),
    (Scheme::Residual, "particles residual"),
];

pub fn compare_all() -> Result<Vec<Timing>> {
    let of_scheme = |scheme| PARTICLE_COUNTS.into_iter().map(move |n| compare(scheme, n));
    SCHEMES.into_iter().flat_map(of_scheme).collect()
}

fn compare((scheme, name): (Scheme, &'static str), n: usize) -> Result<Timing> {
    let cloud = weighted_cloud(n)?;
    let weights = cloud.weights();
    let (mut resampler, rng) = (Resampler::new(scheme), &mut Pcg64Dxsm::seed_from_u64(2));
    let mut ours = || {
        resampler
            .ancestors(black_box(weights), n, rng)
            .map(|all| black_box(all)[0])
    };

    let mut particles = install::python("resample.py", PYTHON_PARTICLES)?;
    particles.arg(name.trim_start_matches("particles "));
    let mut peer = Child::start(particles, &[weights])?;

    let timing = race(n, &mut ours, [(name, &mut peer)])?;
    let [theirs] = peer.answer()?;
    let theirs = errors(weights, theirs.iter().map(|&i| i as usize));
    let ours = errors(
        weights,
        resampler
            .ancestors(weights, n, rng)?
            .iter()
            .map(|&i| i as usize),
    );
    // Running counts stray by less than one draw under the first two schemes. Under the others
    // they pass 3√n once in 10⁷ (Dvoretzky, Kiefer and Wolfowitz).
    let root = (n as f64).sqrt();
    let stray = match scheme {
        Scheme::Systematic | Scheme::Stratified => 1.001,
        Scheme::Multinomial | Scheme::Residual => 3.0 * root,
    };
    agree(&running(&ours), &running(&theirs), 2.0 * stray)?;
    // The mean squared error tells the schemes apart. Its terms vary by less than twice their mean.
    let noise = |errors: &[f64]| (errors.iter().map(|e| e * e).sum::<f64>() / n as f64).ln();
    agree(&[noise(&ours)], &[noise(&theirs)], 15.0 / root)?;
    Ok(timing)
}

/// Each particle's offspring less their expected number.
fn errors(weights: &[f64], ancestors: impl Iterator<Item = usize>) -> Vec<f64> {
    let mut errors: Vec<_> = weights.iter().map(|w| -w * weights.len() as f64).collect();
    ancestors.for_each(|i| errors[i] += 1.0);
    errors
}

fn running(terms: &[f64]) -> Vec<f64> {
    let sums = terms.iter().scan(0.0, |sum, term| {
        *sum += term;
        Some(*sum)
    });
    sums.collect()
}
