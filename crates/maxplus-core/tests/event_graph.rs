//! Event graphs and their matrix forms, against the firing rule itself.

use std::assert_matches;

use maxplus_core::{Error, EventGraph, Matrix, MaxPlus, MaxPlusI64};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const EVENTS: usize = 7;
const INPUTS: usize = 2;
const ROWS: usize = 8;

fn value(number: i32) -> MaxPlus {
    MaxPlus::new(number.into()).unwrap()
}

/// Live graphs whose numbering is not a firing order.
fn graph() -> impl Strategy<Value = EventGraph<MaxPlus>> {
    let tokens = prop_oneof![2 => Just(0), 1 => 1..4_u32];
    let places = prop::collection::vec((0..EVENTS, INPUTS..EVENTS, tokens, 0..20), 0..14);
    let numbering = Just((0..EVENTS).collect::<Vec<_>>()).prop_shuffle();
    let initial = prop::collection::vec(prop::option::of(0..30_i32), EVENTS);
    (places, numbering, initial).prop_map(|(places, numbering, initial)| {
        let mut builder = EventGraph::builder();
        for rank in numbering {
            let name = rank.to_string();
            builder = if rank < INPUTS {
                builder.input(&name)
            } else {
                builder.event(&name)
            };
            if let Some(time) = initial[rank] {
                builder = builder.initial(&name, time.into());
            }
        }
        for (from, to, tokens, delay) in places {
            let tokens = tokens.max(u32::from(from >= to));
            builder = builder.place(&from.to_string(), &to.to_string(), tokens, value(delay));
        }
        builder.build().unwrap()
    })
}

/// The firing rule by recursion, with no order and no matrices. Rows count from 1.
fn time(graph: &EventGraph<MaxPlus>, inputs: &[i32], event: usize, row: usize) -> MaxPlus {
    if row == 0 {
        graph.events()[event].initial()
    } else if graph.events()[event].is_input() {
        value(inputs[(row - 1) * EVENTS + event])
    } else {
        let waits = graph.places().iter().filter(|place| place.to == event);
        let ready = waits.map(|place| {
            place.delay
                * time(
                    graph,
                    inputs,
                    place.from,
                    row.saturating_sub(place.tokens as usize),
                )
        });
        ready.max().unwrap_or(MaxPlus::EPSILON)
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_matrix_form_gives_the_firing_times(
        graph in graph(),
        inputs in prop::collection::vec(0..150, ROWS * EVENTS),
    ) {
        let implicit = graph.implicit_form()?;
        let explicit = implicit.explicit()?;
        let vector = |events: &[usize], row| {
            Matrix::from_fn(events.len(), 1, |i, _| {
                time(&graph, &inputs, events[i], row)
            })
        };
        let state = |row: usize| {
            Matrix::from_fn(implicit.states.len(), 1, |i, _| {
                let (event, lag) = implicit.states[i];
                time(&graph, &inputs, event, row.saturating_sub(lag as usize))
            })
        };
        let all: Vec<_> = (0..EVENTS).collect();
        for row in 1..ROWS {
            let (x, before, u) = (state(row), state(row - 1), vector(&implicit.inputs, row));
            let driven = implicit
                .a1
                .product(&before)?
                .sum(&implicit.b.product(&u)?)?;
            prop_assert_eq!(&implicit.a0.product(&x)?.sum(&driven)?, &x);
            prop_assert_eq!(
                &explicit.a.product(&before)?.sum(&explicit.b.product(&u)?)?,
                &x
            );
            prop_assert_eq!(explicit.c.product(&x)?, vector(&implicit.outputs, row));

            let now = vector(&all, row);
            let mut sum = Matrix::from_fn(EVENTS, 1, |i, _| {
                if graph.events()[i].is_input() {
                    now[(i, 0)]
                } else {
                    MaxPlus::EPSILON
                }
            });
            for tokens in 0..4 {
                sum = sum.sum(
                    &graph
                        .matrix(tokens)?
                        .product(&vector(&all, row.saturating_sub(tokens as usize)))?,
                )?;
            }
            prop_assert_eq!(sum, now);
        }
    }

    #[test]
    fn earliest_times_follow_the_firing_rule(
        graph in graph(),
        inputs in prop::collection::vec(0..150, ROWS * EVENTS),
    ) {
        let columns: Vec<_> = graph.inputs().collect();
        let u = Matrix::from_fn(ROWS, INPUTS, |row, i| time(&graph, &inputs, columns[i], row + 1));
        let x = Matrix::from_fn(ROWS, EVENTS, |row, event| time(&graph, &inputs, event, row + 1));
        prop_assert_eq!(&graph.earliest_times(&u)?, &x);

        #[expect(clippy::cast_possible_truncation)]
        let whole = |time: MaxPlus| MaxPlusI64::new(time.get() as i64).unwrap();
        let exact = graph.map(|&delay| whole(delay));
        prop_assert_eq!(exact.earliest_times(&u.map(whole))?, x.map(whole));
    }

    #[test]
    fn latest_inputs_are_the_greatest_that_meet_the_due_dates(
        graph in graph(),
        dates in prop::collection::vec(prop::option::weighted(0.1, 20..300), ROWS * EVENTS),
    ) {
        // Sevenths make every sum round.
        let graph = graph.map(|delay| MaxPlus::new(delay.get() * 8.0 / 7.0).unwrap());
        let due = Matrix::from_fn(ROWS, EVENTS, |row, event| {
            dates[row * EVENTS + event].map_or(MaxPlus::TOP, value)
        });
        let meets = |u: &Matrix| graph.earliest_times(u).unwrap().sum(&due).unwrap() == due;
        match graph.latest_inputs(&due) {
            Ok(latest) => {
                prop_assert!(meets(&latest));
                for at in (0..ROWS * INPUTS).map(|at| (at / INPUTS, at % INPUTS)) {
                    let mut later = latest.clone();
                    later[at] *= MaxPlus::new(1e-9)?;
                    prop_assert_eq!(meets(&later), latest[at] == MaxPlus::TOP);
                }
            }
            Err(Error::DueDate { event, row }) => {
                let at = (row, graph.index_of(&event).unwrap());
                prop_assert!(graph.earliest_times(&Matrix::epsilon(ROWS, INPUTS))?[at] > due[at]);
            }
            Err(other) => prop_assert!(false, "{other}"),
        }
    }

    #[test]
    fn the_token_free_matrix_is_strictly_lower_triangular(graph in graph()) {
        let a0 = graph.implicit_form()?.a0;
        let n = a0.shape().0;
        prop_assert!((0..n).all(|i| (i..n).all(|j| a0[(i, j)] == MaxPlus::EPSILON)));
    }

    #[test]
    fn a_refused_graph_comes_with_a_real_token_free_cycle(
        arcs in prop::collection::vec((0..6_u8, 0..6_u8, 0..2_u32), 0..12),
    ) {
        let built = arcs
            .iter()
            .fold(EventGraph::builder(), |builder, (from, to, tokens)| {
                builder.place(&from.to_string(), &to.to_string(), *tokens, ())
            });
        match built.build() {
            Ok(graph) => {
                let rank = |event| {
                    graph
                        .firing_order()
                        .iter()
                        .position(|&other| other == event)
                        .unwrap()
                };
                prop_assert!(
                    graph
                        .places()
                        .iter()
                        .all(|place| place.tokens > 0 || rank(place.from) < rank(place.to))
                );
            }
            Err(Error::TokenFreeCycle { events, place }) => {
                let steps: Vec<_> = events
                    .windows(2)
                    .map(|pair| (pair[0].parse().unwrap(), pair[1].parse().unwrap(), 0))
                    .collect();
                prop_assert_eq!(events.first(), events.last());
                prop_assert!(
                    steps.contains(&arcs[place]) && steps.iter().all(|step| arcs.contains(step))
                );
            }
            Err(other) => prop_assert!(false, "{other}"),
        }
    }
}

#[test]
fn faults_are_named_in_the_users_words() {
    let message =
        |builder: maxplus_core::EventGraphBuilder<()>| builder.build().unwrap_err().to_string();
    let line = || EventGraph::builder().place("load", "weld", 0, ());
    assert!(
        message(line().place("weld", "load", 0, ()))
            .starts_with("the cycle load → weld → load holds no token")
    );
    assert!(message(line().input("weld")).starts_with("`weld` is an input"));
    assert_eq!(
        message(line().event("load").input("load")),
        "`load` is declared twice"
    );
    assert!(message(line().initial("load", f64::NAN)).contains("`load` is not finite"));
}

#[test]
fn a_huge_token_count_is_refused_before_allocating() {
    let graph = EventGraph::builder()
        .place("a", "a", u32::MAX, MaxPlus::UNIT)
        .build()
        .unwrap();
    assert_matches!(graph.implicit_form(), Err(Error::TooLarge { .. }));
}

#[test]
fn firing_times_take_no_memory_per_token() {
    let graph = EventGraph::builder()
        .input("u")
        .initial("u", 1.0)
        .place("u", "a", u32::MAX, value(2))
        .build()
        .unwrap();
    let times = graph.earliest_times(&Matrix::epsilon(2, 1)).unwrap();
    assert_eq!(times[(1, 1)], value(3));
    let due = Matrix::from_rows([[f64::INFINITY, 3.0]; 2]).unwrap();
    assert_eq!(
        graph.latest_inputs(&due).unwrap().entries(),
        [MaxPlus::TOP; 2]
    );
}

#[test]
fn times_that_do_not_fit_are_refused() {
    let clock = |start, delay| {
        let builder = EventGraph::builder().initial("a", start);
        let delay = MaxPlusI64::new(delay).unwrap();
        builder.place("a", "a", 1, delay).build().unwrap()
    };
    let run =
        |start, delay, inputs| clock(start, delay).earliest_times(&Matrix::epsilon(3, inputs));
    assert_matches!(run(0.0, 1, 1), Err(Error::Columns { found: 1, .. }));
    assert_matches!(
        clock(0.0, 1).earliest_times(&Matrix::epsilon(usize::MAX, 0)),
        Err(Error::TooManyEntries { .. })
    );
    assert_matches!(run(0.5, 1, 0), Err(Error::InitialTimeType { .. }));
    assert_eq!(run(0.0, i64::MAX / 2, 0), Err(Error::Overflow));
}
