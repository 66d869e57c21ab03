//! Interval operations, propagation, paving and interval matrices.

use std::hint::black_box;

use criterion::Criterion;
use interval_contractor::{
    Contractor, FixedPoint, Interval, IntervalMatrix, IsotoneContractor, MaxOfSums,
    MaxPlusInterval, Variable, pave, relaxed, variables,
};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Dxsm;

fn operations(criterion: &mut Criterion, rng: &mut Pcg64Dxsm) {
    let mut draw = |_| {
        let lower = rng.random_range(-10.0..10.0);
        Interval::new(lower, lower + rng.random::<f64>()).unwrap()
    };
    let values: Vec<_> = (0..=1000).map(&mut draw).collect();
    macro_rules! time {
        ($name:literal, $operation:expr) => {
            criterion.bench_function(concat!("1000 operations/", $name), |bencher| {
                bencher.iter(|| {
                    for pair in black_box(&values).windows(2) {
                        black_box($operation(pair[0], pair[1]));
                    }
                });
            });
        };
    }
    time!("add", |a, b| a + b);
    time!("mul", |a, b| a * b);
    time!("div", |a, b| a / b);
    time!("sqrt", |a: Interval, _| a.abs().sqrt());
    time!("exp", |a: Interval, _| a.exp());
}

fn chains(criterion: &mut Criterion, rng: &mut Pcg64Dxsm) {
    let gap = Interval::new(1.0, 2.0).unwrap();
    for length in [10_000, 100_000] {
        let x = Variable::all(length + 1);
        let links = x.windows(2).map(|x| (x[1] - x[0]).equals(gap).unwrap());
        let forward: Vec<_> = links.collect();
        let backward = forward.iter().rev().cloned().collect();
        let mut shuffled = forward.clone();
        shuffled.shuffle(rng);
        let bounds = vec![Interval::new(0.0, 1e6).unwrap(); length + 1];
        for (name, links) in [
            ("forward", forward),
            ("backward", backward),
            ("shuffled", shuffled),
        ] {
            let mut chain = FixedPoint::new(links).unwrap();
            criterion.bench_function(&format!("chain/{name}/{length}"), |bencher| {
                bencher.iter(|| chain.propagate(&mut bounds.clone()));
            });
        }
    }
}

fn contractors(criterion: &mut Criterion) {
    let range = |lower, upper| Interval::new(lower, upper).unwrap();
    let [x, y] = variables();
    let mut ring = (x.sqr() + y.sqr()).within(1.0, 2.0).unwrap();
    criterion.bench_function("ring/contract", |bencher| {
        bencher.iter(|| ring.contract(&mut black_box([range(0.9, 3.0); 2])));
    });
    criterion.bench_function("ring/pave", |bencher| {
        bencher.iter(|| pave(&mut ring, &[range(-3.0, 3.0); 2], 0.001));
    });
    let mut event = MaxOfSums::new(4, 3, (0..3).map(|j| (range(1.0, 2.1), j))).unwrap();
    criterion.bench_function("max of 3 sums", |bencher| {
        bencher.iter(|| event.narrow(&mut black_box([range(0.3, 9.0); 4])));
    });
}

/// Many variables, terms or members.
fn wide(criterion: &mut Criterion, n: usize, rng: &mut Pcg64Dxsm) {
    let range = |lower, upper| Interval::new(lower, upper).unwrap();
    let (x, [u, v]) = (Variable::all(n), variables());
    let squares = x[1..].iter().fold(x[0].sqr(), |sum, x| sum + x.sqr());
    let event = MaxOfSums::new(n, 0, (1..n).map(|j| (range(1.0, 2.1), j)));
    let beacon = |_| {
        let [a, b] = [(); 2].map(|()| rng.random_range(-10.0..10.0_f64));
        let distance = ((u - a).sqr() + (v - b).sqr()).sqrt();
        distance.within(a.hypot(b) - 0.3, a.hypot(b) + 0.3).unwrap()
    };
    let mut group = criterion.benchmark_group(format!("wide/{n}"));
    group.bench_function("build", |bencher| bencher.iter(|| squares.at_most(1.0)));
    for (name, mut contractor) in [
        ("ball", squares.at_most(1.0).unwrap().boxed()),
        ("event", event.unwrap().boxed()),
        (
            "relaxed",
            relaxed(n / 10, (0..n).map(beacon)).unwrap().boxed(),
        ),
    ] {
        let bounds = vec![range(-2.0, 2.0); contractor.dimension()];
        group.bench_function(name, |bencher| {
            bencher.iter(|| contractor.contract(&mut bounds.clone()));
        });
    }
}

/// A chain of rows, each the rounded maximum of two neighbours.
fn isotone(criterion: &mut Criterion, n: usize) {
    let range = |lower, upper| Interval::new(lower, upper).unwrap();
    let row = |i: usize, x: &[f64]| {
        x[i].max(x[i + 1]) + (1.0 - (x[i] - x[i + 1]).abs()).max(0.0).powi(2) / 4.0
    };
    let targets = (0..n - 1).map(|i| range(1.0, 1.0 + (i % 3) as f64 * 0.1));
    let mut chain = IsotoneContractor::new(n, row, targets, 1e-7).unwrap();
    let (bounds, guess) = (vec![range(-1.0, 2.0); n], vec![0.5; n]);
    let mut group = criterion.benchmark_group(format!("isotone/{n}"));
    group.bench_function("contract", |bencher| {
        bencher.iter(|| chain.contract(&mut bounds.clone()));
    });
    group.bench_function("invert", |bencher| {
        bencher.iter(|| chain.invert(&bounds, &guess));
    });
}

fn matrices(criterion: &mut Criterion, rng: &mut Pcg64Dxsm) {
    for order in [16, 256] {
        let a = IntervalMatrix::from_fn(order, order, |_, _| {
            let upper = rng.random_range(-100.0..-1.0);
            MaxPlusInterval::new(upper - 1.0, upper).unwrap()
        });
        criterion.bench_function(&format!("product/{order}"), |bencher| {
            bencher.iter(|| a.product(&a));
        });
        criterion.bench_function(&format!("star/{order}"), |bencher| {
            bencher.iter(|| a.star());
        });
    }
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    let rng = &mut particle_density::rng(1);
    operations(criterion, rng);
    chains(criterion, rng);
    contractors(criterion);
    matrices(criterion, rng);
    for n in [1000, 100_000] {
        wide(criterion, n, rng);
    }
    for n in [10, 100] {
        isotone(criterion, n);
    }
    criterion.final_summary();
}
