//! The moment filter on logs with glitches, breakdowns and steps of the clock.

use umpl_filter::{Estimate, Estimator, EventGraph, MomentFilter, Status};

use crate::common::plants::{FAMILIES, LAYOUTS, Layout, Plant};
use crate::common::{Graph, Row, uniform};

type Log = Vec<(Vec<f64>, Row)>;

/// The row that goes wrong.
const FAULT: usize = 40;

/// Each layout with light and long tails, and with exact and noisy stamps.
fn plants() -> impl Iterator<Item = (String, Plant, Log)> {
    let kinds = [(0, 0.0), (0, 2.0), (2, 0.0), (3, 2.0), (6, 0.0)];
    let cases = LAYOUTS
        .into_iter()
        .flat_map(move |layout| kinds.map(|kind| (layout, kind)));
    cases.zip(0..).map(|((layout, (family, noise)), seed)| {
        let plant = Plant::new(layout, 9, FAMILIES[family].1, noise, seed);
        let log = plant.run(70, 0.0, seed);
        (
            format!("{layout:?} {} {noise}", FAMILIES[family].0),
            plant,
            log,
        )
    })
}

/// Each row as a smoother first gives it, and as it last does.
fn estimates(graph: &Graph, log: &Log) -> (Vec<Estimate>, Vec<Estimate>) {
    let mut smoother = MomentFilter::with_lag(graph, 5).unwrap();
    let (mut first, mut last) = (Vec::new(), Vec::new());
    for (_, stamps) in log {
        first.push(smoother.step(stamps).unwrap().clone());
        last.extend(smoother.revised(5).cloned());
    }
    (first, last)
}

/// The rows and events whose stamps are flagged.
fn outliers(rows: &[Estimate]) -> Vec<(usize, usize)> {
    let cells = (0..rows.len()).flat_map(|row| (0..20).map(move |event| (row, event)));
    let status = |(row, event): (usize, usize)| rows[row].event(event).map(|known| known.status);
    cells
        .filter(|&cell| status(cell) == Some(Status::Outlier))
        .collect()
}

/// The greatest error in these rows.
fn worst(rows: &[Estimate], log: &[(Vec<f64>, Row)]) -> f64 {
    let errors = rows.iter().zip(log).flat_map(|(estimate, (times, _))| {
        let events = times.iter().enumerate();
        events.map(|(event, time)| (estimate.time(event).unwrap() - time).abs())
    });
    errors.fold(0.0, f64::max)
}

#[test]
fn a_glitch_is_flagged_and_counts_as_a_missing_stamp() {
    for (name, plant, log) in plants() {
        for (&event, error) in plant
            .shown
            .iter()
            .flat_map(|e| [(e, 5e3), (e, -5e3), (e, 1e12)])
        {
            let (mut blank, mut wrong) = (log.clone(), log.clone());
            blank[FAULT].1[event] = None;
            wrong[FAULT].1[event] = Some(log[FAULT].0[event] + error);
            let (first, last) = estimates(&plant.model, &wrong);
            assert_eq!(outliers(&last), [(FAULT, event)], "{name}: {event} {error}");
            // An input may come at any time, so only the stamps that wait for it can tell.
            if !plant.model.events()[event].is_input() {
                assert_eq!(
                    outliers(&first),
                    [(FAULT, event)],
                    "{name}: {event} {error}"
                );
            }
            let expected = estimates(&plant.model, &blank).0;
            assert!(
                first[FAULT + 1..] == expected[FAULT + 1..],
                "{name}: {event} {error}"
            );
        }
    }
}

#[test]
fn a_step_of_the_clock_is_followed_and_then_believed() {
    for (name, plant, log) in plants() {
        let usual = worst(&estimates(&plant.model, &log).0[FAULT..], &log[FAULT..]);
        for step in [3600.0, -3600.0, 1.7e9] {
            let mut moved = log.clone();
            for (times, stamps) in &mut moved[FAULT..] {
                for time in times.iter_mut().chain(stamps.iter_mut().flatten()) {
                    *time += step;
                }
            }
            let (first, last) = estimates(&plant.model, &moved);
            assert!(outliers(&last).is_empty(), "{name}: {step}");
            assert!(
                outliers(&first).iter().all(|&(row, _)| row == FAULT),
                "{name}: {step}"
            );
            let error = worst(&first[FAULT + 4..], &moved[FAULT + 4..]);
            assert!(
                error < 3.0 * usual,
                "{name}: {step}: {error} against {usual}"
            );
            let error = worst(&last[FAULT - 5..FAULT], &moved[FAULT - 5..]);
            assert!(
                error < 3.0 * usual,
                "{name}: {step}: {error} before it, against {usual}"
            );
        }
    }
}

/// The log of a plant in which one machine stops for a long time.
fn breakdown(plant: &Plant, machine: usize) -> Log {
    let (graph, rng) = (&plant.truth, &mut umpl_filter::rng(3));
    let mut log: Log = Vec::new();
    for row in 0..70_usize {
        let mut times = vec![0.0; graph.events().len()];
        for &event in graph.firing_order() {
            let ready = graph.incoming(event).map(|place| {
                let entered = match row.checked_sub(place.tokens as usize) {
                    Some(past) if past < row => log[past].0[place.from],
                    Some(_) => times[place.from],
                    None => 0.0,
                };
                entered + place.delay.sample(rng)
            });
            times[event] =
                ready.fold(0.0, f64::max) + 5e3 * f64::from((row, event) == (FAULT, machine));
        }
        let stamps = times.iter().enumerate();
        let stamps = stamps.map(|(event, &time)| plant.shown.contains(&event).then_some(time));
        let stamps = stamps.collect();
        log.push((times, stamps));
    }
    log
}

#[test]
fn a_breakdown_of_any_machine_is_followed_within_a_few_rows() {
    for (name, plant, _) in plants() {
        for machine in 0..9 {
            let log = breakdown(&plant, machine);
            let (first, last) = estimates(&plant.model, &log);
            let (flags, kept) = (outliers(&first), outliers(&last));
            assert!(
                flags.len() <= 4 && kept.len() <= 1,
                "{name}: m{machine}: {flags:?} {kept:?}"
            );
            let error = worst(&first[FAULT + 14..], &log[FAULT + 14..]);
            assert!(error < 500.0, "{name}: m{machine}: {error}");
        }
    }
}

#[test]
fn honest_tails_are_not_flagged() {
    for (name, family) in FAMILIES {
        for (layout, noise) in [
            (Layout::Line, 0.0),
            (Layout::Fed, 2.0),
            (Layout::Cyclic, 0.0),
        ] {
            let plant = Plant::new(layout, 6, family, noise, 7);
            let mut filter = MomentFilter::new(&plant.model).unwrap();
            let log = plant.run(3000, 0.2, 7);
            let rows: Vec<_> = log
                .iter()
                .map(|row| filter.step(&row.1).unwrap().clone())
                .collect();
            assert!(outliers(&rows).is_empty(), "{layout:?} {name}");
        }
    }
}

#[test]
fn a_mistyped_input_is_blamed_rather_than_the_stamp_after_it() {
    let queue = EventGraph::builder()
        .input("arrive")
        .place("arrive", "leave", 0, uniform(4.0, 6.0))
        .place("leave", "leave", 1, uniform(2.0, 3.0));
    let queue = queue.build().unwrap();
    for error in [900.0, -900.0] {
        let mut filter = MomentFilter::new(&queue).unwrap();
        for row in 0..30 {
            let arrive = f64::from(20 * row + row * row % 7);
            let typed = arrive + error * f64::from(row == 20);
            let estimate = filter.step(&[Some(typed), Some(arrive + 5.0)]).unwrap();
            let [input, output] = [0, 1].map(|event| estimate.event(event).unwrap());
            assert_eq!(input.status == Status::Outlier, row == 20);
            assert_eq!(output.status, Status::Observed);
            assert!((input.time - arrive).abs() < 1.0);
        }
    }
}

#[test]
fn a_delay_that_has_changed_for_good_is_not_rejected_for_ever() {
    let oven = EventGraph::builder()
        .input("in")
        .place("in", "out", 0, uniform(4.0, 6.0));
    let mut filter = MomentFilter::new(&oven.build().unwrap()).unwrap();
    for row in 0..40 {
        let start = f64::from(100 * row);
        let end = start + if row < 20 { 5.0 } else { 50.0 };
        let status = filter
            .step(&[Some(start), Some(end)])
            .unwrap()
            .event(1)
            .unwrap()
            .status;
        assert_eq!(status == Status::Outlier, (20..23).contains(&row), "{row}");
    }
}
