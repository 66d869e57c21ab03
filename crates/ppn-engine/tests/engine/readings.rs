//! Readings, against the Kalman filter and against Bayes' rule on a grid.

use nalgebra::{Matrix2, Vector2};
use particle_density::{Density, Distribution};
use ppn_engine::{Dynamics, Formula, Net, Point, Run, Transition, TransitionBuilder};
use rand::RngExt;

use crate::fixtures::{PARTICLES, SIGMAS, assert_moments, moments, normal, rng, run};

fn law(mean: f64, sd: f64) -> Distribution {
    Distribution::normal(mean, sd).unwrap()
}

fn gauge(column: &str, of: &str, noise: Distribution) -> TransitionBuilder {
    Transition::builder(column)
        .input("p", 1)
        .reading(column, of, noise)
}

fn wear(next: impl Into<Formula>) -> Net {
    let start = Density::independent([law(0.0, 0.1), law(0.002, 0.0005)]).unwrap();
    let net = Net::builder().variables(["wear", "rate"]).step_length(50.0);
    net.dynamics(
        "d",
        Dynamics::new().draw("w", law(0.0, 0.01)).next("wear", next),
    )
    .dynamic_place("p", start, "d")
    .transition(gauge("y", "wear", law(0.0, 0.1)))
    .build()
    .unwrap()
}

fn closed_wear() -> Net {
    wear("wear + rate * dt + sqrt(dt) * w")
}

/// A closure has no closed form.
fn sampled_wear() -> Net {
    wear(|p: &Point| p.variables[0] + p.variables[1] * p.tick.dt + p.tick.dt.sqrt() * p.draws[0])
}

/// A place that does not move, and its transitions.
fn still(start: Density, transitions: impl IntoIterator<Item = TransitionBuilder>) -> Net {
    let net = Net::builder().variables(["x"]).numerical_place("p", start);
    let net = net
        .numerical_place("out", Density::empty())
        .symbolic_place("count", 0);
    transitions
        .into_iter()
        .fold(net, ppn_engine::NetBuilder::transition)
        .build()
        .unwrap()
}

fn read(run: &mut Run<'_>, time: f64, readings: &[(&str, f64)], rng: &mut impl rand::Rng) {
    let time = run.inspect(time, readings.iter().copied(), rng).unwrap();
    while run.marking().tick().t < time {
        run.step(rng).unwrap();
    }
}

/// The worst error of a mean, in standard deviations, and the worst relative one of a variance.
fn against_kalman(net: &Net, rate: f64, count: usize) -> (f64, f64) {
    let (mut run, rng) = (run(net), &mut rng());
    let mut mean = Vector2::new(0.0, 0.002);
    let mut covariance = Matrix2::new(0.01, 0.0, 0.0, 0.0005 * 0.0005);
    let (mut time, mut truth, mut worst) = (0.0, 0.0, (0.0_f64, 0.0_f64));
    for _ in 0..count {
        let gap: f64 = rng.random_range(1.0..130.0);
        time += gap;
        truth += law(rate * gap, 0.01 * gap.sqrt()).sample(rng);
        let value = law(truth, 0.1).sample(rng);
        read(&mut run, time, &[("y", value)], rng);

        let motion = Matrix2::new(1.0, gap, 0.0, 1.0);
        (mean, covariance) = (motion * mean, motion * covariance * motion.transpose());
        covariance[0] += 1e-4 * gap;
        let gain = covariance.column(0) / (covariance[0] + 0.01);
        mean += gain * (value - mean[0]);
        covariance -= gain * covariance.row(0);

        let density = &run.marking().numerical()[0];
        for i in 0..2 {
            let exact = covariance[(i, i)];
            worst.0 = worst
                .0
                .max((density.mean().unwrap()[i] - mean[i]).abs() / exact.sqrt());
            worst.1 = worst
                .1
                .max((density.variance().unwrap()[i] / exact - 1.0).abs());
        }
    }
    println!(
        "rate {rate}: {worst:.3?}, {} surprises",
        run.take_surprises().len()
    );
    worst
}

#[test]
fn a_linear_net_is_the_kalman_filter_at_irregular_times() {
    let (mean, variance) = against_kalman(&closed_wear(), 0.0027, 400);
    assert!(mean < 1e-8 && variance < 1e-8);
}

#[test]
fn a_constant_in_the_particles_does_not_collapse_over_hundreds_of_readings() {
    for rate in [0.002, 0.003] {
        let (mean, variance) = against_kalman(&sampled_wear(), rate, 300);
        assert!(mean < 0.25 && variance < 0.25);
    }
}

#[test]
fn a_reading_splits_the_step_and_fires_from_the_marking_before_it() {
    let (net, rng) = (closed_wear(), &mut rng());
    let mut run = run(&net);
    for time in [100.0, 70.0] {
        run.inspect(time, [("y", 0.2)], rng).unwrap();
    }
    run.inspect(110.0, [], rng).unwrap();
    let mut step = || {
        let fired = run.firing(rng).unwrap().len();
        let tick = run.marking().tick();
        run.step(rng).unwrap();
        (tick.t, tick.dt, fired)
    };
    let expected = [
        (0.0, 50.0, 0),
        (50.0, 20.0, 1),
        (70.0, 30.0, 1),
        (100.0, 10.0, 0),
        (110.0, 40.0, 0),
    ];
    assert_eq!([(); 5].map(|()| step()), expected);
}

#[test]
fn dynamics_without_dt_move_once_for_each_tick() {
    let net = Net::builder()
        .variables(["x"])
        .dynamics("d", Dynamics::new().next("x", "x + 1"));
    let net = net
        .dynamic_place("p", normal(0.0, 1.0), "d")
        .build()
        .unwrap();
    let (mut run, rng) = (run(&net), &mut rng());
    for time in [0.3, 0.6, 1.5, 2.0] {
        read(&mut run, time, &[], rng);
    }
    assert_moments(&run.marking().numerical()[0], 2.0, 1.0);
}

#[test]
fn readings_that_arrive_together_are_conjoined_and_conveyed() {
    let first = gauge("a", "x", law(0.0, 1.0))
        .output("out", 1)
        .output("count", 1);
    let net = still(
        normal(0.0, 1.0),
        [first, gauge("b", "2 * x + t", law(0.5, 2.0))],
    );
    for time in [0.0, 2.5] {
        let (mut run, rng) = (run(&net), &mut rng());
        read(
            &mut run,
            time,
            &[("a", 1.0), ("b", 4.5 + time), ("a", 3.0)],
            rng,
        );
        assert_eq!(run.marking().tokens("count"), Some(1));
        for density in run.marking().numerical() {
            assert_moments(density, 1.5, 0.25);
        }
    }
}

#[test]
fn a_disabled_transition_leaves_its_reading_unused() {
    let net = still(
        normal(0.0, 1.0),
        [gauge("y", "x", law(0.0, 1.0)).guard("t >= 2")],
    );
    let (mut run, rng) = (run(&net), &mut rng());
    for time in [0.0, 1.5, 3.0] {
        read(&mut run, time, &[("y", 2.0)], rng);
    }
    assert_moments(&run.marking().numerical()[0], 1.0, 0.5);
}

#[test]
fn any_noise_law_gives_bayes_rule() {
    let prior = Distribution::gamma(4.0, 0.5).unwrap();
    let noises = [
        Distribution::uniform(-0.5, 1.0),
        Distribution::student_t(1.0, 0.0, 0.3),
        Distribution::gamma(2.0, 0.4),
    ];
    for noise in noises.map(Result::unwrap) {
        let net = still(prior.clone().into(), [gauge("y", "x^2", noise.clone())]);
        let (mut run, rng) = (run(&net), &mut rng());
        read(&mut run, 0.5, &[("y", 5.0)], rng);
        let integral = |power| -> f64 {
            let grid = (1..200_000).map(|i| f64::from(i) * 1e-4);
            grid.map(|x| x.powi(power) * prior.pdf(x) * noise.pdf(5.0 - x * x))
                .sum()
        };
        let mean = integral(1) / integral(0);
        let variance = integral(2) / integral(0) - mean * mean;
        let found = moments(&run.marking().numerical()[0]);
        let error = SIGMAS * (4.0 * variance / PARTICLES as f64).sqrt();
        assert!(
            (found.0 - mean).abs() < error,
            "{noise}: {found:?} for {mean}"
        );
    }
}

#[test]
fn noise_with_atoms_or_none_still_updates() {
    let residuals = Distribution::empirical(&[-0.2, -0.1, 0.0, 0.1, 0.2]).unwrap();
    for (noise, variance) in [(residuals, 0.02), (law(0.0, 0.0), 1e-6)] {
        let net = still(normal(0.0, 1.0), [gauge("y", "x", noise)]);
        let (mut run, rng) = (run(&net), &mut rng());
        read(&mut run, 1.0, &[("y", 1.0)], rng);
        let found = moments(&run.marking().numerical()[0]);
        assert!((found.0 - 1.0 / (1.0 + variance)).abs() < 0.01, "{found:?}");
        assert!((found.1 / variance - 1.0).abs() < 0.1, "{found:?}");
    }
}

#[test]
fn a_first_reading_settles_a_place_that_knew_nothing() {
    let net = still(Density::homogeneous(), [gauge("y", "2 * x", law(1.0, 1.0))]);
    let (mut run, rng) = (run(&net), &mut rng());
    read(&mut run, 1.0, &[("y", 7.0)], rng);
    assert_moments(&run.marking().numerical()[0], 3.0, 0.25);
}

#[test]
fn a_wild_reading_is_applied_at_once_and_reported() {
    for net in [closed_wear(), sampled_wear()] {
        for jump in [-3.0, 3.0, 1e4] {
            let (mut run, rng) = (run(&net), &mut rng());
            read(&mut run, 500.0, &[("y", 1.0)], rng);
            read(&mut run, 600.0, &[], rng);
            assert_eq!(run.take_surprises(), []);
            let (mean, variance) = moments(&run.marking().numerical()[0]);
            read(&mut run, 600.0, &[("y", mean + jump)], rng);
            let gain = (moments(&run.marking().numerical()[0]).0 - mean) / jump;
            assert!((gain - variance / (variance + 0.01)).abs() < 0.02, "{gain}");
            assert!(run.take_surprises()[0].is_wild);
        }
    }
}

#[test]
fn noise_with_heavy_tails_discounts_a_wild_reading() {
    let noise = Distribution::student_t(4.0, 0.0, 0.1).unwrap();
    let net = still(normal(0.0, 1.0), [gauge("y", "x", noise)]);
    let (mut run, rng) = (run(&net), &mut rng());
    read(&mut run, 1.0, &[("y", 100.0)], rng);
    // The log-likelihood is nearly a line there, with a slope of (4 + 1) / 100.
    let mean = moments(&run.marking().numerical()[0]).0;
    assert!((mean - 0.05).abs() < SIGMAS / (PARTICLES as f64).sqrt());
    assert!(run.take_surprises()[0].is_wild);
}

#[test]
fn a_sharp_reading_in_a_tail_that_the_particles_miss_is_believed() {
    // At 40 the prior's density is 8e-9, and that of so large an error is 3e-14.
    let prior = Density::from(Distribution::lognormal(10.0, 0.25).unwrap());
    let noise = Distribution::student_t(4.0, 0.0, 0.015).unwrap();
    let particles = prior.draw(PARTICLES, &mut rng()).unwrap();
    let net = still(particles.into(), [gauge("y", "x", noise)]);
    let (mut run, rng) = (run(&net), &mut rng());
    read(&mut run, 1.0, &[("y", 40.0)], rng);
    assert!((moments(&run.marking().numerical()[0]).0 - 40.0).abs() < 0.1);
}

#[test]
fn a_bad_inspection_is_refused_and_leaves_the_run_whole() {
    let (net, rng) = (closed_wear(), &mut rng());
    let mut run = run(&net);
    read(&mut run, 60.0, &[], rng);
    run.firing(rng).unwrap();
    for (time, column, value, cause) in [
        (10.0, "y", 0.0, "has not passed"),
        (80.0, "y", 0.0, "has not passed"),
        (f64::NAN, "y", 0.0, "has not passed"),
        (1e12, "y", 0.0, "10 million steps"),
        (200.0, "z", 0.0, "unknown reading column `z`"),
        (200.0, "y", f64::NAN, "finite"),
    ] {
        let error = run
            .inspect(time, [(column, value)], rng)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
    read(&mut run, 200.0, &[("y", 0.4)], rng);
}

#[test]
fn a_reading_that_could_never_be_applied_is_refused() {
    let net = || {
        Net::builder()
            .variables(["x"])
            .numerical_place("p", normal(0.0, 1.0))
    };
    let good = || gauge("y", "x", law(0.0, 1.0));
    for (net, cause) in [
        (net().continuous().transition(good()), "stepped clock"),
        (net().transition(good().delay(law(1.0, 0.0))), "no delay"),
        (
            net().transition(gauge("y", "z", law(0.0, 1.0))),
            "unknown name `z`",
        ),
        (
            net().transition(Transition::builder("t").reading("y", "x", law(0.0, 1.0))),
            "numerical input",
        ),
    ] {
        let error = net.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn terms_stand_for_their_expressions_in_any_order() {
    let build = |dynamics: Dynamics| {
        let net = Net::builder()
            .variables(["x"])
            .dynamics("d", dynamics.draw("w", law(0.0, 1.0)));
        net.dynamic_place("p", normal(1.0, 1.0), "d").build()
    };
    let after = |dynamics| {
        moments(
            &crate::fixtures::run_for(&build(dynamics).unwrap(), 3)
                .marking()
                .numerical()[0],
        )
    };
    for inner in ["kept * x", "kept * sin(x)"] {
        let named = Dynamics::new()
            .term("old", inner)
            .term("kept", "exp(-dt)")
            .next("x", "old + w");
        let whole = Dynamics::new().next("x", inner.replace("kept", "exp(-dt)") + " + w");
        assert_eq!(after(named), after(whole));
    }
    let circular = build(Dynamics::new().term("a", "b").term("b", "a + x"));
    assert!(circular.unwrap_err().to_string().contains("term `a`"));
}
