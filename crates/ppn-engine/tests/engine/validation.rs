//! A wrong net is refused when it is built, with the spot and the cause.

use std::assert_matches;

use particle_density::{Density, Distribution, Region};
use ppn_engine::{Dynamics, Error, Net, NetBuilder, Run, Transition, TransitionBuilder};

use crate::fixtures::{normal, rng};

fn sound() -> NetBuilder {
    let net = Net::builder().variables(["x"]).symbolic_place("s", 1);
    net.numerical_place("p", normal(0.0, 1.0))
}

fn with(change: impl FnOnce(TransitionBuilder) -> TransitionBuilder) -> NetBuilder {
    sound().transition(change(Transition::builder("t")))
}

fn assert_refused<const N: usize>(cases: [(NetBuilder, &str); N]) {
    for (net, expected) in cases {
        let message = net.build().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn names_are_known_and_distinct() {
    let noise = Distribution::normal(0.0, 1.0).unwrap();
    let moving = |dynamics| sound().dynamics("d", dynamics);
    assert_refused([
        (
            sound().variables(["x", "x"]),
            "the variables: `x` is given twice",
        ),
        (sound().variables(["dt"]), "`dt` is the clock's name"),
        (
            sound().symbolic_place("p", 0),
            "the name of place `p`: `p` is given twice",
        ),
        (sound().symbolic_place("", 0), "cannot be empty"),
        (
            with(|t| t).transition(Transition::builder("t")),
            "`t` is given twice",
        ),
        (
            with(|t| t.input("q", 1)),
            "the input `q` of transition `t`: unknown place `q`",
        ),
        (
            with(|t| t.output("s", 1).output("s", 2)),
            "the output `s` of transition `t`",
        ),
        (with(|t| t.inhibitor("p", 1)), "unknown symbolic place `p`"),
        (
            with(|t| t.guard("mean(q) > 0")),
            "the guard of transition `t`: column 6",
        ),
        (
            sound().dynamic_place("q", Density::empty(), "d"),
            "unknown dynamics `d`",
        ),
        (
            moving(Dynamics::new()).dynamics("d", Dynamics::new()),
            "`d` is given twice",
        ),
        (
            moving(Dynamics::new().draw("x", noise)),
            "the draw `x` of dynamics `d`",
        ),
        (
            moving(Dynamics::new().next("y", "0")),
            "unknown variable `y`",
        ),
        (
            moving(Dynamics::new().next("x", "0").next("x", "1")),
            "`x` is given twice",
        ),
        (
            moving(Dynamics::new().next("x", "x + w")),
            "the next `x` of dynamics `d`: column 5",
        ),
    ]);
}

#[test]
fn numbers_are_in_range() {
    let delay = |delay: Result<_, _>| with(|t| t.delay(delay.unwrap()));
    assert_refused([
        (sound().step_length(0.0), "the step length"),
        (sound().step_length(f64::INFINITY), "the step length"),
        (sound().domain([(0.0, f64::INFINITY)]), "the domain"),
        (sound().domain([(1.0, 1.0)]), "the domain"),
        (with(|t| t.input("s", 1.5)), "a whole number"),
        (with(|t| t.input("s", 0)), "a whole number"),
        (with(|t| t.output("s", 1e300)), "a whole number"),
        (with(|t| t.input("p", -1)), "a positive weight"),
        (with(|t| t.output("p", f64::NAN)), "a positive weight"),
        (with(|t| t.weight(0.0)), "the weight of transition `t`"),
        (
            delay(Distribution::uniform(-1.0, 5.0)),
            "the delay of transition `t`",
        ),
        (
            delay(Distribution::normal(-1.0, 1.0)),
            "the delay of transition `t`",
        ),
    ]);
}

#[test]
fn densities_fit_the_variables_and_the_domain() {
    let beyond = Region::new([(1.0, 2.0)]).unwrap();
    assert_refused([
        (
            sound().domain([(0.0, 1.0)]).numerical_place("q", beyond),
            "no volume within the `domain`",
        ),
        (
            sound().variables(["x", "y"]),
            "the density of place `p`: it has dimension 1",
        ),
        (sound().variables([""; 0]), "`variables`"),
        (
            sound().domain([(0.0, 1.0); 2]),
            "the domain: it has dimension 2",
        ),
        (
            with(|t| {
                t.input("p", 1)
                    .density(Density::from(Region::everywhere(2).unwrap()))
            }),
            "it has dimension 2",
        ),
        (
            with(|t| t.input("s", 1).density(normal(0.0, 1.0))),
            "no effect",
        ),
        (
            with(|t| t.input("p", 1).region("y > 0")),
            "the density of transition `t`: column 1",
        ),
        (
            with(|t| t.input("p", 1).region("x > 1 and x < 0")),
            "no number lies",
        ),
        (
            sound().dynamic_place("q", Density::homogeneous(), "d"),
            "bounded `domain`",
        ),
    ]);
}

#[test]
fn a_run_refuses_too_few_particles_or_too_many_to_hold() {
    let net = sound().build().unwrap();
    for particles in [0, 1, usize::MAX] {
        assert_matches!(
            Run::new(&net, particles, &mut rng()),
            Err(Error::Particles { .. })
        );
    }
}
