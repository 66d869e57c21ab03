//! Cycle times against long runs, and slacks against their definition and the dense star.

use std::ops::Range;

use maxplus_core::{Error, EventGraph, Matrix, MaxPlus};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// From, to, tokens and delay.
type Place = (usize, usize, u32, f64);

fn graph(places: &[Place]) -> EventGraph<MaxPlus> {
    let mut builder = EventGraph::builder();
    for &(from, to, tokens, delay) in places {
        let (from, to) = (from.to_string(), to.to_string());
        builder = builder.initial(&from, 0.0);
        builder = builder.place(&from, &to, tokens, MaxPlus::new(delay).unwrap());
    }
    builder.build().unwrap()
}

/// Live graphs in up to two parts, with many tied circuits or with hardly any.
fn places(events: Range<usize>, per_event: Range<usize>) -> impl Strategy<Value = Vec<Place>> {
    let sizes = (
        events,
        per_event,
        prop_oneof![Just(3), Just(1000)],
        1..3_usize,
    );
    sizes.prop_flat_map(|(events, per_event, delays, parts)| {
        let place = (0..events, 0..events, 0..3_u32, -1..delays);
        let place = place.prop_map(move |(from, to, tokens, delay)| {
            let (from, to) = if from % parts > to % parts {
                (to, from)
            } else {
                (from, to)
            };
            let delay = f64::from(delay) * 21.0 / f64::from(delays);
            (from, to, tokens.max(u32::from(from >= to)), delay)
        });
        prop::collection::vec(place, events * per_event)
    })
}

fn check_slacks_against_the_star(places: &[Place]) -> Result<(), TestCaseError> {
    let graph = graph(places);
    let steady = graph.steady_state()?;
    let pace = steady.cycle_time().unwrap_or(0.0) + 1e-11;
    let gain = |&(_, _, tokens, delay): &Place| delay - pace * f64::from(tokens);
    let mut gains: Matrix = Matrix::epsilon(graph.events().len(), graph.events().len());
    for (place, given) in graph.places().iter().zip(places) {
        gains[(place.to, place.from)] += MaxPlus::new(gain(given))?;
    }
    let paths = gains.star()?;
    for ((place, given), slack) in graph.places().iter().zip(places).zip(steady.slacks()?) {
        let expected = -gain(given) - paths[(place.from, place.to)].get();
        prop_assert!(
            slack == expected || (slack - expected).abs() < 1e-8,
            "{slack} {expected}"
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_long_run_keeps_each_events_cycle_time(places in places(1..8, 1..3)) {
        const ROWS: usize = 20_000;
        let graph = graph(&places);
        let steady = graph.steady_state()?;
        let times = graph.earliest_times(&Matrix::epsilon(ROWS, 0))?;
        for (event, expected) in steady.event_cycle_times().iter().enumerate() {
            let pace = times[(ROWS - 1, event)].get() / ROWS as f64;
            // Getting to and from the circuit takes under 16 places of up to 2 tokens and 21 each.
            let transient = 16.0 * (2.0 * 7.0 + 1.0) * 21.0 / ROWS as f64;
            let expected = expected.unwrap_or(f64::NEG_INFINITY);
            prop_assert!(pace == expected || (pace - expected).abs() < transient);
        }
        let slowest = steady.event_cycle_times().iter().flatten().copied().reduce(f64::max);
        prop_assert_eq!(steady.cycle_time(), slowest);
    }

    #[test]
    fn the_bottleneck_is_a_circuit_without_slack(places in places(1..30, 1..4)) {
        let graph = graph(&places);
        let steady = graph.steady_state()?;
        let (events, slacks) = (steady.bottleneck_events(), steady.slacks()?);
        let (mut delay, mut tokens) = (0.0, 0.0);
        for (step, &index) in steady.bottleneck_places().iter().enumerate() {
            let place = &graph.places()[index];
            let next = events[(step + 1) % events.len()];
            prop_assert_eq!((place.from, place.to, slacks[index]), (events[step], next, 0.0));
            delay += place.delay.get();
            tokens += f64::from(place.tokens);
        }
        let critical = slacks.iter().filter(|&&slack| slack < 1e-9).count();
        prop_assert_eq!(steady.is_tied(), critical > events.len());
        match steady.cycle_time() {
            Some(time) => prop_assert!((time - delay / tokens).abs() < 1e-9),
            None => prop_assert!(events.is_empty()),
        }
    }

    #[test]
    fn the_cycle_time_grows_just_past_the_slack(places in places(1..10, 1..4)) {
        let steady = graph(&places).steady_state()?;
        for (index, slack) in steady.slacks()?.into_iter().enumerate() {
            let grows = |extra: f64| {
                let mut places = places.clone();
                places[index].3 += extra;
                let raised = graph(&places).steady_state().unwrap().cycle_time();
                raised > steady.cycle_time().map(|time| time + 1e-9)
            };
            prop_assert!(!grows(slack.min(1e9)));
            prop_assert!(slack.is_infinite() || grows(slack + 1e-6));
        }
    }

    /// These graphs are tangled enough to need the searches.
    #[test]
    fn slacks_close_the_longest_paths_back(places in places(20..120, 2..9)) {
        check_slacks_against_the_star(&places)?;
    }
}

/// Every search meets a shared event, and the bottleneck lies too far away to cut one short.
#[test]
fn slacks_stay_right_where_a_few_events_wait_for_all_others() -> Result<(), TestCaseError> {
    const EVENTS: usize = 300;
    let delay = |from: usize, to: usize| ((from * 977 + to * to * 131) % 1009) as f64 / 64.0;
    let shared = |at| (0..9).flat_map(move |hub| [(at, hub), (hub, at)]);
    let ends = (9..EVENTS).flat_map(|at| shared(at).chain([(at, at * 7 % EVENTS)]));
    let mut places: Vec<_> = ends
        .map(|(from, to)| (from, to, 1, delay(from, to)))
        .collect();
    let others = |far| (0..9).map(move |k| (far, EVENTS + k, 1, 16.0 + k as f64));
    places.extend((EVENTS..EVENTS + 9).flat_map(others));
    places.extend([(9, EVENTS, 5, 0.0), (EVENTS, 9, 5, 0.0)]);
    check_slacks_against_the_star(&places)
}

#[test]
fn a_graph_with_no_circuit_has_no_limit() {
    for places in [&[][..], &[(0, 1, 1, 5.0)], &[(0, 0, 1, f64::NEG_INFINITY)]] {
        let steady = graph(places).steady_state().unwrap();
        assert_eq!(
            (steady.cycle_time(), steady.throughput()),
            (None, f64::INFINITY)
        );
        assert_eq!(steady.slacks().unwrap(), vec![f64::INFINITY; places.len()]);
    }
}

#[test]
fn extreme_places_give_an_answer_or_an_error() {
    let slacks = |places: &[Place]| graph(places).steady_state()?.slacks();
    let (absent, many) = ((1, 0, 1, f64::NEG_INFINITY), (0, 0, u32::MAX, 0.0));
    let places = [absent, many, (0, 0, 1, 2.0)];
    assert_eq!(
        graph(&places).steady_state().unwrap().bottleneck_places(),
        [2]
    );
    assert_eq!(
        slacks(&places),
        Ok(vec![f64::INFINITY, 2.0 * f64::from(u32::MAX), 0.0])
    );
    assert_eq!(slacks(&[many, (0, 0, 1, 1e300)]), Err(Error::Overflow));
    let endless = (0, 1, 0, f64::INFINITY);
    assert_eq!(
        slacks(&[absent, endless]),
        Err(Error::EndlessDelay { place: 1 })
    );
}

#[test]
fn a_long_line_needs_no_search() {
    let stage = |at| {
        [
            (at, at + 1, 0, f64::from(u8::from(at == 7)) + 2.0),
            (at + 1, at, 1, 1.0),
        ]
    };
    let places: Vec<_> = (0..50_000).flat_map(stage).collect();
    let steady = graph(&places).steady_state().unwrap();
    let slacks = steady.slacks_with_progress(|_, _| panic!("a search"));
    let expected = (0..places.len()).map(|place| f64::from(u8::from(place / 2 != 7)));
    assert!(slacks.unwrap().into_iter().eq(expected));
}

/// The shortcuts past a stage are there already, so removing it adds no place.
#[test]
fn a_wide_band_needs_no_search() {
    let near = |at: usize| (at.saturating_sub(4)..(at + 5).min(200)).map(move |to| (at, to));
    let place = |(from, to)| (from, to, 1, if from == to { 9.0 } else { 1.0 });
    let places: Vec<_> = (0..200).flat_map(near).map(place).collect();
    let steady = graph(&places).steady_state().unwrap();
    let slacks = steady.slacks_with_progress(|_, _| panic!("a search"));
    let expected = places.iter().map(|place| 2.0 * (9.0 - place.3));
    assert!(slacks.unwrap().into_iter().eq(expected));
}

#[test]
fn a_long_delay_on_no_circuit_leaves_the_slacks_alone() {
    let delay = |time| MaxPlus::new(time).unwrap();
    let graph = EventGraph::builder()
        .place("a", "a", 1, delay(10.0))
        .place("a", "b", 0, delay(1e17))
        .place("b", "c", 0, delay(1.0))
        .place("c", "b", 1, delay(1.0));
    let steady = graph.build().unwrap().steady_state().unwrap();
    assert_eq!(steady.slacks().unwrap(), [0.0, f64::INFINITY, 8.0, 8.0]);
    assert!(!steady.is_tied());
}
