//! The steady state and the slacks of event graphs of several shapes, and the explicit form.

use criterion::Criterion;
use maxplus_core::{EventGraph, MaxPlus};
use rand::RngExt;
use rand_pcg::Pcg64Dxsm;

/// The events that an event feeds, given its number and that of all events.
type Shape = fn(usize, usize, &mut Pcg64Dxsm) -> Vec<usize>;

const SHAPES: [(&str, Shape, usize); 8] = [
    (
        "line",
        |at, _, _| vec![at.saturating_sub(1), at, at + 1],
        1_000_000,
    ),
    ("ring", |at, n, _| vec![at, (at + 1) % n], 1_000_000),
    (
        "grid",
        |at, n, _| {
            let side = n.isqrt();
            vec![
                at.saturating_sub(side),
                at.saturating_sub(1),
                at + 1,
                at + side,
            ]
        },
        100_000,
    ),
    (
        "random",
        |at, n, rng| {
            let others = (0..4).map(|_| rng.random_range(0..n));
            others.chain([(at + 1) % n]).collect()
        },
        100_000,
    ),
    (
        "hub",
        |at, n, _| (if at < 1 { 1..n } else { 0..1 }).collect(),
        100_000,
    ),
    (
        "hubs",
        |at, n, _| (if at < 10 { 10..n } else { 0..10 }).collect(),
        100_000,
    ),
    ("components", |at, _, _| vec![at ^ 1, at + 2], 100_000),
    (
        "parallel",
        |at, n, _| {
            if at < 2 {
                vec![1 - at; n / 2]
            } else {
                Vec::new()
            }
        },
        100_000,
    ),
];

fn graph(shape: Shape, events: usize) -> EventGraph<MaxPlus> {
    let mut rng = particle_density::rng(0);
    let mut builder = EventGraph::builder();
    for from in 0..events {
        for to in shape(from, events, &mut rng) {
            let delay = MaxPlus::new(rng.random_range(1.0..100.0)).expect("a number");
            let tokens = rng.random_range(u32::from(to <= from)..=2);
            builder = builder.place(&from.to_string(), &to.to_string(), tokens, delay);
        }
    }
    builder
        .build()
        .expect("every place that leads back has a token")
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (name, shape, most) in SHAPES {
        for events in (3..=most.ilog10()).map(|digits| 10_usize.pow(digits)) {
            let graph = std::cell::LazyCell::new(|| graph(shape, events));
            criterion.bench_function(&format!("steady_state/{name}/{events}"), |bencher| {
                let graph = &*graph;
                bencher.iter(|| graph.steady_state());
            });
            criterion.bench_function(&format!("slacks/{name}/{events}"), |bencher| {
                let steady = graph.steady_state().expect("the delays are finite");
                bencher.iter(|| steady.slacks());
            });
        }
    }
    for events in [100, 1000] {
        let line = graph(SHAPES[0].1, events);
        criterion.bench_function(&format!("explicit/line/{events}"), |bencher| {
            let form = line.implicit_form().expect("it fits");
            bencher.iter(|| form.explicit());
        });
    }
    criterion.final_summary();
}
