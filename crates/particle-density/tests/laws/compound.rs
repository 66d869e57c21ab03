//! Conjunctions of laws with atoms, several modes, poles or heavy tails.

use particle_density::{Density, Distribution};

use crate::oracle::{
    EFFECTIVE, N, Quadrature, and, assert_close, interval, moments, normal, rng, uniform,
};

#[test]
fn atoms_are_reweighted_exactly() {
    let rng = &mut rng();
    let values: Vec<_> = (0..1000).map(f64::from).collect();
    let atoms = Density::from(Distribution::empirical(&values).unwrap());
    let found = and(&atoms, &normal(500.5, 30.0), rng);
    // The sum over so fine a lattice equals the integral.
    assert_close(moments(&found.density).0, 500.5, 1e-9);
    assert_close(moments(&found.density).1, 900.0, 1e-7);
    assert_close(found.ln_overlap, 1e-3_f64.ln(), 1e-12);
    assert_close(
        atoms.probability(&interval(3.0, 5.0), N, rng).unwrap(),
        0.003,
        1e-15,
    );

    let between = uniform(7.2, 7.8);
    assert!(and(&atoms, &between, rng).density.is_empty());
    assert_eq!(atoms.overlaps(&between, rng), Ok(false));
}

#[test]
fn a_light_and_narrow_part_of_a_mixture_is_found() {
    let parts = [(1.0, 0.0, 1.0), (1e-9, 40.0, 1e-3)];
    let law = parts.map(|(w, mean, sd)| (w, Distribution::normal(mean, sd).unwrap()));
    let (law, reading) = (
        Distribution::mixture(law).unwrap().into(),
        normal(30.0, 2.0),
    );
    Quadrature::of_product(&law, &reading, (39.99, 40.01))
        .assert_conjunction(&and(&law, &reading, &mut rng()), EFFECTIVE);
}

#[test]
fn heavy_tails_in_conflict_keep_a_mode_each() {
    let [f, g] = [0.0, 60.0].map(|at| Distribution::student_t(3.0, at, 1.0).unwrap().into());
    Quadrature::of_product(&f, &g, (-300.0, 360.0))
        .assert_conjunction(&and(&f, &g, &mut rng()), EFFECTIVE);
}

#[test]
fn a_cauchy_tail_is_sampled_to_its_far_quantiles() {
    let (rng, law) = (&mut rng(), Distribution::student_t(1.0, 0.0, 1.0).unwrap());
    let half = Density::from(law.clone())
        .condition(&interval(0.0, f64::INFINITY), N, rng)
        .unwrap();
    for p in [0.5_f64, 0.99] {
        let found = half.cdf(0, law.quantile(0.5 + p / 2.0)).unwrap();
        assert_close(found, p, 5.0 * (p * (1.0 - p) / EFFECTIVE).sqrt());
    }
}

#[test]
fn poles_at_both_ends_are_sampled() {
    // The shapes of two beta laws add, less one.
    let beta = |a, b| Distribution::beta(a, b).unwrap();
    let found = and(&beta(0.7, 0.6).into(), &beta(0.8, 0.9).into(), &mut rng()).density;
    assert_close(moments(&found).0, 0.5, 5.0 * (0.125 / EFFECTIVE).sqrt());
    assert_close(moments(&found).1, 0.125, 5.0 * (0.008 / EFFECTIVE).sqrt());
}
