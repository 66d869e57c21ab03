use particle_density::{
    Density, Error,
    literal::{resampling_disjunction, reweighting_conjunction},
};

use crate::oracle::{EFFECTIVE, N, Quadrature, assert_close, moments, normal, or, rng, uniform};

#[test]
fn repeated_reweighting_multiplies_the_incoming_weights() {
    let (rng, f, g) = (&mut rng(), normal(0.0, 1.0), normal(1.0, 2.0));
    let once = reweighting_conjunction(&f, &g, N, rng).unwrap().into();
    let twice = reweighting_conjunction(&once, &g, N, rng).unwrap();
    let expected = Quadrature::of(
        |x| f.ln_pdf(&[x]).unwrap() + 2.0 * g.ln_pdf(&[x]).unwrap(),
        (-9.0, 9.0),
    );
    assert_close(
        twice.ln_evidence(),
        expected.ln_mass,
        5.0 / EFFECTIVE.sqrt(),
    );
    expected.assert_moments(&twice.into(), 0, EFFECTIVE);
}

#[test]
fn reweighting_alone_cannot_reach_a_distant_conjunction() {
    let rng = &mut rng();
    let collapsed =
        reweighting_conjunction(&normal(0.0, 1.0), &normal(20.0, 1.0), 1000, rng).unwrap();
    // The true mean is 10, and no draw of a thousand comes near it.
    assert!(moments(&collapsed.into()).0 < 6.0);
    let disjoint = reweighting_conjunction(&uniform(0.0, 1.0), &uniform(2.0, 3.0), 1000, rng);
    assert_eq!(disjoint, Err(Error::Uninformed));
}

#[test]
fn pooling_and_resampling_gives_the_mixture() {
    let (a, b, empty) = (normal(0.0, 1.0), normal(6.0, 2.0), Density::empty());
    let terms = [(1.0, &a), (3.0, &empty), (2.0, &b)];
    let (pooled, exact) = (
        resampling_disjunction(terms, N, &mut rng()).unwrap(),
        or(&terms),
    );
    Quadrature::of(|x| exact.ln_pdf(&[x]).unwrap(), (-20.0, 30.0)).assert_moments(
        &pooled.into(),
        0,
        N as f64,
    );
}
