//! The particle filter against exact answers and on honest logs.

use std::f64::consts::TAU;

use umpl_filter::{Distribution, Estimator, EventGraph, MomentFilter};

use crate::common::particles::{
    assert_near, constant, filter, line, noisy_line, normal, run, score, score_more, smoother,
};
use crate::common::{Row, mean_and_error, paper_example, uniform};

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
fn an_atom_near_a_stamp_does_not_explain_it() {
    let race = EventGraph::builder()
        .input("go")
        .place("go", "h", 0, constant(5.0))
        .place("go", "h", 0, uniform(0.0, 10.0))
        .place("h", "z", 0, constant(0.0))
        .place("go", "z", 0, uniform(0.0, 10.0));
    let mut particles = filter(&race.build().unwrap(), 8000).with_places().unwrap();
    let estimate = particles.step(&[Some(0.0), None, Some(5.2876)]).unwrap();
    // The two uniform delays are alike, and about 450 particles lie in the kernel.
    assert_near(
        estimate.place(2).unwrap().binding,
        0.5,
        2.0 / 450_f64.sqrt(),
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
        assert_eq!(online.outliers, 0, "{name}");
        // Errors last for many rows, so the standard error comes from long batches.
        let mut particles = filter(&graph, 1000);
        let (truth, log) = run(&graph, &shown, 8 * rows);
        let batches = truth
            .chunks(rows as usize / 2)
            .zip(log.chunks(rows as usize / 2));
        let (coverage, error) = mean_and_error(
            batches.map(|(truth, log)| score_more(&mut particles, truth, log).coverage),
        );
        assert!(
            (0.87..0.93).contains(&coverage) && error < 0.0075,
            "{name}: {coverage} ± {error}"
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
            exact.coverage.min(rounded.coverage) > 0.86 && exact.outliers + rounded.outliers == 0,
            "{family}: {exact:?} {rounded:?}"
        );
        assert!(
            rounded.error < 1.05 * exact.error,
            "{family}: {exact:?} {rounded:?}"
        );
    }
}

#[test]
fn intervals_allow_for_the_rounding_of_a_log_and_for_no_other() {
    let belt = |first| {
        let belt = EventGraph::builder()
            .initial("a", 0.0)
            .place("a", "a", 1, first)
            .place("a", "b", 0, constant(3.0));
        belt.build().unwrap()
    };
    let (graph, rows) = (belt(uniform(20.0, 40.0)), 2000);
    for grid in [1.0, 0.01] {
        let (truth, mut log) = run(&graph, &[0], rows);
        for stamp in log.iter_mut().flatten().flatten() {
            *stamp = (*stamp / grid).round() * grid;
        }
        let coverage = score(filter(&graph, 200), &truth, &log).coverage;
        assert_near(coverage, 0.9, 4.0 * (0.09 / f64::from(rows)).sqrt());
    }
    let graph = belt(Distribution::empirical(&[20.0, 40.0]).unwrap());
    let mut particles = filter(&graph, 200);
    for stamps in run(&graph, &[0], 20).1 {
        let b = particles.step(&stamps).unwrap().event(1).unwrap();
        assert_eq!(b.interval, Some((b.time, b.time)));
    }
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
