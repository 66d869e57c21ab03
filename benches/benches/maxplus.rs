//! Dense and sparse max-plus matrices.

use criterion::Criterion;
use maxplus_core::{Matrix, MaxPlus, MaxPlusF32, MaxPlusI64, SparseMatrix};
use rand::RngExt;
use rand_pcg::Pcg64Dxsm;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let rng = &mut particle_density::rng(0);
    for n in [4, 16, 64, 255, 256, 1024] {
        dense(&mut criterion, n, rng);
    }
    for (n, p, q) in [(1000, 10, 1000), (1000, 1000, 10), (10, 1000, 1000)] {
        let (a, b) = (matrix(n, p, rng), matrix(p, q, rng));
        let name = format!("product/{n}x{p}x{q}");
        criterion.bench_function(&name, |bencher| bencher.iter(|| a.product(&b)));
    }
    for n in [10_000, 100_000, 1_000_000] {
        sparse(&mut criterion, n, rng);
    }
    criterion.final_summary();
}

fn matrix(rows: usize, columns: usize, rng: &mut Pcg64Dxsm) -> Matrix {
    let entry = |_, _| MaxPlus::new(rng.random_range(-1e3..0.0)).expect("a number");
    Matrix::from_fn(rows, columns, entry)
}

#[expect(clippy::cast_possible_truncation, reason = "any nearby weight will do")]
fn dense(criterion: &mut Criterion, n: usize, rng: &mut Pcg64Dxsm) {
    let (a, b) = (matrix(n, n, rng), matrix(n, n, rng));
    let single = a.map(|entry| MaxPlusF32::new(entry.get() as f32).expect("a number"));
    let whole = a.map(|entry| MaxPlusI64::new(entry.get() as i64).expect("in range"));
    let x = &b.entries()[..n];
    let mut group = criterion.benchmark_group(format!("dense/{n}"));
    group.bench_function("product", |bencher| bencher.iter(|| a.product(&b)));
    group.bench_function("f32", |bencher| bencher.iter(|| single.product(&single)));
    group.bench_function("i64", |bencher| bencher.iter(|| whole.product(&whole)));
    group.bench_function("star", |bencher| bencher.iter(|| a.star()));
    group.bench_function("residual", |bencher| bencher.iter(|| a.left_residual(&b)));
    group.bench_function("apply", |bencher| bencher.iter(|| a.apply(x)));
    group.bench_function("least", |bencher| bencher.iter(|| a.least_solution(x)));
}

/// A ring and four random arcs into each node.
fn sparse(criterion: &mut Criterion, n: usize, rng: &mut Pcg64Dxsm) {
    let x = matrix(n, 1, rng);
    let arc = |k| {
        let from = if k < n {
            (k + 1) % n
        } else {
            rng.random_range(0..n)
        };
        (k % n, from, rng.random_range(-100.0..0.0))
    };
    let a: SparseMatrix = SparseMatrix::from_entries(n, n, (0..5 * n).map(arc)).expect("it fits");
    let x = x.entries();
    let mut group = criterion.benchmark_group(format!("sparse/{n}"));
    group.sample_size(10);
    group.bench_function("product", |bencher| bencher.iter(|| a.product(&a)));
    group.bench_function("apply", |bencher| bencher.iter(|| a.apply(x)));
    group.bench_function("least", |bencher| bencher.iter(|| a.least_solution(x)));
    group.bench_function("greatest", |bencher| {
        bencher.iter(|| a.greatest_subsolution(x));
    });
}
