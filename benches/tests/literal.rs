//! The tuned filters give the estimates of the paper's algorithms.

use benches::literal::{LiteralFilter, Scenario};
use petriscope::Example;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Dxsm;
use umpl_filter::{Distribution, Estimator, EventGraph, ExpectationFilter, MomentBound, Simulator};

type Graph = EventGraph<Distribution>;

/// The greatest difference between the two filters on a run whose inputs rise by up to `pace`.
fn difference(graph: &Graph, scenario: Scenario, tolerance: f64, rows: usize, pace: f64) -> f64 {
    let mut literal = LiteralFilter::new(graph, scenario, tolerance).unwrap();
    let mut tuned = match scenario {
        Scenario::F1 => ExpectationFilter::new(graph),
        Scenario::F2 => ExpectationFilter::explicit(graph, &vec![1.0; graph.events().len()]),
        Scenario::F3 => ExpectationFilter::with_bound(graph, MomentBound::default()),
    }
    .unwrap();
    let (mut simulator, mut rng) = (Simulator::new(graph).unwrap(), Pcg64Dxsm::seed_from_u64(1));
    let (states, mut inputs) = (literal.states().to_vec(), vec![0.0; graph.inputs().count()]);
    let mut greatest = 0.0_f64;
    for _ in 0..rows {
        for input in &mut inputs {
            *input += pace * rng.random::<f64>();
        }
        let mut stamps = simulator.step(&inputs, &mut rng).unwrap().to_vec();
        for &state in &states {
            stamps[state] = None;
        }
        let estimate = tuned.step(&stamps).unwrap();
        for (&state, expected) in states.iter().zip(literal.step(&stamps).unwrap()) {
            assert!(expected.is_finite());
            greatest = greatest.max((estimate.time(state).unwrap() - expected).abs());
        }
    }
    greatest
}

/// A bisection's error is carried into later rows, and grows where the expectation is nearly flat.
#[test]
fn the_filters_agree_on_the_papers_example() {
    let graph = Example::model("three-events")
        .unwrap()
        .into_graph()
        .unwrap();
    for scenario in [Scenario::F1, Scenario::F2, Scenario::F3] {
        for pace in [0.0, 40.0] {
            let difference = difference(&graph, scenario, 1e-6, 4000, pace);
            assert!(difference < 1e-5, "{scenario:?} {pace}: {difference}");
        }
    }
}

/// Chains with feedback, whose sensors each wait for `fan` events of their own.
#[test]
fn the_filters_agree_on_random_graphs() {
    let mut rng = Pcg64Dxsm::seed_from_u64(2);
    for case in 0..60 {
        let (count, fan) = (2 + case % 4, 1 + case % 3);
        let mut delay = |most: f64| {
            let min = rng.random_range(0.0..most);
            Distribution::uniform(min, min + rng.random_range(0.5..5.0)).unwrap()
        };
        let mut builder = EventGraph::builder().input("x0");
        for i in 1..=count {
            let (before, this) = (format!("x{}", i - 1), format!("x{i}"));
            builder = builder
                .initial(&this, 0.0)
                .place(&before, &this, 0, delay(2.0))
                .place(&this, &this, 1, delay(9.0))
                .place(&this, &format!("z{}", i / fan), 0, delay(4.0));
        }
        let graph = builder
            .place(&format!("x{count}"), "x1", 1, delay(2.0))
            .build()
            .unwrap();
        // With three terms the moment bound can fall as one of them rises, and has no one inverse.
        let scenarios = [Scenario::F1, Scenario::F2, Scenario::F3];
        for &scenario in &scenarios[..if fan < 3 { 3 } else { 2 }] {
            let difference = difference(&graph, scenario, 1e-9, 30, 20.0);
            assert!(difference < 1e-5, "{scenario:?} {case}: {difference}");
        }
    }
}
