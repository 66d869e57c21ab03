//! Remaining life, against laws of first passage.

use particle_density::{Distribution, distribution::standard_normal_cdf as phi};
use ppn_engine::{Dynamics, Error, Life, Net, Point, RemainingLife};

use crate::fixtures::{PARTICLES, SIGMAS, rng, run};

const LEVELS: [f64; 3] = [0.05, 0.5, 0.95];
const NEVER: f64 = f64::INFINITY;

/// `x` starts at `start` and moves to `next`, with a constant `u` from [0, 1] and a normal draw `w`.
fn forecast(start: f64, next: &str, limit: &str, within: f64) -> Result<RemainingLife<3>, Error> {
    let laws = [
        Distribution::constant(start),
        Distribution::uniform(0.0, 1.0),
    ];
    let start = particle_density::Density::independent(laws.map(Result::unwrap)).unwrap();
    let dynamics = Dynamics::new().draw("w", Distribution::normal(0.0, 1.0).unwrap());
    let net = Net::builder()
        .variables(["x", "u"])
        .dynamics("d", dynamics.next("x", next));
    let net = net.dynamic_place("p", start, "d").build()?;
    let life = Life::new(&net, "p", limit)?.within(within)?;
    Ok(life
        .forecast(run(&net).marking(), LEVELS, &mut rng())?
        .unwrap())
}

#[track_caller]
fn assert_probability(found: f64, expected: f64) {
    let error = (expected * (1.0 - expected) / PARTICLES as f64).sqrt();
    assert!(
        (found - expected).abs() < SIGMAS * error,
        "{found} for {expected}"
    );
}

/// The law of the time that a Brownian motion with this drift and scale takes to gain `gap`.
fn inverse_gaussian(gap: f64, drift: f64, scale: f64) -> impl Fn(f64) -> f64 {
    move |t| {
        let (sd, mirror) = (
            scale * t.sqrt(),
            (2.0 * drift * gap / (scale * scale)).exp(),
        );
        phi((drift * t - gap) / sd) + mirror * phi((-drift * t - gap) / sd)
    }
}

#[test]
fn a_brownian_motion_has_the_inverse_gaussian_life_even_within_one_step() {
    let geometric = "x * exp(-0.2 * dt + 0.3 * sqrt(dt) * w)";
    for (start, next, limit, law) in [
        (0.0, "x + dt + sqrt(dt) * w", "x >= 40", (40.0, 1.0, 1.0)),
        (0.0, "x + dt + sqrt(dt) * w", "not x < 3", (3.0, 1.0, 1.0)),
        (0.0, "x - dt + sqrt(dt) * w", "-0.5 > x", (0.5, 1.0, 1.0)),
        (
            0.0,
            "x + dt / 1e4 + sqrt(dt) * w",
            "x >= 50",
            (50.0, 1e-4, 1.0),
        ),
        (0.0, "x + sqrt(dt) * w", "x + t >= 9", (9.0, 1.0, 1.0)),
        (1000.0, geometric, "x <= 1", (1000_f64.ln(), 0.2, 0.3)),
    ] {
        let (within, cdf) = (law.0 / law.1, inverse_gaussian(law.0, law.1, law.2));
        let found = forecast(start, next, limit, within).unwrap();
        assert_probability(found.risk, cdf(within));
        for (time, level) in found.quantiles.into_iter().zip(LEVELS) {
            assert_probability(cdf(time), level);
        }
    }
}

#[test]
fn a_brownian_motion_that_drifts_away_may_still_touch_the_limit() {
    let found = forecast(0.0, "x - dt / 10 + sqrt(dt) * w", "x >= 5", 1e5).unwrap();
    assert_probability(found.risk, (-1_f64).exp());
    assert_probability(inverse_gaussian(5.0, -0.1, 1.0)(found.quantiles[0]), 0.05);
    assert_eq!(found.quantiles[1], NEVER);
}

#[test]
fn the_law_of_a_walk_in_whole_steps_agrees_with_its_paths() {
    // Reading the clock keeps the second from the closed form.
    let [drawn, walked] = ["x + 0.1 + w", "x + 0.1 + w + 0 * t"]
        .map(|next| forecast(0.0, next, "x >= 40", 400.0).unwrap().risk);
    assert!((drawn - walked).abs() < SIGMAS * (0.5 / PARTICLES as f64).sqrt());
}

#[test]
fn a_limit_that_a_path_would_step_over_is_refused() {
    let error = forecast(0.0, "x + u * dt", "x == 3", 0.0).unwrap_err();
    assert!(error.to_string().contains("exact value"), "{error}");
}

#[test]
fn a_steady_rate_is_resolved_within_a_step_for_any_limit() {
    for limit in [
        "x >= 2",
        "x >= 2 or u > 1.001",
        "x > 1 and x^2 >= 4",
        "t * (1 + u) >= 2",
    ] {
        let found = forecast(0.0, "x + (1 + u) * dt", limit, 1.6).unwrap();
        assert_probability(found.risk, 0.75);
        for (time, level) in found.quantiles.into_iter().zip(LEVELS) {
            assert_probability(2.0 - 2.0 / time, level);
        }
    }
}

#[test]
fn life_is_zero_once_the_limit_holds_and_infinite_if_it_never_will() {
    let held = forecast(5.0, "x - dt", "x >= 5", 0.0).unwrap();
    assert_eq!((held.quantiles, held.risk), ([0.0; 3], 1.0));
    for next in [
        "x - dt",
        "x - sqrt(u) * dt",
        "0.9 * x + 0.1 * w",
        "x + (4 - x) * 1e-4 * dt",
        "10 * x - 1",
    ] {
        let safe = forecast(0.0, next, "x >= 5", 10.0).unwrap();
        assert_eq!((safe.quantiles, safe.risk), ([NEVER; 3], 0.0), "{next}");
    }
}

#[test]
fn only_the_quantiles_beyond_the_share_that_fails_are_infinite() {
    for next in ["x + (u - 0.3) * dt", "x + (abs(u) - 0.3) * dt"] {
        let [lower, median, upper] = forecast(0.0, next, "x >= 100", 0.0).unwrap().quantiles;
        assert_probability(0.7 - 100.0 / lower, 0.05);
        assert_probability(0.7 - 100.0 / median, 0.5);
        assert_eq!(upper, NEVER);
    }
}

#[test]
fn a_long_approach_is_not_taken_for_none() {
    let dynamics = Dynamics::new().next("x", |p: &Point| p.variables[0] + p.tick.dt);
    let net = Net::builder().variables(["x"]).dynamics("d", dynamics);
    let net = net
        .dynamic_place("p", Distribution::constant(0.0).unwrap(), "d")
        .build()
        .unwrap();
    let run = ppn_engine::Run::new(&net, 2, &mut rng()).unwrap();
    let life = Life::new(&net, "p", "x >= 300000.25").unwrap();
    let found = life
        .forecast(run.marking(), [0.5], &mut rng())
        .unwrap()
        .unwrap();
    assert_eq!(found.quantiles, [300_000.25]);
}

#[test]
fn a_retreat_that_slows_down_is_followed_until_it_turns() {
    let dynamics = Dynamics::new().next("x", "x + v - 1").next("v", "v + 1e-4");
    let start = [0.0; 2].map(|x| Distribution::constant(x).unwrap());
    let start = particle_density::Density::independent(start).unwrap();
    let net = Net::builder().variables(["x", "v"]).dynamics("d", dynamics);
    let net = net.dynamic_place("p", start, "d").build().unwrap();
    let run = ppn_engine::Run::new(&net, 2, &mut rng()).unwrap();
    let life = Life::new(&net, "p", "x > 0").unwrap();
    let found = life.forecast(run.marking(), [0.5], &mut rng()).unwrap();
    assert!((found.unwrap().quantiles[0] - 20_001.0).abs() < 0.01);
}

#[test]
fn dynamics_may_blow_up_past_the_limit_but_not_before_it() {
    let next = "x + (1 + u) * dt + 0 * sqrt(10 - x)";
    assert!(forecast(0.0, next, "x >= 10", 1000.0).unwrap().quantiles[2] < 10.0);
    let error = forecast(0.0, next, "x >= 20", 0.0).unwrap_err().to_string();
    assert!(
        error.contains("place `p`: the next value of `x` is NaN"),
        "{error}"
    );
    let error = forecast(0.0, "x - dt", "sqrt(x + 3) > 9", 0.0)
        .unwrap_err()
        .to_string();
    assert!(error.contains("step 3: the condition"), "{error}");
}

#[test]
fn the_bridge_catches_every_touch_whatever_the_length_of_a_step() {
    for (step, unit) in [(0.3, 1.0), (5.0, 1.0), (5.0, 1e-6)] {
        // Reading the clock keeps it from the closed form.
        let dynamics = Dynamics::new()
            .draw("w", Distribution::normal(0.0, 1.0).unwrap())
            .term("span", format!("dt / {unit}"))
            .next("x", "x + span + 2 * sqrt(span) * w + 0 * t");
        let net = Net::builder().variables(["x"]).step_length(step * unit);
        let net = net.dynamics("d", dynamics);
        let net = net.dynamic_place("p", Distribution::constant(0.0).unwrap(), "d");
        let net = net.build().unwrap();
        let life = Life::new(&net, "p", "x >= 4").unwrap();
        let found = life.forecast(run(&net).marking(), [0.5], &mut rng());
        // The noise is measured on 256 moves, so its variance is off by some 9%, which moves the
        // probability by 0.012.
        let level = inverse_gaussian(4.0, 1.0, 2.0)(found.unwrap().unwrap().quantiles[0] / unit);
        assert!((level - 0.5).abs() < SIGMAS * 0.013, "{level} at {step}");
    }
}

#[test]
fn paths_that_first_draw_away_are_followed_when_they_turn() {
    let found = forecast(0.0, "x + if(t < 40, -1, 1 + u)", "x >= 10", 0.0).unwrap();
    for (time, level) in found.quantiles.into_iter().zip(LEVELS) {
        assert_probability(2.0 - 50.0 / (time - 40.0), level);
    }
}

#[test]
fn a_path_that_meets_the_limit_counts_though_its_step_ends_at_infinity() {
    let found = forecast(1.0, "x * 1e200 * exp(u)", "x >= 1e300", 2.0).unwrap();
    assert_eq!(found.risk, 1.0);
}
