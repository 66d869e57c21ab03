//! Cycle ratios and spectra on graphs of several shapes. One element of throughput is one arc.

use criterion::{Criterion, Throughput};
use maxplus_core::{Digraph, Matrix, MaxPlus};
use rand::RngExt;
use rand_pcg::Pcg64Dxsm;

/// The arcs (to, tokens) that leave a node.
type Shape = fn(usize, usize, &mut Pcg64Dxsm) -> Vec<(usize, u32)>;

const SHAPES: [(&str, Shape); 5] = [
    ("random", |v, n, rng| {
        let chords = (0..4).map(|_| (rng.random_range(0..n), 1));
        chords.chain([((v + 1) % n, 1)]).collect()
    }),
    ("ring", |v, n, _| vec![((v + n - 1) % n, 1)]),
    ("line", |v, n, _| {
        let forward = (v + 1 < n).then_some((v + 1, 0));
        let back = v.checked_sub(1).map(|before| (before, 2));
        [forward, back, Some((v, 1))]
            .into_iter()
            .flatten()
            .collect()
    }),
    ("grid", |v, n, _| {
        let steps = [1, n - 1, n.isqrt(), n - n.isqrt()];
        steps.map(|step| ((v + step) % n, 1)).to_vec()
    }),
    ("shop", |v, n, _| {
        let side = n.isqrt();
        let right = v - v % side + (v + 1) % side;
        let ends = [right, (v + side) % n];
        ends.map(|to| (to, u32::from(to < v))).to_vec()
    }),
];

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut rng = particle_density::rng(0);
    let mut group = criterion.benchmark_group("spectral");
    for (name, shape) in SHAPES {
        for n in [10_000, 1_000_000] {
            let mut arcs = Vec::new();
            for from in 0..n {
                for (to, tokens) in shape(from, n, &mut rng) {
                    arcs.push((from, to, rng.random_range(0.0..100.0), tokens));
                }
            }
            let graph = || Digraph::<f64>::new(n, arcs.iter().copied()).expect("a graph");
            group.throughput(Throughput::Elements(arcs.len() as u64));
            group.bench_function(format!("ratio/{name}/{n}"), |bencher| {
                bencher.iter(|| graph().max_cycle_ratio());
            });
            group.bench_function(format!("times/{name}/{n}"), |bencher| {
                bencher.iter(|| graph().cycle_times());
            });
            group.bench_function(format!("critical/{name}/{n}"), |bencher| {
                bencher.iter(|| graph().critical_graph());
            });
        }
    }
    for n in [16, 1000, 2000] {
        let entry = |_, _| MaxPlus::new(rng.random_range(0.0..100.0)).expect("a number");
        let a = Matrix::from_fn(n, n, entry);
        let spectrum = || a.spectrum().expect("a spectrum");
        group.throughput(Throughput::Elements((n * n) as u64));
        group.bench_function(format!("eigenvalue/{n}"), |bencher| {
            bencher.iter(|| spectrum().eigenvalue());
        });
        group.bench_function(format!("eigenvector/{n}"), |bencher| {
            bencher.iter(|| spectrum().eigenvectors().next());
        });
    }
    group.finish();
    criterion.final_summary();
}
