//! Classes, factors and hold-ups in the simulator and the moment filter.

use std::assert_matches;

use proptest::prelude::*;
use rand::RngExt;
use umpl_filter::{
    Class, ClassDelay, Distribution, Error, Estimator, EventGraph, HoldUp, MomentFilter, Simulator,
    Status, with_classes,
};

use crate::common::{Graph, Row, any_graph, seeded};

fn run(mean: f64, sd: f64, loading: f64, hold_ups: f64) -> ClassDelay<Distribution> {
    ClassDelay {
        usual: Distribution::normal(mean, sd).unwrap(),
        loadings: vec![loading],
        hold_up: Some(HoldUp {
            probability: hold_ups,
            extra: Distribution::lognormal(30.0, 1.0).unwrap(),
        }),
    }
}

/// Three runs from the input A, in classes of these shares.
fn line(classes: &[(f64, [ClassDelay<Distribution>; 3])]) -> Result<Graph, Error> {
    let builder = EventGraph::builder().input("A").place("A", "B", 0, ());
    let structure = builder
        .place("B", "C", 0, ())
        .place("C", "D", 0, ())
        .build()?;
    let class = |(index, (share, delays)): (usize, &(f64, [_; 3]))| Class {
        name: index.to_string(),
        share: *share,
        delays: delays.to_vec(),
    };
    with_classes(&structure, classes.iter().enumerate().map(class).collect())
}

fn two_services() -> Graph {
    let express = [30.0, 30.0, 40.0].map(|mean| run(mean, 2.0, 0.8, 0.03));
    let stopping = [130.0, 40.0, 50.0].map(|mean| run(mean, 5.0, 0.5, 0.03));
    line(&[(1.0, express), (3.0, stopping)]).unwrap()
}

fn simulate(graph: &Graph, rows: u32) -> Vec<(usize, Row)> {
    let (mut simulator, mut rng) = (Simulator::new(graph).unwrap(), umpl_filter::rng(1));
    let row = |row| {
        let times = simulator
            .step(&[600.0 * f64::from(row)], &mut rng)
            .unwrap()
            .to_vec();
        (simulator.class().unwrap(), times)
    };
    (0..rows).map(row).collect()
}

fn ends(row: &Row) -> [Option<f64>; 4] {
    [row[0], None, None, row[3]]
}

#[test]
fn the_simulator_meets_the_shares_the_correlation_and_the_overall_mean() {
    let (graph, n) = (two_services(), 20_000.0_f64);
    let rows = simulate(&graph, 20_000);
    let express = rows.iter().filter(|row| row.0 == 0).count() as f64 / n;
    assert!((express - 0.25).abs() < 4.0 * (0.25 * 0.75 / n).sqrt());
    let gap = |row: &Row, to: usize| row[to].unwrap() - row[to - 1].unwrap();
    let (mean, law) = (
        rows.iter().map(|row| gap(&row.1, 1)).sum::<f64>() / n,
        &graph.places()[0].delay,
    );
    assert!((law.mean() - (105.0 + 0.03 * 30.0 * 0.5_f64.exp())).abs() < 1e-9);
    assert!((mean - law.mean()).abs() < 4.0 * (law.variance() / n).sqrt());

    let graph = line(&[(
        1.0,
        [0.8, -0.5, 0.0].map(|loading| run(10.0, 1.0, loading, 0.0)),
    )])
    .unwrap();
    let products = simulate(&graph, 20_000)
        .into_iter()
        .map(|(_, row)| (gap(&row, 1) - 10.0) * (gap(&row, 2) - 10.0));
    assert!((products.sum::<f64>() / n + 0.4).abs() < 4.0 * (1.16 / n).sqrt());
}

#[test]
fn one_gaussian_class_gives_the_conditional_normal_law() {
    let (sds, loadings) = ([1.0, 2.0, 3.0], [0.9, 0.6, -0.3]);
    let graph = line(&[(1.0, [0, 1, 2].map(|i| run(50.0, sds[i], loadings[i], 0.0)))]).unwrap();
    let covariance = |i: usize, j: usize| {
        sds[i]
            * sds[j]
            * if i == j {
                1.0
            } else {
                loadings[i] * loadings[j]
            }
    };
    let with_total = |i| (0..3).map(|j| covariance(i, j)).sum::<f64>();
    let total: f64 = (0..3).map(with_total).sum();
    let mut filter = MomentFilter::new(&graph).unwrap().with_places().unwrap();
    let estimate = filter.step(&[Some(0.0), None, None, Some(155.0)]).unwrap();
    for place in 0..3 {
        let expected = 50.0 + 5.0 * with_total(place) / total;
        assert!((estimate.place(place).unwrap().delay - expected).abs() < 1e-4);
    }
    let (lower, upper) = estimate.event(1).unwrap().interval.unwrap();
    let deviation = (1.0 - with_total(0).powi(2) / total).sqrt();
    assert!((upper - lower - 2.0 * 1.644_854 * deviation).abs() < 1e-3);

    filter.step(&[Some(1000.0), None, None, None]).unwrap();
    let risk = filter
        .probability_after(3, 1150.0 + 2.0 * total.sqrt())
        .unwrap();
    assert!((risk - 0.02275).abs() < 1e-4);
}

#[test]
fn intervals_and_surprises_are_calibrated_and_beat_the_overall_laws() {
    let (graph, n) = (two_services(), 3000.0_f64);
    let overall = graph.with_delays(|place| graph.places()[place].delay.clone(), Vec::new());
    let rows = simulate(&graph, 3000);
    let [own, blind] = [graph, overall].map(|graph| {
        let (mut filter, mut sums) = (MomentFilter::new(&graph).unwrap(), [0.0; 3]);
        for (_, row) in &rows {
            let estimate = filter.step(&ends(row)).unwrap();
            let (known, truth) = (estimate.event(1).unwrap(), row[1].unwrap());
            let (lower, upper) = known.interval.unwrap();
            sums[0] += (known.time - truth).abs() / n;
            sums[1] += f64::from((lower..=upper).contains(&truth)) / n;
            sums[2] += f64::from(estimate.event(3).unwrap().surprise.unwrap() > 1.2816) / n;
        }
        sums
    });
    let error = (0.09 / n).sqrt();
    assert!(own[0] < 0.7 * blind[0], "{own:?} {blind:?}");
    // A hold-up that is only possible widens an interval as a Gaussian would.
    assert!((0.9 - 4.0 * error..0.96).contains(&own[1]), "{own:?}");
    assert!((own[2] - 0.1).abs() < 4.0 * error, "{own:?}");
}

#[test]
fn a_great_loss_is_believed_and_shared_by_the_probabilities_of_hold_ups() {
    let builder = EventGraph::builder()
        .input("A")
        .place("A", "B", 0, ())
        .place("B", "C", 0, ());
    let structure = builder
        .place("B", "B", 1, ())
        .place("C", "C", 1, ())
        .build()
        .unwrap();
    let headway = ClassDelay::from(Distribution::constant(60.0).unwrap());
    let delays = vec![
        run(100.0, 3.0, 0.5, 0.03),
        run(100.0, 3.0, 0.5, 0.01),
        headway.clone(),
        headway,
    ];
    let graph = with_classes(
        &structure,
        vec![Class {
            name: "all".into(),
            share: 1.0,
            delays,
        }],
    )
    .unwrap();
    let mut filter = MomentFilter::new(&graph).unwrap().with_places().unwrap();
    filter.step(&[Some(0.0), None, Some(200.0)]).unwrap();
    let estimate = filter.step(&[Some(300.0), None, Some(2500.0)]).unwrap();
    assert_eq!(estimate.event(2).unwrap().status, Status::Observed);
    assert!((estimate.time(1).unwrap() - (400.0 + 0.75 * 2000.0)).abs() < 20.0);
    let headway = estimate.place(2).unwrap();
    assert!(headway.delay == 60.0 && headway.binding < 1e-3);
}

#[test]
fn a_restored_smoother_goes_on_exactly_and_other_loadings_are_another_model() {
    let graph = two_services();
    let build = |graph| {
        MomentFilter::smoother(graph)
            .unwrap()
            .with_places()
            .unwrap()
    };
    let (rows, mut first, mut second) = (simulate(&graph, 40), build(&graph), build(&graph));
    for (_, row) in &rows[..20] {
        first.step(&ends(row)).unwrap();
    }
    let state = first.save().unwrap();
    second.restore(&state).unwrap();
    for (_, row) in &rows[20..] {
        assert_eq!(first.step(&ends(row)), second.step(&ends(row)));
        assert_eq!(first.revised(7), second.revised(7));
    }
    let mut classes = graph.classes().to_vec();
    classes[0].delays[0].loadings[0] = 0.1;
    let other = with_classes(&graph, classes).unwrap();
    assert_eq!(build(&other).restore(&state), Err(Error::ForeignState));
}

#[test]
fn impossible_classes_are_refused() {
    let usual = || [0.5; 3].map(|loading| run(10.0, 1.0, loading, 0.1));
    for (share, delay) in [
        (0.0, run(1.0, 1.0, 0.0, 0.0)),
        (1.0, run(1.0, 1.0, 1.1, 0.0)),
        (1.0, run(1.0, 1.0, f64::NAN, 0.0)),
        (1.0, run(1.0, 1.0, 0.0, 1.0)),
    ] {
        let mut delays = usual();
        delays[1] = delay;
        assert_matches!(
            line(&[(1.0, usual()), (share, delays)]),
            Err(Error::Share { .. }
                | Error::ClassDelay {
                    class: 1,
                    place: 1,
                    ..
                })
        );
    }
    assert!(line(&[]).is_err());
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_graph_with_classes_gets_ordered_finite_estimates(graph in any_graph(), seed: u64) {
        let mut rng = umpl_filter::rng(seed);
        let mut class = |name: &str, scale: f64| {
            let delays = graph.places().iter().map(|place| {
                let (least, most) = place.delay.support();
                let usual = Distribution::uniform(scale * least, scale * most).unwrap();
                ClassDelay { usual, ..run(0.0, 1.0, rng.random_range(-1.0..1.0), 0.02) }
            });
            Class { name: name.into(), share: 1.0, delays: delays.collect() }
        };
        let graph = with_classes(&graph, vec![class("quick", 1.0), class("slow", 2.0)]).unwrap();
        let mut simulator = Simulator::new(&graph).unwrap();
        let mut filter = MomentFilter::smoother(&graph).unwrap().with_places().unwrap();
        for row in 0..30 {
            let inputs = vec![40.0 * f64::from(row); graph.inputs().count()];
            let mut stamps = simulator.step(&inputs, &mut rng).unwrap().to_vec();
            for stamp in &mut stamps {
                *stamp = stamp.filter(|_| rng.random_bool(0.5));
            }
            let estimate = filter.step(&stamps).unwrap();
            for (event, stamp) in stamps.iter().enumerate() {
                prop_assert!(stamp.is_none() || estimate.event(event).is_some() || graph.events()[event].is_input());
                if let Some(known) = estimate.event(event) {
                    let (lower, upper) = known.interval.unwrap();
                    prop_assert!(lower > -1e6 && lower <= known.time && known.time <= upper && upper < 1e6, "{known:?}");
                }
            }
            for found in (0..graph.places().len()).filter_map(|place| estimate.place(place)) {
                prop_assert!(found.delay.abs() < 1e6 && (0.0..=1.0 + 1e-9).contains(&found.binding), "{found:?}");
            }
        }
    }
}
