//! The paper's filters against closed forms and an independent implementation.

use proptest::prelude::*;
use umpl_filter::{
    Distribution, Error, Estimator, EventGraph, ExpectationFilter, MomentBound, RandomMax,
    tune_factors,
};

use crate::common::{
    any_graph, mean_and_error, paper_example, seeded, show_only, simulate, uniform,
};

fn filters(graph: &crate::common::Graph) -> [ExpectationFilter; 3] {
    [
        ExpectationFilter::new(graph),
        ExpectationFilter::explicit(graph, &vec![1.1; graph.events().len()]),
        ExpectationFilter::with_bound(graph, MomentBound::default()),
    ]
    .map(Result::unwrap)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_restored_filter_goes_on_exactly_and_one_sensor_allocates_nothing(
        graph in any_graph(),
        rows in prop::collection::vec((0..6_usize, 0.0..30.0), 10),
    ) {
        let starts = filters(&graph);
        for (method, start) in starts.iter().enumerate() {
            let mut filter = start.clone();
            for (row, &(event, late)) in (0..).zip(&rows) {
                let mut stamps = [None; 6];
                stamps[event] = Some(10.0 * f64::from(row) + late);
                let mut resumed = start.clone();
                resumed.restore(&filter.save()?)?;
                let expected = filter.step(&stamps)?;
                let allocations = allocation_counter::measure(|| {
                    assert_eq!(resumed.step(&stamps), Ok(expected));
                });
                prop_assert_eq!(allocations.count_total, 0);
            }
            let mut other = starts[(method + 1) % 3].clone();
            prop_assert_eq!(other.restore(&filter.save()?), Err(Error::ForeignState));
        }
    }

    /// The prediction shifted by z − E[z | prediction] is an exact minimiser of Eq. 14.
    #[test]
    fn one_sensor_is_met_and_nothing_nearer_than_the_shifted_prediction_is_claimed(
        terms in prop::collection::vec((0.0..5.0, 0.0..3.0, 0.1..4.0), 1..5),
        stamp in -5.0..20.0,
    ) {
        let predictions: Vec<_> = terms.iter().map(|term| term.0).collect();
        let delays: Vec<_> = terms
            .iter()
            .map(|&(_, min, width)| uniform(min, min + width))
            .collect();
        let mut builder = EventGraph::builder().event("z").input("start");
        for (j, (&time, delay)) in predictions.iter().zip(&delays).enumerate() {
            builder = builder
                .place("start", &j.to_string(), 0, uniform(time, time))
                .place(&j.to_string(), "z", 0, delay.clone());
        }
        let (graph, sensor) = (builder.build()?, RandomMax::new(&delays));
        let mut stamps = vec![None; terms.len() + 2];
        stamps[..2].copy_from_slice(&[Some(stamp), Some(0.0)]);
        let least = (stamp - sensor.expectation(&predictions)?).abs();

        for mut filter in [
            ExpectationFilter::new(&graph)?,
            ExpectationFilter::explicit(&graph, &vec![1.0; stamps.len()])?,
        ] {
            let estimate = filter.step(&stamps)?;
            let x: Vec<_> = (2..stamps.len())
                .map(|event| estimate.time(event).unwrap())
                .collect();
            let distance = x
                .iter()
                .zip(&predictions)
                .map(|(x, guess)| (x - guess).abs())
                .fold(0.0, f64::max);
            prop_assert_eq!(estimate.relaxation(), 0.0);
            prop_assert!((sensor.expectation(&x)? - stamp).abs() < 1e-6);
            prop_assert!(distance > least - 1e-6);
            // No coordinate is thrown past the plateau, which begins within the delays' range.
            prop_assert!(distance < least + 12.0 && (terms.len() > 1 || distance < least + 1e-6));
        }
    }
}

#[test]
fn the_errors_on_the_papers_example_match_an_independent_implementation() {
    let graph = paper_example(1.0, 0.0);
    let filters = [
        (
            ExpectationFilter::new(&graph).unwrap(),
            [(2.01, 0.01), (0.577, 0.001), (1.265, 0.005)],
        ),
        (
            ExpectationFilter::explicit(&graph, &[1.0; 4]).unwrap(),
            [(5.6, 0.1), (0.577, 0.001), (6.0, 0.1)],
        ),
    ];
    for (filter, references) in filters {
        let run = |seed| {
            let (mut filter, mut squares) = (filter.clone(), [0.0; 3]);
            for row in simulate(&graph, 1000, seed) {
                let estimate = filter.step(&show_only(&row, &[3])).unwrap();
                for (event, sum) in squares.iter_mut().enumerate() {
                    *sum += (estimate.time(event).unwrap() - row[event].unwrap()).powi(2) / 1000.0;
                }
            }
            squares
        };
        let runs: Vec<_> = (0..12).map(run).collect();
        for (event, (reference, rounding)) in references.into_iter().enumerate() {
            let (rmse, error) = mean_and_error(runs.iter().map(|run| run[event].sqrt()));
            assert!(
                (rmse - reference).abs() < 4.0 * error + rounding,
                "x{}: {rmse} ± {error}",
                event + 1
            );
        }
    }
}

#[test]
fn a_stamp_is_met_behind_delays_of_any_family() {
    let laws = [
        Distribution::constant(2.0),
        Distribution::uniform(1.0, 3.0),
        Distribution::triangular(0.0, 1.0, 5.0),
        Distribution::normal(2.0, 0.5),
        Distribution::lognormal(2.0, 0.4),
        Distribution::gamma(0.7, 3.0),
        Distribution::exponential(0.5),
        Distribution::weibull(1.5, 2.0),
    ]
    .map(Result::unwrap);
    for (first, second) in laws.iter().flat_map(|a| laws.iter().map(move |b| (a, b))) {
        let graph = EventGraph::builder()
            .place("start", "a", 0, first.clone())
            .place("start", "b", 0, second.clone())
            .place("a", "z", 0, second.clone())
            .place("b", "z", 0, first.clone());
        let (graph, sensor) = (graph.build().unwrap(), RandomMax::new([second, first]));
        for (method, mut filter) in filters(&graph).into_iter().enumerate() {
            for stamp in [1.0, 4.5, 5.5, 30.0] {
                let estimate = filter.step(&[Some(0.0), None, None, Some(stamp)]).unwrap();
                let x = [1, 2].map(|event| estimate.time(event).unwrap());
                let met = match method {
                    2 => sensor.upper_bound(&x, &MomentBound::default()),
                    _ => sensor.expectation(&x),
                };
                assert!(
                    (met.unwrap() - stamp).abs() < 1e-5,
                    "{first} {second} {method} {stamp}"
                );
            }
        }
    }
}

#[test]
fn contradicting_sensors_are_relaxed_by_the_least_amount_and_the_rest_are_not() {
    let mut builder = EventGraph::builder().input("start");
    for (from, to) in [
        ("start", "a"),
        ("start", "b"),
        ("a", "a1"),
        ("a", "a2"),
        ("b", "b1"),
    ] {
        builder = builder.place(from, to, 0, uniform(0.0, 2.0));
    }
    let mut filter = ExpectationFilter::new(&builder.build().unwrap()).unwrap();
    let estimate = filter
        .step(&[Some(0.0), None, None, Some(2.0), Some(3.0), Some(2.75)])
        .unwrap();
    for (found, expected) in [
        (estimate.relaxation(), 0.5),
        (estimate.time(1).unwrap(), 1.5),
        (estimate.time(2).unwrap(), 1.75),
    ] {
        assert!((found - expected).abs() < 1e-6, "{found}");
    }
    let consistent = filter
        .step(&[Some(10.0), None, None, Some(12.0), Some(12.0), None])
        .unwrap();
    assert_eq!(consistent.relaxation(), 0.0);
}

/// With `first` 10 ± 4 after the start, `second` comes at 11 + max(0, U(−4, 4)), or 12 on average.
/// Predicting from the mean of `first` gives 11, and α = 1.1 makes up the difference.
#[test]
fn tuning_removes_the_bias_of_predicting_from_means() {
    let graph = EventGraph::builder()
        .input("start")
        .place("start", "first", 0, uniform(6.0, 14.0))
        .place("first", "second", 0, uniform(1.0, 1.0))
        .place("start", "second", 0, uniform(11.0, 11.0))
        .place("second", "first", 1, uniform(0.0, 0.0))
        .build()
        .unwrap();
    let rows = simulate(&graph, 4000, 3);
    let (_, error) = mean_and_error(rows.iter().map(|row| row[2].unwrap() - row[0].unwrap()));
    let factors = tune_factors(&graph, &rows, &[]).unwrap();
    assert!(
        (factors[1] - 1.1).abs() < 4.0 * error / 10.0 + 0.005,
        "{factors:?}"
    );
    let mut filter = ExpectationFilter::explicit(&graph, &[1.0, 1.1, 1.0]).unwrap();
    let estimate = filter.step(&[Some(0.0), None, None]).unwrap();
    assert!((estimate.time(2).unwrap() - 12.0).abs() < 1e-12 && estimate.time(1) == Some(10.0));
}
