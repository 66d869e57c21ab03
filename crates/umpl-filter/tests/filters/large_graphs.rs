//! Many events and many tokens: what is taken, and what is refused.

use std::assert_matches;

use proptest::prelude::*;
use umpl_filter::{
    Backtest, Class, Diagnosis, Distribution, Enclosure, Error, Estimate, Estimator, EventGraph,
    ExpectationFilter, ExpectedCycleTime, Fit, MomentFilter, ParticleFilter, RandomMax, rng,
    tune_factors, with_classes,
};

use crate::common::plants::{FAMILIES, LAYOUTS, Layout, Plant};
use crate::common::{Graph, Row, seeded, simulate, uniform};

/// The graph beside so many events that have nothing to do with it that its covariance is tiled.
fn crowded(graph: &Graph) -> Graph {
    let (events, mut builder) = (graph.events(), EventGraph::builder());
    for event in events {
        builder = match (event.is_input(), event.initial().get()) {
            (true, _) => builder.input(event.name()),
            (_, f64::NEG_INFINITY) => builder.event(event.name()),
            (_, time) => builder.initial(event.name(), time),
        };
    }
    for place in graph.places() {
        let [from, to] = [place.from, place.to].map(|event| events[event].name());
        builder = builder.place(from, to, place.tokens, place.delay.clone());
    }
    // Its delay is 0, so that the typical deviation and delay stay as they were.
    let idle = builder.initial("idle", 0.0);
    idle.place("idle", "idle", 400, uniform(0.0, 0.0))
        .build()
        .unwrap()
}

/// A quick and a slow class.
fn in_classes(graph: &Graph) -> Graph {
    let class = |name: &str, pace: f64| {
        let delays = graph.places().iter().map(|place| {
            let mean = pace * place.delay.mean();
            uniform(0.6 * mean, 1.4 * mean).into()
        });
        Class {
            name: name.into(),
            share: 1.0,
            delays: delays.collect(),
        }
    };
    with_classes(graph, vec![class("quick", 0.9), class("slow", 1.1)]).unwrap()
}

/// The greatest difference in a time or the end of an interval, in widths of that interval.
fn distance(a: &Estimate, b: &Estimate, events: usize) -> f64 {
    let pairs = (0..events).map(|event| [a, b].map(|estimate| estimate.event(event)));
    let gaps = pairs.filter(|pair| *pair != [None; 2]).flat_map(|pair| {
        let [a, b] = pair.map(Option::unwrap);
        let [ends, others] = [a, b].map(|known| known.interval.unwrap());
        [a.time - b.time, ends.0 - others.0, ends.1 - others.1]
            .map(|gap| gap.abs() / (ends.1 - ends.0 + 1e-6))
    });
    gaps.fold(0.0, f64::max)
}

#[test]
fn unrelated_events_change_no_estimate() {
    for (layout, seed) in LAYOUTS.into_iter().zip(0..) {
        let plant = Plant::new(layout, 7, FAMILIES[0].1, 2.0, seed);
        let (small, large) = (&plant.model, &crowded(&plant.model));
        let classed = [small, large].map(in_classes);
        for graphs in [[small, large], classed.each_ref()] {
            let [mut whole, mut tiled] =
                graphs.map(|graph| MomentFilter::with_lag(graph, 2).unwrap());
            let (events, mut total) = (small.events().len(), 0.0);
            for (_, stamps) in plant.run(40, 0.2, seed) {
                let padded = [&stamps[..], &[None]].concat();
                let online = (whole.step(&stamps).unwrap(), tiled.step(&padded).unwrap());
                total += distance(online.0, online.1, events);
                if let Some((a, b)) = whole.revised(2).zip(tiled.revised(2)) {
                    total += distance(a, b, events);
                }
            }
            // Each correlation that is dropped is under 0.001.
            assert!(total / 80.0 < 2e-3, "{layout:?}: {total}");
        }
    }
}

#[test]
fn slight_delays_are_revised_once_a_vast_doubt_before_them_is_settled() {
    let normal = |mean, sd| Distribution::normal(mean, sd).unwrap();
    let graph = EventGraph::builder()
        .input("in")
        .place("in", "start", 0, normal(1e6, 1e5))
        .place("start", "a", 0, normal(60.0, 3.0))
        .place("a", "b", 0, normal(60.0, 3.0))
        .place("start", "told", 1, uniform(0.0, 0.0))
        .build()
        .unwrap();
    let graph = crowded(&graph);
    let filter = MomentFilter::with_lag(&graph, 2).unwrap();
    let mut filter = filter.with_places().unwrap();
    for (input, event, stamp) in [(0.0, "b", 1e6 + 132.0), (1e7, "told", 1e6)] {
        let mut stamps = vec![None; graph.events().len()];
        (stamps[0], stamps[number(&graph, event)]) = (Some(input), Some(stamp));
        filter.step(&stamps).unwrap();
    }
    // Two like delays share the 12 that they took over their means.
    for place in [1, 2] {
        let delay = filter.revised(1).unwrap().place(place).unwrap().delay;
        assert!((delay - 66.0).abs() < 0.1, "{delay}");
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_tiled_filter_goes_on_exactly_from_its_saved_state(layout in 0..4_usize, seed: u64) {
        let plant = Plant::new(LAYOUTS[layout], 40, FAMILIES[3].1, 2.0, seed);
        let build = || MomentFilter::with_lag(&plant.model, 2)?.with_places();
        let (mut first, mut second, log) = (build()?, build()?, plant.run(12, 0.2, seed));
        for (_, stamps) in &log[..6] {
            first.step(stamps)?;
        }
        second.step(&log[0].1)?;
        second.restore(&first.save()?)?;
        for (_, stamps) in &log[6..] {
            prop_assert_eq!(first.step(stamps)?, second.step(stamps)?);
            prop_assert_eq!(first.revised(2), second.revised(2));
        }
    }
}

/// The bytes of a saved state stand for the covariances that a row works on.
#[test]
fn the_state_of_a_line_or_a_tree_grows_with_its_size() {
    for layout in [Layout::Line, Layout::Tree] {
        let [short, long] = [300, 1200].map(|machines| {
            let plant = Plant::new(layout, machines, FAMILIES[0].1, 2.0, 1);
            let mut filter = MomentFilter::new(&plant.model).unwrap();
            for (_, stamps) in plant.run(12, 0.0, 1) {
                filter.step(&stamps).unwrap();
            }
            filter.save().unwrap().len()
        });
        // A disputed row saves two tracks. The square would be 16.
        assert!(long < 10 * short, "{layout:?}: {short}, {long}");
    }
}

#[test]
fn ten_thousand_events_get_intervals_that_cover() {
    let plant = Plant::new(Layout::Line, 7500, FAMILIES[0].1, 2.0, 1);
    let mut filter = MomentFilter::new(&plant.model).unwrap();
    let log = plant.run(4, 0.0, 1);
    for (_, stamps) in &log[..3] {
        filter.step(stamps).unwrap();
    }
    let ((times, stamps), estimate) = (&log[3], filter.step(&log[3].1).unwrap());
    let covers = |&event: &usize| {
        let (lower, upper) = estimate.event(event).unwrap().interval.unwrap();
        stamps[event].is_none() && (lower..=upper).contains(&times[event])
    };
    let share = (0..times.len()).filter(covers).count() as f64 / 7500.0;
    assert!((0.87..0.93).contains(&share), "{share}");
}

/// A shuttle that is out for about `tokens` departures, and a sensor that watches it leave.
fn fleet(tokens: u32) -> Graph {
    let away = 10.0 * f64::from(tokens);
    EventGraph::builder()
        .initial("leave", 0.0)
        .place("leave", "leave", 1, uniform(8.0, 12.0))
        .place("leave", "leave", tokens, uniform(away - 5.0, away + 5.0))
        .place("leave", "seen", 0, uniform(0.0, 2.0))
        .build()
        .unwrap()
}

#[test]
fn every_estimator_follows_a_fleet_of_ten_thousand() {
    let graph = fleet(10_000);
    let estimators: [Box<dyn Estimator>; 4] = [
        Box::new(MomentFilter::smoother(&graph).unwrap()),
        Box::new(ExpectationFilter::new(&graph).unwrap()),
        Box::new(Enclosure::new(&graph).unwrap()),
        Box::new(ParticleFilter::new(&graph, 100, &mut rng(0)).unwrap()),
    ];
    for mut estimator in estimators {
        for row in simulate(&graph, 20, 0) {
            let time = estimator.step(&[None, row[1]]).unwrap().time(0).unwrap();
            assert!((time - row[0].unwrap()).abs() <= 2.0);
        }
    }
}

#[test]
fn the_most_tokens_are_refused_or_cost_nothing() {
    let graph = fleet(u32::MAX);
    let rows: Vec<Row> = (0..9).map(|k| vec![Some(10.0 * f64::from(k)); 2]).collect();
    let allocated = allocation_counter::measure(|| {
        for error in [
            MomentFilter::smoother(&graph).err(),
            Enclosure::smoother(&graph).err(),
            ParticleFilter::smoother(&graph, 100, &mut rng(0)).err(),
            ExpectedCycleTime::simulate(&graph, u64::MAX, &mut rng(0)).err(),
            tune_factors(&graph, &rows, &[1]).err(),
            Backtest::new(&graph, &rows, &rows, &[1])
                .unwrap()
                .model(false)
                .err(),
        ] {
            assert!(matches!(error, Some(Error::TooLarge { .. })), "{error:?}");
        }
        let fit = Fit::structure(&graph, &rows, None);
        assert_matches!(fit, Err(Error::TooFewRows { .. }));
        let many = ParticleFilter::new(&fleet(2), usize::MAX, &mut rng(0));
        assert_matches!(many, Err(Error::ParticleCount { .. }));
        let mut diagnosis = Diagnosis::new(&graph).unwrap();
        for row in &rows {
            assert_eq!(diagnosis.step(row, &Estimate::default()), Ok(&[][..]));
        }
    });
    assert!(allocated.bytes_max < 1 << 20);
}

#[test]
fn a_number_that_is_no_event_is_refused() {
    let (graph, rows) = (fleet(2), [[Some(1.0), Some(2.0)]]);
    let unknown = Some(Error::UnknownEvent {
        found: 2,
        events: 2,
    });
    assert_eq!(tune_factors(&graph, &rows, &[2]).err(), unknown);
    assert_eq!(Backtest::new(&graph, &rows, &rows, &[2]).err(), unknown);
}

#[test]
fn a_wide_maximum_of_uniform_delays_has_its_closed_form() {
    // With delays uniform on [0, j] for j up to n, P(z ≤ t) is t^(n − k) k!/n! between k and k + 1.
    let count = 200;
    let laws: Vec<_> = (1..=count).map(|j| uniform(0.0, f64::from(j))).collect();
    let area = |k: i32| {
        let below = |t: f64| (k + 1..=count).map(|j| t / f64::from(j)).product::<f64>();
        let (from, to) = (f64::from(k), f64::from(k + 1));
        (to * below(to) - from * below(from)) / f64::from(count - k + 1)
    };
    let exact = f64::from(count) - (0..count).map(area).sum::<f64>();
    let found = RandomMax::new(&laws).expectation(&[0.0; 200]).unwrap();
    assert!((found - exact).abs() < 1e-10);
    let alike = RandomMax::new([&laws[0]; 200]).expectation(&[0.0; 200]);
    assert!((alike.unwrap() - 200.0 / 201.0).abs() < 1e-12);
}

#[test]
fn the_greatest_of_many_exponential_delays_averages_a_harmonic_number() {
    let law = Distribution::exponential(1.0).unwrap();
    for count in [32, 33, 1000] {
        let found = RandomMax::new(vec![&law; count]).expectation(&vec![0.0; count]);
        let exact: f64 = (1..=count).map(|k| (k as f64).recip()).sum();
        assert!((found.unwrap() - exact).abs() < 1e-5, "{count}");
    }
}

#[test]
fn like_places_into_a_wide_join_bind_about_as_often() {
    let (law, mut join) = (
        Distribution::normal(5.0, 1.0).unwrap(),
        EventGraph::builder().input("a"),
    );
    for _ in 0..100 {
        join = join.place("a", "b", 0, law.clone());
    }
    let mut filter = MomentFilter::new(&join.build().unwrap())
        .unwrap()
        .with_places()
        .unwrap();
    let estimate = filter.step(&[Some(0.0), None]).unwrap();
    // The greatest of 100 standard normals has the mean 2.508.
    let (lower, upper) = estimate.event(1).unwrap().interval.unwrap();
    assert!((lower..upper).contains(&7.508) && upper - lower < 2.0);
    for place in 0..100 {
        assert!((0.003..0.03).contains(&estimate.place(place).unwrap().binding));
    }
}

/// A hidden start of deviation 1, and branches that each add a normal delay of deviation 1.
fn fork(branches: usize) -> Graph {
    let law = Distribution::normal(10.0, 1.0).unwrap();
    let start = EventGraph::builder().input("in");
    let mut fork = start.place("in", "start", 0, law.clone());
    for branch in (0..branches).map(|branch| branch.to_string()) {
        fork = fork.place("start", &branch, 0, law.clone());
        fork = fork.place(&branch, "join", 0, uniform(0.0, 0.0));
    }
    fork.build().unwrap()
}

fn number(graph: &Graph, name: &str) -> usize {
    let mut events = graph.events().iter();
    events.position(|event| event.name() == name).unwrap()
}

#[test]
fn a_start_that_all_branches_share_passes_through_a_wide_join() {
    let graph = fork(300);
    let [known, hidden] = [Some(10.0), None].map(|start| {
        let mut stamps = vec![None; graph.events().len()];
        (stamps[0], stamps[1]) = (Some(0.0), start);
        let mut filter = MomentFilter::new(&graph).unwrap();
        let join = filter.step(&stamps).unwrap().event(number(&graph, "join"));
        let (lower, upper) = join.unwrap().interval.unwrap();
        (join.unwrap().time, ((upper - lower) / 3.29).powi(2))
    });
    // The greatest of 300 standard normals has the mean 2.878. The start adds only its variance.
    for (mean, variance) in [known, hidden] {
        assert!(
            (mean - 22.878).abs() < 0.2 * variance.sqrt(),
            "{known:?}, {hidden:?}"
        );
    }
    assert!(
        (hidden.1 - known.1 - 1.0).abs() < 0.05,
        "{known:?}, {hidden:?}"
    );
}

#[test]
fn a_wide_join_comes_when_the_greatest_of_its_delays_does() {
    let harmonic = |n: u32| (1..=n).map(|k| f64::from(k).recip()).sum::<f64>();
    for (n, normal) in [(10, 1.539), (32, 2.070), (200, 2.746)] {
        for (law, exact) in [
            (uniform(0.0, 10.0), 10.0 - 10.0 / f64::from(n + 1)),
            (Distribution::normal(0.0, 1.0).unwrap(), normal),
            (Distribution::exponential(1.0).unwrap(), harmonic(n)),
        ] {
            // Every other delay leads to an event of its own first.
            let join = EventGraph::builder().input("a").event("b");
            let join = (0..n).fold(join, |join, i| match i % 2 {
                0 => join.place("a", "b", 0, law.clone()),
                _ => (join.place("a", &i.to_string(), 0, law.clone())).place(
                    &i.to_string(),
                    "b",
                    0,
                    uniform(0.0, 0.0),
                ),
            });
            let mut stamps = vec![None; 2 + n as usize / 2];
            stamps[0] = Some(0.0);
            let mut filter = MomentFilter::new(&join.build().unwrap()).unwrap();
            let known = filter.step(&stamps).unwrap().event(1).unwrap();
            let (lower, upper) = known.interval.unwrap();
            let error = (known.time - exact) / law.variance().sqrt();
            assert!(error.abs() < 0.2, "{n}, {law:?}: {error}");
            assert!((lower..upper).contains(&exact), "{n}, {law:?}");
        }
    }
}

#[test]
fn a_wide_join_keeps_pace_with_branches_that_queue_or_take_few_values() {
    let gamma = Distribution::gamma(11.0, 10.0 / 11.0).unwrap();
    let few = Distribution::weighted_empirical(&[5.0, 10.0, 20.0], &[6.0, 3.0, 1.0]).unwrap();
    for (law, branches, gap) in [(gamma, 20, 11.0), (few, 7, 100.0)] {
        let mut graph = EventGraph::builder().input("in").event("join");
        for branch in (0..branches).map(|branch| branch.to_string()) {
            graph = graph.place("in", &branch, 0, law.clone());
            graph = graph.place(&branch, &branch, 1, law.clone());
            graph = graph.place(&branch, "join", 0, uniform(0.0, 0.0));
        }
        let graph = graph.build().unwrap();
        let (mut simulator, rng) = (umpl_filter::Simulator::new(&graph).unwrap(), &mut rng(0));
        let (mut filter, mut covered) = (MomentFilter::new(&graph).unwrap(), 0);
        let mut stamps = vec![None; graph.events().len()];
        for start in (0..2000).map(|row| gap * f64::from(row)) {
            stamps[0] = Some(start);
            let truth = simulator.step(&[start], rng).unwrap()[1].unwrap();
            let known = filter.step(&stamps).unwrap().event(1).unwrap();
            let (lower, upper) = known.interval.unwrap();
            covered += u32::from((lower..=upper).contains(&truth));
        }
        assert!(covered > 1500, "{law:?}: {covered}");
    }
}

#[test]
fn stamps_on_a_wide_fork_give_its_start_the_normal_posterior() {
    let (graph, stamped) = (fork(2000), 1400);
    let mut stamps = vec![None; graph.events().len()];
    stamps[0] = Some(0.0);
    for (branch, event) in (2..stamps.len()).filter(|&event| event != 3).enumerate() {
        stamps[event] = (branch % 10 < 7).then_some([20.5, 21.5][branch / 10 % 2]);
    }
    let mut filter = MomentFilter::new(&graph).unwrap();
    let estimate = filter.step(&stamps).unwrap();
    let deviation = f64::from(stamped + 1).recip().sqrt();
    let mean = 11.0 - deviation * deviation;
    for branch in (2..stamps.len()).filter(|&event| event != 3 && stamps[event].is_none()) {
        assert!((estimate.time(branch).unwrap() - mean - 10.0).abs() < deviation);
    }
    let (lower, upper) = estimate.event(1).unwrap().interval.unwrap();
    assert!((estimate.time(1).unwrap() - mean).abs() < deviation);
    assert!(((upper - lower) / (3.29 * deviation) - 1.0).abs() < 0.1);
}

#[test]
fn a_large_graph_all_but_stops_allocating() {
    let plant = Plant::new(Layout::Line, 100, FAMILIES[0].1, 0.0, 3);
    let (mut filter, log) = (
        MomentFilter::new(&plant.model).unwrap(),
        plant.run(300, 0.2, 3),
    );
    let [first, _, last] = [0, 100, 200].map(|start| {
        let rows = || {
            for (_, stamps) in &log[start..][..100] {
                filter.step(stamps).unwrap();
            }
        };
        allocation_counter::measure(rows).count_total
    });
    assert!(10 * last < first, "{first}, {last}");
}
