//! The enclosure against planted truths and cases solved by hand.

use std::assert_matches;

use proptest::prelude::*;
use rand::RngExt;
use umpl_filter::{
    Distribution, Enclosure, Error, Estimate, Estimator, EventGraph, Simulator, Status,
};

use crate::common::{Graph, Row, any_graph, paper_example, seeded, show_only, simulate, uniform};

fn both(graph: &Graph) -> [Enclosure; 2] {
    [Enclosure::new(graph), Enclosure::smoother(graph)].map(Result::unwrap)
}

/// Whether each true time, and each estimate, lies in its interval.
fn holds(estimate: &Estimate, truth: &Row) -> bool {
    truth.iter().enumerate().all(|(event, time)| {
        estimate.event(event).is_none_or(|known| {
            let (lower, upper) = known.interval.unwrap();
            let inside = lower..=upper;
            known.time.is_finite()
                && inside.contains(&known.time)
                && inside.contains(&time.unwrap_or(f64::NEG_INFINITY))
        })
    })
}

fn outliers(estimate: &Estimate, events: usize) -> Vec<usize> {
    let status = |event| estimate.event(event).map(|known| known.status);
    (0..events)
        .filter(|&event| status(event) == Some(Status::Outlier))
        .collect()
}

fn assert_bounds(estimate: &Estimate, event: usize, (lower, upper): (f64, f64)) {
    let found = estimate.event(event).unwrap().interval.unwrap();
    let is_near = |a: f64, b: f64| a == b || (a - b).abs() < 1e-9;
    assert!(
        is_near(found.0, lower) && is_near(found.1, upper),
        "{found:?}"
    );
}

/// The graph with an input, with some delays unbounded, and with its initial times moved or left out.
fn varied(graph: &Graph, origin: Option<f64>, has_tails: bool) -> Graph {
    let mut builder = EventGraph::builder();
    for event in graph.events() {
        builder = builder.event(event.name());
        if let Some(origin) = origin.filter(|_| event.initial().get().is_finite()) {
            builder = builder.initial(event.name(), origin + event.initial().get());
        }
    }
    for (number, place) in graph.places().iter().enumerate() {
        let delay = match number % 5 {
            1 if has_tails => Distribution::exponential(0.3).unwrap(),
            3 if has_tails => Distribution::normal(4.0, 1.0).unwrap(),
            _ => place.delay.clone(),
        };
        let name = |event: usize| graph.events()[event].name();
        builder = builder.place(name(place.from), name(place.to), place.tokens, delay);
    }
    builder
        .input("u")
        .place("u", "1", 0, uniform(0.1, 0.1))
        .build()
        .unwrap()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_true_times_always_lie_inside(
        graph in any_graph(),
        origin in prop_oneof![Just(0.0), Just(-40.0), Just(1.7e9)],
        (has_tails, knows_start, seed) in any::<(bool, bool, u64)>(),
        share in 0.0..1.0,
    ) {
        let mut simulator = Simulator::new(&varied(&graph, Some(origin), has_tails))?;
        let mut rng = umpl_filter::rng(seed);
        let mut enclosures = both(&varied(&graph, knows_start.then_some(origin), has_tails));
        let mut truths = Vec::new();
        for row in 0..30 {
            let input = origin + 8.0 * f64::from(row) + rng.random_range(0.0..20.0);
            let truth = simulator.step(&[input], &mut rng)?.to_vec();
            let stamps: Row = truth.iter().map(|t| t.filter(|_| rng.random_bool(share))).collect();
            truths.insert(0, truth);
            for enclosure in &mut enclosures {
                prop_assert!(holds(enclosure.step(&stamps)?, &truths[0]));
                prop_assert_eq!(enclosure.first_contradiction(), None);
                for back in 1..10 {
                    let is_due = back <= enclosure.lag() && back < truths.len();
                    let revised = enclosure.revised(back).map(|row| holds(row, &truths[back]));
                    prop_assert_eq!(revised, is_due.then_some(true));
                }
            }
        }
    }

    #[test]
    fn any_stamps_give_ordered_bounds_with_no_allocation_and_resume_exactly(
        graph in any_graph(),
        has_tails: bool,
        rows in prop::collection::vec(
            prop::collection::vec(
                prop::option::weighted(0.4, prop_oneof![9 => 0.0..40.0, 1 => -1e99..1e99]),
                7,
            ),
            14,
        ),
    ) {
        let graph = varied(&graph, Some(0.0), has_tails);
        for (mut enclosure, start) in both(&graph).into_iter().zip(both(&graph)) {
            for stamps in &rows {
                let mut resumed = start.clone();
                resumed.restore(&enclosure.save()?)?;
                let allocations = allocation_counter::measure(|| {
                    resumed.step(stamps).unwrap();
                });
                prop_assert_eq!(allocations.count_total, 0);
                let estimate = enclosure.step(stamps)?;
                let times: Row = (0..7).map(|event| estimate.time(event)).collect();
                prop_assert!(holds(estimate, &times));
                for (event, stamp) in stamps.iter().enumerate() {
                    let status = estimate.event(event).map(|known| known.status);
                    prop_assert_eq!(stamp.is_some(), status.is_some_and(|s| s != Status::Estimated));
                }
                prop_assert_eq!(enclosure.revised(2), resumed.revised(2));
                prop_assert_eq!(enclosure.save()?, resumed.save()?);
            }
        }
    }
}

/// A machine that takes 4 to 6 a part, seen 0 to 1 late.
#[test]
fn the_bounds_are_those_found_by_hand() {
    let graph = EventGraph::builder()
        .initial("x", 0.0)
        .place("x", "x", 1, uniform(4.0, 6.0))
        .place("x", "z", 0, uniform(0.0, 1.0))
        .build()
        .unwrap();
    let [mut online, mut smoother] = both(&graph);
    for enclosure in [&mut online, &mut smoother] {
        assert_bounds(enclosure.step(&[None, None]).unwrap(), 0, (4.0, 6.0));
        assert_bounds(enclosure.step(&[None, None]).unwrap(), 1, (8.0, 13.0));
        let third = enclosure.step(&[None, Some(18.5)]).unwrap();
        assert_bounds(third, 0, (17.5, 18.0));
        assert!((third.time(0).unwrap() - 17.75).abs() < 1e-9);
    }
    assert_bounds(smoother.revised(1).unwrap(), 1, (11.5, 13.0));
    assert_bounds(smoother.revised(2).unwrap(), 0, (5.5, 6.0));
    assert_eq!(
        online.restore(&smoother.save().unwrap()),
        Err(Error::ForeignState)
    );
}

/// x2 comes at least 1 after x1, so z is x2 plus 2 to 4 even where x1 is the one that it waited for.
#[test]
fn a_sensor_on_two_events_bounds_the_later_one_from_an_unknown_start() {
    let graph = EventGraph::builder()
        .place("x1", "x2", 0, uniform(1.0, 2.0))
        .place("x2", "x2", 1, uniform(6.0, 12.0))
        .place("x1", "z", 0, uniform(1.0, 4.0))
        .place("x2", "z", 0, uniform(2.0, 4.0));
    let mut enclosure = Enclosure::new(&graph.build().unwrap()).unwrap();
    let estimate = enclosure.step(&[None, None, Some(50.0)]).unwrap();
    assert_bounds(estimate, 0, (f64::NEG_INFINITY, 47.0));
    assert_bounds(estimate, 1, (46.0, 48.0));
}

#[test]
fn unbounded_delays_give_infinite_bounds_and_times_at_the_means() {
    let graph = EventGraph::builder()
        .place("a", "b", 0, Distribution::exponential(0.5).unwrap())
        .place("b", "c", 0, Distribution::normal(3.0, 1.0).unwrap())
        .build()
        .unwrap();
    let mut enclosure = Enclosure::new(&graph).unwrap();
    let ahead = enclosure.step(&[Some(10.0), None, None]).unwrap();
    assert_bounds(ahead, 1, (10.0, f64::INFINITY));
    assert_bounds(ahead, 2, (f64::NEG_INFINITY, f64::INFINITY));
    assert_eq!([ahead.time(1), ahead.time(2)], [Some(12.0), Some(15.0)]);
    let behind = enclosure.step(&[None, None, Some(30.0)]).unwrap();
    assert_eq!([behind.time(0), behind.time(1)], [Some(25.0), Some(27.0)]);
}

/// An input, then three machines with a sensor on each of the first two: u, a, b, c, za and zb.
fn line() -> Graph {
    let mut line = EventGraph::builder().input("u");
    for (from, to) in [("u", "a"), ("a", "b"), ("b", "c")] {
        line = line
            .place(from, to, 0, uniform(3.0, 6.0))
            .place(to, to, 1, uniform(6.0, 10.0))
            .initial(to, 0.0);
    }
    let sensor = || uniform(0.0, 2.0);
    line.place("a", "za", 0, sensor())
        .place("b", "zb", 0, sensor())
        .build()
        .unwrap()
}

#[test]
fn a_glitch_is_flagged_alone_and_leaves_no_trace() {
    let graph = line();
    for (event, error) in [
        (0, 1e6),
        (0, -1e6),
        (4, 1e6),
        (4, -50.0),
        (5, 40.0),
        (5, -1e9),
    ] {
        for (mut enclosure, mut clean) in both(&graph).into_iter().zip(both(&graph)) {
            for (row, truth) in simulate(&graph, 40, 1).iter().enumerate() {
                let mut stamps = show_only(truth, &[0, 4, 5]);
                let expected = clean.step(&stamps).unwrap();
                stamps[event] = stamps[event].map(|t| if row == 10 { t + error } else { t });
                let estimate = enclosure.step(&stamps).unwrap();
                assert!(holds(estimate, truth), "{event} {error} {row}");
                assert_eq!(
                    outliers(estimate, 6),
                    Vec::from_iter((row == 10).then_some(event))
                );
                for hidden in (1..4).filter(|_| row > 20) {
                    let bounds = expected.event(hidden).unwrap().interval.unwrap();
                    assert_bounds(estimate, hidden, bounds);
                }
            }
            assert_eq!(enclosure.first_contradiction(), Some(11));
        }
    }
}

#[test]
fn a_wrong_stamp_that_shows_only_later_does_not_poison_the_rows_after_that() {
    let graph = paper_example(1.0, 0.0);
    let mut shown_later = 0;
    for seed in 0..300 {
        let mut enclosure = Enclosure::new(&graph).unwrap();
        let error = if seed % 2 == 0 { 7.0 } else { -7.0 };
        for (row, truth) in (1..).zip(simulate(&graph, 30, seed)) {
            let mut stamps = show_only(&truth, &[3]);
            stamps[3] = stamps[3].map(|t| if row == 10 { t + error } else { t });
            let is_known = enclosure
                .first_contradiction()
                .is_some_and(|first| row > first + 1);
            let estimate = enclosure.step(&stamps).unwrap();
            assert!(!is_known || holds(estimate, &truth), "{seed} {row}");
        }
        shown_later += usize::from(enclosure.first_contradiction() > Some(10));
    }
    assert!(shown_later > 10, "{shown_later}");
}

#[test]
fn a_lasting_delay_is_followed_from_its_third_stamp() {
    let graph = paper_example(1.0, 0.0);
    for (delay, every) in [(500.0, 1), (-500.0, 1), (1.7e9, 1), (5000.0, 12)] {
        for mut enclosure in both(&graph) {
            for (row, mut truth) in simulate(&graph, 90, 2).into_iter().enumerate() {
                for time in truth.iter_mut().flatten().filter(|_| row >= 12) {
                    *time += delay;
                }
                let stamps = show_only(&truth, if row % every == 0 { &[3] } else { &[] });
                let estimate = enclosure.step(&stamps).unwrap();
                if !(12..12 + 2 * every).contains(&row) {
                    assert!(holds(estimate, &truth), "{delay} {row}");
                    assert_eq!(outliers(estimate, 4), [0_usize; 0]);
                    let (lower, upper) = estimate.event(1).unwrap().interval.unwrap();
                    assert!(row % every > 0 || upper - lower < 2.001, "{delay} {row}");
                }
            }
        }
    }
}

#[test]
fn a_huge_token_count_is_refused() {
    let graph = EventGraph::builder().place("a", "a", u32::MAX, uniform(1.0, 2.0));
    let refusal = Enclosure::smoother(&graph.build().unwrap());
    assert_matches!(refusal, Err(Error::TooLarge { .. }));
}
