//! The particle filter against exact answers, and on honest and dishonest logs.

mod common;

use std::f64::consts::TAU;

use common::{Graph, Row, any_graph, paper_example, seeded, show_only, simulate, uniform};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Dxsm;
use umpl_filter::{
    Distribution, Error, Estimator, EventGraph, MomentFilter, ParticleFilter, Status,
};

fn rng(seed: u64) -> Pcg64Dxsm {
    Pcg64Dxsm::seed_from_u64(seed)
}

fn filter(graph: &Graph, particles: usize) -> ParticleFilter {
    ParticleFilter::new(graph, particles, &mut rng(1)).unwrap()
}

fn smoother(graph: &Graph, particles: usize) -> ParticleFilter {
    ParticleFilter::smoother(graph, particles, &mut rng(1)).unwrap()
}

fn constant(value: f64) -> Distribution {
    Distribution::constant(value).unwrap()
}

fn normal(mean: f64, sd: f64) -> Distribution {
    Distribution::normal(mean, sd).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}

/// Machines 0, 1, … with random delays and blocking. Every third is shown, or a sensor on it is.
fn line(
    machines: usize,
    seed: u64,
    blocking: &Distribution,
    sensor: Option<&Distribution>,
) -> (Graph, Vec<usize>) {
    let (mut line, mut rng) = (EventGraph::builder(), rng(seed));
    let mut delay = |least: f64| {
        let min = least + rng.random_range(0.0..2.0);
        uniform(min, min + rng.random_range(2.0..6.0))
    };
    for machine in 0..machines {
        let this = machine.to_string();
        line = line.initial(&this, 0.0).place(&this, &this, 1, delay(6.0));
        if let Some(before) = machine.checked_sub(1).map(|before| before.to_string()) {
            line = line.place(&before, &this, 0, delay(2.0));
            line = line.place(&this, &before, 1, blocking.clone());
        }
    }
    let mut shown: Vec<_> = (2..machines).step_by(3).collect();
    if let Some(noise) = sensor {
        for (index, event) in shown.iter_mut().enumerate() {
            line = line.place(&event.to_string(), &format!("s{event}"), 0, noise.clone());
            *event = machines + index;
        }
    }
    (line.build().unwrap(), shown)
}

fn noisy_line() -> (Graph, Vec<usize>) {
    line(12, 3, &uniform(0.0, 1.0), Some(&uniform(0.0, 2.0)))
}

#[derive(Debug)]
struct Score {
    /// By event.
    errors: Vec<f64>,
    /// The rest is over the events that are not shown.
    error: f64,
    coverage: f64,
    outliers: usize,
}

/// Scores each row at the estimator's full lag.
fn score(mut estimator: impl Estimator, truth: &[Row], log: &[Row]) -> Score {
    let (lag, mut squares) = (estimator.lag(), vec![0.0; truth[0].len()]);
    let (mut covered, mut hidden, mut outliers) = (0.0, 0.0, 0);
    for (row, stamps) in log.iter().enumerate() {
        let online = estimator.step(stamps).unwrap().clone();
        let Some(row) = row.checked_sub(lag) else {
            continue;
        };
        let estimate = estimator.revised(lag).unwrap_or(&online);
        for (event, time) in truth[row].iter().enumerate() {
            let (known, time) = (estimate.event(event).unwrap(), time.unwrap());
            outliers += usize::from(known.status == Status::Outlier);
            if log[row][event].is_none() {
                let (lower, upper) = known.interval.unwrap();
                squares[event] += (known.time - time).powi(2);
                covered += f64::from((lower - 1e-9..=upper + 1e-9).contains(&time));
                hidden += 1.0;
            }
        }
    }
    let rows = (log.len() - lag) as f64;
    Score {
        errors: squares.iter().map(|sum| (sum / rows).sqrt()).collect(),
        error: (squares.iter().sum::<f64>() / hidden).sqrt(),
        coverage: covered / hidden,
        outliers,
    }
}

fn run(graph: &Graph, shown: &[usize], rows: u32) -> (Vec<Row>, Vec<Row>) {
    let truth = simulate(graph, rows, 7);
    let log = truth.iter().map(|row| show_only(row, shown)).collect();
    (truth, log)
}

#[test]
fn the_papers_example_reaches_the_bayes_optimum_and_smoothing_improves_on_it() {
    let graph = paper_example(1.0, 0.0);
    let (truth, log) = run(&graph, &[3], 4000);
    let online = score(filter(&graph, 1000), &truth, &log);
    // An RMSE over n rows has a relative standard error of about 1/√(2n).
    for (found, optimum) in online.errors.iter().zip([1.124, 0.555, 1.265]) {
        assert_near(found / optimum, 1.0, 4.0 / 8000_f64.sqrt());
    }
    let smoothed = score(smoother(&graph, 1000), &truth, &log);
    assert!(smoothed.error < online.error && smoothed.errors[2] < 0.85 * online.errors[2]);
    for score in [online, smoothed] {
        assert!(
            (0.87..0.93).contains(&score.coverage) && score.outliers == 0,
            "{score:?}"
        );
    }
}

#[test]
fn a_walk_with_no_contested_maximum_matches_a_kalman_filter() {
    let walk = EventGraph::builder()
        .initial("x", 0.0)
        .place("x", "x", 1, normal(10.0, 1.0))
        .place("x", "z", 0, normal(0.0, 1.5));
    let graph = walk.build().unwrap();
    let (mut particles, rows) = (filter(&graph, 20_000), 30);
    let (mut mean, mut variance, mut ln_likelihood) = (0.0, 0.0, 0.0);
    // The standard error of a mean of a tenth of the particles, in deviations.
    let error = 2000_f64.sqrt().recip();
    for stamps in run(&graph, &[1], rows).1 {
        let (innovation, total) = (stamps[1].unwrap() - mean - 10.0, variance + 1.0 + 2.25);
        let gain = (variance + 1.0) / total;
        (mean, variance) = (mean + 10.0 + gain * innovation, gain * 2.25);
        ln_likelihood -= 0.5 * (innovation * innovation / total + f64::ln(TAU * total));

        let estimate = particles.step(&stamps).unwrap();
        let (x, sd) = (estimate.event(0).unwrap(), f64::sqrt(variance));
        assert_near(x.time, mean, 4.0 * error * sd);
        assert_near(x.interval.unwrap().1, mean + 1.645 * sd, 8.0 * error * sd);
        let surprise = estimate.event(1).unwrap().surprise.unwrap();
        assert_near(surprise, innovation / total.sqrt(), 4.0 * error);
        let posterior = particles.posterior(0, 0).unwrap();
        assert_near(
            posterior.covariance().unwrap()[0] / variance,
            1.0,
            6.0 * error,
        );
        assert_near(
            particles.probability_after(0, mean).unwrap(),
            0.5,
            2.0 * error,
        );
    }
    assert_near(
        particles.ln_likelihood(),
        ln_likelihood,
        2.0 * error * f64::from(rows).sqrt(),
    );
}

/// z = max(h + near, far) with h ~ gamma(4, 1). `near` has a density or is the constant 1.
#[test]
fn a_contested_maximum_matches_quadrature() {
    let (prior, far, z) = (
        Distribution::gamma(4.0, 1.0).unwrap(),
        normal(5.0, 1.0),
        5.5,
    );
    for near in [
        Distribution::triangular(0.0, 1.0, 3.0).unwrap(),
        constant(1.0),
    ] {
        let (mut by_near, mut by_far, mut moment) = (0.0, 0.0, 0.0);
        for h in (0..55_000).map(|i| (f64::from(i) + 0.5) * 1e-4) {
            let mass = near.cdf(z - h + 0.5e-4) - near.cdf(z - h - 0.5e-4 + 1e-12);
            let terms = [mass * far.cdf(z), 1e-4 * near.cdf(z - h) * far.pdf(z)];
            by_near += prior.pdf(h) * terms[0];
            by_far += prior.pdf(h) * terms[1];
            moment += prior.pdf(h) * (terms[0] + terms[1]) * h;
        }
        let race = EventGraph::builder()
            .input("go")
            .place("go", "h", 0, prior.clone())
            .place("h", "z", 0, near)
            .place("go", "z", 0, far.clone());
        let mut particles = filter(&race.build().unwrap(), 200_000)
            .with_places()
            .unwrap();
        let estimate = particles.step(&[Some(0.0), None, Some(z)]).unwrap();
        let (total, error) = (by_near + by_far, 10_000_f64.sqrt().recip());
        assert_near(estimate.time(1).unwrap(), moment / total, 4.0 * error);
        assert_near(
            estimate.place(0).unwrap().delay,
            moment / total,
            4.0 * error,
        );
        assert_near(
            estimate.place(1).unwrap().binding,
            by_near / total,
            2.0 * error,
        );
        let below = 5.0 - far.pdf(z) / far.cdf(z);
        let delay = (by_far * z + by_near * below) / total;
        assert_near(estimate.place(2).unwrap().delay, delay, 4.0 * error);
        assert_near(particles.ln_likelihood(), total.ln(), 4.0 * error);
    }
}

#[test]
fn tied_atoms_count_once_and_as_a_probability() {
    let dice = Distribution::empirical(&[1.0, 2.0, 3.0]).unwrap();
    let race = EventGraph::builder()
        .input("go")
        .place("go", "end", 0, dice.clone())
        .place("go", "end", 0, dice)
        .place("go", "end", 0, uniform(0.0, 4.0));
    let mut particles = filter(&race.build().unwrap(), 10);
    particles
        .step(&[Some(0.123_456_789_1), Some(2.123_456_789_1)])
        .unwrap();
    assert_near(
        particles.ln_likelihood(),
        f64::ln((4.0 - 1.0) / 9.0 * 0.5),
        1e-6,
    );
}

#[test]
fn lines_are_as_well_estimated_as_by_the_moment_filter() {
    let (short, none) = (uniform(0.0, 1.0), constant(0.0));
    let cases = [
        ("exact", line(12, 1, &short, None), 600),
        ("noisy", noisy_line(), 600),
        (
            "wide noise",
            line(12, 9, &short, Some(&normal(0.0, 4.0))),
            600,
        ),
        ("long", line(150, 6, &short, None), 60),
        ("constant blocking", line(12, 2, &none, None), 600),
        (
            "constant sensors",
            line(12, 4, &short, Some(&constant(1.5))),
            600,
        ),
        (
            "precise sensors",
            line(12, 5, &short, Some(&normal(0.0, 1e-3))),
            600,
        ),
    ];
    for (name, (graph, shown), rows) in cases {
        let (truth, log) = run(&graph, &shown, rows);
        let online = score(filter(&graph, 1000), &truth, &log);
        let smoothed = score(smoother(&graph, 1000), &truth, &log);
        let moment = score(MomentFilter::new(&graph).unwrap(), &truth, &log);
        assert!(
            online.error < 1.1 * moment.error,
            "{name}: {online:?} {moment:?}"
        );
        assert!(
            smoothed.error < online.error,
            "{name}: {online:?} {smoothed:?}"
        );
        // Errors last for many rows, so a coverage has a standard error of up to 1.5%.
        assert!(
            (0.855..0.945).contains(&online.coverage) && online.outliers == 0,
            "{name}: {online:?}"
        );
    }
}

#[test]
fn every_family_of_delay_is_calibrated_on_rounded_stamps_too() {
    let rare = [
        (0.98, constant(4.0)),
        (0.02, Distribution::exponential(0.03).unwrap()),
    ];
    let families = [
        Distribution::triangular(1.0, 2.0, 9.0),
        Distribution::lognormal(4.0, 0.6),
        Distribution::gamma(0.7, 6.0),
        Distribution::weibull(1.5, 5.0),
        Distribution::truncated_normal(3.0, 2.0, 1.0, 9.0),
        Distribution::beta_between(0.8, 2.0, 1.0, 9.0),
        Distribution::student_t(4.0, 6.0, 1.0),
        Distribution::empirical(&[1.1234, 2.5, 4.0, 7.777]),
        Distribution::mixture(rare),
    ];
    for family in families.map(Result::unwrap) {
        let cycle = EventGraph::builder()
            .initial("c", 0.0)
            .place("c", "a", 2, family.clone())
            .place("a", "b", 0, uniform(1.0, 5.0))
            .place("b", "c", 0, family.clone())
            .place("c", "c", 1, constant(5.4321));
        let graph = cycle.build().unwrap();
        let (truth, mut log) = run(&graph, &[0], 600);
        let exact = score(filter(&graph, 1000), &truth, &log);
        for stamp in log.iter_mut().flatten().flatten() {
            *stamp = (*stamp * 100.0).round() / 100.0;
        }
        let rounded = score(filter(&graph, 1000), &truth, &log);
        assert!(
            exact.coverage > 0.86 && exact.outliers + rounded.outliers == 0,
            "{family}"
        );
        assert!(
            rounded.error < 1.05 * exact.error,
            "{family}: {exact:?} {rounded:?}"
        );
    }
}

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
        for stamps in &log[1..48] {
            particles.step(stamps).unwrap();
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

#[test]
fn the_unit_and_the_origin_of_time_change_nothing() {
    let (truth, log) = run(&paper_example(1.0, 0.0), &[3], 100);
    let plain = score(filter(&paper_example(1.0, 0.0), 300), &truth, &log);
    for (unit, origin) in [(1e-60, 0.0), (3600.0, 0.0), (1.0, 1.7e9)] {
        let [truth, log] = [&truth, &log].map(|rows| {
            let moved = |row: &Row| row.iter().map(|x| x.map(|x| origin + unit * x)).collect();
            rows.iter().map(moved).collect::<Vec<Row>>()
        });
        let moved = score(filter(&paper_example(unit, origin), 300), &truth, &log);
        // A rounding can tip one resampling, and the runs then differ as two seeds do.
        assert_near(moved.error / unit / plain.error, 1.0, 0.02);
    }
}

#[test]
fn sizes_past_the_limit_and_foreign_states_are_refused() {
    let graph = paper_example(1.0, 0.0);
    for count in [0, 1 << 24, usize::MAX] {
        let refusal = ParticleFilter::new(&graph, count, &mut rng(1));
        assert!(matches!(refusal, Err(Error::ParticleCount { .. })));
    }
    let deep = EventGraph::builder().place("a", "a", u32::MAX, constant(1.0));
    let refusal = ParticleFilter::new(&deep.build().unwrap(), 1, &mut rng(1));
    assert!(matches!(refusal, Err(Error::TooLarge { .. })));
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
