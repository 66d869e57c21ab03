//! The moment filter against exact answers and simulation.

use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use rand::RngExt;
use umpl_filter::{Distribution, Estimator, EventGraph, MomentFilter};

use crate::common::plants::{FAMILIES, LUMPY_FAMILIES, Layout, Plant};
use crate::common::{
    Graph, any_graph, mean_and_error, paper_example, seeded, show_only, simulate, uniform,
};

const Z_95: f64 = 1.644_853_626_951_472_2;

proptest! {
    #![proptest_config(seeded(64))]

    /// With one place into each event nothing is maximised, so the times are jointly Gaussian.
    #[test]
    fn with_no_maximum_it_is_exact_gaussian_conditioning(
        places in prop::array::uniform4((0..4_usize, 0..3_u32, 1.0..9.0, 0.2..2.0)),
        seen in prop::collection::vec(prop::bool::weighted(0.4), 24),
        seed: u64,
    ) {
        let mut builder = (0..4).fold(EventGraph::builder(), |builder, event| {
            builder.initial(&event.to_string(), 0.0)
        });
        for (to, &(from, tokens, mean, sd)) in places.iter().enumerate() {
            builder = builder.place(
                &from.to_string(),
                &to.to_string(),
                tokens.max(u32::from(from >= to)),
                Distribution::normal(mean, sd)?,
            );
        }
        let graph = builder.build()?;
        // Firing 4·row + event, as its mean and its loadings on one standard normal per firing.
        let (mut mean, mut loadings) = (DVector::<f64>::zeros(24), DMatrix::<f64>::zeros(24, 24));
        for firing in 0..24 {
            let place = &graph.places()[firing % 4];
            if let Some(row) = (firing / 4).checked_sub(place.tokens as usize) {
                mean[firing] = mean[4 * row + place.from];
                loadings.set_row(firing, &loadings.row(4 * row + place.from).into_owned());
            }
            mean[firing] += place.delay.mean();
            loadings[(firing, firing)] = place.delay.variance().sqrt();
        }
        let covariance = &loadings * loadings.transpose();
        let truth = DVector::from_iterator(
            24,
            simulate(&graph, 6, seed).into_iter().flatten().flatten(),
        );

        let mut filter = MomentFilter::new(&graph)?;
        for row in 0..6 {
            let firings = 4 * row..4 * row + 4;
            let estimate = filter.step(
                &firings
                    .clone()
                    .map(|i| seen[i].then_some(truth[i]))
                    .collect::<Vec<_>>(),
            )?;
            let given: Vec<_> = (0..firings.end).filter(|&i| seen[i]).collect();
            let cross = covariance.select_columns(&given);
            let gain = &cross * cross.select_rows(&given).try_inverse().unwrap();
            let (mean, covariance) = (
                &mean + &gain * (&truth - &mean).select_rows(&given),
                &covariance - &gain * cross.transpose(),
            );
            for i in firings.filter(|&i| !seen[i]) {
                let known = estimate.event(i % 4).unwrap();
                prop_assert!((known.time - mean[i]).abs() < 1e-8);
                prop_assert!(
                    (known.interval.unwrap().1 - mean[i] - Z_95 * covariance[(i, i)].sqrt()).abs()
                        < 1e-8
                );
            }
        }
    }

    #[test]
    fn estimates_keep_the_order_of_token_free_places(
        graph in any_graph(),
        shown in prop::collection::vec(0..6_usize, 0..4),
        seed: u64,
    ) {
        let mut filter = MomentFilter::new(&graph)?;
        for row in simulate(&graph, 30, seed) {
            let estimate = filter.step(&show_only(&row, &shown))?;
            for place in graph.places().iter().filter(|place| place.tokens == 0) {
                if let (Some(from), Some(to)) = (estimate.time(place.from), estimate.time(place.to))
                {
                    prop_assert!(to - from >= place.delay.support().0 - 1e-9);
                }
            }
        }
    }
}

#[test]
fn a_very_early_stamp_puts_no_event_before_its_cause() {
    let line = EventGraph::builder()
        .place("a", "b", 0, uniform(1.0, 99.0))
        .place("b", "c", 0, Distribution::gamma(400.0, 0.1).unwrap());
    let mut filter = MomentFilter::new(&line.build().unwrap()).unwrap();
    assert_eq!(
        filter.step(&[Some(0.0), None, Some(30.0)]).unwrap().time(1),
        Some(1.0)
    );
}

#[test]
fn on_the_papers_example_it_is_near_the_bayes_optimum_and_its_intervals_cover() {
    let graph = paper_example(1.0, 0.0);
    // Each run's mean squared error and coverage, by state.
    let run = |seed| {
        let (mut filter, mut sums) = (MomentFilter::new(&graph).unwrap(), [(0.0, 0.0); 3]);
        for row in simulate(&graph, 1000, seed) {
            let estimate = filter.step(&show_only(&row, &[3])).unwrap();
            for (event, (squares, covered)) in sums.iter_mut().enumerate() {
                let (known, truth) = (estimate.event(event).unwrap(), row[event].unwrap());
                let (lower, upper) = known.interval.unwrap();
                *squares += (known.time - truth).powi(2) / 1000.0;
                *covered += f64::from((lower..=upper).contains(&truth)) / 1000.0;
            }
        }
        sums
    };
    let runs: Vec<_> = (0..30).map(run).collect();
    // The optimum is that of a large particle filter in an independent implementation.
    for (event, optimum) in [1.124_f64, 0.555, 1.265].into_iter().enumerate() {
        let (squares, error) = mean_and_error(runs.iter().map(|run| run[event].0));
        assert!(
            squares < (1.02 * optimum).powi(2) + 4.0 * error,
            "{event}: {}",
            squares.sqrt()
        );
        let (coverage, error) = mean_and_error(runs.iter().map(|run| run[event].1));
        assert!(
            (0.87..0.93).contains(&coverage),
            "{event}: {coverage} ± {error}"
        );
    }
}

/// The mean loss of squared error on `event` from being shown `sensor` too, and its standard error.
/// Each input is hidden in a third of the rows.
fn harm(graph: &Graph, event: &str, sensor: &str) -> (f64, f64) {
    let [event, sensor] = [event, sensor].map(|name| graph.index_of(name).unwrap());
    let (mut blind, mut sighted) = (
        MomentFilter::new(graph).unwrap(),
        MomentFilter::new(graph).unwrap(),
    );
    let rng = &mut umpl_filter::rng(4);
    let harms = simulate(graph, 20_000, 4)
        .into_iter()
        .enumerate()
        .map(|(k, row)| {
            let mut shown: Vec<_> = graph
                .inputs()
                .filter(|_| k < 3 || rng.random_ratio(2, 3))
                .collect();
            let error = |filter: &mut MomentFilter, shown: &[usize]| {
                (filter
                    .step(&show_only(&row, shown))
                    .unwrap()
                    .time(event)
                    .unwrap()
                    - row[event].unwrap())
                .powi(2)
            };
            let without = error(&mut blind, &shown);
            shown.push(sensor);
            error(&mut sighted, &shown) - without
        });
    mean_and_error(harms)
}

#[test]
fn a_late_stamp_behind_a_timetable_is_not_amplified() {
    let graph = EventGraph::builder()
        .input("start")
        .place("start", "ready", 0, Distribution::exponential(0.1).unwrap())
        .place("start", "leave", 0, uniform(50.0, 50.0))
        .place("ready", "leave", 0, uniform(0.0, 0.0))
        .place("ready", "cleaned", 0, uniform(5.0, 5.0));
    let (harm, error) = harm(&graph.build().unwrap(), "cleaned", "leave");
    assert!(harm < -4.0 * error, "{harm} ± {error}");
}

#[test]
fn a_missing_input_is_not_blamed_for_what_another_explains() {
    let graph = EventGraph::builder()
        .input("left")
        .input("right")
        .place("left", "early", 0, uniform(4.0, 6.0))
        .place("right", "late", 0, uniform(54.0, 56.0))
        .place("early", "joined", 0, uniform(1.0, 2.0))
        .place("late", "joined", 0, uniform(1.0, 2.0));
    let (harm, error) = harm(&graph.build().unwrap(), "early", "joined");
    assert!(harm <= 4.0 * error + 1e-9, "{harm} ± {error}");
}

/// With a normal delay and then one of any law, the posterior is a single integral.
#[test]
fn a_stamp_behind_a_mixture_or_an_empirical_delay_gives_nearly_the_posterior_mean() {
    let rng = &mut umpl_filter::rng(6);
    for ((name, family), sd) in LUMPY_FAMILIES
        .into_iter()
        .flat_map(|f| [(f, 1.0), (f, 4.0)])
    {
        let (first, second) = (Distribution::normal(30.0, sd).unwrap(), family(10.0));
        let draws: Vec<_> = (0..5000).map(|_| second.sample(rng)).collect();
        let line = EventGraph::builder()
            .place("a", "b", 0, first.clone())
            .place("b", "c", 0, second.clone());
        let start = MomentFilter::new(&line.build().unwrap()).unwrap();
        let gaps = (0..200).map(|_| {
            let end = first.sample(rng) + second.sample(rng);
            let weight = |delay: &f64| (-0.5 * ((end - delay - 30.0) / sd).powi(2)).exp();
            let sum: f64 = draws
                .iter()
                .map(|delay| weight(delay) * (end - delay))
                .sum();
            let exact = sum / draws.iter().map(weight).sum::<f64>();
            let found = start
                .clone()
                .step(&[Some(0.0), None, Some(end)])
                .unwrap()
                .time(1);
            ((found.unwrap() - exact) / sd).powi(2)
        });
        let (square, _) = mean_and_error(gaps);
        assert!(square.sqrt() < 0.15, "{name} {sd}: {}", square.sqrt());
    }
}

#[test]
fn a_stamp_is_scored_against_its_prediction() {
    let line = EventGraph::builder()
        .place("a", "b", 0, Distribution::normal(10.0, 2.0).unwrap())
        .place("b", "c", 0, uniform(0.1, 0.1));
    let mut filter = MomentFilter::new(&line.build().unwrap()).unwrap();
    let mut surprises = |row: [f64; 3]| {
        let estimate = filter.step(&row.map(Some)).unwrap();
        [0, 1, 2].map(|event| estimate.event(event).unwrap().surprise)
    };
    assert_eq!(surprises([0.0, 16.0, 16.1]), [None, Some(3.0), Some(0.0)]);
    assert_eq!(
        surprises([0.0, 9.0, 9.0])[1..],
        [Some(-0.5), Some(f64::NEG_INFINITY)]
    );
}

#[test]
fn the_unit_of_time_changes_nothing_with_skewed_or_flat_delays() {
    for (layout, noise, family) in [
        (Layout::Line, 2.0, 6),
        (Layout::Cyclic, 0.0, 6),
        (Layout::Line, 2.0, 0),
    ] {
        let family = FAMILIES[family].1;
        let plant = Plant::new(layout, 8, family, noise, 2);
        let log = plant.run(40, 0.2, 2);
        let [usual, small, large] = [1.0, 0.5_f64.powi(20), 2.0_f64.powi(20)].map(|unit| {
            let graph = plant.model.map(|delay| family(unit * delay.mean()));
            let (mut filter, mut times) = (MomentFilter::new(&graph).unwrap(), Vec::new());
            for (_, stamps) in &log {
                let stamps: Vec<_> = stamps.iter().map(|at| at.map(|at| unit * at)).collect();
                let estimate = filter.step(&stamps).unwrap();
                times.extend((0..8).map(|event| estimate.time(event).unwrap() / unit));
            }
            times
        });
        for other in [small, large] {
            assert!(usual.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-6));
        }
    }
}
