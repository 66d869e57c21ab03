//! The comparisons. Each builds an input, races us against a peer and checks both answers.

mod bootstrap;
mod cycle_ratio;
mod estimate_csv;
mod expert_system;
mod filters;
mod kde;
mod particle_filter;
mod paving;
mod product;
mod resample;
mod star;
mod stochastic_net;

use std::ops::Range;

use anyhow::Result;
use maxplus_core::Matrix;
use particle_density::{Distribution, Particles};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Dxsm;

use crate::race::Timing;

type Comparison = fn() -> Result<Vec<Timing>>;

pub const ROWS: &[(&str, Comparison)] = &[
    ("product", || each(&[64, 256, 1024], product::compare)),
    ("product-small", || each(&[4, 8, 16], product::compare)),
    ("product-odd", || {
        each(&[5, 13, 65, 257, 999], product::compare)
    }),
    ("star", || each(&[256, 1024], star::compare)),
    ("cycle-ratio", || {
        each(&[10_000, 100_000, 1_000_000], cycle_ratio::mean)
    }),
    ("cycle-ratio-tokens", || {
        each(&[10_000, 100_000], cycle_ratio::ratio)
    }),
    ("expectation-filter", filters::expectation),
    ("moment-filter", filters::moment),
    ("estimate-csv", estimate_csv::compare),
    ("resample", resample::compare_all),
    ("bootstrap-step", || {
        each(&PARTICLE_COUNTS, bootstrap::compare)
    }),
    ("kde", || each(&PARTICLE_COUNTS, kde::compare)),
    ("particle-filter", || {
        each(&[1000, 100_000], particle_filter::compare)
    }),
    ("paving", paving::compare),
    ("expert-system", || {
        each(&[1000, 100_000], expert_system::compare)
    }),
    ("stochastic-net", stochastic_net::compare),
];

const PARTICLE_COUNTS: [usize; 3] = [1000, 100_000, 1_000_000];
/// `particles` needs a numpy below 2.
const PYTHON_PARTICLES: &[&str] = &["particles==0.4", "numba==0.68.1", "numpy==1.26.4"];

fn each(sizes: &[usize], compare: fn(usize) -> Result<Timing>) -> Result<Vec<Timing>> {
    sizes.iter().copied().map(compare).collect()
}

/// Seeded uniform draws.
fn uniform(count: usize, range: Range<f64>, seed: u64) -> Vec<f64> {
    let mut rng = Pcg64Dxsm::seed_from_u64(seed);
    let draw = |_| rng.random_range(range.clone());
    (0..count).map(draw).collect()
}

/// Standard normal draws, weighted by a reading of 0.5 with a noise of 0.5.
fn weighted_cloud(count: usize) -> Result<Particles> {
    let mut values = vec![0.0; count];
    Distribution::normal(0.0, 1.0)?.fill(&mut values, &mut Pcg64Dxsm::seed_from_u64(1));
    let mut particles = Particles::new(vec![values.clone()])?;
    Distribution::normal(0.5, 0.5)?.ln_pdf_each(&mut values);
    particles.reweight(&values)?;
    Ok(particles)
}

fn square(n: usize, entries: &[f64]) -> Result<Matrix> {
    let rows = entries.chunks(n).map(|row| row.iter().copied());
    Ok(Matrix::from_rows(rows)?)
}

fn numbers(matrix: &Matrix) -> Vec<f64> {
    matrix.entries().iter().map(|entry| entry.get()).collect()
}
