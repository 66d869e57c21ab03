//! The moment filter against exact answers and simulation.

mod common;

use common::{any_graph, mean_and_error, paper_example, seeded, show_only, simulate, uniform};
use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use umpl_filter::{Distribution, Estimator, EventGraph, MomentFilter};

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
            (coverage - 0.9).abs() < 0.04 + 4.0 * error,
            "{event}: {coverage}"
        );
    }
}
