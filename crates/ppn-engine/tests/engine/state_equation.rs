//! The numerical subnet against Eq. 15, evaluated as written, and the two lemmas.

use particle_density::Density;
use ppn_engine::{Incidence, Net, Transition};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;

use crate::fixtures::{config, rng, run};
use crate::grid::{self, Bell, Grid, MU, and, integral, normalised};

const PLACES: usize = 3;

#[derive(Clone, Debug)]
struct Row {
    /// `None` is the homogeneous density.
    density: Option<Bell>,
    /// The weights of the arcs from and to each place.
    arcs: Vec<[Option<f64>; 2]>,
    /// How many times it can fire.
    tokens: u64,
}

/// Rows with at least one input, since Eq. 12 needs one.
fn rows(density: impl Strategy<Value = Option<Bell>>) -> impl Strategy<Value = Vec<Row>> {
    let weight = || option::weighted(0.4, 0.2..3.0);
    let row = (
        density,
        vec([weight(), weight()], PLACES),
        0..PLACES,
        0..3_u64,
    );
    let row = row.prop_map(|(density, mut arcs, input, tokens)| {
        arcs[input][0].get_or_insert(1.0);
        Row {
            density,
            arcs,
            tokens,
        }
    });
    vec(row, 1..4)
}

/// `None` is an empty place.
fn places() -> impl Strategy<Value = Vec<Option<Bell>>> {
    vec(option::weighted(0.8, Bell::any()), PLACES)
}

fn build(places: &[Option<Bell>], rows: &[Row]) -> Net {
    let mut net = Net::builder().variables(["x"]);
    for (j, place) in places.iter().enumerate() {
        net = net.numerical_place(
            format!("p{j}"),
            place.map_or(Density::empty(), Bell::density),
        );
    }
    for (i, row) in rows.iter().enumerate() {
        let mut transition = Transition::builder(format!("t{i}")).input(format!("s{i}"), 1);
        for (j, [input, output]) in row.arcs.iter().enumerate() {
            transition = input
                .iter()
                .fold(transition, |t, &w| t.input(format!("p{j}"), w));
            transition = output
                .iter()
                .fold(transition, |t, &w| t.output(format!("p{j}"), w));
        }
        transition = row
            .density
            .iter()
            .fold(transition, |t, f| t.density(f.density()));
        net = net
            .symbolic_place(format!("s{i}"), row.tokens)
            .transition(transition);
    }
    net.build().unwrap()
}

/// Eq. 15 for each place: M(k+1), with γ (Eq. 16) and β (Eq. 17) over the terms that are not empty.
fn eq_15(m: &[Grid], f_t: &[Grid], a: &Incidence<f64>, v: &[f64]) -> Vec<(Grid, bool, f64)> {
    let (plus, minus) = (&a.forward, &a.backward);
    let transitions = || 0..f_t.len();
    let pre_set = |i| {
        (0..PLACES)
            .filter(|&j| minus[(i, j)] > 0.0)
            .map(|j| &m[j])
            .sum()
    };
    let c: Vec<_> = transitions()
        .map(|i| and(&f_t[i], &normalised(pre_set(i))))
        .collect();
    let place = |j: usize| {
        let produced: f64 = transitions().map(|i| plus[(i, j)] * v[i]).sum();
        let consumed: f64 = transitions().map(|i| minus[(i, j)] * v[i]).sum();
        let gamma = produced > 0.0 || consumed == 0.0;
        let flow = |i: usize| (plus[(i, j)] * &c[i] + minus[(i, j)] * and(&m[j], &f_t[i])) * v[i];
        let sum = &m[j] * f64::from(gamma) + transitions().map(flow).sum::<Grid>();
        // Each term is normalised or zero, so this is the sum of the weights of the former.
        match integral(&sum) {
            0.0 => (sum, true, 1.0),
            total => (sum / total, gamma, total.recip()),
        }
    };
    (0..PLACES).map(place).collect()
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn a_step_is_eq_15(places in places(), rows in rows(option::of(Bell::any()))) {
        let net = build(&places, &rows);
        let tabulated = |f: Option<Bell>, level| f.map_or(grid::tabulate(|_| level), Bell::grid);
        let f_t: Vec<_> = rows.iter().map(|row| tabulated(row.density, MU)).collect();
        let mut m: Vec<_> = places.iter().map(|&place| tabulated(place, 0.0)).collect();
        let mut tokens: Vec<_> = rows.iter().map(|row| row.tokens).collect();
        let (mut run, mut rng) = (run(&net), rng());
        for _ in 0..2 {
            let fires = |&i: &usize| {
                let meets = |j: usize| rows[i].arcs[j][0].is_none() || m[j].dot(&f_t[i]) > 0.0;
                tokens[i] > 0 && (rows[i].density.is_none() || (0..PLACES).all(meets))
            };
            let fired: Vec<_> = (0..rows.len()).filter(fires).collect();
            let v: Vec<_> = (0..rows.len())
                .map(|i| f64::from(fired.contains(&i)))
                .collect();
            let expected = eq_15(&m, &f_t, &net.numerical_incidence(), &v);

            let step = run.step(&mut rng).unwrap().clone();
            prop_assert_eq!(step.fired(), &fired);
            for (j, (f, gamma, beta)) in expected.into_iter().enumerate() {
                prop_assert!((grid::of(&run.marking().numerical()[j]) - &f).amax() < 1e-9);
                prop_assert_eq!(step.gamma()[j], gamma);
                prop_assert!((step.beta()[j] - beta).abs() < 1e-9);
                m[j] = f;
            }
            for i in fired {
                tokens[i] -= 1;
            }
        }
    }

    #[test]
    fn lemma_1_a_homogeneous_transition_always_fires_and_leaves_its_pre_set_intact(
        places in places(),
        rows in rows(Just(None)),
    ) {
        let net = build(&places, &rows);
        let mut run = run(&net);
        let marked: Vec<_> = (0..rows.len()).filter(|&i| rows[i].tokens > 0).collect();
        prop_assert_eq!(run.step(&mut rng()).unwrap().fired(), &marked);
        for j in (0..PLACES).filter(|&j| marked.iter().all(|&i| rows[i].arcs[j][1].is_none())) {
            let before = net.numerical_places()[j].initial();
            prop_assert_eq!(grid::of(&run.marking().numerical()[j]), grid::of(before));
        }
    }

    #[test]
    fn lemma_2_densities_stay_normalised(
        places in places(),
        rows in rows(option::of(Bell::any())),
    ) {
        let net = build(&places, &rows);
        let (mut run, mut rng) = (run(&net), rng());
        for _ in 0..2 {
            run.step(&mut rng).unwrap();
            for (density, initial) in run.marking().numerical().iter().zip(&places) {
                let is_still_empty = initial.is_none() && density.is_empty();
                prop_assert!(is_still_empty || (integral(&grid::of(density)) - 1.0).abs() < 1e-9);
            }
        }
    }
}
