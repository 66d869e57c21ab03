//! Fits to simulated logs, against the models that made them.

use proptest::prelude::*;
use umpl_filter::{
    Backtest, Class, ClassDelay, Distribution, EventGraph, Fit, Simulator, with_classes,
};

use crate::common::{Graph, Row, any_graph, seeded, uniform};

fn simulate(graph: &Graph, rows: u32, seed: u64) -> Vec<Row> {
    let (mut simulator, mut rng) = (Simulator::new(graph).unwrap(), umpl_filter::rng(seed));
    let inputs = |row| vec![600.0 * f64::from(row); graph.inputs().count()];
    (0..rows)
        .map(|row| simulator.step(&inputs(row), &mut rng).unwrap().to_vec())
        .collect()
}

fn gamma(mean: f64, shape: f64) -> Distribution {
    Distribution::gamma(shape, mean / shape).unwrap()
}

/// Three machines with blocking. The last place never binds, and each of the others often does.
fn congested() -> Graph {
    let builder = EventGraph::builder()
        .initial("a", 0.0)
        .initial("b", 0.0)
        .initial("c", 0.0);
    builder
        .place("a", "a", 1, uniform(6.0, 12.0))
        .place("b", "a", 1, Distribution::constant(2.0).unwrap())
        .place("a", "b", 0, Distribution::lognormal(6.0, 0.3).unwrap())
        .place("b", "b", 1, gamma(9.0, 12.0))
        .place(
            "b",
            "c",
            0,
            Distribution::triangular(3.0, 4.0, 9.0).unwrap(),
        )
        .place("c", "c", 1, uniform(7.0, 13.0))
        .place("c", "b", 4, uniform(0.0, 1.0))
        .build()
        .unwrap()
}

const STATIONS: [&str; 5] = ["A", "B", "C", "D", "E"];

/// A line with a class for each list of mean runs, whose runs have this loading on one factor.
fn services(means: &[[f64; 4]], loading: f64) -> Graph {
    let pairs = STATIONS.array_windows();
    let line = pairs.fold(EventGraph::builder().input("A"), |line, [from, to]| {
        line.place(from, to, 0, ())
    });
    let delay = |mean| ClassDelay {
        loadings: vec![loading],
        ..gamma(mean, 200.0).into()
    };
    let class = |(index, means): (usize, &[f64; 4])| Class {
        name: index.to_string(),
        share: 1.0,
        delays: means.map(delay).into(),
    };
    with_classes(
        &line.build().unwrap(),
        means.iter().enumerate().map(class).collect(),
    )
    .unwrap()
}

#[test]
fn censored_means_are_recovered_and_estimate_as_well_as_the_truth() {
    let truth = congested();
    let (rows, later) = (simulate(&truth, 5000, 1), simulate(&truth, 2000, 2));
    let fit = Fit::structure(&truth.map(|_| ()), &rows, None).unwrap();
    assert_eq!(fit.graph.classes(), []);
    for (found, real) in fit.graph.places().iter().zip(&truth.places()[..6]) {
        assert!(
            (found.delay.mean() / real.delay.mean() - 1.0).abs() < 0.05,
            "{}",
            found.delay
        );
        let is_constant = real.delay.variance() == 0.0;
        assert_eq!(found.delay.support().1.is_finite(), is_constant);
    }
    let least = rows
        .windows(5)
        .map(|rows| rows[4][1].unwrap() - rows[0][2].unwrap())
        .fold(f64::MAX, f64::min);
    assert_eq!(fit.places[6].binding, 0.0);
    assert!(fit.graph.places()[6].delay.support().1 <= least);
    let rmse = |graph| {
        Backtest::new(graph, &rows, &later, &[2])
            .unwrap()
            .model(false)
            .unwrap()
            .0
            .rmse
    };
    assert!(rmse(&fit.graph) < 1.1 * rmse(&truth));
}

/// `a` waits for `b` in every row, so the gaps of the two places into `b` all but coincide.
#[test]
fn a_delay_is_not_shared_with_a_rival_whose_gaps_follow_its_own() {
    let builder = EventGraph::builder().initial("a", 0.0).initial("b", 0.0);
    let truth = builder
        .place("a", "b", 0, uniform(8.0, 16.0))
        .place("b", "b", 1, uniform(5.0, 8.0))
        .place("b", "a", 1, uniform(0.3, 0.9))
        .build()
        .unwrap();
    for seed in 0..2 {
        let fit = Fit::structure(&truth, &simulate(&truth, 5000, seed), None).unwrap();
        let (found, real) = (&fit.graph.places()[0].delay, &truth.places()[0].delay);
        let error = (real.variance() / 5000.0).sqrt();
        assert!((found.mean() - 12.0).abs() < 4.0 * error, "{found}");
    }
}

#[test]
fn a_constant_is_found_between_rounded_stamps() {
    let row = |k: u32| [0.0, 3.85].map(|run| Some((100.37 * f64::from(k) + run).round()));
    let rows: Vec<_> = (0..1000).map(row).collect();
    let graph = EventGraph::builder().input("A").place("A", "B", 0, ());
    let fit = Fit::structure(&graph.build().unwrap(), &rows, None).unwrap();
    let found = &fit.graph.places()[0].delay;
    assert!((found.mean() - 3.85).abs() < 0.02, "{found}");
}

#[test]
fn a_stamp_in_the_wrong_unit_spoils_no_other_row() {
    let mut rows = simulate(&services(&[[30.0; 4]], 0.0), 400, 7);
    rows[200][2] = Some(1.7e18);
    let fit = Fit::line(&STATIONS, &rows, None).unwrap();
    for run in fit.graph.places().iter().filter(|place| place.tokens == 0) {
        assert!((run.delay.mean() - 30.0).abs() < 1.0, "{}", run.delay);
    }
}

#[test]
fn the_numbers_of_classes_and_factors_come_from_the_data() {
    let all = [
        [30.0, 30.0, 30.0, 30.0],
        [30.0, 90.0, 30.0, 40.0],
        [120.0, 90.0, 30.0, 40.0],
    ];
    for (count, loading) in [(1, 0.0), (1, 0.7), (2, 0.0), (3, 0.7)] {
        let rows = simulate(&services(&all[..count], loading), 1200, 3);
        let fit = Fit::line(&STATIONS, &rows, None).unwrap();
        assert_eq!(fit.graph.classes().len(), count);
        let size = 1200.0 / count as f64;
        for (class, means) in fit.graph.classes().iter().zip(all) {
            for (delay, mean) in class.delays.iter().step_by(2).zip(means) {
                assert!((delay.usual.mean() / mean - 1.0).abs() < 4.0 / (200.0 * size).sqrt());
                assert_eq!(delay.loadings.len(), usize::from(loading > 0.0));
                assert!(
                    delay
                        .loadings
                        .iter()
                        .all(|found| (found - loading).abs() < 4.0 / size.sqrt())
                );
            }
        }
        assert!(
            fit.places
                .iter()
                .skip(1)
                .step_by(2)
                .all(|headway| headway.binding == 0.0)
        );
    }
}

#[test]
fn a_constant_is_exact() {
    let rows = [0.0, 10.0, 20.0, 30.0].map(|start| [Some(start), Some(start + 5.0)]);
    let fit = Fit::line(&["A", "B"], &rows, None).unwrap();
    assert_eq!(fit.graph.places()[0].delay.support(), (5.0, 5.0));
}

#[test]
fn known_labels_name_the_classes() {
    let rows = simulate(&services(&[[30.0; 4], [60.0; 4]], 0.0), 300, 4);
    let label = |row: &Row| {
        Some(if row[1].unwrap() - row[0].unwrap() < 43.0 {
            "quick"
        } else {
            "late"
        })
    };
    let mut labels: Vec<_> = rows.iter().map(label).collect();
    labels[..20].fill(None);
    let fit = Fit::line(&STATIONS, &rows, Some(&labels)).unwrap();
    let found = fit
        .graph
        .classes()
        .iter()
        .map(|class| (&*class.name, (class.delays[2].usual.mean() / 10.0).round()));
    assert_eq!(found.collect::<Vec<_>>(), [("late", 6.0), ("quick", 3.0)]);
}

#[test]
fn a_line_finds_a_headway_that_binds() {
    let builder = EventGraph::builder()
        .initial("A", 0.0)
        .place("A", "A", 1, gamma(10.0, 2.0));
    let truth = builder
        .place("A", "B", 0, gamma(20.0, 50.0))
        .place("B", "B", 1, gamma(7.0, 40.0));
    let fit = Fit::line(
        &["A", "B"],
        &simulate(&truth.build().unwrap(), 3000, 5),
        None,
    )
    .unwrap();
    for (place, mean) in fit.graph.places().iter().zip([20.0, 7.0]) {
        assert!(
            (place.delay.mean() / mean - 1.0).abs() < 0.05,
            "{}",
            place.delay
        );
    }
}

#[test]
fn what_a_line_leaves_out_is_counted() {
    let mut rows = simulate(&services(&[[30.0; 4]], 0.0), 200, 6);
    rows[10][2] = None;
    rows[20][4] = rows[20][3].map(|time| time - 1.0);
    rows[199][4] = rows[199][4].map(|time| time + 1e5);
    rows.swap(50, 51);
    rows.insert(100, rows[100].clone());
    let fit = Fit::line(&STATIONS, &rows, None).unwrap();
    let out = fit.left_out;
    assert_eq!(
        [
            out.duplicate_rows,
            out.unpaired,
            out.backward,
            out.pauses,
            out.overtakes,
            out.headways
        ],
        [1, 1, 1, 1, 4, 4]
    );
    assert!(
        fit.graph
            .places()
            .iter()
            .all(|place| place.tokens == 0 && (place.delay.mean() - 30.0).abs() < 1.0)
    );

    let backwards = Fit::line(
        &["E", "D"],
        &rows.iter().map(|row| [row[4], row[3]]).collect::<Vec<_>>(),
        None,
    );
    assert!(
        backwards
            .unwrap_err()
            .to_string()
            .contains("`D` comes before `E`")
    );
    assert!(
        Fit::line(&STATIONS, &rows[..2], None)
            .unwrap_err()
            .to_string()
            .contains("fewer than 3 rows")
    );
}

#[test]
fn the_baselines_follow_their_definitions() {
    let row = |start: f64, first: f64, second: f64| {
        vec![
            Some(start),
            Some(start + first),
            Some(start + first + second),
        ]
    };
    let earlier: Vec<_> = [9.0, 10.0, 11.0]
        .map(|first| row(100.0 * first, first, 30.0))
        .into();
    let later = [
        row(2000.0, 14.0, 66.0),
        row(3000.0, 10.0, 30.0),
        vec![Some(4000.0), Some(4010.0), None],
    ];
    let fit = Fit::line(&["A", "B", "C"], &earlier, None).unwrap();
    let backtest = Backtest::new(&fit.graph, &earlier, &later, &[0, 2]).unwrap();
    assert_eq!((backtest.scored_times(), backtest.scored_rows()), (2, 2));
    assert_eq!(
        (backtest.forward().mean, backtest.interpolation().median),
        (2.0, 3.0)
    );
    assert_eq!(backtest.interpolation().rmse, 18.0_f64.sqrt());
    let sensors = backtest.sensors(false).unwrap();
    assert_eq!(
        (sensors.len(), sensors[0].0, sensors[0].1.rmse),
        (1, 1, 0.0)
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn an_odd_log_gives_an_error_or_finite_estimates(
        steps in prop::collection::vec(prop::array::uniform3(0..4_u8), 0..40),
        units in prop::array::uniform3(prop::sample::select(&[0.0, 1e-200, 1e-9, 1.0, 1e20, 1e95][..])),
        start in prop::sample::select(&[0.0, 1.7e9, -1e20][..]),
    ) {
        let mut times: [f64; 3] = [start; 3];
        let row = |steps: &[u8; 3]| {
            let mut time = times[0];
            for event in 0..3 {
                time = time.max(times[event]) + f64::from(steps[event]) * units[event];
                times[event] = time;
            }
            times.map(Some)
        };
        let rows: Vec<_> = steps.iter().map(row).collect();
        if let Ok(fit) = Fit::line(&STATIONS[..3], &rows, None) {
            let backtest = Backtest::new(&fit.graph, &rows, &rows, &[0, 2]).unwrap();
            prop_assert!(backtest.model(false).unwrap().0.rmse.is_finite());
        }
    }

    #[test]
    fn any_whole_log_gives_a_model_that_runs(graph in any_graph(), rows in 8..120_u32, is_rounded: bool) {
        let mut log = simulate(&graph, rows, rows.into());
        prop_assume!(log.iter().flatten().all(Option::is_some));
        for time in log.iter_mut().flatten().flatten().filter(|_| is_rounded) {
            *time = time.round();
        }
        let fit = Fit::structure(&graph, &log, None).unwrap();
        prop_assert!(simulate(&fit.graph, 5, 0).iter().flatten().flatten().all(|time| time.is_finite()));
        for event in (0..graph.events().len()).filter(|&event| graph.incoming(event).len() > 0) {
            let places = graph.places().iter().zip(&fit.places).filter(|pair| pair.0.to == event);
            prop_assert!((places.map(|pair| pair.1.binding).sum::<f64>() - 1.0).abs() < 1e-9);
        }
    }
}
