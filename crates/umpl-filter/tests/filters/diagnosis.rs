//! Incidents and losses, against faults that are planted in a plain simulation.

use proptest::prelude::*;
use rand::RngExt;
use umpl_filter::{
    Class, ClassDelay, Diagnosis, Distribution, Estimator, EventGraph, HoldUp, Incident,
    MomentFilter, Simulator, with_classes,
};

use crate::common::{Graph, Row, any_graph, seeded, uniform};

/// A row, a place and the time that is added to its delay.
type Fault = (usize, usize, f64);

fn normal(mean: f64, sd: f64) -> Distribution {
    Distribution::normal(mean, sd).unwrap()
}

/// Four machines with these times of work, and room for two parts between each two. Place 3m is the
/// work of machine m, from `s{m}` to `d{m}`, and the next leads to it.
fn line(work: impl Fn(usize) -> Distribution) -> Graph {
    let mut builder = EventGraph::builder().input("in");
    let mut before = "in".to_owned();
    for m in 0..4 {
        let (start, done) = (format!("s{m}"), format!("d{m}"));
        builder = builder
            .place(&start, &done, 0, work(m))
            .place(&before, &start, 0, uniform(0.1, 0.2))
            .place(&done, &start, 1, uniform(0.1, 0.2));
        before = done;
    }
    for m in 0..3 {
        let (later, start) = (format!("d{}", m + 1), format!("s{m}"));
        builder = builder.place(&later, &start, 3, uniform(0.1, 0.2));
    }
    builder.build().unwrap()
}

/// Work that is bounded, normal, skewed and long-tailed, and longest on machine 1.
fn lines() -> [Graph; 4] {
    let mean = |m: usize| [5.0, 8.0, 4.0, 6.0][m];
    [
        line(|m| uniform(mean(m) - 2.0, mean(m) + 2.0)),
        line(|m| normal(mean(m), 1.0)),
        line(|m| Distribution::gamma(4.0, mean(m) / 4.0).unwrap()),
        line(|m| Distribution::lognormal(mean(m), 0.3).unwrap()),
    ]
}

/// Two branches that join, with a queue at `a` and at the join.
fn tree() -> Graph {
    let places = [
        ("left", "a", 0, 5.0),
        ("a", "b", 0, 6.0),
        ("right", "c", 0, 7.0),
        ("c", "d", 0, 5.0),
        ("b", "join", 0, 3.0),
        ("d", "join", 0, 3.0),
        ("join", "out", 0, 4.0),
        ("a", "a", 1, 7.0),
        ("join", "join", 1, 6.0),
    ];
    let mut builder = EventGraph::builder().input("left").input("right");
    for (from, to, tokens, mean) in places {
        builder = builder.place(from, to, tokens, normal(mean, 0.6));
    }
    builder.build().unwrap()
}

/// Every input comes each `period`.
fn simulate(graph: &Graph, rows: usize, period: f64, faults: &[Fault]) -> Vec<Row> {
    let mut rng = umpl_filter::rng(1);
    let mut log: Vec<Row> = Vec::new();
    for row in 0..rows {
        log.push(vec![None; graph.events().len()]);
        for input in graph.inputs() {
            log[row][input] = Some(period * row as f64);
        }
        for &event in graph.firing_order() {
            let places = graph.places().iter().enumerate();
            for (number, place) in places.filter(|(_, place)| place.to == event) {
                let own = faults.iter().filter(|f| (f.0, f.1) == (row, number));
                let delay = place.delay.sample(&mut rng) + own.map(|f| f.2).sum::<f64>();
                let earlier = row.checked_sub(place.tokens as usize);
                let ready = earlier.and_then(|row| log[row][place.from]);
                let times = ready.map(|time| time + delay).into_iter();
                log[row][event] = times.chain(log[row][event]).reduce(f64::max);
            }
        }
    }
    log
}

/// No names at all show every event.
fn shown(graph: &Graph, log: &[Row], names: &[&str]) -> Vec<Row> {
    let is_shown = |event: usize| names.is_empty() || names.contains(&graph.events()[event].name());
    let hide = |row: &Row| {
        (0..row.len())
            .map(|e| row[e].filter(|_| is_shown(e)))
            .collect()
    };
    log.iter().map(hide).collect()
}

fn diagnose(graph: &Graph, log: &[Row], lag: usize) -> (Vec<(usize, Incident)>, Diagnosis) {
    let filter = MomentFilter::with_lag(graph, lag).unwrap();
    let (mut filter, mut estimates) = (filter.with_places().unwrap(), Vec::new());
    for (row, stamps) in log.iter().enumerate() {
        estimates.push(filter.step(stamps).unwrap().clone());
        for back in (1..=lag.min(row)).filter(|&back| back == lag || row + 1 == log.len()) {
            estimates[row - back] = filter.revised(back).unwrap().clone();
        }
    }
    let (mut diagnosis, mut found) = (Diagnosis::new(graph).unwrap(), Vec::new());
    for (row, (stamps, estimate)) in log.iter().zip(&estimates).enumerate() {
        let incidents = diagnosis.step(stamps, estimate).unwrap();
        found.extend(incidents.iter().map(|incident| (row, incident.clone())));
    }
    (found, diagnosis)
}

/// Each incident as its row and ends.
fn named(graph: &Graph, found: &[(usize, Incident)]) -> Vec<String> {
    let name = |event: usize| graph.events()[event].name();
    let ends =
        |(row, i): &(_, Incident)| format!("{row} {} {}", name(i.since.event), name(i.event));
    found.iter().map(ends).collect()
}

#[test]
fn a_stop_of_a_line_with_no_input_is_lost_time() {
    let graph = EventGraph::builder().initial("a", 0.0);
    let graph = graph
        .place("a", "a", 1, normal(10.0, 1.0))
        .place("a", "b", 0, normal(5.0, 1.0));
    let graph = graph.build().unwrap();
    for (stop, lag) in [(6.0, 3), (20.0, 3), (1000.0, 3), (1000.0, 0)] {
        let start = |row: u8| 10.0 * f64::from(row) + if row > 4 { stop } else { 0.0 };
        let log: Vec<_> = (1..14)
            .map(|row| vec![Some(start(row)), Some(start(row) + 5.0)])
            .collect();
        let diagnosis = diagnose(&graph, &log, lag).1;
        let lost = diagnosis.losses()[0].lost();
        assert!((lost - stop).abs() < 1.0, "{stop}, {lag}: {lost}");
    }
}

#[test]
fn a_mistyped_input_wins_no_time_back() {
    let graph = EventGraph::builder()
        .input("a")
        .place("a", "b", 0, normal(60.0, 2.0));
    let rows = [
        (0.0, 60.0),
        (200.0, 265.0),
        (4000.0, 460.0),
        (600.0, 660.0),
        (800.0, 860.0),
    ];
    let log = rows.map(|(a, b)| vec![Some(a), Some(b)]);
    let diagnosis = diagnose(&graph.build().unwrap(), &log, 3).1;
    assert!((diagnosis.losses()[0].lost() - 5.0).abs() < 1e-9);
}

#[test]
fn a_late_stamp_behind_constants_is_infinitely_surprising() {
    let graph = EventGraph::builder()
        .input("a")
        .place("a", "b", 0, uniform(0.1, 0.1));
    let graph = graph.place("b", "c", 0, uniform(0.2, 0.2)).build().unwrap();
    let found = diagnose(&graph, &[vec![Some(0.0), None, Some(1.3)]], 0).0;
    assert_eq!(found[0].1.surprise, f64::INFINITY);
}

#[test]
fn each_breakdown_is_one_incident_on_its_place_or_span() {
    let faults = [
        (50, 0, 90.0),
        (150, 6, 200.0),
        (156, 9, 80.0),
        (299, 3, 100.0),
    ];
    let views: [(&[&str], _); 3] = [
        (&[], ["50 s0 d0", "150 s2 d2", "156 s3 d3", "299 s1 d1"]),
        (
            &["in", "d1", "d3"],
            ["50 in d1", "150 d1 d3", "156 d1 d3", "299 in d1"],
        ),
        (
            &["in", "d3"],
            ["50 in d3", "150 in d3", "156 in d3", "299 in d3"],
        ),
    ];
    for (law, graph) in lines().iter().enumerate() {
        for (period, lag) in [(9.0, 0), (9.0, 9), (40.0, 9)] {
            let log = simulate(graph, 300, period, &faults);
            for (names, expected) in views {
                let (found, _) = diagnose(graph, &shown(graph, &log, names), lag);
                let case = format!("law {law}, period {period}, lag {lag}, {names:?}");
                assert_eq!(named(graph, &found), expected, "{case}");
                for ((_, incident), fault) in found.iter().zip(faults) {
                    assert_eq!(incident.is_place, names.is_empty());
                    // A queue of three parts can absorb or add that much work.
                    let slack = if incident.is_place { 12.0 } else { 30.0 };
                    assert!(
                        (incident.excess - fault.2).abs() < slack,
                        "{case}: {incident:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_fault_before_a_join_names_both_branches_unless_a_stamp_tells() {
    let graph = tree();
    let log = simulate(&graph, 200, 9.0, &[(40, 1, 30.0), (120, 2, 30.0)]);
    let (found, _) = diagnose(&graph, &log, 7);
    assert_eq!(named(&graph, &found), ["40 a b", "120 right c"]);
    assert!(found.iter().all(|(_, found)| found.or_since.is_empty()));

    let (found, _) = diagnose(&graph, &shown(&graph, &log, &["left", "right", "out"]), 7);
    assert_eq!(found.iter().map(|at| at.0).collect::<Vec<_>>(), [40, 120]);
    for (_, incident) in found {
        let all = incident.or_since.iter().chain([&incident.since]);
        assert_eq!(all.filter(|since| since.rows_back == 0).count(), 2);
    }
}

#[test]
fn a_hidden_delay_that_two_sensors_see_is_one_incident() {
    let graph = EventGraph::builder()
        .input("in")
        .place("in", "a", 0, normal(5.0, 0.5))
        .place("a", "b", 0, normal(5.0, 0.5))
        .place("b", "late", 0, normal(0.0, 0.1))
        .place("a", "early", 0, normal(0.0, 0.1))
        .place("a", "a", 1, normal(6.0, 0.5))
        .build()
        .unwrap();
    let log = simulate(
        &graph,
        100,
        8.0,
        &[(20, 0, 30.0), (60, 1, 30.0), (80, 3, 30.0)],
    );
    let (found, _) = diagnose(&graph, &shown(&graph, &log, &["in", "early", "late"]), 7);
    assert_eq!(named(&graph, &found), ["20 in early", "60 early late"]);
}

#[test]
fn a_wrong_stamp_that_its_row_refutes_loses_no_time() {
    for graph in lines() {
        let mut log = simulate(&graph, 100, 12.0, &[]);
        let done = graph.index_of("d1").unwrap();
        for (row, error) in [(30, 500.0), (70, -500.0)] {
            log[row][done] = log[row][done].map(|time| time + error);
        }
        let (found, diagnosis) = diagnose(&graph, &log, 9);
        assert_eq!(found, []);
        assert!(
            diagnosis
                .losses()
                .iter()
                .all(|loss| loss.lost().abs() < 250.0)
        );
    }
}

/// At most ½ is expected in each log, so their total is within 3 deviations of that Poisson count.
#[test]
fn clean_logs_give_few_incidents() {
    let (mut logs, mut alarms) = (0.0, 0.0);
    let mut rng = umpl_filter::rng(2);
    for graph in lines().into_iter().chain([tree()]) {
        let log = simulate(&graph, 5000, 9.0, &[]);
        let mut holed = log.clone();
        for stamp in holed.iter_mut().flatten() {
            *stamp = stamp.filter(|_| rng.random_bool(0.4));
        }
        let ends = shown(&graph, &log, &["in", "d3", "left", "right", "out"]);
        let mut sparse = shown(&graph, &log, &["in", "left", "right"]);
        for row in (0..log.len()).step_by(20) {
            sparse[row].clone_from(&ends[row]);
        }
        for log in [log, holed, ends, sparse] {
            logs += 1.0;
            alarms += diagnose(&graph, &log, 0).0.len() as f64;
        }
    }
    assert!(
        alarms <= 0.5 * logs + 3.0 * f64::sqrt(0.5 * logs),
        "{alarms}"
    );
}

/// Express and stopping trains over five sections, with correlated runs and rare long hold-ups.
fn railway(hold_ups: f64) -> Graph {
    let mut builder = EventGraph::builder().input("0");
    for section in 0..5 {
        builder = builder.place(&section.to_string(), &(section + 1).to_string(), 0, ());
    }
    let class = |name: &str, run| {
        let delay = ClassDelay {
            usual: Distribution::lognormal(run, 0.05).unwrap(),
            loadings: vec![0.7],
            hold_up: Some(HoldUp {
                probability: hold_ups,
                extra: Distribution::lognormal(20.0, 1.0).unwrap(),
            }),
        };
        Class {
            name: name.into(),
            share: 0.5,
            delays: vec![delay; 5],
        }
    };
    let classes = vec![class("express", 40.0), class("stopping", 120.0)];
    with_classes(&builder.build().unwrap(), classes).unwrap()
}

fn trains(graph: &Graph, rows: u32) -> Vec<(usize, Row)> {
    let (mut simulator, mut rng) = (Simulator::new(graph).unwrap(), umpl_filter::rng(3));
    let train = |row| {
        let times = simulator.step(&[f64::from(row) * 300.0], &mut rng);
        let times = times.unwrap().to_vec();
        (simulator.class().unwrap(), times)
    };
    (0..rows).map(train).collect()
}

#[test]
fn classes_factors_and_hold_ups_give_few_incidents() {
    for (graph, expected) in [(railway(0.0), 3.0 * 0.5), (railway(0.05), 3.0 * 5.0)] {
        let mut alarms = 0.0;
        let log: Vec<_> = trains(&graph, 4000).into_iter().map(|t| t.1).collect();
        for names in [&[][..], &["0", "5"], &["0", "2", "5"]] {
            alarms += diagnose(&graph, &shown(&graph, &log, names), 0).0.len() as f64;
        }
        assert!(alarms <= expected + 3.0 * f64::sqrt(expected), "{alarms}");
    }
}

#[test]
fn an_express_that_runs_one_section_like_a_stopping_train_lost_time_there() {
    let graph = railway(0.0);
    let (classes, mut log): (Vec<_>, Vec<_>) = trains(&graph, 100).into_iter().unzip();
    let express = classes.iter().position(|&class| class == 0).unwrap();
    for stamp in log[express][2..].iter_mut().flatten() {
        *stamp += 80.0;
    }
    let (found, diagnosis) = diagnose(&graph, &log, 0);
    assert_eq!(named(&graph, &found), [format!("{express} 1 2")]);
    assert!((found[0].1.excess - 80.0).abs() < 8.0);
    // The runs differ from their class's median by 4.5 or so, and so 100 of them by 45.
    let lost = |place: usize| diagnosis.losses()[place].lost();
    assert!((0..5).all(|place| lost(place).abs() < 80.0 + 4.0 * 45.0));
}

#[test]
fn losses_add_up_to_the_time_beyond_the_medians_and_blame_the_bottleneck() {
    for graph in lines() {
        let log = simulate(&graph, 2000, 9.0, &[]);
        let exit = graph.index_of("d3").unwrap();
        let run = graph.places().iter().filter(|place| place.tokens == 0);
        let usual: f64 = run.map(|place| place.delay.quantile(0.5)).sum();
        let beyond = |row: &Row| row[exit].unwrap() - row[0].unwrap() - usual;
        let total: f64 = log.iter().map(beyond).sum();
        for names in [&[][..], &["in", "d3"]] {
            let (_, diagnosis) = diagnose(&graph, &shown(&graph, &log, names), 9);
            let losses = diagnosis.losses();
            let lost: f64 = losses.iter().map(umpl_filter::Loss::lost).sum();
            assert!((lost / total - 1.0).abs() < 1e-6, "{lost} of {total}");
            assert!(
                losses[3].lost() > 0.5 * total,
                "{names:?} {:?} of {total}",
                losses[3]
            );
            assert_eq!(losses[3].stamped, 2000 * u64::from(names.is_empty()));
        }
    }
}

#[test]
fn a_queue_is_blamed_on_the_slow_place_and_not_on_where_it_stands() {
    let graph = line(|_| normal(5.0, 0.3));
    let slow: Vec<_> = (100..140).map(|row| (row, 9, 6.0)).collect();
    let (_, diagnosis) = diagnose(&graph, &simulate(&graph, 300, 7.0, &slow), 9);
    let (slow, entrance) = (diagnosis.losses()[9], diagnosis.losses()[1]);
    assert!(
        (slow.overrun - 240.0).abs() < 4.0 * 0.3 * 300_f64.sqrt(),
        "{slow:?}"
    );
    assert!(entrance.queue > 10.0 * slow.overrun && entrance.lost() < 0.01 * entrance.queue);
    let caused: f64 = diagnosis.losses().iter().map(|loss| loss.caused).sum();
    assert!(slow.caused > 0.9 * caused, "{slow:?} of {caused}");
}

#[test]
fn the_backlog_of_a_breakdown_is_booked_there_and_not_on_the_bottleneck_that_clears_it() {
    let graph = line(|m| normal([5.0, 8.0, 4.0, 6.0][m], 0.3));
    let cost = |faults: &[Fault]| -> (Vec<Row>, f64) {
        let log = simulate(&graph, 400, 9.0, faults);
        let exit = graph.index_of("d3").unwrap();
        let exits = log.iter().map(|row| row[exit].unwrap()).sum();
        (log, exits)
    };
    let ((_, without), (log, with)) = (cost(&[]), cost(&[(50, 6, 200.0)]));
    for names in [&[][..], &["in", "d1", "d2", "d3"]] {
        let lost = diagnose(&graph, &shown(&graph, &log, names), 9).1.losses()[6].lost();
        let true_cost = with - without;
        // The short queues inside the line, which the backlog keeps full, stay with the bottleneck.
        assert!(
            (0.8..1.02).contains(&(lost / true_cost)),
            "{names:?}: {lost} of {true_cost}"
        );
    }
}

#[test]
fn a_breakdown_in_the_last_row_counts_though_nothing_bears_it_out() {
    let [graph, ..] = lines();
    let (found, diagnosis) = diagnose(&graph, &simulate(&graph, 20, 30.0, &[(19, 9, 500.0)]), 9);
    assert!(found.len() == 1 && found[0].1.is_outlier);
    assert!((diagnosis.losses()[9].overrun - 500.0).abs() < 4.0 * 1.16 * 20_f64.sqrt());
}

#[test]
fn the_wait_at_a_join_for_a_late_input_is_that_input_s() {
    let one = || Distribution::constant(1.0).unwrap();
    let join = EventGraph::builder().input("a").input("b");
    let join = join.place("a", "j", 0, one()).place("b", "j", 0, one());
    let log = [vec![Some(0.0), Some(10.0), Some(11.0)]];
    let (found, diagnosis) = diagnose(&join.build().unwrap(), &log, 0);
    assert_eq!(found, []);
    assert_eq!(diagnosis.losses()[0].queue, 10.0);
    assert_eq!(diagnosis.losses()[1].caused, 1.0);
    assert_eq!(diagnosis.waits_for_inputs(), [0.0, 9.0, 0.0]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_stamps_give_finite_answers(
        graph in any_graph(),
        log in prop::collection::vec(prop::collection::vec(prop::option::of(0.0..99.0), 6), 1..20),
    ) {
        let (found, diagnosis) = diagnose(&graph, &log, 2);
        for (_, incident) in found {
            prop_assert!(incident.excess.is_finite() && incident.excess > 0.0, "{incident:?}");
            prop_assert!(incident.surprise > 3.0);
        }
        let sum = |of: fn(&umpl_filter::Loss) -> f64| diagnosis.losses().iter().map(of).sum::<f64>();
        let blamed = sum(|loss| loss.caused) + diagnosis.waits_for_inputs().iter().sum::<f64>();
        prop_assert!((blamed - sum(|loss| loss.queue)).abs() < 1e-6);
        prop_assert!(sum(|loss| loss.overrun).is_finite());
    }
}
