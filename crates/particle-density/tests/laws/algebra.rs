//! The laws of ∧ and ∨, over every representation.

use particle_density::{Density, Distribution, Error};
use proptest::prelude::*;

use crate::oracle::{
    EFFECTIVE, INF, N, Quadrature, and, assert_close, cases, cloud, constant, gamma, interval,
    moments, normal, or, rng, uniform,
};

fn gaussian_mixtures() -> impl Strategy<Value = Density> {
    prop::collection::vec((0.1..1.0, 0.0..8.0, 0.5..3.0), 1..4).prop_map(|terms| {
        let terms: Vec<_> = terms
            .into_iter()
            .map(|(w, mean, sd)| (w, normal(mean, sd)))
            .collect();
        or(&terms.iter().map(|(w, f)| (*w, f)).collect::<Vec<_>>())
    })
}

/// Densities with a formula, whose mass lies well inside `RANGE`.
fn parametric() -> impl Strategy<Value = Density> {
    prop_oneof![
        gaussian_mixtures(),
        (2.0..9.0, 0.3..1.0).prop_map(|(shape, scale)| gamma(shape, scale)),
        (0..4_u8, 4..9_u8).prop_map(|(min, max)| uniform(min.into(), max.into())),
        (0.0..9.0).prop_map(|mode| Distribution::triangular(0.0, mode, 9.0).unwrap().into()),
    ]
}

/// Its grid has a cell boundary at every integer, where the uniforms jump.
const RANGE: (f64, f64) = (-40.0, 60.0);

fn proper() -> impl Strategy<Value = Density> {
    prop_oneof![
        3 => parametric(),
        1 => parametric().prop_map(|f| cloud(&f, &mut rng())),
        1 => (3.0..5.0).prop_map(constant),
        1 => (0.0..4.0, 4.0..9.0).prop_map(|(min, max)| interval(min, max).into()),
    ]
}

fn states() -> impl Strategy<Value = Density> {
    prop_oneof![
        6 => proper(),
        1 => Just(Density::empty()),
        1 => Just(Density::homogeneous()),
        1 => (0.0..4.0).prop_map(|min| interval(min, INF).into()),
    ]
}

fn assert_same_density(f: &Density, g: &Density) {
    for x in (-4..24).map(|i| f64::from(i) / 2.0) {
        assert_close(f.ln_pdf(&[x]).unwrap(), g.ln_pdf(&[x]).unwrap(), 1e-9);
    }
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn homogeneous_is_the_identity_of_conjunction_and_empty_absorbs(f in states()) {
        let rng = &mut rng();
        prop_assert_eq!(&and(&f, &Density::homogeneous(), rng).density, &f);
        prop_assert_eq!(&and(&Density::homogeneous(), &f, rng).density, &f);
        prop_assert!(and(&f, &Density::empty(), rng).density.is_empty());
    }

    #[test]
    fn empty_is_the_identity_of_disjunction_which_is_idempotent(f in states(), w in 0.1..9.0) {
        prop_assert_eq!(&or(&[(w, &f), (1.0, &Density::empty())]), &f);
        prop_assert_eq!(&or(&[(w, &f), (1.0, &f)]), &f);
    }

    #[test]
    fn disjunction_is_commutative_and_associative(
        f in proper(),
        g in proper(),
        h in proper(),
        w in 0.1..9.0,
    ) {
        prop_assume!(f != g);
        let pair = or(&[(w, &f), (1.0, &g)]);
        assert_same_density(&pair, &or(&[(1.0, &g), (w, &f)]));
        assert_same_density(
            &or(&[(w + 1.0, &pair), (2.0, &h)]),
            &or(&[(2.0, &h), (1.0, &g), (w, &f)]),
        );
    }

    #[test]
    fn conjunction_is_commutative_in_law(f in proper(), g in proper()) {
        let rng = &mut rng();
        match (f.conjunction(&g, N, rng), g.conjunction(&f, N, rng)) {
            (Ok(fg), Ok(gf)) => {
                // Two estimates differ by √2 of the standard error of one.
                let error = 5.0 * (2.0 / EFFECTIVE).sqrt();
                assert_close(fg.ln_overlap, gf.ln_overlap, error);
                prop_assert_eq!(f.overlaps(&g, rng), Ok(!fg.density.is_empty()));
                if !fg.density.is_empty() {
                    let (mean, variance) = moments(&fg.density);
                    assert_close(
                        moments(&gf.density).0,
                        mean,
                        error * variance.sqrt() + 1e-12,
                    );
                }
            }
            // At the edge of what particles know, chance decides whether the result is refused.
            (fg, gf) => prop_assert_eq!(fg.and(gf).err(), Some(Error::Uninformed)),
        }
    }

    #[test]
    fn conjunction_of_gaussian_mixtures_is_exactly_commutative_and_associative(
        f in gaussian_mixtures(),
        g in gaussian_mixtures(),
        h in gaussian_mixtures(),
    ) {
        let and = |f: &Density, g: &Density| and(f, g, &mut rng()).density;
        assert_same_density(&and(&and(&f, &g), &h), &and(&and(&h, &g), &f));
    }
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn conjunction_agrees_with_quadrature_and_is_normalised(f in parametric(), g in parametric()) {
        let found = and(&f, &g, &mut rng());
        Quadrature::of_product(&f, &g, RANGE).assert_conjunction(&found, EFFECTIVE);
        let mass = Quadrature::of(|x| found.density.ln_pdf(&[x]).unwrap(), RANGE).ln_mass;
        assert_close(mass, 0.0, 5.0 / EFFECTIVE.sqrt());
    }

    #[test]
    fn disjunction_is_normalised(f in parametric(), g in parametric(), w in 0.1..9.0) {
        let mixture = or(&[(w, &f), (1.0, &g)]);
        assert_close(
            Quadrature::of(|x| mixture.ln_pdf(&[x]).unwrap(), RANGE).ln_mass,
            0.0,
            1e-3,
        );
    }
}
