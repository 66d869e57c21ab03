//! Examples 1 to 3 of the paper, on the net of its Fig. 6, and the cases that it leaves open.

use nalgebra::DMatrix;
use particle_density::{Density, Region};
use ppn_engine::{Kind, Net, Transition};
use proptest::prelude::*;

use crate::fixtures::{
    PARTICLES, assert_moments, assert_sampled_mean, config, history, normal, rng, run, run_for,
    uniform,
};
use crate::grid::{self, Bell, and};

fn figure_6(tokens: u64, [p1, p2, p3]: [Density; 3], t1: Density, [a1, a2, a3]: [f64; 3]) -> Net {
    let t1 = Transition::builder("t1")
        .input("s1", 1)
        .output("s2", 1)
        .density(t1);
    Net::builder()
        .variables(["x"])
        .symbolic_place("s1", tokens)
        .symbolic_place("s2", 0)
        .numerical_place("p1", p1)
        .numerical_place("p2", p2)
        .numerical_place("p3", p3)
        .transition(t1.input("p1", a1).input("p2", a2).output("p3", a3))
        .build()
        .unwrap()
}

fn example_3(t1: Density) -> Net {
    figure_6(
        3,
        [20.0, 15.0, 10.0].map(|mean| normal(mean, 5.0)),
        t1,
        [1.0, 2.0, 1.0],
    )
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn example_1_firing_needs_tokens_and_an_overlap_with_every_input(
        tokens in 0..3_u64,
        starts in [-3..3, -3..3],
    ) {
        let [p1, p2] = starts.map(|start: i32| uniform(start.into(), f64::from(start) + 2.0));
        let net = figure_6(tokens, [p1, p2, Density::empty()], uniform(0.0, 2.0), [1.0; 3]);
        let fires = tokens > 0 && starts.iter().all(|start: &i32| start.abs() < 2);
        prop_assert_eq!(history(&net, 1), [if fires { "t1" } else { "" }]);
    }

    #[test]
    fn example_2_inputs_are_conjoined_and_the_output_is_disjoined(
        places in [Bell::any(), Bell::any(), Bell::any()],
        t1 in Bell::any(),
        weights in [0.1..5.0, 0.1..5.0, 0.1..5.0],
    ) {
        let net = figure_6(1, places.map(Bell::density), t1.density(), weights);
        let ([p1, p2, p3], t1, a) = (places.map(Bell::grid), t1.grid(), weights[2]);
        let expected = [and(&p1, &t1), and(&p2, &t1), (p3 + a * and(&t1, &(p1 + p2))) / (1.0 + a)];
        for (density, expected) in run_for(&net, 1).marking().numerical().iter().zip(expected) {
            prop_assert!((grid::of(density) - expected).amax() < 1e-9);
        }
    }
}

#[test]
fn example_3_has_the_incidence_matrices_of_eq_19() {
    let net = example_3(normal(25.0, 5.0));
    assert_eq!(net.transitions()[0].kind(), Kind::Mixed);
    assert_eq!(
        net.numerical_incidence().forward,
        DMatrix::from_row_slice(1, 3, &[0.0, 0.0, 1.0])
    );
    assert_eq!(
        net.numerical_incidence().matrix(),
        DMatrix::from_row_slice(1, 3, &[-1.0, -2.0, 1.0])
    );
    assert_eq!(
        net.symbolic_incidence().matrix(),
        DMatrix::from_row_slice(1, 2, &[-1, 1])
    );
}

#[test]
fn example_3_follows_table_1() {
    let net = example_3(normal(25.0, 5.0));
    let (mut run, mut rng) = (run(&net), rng());
    for k in 0..=3 {
        assert_eq!(run.marking().symbolic(), [3 - k, k]);
        let step = run.step(&mut rng).unwrap();
        // The paper repeats γ and β in its last row, though nothing fires there.
        let expected: (&[usize], &[bool], &[f64]) = match k {
            0..3 => (&[0], &[false, false, true], &[1.0, 0.5, 0.5]),
            _ => (&[], &[true; 3], &[1.0; 3]),
        };
        assert_eq!((step.fired(), step.gamma(), step.beta()), expected);
    }
}

#[test]
fn example_3_has_its_exact_moments() {
    let net = example_3(normal(25.0, 5.0));
    let p3 = [
        (16.221_278_29, 42.524_457_94),
        (19.591_722_36, 33.695_878_87),
        (21.452_957_97, 21.114_552_83),
    ];
    for (steps, (mean, variance)) in (1..).zip(p3) {
        let (run, k) = (run_for(&net, steps), steps as f64);
        let places = run.marking().numerical();
        for (place, start) in places.iter().zip([20.0, 15.0]) {
            assert_moments(place, (start + 25.0 * k) / (k + 1.0), 5.0 / (k + 1.0));
        }
        assert_moments(&places[2], mean, variance);
    }
}

#[test]
fn example_3_with_a_homogeneous_transition_only_mixes() {
    let net = example_3(Density::homogeneous());
    for (steps, mean) in (1..).zip([13.75, 15.625, 16.5625]) {
        let run = run_for(&net, steps);
        assert_moments(&run.marking().numerical()[0], 20.0, 5.0);
        assert!((run.marking().numerical()[2].mean().unwrap()[0] - mean).abs() < 1e-12);
    }
}

#[test]
fn a_mixture_does_not_grow_with_the_length_of_the_run() {
    let places = [20.0, 15.0, 10.0].map(|mean| normal(mean, 5.0));
    let net = figure_6(u64::MAX, places, normal(25.0, 5.0), [1.0, 1.0, 0.01]);
    let size = |steps| run_for(&net, steps).marking().numerical()[2].component_count();
    assert!(size(200) <= size(100));
}

#[test]
fn a_region_conditions_the_inputs() {
    let cut = |net: Net| {
        let run = run_for(&net, 1);
        let half_normal = std::f64::consts::FRAC_2_PI.sqrt();
        assert_sampled_mean(&run.marking().numerical()[0], half_normal, PARTICLES / 4);
    };
    let by_closure = Region::everywhere(1)
        .unwrap()
        .such_that(|x: &[f64]| x[0] > 0.0);
    let t = || Transition::builder("t").input("p", 1);
    for t in [
        t().region("x > 0"),
        t().region("sqrt(x) < 100"),
        t().density(by_closure),
    ] {
        let net = Net::builder()
            .variables(["x"])
            .numerical_place("p", normal(0.0, 1.0));
        cut(net.transition(t).build().unwrap());
    }
}

#[test]
fn a_transition_with_no_numerical_input_conveys_its_own_density() {
    let net = Net::builder()
        .variables(["x"])
        .numerical_place("p", normal(0.0, 1.0));
    let net = net.transition(
        Transition::builder("t")
            .output("p", 3)
            .density(normal(4.0, 1.0)),
    );
    let net = net.build().unwrap();
    assert_eq!(net.transitions()[0].kind(), Kind::Numerical);
    assert_moments(&run_for(&net, 1).marking().numerical()[0], 3.0, 4.0);
}

#[test]
fn a_homogeneous_place_has_mass_only_on_a_domain() {
    let net = Net::builder()
        .variables(["x"])
        .numerical_place("p", Density::homogeneous())
        .transition(
            Transition::builder("t")
                .output("p", 1)
                .density(normal(3.0, 3.0)),
        );
    let bounded = net.clone().domain([(0.0, 6.0)]).build().unwrap();
    assert_moments(&run_for(&bounded, 1).marking().numerical()[0], 3.0, 3.0);
    let error = run(&net.build().unwrap())
        .step(&mut rng())
        .unwrap_err()
        .to_string();
    assert!(error.starts_with("step 0: the density of place `p`") && error.contains("domain"));
}
