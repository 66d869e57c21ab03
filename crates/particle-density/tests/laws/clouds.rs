//! Particles with particles in ten variables.

use nalgebra::{DMatrix, DVector};
use particle_density::{Density, Distribution, Error};

use crate::oracle::{N, Quadrature, and, assert_close, cloud, or, rng};

const D: usize = 10;
/// The draws that each result must be worth.
const DRAWS: f64 = 1000.0;

fn correlated(centre: f64, variance: f64, correlation: f64) -> Density {
    let entry = |i, j| variance * if i == j { 1.0 } else { correlation };
    Density::normal(DVector::repeat(D, centre), DMatrix::from_fn(D, D, entry)).unwrap()
}

#[test]
fn elliptical_clouds_with_long_tails_match_the_closed_form() {
    let rng = &mut rng();
    let [f, g] = [(0.0, 0.3), (0.4, 0.1)].map(|(centre, correlation)| {
        let [core, halo] = [0.7, 2.0].map(|variance| correlated(centre, variance, correlation));
        or(&[(0.7, &core), (0.3, &halo)])
    });
    let (exact, found) = (and(&f, &g, rng), and(&cloud(&f, rng), &cloud(&g, rng), rng));
    let error = 5.0 / DRAWS.sqrt();
    assert_close(found.ln_overlap, exact.ln_overlap, error);
    let [ours, theirs] = [found, exact].map(|own| (own.density.mean(), own.density.variance()));
    let variance = theirs.1.unwrap();
    let shifts = (ours.0.unwrap() - theirs.0.unwrap()).component_div(&variance.map(f64::sqrt));
    assert_close(shifts.amax(), 0.0, error);
    let ratios = ours.1.unwrap().component_div(&variance);
    assert_close(ratios.add_scalar(-1.0).amax(), 0.0, 2f64.sqrt() * error);
}

#[test]
fn bounded_and_skewed_clouds_match_quadrature() {
    let rng = &mut rng();
    let laws = [
        Distribution::uniform(0.0, 4.0),
        Distribution::gamma(4.0, 0.5),
    ]
    .map(Result::unwrap);
    let [f, g] = [0, 1].map(|first| {
        let marginals = laws.iter().cycle().skip(first).take(D).cloned();
        cloud(&Density::independent(marginals).unwrap(), rng)
    });
    let found = and(&f, &g, rng);
    let exact = Quadrature::of(|x| laws[0].ln_pdf(x) + laws[1].ln_pdf(x), (0.0, 4.0));
    for axis in 0..D {
        exact.assert_moments(&found.density, axis, DRAWS);
    }
    assert_close(
        found.ln_overlap,
        D as f64 * exact.ln_mass,
        5.0 / DRAWS.sqrt(),
    );
}

#[test]
fn clouds_that_barely_meet_are_refused() {
    let rng = &mut rng();
    let [f, g] = [0.0, 5.0].map(|centre| cloud(&correlated(centre, 1.0, 0.0), rng));
    assert_eq!(f.conjunction(&g, N, rng), Err(Error::Uninformed));
}
