//! Theorems 1 and 2, against information content by quadrature.

use particle_density::Density;
use ppn_engine::{Net, NetBuilder, Transition};
use proptest::option;
use proptest::prelude::*;

use crate::fixtures::{PARTICLES, SIGMAS, config, normal, rng, run, run_for};
use crate::grid::{self, Bell, DOMAIN, Grid, MU, and, integral};

/// Eq. 30.
fn content(f: &Grid) -> f64 {
    integral(&f.map(|f| if f > 0.0 { f * (f / MU).ln() } else { 0.0 }))
}

/// `E_f[g]`.
fn expectation(f: &Grid, g: &Grid) -> f64 {
    integral(&f.component_mul(g))
}

/// Two inputs and two outputs, on a transition that is homogeneous if it has no density.
#[derive(Clone, Debug)]
struct Firing {
    density: Option<Bell>,
    inputs: [(Bell, f64); 2],
    outputs: [(Bell, f64); 2],
}

impl Firing {
    fn any() -> impl Strategy<Value = Self> {
        let arc = || (Bell::any(), prop_oneof![Just(1.0), 0.2..4.0]);
        (option::of(Bell::any()), [arc(), arc()], [arc(), arc()]).prop_map(
            |(density, inputs, outputs)| Self {
                density,
                inputs,
                outputs,
            },
        )
    }

    fn net(&self) -> Net {
        let mut net = Net::builder().variables(["x"]).domain([DOMAIN]);
        let density = self.density.map_or(Density::homogeneous(), Bell::density);
        let mut t = Transition::builder("t").density(density);
        for (j, &(f, weight)) in self.inputs.iter().chain(&self.outputs).enumerate() {
            let name = format!("p{j}");
            net = net.numerical_place(&name, f.density());
            t = if j < 2 {
                t.input(name, weight)
            } else {
                t.output(name, weight)
            };
        }
        net.transition(t).build().unwrap()
    }

    fn f_t(&self) -> Grid {
        self.density.map_or(grid::tabulate(|_| MU), Bell::grid)
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn theorem_1_bounds_the_information_in_the_pre_set(firing in Firing::any()) {
        let (net, t) = (firing.net(), firing.f_t());
        let bound = run(&net).marking().pre_set_bound("t", &mut rng()).unwrap();
        let after = run_for(&net, 1);
        let (mut eq_13, mut arising) = (0.0, 0.0);
        for ((f, a), after) in firing.inputs.into_iter().zip(after.marking().numerical()) {
            let f = f.grid();
            let alpha = expectation(&f, &t) / MU;
            let squares = expectation(&t, &f.map(|f| f * f)) * expectation(&f, &t.map(|t| t * t));
            eq_13 += a * (a / (MU.powi(4) * alpha.powi(3)) * squares).ln();
            arising += content(&(grid::of(after) * a));
        }
        prop_assert!((bound - eq_13).abs() < 1e-8, "{} for {}", bound, eq_13);
        prop_assert!(arising <= bound);
    }

    #[test]
    fn theorem_2_bounds_the_information_in_the_post_set(firing in Firing::any()) {
        let net = firing.net();
        let bound = run(&net).marking().post_set_bound("t", &mut rng()).unwrap();
        let after = run_for(&net, 1);
        let c = and(
            &firing.f_t(),
            &firing.inputs.iter().map(|(f, _)| f.grid()).sum(),
        );
        let (mut eq_14, mut arising) = (0.0, 0.0);
        for ((f, a), after) in firing
            .outputs
            .into_iter()
            .zip(&after.marking().numerical()[2..])
        {
            let (f, b) = (f.grid(), 1.0 / (1.0 + a));
            let sum = &f + a * &c;
            eq_14 +=
                (b / MU * expectation(&f, &sum).powf(b) * expectation(&c, &sum).powf(1.0 - b)).ln();
            arising += content(&grid::of(after));
        }
        prop_assert!((bound - eq_14).abs() < 1e-8, "{} for {}", bound, eq_14);
        prop_assert!(arising <= bound);
    }
}

fn copying() -> NetBuilder {
    Net::builder()
        .variables(["x"])
        .numerical_place("p", normal(0.0, 1.0))
        .numerical_place("q", Density::empty())
        .numerical_place("r", Density::empty())
        .transition(
            Transition::builder("t")
                .input("p", 1)
                .input("r", 1)
                .output("q", 2),
        )
}

#[test]
fn information_content_is_eq_30() {
    let net = copying().domain([DOMAIN]).build().unwrap();
    let found = run(&net)
        .marking()
        .information_content("p", &mut rng())
        .unwrap();
    // The log-density of a normal has a variance of ½.
    let error = (0.5 / PARTICLES as f64).sqrt();
    assert!((found - content(&grid::of(&normal(0.0, 1.0)))).abs() < SIGMAS * error);
}

#[test]
fn empty_places_drop_out_of_the_bounds() {
    let net = copying().domain([DOMAIN]).build().unwrap();
    let (run, f) = (run(&net), grid::of(&normal(0.0, 1.0)));
    let expected = (expectation(&f, &f) / MU).ln();
    assert!((run.marking().pre_set_bound("t", &mut rng()).unwrap() - expected).abs() < 1e-9);
    assert!((run.marking().post_set_bound("t", &mut rng()).unwrap() - expected).abs() < 1e-9);
}

#[test]
fn information_needs_a_domain_and_a_known_node() {
    let net = copying().build().unwrap();
    let run = run(&net);
    let (marking, rng) = (run.marking(), &mut rng());
    for (outcome, words) in [
        (marking.information_content("p", rng), "`domain`"),
        (marking.pre_set_bound("t", rng), "`domain`"),
        (marking.post_set_bound("u", rng), "unknown transition `u`"),
    ] {
        assert!(outcome.unwrap_err().to_string().contains(words));
    }
}
