//! Graphs and runs that several test files share.

pub(crate) mod particles;
pub(crate) mod plants;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use umpl_filter::{Distribution, EventGraph, Simulator};

pub(crate) type Graph = EventGraph<Distribution>;
pub(crate) type Row = Vec<Option<f64>>;

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        max_global_rejects: u32::MAX,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn uniform(min: f64, max: f64) -> Distribution {
    Distribution::uniform(min, max).unwrap()
}

/// Eqs. 24 and 25 without the inputs, in a unit and from an origin of time: x1, x2, x3 and z.
pub(crate) fn paper_example(unit: f64, origin: f64) -> Graph {
    let places = [
        ("x1", "x2", 0, 1, 2),
        ("x1", "x3", 0, 6, 10),
        ("x2", "x3", 0, 7, 11),
        ("x1", "x1", 1, 7, 11),
        ("x3", "x1", 1, 2, 9),
        ("x2", "x2", 1, 6, 12),
        ("x3", "x2", 1, 4, 8),
        ("x3", "x3", 1, 6, 8),
        ("x1", "z", 0, 1, 3),
        ("x2", "z", 0, 2, 4),
    ];
    let mut builder = EventGraph::builder();
    for (name, time) in [("x1", 2.0), ("x2", 5.0), ("x3", 1.0)] {
        builder = builder.initial(name, origin + unit * time);
    }
    for (from, to, tokens, min, max) in places {
        builder = builder.place(
            from,
            to,
            tokens,
            uniform(unit * f64::from(min), unit * f64::from(max)),
        );
    }
    builder.build().unwrap()
}

/// Live graphs with several tokens, constants, parallel places and events that nothing times.
pub(crate) fn any_graph() -> impl Strategy<Value = Graph> {
    let tokens = prop_oneof![3 => Just(0), 1 => 1..4_u32];
    let width = prop_oneof![1 => Just(0.0), 3 => 0.1..5.0];
    let places = prop::collection::vec((0..6_usize, 0..6_usize, tokens, 0.0..9.0, width), 1..14);
    (
        places,
        prop::collection::vec(prop::option::weighted(0.8, 0.0..9.0), 6),
    )
        .prop_map(|(places, initial)| {
            let mut builder = EventGraph::builder();
            for (event, time) in initial.into_iter().enumerate().rev() {
                builder = builder.event(&event.to_string());
                if let Some(time) = time {
                    builder = builder.initial(&event.to_string(), time);
                }
            }
            for (from, to, tokens, min, width) in places {
                let tokens = tokens.max(u32::from(from >= to));
                builder = builder.place(
                    &from.to_string(),
                    &to.to_string(),
                    tokens,
                    uniform(min, min + width),
                );
            }
            builder.build().unwrap()
        })
}

/// A run in which every input of row k comes at 100 k.
pub(crate) fn simulate(graph: &Graph, rows: u32, seed: u64) -> Vec<Row> {
    let (mut simulator, mut rng) = (Simulator::new(graph).unwrap(), umpl_filter::rng(seed));
    let inputs = |row| vec![100.0 * f64::from(row); graph.inputs().count()];
    (1..=rows)
        .map(|row| simulator.step(&inputs(row), &mut rng).unwrap().to_vec())
        .collect()
}

pub(crate) fn show_only(row: &Row, events: &[usize]) -> Row {
    row.iter()
        .enumerate()
        .map(|(event, time)| time.filter(|_| events.contains(&event)))
        .collect()
}

/// The mean of independent values and its standard error.
pub(crate) fn mean_and_error(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let values: Vec<_> = values.into_iter().collect();
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    (
        mean,
        (values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
            / (n * (n - 1.0)))
            .sqrt(),
    )
}
