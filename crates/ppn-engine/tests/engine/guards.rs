//! What guards read from a marking.

use std::f64::consts::{E, TAU};

use particle_density::{Density, Distribution};
use ppn_engine::{Error, Guard, Marking, Net, Transition};

use crate::fixtures::{PARTICLES, SIGMAS, rng, run, run_for};

fn net() -> Net {
    let pair =
        |a: Result<_, _>, b: Result<_, _>| Density::independent([a.unwrap(), b.unwrap()]).unwrap();
    Net::builder()
        .variables(["x", "y"])
        .symbolic_place("in stock", 3)
        .numerical_place(
            "p",
            pair(
                Distribution::normal(1.0, 2.0),
                Distribution::uniform(0.0, 6.0),
            ),
        )
        .numerical_place(
            "far",
            pair(Distribution::normal(50.0, 1.0), Distribution::constant(2.0)),
        )
        .numerical_place("none", Density::empty())
        .numerical_place("flat", Density::homogeneous())
        .build()
        .unwrap()
}

fn holds(guard: impl Into<Guard>) -> Result<bool, Error> {
    let net = net();
    run(&net)
        .marking()
        .satisfies(&net.condition(guard).unwrap(), &mut rng())
}

fn assert_figure(figure: &str, value: f64, tolerance: f64) {
    assert_eq!(
        holds(format!("abs({figure} - {value}) < {tolerance}")),
        Ok(true),
        "{figure}"
    );
}

#[test]
fn figures_of_closed_forms_are_exact() {
    let of_normal = |variance: f64| (TAU * E * variance).ln() / 2.0;
    for (figure, value) in [
        ("tokens('in stock')", 3.0),
        ("mean(p, y)", 3.0),
        ("variance(p, x)", 4.0),
        ("gaussian_entropy(p, y)", of_normal(3.0)),
        ("gaussian_entropy(p)", of_normal(4.0) + of_normal(3.0)),
        ("entropy(p)", of_normal(4.0) + 6_f64.ln()),
        (
            "probability(p, x > mean(p, x) and 2 >= y and y > 0.5)",
            0.125,
        ),
        ("probability(p, y < 1 and y > 2)", 0.0),
        ("probability(far, y >= 2) + probability(far, 2 >= y)", 2.0),
        ("probability(far, y > 2) + probability(far, y < 2)", 0.0),
    ] {
        assert_figure(figure, value, 1e-12);
    }
}

#[test]
fn other_figures_are_sampled() {
    // Importance sampling leaves at least a quarter of the particles effective.
    let error = |variance: f64| SIGMAS * (4.0 * variance / PARTICLES as f64).sqrt();
    assert_figure("probability(p, x > 1 or y < 3)", 0.75, error(0.75 * 0.25));
    assert_figure(
        "probability(p, y < 3 and x - 1 > 0)",
        0.25,
        error(0.75 * 0.25),
    );
    assert_figure("probability(far, ln(x) > ln(50))", 0.5, error(0.25));
    assert_figure("entropy(p, x)", (TAU * E * 4.0).ln() / 2.0, error(0.5));
}

#[test]
fn a_figure_of_an_empty_place_is_unknown_and_only_the_true_holds() {
    for unknown in [
        "mean(none, x) > 0",
        "entropy(flat) != 0",
        "probability(none, x > 0) < 1",
        "probability(p, x > mean(none, x)) < 1",
        "probability(p, x + y > mean(none, x)) < 1",
    ] {
        for (guard, expected) in [
            ("U", false),
            ("not U", false),
            ("U or not U", false),
            ("U or k == 0", true),
            ("not (U and k > 0)", true),
        ] {
            let guard = guard.replace('U', unknown);
            assert_eq!(holds(&*guard), Ok(expected), "{guard}");
        }
    }
}

#[test]
fn nan_in_a_guard_names_the_transition_and_the_step() {
    let net = Net::builder().transition(Transition::builder("t").guard("sqrt(1 - k) > 5"));
    let error = run_for(&net.build().unwrap(), 2)
        .step(&mut rng())
        .unwrap_err()
        .to_string();
    assert!(error.starts_with("step 2: the guard of transition `t`") && error.contains("NaN"));
    assert!(holds("probability(p, sqrt(x) > 1) > 0").is_err());
    assert_eq!(holds("probability(p, x > 0 and sqrt(x) > 1) > 0"), Ok(true));
}

#[test]
fn a_closure_is_a_guard() {
    let stocked = |least| move |marking: &Marking| marking.tokens("in stock") >= Some(least);
    assert_eq!(
        [holds(stocked(3)), holds(stocked(4))],
        [Ok(true), Ok(false)]
    );
}

#[test]
fn a_condition_serves_only_its_own_net() {
    let condition = net().condition("tokens('in stock') > 0").unwrap();
    let other = Net::builder().build().unwrap();
    assert!(
        run(&other)
            .marking()
            .satisfies(&condition, &mut rng())
            .is_err()
    );
}
