//! The particle filter on wrong and missing stamps.

use std::assert_matches;

use proptest::prelude::*;
use umpl_filter::{Error, Estimator, EventGraph, ParticleFilter, Status};

use crate::common::particles::{
    assert_near, constant, filter, line, noisy_line, rng, run, score, smoother,
};
use crate::common::{Graph, Row, any_graph, paper_example, seeded, show_only, simulate, uniform};

#[test]
fn a_typo_is_flagged_and_leaves_no_trace() {
    for (graph, shown) in [noisy_line(), line(12, 1, &uniform(0.0, 1.0), None)] {
        let (truth, mut log) = run(&graph, &shown, 300);
        let clean = score(filter(&graph, 1000), &truth, &log);
        for (index, typo) in [1e3, -1e3, 40.0, -40.0, 1e90].into_iter().enumerate() {
            *log[50 + 40 * index][shown[index % 4]].as_mut().unwrap() += typo;
        }
        let dirty = score(filter(&graph, 1000), &truth, &log);
        assert!(
            dirty.outliers == 5 && dirty.error < 1.05 * clean.error,
            "{clean:?} {dirty:?}"
        );
    }
}

#[test]
fn a_lasting_jump_is_followed_within_a_few_rows() {
    for (graph, shown) in [noisy_line(), line(12, 1, &uniform(0.0, 1.0), None)] {
        for jump in [15.0, 60.0, 1e6, -15.0, -60.0, -1e6] {
            let (mut truth, mut log) = run(&graph, &shown, 90);
            for time in truth[40..]
                .iter_mut()
                .chain(&mut log[40..])
                .flatten()
                .flatten()
            {
                *time += jump;
            }
            let mut particles = filter(&graph, 1000);
            for stamps in &log[..45] {
                particles.step(stamps).unwrap();
            }
            let after = score(particles, &truth[45..], &log[45..]);
            assert!(
                after.outliers == 0 && after.error < 1.5,
                "{jump}: {after:?}"
            );
        }
    }
}

#[test]
fn a_breakdown_of_a_hidden_machine_is_followed_within_a_few_rows() {
    for (graph, shown) in [noisy_line(), line(12, 1, &uniform(0.0, 1.0), None)] {
        let (mut rng, mut truth) = (rng(2), vec![vec![Some(0.0); graph.events().len()]]);
        for row in 0..90 {
            let mut times: Row = vec![None; graph.events().len()];
            for &event in graph.firing_order() {
                let ready = graph.incoming(event).map(|place| {
                    let starts = if place.tokens == 0 {
                        &times
                    } else {
                        &truth[row]
                    };
                    starts[place.from].unwrap() + place.delay.sample(&mut rng)
                });
                let repair = if (row, event) == (40, 4) { 500.0 } else { 0.0 };
                times[event] = Some(ready.fold(0.0, f64::max) + repair);
            }
            truth.push(times);
        }
        let log: Vec<_> = truth.iter().map(|row| show_only(row, &shown)).collect();
        let mut particles = filter(&graph, 1000);
        for (row, stamps) in log.iter().enumerate().take(48).skip(1) {
            let estimate = particles.step(stamps).unwrap();
            // The machines before the broken one are not delayed until it holds them up.
            for machine in (0..4).filter(|_| shown[0] == 2) {
                let error = estimate.time(machine).unwrap() - truth[row][machine].unwrap();
                assert!(error < 20.0, "row {row}, machine {machine}: {error}");
            }
        }
        let after = score(particles, &truth[48..], &log[48..]);
        assert!(after.outliers == 0 && after.error < 1.5, "{after:?}");
    }
}

#[test]
fn missing_and_mistyped_inputs_do_no_lasting_harm() {
    let line = EventGraph::builder()
        .input("enter")
        .place("enter", "middle", 0, uniform(8.0, 12.0))
        .place("middle", "middle", 1, constant(5.0))
        .place("middle", "exit", 0, uniform(18.0, 22.0));
    let mut particles = filter(&line.build().unwrap(), 1000);
    let mut middle = |enter, exit| {
        particles
            .step(&[enter, None, exit])
            .unwrap()
            .time(1)
            .unwrap()
    };
    assert_near(middle(None, Some(30.0)), 10.0, 2.0);
    for enter in [100.0, 200.0, 300.0] {
        middle(Some(enter), None);
    }
    assert_near(middle(None, None), 410.0, 2.0);
    assert_near(middle(None, Some(9030.0)), 9010.0, 2.0);
    middle(Some(91e6), Some(9130.0));
    assert_near(middle(Some(9200.0), Some(9230.0)), 9210.0, 2.0);
    assert_near(middle(Some(9300.0), None), 9310.0, 0.2);
}

/// Arrivals every 100 at a line whose first machine takes them this many rows later.
fn fed_line(tokens: u32) -> Graph {
    let line = EventGraph::builder()
        .input("enter")
        .initial("enter", 0.0)
        .place("enter", "middle", tokens, uniform(8.0, 12.0))
        .place("middle", "middle", 1, uniform(4.0, 6.0))
        .place("middle", "exit", 0, uniform(18.0, 22.0));
    line.build().unwrap()
}

#[test]
fn a_mistyped_input_is_flagged_and_leaves_no_trace() {
    for typo in [30.0, -30.0, 1e4, -1e4, 1e90] {
        let graph = fed_line(0);
        let (truth, mut log) = run(&graph, &[0, 2], 40);
        *log[20][0].as_mut().unwrap() += typo;
        let mut particles = filter(&graph, 1000);
        for (row, stamps) in log.iter().enumerate() {
            let estimate = particles.step(stamps).unwrap();
            let is_flagged = |event| estimate.event(event).unwrap().status == Status::Outlier;
            assert_eq!([0, 2].map(is_flagged), [row == 20, false], "{typo} {row}");
            assert_near(estimate.time(1).unwrap(), truth[row][1].unwrap(), 4.0);
        }
    }
}

#[test]
fn a_mistyped_input_that_only_the_next_row_refutes_is_undone_across_a_restore() {
    for tokens in [0, 1] {
        let graph = fed_line(tokens);
        let (truth, mut log) = run(&graph, &[0, 2], 22);
        log[20] = vec![Some(1e6), None, None];
        let mut saved = smoother(&graph, 1000);
        for stamps in &log[..21] {
            saved.step(stamps).unwrap();
        }
        let mut particles = smoother(&graph, 1000);
        particles.restore(&saved.save().unwrap()).unwrap();
        let estimate = particles.step(&log[21]).unwrap();
        assert_eq!(estimate.event(2).unwrap().status, Status::Observed);
        assert_near(estimate.time(1).unwrap(), truth[21][1].unwrap(), 4.0);
        let before = particles.revised(1).unwrap();
        assert_eq!(before.event(0).unwrap().status, Status::Outlier);
        assert_near(before.time(1).unwrap(), truth[20][1].unwrap(), 4.0);
    }
}

#[test]
fn an_input_is_not_blamed_for_a_pause_or_for_a_typo_downstream() {
    let graph = fed_line(0);
    let (_, mut log) = run(&graph, &[0, 2], 40);
    for stamp in log[20..].iter_mut().flatten().flatten() {
        *stamp += 1e4;
    }
    *log[10][2].as_mut().unwrap() -= 40.0;
    let mut particles = filter(&graph, 1000);
    for (row, stamps) in log.iter().enumerate() {
        let estimate = particles.step(stamps).unwrap();
        let is_flagged = |event| estimate.event(event).unwrap().status == Status::Outlier;
        assert_eq!([0, 2].map(is_flagged), [false, row == 10], "{row}");
    }
}

#[test]
fn sizes_past_the_limit_and_foreign_states_are_refused() {
    let graph = paper_example(1.0, 0.0);
    for count in [0, 1 << 24, usize::MAX] {
        let refusal = ParticleFilter::new(&graph, count, &mut rng(1));
        assert_matches!(refusal, Err(Error::ParticleCount { .. }));
    }
    let deep = EventGraph::builder().place("a", "a", u32::MAX, constant(1.0));
    let refusal = ParticleFilter::new(&deep.build().unwrap(), 1, &mut rng(1));
    assert_matches!(refusal, Err(Error::TooLarge { .. }));
    let state = filter(&graph, 10).save().unwrap();
    assert_eq!(filter(&graph, 11).restore(&state), Err(Error::ForeignState));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn honest_logs_are_believed_and_estimates_keep_precedence(
        graph in any_graph(),
        shown in prop::collection::vec(prop::collection::vec(0..6_usize, 0..4), 15),
    ) {
        let mut particles = filter(&graph, 500);
        for (row, shown) in simulate(&graph, 15, 1).iter().zip(&shown) {
            let estimate = particles.step(&show_only(row, shown))?;
            let flagged = |&event: &usize| {
                estimate.event(event).is_some_and(|known| known.status == Status::Outlier)
            };
            prop_assert!(!shown.iter().any(flagged));
            for place in graph.places().iter().filter(|place| place.tokens == 0) {
                if let (Some(from), Some(to)) = (estimate.time(place.from), estimate.time(place.to)) {
                    prop_assert!(to - from >= place.delay.support().0 - 1e-6);
                }
            }
        }
    }

    #[test]
    fn any_log_gives_finite_results_that_a_restored_filter_repeats_without_allocating(
        graph in any_graph(),
        count in prop_oneof![1..5_usize, 100..300_usize],
        rows in prop::collection::vec(
            prop::collection::vec(
                prop::option::weighted(0.4, prop_oneof![9 => -50.0..200.0, 1 => -1e100..1e100]),
                6,
            ),
            12,
        ),
    ) {
        let mut plain = smoother(&graph, count);
        let mut saved = plain.clone().with_places()?;
        for stamps in &rows {
            let mut restored = ParticleFilter::smoother(&graph, count, &mut rng(9))?.with_places()?;
            restored.restore(&saved.save()?)?;
            let counted = allocation_counter::measure(|| assert!(saved.step(stamps).is_ok()));
            prop_assert_eq!(counted.count_total, 0);
            let (estimate, without) = (restored.step(stamps)?, plain.step(stamps)?);
            for (event, stamp) in stamps.iter().enumerate() {
                prop_assert_eq!(estimate.event(event), without.event(event));
                let Some(known) = estimate.event(event) else { continue };
                let (lower, upper) = known.interval.unwrap();
                prop_assert!((upper - lower).is_finite() && (lower..=upper).contains(&known.time));
                prop_assert_eq!(known.status == Status::Estimated, stamp.is_none());
                let places = graph.places().iter().enumerate().filter(|(_, place)| place.to == event);
                let places: Vec<_> = places.filter_map(|(index, _)| estimate.place(index)).collect();
                let binding: f64 = places.iter().map(|place| place.binding).sum();
                prop_assert!(places.is_empty() || (binding - 1.0).abs() < 1e-9);
                prop_assert!(places.iter().all(|place| place.delay.is_finite()));
            }
            prop_assert!(saved.ln_likelihood().is_finite());
            prop_assert!(restored.save()? == saved.save()?);
            prop_assert_eq!(restored.revised(1), saved.revised(1));
        }
    }
}
