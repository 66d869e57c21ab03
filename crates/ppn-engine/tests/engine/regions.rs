//! Regions and improper states in a running net.

use std::assert_matches;

use particle_density::{Density, Error::NoPoint};
use ppn_engine::{Dynamics, Error, Fault, Net, NetBuilder, Run, Transition, region};

use crate::fixtures::{
    PARTICLES, assert_sampled_mean, history, normal, rng, run, run_for, uniform,
};

fn line() -> NetBuilder {
    Net::builder().variables(["x"])
}

#[test]
fn a_source_finds_a_small_region_in_a_large_domain() {
    let source = Transition::builder("t")
        .output("q", 1)
        .region("abs(x - 500) < 0.01");
    let net = line()
        .domain([(0.0, 1000.0)])
        .numerical_place("q", Density::empty());
    let net = net.transition(source).build().unwrap();
    assert_sampled_mean(
        &run_for(&net, 1).marking().numerical()[0],
        500.0,
        PARTICLES / 4,
    );
}

#[test]
fn a_declared_region_without_a_point_is_an_error() {
    let net = line().domain([(0.0, 1.0)]);
    let net = net
        .numerical_place("p", region("x^2 < 0", &["x"]).unwrap())
        .build()
        .unwrap();
    let error = Run::new(&net, PARTICLES, &mut rng()).unwrap_err();
    assert_matches!(
        error,
        Error::Step {
            cause: Fault::Density(NoPoint),
            ..
        }
    );
}

#[test]
fn a_transition_waits_for_the_particles_to_reach_its_region() {
    let net = line().dynamics("d", Dynamics::new().next("x", "x + 1"));
    let net = net.dynamic_place("p", uniform(0.0, 1.0), "d");
    let net = net.transition(Transition::builder("t").input("p", 1).region("x > 3.5"));
    assert_eq!(history(&net.build().unwrap(), 4), ["", "", "", "t"]);
}

#[test]
fn an_input_that_cannot_be_mixed_is_named() {
    let net = line()
        .numerical_place("q", normal(0.0, 1.0))
        .numerical_place("p", Density::homogeneous())
        .numerical_place("r", Density::empty());
    let mix = Transition::builder("t")
        .input("q", 1)
        .input("p", 1)
        .output("r", 1);
    let net = net.transition(mix).build().unwrap();
    let error = run(&net).step(&mut rng()).unwrap_err().to_string();
    assert!(
        error.starts_with("step 0: the input `p` of transition `t`"),
        "{error}"
    );
    assert!(error.contains("`domain`"), "{error}");
}
