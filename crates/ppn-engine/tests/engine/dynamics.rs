//! Dynamics, and their place in a step.

use particle_density::{Density, Distribution};
use ppn_engine::{Dynamics, Net, NetBuilder, Point, Transition};

use crate::fixtures::{assert_moments, normal, rng, run, run_for, uniform};

fn moving(density: Density, dynamics: Dynamics) -> NetBuilder {
    let net = Net::builder().variables(["x"]).dynamics("d", dynamics);
    net.dynamic_place("p", density, "d")
}

fn point(values: &[f64]) -> Density {
    Density::independent(values.iter().map(|&x| Distribution::constant(x).unwrap())).unwrap()
}

#[test]
fn every_formula_reads_the_old_values_and_other_variables_stay() {
    let swap = Dynamics::new().next("y", "x + t").next("x", "y + k * dt^2");
    let net = moving(point(&[1.0, 2.0, 3.0]), swap).variables(["x", "y", "z"]);
    let net = net.step_length(10.0).build().unwrap();
    let mean = |steps| {
        run_for(&net, steps).marking().numerical()[0]
            .mean()
            .unwrap()
    };
    assert_eq!(mean(1).as_slice(), [2.0, 1.0, 3.0]);
    assert_eq!(mean(2).as_slice(), [101.0, 12.0, 3.0]);
}

#[test]
fn a_closure_moves_particles_as_its_expression_does() {
    let noisy = Dynamics::new()
        .draw("a", Distribution::uniform(0.0, 1.0).unwrap())
        .draw("b", Distribution::normal(0.0, 1.0).unwrap());
    let closure = |p: &Point| p.variables[0] * p.draws[0] + p.draws[1] - p.tick.t;
    let [by_text, by_closure] = [
        noisy.clone().next("x", "x * a + b - t"),
        noisy.next("x", closure),
    ]
    .map(|dynamics| moving(normal(0.0, 1.0), dynamics).build().unwrap());
    assert_eq!(
        run_for(&by_text, 3).marking().numerical(),
        run_for(&by_closure, 3).marking().numerical()
    );
}

#[test]
fn particles_move_in_place() {
    let net = moving(uniform(0.0, 1.0), Dynamics::new().next("x", "x + 1"))
        .build()
        .unwrap();
    let (mut run, mut rng) = (run(&net), rng());
    assert!(run.marking().numerical()[0].as_particles().is_none());
    let mut address = || {
        run.step(&mut rng).unwrap();
        run.marking().numerical()[0]
            .as_particles()
            .unwrap()
            .columns()[0]
            .as_ptr()
    };
    assert_eq!(address(), address());
}

#[test]
fn guards_see_the_marking_before_the_dynamics_and_arcs_the_one_after() {
    let copy = Transition::builder("t")
        .input("p", 1)
        .output("q", 1)
        .guard("mean(p) == 0");
    let net = moving(point(&[0.0]), Dynamics::new().next("x", "x + 1"));
    let net = net
        .dynamic_place("q", Density::empty(), "d")
        .transition(copy)
        .build()
        .unwrap();
    assert_moments(run_for(&net, 1).marking().density("q").unwrap(), 1.0, 0.0);
}

#[test]
fn a_conjunction_that_the_dynamics_have_emptied_conveys_nothing() {
    let t = || Transition::builder("t").input("p", 2).output("q", 1);
    for t in [
        t().region("x < 2"),
        t().region("x^2 < 4"),
        t().density(uniform(0.0, 2.0)),
    ] {
        let net = moving(uniform(0.0, 1.0), Dynamics::new().next("x", "x + 10"));
        let net = net
            .numerical_place("q", Density::empty())
            .transition(t)
            .build()
            .unwrap();
        let mut run = run(&net);
        let step = run.step(&mut rng()).unwrap();
        assert_eq!(
            (step.fired(), step.gamma(), step.beta()),
            (&[0][..], &[true; 2][..], &[1.0; 2][..])
        );
        assert!(run.marking().numerical()[0].mean().unwrap()[0] > 10.0);
        assert!(run.marking().numerical()[1].is_empty());
    }
}

#[test]
fn a_value_that_is_not_finite_names_the_place_and_the_step() {
    for (formula, value) in [("sqrt(1 - k)", "NaN"), ("x / (2 - k)", "inf")] {
        let net = moving(uniform(1.0, 2.0), Dynamics::new().next("x", formula))
            .build()
            .unwrap();
        let error = run_for(&net, 2).step(&mut rng()).unwrap_err().to_string();
        assert_eq!(
            error,
            format!("step 2: the dynamics of place `p`: the next value of `x` is {value}")
        );
    }
}
