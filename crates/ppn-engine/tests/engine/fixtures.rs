//! What the tests share.

use particle_density::{Density, Distribution};
use ppn_engine::{Mean, Net, Run, Study};
use proptest::test_runner::{Config, RngSeed};
use rand::Rng;
use rand_pcg::Pcg64Dxsm;

/// The standard errors by which an estimate may miss. Chance exceeds it once in 1.7 million.
pub(crate) const SIGMAS: f64 = 5.0;

/// The particles of [`run`]: many blocks, and part of one more.
pub(crate) const PARTICLES: usize = 20_000;

pub(crate) fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Set `SEED` to check that no test depends on the default one.
pub(crate) fn rng() -> Pcg64Dxsm {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    ppn_engine::rng(seed)
}

pub(crate) fn normal(mean: f64, variance: f64) -> Density {
    Distribution::normal(mean, variance.sqrt()).unwrap().into()
}

pub(crate) fn uniform(min: f64, max: f64) -> Density {
    Distribution::uniform(min, max).unwrap().into()
}

/// The mean and variance of the first variable.
pub(crate) fn moments(density: &Density) -> (f64, f64) {
    (density.mean().unwrap()[0], density.variance().unwrap()[0])
}

pub(crate) fn run(net: &Net) -> Run<'_> {
    Run::new(net, PARTICLES, &mut rng()).unwrap()
}

/// A run that has taken `steps` steps.
pub(crate) fn run_for(net: &Net, steps: usize) -> Run<'_> {
    let (mut run, mut rng) = (run(net), rng());
    for _ in 0..steps {
        run.step(&mut rng).unwrap();
    }
    run
}

/// The names of the transitions that fire in each of the first `steps` steps.
pub(crate) fn history(net: &Net, steps: usize) -> Vec<String> {
    let (mut run, mut rng) = (run(net), rng());
    let mut step = || {
        let fired = run.step(&mut rng).unwrap().fired().iter();
        fired.map(|&i| net.transitions()[i].name()).collect()
    };
    (0..steps).map(|_| step()).collect()
}

pub(crate) fn assert_share(hits: usize, trials: usize, probability: f64) {
    let n = trials as f64;
    let (share, error) = (
        hits as f64 / n,
        (probability * (1.0 - probability) / n).sqrt(),
    );
    assert!(
        (share - probability).abs() < SIGMAS * error,
        "{share} for {probability}"
    );
}

#[track_caller]
pub(crate) fn assert_moments(density: &Density, mean: f64, variance: f64) {
    let found = moments(density);
    assert!(
        (found.0 - mean).abs() < 1e-6 && (found.1 - variance).abs() < 1e-6,
        "{found:?}"
    );
}

/// For a density that at least `effective` particles stand for.
#[track_caller]
pub(crate) fn assert_sampled_mean(density: &Density, mean: f64, effective: usize) {
    let (found, variance) = moments(density);
    let error = (variance / effective as f64).sqrt();
    assert!((found - mean).abs() < SIGMAS * error, "{found} for {mean}");
}

pub(crate) fn study(net: &Net) -> Study<'_> {
    Study::new(net).seed(rng().next_u64())
}

/// For an estimate whose interval is about four standard errors wide, and tells something.
#[track_caller]
pub(crate) fn assert_close(estimate: impl Into<Option<Mean>>, truth: f64) {
    let Mean { mean, interval, .. } = estimate.into().unwrap();
    let error = (interval.unwrap().1 - mean) / 2.0;
    assert!(
        (mean - truth).abs() <= SIGMAS * error + 1e-6 && error <= 0.2 * truth + 1e-6,
        "{mean} ± {error} for {truth}"
    );
}
