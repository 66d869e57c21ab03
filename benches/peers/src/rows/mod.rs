//! The comparisons. Each builds an input, races us against a peer and checks both answers.

mod cycle_ratio;
mod product;
mod star;

use std::ops::Range;

use anyhow::Result;
use maxplus_core::Matrix;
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
];

fn each(sizes: &[usize], compare: fn(usize) -> Result<Timing>) -> Result<Vec<Timing>> {
    sizes.iter().copied().map(compare).collect()
}

/// Seeded uniform draws.
fn uniform(count: usize, range: Range<f64>, seed: u64) -> Vec<f64> {
    let mut rng = Pcg64Dxsm::seed_from_u64(seed);
    let draw = |_| rng.random_range(range.clone());
    (0..count).map(draw).collect()
}

fn square(n: usize, entries: &[f64]) -> Result<Matrix> {
    let rows = entries.chunks(n).map(|row| row.iter().copied());
    Ok(Matrix::from_rows(rows)?)
}

fn numbers(matrix: &Matrix) -> Vec<f64> {
    matrix.entries().iter().map(|entry| entry.get()).collect()
}
