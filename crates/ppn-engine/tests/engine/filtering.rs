//! Dynamics followed by conjunction, step after step, against Kalman and grid filters.

use nalgebra::{DMatrix, DVector};
use particle_density::{Density, Distribution, Error::Uninformed};
use ppn_engine::{Dynamics, Error, Fault, Net, Point, Transition};

use crate::fixtures::{PARTICLES, SIGMAS, assert_moments, moments, normal, rng, run, run_for};

/// A standard normal that moves to `next`, with a draw `w`, and is conjoined with `reading`.
fn filter(next: impl Into<ppn_engine::Formula>, w: Distribution, reading: Density) -> Net {
    let net = Net::builder().variables(["x"]);
    net.dynamics("d", Dynamics::new().draw("w", w).next("x", next))
        .dynamic_place("p", normal(0.0, 1.0), "d")
        .transition(Transition::builder("t").input("p", 1).density(reading))
        .build()
        .unwrap()
}

fn noise() -> Distribution {
    Distribution::normal(0.0, 0.1).unwrap()
}

/// The moments after each step, for x′ = `trend`(x) + `w` and a standard normal reading.
fn grid_filter(trend: impl Fn(f64) -> f64, w: &Distribution) -> impl Iterator<Item = (f64, f64)> {
    const CELL: f64 = 0.02;
    let x = DVector::from_fn(800, |i, _| CELL * i as f64 - 8.0);
    let cell = |gap: f64| w.survival(gap - CELL / 2.0) - w.survival(gap + CELL / 2.0);
    let kernel = DMatrix::from_fn(x.len(), x.len(), |i, j| cell(x[i] - trend(x[j])));
    let bell = x.map(|x| (-x * x / 2.0).exp());
    let mut f = bell.clone();
    std::iter::repeat_with(move || {
        f = (&kernel * &f).component_mul(&bell);
        f /= f.sum();
        let mean = f.dot(&x);
        (mean, f.dot(&x.map(|x| (x - mean).powi(2))))
    })
}

/// The independent draws that a result should be worth while it is under a lasting pull.
const PULLED: f64 = 200.0;

/// The steps that pass before the particles are found wanting. Each must agree with `expected` as
/// well as this many `draws` from a normal would.
fn steps_in_agreement(net: &Net, expected: impl Iterator<Item = (f64, f64)>, draws: f64) -> usize {
    let error = SIGMAS / draws.sqrt();
    let (mut run, mut rng, mut steps) = (run(net), rng(), 0);
    for (mean, variance) in expected {
        match run.step(&mut rng) {
            Err(Error::Step {
                cause: Fault::Density(Uninformed),
                ..
            }) => break,
            outcome => outcome.unwrap(),
        };
        let found = moments(&run.marking().numerical()[0]);
        let (shift, ratio) = ((found.0 - mean) / variance.sqrt(), found.1 / variance);
        assert!(
            shift.abs() < error && ratio.ln().abs() < error * 2f64.sqrt(),
            "{found:?} at {steps}"
        );
        steps += 1;
    }
    steps
}

#[test]
fn affine_dynamics_with_normal_draws_are_the_kalman_filter() {
    for (drift, gain) in [(0.1, 1.0), (0.5, 1.0), (0.05, 0.0)] {
        let net = filter(
            format!("x + {drift} + {gain} * w"),
            noise(),
            normal(0.0, 1.0),
        );
        let (mean, variance) = (0..100).fold((0.0, 1.0), |(mean, variance), _| {
            let variance = variance + 0.01 * gain;
            (
                (mean + drift) / (1.0 + variance),
                variance / (1.0 + variance),
            )
        });
        assert_moments(&run_for(&net, 100).marking().numerical()[0], mean, variance);
    }
}

#[test]
fn a_shared_draw_correlates_the_variables() {
    let dynamics = Dynamics::new()
        .draw("a", Distribution::normal(1.0, 2.0).unwrap())
        .next("x", "x + v * dt + a * dt^2 / 2")
        .next("v", "if(k < 1, -(a - v), x^2)");
    let start =
        Density::normal(DVector::from_vec(vec![1.0, 2.0]), DMatrix::identity(2, 2)).unwrap();
    let net = Net::builder()
        .variables(["x", "v"])
        .step_length(2.0)
        .dynamics("d", dynamics);
    let net = net.dynamic_place("p", start, "d").build().unwrap();
    let moved = run_for(&net, 1).marking().numerical()[0].clone();
    assert_eq!(moved.mean().unwrap().as_slice(), [7.0, 1.0]);
    assert_eq!(
        moved.covariance().unwrap().as_slice(),
        [21.0, -6.0, -6.0, 5.0]
    );
}

#[test]
fn particles_follow_a_lasting_pull() {
    for w in [noise(), Distribution::uniform(-0.17, 0.17).unwrap()] {
        let net = filter(
            "x + 0.1 + 0.05 * sin(2 * x) + w",
            w.clone(),
            normal(0.0, 1.0),
        );
        let expected = grid_filter(|x| x + 0.1 + 0.05 * (2.0 * x).sin(), &w);
        assert_eq!(steps_in_agreement(&net, expected.take(60), PULLED), 60);
    }
}

#[test]
fn a_pull_that_outruns_the_particles_is_an_error_before_it_misleads() {
    let skewed = Distribution::gamma(2.0, 0.07).unwrap();
    for (drift, w) in [(0.5, noise()), (0.1, skewed)] {
        let next = move |p: &Point| p.variables[0] + drift + p.draws[0];
        let net = filter(next, w.clone(), normal(0.0, 1.0));
        let steps = steps_in_agreement(&net, grid_filter(|x| x + drift, &w).take(100), PULLED);
        assert!((5..100).contains(&steps), "{steps}");
    }
}

#[test]
fn a_pull_without_noise_is_an_error_before_it_misleads() {
    let net = filter(|p: &Point| p.variables[0] + 0.05, noise(), normal(0.0, 1.0));
    let kalman = (1..=100)
        .map(f64::from)
        .map(|k| (0.025 * k, (k + 1.0).recip()));
    assert!((20..100).contains(&steps_in_agreement(&net, kalman, PULLED)));
}

#[test]
fn a_normal_that_slides_out_of_a_region_leaves_its_tail() {
    let standard = Distribution::normal(0.0, 1.0).unwrap();
    let tail = |k: i32| {
        let edge = 0.2 * f64::from(k);
        let hazard = standard.pdf(edge) / standard.survival(edge);
        (hazard - edge, 1.0 - hazard * (hazard - edge))
    };
    let positive = || ppn_engine::region("x >= 0", &["x"]).unwrap().into();
    let net = filter("x - 0.2", noise(), positive());
    let ((mean, variance), found) = (
        tail(30),
        moments(&run_for(&net, 30).marking().numerical()[0]),
    );
    // The tail is nearly exponential, so its kurtosis is at most 9.
    let error = SIGMAS / (PARTICLES as f64 / 2.0).sqrt();
    assert!((found.0 - mean).abs() < error * variance.sqrt());
    assert!((found.1 / variance - 1.0).abs() < error * 8f64.sqrt());

    let net = filter(|p: &Point| p.variables[0] - 0.2, noise(), positive());
    // The last result has some 80 of the first particles behind it, and twice a normal's error.
    assert!((8..30).contains(&steps_in_agreement(&net, (1..=30).map(tail), 20.0)));
}
