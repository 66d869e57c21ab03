//! What the simulator and every estimator must do.

use std::assert_matches;

use interval_contractor::MaxPlusInterval;
use maxplus_core::{Matrix, MaxPlus};
use proptest::prelude::*;
use umpl_filter::{
    Error, Estimator, EventGraph, ExpectationFilter, MomentBound, MomentFilter, ParticleFilter,
    Simulator, Status,
};

use crate::common::{
    Graph, any_graph, mean_and_error, paper_example, seeded, show_only, simulate, uniform,
};

fn estimators(graph: &Graph) -> [Box<dyn Estimator>; 4] {
    [
        Box::new(MomentFilter::new(graph).unwrap()),
        Box::new(ExpectationFilter::new(graph).unwrap()),
        Box::new(ExpectationFilter::explicit(graph, &vec![1.0; graph.events().len()]).unwrap()),
        Box::new(ExpectationFilter::with_bound(graph, MomentBound::default()).unwrap()),
    ]
}

#[test]
fn a_slow_row_is_not_blamed_on_an_event_that_never_fires() {
    // Had "spare" held up the first row, "out" could not come again for 50.
    let mut builder = EventGraph::builder().initial("out", 0.0);
    for (from, to, tokens) in [
        ("out", "a", 1),
        ("a", "b", 0),
        ("b", "c", 0),
        ("c", "out", 0),
    ] {
        builder = builder.place(from, to, tokens, uniform(0.0, 2.0));
    }
    let graph = builder
        .place("spare", "out", 0, uniform(1.0, 1.1))
        .place("spare", "spare", 1, uniform(50.0, 51.0))
        .build()
        .unwrap();
    let filters: [Box<dyn Estimator>; 2] = [
        Box::new(MomentFilter::new(&graph).unwrap()),
        Box::new(ParticleFilter::new(&graph, 1000, &mut umpl_filter::rng(0)).unwrap()),
    ];
    for mut filter in filters {
        for stamp in [7.6, 11.6, 15.6] {
            let estimate = filter.step(&[Some(stamp), None, None, None, None]).unwrap();
            assert_eq!(estimate.event(0).unwrap().status, Status::Observed);
            assert_eq!(estimate.event(4), None);
        }
        // Only it can explain this one.
        let estimate = filter.step(&[Some(40.0), None, None, None, None]).unwrap();
        assert!((estimate.time(4).unwrap() - 38.95).abs() < 0.1);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn simulated_rows_lie_in_the_explicit_interval_form(graph in any_graph(), seed: u64) {
        let bounds =
            graph.map(|delay| MaxPlusInterval::new(delay.support().0, delay.support().1).unwrap());
        let implicit = bounds.implicit_form()?;
        let a = implicit.explicit()?.a;
        let rows = simulate(&graph, 12, seed);
        let state = |row: usize| {
            Matrix::from_fn(implicit.states.len(), 1, |i, _| {
                let (event, lag) = implicit.states[i];
                let simulated = |row: usize| {
                    rows[row][event].map_or(MaxPlus::EPSILON, |time| MaxPlus::new(time).unwrap())
                };
                row.checked_sub(1 + lag as usize)
                    .map_or(graph.events()[event].initial(), simulated)
            })
        };
        for row in 1..=rows.len() {
            let reachable = a.product(&state(row - 1).map(MaxPlusInterval::from))?;
            for (bounds, time) in reachable.entries().iter().zip(state(row).entries()) {
                prop_assert!(
                    (bounds.lower().get() - 1e-9..=bounds.upper().get() + 1e-9)
                        .contains(&time.get())
                );
            }
        }
    }

    #[test]
    fn constant_delays_are_predicted_exactly(graph in any_graph()) {
        let graph = graph.map(|delay| uniform(delay.mean(), delay.mean()));
        for mut estimator in estimators(&graph) {
            for row in simulate(&graph, 12, 0) {
                let estimate = estimator.step(&show_only(&row, &[]))?;
                for (event, time) in row.into_iter().enumerate() {
                    prop_assert_eq!(estimate.time(event).is_some(), time.is_some());
                    prop_assert!(
                        (estimate.time(event).unwrap_or(0.0) - time.unwrap_or(0.0)).abs() < 1e-9
                    );
                }
            }
        }
    }

    #[test]
    fn any_stamps_at_all_are_kept_or_flagged_and_give_finite_estimates(
        graph in any_graph(),
        rows in prop::collection::vec(
            prop::collection::vec(
                prop::option::weighted(0.3, prop_oneof![9 => -50.0..200.0, 1 => -1e15..1e15]),
                6,
            ),
            8,
        ),
    ) {
        for mut estimator in estimators(&graph) {
            for stamps in &rows {
                let estimate = estimator.step(stamps)?;
                for (event, stamp) in stamps.iter().enumerate() {
                    let known = estimate.event(event);
                    let status = known.map_or(Status::Estimated, |known| known.status);
                    prop_assert_eq!(status == Status::Estimated, stamp.is_none());
                    if status == Status::Observed {
                        prop_assert_eq!(estimate.time(event), *stamp);
                    }
                    if let Some(known) = known {
                        let (lower, upper) = known.interval.unwrap_or((known.time, known.time));
                        prop_assert!(
                            lower.is_finite()
                                && lower <= known.time
                                && known.time <= upper
                                && upper.is_finite()
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn the_unit_and_the_origin_of_time_change_nothing() {
    let plain = paper_example(1.0, 0.0);
    for (unit, origin) in [(1e-3, 0.0), (3600.0, 0.0), (1.0, 1.7e9)] {
        for (mut reference, mut other) in estimators(&plain)
            .into_iter()
            .zip(estimators(&paper_example(unit, origin)))
        {
            for row in simulate(&plain, 200, 1) {
                let stamps = show_only(&row, &[3]);
                let moved: Vec<_> = stamps
                    .iter()
                    .map(|stamp| stamp.map(|time| origin + unit * time))
                    .collect();
                let (expected, found) = (
                    reference.step(&stamps).unwrap(),
                    other.step(&moved).unwrap(),
                );
                for event in 0..3 {
                    let back = (found.time(event).unwrap() - origin) / unit;
                    assert!(
                        (back - expected.time(event).unwrap()).abs() < 1e-4,
                        "{unit} {origin}"
                    );
                }
            }
        }
    }
}

#[test]
fn simulated_delays_are_drawn_afresh_in_each_row() {
    let race = EventGraph::builder()
        .input("go")
        .place("go", "end", 0, uniform(0.0, 1.0))
        .place("go", "end", 0, uniform(0.0, 1.0));
    let rows = simulate(&race.build().unwrap(), 20_000, 2);
    let (mean, error) = mean_and_error(rows.iter().map(|row| row[1].unwrap() - row[0].unwrap()));
    assert!((mean - 2.0 / 3.0).abs() < 4.0 * error);
}

#[test]
fn a_missing_input_is_placed_by_the_stamps_after_it_or_else_by_its_pace() {
    let line = EventGraph::builder()
        .input("enter")
        .place("enter", "middle", 0, uniform(8.0, 12.0))
        .place("middle", "middle", 1, uniform(5.0, 5.0))
        .place("middle", "exit", 0, uniform(18.0, 22.0));
    for mut estimator in estimators(&line.build().unwrap()) {
        let mut middle = |enter, exit| {
            estimator
                .step(&[enter, None, exit])
                .unwrap()
                .time(1)
                .unwrap()
        };
        assert!((middle(None, Some(30.0)) - 10.0).abs() < 2.0);
        for enter in [100.0, 200.0, 300.0] {
            middle(Some(enter), None);
        }
        assert!((middle(None, None) - 410.0).abs() < 2.0);
        assert!((middle(None, Some(9030.0)) - 9010.0).abs() < 2.0);
    }
}

#[test]
fn a_refused_row_leaves_the_estimator_as_it_was() {
    let graph = paper_example(1.0, 0.0);
    for (mut spared, mut tried) in estimators(&graph).into_iter().zip(estimators(&graph)) {
        assert_matches!(
            tried.step(&[None]),
            Err(Error::Length {
                expected: 4,
                found: 1,
                ..
            })
        );
        let message = tried
            .step(&[None, None, None, Some(f64::NAN)])
            .unwrap_err()
            .to_string();
        assert!(message.starts_with("the time of `z` is NaN"), "{message}");
        let row = [None, None, None, Some(17.0)];
        assert_eq!(tried.step(&row), spared.step(&row));
    }
}

#[test]
fn a_huge_token_count_is_refused_before_allocating() {
    let graph = EventGraph::builder()
        .place("a", "a", u32::MAX, uniform(1.0, 2.0))
        .build()
        .unwrap();
    for error in [
        Simulator::new(&graph).err(),
        MomentFilter::new(&graph).err(),
        ExpectationFilter::new(&graph).err(),
    ] {
        assert_matches!(error, Some(Error::TooLarge { event, .. }) if event == "a");
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_result_is_written_with_the_words_of_the_tables() {
    let mut filter = MomentFilter::new(&paper_example(1.0, 0.0)).unwrap();
    let estimate = filter.step(&[None, None, None, Some(17.0)]).unwrap();
    let events = &serde_json::to_value(estimate).unwrap()["events"];
    assert_eq!(events[0]["status"], Status::Estimated.name());
    assert_eq!(events[3]["time"], 17.0);
}
