//! The dense product and the star. One element of throughput is one ⊕ of one ⊗.

use criterion::{Criterion, Throughput};
use maxplus_core::{Matrix, MaxPlus};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Dxsm;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut rng = Pcg64Dxsm::seed_from_u64(0);
    let mut matrix = |rows, columns| -> Matrix {
        let entry = |_, _| MaxPlus::new(rng.random_range(-100.0..0.0)).expect("a number");
        Matrix::from_fn(rows, columns, entry)
    };
    let mut group = criterion.benchmark_group("maxplus");
    let square = [4, 16, 64, 255, 256, 1024].map(|n| (n, n, n));
    for (n, p, q) in square
        .into_iter()
        .chain([(1000, 1000, 1), (1000, 10, 1000)])
    {
        let (a, b) = (matrix(n, p), matrix(p, q));
        group.throughput(Throughput::Elements((n * p * q) as u64));
        group.bench_function(format!("product/{n}x{p}x{q}"), |bencher| {
            bencher.iter(|| a.product(&b));
        });
    }
    for n in [16, 256, 1024] {
        let a = matrix(n, n);
        group.throughput(Throughput::Elements((n * n * n) as u64));
        group.bench_function(format!("star/{n}"), |bencher| bencher.iter(|| a.star()));
    }
    group.finish();
    criterion.final_summary();
}
