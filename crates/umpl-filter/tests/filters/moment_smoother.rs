//! The moment filter's smoothing, forecasts, places and saved states.

use std::assert_matches;

use proptest::prelude::*;
use umpl_filter::{Distribution, Error, Estimate, Estimator, EventGraph, MomentFilter};

use crate::common::plants::{FAMILIES, LAYOUTS, LUMPY_FAMILIES, Layout, Plant};
use crate::common::{
    Graph, Row, any_graph, mean_and_error, paper_example, seeded, show_only, simulate, uniform,
};

/// Each row as the filter last gives it.
fn finals<'a>(mut filter: MomentFilter, log: impl IntoIterator<Item = &'a Row>) -> Vec<Estimate> {
    let lag = filter.lag();
    let last = |stamps: &Row| {
        let online = filter.step(stamps).unwrap().clone();
        if lag == 0 {
            Some(online)
        } else {
            filter.revised(lag).cloned()
        }
    };
    log.into_iter().filter_map(last).collect()
}

/// The RMSE and the coverage of the events that have no stamp.
fn score(rows: &[Estimate], log: &[(Vec<f64>, Row)], events: std::ops::Range<usize>) -> (f64, f64) {
    let (mut squares, mut covered, mut count) = (0.0, 0.0, 0.0);
    for (estimate, (times, stamps)) in rows.iter().zip(log).skip(20) {
        for event in events.clone().filter(|&event| stamps[event].is_none()) {
            let known = estimate.event(event).unwrap();
            let (lower, upper) = known.interval.unwrap();
            squares += (known.time - times[event]).powi(2);
            covered += f64::from((lower..=upper).contains(&times[event]));
            count += 1.0;
        }
    }
    (f64::sqrt(squares / count), covered / count)
}

fn online_and_smoothed(
    graph: &Graph,
    log: &[(Vec<f64>, Row)],
    events: std::ops::Range<usize>,
) -> [(f64, f64); 2] {
    [MomentFilter::new(graph), MomentFilter::smoother(graph)].map(|filter| {
        let rows = finals(filter.unwrap(), log.iter().map(|row| &row.1));
        score(&rows[..log.len() - 20], log, events.clone())
    })
}

#[test]
fn smoothing_gains_15_percent_on_the_papers_unobserved_event() {
    let graph = paper_example(1.0, 0.0);
    let plant = Plant {
        model: graph.clone(),
        truth: graph,
        shown: vec![3],
    };
    let [online, smoothed] = online_and_smoothed(&plant.model, &plant.run(10_000, 0.0, 1), 2..3);
    assert!(smoothed.0 < 0.85 * online.0, "{smoothed:?} {online:?}");
}

#[test]
fn on_random_plants_smoothing_helps_and_intervals_cover() {
    for layout in LAYOUTS {
        let mut coverages = [Vec::new(), Vec::new()];
        for ((name, family), seed) in FAMILIES.into_iter().chain(LUMPY_FAMILIES).zip(40_u32..) {
            let plant = Plant::new(layout, 6, family, f64::from(seed % 3), seed.into());
            let log = plant.run(1500, 0.2, seed.into());
            let scores = online_and_smoothed(&plant.model, &log, 0..log[0].0.len());
            assert!(scores[1].0 < scores[0].0, "{layout:?} {name}: {scores:?}");
            for (all, score) in coverages.iter_mut().zip(scores) {
                all.push(score.1);
            }
        }
        for (coverage, error) in coverages.map(mean_and_error) {
            assert!(
                (0.87..0.93).contains(&coverage),
                "{layout:?}: {coverage} ± {error}"
            );
        }
    }
}

#[test]
fn a_forecast_agrees_with_simulation_fifty_rows_ahead() {
    for (name, family) in [FAMILIES[0], FAMILIES[3], FAMILIES[6]] {
        let plant = Plant::new(Layout::Line, 6, family, 0.0, 2);
        let runs: Vec<_> = (0..2000).map(|seed| plant.run(50, 0.0, seed)).collect();
        let mut filter = MomentFilter::new(&plant.model).unwrap();
        for row in 0..50 {
            let known = filter.step(&[None; 6]).unwrap().event(5).unwrap();
            let (lower, upper) = known.interval.unwrap();
            let share = |of: &dyn Fn(f64) -> bool| {
                mean_and_error(runs.iter().map(|run| f64::from(of(run[row].0[5]))))
            };
            let (covered, error) = share(&|time| (lower..upper).contains(&time));
            assert!(
                (covered - 0.9).abs() < 0.03 + 3.0 * error,
                "{name} {row}: {covered}"
            );
            let (late, error) = share(&|time| time > upper);
            let chance = filter.probability_after(5, upper).unwrap();
            assert!(
                (late - chance).abs() < 0.03 + 3.0 * error,
                "{name} {row}: {late} {chance}"
            );
        }
    }
}

#[test]
fn delays_and_binding_probabilities_are_calibrated() {
    let laws = [
        uniform(2.0, 10.0),
        Distribution::gamma(9.0, 0.7).unwrap(),
        uniform(0.0, 1.0),
    ];
    let race = EventGraph::builder()
        .initial("end", 0.0)
        .place("end", "end", 1, laws[0].clone())
        .place("end", "end", 1, laws[1].clone())
        .place("end", "seen", 1, laws[2].clone());
    let race = race.build().unwrap();
    let rng = &mut umpl_filter::rng(1);
    let draws: Vec<_> = (0..4000)
        .map(|_| laws.each_ref().map(|law| law.sample(rng)))
        .collect();
    for is_exact in [false, true] {
        let mut end = 0.0;
        let stamps = |&[a, b, noise]: &[f64; 3]| {
            let seen = end + noise;
            end += a.max(b);
            vec![is_exact.then_some(end), Some(seen)]
        };
        let log: Vec<_> = draws.iter().map(stamps).collect();
        let rows = finals(
            MomentFilter::smoother(&race)
                .unwrap()
                .with_places()
                .unwrap(),
            &log,
        );
        let found = || rows.iter().map(|row| row.place(0).unwrap()).zip(&draws);
        let mean = |of: &dyn Fn(f64, f64, [f64; 3]) -> f64| {
            mean_and_error(found().map(|(place, &draw)| of(place.delay, place.binding, draw)))
        };
        let (bias, error) = mean(&|_, binding, [a, b, _]| binding - f64::from(a > b));
        assert!(bias.abs() < 0.02 + 4.0 * error, "{is_exact}: {bias}");
        let (bias, error) = mean(&|delay, _, [a, ..]| delay - a);
        assert!(bias.abs() < 4.0 * error, "{is_exact}: {bias}");
        // The stamps come only afterwards, and must still beat the prior.
        let (gain, error) = mean(&|delay, _, [a, ..]| (6.0 - a).powi(2) - (delay - a).powi(2));
        assert!(gain > 4.0 * error, "{is_exact}: {gain}");
        for row in &rows {
            let total = row.place(0).unwrap().binding + row.place(1).unwrap().binding;
            assert!((total - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn bands_change_nothing_on_a_long_line() {
    // Places add passive columns and so move the ends of the bands, but never the estimates.
    let plant = Plant::new(Layout::Line, 60, FAMILIES[0].1, 2.0, 5);
    let log = plant.run(60, 0.1, 5);
    let mut online = MomentFilter::new(&plant.model).unwrap();
    let mut full = MomentFilter::smoother(&plant.model)
        .unwrap()
        .with_places()
        .unwrap();
    for (times, stamps) in &log {
        let (a, b) = (online.step(stamps).unwrap(), full.step(stamps).unwrap());
        for event in 0..times.len() {
            let [a, b] = [a, b].map(|row| row.event(event).unwrap().interval.unwrap());
            assert!((a.0 + a.1 - b.0 - b.1).abs() < 1.0, "{event}: {a:?} {b:?}");
        }
    }
}

#[test]
fn a_restored_smoother_goes_on_exactly_even_in_a_dispute() {
    let plant = Plant::new(Layout::Fed, 9, FAMILIES[3].1, 2.0, 1);
    let start = || {
        MomentFilter::smoother(&plant.model)
            .unwrap()
            .with_places()
            .unwrap()
    };
    let (mut whole, mut state) = (start(), start().save().unwrap());
    for (row, (_, mut stamps)) in plant.run(40, 0.2, 1).into_iter().enumerate() {
        for stamp in stamps.iter_mut().flatten().take(1).filter(|_| row % 12 > 9) {
            *stamp += 5e3;
        }
        let mut resumed = start();
        resumed.restore(&state).unwrap();
        assert_eq!(resumed.step(&stamps), whole.step(&stamps));
        assert_eq!(resumed.revised(3), whole.revised(3));
        state = resumed.save().unwrap();
    }
    let mut other = MomentFilter::smoother(&plant.model).unwrap();
    assert_eq!(other.restore(&state), Err(Error::ForeignState));
}

#[test]
fn an_unknown_start_is_soon_forgotten() {
    for (layout, seed) in LAYOUTS.into_iter().zip(0..) {
        let plant = Plant::new(layout, 6, FAMILIES[3].1, 2.0, seed);
        let log = plant.run(300, 0.0, seed);
        let events = 0..log[0].0.len();
        let told = online_and_smoothed(&plant.model, &log, events.clone());
        let untold = online_and_smoothed(&plant.with_unknown_start().model, &log, events);
        for (told, untold) in told.into_iter().zip(untold) {
            let is_same = untold.0 < 1.02 * told.0 && (untold.1 - told.1).abs() < 0.01;
            assert!(is_same, "{layout:?}: {untold:?} {told:?}");
        }
    }
}

#[test]
fn a_step_allocates_nothing_even_in_a_dispute() {
    for (machines, (name, family)) in [(6, FAMILIES[0]), (12, LUMPY_FAMILIES[0])] {
        let plant = Plant::new(Layout::Fed, machines, family, 0.0, 3).with_unknown_start();
        let mut log = plant.run(60, 0.2, 3);
        log[30].1[2] = Some(1e6);
        let smoother = MomentFilter::smoother(&plant.model).unwrap();
        let places = smoother.clone().with_places().unwrap();
        for mut filter in [MomentFilter::new(&plant.model).unwrap(), smoother, places] {
            let allocations = allocation_counter::measure(|| {
                for (_, stamps) in &log {
                    filter.step(stamps).unwrap();
                    filter.revised(filter.lag());
                }
            });
            assert_eq!(allocations.count_total, 0, "{name}");
        }
    }
}

#[test]
fn an_absurd_lag_is_refused() {
    let refusal = MomentFilter::with_lag(&paper_example(1.0, 0.0), usize::MAX);
    assert_matches!(refusal, Err(Error::TooLarge { .. }));
}

#[test]
fn no_interval_reaches_back_before_the_stamp_of_an_earlier_row() {
    let gap = Distribution::exponential(0.01).unwrap();
    let graph = EventGraph::builder().initial("a", 0.0);
    let graph = graph.place("a", "a", 1, gap).build().unwrap();
    for lag in 1..5 {
        let mut filter = MomentFilter::with_lag(&graph, lag).unwrap();
        let stamps = [Some(100.0), Some(200.0), None, None, None, Some(280.0)];
        for (row, stamp) in stamps.into_iter().chain([None; 4]).enumerate() {
            filter.step(&[stamp]).unwrap();
            if row > lag {
                let known = filter.revised(lag).unwrap().event(0).unwrap();
                assert!(known.interval.unwrap().0 >= 200.0, "{lag}, {row}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn estimates_keep_the_order_of_all_places(
        graph in any_graph(),
        shown in prop::collection::vec(0..6_usize, 0..4),
        seed: u64,
    ) {
        let mut smoother = MomentFilter::with_lag(&graph, 4)?;
        for row in simulate(&graph, 30, seed) {
            let mut rows = vec![smoother.step(&show_only(&row, &shown))?.clone()];
            rows.extend((1..=4).filter_map(|back| smoother.revised(back).cloned()));
            for (back, later) in rows.iter().enumerate() {
                for place in graph.places() {
                    let earlier = rows.get(back + place.tokens as usize);
                    let from = earlier.and_then(|row| row.time(place.from));
                    if let (Some(from), Some(to)) = (from, later.time(place.to)) {
                        prop_assert!(to - from >= place.delay.support().0 - 1e-9, "{:?}", place);
                    }
                }
            }
        }
    }

    #[test]
    fn any_stamps_give_finite_times_and_delays(
        graph in any_graph(),
        family in 0..9_usize,
        rows in prop::collection::vec(
            prop::collection::vec(
                prop::option::weighted(0.3, prop_oneof![19 => 0.0..60.0, 1 => -1e100..1e100]),
                6,
            ),
            30,
        ),
    ) {
        let (_, family) = [&FAMILIES[..], &LUMPY_FAMILIES].concat()[family];
        let graph = graph.map(|delay| {
            if delay.variance() > 0.0 { family(delay.mean()) } else { delay.clone() }
        });
        for row in finals(MomentFilter::with_lag(&graph, 2)?.with_places()?, &rows) {
            for known in (0..6).filter_map(|event| row.event(event)) {
                let (lower, upper) = known.interval.unwrap();
                prop_assert!(lower <= known.time && known.time <= upper, "{:?}", known);
                prop_assert!((upper - lower).is_finite(), "{:?}", known);
            }
            for place in (0..graph.places().len()).filter_map(|place| row.place(place)) {
                prop_assert!(place.delay.is_finite() && (0.0..=1.0).contains(&place.binding), "{:?}", place);
            }
        }
    }
}
